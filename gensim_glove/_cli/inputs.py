"""What the names on a command line stand for: text, tables, standard input or saved counts."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gensim_glove._base.files import PathLike
from gensim_glove._base.listing import Listed, is_saved_counts, list_files, require_existing
from gensim_glove._base.streams import Pipe
from gensim_glove._cli.options import column_named
from gensim_glove._text.corpus import FileCorpus
from gensim_glove._text.documents import Documents, Tokenizer
from gensim_glove._text.phrases import Phrased
from gensim_glove._text.words import words_in

__all__ = ["STDIN", "NamedCorpus", "is_saved_counts"]

STDIN = "-"


@dataclass
class NamedCorpus:
    """The corpus that a command names, and how it is to be split into words."""

    names: list[str]
    encoding: str
    temp_dir: PathLike | None
    tokenize: bool = False
    text_column: list[str] | None = None
    phrases: Any = False  # Whether to learn some, or those of a model.
    delimiter: str | None = None
    header: bool | None = None
    tokenizer: Tokenizer | None = None

    def __post_init__(self) -> None:
        stdin = Pipe("Standard input", lambda: sys.stdin.buffer, self.temp_dir)
        self._named: list[Listed] = [stdin if name == STDIN else Path(name) for name in self.names]
        require_existing(self._named)
        self.files = list_files(self._named, self.temp_dir)

    @classmethod
    def take(cls, arguments: dict[str, Any]) -> "NamedCorpus":
        """Remove from a command's arguments those that only the reading needs."""
        names = "tokenize", "text_column", "phrases", "delimiter", "header", "tokenizer"
        given = {name: arguments.pop(name) for name in names if name in arguments}
        return cls(arguments.pop("corpus"), arguments["encoding"], arguments.get("temp_dir"), **given)

    @property
    def flags(self) -> list[str]:
        return [name for name in ("tokenize", "tokenizer", "text_column", "phrases") if getattr(self, name)]

    def documents(self, id_column: str | None = None) -> Documents:
        labels = None if id_column is None else column_named(id_column)
        source = self._named if len(self._named) > 1 else self._named[0]  # Alone, a text file has a document a line.
        reading: dict[str, Any] = {"encoding": self.encoding, "delimiter": self.delimiter, "header": self.header}
        columns = None if self.text_column is None else list(map(column_named, self.text_column))
        return Documents(source, columns, labels=labels, tokenizer=self.tokenizer, phrases=self.phrases, **reading)

    def sentences(self, one_pass: bool = False) -> Any:
        """With `one_pass`, a pipe is not copied unless the options need that."""
        if self.text_column is not None:
            return self.documents()
        if self.delimiter is not None or self.header is not None:
            raise ValueError("--delimiter and --header are for a table. Name its column with --text-column.")
        find_words = words_in if self.tokenize else None
        is_read_again = self.phrases or self.tokenizer
        sentences = FileCorpus.of_files(self.files, self.encoding, find_words, one_pass and not is_read_again)
        if self.tokenizer is not None:
            return Documents(_Lines(sentences), tokenizer=self.tokenizer, phrases=self.phrases)
        return Phrased(sentences, None if self.phrases is True else self.phrases) if self.phrases else sentences


@dataclass
class _Lines:
    """`Documents` would take each of several files for one document."""

    corpus: FileCorpus

    def __iter__(self) -> Iterator[str]:
        for part in self.corpus.parts:
            yield from filter(None, map(str.strip, part.lines()))
