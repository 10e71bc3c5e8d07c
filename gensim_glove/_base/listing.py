"""The files and pipes that the names of a corpus stand for."""

import io
import os
import re
from collections.abc import Iterable, Iterator
from functools import partial
from operator import attrgetter
from pathlib import Path

from gensim_glove._base.archive import MAGIC
from gensim_glove._base.files import PathLike
from gensim_glove._base.locks import CHECKPOINT_LOCK
from gensim_glove._base.streams import Pipe, is_hidden

CorpusFiles = PathLike | Iterable[PathLike | Pipe]
Listed = Path | Pipe
_CHECKPOINT_FILE = re.compile(r"train-\d+\.\w+")


def list_files(corpus_file: CorpusFiles, temp_dir: PathLike | None = None) -> list[Listed]:
    """Expand a file, a pipe, a folder or a list of them."""
    files: list[Listed] = []
    pipes: dict[str, Pipe] = {}
    is_single = isinstance(corpus_file, str | bytes | io.IOBase) or not isinstance(corpus_file, Iterable)
    for name in [corpus_file] if is_single else corpus_file:  # type: ignore[union-attr]
        path = os.path.expanduser(name) if isinstance(name, str | os.PathLike) else ""
        if isinstance(name, Pipe):
            files.append(name)
        elif os.path.isfile(path):
            files.append(name if isinstance(name, Path) and path == str(name) else Path(path))
        elif os.path.isdir(path):
            files += _files_below(Path(path))
        elif os.path.exists(path):
            files.append(pipes.setdefault(path, Pipe(path, partial(io.FileIO, path), temp_dir)))
        else:
            raise TypeError(f"corpus_file must name a file or a folder, but there is no {path or name!r}.")
    return files


def require_existing(names: Iterable[PathLike | Pipe]) -> None:
    """`list_files` raises a TypeError instead, as Word2Vec does."""
    for name in names:
        if not isinstance(name, Pipe) and not os.path.exists(os.path.expanduser(name)):
            raise FileNotFoundError(f"There is no file or folder {os.fspath(name):.200}. Check its name.")


def is_saved_counts(name: PathLike) -> bool:
    if not os.path.isfile(path := os.path.expanduser(name)):  # Looking into a pipe would use it up.
        return False
    with open(path, "rb") as file:
        return file.read(len(MAGIC)) == MAGIC


def _files_below(folder: Path) -> Iterator[Path]:
    """Everything by name, but for hidden files and those of checkpoints."""
    for entry in sorted(os.scandir(folder), key=attrgetter("name")):
        is_checkpoint = _CHECKPOINT_FILE.fullmatch(entry.name) and is_saved_counts(entry.path)
        if is_hidden(entry.name) or is_checkpoint or entry.name == CHECKPOINT_LOCK:
            continue
        if entry.is_dir():
            yield from _files_below(folder / entry.name)
        elif entry.is_file() or not os.path.exists(entry):  # A broken link gives its error when it is read.
            yield folder / entry.name
        else:
            raise ValueError(f"{entry.path} is a pipe or device, which may never end. Move it, or name the files.")
