"""Token ids to segments, and segments to the counts of a stripe.

A segment indexes the positions of each word in a stretch of text. A stripe is summed from any number of segments, and
from runs: stripes that were summed earlier from other text, and compressed.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gensim_glove._base.scratch import Stored
from gensim_glove._counting import Segment, StripeCounter
from gensim_glove._counts.shape import Shape
from gensim_glove._counts.stripes import Blocks, Rows
from gensim_glove._counts.windows import CountSettings
from gensim_glove._text.tokens import END, Piece
from gensim_glove._tokens import select

SEGMENT_TOKENS = 1 << 22


@dataclass(frozen=True)
class Summing:
    """All that it takes to sum a stripe, apart from the text."""

    settings: CountSettings
    shape: Shape
    for_training: bool  # Whether to give `Blocks`, or else `Rows`.

    def stripe(self, number: int, segments: list[Segment], runs: Sequence[Stored], stop: bytearray) -> Rows | Blocks:
        counter = self._counter(number, segments, runs, stop)
        if self.shape.is_batched:
            return Blocks(*counter.to_batches())
        words, neighbours = counter.to_rows()
        if self.for_training:
            return self.shape.blocks_of(number, Rows(*words))
        return _compact(*words, _compact(*neighbours) if self.shape.n_neighbours else None)

    def run(self, number: int, segments: list[Segment], runs: Sequence[Stored], stop: bytearray) -> NDArray[np.uint8]:
        return self._counter(number, segments, runs, stop).to_run()

    def _counter(self, number: int, segments: list[Segment], runs: Sequence[Stored], stop: bytearray) -> StripeCounter:
        return StripeCounter(
            segments,
            [run[:] for run in runs],
            stripe=number,
            n_stripes=self.shape.n_stripes,
            n_words=self.shape.n_words,
            n_neighbours=self.shape.n_neighbours,
            increments=self.settings.increments(),
            symmetric=self.settings.symmetric,
            half=self.shape.is_tied,
            stop=stop,
        )


def _compact(starts: Any, columns: Any, counts: Any, neighbours: Rows | None = None) -> Rows:
    """Copy counts out of the larger buffers in which they were summed."""
    return Rows(starts, np.array(columns), np.array(counts), neighbours)


@dataclass(frozen=True)
class IndexedPieces:
    """Whole sentences of a corpus, from `position` on, and the vocabulary index of each of their token ids."""

    pieces: list[Piece]
    index_of: NDArray[np.int32]
    position: int = 0

    def digest(self, number: int, n_words: int) -> int:
        """A checksum of a piece's words and sentence ends. Those of all pieces add up, modulo 2**64, to the text's."""
        return self._select(range(number, number + 1), np.zeros(n_words, np.uint32))[2]

    def stretches(self, length: int, summing: Summing) -> Iterator[range]:
        """Runs of pieces with at least `length` ids, or as many as make a segment's fixed costs worth while."""
        length, first, n_ids = max(length, 2 * summing.shape.n_words, 2 * summing.settings.window), 0, 0
        for number, piece in enumerate(self.pieces, 1):
            if (n_ids := n_ids + len(piece.ids)) >= length or number == len(self.pieces):
                yield range(first, number)
                first, n_ids = number, 0

    def segment(self, stretch: range, keep: NDArray[np.uint32], summing: Summing) -> Segment:
        carried = self._unfinished(stretch.start, keep, summing.settings.window)
        tokens, neighbours, _ = self._select(stretch, keep, carried)
        shape = summing.shape
        return Segment(
            tokens, neighbours if shape.n_neighbours else None, len(carried), shape.n_words, shape.stripe_bits
        )

    def _unfinished(self, number: int, keep: NDArray[np.uint32], window: int) -> NDArray[np.int32]:
        """Up to `window` words from the end of a sentence that goes on in this piece."""
        tail = np.empty(0, np.int32)
        while len(tail) < window and END not in tail and self._id_at(number - 1, -1) != END:
            number -= 1
            tail = np.concatenate([self._select(range(number, number + 1), keep)[0][-window:], tail])[-window:]
        return tail[np.flatnonzero(tail == END).max(initial=-1) + 1 :]

    def _select(
        self, stretch: range, keep: NDArray[np.uint32], carried: Sequence[int] | NDArray[np.int32] = ()
    ) -> tuple[NDArray[np.int32], NDArray[np.uint32], int]:
        room = len(carried) + sum(len(self.pieces[number].ids) for number in stretch)
        tokens, neighbours, n_tokens, digest = np.empty(room, np.int32), np.empty(room, np.uint32), len(carried), 0
        tokens[:n_tokens] = carried
        for number in stretch:
            (ids, position), beside = self.pieces[number], (self._id_at(number - 1, -1), self._id_at(number + 1, 0))
            outputs = tokens[n_tokens:], neighbours[n_tokens:]
            n_more, term = select(ids[:], self.index_of, keep, self.position + position, *beside, *outputs)
            n_tokens, digest = n_tokens + n_more, digest + term
        return tokens[:n_tokens], neighbours[:n_tokens], digest

    def _id_at(self, number: int, place: int) -> int:
        """The first (0) or last (-1) id of a piece."""
        return int(self.pieces[number].ids[place : place + 1 or None][0]) if 0 <= number < len(self.pieces) else END
