"""Which documents have the words of a query, also within a phrase, without accents or in another inflection."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Hashable
from difflib import get_close_matches
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from Stemmer import Stemmer

from gensim_glove._base.arrays import Floats
from gensim_glove._documents.bags import columns_in

_K1, _B = 1.2, 0.75  # BM25's usual values.
_WEIGHT_OF_WHOLE_WORDS = 0.3  # Where stems have 1.
_MOST_DOCUMENTS_OF_A_RARE_WORD = 3
_CLOSE_SPELLING = 0.8
_NOT_INFLECTED = re.compile(r"[\d\ud800-\udfff]")  # Numbers and codes, and what the stemmers cannot encode.
# The marks on Latin, Greek and Cyrillic letters. Those of other scripts are often vowels.
_ACCENTS = dict.fromkeys(range(0x300, 0x370)) | str.maketrans("đħıłø", "dhilo")


class Match(NamedTuple):
    """The keys that have one word of a query, by their numbers."""

    as_written: tuple[int, ...]  # Or, if there are none, with any accents.
    by_stem: tuple[int, ...]


class Matcher:
    def __init__(self, postings: sparse.csr_matrix, keys: list[Hashable], language: str | None, delimiter: str) -> None:
        """`postings` has a row of counts for each key, and a column for each document."""
        self._postings, self._keys, self._language, self._delimiter = postings, keys, language, delimiter
        lengths = np.ones(len(keys), np.float32) @ postings
        self._saturation = _K1 * (1 - _B + _B * lengths / np.float32(max(lengths.sum(), 1) / max(len(lengths), 1)))
        self._keys_by_stem: dict[Hashable, list[tuple[int, Hashable]]] = defaultdict(list)  # With the word in each.
        stemmer = self._stemmer()
        for number, key in enumerate(keys):
            for word in self._words_in(key):
                for stem in _stems(word, stemmer):
                    self._keys_by_stem[stem].append((number, word))

    def find(self, query: list[Hashable]) -> list[Match]:
        matches, stemmer = [], self._stemmer()
        for word in dict.fromkeys(word for key in query for word in self._words_in(key)):
            if found := [pair for stem in _stems(word, stemmer) for pair in self._keys_by_stem.get(stem, ())]:
                same = {key for key, other in found if other == word}
                same = same or {key for key, other in found if _plain(other) == _plain(word)}
                matches.append(Match(tuple(sorted(same)), tuple(sorted(dict(found)))))
        return matches

    def respelled(self, query: list[Hashable]) -> list[Hashable]:
        """Keys that are spelled nearly like these. Two numbers or codes are not alike for being close."""
        words, by_start = [word for word in query if isinstance(word, str) and word.isalpha()], defaultdict(list)
        for key in self._keys if words else ():
            by_start[str(key)[:2]].append(str(key))
        return [key for word in words for key in get_close_matches(word, by_start[word[:2]], 1, _CLOSE_SPELLING)]

    def bm25(self, matches: list[Match]) -> Floats:
        """The score of each document. A word or stem counts once, however often the query has it."""
        weights: Any = Counter({match.by_stem for match in matches})
        for term in {match.as_written for match in matches} - {()}:
            weights[term] += _WEIGHT_OF_WHOLE_WORDS
        # Sorted, so that the order of the words does not change the rounding.
        alone, terms = sorted(term for term in weights if len(term) == 1), sorted(t for t in weights if len(t) > 1)
        keys, starts = list(chain.from_iterable(terms)), np.cumsum([0, *map(len, terms)], dtype=np.int32)
        parts = np.ones(len(keys), np.float32), np.array(keys, np.int32), starts
        summed = sparse.csr_matrix(parts, (len(terms), len(self._keys))) @ self._postings
        rows = self._postings[[key for (key,) in alone]]  # Much faster than that product.
        return self._score(rows, [weights[term] for term in alone]) + self._score(summed, [weights[t] for t in terms])

    def _score(self, postings: sparse.csr_matrix, weights: list[float]) -> Floats:
        n_having = np.diff(postings.indptr)
        idf = np.log1p((postings.shape[1] - n_having + 0.5) / (n_having + 0.5))
        postings.data /= postings.data + self._saturation.take(postings.indices)
        return (idf * weights).astype(np.float32) @ postings

    def rare(self, matches: list[Match]) -> list[np.ndarray]:
        """For each word that few documents have, those documents."""
        most, groups = _MOST_DOCUMENTS_OF_A_RARE_WORD, []
        for match in matches:
            having = [columns_in(self._postings, key) for key in match.as_written or match.by_stem]
            if max(map(len, having)) <= most and len(documents := np.unique(np.concatenate(having))) <= most:
                groups.append(documents)
        return groups

    def _words_in(self, key: Hashable) -> list[Hashable]:
        """A phrase stands for itself and for its words."""
        is_phrase = isinstance(key, str) and self._delimiter in key
        return [key, *filter(None, str(key).split(self._delimiter))] if is_phrase else [key]

    def _stemmer(self) -> Any:
        """Threads must not share one."""
        return self._language and Stemmer(self._language, 0)


def _stems(word: Any, stemmer: Any) -> set[Hashable]:
    """A stemmer may cut a word elsewhere once its accents are gone, so both count."""
    if not stemmer or not isinstance(word, str) or _NOT_INFLECTED.search(word):
        return {_plain(word)}
    return {_plain(stemmer.stemWord(spelling)) for spelling in {word, _plain(word)}}


def _plain(word: Any) -> Any:
    has_no_accents = not isinstance(word, str) or word.isascii()
    return word if has_no_accents else unicodedata.normalize("NFD", word).translate(_ACCENTS)
