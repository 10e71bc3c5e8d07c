"""GloVe word vectors for gensim: change ``Word2Vec(...)`` to ``GloVe(...)``, and ``Doc2Vec`` to ``DocGloVe``."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gensim_glove._documents.model import DocGloVe
    from gensim_glove._formats.vector_files import load_vectors, save_vectors
    from gensim_glove._model.cooccurrence import Cooccurrence
    from gensim_glove._model.glove import GloVe
    from gensim_glove._subwords.conversion import with_subwords
    from gensim_glove._text.documents import Documents
    from gensim_glove._text.words import tokenize

__version__ = "0.4.0"
__all__ = [
    "Cooccurrence",
    "DocGloVe",
    "Documents",
    "GloVe",
    "load_vectors",
    "save_vectors",
    "tokenize",
    "with_subwords",
]

# Importing gensim takes a second, which `gensim-glove --help` should not pay.
_HOMES = {
    "Cooccurrence": "_model.cooccurrence",
    "DocGloVe": "_documents.model",
    "Documents": "_text.documents",
    "GloVe": "_model.glove",
    "load_vectors": "_formats.vector_files",
    "save_vectors": "_formats.vector_files",
    "tokenize": "_text.words",
    "with_subwords": "_subwords.conversion",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
