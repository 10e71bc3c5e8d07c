"""Opening users' files, and writing so that a failure leaves nothing behind."""

import codecs
import io
import lzma
import os
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from gzip import BadGzipFile
from pathlib import Path, PurePath
from typing import IO, Any
from uuid import uuid4

import smart_open
from smart_open.compression import get_supported_extensions

PathLike = str | os.PathLike[str]
DEFAULT_ENCODING = "utf-8-sig"
STAGING_PREFIX = ".gensim_glove-partial-"
_PLAIN_TEXT = "plain text"

# No valid text decodes to a lone surrogate, so one can stand in for the undecodable bytes.
_UNDECODABLE = "\udfff"
codecs.register_error("gensim_glove.mark", lambda error: (_UNDECODABLE, error.end))


def compression_suffix(path: PathLike) -> str:
    suffix = PurePath(os.fspath(path)).suffix
    return suffix if suffix.lower() in get_supported_extensions() else ""


def format_suffix(path: PathLike) -> str:
    """Return the suffix that names the format: ``.txt`` for both ``a.txt`` and ``a.TXT.gz``."""
    return PurePath(os.fspath(path).removesuffix(compression_suffix(path))).suffix.lower()


@contextmanager
def reading(
    path: PathLike,
    encoding: str = DEFAULT_ENCODING,
    opener: Callable[[], IO[bytes]] | None = None,
    expected: str = _PLAIN_TEXT,
) -> Iterator[IO[bytes]]:
    """Open `path` for bytes, decompressed, and explain any decoding or decompression error raised in the block.

    `opener` replaces the opening step, for a member of an archive. It is called again to find an undecodable line.
    `expected` names the format for that error.
    """
    check_encoding(encoding)
    open_bytes = opener or partial(_open_bytes, path)
    try:
        with open_bytes() as stream:
            yield stream
    except UnicodeEncodeError:
        raise
    except UnicodeError as error:
        raise undecodable(path, encoding, open_bytes, expected) from error
    except EOFError as error:
        raise ValueError(f"{path}: the compressed file ends early. Download or compress it again.") from error
    except (zlib.error, lzma.LZMAError, OSError) as error:
        # bz2 reports bad data as a plain OSError without a number.
        if isinstance(error, OSError) and not isinstance(error, BadGzipFile) and error.errno is not None:
            raise
        raise ValueError(f"{path} cannot be decompressed ({error}). Check its suffix, or fetch it again.") from error


@contextmanager
def reading_text(path: PathLike, encoding: str = DEFAULT_ENCODING, expected: str = _PLAIN_TEXT) -> Iterator[IO[str]]:
    """Like `reading`, for text in which LF, CRLF and CR all end a line."""
    with reading(path, encoding, expected=expected) as stream:
        yield io.TextIOWrapper(stream, encoding=encoding)


def check_encoding(encoding: str) -> None:
    try:
        codecs.lookup(encoding)
    except LookupError:
        raise ValueError(f"encoding={encoding!r} is unknown. Try 'utf-8', 'latin-1' or 'utf-16'.") from None


def is_utf8(encoding: str) -> bool:
    check_encoding(encoding)
    return codecs.lookup(encoding).name in ("utf-8", "utf-8-sig")


def undecodable(
    path: PathLike, encoding: str, opener: Callable[[], IO[bytes]] | None = None, expected: str = _PLAIN_TEXT
) -> ValueError:
    """The error for a file that does not decode. It is read again to find the line, which a pipe does not allow."""
    line = _find_undecodable_line(opener or partial(_open_bytes, path), encoding) if not Path(path).is_fifo() else ""
    return ValueError(
        f"{path} is not {'UTF-8' if is_utf8(encoding) else encoding} text{line}. "
        f"Expected {expected}. If it is that, pass its real encoding; if it is compressed, add the suffix."
    )


def _open_bytes(path: PathLike) -> IO[bytes]:
    return smart_open.open(os.fspath(path), "rb")


def _find_undecodable_line(open_bytes: Callable[[], IO[bytes]], encoding: str) -> str:
    try:
        with io.TextIOWrapper(open_bytes(), encoding=encoding, errors="gensim_glove.mark") as lines:
            return next((f": see line {n}" for n, line in enumerate(lines, 1) if _UNDECODABLE in line), "")
    except UnicodeError:  # UTF-16 without its byte order mark fails before any handler is asked.
        return ": see line 1"


def check_writable(path: PathLike) -> None:
    target = Path(path)
    if target.is_dir():
        raise IsADirectoryError(f"Cannot write {target}: it is a folder. Name a file.")
    if target.exists() and not target.is_file():
        raise OSError(f"Cannot write {target}: it is a device or a pipe, which would be replaced. Name a file.")
    try:
        # Not through tempfile, which on Windows retries without end in a forbidden folder.
        (probe := target.resolve().with_name(STAGING_PREFIX + uuid4().hex)).mkdir()
        probe.rmdir()
    except OSError as error:
        cause = "does not exist" if isinstance(error, FileNotFoundError) else f"is not writable ({error.strerror})"
        raise type(error)(f"Cannot write {target}: the folder {target.parent} {cause}. Choose another.") from error


@contextmanager
def staging(path: PathLike) -> Iterator[Path]:
    """Yield a stand-in for `path` in a temporary folder; on success, rename all that was written there into place.

    The stand-in has the same file name, so suffixes and gensim's side files come out right. It is renamed last.
    """
    check_writable(target := Path(path))
    home = target.resolve().parent  # A link is written through, not replaced.
    with naming_folder(home), tempfile.TemporaryDirectory(prefix=STAGING_PREFIX, dir=home) as folder:
        yield Path(folder, target.name)
        for written in sorted(Path(folder).iterdir(), key=lambda file: file.name == target.name):
            written.replace(target.with_name(written.name).resolve())


@contextmanager
def writing(path: PathLike) -> Iterator[IO[Any]]:
    """Open `path` for bytes, compressed as its suffix says. It appears only if the block succeeds."""
    with staging(path) as staged, smart_open.open(str(staged), "wb") as stream:
        yield stream


@contextmanager
def naming_folder(folder: PathLike) -> Iterator[None]:
    """Add the folder to the errors of a full disk, which come without a file name."""
    try:
        yield
    except OSError as error:
        if error.errno is None or error.filename is not None:
            raise
        message = f"{error.strerror}. Free some space or choose another folder than"
        raise OSError(error.errno, message, os.fspath(folder)) from error
