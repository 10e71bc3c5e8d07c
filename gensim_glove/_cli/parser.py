"""The parser of the whole command."""

import argparse
from collections.abc import Collection
from importlib import import_module
from typing import Any, NoReturn

from gensim_glove import __version__
from gensim_glove._base.text_table import printable
from gensim_glove._cli.options import PROGRAM, show_examples
from gensim_glove._stanford.flags import TOOLS

# For each command, its module and what it does. The module has a function of that name, which takes the options as
# arguments, and one that adds those to a parser.
_COMMANDS = {
    "train": ("training", "train vectors on text or on saved counts"),
    "count": ("training", "count co-occurrences once, to train on many times"),
    "similar": ("using", "print a word's neighbours, or solve an analogy"),
    "convert": ("converting", "rewrite vectors or counts in another format"),
    "evaluate": ("using", "score vectors on analogies, word similarity and named entities"),
    "compare": ("comparing", "train GloVe, Word2Vec, FastText and count-based methods, and print quality and seconds"),
    "groups": ("grouping", "find the words that groups of documents use differently"),
    "plot": ("using", "draw a neighbourhood, pairs joined by arrows, or the loss"),
    "index": ("searching", "make a searchable model of documents"),
    "add": ("searching", "add documents to such a model, or replace some, without training"),
    "remove": ("searching", "remove documents from such a model"),
    "search": ("searching", "print the id, score and first words of the documents that fit a query best"),
    "duplicates": ("searching", "print the pairs or groups of documents that have nearly the same words"),
    "graph": ("links", "give each node of a graph a vector, from a list of its edges"),
    "items": ("links", "give each item a vector, from a table of users' purchases or ratings"),
}


class _Once(argparse.Action):
    """argparse lets the last use of a flag replace the others. Here lists add up, and other values must agree."""

    def __call__(self, parser: Any, namespace: Any, values: Any, option_string: str | None = None) -> None:
        if self.dest in parser.given:
            earlier = getattr(namespace, self.dest)
            if self.nargs in ("+", "*"):
                values = earlier + values
            elif values != earlier:
                raise argparse.ArgumentError(self, f"given twice, as {earlier} and as {values}; keep one")
        parser.given.add(self.dest)
        setattr(namespace, self.dest, values)


class _OnceBoolean(argparse.BooleanOptionalAction, _Once):
    def __call__(self, parser: Any, namespace: Any, values: Any, option_string: str | None = None) -> None:
        _Once.__call__(self, parser, namespace, not str(option_string).startswith("--no-"))


class _Parser(argparse.ArgumentParser):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(formatter_class=argparse.RawDescriptionHelpFormatter, allow_abbrev=False, **kwargs)
        self.register("action", None, _Once)
        self.register("action", argparse.BooleanOptionalAction, _OnceBoolean)

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        self.given: set[str] = set()
        return super().parse_known_args(args, namespace)

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{PROGRAM}: error: {printable(message)}. See {self.prog} --help.\n")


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


def build_parser(wanted: Collection[str] = _COMMANDS) -> argparse.ArgumentParser:
    """Only the `wanted` commands get their options, since their modules take a second to import."""
    examples = "train wiki.txt.gz -o wiki.kv", "similar wiki.kv frog", "evaluate wiki.kv", "train --help"
    parser = _Parser(prog=PROGRAM, description="Train and use GloVe word vectors.", epilog=show_examples(*examples))
    parser.add_argument("--version", action="version", version=f"{PROGRAM} {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, (home, summary) in _COMMANDS.items():
        own = commands.add_parser(name, help=summary, description=summary)
        if name in wanted:
            own.set_defaults(handler=(home, name))
            getattr(import_module(f"{__package__}.{home}"), f"add_{name}")(own)
    _add_stanford(commands)
    return parser


def _add_stanford(commands: Any) -> None:
    summary = "Stanford's four programs, with their flags and files"
    examples = show_examples(*(f"stanford {name} {tool.example}" for name, tool in TOOLS.items()))
    parser = commands.add_parser("stanford", help=summary, description=summary, epilog=examples)
    tools = parser.add_subparsers(required=True, metavar="TOOL", parser_class=_StanfordParser)
    for name, tool in TOOLS.items():
        example = show_examples(f"stanford {name} {tool.example}")
        parser = tools.add_parser(name, help=tool.summary, description=tool.summary, epilog=example)
        parser.set_defaults(handler=("stanford", name))
        parser.flags = tuple(f"-{flag.name}" for flag in tool.flags)
        for flag in tool.flags:
            meaning = flag.meaning + ("" if flag.default is None else f" (default {flag.default})")
            parser.add_argument(f"-{flag.name}", type=flag.kind, default=flag.default, metavar="X", help=meaning)
