"""Telling tables and other formats from plain text, by a file's name and its first bytes."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from gensim_glove._base.archive import MAGIC
from gensim_glove._base.files import Stream, decoded, format_suffix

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


def refuse_table(name: str) -> None:
    if format_suffix(name) in TABLE_SUFFIXES:
        raise ValueError(f"{name} is a table. {_NAME_THE_COLUMN} If it is plain text, end its name in .txt.")


def refuse_by_start(name: str, start: bytes) -> None:
    """Many formats would pass for text, or be blamed on their encoding."""
    if (found := _STARTS.match(start)) and found.lastindex:
        raise ValueError(f"{name} is not plain text: it is {list(_NOT_TEXT.values())[found.lastindex - 1]}")


@contextmanager
def plain_text(stream: Stream, encoding: str) -> Iterator[IO[str]]:
    refuse_table(stream.name)
    with stream.open(encoding) as opened:
        refuse_by_start(stream.name, opened.peek())
        yield decoded(opened, encoding)
