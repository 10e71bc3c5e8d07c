"""Keeping a command's outputs off its inputs, by the names that all commands give their options."""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from gensim_glove._base.files import PathLike, expand_home
from gensim_glove._base.listing import list_files
from gensim_glove._base.outputs import refuse_overwriting
from gensim_glove._cli.inputs import STDIN, is_saved_counts
from gensim_glove._formats.vector_files import files_of

_OUTPUTS = "output", "target"
_INPUTS = "corpus", "path", "pretrained", "vectors", "vocab", "gradsq"


def protect_inputs(options: dict[str, Any]) -> None:
    """Raise if the command would write over a file that it reads, or write one file twice."""
    named = {name: options[name] for name in (*_OUTPUTS, *_INPUTS) if options.get(name)}
    outputs = [file for name in _OUTPUTS if name in named for file in files_of(named.pop(name))]
    if "vocab" in named and is_saved_counts(named["path"]):  # Then `convert` writes it.
        outputs.append(named.pop("vocab"))
    if options.get("checkpoint"):
        outputs.append(options["checkpoint"])
    names = [name for value in named.values() for name in (value if isinstance(value, list) else [value])]
    existing = [path for path in outputs if os.path.isfile(expand_home(path))]
    refuse_overwriting(outputs)
    if existing:  # Otherwise a large folder need not be listed twice.
        refuse_overwriting(existing, (file for name in names for file in _files_read(name)))


def _files_read(name: str) -> Iterator[PathLike | int]:
    if name == STDIN:
        with suppress(OSError):  # It may be no file at all.
            yield sys.stdin.fileno()
    yield from files_of(name)
    if os.path.isdir(expand_home(name)):
        yield from (file for file in list_files(name) if isinstance(file, Path))
