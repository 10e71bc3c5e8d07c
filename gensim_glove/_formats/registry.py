"""The vector formats, by suffix. To add one, write its module and give it a row here.

A module has `read(source)`; if its format is written, also `write(vectors, path)` and `key_fault(key, vector_size)`.
They are imported on use, so that the command's help can list the formats at once.
"""

from importlib import import_module
from types import ModuleType
from typing import NamedTuple


class Format(NamedTuple):
    module_name: str
    meaning: str
    is_written: bool = True
    has_side_files: bool = False  # Then its module lists them with `side_files(path)`.
    is_folder: bool = False  # Then its module has `check_folder(path)` too.
    needs_extra: bool = False  # Then its module has `require_extra()`, which raises if that is not installed.

    @property
    def module(self) -> ModuleType:
        return import_module(f"{__package__}.{self.module_name}")


FORMATS = {
    ".txt": Format("text_vectors", "GloVe text"),
    ".vec": Format("text_vectors", "word2vec text"),
    ".bin": Format("binary_vectors", "word2vec binary"),
    ".kv": Format("pickled_vectors", "gensim's KeyedVectors"),
    ".tsv": Format("projector", "TensorBoard's projector", has_side_files=True),
    ".model2vec": Format("model2vec_folder", "a Model2Vec folder", has_side_files=True, is_folder=True),
    ".html": Format("page", "a page to explore them in", needs_extra=True),
    ".model": Format("pickled_vectors", "a whole model", is_written=False),
}
VECTOR_SUFFIXES = tuple(suffix for suffix, row in FORMATS.items() if row.is_written)
