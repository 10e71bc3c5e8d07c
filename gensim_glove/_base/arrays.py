"""Small jobs on matrices that several parts share."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gensim_glove._base.threads import one_blas_thread

Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]

_MOST_SAMPLED_ROWS = 20_000


def slices(length: int, step: int) -> Iterator[slice]:
    return (slice(start, start + step) for start in range(0, length, step))


def sample_of(matrix: NDArray[Any]) -> NDArray[Any]:
    """A view of evenly spaced rows, enough to estimate how all of them are spread."""
    return matrix[:: len(matrix) // _MOST_SAMPLED_ROWS + 1]


def principal_axes(matrix: NDArray[np.floating]) -> Floats:
    """The axes of a sample of the rows, as columns, the most used one first. The rows are not centred."""
    sample = sample_of(matrix).astype(np.float64)
    with one_blas_thread():
        return np.linalg.eigh(sample.T @ sample)[1][:, ::-1].astype(np.float32)


def row_lengths(matrix: NDArray[Any]) -> Floats:
    """Unlike `np.linalg.norm`, this makes no copy of the matrix."""
    return np.sqrt(np.einsum("...j,...j->...", matrix, matrix, dtype=np.float32, casting="unsafe"))


def unit_rows(matrix: NDArray[np.floating]) -> Floats:
    """A copy with rows of length 1, in which a zero row stays zero."""
    matrix = np.asarray(matrix, dtype=np.float32)
    norms = np.linalg.norm(matrix, axis=-1, keepdims=True)
    if not np.isfinite(norms).all():
        raise ValueError("The vectors hold NaN or infinity. Train them again with a lower learning rate.")
    norms[norms == 0] = 1
    return np.divide(matrix, norms, dtype=np.float32)
