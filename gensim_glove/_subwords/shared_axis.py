"""The axis along which all words get a common part.

A guess from spelling has small cosines with everything, as if the word were unrelated and not just unknown. So all
words get a part along one axis. For known ones it is the same, which keeps their ranks; in a vague guess it is larger.
"""

import numpy as np
from numpy.typing import NDArray

from gensim_glove._base.arrays import Floats, principal_axes, sample_of, slices, unit_rows

KNOWN_PART, UNSEEN_PART = 0.4, 0.3
_FROM_SIZE = 32  # Shorter vectors have no axis to spare.
_LEAST_COSINE = 0.15  # A mean cosine with the axis that words do not reach by chance.
_SAME_USE = 0.01
_ROWS_AT_ONCE = 1024


def choose(last: list[float], directions: Floats, is_kept: NDArray[np.bool_], spelling_helps: bool) -> Floats:
    """The axis for this fit, or zeros for none. `last` is that of the previous fit, if there was one.

    Vectors from that fit have their part already. A second axis would add to it, or set the kept words apart.
    """
    size = directions.shape[1]
    axis = np.array(last if len(last) == size else [0] * size, np.float32)
    if np.mean(sample_of(directions) @ axis) > _LEAST_COSINE or (is_kept.any() and not is_kept.all()):
        return axis
    has_choice = spelling_helps and size >= _FROM_SIZE and not is_kept.any()
    return _least_used(directions) if has_choice else 0 * axis


def _least_used(directions: Floats) -> Floats:
    """Axes that are about as little used are mixed in, or noise would pick among them, and pick the sign."""
    axes = principal_axes(directions)
    uses = np.mean((sample_of(directions) @ axes) ** 2, axis=0) * len(axes)  # 1 for an average axis.
    return unit_rows(axes @ (axes.sum(axis=0) * np.exp((uses.min() - uses) / _SAME_USE)))


def find(matrix: Floats) -> Floats:
    """The axis that these rows share, or zeros. Some formats keep no record of it."""
    sample = unit_rows(sample_of(matrix))
    if len(sample) <= matrix.shape[1] or matrix.shape[1] < _FROM_SIZE:
        return np.zeros(matrix.shape[1], np.float32)
    axis = principal_axes(sample - sample.mean(axis=0, dtype=np.float64))[:, -1]
    return axis if abs(np.mean(sample @ axis)) > _LEAST_COSINE else 0 * axis


def remove(matrix: Floats, axis: Floats) -> None:
    """Take from each row its part along the axis."""
    for rows in slices(len(matrix), _ROWS_AT_ONCE):
        matrix[rows] -= np.einsum("ij,j->i", matrix[rows], axis)[:, None] * axis
