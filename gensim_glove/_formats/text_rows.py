"""Reading vectors from text. Keys may contain anything, so the first lines settle how the others are split."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from gensim_glove._base.files import format_suffix
from gensim_glove._formats.gathering import GatheredRows, surplus_cure
from gensim_glove._vector_text import parse_row

_BLANKS = " \t\r\n"
# Not str.split: keys in published files contain no-break spaces and U+0085.
_FIELD = re.compile(f"[^{_BLANKS}]+")
split_fields = _FIELD.findall
HEADER = re.compile(r"\s*\+?([0-9]{1,18})\s+\+?([0-9]{1,18})\s*")

SAMPLE_LINES = 50
_FLORET_HEADER = re.compile(r"([0-9]+ ){6}< >\s*")
_WHOLE_NUMBER = re.compile(r"[0-9]{1,18}")
_FRACTION = re.compile(r"[-+]?[0-9]*\.[0-9]")
_NON_FINITE = re.compile(r"[-+]?(nan(\(\w*\))?|inf(inity)?|1\.#\w+)", re.IGNORECASE)
_NO_VALUES = np.empty(0, np.float32)


class _Layout(NamedTuple):
    width: int
    separator: str  # What follows a key. wikipedia2vec puts a tab there, and spaces both in keys and between values.
    is_indented: bool

    @classmethod
    def of(cls, rows: list[str], width: int | None) -> "_Layout":
        heads = [row.partition("\t")[0] for row in rows if "\t" in row.strip(_BLANKS)]
        has_value = (len(fields) > 1 and _FRACTION.match(fields[-1]) for fields in map(split_fields, heads))
        separator = "\t" if 2 * len(heads) > len(rows) and not all(has_value) else " "

        def n_values(row: str) -> int:
            if separator == "\t" and "\t" in row:
                return count_values("key " + row.partition("\t")[2])
            lacks_key = row[:1] == " " and _FRACTION.match(row.lstrip(" "))
            return count_values(f"key{row}" if lacks_key else row)

        if width is None:
            width = Counter(n_values(row.rstrip("\v\f\r\n")) for row in rows).most_common(1)[0][0]
        return cls(width, separator, all(row[0] in " \t" for row in rows))

    def read_odd_row(self, line: str, row: NDArray[np.floating]) -> str:
        """Fill `row` and return the key, where that may be empty, have blanks at its ends or end in numbers."""
        if (verbatim := self._read_verbatim(line, row)) is not None:
            return verbatim
        key, n_values, in_range = parse_row(line, row)
        if n_values > self.width and (end := self._end_of_key(line, n_values)):
            key, (_, n_values, in_range) = line[:end].strip(_BLANKS), parse_row("key " + line[end:], row)
        elif n_values != self.width or swallows_values(key, self.width):
            raise ValueError(_explain_row(key, n_values, self.width))
        if not in_range:
            raise ValueError(f"has a value out of range for {row.dtype}. Did training diverge?")
        return key

    def _read_verbatim(self, line: str, row: NDArray[np.floating]) -> str | None:
        """As gensim reads: all before the first separator is the key, and Python parses the rest."""
        values = line.lstrip(self.separator) if line[0] == self.separator else line.partition(self.separator)[2]
        key = line[: len(line) - len(values) - 1]
        try:
            numbers = np.array(values.split(), np.float64)
        except ValueError:
            return None
        if not len(numbers) == len(row) == self.width or not (np.abs(numbers) <= np.finfo(row.dtype).max).all():
            return None
        row[:] = numbers
        return key.strip(_BLANKS if self.is_indented else " ") or key

    def _end_of_key(self, line: str, n_numbers: int) -> int | None:
        """A key such as "route 66" shows its end by a tab, or by whole numbers that give way to fractions."""
        if count_values("key " + line.partition("\t")[2]) == self.width:
            return line.index("\t")
        numbers = list(_FIELD.finditer(line))[-n_numbers:]
        expected = [True] * (n_numbers - self.width) + [False] * self.width
        is_clear = self.separator == " " and [number[0].isdigit() for number in numbers] == expected
        return numbers[-self.width].start() if is_clear else None


def read_text(
    text: Iterable[str], name: str, *, header: bool | None = None, limit: int | None = None, dtype: DTypeLike = "f4"
) -> GatheredRows:
    """Read the lines of the file called `name`."""
    lines = ((number, line) for number, line in enumerate(text, 1) if line.lstrip(_BLANKS))
    sample = list(islice(lines, SAMPLE_LINES))
    if not sample:
        raise ValueError(f"{name} holds no vectors: it is empty. Download or write it again.")
    first_number = sample[0][0]
    n_rows, promised_width = _read_header(name, sample, header) or (None, None)
    if n_rows is not None:
        del sample[0]
    layout = _Layout.of([line for _, line in sample], promised_width)
    width, separator, _ = layout
    if n_rows is None:
        _refuse_other_text(name, sample, width, header)

    table = GatheredRows(name, "line", width, dtype)
    # A header may promise any width, but a row that has it is at least that long.
    row = np.empty(min(width, len(sample[0][1])) if sample else 0, dtype)
    row_bytes = row.data
    for number, line in chain(sample, lines):
        key, n_values, in_range = parse_row(line, row)
        is_plain = n_values == width and in_range and line.startswith(key + separator)
        if not is_plain or ((" " in key or "\t" in key) and swallows_values(key, width)):
            try:
                key = layout.read_odd_row(line, row)
            except ValueError as error:
                cure = f" {surplus_cure(n_rows)}" if n_rows and table.n_rows_read >= n_rows else ""
                raise ValueError(f"{name}: line {number} {error}{cure}") from None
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


def count_values(line: str) -> int:
    return parse_row(f"{line}", _NO_VALUES)[1]


def swallows_values(key: str, width: int) -> bool:
    """Tell whether a key with blanks is more likely a whole row, run together with the next or badly written."""
    later = split_fields(key)[1:]
    return len(later) >= width and any(count_values(f"key {field}") for field in later)


def _read_header(name: str, sample: list[tuple[int, str]], header: bool | None) -> tuple[int, int] | None:
    """Return the numbers of rows and values that the first line promises, or None if it is itself a row."""
    number, first = sample[0]
    if _FLORET_HEADER.fullmatch(first):
        raise ValueError(f"{name} has rows for floret's hashes, not for words. Load the .vec that floret also writes.")
    match = HEADER.fullmatch(first)
    if header is False or not match or int(match[2]) == 0:
        if header:
            raise ValueError(f"{name}: line {number} is not a header such as '400000 100'. Leave out header=True.")
        return None
    n_rows, width = int(match[1]), int(match[2])
    rows = [line for _, line in sample[1:]]
    if header or not rows or _Layout.of(rows, None).width != 1 or format_suffix(name) == ".vec":
        return n_rows, width
    # With one value to a row, two whole numbers can be a row too.
    if width != 1 or (len(sample) < SAMPLE_LINES and len(rows) != n_rows and _whole_values(rows)):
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
        number, line = next((entry for entry in sample if not count_values(entry[1])), sample[0])
        if _NON_FINITE.fullmatch(last := split_fields(line[-100:].rstrip(_BLANKS) or "?")[-1]):
            raise ValueError(f"{name}: line {number} {_explain_non_finite(last)}")
        raise ValueError(
            f"{name} holds no vectors: line {number} ({line[:40].strip()!r}) does not end in numbers. "
            "A vector file has a key, then numbers such as -0.25, separated by spaces or tabs."
        )
    starts = [line.lstrip() for _, line in sample if count_values(f"key {line}") > width]  # They start with a number.
    if (
        header is None
        and len(starts) == len(sample) > 1
        and 2 * sum(map(bool, map(_FRACTION.match, starts))) > len(sample)
    ):
        raise ValueError(
            f"{name} has no keys: its lines start with values. Put a key before each row, or give NAME.tsv its keys "
            "in NAME.metadata.tsv. If those numbers are the keys, pass header=False."
        )
    if width == 1 and header is None:
        counts = _whole_values(line for _, line in sample)
        if len(counts) > 1 and counts == sorted(counts, reverse=True):
            raise ValueError(
                f"{name} looks like a vocabulary with counts (vocab.txt), not vectors. "
                "If these are one-dimensional vectors, pass header=False."
            )


def _explain_row(key: str, n_values: int, width: int) -> str:
    later = split_fields(key)[1:]
    if n_values == width:
        return f"has too many fields: {key[:60]!r} is not a key. Is a line break missing?"
    if n_values < width and later and _NON_FINITE.fullmatch(later[-1]):
        return _explain_non_finite(later[-1])
    if n_values < width <= n_values + len(later):
        return f"has {later[-1][:40]!r} where a number should be. Expected a key and {width} numbers."
    if n_values < width:
        return f"has {n_values} values, expected {width}. Is the file cut short?"
    return (
        f"has {n_values} values, expected {width}. Is the header wrong? If a key ends in a number, put a tab after it."
    )


def _explain_non_finite(field: str) -> str:
    return f"has the non-finite value {field!r}. Training diverged: repeat it at a lower learning rate."
