"""Which words survive when -max-vocab cuts through a tie: those that come first in the C program's hash table.

That spreads them over the alphabet. It holds on x86 with a stable qsort, as glibc's is.
"""

from collections.abc import Hashable, Mapping, Sequence

import numpy as np

from gensim_glove._stanford.byte_corpus import stored_word
from gensim_glove._text.tokens import END, TokenizedText

_N_BUCKETS = 1 << 20
_HASH_SEED = 1159241


def most_frequent(counts: Mapping[str, int], n_kept: int, last_position: Mapping[str, int]) -> list[str]:
    ranked = sorted(counts, key=counts.__getitem__, reverse=True)
    lowest = counts[ranked[n_kept - 1]]

    def place_in_table(word: str) -> tuple[int, int]:
        # A new word joins its bucket at the back, and moves to the front whenever it is seen again.
        return _bucket(word), last_position[word] if lowest == 1 else -last_position[word]

    tied = sorted((word for word in ranked if counts[word] == lowest), key=place_in_table)
    return [*(word for word in ranked if counts[word] > lowest), *tied][:n_kept]


def last_positions(text: TokenizedText, tokens: Sequence[Hashable]) -> dict[str, int]:
    """Where each word last occurs. `tokens` has the token of each id."""
    last = np.zeros(len(tokens), np.int64)
    for piece in text.pieces_by_census():
        ids = piece.ids[:]
        ids = ids[ids != END]
        np.maximum.at(last, ids, piece.position + np.arange(len(ids), dtype=np.int64))
    return {stored_word(tokens[token]): int(last[token]) for token in last.argsort()}


def _bucket(word: str) -> int:
    state = _HASH_SEED
    for signed_byte in memoryview(word.encode("latin-1")).cast("b"):
        state ^= (32 * state + state // 4 + signed_byte) % 2**32
    return state % _N_BUCKETS
