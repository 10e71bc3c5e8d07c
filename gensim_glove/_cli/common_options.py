"""What the parsers of several commands share. A command's handler takes its options as arguments."""

import argparse
from typing import Any

from gensim_glove._formats.registry import FORMATS

PROGRAM = "gensim-glove"
FORMAT_LIST = ", ".join(f"{suffix} ({row.meaning})" for suffix, row in FORMATS.items())


def add_command(
    commands: Any, handler: str, summary: str, *examples: str, reads_text: bool = True
) -> argparse.ArgumentParser:
    parser = commands.add_parser(
        handler.split(":")[1], help=summary, description=summary, epilog=show_examples(*examples)
    )
    parser.set_defaults(handler=f"_cli.{handler}")
    parser.add_argument("-q", "--quiet", action="store_true", help="report only warnings and errors")
    if reads_text:
        parser.add_argument("--encoding", default="utf-8-sig", metavar="NAME", help="of the input (default UTF-8)")
    return parser


def add_output(parser: argparse.ArgumentParser, meaning: str) -> None:
    parser.add_argument("-o", "--output", required=True, metavar="OUT", help=meaning)


def show_examples(*examples: str) -> str:
    return "examples:\n" + "\n".join(f"  {PROGRAM} {example}" for example in examples)


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a whole number from 1 up, not {text!r}")
    return int(text)


def column_named(name: str) -> str | int:
    return int(name) if name.isdecimal() else name
