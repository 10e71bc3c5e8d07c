"""Finding documents: BM25 on words and stems, its sum with the cosine, and pairs that are nearly the same."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator
from difflib import get_close_matches
from functools import cached_property

import numpy as np
from gensim.models import KeyedVectors
from numpy.typing import NDArray
from scipy import sparse

from gensim_glove._base.arrays import Floats

_K1, _B = 1.2, 0.75  # BM25's usual values.
_STEM_LETTERS = 5  # A word's start does as well as a stemmer in English, and needs no language to be named.
_WEIGHT_OF_WHOLE_WORDS = 0.3  # Where stems have 1.
_WEIGHT_OF_BM25, _WEIGHT_OF_FEEDBACK = 0.7, 2  # Where the cosine has 1.
_FEEDBACK = (np.arange(2, 12) ** -1.5).astype(np.float32)  # The say of each of the first results.
_CANDIDATES = 1000
_CLOSE_SPELLING = 0.8
_BLOCK = 2048
_ROUNDING = 1e-6  # Equal vectors must reach a cosine of 1.
_DIGIT = re.compile(r"\d")


class Index:
    def __init__(self, postings: sparse.csr_matrix, words: dict[Hashable, int]) -> None:
        """`postings` has a row of counts for each word, and a column for each document."""
        self.words, self._postings = words, postings
        lengths = np.ones(len(words), np.float32) @ postings
        self._saturation = _K1 * (1 - _B + _B * lengths / np.float32(max(lengths.sum(), 1) / max(len(lengths), 1)))
        self._stems: dict[Hashable, int] = {}
        stems = [self._stems.setdefault(_stem(word), len(self._stems)) for word in words]
        entries = np.ones(len(words), np.float32), (stems, range(len(words)))
        self._words_by_stem = sparse.csr_matrix(entries, (len(self._stems), len(words)))

    def has_stem_of(self, word: Hashable) -> bool:
        return _stem(word) in self._stems

    def has_any(self, words: list[Hashable]) -> bool:
        """Or one of nearly the same spelling. Any gibberish has subwords, and may start as a known word does."""
        return any(word in self.words for word in words) or any(map(self._has_similar, words))

    def bm25(self, query: list[Hashable]) -> Floats:
        """The score of each document. A word or stem counts once, however often the query has it."""
        weights = {self.words[word]: _WEIGHT_OF_WHOLE_WORDS for word in query if word in self.words}
        starts, members, shared = self._words_by_stem.indptr, self._words_by_stem.indices, []
        for stem in sorted({self._stems[stem] for stem in map(_stem, query) if stem in self._stems}):
            if starts[stem + 1] - starts[stem] > 1:
                shared.append(stem)
            else:  # The commonest words are short, and so alone with their stem. Their long rows are read only once.
                row = int(members[starts[stem]])
                weights[row] = weights.get(row, 0) + 1
        scores = self._score(self._postings[list(weights)], list(weights.values()))
        if shared:
            scores += self._score(self._words_by_stem[shared] @ self._postings, 1)
        return scores

    def _score(self, postings: sparse.csr_matrix, weights: list[float] | float) -> Floats:
        n_having = np.diff(postings.indptr)
        idf = np.log1p((postings.shape[1] - n_having + 0.5) / (n_having + 0.5))
        postings.data /= postings.data + self._saturation.take(postings.indices)
        return (idf * weights).astype(np.float32) @ postings

    def _has_similar(self, word: Hashable) -> bool:
        if not isinstance(word, str) or not word.isalpha():  # Two numbers or codes are not alike for being close.
            return False
        return bool(get_close_matches(word, self._words_by_start.get(word[:2], ()), 1, _CLOSE_SPELLING))

    @cached_property
    def _words_by_start(self) -> dict[str, list[str]]:
        groups = defaultdict(list)
        for word in self.words:
            if isinstance(word, str):
                groups[word[:2]].append(word)
        return groups


def fill_norms(vectors: KeyedVectors) -> None:
    """gensim would take a copy of the vectors for this, and then divide the empty ones by zero."""
    norms = np.sqrt(np.einsum("ij,ij->i", vectors.vectors, vectors.vectors))
    vectors.norms = np.where(norms > 0, norms, 1)


def rank(
    documents: KeyedVectors, query: Floats, matches: Floats, topn: int
) -> tuple[NDArray[np.intp], NDArray[np.floating]]:
    """The best rows and their scores. Those that resemble the first results move up."""
    vectors, norms = documents.vectors, _norms_of(documents)
    cosines = vectors @ query
    cosines /= norms
    is_silent = (cosines == 0) & (matches == 0)
    if not (n_candidates := min(max(topn, _CANDIDATES), len(cosines) - int(np.count_nonzero(is_silent)))):
        return np.zeros(0, np.intp), np.zeros(0, np.float32)
    (cosine_mean, cosine_unit), (match_mean, match_unit) = _moments(cosines), _moments(matches)
    scores = matches * (_WEIGHT_OF_BM25 * cosine_unit / match_unit)
    scores += cosines
    scores[is_silent] = -np.inf
    rows = np.sort(np.argpartition(scores, -n_candidates)[-n_candidates:])
    scores = (scores[rows] - cosine_mean) / cosine_unit - _WEIGHT_OF_BM25 * match_mean / match_unit
    if query.any():
        units, first = vectors[rows] / norms[rows, None], np.argsort(-scores, kind="stable")[: len(_FEEDBACK)]
        centre = np.average(units[first], 0, _FEEDBACK[: len(first)])
        scores += np.einsum("ij,j", units, centre) * (_WEIGHT_OF_FEEDBACK / cosine_unit)
    best = np.argsort(-scores, kind="stable")[:topn]
    return rows[best], scores[best]


def close_pairs(documents: KeyedVectors, threshold: float) -> Iterator[tuple[int, int, float]]:
    """Rows whose cosine reaches the threshold, the lower row first."""
    vectors, norms = documents.vectors, _norms_of(documents)

    def units(start: int) -> Floats:
        return vectors[start : start + _BLOCK] / norms[start : start + _BLOCK, None]

    for top in range(0, len(vectors), _BLOCK):
        rows = units(top)
        for left in range(top, len(vectors), _BLOCK):
            cosines = (rows @ units(left).T).ravel()
            found = np.flatnonzero(cosines >= threshold * (1 - _ROUNDING))
            firsts, seconds = np.divmod(found, min(_BLOCK, len(vectors) - left))
            for at in np.flatnonzero(top + firsts < left + seconds):
                yield top + int(firsts[at]), left + int(seconds[at]), min(float(cosines[found[at]]), 1.0)


def _norms_of(vectors: KeyedVectors) -> Floats:
    if vectors.norms is None:
        fill_norms(vectors)
    return vectors.norms


def _moments(scores: Floats) -> tuple[float, float]:
    return float(scores.mean()), float(scores.std()) or 1.0


def _stem(word: Hashable) -> Hashable:
    """A number or a code is not inflected."""
    return word[:_STEM_LETTERS] if isinstance(word, str) and not _DIGIT.search(word) else word
