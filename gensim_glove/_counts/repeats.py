"""Leaving out the surplus copies of passages that a text repeats. docs/method.md gives the rule.

Passages are listed piece by piece, dealt by hash into buckets, and compared within those. A passage starts at a place
among all the ids of the text.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gensim_glove._base.scratch import Stored
from gensim_glove._counts.segments import IndexedPieces
from gensim_glove._passages import LOOK_AHEAD, PASSAGE, list_passages
from gensim_glove._text.tokens import END, Ids

Passages = NDArray[np.void]
Spans = NDArray[np.int64]  # A row of starts and one of stops, ascending.

_ALLOWANCE = 2  # A passage counts at most so many times as often as the median one.


class Copies(NamedTuple):
    """Of a bucket."""

    n_passages: Counter[int]  # By their number of copies.
    spans: Spans  # Of the copies that may be surplus, in any order.
    ranks: NDArray[np.intp]  # So many copies come before each.


def first_places(text: IndexedPieces, first: int = 0) -> list[int]:
    """Of each piece, and then of what follows the text."""
    return list(accumulate((len(piece.ids) for piece in text.pieces), initial=first))


def deal_passages(text: IndexedPieces, number: int, first: int, n_buckets: int) -> tuple[Passages, NDArray[np.intp]]:
    """Those of a piece by bucket, and where each bucket's begin."""
    pieces = text.pieces
    parts = [pieces[number - 1].ids[-1:] if number else np.array([END], np.int32), pieces[number].ids[:]]
    for later in range(number + 1, len(pieces)):
        if sum(map(len, parts[2:])) >= LOOK_AHEAD:
            break
        parts.append(pieces[later].ids[:LOOK_AHEAD])
    passages = list_passages(np.concatenate(parts), text.index_of, len(parts[1]))
    passages["start"] += first
    buckets = (passages["hash"] % n_buckets).astype(np.uint16)
    return passages[np.argsort(buckets, kind="stable")], np.cumsum([0, *np.bincount(buckets, minlength=n_buckets)])


def bucket_of(dealt: Iterable[tuple[Stored, NDArray[np.intp]]], bucket: int) -> Passages:
    parts = [passages[starts[bucket] : starts[bucket + 1]] for passages, starts in dealt]
    return np.concatenate(parts) if parts else np.empty(0, PASSAGE)


def find_copies(*parts: Passages) -> Copies:
    """The parts of a bucket are in the order of the text."""
    passages = np.concatenate(parts)
    hashes, n_copies = np.unique(passages["hash"], return_counts=True)
    passages = passages[np.isin(passages["hash"], hashes[n_copies > _ALLOWANCE])]
    passages = passages[np.argsort(passages["hash"], kind="stable")]
    ranks = np.arange(len(passages)) - np.searchsorted(passages["hash"], passages["hash"])
    spans = np.stack([passages["start"], passages["start"] + passages["length"]])
    return Copies(Counter(dict(zip(*np.unique(n_copies, return_counts=True)))), spans, ranks)


def surplus_of(buckets: Sequence[Copies]) -> Spans:
    n_passages = sum((bucket.n_passages for bucket in buckets), Counter[int]())
    n_copies = sorted(n_passages) or [1]
    median = n_copies[np.searchsorted(np.cumsum([n_passages[n] for n in n_copies]), n_passages.total() / 2)]
    return np.sort(np.hstack([bucket.spans[:, bucket.ranks >= _ALLOWANCE * median] for bucket in buckets]))


def spans_within(spans: Spans, first: int, stop: int) -> Spans:
    """Counted from `first`."""
    overlapping = slice(np.searchsorted(spans[1], first, "right"), np.searchsorted(spans[0], stop))
    return spans[:, overlapping].clip(first, stop) - first


def blanked(text: IndexedPieces, spans: Spans) -> IndexedPieces:
    """With an unknown word for each token in the spans."""
    places, unknown = first_places(text), len(text.index_of)
    pieces = [
        piece._replace(ids=_Blanked(piece.ids, spans_within(spans, first, stop), unknown))
        for piece, first, stop in zip(text.pieces, places, places[1:])
    ]
    return replace(text, pieces=pieces, index_of=np.append(text.index_of, np.int32(-1)))


def blanked_words(text: IndexedPieces, number: int) -> Ids:
    """The vocabulary indices that `blanked` has taken out of a piece."""
    ids = text.pieces[number].ids
    assert isinstance(ids, _Blanked)
    indices = text.index_of[ids.whole[:][_places_in(ids.spans)]] if ids.spans.size else np.empty(0, np.int32)
    return indices[indices >= 0]


def less(frequencies: NDArray[np.int64], words: Iterable[Ids]) -> NDArray[np.int64]:
    remaining = frequencies.copy()
    for some in words:
        np.subtract.at(remaining, some, 1)
    return remaining


@dataclass(frozen=True)
class _Blanked:
    whole: Stored
    spans: Spans
    unknown: int

    def __len__(self) -> int:
        return len(self.whole)

    def __getitem__(self, part: slice) -> Ids:
        ids, spans = self.whole[part], spans_within(self.spans, *part.indices(len(self))[:2])
        if spans.size:
            ids = ids.copy()
            ids[_places_in(spans)] = self.unknown
        return ids


def _places_in(spans: Spans) -> NDArray[np.int64]:
    lengths = spans[1] - spans[0]
    return np.repeat(spans[1] - np.cumsum(lengths), lengths) + np.arange(lengths.sum())
