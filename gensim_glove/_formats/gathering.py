"""Keys and rows gathered from a file whose length is not known, or not to be trusted."""

import logging

import numpy as np
from gensim.models import KeyedVectors
from numpy.typing import DTypeLike, NDArray

from gensim_glove._base.keyed import keyed_vectors

logger = logging.getLogger(__name__)

UNKNOWN_KEY = "<unk>"
_MAX_WARNINGS = 20


class GatheredRows:
    """The rows of a vector file, in order. Of rows with the same key, the first is kept."""

    def __init__(self, name: str, unit: str, width: int, n_promised: int | None, dtype: DTypeLike) -> None:
        self.key_to_index: dict[str, int] = {}
        self.n_rows_read = self._n_warnings = 0
        self._name, self._unit, self._width, self._n_promised, self._dtype = name, unit, width, n_promised, dtype
        # A bytearray grows by reallocation, so the matrix need never exist twice.
        self._values = bytearray()

    def add(self, key: str, row: bytes | memoryview, position: int) -> None:
        self.n_rows_read += 1
        if key not in self.key_to_index:
            self.key_to_index[key] = len(self.key_to_index)
            self._values += row
        else:
            self.warn(position, f"duplicate key {key!r}; keeping the first")

    def ends_before(self, key: str, position: int) -> bool:
        """Whether the header's rows are all here. Repeats do not count: gensim writes some integer keys twice."""
        if self._n_promised is None or len(self.key_to_index) < self._n_promised or key in self.key_to_index:
            return False
        message = "%s, %s %d: the header promises %d rows, so the rest is not read. To read it, correct the header."
        logger.warning(message, self._name, self._unit, position, self._n_promised)
        return True

    def warn(self, position: int, message: str) -> None:
        self._n_warnings += 1
        if self._n_warnings <= _MAX_WARNINGS:
            logger.warning("%s, %s %d: %s", self._name, self._unit, position, message)
        elif self._n_warnings == _MAX_WARNINGS + 1:
            logger.warning("%s has more such rows, which are not listed", self._name)

    def matrix(self) -> NDArray[np.floating]:
        return np.frombuffer(self._values, self._dtype).reshape(-1, self._width)

    def vectors(self) -> KeyedVectors:
        keys, self.key_to_index = list(self.key_to_index), {}  # One table of the keys at a time.
        return keyed_vectors(keys, self.matrix())
