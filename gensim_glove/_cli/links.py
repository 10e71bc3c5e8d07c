"""The commands that read edges and ratings."""

import argparse
import logging
import sys
from typing import Any

from gensim_glove._base.streams import Pipe
from gensim_glove._cli import options
from gensim_glove._cli.inputs import STDIN
from gensim_glove._cli.training import MODEL_SUFFIXES, key_checks, save_model, take_page_options
from gensim_glove._formats.vector_files import check_output, save_vectors
from gensim_glove._model.cooccurrence import Cooccurrence
from gensim_glove._model.glove import GloVe
from gensim_glove._settings import SETTINGS
from gensim_glove._tables.columns import Column
from gensim_glove.graphs import node_vectors

logger = logging.getLogger(__name__)


_SHARED = "vector_size", "epochs", "seed", "alpha", "workers", "memory", "temp_dir", "checkpoint"


def add_graph(parser: argparse.ArgumentParser) -> None:
    options.add_basics(
        parser,
        "graph friends.edges -o people.kv",
        "graph flights.csv --source-column origin --target-column dest --weight-column seats --directed -o ports.kv",
    )
    _add_table(parser, "EDGES", "two nodes and perhaps a weight on each line")
    _add_column(parser, "source", "where an edge starts")
    _add_column(parser, "target", "where it ends")
    weights = parser.add_mutually_exclusive_group()
    _add_column(weights, "weight", "its weight; by default one called weight, or the third if there is no header")
    weights.add_argument("--unweighted", action="store_true", help="ignore any weights")
    parser.add_argument("--directed", action="store_true", help="follow edges only from source to target")
    options.add_setting(parser, "window", "Most steps of a walk.")
    _add_training(parser)


def graph(path: str, output: str, weight: Column | None, unweighted: bool, **arguments: Any) -> None:
    check_output(output)
    page = take_page_options(arguments, output, arguments["encoding"])
    if unweighted or weight is not None:
        arguments["weight"] = weight
    vectors = node_vectors(_table(path), **arguments)
    save_vectors(vectors, output, **page)
    logger.info("wrote the vectors of %i nodes to %s", len(vectors), output)


def add_items(parser: argparse.ArgumentParser) -> None:
    options.add_basics(
        parser,
        "items orders.csv --user-column order --item-column product -o products.kv",
        "items ratings.tsv --user-column 0 --item-column 1 --value-column 2 --min-count 5 -o films.model",
    )
    _add_table(parser, "TABLE", "a row for each purchase or rating")
    _add_column(parser, "user", "the user or basket", required=True)
    _add_column(parser, "item", "the item", required=True)
    _add_column(parser, "value", "a rating or quantity; without it, each item of a user counts once")
    parser.add_argument("--no-normalize", dest="normalize", action="store_false", help="let heavy users count for more")
    meaning = "pair a random sample of so many of a heavy user's items (default: by the other users)"
    parser.add_argument("--max-items", type=options.positive, metavar="N", help=meaning)
    options.add_setting(parser, "min_count", "Drop items that have fewer users.")
    _add_training(parser)


def items(path: str, output: str, normalize: bool, **arguments: Any) -> None:
    check_output(output, MODEL_SUFFIXES)
    page = take_page_options(arguments, output, arguments["encoding"])
    reading = {name: arguments.pop(name) for name in ("user", "item", "value", "max_items", "delimiter", "header")}
    reading |= {name: arguments[name] for name in ("encoding", "memory", "temp_dir") if name in arguments}
    counts = Cooccurrence.from_interactions(_table(path), normalize=normalize, **reading)
    if not counts.nnz:
        raise ValueError(f"No user in {path} has two items, so there is nothing to learn. Check --user-column.")
    save_model(GloVe(cooccurrence=counts, callbacks=key_checks(output, False, page), **arguments), output, **page)


def _add_table(parser: argparse.ArgumentParser, name: str, meaning: str) -> None:
    parser.add_argument("path", metavar=name, help=f"{meaning}: a file or folder, or - for standard input")
    options.add_table_format(parser)
    options.add_output(parser, "its suffix picks the format, as for train")


def _add_column(parser: Any, name: str, meaning: str, **more: Any) -> None:
    meaning = f"the column (its name, or number from 0) with {meaning}"
    parser.add_argument(f"--{name}-column", dest=name, type=options.column_named, metavar="NAME", help=meaning, **more)


def _add_training(parser: argparse.ArgumentParser) -> None:
    for name in _SHARED:
        options.add_setting(parser, name, SETTINGS[name].meaning)
    parser.add_argument("--progress", action=argparse.BooleanOptionalAction, help="show bars (default: in a terminal)")
    options.add_page(parser)


def _table(path: str) -> str | Pipe:
    return Pipe("Standard input", lambda: sys.stdin.buffer, is_kept=False) if path == STDIN else path
