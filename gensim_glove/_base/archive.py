"""The container behind count files and checkpoints: named arrays, read on demand, and a JSON index.

docs/formats.md gives the layout.
"""

import errno
import json
import os
import struct
import weakref
import zlib
from collections.abc import Iterable
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gensim_glove._base import checks
from gensim_glove._base.files import PathLike, copy_of, expand_home
from gensim_glove._base.outputs import staging
from gensim_glove._positional import read_at

MAGIC = b"gensim_glove\r\n\x1a\n"
_TRAILER = struct.Struct("<QI")  # The index's size and CRC-32.
_ALIGNMENT = 64
_BLOCK_ITEMS = 2048


def write_archive(
    path: PathLike, kind: str, version: int, header: dict[str, Any], arrays: Iterable[tuple[str, NDArray[Any]]]
) -> None:
    """Write one array at a time; `path` appears once all of it is on the disk."""
    entries = {}
    with staging(path) as staged, open(staged, "wb") as file:
        file.write(MAGIC)
        for name, array in arrays:
            file.write(bytes(-file.tell() % _ALIGNMENT))
            content = np.ascontiguousarray(array).reshape(-1).view(np.uint8).data
            entries[name] = {
                "offset": file.tell(),
                "dtype": np.lib.format.dtype_to_descr(array.dtype),
                "length": array.size,
                "crc32": zlib.crc32(content),
            }
            file.write(content)
        index = json.dumps({"kind": kind, "version": version, "header": header, "arrays": entries}).encode()
        file.write(index + _TRAILER.pack(len(index), zlib.crc32(index)))


class Archive:
    """An open archive. It stays readable when its file is replaced or deleted, which Windows does not allow."""

    def __init__(self, path: PathLike, kind: str, newest_version: int) -> None:
        self.path = expand_home(path)
        with open(self.path, "rb") as file:
            self.file = open(os.dup(file.fileno()), "rb") if file.seekable() else copy_of(file)  # noqa: SIM115
        self.close = weakref.finalize(self, self.file.close)
        if self.file.read(len(MAGIC)) != MAGIC:
            raise ValueError(f"{self.path} is not a gensim_glove {kind} file, or its start is damaged.")
        end = self.file.seek(-_TRAILER.size, os.SEEK_END)  # MAGIC alone is longer.
        size, checksum = _TRAILER.unpack(self.file.read())
        self.file.seek(max(end - size, 0))
        if not 0 < size < end or zlib.crc32(content := self.file.read(size)) != checksum:
            raise self.damaged("it is cut short, or its index has changed")
        index = json.loads(content)
        if index["kind"] != kind:
            raise ValueError(f"{self.path} is a gensim_glove {index['kind']} file, not a {kind} file.")
        checks.version(self.path, index["version"], newest_version)
        self.header: dict[str, Any] = index["header"] | {"version": index["version"]}
        self._entries: dict[str, dict[str, Any]] = index["arrays"]

    def __getitem__(self, name: str) -> "ArchivedArray":
        return ArchivedArray(self, **self._entries[name])

    def damaged(self, symptom: str) -> ValueError:
        return ValueError(f"{self.path} is damaged: {symptom}. Restore it from a copy, or delete it and start again.")


class ArchivedArray:
    """An array in an archive. Each slice is a copy, checked as it is read.

    It is not mapped: a mapping changes when another program writes to the file, and crashes when that shortens it.
    """

    def __init__(self, archive: Archive, offset: int, dtype: Any, length: int, crc32: int) -> None:
        self._archive, self._offset, self._length, self._crc32 = archive, offset, length, crc32
        self._dtype = np.dtype(dtype if isinstance(dtype, str) else list(map(tuple, dtype)))
        self._running_checksums: list[int] = []  # Of all that comes before each block, and then of the whole.

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, part: slice) -> NDArray[Any]:
        wanted = range(self._length)[part]
        if not wanted:
            return np.empty(0, self._dtype)
        if len(wanted) == self._length:
            return self._read(0, self._length, 0, self._crc32)
        if not self._running_checksums:
            whole = self[:]
            blocks = (whole[at : at + _BLOCK_ITEMS].view(np.uint8).data for at in range(0, len(whole), _BLOCK_ITEMS))
            self._running_checksums = list(accumulate(blocks, lambda crc, block: zlib.crc32(block, crc), initial=0))
        first, stop = wanted.start // _BLOCK_ITEMS, -(-wanted.stop // _BLOCK_ITEMS)
        start, checksums = first * _BLOCK_ITEMS, self._running_checksums
        covering = self._read(start, min(stop * _BLOCK_ITEMS, self._length), checksums[first], checksums[stop])
        return covering[wanted.start - start : wanted.stop - start]

    def _read(self, start: int, stop: int, checksum_before: int, checksum_after: int) -> NDArray[Any]:
        array = np.empty(stop - start, self._dtype)
        try:
            read_at(self._archive.file.fileno(), array.view(np.uint8), self._offset + start * array.itemsize)
        except OSError as error:
            if error.errno != errno.EIO:
                raise
            raise self._archive.damaged("it was cut short while it was open, or its disk has failed") from error
        if zlib.crc32(array.view(np.uint8).data, checksum_before) != checksum_after:
            raise self._archive.damaged("a checksum is wrong, as when a file is overwritten while it is open")
        return array

    def __reduce__(self) -> Any:
        return self[:].__reduce__()
