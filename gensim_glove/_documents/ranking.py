"""The best tags for a query: the sum of the cosine and BM25, and places for the documents that have its rare words."""

import numpy as np
from gensim.models import KeyedVectors

from gensim_glove._base.arrays import Floats
from gensim_glove._documents.collection import Integers

_WEIGHT_OF_BM25, _WEIGHT_OF_FEEDBACK = 0.7, 2  # Where the cosine has 1.
_FEEDBACK = (np.arange(2, 12) ** -1.5).astype(np.float32)  # The say of each of the first results.
_CANDIDATES = 1000
_PLACES_FOR_RARE_WORDS = 3


def rank(
    dv: KeyedVectors, query: Floats, bm25: Floats, rarity: dict[int, int], topn: int, among: Integers | None
) -> tuple[Integers, np.ndarray]:
    """The best rows and their scores, which do not depend on `among`.

    For each row with a rare word of the query, `rarity` says how many documents have that word.
    """
    dv.fill_norms()
    vectors, norms = dv.vectors[: len(bm25)], dv.norms[: len(bm25)]  # Without any that the user has added.
    cosines = vectors @ query
    cosines /= norms
    if (is_silent := (cosines == 0) & (bm25 == 0)).all():
        return np.zeros(0, np.intp), np.zeros(0, np.float32)
    (cosine_mean, cosine_unit), (bm25_mean, bm25_unit) = _moments(cosines), _moments(bm25)
    sums = bm25 * (_WEIGHT_OF_BM25 * cosine_unit / bm25_unit)
    sums += cosines
    sums[is_silent] = -np.inf
    rows = _highest(sums, max(topn, _CANDIDATES))
    first = rows[np.argsort(-sums[rows], kind="stable")[: len(_FEEDBACK)]]
    centre = np.average(vectors[first] / norms[first, None], 0, _FEEDBACK[: len(first)])
    rare = np.array(list(rarity), np.intp)
    if among is not None:
        rows, rare = among[_highest(sums[among], max(topn, _CANDIDATES))], np.intersect1d(rare, among)
    rows = np.sort(np.append(rows, np.setdiff1d(rare, rows, assume_unique=True)))  # Faster than np.union1d.
    scores = (sums[rows] - cosine_mean) / cosine_unit - _WEIGHT_OF_BM25 * bm25_mean / bm25_unit
    if query.any():  # Those that resemble the first results move up.
        scores += np.einsum("ij,j", vectors[rows], centre) / norms[rows] * (_WEIGHT_OF_FEEDBACK / cosine_unit)
    order = np.argsort(-scores, kind="stable")
    best = order[_chosen(rows[order].tolist(), rarity, topn)]
    return rows[best], scores[best]


def _chosen(ranked: list[int], rarity: dict[int, int], topn: int) -> list[int]:
    """`topn` places among rows that are sorted by score: the best, those with the rarest words, and the next best."""
    rare = sorted((rarity[row], place) for place, row in enumerate(ranked) if row in rarity)
    promised = [place for at, (n_having, place) in enumerate(rare) if n_having == 1 or at < _PLACES_FOR_RARE_WORDS]
    best = range(min(topn, len(ranked)))
    return sorted(list(dict.fromkeys([*best[:1], *promised, *best]))[:topn])


def _highest(scores: Floats, n: int) -> Integers:
    """The places of the `n` highest finite scores, in their own order."""
    places = np.sort(np.argpartition(scores, -n)[-n:]) if n < len(scores) else np.arange(len(scores))
    return places[np.isfinite(scores[places])]


def _moments(scores: Floats) -> tuple[float, float]:
    return float(scores.mean()), float(scores.std()) or 1.0
