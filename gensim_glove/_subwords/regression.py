"""Ridge regression of vectors on the n-grams of their words. docs/unseen-words.md explains it."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from gensim_glove._subwords.ngrams import Ngrams

Floats = NDArray[np.float32]

# The prior variance of an n-gram's vector, by length (up to 3, 4, 5, and more) and place (inside, start, end, whole).
_VARIANCE = np.array([[0.1, 0.2, 1, 0.3], [0.5, 0.7, 0.7, 1], [1, 1.5, 0.7, 1], [1.2, 1.5, 0.7, 1]], np.float32)
# Endings and common n-grams predict a vector well, but tell its part of speech and not its meaning. So in the result
# they count for less than they do in the fit.
_EMPHASIS_BY_PLACE = np.array([1, 1.5, 0.6, 1], np.float32)
_COMMON_FROM, _EMPHASIS_IF_COMMON = 50, 0.65
_N_STEPS = 5


class Regression:
    """Each column of the targets is a problem of its own, so it does not matter which thread solves it.

    Most n-grams occur in one word only. Those just widen that word's `noise`, and take a share of its error afterwards.
    So a solution has a row for each shared n-gram, and then one for each word.
    """

    def __init__(self, ngrams: Ngrams, noise: Floats, n_buckets: int) -> None:
        sizes, n_uses = np.diff(ngrams.starts), np.bincount(ngrams.ids)
        row_scales = np.maximum(sizes, 1).astype(np.float32) ** -0.5
        features = sparse.csr_matrix((row_scales.repeat(sizes), ngrams.ids, ngrams.starts), (len(sizes), len(n_uses)))
        features, self._order, self._ranks = features[ngrams.order], ngrams.order, np.argsort(ngrams.order)
        variances = _VARIANCE[np.clip(ngrams.lengths, 3, 6) - 3, ngrams.places]
        emphasis = _EMPHASIS_BY_PLACE[ngrams.places]
        emphasis[n_uses > _COMMON_FROM] *= _EMPHASIS_IF_COMMON
        into_buckets = sparse.csc_matrix(
            (emphasis, ngrams.buckets, np.arange(len(n_uses) + 1)), (n_buckets, len(n_uses))
        )

        is_shared = n_uses > 1
        self._shared, own = features[:, is_shared], features[:, ~is_shared]
        self._shared.sum_duplicates()
        self._penalties, self._emphasis = 1 / variances[is_shared, None], emphasis[is_shared, None]
        own_squares, own_variances = own.power(2), variances[~is_shared]
        self._trust = 1 / (noise[ngrams.order] + own_squares @ own_variances)[:, None]
        self._own_share = (own_squares @ (own_variances * emphasis[~is_shared]))[:, None]
        own_buckets = into_buckets[:, ~is_shared] @ sparse.diags(own_variances) @ own.T
        self._into_buckets = sparse.hstack([into_buckets[:, is_shared], own_buckets], "csr")
        self.typical_scale = float(np.median(row_scales))

    def solve(self, targets: Floats, held_out: slice = slice(0)) -> Floats:
        """By conjugate gradients, with the diagonal as preconditioner."""
        shared, trust, targets = self._shared, self._trust.copy(), targets[self._order]
        trust[self._ranks[held_out]] = 0
        inverse = 1 / (shared.power(2).T @ trust + self._penalties)
        residual = shared.T @ (trust * targets)
        vectors, direction = np.zeros_like(residual), residual * inverse
        size = _dots(residual, direction)
        for _ in range(_N_STEPS):
            image = shared.T @ (trust * (shared @ direction))
            image += self._penalties * direction
            step = _ratios(size, _dots(direction, image))
            vectors += step * direction
            residual -= step * image
            scaled = np.multiply(residual, inverse, out=image)
            size, previous = _dots(residual, scaled), size
            direction *= _ratios(size, previous)
            direction += scaled
        return np.vstack([vectors, trust * (targets - shared @ vectors)])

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


def _dots(left: Floats, right: Floats) -> Floats:
    return np.einsum("ij,ij->j", left, right)


def _ratios(above: Floats, below: Floats) -> Floats:
    """Zero for a column that is solved already."""
    return np.divide(above, below, out=np.zeros_like(above), where=below > 1e-30)
