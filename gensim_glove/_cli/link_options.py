"""The options of the commands that read edges and ratings."""

import argparse
from typing import Any

from gensim_glove._cli.common_options import add_command, add_output, column_named
from gensim_glove._cli.model_options import add_setting
from gensim_glove._cli.vector_commands import add_page
from gensim_glove._settings import SETTINGS

_SHARED = "vector_size", "epochs", "seed", "alpha", "workers", "memory", "temp_dir", "checkpoint"


def add_graph(commands: Any) -> None:
    parser = add_command(
        commands,
        "links:graph",
        "give each node of a graph a vector, from a list of its edges",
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
    add_setting(parser, "window", "Most steps of a walk.")
    _add_training(parser, *_SHARED)


def add_items(commands: Any) -> None:
    parser = add_command(
        commands,
        "links:items",
        "give each item a vector, from a table of users' purchases or ratings",
        "items orders.csv --user-column order --item-column product -o products.kv",
        "items ratings.tsv --user-column 0 --item-column 1 --value-column 2 --min-count 5 -o films.model",
    )
    _add_table(parser, "TABLE", "a row for each purchase or rating")
    _add_column(parser, "user", "the user or basket", required=True)
    _add_column(parser, "item", "the item", required=True)
    _add_column(parser, "value", "a rating or quantity; without it, each item of a user counts once")
    parser.add_argument("--no-normalize", dest="normalize", action="store_false", help="let heavy users count for more")
    add_setting(parser, "min_count", "Drop items that have fewer users.")
    _add_training(parser, *_SHARED)


def _add_table(parser: argparse.ArgumentParser, name: str, meaning: str) -> None:
    parser.add_argument("path", metavar=name, help=f"{meaning}: text, CSV, JSONL or Parquet, or - for standard input")
    add_output(parser, "its suffix picks the format, as for train")


def _add_column(parser: Any, name: str, meaning: str, required: bool = False) -> None:
    meaning = f"the column (its name, or number from 0) with {meaning}"
    parser.add_argument(f"--{name}-column", type=column_named, required=required, metavar="NAME", help=meaning)


def _add_training(parser: argparse.ArgumentParser, *names: str) -> None:
    for name in names:
        add_setting(parser, name, SETTINGS[name].meaning)
    parser.add_argument("--progress", action=argparse.BooleanOptionalAction, help="show bars (default: in a terminal)")
    add_page(parser)
