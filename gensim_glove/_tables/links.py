"""Tables with two names and perhaps an amount in each row: the edges of a graph, or users' ratings of items."""

import math
import os
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, count, islice
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from gensim_glove._base.listing import list_files, require_existing
from gensim_glove._base.plain_keys import plain_key
from gensim_glove._base.streams import Pipe, streams_in
from gensim_glove._tables.columns import Column, position_of
from gensim_glove._tables.delimited import IsHeader, Sheet, heads_numbers
from gensim_glove._tables.tables import Choose, read_chosen, read_chosen_in_memory
from gensim_glove._tables.values import is_frame

NumberedRows = Iterable[tuple[int, Sequence[Any]]]

_ROWS_AT_ONCE = 1 << 9  # More would outlive a garbage collection, which makes later ones slow.
_DECIMAL_COMMA = re.compile(r"\d+,(\d\d?|\d{4,})|(0|\d{4,}),\d{3}")  # Not 1,234, which may be a thousand and more.
_NO_NUMBERS = "nan", "na", "inf", "infinity", ""


class Names:
    """Numbers names in the order in which they come."""

    def __init__(self, known: Iterable[Hashable] = ()) -> None:
        self.numbers: dict[Hashable, int] = defaultdict(count().__next__)
        self.number(list(known))

    def number(self, names: Sequence[Hashable]) -> NDArray[np.int32]:
        return np.fromiter(map(self.numbers.__getitem__, names), np.int32, len(names))

    def keys(self) -> list[Hashable]:
        return list(map(plain_key, self.numbers))


class Links:
    """Gathers rows into a sparse matrix. `amount` is what errors call the third cell."""

    def __init__(self, firsts: Names, seconds: Names, amount: str) -> None:
        self._firsts, self._seconds, self._amount = firsts, seconds, amount
        self._decimal_mark = ""
        self._parts: list[tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.float64]]] = []

    def add(self, rows: NumberedRows, place: str) -> None:
        """Each row has two cells or three. `place` and a row's number name it."""
        unread, self._decimal_mark = iter(rows), ""
        while some := list(islice(unread, _ROWS_AT_ONCE)):
            cells = list(map(itemgetter(1), some))
            mark = self._decimal_mark
            try:
                self._parts.append(self._converted(cells))
            except (TypeError, ValueError, LookupError, OverflowError):
                self._decimal_mark = mark
                for number, row in some:
                    self._check(row, f"{place} {number}")
                raise

    def add_table(
        self, table: Any, columns: Sequence[Column], choose: Choose, encoding: str, is_header: IsHeader
    ) -> None:
        """From files, a frame or rows. `columns` are those that are known to be there, and tell the header."""
        if not is_file(table):
            self.add(_rows_in_memory(table, choose), "Row")
            return
        require_existing([table])
        open_sheet = partial(Sheet, columns=columns, of_words=True, is_header=is_header)
        for stream in chain.from_iterable(map(streams_in, list_files([table]))):
            unit = "row" if stream.suffix == ".parquet" else "line"
            self.add(read_chosen(stream, choose, encoding, open_sheet), f"{stream.name}: {unit}")

    def matrix(self) -> sparse.csr_matrix:
        """Amounts of the same pair are added."""
        shape = len(self._firsts.numbers), len(self._seconds.numbers)
        if not self._parts:
            return sparse.csr_matrix(shape)
        rows, columns, amounts = map(np.concatenate, zip(*self._parts))
        self._parts.clear()
        return sparse.csr_matrix((amounts, (rows, columns)), shape)

    def _converted(self, cells: list[Sequence[Any]]) -> tuple[Any, Any, Any]:
        """Quickly. If it fails, `_check` finds out why."""
        widths = set(map(len, cells))
        if not widths <= {2, 3} or any(issubclass(kind, str | bytes) for kind in set(map(type, cells))):
            raise ValueError
        amounts = np.ones(len(cells))
        if widths != {2}:
            amounts = np.array([self._amount_in(row) for row in cells])
        firsts, seconds = (list(map(itemgetter(side), cells)) for side in (0, 1))
        if not (np.isfinite(amounts) & (amounts >= 0)).all() or _has_missing(firsts + seconds):
            raise ValueError
        if self._firsts is not self._seconds:
            return self._firsts.number(firsts), self._seconds.number(seconds), amounts
        both = self._firsts.number(list(chain.from_iterable(zip(firsts, seconds))))
        return both[::2], both[1::2], amounts

    def _amount_in(self, row: Sequence[Any]) -> float:
        """Once a table has shown its decimal mark, the other mark would separate thousands."""
        if not isinstance(cell := row[2] if len(row) == 3 else 1.0, str):
            return float(cell)
        if not self._decimal_mark:
            self._decimal_mark = "." if "." in cell else "," if _DECIMAL_COMMA.fullmatch(cell) else ""
        return float(cell.replace(".", "?").replace(",", ".") if self._decimal_mark == "," else cell)

    def _check(self, row: Any, place: str) -> None:
        if isinstance(row, str | bytes | Mapping) or not hasattr(row, "__getitem__") or len(row) not in (2, 3):
            cure = f"Give two names, and perhaps a {self._amount}."
            raise ValueError(f"{place} is {row!r:.60}, which is no pair or triple. {cure}") from None
        for name in row[0], row[1]:
            if not isinstance(name, Hashable):
                raise TypeError(f"{place} has {name!r:.60} for a name. Make it a string, number or tuple.") from None
            if _has_missing([name]):
                raise ValueError(f"{place} lacks one of its two names. Fill it in, or delete the row.") from None
        try:
            amount = self._amount_in(row)
        except (TypeError, ValueError, OverflowError):
            amount = math.nan
        if not 0 <= amount < math.inf:
            rule = "must be a finite number, not negative, with one kind of decimal mark and none between thousands"
            raise ValueError(f"{place} has the {self._amount} {plain_key(row[2])!r:.60}, but it {rule}.") from None


def heads_amounts(cells: list[str], below: list[list[str]]) -> bool:
    """A first row whose amount is missing must be refused, and not pass for a header."""
    return heads_numbers(cells, below) and not (len(cells) == 3 and cells[2].strip("+- ").casefold() in _NO_NUMBERS)


def is_file(table: Any) -> bool:
    return isinstance(table, str | os.PathLike | Pipe)


def checked_cells(matrix: Any, cure: str) -> sparse.coo_matrix:
    """A matrix, sparse or dense, in float64."""
    cells = sparse.coo_matrix(matrix)
    if cells.dtype.kind not in "biuf":
        raise TypeError(f"The matrix must hold real numbers, not {cells.dtype}.")
    if (bad := np.flatnonzero(~np.isfinite(cells.data) | (cells.data < 0))).size:
        raise ValueError(
            f"Row {cells.row[bad[0]]}, column {cells.col[bad[0]]} holds {cells.data[bad[0]]}, but values must be "
            f"finite and not negative. {cure}"
        )
    return sparse.coo_matrix((cells.data.astype(np.float64), (cells.row, cells.col)), cells.shape)


def _has_missing(names: list[Any]) -> bool:
    kinds = set(map(type, names))
    if any(kind.__name__ in ("NoneType", "NAType", "NaTType") for kind in kinds):  # pandas need not be installed.
        return True
    if any(issubclass(kind, float | np.floating) for kind in kinds) and any(name != name for name in names):
        return True
    return any(issubclass(kind, str) for kind in kinds) and "" in set(names)


def _rows_in_memory(table: Any, choose: Choose) -> Iterator[tuple[int, Sequence[Any]]]:
    if is_frame(table):
        return read_chosen_in_memory(table, choose)
    rows = map(np.ndarray.tolist, table) if isinstance(table, np.ndarray) else iter(table)
    if (first := next(rows, None)) is None:
        return iter(())
    if isinstance(first, Mapping):
        return read_chosen_in_memory(chain([first], rows), choose)
    names = getattr(first, "_fields", range(len(first)))
    pick = itemgetter(*(position_of(column, names, "The table") for column in choose(names)))
    return ((number, _picked(pick, row, number, len(names))) for number, row in enumerate(chain([first], rows)))


def _picked(pick: Callable[[Any], Sequence[Any]], row: Sequence[Any], number: int, width: int) -> Sequence[Any]:
    if isinstance(row, str | bytes):
        raise TypeError(f"Row {number} is the text {row!r:.60}. Split it into cells, or pass the name of its file.")
    if len(row) != width:
        raise ValueError(f"Row {number} has {len(row)} cells, but the first has {width}. Mend it.")
    return pick(row)
