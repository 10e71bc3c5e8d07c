"""Lists the public names, parameters and flags. To add those that the manual shows to those that must last:

python tests/surface.py
"""

import argparse
import inspect
import re
from importlib import import_module

from support import DATA

from gensim_glove import Cooccurrence, GloVe
from gensim_glove._cli.parser import build_parser

RELEASED = DATA / "released_names.txt"
MODULES = (
    "",
    *(f".{name}" for name in "stanford evaluate relatives compare explore plot contexts graphs groups sklearn".split()),
    ".resampling",
)


def public_names():
    for module in (import_module(f"gensim_glove{name}") for name in MODULES):
        for name in module.__all__:
            yield from _names_in(f"{module.__name__}.{name}", getattr(module, name))
    for instance in GloVe(), Cooccurrence.from_scipy([[1]], "a"):
        yield from (f"{type(instance).__name__}().{name}" for name in dir(instance) if not name.startswith("_"))
    yield from _flags_of(build_parser())


def _names_in(path, thing):
    yield path
    if callable(thing):
        for position, parameter in enumerate(inspect.signature(thing).parameters.values()):
            if parameter.kind is parameter.POSITIONAL_OR_KEYWORD:
                yield f"{path}({position}: {parameter.name})"
            elif parameter.kind is parameter.KEYWORD_ONLY:
                yield f"{path}({parameter.name}=)"
    if inspect.isclass(thing):
        for name, member in inspect.getmembers(thing, inspect.isroutine):
            if not name.startswith("_") and str(getattr(member, "__module__", "")).startswith("gensim_glove"):
                yield from _names_in(f"{path}.{name}", member)


def _flags_of(parser):
    for action in parser._actions:
        yield from (f"{parser.prog} {flag}" for flag in action.option_strings)
        if isinstance(action, argparse._SubParsersAction):
            for command in action.choices.values():
                yield from _flags_of(command)


def shown_in(manual, names):
    """The reference shows all that the modules export, and --help all flags. An attribute has to be mentioned."""
    words = set(re.findall(r"\w+", manual))
    return {name for name in names if name.startswith("gensim") or name.split(".")[-1] in words}


if __name__ == "__main__":
    root = DATA.parents[1]
    manual = "".join(page.read_text(encoding="utf-8") for page in [root / "README.md", *root.glob("docs/*.md")])
    lasting = {*RELEASED.read_text().splitlines(), *shown_in(manual, set(public_names()))}
    RELEASED.write_text("".join(f"{name}\n" for name in sorted(lasting)))
