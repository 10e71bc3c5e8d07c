"""The one way to open a user's file, whether it is on disk, a pipe or a member of an archive."""

import codecs
import errno
import io
import os
import re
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
_SHORT_WRITE = re.compile(r"\d+ requested and \d+ written")  # All that NumPy says of a full disk.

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
        except EOFError as error:
            raise ValueError(f"{self.name}: the compressed file ends early. Download or compress it again.") from error
        except (tarfile.TarError, zipfile.BadZipFile) as error:
            cause = f"cannot be read as a {'tar' if isinstance(error, tarfile.TarError) else 'zip'} archive ({error})"
            raise ValueError(f"{self.name} {cause}. Fetch it again, or unpack it.") from error
        except ImportError as error:
            if error.name is None or not self.compression:
                raise
            raise ImportError(f"Reading {self.name} needs the module {error.name}. Install it.") from error
        except Exception as error:
            if not (self.compression or self.opener) or not _is_bad_compression(error):
                raise
            cure = "Check its suffix, or fetch it again."
            raise ValueError(f"{self.name} cannot be decompressed ({error}). {cure}") from error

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
                lines = _Lines(stream, self.name, encoding, "gensim_glove.mark")
                return next((f": see line {n}" for n, line in enumerate(lines, 1) if _UNDECODABLE in line), "")
        except UnicodeError:  # UTF-16 without its byte order mark fails before any handler is asked.
            return ": see line 1"


def reading(path: PathLike) -> AbstractContextManager[io.BufferedReader]:
    return Stream(expand_home(path)).open()


@contextmanager
def reading_seekable(path: PathLike) -> Iterator[IO[bytes]]:
    """A pipe or a compressed file is first copied to a temporary file."""
    with (source := Stream(expand_home(path))).open() as opened, source.seekable(opened) as file:
        yield file


@contextmanager
def reading_text(path: PathLike, encoding: str = DEFAULT_ENCODING, expected: str = _PLAIN_TEXT) -> Iterator[IO[str]]:
    with Stream(expand_home(path)).open(encoding, expected) as stream:
        yield decoded(stream, str(path), encoding)


def decoded(
    stream: io.BufferedReader, name: str, encoding: str, errors: str = "strict", newline: str | None = None
) -> IO[str]:
    """Text that refuses an endless line as it is iterated. Codecs such as utf-8 would leave a byte order mark in."""
    if (mark := "\ufeff".encode(encoding, "ignore")) and stream.peek().startswith(mark):
        stream.read(len(mark))
    return _Lines(stream, name, encoding, errors, newline)


class _Lines(io.TextIOWrapper):
    def __init__(self, stream: Any, name: str, encoding: str, errors: str, newline: str | None = None) -> None:
        super().__init__(stream, encoding, errors, newline)
        self._name, self._n_lines = name, 0

    def __next__(self) -> str:  # type: ignore[override]
        if not (line := self.readline(MAX_RECORD + 1)):
            raise StopIteration
        self._n_lines += 1
        if len(line) > MAX_RECORD:
            raise too_long(f"{self._name}: line {self._n_lines}")
        return line


def too_long(place: str) -> ValueError:
    return ValueError(f"{place} is longer than the limit of {MAX_RECORD:,} characters. Split it, or check the file.")


def seekable(stream: IO[bytes]) -> IO[bytes]:
    """Return `stream` or, for a pipe, a temporary copy that takes its place. The caller closes the result."""
    if stream.seekable():
        return stream
    with stream:
        return copy_of(stream)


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


def check_encoding(encoding: str) -> None:
    try:
        codecs.lookup(encoding)
    except LookupError:
        raise ValueError(f"encoding={encoding!r} is unknown. Try 'utf-8', 'latin-1' or 'utf-16'.") from None


def is_utf8(encoding: str) -> bool:
    check_encoding(encoding)
    return codecs.lookup(encoding).name in ("utf-8", "utf-8-sig")


def _is_bad_compression(error: Exception) -> bool:
    if isinstance(error, OSError):
        return error.errno is None  # That is how gzip and bz2 report it.
    # By name, because some Pythons are built without these modules.
    return isinstance(error, zlib.error) or type(error).__name__ in ("LZMAError", "ZstdError")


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
