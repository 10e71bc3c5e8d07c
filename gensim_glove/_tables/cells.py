"""Splitting lines into cells, with or without the quotes that spreadsheets, pandas and R write."""

import re
from collections import deque
from collections.abc import Iterator
from importlib.util import find_spec, module_from_spec
from itertools import chain, islice
from typing import Any

from gensim_glove._base.files import MAX_RECORD, too_long
from gensim_glove._tables.columns import Row

_MAX_LINES_IN_ROW = _MAX_CELLS_IN_ROW = 1_000_000
_QUOTED = re.compile(r'"[^"]*"')
_STRAY_QUOTE = re.compile(r'[^\t"\\\r\n]"[^\t"\r\n]')  # No program that quotes the cells of a TSV file writes one.
_ALL_QUOTED = re.compile(r'("[^"\n]*"[\t;, ])*"[^"\n]*"\r?\n')  # R's header: there, NA without quotes is missing.

# The limit on a cell belongs to the module, so raising that of `csv` itself would change it for the whole process.
_SPEC: Any = find_spec("_csv")
_csv = module_from_spec(_SPEC)
_SPEC.loader.exec_module(_csv)
_csv.field_size_limit(2**31 - 1)


class Unreadable(list[str]):
    """A line that could not be split. It is no error yet: it may be a title, or the delimiter may be the wrong one."""


def split_rows(head: list[str], rest: Iterator[str], name: str, delimiter: str, of_words: bool) -> Iterator[Row]:
    """Split the lines of `head` and `rest`. A blank line has no cells, and the delimiter " " is any white space.

    Between tabs, and in tables `of_words`, quotation marks that do not enclose a cell are part of it.
    """
    ahead, number, width = deque(head), 1, 0
    has_strays = delimiter == "\t" and any(map(_STRAY_QUOTE.search, head))
    is_from_r = any(map(_ALL_QUOTED.match, head[:1]))
    # R and Spark put a backslash before an inner quotation mark, where others double it.
    options = {"delimiter": delimiter[0], "skipinitialspace": True, "strict": True}
    dialects = [_csv.Dialect(escapechar=escape, **options) for escape in (None, "\\") if escape != delimiter]

    def later_lines(size: int) -> Iterator[str]:
        """The lines that a quoted cell may go on in. Those from `rest` wait in `ahead`, in case it does not."""
        for at, later in enumerate(islice(chain(ahead, rest), _MAX_LINES_IN_ROW)):
            if at == len(ahead):
                ahead.append(later)
            if (size := size + len(later)) > MAX_RECORD:
                raise too_long(f"{name}: the quoted row that starts in line {number}")
            yield later

    def unquoted(line: str, plain: list[str]) -> tuple[list[str], int]:
        """The cells of the row that starts with `line`, and its number of lines. `plain` is split without quotes."""
        for dialect in dialects:
            lines = [line.strip(" \r\n")] if of_words and delimiter.isspace() else chain([line], later_lines(len(line)))
            try:
                cells = next(reader := _csv.reader(lines, dialect))
            except _csv.Error:
                continue
            if delimiter == "\t" and len(plain) == width and (len(cells) != width or reader.line_num > 1):
                rows = [plain, *(later.split("\t") for later in islice(ahead, reader.line_num - 1))]
                is_plain = len(cells) != width or has_strays or all(row[0].isdigit() for row in rows)
                if is_plain and all(len(row) == width for row in rows):
                    break  # Each line is a whole row.
            return cells, reader.line_num
        return plain if delimiter == "\t" or of_words else Unreadable(plain), 1

    while line := ahead.popleft() if ahead else next(rest, ""):
        cells, n_lines = line.rstrip("\r\n").split(None if delimiter == " " else delimiter, _MAX_CELLS_IN_ROW), 1
        if len(cells) > _MAX_CELLS_IN_ROW and _QUOTED.sub("", line).count(delimiter) >= _MAX_CELLS_IN_ROW:
            cells = Unreadable(cells[:1])
        elif '"' in line and len(delimiter) == 1 and not (of_words and '"' in cells):
            cells, n_lines = unquoted(line, cells)
            for _ in range(1, n_lines):
                line += ahead.popleft()
        if is_from_r and "NA" in cells and '"NA"' not in line:
            cells[:] = ["" if cell == "NA" else cell for cell in cells]
        yield number, [] if line.isspace() else cells
        number, width = number + n_lines, width if width > 1 else len(cells)
