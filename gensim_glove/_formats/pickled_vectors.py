"""What gensim saves: `KeyedVectors`, or a model that has them."""

import pickle
import re
from copy import copy
from typing import Any

import numpy as np
from gensim.models import KeyedVectors
from gensim.models.fasttext import FastTextKeyedVectors

from gensim_glove._base.checksum import ChecksumWriter
from gensim_glove._base.files import PathLike, Stream, format_suffix
from gensim_glove._base.outputs import writing
from gensim_glove._base.pickles import read_saved
from gensim_glove._formats import binary_vectors
from gensim_glove._formats.source import Source, locating
from gensim_glove._subwords.vectors import SubwordVectors
from gensim_glove._text.analysis import copy_preparation
from gensim_glove._vectors.item_vectors import ItemVectors, with_exact_keys
from gensim_glove._vectors.keyed import copy_to_store, has_subwords, keyed_vectors

key_fault = None  # Any key will do.

_PICKLE = re.compile(rb"\x80[\x02-\x05]")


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
    """As one file. gensim would put large arrays beside it, and could not tell whether they belong to it."""
    if isinstance(vectors, FastTextKeyedVectors):
        (vectors := SubwordVectors.of(vectors)).update_parts()
    stored = copy_to_store(vectors)
    copy_preparation(vectors, stored)  # A DocGloVe also joins phrases that are too rare for a vector.
    stored.lifecycle_events = None  # They name folders.
    with writing(path) as stream:
        _Pickler(writer := ChecksumWriter(stream), protocol=5).dump(stored)
        writer.finish()


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        """Pickle an array without a copy, as protocol 5 can. NumPy 2's own way names a function that NumPy 1 lacks."""
        if not isinstance(value, np.ndarray) or value.dtype.kind not in "biuf":
            return NotImplemented
        content = np.require(value, None, ["C", "W"]).reshape(-1).view(np.uint8)  # Read-only would load read-only.
        return np.ndarray, (value.shape, value.dtype.str, pickle.PickleBuffer(content.data))


def read_model(path: PathLike, member: str | None = None) -> Any:
    with locating(path, member) as (name, opener):
        return read_whole(Source(name, opener)) if format_suffix(name) == ".model" else None


def read_whole(source: Source) -> Any:
    """The object that was saved, which may be a model."""
    with source.open() as stream:
        if not _PICKLE.match(stream.peek()):  # People give word2vec's formats these suffixes too.
            return binary_vectors.read_stream(stream, source)
        with Stream(source.name, source.opener).seekable(stream) as file:
            return read_saved(file, source.name)
