"""gensim's `FastTextKeyedVectors`, made to keep edits when it is saved."""

from copy import deepcopy
from itertools import pairwise
from typing import Any

import numpy as np
from gensim.models import KeyedVectors
from gensim.models.fasttext import FastTextKeyedVectors

from gensim_glove._base.arrays import Floats, slices
from gensim_glove._base.threads import Threads
from gensim_glove._ngrams import fit_own_rows, hash_ngrams

_ROWS_AT_ONCE = 4096


class SubwordVectors(FastTextKeyedVectors):
    """gensim saves only the parts of each word, a row of its own and its buckets, and edits reach neither.

    This class updates the parts and saves the vectors too. It is pickled as its base, which needs only gensim.
    """

    @classmethod
    def of(cls, vectors: FastTextKeyedVectors) -> "SubwordVectors":
        """A copy that shares the keys and arrays, without gensim's notes of an earlier save."""
        copy = cls.__new__(cls)
        copy.__dict__ = {name: value for name, value in vars(vectors).items() if not name.startswith("__")}
        return copy

    def update_parts(self) -> None:
        """Give each word the row that, averaged with its buckets, is its vector. Old arrays are not written to."""
        if not self.bucket:
            self.vectors_vocab = self.vectors
        elif len(self.vectors) == len(self) > 0:
            own_rows = np.resize(self.vectors_vocab, self.vectors.shape).astype(np.float32, copy=False)
            fit_parts(self, own_rows, np.array(self.vectors, np.float32, order="C"))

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


def fit_parts(wv: FastTextKeyedVectors, own_rows: Floats, vectors: Floats, workers: int = 1) -> None:
    """Give `wv` these rows, changed so as to make `vectors`. Those are rounded to what gensim computes on loading."""
    starts, hashes, _, _ = hash_ngrams(wv.index_to_key, wv.min_n, wv.max_n)
    buckets, table = np.remainder(hashes, wv.bucket, out=hashes), np.ascontiguousarray(wv.vectors_ngrams, np.float32)

    def fit_rows(rows: slice) -> None:
        fit_own_rows(starts[rows.start : rows.stop + 1], buckets.view(np.int32), table, own_rows[rows], vectors[rows])

    with Threads(workers) as threads:
        list(threads.map(fit_rows, slices(len(vectors), _ROWS_AT_ONCE)))
    wv.vectors_vocab, wv.buckets_word = own_rows, [buckets[start:stop] for start, stop in pairwise(starts.tolist())]
