"""Counting on this machine, within a memory budget.

Each stripe of a small text is summed from all its segments at once. In a large one, the segments are summed into a
run whenever they fill their share of memory, and the runs are summed at the end.
"""

import logging
import threading
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gensim_glove._base.progress import Stage
from gensim_glove._base.resources import Resources
from gensim_glove._base.scratch import Scratch, Stored
from gensim_glove._base.threads import Threads
from gensim_glove._counting import Segment, release_free_memory
from gensim_glove._counts import repeats
from gensim_glove._counts.segments import SEGMENT_TOKENS, IndexedPieces, Summing
from gensim_glove._counts.stripes import Stripe
from gensim_glove._text.corpus import Corpus
from gensim_glove._text.reading import read_text
from gensim_glove._text.tokens import TokenizedText, narrowed
from gensim_glove._text.vocabulary import Census

logger = logging.getLogger(__name__)

_MAX_RUNS = 24  # Each holds a file open.
_MOST_SEGMENT_BYTES = 500_000_000  # Summing jumps about in the segments, which is slower the more there are.
_TOKENS_A_BUCKET, _MAX_BUCKETS = 1 << 20, 1024

SummedText = list[Stored]  # A run: the compressed counts of some text, as one array of bytes for each stripe.


@dataclass
class LocalCounter:
    resources: Resources
    threads: Threads

    def read(self, corpus: Corpus, keep_ids: bool = True) -> "LocalText":
        return LocalText(read_text(corpus, self.resources, self.threads, keep_ids))

    def convert(self, function: Callable[[int, Any], Any], stripes: Sequence[Stripe]) -> list[Stripe]:
        scratch = Scratch(self.resources.temp_dir, self.resources.memory // 2)
        return list(self.threads.map(lambda at: function(at, stripes[at].load()).kept(scratch), range(len(stripes))))

    def reuse(self, stored: Sequence[Stripe]) -> list[Stripe]:
        return self.convert(lambda _, blocks: blocks, stored)


class LocalText:
    def __init__(self, text: TokenizedText) -> None:
        self._text, self.n_tokens, self.n_sentences = text, text.n_tokens, text.n_sentences

    def census(self, floor: float = 0) -> Census:
        return self._text.census(floor)

    def indexed(self, key_to_index: Mapping[Hashable, int], floor: float = 0) -> "LocalIndexedText":
        index_of, frequencies = (text := self._text).look_up(key_to_index, floor)
        pieces = IndexedPieces(list(text.pieces), index_of)
        return LocalIndexedText(self.n_tokens, self.n_sentences, frequencies, pieces, text.resources, text.threads)


@dataclass
class LocalIndexedText:
    n_tokens: int
    n_sentences: int
    frequencies: NDArray[np.int64]
    _text: IndexedPieces
    _resources: Resources
    _threads: Threads

    def digest(self) -> int:
        digest = partial(self._text.digest, n_words=len(self.frequencies))
        return sum(self._threads.stream(digest, range(len(self._text.pieces)))) % 2**64

    def without_copies(self, max_copies: int) -> "LocalIndexedText":
        text, threads, places = self._text, self._threads, repeats.first_places(self._text)
        scratch = Scratch(self._resources.temp_dir, self._resources.memory // 4)
        n_buckets, numbers = min(self.n_tokens // _TOKENS_A_BUCKET + 1, _MAX_BUCKETS), range(len(text.pieces))

        def deal(number: int) -> tuple[Stored, NDArray[np.intp]]:
            passages, starts = repeats.deal_passages(text, number, places[number], n_buckets)
            return scratch.keep(passages), starts

        def compare(bucket: int) -> repeats.Copies:
            return repeats.find_copies(max_copies, repeats.bucket_of(dealt, bucket))

        dealt = list(threads.stream(deal, numbers))
        repeated = repeats.repeated_in(list(threads.stream(compare, range(n_buckets))), max_copies)
        other_uses = self.frequencies - repeats.uses_in(text, repeated.spans, len(self.frequencies))
        text, left_out = repeats.without_surplus(text, repeated, other_uses)
        self._text.pieces.clear()
        return replace(self, frequencies=self.frequencies - left_out, _text=text)

    def among(self, words: NDArray[np.intp]) -> "LocalIndexedText":
        text = replace(self._text, index_of=narrowed(self._text.index_of, words))
        return replace(self, frequencies=self.frequencies[words], _text=text)

    def count(self, summing: Summing, keep: NDArray[np.uint32]) -> list[Stripe]:
        memory = self._resources.memory
        for_segments = min(memory // 2, _MOST_SEGMENT_BYTES)
        for_a_run = (memory // 2 - for_segments) // _MAX_RUNS
        segments: list[Segment] = []
        runs: list[SummedText] = []
        for segment in self._segments(summing, keep):
            segments.append(segment)
            if _size(segments) > for_segments:
                self._sum_into_run(summing, segments, runs, for_a_run)
        if runs and segments:
            self._sum_into_run(summing, segments, runs, for_a_run)
        self._text.pieces.clear()

        # Measured on natural text: while it is summed, a stripe takes about this multiple of its sources.
        stripe_bytes = (
            5 * sum(len(part) for run in runs for part in run) + summing.settings.window * _size(segments)
        ) + 1
        n_stripes = summing.shape.n_stripes
        room = max(memory - _size(segments) - for_a_run * len(runs), 0)
        n_at_once = min(max(room * 3 // 4 * n_stripes // stripe_bytes, 1), self._threads.workers)
        at_once = threading.Semaphore(n_at_once)
        scratch = Scratch(self._resources.temp_dir, min(room - n_at_once * stripe_bytes // n_stripes, room * 3 // 4))

        def sum_stripe(stripe: int) -> Stripe:
            with at_once:
                return summing.stripe(stripe, segments, [run[stripe] for run in runs], self._threads.stop).kept(scratch)

        stripes = []
        with Stage("counting", n_stripes, "parts", self._resources.progress) as stage:
            for stripe in self._threads.map(sum_stripe, range(n_stripes)):
                stripes.append(stripe)
                stage.advance(1)
        segments.clear()
        if self.n_tokens > SEGMENT_TOKENS:
            release_free_memory()
        return stripes

    def _segments(self, summing: Summing, keep: NDArray[np.uint32]) -> Iterator[Segment]:
        threads = self._threads
        # Up to one segment for each thread is in the making, outside the half of the budget that segments have.
        length = min(SEGMENT_TOKENS, self._resources.memory // (64 * (threads.workers + 1)))
        stretches = list(self._text.stretches(min(length, self.n_tokens // (2 * threads.workers)), summing))
        with Stage("indexing", len(stretches), "stretches", self._resources.progress) as stage:
            for segment in threads.stream(partial(self._text.segment, keep=keep, summing=summing), stretches):
                yield segment
                stage.advance(1)

    def _sum_into_run(self, summing: Summing, segments: list[Segment], runs: list[SummedText], budget: int) -> None:
        """Replace the segments with a run; and the runs too, when there are many. Beyond `budget`, it goes to disk."""
        memory, folder = self._resources.memory, self._resources.temp_dir
        logger.info("summing a part of the text; counts that outgrow memory=%i go to %s", memory, folder)
        merged = runs[:] if len(runs) >= _MAX_RUNS else []
        scratch = Scratch(self._resources.temp_dir, budget)

        def sum_stripe(stripe: int) -> Stored:
            return scratch.keep(summing.run(stripe, segments, [run[stripe] for run in merged], self._threads.stop))

        runs[: len(merged)] = [list(self._threads.map(sum_stripe, range(summing.shape.n_stripes)))]
        segments.clear()


def _size(segments: list[Segment]) -> int:
    return sum(segment.nbytes for segment in segments)
