"""Arrays that stay in memory while a budget lasts and go to a temporary file after that."""

import tempfile
import threading
import weakref
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from gensim_glove._base.files import naming_folder
from gensim_glove._positional import read_at, write_at


class Stored(Protocol):
    """A one-dimensional array, wherever it lives. Slicing brings that part into memory."""

    def __len__(self) -> int: ...

    def __getitem__(self, part: slice, /) -> NDArray[Any]: ...


class Scratch:
    """The file has no name, so not even `kill -9` leaves it behind. It lasts as long as any array in it.

    It is read and written by position, so threads need not take turns, and forked processes share no offset.
    """

    def __init__(self, folder: str, budget: int) -> None:
        self._folder, self._budget = folder, budget
        self._lock = threading.Lock()
        self._file: Any = None
        self._end = 0

    def keep(self, array: NDArray[Any]) -> Stored:
        with self._lock:
            if fits := array.nbytes <= self._budget or not array.size:
                self._budget -= array.nbytes
            else:
                if self._file is None:
                    self._file = tempfile.TemporaryFile(dir=self._folder, buffering=0)  # noqa: SIM115
                    weakref.finalize(self, self._file.close)
                spilled = Spilled(self, self._file.fileno(), self._end, array.dtype, len(array))
                self._end += array.nbytes
        if fits:
            return array if array.base is None else array.copy()  # A slice would keep all of its base alive.
        try:
            with naming_folder(self._folder):
                write_at(spilled.descriptor, np.ascontiguousarray(array).view(np.uint8), spilled.offset)
        except OSError:
            self._file.truncate(0)  # Give the space back now: the traceback keeps this object alive.
            raise
        return spilled


@dataclass(frozen=True, eq=False)
class Spilled:
    scratch: Scratch  # Keeps the file open.
    descriptor: int
    offset: int
    dtype: np.dtype[Any]
    length: int

    def __len__(self) -> int:
        return self.length

    def __getitem__(self, part: slice) -> NDArray[Any]:
        # Reading, unlike mapping, adds nothing to the process's resident memory.
        wanted = range(self.length)[part]
        array = np.empty(len(wanted), self.dtype)
        read_at(self.descriptor, array.view(np.uint8), self.offset + wanted.start * self.dtype.itemsize)
        return array

    def __reduce__(self) -> Any:
        return self[:].__reduce__()
