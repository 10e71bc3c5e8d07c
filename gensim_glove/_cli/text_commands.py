"""The options of the commands that read text."""

import argparse
from typing import Any

from gensim_glove._cli.common_options import FORMAT_LIST, add_command, add_output
from gensim_glove._cli.model_options import add_model_options
from gensim_glove._cli.vector_commands import add_fasttext, add_page, add_scoring


def add_train(commands: Any) -> None:
    parser = add_command(
        commands,
        "training:train",
        "train vectors on text or on saved counts",
        "train wiki.txt.gz -o wiki.kv",
        "train books/ --tokenize --vector-size 300 -o books.txt",
        "train talks.csv --text-column body --phrases -o talks.kv",
        "train wiki.txt --subwords -o wiki.kv",
        "train wiki.counts --paper --x-max 10 --epochs 15 -o wiki.model",
        "train notes.txt --pretrained glove.6B.100d.txt -o notes.vec",
        "train old.model new.txt -o new.model",
    )
    _add_corpus(parser, "text files, folders of them, - for standard input, or saved counts; a .model first is updated")
    add_output(parser, f"its suffix picks the format: {FORMAT_LIST}")
    add_fasttext(parser)
    add_page(parser)
    add_model_options(parser, training=True)


def add_count(commands: Any) -> None:
    parser = add_command(
        commands,
        "training:count",
        "count co-occurrences once, to train on many times",
        "count wiki.txt.gz -o wiki.counts",
        "count 2025.counts 2026.counts -o both.counts",
    )
    _add_corpus(parser, "text files, folders of them, - for standard input, or saved counts to add up")
    add_output(parser, "the file of counts")
    add_model_options(parser, training=False)


def add_compare(commands: Any) -> None:
    summary = "train GloVe, Word2Vec, FastText and count-based methods, and print quality and seconds"
    examples = "compare wiki.txt", "compare wiki.txt --methods glove skip-gram ppmi-svd --json"
    parser = add_command(commands, "comparing:compare", summary, *examples)
    _add_corpus(parser, "text files, folders of them, or - for standard input")
    add_scoring(parser)
    methods = (
        "glove, glove-paper, cbow, skip-gram, svd, svd-s, svd-l, ppmi-svd, hal, coals, lsa, glove-subwords, fasttext"
    )
    parser.add_argument("--methods", nargs="+", default=argparse.SUPPRESS, metavar="NAME", help=f"some of {methods}")
    for name in "vector-size", "window", "min-count", "epochs", "workers", "seed":
        parser.add_argument(f"--{name}", type=int, default=argparse.SUPPRESS, metavar="N", help="for every method")


def _add_corpus(parser: argparse.ArgumentParser, meaning: str) -> None:
    meaning += "; a sentence a line, may be compressed or in a zip or tar archive"
    parser.add_argument("corpus", nargs="+", metavar="CORPUS", help=meaning)
    parser.add_argument("--tokenize", action="store_true", help="for raw prose: split it into lower-case words")
    parser.add_argument(
        "--text-column",
        action="append",
        metavar="NAME",
        help="tokenise this column of a table (without a header, its number from 0); repeat it to join several",
    )
    parser.add_argument("--phrases", action="store_true", help="join frequent pairs of words, as in new_york")
