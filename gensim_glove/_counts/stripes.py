"""The layout of counts. With P stripes, word i belongs to stripe i mod P, where it is number i // P.

A stripe is a `Rows` where counts are looked up, added or saved, and a `Blocks` where they are trained on.
"""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from gensim_glove._base.scratch import Scratch, Stored

Triples = tuple[NDArray[Any], NDArray[Any], NDArray[Any]]  # Rows, columns and counts.


class Stripe(Protocol):
    """A `Rows` or a `Blocks`, here or on a worker of a cluster."""

    @property
    def n_cells(self) -> int: ...

    def load(self, first: int = 0, stop: int | None = None) -> Any:
        """Bring it into memory. A range of rows may be given for a `Rows`."""


@dataclass(frozen=True)
class Rows:
    """Compressed sparse rows: int32 vocabulary indices, ascending within a row, and float64 counts."""

    starts: NDArray[np.int64]
    columns: Stored
    counts: Stored
    # How often word j stood directly left (column 2 j) or right (2 j + 1) of the row's word, for the first few j.
    neighbours: "Rows | None" = None

    @property
    def n_cells(self) -> int:
        return len(self.columns)

    def load(self, first: int = 0, stop: int | None = None) -> "Rows":
        starts = self.starts[first : None if stop is None else stop + 1]
        cells = slice(starts[0], starts[-1])
        neighbours = self.neighbours and self.neighbours.load(first, stop)
        return Rows(starts - starts[0], self.columns[cells], self.counts[cells], neighbours)

    def kept(self, scratch: Scratch) -> "Rows":
        neighbours = self.neighbours and self.neighbours.kept(scratch)
        return Rows(self.starts, scratch.keep(self.columns[:]), scratch.keep(self.counts[:]), neighbours)


@dataclass(frozen=True)
class Blocks:
    """Cells, or batches of them. Those whose context is in stripe c lie between `starts[c]` and `starts[c + 1]`."""

    cells: Stored
    starts: NDArray[np.int64]
    n_cells: int  # of the rows that they stand for

    def load(self, first: int = 0, stop: int | None = None) -> "Blocks":
        return Blocks(self.cells[:], self.starts, self.n_cells)

    def kept(self, scratch: Scratch) -> "Blocks":
        return Blocks(scratch.keep(self.cells[:]), self.starts, self.n_cells)
