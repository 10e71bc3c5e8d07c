"""The one reader of tables, in a file or in memory: the cells of some columns, with the number of each row."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, starmap
from typing import IO, Any

from gensim_glove._base.advice import advise
from gensim_glove._base.files import MAX_RECORD, Stream, decoded, too_long
from gensim_glove._tables.columns import Column, Row, missing_column, position_of
from gensim_glove._tables.delimited import Sheet
from gensim_glove._tables.kinds import JSON_START, PARQUET_START, refuse_by_start
from gensim_glove._tables.values import is_frame, values_of

Rows = Iterator[Row]
Choose = Callable[[Sequence[Column]], Sequence[Column]]  # The columns to read, given those of a table or first record.

_BETWEEN_RECORDS, _JSON_BUFFER = re.compile(r"[\s,\[\]]*"), 1 << 18
_RECORDS_TO_FIND_A_COLUMN = 1000
_PARQUET_ROWS, _PARQUET_BUFFER = 256, 1 << 20


def read_table(stream: Stream, columns: Sequence[Column], encoding: str, of_words: bool = False) -> Rows:
    """Cells of CSV and TSV are strings. A table `of_words`, such as a list of edges, may be split at spaces."""
    return read_chosen(stream, lambda names: columns, encoding, partial(Sheet, columns=columns, of_words=of_words))


def read_chosen(stream: Stream, choose: Choose, encoding: str, open_sheet: Callable[[IO[str], str], Sheet]) -> Rows:
    with stream.open(encoding) as opened:
        suffix, start = stream.suffix, opened.peek()
        if suffix == ".parquet" or PARQUET_START.match(start):
            with stream.seekable(opened) as file:
                yield from _read_parquet(file, stream.name, choose)
            return
        if not (is_json := JSON_START.match(start)):
            refuse_by_start(stream.name, start)
        text = decoded(opened, stream.name, encoding, newline="")
        if is_json or suffix in (".json", ".jsonl", ".ndjson"):
            yield from _read_records(_json_values(text, stream.name), stream.name, "line", choose)
        else:
            sheet = open_sheet(text, stream.name)
            yield from sheet.select(choose(sheet.header or range(sheet.width)))


def read_in_memory(source: Any, columns: Sequence[Column]) -> Rows:
    """From a data frame, a dict of columns, or a sequence of dicts."""
    return read_chosen_in_memory(source, lambda names: columns)


def read_chosen_in_memory(source: Any, choose: Choose) -> Rows:
    if not is_frame(source):
        return _read_records(enumerate(values_of(source, "The source")), "The source", "item", choose)
    names = list(getattr(source, "column_names", getattr(source, "columns", source)))
    chosen = choose(names)
    found = [source[names[position_of(column, names, "The table")]] for column in chosen]
    if all(isinstance(values, Mapping) for values in found):  # As from pandas' to_dict, with the rows' names as keys.
        found = [list(map(values.get, found[0])) for values in found]
    for column, values in zip(chosen, found):
        if isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable):
            raise TypeError(f"The column {column!r} is one {type(values).__name__}. Give it a value for each row.")
    cells = [values_of(values, repr(column)) for column, values in zip(chosen, found)]
    return starmap(Row, enumerate(map(list, zip(*cells, strict=True))))


def _json_values(text: IO[str], name: str) -> Iterator[tuple[int, Any]]:
    """Each with its first line. They may follow each other or stand in an array, which is never held whole."""
    buffer, at, line, depth, decode = "", 0, 1, 0, json.JSONDecoder().raw_decode
    while True:
        gap = _BETWEEN_RECORDS.match(buffer, at)[0]  # type: ignore[index]
        at, line, depth = at + len(gap), line + gap.count("\n"), depth + gap.count("[") - gap.count("]")
        try:
            value, end = decode(buffer, at)
        except RecursionError:
            raise ValueError(f"{name}: line {line} is nested too deeply. Mend or delete the record.") from None
        except json.JSONDecodeError as error:
            # Only an error in the last line may be one of a record that is not yet whole.
            rest, is_broken = buffer[at:], buffer.find("\n", error.pos) >= 0
            if not is_broken and len(rest) > MAX_RECORD:
                raise too_long(f"{name}: the record that starts in line {line}") from None
            if not is_broken and (more := text.read(min(len(rest) + _JSON_BUFFER, MAX_RECORD + 1 - len(rest)))):
                buffer, at = rest + more, 0
                continue
            if not rest and not depth:
                return
            line += buffer.count("\n", at, error.pos)
            cause = f"line {line} is not valid JSON ({error.msg.removesuffix(' at')})"
            raise ValueError(f"{name}: {cause}. Mend or delete the record, or fetch the whole file.") from None
        yield line, value
        at, line = end, line + buffer.count("\n", at, end)


def _read_records(records: Iterable[tuple[int, Any]], name: str, unit: str, choose: Choose) -> Rows:
    """Many programs leave an empty field out, so only a column that no early record has is an error."""
    held: list[Row] = []
    columns: Sequence[Column] = ()
    names: dict[Any, None] = {}
    is_found, lacking, place = False, None, f"{name}: {unit}"
    for number, record in records:
        if not isinstance(record, Mapping):
            raise ValueError(f"{place} {number} is not a record with named fields, but {record!r:.60}. Mend it.")
        if not columns:
            columns = [_as_spelt_in(record, column, name) for column in choose(list(record))]
            if isinstance(by_row := record.get(columns[0]), Mapping) and "0" in by_row:
                raise ValueError(f"{name} is stored column by column. Save it with to_json(orient='records').")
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
        advise(f"{place} {lacking} has no {columns[0]!r}. Such records are empty documents.")


def _as_spelt_in(record: Mapping[Any, Any], column: Column, name: str) -> Column:
    try:
        return list(record)[position_of(column, list(record), name)]
    except ValueError:
        return column


def _read_parquet(file: IO[bytes], name: str, choose: Choose) -> Rows:
    try:
        from pyarrow import ArrowException, parquet
    except ImportError as error:
        raise ImportError(f"Reading {name} needs pyarrow: pip install 'gensim_glove[parquet]'.") from error
    try:
        # By default a whole row group would be held, and that is often the whole file.
        table = parquet.ParquetFile(file, buffer_size=_PARQUET_BUFFER, pre_buffer=False)
        names = table.schema_arrow.names
        columns = [names[position_of(column, names, name)] for column in choose(names)]
        batches = table.iter_batches(_PARQUET_ROWS, columns=list(dict.fromkeys(columns)), use_threads=False)
        rows = chain.from_iterable(zip(*(batch[column].to_pylist() for column in columns)) for batch in batches)
        yield from starmap(Row, enumerate(map(list, rows), 1))
    except (ArrowException, OSError) as error:
        raise ValueError(f"{name} cannot be read as Parquet ({str(error).strip()}). Fetch it again.") from error
