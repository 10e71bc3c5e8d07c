"""The one way to open a user's file, whether it is on disk, a pipe or a member of an archive."""

import codecs
import errno
import io
import os
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import lru_cache, partial
from typing import IO, Any, NamedTuple

import smart_open
from smart_open.compression import compression_wrapper, get_supported_extensions
from smart_open.local_file import extract_local_path

PathLike = str | os.PathLike[str]
Opener = Callable[[], IO[bytes]]
DEFAULT_ENCODING = "utf-8-sig"
MAX_RECORD = 128_000_000  # Characters in a line, row or document that is held whole. text8 is a line of 100 million.
STAGING_PREFIX = ".gensim_glove-partial-"
_PLAIN_TEXT = "plain text"
_PACKED_TAR = {".tgz": ".gz", ".tbz": ".bz2", ".tbz2": ".bz2", ".txz": ".xz"}
_NO_ROOM = errno.ENOSPC, errno.EFBIG, errno.EDQUOT


# No valid text decodes to a lone surrogate, so one can stand in for the undecodable bytes.
_UNDECODABLE = "\udfff"
codecs.register_error("gensim_glove.mark", lambda error: (_UNDECODABLE, error.end))


def expand_home(path: PathLike) -> str:
    """Return a file:// URI as a path, and a path with a leading ``~`` or ``~user`` replaced by that home folder."""
    return extract_local_path(os.fspath(path))


def is_remote(path: PathLike) -> bool:
    """Whether `path` is a URI that only smart_open can open."""
    return "://" in expand_home(path)


def is_pipe(path: PathLike) -> bool:
    """Whether `path` is a pipe or a device, which can be read only once and from its start."""
    path = expand_home(path)
    return os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path)


def compression_suffix(path: PathLike) -> str:
    return _suffixes(os.fspath(path))[1]


def format_suffix(path: PathLike) -> str:
    """Return the suffix that names the format: ``.txt`` for both ``a.txt`` and ``a.TXT.gz``."""
    return _suffixes(os.fspath(path))[0]


@lru_cache(maxsize=16)  # Asking again and again would take longer than reading a small file.
def _suffixes(path: str) -> tuple[str, str]:
    stem, suffix = os.path.splitext(os.path.normpath(path))
    is_compressed = suffix.lower() in get_supported_extensions()
    return (os.path.splitext(stem)[1].lower(), suffix) if is_compressed else (suffix.lower(), "")


class Stream(NamedTuple):
    name: str
    opener: Opener | None = None  # Gives the bytes as they are stored, unless the name is a path to them.
    is_once: bool = False  # Whether the opener may be called only once.

    @property
    def suffix(self) -> str:
        return ".tar" if (suffix := format_suffix(self.name)) in _PACKED_TAR else suffix

    @property
    def compression(self) -> str:
        return compression_suffix(self.name).lower() or _PACKED_TAR.get(self.name[self.name.rfind(".") :].lower(), "")

    @contextmanager
    def open(self, encoding: str = DEFAULT_ENCODING, expected: str = _PLAIN_TEXT) -> Iterator[io.BufferedReader]:
        """The bytes, decompressed. Errors of decoding in the block are explained, with the `expected` format."""
        check_encoding(encoding)
        try:
            with self._decompressed() as stream:
                yield io.BufferedReader(stream, 1 << 16)  # A second buffer makes `peek` wait for a slow pipe.
        except UnicodeEncodeError:
            raise
        except UnicodeError as error:
            raise self.undecodable(encoding, expected) from error
        except Exception as error:
            if not _is_bad_packing(error, bool(self.compression or self.opener)):
                raise
            cause = "It ends early, is damaged, or is not what its suffix says"
            raise ValueError(f"{self.name} cannot be decompressed ({error}). {cause}. Fetch it again.") from error

    def seekable(self, opened: IO[bytes]) -> AbstractContextManager[IO[bytes]]:
        """For formats that keep their index at the end."""
        return copy_of(opened) if self.opener or self.compression or not opened.seekable() else nullcontext(opened)

    def undecodable(self, encoding: str, expected: str = _PLAIN_TEXT) -> ValueError:
        """The error for a file that does not decode. It is read again to find the line, where that is possible."""
        line = "" if self.is_once or is_pipe(self.name) else self.find_undecodable_line(encoding)
        return ValueError(
            f"{self.name} is not {'UTF-8' if is_utf8(encoding) else encoding} text{line}. Expected {expected}. "
            "If it is an archive, unpack it; if it is compressed, add the suffix; if it is text in another encoding, "
            "pass that one."
        )

    @contextmanager
    def _decompressed(self) -> Iterator[Any]:
        open_path: Any = partial(smart_open.open, compression="disable") if "://" in self.name else open
        with self.opener() if self.opener else open_path(self.name, "rb") as stored:
            yield compression_wrapper(stored, "rb", self.compression or "disable")

    def find_undecodable_line(self, encoding: str) -> str:
        try:
            with self._decompressed() as stream:
                lines = _Lines(stream, self.name, MAX_RECORD, encoding=encoding, errors="gensim_glove.mark")
                return next((f": see line {n}" for n, line in enumerate(lines, 1) if _UNDECODABLE in line), "")
        except UnicodeError:  # UTF-16 without its byte order mark fails before any handler is asked.
            return ": see line 1"


@contextmanager
def reading_seekable(path: PathLike) -> Iterator[IO[bytes]]:
    """A pipe or a compressed file is first copied to a temporary file."""
    with (source := Stream(expand_home(path))).open() as opened, source.seekable(opened) as file:
        yield file


@contextmanager
def reading_text(path: PathLike, encoding: str = DEFAULT_ENCODING, limit: int = 0) -> Iterator[IO[str]]:
    with Stream(expand_home(path)).open(encoding) as stream, decoded(stream, str(path), encoding, limit) as text:
        yield text


def decoded(stream: io.BufferedReader, name: str, encoding: str, limit: int = 0, **options: Any) -> IO[str]:
    """Text that refuses, as it is iterated, a line past `limit` or `MAX_RECORD`. `options` are `TextIOWrapper`'s."""
    # Codecs such as utf-8 would leave a byte order mark in, and so would Latin-1 where it passes bytes through.
    if stream.peek().startswith(mark := "\ufeff".encode(encoding, "ignore") or codecs.BOM_UTF8):
        stream.read(len(mark))
    return _Lines(stream, name, limit or MAX_RECORD, encoding=encoding, **options)


class _Lines(io.TextIOWrapper):
    def __init__(self, stream: Any, name: str, limit: int, **options: Any) -> None:
        super().__init__(stream, **options)
        self._name, self._limit, self._n_lines = name, limit, 0

    def __next__(self) -> str:  # type: ignore[override]
        if not (line := self.readline(self._limit + 1)):
            raise StopIteration
        self._n_lines += 1
        if len(line) > self._limit:
            raise too_long(f"{self._name}: line {self._n_lines}", self._limit)
        return line


def too_long(place: str, limit: int = MAX_RECORD) -> ValueError:
    return ValueError(f"{place} is longer than the limit of {limit:,} characters. Split it, or check the file.")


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


@contextmanager
def unchanged(path: PathLike) -> Iterator[None]:
    """For reading a set of files, of which `path` was written first. A save moves that away before any other."""

    def version() -> tuple[int, int] | None:
        status = os.stat(name) if os.path.isfile(name := expand_home(path)) else None
        return status and (status.st_ino, status.st_ctime_ns)

    before = version()
    try:
        yield
    finally:  # Files of two sets seldom fit each other, and that error would blame them.
        if version() != before:
            raise OSError(f"{path} was replaced while it and its other files were being read. Load them again.")


def check_encoding(encoding: str) -> None:
    try:
        codecs.lookup(encoding)
    except LookupError:
        raise ValueError(f"encoding={encoding!r} is unknown. Try 'utf-8', 'latin-1' or 'utf-16'.") from None


def is_utf8(encoding: str) -> bool:
    check_encoding(encoding)
    return codecs.lookup(encoding).name in ("utf-8", "utf-8-sig")


def _is_bad_packing(error: Exception, is_packed: bool) -> bool:
    """gzip and bz2 raise an OSError without a number. Two go by name, since some Pythons lack their modules."""
    is_named = isinstance(error, EOFError | zlib.error) or type(error).__name__ in ("LZMAError", "ZstdError")
    is_compression = is_packed and (is_named or getattr(error, "errno", 0) is None)
    return is_compression or isinstance(error, tarfile.TarError | zipfile.BadZipFile)


@contextmanager
def naming_folder(folder: PathLike) -> Iterator[None]:
    """Add the cause and the folder to the errors of a full disk, which name no file or only a stand-in."""
    try:
        yield
    except OSError as error:
        if error.errno not in _NO_ROOM or STAGING_PREFIX not in str(error.filename or STAGING_PREFIX):
            raise
        message = f"{error.strerror}. Free some space or choose another folder than"
        raise OSError(error.errno, message, os.fspath(folder)) from error
