"""A document's vector is a weighted sum of one vector for each of its words, fitted so as to tell documents apart.

T holds (1 + ln tf) x idf, with rows of length 1, and X the whitened word vectors. Y = white(T' white(T X)) puts each
word where the documents that use it are, also a word that is too rare to have a vector. Y is rotated onto X and added.
"""

from collections.abc import Container, Hashable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from gensim.models import KeyedVectors
from numpy.typing import NDArray
from scipy import sparse

from gensim_glove._base.arrays import Floats, slices, unit_rows
from gensim_glove._base.threads import one_blas_thread
from gensim_glove._documents.bags import Bags, in_blocks
from gensim_glove._subwords import shared_axis
from gensim_glove._text.analysis import copy_preparation
from gensim_glove._text.vocabulary import numbered
from gensim_glove._vectors.keyed import has_subwords, keyed_vectors

_WEIGHT_OF_DOCUMENTS = 1.3  # Of Y, where X has 1.
_RIDGE = 0.01  # Whitening must not blow up what little a few documents say about most directions.
_WORDS_TO_WHITEN_BY = 200_000
_ROWS_AT_ONCE = 8192


@dataclass(frozen=True)
class Pooling:
    terms: KeyedVectors  # The words of the documents that it was fitted to, times their idf.
    matrix: Floats  # With `offset`, makes a term of any other word's vector.
    offset: Floats

    @classmethod
    def fit(cls, counts: sparse.csc_matrix, key_to_index: dict[Hashable, int], words: KeyedVectors) -> "Pooling":
        """`counts` has a row for each document and a column for each key."""
        n_documents, keys = counts.shape[0], list(key_to_index)
        idf, highest_idf = idf_of(np.diff(counts.indptr), n_documents), idf_of(np.array(0), n_documents)
        with one_blas_thread():
            centre, whitening = _whitening_of(words.vectors[:_WORDS_TO_WHITEN_BY])
            if has_subwords(words):  # Whitening would blow up an unseen word's larger part along this axis.
                shared_axis.remove(whitening.T, shared_axis.find(words.vectors))
            table = np.zeros((len(keys), words.vector_size), np.float32)
            for rows in slices(len(keys), _ROWS_AT_ONCE):
                known, vectors = vectors_of(keys[rows], words)
                table[[key_to_index[key] for key in known]] = (vectors - centre) @ whitening
            mean = _move_towards_documents(table, counts, idf)
        # Taken from each word, not from each document, the mean leaves a plain sum. Words that nothing has placed stay
        # at zero, or they would all be the same.
        np.subtract(table, mean, out=table, where=table.any(axis=1, keepdims=True))
        table *= idf[:, None]
        terms = keyed_vectors([], table)
        terms.index_to_key, terms.key_to_index = keys, key_to_index
        copy_preparation(words, terms)
        return cls(terms, whitening * highest_idf, -(np.einsum("i,ij", centre, whitening) + mean) * highest_idf)

    def terms_of(self, words: Container[Hashable]) -> KeyedVectors:
        """A copy of those terms that are among the words."""
        rows = {key: row for key, row in self.terms.key_to_index.items() if key in words}
        copy_preparation(self.terms, terms := keyed_vectors(rows, self.terms.vectors[list(rows.values())]))
        return terms

    def pool(self, bags: Bags, words: KeyedVectors) -> Floats:
        """A document's row does not depend on the other documents, down to its last bit."""
        sums = _damped(bags.among(self.terms.key_to_index)) @ self.terms.vectors
        unseen, vectors = vectors_of(sorted(set(bags.keys).difference(self.terms.key_to_index), key=repr), words)
        if unseen:
            sums += _damped(bags.among(unseen)) @ (np.einsum("ij,jk", vectors, self.matrix) + self.offset)
        return unit_rows(sums)

    def pool_all(self, batches: Iterable[Bags], words: KeyedVectors) -> Floats:
        none = np.zeros((0, words.vector_size), np.float32)
        return np.concatenate([none, *(self.pool(bags, words) for bags in batches)])


def _move_towards_documents(table: Floats, counts: sparse.csc_matrix, idf: Floats) -> Floats:
    """Add Y to X, which is `table`. Return the mean of the sum over the documents' words."""
    moved, totals = np.zeros_like(table), np.zeros(len(table), np.float32)
    gram = np.zeros((table.shape[1],) * 2)
    for weights in _weights_in(counts, idf):
        gram += _gram(documents := weights @ table)
        totals += np.bincount(weights.indices, weights.data, len(table))
        by_word = weights.T.tocsr()
        for rows in slices(len(table), _ROWS_AT_ONCE):
            moved[rows] += by_word[rows] @ documents
    # Only small matrices are multiplied until the end: Y is `moved` times `turn`.
    turn = _inverse_root(gram)
    turn = turn @ _inverse_root(turn @ _gram(moved) @ turn)
    left, _, right = np.linalg.svd(turn.T @ (moved.T @ table))
    turn = turn @ left @ right
    gram_of_moved = sum(_gram(weights @ moved) for weights in _weights_in(counts, idf))
    if (size := np.sum(turn * np.dot(gram_of_moved, turn))) > 0:
        turn *= _WEIGHT_OF_DOCUMENTS * np.sqrt(np.trace(gram) / size)
        for rows in slices(len(table), _ROWS_AT_ONCE):
            table[rows] += moved[rows] @ turn.astype(np.float32)
    # As if there were one more document at the origin, or a lone document would be nothing but rounding.
    return totals @ table / np.float32(max(totals.sum() * (1 + 1 / max(counts.shape[0], 1)), 1))


def _weights_in(counts: sparse.csc_matrix, idf: Floats) -> Iterator[sparse.csr_matrix]:
    for weights in map(_damped, in_blocks(counts)):
        weights.data *= idf[weights.indices]
        lengths = np.sqrt(weights.power(2) @ np.ones(len(idf), np.float32))
        weights.data /= lengths.repeat(np.diff(weights.indptr))
        yield weights


def _damped(counts: sparse.csr_matrix) -> sparse.csr_matrix:
    counts.data = 1 + np.log(counts.data)
    return counts


def idf_of(n_having: NDArray[np.integer], n_documents: int) -> Floats:
    return np.log((n_documents + 1) / (n_having + 0.5)).astype(np.float32)


def vectors_of(keys: list[Hashable], words: KeyedVectors) -> tuple[dict[Hashable, int], Floats]:
    """The row of each key that has a vector, and those vectors."""
    known = numbered(key for key in keys if key in words.key_to_index or isinstance(key, str) and has_subwords(words))
    return known, np.array(list(map(words.get_vector, known)), np.float32).reshape(-1, words.vector_size)


def _whitening_of(vectors: Floats) -> tuple[Floats, Floats]:
    centre = vectors.sum(axis=0, dtype=np.float64) / (len(vectors) + 1)
    blocks = (vectors[rows] - centre for rows in slices(len(vectors), _ROWS_AT_ONCE))
    gram = sum(map(_gram, blocks), np.zeros((len(centre),) * 2))
    return centre.astype(np.float32), _inverse_root(gram).astype(np.float32)


def _gram(rows: NDArray[np.floating]) -> NDArray[np.float64]:
    return (rows.T @ rows).astype(np.float64)


def _inverse_root(gram: NDArray[np.float64]) -> NDArray[np.float64]:
    strengths, axes = np.linalg.eigh(gram)
    strengths = strengths.clip(0)  # Rounding can leave a direction that the rows lack below zero.
    return (axes / np.sqrt(strengths + (_RIDGE * strengths.mean() or 1))) @ axes.T
