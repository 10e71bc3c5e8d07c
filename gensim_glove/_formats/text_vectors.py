"""Vectors as text: a key and its values on each line, with or without word2vec's header."""

from itertools import chain, islice

from gensim.models import KeyedVectors

from gensim_glove._base.files import PathLike, format_suffix
from gensim_glove._base.outputs import writing
from gensim_glove._formats import binary_vectors
from gensim_glove._formats.table_rows import as_plain_rows
from gensim_glove._formats.text_rows import SAMPLE_LINES, count_values, swallows_values
from gensim_glove._vector_text import format_values
from gensim_glove._vectors.keyed import matrix_to_write

read = binary_vectors.read  # Either format is found under any suffix, so the content decides.


def write(vectors: KeyedVectors, path: PathLike) -> None:
    matrix = matrix_to_write(vectors, path)
    rows = (b"%b%b\n" % (str(key).encode(), format_values(row)) for key, row in zip(vectors.index_to_key, matrix))
    start = [b"%d %d\n" % matrix.shape] if format_suffix(path) == ".vec" else []
    start += islice(rows, SAMPLE_LINES)
    if list(as_plain_rows(map(bytes.decode, start), str(path), None)) != list(map(bytes.decode, start)):
        key = vectors.index_to_key[0]
        raise ValueError(f"With keys such as {key!r}, {path} would pass for a table. Save as .vec or .kv.")
    with writing(path) as stream:
        stream.writelines(chain(start, rows))


def key_fault(key: str, width: int) -> str | None:
    """Say why `key` might not be read back from a row of `width` values, if it might not."""
    if "\n" in key or "\r" in key:
        return "it contains a line break"
    if "\t" in key or key != key.strip(" "):
        return "it contains a tab, or starts or ends with a space"
    if " " in key and (count_values(key) or swallows_values(key, width)):
        return "a number in it would be taken for a value"
    return None
