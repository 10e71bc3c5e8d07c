"""The counts among some words, and all that is known of them. `Cooccurrence` is its public face."""

import math
import zlib
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gensim_glove._base.resources import Resources
from gensim_glove._counts import triples
from gensim_glove._counts.shape import N_NEIGHBOURS, Shape, count_stripes
from gensim_glove._counts.stripes import Stripe
from gensim_glove._text.vocabulary import numbered

SMALL_TEXT = 3_000_000  # Tokens. Up to here, the words below `min_count` are remembered, in case more text follows.
_MOST_RARE_USES = 300_000


@dataclass(frozen=True, eq=False)
class Counts:
    keys: list[Any]
    frequencies: NDArray[np.int64]
    stripes: list[Stripe]
    resources: Resources
    settings: dict[str, Any]
    n_tokens: float  # Not rounded, so that scaling can be undone.
    n_sentences: int = 0
    n_neighbours: int = 0  # So many first words were also counted as left and right neighbours.
    factor: float = 1.0  # By which they were multiplied; of a sum, the largest.
    below: "Counts | None" = None  # The pairs of the words below `min_count`, for sums. Other words have no frequency.
    min_count: float = 0  # Of `below`.

    @property
    def is_text(self) -> bool:
        return self.settings["source"] in ("text", "stanford")

    @property
    def text_size(self) -> float | None:
        """In tokens. Scaling counts down changes their unit, and not how much they know."""
        return self.n_tokens / self.find_unit() if self.is_text else None

    def find_unit(self) -> float:
        """What one meeting of two words adds; for a user's matrix, a typical count stands in."""
        # A factor above 1 stands for more text, as a sum does.
        return min(self.factor, 1.0) if self.is_text else triples.typical_count(self.stripes)

    def rare_uses(self) -> dict[Hashable, int]:
        """Of the words below `min_count`, less any weight above 1."""
        totals = {} if self.below is None else _totals([self.below])
        return {key: math.ceil(total / max(self.factor, 1)) for key, total in totals.items() if total}

    def is_symmetric(self) -> bool:
        known = self.settings.get("symmetric")
        return triples.is_symmetric(self.stripes, len(self.keys)) if known is None else known

    def digests(self) -> tuple[int, int]:
        """Checksums of the words with their cells, and of the neighbours."""
        sums = [zlib.crc32(repr(self.keys).encode()), 0]
        for rows in (stripe.load() for stripe in self.stripes):
            for at, part in enumerate([rows, rows.neighbours][: 1 + bool(self.n_neighbours)]):
                for array in part.starts, part.columns, part.counts:
                    sums[at] = zlib.crc32(array, sums[at])
        return sums[0], sums[1]

    def indices_in(self, key_to_index: Mapping[Hashable, int]) -> NDArray[np.int32]:
        """Of its words in another vocabulary; -1 for those that it lacks."""
        return np.array([key_to_index.get(key, -1) for key in self.keys], dtype=np.int32)

    def stripes_among(self, keys: list[Hashable], shape: Shape, resources: Resources) -> list[Stripe]:
        is_alike = len(self.stripes) == shape.n_stripes and shape.n_neighbours in (0, self.n_neighbours)
        return self.stripes if is_alike and keys == self.keys else _renumbered([self], keys, shape, resources)

    def plus(self, other: "Counts") -> "Counts":
        """A word whose uses add up to `min_count` joins the others, with its pairs."""
        rare = [part.below for part in (other, self) if part.below is not None]
        totals, min_count = _totals([self, other, *rare]), max(self.min_count, other.min_count)
        listed, factor = {*self.keys, *other.keys}, max(self.factor, other.factor)
        least = min_count * max(factor, 1)  # A heavy weight must not let in every word that was used once.
        shown = {key: total for key, total in totals.items() if total >= least or key in listed}
        return replace(
            _sum([self, other, *rare], dict(sorted(shown.items(), key=lambda item: -item[1]))),
            n_tokens=self.n_tokens + other.n_tokens,
            n_sentences=self.n_sentences + other.n_sentences,
            factor=factor,
            below=rare_part(rare, shown) if rare else None,
            min_count=min_count,
        )

    def times(self, factor: float) -> "Counts":
        shape = Shape(len(self.keys), len(self.stripes), n_neighbours=self.n_neighbours)
        return replace(
            self,
            frequencies=whole(factor * self.frequencies),
            stripes=_renumbered([self], self.keys, shape, self.resources, factor),
            n_tokens=factor * self.n_tokens,
            n_sentences=math.ceil(factor * self.n_sentences),
            factor=factor * self.factor,
            below=self.below and self.below.times(factor),
        )


def rare_part(parts: list[Counts], shown: Mapping[Hashable, int]) -> Counts | None:
    """Of the sum of some counts, the words that are not shown. If those are too many, the first part's stay."""
    totals = _totals(parts)
    rare = {key: total for key, total in totals.items() if total and key not in shown}
    n_staying = int(np.searchsorted(np.cumsum(list(rare.values())), _MOST_RARE_USES, "right"))
    if not n_staying:
        return None
    contexts = dict.fromkeys((key for key in shown if key in totals), 0)
    return _sum(parts, contexts | dict(islice(rare.items(), n_staying)), first_rare=len(contexts))


def whole(frequencies: NDArray[Any]) -> NDArray[np.int64]:
    return np.ceil(frequencies).clip(max=2**53).astype(np.int64)


def require_pairs(stripes: Sequence[Stripe]) -> None:
    if not any(stripe.n_cells for stripe in stripes):
        raise ValueError(
            "There are no co-occurring pairs: no two words of the vocabulary share a sentence. "
            "Check that each line or item is a whole sentence, or lower min_count."
        )


def _totals(parts: list[Counts]) -> dict[Hashable, int]:
    totals: dict[Hashable, int] = {}
    for part in parts:
        for key, frequency in zip(part.keys, part.frequencies.tolist()):
            totals[key] = totals.get(key, 0) + frequency
    return totals


def _sum(parts: list[Counts], frequencies: dict[Hashable, int], first_rare: int = 0) -> Counts:
    keys, first = list(frequencies), parts[0]
    # Neighbours from just one part would give a false picture of the words of the other.
    n_neighbours = min(N_NEIGHBOURS, len(keys)) if all(part.n_neighbours for part in parts) else 0
    shape = Shape(len(keys), count_stripes(len(keys)), n_neighbours=n_neighbours)
    stripes, totals = _renumbered(parts, keys, shape, first.resources, 1, first_rare), list(frequencies.values())
    return replace(first, keys=keys, frequencies=np.array(totals, np.int64), stripes=stripes, n_neighbours=n_neighbours)


def _renumbered(
    parts: list[Counts], keys: list[Hashable], shape: Shape, resources: Resources, factor: float = 1, first: int = 0
) -> list[Stripe]:
    """The sum of some counts times a factor, among these words. A pair needs a word from the index `first` on."""
    key_to_index = numbered(keys)
    indices = [part.indices_in(key_to_index) for part in parts]

    def summed(n_neighbours: int | None) -> list[Any]:
        chunks = (triples.renumbered(part.stripes, new, n_neighbours, first) for part, new in zip(parts, indices))
        n_columns = n_neighbours and 2 * n_neighbours
        scaled = ((rows, columns, factor * counts) for rows, columns, counts in chain.from_iterable(chunks))
        return triples.to_stripes(scaled, len(keys), shape.n_stripes, resources, n_columns)

    if not shape.n_neighbours:
        return summed(None)
    return [replace(rows, neighbours=beside) for rows, beside in zip(summed(None), summed(shape.n_neighbours))]
