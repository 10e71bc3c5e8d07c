"""The two files of TensorBoard's projector: NAME.tsv with the values, and NAME.metadata.tsv with a key a line."""

import io
import os
from itertools import islice

import numpy as np
from gensim.models import KeyedVectors

from gensim_glove._base.files import PathLike, compression_suffix, expand_home, format_suffix, reading_text
from gensim_glove._base.outputs import together, writing
from gensim_glove._formats import text_vectors
from gensim_glove._formats.gathering import bounded_lines
from gensim_glove._formats.source import Source
from gensim_glove._vector_text import format_values
from gensim_glove._vectors.keyed import keyed_vectors, matrix_to_write


def read(source: Source) -> KeyedVectors:
    """A file that has no metadata beside it has its keys in its first column."""
    if not (metadata := next(filter(os.path.isfile, side_files(source.name)), None)):
        return text_vectors.read(source)
    opened = os.stat(source.name)
    with source.open() as stream:
        with reading_text(metadata, source.encoding) as text:
            if not os.path.samestat(opened, os.stat(source.name)):  # A save moves this away before the metadata.
                raise OSError(f"{source.name} was replaced while it was being opened. Load it again.")
            lines = bounded_lines(text, metadata)
            keys = list(islice((line.removesuffix("\n") for line in lines if not line.isspace()), source.limit))
        rows = islice(
            filter(str.strip, bounded_lines(io.TextIOWrapper(stream, source.encoding), source.name)), source.limit
        )
        try:
            matrix = np.loadtxt(rows, np.float32, comments=None, ndmin=2)
        except ValueError as error:
            if str(error).startswith(source.name):  # It is explained already.
                raise
            raise ValueError(f"{source.name} must hold only numbers, as its keys are in {metadata}: {error}") from None
    if not len(matrix) == len(keys) == len(set(keys)) or not np.isfinite(matrix).all():
        raise ValueError(
            f"{source.name} has {len(matrix)} rows and {metadata} has {len(set(keys))} different lines, but each key "
            "needs one row of finite numbers. Save both again."
        )
    return keyed_vectors(keys, matrix)


def write(vectors: KeyedVectors, path: PathLike) -> None:
    matrix = matrix_to_write(vectors, path)
    with together():  # The values first, since without their metadata they would pass for another format.
        with writing(path) as stream:
            stream.writelines(format_values(row)[1:].replace(b" ", b"\t") + b"\n" for row in matrix)
        for metadata in side_files(path):
            with writing(metadata) as stream:  # With one column, the projector expects no header.
                stream.writelines(f"{key}\n".encode() for key in vectors.index_to_key)


def side_files(path: PathLike) -> list[str]:
    """The metadata. Where `path` is a link to another NAME.tsv, that has metadata too, which comes first."""
    name = expand_home(path)
    own, linked = _metadata_of(name), _metadata_of(os.path.realpath(name))
    return (
        [linked, own]
        if format_suffix(linked) == ".tsv" and os.path.realpath(own) != os.path.realpath(linked)
        else [own]
    )


def key_fault(key: str, width: int) -> str | None:
    if any(mark in key for mark in "\t\r\n"):
        return "it contains a tab or a line break"
    return None if key.replace("\ufeff", "").strip() else "the projector skips a blank line"


def _metadata_of(path: PathLike) -> str:
    compression = compression_suffix(path)
    stem, suffix = os.path.splitext(os.fspath(path).removesuffix(compression))
    return f"{stem}.metadata{suffix}{compression}"
