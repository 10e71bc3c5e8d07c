"""The words that are still below `min_count`, so that their uses add up from one batch of text to the next.

Only their fingerprints are kept: a saved model must not list the rare names that `min_count` left out.
"""

from collections.abc import Hashable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from gensim_glove._base.plain_keys import plain_key
from gensim_glove._tokens import hash_keys

Fingerprints = NDArray[np.uint64]

_MOST_WORDS = 1 << 18


@dataclass(frozen=True)
class Waiting:
    """The last batch's words come first, and among those the frequent ones. The others are forgotten sooner."""

    words: Fingerprints = field(default_factory=lambda: np.empty(0, np.uint64))
    counts: NDArray[np.int64] = field(default_factory=lambda: np.empty(0, np.int64))

    def counts_of(self, words: Fingerprints) -> NDArray[np.int64]:
        counts, places = np.zeros(len(words), np.int64), places_in(words, self.words)
        counts[places[places >= 0]] = self.counts[places >= 0]
        return counts

    def after(self, words: Fingerprints, totals: NDArray[np.int64], still_waits: NDArray[np.bool_]) -> "Waiting":
        """A batch had these words, and has brought their counts to `totals`."""
        order, is_absent = np.argsort(-totals[still_waits], kind="stable"), places_in(words, self.words) < 0
        listed = np.append(words[still_waits][order], self.words[is_absent])
        counts = np.append(totals[still_waits][order], self.counts[is_absent])
        return Waiting(listed[:_MOST_WORDS].copy(), counts[:_MOST_WORDS].copy())


def fingerprints_of(keys: list[Hashable]) -> Fingerprints:
    return hash_keys(keys, lambda key: f"\0{plain_key(key)!r}")


def places_in(listed: Fingerprints, wanted: Fingerprints) -> NDArray[np.intp]:
    """-1 for a word that is not listed."""
    if not len(listed) or not len(wanted):
        return np.full(len(wanted), -1)
    order = np.argsort(listed)
    places = order[np.searchsorted(listed[order], wanted).clip(max=len(listed) - 1)]
    return np.where(listed[places] == wanted, places, -1)
