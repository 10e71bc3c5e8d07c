"""word2vec's binary format: a text header, then each key, a space and little-endian float32 values."""

import io
import re
from collections.abc import Iterator
from typing import IO

import numpy as np
from gensim.models import KeyedVectors

from gensim_glove._base.files import PathLike, decoded, format_suffix, is_utf8, too_long
from gensim_glove._base.outputs import writing
from gensim_glove._formats import fasttext_binary, text_rows
from gensim_glove._formats.gathering import MAX_ROW_SIZE, GatheredRows
from gensim_glove._formats.source import CUT_KEYS, Source
from gensim_glove._formats.table_rows import as_plain_rows
from gensim_glove._vectors.keyed import keyed_vectors, matrix_to_write

_CHUNK_BYTES = 1 << 20
_CONTROL_BYTE = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_VALUES_IN_KEY = re.compile("[\x00-\x08\x0e-\x1f\x80-\x84\x86-\x9f\ufffd]")
_NOT_ASCII_TEXT = re.compile(rb"[^\t-\r -~]")


def read(source: Source) -> KeyedVectors:
    with source.open() as stream:
        return read_stream(stream, source)


def read_stream(stream: io.BufferedReader, source: Source) -> KeyedVectors:
    """Read binary or text. word2vec's own tool and gensim write either under any name."""
    head, name = stream.peek(), source.name
    if fasttext_binary.starts(head):
        return fasttext_binary.read_stream(stream, source)
    if _is_binary(head, format_suffix(name)):
        return keyed_vectors(*_read_rows(stream, source).finish())
    # Where lines end in LF, a lone CR is part of a key.
    newline = None if head.count(b"\r") > 2 * head.count(b"\n") else "\n"
    with decoded(stream, name, source.encoding, MAX_ROW_SIZE, errors=source.unicode_errors, newline=newline) as text:
        table = text_rows.read_text(as_plain_rows(text, name, source.header), name, source.header, source.limit)
    return keyed_vectors(*table.finish())


def write(vectors: KeyedVectors, path: PathLike) -> None:
    matrix = matrix_to_write(vectors, path).astype("<f4", copy=False)
    with writing(path) as stream:
        stream.write(b"%d %d\n" % matrix.shape)
        for key, row in zip(vectors.index_to_key, matrix):
            stream.write(b"%b %b\n" % (str(key).encode(), row.tobytes()))


def key_fault(key: str, width: int) -> str | None:
    return "it contains a space or a line break" if " " in key or "\n" in key else None


def _is_binary(head: bytes, suffix: str) -> bool:
    first_line, _, body = head.partition(b"\n")
    if not (header := text_rows.HEADER.fullmatch(first_line.decode("latin-1"))):
        return False
    width, first_row = int(header[2]), body.lstrip(b"\r\n").partition(b"\n")[0]
    # The key may be empty, and the head may end inside a number.
    if text_rows.count_values("key" + first_row.decode("latin-1").rstrip().rstrip("+-.eE")) >= min(width, 2):
        return False
    # What is left is binary, or text whose first row is broken.
    values = body.partition(b" ")[2][: 4 * width]
    return suffix == ".bin" or bool(_CONTROL_BYTE.search(body) and _NOT_ASCII_TEXT.search(values))


def _read_rows(stream: IO[bytes], source: Source) -> GatheredRows:
    name, (n_rows, width) = source.name, map(int, stream.readline(MAX_ROW_SIZE).decode("latin-1").split())
    # A key may start with U+FEFF; only a text file has a byte order mark.
    encoding = "utf-8" if is_utf8(source.encoding) else source.encoding
    table = GatheredRows(name, "vector", width, "<f4")
    for number, (spelling, values) in enumerate(_entries(stream, 4 * width), 1):
        if len(spelling) + 4 * width > MAX_ROW_SIZE:
            raise too_long(f"{name}: vector {number}", MAX_ROW_SIZE)
        if number == n_rows + 1 and any(_VALUES_IN_KEY.search(key) for key in table.key_to_index):
            raise ValueError(f"{name} is damaged, or its rows are not {width} float32 values. Write it again.")
        if len(values) < 4 * width:
            raise ValueError(f"{name}: vector {number} is cut short or damaged. Fetch the file again.")
        if not np.isfinite(np.frombuffer(values, "<f4")).all():
            raise ValueError(f"{name}: vector {number} has a non-finite value. Did training diverge?")
        try:
            table.add(spelling.decode(encoding, source.unicode_errors), values, number)
        except UnicodeError as error:
            raise ValueError(
                f"{name}: the key of vector {number}, {spelling[:40]!r}, is not {encoding.upper()}. If {CUT_KEYS}; if "
                f"they have another encoding, pass that. Otherwise its rows are not {width} float32 values."
            ) from error
        if len(table.key_to_index) == source.limit:
            return table
    return table.whole(n_rows or 1)


def _entries(stream: IO[bytes], row_bytes: int) -> Iterator[tuple[bytes, bytes]]:
    """Each key and its values, and then whatever is left over as a key without any."""
    pending = bytearray()
    while len(pending) <= MAX_ROW_SIZE and (chunk := stream.read(_CHUNK_BYTES)):
        pending += chunk
        start = 0
        while (space := pending.find(b" ", start)) >= 0 and space + row_bytes < len(pending):
            # word2vec ends each vector with a line break; gensim does not.
            key = bytes(pending[start:space]).lstrip(b"\n")
            start = space + 1 + row_bytes
            yield key, bytes(pending[space + 1 : start])
        del pending[:start]
    if pending.strip() or len(pending) > MAX_ROW_SIZE:
        yield bytes(pending), b""
