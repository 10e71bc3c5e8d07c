"""Whether counts join words of different kinds, as users and films, rather than words that are alike."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from gensim_glove._counts.record import Counts

_ROUNDS, _ROUNDS_IF_SPARSE = 20, 150  # With few partners for each word, rounds are cheap and settle slowly.
_SHIFT = 0.5  # Keeps the eigenvalue 1 from growing as fast as the negative ones.
_LEAST_EXCESS, _SURE_EXCESS = 0.2, 0.9  # Three kinds that meet only each other have 1/3.
_CHANCE = 1.5  # Where each word has d random partners, a split has an excess of up to this over the root of d.
_SPARSE = 0.6  # That excess, at about six partners.


def may_be_in_text(window: int, n_tokens: float, n_sentences: int) -> bool:
    """Three words in one window all meet each other, so most text need not be looked at."""
    return window == 1 or n_tokens < 3 * n_sentences


def are_in(counts: Counts) -> bool:
    """Whether the words split so that far more of the counts lie between the parts than within them.

    One vector a word cannot fit that: words that are near the same vectors are near each other. The split is by the
    signs of the lowest eigenvectors of a walk's steps, so it holds for each part of a graph that falls apart.
    """
    stripes, n_words, window = counts.stripes, len(counts.keys), counts.settings.get("window")
    if counts.is_text and not (window and may_be_in_text(window, counts.n_tokens, counts.n_sentences)):
        return False

    def parts() -> Iterator[tuple[slice, sparse.csr_matrix]]:
        for number, stripe in enumerate(stripes):
            rows = stripe.load()
            shape = len(rows.starts) - 1, n_words
            yield slice(number, None, len(stripes)), sparse.csr_matrix((rows.counts, rows.columns, rows.starts), shape)

    def times(vector: NDArray[np.float64]) -> NDArray[np.float64]:
        product = np.zeros(n_words)
        for words, part in parts():
            product[words] = part @ vector
        return product

    totals = times(np.ones(n_words))
    if not totals.any():
        return False
    lengths = sum(np.sqrt(part.power(2) @ np.ones(n_words)).sum() for _, part in parts())
    by_chance = _CHANCE * lengths / totals.sum()
    sides = np.random.default_rng(0).standard_normal(n_words)
    for _ in range(_ROUNDS if by_chance < _SPARSE else _ROUNDS_IF_SPARSE):
        sides = _SHIFT * sides - times(sides) / np.where(totals > 0, totals, 1)
    signs = np.sign(sides)
    excess = -(signs * times(signs)).sum() / totals.sum()  # The share between the parts, less the share within.
    return bool(excess > np.clip(by_chance, _LEAST_EXCESS, _SURE_EXCESS))
