"""Evening out the directions of a large text's vectors. docs/method.md gives the reasons.

Training finds vectors v whose products are the predictions. Their cosines are ruled by a few directions, so users get
2 v M, where M shortens those. The two sides become v A and v / A, with A + 1 / A = 2 M, which keeps every prediction.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import block_diag

from gensim_glove._base.arrays import Floats, slices
from gensim_glove._base.threads import Threads, one_blas_thread
from gensim_glove._training.plan import Plan
from gensim_glove._training.state import State

_ROWS_A_DIMENSION = 200
_LEAST_VARIANCE = 1e-3  # Of the largest. A direction that the words hardly use must not be blown up.
_ROWS_AT_ONCE = 4096


def fit_whitening(vectors: Floats, plan: Plan, uses: NDArray[Any], share: float) -> Floats:
    """Three matrices, each of which multiplies a row: M, its inverse, and 1 / A. They do this `share` of the plan."""
    words, order_size = plan.indices, plan.order_size
    # A word is drawn in proportion to the root of its uses.
    totals = np.cumsum(np.sqrt(uses[words].clip(1)))
    sampled = words[np.searchsorted(totals, np.linspace(0, totals[-1], _ROWS_A_DIMENSION * vectors.shape[1]))]
    with one_blas_thread():
        variances, axes = np.linalg.eigh(np.atleast_2d(np.cov(vectors[sampled, order_size:].T)))
        variances = variances.clip(max(_LEAST_VARIANCE * variances[-1], 1e-30))
        factors = (variances[-1] / variances) ** (plan.whitening * share)
        # The order coordinates keep about their share of a vector's length. They have no context side.
        growth = np.sqrt(np.average(factors**2, weights=variances)) * plan.sized.order_length**share
        parts = (growth, factors), (1 / growth, 1 / factors), (0, factors - np.sqrt(factors**2 - 1))
        return np.array([block_diag(a * np.eye(order_size), axes * b @ axes.T) for a, b in parts], np.float32)


def whiten(state: State, plain: Floats, is_free: NDArray[np.bool_], threads: Threads) -> None:
    """Overwrite the arrays of a state that has its `whitening`, from the visible vectors that it had without.

    Untrained words keep their random sides, or they would pass for edited and not start from their contexts.
    """
    is_trained = state.parameters.is_trained[:, None]

    def whiten_rows(rows: slice) -> None:
        sides = state.sides_of(plain[rows] * np.float32(0.5))
        np.copyto(state.parameters.vectors[:, rows], sides, where=is_trained[rows])
        state.visible[rows] = np.where(is_free[rows, None], state.shown(*sides), plain[rows])

    with one_blas_thread():
        threads.each(whiten_rows, slices(len(plain), _ROWS_AT_ONCE))
