"""The two files of TensorBoard's projector: NAME.tsv with the values, and NAME.metadata.tsv with a key a line."""

import os
from itertools import islice

from gensim.models import KeyedVectors

from gensim_glove._base import files
from gensim_glove._base.files import PathLike, compression_suffix, expand_home, format_suffix
from gensim_glove._base.outputs import together, writing
from gensim_glove._formats import text_vectors
from gensim_glove._formats.gathering import MAX_ROW_SIZE
from gensim_glove._formats.source import Source
from gensim_glove._formats.text_rows import read_text
from gensim_glove._vector_text import format_values
from gensim_glove._vectors.keyed import keyed_vectors, matrix_to_write


def read(source: Source) -> KeyedVectors:
    """A file that has no metadata beside it has its keys in its first column."""
    if not (metadata := next(filter(os.path.isfile, side_files(source.name)), None)):
        return text_vectors.read(source)
    with files.unchanged(source.name), source.open() as stream:
        with files.reading_text(metadata, source.encoding, MAX_ROW_SIZE) as lines:
            keys = list(islice((line.removesuffix("\n") for line in lines if not line.isspace()), source.limit))
        with files.decoded(stream, source.name, source.encoding, MAX_ROW_SIZE) as rows:
            numbered = (row if row.isspace() else f"{number}\t{row}" for number, row in enumerate(rows))
            numbers, matrix = read_text(numbered, source.name, header=False, limit=source.limit).finish()
    if not len(matrix) == len(keys) == len(set(keys)) or not all(map(str.isdecimal, numbers)):
        raise ValueError(
            f"{source.name} has {len(matrix)} rows and {metadata} has {len(set(keys))} different lines, but each key "
            "needs one row of numbers alone. Save both again."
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
    has_two = format_suffix(linked) == ".tsv" and os.path.realpath(own) != os.path.realpath(linked)
    return [linked, own] if has_two else [own]


def key_fault(key: str, width: int) -> str | None:
    if any(mark in key for mark in "\t\r\n"):
        return "it contains a tab or a line break"
    return None if key.replace("\ufeff", "").strip() else "the projector skips a blank line"


def _metadata_of(path: PathLike) -> str:
    compression = compression_suffix(path)
    stem, suffix = os.path.splitext(os.fspath(path).removesuffix(compression))
    return f"{stem}.metadata{suffix}{compression}"
