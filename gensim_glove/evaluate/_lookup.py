"""Finding a test set's words among the vectors."""

from collections.abc import Sequence

import numpy as np
from gensim.models import KeyedVectors
from numpy.typing import NDArray

from gensim_glove._base import checks
from gensim_glove._vectors.keyed import check_vectors, has_subwords


class Lookup:
    """The rows of each word among the first `restrict_vocab`, with case folded as gensim folds it."""

    def __init__(self, vectors: KeyedVectors, restrict_vocab: int | None, case_insensitive: bool) -> None:
        check_vectors(vectors)
        self._vectors, self._case_insensitive = vectors, case_insensitive
        self._spells = has_subwords(vectors) and restrict_vocab is None
        self.keys = vectors.index_to_key[: check_restrict_vocab(restrict_vocab)]
        self.matrix = vectors.vectors[: len(self.keys)]
        self._rows: dict[str, list[int]] = {}
        for row, key in enumerate(self.keys):
            self._rows.setdefault(self.fold(key), []).append(row)

    def fold(self, word: object) -> str:
        return str(word).upper() if self._case_insensitive else str(word)

    def rows(self, word: str) -> list[int]:
        """Every spelling of `word`. The first, normally the most frequent, stands for it."""
        return self._rows.get(self.fold(word), [])

    def vector(self, word: str) -> NDArray[np.float32] | None:
        """That of the first spelling. Subwords stand in for an unknown word, unless the vocabulary is restricted."""
        if rows := self.rows(word):
            return self.matrix[rows[0]]
        return self._vectors.get_vector(word.lower() if self._case_insensitive else word) if self._spells else None

    def first_rows(self, words: Sequence[str]) -> list[int] | None:
        """The row that stands for each word, or None if any is unknown."""
        spellings = [self.rows(word) for word in words]
        return [rows[0] for rows in spellings] if all(spellings) else None


def check_restrict_vocab(restrict_vocab: int | None) -> int | None:
    return None if restrict_vocab is None else checks.integer("restrict_vocab", restrict_vocab)
