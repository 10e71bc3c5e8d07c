"""A new model's first vectors, computed from the counts. docs/method.md gives the method."""

import math
from dataclasses import dataclass
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from gensim_glove._base.arrays import Floats
from gensim_glove._base.threads import one_blas_thread
from gensim_glove._kernel import MULTIPLY_BATCHES
from gensim_glove._settings import Settings
from gensim_glove._training.objective import Objective
from gensim_glove._training.plan import Grid
from gensim_glove._training.row_statistics import RowStatistics
from gensim_glove._training.schedule import list_tasks
from gensim_glove._training.slabs import BIAS, Slab, aligned_zeros, padded
from gensim_glove._training.trainer import Job, Trainer

_LEADING_SHARE = 0.7  # The eigenvectors are found among the first words, which have this much of all counts.
_CELLS_FOR_ALL = 12_000_000  # Up to this many, all words lead. Beyond, their share falls by the power below.
_FALL = 1.86
_SPARE_DIRECTIONS = 8
# Each step but the last works among so many of the leading words. The first few need only the broad picture.
_STEP_SHARES = 0.25, 0.25, 0.5, 1, 1
_LENGTH = 1.8  # Below that of a trained vector, so that training can still reshape it.
_NOTHING = 1e-5  # Of the largest squared length, what is left of a direction that the matrix lacks.


def compute_start(grid: Grid, statistics: RowStatistics, settings: Settings, trainer: Trainer) -> list[Floats]:
    """The vectors of each slab's words, with their mean at zero, where training then holds it."""
    shape, total_counts, each = grid.plan.shape, statistics.total_counts, trainer.threads.each
    heights = _count_leading_rows(total_counts, grid.n_cells)
    scales = math.sqrt(total_counts.sum()) / np.where(total_counts > 0, total_counts, np.inf)
    matrix = _Matrix(grid, scales, settings, trainer)
    width = padded(settings.vector_size + _SPARE_DIRECTIONS)

    def gram(left: list[Floats], right: list[Floats]) -> NDArray[np.float64]:
        return np.sum(each(lambda a, b: a.T @ b[: len(a)], left, right), axis=0, dtype=np.float64)

    def draw(slab: int) -> Floats:
        """The same for every seed, so that seeds differ by their training alone."""
        return np.random.default_rng(slab).standard_normal((heights[0], width), np.float32)

    with one_blas_thread():
        basis = each(draw, range(shape.n_stripes))
        for height in heights:
            image = matrix.times(basis, height)
            basis = each(np.matmul, image, repeat(_orthonormalising(gram(image, image))))
        image = matrix.times(basis, shape.word_height)
        mixture = _leading(gram(basis, image), settings.vector_size, grid.plan.order_size)
        start = each(_mixed_to_one_length, image, repeat(mixture))
        mean = np.sum(each(np.matmul, statistics.centre_shares[:, : shape.word_height], start), axis=0)
    mean[: grid.plan.order_size] = 0
    # Words without cells keep their random vectors, or they would all be alike.
    has_cells = ~np.isnan(statistics.start_biases[:, : shape.word_height, None])
    return each(lambda vectors, where: np.subtract(vectors, mean, vectors, where=where), start, has_cells)


def _count_leading_rows(total_counts: NDArray[np.float64], n_cells: int) -> list[int]:
    """Of a slab, for each step but the last."""
    running = np.cumsum(total_counts.sum(axis=0))
    by_counts = int(np.searchsorted(running, _LEADING_SHARE * running[-1])) + 1
    leading = max(by_counts, len(running) * (_CELLS_FOR_ALL / n_cells) ** _FALL)
    return [min(math.ceil(share * leading), len(running)) for share in _STEP_SHARES]


@dataclass(frozen=True)
class _Matrix:
    """ln(1 + count x the scales of its two words)."""

    grid: Grid
    scales: NDArray[np.float64]
    settings: Settings
    trainer: Trainer

    def times(self, factors: list[Floats], height: int) -> list[Floats]:
        """For each slab, so many first rows of the product with `factors`, which may have fewer."""
        (reach, size), plan = factors[0].shape, self.grid.plan
        sums, aligned_factors, scalars = (
            aligned_zeros(len(factors), *shape) for shape in [(height, size), (reach, size), (height, 4)]
        )
        scalars[:, :, BIAS] = self.scales[:, :height]
        self.trainer.threads.each(np.copyto, aligned_factors, factors)
        slabs = [Slab(sums[at], scalars[at], None, own) for at, own in enumerate(aligned_factors)]
        numbers = Objective.of(self.settings, plan).changed(
            pass_kind=MULTIPLY_BATCHES, vector_size=size, first_neighbour=reach
        )
        job = Job(self.grid.stripes, list_tasks(plan.shape, [0]), numbers._replace(weighting=None))
        held, _ = self.trainer.run(slabs, job, lambda share: None, overwrite=True)
        return [slab.rows for slab in self.trainer.fetch(held)]


def _orthonormalising(gram: NDArray[np.float64]) -> Floats:
    squares, directions = np.linalg.eigh(gram)
    return (directions / np.sqrt(np.where(squares > _NOTHING * squares[-1], squares, np.inf))).astype(np.float32)


def _leading(projected: NDArray[np.float64], size: int, order_size: int) -> Floats:
    """The mixture of the basis that gives each coordinate an eigenvector, over its eigenvalue.

    The first only tells how frequent a word is. Negative ones join words that share neighbours but do not meet, which
    is what the order coordinates are for.
    """
    values, vectors = np.linalg.eigh(projected)
    sizes = np.where(values**2 > _NOTHING * values[-1] ** 2, np.abs(values), np.inf)
    negative = np.flatnonzero(values < 0)[:order_size]
    positive = np.flatnonzero(values > 0)[-2::-1][: size - order_size]
    mixture = np.zeros((len(values), size), np.float32)
    for first, chosen in (0, negative), (order_size, positive):
        mixture[:, first : first + len(chosen)] = vectors[:, chosen] / sizes[chosen]
    return mixture


def _mixed_to_one_length(image: Floats, mixture: Floats) -> Floats:
    vectors = image @ mixture
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    factors = _LENGTH / np.where(lengths > 1e-15, lengths, np.inf)
    return np.multiply(vectors, factors[:, None], out=np.require(image, requirements="W")[:, : mixture.shape[1]])
