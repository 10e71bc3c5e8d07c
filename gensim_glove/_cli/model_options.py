"""GloVe's arguments as options. Those not given are not passed on, so the defaults live in the model alone."""

import argparse
from collections.abc import Iterable, Mapping
from typing import Any

from gensim_glove._settings import SETTINGS, Group, describe, names_in

TEXT_ONLY = *names_in(Group.COUNTING), "max_vocab_size"
_FOR_COUNTING = Group.WORDS, Group.COUNTING, Group.RESOURCES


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
