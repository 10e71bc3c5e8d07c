"""Ridge regression of vectors on the n-grams of their words. docs/unseen-words.md explains it."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from gensim_glove._base.arrays import Floats
from gensim_glove._subwords.ngrams import Ngrams

# The prior variance of an n-gram's vector, by length (up to 3, 4, 5, and more) and place (inside, start, end, whole).
_VARIANCE = np.array([[0.3, 0.45, 1, 0.55], [0.7, 0.85, 0.85, 1], [1, 1.2, 0.85, 1], [1.1, 1.2, 0.85, 1]], np.float32)
# Endings and common n-grams predict a vector well, but tell its part of speech and not its meaning. So in a known
# word they count for less than they do in the fit.
_EMPHASIS_BY_PLACE = np.array([1, 1.3, 0.9, 1], np.float32)
_COMMON_FROM, _EMPHASIS_IF_COMMON = 50, 0.8
_N_STEPS = 5


class Regression:
    """Each group of columns is a problem of its own, so it does not matter which thread solves it.

    Most n-grams occur in one word only. Those just widen that word's `noise`, and take a share of its error afterwards.
    So a solution has a row for each shared n-gram, and then one for each word.
    """

    def __init__(self, ngrams: Ngrams, n_buckets: int) -> None:
        sizes, n_uses = np.diff(ngrams.starts), np.bincount(ngrams.ids)
        row_scales = np.maximum(sizes, 1).astype(np.float32) ** -0.5
        features = sparse.csr_matrix((row_scales.repeat(sizes), ngrams.ids, ngrams.starts), (len(sizes), len(n_uses)))
        features, self._order, self._ranks = features[ngrams.order], ngrams.order, np.argsort(ngrams.order)
        variances = _VARIANCE[np.clip(ngrams.lengths, 3, 6) - 3, ngrams.places]
        emphasis = _EMPHASIS_BY_PLACE[ngrams.places]
        emphasis[n_uses > _COMMON_FROM] *= _EMPHASIS_IF_COMMON
        into_buckets = sparse.csc_matrix(
            (np.ones_like(emphasis), ngrams.buckets, np.arange(len(n_uses) + 1)), (n_buckets, len(n_uses))
        )

        is_shared = n_uses > 1
        self._shared, own = features[:, is_shared], features[:, ~is_shared]
        self._shared.sum_duplicates()
        self._penalties, self._emphasis = 1 / variances[is_shared], emphasis[is_shared, None]
        own_squares, own_variances = own.power(2), variances[~is_shared]
        self._own_noise = own_squares @ own_variances
        self._own_share = (own_squares @ (own_variances * emphasis[~is_shared]))[:, None]
        own_buckets = into_buckets[:, ~is_shared] @ sparse.diags(own_variances) @ own.T
        self._into_buckets = sparse.hstack([into_buckets[:, is_shared], own_buckets], "csr")
        self.typical_scale = float(np.median(row_scales))

    def solver(self, noise: Floats) -> Callable[[Floats], Floats]:
        """From targets to a solution, by conjugate gradients. A word with infinite noise is left out."""
        roots = (noise[self._order] + self._own_noise) ** -0.5
        weighted = sparse.diags(roots) @ self._shared
        scales = (np.ravel(weighted.power(2).sum(axis=0)) + self._penalties) ** -0.5  # These give a diagonal of ones.
        features, penalties = weighted @ sparse.diags(scales), self._penalties * scales**2

        def solve(targets: Floats) -> Floats:
            targets = targets[self._order] * roots[:, None]
            residual, errors = features.T @ targets, targets
            vectors, direction, size = np.zeros_like(residual), residual.copy(), _dot(residual, residual)
            wide_penalties = penalties[:, None].repeat(targets.shape[1], axis=1)  # Broadcasting few columns is slow.
            for n_left in reversed(range(_N_STEPS)):
                fitted, image = features @ direction, wide_penalties * direction
                step = _ratio(size, _dot(fitted, fitted) + _dot(direction, image))
                vectors += step * direction
                errors -= step * fitted
                if n_left:
                    image += features.T @ fitted
                    residual -= np.multiply(step, image, out=image)
                    size, previous = _dot(residual, residual), size
                    direction *= _ratio(size, previous)
                    direction += residual
            return np.vstack([vectors * scales[:, None], errors * roots[:, None]])

        return solve

    def predict(self, solution: Floats) -> Floats:
        """What each word's n-grams say of it."""
        vectors, errors = np.split(solution, [len(self._emphasis)])
        return (self._shared @ (self._emphasis * vectors) + self._own_share * errors)[self._ranks]

    def fill_buckets(self, solution: Floats) -> Floats:
        """The sum of the n-gram vectors that fall into each bucket."""
        return self._into_buckets @ solution


def column_groups(n_columns: int) -> list[slice]:
    """Wide groups are faster, but beside short vectors their working arrays would be much of the memory."""
    step = 8 if n_columns <= 128 else 16
    return [slice(start, start + step) for start in range(0, n_columns, step)]


def _dot(left: Floats, right: Floats) -> float:
    """Without BLAS, whose sums depend on its threads."""
    return float(np.einsum("ij,ij->", left, right))


def _ratio(above: float, below: float) -> float:
    """Zero for a problem that is solved already."""
    return above / below if below > 1e-30 else 0.0
