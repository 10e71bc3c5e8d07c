"""What the readers of test sets share: finding their columns by headings, or by what the columns hold."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice, takewhile, zip_longest

from gensim_glove._base.files import PathLike, Stream, expand_home
from gensim_glove._tables.columns import Column, Layout, Row
from gensim_glove._tables.sheets import NUMBER
from gensim_glove._tables.tables import sheets_in

Columns = Sequence[Column]

WORD = "(word|w|term|item|token|concept|wort)?"  # How the heading of a column of words starts.
_EXPECTED = "a test set as text (the command takes its encoding as --test-encoding)"


class SetLayout(Layout):
    """A subclass describes one kind of test set. Its `usual` headings are patterns, one for each column needed.

    Without those, the columns' kinds, a letter each, must match one of the `shapes`, whose groups are the columns.
    """

    of_words, flag_prefix = True, "--test-"
    meaning: str
    usual: tuple[str, ...]
    shapes: tuple[str, ...]

    def has_usual_names(self, cells: list[str]) -> bool:
        return all(headed(cells, pattern) for pattern in self.usual)

    def upper_rows(self, top: list[Row]) -> Iterable[Row]:
        """Below the heading of a section, or with nothing after it, "a b c d" is an analogy."""
        return takewhile(lambda row: not "".join(row[1]).startswith(":"), top[:-1])

    def kind_of(self, column: list[str]) -> str:
        """Most of its cells are whole numbers (i), other numbers (f) or words (w)."""
        numbers = [cell for cell in column if NUMBER.fullmatch(cell)]
        return "w" if 2 * len(numbers) <= len(column) else "i" if all(map(str.isdigit, numbers)) else "f"


class TestSet:
    """Its rows have no padding, and blank ones no cells."""

    def __init__(self, path: PathLike, layout: SetLayout) -> None:
        if layout.columns and (isinstance(layout.columns, str) or len(set(layout.columns)) != len(layout.usual)):
            raise ValueError(f"columns must name {layout.meaning}, by heading or from 0, not {layout.columns!r}.")
        with (stream := Stream(expand_home(path))).open(layout.encoding, _EXPECTED) as opened:
            sheet, *others = sheets_in(opened, stream, layout)
            self.rows = [(number, _unpadded(cells, sheet.headings[:1] == [""])) for number, cells in sheet.rows]
        if others:
            raise ValueError(f"{path} has these columns on several sheets. Save the right one alone.")
        self._sheet, self._layout, self.header, self.width = sheet, layout, list(map(str, sheet.headings)), sheet.width

    def positions(self, items: list[Row]) -> list[int]:
        """The columns that the caller named, or else those that are beyond doubt, given the rows that hold items."""
        if (layout := self._layout).columns:
            return self._sheet.positions()
        by_heading = [headed(self.header, pattern) for pattern in layout.usual]
        if all(len(found) == 1 for found in by_heading):
            return [at for (at,) in by_heading]
        columns = islice(zip_longest(*(cells for _, cells in items)), self.width)
        kinds = "".join(layout.kind_of(list(filter(None, column))) for column in columns)
        for match in filter(None, (re.fullmatch(shape, kinds) for shape in layout.shapes)):
            positions = [match.start(group + 1) for group in range(len(layout.usual))]
            if all(found in ([], [at]) for found, at in zip(by_heading, positions)):
                return positions
        example = tuple(range(max(self.width, len(layout.usual)))[-len(layout.usual) :])
        raise ValueError(
            f"{self._sheet.name}, line {items[0][0]}: found {len(items[0][1])} columns in {shown(items[0][1])}, and "
            f"cannot tell which hold {layout.meaning}. Name them by heading or by position from 0, as in "
            f"columns={example} or --columns {' '.join(map(str, example))}."
        )


def headed(cells: Sequence[str], pattern: str) -> list[int]:
    """The positions of the headings that fit, whatever their case and punctuation."""
    return [at for at, cell in enumerate(cells) if re.fullmatch(pattern, re.sub(r"[\W_]+", "", cell.lower()))]


def pick(cells: list[str], positions: Sequence[int]) -> list[str]:
    return [cells[at] if at < len(cells) else "" for at in positions]


def shown(cells: list[str]) -> str:
    return repr(" ".join(cells)[:80])


def _unpadded(cells: list[str], has_index: bool) -> list[str]:
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells if len(cells) > has_index or not "".join(cells).isdigit() else []
