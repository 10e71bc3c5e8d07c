"""Tables in text: finding the delimiter and the header, as spreadsheets, pandas and R save them."""

import logging
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice

from gensim_glove._base.files import format_suffix
from gensim_glove._tables.cells import ONE_COLUMN, split_rows
from gensim_glove._tables.columns import Column, Row, missing_column, numbers_the_columns, position_of

logger = logging.getLogger(__name__)

IsHeader = Callable[[list[str], list[list[str]]], bool]  # Of a row's cells, given those of the next rows.

_FIRST_LINES, _FIRST_CHARACTERS = 100, 1 << 24
_SEP_LINE = re.compile(r'"?sep=(.)"?[\t;, ]*\s*')  # Excel's way to name the delimiter.
_NUMBER = re.compile(r"\s*-?[\d.,]+\s*")


def heads_numbers(cells: list[str], below: list[list[str]]) -> bool:
    """Whether short names stand above a column that holds only numbers."""
    is_named = cells[0][:1] != "#" and not any(_NUMBER.fullmatch(cell) or len(cell.split()) > 3 for cell in cells)
    return is_named and any(all(map(_NUMBER.fullmatch, column)) for column in islice(zip(*below), len(cells)))


class Sheet:
    """Its header is the first row with the name of one of `columns`; if they are numbers, one that `is_header`.

    A table `of_words`, such as a test set or a list of edges, may be split at spaces, and has comments after "#".
    """

    def __init__(
        self,
        lines: Iterator[str],
        name: str,
        columns: Sequence[Column],
        of_words: bool = False,
        is_header: IsHeader = heads_numbers,
    ) -> None:
        self.name, self._of_words, self._head = name, of_words, _head_of(lines)
        if not any(map(str.strip, self._head)):
            raise ValueError(f"{name} is empty. Write or fetch it again.")
        has_spaces = of_words or '" "' in self._head[0]  # As from R's write.table.
        self._delimiters = "\t;," + " " * has_spaces + "|" + ":" * of_words
        if declared := _SEP_LINE.fullmatch(self._head[0]):
            self._delimiters, self._head[0] = declared[1], "\n"
        header: Row | None
        if names := [column for column in columns if isinstance(column, str)]:
            self.delimiter, header = self._find_by_name(names[0])
        else:
            self.delimiter = self._usual_delimiter(max(len(columns), 2))
            header = self._find_by_look(is_header)
        start = header.number - 1 if header else 0
        if any(line.strip() and line[0] != "#" for line in self._head[:start]):
            logger.info("the header of %s is in line %i; what stands above it is not read", name, start + 1)
        self._head[:start] = ["\n"] * start
        below = [row.cells for row in self._sample(self.delimiter)[bool(header) :]]
        headings = self._headings(header.cells, below) if header else []
        self.header: list[Column] = list(headings)
        if headings and below and not names and numbers_the_columns(headings, below[0]):
            self.header = [*headings[: headings[0] == ""], *range(_n_filled(headings))]
        self.width = len(self.header) or self._usual_width(below)[0]
        # The header comes again where files were joined.
        skipped = header.cells if header and len(header.cells) > 1 else None
        rows = split_rows(chain(self._head, lines), name, self.delimiter, of_words, "".join(self._head))
        self.rows = (row for row in islice(rows, start + bool(header), None) if row.cells != skipped)

    def position_of(self, column: Column) -> int:
        """A number counts the columns from 0, unless pandas or R have numbered them."""
        is_listed = isinstance(column, str) or any(isinstance(heading, int) for heading in self.header)
        return position_of(column, self.header if is_listed else range(self.width), self.name)

    def select(self, columns: Sequence[Column]) -> Iterator[Row]:
        """The cells of some columns, but for blank lines, comments and the empty rows that pad a sheet."""
        positions = list(map(self.position_of, columns))
        # A delimiter at the end of each line makes a column that has no name.
        width = 1 + max(*positions, *(at for at, name in enumerate(self.header or range(self.width)) if name != ""))
        for line, cells in self.rows:
            is_filled = any(map(str.strip, cells)) or cells and self.delimiter == ONE_COLUMN
            if not is_filled or self._of_words and is_comment(cells):
                continue
            if len(cells) != self.width and (len(cells) < width or any(map(str.strip, cells[width:]))):
                raise ValueError(
                    f"{self.name}: line {line} has {len(cells)} cells, but the table has {width} columns. "
                    f"Put quotes around a cell that contains {self.delimiter!r} or a line break, or mend the line."
                )
            yield Row(line, [cells[at].strip() if self._of_words else cells[at] for at in positions])

    def _sample(self, delimiter: str, start: int = 0, n_rows: int | None = None) -> list[Row]:
        rows: list[Row] = []
        split = split_rows(["\n"] * start + self._head[start:], self.name, delimiter, self._of_words)
        with suppress(ValueError):  # The delimiter may be the wrong one, or the last row cut short.
            rows.extend(islice((row for row in split if any(map(str.strip, row.cells))), n_rows))
        return rows

    def _usual_width(self, rows: list[list[str]]) -> tuple[int, float]:
        """With the share of the rows that have it. Titles stand in the first half."""
        rows = [cells for cells in rows if not (self._of_words and cells[0].startswith(("#", ":")))] or rows
        widths = Counter(map(len, later := rows[(len(rows) - 1) // 2 :]))
        return next(((width, n_rows / len(later)) for width, n_rows in widths.most_common(1)), (0, 0))

    def _usual_delimiter(self, n_needed: int) -> str:
        if format_suffix(self.name) == ".tsv" and not self._of_words:
            return "\t"
        found = {mark: self._usual_width([row.cells for row in self._sample(mark)]) for mark in self._delimiters}
        shares = {mark: share for mark, (width, share) in found.items() if width >= n_needed}
        return max(shares, key=shares.__getitem__, default=" " if self._of_words else ",")

    def _find_by_name(self, column: str) -> tuple[str, Row]:
        """The header also tells the delimiter. A title may stand above it."""
        for start in range(min(len(self._head), _FIRST_LINES)):
            splits = [(mark, row) for mark in self._delimiters for row in self._sample(mark, start, 1)]
            if named := [split for split in splits if column.casefold() in map(_plain_name, split[1].cells)]:
                delimiter, header = max(named, key=lambda split: len(split[1].cells))
                above = [row.cells for row in self._sample(delimiter) if row.number < header.number] if start else []
                if any(_n_filled(cells) >= max(_n_filled(header.cells), 2) and cells[0][:1] != "#" for cells in above):
                    break  # Below a row as full as itself, this is data that happens to hold the name.
                return delimiter if len(header.cells) > 1 else self._after_row_numbers(header), header
        top = [row.cells for row in self._sample(self._usual_delimiter(2), n_rows=5)]
        cure = "If it has no header, give the column's number, counted from 0."
        raise missing_column(column, max(top, key=_n_filled, default=[]), self.name, cure)

    def _after_row_numbers(self, header: Row) -> str:
        """The delimiter below a lone heading, where R has numbered the rows of one column."""
        for mark in "\t;, " if self._head[header.number - 1].startswith('"') else "\t":
            below = [row.cells for row in self._sample(mark, header.number)]
            if below and all(len(cells) == 2 and cells[0].isdigit() for cells in below):
                return mark
        return ONE_COLUMN

    def _find_by_look(self, is_header: IsHeader) -> Row | None:
        rows = self._sample(self.delimiter)
        table = [row.cells for row in rows]
        width = self._usual_width(table)[0]
        for at, cells in enumerate(table):
            if self._of_words and cells[0].startswith(":"):  # A section of analogies has begun.
                break
            below = table[at + 1 :]
            is_wide = max(width - 1, 1) <= len(cells) and (_n_filled(cells) >= min(width, 2) or _heads_series(cells))
            if is_wide and below and (numbers_the_columns(cells, below[0]) or is_header(cells, below)):
                return rows[at]
            is_full = len(cells) == width and all(cells[: max(_n_filled(cells), 2)])
            if not self._of_words or is_full and cells[0][:1] != "#":
                break
        return None

    def _headings(self, cells: list[str], below: list[list[str]]) -> list[str]:
        names = [cell.strip() for cell in cells]
        if self._of_words:
            names = names[1:] if names[0] == "#" and self.delimiter == " " else [names[0].lstrip("# "), *names[1:]]
        # R gives the names of its rows no heading. A comma in the text would be followed by a space.
        is_short = all(len(row) == len(names) + 1 and not any(cell[:1] == " " for cell in row) for row in below)
        if is_short and any(row[-1] for row in below) and len({row[0] for row in below}) == len(below):
            names.insert(0, "")
        return names


def _head_of(lines: Iterator[str]) -> list[str]:
    """The first lines, up to the end of any quoted cell."""
    head, size, n_quotes = [], 0, 0
    for line in lines:
        head.append(line)
        size, n_quotes = size + len(line), n_quotes + line.count('"')
        if size > _FIRST_CHARACTERS or len(head) >= _FIRST_LINES * (1000 if n_quotes % 2 else 1):
            break
    return head


def is_comment(cells: list[str]) -> bool:
    """A hashtag, which may be a word, starts none."""
    return cells[0].startswith("#") and not cells[0].lstrip("#")[:1].strip()


def _heads_series(cells: list[str]) -> bool:
    """pandas gives the row numbers no heading. A title would stand in the first cell."""
    return len(cells) == 2 and cells[0] == ""


def _plain_name(cell: str) -> str:
    return cell.strip().removeprefix("# ").casefold()


def _n_filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)
