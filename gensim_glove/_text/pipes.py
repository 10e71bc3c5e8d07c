"""Input that can be read only once, and the nameless copy of it that a second pass or a seek needs."""

import io
import shutil
import tempfile
import weakref
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import IO, Any

from gensim_glove._base.files import PathLike, expand_home, naming_folder

Opener = Callable[[], IO[bytes]]


@dataclass(eq=False)
class Pipe:
    """A FIFO, a device or standard input. With `is_kept`, its first reading copies all of it to `temp_dir`."""

    name: str
    opener: Opener
    temp_dir: PathLike | None = None
    is_kept: bool = True
    _copy: IO[bytes] | None = field(default=None, init=False)

    def open(self) -> IO[bytes]:
        if not self.is_kept:
            return self.opener()
        if self._copy is None:
            with self.opener() as stream:
                self._copy = copy_of(stream, self.temp_dir)
            weakref.finalize(self, self._copy.close)
        return io.BufferedReader(_Replay(self._copy))


def copy_of(stream: IO[bytes], temp_dir: PathLike | None = None) -> IO[bytes]:
    """The rest of a stream, in a file that not even `kill -9` leaves behind."""
    copy = tempfile.TemporaryFile(dir=temp_dir and expand_home(temp_dir))  # noqa: SIM115
    try:
        with naming_folder(temp_dir or tempfile.gettempdir()):
            shutil.copyfileobj(stream, copy)
            copy.seek(0)
    except BaseException:
        copy.raw.close()  # Give the space back now: the traceback keeps the file alive.
        raise
    return copy


class _Replay(io.RawIOBase):
    """Reads a file from a position of its own, so that passes can overlap."""

    def __init__(self, file: Any) -> None:
        self._file, self._position = file, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._file.seek(self._position)
        n_bytes = self._file.readinto(buffer)
        self._position += n_bytes
        return n_bytes
