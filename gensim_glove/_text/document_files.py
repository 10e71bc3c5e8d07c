"""The documents in files, folders and archives: which files are tables, which are texts, and which are neither."""

import logging
import os
import re
from collections.abc import Iterator, Sequence
from copy import copy
from functools import partial
from itertools import islice
from pathlib import Path, PurePath
from typing import Any
from urllib.parse import unquote

from gensim_glove._base.files import MAX_RECORD, Stream, too_long
from gensim_glove._base.listing import Listed, list_files, require_existing
from gensim_glove._base.streams import Pipe, streams_in
from gensim_glove._tables.columns import Column, missing_column
from gensim_glove._tables.kinds import TABLE_SUFFIXES, plain_text, refuse_by_start, starts_as_table
from gensim_glove._tables.tables import read_table

logger = logging.getLogger(__name__)

_MAY_BE_TABLE = re.compile(r"|\.(txt|tab|dat|psv|pq|parq|jl|\d.*)")  # By the suffix, if a column is named.
_BOOKKEEPING = re.compile(r"_[^=]*")  # Files and folders that Spark and pyarrow leave out.
# What comes with a data set and is no part of it, unless it is a table with the column of text.
_NOTE = re.compile(
    r"(readme|licen[cs]e|copying|notice|citation|changelog|authors|notes|meta(data)?|dataset[_-][a-z]+(?=\.json))"
    r"(\..*)?|(readme|licen[cs]e)[_-].*|(state|info|manifest|config)\.json",
    re.IGNORECASE,
)
_ABOUT_TEXTS = re.compile(r"(readme|licen[cs]e|copying)(\.(md|txt|rst))?", re.IGNORECASE)
_UNREADABLE_TABLES = ".xls", ".xlsx", ".ods", ".feather", ".arrow", ".orc", ".avro"
_PIECE = 1 << 16
_NO_PARTITION = "__HIVE_DEFAULT_PARTITION__"


# What errors call a place, such as "a.csv: line"; its number; and the cells of the text, and then of any label.
# A named tuple would take a tenth of the time that a short row does.
Entry = tuple[str, int, list[Any]]


class DocumentFiles:
    """Files are sorted out once. Unless `is_named`, the column `text` is only what a table is expected to have."""

    def __init__(self, source: Any, text: Sequence[Column], is_named: bool, encoding: str) -> None:
        names = source if isinstance(source, list | tuple) else [source]
        require_existing(names)
        self._text, self._is_named, self._encoding = text, is_named, encoding
        self.files: list[Listed] = []
        self._names_in: dict[Listed, list[str]] = {}  # An archive has many.
        self._tables: dict[str, dict[Column, Any]] = {}  # Each with the values of its partition.
        self._texts: set[str] = set()
        for name in names:
            root = name.name if isinstance(name, Pipe) else str(PurePath(os.path.expanduser(name)))
            self._add(root, list_files([name]))
        self._by_line = names is not source and self._texts == {root}

    def entries(self, labels: Column | None) -> Iterator[Entry]:
        for stream in (stream for file in self.files for stream in streams_in(file)):
            if stream.name in self._tables:
                yield from self._read_table(stream, labels)
            elif stream.name in self._texts:
                yield from self._read_text(stream, labels)

    def shard(self, paths: list[Path]) -> "DocumentFiles":
        """Some of the files, by absolute paths, for a process in another folder."""
        shard, names = copy(self), [name for path in paths for name in self._names_in[path]]
        absolute = partial(os.path.join, os.getcwd())
        shard.files, shard._names_in = [path.absolute() for path in paths], {}
        shard._tables = {absolute(name): self._tables[name] for name in names if name in self._tables}
        shard._texts = {absolute(name) for name in names if name in self._texts}
        return shard

    def _add(self, root: str, files: list[Listed]) -> None:
        is_table: dict[str, bool | None] = {}
        below: dict[str, list[str]] = {}
        aside = set()
        for file in files:
            self._names_in[file] = []
            for stream in streams_in(file):
                self._names_in[file].append(name := stream.name)
                below[name] = name[len(root) if root != "." else 0 :].replace(os.sep, "/").split("/")
                is_table[name], is_aside = self._sort_out(stream, below[name], name == root)
                if is_aside:
                    aside.add(name)
        if not is_table:
            raise ValueError(f"{root} holds no files, or only hidden ones. Check its name.")
        main = [name for name in is_table if name not in aside]
        tables = [name for name in main if is_table[name]]
        texts = [] if self._is_named else [name for name in main if is_table[name] is False]
        if tables and texts:
            raise ValueError(
                f"{root} holds both tables, such as {tables[0]}, and other files, such as {texts[0]}. To read the "
                "tables, name their column of text; to read the others, pass a list of their Paths."
            )
        if not texts:
            tables = tables or [name for name in is_table if is_table[name]]
        if self._is_named and not tables:
            suffixes = ", ".join(TABLE_SUFFIXES)
            raise ValueError(f"{root} holds no table ({suffixes}). To read its files as text, name no column.")
        if (
            len(main) > 1
            and tables
            and (others := [name for name in main if name.lower().endswith(_UNREADABLE_TABLES)])
        ):
            raise ValueError(f"{others[0]} is a table that cannot be read. Export it as CSV, or name the other files.")
        self._tables |= _partitions({name: below[name][:-1] for name in tables})
        self._texts.update(
            () if tables else _without_readme({name: below[name] for name in is_table if is_table[name] is False})
        )
        if unread := [name for name in is_table if name not in self._tables and name not in self._texts]:
            logger.info("%i file(s) in %s, such as %s, hold no documents", len(unread), root, unread[0])
        is_parquet = any(name.endswith(".parquet") for name in tables)
        self.files += sorted(files, key=str) if is_parquet else files  # As pyarrow sorts them.

    def _sort_out(self, stream: Stream, below: list[str], is_given: bool) -> tuple[bool | None, bool]:
        """Whether it is a table, and whether it only comes with the data. A tar's member can be opened just once."""
        is_bookkeeping, is_note = any(map(_BOOKKEEPING.fullmatch, below)), any(map(_NOTE.fullmatch, below))
        if is_note and not is_bookkeeping and stream.suffix in TABLE_SUFFIXES:
            try:
                return True, next(read_table(stream, self._text, self._encoding), None) is None
            except ValueError:
                return True, True
        return self._is_table(stream, is_given), is_bookkeeping or is_note

    def _is_table(self, stream: Stream, is_given: bool) -> bool | None:
        """None is for the empty tables that Spark leaves in a folder."""
        suffix = stream.suffix
        if is_given and (self._is_named or suffix in TABLE_SUFFIXES):
            return True
        is_suspect = (self._is_named or is_given and not stream.is_once) and _MAY_BE_TABLE.fullmatch(suffix)
        if suffix not in ("", *TABLE_SUFFIXES) and not is_suspect:
            return False
        with stream.open(self._encoding) as opened:
            start = opened.peek()
        if suffix in TABLE_SUFFIXES:
            return True if start else None
        top = re.split(r'[\t;,|"\ufeff]', start.decode(self._encoding, "ignore").partition("\n")[0].strip().casefold())
        has_column = str(self._text[0]).casefold() in top
        if not self._is_named:  # Excel saves a table between tabs as .txt.
            return (has_column or not suffix) and starts_as_table(start)
        if starts_as_table(start) or has_column:
            return True
        refuse_by_start(stream.name, start)
        return bool(start) and not isinstance(self._text[0], str)

    def _read_table(self, stream: Stream, labels: Column | None) -> Iterator[Entry]:
        partition = self._tables[stream.name]
        shared = [partition[labels]] if labels in partition else []
        columns = self._text if labels is None or shared else [*self._text, labels]
        source = f"{stream.name}: {'row' if stream.suffix == '.parquet' else 'line'}"
        for number, cells in read_table(stream, columns, self._encoding):
            if len(cells) > len(self._text) and isinstance(cells[-1], str):
                cells[-1] = cells[-1].strip()
            yield source, number, cells + shared

    def _read_text(self, stream: Stream, labels: Column | None) -> Iterator[Entry]:
        label, source = [], f"{stream.name}: line"
        if labels is not None:
            path = PurePath(os.path.abspath(stream.name))
            names: dict[Column, str] = {"folder": path.parent.name, "file": path.name}
            if labels not in names:
                raise missing_column(labels, names, f"{stream.name}, which is plain text,")
            label = [names[labels]]
        with plain_text(stream, self._encoding) as text:
            if self._by_line:
                yield from ((source, n, [line.removesuffix("\n"), *label]) for n, line in enumerate(text, 1))
                return
            pieces = list(islice(iter(partial(text.read, _PIECE), ""), MAX_RECORD // _PIECE + 1))
        if sum(map(len, pieces)) > MAX_RECORD:
            raise too_long(f"{stream.name}, which is one document from line 1 on,")
        yield source, 1, ["".join(pieces), *label]


def _without_readme(texts: dict[str, list[str]]) -> list[str]:
    """One at the top describes the rest. Those further down, or those that are all there is, are documents."""
    top = min(map(len, texts.values()), default=0)
    kept = [name for name, parts in texts.items() if len(parts) > top or not _ABOUT_TEXTS.fullmatch(parts[-1])]
    n_folders = len({tuple(parts[:-1]) for parts in texts.values() if len(parts) == top})
    return kept if kept and n_folders == 1 else list(texts)


def _partitions(folders: dict[str, list[str]]) -> dict[str, dict[Column, Any]]:
    """What folders such as year=2020 say of each table below them. As in pyarrow, whole numbers are integers."""
    pairs = {name: [part.split("=", 1) for part in parts if "=" in part] for name, parts in folders.items()}
    filled = (pair for found in pairs.values() for pair in found if pair[1] != _NO_PARTITION)
    textual = {key for key, value in filled if not re.fullmatch(r"-?[0-9]{1,9}", value)}

    def value_of(key: str, value: str) -> Any:
        return None if value == _NO_PARTITION else unquote(value) if key in textual else int(value)

    return {name: {unquote(key): value_of(key, value) for key, value in found} for name, found in pairs.items()}
