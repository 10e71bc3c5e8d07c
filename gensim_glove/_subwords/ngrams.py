"""Which character n-grams a vocabulary gets, and whether its keys can have any."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from gensim_glove._base import checks
from gensim_glove._settings import MAX_BUCKETS, MAX_NGRAM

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


def check_spelled(keys: Sequence[Hashable]) -> None:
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
