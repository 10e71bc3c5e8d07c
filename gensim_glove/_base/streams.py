"""The streams that pipes and zip or tar archives give."""

import io
import re
import tarfile
import weakref
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import IO, Any

from gensim_glove._base.files import Opener, PathLike, Stream, copy_of

ARCHIVE_SUFFIXES = ".zip", ".tar"
_HIDDEN = re.compile(r"\.(?!\.?$).*|__MACOSX|_SUCCESS|_(started|committed)_\d+", re.DOTALL)  # With Spark's markers.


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


def is_hidden(name: str) -> bool:
    return any(map(_HIDDEN.fullmatch, name.split("/")))


def streams_in(file: Path | Pipe) -> Iterator[Stream]:
    """The file itself, or an archive's files but for hidden ones. Read each before taking the next."""
    stream = Stream(file.name, file.open, not file.is_kept) if isinstance(file, Pipe) else Stream(str(file))
    if stream.suffix == ".zip":
        with zip_members(stream) as members:
            yield from sorted(members, key=lambda member: member.name.split("/"))  # As a folder's files are.
    else:
        yield from _tar_members(stream) if stream.suffix == ".tar" else [stream]


@contextmanager
def zip_members(stream: Stream) -> Iterator[list[Stream]]:
    with stream.open() as opened, stream.seekable(opened) as file:
        archive = zipfile.ZipFile(file)
        files = [name for name in archive.namelist() if not name.endswith("/") and not is_hidden(name)]
        yield [Stream(f"{stream.name}/{name.removeprefix('./')}", partial(archive.open, name)) for name in files]


def _tar_members(stream: Stream) -> Iterator[Stream]:
    """In the order stored: going back in a compressed archive means decompressing it again."""
    with stream.open() as opened:
        archive: Any = tarfile.open(fileobj=opened, mode="r|")  # noqa: SIM115
        while member := archive.next():
            archive.members.clear()  # It would grow with the corpus.
            if member.isfile() and not is_hidden(member.name):
                opener = partial(io.BufferedReader, _Forward(archive.extractfile(member)))
                yield Stream(f"{stream.name}/{member.name.removeprefix('./')}", opener, is_once=True)
            elif not member.isdir() and not is_hidden(member.name):
                raise ValueError(f"{member.name} in {stream.name} is a link or a device. Unpack the archive.")
        # tarfile takes a damaged or missing header for the end, where there must be a block of zeros and no more
        # data. And only there is a compressed file compared with its checksum.
        rest = iter(partial(archive.fileobj.read, 1 << 16), b"")
        if archive.fileobj.tell() < archive.offset + tarfile.BLOCKSIZE or any(part.strip(b"\0") for part in rest):
            raise tarfile.ReadError("its files stop before its end")


class _Forward(io.RawIOBase):
    """Reads on and never seeks. tarfile's own reader fails when it is asked whether a streamed archive can."""

    def __init__(self, file: Any) -> None:
        self._file = file

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return self._file.readinto(buffer)


class _Replay(_Forward):
    """Reads a file from a position of its own, so that passes can overlap."""

    _position = 0

    def readinto(self, buffer: Any) -> int:
        self._file.seek(self._position)
        self._position += (n_bytes := self._file.readinto(buffer))
        return n_bytes
