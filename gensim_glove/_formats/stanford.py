"""The files of Stanford's GloVe programs, as arrays.

With ``encoding="latin-1"`` any token bytes pass through unchanged: only space, tab, CR and LF separate.
Parameters and their AdaGrad sums have shape (2, V, D + 1): words then contexts, with the bias last.
"""

import codecs
import io
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from itertools import chain, zip_longest
from typing import IO

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gensim_glove._base.files import DEFAULT_ENCODING, PathLike, is_utf8, reading, reading_text, writing
from gensim_glove._formats.keys import check_keys
from gensim_glove._formats.kinds import (
    HEAD_BYTES,
    RECORD,
    compression_suffix,
    looks_like_records,
    refuse_other_kind,
    with_head,
)
from gensim_glove._formats.text_vectors import UNKNOWN_KEY, read_text, split_fields

__all__ = [
    "RECORD",
    "read_parameter_text",
    "read_parameters",
    "read_records",
    "read_vector_text",
    "read_vocab",
    "write_gradsq_text",
    "write_parameters",
    "write_records",
    "write_vector_text",
    "write_vocab",
]

PathOrStream = PathLike | IO[bytes]

_CHUNK_RECORDS = 1 << 18
_RARE_WORDS_IN_UNKNOWN = 100
_LATIN1_BOM = codecs.BOM_UTF8.decode("latin-1")


def read_vocab(path: PathLike, encoding: str = DEFAULT_ENCODING) -> tuple[list[str], NDArray[np.int64]]:
    """Return the words and counts of a vocab.txt in file order, which gives the ids."""
    head = b""
    try:
        with reading(path, encoding) as opened:
            stream, head = with_head(opened)
            counts = _parse_vocab(_without_bom(io.TextIOWrapper(stream, encoding=encoding), encoding), path)
    except ValueError:
        refuse_other_kind(path, head, "a vocabulary")
        raise
    return list(counts), np.fromiter(counts.values(), np.int64, len(counts))


def write_vocab(target: PathOrStream, keys: Sequence[str], counts: ArrayLike, encoding: str = "utf-8") -> None:
    """Write a vocab.txt in the order given."""
    counts = np.asarray(counts)
    if counts.shape != (len(keys),) or not (np.isfinite(counts) & (counts >= 0) & (counts == np.floor(counts))).all():
        raise ValueError(f"Cannot write {_name(target)}: each of the {len(keys)} words needs one whole count.")
    _write_lines(target, keys, (f"{key} {int(count)}\n" for key, count in zip(keys, counts.tolist())), encoding)


def read_records(
    source: PathOrStream, n_words: int | None, *, chunk_records: int = _CHUNK_RECORDS
) -> Iterator[NDArray[np.void]]:
    """Yield the checked records of a cooccurrence.bin in chunks. Ids run from 1 to `n_words`, if that is known.

    A partial last record is reported at once for a plain file, and on reaching it for a pipe or compressed file.
    """
    name = _name(source)
    is_path = isinstance(source, str | os.PathLike)
    size = os.path.getsize(name) if is_path and os.path.isfile(name) and not compression_suffix(name) else 0
    n_read = 0
    with reading(source) if isinstance(source, str | os.PathLike) else nullcontext(source) as stream:
        while data := _read_up_to(stream, chunk_records * RECORD.itemsize):
            records = np.frombuffer(data, RECORD, len(data) // RECORD.itemsize)
            try:
                _check_whole_records(name, size or n_read * RECORD.itemsize + len(data))
                _check_records(name, records, n_words, n_read)
            except ValueError:
                if n_read == 0 and not looks_like_records(head := bytes(data[:HEAD_BYTES])):
                    refuse_other_kind(name, head, "co-occurrence records")
                    if head.isascii() and b"\0" not in head:
                        raise ValueError(f"{name} is text, not co-occurrence records. Are two files swapped?") from None
                raise
            n_read += len(records)
            yield records
    if n_read == 0:
        raise ValueError(f"{name} has no records. Count a corpus in which words of the vocabulary share a line.")


def write_records(target: PathOrStream, chunks: Iterable[NDArray[np.void]]) -> None:
    """Write arrays of `RECORD`, with ids from 1, as a cooccurrence.bin."""
    n_written = 0
    with _opened(target) as stream:
        for chunk in chunks:
            records = np.ascontiguousarray(chunk, RECORD)
            _check_records(_name(target), records, None, n_written)
            stream.write(records.view(np.uint8).data)
            n_written += len(records)


def read_parameters(path: PathLike, n_words: int, vector_size: int | None = None) -> NDArray[np.float64]:
    """Read a vectors.bin or gradsq.bin. Without `vector_size`, the size of the file gives it."""
    data = bytearray()
    with reading(path) as stream:
        while chunk := stream.read(1 << 20):
            data += chunk
    head = bytes(data[:HEAD_BYTES])
    if looks_like_records(head):
        refuse_other_kind(path, head, "parameters")
    width, rest = divmod(len(data), 16 * n_words)
    if rest or width < 2:
        raise ValueError(
            f"{path}: its size, {len(data)} bytes, does not fit {n_words} words. "
            "Use the whole of Stanford's vectors.bin or gradsq.bin, with the vocabulary it was trained on."
        )
    if vector_size is not None and vector_size != width - 1:
        raise ValueError(f"{path}: its size fits {n_words} words with a vector size of {width - 1}, not {vector_size}.")
    parameters = np.frombuffer(data, "<f8").reshape(2, n_words, width)
    _check_parameters(path, parameters, n_words)
    return parameters


def write_parameters(path: PathOrStream, parameters: NDArray[np.floating]) -> None:
    """Write a vectors.bin or gradsq.bin."""
    _check_parameters(_name(path), parameters, None)
    with _opened(path) as stream:
        for side in parameters:
            stream.write(np.ascontiguousarray(side, "<f8").ravel().view(np.uint8).data)


def read_vector_text(path: PathLike, keys: Sequence[str], encoding: str = DEFAULT_ENCODING) -> NDArray[np.floating]:
    """Return the float64 row of each word from a vectors.txt of any ``-model``, without the added ``<unk>``."""
    with reading_text(path, encoding) as text:
        lines = _without_bom(text, encoding)
        first = next(lines, "")
        # Values always have decimals, so two whole numbers are a header.
        header = "".join(split_fields(first)).isdecimal()
        table = read_text(chain([first], lines), os.fspath(path), header=header, dtype=np.float64)
    found = list(table.key_to_index)
    if found[len(keys) :] == [UNKNOWN_KEY]:
        found.pop()
    for number, (key, expected) in enumerate(zip_longest(found, keys), 1):
        if key != expected:
            raise ValueError(
                f"{path}: row {number} has the word {key!r}, but the vocabulary has {expected!r}. "
                "Use the vocabulary it was trained on."
            )
    return table.matrix()[: len(keys)]


def read_parameter_text(path: PathLike, keys: Sequence[str], encoding: str = DEFAULT_ENCODING) -> NDArray[np.floating]:
    """Read a gradsq.txt, or a vectors.txt written with ``-model 0``, in the shape of `read_parameters`."""
    rows = read_vector_text(path, keys, encoding)
    if rows.shape[1] % 2 or rows.shape[1] < 4:
        raise ValueError(f"{path} has {rows.shape[1]} values to a row, so it was not written with -model 0.")
    return np.stack(np.hsplit(rows, 2))


def write_vector_text(
    path: PathOrStream,
    keys: Sequence[str],
    parameters: NDArray[np.floating],
    *,
    model: int = 2,
    header: bool = False,
    encoding: str = "utf-8",
) -> None:
    """Write a vectors.txt, ending in a row for ``<unk>`` unless that is one of the words.

    `model` picks the columns: 0 all parameters, 1 word vectors, 2 word plus context vectors, 3 word then context
    vectors. The header gives the true numbers of rows and columns.
    """
    _check_parameters(_name(path), parameters, len(keys))
    rows = _columns(parameters, model)
    entries = list(zip(keys, rows))
    if UNKNOWN_KEY not in keys:
        entries.append((UNKNOWN_KEY, rows[-_RARE_WORDS_IN_UNKNOWN:].mean(axis=0, dtype=np.float64)))
    first = [f"{len(entries)} {rows.shape[1]}\n"] if header else []
    _write_lines(path, keys, chain(first, _six_decimals(entries)), encoding)


def write_gradsq_text(
    path: PathOrStream, keys: Sequence[str], gradsq: NDArray[np.floating], *, encoding: str = "utf-8"
) -> None:
    """Write a gradsq.txt: the columns of ``-model 0``, with no header and no ``<unk>``."""
    _check_parameters(_name(path), gradsq, len(keys))
    _write_lines(path, keys, _six_decimals(zip(keys, _columns(gradsq, 0))), encoding)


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
            f"record {size // RECORD.itemsize + 1} is incomplete. Copy or count it again."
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
                "Use the vocabulary that these counts were made with."
            )
    raise ValueError(f"{where} has count {x[index]}, but a count must be positive and finite. Count the corpus again.")


def _check_parameters(name: PathLike, parameters: NDArray[np.floating], n_words: int | None) -> None:
    shape = parameters.shape
    if len(shape) != 3 or shape[0] != 2 or shape[1] < 1 or n_words not in (None, shape[1]) or shape[2] < 2:
        raise ValueError(f"{name}: parameters must have shape (2, {n_words or 'V'}, D + 1), not {shape}.")
    finite = np.isfinite(parameters).all(axis=(0, 2))
    if not finite.all():
        raise ValueError(f"{name}: word {finite.argmin() + 1} has a non-finite value. Did training diverge?")


def _columns(parameters: NDArray[np.floating], model: int) -> NDArray[np.floating]:
    words, contexts = parameters[:, :, :-1]
    match model:
        case 0:
            return np.hstack(tuple(parameters))
        case 1:
            return words
        case 2:
            return words + contexts
        case 3:
            return np.hstack((words, contexts))
    raise ValueError(f"model must be 0, 1, 2 or 3, not {model!r}.")


def _six_decimals(entries: Iterable[tuple[str, NDArray[np.floating]]]) -> Iterator[str]:
    return (f"{key}{' %f' * len(row) % tuple(row.tolist())}\n" for key, row in entries)


def _write_lines(target: PathOrStream, keys: Sequence[str], lines: Iterable[str], encoding: str) -> None:
    encoding = "utf-8" if is_utf8(encoding) else encoding  # The C programs cannot read a byte order mark.
    check_keys(_name(target), keys, _word_fault, encoding, "Rename it.")
    with _opened(target) as stream:
        stream.writelines(codecs.iterencode(lines, encoding))


def _word_fault(word: str) -> str | None:
    return "it contains a space, tab or line break" if "\r" in word or split_fields(word) != [word] else None


def _without_bom(text: IO[str], encoding: str) -> Iterator[str]:
    """Drop an editor's byte order mark even when Latin-1 is passing the bytes through."""
    first = text.readline()
    return chain([first.removeprefix("\ufeff" if is_utf8(encoding) else _LATIN1_BOM)], text)


def _read_up_to(stream: IO[bytes], size: int) -> bytearray:
    data = bytearray()
    while len(data) < size and (part := stream.read(size - len(data))):  # A pipe may give less than was asked.
        data += part
    return data


def _opened(target: PathOrStream) -> AbstractContextManager[IO[bytes]]:
    return writing(target) if isinstance(target, str | os.PathLike) else nullcontext(target)


def _name(file: PathOrStream) -> str:
    return os.fspath(file) if isinstance(file, str | os.PathLike) else str(getattr(file, "name", "the stream"))
