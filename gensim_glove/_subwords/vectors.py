"""gensim's `FastTextKeyedVectors`, made to keep edits when it is saved."""

from copy import deepcopy
from typing import Any

import numpy as np
from gensim.models import KeyedVectors
from gensim.models.fasttext import FastTextKeyedVectors
from numpy.typing import NDArray

_ROWS_AT_ONCE = 1024
_OF_THE_LAST_SAVE = "__numpys", "__scipys", "__ignoreds", "__recursive_saveloads"


class SubwordVectors(FastTextKeyedVectors):
    """gensim saves only the parts of each word, a row of its own and its buckets, and edits reach neither.

    This class updates the parts and saves the vectors too. It is pickled as its base, which needs only gensim.
    """

    @classmethod
    def of(cls, vectors: FastTextKeyedVectors) -> "SubwordVectors":
        """A copy that shares the keys and arrays."""
        copy = cls.__new__(cls)
        copy.__dict__ = {name: value for name, value in vars(vectors).items() if name not in _OF_THE_LAST_SAVE}
        return copy

    def update_parts(self) -> None:
        """Give each word the row that, averaged with its buckets, is its vector. Old arrays are not written to."""
        if not self.bucket:
            self.vectors_vocab = self.vectors
        elif len(self.vectors) == len(self) > 0:
            self.recalc_char_ngram_buckets()
            starts = np.cumsum([0, *map(len, self.buckets_word)], dtype=np.int64)
            rows, n_terms = np.resize(self.vectors_vocab, self.vectors.shape), np.diff(starts)[:, None] + 1
            errors = rows.copy()
            add_buckets(errors, starts, np.concatenate(self.buckets_word), self.vectors_ngrams)
            errors /= n_terms.astype(np.float32)
            errors -= self.vectors
            errors *= n_terms
            self.vectors_vocab = np.subtract(rows, errors, out=rows)  # A word that was not edited keeps every bit.

    def _save_specials(self, fname: str, separately: Any, sep_limit: int, ignore: Any, *others: Any) -> Any:
        self.update_parts()
        return KeyedVectors._save_specials(self, fname, separately, sep_limit, {*ignore, "buckets_word"}, *others)

    def __reduce__(self) -> Any:
        state = self
        if hasattr(self, "buckets_word"):  # Otherwise `save` has been here, and has taken arrays away.
            (state := self.of(self)).update_parts()
        return FastTextKeyedVectors, (self.vector_size, self.min_n, self.max_n, self.bucket), vars(state)

    def __copy__(self) -> "SubwordVectors":
        return self.of(self)

    def __deepcopy__(self, memo: dict[int, Any]) -> "SubwordVectors":
        copy = self.of(self)
        copy.__dict__ = deepcopy(copy.__dict__, memo)
        return copy


def add_buckets(
    sums: NDArray[np.float32], starts: NDArray[np.int64], buckets: NDArray[np.uint32], table: NDArray[np.float32]
) -> None:
    """Add to each word the vectors of its buckets, one after the other as gensim does."""
    for first in range(0, len(sums), _ROWS_AT_ONCE):
        sizes = np.diff(starts[first : first + _ROWS_AT_ONCE + 1])
        longest_first = first + np.argsort(-sizes)
        rows, places = sums[longest_first], starts[longest_first]
        for step in range(sizes.max()):
            n_rows = np.count_nonzero(sizes > step)
            rows[:n_rows] += table[buckets[places[:n_rows] + step]]
        sums[longest_first] = rows
