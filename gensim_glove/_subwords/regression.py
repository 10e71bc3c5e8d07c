"""Ridge regression of vectors on the n-grams of their words. docs/unseen-words.md explains it."""

from collections import defaultdict
from functools import partial
from threading import get_ident

import numpy as np
from scipy.sparse import csr_matrix

from gensim_glove._base.arrays import Floats, slices
from gensim_glove._base.threads import Threads
from gensim_glove._ngrams import N_COLUMNS, RidgeSolver, hash_ngrams, number_distinct
from gensim_glove._subwords.ngrams import Hashing

# The prior variance of an n-gram's vector, by length (up to 3, 4, 5, and more) and place (inside, start, end, whole).
_VARIANCE = np.array([[0.3, 0.45, 1, 0.55], [0.7, 0.85, 0.85, 1], [1, 1.2, 0.85, 1], [1.1, 1.2, 0.85, 1]], np.float32)
# Endings and common n-grams predict a vector well, but tell its part of speech and not its meaning. So in a known
# word they count for less than they do in the fit.
_EMPHASIS_BY_PLACE = np.array([1, 1.3, 0.9, 1], np.float32)
_COMMON_FROM, _EMPHASIS_IF_COMMON = 50, 0.8
_N_STEPS = 5


class Regression:
    """A word is modelled as the sum of its n-grams over the root of their number, plus noise.

    Most n-grams occur in one word only. Those just widen that word's noise, and take a share of its error afterwards.
    So a solution has a row for each shared n-gram, and then one for each word.
    """

    def __init__(self, words: list[str], hashing: Hashing, threads: Threads, n_steps: int = _N_STEPS) -> None:
        # In alphabetical order, neighbours share many n-grams, which are then still in the cache.
        order = sorted(range(len(words)), key=words.__getitem__)
        starts, hashes, lengths, places = hash_ngrams([words[w] for w in order], hashing.min_n, hashing.max_n)
        ids, firsts, n_uses = number_distinct(hashes)  # By all 32 bits: those that only share a bucket are kept apart.
        variances = _VARIANCE[lengths[firsts].clip(3, 6) - 3, places[firsts]]
        emphasis = _EMPHASIS_BY_PLACE[places[firsts]]
        emphasis[n_uses > _COMMON_FROM] *= _EMPHASIS_IF_COMMON

        # An n-gram's vector is a multiple of one row of the solution.
        is_shared, n_shared = n_uses > 1, np.count_nonzero(n_uses > 1)
        first_words, n_rows = np.searchsorted(starts, firsts, "right") - 1, n_shared + len(words)
        rows = np.where(is_shared, np.cumsum(is_shared) - 1, n_shared + first_words).astype(np.int32)
        multiples = np.where(is_shared, 1, variances)
        self._into_words = csr_matrix(((multiples * emphasis)[ids], rows[ids], starts), (len(words), n_rows))
        self._into_buckets = csr_matrix((multiples, (hashes[firsts] % hashing.bucket, rows)), (hashing.bucket, n_rows))

        self._uses, self._penalties = self._into_words[:, :n_shared], 1 / variances[is_shared]
        self._uses.data[:] = 1
        self._own_variances = np.bincount(first_words, variances * ~is_shared, len(words))
        self._roots = np.sqrt(np.diff(starts).clip(1), dtype=np.float32)[:, None]
        self._order, self._threads, self._n_steps = np.array(order), threads, n_steps
        self._solvers: dict[int, RidgeSolver] = defaultdict(partial(RidgeSolver, self._uses, self._penalties))

    def predict(self, targets: Floats, noise: Floats) -> Floats:
        """What each word's n-grams say of it. A word with infinite noise is left out of the fit."""
        sums = self._solve(targets, noise, self._into_words, np.zeros_like(targets[0]))
        sums /= self._roots
        return sums[np.argsort(self._order)]

    def buckets(self, targets: Floats, noise: Floats, scale: float, offset: Floats) -> Floats:
        """The table in which the mean of a usual word's buckets is about ``scale * prediction + offset``."""
        return self._solve(targets, noise, self._into_buckets * (scale * float(np.median(self._roots))), offset)

    def _solve(self, targets: Floats, noise: Floats, matrix: csr_matrix, offset: Floats) -> Floats:
        """``matrix @ solution + offset``. Each group of columns is a problem of its own, whichever thread solves it."""
        weights = (1 / (noise[self._order] * self._roots[:, 0] ** 2 + self._own_variances)).astype(np.float32)
        diagonal = weights @ self._uses + self._penalties
        result = np.empty((matrix.shape[0], len(offset)), np.float32)

        def solve_columns(columns: slice) -> None:
            solver = self._solvers[get_ident()]  # Fresh memory for each group would cost more than the sums.
            solver.solve(targets[self._order, columns] * self._roots, weights, diagonal, self._n_steps)
            solver.multiply(matrix, offset[columns], result[:, columns])

        list(self._threads.map(solve_columns, slices(len(offset), N_COLUMNS)))
        return result
