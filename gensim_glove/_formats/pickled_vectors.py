"""What gensim saves: `KeyedVectors`, or a model that has them."""

import pickle
import re

from gensim.models import KeyedVectors
from gensim.utils import SaveLoad

from gensim_glove._base.files import PathLike, staging
from gensim_glove._base.keyed import keyed_vectors
from gensim_glove._formats import text_vectors
from gensim_glove._formats.source import Source

key_fault = None  # Any key will do.

_PICKLE = re.compile(rb"\x80[\x02-\x05]")


def read(source: Source) -> KeyedVectors:
    with source.open() as stream:
        if not _PICKLE.match(stream.peek()):  # People give word2vec's text these suffixes too.
            return text_vectors.read_stream(stream, source)
    if source.opener:
        raise ValueError(f"{source.name} was saved by gensim, which cannot read from a zip archive. Unpack it first.")
    vectors, limit = _unpickle(source.name), source.limit
    if limit is None or limit >= len(vectors):
        return vectors
    first = keyed_vectors(vectors.index_to_key[:limit], vectors.vectors[:limit].copy())
    first.expandos = {attribute: values[:limit].copy() for attribute, values in vectors.expandos.items()}
    return first


def write(vectors: KeyedVectors, path: PathLike) -> None:
    with staging(path) as staged:
        vectors.save(str(staged))


def _unpickle(name: str) -> KeyedVectors:
    try:
        saved = SaveLoad.load(name)
    except (pickle.UnpicklingError, EOFError, AttributeError, ImportError) as error:
        raise ValueError(f"{name} is a pickle that is cut short or was not saved by gensim ({error}).") from error
    vectors = getattr(saved, "wv", saved)
    if not isinstance(vectors, KeyedVectors):
        raise ValueError(f"{name} holds a gensim {type(saved).__name__}, which has no word vectors.")
    return vectors
