"""Keys and rows gathered from a file whose length is not known, or not to be trusted."""

import logging

import numpy as np
from gensim.models import KeyedVectors
from numpy.typing import DTypeLike, NDArray

from gensim_glove._base.keyed import keyed_vectors

logger = logging.getLogger(__name__)

_MAX_DUPLICATE_WARNINGS = 20


class GatheredRows:
    """The rows of a vector file, in order. Of rows with the same key, the first is kept."""

    def __init__(self, name: str, unit: str, width: int, dtype: DTypeLike = np.float32) -> None:
        self.key_to_index: dict[str, int] = {}
        self.n_rows_read = 0
        self._name, self._unit, self._width, self._dtype = name, unit, width, dtype
        # A bytearray grows by reallocation, so the matrix need never exist twice.
        self._values = bytearray()

    def add(self, key: str, row: bytes | memoryview, position: int) -> None:
        self.n_rows_read += 1
        if key not in self.key_to_index:
            self.key_to_index[key] = len(self.key_to_index)
            self._values += row
            return
        n_duplicates = self.n_rows_read - len(self.key_to_index)
        if n_duplicates <= _MAX_DUPLICATE_WARNINGS:
            logger.warning("%s, %s %d: duplicate key %r; keeping the first", self._name, self._unit, position, key)
        elif n_duplicates == _MAX_DUPLICATE_WARNINGS + 1:
            logger.warning("%s has more duplicate keys, which are not listed", self._name)

    def matrix(self) -> NDArray[np.floating]:
        return np.frombuffer(self._values, self._dtype).reshape(-1, self._width)

    def vectors(self) -> KeyedVectors:
        keys, self.key_to_index = list(self.key_to_index), {}  # One table of the keys at a time.
        return keyed_vectors(keys, self.matrix())
