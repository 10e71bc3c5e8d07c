"""Writing so that a failure leaves the old file as it was."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any
from uuid import uuid4

import smart_open

from gensim_glove._base.files import STAGING_PREFIX, PathLike, compression_suffix, expand_home, is_pipe, naming_folder
from gensim_glove._base.termination import before_termination


def check_writable(path: PathLike) -> None:
    with _hidden_folder(Path(expand_home(path))):
        pass


@contextmanager
def staging(path: PathLike) -> Iterator[Path]:
    """Yield a stand-in for `path` in a temporary folder; on success, rename all that was written there into place.

    The stand-in has the same file name, so suffixes and gensim's side files come out right. It is renamed last.
    """
    target = Path(expand_home(path))

    def publish() -> None:
        for written in sorted(folder.iterdir(), key=lambda file: file.name == target.name):
            written.replace(target.with_name(written.name).resolve())

    with _hidden_folder(target) as folder, naming_folder(folder.parent):
        yield folder / target.name
        with before_termination(publish):  # Stopping halfway would leave an old model with new side files.
            publish()


@contextmanager
def _hidden_folder(target: Path) -> Iterator[Path]:
    """A folder beside `target` that lasts as long as the block."""
    if target.is_dir():
        raise IsADirectoryError(f"Cannot write {target}: it is a folder. Name a file.")
    if is_pipe(target):
        raise OSError(f"Cannot write {target}: it is a device or a pipe, which would be replaced. Name a file.")
    folder = target.resolve().with_name(STAGING_PREFIX + uuid4().hex)  # A link is written through, not replaced.
    remove = partial(shutil.rmtree, folder, ignore_errors=True)
    with before_termination(remove):
        try:
            folder.mkdir()  # Not through tempfile, which on Windows retries without end in a forbidden folder.
        except OSError as error:
            cause = "does not exist" if isinstance(error, FileNotFoundError) else f"is not writable ({error.strerror})"
            raise type(error)(f"Cannot write {target}: the folder {target.parent} {cause}. Choose another.") from error
        try:
            yield folder
        finally:
            remove()


@contextmanager
def writing(path: PathLike) -> Iterator[IO[Any]]:
    """Open `path` for bytes, compressed as its suffix says. It appears only if the block succeeds."""
    compression = compression_suffix(path).lower() or "disable"
    with staging(path) as staged, smart_open.open(staged, "wb", compression=compression) as stream:
        yield stream
