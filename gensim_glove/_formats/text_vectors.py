"""Vectors as text: a key and its values on each line, with or without word2vec's header."""

import io
import re
from collections import Counter
from collections.abc import Iterable
from itertools import chain, islice
from typing import IO

import numpy as np
from gensim.models import KeyedVectors
from numpy.typing import DTypeLike

from gensim_glove._base.files import PathLike, format_suffix, writing
from gensim_glove._base.keyed import matrix_to_write
from gensim_glove._formats.gathering import GatheredRows
from gensim_glove._formats.source import Source
from gensim_glove._vector_text import format_values, parse_row

UNKNOWN_KEY = "<unk>"
# Not str.split: keys in published files contain no-break spaces and U+0085.
split_fields = re.compile(r"[^ \t\n]+").findall

_SAMPLE_LINES = 50
_HEADER = re.compile(r"[ \t]*([0-9]{1,18})[ \t]+([0-9]{1,18})[ \t\n]*")
_WHOLE_NUMBER = re.compile(r"[0-9]{1,18}")
_NON_FINITE = re.compile(r"[-+]?(nan(\(\w*\))?|inf(inity)?|1\.#\w+)", re.IGNORECASE)
_NO_VALUES = np.empty(0, np.float32)


def read(source: Source) -> KeyedVectors:
    with source.open() as stream:
        return read_stream(stream, source)


def read_stream(stream: IO[bytes], source: Source) -> KeyedVectors:
    text = io.TextIOWrapper(stream, encoding=source.encoding)
    return read_text(text, source.name, header=source.header, limit=source.limit).vectors()


def read_text(
    text: Iterable[str], name: str, *, header: bool | None = None, limit: int | None = None, dtype: DTypeLike = "f4"
) -> GatheredRows:
    """Read the lines of the file called `name`. The first few settle the header and the number of values."""
    lines = ((number, line) for number, line in enumerate(text, 1) if line.lstrip(" \t\n"))
    sample = list(islice(lines, _SAMPLE_LINES))
    if not sample:
        raise ValueError(f"{name} holds no vectors: it is empty. Download or write it again.")
    first_number = sample[0][0]
    promised = _read_header(name, sample, header)
    if promised:
        n_rows, width = promised
        del sample[0]
    else:
        n_rows, width = None, _usual_width(line for _, line in sample)
        _refuse_other_text(name, sample, width, header)

    table = GatheredRows(name, "line", width, dtype)
    # A header may promise any width, but a row that has it is at least that long.
    row = np.empty(min(width, len(sample[0][1])) if sample else 0, dtype)
    row_bytes = row.data
    for number, line in chain(sample, lines):
        key, n_values, in_range = parse_row(line, row)
        if n_values != width or ((" " in key or "\t" in key) and _swallows_values(key, width)):
            raise ValueError(f"{name}: {_explain_row(number, key, n_values, width)}")
        if not in_range:
            raise ValueError(f"{name}: line {number} has a value out of range for {row.dtype}. Did training diverge?")
        # Stanford's -write-header does not count the row that it adds for unknown words.
        if n_rows is not None and table.n_rows_read >= n_rows + (key == UNKNOWN_KEY):
            raise ValueError(
                f"{name}: line {first_number} promises {n_rows} rows, but line {number} is one more. "
                "Correct the header or delete it."
            )
        table.add(key, row_bytes, number)
        if len(table.key_to_index) == limit:
            return table
    if n_rows is not None and table.n_rows_read < n_rows:
        raise ValueError(
            f"{name}: line {first_number} promises {n_rows} rows, found {table.n_rows_read}. "
            "Fetch the whole file, or delete the header if it was shortened on purpose."
        )
    if not table.n_rows_read:
        raise ValueError(f"{name} holds no vectors, only a header. Download or write it again.")
    return table


def write(vectors: KeyedVectors, path: PathLike) -> None:
    matrix = matrix_to_write(vectors, path)
    with writing(path) as stream:
        if format_suffix(path) == ".vec":
            stream.write(b"%d %d\n" % matrix.shape)
        for key, row in zip(vectors.index_to_key, matrix):
            stream.write(b"%b%b\n" % (key.encode(), format_values(row)))


def key_fault(key: str, width: int) -> str | None:
    """Say why `key` would not be read back from a row of `width` values, if it would not."""
    if "\n" in key or "\r" in key:
        return "it contains a line break"
    if key != key.strip(" \t"):
        return "it starts or ends with a blank"
    if (" " in key or "\t" in key) and (count_values(key) or _swallows_values(key, width)):
        return "a number in it would be taken for a value"
    return None


def count_values(line: str) -> int:
    return parse_row(f"{line}", _NO_VALUES)[1]


def _usual_width(lines: Iterable[str]) -> int:
    return Counter(map(count_values, lines)).most_common(1)[0][0]


def _read_header(name: str, sample: list[tuple[int, str]], header: bool | None) -> tuple[int, int] | None:
    """Return the numbers of rows and values that the first line promises, or None if it is itself a row."""
    number, first = sample[0]
    match = _HEADER.fullmatch(first)
    if header is False or not match or int(match[2]) == 0:
        if header:
            raise ValueError(f"{name}: line {number} is not a header such as '400000 100'. Leave out header=True.")
        return None
    n_rows, width = int(match[1]), int(match[2])
    rows = [line for _, line in sample[1:]]
    if header or not rows or _usual_width(rows) != 1 or format_suffix(name) == ".vec":
        return n_rows, width
    # With one value to a row, two whole numbers can be a row too.
    if width != 1 or (len(sample) < _SAMPLE_LINES and len(rows) != n_rows and _whole_values(rows)):
        return None
    raise ValueError(
        f"{name}: line {number} is ambiguous: {first.strip()!r} can be a header or a vector. "
        "Pass header=True or header=False."
    )


def _whole_values(lines: Iterable[str]) -> list[int]:
    """Return the last field of each line if all of them are whole numbers, else nothing."""
    values = [split_fields(line)[-1] for line in lines]
    return [int(value) for value in values] if all(map(_WHOLE_NUMBER.fullmatch, values)) else []


def _refuse_other_text(name: str, sample: list[tuple[int, str]], width: int, header: bool | None) -> None:
    if width == 0:
        number, line = next(entry for entry in sample if not count_values(entry[1]))
        if _NON_FINITE.fullmatch(last := split_fields(line[-100:].rstrip(" \t\n") or "?")[-1]):
            raise ValueError(f"{name}: {_explain_non_finite(number, last)}")
        raise ValueError(
            f"{name} holds no vectors: line {number} ({line[:40].strip()!r}) does not end in numbers. "
            "A vector file has a key, then numbers such as -0.25, separated by spaces or tabs."
        )
    if width == 1 and header is None:
        counts = _whole_values(line for _, line in sample)
        if len(counts) > 1 and counts == sorted(counts, reverse=True):
            raise ValueError(
                f"{name} looks like a vocabulary with counts (vocab.txt), not vectors. "
                "If these are one-dimensional vectors, pass header=False."
            )


def _swallows_values(key: str, width: int) -> bool:
    """Tell whether a key with blanks is more likely a whole row, run together with the next or badly written."""
    later = split_fields(key)[1:]
    return len(later) >= width and any(count_values(f"key {field}") for field in later)


def _explain_row(number: int, key: str, n_values: int, width: int) -> str:
    later = split_fields(key)[1:]
    if n_values == width:
        return f"line {number} has too many fields: {key[:60]!r} is not a key. Is a line break missing?"
    if n_values < width and later and _NON_FINITE.fullmatch(later[-1]):
        return _explain_non_finite(number, later[-1])
    if n_values < width <= n_values + len(later):
        return f"line {number} has {later[-1][:40]!r} where a number should be. Correct or delete the line."
    cure = "Is the file cut short?" if n_values < width else "Is the header wrong, or does the key end in a number?"
    return f"line {number} has {n_values} values, expected {width}. {cure}"


def _explain_non_finite(number: int, field: str) -> str:
    return f"line {number} has the non-finite value {field!r}. Training diverged: repeat it at a lower learning rate."
