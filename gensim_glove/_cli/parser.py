"""The commands and their options. Each names its handler as "module:function"; the options are its arguments."""

import argparse
from typing import Any, NoReturn

from gensim_glove import __version__
from gensim_glove._cli.model_options import add_model_options
from gensim_glove._formats.registry import FORMATS
from gensim_glove._stanford.flags import TOOLS

PROGRAM = "gensim-glove"
_FORMATS = ", ".join(f"{suffix} ({row.meaning})" for suffix, row in FORMATS.items())
_VECTORS = f"{_FORMATS}; may be compressed or zipped"


class _Parser(argparse.ArgumentParser):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(formatter_class=argparse.RawDescriptionHelpFormatter, allow_abbrev=False, **kwargs)

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{PROGRAM}: error: {message}. See {self.prog} --help.\n")


class _StanfordParser(_Parser):
    """argparse would take the start of a one-dash flag for the whole, and let the last of two count."""

    flags: tuple[str, ...] = ()

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        first_uses: dict[str, list[str]] = {}
        for at in range(0, len(args), 2):
            if args[at] not in (*self.flags, "-h", "--help"):
                self.error(f"unknown flag {args[at]}")
            first_uses.setdefault(args[at], args[at : at + 2])
        return super().parse_known_args([word for use in first_uses.values() for word in use], namespace)


def build_parser() -> argparse.ArgumentParser:
    examples = "train wiki.txt.gz -o wiki.kv", "similar wiki.kv frog", "evaluate wiki.kv", "train --help"
    parser = _Parser(prog=PROGRAM, description="Train and use GloVe word vectors.", epilog=_examples(*examples))
    parser.add_argument("--version", action="version", version=f"{PROGRAM} {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for add in (
        _add_train,
        _add_count,
        _add_similar,
        _add_convert,
        _add_evaluate,
        _add_compare,
        _add_plot,
        _add_stanford,
    ):
        add(commands)
    return parser


def _add_train(commands: Any) -> None:
    parser = _command(
        commands,
        "training:train",
        "train vectors on text or on saved counts",
        "train wiki.txt.gz -o wiki.kv",
        "train books/ --tokenize --vector-size 300 -o books.txt",
        "train wiki.counts --paper --x-max 10 --epochs 15 -o wiki.model",
        "train notes.txt --pretrained glove.6B.100d.txt -o notes.vec",
    )
    _add_corpus(parser, "text files, folders of them, - for standard input, or saved counts")
    _add_output(parser, f"its suffix picks the format: {_FORMATS}")
    add_model_options(parser, training=True)


def _add_count(commands: Any) -> None:
    parser = _command(
        commands,
        "training:count",
        "count co-occurrences once, to train on many times",
        "count wiki.txt.gz -o wiki.counts",
        "count 2025.counts 2026.counts -o both.counts",
    )
    _add_corpus(parser, "text files, folders of them, - for standard input, or saved counts to add up")
    _add_output(parser, "the file of counts")
    add_model_options(parser, training=False)


def _add_similar(commands: Any) -> None:
    summary = "print a word's neighbours, or solve an analogy"
    parser = _command(
        commands, "using:similar", summary, "similar wiki.kv frog", "similar wiki.kv king woman --minus man"
    )
    _add_vectors(parser)
    parser.add_argument("positive", nargs="+", metavar="WORD", help="words to add")
    parser.add_argument("--minus", "--negative", nargs="+", default=[], metavar="WORD", help="words to subtract")
    parser.add_argument("-n", "--topn", type=_positive, default=10, metavar="N", help="how many to print (default 10)")


def _add_convert(commands: Any) -> None:
    parser = _command(
        commands,
        "converting:convert",
        "rewrite vectors or counts in another format",
        "convert glove.6B.zip --member glove.6B.100d.txt -o glove.kv",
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


def _add_evaluate(commands: Any) -> None:
    summary = "score vectors on analogies, word similarity and named entities"
    examples = "evaluate wiki.kv", "evaluate wiki.kv --pairs men.txt simlex999 --conll wikigold.conll --json"
    parser = _command(commands, "using:evaluate", summary, *examples)
    _add_vectors(parser)
    _add_scoring(parser)
    parser.add_argument("--conll", "--ner", metavar="FILE", help="tagged entities to cross-validate a CRF on")
    parser.add_argument("--case-insensitive", action=argparse.BooleanOptionalAction, default=True, help="ignore case")


def _add_compare(commands: Any) -> None:
    summary = "train GloVe, Word2Vec and the count-based methods, and print quality and seconds"
    examples = "compare wiki.txt", "compare wiki.txt --methods glove skip-gram ppmi-svd --json"
    parser = _command(commands, "comparing:compare", summary, *examples)
    _add_corpus(parser, "text files or folders of them")
    _add_scoring(parser)
    methods = "glove, glove-paper, cbow, skip-gram, svd, svd-s, svd-l, ppmi-svd, hal, coals, lsa"
    parser.add_argument("--methods", nargs="+", default=argparse.SUPPRESS, metavar="NAME", help=f"some of {methods}")
    for name in "vector-size", "window", "min-count", "epochs", "workers", "seed":
        parser.add_argument(f"--{name}", type=int, default=argparse.SUPPRESS, metavar="N", help="for every method")


def _add_plot(commands: Any) -> None:
    parser = _command(
        commands,
        "using:plot",
        "draw a neighbourhood, pairs joined by arrows, or the loss",
        "plot wiki.kv --neighbors frog -o frog.png",
        "plot wiki.kv --pair man woman --pair king queen --pair slow slower slowest -o pairs.svg",
        "plot wiki.model --loss -o loss.pdf",
    )
    _add_vectors(parser)
    _add_output(parser, "a .png, .svg or .pdf file")
    kind = parser.add_mutually_exclusive_group(required=True)
    kind.add_argument("--neighbors", metavar="WORD", help="a word and the words nearest to it")
    kind.add_argument(
        "--pair", dest="pairs", nargs="+", action="append", metavar="WORD", help="words to join; repeat it"
    )
    kind.add_argument("--loss", action="store_true", help="the loss of each epoch, from a .model")
    parser.add_argument("-n", "--topn", type=_positive, default=20, metavar="N", help="neighbours to draw (default 20)")


def _add_stanford(commands: Any) -> None:
    summary = "Stanford's four programs, with their flags and files"
    examples = _examples(*(f"stanford {name} {tool.example}" for name, tool in TOOLS.items()))
    parser = commands.add_parser("stanford", help=summary, description=summary, epilog=examples)
    tools = parser.add_subparsers(required=True, metavar="TOOL", parser_class=_StanfordParser)
    for name, tool in TOOLS.items():
        example = _examples(f"stanford {name} {tool.example}")
        parser = tools.add_parser(name, help=tool.summary, description=tool.summary, epilog=example)
        parser.set_defaults(handler=f"_stanford.programs:{name}")
        parser.flags = tuple(f"-{flag.name}" for flag in tool.flags)
        for flag in tool.flags:
            meaning = flag.meaning + ("" if flag.default is None else f" (default {flag.default})")
            parser.add_argument(f"-{flag.name}", type=flag.kind, default=flag.default, metavar="X", help=meaning)


def _command(commands: Any, handler: str, summary: str, *examples: str) -> argparse.ArgumentParser:
    parser = commands.add_parser(handler.split(":")[1], help=summary, description=summary, epilog=_examples(*examples))
    parser.set_defaults(handler=f"_cli.{handler}")
    parser.add_argument("-q", "--quiet", action="store_true", help="report only warnings and errors")
    parser.add_argument("--encoding", default="utf-8-sig", metavar="NAME", help="of the input (default UTF-8)")
    return parser


def _add_corpus(parser: argparse.ArgumentParser, meaning: str) -> None:
    parser.add_argument("corpus", nargs="+", metavar="CORPUS", help=f"{meaning}; a sentence a line, may be compressed")
    parser.add_argument(
        "--tokenize", action="store_true", help="for raw prose: lower-case it, keep the runs of letters"
    )


def _add_output(parser: argparse.ArgumentParser, meaning: str) -> None:
    parser.add_argument("-o", "--output", required=True, metavar="OUT", help=meaning)


def _add_vectors(parser: argparse.ArgumentParser, meaning: str = _VECTORS) -> None:
    parser.add_argument("path", metavar="VECTORS", help=meaning)
    parser.add_argument("--limit", type=_positive, metavar="N", help="read only the first N vectors")
    parser.add_argument("--member", metavar="NAME", help="the file to read from a zip archive")
    parser.add_argument("--header", action=argparse.BooleanOptionalAction, help="whether the text starts with its size")


def _add_scoring(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--questions", metavar="FILE", help="analogies (default: Google's)")
    parser.add_argument(
        "--pairs", nargs="+", action="extend", metavar="FILE", help="word pairs (default: gensim's sets)"
    )
    parser.add_argument("--restrict-vocab", type=_positive, default=300_000, metavar="N", help="use the first N words")
    parser.add_argument("--json", dest="as_json", action="store_true", help="print JSON, not a table")


def _examples(*examples: str) -> str:
    return "examples:\n" + "\n".join(f"  {PROGRAM} {example}" for example in examples)


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a whole number from 1 up, not {text!r}")
    return int(text)
