"""Keys and rows gathered from a file whose length is not known, or not to be trusted."""

from collections.abc import Iterator
from functools import partial
from typing import IO

import numpy as np
from gensim.models import KeyedVectors
from numpy.typing import DTypeLike, NDArray

from gensim_glove._base.advice import advise
from gensim_glove._vectors.keyed import keyed_vectors

UNKNOWN_KEY = "<unk>"
MAX_ROW_SIZE = 4_000_000  # Characters or bytes. It leaves 60 for each value of the widest model.


def bounded_lines(text: IO[str], name: object) -> Iterator[str]:
    for number, line in enumerate(iter(partial(text.readline, MAX_ROW_SIZE + 1), ""), 1):
        if len(line) > MAX_ROW_SIZE:
            raise too_long(name, f"line {number}")
        yield line


def too_long(name: object, place: str) -> ValueError:
    return ValueError(f"{name}: {place} is longer than the limit of {MAX_ROW_SIZE:,} characters. Is it the right file?")


def report_duplicates(name: str, place: str, key: str, n_duplicates: int) -> None:
    """Published files have some, and gensim too keeps the first."""
    others = f", and {n_duplicates - 1} more" if n_duplicates > 1 else ""
    message = f"{name}, {place}: duplicate key {key!r:.200} with other values{others}. A key keeps its first vector."
    advise(message)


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
                self._first_duplicate = f"{self._unit} {position}", key
            self._n_duplicates += 1

    def finish(self) -> tuple[list[str], NDArray[np.floating]]:
        if self._n_duplicates:
            report_duplicates(self._name, *self._first_duplicate, self._n_duplicates)
        keys, self.key_to_index = list(self.key_to_index), {}  # One table of the keys at a time.
        return keys, np.frombuffer(self._values, self._dtype).reshape(-1, self._width)

    def vectors(self) -> KeyedVectors:
        return keyed_vectors(*self.finish())


def surplus_cure(n_promised: int) -> str:
    return (
        f"It comes after the {n_promised} rows that the header promises; to load just those, pass limit={n_promised}."
    )
