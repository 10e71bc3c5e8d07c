"""A new model's first vectors, computed from the counts. docs/method.md gives the method."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gensim_glove._base.threads import one_blas_thread
from gensim_glove._kernel import MULTIPLY_BATCHES
from gensim_glove._settings import Settings
from gensim_glove._training.objective import Objective
from gensim_glove._training.plan import Grid
from gensim_glove._training.schedule import list_tasks
from gensim_glove._training.slabs import BIAS, Slab, aligned_zeros, padded
from gensim_glove._training.state import Floats
from gensim_glove._training.trainer import Job, Trainer

_FEWEST_LEADERS = 8192  # The first words, among which the eigenvectors are found.
_CELLS_FOR_ALL = 4_000_000  # Up to this many, all words lead.
_SHIFT = 3  # A pair counts for little unless it is this many times as common as by chance.
_FREQUENCY_EXPONENT = 0.15  # Frequent words weigh more, as they do in the loss.
_SPARE_DIRECTIONS = 8
_SHARES = 1, 1, 1, 1, 1
_LENGTH = 2.2  # About that of a trained vector.
_NOTHING = 1e-5  # Of the largest squared length, what is left of a direction that the matrix lacks.


def compute_start(grid: Grid, total_counts: NDArray[np.float64], settings: Settings, trainer: Trainer) -> list[Floats]:
    """The vectors of each slab's words. One that never meets a leading word gets zeros."""
    shape, each = grid.plan.shape, trainer.threads.map
    n_leaders = max(_FEWEST_LEADERS, shape.n_words * _CELLS_FOR_ALL / grid.n_cells)
    height = min(math.ceil(n_leaders / shape.n_stripes), shape.word_height)
    scales = math.sqrt(total_counts.sum() / _SHIFT) / np.where(total_counts > 0, total_counts, np.inf)
    matrix = _Matrix(grid, scales, settings, trainer)
    weights = ((total_counts[:, :height, None] / total_counts.max()) ** _FREQUENCY_EXPONENT).astype(np.float32)
    width = padded(min(settings.vector_size + _SPARE_DIRECTIONS, shape.n_words))

    def gram(left: list[Floats], right: list[Floats]) -> NDArray[np.float64]:
        return np.sum(list(each(lambda a, b: a.T @ b, left, right)), axis=0, dtype=np.float64)

    def mixed(parts: list[Floats], mixture: NDArray[np.float64]) -> list[Floats]:
        single = mixture.astype(np.float32)
        return list(each(lambda part: part @ single, parts))

    def weighted(parts: list[Floats]) -> list[Floats]:
        return list(each(lambda part, own: part[: len(own)] * own[: len(part)], parts, weights))

    with one_blas_thread():
        heights = [math.ceil(height * share) for share in _SHARES]
        # The same for every seed, so that seeds differ by their training alone.
        basis = [np.random.default_rng(slab).standard_normal((heights[0], width), np.float32) for slab in range(shape.n_stripes)]
        for next_height in heights[1:]:
            image = weighted(matrix.times(weighted(basis), next_height))
            basis = mixed(image, _orthonormalising(gram(image, image)))
        image = matrix.times(weighted(basis), shape.word_height)
        mixture = _leading(gram(basis, weighted(image)), settings.vector_size, grid.plan.order_size)
        return list(each(_of_one_length, mixed(image, mixture)))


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
        sums, padded_factors, scalars = (
            aligned_zeros(len(factors), *shape)
            for shape in [(height, padded(size)), (reach, padded(size)), (height, 4)]
        )
        scalars[:, :, BIAS] = self.scales[:, :height]
        list(self.trainer.threads.map(np.copyto, padded_factors[:, :, :size], factors))
        slabs = [Slab(*parts, None, own) for *parts, own in zip(sums, scalars, padded_factors)]
        numbers = Objective.of(self.settings, plan).changed(
            pass_kind=MULTIPLY_BATCHES, vector_size=size, first_neighbour=reach
        )
        job = Job(self.grid.stripes, list_tasks(plan.shape, [0]), numbers._replace(weighting=None))
        held, _ = self.trainer.run(slabs, job, lambda share: None, overwrite=True)
        return [slab.rows[:, :size] for slab in self.trainer.fetch(held)]


def _orthonormalising(gram: NDArray[np.float64]) -> NDArray[np.float64]:
    squares, directions = np.linalg.eigh(gram)
    return directions / np.sqrt(np.where(squares > _NOTHING * squares[-1], squares, np.inf))


def _leading(projected: NDArray[np.float64], size: int, order_size: int) -> NDArray[np.float64]:
    """The mixture of the basis that gives each coordinate an eigenvector, over the root of its eigenvalue.

    The first only tells how frequent a word is. Negative ones join words that share neighbours but do not meet, which
    is what the order coordinates are for.
    """
    values, vectors = np.linalg.eigh(projected)
    sizes = np.where(values**2 > _NOTHING * values[-1] ** 2, np.abs(values), np.inf)
    negative, positive = (
        np.flatnonzero(values < 0)[:order_size],
        np.flatnonzero(values > 0)[-2::-1][: size - order_size],
    )
    mixture = np.zeros((len(values), size))
    for first, chosen in (0, negative), (order_size, positive):
        mixture[:, first : first + len(chosen)] = vectors[:, chosen] / np.sqrt(sizes[chosen])
    return mixture


def _of_one_length(vectors: Floats) -> Floats:
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    vectors = np.require(vectors, requirements="W")
    vectors *= (_LENGTH / np.where(lengths > 1e-15, lengths, np.inf))[:, None]
    return vectors
