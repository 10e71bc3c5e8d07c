"""Stanford's vocab.txt and cooccurrence.bin. Either may be a standard stream.

With ``encoding="latin-1"`` any token bytes pass through unchanged: only space, tab, CR and LF separate.
"""

import codecs
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from typing import IO

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gensim_glove._base.files import DEFAULT_ENCODING, PathLike, Stream, expand_home, is_utf8, reading_text
from gensim_glove._base.outputs import writing
from gensim_glove._formats.gathering import MAX_ROW_SIZE
from gensim_glove._formats.keys import check_keys
from gensim_glove._formats.text_rows import split_fields

PathOrStream = PathLike | IO[bytes]
RECORD = np.dtype([("i", "<i4"), ("j", "<i4"), ("x", "<f8")])


def read_vocab(path: PathLike, encoding: str = DEFAULT_ENCODING) -> tuple[list[str], NDArray[np.int64]]:
    """Return the words and counts of a vocab.txt in file order, which gives the ids."""
    counts: dict[str, int] = {}
    with reading_text(path, encoding, MAX_ROW_SIZE) as lines:
        for number, fields in enumerate(map(split_fields, lines), 1):
            if not fields:
                continue
            if number != len(counts) + 1:
                raise ValueError(f"{path}: empty line {len(counts) + 1} leaves the later ids in doubt. Delete it.")
            if len(fields) != 2 or not (fields[1].isdecimal() and len(fields[1]) < 19):
                raise ValueError(f"{path}: expected a word and a count, such as 'the 13', on line {number}.")
            if fields[0] in counts:
                raise ValueError(f"{path}: duplicate word {fields[0]!r} on line {number}. Build the vocabulary again.")
            counts[fields[0]] = int(fields[1])
    if not counts:
        raise ValueError(f"{path} has no words. Build the vocabulary again, with a lower minimum count.")
    return list(counts), np.fromiter(counts.values(), np.int64, len(counts))


def write_vocab(target: PathOrStream, keys: Sequence[str], counts: ArrayLike, encoding: str = "utf-8") -> None:
    """Write a vocab.txt in the order given."""
    counts = np.asarray(counts)
    if counts.shape != (len(keys),) or not (np.isfinite(counts) & (counts >= 0) & (counts == np.floor(counts))).all():
        raise ValueError(f"Cannot write {_name_of(target)}: each of the {len(keys)} words needs one whole count.")
    check_keys(_name_of(target), keys, _word_fault, "utf-8" if is_utf8(encoding) else encoding, "Rename it.")
    write_lines(target, (f"{key} {int(count)}\n" for key, count in zip(keys, counts.tolist())), encoding)


def read_records(source: PathOrStream, n_words: int, *, chunk_records: int = 1 << 18) -> Iterator[NDArray[np.void]]:
    """Yield the checked records of a cooccurrence.bin in chunks. Ids run from 1 to `n_words`."""
    name, n_read = _name_of(source), 0
    with Stream(expand_home(source)).open() if isinstance(source, str | os.PathLike) else nullcontext(source) as stream:
        while data := stream.read(chunk_records * RECORD.itemsize):
            records = np.frombuffer(data, RECORD, len(data) // RECORD.itemsize)
            i, j, x = records["i"], records["j"], records["x"]
            with np.errstate(invalid="ignore"):
                valid = (np.minimum(i, j) >= 1) & (np.maximum(i, j) <= n_words) & (x > 0) & (x < np.inf)
            if not valid.all():
                raise ValueError(
                    f"{name}: record {n_read + valid.argmin() + 1} is {records[valid.argmin()]}, which has an id "
                    f"outside 1..{n_words}, or a count that is not positive and finite. Use a cooccurrence.bin with "
                    "the vocabulary that it was made with."
                )
            n_read += len(records)
            if len(data) % RECORD.itemsize:
                raise ValueError(f"{name}: record {n_read + 1} is incomplete. Use the whole of a cooccurrence.bin.")
            yield records
    if n_read == 0:
        raise ValueError(f"{name} has no records. Count a corpus in which words of the vocabulary share a line.")


def write_records(target: PathOrStream, chunks: Iterable[NDArray[np.void]]) -> None:
    """Write arrays of `RECORD`, with ids from 1, as a cooccurrence.bin."""
    _write(target, (np.ascontiguousarray(chunk, RECORD).view(np.uint8).data for chunk in chunks))


def write_lines(target: PathOrStream, lines: Iterable[str], encoding: str) -> None:
    """Without a byte order mark, which the C programs cannot read."""
    _write(target, codecs.iterencode(lines, "utf-8" if is_utf8(encoding) else encoding))


def _write(target: PathOrStream, pieces: Iterable[bytes | memoryview]) -> None:
    with writing(target) if isinstance(target, str | os.PathLike) else nullcontext(target) as stream:
        stream.writelines(pieces)


def _word_fault(word: str) -> str | None:
    return "it is empty, or contains a space, tab or line break" if split_fields(word) != [word] else None


def _name_of(file: PathOrStream) -> str:
    return os.fspath(file) if isinstance(file, str | os.PathLike) else str(getattr(file, "name", "the stream"))
