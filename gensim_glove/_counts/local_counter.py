"""Token ids to stripes of counts, within a memory budget.

The text becomes segments, which index the positions of each word. A stripe is summed from all segments at once, so
with enough memory nothing is merged. Otherwise the segments in memory are summed into a compressed run on disk
whenever they fill their share, and the runs are summed at the end.
"""

import logging
import threading
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gensim_glove._base.progress import Stage
from gensim_glove._base.resources import Resources
from gensim_glove._base.scratch import Scratch, Stored, bytes_in_memory
from gensim_glove._base.threads import Threads
from gensim_glove._counting import Segment, StripeCounter
from gensim_glove._counts.stripes import Rows, Stripe
from gensim_glove._counts.windows import CountSettings
from gensim_glove._text.corpus import Corpus
from gensim_glove._text.tokens import END, Piece, TokenizedText
from gensim_glove._tokens import select

logger = logging.getLogger(__name__)

SEGMENT_TOKENS = 1 << 21
_MAX_RUNS = 24  # Each holds a file open.

Run = list[Stored]  # One array of bytes for each stripe.


@dataclass(frozen=True)
class Summing:
    """All that it takes to sum a stripe, apart from the text."""

    settings: CountSettings
    n_words: int

    @property
    def n_stripes(self) -> int:
        return self.settings.recipe.count_stripes(self.n_words)

    def rows(self, stripe: int, segments: list[Segment], runs: Sequence[Stored], stop: bytearray) -> Rows:
        unit = float(self.settings.increments()[0])
        return Rows(*self._counter(stripe, segments, runs, stop).to_rows(unit))

    def run(self, stripe: int, segments: list[Segment], runs: Sequence[Stored], stop: bytearray) -> NDArray[np.uint8]:
        return self._counter(stripe, segments, runs, stop).to_run()

    def _counter(self, stripe: int, segments: list[Segment], runs: Sequence[Stored], stop: bytearray) -> StripeCounter:
        return StripeCounter(
            segments,
            [run[:] for run in runs],
            stripe=stripe,
            n_stripes=self.n_stripes,
            n_words=self.n_words,
            increments=self.settings.increments(),
            symmetric=self.settings.symmetric,
            stop=stop,
        )

    def stretches(self, pieces: Iterable[NDArray[np.int32]], length: int) -> Iterator[tuple[NDArray[np.int32], int]]:
        """Join pieces of vocabulary indices into the arguments of a `Segment`: tokens, and how many are carried."""
        waiting, n_carried, n_new = [np.empty(0, dtype=np.int32)], 0, 0
        for piece in pieces:
            waiting.append(piece)
            if (n_new := n_new + len(piece)) >= length:
                tokens = np.concatenate(waiting)
                yield tokens, n_carried
                tail = tokens[-self.settings.window :]
                waiting = [tail[np.flatnonzero(tail == END).max(initial=-1) + 1 :]]
                n_carried, n_new = len(waiting[0]), 0
        if n_new:
            yield np.concatenate(waiting), n_carried


def digest_of(pieces: Iterable[Piece], index_of: NDArray[np.int32], n_words: int, position: int = 0) -> int:
    """A checksum of the words and sentence ends. Those of a corpus's parts add up, modulo 2**64, to the whole's."""
    keep = np.zeros(n_words, dtype=np.uint32)
    return sum(select(piece.ids[:], index_of, keep, position + piece.position)[1] for piece in pieces) % 2**64


@dataclass
class LocalCounter:
    resources: Resources
    threads: Threads

    def read(self, corpus: Corpus, keep_ids: bool = True) -> "LocalText":
        return LocalText(corpus, self.resources, self.threads, keep_ids)

    def convert(self, function: Callable[[Any], Any], stripes: Sequence[Stripe]) -> list[Stripe]:
        scratch = Scratch(self.resources.temp_dir, self.resources.memory // 2)
        return list(self.threads.map(lambda stripe: function(stripe.load()).kept(scratch), stripes))

    def reuse(self, stored: Sequence[Stripe]) -> list[Stripe]:
        return self.convert(lambda blocks: blocks, stored)


class LocalText(TokenizedText):
    def __init__(self, corpus: Corpus, resources: Resources, threads: Threads, keep_ids: bool) -> None:
        super().__init__(corpus, resources, threads, keep_ids)
        self._means = resources, threads

    def indexed(self, key_to_index: Mapping[Hashable, int], floor: float = 0) -> "LocalIndexedText":
        index_of, frequencies = self.look_up(key_to_index, floor)
        return LocalIndexedText(self.n_tokens, self.n_sentences, frequencies, self.pieces, index_of, *self._means)


@dataclass
class LocalIndexedText:
    n_tokens: int
    n_sentences: int
    frequencies: NDArray[np.int64]
    _pieces: list[Piece]
    _index_of: NDArray[np.int32]
    _resources: Resources
    _threads: Threads

    def digest(self) -> int:
        return digest_of(self._pieces, self._index_of, len(self.frequencies))

    def count(self, settings: CountSettings, finish: Callable[[Rows], Any]) -> list[Stripe]:
        summing, memory = Summing(settings, len(self.frequencies)), self._resources.memory
        segments: list[Segment] = []
        runs: list[Run] = []
        for segment in self._segments(summing):
            segments.append(segment)
            if _size(segments) > memory // 2:
                self._spill(summing, segments, runs)
        if runs and segments:
            self._spill(summing, segments, runs)

        # Measured on natural text: while it is summed, a stripe takes about this multiple of its sources.
        stripe_bytes = (5 * sum(len(part) for run in runs for part in run) + settings.window * _size(segments)) + 1
        n_stripes = summing.n_stripes
        room = max(memory - _size(segments) - bytes_in_memory(piece.ids for piece in self._pieces), 0)
        n_at_once = min(max(room * 3 // 4 * n_stripes // stripe_bytes, 1), self._threads.workers)
        at_once = threading.Semaphore(n_at_once)
        scratch = Scratch(self._resources.temp_dir, min(room - n_at_once * stripe_bytes // n_stripes, room * 3 // 4))

        def sum_stripe(stripe: int) -> Stripe:
            with at_once:
                rows = summing.rows(stripe, segments, [run[stripe] for run in runs], self._threads.stop)
                return finish(rows).kept(scratch)

        stripes = []
        with Stage("counting", n_stripes, "stripes", self._resources.progress) as stage:
            for stripe in self._threads.map(sum_stripe, range(n_stripes)):
                stripes.append(stripe)
                stage.advance(1)
        return stripes

    def _segments(self, summing: Summing) -> Iterator[Segment]:
        keep, threads = summing.settings.keep_thresholds(self.frequencies), self._threads
        # Up to one segment for each thread is in the making, outside the half of the budget that segments have.
        length = min(SEGMENT_TOKENS, self._resources.memory // (48 * (threads.workers + 1)))

        def watched() -> Iterator[Piece]:
            ends = [piece.position for piece in self._pieces[1:]] + [self.n_tokens]
            with Stage("indexing", self.n_tokens, "words", self._resources.progress) as stage:
                for piece, end in zip(self._pieces, ends):
                    yield piece
                    stage.advance(end - piece.position)

        pieces = threads.stream(lambda piece: select(piece.ids[:], self._index_of, keep, piece.position)[0], watched())
        stretches = summing.stretches(pieces, max(length, 2 * summing.n_words))
        return threads.stream(lambda stretch: Segment(*stretch, summing.n_words), stretches)

    def _spill(self, summing: Summing, segments: list[Segment], runs: list[Run]) -> None:
        """Replace the segments with a run; and the runs too, when there are many."""
        logger.info(
            "the text outgrows memory=%i; writing counts to %s", self._resources.memory, self._resources.temp_dir
        )
        merged = runs[:] if len(runs) >= _MAX_RUNS else []
        scratch = Scratch(self._resources.temp_dir, 0)

        def spill_stripe(stripe: int) -> Stored:
            return scratch.keep(summing.run(stripe, segments, [run[stripe] for run in merged], self._threads.stop))

        runs[: len(merged)] = [list(self._threads.map(spill_stripe, range(summing.n_stripes)))]
        segments.clear()


def _size(segments: list[Segment]) -> int:
    return sum(segment.nbytes for segment in segments)
