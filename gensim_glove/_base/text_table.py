"""Plain-text tables, and users' words as they may be shown."""

import re
import unicodedata
from collections.abc import Sequence

# Controls, line breaks, marks that reorder text, and what UTF-8 or XML cannot hold. `str.isprintable` would also refuse
# the joiners that Persian and emoji are spelled with, and letters newer than Python's tables.
_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_NOT_PLAIN_IN_A_SHEET = re.compile(r'\s*["=+@-]')


def printable(word: object) -> str:
    r"""As one line that is safe for a terminal or a picture: an escape character, say, is spelled ``\x1b``."""
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], str(word))


def as_cell(text: object) -> str:
    """Printable, and with an apostrophe in front where a spreadsheet would start a formula or a quoted cell."""
    shown = printable(text)
    return f"'{shown}" if isinstance(text, str) and _NOT_PLAIN_IN_A_SHEET.match(shown) else shown


def format_table(rows: Sequence[Sequence[str]]) -> str:
    """Align `rows`: the first column to the left, the others to the right."""
    rows = [list(map(printable, row)) for row in rows]
    widths = [max(map(_width, column)) for column in zip(*rows)]
    lines = []
    for row in rows:
        gaps = [" " * (width - _width(cell)) for cell, width in zip(row, widths)]
        lines.append("  ".join([row[0] + gaps[0], *(gap + cell for gap, cell in zip(gaps[1:], row[1:]))]).rstrip())
    return "\n".join(lines)


def percent(fraction: float | None) -> str:
    return "-" if fraction is None else f"{100 * fraction:.1f}"


def _width(text: str) -> int:
    return sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in text if not unicodedata.combining(c))
