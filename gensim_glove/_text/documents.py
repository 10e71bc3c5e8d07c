"""Raw documents, wherever they are kept, as a corpus."""

import logging
import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from functools import cached_property
from numbers import Integral
from pathlib import PurePath
from typing import Any

from gensim_glove._base.files import DEFAULT_ENCODING, Stream, check_encoding
from gensim_glove._base.streams import ARCHIVE_SUFFIXES, Pipe, streams_in
from gensim_glove._text.columns import Column, missing_column, text_in
from gensim_glove._text.kinds import TABLE_SUFFIXES, plain_text
from gensim_glove._text.listing import Listed, list_files, require_existing
from gensim_glove._text.phrases import join_phrases, learn_phrases
from gensim_glove._text.tables import Rows, is_frame, read_in_memory, read_table, values_of
from gensim_glove._text.words import tokenize

logger = logging.getLogger(__name__)

Tokenizer = Callable[[str], Iterable[Any]]
Entries = Iterator[list[Any]]  # The text of each document, and perhaps its label.
_USUAL_COLUMN = "text"


class Documents:
    """Raw documents as a corpus: a list of tokens for each, read anew on every pass.

    `GloVe` and gensim's own models take it. An empty cell is an empty document, so documents and labels stay in step.

    Parameters
    ----------
    source : path, list of Path, sequence of str, data frame or sequence of dict
        A table (``.csv``, ``.tsv``, ``.jsonl``, ``.json``, ``.parquet``), a text file with a document a line, or a
        folder, zip or tar archive of tables or with a document a file. Files may be compressed.
    text : str or int, optional
        The column that holds the text, by default "text". For CSV or TSV without a header, its number, from 0.
    labels : str or int, optional
        The column for the attribute `labels`. Where a file is a document, "folder" or "file" gives that name.
    tokenizer : callable, default=tokenize
        Turns a string into tokens. Pass ``str.split`` for text that is tokenised already.
    phrases : bool, Phrases or FrozenPhrases, default=False
        Join pairs such as ``new_york``. True learns them now, in one pass, with the defaults of gensim's ``Phrases``.
    encoding : str, default="utf-8-sig"

    Attributes
    ----------
    phrases : Phrases, FrozenPhrases or None
        Pass it on to other `Documents`, so that they join the same pairs.

    Examples
    --------
    >>> list(Documents(["Raw text.", None]))
    [['raw', 'text'], []]
    """

    def __init__(
        self,
        source: Any,
        text: Column | None = None,
        *,
        labels: Column | None = None,
        tokenizer: Tokenizer | None = None,
        phrases: Any = False,
        encoding: str = DEFAULT_ENCODING,
    ) -> None:
        check_encoding(encoding)
        check_tokenizer(tokenizer)
        for name, column in ("text", text), ("labels", labels):
            if not isinstance(column, str | Integral | None) or isinstance(column, bool):
                raise TypeError(f"{name} must be the name or number of one column, not {column!r:.60}.")
        self._source = _Files(source, encoding) if _names_files(source, text) else _InMemory(source)
        self._text, self._labels, self._tokenizer = text, labels, tokenizer or tokenize
        with closing(self._source.rows(text, labels)) as rows:  # type: ignore[type-var]
            next(rows, None)  # A wrong column is reported here, not in the middle of other work.
        self.phrases: Any = None
        self.phrases = learn_phrases(self, phrases)

    def __iter__(self) -> Iterator[list[Any]]:
        documents = (tokens_of(text, self._tokenizer) for text in self._texts())
        return documents if self.phrases is None else join_phrases(documents, self.phrases)

    @cached_property
    def labels(self) -> list[Any]:
        """The label of each document, in order. Those from CSV and TSV are strings."""
        if self._labels is None:
            raise AttributeError("These Documents have no labels. Name their column with Documents(..., labels=).")
        return [label for _, label in self._source.rows(self._text, self._labels)]

    def _texts(self) -> Iterator[str]:
        return (row[0] for row in self._source.rows(self._text, None))


def raw_texts(corpus: object) -> Iterator[str] | None:
    """The strings of a corpus whose documents are just what `tokenize` makes of them, which threads can do faster."""
    if not isinstance(corpus, Documents) or type(corpus).__iter__ is not Documents.__iter__:
        return None
    return corpus._texts() if corpus._tokenizer is tokenize and corpus.phrases is None else None


def check_tokenizer(tokenizer: object) -> None:
    if tokenizer is not None and not callable(tokenizer):
        raise TypeError(f"tokenizer must be a function from a string to tokens, such as str.split, not {tokenizer!r}.")


def tokens_of(text: str, tokenizer: Tokenizer) -> list[Any]:
    tokens = tokenizer(text) if text else []
    if isinstance(tokens, str) or not isinstance(tokens, Iterable):
        raise TypeError(f"tokenizer must return a list of tokens, but it returned {tokens!r:.60}.")
    return tokens if isinstance(tokens, list) else list(tokens)


def _names_files(source: Any, text: Column | None) -> bool:
    """Strings in a list are documents, unless a column is asked for, which a document does not have."""
    if not isinstance(source, list | tuple) or not source:
        return isinstance(source, str | os.PathLike)
    if all(isinstance(name, os.PathLike | Pipe) or isinstance(name, str) and text is not None for name in source):
        return True
    if all(isinstance(name, str) and os.path.isfile(name) for name in source):
        warnings.warn("These strings are taken as documents. To read the files they name, pass Paths.", stacklevel=3)
    return False


def _columns(text: Column | None, labels: Column | None) -> Sequence[Column]:
    return [_USUAL_COLUMN if text is None else text, *([] if labels is None else [labels])]


def _entries(rows: Rows, place: str) -> Entries:
    for number, (cell, *labels) in rows:
        yield [text_in(cell, place, number), *(label.strip() if isinstance(label, str) else label for label in labels)]


class _InMemory:
    def __init__(self, source: Any) -> None:
        if isinstance(source, Iterator):
            raise TypeError(
                f"Documents are read many times, but a {type(source).__name__} only once. Pass a list or a file's name."
            )
        if isinstance(source, bytes) or not (is_frame(source) or isinstance(source, Iterable)):
            raise TypeError(f"source must be a path, a sequence of strings or a table, not {source!r:.60}.")
        self._source = source

    def rows(self, text: Column | None, labels: Column | None) -> Entries:
        first: Any = None if is_frame(self._source) else next(iter(self._source), {})
        if is_frame(self._source) or isinstance(first, Mapping):
            return _entries(read_in_memory(self._source, _columns(text, labels)), "Row")
        if text is not None or labels is not None:
            raise TypeError("A sequence of strings has no columns. Pass the whole table, or leave out text and labels.")
        return ([text_in(cell, "Item", number)] for number, cell in enumerate(values_of(self._source)))


class _Files:
    def __init__(self, source: Any, encoding: str) -> None:
        names = source if isinstance(source, list | tuple) else [source]
        require_existing(names)
        self._encoding, self._is_single = encoding, names is not source
        self._name = ", ".join(name.name if isinstance(name, Pipe) else os.fspath(name) for name in names[:3])
        self._skipped: set[str] = set()
        self._files: list[tuple[Listed, bool]] = []  # Each with whether it was named, not found in a folder.
        for name in names:
            is_named = isinstance(name, Pipe) or not os.path.isdir(os.path.expanduser(name))
            self._files += [(file, is_named) for file in list_files([name])]

    def rows(self, text: Column | None, labels: Column | None) -> Entries:
        n_read, odd_ones = 0, self._odd_ones if text is None else ()
        for file, is_named in self._files:
            if file in odd_ones:
                self._skip(str(file), "is unlike most files of its folder")
                continue
            for stream in streams_in(file):
                is_given = is_named and stream.name == (file.name if isinstance(file, Pipe) else str(file))
                if stream.suffix in TABLE_SUFFIXES or text is not None and is_given:
                    rows = read_table(stream, _columns(text, labels), self._encoding)
                    yield from _entries(rows, f"{stream.name}: line")
                elif text is None:
                    yield from self._read_text(stream, labels, by_line=is_given and self._is_single)
                else:
                    self._skip(stream.name, "is not a table")
                    continue
                n_read += 1
        if not n_read and self._skipped:
            suffixes = ", ".join(TABLE_SUFFIXES)
            raise ValueError(f"{self._name} holds no table ({suffixes}). To read its files as text, name no column.")
        if not n_read:
            raise ValueError(f"{self._name} holds no files, or only hidden ones. Check its name.")

    def _read_text(self, stream: Stream, labels: Column | None, by_line: bool) -> Entries:
        label = []
        if labels is not None:
            path = PurePath(os.path.abspath(stream.name))
            names: dict[Column, str] = {"folder": path.parent.name, "file": path.name}
            if labels not in names:
                raise missing_column(labels, names, f"{stream.name}, which is plain text,")
            label = [names[labels]]
        with plain_text(stream, self._encoding) as lines:
            for document in (line.removesuffix("\n") for line in lines) if by_line else [lines.read()]:
                yield [document, *label]

    @cached_property
    def _odd_ones(self) -> set[Listed]:
        """Of the files found in folders: notes beside tables, or a table of details beside texts."""
        suffixes = {file: Stream(str(file)).suffix for file, is_named in self._files if not is_named}
        tables = {file for file, suffix in suffixes.items() if suffix in TABLE_SUFFIXES}
        texts = {file for file, suffix in suffixes.items() if suffix not in TABLE_SUFFIXES + ARCHIVE_SUFFIXES}
        return min(texts, tables, key=len)

    def _skip(self, name: str, reason: str) -> None:
        if name not in self._skipped:
            self._skipped.add(name)
            logger.warning("skipping %s, which %s", name, reason)
