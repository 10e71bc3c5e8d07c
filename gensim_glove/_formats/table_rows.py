"""Vectors as R, pandas and spreadsheets write them, turned into the plain rows that `text_rows` reads."""

import re
from collections.abc import Iterator
from itertools import chain, islice, starmap
from statistics import mode
from typing import NamedTuple

from gensim_glove._formats.text_rows import HEADER, SAMPLE_LINES, count_values, split_fields
from gensim_glove._tables.columns import counts_up
from gensim_glove._tables.sheets import NUMBER

# R's write.table puts a backslash before a quotation mark in a key. All others write the mark twice.
_QUOTED = r'"[^"]*(?:(?<=\\)"[^"]*)*"|"[^"]*(?:""[^"]*)*"'
_DOUBLED = re.compile(r'[^"]*(?:""[^"]*)*')
_VALUE = re.compile(f"{NUMBER.pattern}|[-+]?(na|nan|inf|infinity)", re.IGNORECASE)
_STRIKING_RUN = 5  # A vector may well be 1 2 3, but hardly counts further.


class _Dialect(NamedTuple):
    delimiter: str
    pattern: re.Pattern[str]

    @classmethod
    def of(cls, delimiter: str, has_row_numbers: bool) -> "_Dialect":
        number = rf'(?:"?\d+"?{delimiter})' * has_row_numbers
        return cls(delimiter, re.compile(f" *{number}({_QUOTED}|[^{delimiter}]*){delimiter}(.*)", re.DOTALL))

    def split(self, line: str) -> tuple[str, str]:
        """The key as it is written, and the values with spaces between them."""
        match = self.pattern.match(line)
        key, values = match.groups() if match else (line, "")
        if self.delimiter != "," and "." not in values:
            values = values.replace(",", ".")
        return key, values.replace('"', "").replace(self.delimiter, " ")

    def width_of(self, line: str) -> int:
        """The number of values, or 0 if `line` is no row."""
        values = self.split(line)[1]
        n_values = count_values(f"key {values}")
        return n_values if n_values == len(split_fields(values)) and n_values <= line.count(self.delimiter) else 0

    def names_columns(self, line: str, width: int) -> bool:
        """Whether `line` has a word or a running number above each column of values."""
        is_spaced = self.delimiter == " "
        fields = re.findall(rf"{_QUOTED}|\S+", line) if is_spaced else line.rstrip(",; \t\r\n").split(self.delimiter)
        names = [field.strip('" ') for field in fields[-width:]]
        is_wordy = not any(map(_VALUE.fullmatch, names))
        return width <= len(fields) <= width + 2 and (is_wordy or counts_up(names, 0) or counts_up(names, 1))


def as_plain_rows(lines: Iterator[str], name: str, header: bool | None) -> Iterator[str]:
    """One line for each of `lines`, so that errors have the right numbers. Only a table's are changed."""
    sample = list(islice(lines, SAMPLE_LINES))
    filled = [line for line in sample if line.strip(",; \t\r\n")]
    if header or not filled or (HEADER.fullmatch(filled[0]) and filled[0].split()[0] != "0"):
        return chain(sample, lines)
    dialects = [_Dialect.of(delimiter, numbered) for numbered in (False, True) for delimiter in "\t ;,"]
    dialect = max(dialects, key=lambda dialect: sum(map(bool, map(dialect.width_of, filled))))
    if not (rows := list(filter(dialect.width_of, filled))) or len(rows) < len(filled) // 2:
        return chain(sample, lines)
    width = mode(map(dialect.width_of, rows))
    n_above = 0 if header is False else _count_heading_lines(sample, dialect, width)
    # Where only some keys are quoted, the marks belong to the words, as in GloVe's published files.
    keys = [dialect.split(line)[0] for line in sample[n_above:] if line in filled]
    quotes_all = dialect.delimiter in ",;" or all(map(_is_quoted, keys))
    if not n_above and not quotes_all:
        return chain(sample, lines)

    def plain(number: int, line: str) -> str:
        key, values = dialect.split(line)
        # pandas quotes only the keys that need it.
        if _is_quoted(key) and (quotes_all or '"' in key[1:-1] or dialect.delimiter in key):
            key = key[1:-1].replace('""' if _DOUBLED.fullmatch(key[1:-1]) else '\\"', '"')
        elif dialect.delimiter == " ":  # A bare key may have spaces.
            return f"{key} {values}"
        # Otherwise a value could pass for part of the key, or a number in the key for a value.
        if (n_values := len(values.split())) != width and (n_values or key.strip()):
            raise ValueError(f"{name}: line {number} has {n_values} values, expected {width}. Is a cell not a number?")
        return f"{key}\t{values}"

    return chain([""] * n_above, starmap(plain, enumerate(chain(sample[n_above:], lines), n_above + 1)))


def _count_heading_lines(sample: list[str], dialect: _Dialect, width: int) -> int:
    """The heading, and any title above it."""
    first_row = next(at for at, line in enumerate(sample) if dialect.width_of(line) >= width)
    upper = sample[: first_row if _could_be_vector(sample[first_row:], dialect) else first_row + 1]
    return max((number for number, line in enumerate(upper, 1) if dialect.names_columns(line, width)), default=0)


def _could_be_vector(lines: list[str], dialect: _Dialect) -> bool:
    """Whether the first line, should it read like "word 0 1 2", fits among the others."""
    (key, values), *others = map(dialect.split, lines)
    is_pandas = dialect.delimiter != " " and split_fields(values)[:2] == ["0", "1"]
    is_striking = is_pandas or count_values(f"key {values}") >= _STRIKING_RUN
    return bool(key.strip('"')) and not (is_striking and any("." in values for _, values in others))


def _is_quoted(key: str) -> bool:
    return len(key) > 1 and key[0] == key[-1] == '"'
