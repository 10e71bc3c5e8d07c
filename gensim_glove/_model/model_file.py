"""A model in one file, which one rename can replace: a sealed pickle, and after it the large arrays, for mapping."""

import math
import os
import pickle
import shutil
import zlib
from contextlib import nullcontext, suppress
from pkgutil import resolve_name
from typing import IO, Any

import numpy as np
from gensim.models import KeyedVectors
from numpy.typing import NDArray

from gensim_glove._base.files import expand_home, is_pipe, is_remote
from gensim_glove._base.outputs import staging, writing
from gensim_glove._base.pickles import DamageError, OpenPath, Reduced, check_mmap, load_saved
from gensim_glove._migrations.stored_models import file_with
from gensim_glove._vectors.keyed import copy_to_store

Attributes = dict[str, Any]

APART = "_apart"  # The attribute that lists the arrays outside the pickle, until they are read.
LARGE = 10 * 1024**2  # Numbers in an array; gensim's own bound.
_PAGE = 4096


def write(model: Any, target: Any, separately: Any, sep_limit: int, ignore: set[str], protocol: int) -> None:
    """The arguments are those of gensim's `save`."""
    stored = {name: value for name, value in model.__getstate__().items() if not name.startswith("__")}
    stored |= {name: copy_to_store(value) for name, value in stored.items() if isinstance(value, KeyedVectors)}
    for owner in _owners(stored).values():
        owner |= dict.fromkeys(owner.keys() & ignore)
        if events := owner.get("lifecycle_events"):
            owner["lifecycle_events"] = list(map(_without_folders, events))
    is_path = isinstance(target, str | os.PathLike)
    # `pickle.load` must get all from an open file.
    arrays = _take_large(stored, separately, sep_limit) if is_path else {}
    with writing(target) if is_path else nullcontext(target) as stream:
        _write_file(type(model), stored, arrays, stream, protocol)
    if arrays and (separately is not None or sep_limit != LARGE) and not is_remote(target):
        _write_copies(os.path.realpath(expand_home(target)), arrays)


def reduced(kind: type, stored: Attributes) -> tuple[Any, ...]:
    """As `__reduce__` returns it. A class of ours goes by its public name, so that its module can move."""
    is_ours = kind.__module__.startswith("gensim_glove.")
    named = Reduced(resolve_name, (f"gensim_glove:{kind.__name__}",)) if is_ours else kind
    return object.__new__, (named,), stored


def unsealed(stored: Attributes) -> Attributes:
    """`pickle.dumps` puts no seal on a model."""
    if "sealed" not in stored:
        return stored
    if zlib.crc32(content := stored["sealed"]) != stored["crc32"]:
        raise DamageError("its checksum is wrong")
    return pickle.loads(content) | {"_first_array": _first_array(content)}


def read_arrays(attributes: Attributes, path: str, mmap: Any) -> None:
    """Mapped arrays are checked by their first page alone, so as not to read them."""
    check_mmap(mmap)
    first, places, owners = attributes.pop("_first_array", 0), attributes.pop(APART, {}), _owners(attributes)
    if not places:
        return
    if not isinstance(path, OpenPath):
        # gensim's loader has closed the file, which another process may since have replaced. So start again.
        if is_pipe(path):
            raise OSError(f"{path} is a pipe, from which only GloVe.load can read a large model.")
        attributes.clear()
        attributes.update(vars(load_saved(path, mmap)))
        return
    for name, (suffix, start, dtype, shape, checksums) in places.items():
        opening, offset = file_with(path, suffix, first)
        with opening as file:
            array = _read_array(file, offset + start, dtype, shape, mmap)
        if _checksums(array, is_whole=not mmap) != checksums[: 1 if mmap else 2]:
            raise DamageError(f"the checksum of {name} is wrong")
        prefix, _, attribute = name.rpartition(".")
        owners[prefix][attribute] = array


def _read_array(file: Any, start: int, dtype: str, shape: tuple[int, ...], mmap: Any) -> NDArray[Any]:
    if file.seek(0, os.SEEK_END) < start + math.prod(shape) * np.dtype(dtype).itemsize:
        raise DamageError("an array is cut short")
    if mmap:
        return np.memmap(file, dtype, mmap, start, shape)
    file.seek(start)
    file.readinto(_bytes_of(array := np.empty(shape, dtype)))
    return array


def _write_file(kind: type, stored: Attributes, arrays: Attributes, stream: IO[bytes], protocol: int) -> None:
    places, end = {}, 0
    for name, array in arrays.items():
        places[name] = "", end, array.dtype.str, array.shape, _checksums(array, is_whole=True)
        end += _pages(array.nbytes)
    content = pickle.dumps(stored | {APART: places}, protocol)
    seal = {"format_version": stored["format_version"], "crc32": zlib.crc32(content), "sealed": content}
    pickle.dump(Reduced(*reduced(kind, seal)), stream, max(protocol, 4))  # Earlier ones lengthen the content.
    for array, (_, start, *_) in zip(arrays.values(), places.values()):
        stream.write(bytes(_first_array(content) + start - stream.tell()))
        stream.write(_bytes_of(array))


def _first_array(content: bytes) -> int:
    return _pages(len(content)) + _PAGE  # That page is room for the seal.


def _write_copies(model: str, arrays: Attributes) -> None:
    """gensim's .npy files, for other programs. A model that needed them could not be replaced by one rename."""
    for name, array in arrays.items():
        with staging(f"{model}.{name}.npy") as stand_in:
            np.save(stand_in, array)
            with suppress(PermissionError):  # FAT and some network drives have no modes.
                shutil.copymode(model, stand_in)


def _take_large(stored: Attributes, separately: Any, sep_limit: int) -> dict[str, NDArray[Any]]:
    arrays = {}
    for prefix, owner in _owners(stored).items():
        for name, value in list(owner.items()):
            is_plain = isinstance(value, np.ndarray) and value.size and value.dtype.kind in "biuf"
            if is_plain and (value.size >= sep_limit or name in (separately or ())):
                arrays[f"{prefix}.{name}".lstrip(".")] = np.ascontiguousarray(owner.pop(name))
    return arrays


def _owners(attributes: Attributes) -> dict[str, Attributes]:
    """The attributes of the model, and of each `KeyedVectors` in it."""
    vectors = {name: each.__dict__ for name, each in attributes.items() if isinstance(each, KeyedVectors)}
    return {"": attributes} | vectors


def _without_folders(event: dict[str, Any]) -> dict[str, Any]:
    return event | {name: os.path.basename(str(event[name])) for name in ("fname", "fname_or_handle") if name in event}


def _checksums(array: NDArray[Any], is_whole: bool) -> list[int]:
    content = _bytes_of(array)
    return [zlib.crc32(part) for part in [content[:_PAGE], content][: 1 + is_whole]]


def _bytes_of(array: NDArray[Any]) -> memoryview:
    return array.reshape(-1).view(np.uint8).data


def _pages(n_bytes: int) -> int:
    return -(-n_bytes // _PAGE) * _PAGE
