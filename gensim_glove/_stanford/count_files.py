"""Stanford's vocab.txt and cooccurrence.bin."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gensim_glove._base.files import DEFAULT_ENCODING, PathLike, compression_suffix, expand_home, reading, reading_text
from gensim_glove._formats.text_rows import split_fields
from gensim_glove._stanford.streams import PathOrStream, lines_of, name_of, opened, write_lines

RECORD = np.dtype([("i", "<i4"), ("j", "<i4"), ("x", "<f8")])

_CHUNK_RECORDS = 1 << 18


def read_vocab(path: PathLike, encoding: str = DEFAULT_ENCODING) -> tuple[list[str], NDArray[np.int64]]:
    """Return the words and counts of a vocab.txt in file order, which gives the ids."""
    with reading_text(path, encoding, "a vocab.txt, with a word and a count on each line") as text:
        counts = _parse_vocab(lines_of(text, path, encoding), path)
    return list(counts), np.fromiter(counts.values(), np.int64, len(counts))


def write_vocab(target: PathOrStream, keys: Sequence[str], counts: ArrayLike, encoding: str = "utf-8") -> None:
    """Write a vocab.txt in the order given."""
    counts = np.asarray(counts)
    if counts.shape != (len(keys),) or not (np.isfinite(counts) & (counts >= 0) & (counts == np.floor(counts))).all():
        raise ValueError(f"Cannot write {name_of(target)}: each of the {len(keys)} words needs one whole count.")
    write_lines(target, keys, (f"{key} {int(count)}\n" for key, count in zip(keys, counts.tolist())), encoding)


def read_records(
    source: PathOrStream, n_words: int | None, *, chunk_records: int = _CHUNK_RECORDS
) -> Iterator[NDArray[np.void]]:
    """Yield the checked records of a cooccurrence.bin in chunks. Ids run from 1 to `n_words`, if that is known.

    A partial last record is reported at once for a plain file, and on reaching it for a pipe or compressed file.
    """
    name = name_of(source)
    is_plain = isinstance(source, str | os.PathLike) and not compression_suffix(name)
    size = os.path.getsize(expand_home(name)) if is_plain and os.path.isfile(expand_home(name)) else 0
    n_read = 0
    with reading(source) if isinstance(source, str | os.PathLike) else nullcontext(source) as stream:
        while data := stream.read(chunk_records * RECORD.itemsize):
            records = np.frombuffer(data, RECORD, len(data) // RECORD.itemsize)
            _check_whole_records(name, size or n_read * RECORD.itemsize + len(data))
            _check_records(name, records, n_words, n_read)
            n_read += len(records)
            yield records
    if n_read == 0:
        raise ValueError(f"{name} has no records. Count a corpus in which words of the vocabulary share a line.")


def write_records(target: PathOrStream, chunks: Iterable[NDArray[np.void]]) -> None:
    """Write arrays of `RECORD`, with ids from 1, as a cooccurrence.bin."""
    n_written = 0
    with opened(target) as stream:
        for chunk in chunks:
            records = np.ascontiguousarray(chunk, RECORD)
            _check_records(name_of(target), records, None, n_written)
            stream.write(records.view(np.uint8).data)
            n_written += len(records)


def _parse_vocab(lines: Iterable[str], path: PathLike) -> dict[str, int]:
    counts: dict[str, int] = {}
    for number, line in enumerate(lines, 1):
        fields = split_fields(line)
        if not fields:
            continue
        if number != len(counts) + 1:
            raise ValueError(f"{path}: empty line {len(counts) + 1} leaves the later ids in doubt. Delete it.")
        word, count = fields[0], fields[-1]
        if len(fields) != 2 or not (count.isascii() and count.isdigit() and len(count) < 19):
            raise ValueError(
                f"{path}: expected a word and a count, such as 'the 13', on line {number}, found {line[:60].strip()!r}."
            )
        if word in counts:
            raise ValueError(
                f"{path}: duplicate word {word!r} on line {number}, first seen on line {list(counts).index(word) + 1}. "
                "Build the vocabulary and the counts again."
            )
        counts[word] = int(count)
    if not counts:
        raise ValueError(f"{path} has no words. Build the vocabulary again, with a lower minimum count.")
    return counts


def _check_whole_records(name: str, size: int) -> None:
    if size % RECORD.itemsize:
        raise ValueError(
            f"{name}: its size, {size} bytes, is not a multiple of {RECORD.itemsize}; "
            f"record {size // RECORD.itemsize + 1} is incomplete. Use the whole of a cooccurrence.bin."
        )


def _check_records(name: str, records: NDArray[np.void], n_words: int | None, n_before: int) -> None:
    last_id = np.iinfo(np.int32).max if n_words is None else n_words
    i, j, x = records["i"], records["j"], records["x"]
    with np.errstate(invalid="ignore"):
        valid = (np.minimum(i, j) >= 1) & (np.maximum(i, j) <= last_id) & (x > 0) & (x < np.inf)
    if valid.all():
        return
    index = int(valid.argmin())
    where = f"{name}: record {n_before + index + 1}"
    for word_id in (i[index], j[index]):
        if not 1 <= word_id <= last_id:
            vocabulary = "" if n_words is None else f", but the vocabulary has {n_words} words"
            raise ValueError(
                f"{where} has id {word_id}{vocabulary} (id outside 1..{last_id}). "
                "Use a cooccurrence.bin with the vocabulary that it was made with."
            )
    raise ValueError(f"{where} has count {x[index]}, but a count must be positive and finite. Count the corpus again.")
