"""Loading what gensim's `save` wrote: a pickle, and its large arrays in files beside it."""

import pickle
import zipfile
import zlib
from tokenize import TokenError
from typing import Any

from gensim.utils import SaveLoad

from gensim_glove._base.files import PathLike, expand_home, is_pipe, reading

_MISSING = AttributeError, LookupError, ImportError, TypeError  # What a changed name in a pickle leads to.
_DAMAGED_PICKLE = pickle.UnpicklingError, EOFError, UnicodeError, OverflowError, MemoryError, *_MISSING
_DAMAGED_ARRAY = ValueError, EOFError, SyntaxError, TokenError, zipfile.BadZipFile, zlib.error, *_MISSING
_MAPPING_PAST_THE_END = 8  # Windows calls that "not enough memory".
_CURE = "Copy it again with any files whose names start with its own, or save it again."


class DamageError(ValueError):
    """Its message is the symptom alone, since the file's name is not known where it is raised."""


def load_saved(path: PathLike, mmap: str | None = None, name: str | None = None) -> Any:
    """As ``SaveLoad.load``, with errors that name the file. `name` stands for a `path` that is a temporary copy."""
    path = expand_home(path)
    name = name or path
    try:
        saved = _unpickle(path, name, pickle.Unpickler)
    except ValueError as error:
        if "BitGenerator" not in str(error) or is_pipe(path):
            raise
        saved = _unpickle(path, name, _WithoutGenerators)
    if not isinstance(saved, SaveLoad):
        raise ValueError(f"{name} holds a {type(saved).__name__}, so it is damaged or was not saved by gensim.")
    try:
        saved._load_specials(path, mmap, *SaveLoad._adapt_by_suffix(path))
    except FileNotFoundError as error:
        cause = f"{name} keeps its large arrays in files beside it. Copy them too; this one is missing"
        raise FileNotFoundError(error.errno, cause, error.filename) from error
    except DamageError as error:
        raise ValueError(f"{name} is damaged: {error}. {_CURE}") from None
    except (*_DAMAGED_ARRAY, OSError) as error:
        if isinstance(error, OSError) and getattr(error, "winerror", None) != _MAPPING_PAST_THE_END:
            raise
        raise ValueError(f"{name} has an array in a file that is cut short or damaged ({error}). {_CURE}") from error
    saved.add_lifecycle_event("loaded", fname=name)
    return saved


def _unpickle(path: str, name: str, unpickler: type[pickle.Unpickler]) -> Any:
    with reading(path) as stream:
        try:
            return unpickler(stream, encoding="latin1").load()
        except DamageError as error:
            raise ValueError(f"{name} is damaged: {error}. {_CURE}") from None
        except _DAMAGED_PICKLE as error:
            raise ValueError(f"{name} is cut short, damaged or not saved by gensim ({error}). {_CURE}") from error
        except ValueError as error:
            raise ValueError(f"{name} cannot be loaded: {error}") from error


class _WithoutGenerators(pickle.Unpickler):
    """NumPy 1 cannot read the random generator that NumPy 2 pickles with a Word2Vec, and the vectors need none."""

    def find_class(self, module: str, name: str) -> Any:
        return _Dropped if module.startswith("numpy.random") else super().find_class(module, name)


class _Dropped:
    def __init__(self, *arguments: Any) -> None:
        pass

    def __setstate__(self, state: Any) -> None:
        pass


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
