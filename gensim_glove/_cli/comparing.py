"""The command that trains every method and compares them."""

import argparse
from typing import Any

from gensim_glove import compare as comparing
from gensim_glove._cli import inputs
from gensim_glove._cli.options import add_basics, add_corpus, add_scoring


def add_compare(parser: argparse.ArgumentParser) -> None:
    examples = "compare wiki.txt", "compare wiki.txt --methods glove skip-gram ppmi-svd --json"
    add_basics(parser, *examples)
    add_corpus(parser, "text files, folders of them, or - for standard input")
    add_scoring(parser)
    methods = ", ".join(comparing.METHODS)
    parser.add_argument("--methods", nargs="+", default=argparse.SUPPRESS, metavar="NAME", help=f"some of {methods}")
    for name in "vector-size", "window", "min-count", "epochs", "workers", "seed":
        parser.add_argument(f"--{name}", type=int, default=argparse.SUPPRESS, metavar="N", help="for every method")


def compare(as_json: bool, **arguments: Any) -> None:
    sentences = inputs.NamedCorpus.take(arguments).sentences()
    table = comparing.compare(sentences, **arguments)
    print(table.to_json() if as_json else table)
