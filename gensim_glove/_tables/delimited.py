"""Finding what separates the cells of a table in text. docs/documents.md gives the rules."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial

from gensim_glove._base.files import format_suffix
from gensim_glove._tables.cells import split_rows
from gensim_glove._tables.columns import Layout, Row
from gensim_glove._tables.sheets import FIRST_ROWS, NUMBER, Sheet, find_header, is_comment

Sample = Callable[[str], Iterator[Row]]  # The first rows, as a delimiter splits them.

_DELIMITERS = "\t", "::", ",", ";", "|"
_ONE_COLUMN = "\x1f"  # A delimiter that no text has, so that a lone column's cells may hold commas without quotes.
_FIRST_CHARACTERS = 1 << 24
_SEP_LINE = re.compile(r'"?sep=(.)"?[\t;, ]*\s*')  # Excel's way to name the delimiter.


def read_delimited(lines: Iterator[str], name: str, layout: Layout) -> Sheet:
    head, delimiter = _head_of(lines), layout.delimiter
    if head and (declared := _SEP_LINE.fullmatch(head[0])):
        head[0], delimiter = "\n", delimiter or declared[1]
    if not delimiter:
        marks = _DELIMITERS + (" ",) * layout.of_words
        sample = partial(split_rows, head, iter(()), name, of_words=layout.of_words)
        delimiter = _by_header(sample, marks, name, layout) or _by_evenness(sample, marks, name, layout)
    return Sheet(split_rows(head, lines, name, delimiter, layout.of_words), name, "line", layout, len(head))


def _head_of(lines: Iterator[str]) -> list[str]:
    """The first lines, up to the end of any quoted cell or comments."""
    head, size, n_quotes = [], 0, 0
    for line in lines:
        head.append(line)
        size, n_quotes = size + len(line), n_quotes + line.count('"')
        if size > _FIRST_CHARACTERS or len(head) >= FIRST_ROWS * (1000 if n_quotes % 2 or line[0] in "#%" else 1):
            break
    return head


def _by_header(sample: Sample, marks: tuple[str, ...], name: str, layout: Layout) -> str | None:
    """The delimiter under which the earliest line has the names of the columns."""
    headers = {mark: header for mark in marks if (header := find_header(list(sample(mark)), layout))}
    if not headers:
        return None
    best = min(headers, key=lambda mark: (headers[mark][0], -len(headers[mark][1])))
    return best if len(headers[best][1]) > 1 else "\t" if format_suffix(name) == ".tsv" else _ONE_COLUMN


def _by_evenness(sample: Sample, marks: tuple[str, ...], name: str, layout: Layout) -> str:
    """The first delimiter that gives most lines one width, so that a broken line is blamed and not the delimiter."""
    tables, n_even = {}, {}
    for mark in marks:
        tables[mark] = [row for _, row in sample(mark) if len(row) >= layout.least_width and not is_comment(row, "#%")]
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
