"""Telling tables and other formats from plain text, by a file's name and its first bytes."""

import csv
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from gensim_glove._base.archive import MAGIC
from gensim_glove._base.files import Stream, decoded, format_suffix

JSON_SUFFIXES, SPREADSHEET_SUFFIXES = (".jsonl", ".ndjson", ".json"), (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
TABLE_SUFFIXES = ".csv", ".tsv", ".parquet", *JSON_SUFFIXES, *SPREADSHEET_SUFFIXES
PARQUET_START = re.compile(rb"PAR1\x15")
JSON_START = re.compile(rb'(?:\xef\xbb\xbf)?[\s\[]*\{\s*"[^"\n]*"\s*:')
_ARCHIVE_START = rb"PK\x03\x04|.{257}ustar(\x0000|  \x00)|7z\xbc\xaf|Rar!\x1a|\x1f\x8b|BZh\d1AY&SY|\xfd7zXZ|\(\xb5/\xfd"
_OTHER_START = rb"ARROW1\0|\xd0\xcf\x11\xe0|SQLite format 3\0|%PDF-\d"
_BINARY_START = re.compile(b"|".join([_ARCHIVE_START, _OTHER_START, re.escape(MAGIC)]), re.DOTALL)
_README = re.compile(r"(readme|licen[cs]e|copying)(\..*)?", re.IGNORECASE)
_FIRST_BYTES, _FIRST_ROWS = 1 << 16, 20


def is_readme(name: str) -> bool:
    return bool(_README.fullmatch(os.path.basename(name))) and format_suffix(name) not in TABLE_SUFFIXES


def starts_as_records(start: bytes) -> bool:
    return bool(PARQUET_START.match(start) or JSON_START.match(start))


def refuse_unless_text(name: str, start: bytes = b"") -> None:
    """Many formats would pass for text, or be blamed on their encoding."""
    if format_suffix(name) in TABLE_SUFFIXES or starts_as_records(start) or _is_unnamed_table(name, start):
        raise ValueError(
            f"{name} is a table. Name its column of text with Documents(..., text=NAME) or --text-column NAME. "
            "If it is plain text, end its name in .txt."
        )
    refuse_binary(name, start)


def _is_unnamed_table(name: str, start: bytes) -> bool:
    """CSV or TSV without a suffix, as on a pipe: even rows, with text in some cell, but no space after a delimiter."""
    first = b"" if format_suffix(name) else start[:_FIRST_BYTES].replace(b"\0", b"")
    lines = [line.decode("latin-1") for line in first.splitlines()[:_FIRST_ROWS]]
    for mark in (mark for line in lines[:1] for mark in ",;\t|" if mark in line.strip() and f"{mark} " not in line):
        rows = list(csv.reader(lines[:-1] if len(start) >= _FIRST_BYTES else lines, delimiter=mark))
        widths = {len(row) for row in rows[1:]}  # A header may lack a name for the first column.
        if len(widths) == 1 and min(widths) > 1 and any(" " in cell for row in rows for cell in row):
            return True
    return False


def refuse_binary(name: str, start: bytes) -> None:
    if _BINARY_START.match(start):
        raise ValueError(
            f"{name} is not text. If it is compressed or an archive, unpack it or add its suffix, such as .gz or .zip. "
            "Export a PDF, Office, Feather or SQLite file as text or CSV. Give saved counts by their own name."
        )


@contextmanager
def plain_text(stream: Stream, encoding: str) -> Iterator[IO[str]]:
    with stream.open(encoding) as opened:
        refuse_unless_text(stream.name, opened.peek())
        with decoded(opened, stream.name, encoding) as text:
            yield text
