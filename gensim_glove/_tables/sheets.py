"""Rows of strings, from text or from a spreadsheet: where their header is, and the cells of some columns."""

import re
from collections.abc import Iterator
from itertools import chain, dropwhile, islice, takewhile
from statistics import mode

from gensim_glove._tables.cells import Unreadable
from gensim_glove._tables.columns import Entry, Layout, Row, counts_up, position_of

FIRST_ROWS = 100  # They show the delimiter and the header.
NUMBER = re.compile(r"\s*[-+]?(\d+(?:[.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?\s*")
_BAD_NUMBER = re.compile(r"\W*(\d.*|nan|inf|infinity|n/?a|null|none)?\s*", re.IGNORECASE)  # A value, not a heading.


class Sheet:
    """`headings` is empty if it has no header. `rows` are those below any header, title and leading comments."""

    def __init__(self, rows: Iterator[Row], name: str, unit: str, layout: Layout, n_first: int = FIRST_ROWS) -> None:
        self.name, self.place, self._layout = name, f"{name}: {unit}", layout
        top = list(islice(rows, n_first))
        filled = [row for row in top if _n_filled(row[1])]
        if not (body := _below_comments(filled, width := _usual_width(filled, layout), layout.of_words)):
            raise ValueError(f"{name} is empty. Write or fetch it again.")
        header = self._named_header(filled) or self._unnamed_header(body)
        self.headings = [cell.strip() for cell in header[1]] if header else []
        if len(self.headings) > width and self.headings[0] in ("#", "%"):  # A comment, between spaces.
            del self.headings[0]
        # A delimiter at the end of each line makes a column that has neither a name nor a value.
        shown = [self.headings] if header else [cells for _, cells in body if len(cells) == width]
        used = (at for cells in shown for at, cell in enumerate(cells) if cell or at in layout.columns)
        self.width = 1 + max(used, default=width - 1)
        start = header[0] + 1 if header else body[0][0]
        again = header[1] if header and len(header[1]) > 1 else None  # The header comes again where files were joined.
        self.rows = (row for row in chain(top, rows) if row[0] >= start and row[1] != again)

    def positions(self) -> list[int]:
        return self._layout.positions(self.headings[: self.width] or range(self.width), self.name)

    def entries(self) -> Iterator[Entry]:
        """The chosen cells, but for blank lines, comments and the empty rows that pad a sheet."""
        positions, width, of_words = self.positions(), self.width, self._layout.of_words
        for number, cells in self.rows:
            if type(cells) is Unreadable:
                raise ValueError(
                    f"{self.name}: the row that starts in line {number} cannot be read. A cell that starts with a "
                    "quotation mark must end with one, and a row may have a million lines and a million cells."
                )
            is_filled = any(map(str.strip, cells)) or len(cells) == width == 1  # Then "" is an empty document.
            if not is_filled or of_words and is_comment(cells):
                continue
            if len(cells) != (len(self.headings) or width) and (len(cells) < width or _n_filled(cells[width:])):
                cause = f"{number} has {len(cells)} cells, but the table has {width} columns"
                raise ValueError(f"{self.place} {cause}. {self._layout.cure_for_uneven}")
            yield self.place, number, [cells[at].strip() if of_words else cells[at] for at in positions]

    def _named_header(self, filled: list[Row]) -> Row | None:
        """The first row with the names of the columns. Below a row that is as full, it may be data.

        The first cell does not count, since it may be a title, or the empty heading of pandas' row numbers.
        """
        if header := find_header(filled, self._layout):
            above = (cells for number, cells in filled if number < header[0] and not cells[0].startswith(("#", "%")))
            as_wide = (cells for cells in above if len(cells) == len(header[1]))
            if not self._layout.header and any(_n_filled(row[1:]) >= _n_filled(header[1][1:]) > 0 for row in as_wide):
                raise self._layout.header_in_doubt(f"{self.place} {header[0]}")
            return header
        fullest = max((cells for _, cells in filled[:5]), key=_n_filled)
        for name in self._layout.names:
            position_of(name, fullest, self.name, "Without a header, give its number, from 0. Or pass delimiter=.")
        return None

    def _unnamed_header(self, body: list[Row]) -> Row | None:
        """The first row below any title, if the user says so or it has words above numbers."""
        layout, rows = self._layout, list(dropwhile(lambda row: _n_filled(row[1]) == 1 and row[1][0], body)) or body
        first, *below = (cells for _, cells in rows)
        if layout.header is not None or not below:
            return rows[0] if layout.header else None
        # pandas and R number the columns of a table that has no headings. Above whole numbers, 0,1,2 is data.
        names, is_whole = first[first[0] == "" :], first[0] and all(cell.strip().isdigit() for cell in below[0])
        if counts_up(names, 0) and not is_whole or counts_up(names, 1, "V") or counts_up(names, 1, "X"):
            raise layout.header_in_doubt(f"{self.place} {rows[0][0]}")
        chosen = [at for at in range(len(first)) if at in layout.columns or not layout.columns]
        columns = [(first[at], [cells[at] for cells in below if at < len(cells)]) for at in chosen]
        is_words = layout.of_words and not any(NUMBER.fullmatch(top) or top in rest for top, rest in columns)
        above_numbers = [top for top, rest in columns if rest and all(map(NUMBER.fullmatch, rest))]
        has_corner = first[0] == "" and len(first) > 2  # pandas gives its row numbers no heading.
        return rows[0] if is_words and (has_corner or not all(map(_BAD_NUMBER.fullmatch, above_numbers))) else None


def find_header(top: list[Row], layout: Layout) -> Row | None:
    """The row with the names of the columns. A sentence may have "from" and "to", but has not the table's width."""
    for at, (number, cells) in enumerate(layout.upper_rows(top)):
        is_sure = layout.names and not is_comment(cells, "#%")
        if layout.is_header(cells) and (is_sure or abs(len(cells) - _usual_width(top[at + 1 :] or top, layout)) <= 1):
            return number, cells
    return None


def is_comment(cells: list[str], marks: str = "#") -> bool:
    """A hashtag, which may be a word, starts none."""
    return bool(cells) and cells[0].startswith(tuple(marks)) and not cells[0].lstrip(marks)[:1].strip()


def _usual_width(rows: list[Row], layout: Layout) -> int:
    widths = [len(cells) for _, cells in rows if len(cells) >= layout.least_width and cells[0][:1] not in ("#", "%")]
    return mode(widths or [len(cells) for _, cells in rows] or [1])


def _below_comments(rows: list[Row], width: int, of_words: bool) -> list[Row]:
    """A row may start with a hashtag or Markdown, if it fits the table and the rows below start with words too."""
    n_marked = len(list(takewhile(lambda row: row[1][0].startswith(("#", "%")), rows)))
    if rows[n_marked:] and all(cells[0].isdigit() for _, cells in rows[n_marked:]):
        return rows[n_marked:]
    fitting = dropwhile(lambda row: len(row[1]) != width or of_words and is_comment(row[1], "#%"), rows[:n_marked])
    return [*fitting, *rows[n_marked:]]


def _n_filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)
