"""A test set as a table: what stands above its items, and what its columns hold."""

import logging
import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, zip_longest
from numbers import Integral
from typing import Any

from gensim_glove._base.files import PathLike
from gensim_glove.evaluate._rows import Row

logger = logging.getLogger(__name__)

Columns = Sequence[int | str]

WORD_HEADING = re.compile(
    r"(word|w|term|item|token|concept|node|wort)[ _.]?[1-4a-d]|(word_)?[a-d]([*']|_star)?|target|answer|expected"
)
SCORE_HEADING = re.compile(
    r"\b(sim ?lex ?\d*|sim|similarity|score|relatedness|rating|gold\w*|human|mean|average|avg)\b"
)
_OTHER_HEADING = re.compile(
    r"\D+[1-4]|.*(score|sim|related|rating).*|value|label|weight|first|second|third|fourth|source|x|y"
)
_MAX_TITLES = 20
_NUMBERING_HEADINGS = "", "#", "id", "no", "no.", "nr", "index", "unnamed: 0"


@dataclass(frozen=True)
class Table:
    path: PathLike
    header: list[str]  # In lower case, and empty if there is none.
    rows: list[Row]
    width: int

    def column(self, position: int) -> list[str]:
        return [cell for row in self.rows if (cell := row.cell(position))]

    def heading(self, position: int) -> str:
        return self.header[position] if position < len(self.header) else ""

    def is_numeric(self, position: int) -> bool:
        cells = self.column(position)
        return 2 * sum(number_in(cell) is not None for cell in cells) > len(cells)

    def filled_columns(self) -> list[int]:
        """Those that are not empty, and do not merely number the rows."""
        first = self.column(0)
        is_named = bool(self.header) and self.header[0] in _NUMBERING_HEADINGS
        is_numbering = all(map(str.isdecimal, first)) and (is_named or all(int(a) < int(b) for a, b in pairwise(first)))
        return [position for position in range(is_numbering, self.width) if self.column(position)]

    def in_doubt(self, meaning: str, example: Sequence[int]) -> ValueError:
        positions = " ".join(map(str, example))
        return ValueError(
            f"{self.path}, line {self.rows[0].number}: found {self.width} columns in {self.rows[0]}, and cannot tell "
            f"which hold {meaning}. Name them by heading or by position from 0, as in columns={tuple(example)} or "
            f"--columns {positions}."
        )


@dataclass(frozen=True)
class _Shape:
    """What an item looks like, going by the later rows of a file."""

    n_needed: int
    width: int
    numeric: list[int]
    is_delimited: bool

    @classmethod
    def of(cls, rows: list[Row], n_needed: int) -> "_Shape":
        later = Table("", [], [row for row in rows[len(rows) // 2 :] if not row.is_comment][-1000:], 0)
        widths = Counter(len(row.cells) for row in later.rows if len(row.cells) >= n_needed)
        width = max(widths, key=lambda width: (widths[width], -width), default=n_needed)
        numeric = [position for position in range(width) if later.is_numeric(position)]
        return cls(n_needed, width, numeric, any(row.is_delimited for row in later.rows))

    def fits(self, row: Row) -> bool:
        may_be_ragged = self.is_delimited or self.width > self.n_needed
        has_room = len(row.cells) == self.width or (may_be_ragged and len(row.cells) >= self.n_needed)
        has_number = not self.numeric or self._n_misfits(row) < len(self.numeric)
        return has_room and has_number and row.is_delimited == self.is_delimited and not row.is_comment

    def is_header(self, row: Row, following: Row) -> bool:
        cells = _headings(row)
        if len(cells) < self.n_needed:
            return False
        if [cell for cell in cells if cell] in (_counting(0, cells), _counting(1, cells)):  # pandas writes 0,1,2.
            return not all(map(str.isdigit, following.cells))
        if not self.numeric:
            return _n_known(cells) >= 3 > _n_known(_headings(following))
        if self._n_misfits(row) < len(self.numeric):
            return self._n_misfits(row) > 0 and _n_known(cells) > 1
        # Alone, a letter may be a part of speech, and what ends like word3 may be mp3.
        telling = [cell for cell in cells if len(cell) > 1 and cell[-1] not in "1234"]
        return len(self.numeric) > 1 or _n_known(cells) > 1 or _n_known(telling) > 0

    def _n_misfits(self, row: Row) -> int:
        return sum(number_in(row.cell(position)) is None for position in self.numeric)


def to_table(
    path: PathLike, rows: list[Row], n_needed: int, columns: Columns | None, titles_end: float = math.inf
) -> Table:
    """Take the comments, and the titles and header above line `titles_end`, away from `rows`, which are not blank."""
    shape, names = _Shape.of(rows, n_needed), {name.lower() for name in columns or () if isinstance(name, str)}
    header, titles, start = _read_top(rows, shape, names, titles_end)
    skip_titles(path, titles)
    repeated = header.cells if header else None
    items = [row for row in rows if row.number >= start and not row.is_comment and row.cells != repeated]
    headings = _headings(header) if header else []
    if header is None or (len(headings) != shape.width and (header.is_comment or not header.is_delimited)):
        return Table(path, [], items, shape.width)
    logger.info("%s: taking line %d as the header", path, header.number)
    if len(headings) == shape.width - 1 and shape.numeric[:1] == [0] and headings[0] not in _NUMBERING_HEADINGS:
        headings.insert(0, "")  # R gives its row numbers no heading.
    return Table(path, headings, items, max(shape.width, len(headings)))


def _read_top(rows: list[Row], shape: _Shape, names: set[str], end: float) -> tuple[Row | None, list[Row], float]:
    """Return the header, the titles and the line on which the items start."""
    header: Row | None = None
    titles: list[Row] = []
    for row, following in zip_longest(rows, rows[1:]):
        is_settled = header and header.is_delimited and not header.is_comment and len(header.cells) >= shape.width
        is_last = row.number >= end or (is_settled and not row.is_comment)
        if following and not is_last and (set() < names <= set(_headings(row)) or shape.is_header(row, following)):
            header = row
        elif is_last or shape.fits(row):
            # A row that starts with single words, with no header below it, is more likely a broken item.
            unexplained = [title for title in titles if header is None or title.number > header.number]
            broken = [t for t in unexplained if t.is_delimited and len(t.cells) > 1 and " " not in "".join(t.cells[:2])]
            start = [*broken, row][0].number
            return header, [title for title in titles if title.number < start], start
        elif not row.cells[0].startswith("#"):
            titles.append(row)
    return header, [], titles[0].number if titles else math.inf  # With no item below them, they are no titles.


def skip_titles(path: PathLike, titles: Sequence[Row]) -> None:
    if len(titles) > _MAX_TITLES:
        raise ValueError(
            f"{path}, line {titles[0].number}: {titles[0]} and {len(titles) - 1} more lines are unlike those further "
            "down. Give all items the same columns, and start any other line with '# '."
        )
    if titles:
        more = f" and {len(titles) - 1} more" if len(titles) > 1 else ""
        logger.warning("%s: skipping line %d, %s,%s as a title or comment", path, titles[0].number, titles[0], more)


def check_columns(columns: Any, n_needed: int, meaning: str) -> None:
    if columns is not None and (
        isinstance(columns, str)
        or len(columns) != n_needed
        or len(set(columns)) != n_needed
        or not all(isinstance(column, str) or (isinstance(column, Integral) and int(column) >= 0) for column in columns)
    ):
        raise ValueError(f"columns must name {meaning}, by heading or by position from 0; got {columns!r}.")


def positions_of(columns: Columns, header: list[str], path: PathLike) -> list[int]:
    if unknown := [name for name in columns if isinstance(name, str) and name.lower() not in header]:
        found = f"its headings are {header}" if header else "no header has all the names"
        raise ValueError(f"{path} has no column {unknown[0]!r}: {found}. Check it, or give positions from 0.")
    return [header.index(column.lower()) if isinstance(column, str) else column for column in columns]


def number_in(cell: str) -> float | None:
    try:
        number = float(cell.replace(",", "."))
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def _headings(row: Row) -> list[str]:
    cells = [cell.lower() for cell in row.cells]
    if cells[0] == "#" and not row.is_delimited:
        return cells[1:]
    return [cells[0].lstrip("# "), *cells[1:]]


def _counting(start: int, cells: list[str]) -> list[str]:
    return [str(start + n) for n in range(len(cells) - cells.count(""))]


def _n_known(cells: list[str]) -> int:
    return sum(bool(WORD_HEADING.fullmatch(c) or SCORE_HEADING.search(c) or _OTHER_HEADING.fullmatch(c)) for c in cells)
