"""Keys and rows gathered from a file whose length is not known, or not to be trusted."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from gensim_glove._base.advice import advise

UNKNOWN_KEY = "<unk>"
MAX_ROW_SIZE = 4_000_000  # Characters or bytes. It leaves 60 for each value of the widest model.


class GatheredRows:
    """The rows of a vector file, in order. Of rows with the same key, the first is kept."""

    def __init__(self, name: str, unit: str, width: int, dtype: DTypeLike) -> None:
        self.key_to_index: dict[str, int] = {}
        self.n_rows_read = self._n_duplicates = 0
        self._name, self._unit, self._width, self._dtype = name, unit, width, dtype
        # A bytearray grows by reallocation, so the matrix need never exist twice.
        self._values = bytearray()

    def add(self, key: str, row: bytes | memoryview, position: int) -> None:
        self.n_rows_read += 1
        if (index := self.key_to_index.get(key)) is None:
            self.key_to_index[key] = len(self.key_to_index)
            self._values += row
        elif not self._values.startswith(row, index * memoryview(row).nbytes):  # gensim writes some rows twice.
            if not self._n_duplicates:
                self._first_duplicate = f"{self._unit} {position}: duplicate key {key!r:.200}"
            self._n_duplicates += 1

    def whole(self, n_promised: int) -> "GatheredRows":
        """Itself, unless it has fewer rows than a header promised."""
        if self.n_rows_read < n_promised:
            raise ValueError(
                f"{self._name}: line 1 promises {n_promised} rows, found {self.n_rows_read}. "
                "Fetch the whole file, or mend the header if it was shortened on purpose."
            )
        return self

    def finish(self) -> tuple[list[str], NDArray[Any]]:
        if self._n_duplicates:  # Published files have some, and gensim too keeps the first.
            others = f", and {self._n_duplicates - 1} more" if self._n_duplicates > 1 else ""
            advise(f"{self._name}, {self._first_duplicate} with other values{others}. A key keeps its first vector.")
        keys, self.key_to_index = list(self.key_to_index), {}  # One table of the keys at a time.
        return keys, np.frombuffer(self._values, self._dtype).reshape(-1, self._width)
