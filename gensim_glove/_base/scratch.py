"""Arrays that stay in memory while a budget lasts and go to a temporary file after that."""

import tempfile
import threading
import weakref
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from gensim_glove._base.files import naming_folder


class Stored(Protocol):
    """A one-dimensional array, wherever it lives. Slicing brings that part into memory."""

    def __len__(self) -> int: ...

    def __getitem__(self, part: slice, /) -> NDArray[Any]: ...


class Scratch:
    """The file has no name, so not even `kill -9` leaves it behind. It lasts as long as any array in it."""

    def __init__(self, folder: str, budget: int) -> None:
        self._folder, self._budget = folder, budget
        self._lock = threading.Lock()
        self._file: Any = None
        self._end = 0

    def keep(self, array: NDArray[Any]) -> Stored:
        with self._lock:
            if array.nbytes <= self._budget or not array.size:
                self._budget -= array.nbytes
                # A slice would keep all of its base alive.
                return array if array.base is None else array.copy()
            if self._file is None:
                self._file = tempfile.TemporaryFile(dir=self._folder, buffering=0)  # noqa: SIM115
                weakref.finalize(self, self._file.close)
            spilled = _Spilled(self, self._end, array.dtype, len(array))
            try:
                with naming_folder(self._folder):
                    self._file.seek(self._end)
                    _transfer(self._file.write, np.ascontiguousarray(array))
            except OSError:
                self._file.truncate(0)  # Give the space back now: the traceback keeps this object alive.
                raise
            self._end += array.nbytes
            return spilled

    def read_into(self, array: NDArray[Any], offset: int) -> None:
        # Reading, unlike mapping, adds nothing to the process's resident memory.
        with self._lock:
            self._file.seek(offset)
            _transfer(self._file.readinto, array)


def _transfer(move: Any, array: NDArray[Any]) -> None:
    """Repeat a raw read or write, which may stop short, until the whole array is done."""
    rest = array.view(np.uint8).data
    while rest:
        if not (n_bytes := move(rest)):
            raise OSError("A temporary file ended early.")
        rest = rest[n_bytes:]


class _Spilled:
    def __init__(self, scratch: Scratch, offset: int, dtype: np.dtype[Any], length: int) -> None:
        self._scratch, self._offset, self._dtype, self._length = scratch, offset, dtype, length

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, part: slice) -> NDArray[Any]:
        wanted = range(self._length)[part]
        array = np.empty(len(wanted), self._dtype)
        self._scratch.read_into(array, self._offset + wanted.start * self._dtype.itemsize)
        return array

    def __reduce__(self) -> Any:
        return self[:].__reduce__()
