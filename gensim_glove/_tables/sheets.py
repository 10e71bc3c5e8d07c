"""Rows of strings, from text or from a spreadsheet: where their header is, and the cells of some columns."""

import re
from collections.abc import Iterator
from itertools import chain, dropwhile, islice, takewhile
from statistics import mode

from gensim_glove._tables.cells import Unreadable
from gensim_glove._tables.columns import Column, Entry, Layout, Row, counts_up, position_of

FIRST_ROWS = 100  # They show the delimiter and the header.
NUMBER = re.compile(r"\s*[-+]?(\d+(?:[.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?\s*")
_BAD_NUMBER = re.compile(r"\W*(\d.*|nan|inf|infinity|n/?a|null|none)?\s*", re.IGNORECASE)  # It is no heading.
_BAD_QUOTES = (
    "cannot be read. A cell that starts with a quotation mark must end with one, and any inside it must be doubled. "
    "A row may have a million lines and a million cells."
)


class Sheet:
    """`headings` is empty if it has no header. `rows` are those below any header, title and leading comments."""

    def __init__(self, rows: Iterator[Row], name: str, unit: str, layout: Layout) -> None:
        self.name, self.place, self._layout = name, f"{name}: {unit}", layout
        top = list(islice(rows, FIRST_ROWS))
        while top and is_comment(top[-1][1], "#%") and (more := list(islice(rows, FIRST_ROWS))):
            top += more
        filled = [row for row in top if _n_filled(row[1])]
        if not (body := _below_comments(filled, width := _usual_width(filled), layout.of_words)):
            raise ValueError(f"{name} is empty. Write or fetch it again.")
        header = self._named_header(top) or self._unnamed_header(body, width)
        start = header[0] + 1 if header else body[0][0]
        below = [cells for number, cells in filled if number >= start and not is_comment(cells)]
        self.headings = _headings(header[1], below, bool(layout.names)) if header else []
        # A delimiter at the end of each line makes a column that has neither a name nor a value.
        shown = [self.headings] if header else [cells for _, cells in body if len(cells) == width]
        used = (at for cells in shown for at, cell in enumerate(cells) if cell != "" or at in layout.columns)
        self.width = 1 + max(used, default=width - 1)
        again = header[1] if header and len(header[1]) > 1 else None  # The header comes again where files were joined.
        self.rows = (row for row in chain(top, rows) if row[0] >= start and row[1] != again)

    def positions(self) -> list[int]:
        return self._layout.positions(self.headings[: self.width] or range(self.width), self.name)

    def entries(self) -> Iterator[Entry]:
        """The chosen cells, but for blank lines, comments and the empty rows that pad a sheet."""
        positions, width, of_words = self.positions(), self.width, self._layout.of_words
        for number, cells in self.rows:
            if type(cells) is Unreadable:
                raise ValueError(f"{self.name}: the row that starts in line {number} {_BAD_QUOTES}")
            is_filled = any(map(str.strip, cells)) or len(cells) == width == 1  # Then "" is an empty document.
            if not is_filled or of_words and is_comment(cells):
                continue
            if len(cells) != (len(self.headings) or width) and (len(cells) < width or _n_filled(cells[width:])):
                raise ValueError(
                    f"{self.place} {number} has {len(cells)} cells, but the table has {width} columns. "
                    + self._layout.cure_for_uneven
                )
            yield self.place, number, [cells[at].strip() if of_words else cells[at] for at in positions]

    def _named_header(self, top: list[Row]) -> Row | None:
        """The first row with the names of the columns."""
        layout, flag = self._layout, self._layout.flag_prefix
        if (at := find_header(top, layout)) is not None:
            number, names = top[at]
            above = takewhile(_n_filled, (cells for _, cells in reversed(top[:at])))
            if layout.header or not any(_is_as_full(cells, names) for cells in above):
                return top[at]
            if not layout.names:
                raise ValueError(
                    f"{self.place} {number} could be a header below a title, or a row. "
                    f"Say which with header=True or False, or {flag}header or --no-{flag[2:]}header."
                )
        fullest = max((cells for _, cells in top[:5]), key=_n_filled)
        cure = (
            "Without a header, give its number, from 0. For a header further down, or another delimiter, "
            f"pass header=True or delimiter= ({flag}header, {flag}delimiter)."
        )
        for name in layout.names:
            position_of(name, fullest, self.name, cure)
        return None

    def _unnamed_header(self, body: list[Row], width: int) -> Row | None:
        """The first row below any title, if the user says so, or it numbers the columns, or has words above numbers."""
        layout, rows = self._layout, list(dropwhile(lambda row: _is_title(row[1], width), body)) or body
        first, *below = (cells for _, cells in rows)
        if layout.header is not None or not below:
            return rows[0] if layout.header else None
        chosen = [at for at in range(len(first)) if at in layout.columns or not layout.columns]
        columns = [(first[at], [cells[at] for cells in below if at < len(cells)]) for at in chosen]
        is_words = layout.of_words and not any(NUMBER.fullmatch(top) or top in rest for top, rest in columns)
        above_numbers = [top for top, rest in columns if rest and all(map(NUMBER.fullmatch, rest))]
        has_corner = first[0] == "" and len(first) > 2  # pandas gives its row numbers no heading.
        is_named = is_words and (has_corner or not all(map(_BAD_NUMBER.fullmatch, above_numbers)))
        return rows[0] if is_named or _numbers_the_columns(first, below[0]) else None


def find_header(top: list[Row], layout: Layout) -> int | None:
    """Which row has the names of the columns. A sentence may have "from" and "to", but has not the table's width."""
    for at, (_, cells) in enumerate(layout.upper_rows(top)):
        is_sure = layout.names and not is_comment(cells, "#%")
        if layout.is_header(cells) and (is_sure or abs(len(cells) - _usual_width(top[at + 1 :] or top)) <= 1):
            return at
    return None


def is_comment(cells: list[str], marks: str = "#") -> bool:
    """A hashtag, which may be a word, starts none."""
    return bool(cells) and cells[0].startswith(tuple(marks)) and not cells[0].lstrip(marks)[:1].strip()


def has_row_names(n_headings: int, below: list[list[str]]) -> bool:
    """R gives the names of its rows no heading. A comma in a text would be followed by a space."""
    is_wider = all(len(row) == n_headings + 1 and not any(cell[:1] == " " for cell in row) for row in below)
    return is_wider and any(row[-1] for row in below) and len({row[0] for row in below}) == len(below)


def _headings(cells: list[str], below: list[list[str]], by_name: bool) -> list[Column]:
    names = [cell.strip() for cell in cells]
    if names[0] in ("#", "%") and below and len(names) > len(below[0]):  # A comment, between spaces.
        del names[0]
    if has_row_names(len(names), below):
        names.insert(0, "")
    if below and not by_name and _numbers_the_columns(names, below[0]):
        return [*names[: names[0] == ""], *range(_n_filled(names))]
    return list(names)


def _numbers_the_columns(cells: list[str], below: list[str]) -> bool:
    """Whether a row is pandas' header 0,1,2 or R's V1,V2,V3. Above whole numbers, 0,1,2 is data."""
    if counts_up(names := cells[cells[0] == "" :], 0):
        return cells[0] == "" or not all(cell.strip().isdigit() for cell in below)
    return counts_up(names, 1, "V") or counts_up(names, 1, "X")


def _usual_width(rows: list[Row]) -> int:
    widths = [len(cells) for _, cells in rows if cells and not cells[0].startswith(("#", "%"))]
    return mode(widths or [len(cells) for _, cells in rows] or [1])


def _below_comments(rows: list[Row], width: int, of_words: bool) -> list[Row]:
    """A row may start with a hashtag or Markdown, if it fits the table and the rows below start with words too."""
    n_marked = len(list(takewhile(lambda row: row[1][0].startswith(("#", "%")), rows)))
    if rows[n_marked:] and all(cells[0].isdigit() for _, cells in rows[n_marked:]):
        return rows[n_marked:]
    fitting = dropwhile(lambda row: len(row[1]) != width or of_words and is_comment(row[1], "#%"), rows[:n_marked])
    return [*fitting, *rows[n_marked:]]


def _is_title(cells: list[str], width: int) -> bool:
    return width > 1 and cells[0] != "" and not _n_filled(cells[1:])


def _is_as_full(cells: list[str], header: list[str]) -> bool:
    return _n_filled(cells) >= _n_filled(header) > 1 and len(cells) == len(header) and cells[0][:1] not in ("#", "%")


def _n_filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)
