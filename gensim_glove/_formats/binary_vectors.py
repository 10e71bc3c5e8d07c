"""word2vec's binary format: a text header, then each key, a space and little-endian float32 values."""

import re
from collections.abc import Iterator
from typing import IO

import numpy as np
from gensim.models import KeyedVectors

from gensim_glove._base.files import PathLike, is_utf8, writing
from gensim_glove._base.keyed import matrix_to_write
from gensim_glove._formats import text_vectors
from gensim_glove._formats.gathering import GatheredRows
from gensim_glove._formats.source import Source

_CHUNK_BYTES = 1 << 20
_MAX_KEY_BYTES = 1 << 16
_HEAD_BYTES = 4096
_HEADER = re.compile(rb"(\d{1,18}) +(\d{1,9})[ \r]*\n")
_CONTROL_BYTE = re.compile(rb"[\x00-\x08\x0e-\x1f]")


def read(source: Source) -> KeyedVectors:
    with source.open() as stream:
        if not _is_binary(stream.peek()[:_HEAD_BYTES]):
            return text_vectors.read_stream(stream, source)
        # A key may start with U+FEFF; only a text file has a byte order mark.
        encoding = "utf-8" if is_utf8(source.encoding) else source.encoding
        return _read_rows(stream, source.name, encoding, source.limit).vectors()


def write(vectors: KeyedVectors, path: PathLike) -> None:
    matrix = matrix_to_write(vectors, path).astype("<f4", copy=False)
    with writing(path) as stream:
        stream.write(b"%d %d\n" % matrix.shape)
        for key, row in zip(vectors.index_to_key, matrix):
            stream.write(b"%b %b\n" % (key.encode(), row.tobytes()))


def key_fault(key: str, width: int) -> str | None:
    if " " in key or "\n" in key:
        return "it contains a space or a line break"
    return f"it is longer than {_MAX_KEY_BYTES} bytes" if len(key.encode()) > _MAX_KEY_BYTES else None


def _is_binary(head: bytes) -> bool:
    """Tell binary from text, which word2vec's own tool also writes under names like vectors.bin."""
    header = _HEADER.match(head)
    if not header:
        return False
    body = head[header.end() :]
    if _CONTROL_BYTE.search(body):
        return True
    first_row = body.partition(b"\n")[0].decode("latin-1").rstrip("\r")
    # The head may end inside a number.
    return text_vectors.count_values(first_row.rstrip("+-.eE")) < min(int(header[2]), 2)


def _read_rows(stream: IO[bytes], name: str, encoding: str, limit: int | None) -> GatheredRows:
    n_rows, width = map(int, stream.readline().split())
    if not n_rows or not width:
        raise ValueError(f"{name} holds no vectors: its header is '{n_rows} {width}'. Download or write it again.")
    table = GatheredRows(name, "vector", width, "<f4")
    for number, (key, values) in enumerate(_entries(stream, name, 4 * width), 1):
        if number > n_rows:
            raise ValueError(f"{name}: line 1 promises {n_rows} rows, but more follow. Write the file again.")
        if not np.isfinite(np.frombuffer(values, "<f4")).all():
            raise ValueError(f"{name}: vector {number} has a non-finite value. Did training diverge?")
        try:
            table.add(key.decode(encoding), values, number)
        except UnicodeError as error:
            raise ValueError(
                f"{name}: the key of vector {number}, {key[:40]!r}, is not {encoding.removesuffix('-sig').upper()}. "
                "Pass the file's real encoding, such as encoding='latin-1'."
            ) from error
        if len(table.key_to_index) == limit:
            return table
    if table.n_rows_read < n_rows:
        raise ValueError(f"{name}: line 1 promises {n_rows} rows, found {table.n_rows_read}. Fetch the whole file.")
    return table


def _entries(stream: IO[bytes], name: str, row_bytes: int) -> Iterator[tuple[bytes, bytes]]:
    pending, n_entries = bytearray(), 0
    while chunk := stream.read(_CHUNK_BYTES):
        pending += chunk
        start = 0
        while (space := pending.find(b" ", start)) >= 0 and space + row_bytes < len(pending):
            # word2vec ends each vector with a line break; gensim does not.
            key = bytes(pending[start:space]).lstrip(b"\n")
            start = space + 1 + row_bytes
            n_entries += 1
            yield key, bytes(pending[space + 1 : start])
        del pending[:start]
        if len(pending) > 1 + _MAX_KEY_BYTES + row_bytes + 1:
            break
    if pending.strip(b"\r\n"):
        raise ValueError(f"{name}: vector {n_entries + 1} is cut short or damaged. Fetch the file again.")
