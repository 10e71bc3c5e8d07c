"""Finding a column among those of a table."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

Column = str | int
_NAMES_SHOWN = 50


class Row(NamedTuple):
    number: int  # Of its first line or, where a table has no lines, its place.
    cells: list[Any]


def numbers_the_columns(cells: Sequence[str], below: Sequence[str]) -> bool:
    """Whether a row is pandas' header 0,1,2 or R's V1,V2,V3. Above whole numbers, 0,1,2 is data."""
    names = list(cells[1:] if cells[0] == "" else cells)
    if counts_up(names, 0):
        return cells[0] == "" or not all(cell.strip().isdigit() for cell in below)
    return counts_up(names, 1, "V") or counts_up(names, 1, "X")


def counts_up(names: list[str], first: int, letter: str = "") -> bool:
    return names == [f"{letter}{first + n}" for n in range(len(names))]


def position_of(column: Column, names: Sequence[Any], table: str) -> int:
    """A name may differ in case, unless the table has it as it is."""
    positions = [at for at, name in enumerate(names) if name == column]
    if not positions and isinstance(column, str):
        positions = [at for at, name in enumerate(names) if str(name).casefold() == column.casefold()]
    if not positions:
        raise missing_column(column, names, table)
    if len(positions) > 1:
        raise ValueError(f"{table} has {len(positions)} columns called {column!r}. Rename all but one.")
    return positions[0]


def missing_column(column: Column, names: Iterable[Any], table: str, cure: str = "") -> ValueError:
    shown = [repr(name[:40] if isinstance(name, str) else name) for name in names]
    listed = ", ".join(shown[:_NAMES_SHOWN]) + ", ..." * (len(shown) > _NAMES_SHOWN)
    return ValueError(f"{table} has no column {column!r}. Choose one of its columns: {listed}. {cure}".rstrip())
