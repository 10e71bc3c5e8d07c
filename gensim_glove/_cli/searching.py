"""The commands that make a model of documents and search it."""

import argparse
import logging
from typing import Any

from gensim_glove._base.advice import advise
from gensim_glove._base.pickles import load_saved
from gensim_glove._base.text_table import printable
from gensim_glove._cli import inputs
from gensim_glove._cli.options import add_basics, add_output, add_settings, positive
from gensim_glove._cli.training import load_pretrained
from gensim_glove._documents.model import DocGloVe, words_by_spelling
from gensim_glove._formats.vector_files import check_output
from gensim_glove._settings import SETTINGS, Group

logger = logging.getLogger(__name__)


_MODEL = "what index or DocGloVe.save wrote"
_OWN_DEFAULTS = {
    "window": "Default: 100.",
    "epochs": "Default: 3.",
    "min_count": "Default: 3, or 1 for under 10,000 words.",
}


def add_index(parser: argparse.ArgumentParser) -> None:
    add_basics(
        parser,
        "index tickets.csv --text-column subject --text-column body --id-column id -o tickets.model",
        "index notes/ --id-column file -o notes.model",
    )
    meaning = "tables, a text file with a document a line, folders with a document a file, or - for standard input"
    parser.add_argument("corpus", nargs="+", metavar="DOCUMENTS", help=meaning)
    meaning = "the column of text (without a header, its number from 0); repeat it to join several (default: text)"
    parser.add_argument("--text-column", action="append", metavar="NAME", help=meaning)
    meaning = "the column that names the rows, or 'file' for files (default: number them from 0)"
    parser.add_argument("--id-column", metavar="NAME", help=meaning)
    parser.add_argument("--phrases", action="store_true", help="join frequent pairs of words, as in new_york")
    meaning = "first words of each document to keep, for search to print (default 12)"
    parser.add_argument("--preview-words", type=int, default=12, metavar="N", help=meaning)
    add_output(parser, "the .model file")
    meanings = {name: f"{SETTINGS[name].meaning} {default}" for name, default in _OWN_DEFAULTS.items()}
    add_settings(parser, [group for group in Group if group is not Group.IGNORED], meanings)


def index(output: str, id_column: str | None, **arguments: Any) -> None:
    check_output(output, [".model"])
    text = inputs.NamedCorpus.take(arguments := arguments | {"tokenize": True})
    load_pretrained(arguments)
    model = DocGloVe(text.documents(id_column), **arguments)
    model.save(output)
    if (n_tags := len(set(model._collection.rows.tolist()))) < model.corpus_count:
        advise(f"{model.corpus_count} rows have only {n_tags} different ids. Rows with one id are found as one.")
    logger.info("wrote %i documents to %s", model.corpus_count, output)


def add_search(parser: argparse.ArgumentParser) -> None:
    add_basics(parser, 'search tickets.model "lost my card"', reads_text=False)
    parser.add_argument("path", metavar="MODEL", help=_MODEL)
    parser.add_argument("query", nargs="+", metavar="QUERY", help="any text")
    parser.add_argument("-n", "--topn", type=positive, default=10, metavar="N", help="how many to print (default 10)")


def search(path: str, query: list[str], topn: int) -> None:
    model, text = _load(path), " ".join(query)
    if not (results := model.search(text, topn)):
        advise(f"No document has a word of {text!r}.")
    elif spelled := words_by_spelling(model, text):
        advise(f"No document has {', '.join(map(repr, spelled))}. Such words count by their spelling alone.")
    for tag, score in results:
        _print_row(tag, f"{score:.2f}", model.preview(tag))


def add_duplicates(parser: argparse.ArgumentParser) -> None:
    add_basics(parser, "duplicates tickets.model", reads_text=False)
    parser.add_argument("path", metavar="MODEL", help=_MODEL)
    parser.add_argument("--threshold", type=float, default=0.98, metavar="X", help="the least cosine (default 0.98)")


def duplicates(path: str, threshold: float) -> None:
    for first, second, cosine in _load(path).near_duplicates(threshold):
        _print_row(first, second, f"{cosine:.4f}")


def _load(path: str) -> DocGloVe:
    if not isinstance(model := load_saved(path), DocGloVe):
        raise ValueError(f"{path} holds a {type(model).__name__}, not documents. Make a model with gensim-glove index.")
    return model


def _print_row(*cells: object) -> None:
    print(*map(printable, cells), sep="\t")
