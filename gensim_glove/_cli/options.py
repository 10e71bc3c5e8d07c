"""The options that several commands share. Those of `GloVe` are passed on only if given, so it alone has defaults."""

import argparse
from collections.abc import Iterable, Mapping
from pkgutil import resolve_name
from typing import Any

from gensim_glove._formats.registry import FORMATS
from gensim_glove._settings import SETTINGS, Group, describe, names_in

PROGRAM = "gensim-glove"
FORMAT_LIST = ", ".join(f"{suffix} ({row.meaning})" for suffix, row in FORMATS.items())
VECTOR_FILES = f"{FORMAT_LIST}; may be compressed or zipped"
TEXT_ONLY = *names_in(Group.COUNTING), "max_vocab_size"
_FOR_COUNTING = Group.WORDS, Group.COUNTING, Group.RESOURCES


def add_basics(parser: argparse.ArgumentParser, *examples: str, reads_text: bool = True) -> None:
    parser.epilog = show_examples(*examples)
    parser.add_argument("-q", "--quiet", action="store_true", help="report only warnings and errors")
    if reads_text:
        parser.add_argument("--encoding", default="utf-8-sig", metavar="NAME", help="of the input (default UTF-8)")


def show_examples(*examples: str) -> str:
    return "examples:\n" + "\n".join(f"  {PROGRAM} {example}" for example in examples)


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a whole number from 1 up, not {text!r}")
    return int(text)


def column_named(name: str) -> str | int:
    return int(name) if name.isdecimal() else name


def add_output(parser: argparse.ArgumentParser, meaning: str) -> None:
    parser.add_argument("-o", "--output", required=True, metavar="OUT", help=meaning)


def add_corpus(parser: argparse.ArgumentParser, meaning: str) -> None:
    meaning += "; a sentence a line, may be compressed or in a zip or tar archive"
    parser.add_argument("corpus", nargs="+", metavar="CORPUS", help=meaning)
    parser.add_argument("--tokenize", action="store_true", help="for raw prose: split it into lower-case words")
    add_tokenizer(parser)
    add_text_column(parser, "none, for plain text")
    parser.add_argument("--phrases", action="store_true", help="join frequent pairs of words, as in new_york")


def add_text_column(parser: argparse.ArgumentParser, default: str = "text") -> None:
    meaning = "tokenise this column of a table (without a header, its number from 0); repeat it to join several"
    parser.add_argument("--text-column", action="append", metavar="NAME", help=f"{meaning} (default: {default})")
    add_table_format(parser)


def add_topn(parser: argparse.ArgumentParser, topn: int, meaning: str = "how many to print") -> None:
    parser.add_argument("-n", "--topn", type=positive, default=topn, metavar="N", help=f"{meaning} (default {topn})")


def add_tokenizer(parser: argparse.ArgumentParser) -> None:
    meaning = "split raw text with this function, such as jieba:lcut"
    parser.add_argument("--tokenizer", type=_function_named, metavar="MODULE:FUNCTION", help=meaning)


def _function_named(name: str) -> Any:
    try:
        return resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        cure = "Name a function of a module that is installed, or on PYTHONPATH."
        raise argparse.ArgumentTypeError(f"{error}. {cure}") from None


def add_table_format(parser: argparse.ArgumentParser, prefix: str = "--") -> None:
    meaning = r"between a table's cells, if an error asks for it; '\t' is a tab"
    parser.add_argument(f"{prefix}delimiter", type=lambda text: text.replace(r"\t", "\t"), metavar="MARK", help=meaning)
    meaning = "whether a table has a header (default: if its columns are named)"
    parser.add_argument(f"{prefix}header", action=argparse.BooleanOptionalAction, help=meaning)


def add_vectors(parser: argparse.ArgumentParser, meaning: str = VECTOR_FILES) -> None:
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


def add_scoring(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--questions", metavar="FILE", help="analogies (default: Google's)")
    parser.add_argument(
        "--pairs", nargs="+", action="extend", metavar="FILE", help="word pairs (default: gensim's sets)"
    )
    parser.add_argument("--restrict-vocab", type=positive, default=300_000, metavar="N", help="use the first N words")
    parser.add_argument("--json", dest="as_json", action="store_true", help="print JSON, not a table")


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


def add_model_options(parser: argparse.ArgumentParser, *, training: bool) -> None:
    parser.add_argument("--paper", action="store_true", help="take the defaults of the published GloVe")
    parser.add_argument("--scheduler", default=argparse.SUPPRESS, help="address of a Dask scheduler to run on")
    add_settings(parser, Group if training else _FOR_COUNTING, {})


def add_settings(parser: argparse.ArgumentParser, groups: Iterable[Group], meanings: Mapping[str, str]) -> None:
    """`meanings` replace those of `GloVe`."""
    parser.add_argument("--progress", action=argparse.BooleanOptionalAction, help="show bars (default: in a terminal)")
    for group in groups:
        section = parser.add_argument_group(group.value)
        for name in names_in(group):
            if SETTINGS[name].flag is not None:
                add_setting(
                    section, name, argparse.SUPPRESS if group is Group.IGNORED else meanings.get(name, describe(name))
                )


def add_setting(section: Any, name: str, meaning: str) -> None:
    flag = f"--{name.replace('_', '-')}"
    section.add_argument(flag, default=argparse.SUPPRESS, help=meaning, **_parsing(SETTINGS[name].flag))


def _parsing(kind: Any) -> dict[str, Any]:
    if kind is bool:
        return {"action": argparse.BooleanOptionalAction}
    if isinstance(kind, tuple):
        return {"choices": kind}
    return {"type": kind} | ({} if kind is str else {"metavar": "N" if kind is int else "X"})
