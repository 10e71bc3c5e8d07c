"""The commands that make a model of documents, keep it up to date, and search it."""

import argparse
import json
import logging
import os
from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from gensim_glove._base.advice import advise
from gensim_glove._base.files import expand_home, format_suffix, reading_text
from gensim_glove._base.locks import holding
from gensim_glove._base.pickles import load_saved
from gensim_glove._base.text_table import as_cell
from gensim_glove._cli import inputs
from gensim_glove._cli.options import add_basics, add_output, add_settings, add_text_column, add_tokenizer, add_topn
from gensim_glove._cli.training import load_pretrained
from gensim_glove._documents.model import DocGloVe
from gensim_glove._formats.vector_files import check_output
from gensim_glove._settings import SETTINGS, Group
from gensim_glove._text.documents import Documents
from gensim_glove._vectors.keyed import nearest

logger = logging.getLogger(__name__)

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
    _add_documents(parser)
    add_tokenizer(parser)
    parser.add_argument("--phrases", action="store_true", help="join frequent pairs of words, as in new_york")
    meaning = "first words of each document to keep, for search to print (default 12)"
    parser.add_argument("--preview-words", type=int, default=12, metavar="N", help=meaning)
    meaning = "whose inflections search knows: one of Snowball's, or none (default english)"
    parser.add_argument("--language", default="english", type=str.lower, metavar="NAME", help=meaning)
    add_output(parser, "the .model file")
    meanings = {name: f"{SETTINGS[name].meaning} {default}" for name, default in _OWN_DEFAULTS.items()}
    add_settings(parser, [group for group in Group if group is not Group.IGNORED], meanings)


def index(output: str, id_column: str | None, language: str, **arguments: Any) -> None:
    check_output(output, [".model"])
    if models := [name for name in arguments["corpus"] if format_suffix(name) == ".model"]:
        raise ValueError(f"{models[0]} is a model. To put more documents into it, use gensim-glove add.")
    documents = _read(arguments, id_column)
    load_pretrained(arguments)
    model = DocGloVe(documents, language=None if language == "none" else language, **arguments)
    model.save(output)
    logger.info("wrote %i documents to %s", model.corpus_count, output)


def add_add(parser: argparse.ArgumentParser) -> None:
    add_basics(parser, "add tickets.model corrected.csv --text-column body --id-column id --replace")
    _add_model(parser)
    _add_documents(parser)
    parser.add_argument("--replace", action="store_true", help="give a known id the new text, in place of an error")


def add(path: str, id_column: str | None, replace: bool, **arguments: Any) -> None:
    documents = _read(arguments, id_column)
    with _changing(path) as model:
        if id_column is not None:
            documents.labels = _as_tags(documents.labels, model)
        elif replace or model._collection.has_ids:
            raise ValueError("These documents need ids. Name their column with --id-column.")
        tags = (model.update_documents if replace else model.add_documents)(documents)
    logger.info("wrote %i documents to %s", len(tags), path)


def add_remove(parser: argparse.ArgumentParser) -> None:
    add_basics(parser, "remove tickets.model T-1 T-7", "remove tickets.model --ids closed.txt", reads_text=False)
    _add_model(parser)
    _add_words(parser, "names", "ID", "of a document")
    parser.add_argument("--ids", metavar="FILE", help="a file with an id a line")


def remove(path: str, names: list[str], ids: str | None) -> None:
    if not names and ids is None:
        raise ValueError("Give the ids to remove, or a file of them as --ids.")
    with _changing(path) as model:
        model.remove_documents(tags := _as_tags([*names, *_lines_of(ids)], model))
    logger.info("removed %i documents from %s", len(set(tags)), path)


def add_search(parser: argparse.ArgumentParser) -> None:
    examples = 'search tickets.model "lost my card" --among open.txt', "search tickets.model --like T-1 --json"
    add_basics(parser, *examples, reads_text=False)
    _add_model(parser, prints=True)
    _add_words(parser, "query", "QUERY", "any text")
    parser.add_argument("--queries", metavar="FILE", help="a file with a query a line, which results start with")
    parser.add_argument("--like", metavar="ID", help="find the documents nearest to this one, by their cosine")
    parser.add_argument("--among", metavar="FILE", help="a file with an id a line; only those are results")
    add_topn(parser, 10)


def search(
    path: str, query: list[str], queries: str | None, like: str | None, among: str | None, topn: int, as_json: bool
) -> None:
    if sum(map(bool, (query, queries, like))) != 1:
        raise ValueError("Give just one of a query, --queries and --like.")
    model = _load(path)
    tags = None if among is None else set(_as_tags(_lines_of(among), model))
    if unknown := sorted(str(tag) for tag in tags or () if tag not in model._collection):
        advise(f"{path} lacks {len(unknown)} of the ids in {among}, such as {unknown[0]!r}.")
    for text in _lines_of(queries) if queries else [like or " ".join(query)]:
        if not (results := _like(model, text, tags)[:topn] if like else model.search(text, topn, among=tags)):
            advise(f"No document fits {text!r}.")
        for tag, score in results:
            row = {"id": tag, "score": score, "text": model.preview(tag)}
            _print({"query": text} | row if queries else row, as_json, decimals=2)


def add_duplicates(parser: argparse.ArgumentParser) -> None:
    add_basics(parser, "duplicates tickets.model --groups", reads_text=False)
    _add_model(parser, prints=True)
    meaning = "the least similarity of their words, where 1 is for copies (default 0.95, or 1 for --groups)"
    parser.add_argument("--threshold", type=float, default=argparse.SUPPRESS, metavar="X", help=meaning)
    meaning = "print the id of its group's first, its own id and its first words for each document in a group"
    parser.add_argument("--groups", action="store_true", help=meaning)


def duplicates(path: str, groups: bool, as_json: bool, **threshold: float) -> None:
    model = _load(path)
    if groups:
        for group in model.duplicate_groups(**threshold):
            for tag in group:
                _print({"group": group[0], "id": tag, "text": model.preview(tag)}, as_json)
    else:
        for first, second, similarity in model.near_duplicates(**threshold):
            _print({"first": first, "second": second, "similarity": similarity}, as_json)


def _add_model(parser: argparse.ArgumentParser, prints: bool = False) -> None:
    parser.add_argument("path", metavar="MODEL", help="what index or DocGloVe.save wrote")
    if prints:
        parser.add_argument("--json", dest="as_json", action="store_true", help="print JSON lines, not a table")


def _add_words(parser: argparse.ArgumentParser, name: str, metavar: str, meaning: str) -> None:
    """With ``nargs="*"``, argparse would refuse those that come after an option."""
    parser.add_argument(name, nargs="+", default=[], metavar=metavar, help=meaning).required = False


def _add_documents(parser: argparse.ArgumentParser) -> None:
    meaning = "tables, a text file with a document a line, folders with a document a file, or - for standard input"
    parser.add_argument("corpus", nargs="+", metavar="DOCUMENTS", help=meaning)
    add_text_column(parser)
    meaning = "the column that names the rows, or 'file' for files (default: number them from 0)"
    parser.add_argument("--id-column", metavar="NAME", help=meaning)


def _read(arguments: dict[str, Any], id_column: str | None) -> Documents:
    """Takes the options of the reading out of `arguments`."""
    documents = inputs.NamedCorpus.take(arguments).documents(id_column)
    if id_column is not None and (n_ids := len(set(map(str, documents.labels)))) < len(documents.labels):
        advise(f"{len(documents.labels)} rows have only {n_ids} different ids. Rows with one id are found as one.")
    return documents


def _load(path: str) -> DocGloVe:
    if not isinstance(model := load_saved(path), DocGloVe):
        raise ValueError(f"{path} holds a {type(model).__name__}, not documents. Make a model with gensim-glove index.")
    return model


@contextmanager
def _changing(path: str) -> Iterator[DocGloVe]:
    """Without the lock, the later of two commands would undo the other."""
    lock = Path(f"{os.path.realpath(expand_home(path), strict=True)}.lock")
    with holding(lock, f"Another command is changing {path}. Try again when it has ended."):
        yield (model := _load(path))
        model.save(path)


def _like(model: DocGloVe, name: str, among: set[Hashable] | None) -> list[tuple[Hashable, float]]:
    (row,) = model._collection.rows_of(tags := _as_tags([name], model))
    found = nearest(model.dv, tags, [], len(model.dv)) if model.dv.vectors[row].any() else []
    return [(tag, cosine) for tag, cosine in found if tag in model._collection and (among is None or tag in among)]


def _as_tags(names: Iterable[Any], model: DocGloVe) -> list[Any]:
    """A shell has only strings, but the model's tags may be numbers."""
    tags = {str(tag): tag for tag in model.dv.index_to_key}
    return [tags.get(str(name), name) for name in names]


def _lines_of(path: str | None) -> Iterator[str]:
    if path is not None:
        with reading_text(path) as lines:
            yield from filter(None, map(str.strip, lines))


def _print(row: dict[str, Any], as_json: bool, decimals: int = 4) -> None:
    cells = (f"{cell:.{decimals}f}" if isinstance(cell, float) else as_cell(cell) for cell in row.values())
    print(json.dumps(row) if as_json else "\t".join(cells))
