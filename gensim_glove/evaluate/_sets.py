"""What the readers of test sets share."""

import re
from collections.abc import Sequence
from itertools import pairwise
from numbers import Integral

from gensim_glove._base.files import PathLike, reading_text
from gensim_glove._tables.columns import Column, Row
from gensim_glove._tables.delimited import IsHeader, Sheet

Columns = Sequence[Column]

WORD_HEADING = r"(word|w|term|item|token|concept|node|wort) ?[1-4a-d]( star)?|[a-d]( star)?|target|answer|expected"
_EXPECTED = "a test set as text (the command takes its encoding as --test-encoding)"


class TestSet:
    """A table with `n_needed` columns that hold `meaning`. Its rows have no padding, and blank ones no cells."""

    def __init__(
        self, path: PathLike, encoding: str, columns: Columns | None, n_needed: int, meaning: str, is_header: IsHeader
    ) -> None:
        if columns is not None and (
            isinstance(columns, str)
            or not len(columns) == len(set(columns)) == n_needed
            or not all(isinstance(name, str) or isinstance(name, Integral) and int(name) >= 0 for name in columns)
        ):
            raise ValueError(f"columns must name {meaning}, by heading or by position from 0; got {columns!r}.")
        with reading_text(path, encoding, _EXPECTED) as lines:
            sheet = Sheet(lines, str(path), columns or range(n_needed), of_words=True, is_header=is_header)
            has_index = sheet.header[:1] == [""]
            self.rows = [Row(number, _unpadded(cells, has_index)) for number, cells in sheet.rows]
        self.path, self.header, self._n_needed, self._meaning = path, list(map(str, sheet.header)), n_needed, meaning
        self.width = len(_unpadded(self.header)) or sheet.width
        self.named = None if columns is None else list(map(sheet.position_of, columns))
        for (_, cells), (_, below) in pairwise([] if sheet.header else self.rows):
            if len(cells) > 1 or cells and (cells[0][0] in ":#" or below and len(cells[0].split()) in (1, self.width)):
                break
            cells.clear()  # A title.

    def positions(self, found: Sequence[int] | None, row: Row) -> Sequence[int]:
        """The columns that the caller named or else those `found`, if they are beyond doubt."""
        if not self.named and len(found or ()) != self._n_needed:
            example = tuple(range(max(self.width - self._n_needed, 0), max(self.width, self._n_needed)))
            raise ValueError(
                f"{self.path}, line {row.number}: found {len(row.cells)} columns in {shown(row)}, and cannot tell "
                f"which hold {self._meaning}. Name them by heading or by position from 0, as in columns={example} or "
                f"--columns {' '.join(map(str, example))}."
            )
        return self.named or found or ()


def headed(cells: Sequence[str], pattern: str) -> list[int]:
    """The positions of the headings that fit, whatever their case and punctuation."""
    return [at for at, cell in enumerate(cells) if re.fullmatch(pattern, re.sub(r"[\W_]+", " ", cell.lower()).strip())]


def pick(row: Row, positions: Sequence[int]) -> list[str]:
    return [row.cells[at] if at < len(row.cells) else "" for at in positions]


def shown(row: Row) -> str:
    return repr(" ".join(row.cells)[:80])


def _unpadded(cells: list[str], has_index: bool = False) -> list[str]:
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells if len(cells) > has_index or not "".join(cells).isdigit() else []
