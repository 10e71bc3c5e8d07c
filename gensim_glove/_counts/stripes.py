"""The layout of counts. With P stripes, word i belongs to stripe i mod P, where it is number i // P.

A stripe is a `Rows` where counts are looked up, added or saved, and a `Blocks` where they are trained on.
"""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from gensim_glove._base.scratch import Scratch, Stored
from gensim_glove._counting import to_blocks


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

    @property
    def n_cells(self) -> int:
        return len(self.columns)

    def load(self, first: int = 0, stop: int | None = None) -> "Rows":
        starts = self.starts[first : None if stop is None else stop + 1]
        cells = slice(starts[0], starts[-1])
        return Rows(starts - starts[0], self.columns[cells], self.counts[cells])

    def kept(self, scratch: Scratch) -> "Rows":
        return Rows(self.starts, scratch.keep(self.columns[:]), scratch.keep(self.counts[:]))


@dataclass(frozen=True)
class Blocks:
    """Cells of 8 bytes. Those whose context is in stripe c lie between `starts[c]` and `starts[c + 1]`, by row."""

    cells: Stored
    starts: NDArray[np.int64]

    @classmethod
    def of(cls, rows: Rows, n_words: int, n_stripes: int) -> "Blocks":
        stripe_bits = n_stripes.bit_length() - 1
        return cls(*to_blocks(rows.starts, rows.columns[:], rows.counts[:], n_words, stripe_bits))

    @property
    def n_cells(self) -> int:
        return len(self.cells)

    def load(self, first: int = 0, stop: int | None = None) -> "Blocks":
        return Blocks(self.cells[:], self.starts)

    def kept(self, scratch: Scratch) -> "Blocks":
        return Blocks(scratch.keep(self.cells[:]), self.starts)


def compact(rows: Rows) -> Rows:
    """Copy counts out of the larger buffers in which they were summed."""
    return Rows(rows.starts, np.array(rows.columns[:]), np.array(rows.counts[:]))
