"""Reading and counting as a map over parts of the corpus, and a reduce for the words and for each stripe."""

import operator
import sys
from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate
from typing import Any

import dask.bag
import numpy as np
from dask.sizeof import sizeof
from distributed import Future
from numpy.typing import NDArray

from gensim_glove._base.progress import Stage
from gensim_glove._base.resources import Resources
from gensim_glove._base.threads import Threads
from gensim_glove._cluster.remote_stripes import handle_of, remote_stripes
from gensim_glove._cluster.shards import shards_of
from gensim_glove._cluster.workers import Workers, sealed
from gensim_glove._counts.segments import SEGMENT_TOKENS, IndexedPieces, Summing
from gensim_glove._counts.stripes import Stripe
from gensim_glove._text.corpus import Corpus, IterableCorpus
from gensim_glove._text.reading import read_text
from gensim_glove._text.tokens import Piece, look_up, narrowed
from gensim_glove._text.vocabulary import Census

_FAN_IN = 16
_BYTES_PER_KEY = 70
_ALL_IN_MEMORY = Resources(workers=1, memory=sys.maxsize, temp_dir="", progress=False)  # Dask does the spilling.
_NEVER_STOP = bytearray(1)

Runs = dict[int, NDArray[np.uint8]]  # Of the stripes of a group, which travel together.


@dataclass(frozen=True)
class _Part:
    """Whole sentences, as ids into the part's own list of words."""

    words: Census
    pieces: list[Piece]
    n_sentences: int


@sizeof.register(_Part)
def _size_of_part(part: _Part) -> int:
    return _BYTES_PER_KEY * part.words.n_types + sum(piece.ids[:].nbytes for piece in part.pieces)


class _Vocabulary(dict[Hashable, int]):
    """Dask serialises a plain dict item by item, which takes seconds. A subclass it pickles whole."""


@dataclass
class RemoteCounter:
    resources: Resources
    workers: Workers

    def read(self, corpus: Corpus, keep_ids: bool = True) -> "RemoteText":
        return RemoteText(corpus, self.workers, self.resources.progress, keep_ids)

    def convert(self, function: Callable[[int, Any], Any], stripes: Sequence[Stripe]) -> list[Stripe]:
        workers = self.workers
        futures = [
            workers.submit(function, at, handle_of(stripe, workers), group=at) for at, stripe in enumerate(stripes)
        ]
        return remote_stripes(futures, workers, "converting", self.resources.progress)

    def reuse(self, stored: Sequence[Stripe]) -> None:
        """Dask can replace a lost stripe only if it knows how the stripe was made."""


class RemoteText:
    def __init__(self, corpus: Corpus, workers: Workers, progress: bool, keep_ids: bool) -> None:
        self._workers, self._progress = workers, progress
        if (shards := shards_of(corpus, workers.n_expected_threads)) is not None:
            self._parts = [workers.submit(_tokenize, shard, keep_ids, group=at) for at, shard in enumerate(shards)]
        else:
            bag = _as_bag(corpus.sentences, workers.n_expected_threads)
            tokenize = sealed(_tokenize_partition, [keep_ids, None], places=[1])
            lists = workers.client.compute(bag.map_partitions(tokenize).to_delayed())
            self._parts = [workers.client.submit(operator.getitem, one, 0, pure=False) for one in lists]
        lengths, self.n_sentences = [], 0
        with Stage("reading", None, "words", progress) as stage:
            for size in self._map(operator.attrgetter("words.n_tokens", "n_sentences")):
                n_tokens, n_sentences = size.result()
                lengths.append(n_tokens)
                self.n_sentences += n_sentences
                stage.advance(n_tokens)
        *self._positions, self.n_tokens = accumulate(lengths, initial=0)

    def census(self, floor: float = 0) -> Census:
        few = _merge_down(self._workers, _add_words, self._map(operator.attrgetter("words")), group=0)
        return self._workers.submit(_frequent_words, floor, *few, group=0).result()

    def indexed(self, key_to_index: Mapping[Hashable, int], floor: float = 0) -> "RemoteIndexedText":
        workers = self._workers
        indices = self._map(_look_up, workers.submit(_Vocabulary, key_to_index, group=0))
        sums = [workers.submit(operator.getitem, found, 1, group=at) for at, found in enumerate(indices)]
        frequencies = workers.submit(_add, *_merge_down(workers, _add, sums, 0), group=0).result()
        places = list(zip(self._parts, indices, self._positions))
        return RemoteIndexedText(self.n_tokens, self.n_sentences, frequencies, places, workers, self._progress)

    def _map(self, function: Callable[..., Any], *arguments: Any) -> list[Future]:
        self._workers.refresh()
        return [self._workers.submit(function, part, *arguments, group=at) for at, part in enumerate(self._parts)]


@dataclass
class RemoteIndexedText:
    n_tokens: int
    n_sentences: int
    frequencies: NDArray[np.int64]
    _places: list[tuple[Future, Future, int]]  # Each part, its vocabulary indices and its position in the corpus.
    _workers: Workers
    _progress: bool

    def digest(self) -> int:
        return sum(future.result() for future in self._map(_digest)) % 2**64

    def among(self, words: NDArray[np.intp]) -> "RemoteIndexedText":
        places = [(part, found, at) for (part, _, at), found in zip(self._places, self._map(_narrow, words))]
        return replace(self, frequencies=self.frequencies[words], _places=places)

    def count(self, summing: Summing) -> list[Stripe]:
        workers = self._workers
        keep = workers.submit(summing.settings.keep_thresholds, self.frequencies, group=0)
        n_stripes = summing.shape.n_stripes
        groups = [range(first, n_stripes, workers.n_groups) for first in range(min(workers.n_groups, n_stripes))]
        counted, stripes = self._map(_count, summing, keep, groups), {}
        for number, group in enumerate(groups):
            runs = [workers.submit(operator.getitem, runs, number, group=at) for at, runs in enumerate(counted)]
            runs = _merge_down(workers, partial(_add_runs, summing), runs, number)
            stripes |= {stripe: workers.submit(_sum_stripe, summing, stripe, *runs, group=number) for stripe in group}
        del counted, runs  # Lets the workers drop them as soon as they are used.
        return remote_stripes([stripes[at] for at in range(n_stripes)], workers, "counting", self._progress)

    def _map(self, function: Callable[..., Any], *arguments: Any) -> list[Future]:
        self._workers.refresh()
        return [self._workers.submit(function, *place, *arguments, group=at) for at, place in enumerate(self._places)]


def _merge_down(workers: Workers, merge: Callable[..., Any], futures: list[Future], group: int) -> list[Future]:
    """Merge neighbours until few enough are left for one task."""
    while len(futures) > _FAN_IN:
        starts = range(0, len(futures), _FAN_IN)
        futures = [workers.submit(merge, *futures[at : at + _FAN_IN], group=group) for at in starts]
    return futures


def _as_bag(sentences: Any, n_threads: int) -> dask.bag.Bag:
    if isinstance(sentences, dask.bag.Bag):
        return sentences
    if isinstance(sentences, Sequence):
        return dask.bag.from_sequence(sentences, npartitions=n_threads)
    raise TypeError(
        f"A cluster cannot read a {type(sentences).__name__}, which lives in this process. "
        "Pass corpus_file, Documents of files, a Dask bag of token lists, or a list."
    )


def _tokenize(corpus: Corpus, keep_ids: bool) -> _Part:
    with Threads(1) as threads:
        text = read_text(corpus, _ALL_IN_MEMORY, threads, keep_ids)
    return _Part(text.census(), list(text.pieces_by_census()), text.n_sentences)


def _tokenize_partition(keep_ids: bool, sentences: Any) -> list[_Part]:
    return [_tokenize(IterableCorpus(sentences), keep_ids)]


def _add_words(*parts: Census) -> Census:
    counts: Counter[Hashable] = Counter()
    for part in parts:
        counts.update(part.as_dict())
    return Census.of(counts)


def _frequent_words(floor: float, *parts: Census) -> Census:
    census = _add_words(*parts)
    listed = np.flatnonzero(census.counts >= floor)
    return census._replace(keys=[census.keys[at] for at in listed.tolist()], counts=census.counts[listed])


def _look_up(part: _Part, key_to_index: Mapping[Hashable, int]) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
    return look_up(part.words.keys, part.words.counts, key_to_index)


def _add(*arrays: NDArray[np.int64]) -> NDArray[np.int64]:
    return np.sum(arrays, axis=0)


def _narrow(part: _Part, found: tuple[Any, Any], position: int, words: NDArray[np.intp]) -> tuple[Any, Any]:
    return narrowed(found[0], words), found[1][words]


def _digest(part: _Part, found: tuple[Any, Any], position: int) -> int:
    text = IndexedPieces(part.pieces, found[0], position)
    return sum(text.digest(number, len(found[1])) for number in range(len(part.pieces)))


def _count(
    part: _Part, found: tuple[Any, Any], position: int, summing: Summing, keep: NDArray[np.uint32], groups: list[range]
) -> list[Runs]:
    text = IndexedPieces(part.pieces, found[0], position)
    segments = [text.segment(stretch, keep, summing) for stretch in text.stretches(SEGMENT_TOKENS, summing)]
    return [{stripe: summing.run(stripe, segments, [], _NEVER_STOP) for stripe in group} for group in groups]


def _add_runs(summing: Summing, *parts: Runs) -> Runs:
    return {stripe: summing.run(stripe, [], [runs[stripe] for runs in parts], _NEVER_STOP) for stripe in parts[0]}


def _sum_stripe(summing: Summing, stripe: int, *parts: Runs) -> Any:
    return summing.stripe(stripe, [], [runs[stripe] for runs in parts], _NEVER_STOP)
