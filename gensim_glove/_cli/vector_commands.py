"""The options of the commands that read vectors."""

import argparse
from typing import Any

from gensim_glove._cli.common_options import FORMAT_LIST, add_command, add_output, positive
from gensim_glove._settings import describe

_VECTORS = f"{FORMAT_LIST}; may be compressed or zipped"


def add_similar(commands: Any) -> None:
    summary = "print a word's neighbours, or solve an analogy"
    parser = add_command(
        commands, "using:similar", summary, "similar wiki.kv frog", "similar wiki.kv king woman --minus man"
    )
    _add_vectors(parser)
    parser.add_argument("positive", nargs="+", metavar="WORD", help="words to add")
    parser.add_argument("--minus", "--negative", nargs="+", default=[], metavar="WORD", help="words to subtract")
    parser.add_argument("-n", "--topn", type=positive, default=10, metavar="N", help="how many to print (default 10)")


def add_convert(commands: Any) -> None:
    parser = add_command(
        commands,
        "converting:convert",
        "rewrite vectors or counts in another format",
        "convert glove.6B.zip --member glove.6B.100d.txt -o glove.kv",
        "convert glove.6B.100d.txt --subwords --fasttext -o glove.bin",
        "convert films.kv --names films.csv id title -o films.html",
        "convert vectors.bin --vocab vocab.txt --gradsq gradsq.bin -o run.model",
        "convert cooccurrence.bin --vocab vocab.txt -o wiki.counts",
        "convert wiki.counts --vocab vocab.txt -o cooccurrence.bin",
    )
    _add_vectors(parser, f"{_VECTORS}; or, with --vocab, counts or Stanford's vectors.bin")
    output = parser.add_mutually_exclusive_group(required=True)
    output.add_argument("target", nargs="?", metavar="OUT", help="its suffix picks the format")
    output.add_argument("-o", "--output", metavar="OUT", help="the same as OUT")
    parser.add_argument(
        "--vocab", metavar="FILE", help="Stanford's vocab.txt: read with its files, written from counts"
    )
    parser.add_argument("--gradsq", metavar="FILE", help="Stanford's gradsq.bin, to keep in a .model")
    section = parser.add_argument_group("subwords", "Any of these fits character n-grams to the vectors.")
    section.add_argument("--subwords", action="store_true", help="give unseen words vectors from their spelling")
    section.add_argument("--keep-known", action="store_true", help="leave the known words as they are")
    for name in "min_n", "max_n", "bucket":
        section.add_argument(f"--{name.replace('_', '-')}", type=int, metavar="N", help=describe(name))
    add_fasttext(parser)
    add_page(parser)


def add_fasttext(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--fasttext", action="store_true", help="write a .bin in fastText's format, with subwords")


def add_page(parser: argparse.ArgumentParser) -> None:
    section = parser.add_argument_group("an .html page")
    section.add_argument(
        "--names",
        nargs=3,
        metavar=("TABLE", "KEY", "NAME"),
        help="show names for keys: a table, and the headings of its two columns (or their numbers from 0)",
    )
    section.add_argument("--page-words", type=positive, metavar="N", help="words to hold (default: what fits in 5 MB)")


def add_evaluate(commands: Any) -> None:
    summary = "score vectors on analogies, word similarity and named entities"
    examples = (
        "evaluate wiki.kv",
        "evaluate wiki.kv --pairs men.txt simlex999 --conll wikigold.conll --json",
        "evaluate wiki.kv --pairs ratings.csv --columns 1 2 relatedness",
    )
    parser = add_command(commands, "using:evaluate", summary, *examples)
    _add_vectors(parser)
    add_scoring(parser)
    parser.add_argument("--conll", "--ner", metavar="FILE", help="tagged entities to cross-validate a CRF on")
    parser.add_argument(
        "--columns",
        nargs="+",
        action="append",
        type=lambda column: int(column) if column.isdecimal() else column,
        metavar="COLUMN",
        help="headings, or positions from 0: four for --questions, three for --pairs, two for --conll; may be repeated",
    )
    parser.add_argument("--test-encoding", default="utf-8-sig", metavar="NAME", help="of the test sets (default UTF-8)")
    parser.add_argument("--case-insensitive", action=argparse.BooleanOptionalAction, default=True, help="ignore case")


def add_plot(commands: Any) -> None:
    parser = add_command(
        commands,
        "using:plot",
        "draw a neighbourhood, pairs joined by arrows, or the loss",
        "plot wiki.kv --neighbors frog -o frog.png",
        "plot wiki.kv --pair man woman --pair king queen --pair slow slower slowest -o pairs.svg",
        "plot wiki.model --loss -o loss.pdf",
    )
    _add_vectors(parser)
    add_output(parser, "a .png, .svg or .pdf file")
    kind = parser.add_mutually_exclusive_group(required=True)
    kind.add_argument("--neighbors", metavar="WORD", help="a word and the words nearest to it")
    kind.add_argument(
        "--pair", dest="pairs", nargs="+", action="append", metavar="WORD", help="words to join; repeat it"
    )
    kind.add_argument("--loss", action="store_true", help="the loss of each epoch, from a .model")
    parser.add_argument("-n", "--topn", type=positive, default=20, metavar="N", help="neighbours to draw (default 20)")


def add_scoring(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--questions", metavar="FILE", help="analogies (default: Google's)")
    parser.add_argument(
        "--pairs", nargs="+", action="extend", metavar="FILE", help="word pairs (default: gensim's sets)"
    )
    parser.add_argument("--restrict-vocab", type=positive, default=300_000, metavar="N", help="use the first N words")
    parser.add_argument("--json", dest="as_json", action="store_true", help="print JSON, not a table")


def _add_vectors(parser: argparse.ArgumentParser, meaning: str = _VECTORS) -> None:
    parser.add_argument("path", metavar="VECTORS", help=meaning)
    parser.add_argument("--limit", type=positive, metavar="N", help="read only the first N vectors")
    parser.add_argument("--member", metavar="NAME", help="the file to read from a zip archive")
    parser.add_argument(
        "--unicode-errors",
        default=argparse.SUPPRESS,
        metavar="HOW",
        help="replace or ignore the bytes of a key that do not decode (default strict: stop)",
    )
    parser.add_argument("--header", action=argparse.BooleanOptionalAction, help="whether the text starts with its size")
