"""Finding a column among those of a table, and the text in a cell."""

from collections.abc import Iterable, Sequence
from numbers import Number
from typing import Any

Column = str | int
_NAMES_SHOWN = 50


def position_of(column: Column, names: Sequence[Any], table: str) -> int:
    positions = [at for at, name in enumerate(names) if name == column]
    if not positions:
        raise missing_column(column, names, table)
    if len(positions) > 1:
        raise ValueError(f"{table} has {len(positions)} columns called {column!r}. Rename all but one.")
    return positions[0]


def missing_column(column: Column, names: Iterable[Any], table: str, cure: str = "") -> ValueError:
    shown = [repr(name[:40] if isinstance(name, str) else name) for name in names]
    listed = ", ".join(shown[:_NAMES_SHOWN]) + ", ..." * (len(shown) > _NAMES_SHOWN)
    return ValueError(f"{table} has no column {column!r}. Choose one of its columns: {listed}. {cure}".rstrip())


def text_in(cell: Any, place: str, number: int) -> str:
    """Missing values are empty. A cell such as 1984 may have been taken for a number."""
    if isinstance(cell, str):
        return cell
    if cell is None or type(cell).__name__ in ("NAType", "NaTType"):  # pandas need not be installed.
        return ""
    if isinstance(cell, Number):
        return str(cell) if cell == cell else ""
    if isinstance(cell, bytes):
        try:
            return cell.decode()
        except UnicodeError:
            raise ValueError(f"{place} {number} holds bytes that are not UTF-8. Decode them first.") from None
    raise TypeError(
        f"{place} {number} holds a {type(cell).__name__} where text should be: {cell!r:.60}. "
        "Choose a column of strings. Lists of tokens are a corpus as they are."
    )
