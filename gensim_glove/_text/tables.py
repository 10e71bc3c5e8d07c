"""The rows of a table, in a file or in memory, as [text] or [text, label]."""

import json
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import IO, Any

from gensim_glove._text.columns import Column, missing_column, position_of, text_in
from gensim_glove._text.delimited import read_delimited
from gensim_glove._text.streams import PARQUET_START, TABLE_SUFFIXES, Stream, decoded, refuse_by_start

Rows = Iterator[list[Any]]

_JSON_START = re.compile(rb'(?:\xef\xbb\xbf)?[\s\[]*\{\s*"')
_RECORDS_TO_FIND_A_COLUMN = 1000
_PARQUET_ROWS, _PARQUET_BUFFER = 256, 1 << 20


def read_table(stream: Stream, columns: Sequence[Column], encoding: str) -> Rows:
    """Only where the suffix is no table's, as with a pipe, do the first bytes pick the reader."""
    with stream.open(encoding) as opened:
        suffix, start = stream.suffix, opened.peek()
        if suffix not in TABLE_SUFFIXES:
            suffix = ".parquet" if re.match(PARQUET_START, start) else ".json" if _JSON_START.match(start) else ".csv"
        if suffix == ".parquet":
            with stream.seekable(opened) as file:
                yield from _read_parquet(file, stream.name, columns)
            return
        refuse_by_start(stream.name, start, allow_json=True)
        if suffix in (".csv", ".tsv"):
            usual = "\t" if suffix == ".tsv" else ","
            yield from read_delimited(decoded(opened, encoding, newline=""), stream.name, columns, usual)
        else:
            yield from _read_json(decoded(opened, encoding), stream.name, columns, may_be_whole=suffix == ".json")


def read_in_memory(source: Any, columns: Sequence[Column] | None) -> Rows:
    """From a data frame, a dict of columns, or a sequence of dicts; without `columns`, from one of strings."""
    if columns is None:
        return _with_text(enumerate([cell] for cell in _values(source)), "Item")
    if not is_frame(source):
        return _read_records(enumerate(source), "The source", "item", columns)
    names = list(getattr(source, "column_names", getattr(source, "columns", source)))
    for column in columns:
        position_of(column, names, "The table")
    return _with_text(enumerate(map(list, zip(*(_values(source[column]) for column in columns), strict=True))), "Row")


def is_frame(source: Any) -> bool:
    return isinstance(source, Mapping) or hasattr(type(source), "columns")


def _values(column: Any) -> Iterable[Any]:
    return (cell.as_py() for cell in column) if hasattr(column, "to_pylist") else column  # Arrow wraps its values.


def _with_text(rows: Iterable[tuple[int, list[Any]]], place: str) -> Rows:
    for number, row in rows:
        row[0] = text_in(row[0], place, number)
        yield row


def _read_json(text: IO[str], name: str, columns: Sequence[Column], may_be_whole: bool) -> Rows:
    lines = ((number, line) for number, line in enumerate(text, 1) if not line.isspace())
    if (first := next(lines, None)) is None:
        return iter(())
    number, line = first
    if line.lstrip().startswith("[") or (may_be_whole and not line.rstrip().endswith("}")):
        whole = _parse(line + text.read(), name, number)
        return _read_records(enumerate(whole if isinstance(whole, list) else [whole], 1), name, "record", columns)
    records = ((number, _parse(line.rstrip(), name, number)) for number, line in chain([first], lines))
    return _read_records(records, name, "line", columns)


def _parse(text: str, name: str, line: int) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        place = f"line {line + error.lineno - 1}, column {error.colno}"
        raise ValueError(f"{name}: {place} is not valid JSON ({error.msg}). Mend or delete the record.") from None


def _read_records(records: Iterable[tuple[int, Any]], name: str, unit: str, columns: Sequence[Column]) -> Rows:
    """Many programs leave an empty field out, so only a column that no early record has is an error."""
    held: list[list[Any]] = []
    names: dict[Any, None] = {}
    is_found, lacking, place = False, None, f"{name}: {unit}"
    for number, record in records:
        if not isinstance(record, Mapping):
            raise ValueError(f"{place} {number} is not a record with named fields, but {record!r:.60}. Mend it.")
        row = [record.get(column) for column in columns]
        row[0] = text_in(row[0], place, number)
        if lacking is None and columns[0] not in record:
            lacking = number
        if is_found:
            yield row
            continue
        held.append(row)
        names |= dict.fromkeys(record)
        if is_found := all(column in names for column in columns):
            yield from held
        elif len(held) == _RECORDS_TO_FIND_A_COLUMN:
            break
    if held and not is_found:
        raise missing_column(next(column for column in columns if column not in names), names, name)
    if lacking is not None:
        warnings.warn(f"{place} {lacking} has no {columns[0]!r}. Such records are empty documents.", stacklevel=1)


def _read_parquet(file: IO[bytes], name: str, columns: Sequence[Column]) -> Rows:
    try:
        from pyarrow import ArrowException, parquet
    except ImportError as error:
        raise ImportError(f"Reading {name} needs pyarrow: pip install 'gensim_glove[parquet]'.") from error
    try:
        # By default a whole row group would be held, and that is often the whole file.
        table = parquet.ParquetFile(file, buffer_size=_PARQUET_BUFFER, pre_buffer=False)
        for column in columns:
            position_of(column, table.schema_arrow.names, name)
        batches = table.iter_batches(_PARQUET_ROWS, columns=list(dict.fromkeys(columns)), use_threads=False)
        rows = chain.from_iterable(zip(*(batch[column].to_pylist() for column in columns)) for batch in batches)
        yield from _with_text(enumerate(map(list, rows), 1), f"{name}: row")
    except (ArrowException, OSError) as error:
        raise ValueError(f"{name} cannot be read as Parquet ({str(error).strip()}). Fetch it again.") from error
