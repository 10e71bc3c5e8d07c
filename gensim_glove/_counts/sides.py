"""Whether counts join words of different kinds, as users and films, rather than words that are alike."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from gensim_glove._counts.record import Counts

Vector = NDArray[np.floating]

_ROUNDS, _ROUNDS_IF_SPARSE = 20, 150  # With few partners for each word, rounds are cheap and settle slowly.
_SHIFT = 0.5  # Keeps the eigenvalue 1 from growing as fast as the negative ones.
_LEAST_EXCESS, _SURE_EXCESS = 0.2, 0.9  # Three kinds that meet only each other have 1/3.
_CHANCE = 1.5  # Where each word has d random partners, a split has an excess of up to this over the root of d.
_SPARSE = 0.6  # That excess, at about six partners.
_TELLING_ORDER = 0.1  # It is 0.5 where half of a kind's words always come first, and the rest last.


def may_be_in_text(window: int, n_tokens: float, n_sentences: int) -> bool:
    """Three words in one window all meet each other, so most text need not be looked at."""
    return window == 1 or n_tokens < 3 * n_sentences


def are_in(counts: Counts) -> bool:
    """Whether the words split so that far more of the counts lie between the parts than within them.

    One vector a word cannot fit that: words that are near the same vectors are near each other. The split is by the
    signs of the lowest eigenvectors of a walk's steps, so it holds for each part of a graph that falls apart.
    """
    window, ones = counts.settings.get("window"), np.ones(len(counts.keys))
    if counts.is_text and not (window and may_be_in_text(window, counts.n_tokens, counts.n_sentences)):
        return False
    if not (totals := _times(counts, ones)).any():
        return False
    by_chance = _CHANCE * np.sqrt(_times(counts, ones, power=2)).sum() / totals.sum()
    sides = np.random.default_rng(0).standard_normal(len(ones))
    for _ in range(_ROUNDS if by_chance < _SPARSE else _ROUNDS_IF_SPARSE):
        sides = _SHIFT * sides - _times(counts, sides) / np.where(totals > 0, totals, 1)
    signs = np.sign(sides)
    excess = -(signs * _times(counts, signs)).sum() / totals.sum()  # The share between the parts, less that within.
    return bool(excess > np.clip(by_chance, _LEAST_EXCESS, _SURE_EXCESS)) and not _order_tells_more(counts)


def _order_tells_more(counts: Counts) -> bool:
    """Only one vector a word learns word order. That is no loss if it is random, or just puts one kind first."""
    if not counts.n_neighbours:
        return False
    is_right = np.arange(2 * counts.n_neighbours) % 2.0
    left, right = (_times(counts, columns, of_neighbours=True) for columns in (1 - is_right, is_right))
    uses, is_known = np.maximum(left + right, 1), np.sign(left + right)
    leanings, partners = (right - left) / uses, _times(counts, is_known) * is_known
    of_partners = _times(counts, leanings) / np.where(partners > 0, partners, np.inf)
    # Few uses lean by chance. Where kinds come in a fixed order, a word's partners lean half as far, or more.
    unexplained = partners * (leanings**2 - 1 / uses - (2 * of_partners) ** 2)
    return bool(unexplained.sum() > _TELLING_ORDER * partners.sum())


def _times(counts: Counts, vector: Vector, power: int = 1, of_neighbours: bool = False) -> Vector:
    product = np.zeros(len(counts.keys))
    for number, stripe in enumerate(counts.stripes):
        rows = stripe.load().neighbours if of_neighbours else stripe.load()
        cells = rows.counts if power == 1 else rows.counts**power, rows.columns, rows.starts
        product[number :: len(counts.stripes)] = sparse.csr_matrix(cells, (len(rows.starts) - 1, len(vector))) @ vector
    return product
