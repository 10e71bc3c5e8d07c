"""Vectors as text: a key and its values on each line, with or without word2vec's header."""

from gensim.models import KeyedVectors

from gensim_glove._base.files import PathLike, format_suffix
from gensim_glove._base.keyed import matrix_to_write
from gensim_glove._base.outputs import writing
from gensim_glove._formats import binary_vectors
from gensim_glove._formats.text_rows import count_values, swallows_values
from gensim_glove._vector_text import format_values

read = binary_vectors.read  # Either format is found under any suffix, so the content decides.


def write(vectors: KeyedVectors, path: PathLike) -> None:
    matrix = matrix_to_write(vectors, path)
    with writing(path) as stream:
        if format_suffix(path) == ".vec":
            stream.write(b"%d %d\n" % matrix.shape)
        for key, row in zip(vectors.index_to_key, matrix):
            stream.write(b"%b%b\n" % (str(key).encode(), format_values(row)))


def key_fault(key: str, width: int) -> str | None:
    """Say why `key` might not be read back from a row of `width` values, if it might not."""
    if "\n" in key or "\r" in key:
        return "it contains a line break"
    if "\t" in key or key != key.strip(" "):
        return "it contains a tab, or starts or ends with a space"
    if " " in key and (count_values(key) or swallows_values(key, width)):
        return "a number in it would be taken for a value"
    return None
