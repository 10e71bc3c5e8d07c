"""The two files of TensorBoard's projector: NAME.tsv with the values, and NAME.metadata.tsv with a key a line."""

import io
import os
from itertools import islice

import numpy as np
from gensim.models import KeyedVectors

from gensim_glove._base.files import PathLike, compression_suffix, reading_text
from gensim_glove._base.keyed import keyed_vectors, matrix_to_write
from gensim_glove._base.outputs import writing
from gensim_glove._formats import text_vectors
from gensim_glove._formats.source import Source
from gensim_glove._vector_text import format_values


def read(source: Source) -> KeyedVectors:
    """A file that has no metadata beside it has its keys in its first column."""
    if not os.path.isfile(metadata := _metadata_of(source.name)):
        return text_vectors.read(source)
    with reading_text(metadata, source.encoding) as lines:
        keys = list(islice((line.removesuffix("\n") for line in lines if not line.isspace()), source.limit))
    with source.open() as stream:
        rows = islice(filter(str.strip, io.TextIOWrapper(stream, source.encoding)), source.limit)
        try:
            matrix = np.loadtxt(rows, np.float32, comments=None, ndmin=2)
        except ValueError as error:
            raise ValueError(f"{source.name} must hold only numbers, as its keys are in {metadata}: {error}") from None
    if not len(matrix) == len(keys) == len(set(keys)) or not np.isfinite(matrix).all():
        raise ValueError(
            f"{source.name} has {len(matrix)} rows and {metadata} has {len(set(keys))} different lines, but each key "
            "needs one row of finite numbers. Save both again."
        )
    return keyed_vectors(keys, matrix)


def write(vectors: KeyedVectors, path: PathLike) -> None:
    matrix = matrix_to_write(vectors, path)
    with writing(path) as values, writing(_metadata_of(path)) as metadata:
        for key, row in zip(vectors.index_to_key, matrix):
            values.write(format_values(row)[1:].replace(b" ", b"\t") + b"\n")
            metadata.write(f"{key}\n".encode())  # With one column, the projector expects no header.
        values.flush()  # A full disk should show before either file appears.


def key_fault(key: str, width: int) -> str | None:
    if any(mark in key for mark in "\t\r\n"):
        return "it contains a tab or a line break"
    return None if key.replace("\ufeff", "").strip() else "the projector skips a blank line"


def _metadata_of(path: PathLike) -> str:
    compression = compression_suffix(path)
    stem, suffix = os.path.splitext(os.fspath(path).removesuffix(compression))
    return f"{stem}.metadata{suffix}{compression}"
