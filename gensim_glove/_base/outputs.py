"""Writing so that a failure leaves the old files as they were. A file is written in a hidden folder, then renamed."""

import os
import shutil
import stat
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from contextvars import ContextVar
from itertools import filterfalse
from pathlib import Path
from typing import IO, Any, NamedTuple
from uuid import uuid4

import smart_open

from gensim_glove._base import files
from gensim_glove._base.files import STAGING_PREFIX, PathLike, expand_home, is_remote
from gensim_glove._base.locks import holding

_PRIVATE = 0o700 if os.name == "posix" else 0o777  # On Windows, files would keep the restriction when they move out.


class _Staged(NamedTuple):
    stand_in: Path
    target: Path  # With links followed.


# While `together` is open: the files that are complete, and what removes their hidden folders.
_batch: ContextVar[tuple[list[_Staged], ExitStack]] = ContextVar("batch")


def check_writable(*paths: PathLike) -> None:
    """Raise now what writing all of `paths` would raise later, as far as that can be known."""
    refuse_overwriting(paths)
    for path in filterfalse(is_remote, paths):
        with _staged(path) as file:
            _open(file.stand_in).close()


def refuse_overwriting(outputs: Iterable[PathLike], inputs: Iterable[PathLike | int] = ()) -> None:
    """Raise if an output is an input or another output, under whatever name. An input may be a file descriptor."""
    roles = dict.fromkeys(map(_identity, inputs), "also an input, and would be overwritten")
    for path in outputs:
        if (identity := _identity(path)) in roles:
            raise ValueError(f"{path} is {roles[identity]}. Choose another name.")
        roles[identity] = "named for two outputs, of which one would be lost"


@contextmanager
def writing(path: PathLike) -> Iterator[IO[Any]]:
    """Open `path` for bytes, compressed as its suffix says. It appears only if the block succeeds.

    A remote file, such as s3://..., is left to smart_open. It cannot be renamed, and so cannot be one of a set.
    """
    is_upload = is_remote(path) and not _batch.get(None)
    with nullcontext(path) if is_upload else staging(path) as destination, _open(destination) as stream:
        yield stream


@contextmanager
def staging(path: PathLike) -> Iterator[Path]:
    """Yield a stand-in for `path`, with the same name in a hidden folder. It takes its place if the block succeeds.

    Files written beside the stand-in go beside `path`, `together` with it.
    """
    with together():
        complete, cleanup = _batch.get()
        main = cleanup.enter_context(_staged(path))
        with files.naming_folder(main.target.parent):
            yield main.stand_in
            sides = sorted(set(main.stand_in.parent.iterdir()) - {main.stand_in})
            # Otherwise a power cut could leave the new name on an empty file.
            for file in main.stand_in.iterdir() if main.stand_in.is_dir() else [main.stand_in]:
                _flush(file, os.O_RDWR)
        complete.append(main)
        for side in sides:
            with staging(Path(path).with_name(side.name)) as stand_in:
                shutil.move(side, stand_in)  # A link may lead to another disk.


@contextmanager
def together() -> Iterator[None]:
    """Let all that `staging` and `writing` write in the block appear at its end, or none of it.

    Even `kill -9` leaves no old file beside a new one, and the first that was written is there only when all are.
    """
    if _batch.get(None):
        yield
        return
    complete: list[_Staged] = []
    with ExitStack() as cleanup:
        cleanup.callback(_batch.reset, _batch.set((complete, cleanup)))
        yield
        refuse_overwriting(file.target for file in complete)
        old = [file for file in complete if file.target.exists()]
        for file in complete if old else ():  # A new file is no more public than the rest of its set.
            _copy_permissions((file if file in old else old[0]).target, file.stand_in)
        if len(complete) == 1:
            _rename(*complete[0])
        elif complete:
            _replace_set(complete)


def _replace_set(new: list[_Staged]) -> None:
    """Move the old files out, then the new ones in. An error or Ctrl-C undoes the moves."""
    first = new[0].target
    refusal = f"Another save is replacing {first} and the files that go with it. Save again, or choose another name."
    with holding(first.with_name(f".{first.name}.lock"), refusal), ExitStack() as undo:
        moves = [(file.target, file.stand_in.with_name(uuid4().hex)) for file in new if file.target.exists()]
        for source, destination in [*moves, *reversed(new)]:
            undo.callback(_move_back, source, destination)  # Beforehand, since Ctrl-C may come just after the move.
            _rename(source, destination)
        undo.pop_all()


def _move_back(source: Path, destination: Path) -> None:
    if not source.exists():
        os.replace(destination, source)


def _rename(source: Path, destination: Path) -> None:
    os.replace(source, destination)
    with suppress(OSError):  # Not every system can open a folder.
        _flush(destination.parent, os.O_RDONLY)


@contextmanager
def _staged(path: PathLike) -> Iterator[_Staged]:
    """The stand-in's folder lasts as long as the block."""
    if is_remote(path):
        raise ValueError(f"Cannot write {path}: this kind of output needs a folder on this machine. Name one.")
    named, target = Path(expand_home(path)), Path(os.path.realpath(expand_home(path)))
    folder = target.with_name(STAGING_PREFIX + uuid4().hex)
    with ExitStack() as cleanup:
        cleanup.callback(shutil.rmtree, folder, ignore_errors=True)
        try:
            _check_replaceable(named)
            folder.mkdir(_PRIVATE)  # Not through tempfile, which on Windows retries without end in a forbidden folder.
        except OSError as error:
            cause = "its folder does not exist" if isinstance(error, FileNotFoundError) else error.strerror or error
            raise type(error)(f"Cannot write {path}: {cause}. Choose another name.") from error
        yield _Staged(folder / named.name, target)


def _check_replaceable(path: Path) -> None:
    with suppress(FileNotFoundError):  # Other errors are a name that is too long, or links that go in a circle.
        if not stat.S_ISREG(path.stat().st_mode):
            raise IsADirectoryError("it is a folder") if path.is_dir() else OSError("it is a device or a pipe")
        if not os.access(path, os.W_OK):
            raise PermissionError("it is read-only")


def _open(path: PathLike) -> IO[Any]:
    return smart_open.open(os.fspath(path), "wb", compression=files.compression_suffix(path).lower() or "disable")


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


def _flush(path: Path, access: int) -> None:
    descriptor = os.open(path, access)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
