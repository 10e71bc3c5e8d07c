"""A checksum at the end of a pickle file, where gensim never looks. docs/formats.md gives the layout."""

import os
import struct
import zlib
from pickle import PickleBuffer
from typing import IO, Any

from gensim_glove._base import checks

_VERSION, _MARK = 1, b"GloVeCRC"
_TRAILER = struct.Struct("<I8s")  # The CRC-32 of all before it, which ends in a byte for the version; and the mark.
_CHUNK = 1 << 20


class ChecksumWriter:
    def __init__(self, stream: IO[bytes]) -> None:
        self._stream, self._crc32 = stream, 0

    def write(self, content: Any) -> None:
        """Each piece is copied first, so that the checksum holds even if another thread is training these vectors."""
        for start in range(0, len(whole := PickleBuffer(content).raw()), _CHUNK):
            self._stream.write(piece := bytes(whole[start : start + _CHUNK]))
            self._crc32 = zlib.crc32(piece, self._crc32)

    def finish(self) -> None:
        self.write(bytes([_VERSION]))
        self._stream.write(_TRAILER.pack(self._crc32, _MARK))


def is_intact(file: IO[bytes]) -> bool:
    """False if the file has a checksum that is wrong. Ask before unpickling, in which a wrong bit can do any harm."""
    end = file.seek(max(file.seek(0, os.SEEK_END) - _TRAILER.size, 0))
    trailer, crc32 = file.read(), 0
    if end and trailer.endswith(_MARK):
        for start in range(file.seek(0), end, _CHUNK):
            crc32 = zlib.crc32(content := file.read(min(_CHUNK, end - start)), crc32)
        if trailer != _TRAILER.pack(crc32, _MARK):
            return False
        checks.version("This file", content[-1], _VERSION)
    return True
