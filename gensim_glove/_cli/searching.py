"""The commands that make a model of documents and search it."""

import logging
from typing import Any

from gensim_glove._base.advice import advise
from gensim_glove._base.pickles import load_saved
from gensim_glove._base.text_table import printable
from gensim_glove._cli import inputs
from gensim_glove._cli.training import load_pretrained
from gensim_glove._documents.model import DocGloVe, words_by_spelling
from gensim_glove._formats.vector_files import check_output

logger = logging.getLogger(__name__)


def index(output: str, id_column: str | None, **arguments: Any) -> None:
    check_output(output, [".model"])
    text = inputs.Text.take(arguments := arguments | {"tokenize": True})
    load_pretrained(arguments)
    model = DocGloVe(text.documents(id_column), **arguments)
    model.save(output)
    if (n_tags := len(set(model._collection.rows.tolist()))) < model.corpus_count:
        advise(f"{model.corpus_count} rows have only {n_tags} different ids. Rows with one id are found as one.")
    logger.info("wrote %i documents to %s", model.corpus_count, output)


def search(path: str, query: list[str], topn: int) -> None:
    model, text = _load(path), " ".join(query)
    if not (results := model.search(text, topn)):
        advise(f"No document has a word of {text!r}.")
    elif spelled := words_by_spelling(model, text):
        advise(f"No document has {', '.join(map(repr, spelled))}. Such words count by their spelling alone.")
    for tag, score in results:
        _print_row(tag, f"{score:.2f}", model.preview(tag))


def duplicates(path: str, threshold: float) -> None:
    for first, second, cosine in _load(path).near_duplicates(threshold):
        _print_row(first, second, f"{cosine:.4f}")


def _load(path: str) -> DocGloVe:
    if not isinstance(model := load_saved(path), DocGloVe):
        raise ValueError(f"{path} holds a {type(model).__name__}, not documents. Make a model with gensim-glove index.")
    return model


def _print_row(*cells: object) -> None:
    print(*map(printable, cells), sep="\t")
