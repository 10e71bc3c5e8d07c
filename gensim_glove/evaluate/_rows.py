"""Splitting the lines of a test set into cells, whether an editor, a spreadsheet or pandas saved it."""

import csv
import re
from collections.abc import Sequence
from typing import NamedTuple

from gensim_glove._base.files import PathLike, reading_text

_DELIMITERS = "\t;,|:"
_SEP_LINE = re.compile(r'"?sep=(.)"?[\t;, ]*\n?')  # Excel's way to name the delimiter.
_QUOTED = re.compile(r'"(.+)"')
_EXPECTED = "a test set as text (the command takes its encoding as --test-encoding)"


class Row(NamedTuple):
    number: int
    cells: list[str]  # Without the empty ones that pad its end.
    is_delimited: bool  # If not, it was split at white space.

    @property
    def is_comment(self) -> bool:
        """A hashtag, which may be a word, does not count."""
        return bool(self.cells) and self.cells[0].startswith("#") and not self.cells[0].lstrip("#")[:1].strip()

    def cell(self, position: int) -> str:
        return self.cells[position] if position < len(self.cells) else ""

    def __str__(self) -> str:
        return repr(" ".join(self.cells)[:80])


def read_rows(path: PathLike, encoding: str, n_needed: int) -> list[Row]:
    """Every line, of which most have at least `n_needed` cells. A row of padding has none."""
    with reading_text(path, encoding, _EXPECTED) as text:
        lines = list(text)
    if lines and (named := _SEP_LINE.fullmatch(lines[0])):
        delimiter, lines[0] = named[1].strip(" "), ""
    else:
        delimiter = _usual_delimiter(lines, n_needed)
    rows = []
    for number, line in enumerate(lines, 1):
        try:
            cells = _split(line, delimiter) if delimiter else []
        except csv.Error as error:
            raise ValueError(f"{path}, line {number}: {error}. Write one item on each line.") from error
        is_delimited = len(cells) >= n_needed or (bool(cells) and len(line.split()) < n_needed)
        cells = cells if is_delimited else line.split()
        while cells and not cells[-1]:
            cells.pop()
        is_numbered_padding = len(cells) == 1 and cells[0].isdigit() and line.count(delimiter or "\n") > 1
        rows.append(Row(number, [] if is_numbered_padding else cells, is_delimited))
    return rows


def _usual_delimiter(lines: Sequence[str], n_needed: int) -> str:
    filled = [line for line in lines if line.strip() and line[0] not in "#:"]
    sample = filled[len(filled) // 2 :][:1000]  # Titles stand in the first half.

    def is_split_by(mark: str, line: str) -> bool:
        # Words such as duck|NOUN and dbr:Paris have the rarer marks in them.
        return line.strip(" ").count(mark) >= n_needed - 1 and (mark in "\t;," or len(line.split()) < n_needed)

    votes = ((mark, sum(is_split_by(mark, line) for line in sample)) for mark in _DELIMITERS)
    return next((mark for mark, n_lines in votes if n_lines and 2 * n_lines >= len(sample)), "")


def _split(line: str, delimiter: str) -> list[str]:
    if delimiter != "\t":
        return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])]
    # Not csv: between tabs, a lone quotation mark is a token.
    cells = [cell.strip() for cell in line.split("\t")]
    if '"' in line:
        return [quoted[1].replace('""', '"') if (quoted := _QUOTED.fullmatch(cell)) else cell for cell in cells]
    return cells
