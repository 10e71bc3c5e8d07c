"""What the names on a command line stand for: text, standard input or saved counts."""

import io
import os
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gensim.utils import tokenize as find_words

from gensim_glove._base.archive import MAGIC
from gensim_glove._base.files import check_encoding, reading_text
from gensim_glove._text.corpus_files import list_files

STDIN = "-"


def is_saved_counts(name: str) -> bool:
    if not os.path.isfile(name):  # Looking into a pipe would use it up.
        return False
    with open(name, "rb") as file:
        return file.read(len(MAGIC)) == MAGIC


def corpus_files(names: list[str]) -> list[Path]:
    for name in names:
        if name != STDIN and not os.path.exists(name):
            raise FileNotFoundError(f"There is no file or folder {name}. Check its name.")
    return list_files([name for name in names if name != STDIN])


def text_arguments(names: list[str], tokenize: bool, encoding: str) -> dict[str, Any]:
    """The argument that passes this text to the library."""
    check_encoding(encoding)
    files = corpus_files(names)
    return {"sentences": _Lines(names, tokenize, encoding)} if tokenize or STDIN in names else {"corpus_file": files}


def refuse_overwriting(output: str, inputs: Iterable[str | Path | None]) -> None:
    for name in filter(None, inputs):
        if os.path.exists(output) and os.path.exists(name) and os.path.samefile(output, name):
            raise ValueError(f"{output} is also an input, and would be overwritten. Choose another name.")


@dataclass
class _Lines:
    names: list[str]
    tokenize: bool
    encoding: str

    def __iter__(self) -> Iterator[list[str]]:
        for line in self._lines():
            if words := list(find_words(line, lowercase=True)) if self.tokenize else line.split():
                yield words

    def _lines(self) -> Iterator[str]:
        for name in self.names:
            if name == STDIN:
                yield from self._standard_input()
            for path in corpus_files([name]):
                with reading_text(path, self.encoding) as lines:
                    yield from lines

    def _standard_input(self) -> Iterator[str]:
        try:
            yield from io.TextIOWrapper(sys.stdin.buffer, encoding=self.encoding)
        except UnicodeError:
            raise ValueError(
                f"Standard input is not {self.encoding} text. Give its real --encoding, or decompress it first."
            ) from None
