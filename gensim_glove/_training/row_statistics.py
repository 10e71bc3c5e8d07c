"""What per-row AdaGrad takes from the counts before it trains: whom to draw, and where biases start."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gensim_glove._kernel import TALLY_BATCHES, list_draws
from gensim_glove._settings import Settings
from gensim_glove._training.objective import Objective
from gensim_glove._training.plan import Grid
from gensim_glove._training.schedule import list_tasks
from gensim_glove._training.slabs import allocate_slabs
from gensim_glove._training.trainer import Job, Trainer


@dataclass(frozen=True)
class RowStatistics:
    """The first axis of each array is the slab. Those with a value for each of its rows have that as their second."""

    draws: list[NDArray[np.uint16]]  # of the slab's rows as words, and as contexts
    word_shares: NDArray[np.float64]  # The slab's part of all draws of a word.
    context_masses: NDArray[np.float64]  # Draws of its contexts, if `zero_pairs` is 1.
    centre_shares: NDArray[np.float32]  # Each row's part in the mean vector.
    start_biases: NDArray[np.float64]  # NaN for a row without cells.
    total_counts: NDArray[np.float64]  # Of a word's row of the matrix, in which its pair with itself counts twice.
    mean_weight: float  # Of a cell.

    @classmethod
    def of(cls, grid: Grid, settings: Settings, trainer: Trainer) -> "RowStatistics":
        shape, sized = grid.plan.shape, grid.plan.sized
        total_counts, n_cells, weights, weighted_targets = _tally(grid, settings, trainer)
        is_word = np.zeros(n_cells.shape, bool)
        is_word[: shape.n_stripes, : shape.word_height] = True
        degrees = np.where(is_word, n_cells, 0)

        as_word = _masses(degrees, shape.n_words, sized.draw_exponent)
        as_context = _masses(np.where(is_word, 0, n_cells), shape.n_words, sized.draw_exponent)
        as_context += as_word / 2 * shape.is_tied  # Each of its cells has counted twice.
        n_draws = as_context.sum() * as_word.sum() / degrees.sum()
        as_word /= as_word.sum() or 1
        as_context *= n_draws / (as_context.sum() or 1)

        drawn = settings.zero_pairs * settings.zero_weight * (as_context + n_draws * as_word)
        totals = np.where(weights > 0, weights + drawn, np.nan)
        mean_targets = (weighted_targets + drawn * math.log(settings.zero_count)) / totals
        # Each bias of a pair takes half of the overall mean.
        word_mean = np.nansum((mean_targets * totals)[is_word]) / (np.nansum(totals[is_word]) or 1)

        centre = degrees**sized.centre_exponent
        draws = trainer.threads.each(
            lambda *masses: np.stack([list_draws(each) for each in masses]), as_word, as_context
        )
        shares = (centre / centre.sum()).astype(np.float32)
        masses, biases = (as_word.sum(axis=1), as_context.sum(axis=1)), mean_targets - word_mean / 2
        return cls(
            list(draws), *masses, shares, biases, total_counts[:, : shape.word_height], weights.sum() / n_cells.sum()
        )

    def pairs_to_draw(self, tasks: NDArray[np.void], zero_pairs: float) -> NDArray[np.float64]:
        return zero_pairs * self.word_shares[tasks["word_slab"]] * self.context_masses[tasks["context_slab"]]


def _masses(degrees: NDArray[np.float64], n_words: int, exponent: float) -> NDArray[np.float64]:
    """As many draws as cells, spread more evenly, less the share of them that would hit a cell."""
    flattened = degrees**exponent
    return flattened * (degrees.sum() / (flattened.sum() or 1)) * np.maximum(1 - degrees / max(n_words - 1, 1), 0)


def _tally(grid: Grid, settings: Settings, trainer: Trainer) -> NDArray[Any]:
    """An epoch on slabs without vectors, which sums each row's cells: see tally_batches."""
    shape = grid.plan.shape
    objective = Objective.of(settings, grid.plan).changed(pass_kind=TALLY_BATCHES, vector_size=0)
    job = Job(grid.stripes, list_tasks(shape, [0]), objective)
    held, _ = trainer.run(allocate_slabs(shape, [0, 4, None, None]), job, lambda share: None, overwrite=True)
    return np.moveaxis(np.array([slab.scalars for slab in trainer.fetch(held)], np.float64), 2, 0)
