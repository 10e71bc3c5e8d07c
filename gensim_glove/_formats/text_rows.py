"""Reading vectors from text. Keys may contain anything, so the first lines settle how the others are split."""

import re
from collections.abc import Iterable
from itertools import chain, islice
from statistics import mode

import numpy as np
from numpy.typing import DTypeLike, NDArray

from gensim_glove._base.files import format_suffix
from gensim_glove._formats.gathering import GatheredRows
from gensim_glove._vector_text import parse_row

_BLANKS = " \t\r\n"
# Not str.split: keys in published files contain no-break spaces and U+0085.
_FIELD = re.compile(f"[^{_BLANKS}]+")
split_fields = _FIELD.findall
HEADER = re.compile(r"\s*\+?([0-9]{1,18})\s+\+?0*([1-9][0-9]{0,17})\s*")
SAMPLE_LINES = 50
_FRACTION = re.compile(r"[-+]?[0-9]*\.[0-9]")
_NO_VALUES = np.empty(0, np.float32)


def read_text(
    text: Iterable[str], name: str, header: bool | None = None, limit: int | None = None, dtype: DTypeLike = "f4"
) -> GatheredRows:
    """Read the lines of the file called `name`."""
    lines = ((number, line) for number, line in enumerate(text, 1) if line.lstrip(_BLANKS))
    sample = list(islice(lines, SAMPLE_LINES))
    n_rows, promised_width = _read_header(name, [line for _, line in sample], header)
    if not (sample := sample[bool(promised_width) :]):
        raise ValueError(f"{name} holds no vectors. Download or write it again.")
    rows = [line for _, line in sample]
    separator, usual_width = _layout_of(rows)
    width, indent = promised_width or usual_width, _BLANKS if all(row[0] in " \t" for row in rows) else " "
    if not promised_width:
        _refuse_other_text(name, rows, width, header)

    table = GatheredRows(name, "line", width, dtype)
    row = np.empty(min(width, len(rows[0])), dtype)  # A header may promise any width, but a row of it is as long.
    row_bytes = row.data
    for number, line in chain(sample, lines):
        key, n_values, in_range = parse_row(line, row)
        is_plain = n_values == width and in_range and line.startswith(key + separator)
        if not is_plain or ((" " in key or "\t" in key) and swallows_values(key, width)):
            if (odd_key := _read_odd_row(line, row, width, separator)) is None:
                raise ValueError(f"{name}: line {number} {_fault(key, n_values, in_range, width)}")
            key = odd_key.strip(indent) or odd_key
        table.add(key, row_bytes, number)
        if len(table.key_to_index) == limit:
            return table
    return table.whole(n_rows)


def count_values(line: str) -> int:
    return parse_row(line, _NO_VALUES)[1]


def swallows_values(key: str, width: int) -> bool:
    """Tell whether a key with blanks is more likely a whole row, run together with the next or badly written."""
    later = split_fields(key)[1:]
    return len(later) >= width and any(count_values(f"key {field}") for field in later)


def _layout_of(rows: list[str]) -> tuple[str, int]:
    """What follows a key, and the usual number of values. wikipedia2vec puts a tab after keys that contain spaces."""
    heads = [split_fields(row.partition("\t")[0]) for row in rows if "\t" in row.strip(_BLANKS)]
    if 2 * len(heads) > len(rows) and not all(len(head) > 1 and _FRACTION.match(head[-1]) for head in heads):
        return "\t", mode(count_values("key " + row.partition("\t")[2].rstrip()) for row in rows)
    keyed = (f"key{row}" if row[0] == " " and _FRACTION.match(row.lstrip(" ")) else row for row in rows)
    return " ", mode(count_values(row.rstrip()) for row in keyed)


def _read_odd_row(line: str, row: NDArray[np.floating], width: int, separator: str) -> str | None:
    """Fill `row` from the last fields, and return the key before them: None if that may be a value, or have one."""
    start = min([field.start() for field in _FIELD.finditer(line.rstrip())][-width:], default=0)
    key, _, gap = line[:start].rpartition(separator)
    key, values = line[: start - 1] if gap.strip(" \t") else key, line[start:].rstrip()
    if not start or parse_row(f"key {values}", row) != ("key", width, True):
        return None
    if separator not in key.strip(" ") or line.find("\t") == line.rstrip().rfind("\t") == start - 1:
        return key
    # A key such as "route 66" shows its end by whole numbers that give way to fractions.
    if (n_numbers := count_values(key)) and separator == " ":
        are_whole = [field.isdigit() for field in split_fields(line)[-width - n_numbers :]]
        return key if are_whole == [True] * n_numbers + [False] * width else None
    return None if n_numbers or swallows_values(key, width) else key


def _read_header(name: str, lines: list[str], header: bool | None) -> tuple[int, int]:
    """The numbers of rows and values that the first line promises, or zeros if it is itself a row."""
    if header is False or not (match := HEADER.fullmatch("".join(lines[:1]))):
        if header:
            raise ValueError(f"{name} does not start with a header such as '400000 100'. Leave out header=True.")
        return 0, 0
    if header or len(lines) == 1 or _layout_of(lines[1:])[1] != 1 or format_suffix(name) == ".vec":
        return int(match[1]), int(match[2])
    # With one value to a row, two whole numbers can be a row too.
    if int(match[2]) == 1:
        raise ValueError(f"{name}: line 1 is ambiguous: a header, or a vector? Pass header=True or header=False.")
    return 0, 0


def _refuse_other_text(name: str, rows: list[str], width: int, header: bool | None) -> None:
    if width == 0:
        raise ValueError(
            f"{name} holds no vectors: its lines do not end in finite numbers. The first is {rows[0][:40].strip()!r}. "
            "A vector file has a key, then numbers such as -0.25, separated by spaces or tabs."
        )
    if header is not None or len(rows) == 1:
        return
    n_fractions = sum(bool(_FRACTION.match(row.lstrip())) for row in rows)
    if 2 * n_fractions > len(rows) and all(count_values(f"key {row}") > width for row in rows):
        raise ValueError(
            f"{name} has no keys: its lines start with values. Put a key before each row, or give NAME.tsv its keys "
            "in NAME.metadata.tsv. If those numbers are the keys, pass header=False."
        )
    counts = [float(last) for row in rows if (last := split_fields(row)[-1]).isdecimal()]
    if width == 1 and len(counts) == len(rows) and counts == sorted(counts, reverse=True):
        raise ValueError(f"{name} looks like a vocabulary with counts. If it holds vectors, pass header=False.")


def _fault(key: str, n_values: int, in_range: bool, width: int) -> str:
    if not in_range:
        return "has a value out of range. Did training diverge?"
    if n_values == width:
        return f"has too many fields: {key[:60]!r} is not a key. Is a line break missing?"
    return (
        f"has {n_values} values, expected {width}, after {key[-40:]!r}. Is the file cut short, or is a value no finite "
        "number, as after training has diverged? If a key ends in a number, put a tab after it."
    )
