"""Which words are kept, in which order, and how they are thinned out: the same choices as Word2Vec's."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from gensim_glove._tokens import taken

Key = TypeVar("Key", bound=Hashable)
Uses = NDArray[np.int64]  # How often each word of a vocabulary occurs.
TrimRule = Callable[[Hashable, int, float], int]

# Word2Vec draws a new sample every epoch; counts are made once. With no floor under the threshold, a small corpus
# would lose most of its text for good.
_LEAST_THRESHOLD = 200


class Census(NamedTuple):
    """Words in order of first appearance. Those too rare to matter may be left out of all but the totals."""

    keys: list[Hashable]
    counts: NDArray[np.int64]
    n_types: int
    n_tokens: int
    top_count: int

    @classmethod
    def of(cls, counts_by_key: Mapping[Hashable, int]) -> "Census":
        return cls.of_all(counts_by_key, np.fromiter(counts_by_key.values(), np.int64, len(counts_by_key)))

    @classmethod
    def of_all(cls, keys: Iterable[Hashable], counts: NDArray[np.int64]) -> "Census":
        """No word is left out, so the totals follow from the counts."""
        return cls(list(keys), counts, len(counts), int(counts.sum()), int(counts.max(initial=0)))

    def as_dict(self) -> dict[Hashable, int]:
        return defaultdict(int, zip(self.keys, self.counts.tolist()))


class Vocabulary(NamedTuple):
    keys: list[Hashable]
    counts: NDArray[np.int64]
    min_count: float  # Raised above the one asked for where max_final_vocab needs it.

    def by_frequency(self) -> "Vocabulary":
        order = frequency_order(self.counts)
        return Vocabulary(taken(self.keys, order), self.counts[order], self.min_count)


def frequency_order(counts: NDArray[np.int64]) -> NDArray[np.intp]:
    """Most frequent first; among equals, the latest to appear."""
    # NumPy sorts 16 bits by radix, which leaves little for the second sort to do.
    rough = np.argsort(np.minimum(counts, 0xFFFF).astype(np.uint16), kind="stable")
    return rough[np.argsort(counts[rough], kind="stable")][::-1]


def pruned_census(
    sentences: Iterable[Iterable[Hashable]], max_size: float, trim_rule: TrimRule | None
) -> tuple[Census, int]:
    """Count words and sentences under `max_vocab_size`. To keep Word2Vec's words, prune just when it does."""
    from gensim.utils import prune_vocab  # Not at the top: a cluster's workers start faster without gensim.

    counts: Counter[Hashable] = Counter()
    n_tokens = n_sentences = n_prunings = 0
    for sentence in map(list, sentences):
        counts.update(sentence)
        n_tokens, n_sentences = n_tokens + len(sentence), n_sentences + 1
        if len(counts) > max_size:
            prune_vocab(counts, n_prunings := n_prunings + 1, trim_rule)
    return Census.of(counts)._replace(n_tokens=n_tokens), n_sentences


def choose_vocabulary(
    census: Census, min_count: float, max_final_vocab: int | None = None, trim_rule: TrimRule | None = None
) -> Vocabulary:
    if max_final_vocab is not None and max_final_vocab < len(census.counts):
        min_count = max(min_count, int(np.sort(census.counts)[-1 - int(max_final_vocab)]) + 1)
    if trim_rule is None:
        is_kept = census.counts >= min_count
    else:
        from gensim.utils import keep_vocab_item

        entries = zip(census.keys, census.counts.tolist())
        is_kept = np.array([keep_vocab_item(key, count, min_count, trim_rule) for key, count in entries], bool)
    keys = census.keys if is_kept.all() else taken(census.keys, np.flatnonzero(is_kept))
    return Vocabulary(keys, census.counts[is_kept], min_count)


def numbered(keys: Iterable[Key]) -> dict[Key, int]:
    return dict(zip(keys, itertools.count()))


def empty_vocabulary_error(census: Census, min_count: float) -> RuntimeError:
    """A RuntimeError, because Word2Vec raises one."""
    if not census.n_tokens:
        return RuntimeError("The corpus is empty, so there is no vocabulary. Check the file or the iterable.")
    if census.top_count >= min_count:
        return RuntimeError("The vocabulary is empty: trim_rule discards every word. Let it keep some.")
    return RuntimeError(
        f"The vocabulary is empty: no word reaches min_count={min_count}; the most frequent occurs "
        f"{census.top_count} times. Lower min_count, raise any max_final_vocab, or use a larger corpus."
    )


def keep_probabilities(counts: NDArray[np.int64], sample: float | None, is_part: bool = False) -> NDArray[np.float64]:
    """Word2Vec's chance of a word to survive subsampling. From 1 up, `sample` is the count where thinning starts.

    A part of a large text is thinned as that would be, except that a use or two do not show a word to be frequent.
    """
    if not sample:
        return np.ones(len(counts))
    least = 1 if is_part else _LEAST_THRESHOLD
    threshold = max(sample * counts.sum(), least) if sample < 1 else sample * (3 + 5**0.5) // 2
    ratio = threshold / np.maximum(counts, 1)
    return np.minimum(np.sqrt(ratio) + ratio, 1)


def keep_thresholds(counts: NDArray[np.int64], sample: float | None, is_part: bool = False) -> NDArray[np.uint32]:
    return (keep_probabilities(counts, sample, is_part) * (2**32 - 1)).astype(np.uint32)
