"""The vector formats, by suffix. To add one, write its module and give it a row here.

A module has `read(source)`; if its format is written, also `write(vectors, path)` and `key_fault(key, vector_size)`.
It may have `side_files(path)`, `check_folder(path)` if it writes a folder, `require_extra()` if it needs one, and
`check_words(vectors, path)` if it splits text itself.
The modules are imported on use, so that the command's help can list the formats at once.
"""

from importlib import import_module
from types import ModuleType
from typing import NamedTuple


class Format(NamedTuple):
    module_name: str
    meaning: str
    is_written: bool = True

    @property
    def module(self) -> ModuleType:
        return import_module(f"{__package__}.{self.module_name}")


FORMATS = {
    ".txt": Format("text_vectors", "GloVe text"),
    ".vec": Format("text_vectors", "word2vec text"),
    ".bin": Format("binary_vectors", "word2vec binary"),
    ".kv": Format("pickled_vectors", "gensim's KeyedVectors"),
    ".tsv": Format("projector", "TensorBoard's projector"),
    ".model2vec": Format("model2vec_folder", "a Model2Vec folder"),
    ".html": Format("page", "a page to explore them in"),
    ".model": Format("pickled_vectors", "a whole model", is_written=False),
}
VECTOR_SUFFIXES = tuple(suffix for suffix, row in FORMATS.items() if row.is_written)
