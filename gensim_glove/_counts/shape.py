"""How the counts among some words are laid out: in how many stripes and, for training, in which kind of block."""

import math
from dataclasses import dataclass

from gensim_glove._counting import BatchBuilder, to_blocks
from gensim_glove._counts.stripes import Blocks, Rows, Triples

N_NEIGHBOURS = 4096  # So many first words of a vocabulary are contexts as left and right neighbours too.
_MAX_WORDS = 100_000_000  # Keeps the numbers within a stripe to 16 bits.
# More stripes give more parallel work and better use of the cache, but shorter runs of one word's cells.
_STRIPE_DIVISOR = 6


def count_stripes(n_words: int) -> int:
    if n_words > _MAX_WORDS:
        raise ValueError(f"The vocabulary has {n_words:,} words; the limit is {_MAX_WORDS:,}. Raise min_count.")
    return 1 << (math.isqrt(n_words) // _STRIPE_DIVISOR).bit_length()


@dataclass(frozen=True)
class Shape:
    n_words: int
    n_stripes: int
    is_batched: bool = False  # Cells are sorted by context into batches, and not kept in the order of their rows.
    is_tied: bool = False  # A word is its own context, so of two mirrored cells only that of the later word is kept.
    n_neighbours: int = 0  # So many of the first words also have cells as left and right neighbours.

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
            return Blocks(*to_blocks(*sparse, self.n_words, self.stripe_bits), rows.n_cells)
        builder = self._builder()
        builder.add_rows(rows.starts, rows.columns[:], rows.counts[:], 0, stripe, self.is_tied)
        if self.n_neighbours and (beside := rows.neighbours) is not None:
            builder.add_rows(beside.starts, beside.columns[:], beside.counts[:], self.n_words, stripe, False)
        return Blocks(*builder.finish(), rows.n_cells)

    def cells_in(self, stripe: int, batches: Blocks) -> Triples:
        """Column `n_words` + 2 j is word j as a left neighbour, and the next column as a right one."""
        rows, columns, counts = self._builder().unpack(batches.cells[:], batches.starts)
        return rows * self.n_stripes + stripe, columns, counts

    def _builder(self) -> BatchBuilder:
        return BatchBuilder(self.n_words, self.n_neighbours, self.n_stripes)
