"""Raw documents, wherever they are kept, as a corpus."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from copy import copy
from functools import partial
from itertools import islice, starmap
from numbers import Integral
from pathlib import Path
from typing import Any

from gensim.models.phrases import FrozenPhrases, Phrases

from gensim_glove._base.advice import advise
from gensim_glove._base.files import DEFAULT_ENCODING, check_encoding
from gensim_glove._base.listing import Listed
from gensim_glove._base.streams import Pipe
from gensim_glove._tables.columns import Column, Entry, Layout
from gensim_glove._tables.tables import read_in_memory
from gensim_glove._tables.values import Content, content_of, is_frame, refuse_texts_as_tokens, values_of
from gensim_glove._text.corpus import RawText
from gensim_glove._text.document_files import DocumentFiles
from gensim_glove._text.phrases import Phrased, join_phrases
from gensim_glove._text.words import refuse_long_words, tokenize

Tokenizer = Callable[[str], Iterable[Any]]
_USUAL_COLUMN = "text"
_FIRST_DOCUMENTS = 8  # Those that are not empty show whether a column holds text or tokens.


class Documents(RawText):
    """Raw documents as a corpus: a list of tokens for each, read anew on every pass.

    `GloVe` and gensim's own models take it. An empty cell is an empty document, so documents and labels stay in step.

    Parameters
    ----------
    source : path, list of Path, sequence of str, data frame or sequence of dict
        A table (CSV, TSV, a spreadsheet, JSON or Parquet), a text file with a document a line, or a
        folder, zip or tar archive of tables or with a document a file. Files may be compressed.
    text : str or int, or a list of them, optional
        The column that holds the text, by default "text". For CSV or TSV without a header, its number, from 0.
        Several columns are joined. A cell that is a list of tokens is taken as it is.
    labels : str or int, optional
        The column for the attribute `labels`. Where a file is a document, "folder" or "file" gives that name.
    tokenizer : callable, default=tokenize
        Turns a string into tokens. Pass ``str.split`` for text that is tokenised already.
    phrases : bool, Phrases or FrozenPhrases, default=False
        Join pairs such as ``new_york``. True learns them when they are first needed, as gensim's ``Phrases`` would
        with ``connector_words=ENGLISH_CONNECTOR_WORDS``.
    encoding : str, default="utf-8-sig"
    delimiter : str, optional
        What separates the cells of a table in text. It is needed only where an error asks for it.
    header : bool, optional
        Whether a table has a header. By default it has one if a column is given by name.

    Examples
    --------
    >>> list(Documents(["Raw text.", None]))
    [['raw', 'text'], []]
    """

    def __init__(
        self,
        source: Any,
        text: Column | Sequence[Column] | None = None,
        *,
        labels: Column | None = None,
        tokenizer: Tokenizer | None = None,
        phrases: Any = False,
        encoding: str = DEFAULT_ENCODING,
        delimiter: str | None = None,
        header: bool | None = None,
    ) -> None:
        check_encoding(encoding)
        check_tokenizer(tokenizer)
        columns: Any = [_USUAL_COLUMN] if text is None else text if isinstance(text, list | tuple) else [text]
        if not columns or not all(map(_is_column, columns if labels is None else [*columns, labels])):
            raise TypeError(f"text and labels must be names or numbers of columns, not {text!r:.60}, {labels!r:.60}.")
        layout = Layout(columns, encoding, delimiter, header)
        self._files = DocumentFiles(source, layout, text is not None) if _names_files(source, text) else None
        in_memory = partial(_entries_in_memory, source, columns, text is not None)
        self._entries: Callable[..., Iterator[Entry]] = self._files.entries if self._files else in_memory
        self._label_column = labels
        self._labels: list[Any] | None = None
        # A wrong column is reported here, not in the middle of other work.
        with closing(self._entries(labels)) as entries:  # type: ignore[type-var]
            contents = (content_of(cell, place, at) for place, at, cells in entries for cell in cells[: len(columns)])
            first = list(islice(filter(None, contents), _FIRST_DOCUMENTS))
        refuse_texts_as_tokens(first, may_be_names=text is not None and len(first) > 1)
        self._is_text = any(first) and all(isinstance(content, str) for content in first)
        self._tokenizer = tokenizer or tokenize
        self.phrases = phrases

    def __iter__(self) -> Iterator[list[Any]]:
        documents = starmap(self._tokens, self._entries(None))
        return documents if self.phrases is None else join_phrases(documents, self.phrases)

    @property
    def labels(self) -> list[Any]:
        """The label of each document, in order. Those from CSV, TSV and spreadsheets are strings."""
        if self._labels is None:
            if self._label_column is None:
                raise AttributeError("These Documents have no labels. Name their column with Documents(..., labels=).")
            self._labels = [cells[-1] for *_, cells in self._entries(self._label_column)]
        return self._labels

    @labels.setter
    def labels(self, labels: list[Any]) -> None:
        self._labels = labels

    @property
    def phrases(self) -> Any:
        """The gensim model that joins pairs, or None. Pass it on to other `Documents`, so that they join the same."""
        return None if self._phrased is None else self._phrased.model

    @phrases.setter
    def phrases(self, phrases: Any) -> None:
        if not isinstance(phrases, bool | Phrases | FrozenPhrases | None):
            raise TypeError(f"phrases must be True, False, or gensim's Phrases or FrozenPhrases, not {phrases!r:.60}.")
        self._phrased: Phrased | None = None
        if phrases is not None and phrases is not False:
            self._phrased = Phrased(copy(self), None if phrases is True else phrases)

    @property
    def _is_own_iteration(self) -> bool:
        return type(self).__iter__ is Documents.__iter__

    def _raw_texts(self) -> Iterator[str] | None:
        is_raw = self._is_text and self._tokenizer is tokenize and self._phrased is None and self._is_own_iteration
        return starmap(self._joined_text, self._entries(None)) if is_raw else None

    def _joined_text(self, place: str, number: int, cells: list[Any]) -> str:
        if len(cells) == 1 and type(text := cells[0]) is str:  # The usual case, for speed.
            refuse_long_words(text, place, number)
            return text
        return " ".join(self._contents(place, number, cells))

    def _contents(self, place: str, number: int, cells: list[Any]) -> list[Any]:
        contents = [content_of(cell, place, number) or "" for cell in cells]
        for content in contents:
            if isinstance(content, str):
                refuse_long_words(content, place, number)
            elif self._is_text:
                raise TypeError(f"{place} {number} holds a list, but the first rows hold text. Mend it.")
        return contents

    def _tokens(self, place: str, number: int, cells: list[Any]) -> list[Any]:
        first, *others = (tokens_of(content, self._tokenizer) for content in self._contents(place, number, cells))
        return sum(others, first)


def with_other_defaults(documents: Documents, tokenizer: Tokenizer, connector_words: Collection[str]) -> Documents:
    """A copy that uses this in place of `tokenize`, and these connector words in any phrases that it learns."""
    phrased, documents = documents._phrased, copy(documents)
    if documents._tokenizer is tokenize:
        documents._tokenizer = tokenizer
    if phrased is not None:
        documents.phrases = None
        documents._phrased = Phrased(copy(documents), phrased.given, connector_words)
    return documents


def files_of(sentences: object) -> list[Listed] | None:
    """If the sentences are `Documents` that can be read a file at a time."""
    is_plain = isinstance(sentences, Documents) and sentences._is_own_iteration
    return sentences._files.files if is_plain and sentences._files else None  # type: ignore[attr-defined]


def shard_of(documents: Documents, paths: list[Path]) -> Documents:
    """The documents in some of its files. They join the phrases of the whole, which are learnt here if need be."""
    assert documents._files
    shard = copy(documents)
    shard._files, shard._labels, shard._phrased = copy(documents._files), None, None
    shard._files.files = [path.absolute() for path in paths]
    shard._entries, shard.phrases = shard._files.entries, documents.phrases
    return shard


def check_tokenizer(tokenizer: object) -> None:
    if tokenizer is not None and not callable(tokenizer):
        raise TypeError(f"tokenizer must be a function from a string to tokens, such as str.split, not {tokenizer!r}.")


def tokens_of(content: Content, tokenizer: Tokenizer) -> list[Any]:
    tokens = tokenizer(content) if content and isinstance(content, str) else content or []
    if isinstance(tokens, str) or not isinstance(tokens, Iterable):
        raise TypeError(f"tokenizer must return a list of tokens, but it returned {tokens!r:.60}.")
    return tokens if isinstance(tokens, list) else list(tokens)


def _is_column(column: object) -> bool:
    return isinstance(column, str | Integral) and not isinstance(column, bool)


def _names_files(source: Any, text: object) -> bool:
    """Strings in a list are documents, unless a column is asked for, which a document does not have."""
    if not isinstance(source, list | tuple) or not source:
        return isinstance(source, str | os.PathLike | Pipe)
    if all(isinstance(name, os.PathLike | Pipe) or isinstance(name, str) and text is not None for name in source):
        return True
    if all(isinstance(name, str) and os.path.isfile(name) for name in source):
        advise("These strings are taken as documents. To read the files they name, pass Paths.")
    return False


def _entries_in_memory(source: Any, text: Sequence[Column], is_named: bool, labels: Column | None) -> Iterator[Entry]:
    if isinstance(source, bytes | Iterator) or not (is_frame(source) or isinstance(source, Iterable)):
        raise TypeError(f"source must be a path, a list or a table, to be read not only once; not {source!r:.60}.")
    if is_frame(source) or isinstance(next(iter(values_of(source, "source")), {}), Mapping):
        yield from read_in_memory(source, Layout(text if labels is None else [*text, labels]))
    elif is_named or labels is not None:
        raise TypeError("A sequence of strings has no columns. Pass the whole table, or leave out text and labels.")
    else:
        yield from (("Item", number, [cell]) for number, cell in enumerate(values_of(source, "source")))
