"""What the tools that take any `KeyedVectors` share."""

import numpy as np
from gensim.models import KeyedVectors
from numpy.typing import NDArray


def check_vectors(vectors: KeyedVectors) -> None:
    if not isinstance(vectors, KeyedVectors):
        raise TypeError(f"Expected KeyedVectors, got {type(vectors).__name__}. For a model, pass model.wv.")


def unit_rows(matrix: NDArray[np.floating]) -> NDArray[np.float32]:
    """A copy with rows of length 1, in which a zero row stays zero."""
    matrix = np.asarray(matrix, dtype=np.float32)
    norms = np.linalg.norm(matrix, axis=-1, keepdims=True)
    if not np.isfinite(norms).all():
        raise ValueError("The vectors hold NaN or infinity. Train them again with a lower learning rate.")
    norms[norms == 0] = 1
    return np.divide(matrix, norms, dtype=np.float32)
