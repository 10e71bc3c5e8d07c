"""Splitting lines into cells, with or without the quotes that spreadsheets, pandas and R write."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from importlib.util import find_spec, module_from_spec
from itertools import islice
from typing import Any

from gensim_glove._base.files import MAX_RECORD, too_long
from gensim_glove._tables.columns import Row

ONE_COLUMN = "\x1f"  # As a delimiter: such a table does not say which marks it would have quoted.
_MAX_LINES_IN_ROW = 1_000_000
_STRAY_QUOTE = re.compile(r'[^\t"\\\r\n]"[^\t"\r\n]')  # No program that quotes the cells of a TSV file writes one.
_ALL_QUOTED = re.compile(r'("[^"\n]*"[\t;, ])*"[^"\n]*"\r?\n')  # R's header: there, NA without quotes is missing.

# The limit on a cell belongs to the module, so raising that of `csv` itself would change it for the whole process.
_SPEC: Any = find_spec("_csv")
_csv = module_from_spec(_SPEC)
_SPEC.loader.exec_module(_csv)
_csv.field_size_limit(2**31 - 1)


def split_rows(lines: Iterable[str], name: str, delimiter: str, of_words: bool, head: str = "") -> Iterator[Row]:
    """A blank line has no cells. `head` is the start of the text, which may show that it does not quote its cells.

    Between tabs, and in tables `of_words`, quotation marks that do not enclose a cell are part of it.
    """
    unread, ahead, number, width = iter(lines), deque[str](), 1, 0
    has_strays = delimiter == "\t" and bool(_STRAY_QUOTE.search(head))
    is_from_r = bool(_ALL_QUOTED.match(head))
    # R and Spark put a backslash before an inner quotation mark, where others double it.
    options = {"delimiter": delimiter, "skipinitialspace": True, "strict": True}
    dialects = [_csv.Dialect(escapechar=escape, **options) for escape in (None, "\\")]

    def lines_from(line: str) -> Iterator[str]:
        yield line
        if not (of_words and delimiter.isspace()):
            yield from ahead
            size = len(line) + sum(map(len, ahead))
            for later in islice(unread, max(_MAX_LINES_IN_ROW - len(ahead), 0)):
                ahead.append(later)
                if (size := size + len(later)) > MAX_RECORD:
                    raise too_long(f"{name}: the quoted row that starts in line {number}")
                yield later

    def unquoted(line: str, plain: list[str]) -> tuple[list[str], int]:
        if not delimiter.isspace() and line.count('"') % 2 == 0:  # Most likely a whole row, which is quicker.
            try:
                return next(_csv.reader((line,), dialects[0])), 1
            except _csv.Error:
                pass
        for dialect in dialects:
            reader = _csv.reader(lines_from(line.strip() if delimiter == " " and of_words else line), dialect)
            try:
                cells = next(reader)
            except _csv.Error:
                continue
            if delimiter == "\t" and len(plain) == width and (len(cells) != width or reader.line_num > 1):
                rows = [plain, *(later.split("\t") for later in islice(ahead, reader.line_num - 1))]
                is_plain = len(cells) != width or has_strays or all(row[0].isdigit() for row in rows)
                if is_plain and all(len(row) == width for row in rows):
                    break  # Each line is a whole row.
            return cells, reader.line_num
        if delimiter != "\t" and not of_words:
            raise ValueError(
                f"{name}: the row that starts in line {number} cannot be read. "
                "A cell that starts with a quotation mark must end with one within a million lines, "
                "and any inside it must be doubled."
            )
        return plain, 1

    while line := ahead.popleft() if ahead else next(unread, ""):
        cells, n_lines = line.split() if delimiter == " " else line.rstrip("\r\n").split(delimiter), 1
        if '"' in line and not (of_words and '"' in cells):
            cells, n_lines = unquoted(line, cells)
        if is_from_r and "NA" in cells and '"NA"' not in line:
            cells = ["" if cell == "NA" else cell for cell in cells]
        yield Row(number, [] if line.isspace() else cells)
        for _ in range(1, n_lines):
            ahead.popleft()
        number, width = number + n_lines, width if width > 1 else len(cells)
