"""The space in which uses are tested: one where noise is about as large in every direction.

It is found without regard to labels. The map's space will not do, and nor will whitening each word by its own uses:
both are fitted to the noise that is to be judged, and most of all to that of long documents.
"""

import numpy as np
from scipy import linalg

from gensim_glove.groups._concordance import Concordance
from gensim_glove.groups._statistics import Sample

_MOST_ROWS = 10_000
_RIDGE = 0.1
# All words share a unit's subject, so labels that chance has tilted towards one subject lower all p-values at once.
# It therefore counts for more than its part in one word's noise.
_SHARED = 5
_MAX_SPREAD = 3  # Times the mean. A direction in which units differ still more may well be the groups' difference.


class Whitening:
    """A use varies with the words that happen to surround it, and with the subject of its unit."""

    def __init__(self, concordance: Concordance) -> None:
        """From units spread evenly over the text, and their most frequent words."""
        vectors, bags = concordance.induce.wv.vectors, concordance.bags().tocsr()
        units = np.flatnonzero(bags.getnnz(axis=1))
        bags = bags[units[:: 1 + len(units) // _MOST_ROWS]].astype(np.float32)
        subjects, counts = bags @ vectors / np.asarray(bags.sum(axis=1)), np.asarray(bags.sum(axis=0))[0]
        words = np.argsort(-counts, kind="stable")[:_MOST_ROWS]
        of_words = np.atleast_2d(np.cov(vectors[words].T, ddof=0, aweights=counts[words]))
        of_words += (_RIDGE * of_words.diagonal().mean() or 1) * np.eye(len(of_words))
        # Along these axes, words have a variance of 1, and subjects that of `spreads`.
        spreads, self._axes = linalg.eigh(np.atleast_2d(np.cov(subjects.T, ddof=0)), of_words)
        self._spreads = np.minimum(spreads, _MAX_SPREAD * spreads.mean())

    def apply(self, contexts: Sample) -> Sample:
        """The more uses a word has in one unit, the more of its noise is the subject's."""
        usual_weight = contexts.weights @ contexts.weights / contexts.weights.sum()
        return contexts._replace(sums=contexts.sums @ self._axes / np.sqrt(1 + _SHARED * usual_weight * self._spreads))
