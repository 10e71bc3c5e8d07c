"""The documents in files, folders and archives: which files are tables, which are texts, and which are neither."""

import logging
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from os.path import abspath
from pathlib import PurePath
from typing import Any
from urllib.parse import unquote

from gensim_glove._base.files import MAX_RECORD, Stream, too_long
from gensim_glove._base.listing import Listed, list_files, require_existing
from gensim_glove._base.streams import Pipe, streams_in
from gensim_glove._tables.columns import Column, Entry, Layout, MissingColumn, position_of
from gensim_glove._tables.kinds import TABLE_SUFFIXES, is_readme, plain_text, starts_as_records
from gensim_glove._tables.tables import opening, read_file, read_opened

logger = logging.getLogger(__name__)

_MAY_BE_TABLE = re.compile(r"|\.(txt|tab|dat|psv|pq|parq|gzip|jl|\d.*)")  # By its suffix.
_UNREADABLE_TABLES = ".feather", ".arrow", ".orc", ".avro"
_BOOKKEEPING = re.compile(r"(^|/)_[^=/]*(/|$)")  # Files and folders that Spark and pyarrow leave out.
_DESCRIPTION = re.compile(r"(dataset[_-]\w+|meta(data)?|state|info|manifest|config)\.json", re.IGNORECASE)
_PIECE = 1 << 16
_PARTITION = re.compile(r"([^/=]+)=([^/]*)/")  # A folder such as year=2020.
_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"


class DocumentFiles:
    """Files are sorted out once, by their absolute names. Unless `is_named`, the layout's column is only the usual."""

    def __init__(self, source: Any, layout: Layout, is_named: bool) -> None:
        require_existing(names := source if isinstance(source, list | tuple) else [source])
        self._layout, self._is_named = layout, is_named
        self.files: list[Listed] = []
        self._tables: dict[str, str] = {}  # With their names below the source.
        self._unread: set[str] = set()
        for name in names:
            root = name.name if isinstance(name, Pipe) else str(PurePath(os.path.expanduser(name)))
            self._add(root, list_files([name]))
        self._root = None if names is source else abspath(root)  # Given alone, a text file has a document a line.
        # As in pyarrow, a partition is an integer if all its values are.
        partitions = (pair for name in self._tables.values() for pair in _PARTITION.findall(name))
        self._textual = {key for key, value in partitions if not re.fullmatch(rf"-?[0-9]{{1,9}}|{_NO_VALUE}", value)}

    def entries(self, labels: Column | None) -> Iterator[Entry]:
        """With the cells of the text, and then of any label."""
        for file in self.files:
            for stream in streams_in(file):
                if (name := abspath(stream.name)) not in self._unread:
                    yield from (self._table if name in self._tables else self._text)(stream, name, labels)

    def _add(self, root: str, files: list[Listed]) -> None:
        is_table, full_names = {}, {}  # Both by the name below the root.
        for stream in (stream for file in files for stream in streams_in(file)):
            name = stream.name[len(root) if root != "." else 0 :].replace(os.sep, "/").lstrip("/")
            is_table[name], full_names[name] = self._is_table(stream, name), abspath(stream.name)
        tables, texts = ([name for name in is_table if is_table[name] is kind] for kind in (True, False))
        if tables and (others := [name for name in texts if not is_readme(name) and not _BOOKKEEPING.search(name)]):
            raise ValueError(
                f"{root} holds both tables, such as {tables[0]}, and other files, such as {others[0]}. To read the "
                "tables, name their column of text; to read the others, pass a list of their Paths."
            )
        if not tables and not texts:
            wanted = f"table with the column {self._layout.columns[0]!r}" if self._is_named else "documents"
            raise ValueError(f"{root} holds no {wanted}. Check its name or, to read its files as text, name no column.")
        if unread := is_table.keys() - (tables or _without_readme(texts)):
            logger.info("%i file(s) in %s, such as %s, hold no documents", len(unread), root, min(unread))
        self._tables |= {full_names[name]: name for name in tables}
        self._unread.update(full_names[name] for name in unread)
        self.files += sorted(files, key=str) if tables[:1] and tables[0].endswith(".parquet") else files  # As pyarrow.

    def _is_table(self, stream: Stream, name: str) -> bool | None:
        """False for a text and None for neither. A file given by itself has no `name`."""
        has_suffix, is_bookkeeping = stream.suffix in (*TABLE_SUFFIXES, *_UNREADABLE_TABLES), _BOOKKEEPING.search(name)
        if not name and (self._is_named or has_suffix):
            return True
        if is_bookkeeping or is_readme(name) or not (has_suffix or _MAY_BE_TABLE.fullmatch(stream.suffix)):
            return None if has_suffix or self._is_named else False
        if name and stream.suffix and not has_suffix and not self._is_named:
            return False
        with opening(stream, self._layout.encoding) as opened, suppress(MissingColumn):
            if not has_suffix and not self._is_named:  # Excel saves a table between tabs as a .txt.
                first = opened.peek().decode(self._layout.encoding, "ignore").partition("\n")[0].split("\t")
                return starts_as_records(opened.peek()) or len(first) > 1 and self._layout.is_header(first)
            is_sure = has_suffix and not _DESCRIPTION.fullmatch(os.path.basename(name))
            if opened.peek() and (is_sure or next(read_opened(opened, stream, self._layout), None)):
                return True
        return None  # Spark leaves empty files.

    def _table(self, stream: Stream, name: str, labels: Column | None) -> Iterator[Entry]:
        if labels is None:
            return read_file(stream, self._layout)
        for key, value in reversed(_PARTITION.findall(self._tables[name])):
            if unquote(key) == labels:
                label = None if value == _NO_VALUE else unquote(value) if key in self._textual else int(value)
                return ((at, n, [*cells, label]) for at, n, cells in read_file(stream, self._layout))
        entries = read_file(stream, replace(self._layout, columns=[*self._layout.columns, labels]))
        return ((at, n, [*cells, last.strip() if isinstance(last, str) else last]) for at, n, (*cells, last) in entries)

    def _text(self, stream: Stream, name: str, labels: Column | None) -> Iterator[Entry]:
        label, place = [], f"{stream.name}: line"
        if labels is not None:
            at = position_of(labels, ["folder", "file"], f"{stream.name}, which is plain text,")
            label = [PurePath(name).parts[-2:][at]]
        with plain_text(stream, self._layout.encoding) as text:
            if name == self._root:
                yield from ((place, n, [line.removesuffix("\n"), *label]) for n, line in enumerate(text, 1))
                return
            pieces = list(islice(iter(partial(text.read, _PIECE), ""), MAX_RECORD // _PIECE + 1))
        if sum(map(len, pieces)) > MAX_RECORD:
            raise too_long(f"{stream.name}, which is one document from line 1 on,")
        yield place, 1, ["".join(pieces), *label]


def _without_readme(texts: list[str]) -> list[str]:
    """One at the top describes the rest. Those further down, or those that are all there is, are documents."""
    top = os.path.dirname(os.path.commonprefix(texts))
    return [name for name in texts if os.path.dirname(name) != top or not is_readme(name)] or texts
