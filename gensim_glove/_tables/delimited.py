"""Finding what separates the cells of a table in text. docs/documents.md gives the rules."""

import re
from collections import Counter
from collections.abc import Iterator

from gensim_glove._tables.cells import split_rows
from gensim_glove._tables.columns import Layout, Row
from gensim_glove._tables.sheets import FIRST_ROWS, NUMBER, Sheet, find_header, has_row_names, is_comment

DELIMITERS = "\t", "::", ",", ";", "|"
_ONE_COLUMN = "\x1f"  # As a delimiter: such a table does not say which marks it would have quoted.
_FIRST_CHARACTERS = 1 << 24
_SEP_LINE = re.compile(r'"?sep=(.)"?[\t;, ]*\s*')  # Excel's way to name the delimiter.


def read_delimited(lines: Iterator[str], name: str, layout: Layout) -> Sheet:
    head, delimiter = _head_of(lines), layout.delimiter
    if head and (declared := _SEP_LINE.fullmatch(head[0])):
        head[0], delimiter = "\n", delimiter or declared[1]
    # Prose is full of spaces, so they separate its cells only where those are quoted, as by R's write.table.
    marks = DELIMITERS + (" ",) * (layout.of_words or '" "' in "".join(head[:1]))
    delimiter = delimiter or _by_header(head, marks, name, layout) or _by_evenness(head, marks, name, layout)
    return Sheet(split_rows(head, lines, name, delimiter, layout.of_words), name, "line", layout)


def sample_rows(head: list[str], name: str, delimiter: str, of_words: bool = False) -> Iterator[Row]:
    return (row for row in split_rows(head, iter(()), name, delimiter, of_words) if any(row[1]))


def _head_of(lines: Iterator[str]) -> list[str]:
    """The first lines, up to the end of any quoted cell."""
    head, size, n_quotes = [], 0, 0
    for line in lines:
        head.append(line)
        size, n_quotes = size + len(line), n_quotes + line.count('"')
        if size > _FIRST_CHARACTERS or len(head) >= FIRST_ROWS * (1000 if n_quotes % 2 or line[0] in "#%" else 1):
            break
    return head


def _by_header(head: list[str], marks: tuple[str, ...], name: str, layout: Layout) -> str | None:
    """The delimiter under which the earliest line has the names of the columns."""
    places = {}
    for mark in marks + (":",) * layout.of_words:
        if (at := find_header(rows := list(sample_rows(head, name, mark, layout.of_words)), layout)) is not None:
            places[mark] = rows[at][0], -len(rows[at][1])
    if not places:
        return None
    number, width = places[best := min(places, key=places.__getitem__)]
    if abs(width) > 1:
        return best
    for mark in "\t;, " if head[number - 1].startswith('"') else "\t":  # R may have numbered the rows of one column.
        below = [cells for _, cells in sample_rows(head[number:], name, mark)]
        if has_row_names(1, below) and below[0][0].isdigit():
            return mark
    return _ONE_COLUMN


def _by_evenness(head: list[str], marks: tuple[str, ...], name: str, layout: Layout) -> str:
    """The first delimiter that gives most lines one width, so that a broken line is blamed and not the delimiter."""
    tables, n_even = {}, {}
    for mark in marks:
        rows = (cells for _, cells in sample_rows(head, name, mark, layout.of_words) if not is_comment(cells, "#%"))
        tables[mark] = [cells for cells in rows if len(cells) >= layout.least_width]
        n_even[mark] = max(Counter(map(len, tables[mark])).values(), default=0)
    even = [mark for mark in marks if 2 * n_even[mark] > max(n_even.values())]
    for at, mark in enumerate(even):
        rivals = even[:at] + [later for later in even[at + 1 :] if n_even[later] >= n_even[mark]]
        # A rival makes no difference where it only pads the cells, or is a decimal comma.
        texts = [cell.strip() for row in tables[mark] for cell in row if not NUMBER.fullmatch(cell)]
        if "\t" not in rivals and not any(rival in text for rival in rivals for text in texts):
            return mark
    if even and not layout.names:  # With names, the fault is that no line has them.
        raise ValueError(
            f"{name} could be split at {' or at '.join(map(repr, even))}. "
            f"Say which, as in delimiter={even[0]!r} or {layout.flag_prefix}delimiter {even[0]!r}."
        )
    return even[0] if even else " " if layout.of_words else ","
