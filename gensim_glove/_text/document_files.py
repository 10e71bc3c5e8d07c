"""The documents in files, folders and archives: which files are tables, which are texts, and which are neither."""

import logging
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from copy import copy
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path, PurePath
from typing import Any
from urllib.parse import unquote

from gensim_glove._base.files import MAX_RECORD, Stream, too_long
from gensim_glove._base.listing import Listed, list_files, require_existing
from gensim_glove._base.streams import Pipe, streams_in
from gensim_glove._tables.columns import Column, Entry, Layout, MissingColumn, missing_column
from gensim_glove._tables.kinds import TABLE_SUFFIXES, is_readme, plain_text, starts_as_table
from gensim_glove._tables.tables import opening, read_file, read_opened

logger = logging.getLogger(__name__)

_MAY_BE_TABLE = re.compile(r"|\.(txt|tab|dat|psv|pq|parq|gzip|jl|\d.*)")  # By its suffix.
_UNREADABLE_TABLES = ".feather", ".arrow", ".orc", ".avro"
_BOOKKEEPING = re.compile(r"(^|/)_[^=/]*(/|$)")  # Files and folders that Spark and pyarrow leave out.
_DESCRIPTION = re.compile(r"(dataset[_-]\w+|meta(data)?|state|info|manifest|config)\.json", re.IGNORECASE)
_PIECE = 1 << 16
_NO_PARTITION = "__HIVE_DEFAULT_PARTITION__"


class DocumentFiles:
    """Files are sorted out once. Unless `is_named`, the layout's column is only what a table is expected to have."""

    def __init__(self, source: Any, layout: Layout, is_named: bool) -> None:
        names = source if isinstance(source, list | tuple) else [source]
        require_existing(names)
        self._layout, self._is_named = layout, is_named
        self.files: list[Listed] = []
        # For each file, what is read in it: a table with the values of its partition, or a text with None.
        self._members: dict[Listed, dict[str, dict[Column, Any] | None]] = {}
        for name in names:
            root = name.name if isinstance(name, Pipe) else str(PurePath(os.path.expanduser(name)))
            self._add(root, list_files([name]))
        self._root = None if names is source else root  # Given alone, a text file has a document a line.

    def entries(self, labels: Column | None) -> Iterator[Entry]:
        """With the cells of the text, and then of any label."""
        for file, member, stream in _streams(self.files):
            if member in self._members[file]:
                partition = self._members[file][member]
                yield from self._text(stream, labels) if partition is None else self._table(stream, labels, partition)

    def shard(self, paths: list[Path]) -> "DocumentFiles":
        """Some of the files, by absolute paths, for a process in another folder."""
        shard = copy(self)
        shard.files = [path.absolute() for path in paths]
        shard._members = {path.absolute(): self._members[path] for path in paths}
        shard._root = self._root and str(Path(self._root).absolute())
        return shard

    def _add(self, root: str, files: list[Listed]) -> None:
        places, is_table = {}, {}  # Both by the name below the root.
        for file, member, stream in _streams(files):
            name = stream.name[len(root) if root != "." else 0 :].replace(os.sep, "/").lstrip("/")
            places[name], is_table[name] = (file, member), self._is_table(stream, name)
        tables = [name for name in places if is_table[name]]
        texts = [name for name in places if is_table[name] is False]
        if tables and (others := [name for name in texts if not is_readme(name) and not _BOOKKEEPING.search(name)]):
            raise ValueError(
                f"{root} holds both tables, such as {tables[0]}, and other files, such as {others[0]}. To read the "
                "tables, name their column of text; to read the others, pass a list of their Paths."
            )
        if not tables and not texts:
            wanted = f"table with the column {self._layout.columns[0]!r}" if self._is_named else "documents"
            raise ValueError(f"{root} holds no {wanted}. Check its name or, to read its files as text, name no column.")
        chosen: dict[str, Any] = _partitions(tables) or dict.fromkeys(_without_readme(texts))
        self._members |= {file: self._members.get(file, {}) for file in files}
        for name, partition in chosen.items():
            self._members[places[name][0]][places[name][1]] = partition
        if unread := [name for name in places if name not in chosen]:
            logger.info("%i file(s) in %s, such as %s, hold no documents", len(unread), root, unread[0])
        is_parquet = any(name.endswith(".parquet") for name in tables)
        self.files += sorted(files, key=str) if is_parquet else files  # As pyarrow sorts them.

    def _is_table(self, stream: Stream, name: str) -> bool | None:
        """False for a text and None for neither. A file given by itself has no `name`."""
        has_suffix, is_bookkeeping = stream.suffix in (*TABLE_SUFFIXES, *_UNREADABLE_TABLES), _BOOKKEEPING.search(name)
        if not name and (self._is_named or has_suffix):
            return True
        if has_suffix and is_bookkeeping:
            return None
        if has_suffix and not _DESCRIPTION.fullmatch(os.path.basename(name)):
            with opening(stream, self._layout.encoding) as opened:
                return True if opened.peek() else None  # Spark leaves empty files.
        may_be_table = _MAY_BE_TABLE.fullmatch(stream.suffix) and not is_bookkeeping and not is_readme(name)
        if has_suffix or self._is_named:
            return True if (has_suffix or may_be_table) and self._has_column(stream) else None
        if not may_be_table or name and stream.suffix:
            return False
        with stream.open(self._layout.encoding) as opened:
            start = opened.peek()
        return starts_as_table(start) and (not stream.suffix or self._has_column(stream))  # Excel's tabs are a .txt.

    def _has_column(self, stream: Stream) -> bool:
        with opening(stream, self._layout.encoding) as opened, suppress(MissingColumn):
            return bool(opened.peek() and next(read_opened(opened, stream, self._layout), None))
        return False

    def _table(self, stream: Stream, labels: Column | None, partition: dict[Column, Any]) -> Iterator[Entry]:
        if labels is None or labels in partition:
            entries = read_file(stream, self._layout)
            return entries if labels is None else ((at, n, [*cells, partition[labels]]) for at, n, cells in entries)
        entries = read_file(stream, replace(self._layout, columns=[*self._layout.columns, labels]))
        return ((at, n, [*cells, last.strip() if isinstance(last, str) else last]) for at, n, (*cells, last) in entries)

    def _text(self, stream: Stream, labels: Column | None) -> Iterator[Entry]:
        label, place = [], f"{stream.name}: line"
        if labels is not None:
            path = PurePath(os.path.abspath(stream.name))
            names: dict[Column, str] = {"folder": path.parent.name, "file": path.name}
            if labels not in names:
                raise missing_column(labels, names, f"{stream.name}, which is plain text,")
            label = [names[labels]]
        with plain_text(stream, self._layout.encoding) as text:
            if stream.name == self._root:
                yield from ((place, n, [line.removesuffix("\n"), *label]) for n, line in enumerate(text, 1))
                return
            pieces = list(islice(iter(partial(text.read, _PIECE), ""), MAX_RECORD // _PIECE + 1))
        if sum(map(len, pieces)) > MAX_RECORD:
            raise too_long(f"{stream.name}, which is one document from line 1 on,")
        yield place, 1, ["".join(pieces), *label]


def _streams(files: list[Listed]) -> Iterator[tuple[Listed, str, Stream]]:
    """Each with its file and, if that is an archive, its name in there."""
    for file in files:
        n_characters = len(file.name if isinstance(file, Pipe) else str(file))
        yield from ((file, stream.name[n_characters:], stream) for stream in streams_in(file))


def _without_readme(texts: list[str]) -> list[str]:
    """One at the top describes the rest. Those further down, or those that are all there is, are documents."""
    top = os.path.dirname(os.path.commonprefix(texts))
    return [name for name in texts if os.path.dirname(name) != top or not is_readme(name)] or texts


def _partitions(tables: list[str]) -> dict[str, dict[Column, Any]]:
    """What folders such as year=2020 say of each table below them. As in pyarrow, whole numbers are integers."""
    pairs = {name: re.findall(r"([^/=]+)=([^/]*)/", name) for name in tables}
    filled = (pair for found in pairs.values() for pair in found if pair[1] != _NO_PARTITION)
    textual = {key for key, value in filled if not re.fullmatch(r"-?[0-9]{1,9}", value)}

    def value_of(key: str, value: str) -> Any:
        return None if value == _NO_PARTITION else unquote(value) if key in textual else int(value)

    return {name: {unquote(key): value_of(key, value) for key, value in found} for name, found in pairs.items()}
