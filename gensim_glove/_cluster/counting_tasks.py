"""What the tasks of reading and counting do, on the workers. None changes its arguments."""

import itertools
import sys
from collections import defaultdict
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from dask.sizeof import sizeof
from numpy.typing import NDArray

from gensim_glove._base.resources import Resources
from gensim_glove._base.threads import Threads
from gensim_glove._counts import repeats
from gensim_glove._counts.segments import SEGMENT_TOKENS, IndexedPieces, Summing
from gensim_glove._text.corpus import FileCorpus, Sentences, open_corpus
from gensim_glove._text.tokens import Piece, TokenizedText, look_up, narrowed
from gensim_glove._text.vocabulary import Census

_BYTES_PER_KEY = 70
_ALL_IN_MEMORY = Resources(workers=1, memory=sys.maxsize, temp_dir="", progress=False)  # Dask does the spilling.
_NEVER_STOP = bytearray(1)

Runs = dict[int, NDArray[np.uint8]]  # Of the stripes of a group, which travel together.


@dataclass(frozen=True)
class Part:
    """Whole sentences, as ids into the part's own list of words."""

    words: Census
    pieces: list[Piece]
    n_sentences: int


@sizeof.register(Part)
def _size_of_part(part: Part) -> int:
    return _BYTES_PER_KEY * part.words.n_types + sum(piece.ids[:].nbytes for piece in part.pieces)


class Indexed(NamedTuple):
    text: IndexedPieces
    frequencies: NDArray[np.int64]


@sizeof.register(Indexed)
def _size_of_indexed(part: Indexed) -> int:
    return 4 * count_ids(part)


class Vocabulary(dict[Hashable, int]):
    """Dask serialises a plain dict item by item, which takes seconds. A subclass it pickles whole."""


def tokenize(sentences: Sentences, keep_ids: bool) -> Part:
    read: Any = TokenizedText
    if not isinstance(sentences, FileCorpus):  # Plain files spare a worker the import of gensim.
        from gensim_glove._text.reading import read_text as read
    with Threads(1) as threads:
        text = read(open_corpus(sentences, None), _ALL_IN_MEMORY, threads, keep_ids)
    return Part(text.census(), list(text.pieces_by_census()), text.n_sentences)


def tokenize_partition(keep_ids: bool, sentences: Any) -> list[Part]:
    return [tokenize(sentences, keep_ids)]


def add_words(*parts: Census) -> Census:
    numbers: dict[Hashable, int] = defaultdict(itertools.count().__next__)
    words = np.fromiter(map(numbers.__getitem__, itertools.chain(*(part.keys for part in parts))), np.intp)
    counts = np.bincount(words, np.concatenate([part.counts for part in parts])).astype(np.int64)
    return Census.of_all(numbers, counts)


def frequent_words(floor: float, *parts: Census) -> Census:
    census = add_words(*parts)
    listed = np.flatnonzero(census.counts >= floor)
    return census._replace(keys=[census.keys[at] for at in listed.tolist()], counts=census.counts[listed])


def index(part: Part, key_to_index: Mapping[Hashable, int], position: int) -> Indexed:
    index_of, frequencies = look_up(part.words.keys, part.words.counts, key_to_index)
    return Indexed(IndexedPieces(part.pieces, index_of, position), frequencies)


def add(*arrays: NDArray[np.int64]) -> NDArray[np.int64]:
    return np.sum(arrays, axis=0)


def narrow(part: Indexed, words: NDArray[np.intp]) -> Indexed:
    return Indexed(replace(part.text, index_of=narrowed(part.text.index_of, words)), part.frequencies[words])


def digest(part: Indexed) -> int:
    return sum(part.text.digest(number, len(part.frequencies)) for number in range(len(part.text.pieces)))


def count_ids(part: Indexed) -> int:
    return repeats.first_places(part.text)[-1]


def deal(part: Indexed, first: int, n_buckets: int) -> list[repeats.Passages]:
    places = repeats.first_places(part.text, first)[:-1]
    dealt = [repeats.deal_passages(part.text, number, place, n_buckets) for number, place in enumerate(places)]
    return [repeats.bucket_of(dealt, bucket) for bucket in range(n_buckets)]


def other_uses(part: Indexed, repeated: repeats.Repeated) -> NDArray[np.int64]:
    return part.frequencies - repeats.uses_in(part.text, repeated.spans, len(part.frequencies))


def blank(part: Indexed, repeated: repeats.Repeated, other_uses: NDArray[np.int64]) -> Indexed:
    text, left_out = repeats.without_surplus(part.text, repeated, other_uses)
    return Indexed(text, part.frequencies - left_out)


def count(part: Indexed, summing: Summing, keep: NDArray[np.uint32], groups: list[range]) -> list[Runs]:
    text = part.text
    segments = [text.segment(stretch, keep, summing) for stretch in text.stretches(SEGMENT_TOKENS, summing)]
    return [{stripe: summing.run(stripe, segments, [], _NEVER_STOP) for stripe in group} for group in groups]


def add_runs(summing: Summing, *parts: Runs) -> Runs:
    return {stripe: summing.run(stripe, [], [runs[stripe] for runs in parts], _NEVER_STOP) for stripe in parts[0]}


def sum_stripe(summing: Summing, stripe: int, *parts: Runs) -> Any:
    return summing.stripe(stripe, [], [runs[stripe] for runs in parts], _NEVER_STOP)
