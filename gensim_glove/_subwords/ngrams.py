"""The character n-grams of a vocabulary, hashed as gensim and fastText hash them."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain
from typing import Any

import numpy as np
from gensim.models.fasttext_inner import compute_ngrams_bytes, ft_hash_bytes
from numpy.typing import NDArray

from gensim_glove._base import checks
from gensim_glove._settings import MAX_BUCKETS, MAX_NGRAM

INSIDE, START, END, WHOLE = range(4)
# About one for each n-gram of 80,000 words; larger vocabularies share more of theirs. Fewer blur the unseen words.
_BUCKETS_PER_ROOT_WORD, _FASTTEXTS_BUCKETS = 2400, 2_000_000


@dataclass(frozen=True)
class Hashing:
    """gensim's three arguments. No buckets means no n-grams."""

    min_n: int
    max_n: int
    bucket: int

    @classmethod
    def choose(cls, min_n: int | None, max_n: int | None, bucket: int | None, n_words: int) -> "Hashing":
        shortest = 3 if min_n is None else checks.integer("min_n", min_n, 0, MAX_NGRAM)
        longest = max(shortest, 6) if max_n is None else checks.integer("max_n", max_n, 0, MAX_NGRAM)
        if bucket is None:  # Odd, since the hash's low bits are its weakest.
            bucket = min(round(_BUCKETS_PER_ROOT_WORD * math.sqrt(n_words)), _FASTTEXTS_BUCKETS) | 1
        bucket = checks.integer("bucket", bucket, 0, MAX_BUCKETS)
        return cls(shortest, longest, bucket if longest >= max(shortest, 1) else 0)


@dataclass(frozen=True)
class Ngrams:
    """Word w has the n-grams ``ids[starts[w]:starts[w + 1]]``. The arrays after those are by id.

    Going through the words in `order`, which is alphabetical, meets the ids nearly in theirs. That suits the cache.
    """

    order: NDArray[np.intp]
    starts: NDArray[np.int64]
    ids: NDArray[np.int32]
    buckets: NDArray[np.int32]
    lengths: NDArray[np.uint8]  # The marks at a word's ends count.
    places: NDArray[np.uint8]

    @classmethod
    def of(cls, words: Sequence[str], hashing: Hashing) -> "Ngrams":
        @cache
        def kinds_in(n_letters: int) -> bytes:
            ngrams = compute_ngrams_bytes("a" * n_letters, hashing.min_n, hashing.max_n)
            return bytes(
                chain.from_iterable(
                    (len(each), START * each.startswith(b"<") + END * each.endswith(b">")) for each in ngrams
                )
            )

        kinds = np.frombuffer(b"".join(kinds_in(len(word)) for word in words), np.uint8).reshape(-1, 2)
        starts = np.cumsum([0, *(len(kinds_in(len(word))) // 2 for word in words)], dtype=np.int64)
        # All 32 bits, so that n-grams which only share a bucket are kept apart in the fit.
        each_word = (compute_ngrams_bytes(word, hashing.min_n, hashing.max_n) for word in words)
        hashes = np.fromiter(map(ft_hash_bytes, chain.from_iterable(each_word)), np.uint32, len(kinds))
        distinct, first, ids = np.unique(hashes, return_index=True, return_inverse=True)
        order = np.array(sorted(range(len(words)), key=words.__getitem__))
        by_word = np.argsort(np.argsort(order).repeat(np.diff(starts))[first], kind="stable")
        new_ids, buckets = np.argsort(by_word).astype(np.int32), (distinct[by_word] % hashing.bucket).astype(np.int32)
        return cls(order, starts, new_ids[ids], buckets, *kinds[first[by_word]].T)


def check_spelled(keys: Sequence[Hashable]) -> None:
    key: Any
    for key in keys:
        if not isinstance(key, str):
            raise TypeError(
                f"Subwords need keys that are strings, but {key!r:.80} is of type {type(key).__name__}. "
                "Leave subwords off for keys that have no spelling."
            )
        try:
            key.encode()
        except UnicodeEncodeError:
            raise ValueError(
                f"Subwords are hashed as UTF-8, which cannot encode {key!r:.80}. Read the text in its own encoding."
            ) from None
