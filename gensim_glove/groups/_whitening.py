"""The space in which uses are tested: one where noise is about as large in every direction.

It is found without regard to labels. The map's space will not do, and nor will whitening each word by its own uses:
both are fitted to the noise that is to be judged, and most of all to that of long documents.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import linalg

from gensim_glove._base.arrays import Doubles
from gensim_glove.groups._statistics import Sample

_RIDGE = 0.1
# All words share a unit's subject, so labels that chance has tilted towards one subject lower all p-values at once.
# It therefore counts for more than its part in one word's noise.
_SHARED = 5
_MAX_SPREAD = 3  # Times the mean. A direction in which units differ still more may well be the groups' difference.


class Whitening:
    """A use varies with the words that happen to surround it, and with the subject of its unit.

    Parameters
    ----------
    vectors : ndarray of shape (n_words, vector_size)
    weights : ndarray of shape (n_words,)
        How much of all contexts each word makes up.
    subjects : ndarray of shape (n_units, vector_size)
        The mean vector of each unit's words.
    """

    def __init__(self, vectors: NDArray[Any], weights: NDArray[Any], subjects: NDArray[Any]) -> None:
        of_words = _covariance(vectors, weights)
        of_words += (_RIDGE * of_words.diagonal().mean() or 1) * np.eye(len(of_words))
        # Along these axes, words have a variance of 1, and subjects that of `spreads`.
        spreads, self._axes = linalg.eigh(_covariance(subjects, None), of_words)
        self._spreads = np.minimum(spreads, _MAX_SPREAD * spreads.mean())

    def apply(self, contexts: Sample) -> Sample:
        """The more uses a word has in one unit, the more of its noise is the subject's."""
        usual_weight = contexts.weights @ contexts.weights / contexts.weights.sum()
        return contexts._replace(sums=contexts.sums @ self._axes / np.sqrt(1 + _SHARED * usual_weight * self._spreads))


def _covariance(rows: NDArray[Any], weights: NDArray[Any] | None) -> Doubles:
    return np.atleast_2d(np.cov(rows, rowvar=False, ddof=0, aweights=weights))
