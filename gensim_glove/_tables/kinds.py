"""Telling tables and other formats from plain text, by a file's name and its first bytes."""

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


def is_readme(name: str) -> bool:
    return bool(_README.fullmatch(os.path.basename(name))) and format_suffix(name) not in TABLE_SUFFIXES


def starts_as_records(start: bytes) -> bool:
    return bool(PARQUET_START.match(start) or JSON_START.match(start))


def refuse_unless_text(name: str, start: bytes = b"") -> None:
    """Many formats would pass for text, or be blamed on their encoding."""
    if format_suffix(name) in TABLE_SUFFIXES or starts_as_records(start):
        raise ValueError(
            f"{name} is a table. Name its column of text with Documents(..., text=NAME) or --text-column NAME. "
            "If it is plain text, end its name in .txt."
        )
    refuse_binary(name, start)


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
