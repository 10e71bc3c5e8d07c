"""What a caller wants of a table, and finding those columns among the table's own."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from gensim_glove._base.files import DEFAULT_ENCODING

Column = str | int
Row = tuple[int, list[str]]  # With the number of its first line.
# What errors call a place, such as "a.csv: line"; the number of a row there; and its cells.
# A named tuple would take a tenth of the time that a short row does.
Entry = tuple[str, int, list[Any]]


class MissingColumn(ValueError):
    """The table can be read, but lacks a column that was asked for."""


@dataclass
class Layout:
    """The columns to read, and what the user has said of the file. A subclass knows which columns are usual."""

    columns: Sequence[Column]
    encoding: str = DEFAULT_ENCODING
    delimiter: str | None = None
    header: bool | None = None

    of_words = False  # Whether cells are single words or numbers, so that spaces may separate them.
    least_width = 2  # Of a table whose delimiter has to be found.
    flag_prefix = "--"
    cure_for_uneven = (
        "Mend the line, quote a cell that holds the delimiter, or pass delimiter=. In R, write no row.names."
    )

    def __post_init__(self) -> None:
        if self.delimiter is not None and not (isinstance(self.delimiter, str) and self.delimiter.strip('"\r\n')):
            raise ValueError(f"delimiter must be what separates the cells, such as ';', not {self.delimiter!r}.")
        if not isinstance(self.header, bool | None) or self.header is False and self.names:
            raise ValueError(f"header must be True, None or, with columns by number, False, not {self.header!r}.")

    @property
    def names(self) -> list[str]:
        return [column for column in self.columns if isinstance(column, str)]

    def is_header(self, cells: list[str]) -> bool:
        if self.names:
            return set(map(folded, self.names)) <= set(map(folded, cells))
        return self.header is not False and self.has_usual_names(cells)

    def header_in_doubt(self, place: str) -> ValueError:
        flags = f"{self.flag_prefix}header or --no-{self.flag_prefix[2:]}header"
        return ValueError(f"{place} could be a header or a row. Say which with header=True or False, or {flags}.")

    def has_usual_names(self, cells: list[str]) -> bool:
        return False

    def upper_rows(self, top: list[Row]) -> Iterable[Row]:
        """Those of a table's first rows that may be its header."""
        return top

    def choose(self, headings: Sequence[Column], table: str) -> Sequence[Column]:
        """The columns to read, given the table's headings or, if it has none, the numbers of its columns."""
        return self.columns

    def positions(self, headings: Sequence[Column], table: str) -> list[int]:
        return [position_of(column, headings, table) for column in self.choose(headings, table)]


def position_of(column: Column, headings: Sequence[Any], table: str, cure: str = "") -> int:
    """A name may differ in case, unless the table has it as it is. A number counts from 0, unless headings do."""
    positions = [at for at, heading in enumerate(headings) if heading == column]
    if not positions and isinstance(column, str):
        positions = [at for at, heading in enumerate(headings) if folded(heading) == folded(column)]
    elif not positions and column in range(len(headings)) and all(isinstance(each, str) for each in headings):
        positions = [int(column)]
    if not positions:
        listed = ", ".join(map(repr, headings))
        raise MissingColumn(f"{table} has no column {column!r}. Choose one of {listed:.1000}. {cure}".rstrip())
    if len(positions) > 1:
        raise ValueError(f"{table} has {len(positions)} columns called {column!r}. Rename all but one.")
    return positions[0]


def folded(heading: Any) -> str:
    """NumPy and SNAP write their headers as comments."""
    return str(heading).lstrip("#% ").strip().casefold()


def counts_up(names: list[str], first: int, letter: str = "") -> bool:
    return names == [f"{letter}{first + n}" for n in range(len(names))]
