"""Opening users' files."""

import codecs
import errno
import io
import os
import re
import shutil
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import PurePath
from typing import IO

import smart_open
from smart_open.compression import get_supported_extensions

PathLike = str | os.PathLike[str]
DEFAULT_ENCODING = "utf-8-sig"
STAGING_PREFIX = ".gensim_glove-partial-"
_PLAIN_TEXT = "plain text"
_NO_ROOM = errno.ENOSPC, errno.EFBIG, errno.EDQUOT
_SHORT_WRITE = re.compile(r"\d+ requested and \d+ written")  # All that NumPy says of a full disk.

# No valid text decodes to a lone surrogate, so one can stand in for the undecodable bytes.
_UNDECODABLE = "\udfff"
codecs.register_error("gensim_glove.mark", lambda error: (_UNDECODABLE, error.end))


def expand_home(path: PathLike) -> str:
    """Return `path` with a leading ``~`` or ``~user`` replaced by that home folder."""
    return os.path.expanduser(path)


def is_pipe(path: PathLike) -> bool:
    """Whether `path` is a pipe or a device, which can be read only once and from its start."""
    path = expand_home(path)
    return os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path)


def seekable(stream: IO[bytes]) -> IO[bytes]:
    """Return `stream` or, for a pipe, a temporary copy that takes its place. The caller closes the result."""
    if stream.seekable():
        return stream
    copy = tempfile.TemporaryFile()  # noqa: SIM115
    with stream, naming_folder(tempfile.gettempdir()):
        shutil.copyfileobj(stream, copy)
        copy.seek(0)
    return copy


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
    except Exception as error:
        if not _is_bad_compression(error):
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
    line = _find_undecodable_line(opener or partial(_open_bytes, path), encoding) if not is_pipe(path) else ""
    return ValueError(
        f"{path} is not {'UTF-8' if is_utf8(encoding) else encoding} text{line}. Expected {expected}. "
        "If it is an archive, unpack it; if it is compressed, add the suffix; if it is text in another encoding, "
        "pass that one."
    )


def _is_bad_compression(error: Exception) -> bool:
    if isinstance(error, OSError):
        return error.errno is None  # That is how gzip and bz2 report it.
    # By name, because some Pythons are built without these modules.
    return isinstance(error, zlib.error) or type(error).__name__ in ("LZMAError", "ZstdError")


def _open_bytes(path: PathLike, mode: str = "rb") -> IO[bytes]:
    # Left to itself, an older smart_open does not know .GZ.
    return smart_open.open(expand_home(path), mode, compression=compression_suffix(path).lower() or "disable")


def _find_undecodable_line(open_bytes: Callable[[], IO[bytes]], encoding: str) -> str:
    try:
        with io.TextIOWrapper(open_bytes(), encoding=encoding, errors="gensim_glove.mark") as lines:
            return next((f": see line {n}" for n, line in enumerate(lines, 1) if _UNDECODABLE in line), "")
    except UnicodeError:  # UTF-16 without its byte order mark fails before any handler is asked.
        return ": see line 1"


@contextmanager
def naming_folder(folder: PathLike) -> Iterator[None]:
    """Add the cause and the folder to the errors of a full disk, which name no file or only a stand-in."""
    try:
        yield
    except OSError as error:
        number = errno.ENOSPC if error.errno is None and _SHORT_WRITE.search(str(error)) else error.errno
        if number not in _NO_ROOM or (error.filename is not None and STAGING_PREFIX not in str(error.filename)):
            raise
        message = f"{os.strerror(number)}. Free some space or choose another folder than"
        raise OSError(number, message, os.fspath(folder)) from error
