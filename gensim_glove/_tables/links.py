"""Rows with two names and perhaps an amount: the edges of a graph, or users' ratings of items."""

import math
import os
import re
from array import array
from collections.abc import Hashable, Iterable, Iterator
from typing import Any

import numpy as np
from scipy import sparse

from gensim_glove._base.files import Stream
from gensim_glove._base.listing import list_files, require_existing
from gensim_glove._base.plain_keys import plain_key
from gensim_glove._base.streams import Pipe, streams_in
from gensim_glove._tables.columns import Entry
from gensim_glove._tables.kinds import is_readme
from gensim_glove._tables.values import is_missing

_DECIMAL_COMMA = re.compile(r"\d+,(\d\d?|\d{4,})|(0|\d{4,}),\d{3}")  # Not 1,234, which may be a thousand and more.
_WHOLE_WITH_POINT = re.compile(r"(-?\d+)\.0+")


class Numbering(dict[Hashable, int]):
    """Numbers ids in the order in which they come."""

    def __missing__(self, name: Hashable) -> int:
        if is_missing(name) or isinstance(name, str) and not name:
            raise KeyError(name)
        return self.setdefault(name, len(self))

    def add(self, names: Iterable[Hashable]) -> None:
        for name in names:
            self.setdefault(name, len(self))

    def ids(self, table: str) -> list[Hashable]:
        for name in self:
            if isinstance(name, str) and (whole := _WHOLE_WITH_POINT.fullmatch(name)) and whole[1] in self:
                raise ValueError(
                    f"{table} has both the ids {whole[1]} and {name}, as when pandas has made floats of a column with "
                    "gaps. Write all ids alike, as with astype('Int64')."
                )
        return list(map(plain_key, self))


def link_matrix(entries: Iterable[Entry], firsts: Numbering, seconds: Numbering, amount: str) -> sparse.csr_matrix:
    """Each entry has two cells or three, and `amount` is what errors call the third. Those of one pair are added."""
    rows, columns, amounts = array("i"), array("i"), array("d")
    decimal_marks: dict[str, str] = {}  # Once a table has shown its own, the other mark would separate thousands.
    for place, number, cells in entries:
        try:
            rows.append(firsts[cells[0]])
            columns.append(seconds[cells[1]])
        except (KeyError, TypeError):
            cause = f"{place} {number} lacks one of its two names, in {cells[:2]!r:.60}"
            raise ValueError(f"{cause}. Make each a string or a number, or delete the row.") from None
        amounts.append(_amount_in(cells[2], place, decimal_marks) if len(cells) > 2 else 1)
        if not 0 <= amounts[-1] < math.inf:
            raise ValueError(
                f"{place} {number} has the {amount} {plain_key(cells[2])!r:.60}, but it must be a finite number, not "
                f"negative, with one kind of decimal mark and none between thousands. Mend it, or pass {amount}=None."
            )
    return sparse.csr_matrix((np.asarray(amounts), (rows, columns)), (len(firsts), len(seconds)))


def is_file(table: Any) -> bool:
    return isinstance(table, str | os.PathLike | Pipe)


def name_of(table: Any) -> str:
    return (table.name if isinstance(table, Pipe) else str(table)) if is_file(table) else "The input"


def streams_of(path: Any) -> Iterator[Stream]:
    """The file, or those of a folder or an archive but for a README or licence."""
    require_existing([path])
    streams = (stream for file in list_files([path]) for stream in streams_in(file))
    return (stream for stream in streams if stream.name == str(path) or not is_readme(stream.name))


def as_array(matrix: Any) -> np.ndarray:
    """A frame with nullable types gives an array of objects, so those are typed anew."""
    if (cells := np.asarray(matrix)).dtype != object:
        return cells
    return np.array([math.nan if is_missing(cell) else cell for cell in cells.flat]).reshape(cells.shape)


def checked_cells(matrix: Any, cure: str) -> sparse.csr_matrix:
    """A float64 copy of a matrix, sparse or dense, that stores only what is not zero."""
    matrix = matrix if sparse.issparse(matrix) else as_array(matrix)
    if matrix.dtype.kind not in "biuf":
        raise TypeError(f"The matrix must hold real numbers, not {matrix.dtype}.")
    cells = sparse.coo_matrix(matrix)
    if (bad := np.flatnonzero(~np.isfinite(cells.data) | (cells.data < 0))).size:
        place = f"Row {cells.row[bad[0]]}, column {cells.col[bad[0]]}"
        raise ValueError(f"{place} holds {cells.data[bad[0]]}, but values must be finite and not negative. {cure}")
    checked = sparse.csr_matrix((cells.data.astype(np.float64), (cells.row, cells.col)), cells.shape)
    checked.eliminate_zeros()
    return checked


def _amount_in(cell: Any, place: str, decimal_marks: dict[str, str]) -> float:
    """NaN if it is no number."""
    if isinstance(cell, str):
        if place not in decimal_marks and ("." in cell or _DECIMAL_COMMA.fullmatch(cell)):
            decimal_marks[place] = "." if "." in cell else ","
        if decimal_marks.get(place) == ",":
            cell = cell.replace(".", "?").replace(",", ".")
    try:
        return float(cell)
    except (TypeError, ValueError, OverflowError):
        return math.nan
