"""The container behind count files and checkpoints: named arrays, mapped on demand, and a JSON index.

docs/formats.md gives the layout.
"""

import json
import mmap
import os
import struct
import weakref
import zlib
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gensim_glove._base.files import PathLike, staging

MAGIC = b"gensim_glove\r\n\x1a\n"
_TRAILER = struct.Struct("<QI")  # The index's size and CRC-32.
_ALIGNMENT = 64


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
        file.flush()
        os.fsync(file.fileno())


class Archive:
    """An open archive. It stays readable when its file is replaced or deleted, which Windows does not allow."""

    def __init__(self, path: PathLike, kind: str, newest_version: int) -> None:
        self.path = os.fspath(path)
        self.file = open(path, "rb")  # noqa: SIM115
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
        if index["version"] > newest_version:
            raise ValueError(
                f"{self.path} has format version {index['version']}, but this release reads up to "
                f"{newest_version}. Upgrade gensim_glove."
            )
        self.header: dict[str, Any] = index["header"]
        self._entries: dict[str, dict[str, Any]] = index["arrays"]

    def __getitem__(self, name: str) -> "Mapped":
        return Mapped(self, **self._entries[name])

    def damaged(self, symptom: str) -> ValueError:
        return ValueError(f"{self.path} is damaged: {symptom}. Restore it from a copy, or delete it and start again.")


class Mapped:
    """An array in an archive. Each slice is a read-only mapping of its own, so its pages go when it does.

    The first use checks the whole array against its checksum.
    """

    def __init__(self, archive: Archive, offset: int, dtype: Any, length: int, crc32: int) -> None:
        self._archive, self._offset, self._length = archive, offset, length
        self._dtype = np.dtype(dtype if isinstance(dtype, str) else list(map(tuple, dtype)))
        self._crc32, self._checked = crc32, False

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, part: slice) -> NDArray[Any]:
        if not self._checked:
            if zlib.crc32(self._map(range(self._length)).view(np.uint8).data) != self._crc32:
                raise self._archive.damaged("a checksum is wrong")
            self._checked = True
        return self._map(range(self._length)[part])

    def _map(self, wanted: range) -> NDArray[Any]:
        if not wanted:
            return np.empty(0, self._dtype)
        page, skip = divmod(self._offset + wanted.start * self._dtype.itemsize, mmap.ALLOCATIONGRANULARITY)
        mapping = mmap.mmap(
            self._archive.file.fileno(),
            skip + len(wanted) * self._dtype.itemsize,
            access=mmap.ACCESS_READ,
            offset=page * mmap.ALLOCATIONGRANULARITY,
        )
        return np.frombuffer(mapping, self._dtype, offset=skip)

    def __reduce__(self) -> Any:
        return self[:].__reduce__()
