"""Finding a test set's words among the vectors."""

from collections.abc import Sequence

import numpy as np
from gensim.models import KeyedVectors
from numpy.typing import NDArray

from gensim_glove._base import checks


class Lookup:
    """The rows of each word among the first `restrict_vocab`, with case folded as gensim folds it."""

    def __init__(self, vectors: KeyedVectors, restrict_vocab: int | None, case_insensitive: bool) -> None:
        check_vectors(vectors)
        self._case_insensitive = case_insensitive
        self.keys = vectors.index_to_key[: check_restrict_vocab(restrict_vocab)]
        self._rows: dict[str, list[int]] = {}
        for row, key in enumerate(self.keys):
            self._rows.setdefault(self.fold(key), []).append(row)

    def fold(self, word: object) -> str:
        return str(word).upper() if self._case_insensitive else str(word)

    def rows(self, word: str) -> list[int]:
        """Every spelling of `word`. The first, normally the most frequent, stands for it."""
        return self._rows.get(self.fold(word), [])

    def first_rows(self, words: Sequence[str]) -> list[int] | None:
        """The row that stands for each word, or None if any is unknown."""
        spellings = [self.rows(word) for word in words]
        return [rows[0] for rows in spellings] if all(spellings) else None


def check_vectors(vectors: KeyedVectors) -> None:
    if not isinstance(vectors, KeyedVectors):
        raise TypeError(f"Expected KeyedVectors, got {type(vectors).__name__}. For a model, pass model.wv.")


def check_restrict_vocab(restrict_vocab: int | None) -> int | None:
    return None if restrict_vocab is None else checks.integer("restrict_vocab", restrict_vocab)


def unit_rows(matrix: NDArray[np.floating]) -> NDArray[np.float32]:
    """A copy with rows of length 1, in which a zero row stays zero."""
    matrix = np.asarray(matrix, dtype=np.float32)
    norms = np.linalg.norm(matrix, axis=-1, keepdims=True)
    if not np.isfinite(norms).all():
        raise ValueError("The vectors hold NaN or infinity. Train them again with a lower learning rate.")
    norms[norms == 0] = 1
    return np.divide(matrix, norms, dtype=np.float32)
