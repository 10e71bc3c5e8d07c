"""The one reader of tables, in a file or in memory: the cells of some columns, with the number of each row."""

import json
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, starmap
from typing import IO, Any

from gensim_glove._base.files import Stream, decoded
from gensim_glove._text.columns import Column, Row, missing_column, position_of
from gensim_glove._text.delimited import Sheet
from gensim_glove._text.kinds import JSON_START, PARQUET_START, refuse_by_start

Rows = Iterator[Row]

_RECORDS_TO_FIND_A_COLUMN = 1000
_PARQUET_ROWS, _PARQUET_BUFFER = 256, 1 << 20


def read_table(stream: Stream, columns: Sequence[Column], encoding: str, of_words: bool = False) -> Rows:
    """Cells of CSV and TSV are strings. A table `of_words`, such as a list of edges, may be split at spaces."""
    with stream.open(encoding) as opened:
        suffix, start = stream.suffix, opened.peek()
        if suffix == ".parquet" or PARQUET_START.match(start):
            with stream.seekable(opened) as file:
                yield from _read_parquet(file, stream.name, columns)
        elif JSON_START.match(start):
            yield from _read_json(decoded(opened, encoding), stream.name, columns)
        else:
            refuse_by_start(stream.name, start)
            if suffix in (".json", ".jsonl", ".ndjson"):
                yield from _read_json(decoded(opened, encoding), stream.name, columns)
            else:
                yield from Sheet(decoded(opened, encoding, newline=""), stream.name, columns, of_words).select(columns)


def read_in_memory(source: Any, columns: Sequence[Column]) -> Rows:
    """From a data frame, a dict of columns, or a sequence of dicts."""
    if not is_frame(source):
        return _read_records(enumerate(source), "The source", "item", columns)
    names = list(getattr(source, "column_names", getattr(source, "columns", source)))
    cells = [values_of(source[names[position_of(column, names, "The table")]]) for column in columns]
    return starmap(Row, enumerate(map(list, zip(*cells, strict=True))))


def is_frame(source: Any) -> bool:
    return isinstance(source, Mapping) or hasattr(type(source), "columns")


def values_of(column: Any) -> Iterable[Any]:
    return (cell.as_py() for cell in column) if hasattr(column, "to_pylist") else column  # Arrow wraps its values.


def _read_json(text: IO[str], name: str, columns: Sequence[Column]) -> Rows:
    lines = ((number, line) for number, line in enumerate(text, 1) if not line.isspace())
    if (first := next(lines, None)) is None:
        return iter(())
    number, line = first
    if line.lstrip().startswith("[") or line.strip() == "{":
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
    held: list[Row] = []
    names: dict[Any, None] = {}
    is_found, lacking, place = False, None, f"{name}: {unit}"
    for number, record in records:
        if not isinstance(record, Mapping):
            raise ValueError(f"{place} {number} is not a record with named fields, but {record!r:.60}. Mend it.")
        row = Row(number, [record.get(column) for column in columns])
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
        names = table.schema_arrow.names
        columns = [names[position_of(column, names, name)] for column in columns]
        batches = table.iter_batches(_PARQUET_ROWS, columns=list(dict.fromkeys(columns)), use_threads=False)
        rows = chain.from_iterable(zip(*(batch[column].to_pylist() for column in columns)) for batch in batches)
        yield from starmap(Row, enumerate(map(list, rows), 1))
    except (ArrowException, OSError) as error:
        raise ValueError(f"{name} cannot be read as Parquet ({str(error).strip()}). Fetch it again.") from error
