"""Reading a corpus's files from their start: on disk, from a pipe, compressed, or inside a zip or tar archive."""

import io
import logging
import os
import re
import tarfile
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from functools import lru_cache, partial
from typing import IO, Any, NamedTuple, cast

from smart_open.compression import compression_wrapper

from gensim_glove._base.archive import MAGIC
from gensim_glove._base.files import DEFAULT_ENCODING, compression_suffix, format_suffix, reading
from gensim_glove._text.listing import Listed, is_hidden
from gensim_glove._text.pipes import Opener, Pipe, copy_of

logger = logging.getLogger(__name__)

ARCHIVE_SUFFIXES = ".zip", ".tar"
TABLE_SUFFIXES = ".csv", ".tsv", ".jsonl", ".ndjson", ".json", ".parquet"
PARQUET_START = rb"PAR1\x15"
_SHORT_FOR = {".tgz": ".gz", ".tbz": ".bz2", ".tbz2": ".bz2", ".txz": ".xz"}
_NAME_THE_COLUMN = "Name its column of text with Documents(..., text=NAME) or --text-column NAME."
_NOT_TEXT = {
    rb"PK\x03\x04": "a zip archive or an Office file. Unpack it or save it as text, or end an archive's name in .zip.",
    rb".{257}ustar(?:\x0000|  \x00)": "a tar archive. Unpack it, or end its name in .tar.",
    rb"7z\xbc\xaf|Rar!\x1a": "a 7z or RAR archive. Unpack it.",
    rb"\x1f\x8b|BZh\d1AY&SY|\xfd7zXZ|\(\xb5/\xfd": "compressed. Decompress it, or add its suffix, such as .gz.",
    rb"ARROW1\0|\xd0\xcf\x11\xe0|SQLite format 3\0": "a Feather, Office or SQLite file. Export it as CSV or text.",
    rb"%PDF-\d": "a PDF file. Extract its text first.",
    re.escape(MAGIC): "saved counts. Give it by its own name to Cooccurrence.load, or to the command.",
    PARQUET_START: f"a Parquet table. {_NAME_THE_COLUMN}",
}
_NOT_LINES = _NOT_TEXT | {rb'(?:\xef\xbb\xbf)?[\s\[]*\{\s*"[^"\n]*"\s*:': f"a table in JSON. {_NAME_THE_COLUMN}"}
_STARTS = re.compile(b"|".join(b"(%b)" % start for start in _NOT_LINES), re.DOTALL)


class Suffixes(NamedTuple):
    format: str
    compression: str


def suffixes_of(name: str) -> Suffixes:
    # A folder of many files has few endings, and working one out takes longer than reading a small file.
    return _suffixes_of(".".join(["name", *name.rpartition(os.sep)[2].split(".")[1:][-2:]]))


@lru_cache(maxsize=256)
def _suffixes_of(name: str) -> Suffixes:
    if (suffix := format_suffix(name)) in _SHORT_FOR:
        return Suffixes(".tar", _SHORT_FOR[suffix])
    return Suffixes(suffix, compression_suffix(name).lower())


def refuse_table(name: str) -> None:
    if suffixes_of(name).format in TABLE_SUFFIXES:
        raise ValueError(f"{name} is a table. {_NAME_THE_COLUMN} If it is plain text, end its name in .txt.")


def refuse_by_start(name: str, start: bytes, allow_json: bool = False) -> None:
    """Many formats would pass for text, or be blamed on their encoding."""
    if (found := _STARTS.match(start)) and (number := found.lastindex or 0) <= len(_NOT_LINES) - allow_json:
        raise ValueError(f"{name} is not plain text: it is {list(_NOT_LINES.values())[number - 1]}")


class Stream(NamedTuple):
    name: str
    opener: Opener  # Gives the bytes as they are stored.
    is_on_disk: bool = False
    is_member: bool = False

    @property
    def suffix(self) -> str:
        return suffixes_of(self.name).format

    @contextmanager
    def open(self, encoding: str = DEFAULT_ENCODING) -> Iterator[io.BufferedReader]:
        """The bytes, decompressed. Errors of decoding, decompressing and unpacking in the block are explained."""
        compression, openers = suffixes_of(self.name).compression, [self.opener] * (1 + self.is_on_disk)

        def open_bytes() -> IO[bytes]:
            if not openers:  # `reading` opens again to find an undecodable line, which only a file on disk allows.
                return io.BytesIO()
            stored = stack.enter_context(openers.pop()())
            return compression_wrapper(stored, "rb", compression) if compression else stored

        try:
            with ExitStack() as stack, reading(self.name, encoding, open_bytes) as stream:
                yield io.BufferedReader(cast(io.RawIOBase, stream))  # So that `peek` waits for a slow pipe.
        except (tarfile.TarError, zipfile.BadZipFile) as error:
            raise _unreadable(self.name, error) from error

    @contextmanager
    def open_text(self, encoding: str) -> Iterator[IO[str]]:
        """For plain text, in which LF, CRLF and CR all end a line."""
        refuse_table(self.name)
        with self.open(encoding) as stream:
            refuse_by_start(self.name, stream.peek())
            yield decoded(stream, encoding)

    @contextmanager
    def seekable(self, opened: IO[bytes]) -> Iterator[IO[bytes]]:
        """For formats that keep their index at the end."""
        is_plain = self.is_on_disk and not suffixes_of(self.name).compression
        with nullcontext(opened) if is_plain else copy_of(opened) as file:
            yield file


def decoded(stream: IO[bytes], encoding: str, newline: str | None = None) -> IO[str]:
    """Codecs such as utf-8 and utf-16-le would leave a byte order mark in."""
    buffered = cast(io.BufferedReader, stream)
    if (mark := "\ufeff".encode(encoding, "ignore")) and buffered.peek().startswith(mark):
        buffered.read(len(mark))
    return io.TextIOWrapper(stream, encoding, newline=newline)


def streams_in(file: Listed) -> Iterator[Stream]:
    """The file itself, or an archive's files but for hidden ones. Read each before taking the next."""
    if isinstance(file, Pipe):
        stream = Stream(file.name, file.open)
    else:
        stream = Stream(str(file), lambda: open(file, "rb"), is_on_disk=True)  # noqa: SIM115
    if stream.suffix not in ARCHIVE_SUFFIXES:
        yield stream
        return
    with stream.open() as opened:
        for name, opener in _in_tar(stream, opened) if stream.suffix == ".tar" else _in_zip(stream, opened):
            yield Stream(f"{stream.name}/{name.removeprefix('./')}", opener, is_member=True)


def _in_zip(stream: Stream, opened: IO[bytes]) -> Iterator[tuple[str, Opener]]:
    """In the order of a folder's files."""

    def open_member(member: zipfile.ZipInfo) -> IO[bytes]:
        try:
            return archive.open(member)
        except RuntimeError as error:  # For passwords and unknown compression.
            raise _unreadable(stream.name, error) from error

    with stream.seekable(opened) as file, zipfile.ZipFile(file) as archive:
        for member in sorted(archive.infolist(), key=lambda member: member.filename.split("/")):
            if not member.is_dir() and _is_visible(member.filename):
                yield member.filename, partial(open_member, member)


def _in_tar(stream: Stream, opened: IO[bytes]) -> Iterator[tuple[str, Opener]]:
    """In the order stored: going back in a compressed archive means decompressing it again."""
    archive: Any
    with tarfile.open(fileobj=opened, mode="r|", tarinfo=_StrictTarInfo) as archive:
        while member := archive.next():
            archive.members.clear()  # It would grow with the corpus.
            if member.isfile() and _is_visible(member.name):
                yield member.name, partial(_Member.open, archive, member)
            elif not member.isdir() and _is_visible(member.name):
                logger.warning("skipping %s in %s, which is a link or a device", member.name, stream.name)
    # Only at its end is a compressed file compared with its checksum.
    if any(rest.strip(b"\0") for rest in iter(partial(opened.read, 1 << 16), b"")):
        raise tarfile.ReadError("more follows its end")


class _Member(io.RawIOBase):
    """tarfile's own reader fails when it is asked whether a streamed archive can seek."""

    def __init__(self, file: Any) -> None:
        self._file = file

    @classmethod
    def open(cls, archive: tarfile.TarFile, member: tarfile.TarInfo) -> IO[bytes]:
        return io.BufferedReader(cls(archive.extractfile(member)))

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return self._file.readinto(buffer)


class _StrictTarInfo(tarfile.TarInfo):
    """tarfile takes a damaged or missing header for the end of the archive."""

    @classmethod
    def fromtarfile(cls, archive: tarfile.TarFile) -> Any:
        try:
            return super().fromtarfile(archive)
        except tarfile.HeaderError as error:
            if isinstance(error, tarfile.EOFHeaderError):  # type: ignore[attr-defined]
                raise
            raise tarfile.ReadError(str(error)) from error


def _is_visible(member: str) -> bool:
    return not any(is_hidden(part) for part in member.split("/") if part not in (".", ".."))


def _unreadable(name: str, error: Exception) -> ValueError:
    return ValueError(f"{name}: the archive cannot be read ({error}). Fetch it again, or unpack it.")
