"""The linear map from a word's mean context to its vector: à la carte embedding (Khodak et al., 2018)."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from gensim_glove._base.arrays import Doubles


class MeanContexts:
    """For each of some rows, the weighted mean of the vectors of its contexts; zeros while it has none."""

    def __init__(self, n_rows: int, vectors: NDArray[np.float32]) -> None:
        self._vectors = vectors
        self.means = np.zeros((n_rows, vectors.shape[1]), np.float32)
        self.weights, self.n_cells = np.zeros(n_rows), np.zeros(n_rows, np.int64)

    def add(self, rows: NDArray[Any], contexts: NDArray[Any], weights: NDArray[Any]) -> None:
        """Cells with a negative row or context are left out."""
        wanted = np.flatnonzero((rows >= 0) & (contexts >= 0) & (weights > 0))
        rows, contexts, weights = rows[wanted], contexts[wanted], weights[wanted]
        n_cells = np.bincount(rows, minlength=len(self.means))
        present, totals = np.flatnonzero(n_cells), self.weights + np.bincount(rows, weights, len(self.means))
        # As shares, counts of any size are safe in float32.
        cells = (weights / totals[rows]).astype(np.float32), ((n_cells > 0).cumsum()[rows] - 1, contexts)
        more = sparse.coo_matrix(cells, (len(present), len(self._vectors))) @ self._vectors
        self.means[present] = self.means[present] * (self.weights[present] / totals[present])[:, None] + more
        self.weights, self.n_cells = totals, self.n_cells + n_cells


class ContextMap(NamedTuple):
    """Pickles of `ALaCarte` name this class. If it moves, list its old module in `_migrations`."""

    matrix: Doubles  # (n_features, vector_size)
    offset: Doubles

    @classmethod
    def fit(cls, features: NDArray[Any], vectors: NDArray[Any], weights: NDArray[Any]) -> "ContextMap":
        """Weighted ridge regression. The first `vector_size` features are the mean context.

        It shrinks towards a multiple of that mean, not towards zero, so that a few words are enough to fit it.
        """
        shares, size = weights / weights.sum(), vectors.shape[1]
        feature_mean, vector_mean = shares @ features, shares @ vectors
        weighted = (features - feature_mean).T * shares
        covariance, cross = weighted @ (features - feature_mean), weighted @ (vectors - vector_mean)
        n_features, n_examples = len(covariance), 1 / (shares @ shares)
        multiple = max(cross.trace(), 0) / (covariance[:size, :size].trace() or 1)
        penalty = 2 * n_features / n_examples * (covariance.trace() / n_features or 1)
        matrix = np.linalg.solve(
            covariance + penalty * np.eye(n_features), cross + penalty * multiple * np.eye(n_features, size)
        )
        return cls(matrix, vector_mean - feature_mean @ matrix)

    def apply(self, features: NDArray[Any]) -> Doubles:
        return features @ self.matrix + self.offset
