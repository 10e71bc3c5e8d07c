"""How far a known word moves towards its n-grams: the more, the rarer it is and the more spelling says."""

import numpy as np
from gensim.models import KeyedVectors

from gensim_glove._base.arrays import Floats, principal_axes, unit_rows
from gensim_glove._subwords.regression import Regression

# Without counts, the words are taken to be in order of frequency, and to follow Zipf's law down to this count.
_LAST_COUNT, _ZIPF_EXPONENT = 20, 1.3

_HELD_OUT = slice(9, None, 10)
_N_AXES = 32  # The test uses the same number whatever the vectors' size.
# A vector from more text is less noisy and so easier to predict. Scores are corrected to a count of 7.
_REFERENCE_COUNT, _SCORE_PER_DOUBLING, _SCORED_UP_TO = 7, 0.05, 500
# Between these points lie English, German and Russian.
_SCORES = 0.05, 0.2, 0.305, 0.375, 0.45
_BASE_WEIGHTS = 0.0, 0.45, 0.7, 1.0, 1.1
_RARITY_WEIGHTS = 0.0, 9.0, 16.0, 36.0, 64.0


def spelling_score(regression: Regression, targets: Floats, counts: Floats) -> float:
    """The cosine of a rare word's vector and what the other words' n-grams predict for it, in a fit without it."""
    if len(counts[_HELD_OUT]) < 2:
        return 0.0
    targets = targets @ principal_axes(targets)[:, :_N_AXES]
    noise = known_noise(counts)
    noise[_HELD_OUT] = np.inf
    truth, guesses = unit_rows(targets[_HELD_OUT]), unit_rows(regression.predict(targets, noise)[_HELD_OUT])
    doublings = np.log2(np.minimum(counts[_HELD_OUT], _SCORED_UP_TO) / _REFERENCE_COUNT)
    scores = (truth * guesses).sum(axis=1, dtype=np.float64) - _SCORE_PER_DOUBLING * doublings
    # A few words must not earn much by luck. Rounding keeps the BLAS library's last bits out of the result.
    return round(float(scores.mean() - 2 * scores.std() / len(scores) ** 0.5), 3)


def spelling_weights(score: float, counts: Floats) -> Floats:
    """Of the n-grams, where a word's own direction has the weight 1. Its noise falls with the root of its count."""
    base, rarity = (float(np.interp(score, _SCORES, table)) for table in (_BASE_WEIGHTS, _RARITY_WEIGHTS))
    return np.asarray(base + rarity / np.sqrt(counts), np.float32)


def known_noise(counts: Floats) -> Floats:
    """Far more than a word's real error: the n-grams are to learn what words share, not to repeat each of them."""
    return np.asarray(4 + 20 / counts, np.float32)


def unseen_noise(counts: Floats) -> Floats:
    """An unseen word has nothing but the words that are spelled like it, so here the n-grams follow them closely."""
    return np.asarray(0.6 + 3 / counts, np.float32)


def counts_of(vectors: KeyedVectors) -> Floats:
    """How much text stands behind each vector. A word that was listed without a count is taken on trust."""
    counts, n_words = np.asarray(vectors.expandos.get("count", ()), np.float64)[: len(vectors)], len(vectors)
    # Where a file has no counts, gensim's reader makes some up by counting down.
    if not counts.any() or (np.diff(counts) == -1).all():
        return (_LAST_COUNT * (n_words / np.arange(1, n_words + 1)) ** _ZIPF_EXPONENT).astype(np.float32)
    counts = np.pad(counts, (0, n_words - len(counts)))
    return np.where(counts > 0, np.maximum(counts, 1), np.inf).astype(np.float32)
