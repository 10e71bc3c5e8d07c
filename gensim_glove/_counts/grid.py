"""The counts of one call to `train`, in the form that its kernel reads."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gensim_glove._counting import BatchBuilder, to_blocks
from gensim_glove._counts.stripes import Blocks, Rows, Stripe


@dataclass(frozen=True)
class Shape:
    n_words: int
    n_stripes: int
    is_batched: bool = False  # Cells are sorted by context into batches, and not kept in the order of their rows.
    is_tied: bool = False  # A word is its own context, so of two mirrored cells only that of the later word is kept.
    n_neighbours: int = 0  # So many of the first words also have cells as left and right neighbours.
    is_backwards: bool = False  # A block of single cells goes from rare words to frequent ones.
    order_size: int = 0  # So many of the first coordinates of a tied vector are trained by its neighbours alone.

    @property
    def stripe_bits(self) -> int:
        return self.n_stripes.bit_length() - 1

    @property
    def word_height(self) -> int:
        return -(-self.n_words // self.n_stripes)

    @property
    def neighbour_height(self) -> int:
        return -(-self.n_neighbours // self.n_stripes)

    def blocks_of(self, stripe: int, rows: Rows) -> Blocks:
        if not self.is_batched:
            sparse = rows.starts, rows.columns[:], rows.counts[:]
            return Blocks(*to_blocks(*sparse, self.n_words, self.stripe_bits, self.is_backwards), rows.n_cells)
        builder = BatchBuilder(self.n_words, self.n_neighbours, self.n_stripes)
        builder.add_rows(rows.starts, rows.columns[:], rows.counts[:], 0, stripe, self.is_tied)
        if self.n_neighbours and (beside := rows.neighbours) is not None:
            builder.add_rows(beside.starts, beside.columns[:], beside.counts[:], self.n_words, stripe, False)
        return Blocks(*builder.finish(), rows.n_cells)


@dataclass(frozen=True)
class Grid:
    shape: Shape
    stripes: list[Stripe]
    words: NDArray[np.intp] | None = None  # The model's index of each word, ascending; None if the grid has them all.
    text_size: float | None = None  # The tokens that were counted; None for a user's matrix.
    text_share: float = 1.0  # Their part of all the text behind the vocabulary.

    @property
    def n_cells(self) -> int:
        """Of the whole matrix, without neighbours."""
        return sum(stripe.n_cells for stripe in self.stripes)
