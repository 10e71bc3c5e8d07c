"""Loading a pickle that gensim or this package saved, with the large arrays that follow it or lie beside it."""

import os
import pickle
import zipfile
import zlib
from glob import escape, glob
from tokenize import TokenError
from typing import IO, Any

import numpy as np
from gensim.utils import SaveLoad

from gensim_glove._base.checksum import is_intact
from gensim_glove._base.files import PathLike, expand_home, is_remote, reading_seekable

_DAMAGED_PICKLE = pickle.UnpicklingError, EOFError, UnicodeError, OverflowError
_DAMAGED_ARRAY = ValueError, EOFError, SyntaxError, TokenError, zipfile.BadZipFile, zlib.error


class DamageError(ValueError):
    """Its message is the symptom alone, since the file's name is not known where it is raised."""


class OpenPath(str):
    """A name with its open file. gensim hands a name to `_load_specials`, but by then it may be another file's."""

    file: IO[bytes]


class Reduced:
    """Is unpickled as the result of a call. The arguments are what a `__reduce__` would return."""

    def __init__(self, *reduced: Any) -> None:
        self._reduced = reduced

    def __reduce__(self) -> Any:
        return self._reduced


def load_saved(path: PathLike, mmap: str | None = None) -> Any:
    """As ``SaveLoad.load``, but it opens the file once, verifies any checksum, and names the file in its errors."""
    check_mmap(mmap)
    with reading_seekable(path) as file:
        return read_saved(file, expand_home(path), None if is_remote(path) else mmap)


def check_mmap(mmap: str | None) -> None:
    if mmap and mmap not in ("r", "c"):
        raise ValueError(f"mmap must be 'r', 'c' or None, not {mmap!r}. Only save may change a model's file.")


def read_saved(file: IO[bytes], name: str, mmap: str | None = None) -> Any:
    """The file must be seekable."""
    if not isinstance(saved := _unpickle(file, name), SaveLoad):
        raise ValueError(f"{name} holds a {type(saved).__name__}, so it is damaged or was not saved by gensim.")
    # gensim puts arrays beside the name that it was given, which may have been a link or the file itself.
    is_beside_target = os.path.islink(name) and not glob(f"{escape(name)}.*.np[yz]")
    path = OpenPath(os.path.realpath(name) if is_beside_target else name)
    path.file = file
    try:
        saved._load_specials(path, mmap, *SaveLoad._adapt_by_suffix(name))
    except (FileNotFoundError, NotADirectoryError) as error:
        cause = f"{name} keeps its large arrays in files beside it. Copy them too, into its folder; this one is missing"
        raise FileNotFoundError(error.errno, cause, error.filename) from error
    except _DAMAGED_ARRAY as error:
        raise _damaged(name, error) from error
    saved.add_lifecycle_event("loaded", fname=name)
    return saved


def _unpickle(file: IO[bytes], name: str) -> Any:
    unpickler = _WithoutGenerators if np.__version__.startswith("1.") else pickle.Unpickler
    try:
        if not is_intact(file):
            raise DamageError("its checksum is wrong")
        file.seek(0)
        return unpickler(file, encoding="latin1").load()
    except (DamageError, *_DAMAGED_PICKLE) as error:
        raise _damaged(name, error) from error
    except (ValueError, TypeError, LookupError, AttributeError, ImportError, MemoryError) as error:
        # The file may be sound, and need a module that is not here, a newer release, or more memory.
        raise ValueError(f"{name} cannot be loaded: {str(error) or type(error).__name__}") from error


def _damaged(name: str, error: Exception) -> ValueError:
    cure = "Copy it again with any files whose names start with its own, or save it again."
    return ValueError(f"{name} is damaged: {error}. Is it cut short, or not saved by gensim? {cure}")


class _WithoutGenerators(pickle.Unpickler):
    """NumPy 1 cannot read the random generator that NumPy 2 pickles with a Word2Vec, and the vectors need none."""

    def find_class(self, module: str, name: str) -> Any:
        return _Dropped if module.startswith("numpy.random") else super().find_class(module, name)


class _Dropped:
    def __init__(self, *arguments: Any) -> None:
        pass

    __setstate__ = __init__


def pickled_if_possible(function: Any) -> bytes:
    """Empty bytes if it cannot be pickled, as a lambda cannot. That must not cost the user the vectors around it."""
    try:
        return pickle.dumps(function)
    except (pickle.PicklingError, AttributeError, TypeError):
        return b""


def unpickled_or(stand_in: Any, pickled: bytes) -> Any:
    """The `stand_in` takes the place of a function that could not be pickled, or whose module is missing here."""
    try:
        return pickle.loads(pickled)
    except (pickle.UnpicklingError, EOFError, AttributeError, TypeError, ImportError):
        return stand_in
