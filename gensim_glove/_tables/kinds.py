"""Telling tables and other formats from plain text, by a file's name and its first bytes."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from typing import IO

from gensim_glove._base.archive import MAGIC
from gensim_glove._base.files import Stream, decoded, format_suffix
from gensim_glove._tables.cells import split_rows

TABLE_SUFFIXES = ".csv", ".tsv", ".jsonl", ".ndjson", ".json", ".parquet"
PARQUET_START = re.compile(rb"PAR1\x15")
JSON_START = re.compile(rb'(?:\xef\xbb\xbf)?[\s\[]*\{\s*"[^"\n]*"\s*:')
_NAME_THE_COLUMN = "Name its column of text with Documents(..., text=NAME) or --text-column NAME."
_NOT_TEXT = {
    rb"PK\x03\x04": "a zip archive or an Office file. Unpack it or save it as text, or end an archive's name in .zip.",
    rb".{257}ustar(?:\x0000|  \x00)": "a tar archive. Unpack it, or end its name in .tar.",
    rb"7z\xbc\xaf|Rar!\x1a": "a 7z or RAR archive. Unpack it.",
    rb"\x1f\x8b|BZh\d1AY&SY|\xfd7zXZ|\(\xb5/\xfd": "compressed. Decompress it, or add its suffix, such as .gz.",
    rb"ARROW1\0|\xd0\xcf\x11\xe0|SQLite format 3\0": "a Feather, Office or SQLite file. Export it as CSV or text.",
    rb"%PDF-\d": "a PDF file. Extract its text first.",
    re.escape(MAGIC): "saved counts. Give it by its own name to Cooccurrence.load, or to the command.",
    PARQUET_START.pattern: f"a Parquet table. {_NAME_THE_COLUMN}",
    JSON_START.pattern: f"a table in JSON. {_NAME_THE_COLUMN}",
}
_STARTS = re.compile(b"|".join(b"(%b)" % start for start in _NOT_TEXT), re.DOTALL)
_TIGHT_MARK = re.compile(rb"[\t;,|][^ \r\n]")  # In prose, a space would follow.
_FIRST_BYTES, _FIRST_ROWS = 1 << 16, 20


def refuse_table(name: str) -> None:
    if format_suffix(name) in TABLE_SUFFIXES:
        raise ValueError(f"{name} is a table. {_NAME_THE_COLUMN} If it is plain text, end its name in .txt.")


def refuse_by_start(name: str, start: bytes) -> None:
    """Many formats would pass for text, or be blamed on their encoding."""
    if (found := _STARTS.match(start)) and found.lastindex:
        raise ValueError(f"{name} is not plain text: it is {list(_NOT_TEXT.values())[found.lastindex - 1]}")


def refuse_unless_text(name: str, start: bytes) -> None:
    """Only where there is no suffix, as with a pipe, is text suspected of being CSV or TSV."""
    refuse_by_start(name, start)
    if not format_suffix(name) and starts_as_table(start[:_FIRST_BYTES]):
        raise ValueError(f"{name} is a table. {_NAME_THE_COLUMN} If it is plain text, save it as a .txt file.")


def starts_as_table(start: bytes) -> bool:
    if PARQUET_START.match(start) or JSON_START.match(start):
        return True
    lines = start.removeprefix(BOM_UTF8).splitlines(keepends=True)[: -1 if len(start) >= _FIRST_BYTES else None]
    lines = lines[bool(lines) and lines[0].startswith(b"sep=") :]
    marks = {found[:1].decode() for line in lines[:1] for found in _TIGHT_MARK.findall(line)}
    return any(_is_table_of_text((line.decode("latin-1") for line in lines), mark) for mark in marks)


def _is_table_of_text(lines: Iterator[str], delimiter: str) -> bool:
    """Its rows have one width, but for R's header. Unlike tokens between tabs, some of its cells are text."""
    rows: list[list[str]] = []
    with suppress(ValueError):  # The last row may be cut short.
        rows.extend(islice((row.cells for row in split_rows(lines, "", delimiter, False) if row.cells), _FIRST_ROWS))
    if len(rows) < 2 or len(rows) < 3 and any(len(cell.split()) > 3 for cell in rows[0]):
        return False
    is_even = all(len(row) == len(rows[1]) for row in rows[1:]) and len(rows[1]) - len(rows[0]) in (0, 1)
    is_tight = not any(cell.startswith(" ") for cell in rows[0] + rows[1][1:2])
    return is_even and is_tight and sum(map(any, zip(*rows))) > 1 and any(" " in "".join(row) for row in rows)


@contextmanager
def plain_text(stream: Stream, encoding: str) -> Iterator[IO[str]]:
    refuse_table(stream.name)
    with stream.open(encoding) as opened:
        refuse_unless_text(stream.name, opened.peek())
        yield decoded(opened, stream.name, encoding)
