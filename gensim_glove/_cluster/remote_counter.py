"""Reading and counting as a map over parts of the corpus, and a reduce for the words and for each stripe."""

import operator
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate, pairwise
from typing import Any

import dask.bag
import numpy as np
from distributed import Future
from numpy.typing import NDArray

from gensim_glove._base.progress import Stage
from gensim_glove._base.resources import Resources
from gensim_glove._cluster import counting_tasks as tasks
from gensim_glove._cluster.remote_stripes import handle_of, remote_stripes
from gensim_glove._cluster.shards import shards_of
from gensim_glove._cluster.workers import Workers, sealed
from gensim_glove._counts import repeats
from gensim_glove._counts.segments import Summing
from gensim_glove._counts.stripes import Stripe
from gensim_glove._text.corpus import Corpus, IterableCorpus
from gensim_glove._text.vocabulary import Census

_FAN_IN = 16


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
            self._parts = [workers.submit(tasks.tokenize, shard, keep_ids, group=at) for at, shard in enumerate(shards)]
        else:
            assert isinstance(corpus, IterableCorpus)
            bag = _as_bag(corpus.sentences, workers.n_expected_threads)
            tokenize = sealed(tasks.tokenize_partition, [keep_ids, None], places=[1])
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
        few = _merge_down(self._workers, tasks.add_words, self._map(operator.attrgetter("words")), group=0)
        return self._workers.submit(tasks.frequent_words, floor, *few, group=0).result()

    def indexed(self, key_to_index: Mapping[Hashable, int], floor: float = 0) -> "RemoteIndexedText":
        workers = self._workers
        vocabulary = workers.submit(tasks.Vocabulary, key_to_index, group=0)
        places = enumerate(zip(self._parts, self._positions))
        texts = [workers.submit(tasks.index, part, vocabulary, position, group=at) for at, (part, position) in places]
        frequencies = _total_frequencies(workers, texts)
        return RemoteIndexedText(self.n_tokens, self.n_sentences, frequencies, texts, workers, self._progress)

    def _map(self, function: Callable[..., Any], *arguments: Any) -> list[Future]:
        self._workers.refresh()
        return [self._workers.submit(function, part, *arguments, group=at) for at, part in enumerate(self._parts)]


@dataclass
class RemoteIndexedText:
    n_tokens: int
    n_sentences: int
    frequencies: NDArray[np.int64]
    _texts: list[Future]  # An `tasks.Indexed` for each part.
    _workers: Workers
    _progress: bool

    def digest(self) -> int:
        return sum(future.result() for future in self._map(tasks.digest)) % 2**64

    def without_copies(self, max_copies: int) -> "RemoteIndexedText":
        workers, buckets = self._workers, range(self._workers.n_groups)
        places = list(accumulate((length.result() for length in self._map(tasks.count_ids)), initial=0))
        texts = list(enumerate(self._texts))
        dealt = [workers.submit(tasks.deal, text, places[at], len(buckets), group=at) for at, text in texts]
        find_copies = partial(repeats.find_copies, max_copies)
        copies = [workers.submit(find_copies, *_items(workers, dealt, at), group=at) for at in buckets]
        repeated = repeats.repeated_in([bucket.result() for bucket in copies], max_copies)
        own = [repeated.starting_in(first, stop) for first, stop in pairwise(places)]
        other_uses = _total(workers, [workers.submit(tasks.other_uses, text, own[at], group=at) for at, text in texts])
        blanked = [workers.submit(tasks.blank, text, own[at], other_uses, group=at) for at, text in texts]
        return replace(self, frequencies=_total_frequencies(workers, blanked), _texts=blanked)

    def among(self, words: NDArray[np.intp]) -> "RemoteIndexedText":
        return replace(self, frequencies=self.frequencies[words], _texts=self._map(tasks.narrow, words))

    def count(self, summing: Summing, keep: NDArray[np.uint32]) -> list[Stripe]:
        workers = self._workers
        sent_once = workers.submit(np.asarray, keep, group=0)
        n_stripes, n_groups = summing.shape.n_stripes, workers.n_groups_for(summing.shape.is_tied)
        groups = [range(first, n_stripes, n_groups) for first in range(min(n_groups, n_stripes))]
        counted, stripes = self._map(tasks.count, summing, sent_once, groups), {}
        for number, group in enumerate(groups):
            runs = _merge_down(workers, partial(tasks.add_runs, summing), _items(workers, counted, number), number)
            for stripe in group:
                stripes[stripe] = workers.submit(tasks.sum_stripe, summing, stripe, *runs, group=number)
        del counted, runs  # Lets the workers drop them as soon as they are used.
        return remote_stripes([stripes[at] for at in range(n_stripes)], workers, "counting", self._progress)

    def _map(self, function: Callable[..., Any], *arguments: Any) -> list[Future]:
        self._workers.refresh()
        return [self._workers.submit(function, text, *arguments, group=at) for at, text in enumerate(self._texts)]


def _items(workers: Workers, lists: list[Future], index: int) -> list[Future]:
    """Taken out where the lists are, so that only these travel."""
    return [workers.submit(operator.getitem, one, index, group=at) for at, one in enumerate(lists)]


def _total_frequencies(workers: Workers, texts: list[Future]) -> NDArray[np.int64]:
    return _total(workers, _items(workers, texts, 1)).result()


def _total(workers: Workers, arrays: list[Future]) -> Future:
    return workers.submit(tasks.add, *_merge_down(workers, tasks.add, arrays, 0), group=0)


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
