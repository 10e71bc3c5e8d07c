"""CSV and TSV, as spreadsheets and programs save them."""

import csv
import io
import logging
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain, islice, pairwise
from typing import Any

from gensim_glove._text.columns import Column, missing_column, position_of

logger = logging.getLogger(__name__)

_DELIMITERS = "\t;,|"
_NO_DELIMITER = "\x1f"  # A table of one column does not say which marks it would have quoted.
_FIRST_LINES = 50
_LONGEST_FIELD = 2**31 - 1


def read_delimited(lines: Iterator[str], name: str, columns: Sequence[Column], usual: str) -> Iterator[list[str]]:
    """The cells of some columns, row by row. If the first is given by its number, the table has no header."""
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_FIELD))  # csv has no limit for one reader alone.
    first = list(islice(lines, _FIRST_LINES))
    if not any(map(str.strip, first)):
        raise ValueError(f"{name} is empty. Write or fetch it again.")
    has_header = isinstance(columns[0], str)
    n_above, delimiter = _find_header(first, name, str(columns[0])) if has_header else _find_layout(first, usual)
    rows = _rows(chain(first[n_above:], lines), name, delimiter, n_above)
    top = next(rows, (0, []))
    names: Sequence[Column] = [cell.strip() for cell in top[1]] if has_header else range(len(top[1]))
    if not has_header and _numbers_the_columns(top[1]):
        has_header, names = True, [int(cell) if cell else cell for cell in top[1]]
    positions = [position_of(column, names, name) for column in columns]
    # A delimiter at the end of each line makes a column that has no name.
    width = 1 + max(*positions, *(at for at, column in enumerate(names) if column != ""))
    for line, cells in rows if has_header else chain([top], rows):
        if len(cells) != len(names) and (len(cells) < width or any(map(str.strip, cells[width:]))):
            raise ValueError(
                f"{name}: line {line} has {len(cells)} cells, but the table has {width} columns. "
                f"Put quotes around a cell that contains {delimiter!r} or a line break, or mend the line."
            )
        yield [cells[positions[0]], *(cells[at].strip() for at in positions[1:])]


def _numbers_the_columns(cells: list[str]) -> bool:
    """As pandas does in a header, perhaps after an empty cell for its index."""
    counting = list(map(str, range(len(cells))))
    return len(cells) > 1 and cells in (counting, ["", *counting[:-1]])


def _find_header(lines: list[str], name: str, column: str) -> tuple[int, str]:
    """The header is the first line that has the column, which also tells the delimiter. A title may stand above."""
    for number, line in enumerate(lines):
        if line.count('"') % 2:  # A heading may have a line break in it.
            line = next((text for text in accumulate(lines[number:]) if not text.count('"') % 2), line)
        cells, delimiter = max(_splits(line), key=lambda split: (column in split[0], len(split[0])))
        if column in cells:
            # Below a row as full as itself, this is data that happens to hold the name.
            if any(_n_filled(_cells(above, delimiter)) >= max(_n_filled(cells), 2) for above in lines[:number]):
                break
            if number:
                logger.info("the header of %s is in line %i; what stands above it is not read", name, number + 1)
            return number, delimiter if len(cells) > 1 else _NO_DELIMITER
    n_above, delimiter = _find_layout(lines, ",")
    table = [_cells(line, delimiter) for line in lines[n_above:]]
    cure = "If it has no header, give the column's number, counted from 0."
    raise missing_column(column, next((row for row in table[:5] if _n_filled(row) > 1), table[0]), name, cure)


def _find_layout(lines: list[str], usual: str) -> tuple[int, str]:
    """Without a header, the delimiter is the one that gives all rows one width."""
    n_above = next(number for number, line in enumerate(lines) if line.strip())
    if (top := lines[n_above].rstrip("\r\n")).startswith("sep=") and len(top) == 5 and len(lines) > n_above + 1:
        return n_above + 1, top[-1]
    for delimiter in "\t" * (usual == "\t") or _DELIMITERS:
        widths = [len(row) for row in csv.reader(lines[n_above:], delimiter=delimiter) if row]
        if widths[0] > 1 and len(set(widths[:-1] or widths)) == 1:  # The last row may be cut short.
            return n_above, delimiter
    return n_above, usual


def _n_filled(cells: list[str]) -> int:
    return sum(map(bool, cells))


def _splits(line: str) -> Iterator[tuple[list[str], str]]:
    return ((_cells(line, delimiter), delimiter) for delimiter in _DELIMITERS)


def _cells(line: str, delimiter: str) -> list[str]:
    rows = csv.reader(io.StringIO(line, newline=""), delimiter=delimiter, skipinitialspace=True)
    return [cell.strip() for cell in next(rows, [])]


def _rows(lines: Iterable[str], name: str, delimiter: str, n_above: int) -> Iterator[tuple[int, list[str]]]:
    """Each row with the number of its first line, but for blank lines and the empty rows that pad a sheet."""
    reader = _TabReader(lines) if delimiter == "\t" else _strict_reader(lines, delimiter)
    line = n_above + 1
    try:
        for cells in reader:
            if len(cells) == 1 and delimiter == _NO_DELIMITER or any(map(str.strip, cells)):
                yield line, cells
            line = n_above + reader.line_num + 1
    except csv.Error as error:
        raise ValueError(
            f"{name}: the row that starts in line {line} cannot be read ({error}). "
            "A cell that starts with a quotation mark must end with one, and any inside it must be doubled."
        ) from None


def _strict_reader(lines: Iterable[str], delimiter: str) -> Any:
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)


class _TabReader:
    """Spreadsheets quote the cells of a TSV file as in CSV, while most programs write quotation marks as they are.

    A line is a whole row, whatever its marks, if it and the next one both have a row's number of tabs.
    """

    def __init__(self, lines: Iterable[str]) -> None:
        self._pairs, self.line_num = pairwise(chain(lines, [""])), 0

    def __iter__(self) -> Iterator[list[str]]:
        n_tabs = 0
        for line, following in self._pairs:
            self.line_num += 1
            cells = line.rstrip("\r\n").split("\t")
            if any(cell.startswith('"') for cell in cells):
                n_own = len(cells) - 1
                is_whole = 0 < n_own == (n_tabs or n_own) and (not following or following.count("\t") == n_own)
                try:
                    quoted = next(_strict_reader([line] if is_whole else chain([line], self._more()), "\t"))
                    cells = cells if is_whole and n_tabs and len(quoted) != len(cells) else quoted
                except csv.Error:
                    if not is_whole:
                        raise
            n_tabs = n_tabs or len(cells) - 1
            yield cells

    def _more(self) -> Iterator[str]:
        for line, _ in self._pairs:
            self.line_num += 1
            yield line
