"""What gensim saves: `KeyedVectors`, or a model that has them."""

import os
import re
import shutil
import tempfile
from copy import copy
from pathlib import Path
from typing import Any

from gensim.models import KeyedVectors
from gensim.models.fasttext import FastTextKeyedVectors

from gensim_glove._base.files import PathLike, expand_home, format_suffix, is_pipe, naming_folder
from gensim_glove._base.outputs import staging
from gensim_glove._base.pickles import load_saved
from gensim_glove._formats import binary_vectors
from gensim_glove._formats.source import Source, locating
from gensim_glove._subwords.vectors import SubwordVectors
from gensim_glove._text.analysis import copy_preparation
from gensim_glove._vectors.item_vectors import ItemVectors, with_exact_keys
from gensim_glove._vectors.keyed import has_subwords, keyed_vectors

key_fault = None  # Any key will do.

_PICKLE = re.compile(rb"\x80[\x02-\x05]")
_ARRAYS = "vectors", "vectors_vocab", "vectors_ngrams"
_APART_FROM = 10 << 20  # Values. As in gensim, a larger array gets a file of its own, which can be mapped.


def read(source: Source) -> KeyedVectors:
    saved = read_whole(source)
    vectors = getattr(saved, "wv", saved)
    if not isinstance(vectors, KeyedVectors):
        raise ValueError(f"{source.name} holds a gensim {type(saved).__name__}, which has no word vectors.")
    if isinstance(vectors, FastTextKeyedVectors):
        vectors = SubwordVectors.of(vectors)
    return first_of(with_exact_keys(vectors), source.limit)


def first_of(vectors: KeyedVectors, limit: int | None) -> KeyedVectors:
    if limit is None or limit >= len(vectors):
        return vectors
    first = keyed_vectors(vectors.index_to_key[:limit], vectors.vectors[:limit].copy())
    first = with_exact_keys(first, digits_too=isinstance(vectors, ItemVectors))
    if has_subwords(vectors):
        words, first = first, copy(vectors)
        vars(first).update(vars(words), vectors_vocab=vectors.vectors_vocab[:limit].copy(), buckets_word=None)
        first.recalc_char_ngram_buckets()
    first.expandos = {attribute: values[:limit].copy() for attribute, values in vectors.expandos.items()}
    copy_preparation(vectors, first)
    return first


def write(vectors: KeyedVectors, path: PathLike) -> None:
    saved = SubwordVectors.of(vectors) if isinstance(vectors, FastTextKeyedVectors) else copy(vectors)
    saved.lifecycle_events = saved.norms = None  # The events name folders, and the norms may be older than an edit.
    # gensim looks beside the name that it is given, so an array can stand apart only where a link and its file agree.
    pairs = zip(_ARRAYS, side_files(path), side_files(os.path.realpath(expand_home(path))))
    movable = [name for name, here, there in pairs if os.path.realpath(here) == os.path.realpath(there)]
    apart = [name for name in movable if getattr(getattr(saved, name, None), "size", 0) >= _APART_FROM]
    with staging(path) as stand_in:
        saved.save(str(stand_in), separately=apart)


def side_files(path: PathLike) -> list[str]:
    name = expand_home(path)
    return [KeyedVectors._adapt_by_suffix(name)[1](name, array) for array in _ARRAYS]


def read_model(path: PathLike, member: str | None = None) -> Any:
    with locating(path, member) as (name, opener):
        return read_whole(Source(name, opener)) if format_suffix(name) == ".model" else None


def read_whole(source: Source) -> Any:
    """The object that was saved, which may be a model."""
    with source.open() as stream:
        if not _PICKLE.match(stream.peek()):  # People give word2vec's formats these suffixes too.
            return binary_vectors.read_stream(stream, source)
        if not source.opener and not is_pipe(source.name):
            try:
                return load_saved(source.name)
            except FileNotFoundError:  # A link's side files may lie beside the file that it leads to.
                return load_saved(os.path.realpath(source.name), name=source.name)
        with tempfile.TemporaryDirectory() as folder:  # gensim loads only by name.
            with naming_folder(folder), open(saved := Path(folder, "saved"), "wb") as file:
                shutil.copyfileobj(stream, file)
            try:
                return load_saved(saved, name=source.name)
            except FileNotFoundError as error:
                cure = "Load it from a folder that has them all, not from an archive or a pipe."
                raise ValueError(f"{source.name} has its arrays in other files. {cure}") from error
