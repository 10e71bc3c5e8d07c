"""The axis that all words lean towards.

A guess from spelling has small cosines with everything, as if the word were unrelated and not just unknown. So all
words lean towards one axis. Known ones do so alike, which keeps their ranks, and a vague guess leans further.
"""

import numpy as np
from gensim.models import KeyedVectors
from numpy.typing import NDArray

from gensim_glove._base.arrays import Floats, unit_rows
from gensim_glove._base.threads import one_blas_thread

KNOWN_LEAN, UNSEEN_LEAN = 0.4, 0.3
_FROM_SIZE = 32  # Shorter vectors have no axis to spare.
_PLAINLY_LEANING = 0.15  # A mean cosine with the axis that words do not reach by chance.
_ROWS_AT_ONCE = 20_000


def last_axis(vectors: KeyedVectors) -> list[float]:
    """That of their last fit, if any. As a list it stays inside a pickle, and gets no file of its own."""
    return getattr(vectors, "lean_axis", [])


def settled_axis(last: list[float], plain: Floats, is_kept: NDArray[np.bool_]) -> Floats | None:
    """Zeros if there must be no lean, and None if the choice is free.

    Vectors that come from an earlier fit have its lean. A second axis would add to that, or set the kept words apart.
    """
    upright = np.zeros(plain.shape[1], np.float32)
    axis = np.array(last, np.float32) if len(last) == len(upright) else upright
    if axis.any() and np.einsum("ij,j->i", unit_rows(_sample(plain)), axis).mean() > _PLAINLY_LEANING:
        return axis
    if is_kept.all() or len(axis) < _FROM_SIZE:
        return upright
    return axis if is_kept.any() else None


def least_used_axis(directions: Floats) -> Floats:
    sample = _sample(directions).astype(np.float64)
    with one_blas_thread():
        axis = np.linalg.eigh(sample.T @ sample)[1][:, 0].astype(np.float32)
    return axis if np.sum(axis**3) > 0 else -axis  # LAPACK's sign flips at the slightest change of the words.


def found_axis(matrix: Floats) -> Floats:
    """The axis that these rows lean towards, or zeros. Some formats keep no record of it."""
    sample = unit_rows(_sample(matrix)).astype(np.float64)
    if len(sample) <= matrix.shape[1] or matrix.shape[1] < _FROM_SIZE:
        return np.zeros(matrix.shape[1], np.float32)
    axis = least_used_axis(sample - sample.mean(axis=0))
    return axis if abs(np.mean(sample @ axis)) > _PLAINLY_LEANING else 0 * axis


def clear_axis(matrix: Floats, axis: Floats) -> None:
    """Take from each row its part along the axis."""
    for rows in np.array_split(matrix, len(matrix) // _ROWS_AT_ONCE + 1):
        rows -= np.einsum("ij,j->i", rows, axis)[:, None] * axis


def _sample(matrix: Floats) -> Floats:
    return matrix[:: len(matrix) // _ROWS_AT_ONCE + 1]
