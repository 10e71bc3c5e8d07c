"""The commands that read vectors."""

import argparse
import logging
from collections.abc import Hashable
from typing import Any

from gensim.models import KeyedVectors

from gensim_glove import evaluate as evaluating
from gensim_glove._base.advice import advise
from gensim_glove._base.outputs import staging
from gensim_glove._base.text_table import printable
from gensim_glove._cli import options
from gensim_glove._formats.pickled_vectors import read_model
from gensim_glove._formats.vector_files import check_output, load_vectors
from gensim_glove._text.analysis import analyzer_for, lost_tokenizer
from gensim_glove._vectors.keyed import has_key, nearest

logger = logging.getLogger(__name__)


_READING = "limit", "member", "header", "encoding", "unicode_errors"


def add_similar(parser: argparse.ArgumentParser) -> None:
    options.add_basics(parser, "similar wiki.kv frog", "similar wiki.kv king woman --minus man")
    options.add_vectors(parser)
    parser.add_argument("positive", nargs="+", metavar="WORD", help="words to add")
    parser.add_argument("--minus", "--negative", nargs="+", default=[], metavar="WORD", help="words to subtract")
    options.add_topn(parser, 10)


def similar(path: str, positive: list[str], minus: list[str], topn: int, **reading: Any) -> None:
    vectors = load_vectors(path, **reading)
    added, subtracted = _keys(vectors, [positive, minus], path)
    for word, cosine in nearest(vectors, added, subtracted, topn):
        print(f"{printable(word)}\t{cosine:.4f}")


def add_evaluate(parser: argparse.ArgumentParser) -> None:
    examples = (
        "evaluate wiki.kv",
        "evaluate wiki.kv --pairs men.txt simlex999 --conll wikigold.conll --json",
        "evaluate wiki.kv --pairs ratings.csv --columns 1 2 relatedness",
    )
    options.add_basics(parser, *examples)
    options.add_vectors(parser)
    options.add_scoring(parser)
    parser.add_argument("--conll", "--ner", metavar="FILE", help="tagged entities to cross-validate a CRF on")
    parser.add_argument(
        "--columns",
        nargs="+",
        action="append",
        type=options.column_named,
        metavar="COLUMN",
        help="headings, or positions from 0: four for --questions, three for --pairs, two for --conll; may be repeated",
    )
    parser.add_argument("--test-encoding", default="utf-8-sig", metavar="NAME", help="of the test sets (default UTF-8)")
    options.add_table_format(parser, "--test-")
    parser.add_argument("--case-insensitive", action=argparse.BooleanOptionalAction, default=True, help="ignore case")


def evaluate(path: str, as_json: bool, **arguments: Any) -> None:
    reading = {name: arguments.pop(name) for name in _READING if name in arguments}
    of_tests = {name: arguments.pop(f"test_{name}") for name in ("encoding", "delimiter", "header")}
    report = evaluating.evaluate(load_vectors(path, **reading), **of_tests, **arguments)
    print(report.to_json() if as_json else report)


def add_plot(parser: argparse.ArgumentParser) -> None:
    options.add_basics(
        parser,
        "plot wiki.kv --neighbors frog -o frog.png",
        "plot wiki.kv --pair man woman --pair king queen --pair slow slower slowest -o pairs.svg",
        "plot wiki.model --loss -o loss.pdf",
    )
    options.add_vectors(parser)
    options.add_output(parser, "a .png, .svg or .pdf file")
    kind = parser.add_mutually_exclusive_group(required=True)
    kind.add_argument("--neighbors", metavar="WORD", help="a word and the words nearest to it")
    kind.add_argument(
        "--pair", dest="pairs", nargs="+", action="append", metavar="WORD", help="words to join; repeat it"
    )
    kind.add_argument("--loss", action="store_true", help="the loss of each epoch, from a .model")
    options.add_topn(parser, 20, "neighbours to draw")


def plot(
    path: str, output: str, neighbors: str | None, pairs: list[list[str]], loss: bool, topn: int, **reading: Any
) -> None:
    from gensim_glove import plot as plotting  # Without the extra, it says what to install.

    from matplotlib.figure import Figure  # isort: skip

    check_output(output, (".png", ".svg", ".pdf"))
    figure = Figure(figsize=(8, 6), dpi=150, layout="constrained")
    if loss:
        plotting.plot_loss(_losses(path, reading["member"]), ax=figure.subplots())
    elif neighbors is None:
        vectors = load_vectors(path, **reading)
        plotting.plot_pairs(vectors, _keys(vectors, pairs, path), ax=figure.subplots())
    else:
        vectors = load_vectors(path, **reading)
        plotting.plot_neighbors(vectors, _keys(vectors, [[neighbors]], path)[0][0], topn=topn, ax=figure.subplots())
    with staging(output) as staged:
        figure.savefig(staged)


def _keys(vectors: KeyedVectors, groups: list[list[str]], path: str) -> list[list[Hashable]]:
    """What typed words stand for. A number, a tuple or a word with control characters is typed as it is printed."""
    others = {printable(key): key for key in vectors.index_to_key if not (isinstance(key, str) and key.isprintable())}
    keys = {word: _key(vectors, word, others) for words in groups for word in words}
    if unknown := [word for word, key in keys.items() if key is None]:
        raise KeyError(f"{path} has no vector for {', '.join(map(repr, unknown))}. Check the spelling and case.")
    if spelled := [word for word, key in keys.items() if key not in vectors.key_to_index and word not in others]:
        advise(f"Not in the vocabulary, and placed by spelling alone: {', '.join(map(repr, spelled))}.")
    return [[keys[word] for word in words] for words in groups]


def _key(vectors: KeyedVectors, typed: str, others: dict[str, Hashable]) -> Hashable | None:
    """As it is typed, or else as training would have written it."""
    if typed in vectors.key_to_index or typed in others:
        return typed if typed in vectors.key_to_index else others[typed]
    analyzer = analyzer_for(vectors)
    tokens = [typed] if analyzer.tokenizer is lost_tokenizer else analyzer(typed)
    key = tokens[0] if len(tokens) == 1 else "_".join(map(str, tokens))
    if key in vectors.key_to_index:
        logger.info("taking %r for the key %r", typed, key)
    return key if key and has_key(vectors, key) else None


def _losses(path: str, member: str | None) -> list[float]:
    saved = read_model(path, member)
    if not hasattr(saved, "loss_history"):
        raise ValueError(f"{path} holds vectors alone, without their loss. Train with -o NAME.model.")
    return saved.loss_history
