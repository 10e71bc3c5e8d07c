"""Leaving out the surplus copies of passages that a text repeats. docs/method.md gives the rule.

Passages are listed piece by piece, dealt by hash into buckets, and compared within those. A passage starts at a place
among all the ids of the text.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gensim_glove._base.scratch import Stored
from gensim_glove._counts.segments import IndexedPieces
from gensim_glove._passages import FEWEST_WORDS, LOOK_AHEAD, OPAQUE, PASSAGE, count_copies, list_passages
from gensim_glove._text.tokens import END, Ids

Passages = NDArray[np.void]
Spans = NDArray[np.int64]  # A row of starts and one of stops, ascending.

# A passage may count this share of the times that its rarest word is used outside repeated passages. That keeps an
# album whose tracks are also played alone. With a third, repeated lines began to spoil a text.
_SHARE_OF_OTHER_USES = 0.2


class Copies(NamedTuple):
    """Of a bucket."""

    n_passages: Counter[int]  # By their number of copies.
    spans: Spans  # Of the copies that may be surplus, in any order.
    ranks: NDArray[np.intp]  # So many copies come before each.
    n_copies: NDArray[np.intp]  # Of each one's passage.


class Repeated(NamedTuple):
    """All copies of the passages that have more than `allowance`, in the order of the text."""

    spans: Spans
    ranks: NDArray[np.intp]
    allowance: int

    def starting_in(self, first: int, stop: int) -> "Repeated":
        own = slice(*np.searchsorted(self.spans[0], [first, stop]))
        return Repeated(self.spans[:, own] - first, self.ranks[own], self.allowance)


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
    return list_passages(np.concatenate(parts), text.index_of, len(parts[1]), first, n_buckets)


def bucket_of(dealt: Iterable[tuple[Stored, NDArray[np.intp]]], bucket: int) -> Passages:
    parts = [passages[starts[bucket] : starts[bucket + 1]] for passages, starts in dealt]
    return np.concatenate(parts) if parts else np.empty(0, OPAQUE)


def find_copies(max_copies: int, *parts: Passages) -> Copies:
    """The parts of a bucket are in the order of the text."""
    passages = np.concatenate(parts).view(PASSAGE)
    ranks, n_copies = count_copies(passages)
    n_passages = Counter(dict(zip(*np.unique(n_copies[ranks == 0], return_counts=True))))
    many = np.flatnonzero(n_copies > max_copies)
    starts = passages["start"][many]
    return Copies(n_passages, np.stack([starts, starts + passages["length"][many]]), ranks[many], n_copies[many])


def repeated_in(buckets: Sequence[Copies], max_copies: int) -> Repeated:
    """The allowance is in copies of the median passage, so that a text which is repeated as a whole loses nothing."""
    n_passages = sum((bucket.n_passages for bucket in buckets), Counter[int]())
    sizes = sorted(n_passages) or [1]
    allowance = max_copies * sizes[np.searchsorted(np.cumsum([n_passages[n] for n in sizes]), n_passages.total() / 2)]
    spans = np.hstack([bucket.spans[:, bucket.n_copies > allowance] for bucket in buckets])
    ranks = np.hstack([bucket.ranks[bucket.n_copies > allowance] for bucket in buckets])
    order = np.argsort(spans[0])
    return Repeated(spans[:, order], ranks[order], allowance)


def uses_in(text: IndexedPieces, spans: Spans, n_words: int) -> NDArray[np.int64]:
    """How often each word of the vocabulary occurs within the spans."""
    uses = np.zeros(n_words, np.int64)
    for _, words in _words_in(text, spans):
        np.add.at(uses, words, 1)
    return uses


def without_surplus(
    text: IndexedPieces, repeated: Repeated, other_uses: NDArray[np.int64]
) -> tuple[IndexedPieces, NDArray[np.int64]]:
    """The text with an unknown word for each token of a surplus copy, and the uses that each word has lost."""
    starts, stops = repeated.spans
    rarest = np.full(len(starts), other_uses.sum())
    # A very short passage is known by the words after it too, and may have none but common ones itself.
    for numbers, words in _words_in(text, np.stack([starts, np.maximum(stops, starts + FEWEST_WORDS)])):
        np.minimum.at(rarest, numbers, other_uses[words])
    surplus = repeated.spans[:, repeated.ranks >= np.maximum(repeated.allowance, _SHARE_OF_OTHER_USES * rarest)]
    places, unknown = first_places(text), len(text.index_of)
    pieces = [
        piece._replace(ids=_Blanked(piece.ids, _within(surplus, first, stop)[1], unknown))
        for piece, first, stop in zip(text.pieces, places, places[1:])
    ]
    blanked = replace(text, pieces=pieces, index_of=np.append(text.index_of, np.int32(-1)))
    return blanked, uses_in(text, surplus, len(other_uses))


def _words_in(text: IndexedPieces, spans: Spans) -> Iterator[tuple[NDArray[np.intp], Ids]]:
    """Piece by piece, each known word within the spans: the number of its span, and its index in the vocabulary."""
    places = first_places(text)
    for piece, first, stop in zip(text.pieces, places, places[1:]):
        numbers, own = _within(spans, first, stop)
        if own.size:
            words = text.index_of[piece.ids[:][_places_in(own)]]
            yield numbers.repeat(own[1] - own[0])[words >= 0], words[words >= 0]


def _within(spans: Spans, first: int, stop: int) -> tuple[NDArray[np.intp], Spans]:
    """The numbers of the spans that reach into a stretch, and their parts there, counted from its start."""
    numbers = np.arange(np.searchsorted(spans[1], first, "right"), np.searchsorted(spans[0], stop))
    return numbers, spans[:, numbers].clip(first, stop) - first


@dataclass(frozen=True)
class _Blanked:
    whole: Stored
    spans: Spans
    unknown: int

    def __len__(self) -> int:
        return len(self.whole)

    def __getitem__(self, part: slice) -> Ids:
        ids, spans = self.whole[part], _within(self.spans, *part.indices(len(self))[:2])[1]
        if spans.size:
            ids = ids.copy()
            ids[_places_in(spans)] = self.unknown
        return ids


def _places_in(spans: Spans) -> NDArray[np.int64]:
    lengths = spans[1] - spans[0]
    return np.repeat(spans[1] - np.cumsum(lengths), lengths) + np.arange(lengths.sum())
