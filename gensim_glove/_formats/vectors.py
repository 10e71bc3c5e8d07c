"""Loading and saving word vectors, in the format that a file's suffix names."""

import io
import logging
import os
import pickle
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from numbers import Integral
from typing import IO

import numpy as np
import smart_open
from gensim.models import KeyedVectors
from gensim.utils import SaveLoad
from smart_open.compression import compression_wrapper

from gensim_glove._base.files import DEFAULT_ENCODING, PathLike, check_writable, is_utf8, reading, staging, writing
from gensim_glove._formats.binary_vectors import binary_key_fault, is_binary, read_binary, write_binary
from gensim_glove._formats.keys import check_keys
from gensim_glove._formats.kinds import PICKLE, format_suffix, refuse_other_kind, with_head
from gensim_glove._formats.table import Table
from gensim_glove._formats.text_vectors import read_text, text_key_fault, write_text
from gensim_glove._text.vocabulary import numbered

logger = logging.getLogger(__name__)

Opener = Callable[[], IO[bytes]]

VECTOR_SUFFIXES = (".txt", ".vec", ".bin", ".kv")
_PICKLE_SUFFIXES = (".kv", ".model")


def load_vectors(
    path: PathLike,
    *,
    limit: int | None = None,
    encoding: str = DEFAULT_ENCODING,
    header: bool | None = None,
    member: str | None = None,
) -> KeyedVectors:
    """Load word vectors: GloVe or word2vec text, word2vec binary, or a file that gensim saved.

    Parameters
    ----------
    path : str or path-like
        ``.bin`` is word2vec's binary format. ``.kv`` and ``.model`` are gensim's pickles, which can run code: open
        only those you trust. Anything else is text. The file may be compressed (``.gz``, ``.bz2``) or a ``.zip``.
    limit : int, optional
        Load only the first `limit` vectors.
    encoding : str, default="utf-8-sig"
        Encoding of the text, or of the keys of a binary file.
    header : bool, optional
        Whether a text file starts with its numbers of rows and values. Needed only for one-dimensional vectors.
    member : str, optional
        The file to read from a zip archive that holds several.

    Returns
    -------
    KeyedVectors
        The vectors in file order. Of duplicate keys the first is kept, and a warning is logged.

    Raises
    ------
    ValueError
        If the file is damaged, ambiguous or of another kind.
    """
    if limit is not None and (not isinstance(limit, Integral) or limit < 1):
        raise ValueError(f"limit must be a positive integer or None, not {limit!r}.")
    with _locating(path, member) as (name, opener):
        if format_suffix(name) in _PICKLE_SUFFIXES and _is_pickle(name, opener):
            if opener:
                raise ValueError(f"{name} was saved by gensim, which cannot read from a zip archive. Unpack it first.")
            return _first(_unpickle(name), limit)
        table = _read_table(name, opener, encoding, header, limit)
    vectors = _keyed_vectors(table.key_to_index, table.matrix())
    logger.info("loaded %d vectors of size %d from %s", len(vectors), vectors.vector_size, name)
    return vectors


def save_vectors(vectors: KeyedVectors, path: PathLike) -> None:
    """Save word vectors so that `load_vectors` returns the same keys, order and float32 values.

    Parameters
    ----------
    vectors : KeyedVectors
        For example ``model.wv``.
    path : str or path-like
        The suffix picks the format: ``.txt`` GloVe text, ``.vec`` word2vec text, ``.bin`` word2vec binary, ``.kv``
        gensim's own. Add ``.gz`` or ``.bz2`` to compress. The file appears only once it is complete.

    Raises
    ------
    ValueError
        If the suffix is unknown, or the format cannot hold one of the keys or values. ``.kv`` holds them all.
    """
    if not isinstance(vectors, KeyedVectors):
        raise TypeError(f"save_vectors takes KeyedVectors, such as model.wv, not {type(vectors).__name__}.")
    suffix = check_output(path)
    if suffix == ".kv":
        with staging(path) as staged:
            vectors.save(str(staged))
        return

    keys = vectors.index_to_key
    with np.errstate(over="ignore"):
        matrix = np.ascontiguousarray(vectors.vectors, dtype=np.float32)
    if matrix.size == 0 or len(matrix) != len(keys):
        raise ValueError(f"Cannot write {path}: there are {len(keys)} keys and vectors of shape {matrix.shape}.")
    check_vector_keys(keys, matrix.shape[1], path)
    finite = np.isfinite(matrix.min(axis=1)) & np.isfinite(matrix.max(axis=1))
    if not finite.all():
        raise ValueError(f"Cannot write {path}: the vector of {keys[finite.argmin()]!r} is not finite as float32.")
    with writing(path) as stream:
        if suffix != ".txt":
            stream.write(b"%d %d\n" % matrix.shape)
        (write_binary if suffix == ".bin" else write_text)(stream, keys, matrix)


def check_output(path: PathLike, suffixes: Sequence[str] = VECTOR_SUFFIXES) -> str:
    """Return the format suffix of `path`, having checked that it is one of `suffixes` and can be written."""
    suffix = format_suffix(path)
    if suffix not in suffixes:
        raise ValueError(f"Cannot tell which format to give {path}. End its name in one of {', '.join(suffixes)}.")
    check_writable(path)
    return suffix


def check_vector_keys(keys: Sequence[object], vector_size: int, path: PathLike) -> None:
    """Refuse by name any key that the format of `path` would not give back."""
    suffix = format_suffix(path)
    if suffix not in _PICKLE_SUFFIXES:
        fault = binary_key_fault if suffix == ".bin" else text_key_fault
        check_keys(path, keys, lambda key: fault(key, vector_size), "utf-8", "Rename it, or save as .kv.")


@contextmanager
def _locating(path: PathLike, member: str | None) -> Iterator[tuple[str, Opener | None]]:
    """Yield a name for the file to read and, if it is inside a zip archive, a function that opens it."""
    name = os.fspath(path)
    if format_suffix(name) != ".zip":
        if member is not None:
            raise ValueError(f"member={member!r} was given, but {name} is not a .zip file. Leave it out.")
        yield name, None
        return
    try:
        with smart_open.open(name, "rb") as stream, zipfile.ZipFile(stream) as archive:
            chosen = _choose_member(archive, name, member)
            yield f"{name}/{chosen}", lambda: compression_wrapper(archive.open(chosen), "rb", filename=chosen)
    except (zipfile.BadZipFile, RuntimeError) as error:  # The latter is for passwords and unknown compression.
        raise ValueError(f"{name} cannot be read as a zip archive ({error}). Fetch it again, or unpack it.") from error


def _choose_member(archive: zipfile.ZipFile, name: str, member: str | None) -> str:
    files = [
        file
        for file in archive.namelist()
        if not file.endswith(("/", ".DS_Store")) and not file.startswith("__MACOSX/")
    ]
    if member in files:
        return member
    matches = [file for file in files if member in (None, file.rpartition("/")[2])]
    if len(matches) != 1:
        cause = f"holds {len(files)} files" if member is None else f"has no single member {member!r}"
        raise ValueError(f"{name} {cause}. Choose one with member=: {', '.join(files[:20]) or 'it is empty'}.")
    return matches[0]


def _read_table(name: str, opener: Opener | None, encoding: str, header: bool | None, limit: int | None) -> Table:
    head = b""
    try:
        with reading(name, encoding, opener) as opened:
            stream, head = with_head(opened)
            if format_suffix(name) == ".bin" and is_binary(head):
                head = b""  # The file is of the right kind, whatever else is wrong with it.
                # A key may start with U+FEFF; only a text file has a byte order mark.
                return read_binary(stream, name, encoding="utf-8" if is_utf8(encoding) else encoding, limit=limit)
            return read_text(io.TextIOWrapper(stream, encoding=encoding), name, header=header, limit=limit)
    except ValueError:
        # Asked only after a failure, so that no odd first key can make a good file look like something else.
        refuse_other_kind(name, head, "vectors")
        raise


def _is_pickle(name: str, opener: Opener | None) -> bool:
    with reading(name, opener=opener) as stream:
        return bool(PICKLE.match(stream.read(2)))


def _unpickle(name: str) -> KeyedVectors:
    try:
        saved = SaveLoad.load(name)
    except (pickle.UnpicklingError, EOFError, AttributeError, ImportError) as error:
        raise ValueError(f"{name} is a pickle that is cut short or was not saved by gensim ({error}).") from error
    vectors = getattr(saved, "wv", saved)
    if not isinstance(vectors, KeyedVectors):
        raise ValueError(f"{name} holds a gensim {type(saved).__name__}, which has no word vectors.")
    return vectors


def _first(vectors: KeyedVectors, limit: int | None) -> KeyedVectors:
    if limit is None or limit >= len(vectors):
        return vectors
    first = _keyed_vectors(numbered(vectors.index_to_key[:limit]), vectors.vectors[:limit].copy())
    first.expandos = {attribute: values[:limit].copy() for attribute, values in vectors.expandos.items()}
    return first


def _keyed_vectors(key_to_index: dict[str, int], matrix: np.ndarray) -> KeyedVectors:
    vectors = KeyedVectors(matrix.shape[1])
    vectors.key_to_index, vectors.index_to_key = key_to_index, list(key_to_index)
    vectors.vectors, vectors.next_index = matrix, len(matrix)
    return vectors
