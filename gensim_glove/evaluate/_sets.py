"""What the readers of test sets share: finding their columns, by the usual headings or in the usual order."""

import re
from collections.abc import Iterable, Sequence
from itertools import takewhile

from gensim_glove._base.files import PathLike, Stream, expand_home
from gensim_glove._tables.columns import Column, Layout, Row
from gensim_glove._tables.sheets import is_comment
from gensim_glove._tables.tables import sheets_in

Columns = Sequence[Column]

WORD = "(word|w|term|item|token|concept|wort)?"  # How the heading of a column of words starts.
_EXPECTED = "a test set as text (the command takes its encoding as --test-encoding)"


class SetLayout(Layout):
    """A subclass describes one kind of test set. Its `usual` headings are patterns, one for each column needed."""

    of_words, flag_prefix = True, "--test-"
    kind: str
    meaning: str
    usual: tuple[str, ...]

    def has_usual_names(self, cells: list[str]) -> bool:
        return all(headed(cells, pattern) for pattern in self.usual)

    def upper_rows(self, top: list[Row]) -> Iterable[Row]:
        """Below the heading of a section, or with nothing after it, "a b c d" is an analogy."""
        return takewhile(lambda row: not "".join(row[1]).startswith(":"), top[:-1])

    def unnamed(self, columns: range, items: list[Row]) -> Sequence[int]:
        """The columns to read where headings do not tell. Unless there is one for each of `usual`, an error asks."""
        return columns


class TestSet:
    """Its rows have no padding, and blank ones no cells. Its `items` are the rows but for those and comments."""

    def __init__(self, path: PathLike, layout: SetLayout) -> None:
        if layout.columns and (isinstance(layout.columns, str) or len(set(layout.columns)) != len(layout.usual)):
            raise ValueError(f"columns must name {layout.meaning}, by heading or from 0, not {layout.columns!r}.")
        with (stream := Stream(expand_home(path))).open(layout.encoding, _EXPECTED) as opened:
            for count, sheet in enumerate(sheets_in(opened, stream, layout)):
                if count:
                    raise ValueError(f"{path} has these columns on several sheets. Save the right one alone.")
                self.rows = [(number, _unpadded(cells, sheet.headings[:1] == [""])) for number, cells in sheet.rows]
        self.items = [(number, cells) for number, cells in self.rows if cells and not is_comment(cells)]
        self._sheet, self._layout, self.header, self.width = sheet, layout, sheet.headings, sheet.width

    def positions(self, items: list[Row]) -> Sequence[int]:
        """The columns that the caller named, or else those that are beyond doubt."""
        if not items:
            raise ValueError(
                f"{self._sheet.name} holds no {self._layout.kind}. Write {self._layout.meaning} on each line."
            )
        if (layout := self._layout).columns:
            return self._sheet.positions()
        by_heading = [headed(self.header, pattern) for pattern in layout.usual]
        if all(len(found) == 1 for found in by_heading):
            return [at for (at,) in by_heading]
        positions = layout.unnamed(range(self.header[:1] == [""], self.width), items)  # Without any row numbers.
        if len(positions) == len(by_heading) and all(found in ([], [at]) for found, at in zip(by_heading, positions)):
            return positions
        raise self.misfit(*items[0])

    def misfit(self, number: int, cells: list[str]) -> ValueError:
        example = tuple(range(len(self._layout.usual)))
        return ValueError(
            f"{self._sheet.name}, line {number}: found {len(cells)} columns in {' '.join(cells)[:80]!r}, and cannot "
            f"tell which hold {self._layout.meaning}. Mend it, start it with '# ' to skip it, or name the columns "
            f"by heading or by position from 0, as in columns={example} or --columns {' '.join(map(str, example))}."
        )


def headed(cells: Sequence[str], pattern: str) -> list[int]:
    """The positions of the headings that fit, whatever their case and punctuation."""
    return [at for at, cell in enumerate(cells) if re.fullmatch(pattern, re.sub(r"[\W_]+", "", cell.lower()))]


def pick(cells: list[str], positions: Sequence[int]) -> list[str]:
    return [cells[at] if at < len(cells) else "" for at in positions]


def _unpadded(cells: list[str], has_row_number: bool) -> list[str]:
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells if len(cells) > has_row_number or not "".join(cells).isdigit() else []
