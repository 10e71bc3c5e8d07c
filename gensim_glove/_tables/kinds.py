"""Telling tables and other formats from plain text, by a file's name and its first bytes."""

import os
import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import IO

from gensim_glove._base.archive import MAGIC
from gensim_glove._base.files import Stream, decoded, format_suffix
from gensim_glove._tables.delimited import DELIMITERS, sample_rows

JSON_SUFFIXES, SPREADSHEET_SUFFIXES = (".jsonl", ".ndjson", ".json"), (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
TABLE_SUFFIXES = ".csv", ".tsv", ".parquet", *JSON_SUFFIXES, *SPREADSHEET_SUFFIXES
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
_README = re.compile(r"(readme|licen[cs]e|copying)(\..*)?", re.IGNORECASE)
_FIRST_BYTES, _FIRST_ROWS = 1 << 16, 20


def is_readme(name: str) -> bool:
    return bool(_README.fullmatch(os.path.basename(name))) and format_suffix(name) not in TABLE_SUFFIXES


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
    """Whether rows have one width, but for R's header.

    Unlike prose, a table has no space after its delimiter. Unlike tokens between tabs, some of its cells are text.
    """
    if PARQUET_START.match(start) or JSON_START.match(start):
        return True
    lines = [line.decode("latin-1") for line in start.removeprefix(BOM_UTF8).splitlines(keepends=True)]
    lines = [line for line in lines[: -1 if len(start) >= _FIRST_BYTES else None] if not line.startswith("sep=")]
    for mark in (mark for line in lines[:1] for mark in DELIMITERS if mark in line.strip() and f"{mark} " not in line):
        rows = [cells for _, cells in islice(sample_rows(lines, "", mark), _FIRST_ROWS)]
        is_even = len(rows) > 1 and {len(row) for row in rows[1:]} in ({len(rows[0])}, {len(rows[0]) + 1})
        if is_even and len(rows[0]) > 1 and any(" " in cell for row in rows for cell in row):
            return True
    return False


@contextmanager
def plain_text(stream: Stream, encoding: str) -> Iterator[IO[str]]:
    refuse_table(stream.name)
    with stream.open(encoding) as opened:
        refuse_unless_text(stream.name, opened.peek())
        yield decoded(opened, stream.name, encoding)
