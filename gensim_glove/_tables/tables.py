"""The one reader of tables, in a file or in memory: the cells of some columns, with the place of each row."""

import io
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from functools import partial
from itertools import chain
from typing import IO, Any

import numpy as np

from gensim_glove._base.files import Stream, decoded
from gensim_glove._tables.columns import Column, Entry, Layout, MissingColumn
from gensim_glove._tables.delimited import read_delimited
from gensim_glove._tables.kinds import JSON_START, JSON_SUFFIXES, PARQUET_START, SPREADSHEET_SUFFIXES, refuse_binary
from gensim_glove._tables.records import json_values, read_records
from gensim_glove._tables.sheets import Sheet
from gensim_glove._tables.values import is_frame, values_of

_PARQUET_ROWS, _PARQUET_BUFFER = 256, 1 << 20


def read_file(stream: Stream, layout: Layout) -> Iterator[Entry]:
    """Cells of text and of spreadsheets are strings."""
    with opening(stream, layout.encoding) as opened:
        yield from read_opened(opened, stream, layout)


def opening(stream: Stream, encoding: str) -> AbstractContextManager[io.BufferedReader]:
    """The suffix of a.parquet.gz may mean the compression of the whole file, or only that of its columns."""
    if stream.suffix == ".parquet" and stream.compression and not stream.is_once:
        stored = Stream(stream.name.rpartition(".")[0], stream.opener or partial(io.FileIO, stream.name))
        with stored.open() as opened:
            stream = stored if PARQUET_START.match(opened.peek()) else stream
    return stream.open(encoding)


def read_opened(opened: io.BufferedReader, stream: Stream, layout: Layout) -> Iterator[Entry]:
    if stream.suffix == ".parquet" or PARQUET_START.match(opened.peek()):
        with stream.seekable(opened) as file:
            yield from _read_parquet(file, stream.name, layout)
    elif stream.suffix in JSON_SUFFIXES or JSON_START.match(opened.peek()):
        with decoded(opened, stream.name, layout.encoding, newline="") as text:
            yield from read_records(json_values(text, stream.name), stream.name, "line", layout)
    else:
        for sheet in sheets_in(opened, stream, layout):
            yield from sheet.entries()


def sheets_in(opened: io.BufferedReader, stream: Stream, layout: Layout) -> Iterator[Sheet]:
    """A text file is one sheet, to be read before the next is asked for."""
    if stream.suffix in SPREADSHEET_SUFFIXES:
        yield from _worksheets(opened, stream.name, layout)
    else:
        refuse_binary(stream.name, opened.peek())
        with decoded(opened, stream.name, layout.encoding, newline="") as lines:
            yield read_delimited(lines, stream.name, layout)


def read_in_memory(source: Any, layout: Layout) -> Iterator[Entry]:
    """From a data frame, a record array, a dict of columns, or rows, which may be dicts or named tuples."""
    if is_frame(source):
        return (("Row", number, list(cells)) for number, cells in enumerate(_frame_rows(source, layout)))
    rows = map(np.ndarray.tolist, source) if getattr(source, "ndim", 1) == 2 else iter(values_of(source, "The table"))
    if (first := next(rows, None)) is None or isinstance(first, Mapping):
        return read_records(enumerate(chain([first] if first is not None else [], rows)), "The source", "item", layout)
    return _read_tuples(chain([first], rows), getattr(first, "_fields", range(len(first))), layout)


def _frame_rows(frame: Any, layout: Layout) -> Iterator[tuple[Any, ...]]:
    is_array = isinstance(frame, np.ndarray)
    headings = list(frame.dtype.names if is_array else getattr(frame, "column_names", getattr(frame, "columns", frame)))
    chosen = [headings[at] for at in layout.positions(headings, "The table")]
    columns = [frame[heading] for heading in chosen]
    if all(isinstance(values, Mapping) for values in columns):  # As from pandas' to_dict, with the rows' names as keys.
        columns = [list(map(values.get, columns[0])) for values in columns]
    if lone := [name for name, values in zip(chosen, columns) if isinstance(values, str | bytes)]:
        raise TypeError(f"The column {lone[0]!r} is one string. Give it a value for each row.")
    return zip(*(values_of(values, f"The column {name!r}") for name, values in zip(chosen, columns)), strict=True)


def _read_tuples(rows: Iterable[Any], headings: Sequence[Column], layout: Layout) -> Iterator[Entry]:
    positions = layout.positions(headings, "The table")
    for number, row in enumerate(rows):
        if isinstance(row, str | bytes) or len(row) != len(headings):
            raise ValueError(f"Row {number} is {row!r:.60}. Make each row a list of as many cells as the first.")
        yield "Row", number, [row[at] for at in positions]


def _worksheets(file: IO[bytes], name: str, layout: Layout) -> list[Sheet]:
    """Those that have the named columns."""
    from python_calamine import CalamineError, load_workbook

    try:
        book = load_workbook(io.BytesIO(file.read()))
        with warnings.catch_warnings():  # New releases ask for an argument that the last for Python 3.10 lacks.
            warnings.simplefilter("ignore", DeprecationWarning)
            titled = {title: book.get_sheet_by_name(title) for title in book.sheet_names}
    except CalamineError as error:
        raise ValueError(f"{name} cannot be read as a spreadsheet ({error}). Save or fetch it again.") from error
    sheets, errors = [], []
    for title in (title for title, sheet in titled.items() if sheet.height):
        rows = (list(map(_as_text, row)) for row in titled[title].to_python(skip_empty_area=False))
        try:
            sheets.append(Sheet(enumerate(rows, 1), f"{name}, sheet {title!r}", "row", layout))
        except MissingColumn as error:
            errors.append(error)
    if len(sheets) > 1 and not layout.names:
        raise ValueError(f"{name} has several sheets. Give the columns by name, or save the right one alone.")
    if not sheets:
        raise errors[0] if errors else ValueError(f"{name} is empty. Write or fetch it again.")
    return sheets


def _as_text(cell: Any) -> str:
    """A spreadsheet stores the id 7 as 7.0."""
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


def _read_parquet(file: IO[bytes], name: str, layout: Layout) -> Iterator[Entry]:
    try:
        from pyarrow import ArrowException, parquet
    except ImportError as error:
        raise ImportError(f"Reading {name} needs pyarrow: pip install 'gensim_glove[parquet]'.") from error
    try:
        # By default a whole row group would be held, and that is often the whole file.
        table = parquet.ParquetFile(file, buffer_size=_PARQUET_BUFFER, pre_buffer=False)
        headings, place = table.schema_arrow.names, f"{name}: row"
        columns = [headings[at] for at in layout.positions(headings, name)]
        batches = table.iter_batches(_PARQUET_ROWS, columns=list(dict.fromkeys(columns)), use_threads=False)
        rows = chain.from_iterable(zip(*(batch[column].to_pylist() for column in columns)) for batch in batches)
        yield from ((place, number, list(cells)) for number, cells in enumerate(rows, 1))
    except (ArrowException, OSError) as error:
        raise ValueError(f"{name} cannot be read as Parquet ({str(error).strip()}). Fetch it again.") from error
