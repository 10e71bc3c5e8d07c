"""Writing so that a failure leaves the old files as they were."""

import io
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import IO, Any, NamedTuple
from uuid import uuid4

from smart_open.compression import compression_wrapper

from gensim_glove._base.files import STAGING_PREFIX, PathLike, compression_suffix, expand_home, is_pipe, naming_folder
from gensim_glove._base.termination import before_termination, uninterrupted

_PRIVATE = 0o700 if os.name == "posix" else 0o777  # On Windows, files would keep the restriction when they move out.
_CODECS = {".zst": "zstd (pip install 'smart_open[zst]')", ".lz4": "lz4 (pip install lz4)"}


class _Staged(NamedTuple):
    target: Path  # With links followed.
    stand_in: Path


class _Batch(NamedTuple):
    files: list[_Staged]
    cleanup: ExitStack


_batch: ContextVar[_Batch] = ContextVar("batch")


def check_writable(*paths: PathLike) -> None:
    """Raise now what writing all of `paths` would raise later, as far as that can be known."""
    refuse_overwriting(paths)
    for path in paths:
        with _staged(path) as file:
            file.stand_in.touch()
            _compressing(io.BytesIO(), path).close()


def refuse_overwriting(outputs: Iterable[PathLike], inputs: Iterable[PathLike | int] = ()) -> None:
    """Raise if an output is an input or another output, under whatever name. An input may be a file descriptor."""
    roles = dict.fromkeys(map(_identity, inputs), "also an input, and would be overwritten")
    for path in outputs:
        if (identity := _identity(path)) in roles:
            raise ValueError(f"{path} is {roles[identity]}. Choose another name.")
        roles[identity] = "named for two outputs, of which one would be lost"


@contextmanager
def writing(path: PathLike) -> Iterator[IO[Any]]:
    """Open `path` for bytes, compressed as its suffix says. It appears only if the block succeeds."""
    with staging(path) as stand_in, open(stand_in, "wb") as file, _compressing(file, path) as stream:
        yield stream


@contextmanager
def staging(path: PathLike) -> Iterator[Path]:
    """Yield a stand-in for `path`, with the same name in a hidden folder. It takes its place if the block succeeds.

    Files written beside the stand-in, as gensim writes large arrays, go beside `path`, `together` with it.
    """
    if Path(path).parent.name.startswith(STAGING_PREFIX):  # It is a stand-in already.
        yield Path(path)
        return
    with together():
        files, cleanup = _batch.get()
        main = cleanup.enter_context(_staged(path))
        with naming_folder(main.target.parent):
            yield main.stand_in
            written = [main]
            for side in sorted(set(main.stand_in.parent.iterdir()) - {main.stand_in}):
                written.append(cleanup.enter_context(_staged(Path(path).with_name(side.name))))
                shutil.move(side, written[-1].stand_in)  # A link may lead to another disk.
            for file in written:
                _flush(file.stand_in)
        files += written


@contextmanager
def together() -> Iterator[None]:
    """Let all that `staging` and `writing` write in the block appear at its end, or none of it.

    Even `kill -9` leaves no old file beside a new one, and the first that was written is there only when all are.
    """
    if _batch.get(None):
        yield
        return
    files: list[_Staged] = []
    with ExitStack() as cleanup:
        cleanup.callback(_batch.reset, _batch.set(_Batch(files, cleanup)))
        yield
        if files:
            _publish(files)


def _publish(files: list[_Staged]) -> None:
    refuse_overwriting(file.target for file in files)
    old = [file for file in files if file.target.exists()]
    for file in files if old else ():  # A new side file is no more public than the rest.
        _copy_permissions((file if file in old else old[0]).target, file.stand_in)
    first, *others = files
    with uninterrupted(), ExitStack() as undo:

        def move(source: Path, destination: Path) -> None:
            os.replace(source, destination)
            undo.callback(os.replace, destination, source)

        for file in old if others else ():
            move(file.target, file.stand_in.with_name(uuid4().hex))
            _flush_folder(file.target.parent)
        for file in others:
            move(file.stand_in, file.target)
            _flush_folder(file.target.parent)
        os.replace(first.stand_in, first.target)
        undo.pop_all()
    _flush_folder(first.target.parent)


@contextmanager
def _staged(path: PathLike) -> Iterator[_Staged]:
    """The stand-in's folder lasts as long as the block."""
    named, target = Path(expand_home(path)), Path(os.path.realpath(expand_home(path)))
    _check_replaceable(named)
    folder = target.with_name(STAGING_PREFIX + uuid4().hex)

    def remove() -> None:
        with uninterrupted():
            shutil.rmtree(folder, ignore_errors=True)

    with before_termination(remove), ExitStack() as cleanup:
        cleanup.callback(remove)
        try:
            folder.mkdir(_PRIVATE)  # Not through tempfile, which on Windows retries without end in a forbidden folder.
        except OSError as error:
            cause = "does not exist" if isinstance(error, FileNotFoundError) else f"is not writable ({error.strerror})"
            raise type(error)(f"Cannot write {named}: the folder {target.parent} {cause}. Choose another.") from error
        yield _Staged(target, folder / named.name)


def _check_replaceable(path: Path) -> None:
    try:
        path.stat()
    except FileNotFoundError:
        return
    except OSError as error:  # Such as a name that is too long, or links that go in a circle.
        raise type(error)(f"Cannot write {path}: {error.strerror}. Choose another name.") from error
    if path.is_dir():
        raise IsADirectoryError(f"Cannot write {path}: it is a folder. Name a file.")
    if is_pipe(path):
        raise OSError(f"Cannot write {path}: it is a device or a pipe, which would be replaced. Name a file.")
    if not os.access(path, os.W_OK):
        raise PermissionError(f"Cannot write {path}: it is read-only. Choose another name, or allow writing to it.")


def _compressing(file: IO[bytes], path: PathLike) -> IO[Any]:
    suffix = compression_suffix(path).lower()
    try:
        return compression_wrapper(file, "wb", suffix or "disable")
    except ImportError as error:
        codec = _CODECS.get(suffix, f"a Python with {error.name}")
        raise ImportError(f"Cannot write {path}: {suffix} needs {codec}. Install that, or use .gz.") from error


def _identity(file: PathLike | int) -> object:
    with suppress(OSError):
        status = os.stat(file if isinstance(file, int) else expand_home(file))
        if status.st_ino:  # Some network drives have no such numbers.
            return status.st_dev, status.st_ino
    return file if isinstance(file, int) else os.path.normcase(os.path.realpath(expand_home(file)))


def _copy_permissions(old: Path, new: Path) -> None:
    status = old.stat()
    for owner in (-1, status.st_uid) if hasattr(os, "chown") else ():
        with suppress(OSError):  # Any member may keep the group, but only root the owner.
            os.chown(new, owner, status.st_gid)
    with suppress(PermissionError):  # FAT and some network drives have none.
        shutil.copystat(old, new)  # Unlike copymode, it takes Linux's access lists too.
        os.utime(new)


def _flush(path: Path) -> None:
    """Otherwise a power cut could leave the new name on an empty file."""
    for file in path.iterdir() if path.is_dir() else [path]:
        _fsync(file, os.O_RDWR)


def _flush_folder(folder: Path) -> None:
    with suppress(OSError):  # Not every system can open one.
        _fsync(folder, os.O_RDONLY)


def _fsync(path: Path, access: int) -> None:
    descriptor = os.open(path, access)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
