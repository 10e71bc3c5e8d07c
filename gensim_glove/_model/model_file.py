"""A model in one file, which one rename can replace: a sealed pickle, and after it the large arrays, for mapping."""

import io
import os
import pickle
import shutil
import zlib
from collections.abc import Collection
from contextlib import suppress
from copy import copy
from typing import IO, Any, NamedTuple

import numpy as np
from gensim.models import KeyedVectors
from numpy.typing import NDArray

from gensim_glove._base.files import PathLike, compression_suffix, expand_home, is_pipe, reading
from gensim_glove._base.outputs import staging, writing
from gensim_glove._base.pickles import DamageError

Attributes = dict[str, Any]

APART = "_apart"  # The attribute that lists the arrays outside the pickle, until they are read.
LARGE = 10 * 1024**2  # Numbers in an array; gensim's own bound.
_PAGE = 4096
_CHUNK = 1 << 24


class Options(NamedTuple):
    """Those of gensim's `save`."""

    separately: Collection[str] | None
    sep_limit: int
    ignore: Collection[str]
    protocol: int


def write(kind: type, stored: Attributes, target: PathLike | IO[bytes], options: Options) -> None:
    stored = {name: _own_copy(value) for name, value in stored.items() if not name.startswith("__")}
    for _, owner in _owners(stored):
        owner |= dict.fromkeys(owner.keys() & {"norms", *options.ignore})
        owner.pop("buckets_word", None)  # It is computed anew.
        if events := owner.get("lifecycle_events"):
            owner["lifecycle_events"] = list(map(_without_folders, events))
    if not isinstance(target, str | os.PathLike):
        _write_pickle(kind, stored, {}, target, options.protocol)
        return
    arrays = _take_large(stored, options)
    wants_side_files = bool(arrays) and (options.separately is not None or options.sep_limit != LARGE)
    # Side files cannot be replaced all at once, so meanwhile the path holds a model that needs none.
    if not wants_side_files or os.path.exists(expand_home(target)):
        with writing(target) as stream:
            starts = np.cumsum([0, *(_pages(array.nbytes) for array in arrays.values())]).tolist()
            places = {name: _place(array, start, "") for (name, array), start in zip(arrays.items(), starts)}
            first = _write_pickle(kind, stored, places, stream, options.protocol)
            for array, start in zip(arrays.values(), starts):
                stream.write(bytes(first + start - stream.tell()))
                stream.write(_bytes_of(array))
    if wants_side_files:
        places = {name: _write_side_file(target, name, array) for name, array in arrays.items()}
        with writing(target) as stream:
            _write_pickle(kind, stored, places, stream, options.protocol)


def unsealed(stored: Attributes) -> Attributes:
    """`pickle.dumps` puts no seal on a model."""
    if "sealed" not in stored:
        return stored
    if zlib.crc32(content := stored["sealed"]) != stored["crc32"]:
        raise DamageError("its checksum is wrong")
    return pickle.loads(content) | {"_first_array": _first_array(content)}


def read_arrays(attributes: Attributes, path: str, mmap: Any) -> None:
    """Mapped arrays are checked by their first page alone, so as not to read them."""
    first, places, owners = attributes.pop("_first_array", 0), attributes.pop(APART, {}), dict(_owners(attributes))
    if places and is_pipe(path):
        raise OSError(f"{path} is a pipe, which a large model cannot be read from. Copy it to a file first.")
    if places and mmap and compression_suffix(path):
        raise OSError(f"Cannot mmap the compressed model {path}. Leave mmap out, or decompress the file.")
    for name, (suffix, start, dtype, shape, checksums) in places.items():
        file, start = (os.path.realpath(path) + suffix, start) if suffix else (path, first + start)
        array = np.memmap(file, dtype, mmap, start, shape) if mmap else _read(file, dtype, start, shape)
        if _checksums(array, is_whole=not mmap) != checksums[: 1 if mmap else 2]:
            raise DamageError(f"the checksum of {name} is wrong")
        prefix, _, attribute = name.rpartition(".")
        owners[prefix][attribute] = array


class _Sealed:
    """Pickles as a model whose state is this."""

    def __init__(self, kind: type, state: Attributes) -> None:
        self._reduced = object.__new__, (kind,), state

    def __reduce__(self) -> Any:
        return self._reduced


def _write_pickle(kind: type, stored: Attributes, places: Attributes, stream: IO[bytes], protocol: int) -> int:
    content = pickle.dumps(stored | {APART: places}, protocol)
    seal = {"format_version": stored["format_version"], "crc32": zlib.crc32(content), "sealed": content}
    pickle.dump(_Sealed(kind, seal), stream, max(protocol, 4))  # Earlier protocols would lengthen the content.
    return _first_array(content)


def _first_array(content: bytes) -> int:
    return _pages(len(content)) + _PAGE  # That page is room for the seal.


def _write_side_file(target: PathLike, name: str, array: NDArray[Any]) -> tuple[Any, ...]:
    header, suffix = io.BytesIO(), f".{name}.npy{compression_suffix(target)}"
    np.lib.format.write_array_header_1_0(header, np.lib.format.header_data_from_array_1_0(array))
    with staging((model := os.path.realpath(expand_home(target))) + suffix) as stand_in, writing(stand_in) as stream:
        stream.writelines([header.getvalue(), _bytes_of(array)])
        with suppress(FileNotFoundError, PermissionError):  # A new side file is no more public than its model.
            shutil.copymode(model, stand_in)
    return _place(array, header.tell(), suffix)


def _place(array: NDArray[Any], start: int, suffix: str) -> tuple[Any, ...]:
    return suffix, start, array.dtype.str, array.shape, _checksums(array, is_whole=True)


def _read(file: str, dtype: str, start: int, shape: tuple[int, ...]) -> NDArray[Any]:
    content = _bytes_of(array := np.empty(shape, dtype))
    with reading(file) as stream:
        stream.seek(start)
        parts = (content[at : at + _CHUNK] for at in range(0, len(content), _CHUNK))
        if sum(map(stream.readinto, parts)) < len(content):
            raise DamageError("an array is cut short")
    return array


def _take_large(stored: Attributes, options: Options) -> dict[str, NDArray[Any]]:
    arrays = {}
    for prefix, owner in _owners(stored):
        for name, value in list(owner.items()):
            is_plain = isinstance(value, np.ndarray) and value.size and value.dtype.kind in "biuf"
            if is_plain and (value.size >= options.sep_limit or name in (options.separately or ())):
                arrays[f"{prefix}.{name}".lstrip(".")] = np.ascontiguousarray(owner.pop(name))
    return arrays


def _owners(attributes: Attributes) -> list[tuple[str, Attributes]]:
    """The attributes of the model, and of each `KeyedVectors` in it."""
    return [
        ("", attributes),
        *((name, value.__dict__) for name, value in attributes.items() if isinstance(value, KeyedVectors)),
    ]


def _own_copy(value: Any) -> Any:
    return copy(value) if isinstance(value, KeyedVectors) else value


def _without_folders(event: dict[str, Any]) -> dict[str, Any]:
    return event | {name: os.path.basename(str(event[name])) for name in ("fname", "fname_or_handle") if name in event}


def _checksums(array: NDArray[Any], is_whole: bool) -> list[int]:
    content = _bytes_of(array)
    return [zlib.crc32(part) for part in [content[:_PAGE], content][: 1 + is_whole]]


def _bytes_of(array: NDArray[Any]) -> memoryview:
    return array.reshape(-1).view(np.uint8).data


def _pages(n_bytes: int) -> int:
    return -(-n_bytes // _PAGE) * _PAGE
