"""GloVe's count-based relatives. Each reweights a matrix of counts, takes one SVD and returns ``KeyedVectors``."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

import numpy as np
from gensim.models import KeyedVectors
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.linalg import svds

from gensim_glove import Cooccurrence
from gensim_glove._base import checks
from gensim_glove._documents.bags import bags_of, counts_by_word
from gensim_glove._tables.values import values_of
from gensim_glove._text.corpus import open_corpus
from gensim_glove._text.reading import Analyzer
from gensim_glove._text.vocabulary import numbered
from gensim_glove._vectors.keyed import keyed_vectors

__all__ = ["coals", "hal", "lsa", "ppmi_svd", "svd"]

_TRANSFORMS = {"raw": np.positive, "sqrt": np.sqrt, "log": np.log1p}


def svd(
    counts: Cooccurrence,
    *,
    vector_size: int = 100,
    transform: Literal["raw", "sqrt", "log"] = "raw",
    cap: float | None = None,
    max_contexts: int | None = 10_000,
    stopwords: Iterable[str] = (),
    singular_power: float = 0.5,
) -> KeyedVectors:
    """Factorise the counts X, their square roots (the paper's SVD-S) or log(1 + X) (its SVD-L).

    Parameters
    ----------
    counts : Cooccurrence
        For a ramped window, count with ``distance_weighting="linear"``.
    vector_size : int, default=100
    transform : {"raw", "sqrt", "log"}, default="raw"
    cap : float, optional
        Lower every larger count to this, before the transform.
    max_contexts : int or None, default=10000
        Keep only the columns of this many most frequent words.
    stopwords : iterable of str, optional
        Words to drop as contexts, before `max_contexts` applies. They still get vectors.
    singular_power : float, default=0.5
        The vectors are the rows of ``U @ S ** singular_power``. Use 1 for the textbook projection.

    Returns
    -------
    KeyedVectors
    """
    checks.choice("transform", transform, _TRANSFORMS)
    cap = np.inf if cap is None else checks.number("cap", cap, zero=False)
    matrix = counts.to_scipy()[:, _contexts(counts, max_contexts, stopwords)]
    matrix.data = _TRANSFORMS[transform](np.minimum(matrix.data, cap))
    return _factorise(counts.index_to_key, counts.frequencies, matrix, vector_size, singular_power)


def ppmi_svd(
    counts: Cooccurrence,
    *,
    vector_size: int = 100,
    smoothing: float = 0.75,
    max_contexts: int | None = 10_000,
    stopwords: Iterable[str] = (),
    singular_power: float = 0.5,
) -> KeyedVectors:
    """Factorise the positive pointwise mutual information, ``max(0, log(P(k | w) / P(k)))``.

    Parameters
    ----------
    counts : Cooccurrence
    smoothing : float, default=0.75
        P(k) is proportional to the column's sum raised to this power. Use 1 for plain PPMI.
    vector_size, max_contexts, stopwords, singular_power
        As in `svd`. The probabilities are taken before any column is dropped.

    Returns
    -------
    KeyedVectors
    """
    checks.number("smoothing", smoothing, high=1)
    contexts = _contexts(counts, max_contexts, stopwords)
    matrix = counts.to_scipy()
    row_sums, prior = matrix.sum(axis=1).A1, matrix.sum(axis=0).A1 ** smoothing
    matrix, prior = matrix[:, contexts], prior[contexts] / prior.sum()
    matrix.data = np.log(np.maximum(matrix.data / (_per_cell(matrix, row_sums) * prior[matrix.indices]), 1))
    return _factorise(counts.index_to_key, counts.frequencies, matrix, vector_size, singular_power)


def hal(
    counts: Cooccurrence,
    *,
    vector_size: int = 100,
    max_contexts: int | None = 10_000,
    stopwords: Iterable[str] = (),
    singular_power: float = 0.5,
) -> KeyedVectors:
    """Factorise HAL's rows: each word's left and right contexts side by side, scaled to length 1.

    Parameters
    ----------
    counts : Cooccurrence
        Counted with ``symmetric=False``. HAL's own window is ``window=10, distance_weighting="linear"``.
    vector_size, max_contexts, stopwords, singular_power
        As in `svd`. Each side has `max_contexts` columns.

    Returns
    -------
    KeyedVectors
    """
    if counts.settings.get("symmetric"):
        raise ValueError("HAL tells left contexts from right, but these counts add them. Count with symmetric=False.")
    contexts = _contexts(counts, max_contexts, stopwords)
    matrix = counts.to_scipy()
    matrix = sparse.hstack([matrix[contexts].T.tocsr(), matrix[:, contexts]], format="csr")
    return _factorise(counts.index_to_key, counts.frequencies, _unit_rows(matrix), vector_size, singular_power)


def coals(
    counts: Cooccurrence,
    *,
    vector_size: int = 100,
    max_contexts: int | None = 10_000,
    stopwords: Iterable[str] = (),
    singular_power: float = 0.5,
) -> KeyedVectors:
    """Factorise COALS's matrix: the square roots of the positive correlations between words and contexts.

    Parameters
    ----------
    counts : Cooccurrence
        COALS's own window is ``window=4, distance_weighting="linear"``.
    vector_size, max_contexts, stopwords, singular_power
        As in `svd`. The correlations are taken after columns are dropped.

    Returns
    -------
    KeyedVectors
    """
    matrix = counts.to_scipy()[:, _contexts(counts, max_contexts, stopwords)]
    total = matrix.data.sum()
    word, context = _per_cell(matrix, matrix.sum(axis=1).A1) / total, matrix.sum(axis=0).A1[matrix.indices] / total
    covariance = matrix.data / total - word * context
    variances = word * (1 - word) * context * (1 - context)
    keep = (covariance > 0) & (variances > 0)
    matrix.data[~keep] = 0
    matrix.data[keep] = np.sqrt(covariance[keep] / np.sqrt(variances[keep]))
    return _factorise(counts.index_to_key, counts.frequencies, matrix, vector_size, singular_power)


def lsa(
    documents: Iterable[Sequence[str]],
    keys: Sequence[str],
    *,
    vector_size: int = 100,
    weighting: Literal["log-entropy", "raw"] = "log-entropy",
    singular_power: float = 0.5,
    seed: int = 1,
) -> KeyedVectors:
    """Factorise the term-document matrix.

    Parameters
    ----------
    documents : iterable of lists of str
        Read once.
    keys : list of str
        The vocabulary, such as ``counts.index_to_key``. Other words are ignored.
    weighting : {"log-entropy", "raw"}, default="log-entropy"
        Weight as gensim's ``LogEntropyModel`` does, with documents scaled to length 1, or use the counts as they are.
    seed : int, default=1
        Where the solver starts. It decides little but the signs of the coordinates.
    vector_size, singular_power
        As in `svd`.

    Returns
    -------
    KeyedVectors
    """
    checks.choice("weighting", weighting, ("log-entropy", "raw"))
    keys = list(dict.fromkeys(keys if isinstance(keys, Mapping) else values_of(keys, "keys")))
    counts = counts_by_word(bags_of(map(list, open_corpus(documents, None)), Analyzer()), numbered(keys))
    matrix = counts[:, : len(keys)].tocsr().astype(np.float64)
    if not matrix.nnz:
        raise ValueError("No document holds any of the keys. Pass the corpus from which the keys were taken.")
    matrix, frequencies = matrix[matrix.getnnz(axis=1) > 0], matrix.sum(axis=0).A1
    if weighting == "log-entropy":
        share = matrix.data / frequencies[matrix.indices]
        entropy = -np.bincount(matrix.indices, share * np.log(share), len(keys))
        matrix.data = np.log1p(matrix.data) * (1 - entropy / np.log(matrix.shape[0] + 1))[matrix.indices]
        matrix = _unit_rows(matrix)
    return _factorise(keys, frequencies, matrix.T, vector_size, singular_power, seed)


def _contexts(counts: Cooccurrence, max_contexts: int | None, stopwords: Iterable[str]) -> NDArray[np.intp]:
    if max_contexts is not None:
        max_contexts = checks.integer("max_contexts", max_contexts)
    if isinstance(stopwords, str):
        raise TypeError(f"stopwords must be a list of words, not the string {stopwords!r}. Try gensim's STOPWORDS.")
    words = stopwords if isinstance(stopwords, Mapping) else values_of(stopwords, "stopwords")
    dropped = [counts.key_to_index[word] for word in words if word in counts]
    by_frequency = np.argsort(-counts.frequencies, kind="stable")
    return np.sort(by_frequency[~np.isin(by_frequency, dropped)][:max_contexts])


def _per_cell(matrix: sparse.csr_matrix, per_row: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.repeat(per_row, np.diff(matrix.indptr))


def _unit_rows(matrix: sparse.csr_matrix) -> sparse.csr_matrix:
    matrix.data /= _per_cell(matrix, np.sqrt(matrix.power(2).sum(axis=1).A1))
    return matrix


def _factorise(
    keys: Sequence[str], frequencies: NDArray[Any], matrix: Any, vector_size: int, power: float, seed: int = 0
) -> KeyedVectors:
    """`matrix` is sparse, with a row for each key."""
    checks.number("singular_power", power)
    if checks.integer("vector_size", vector_size) > min(matrix.shape):
        raise ValueError(
            f"vector_size={vector_size} does not fit a matrix of {matrix.shape[0]} x {matrix.shape[1]} counts. "
            f"Choose from 1 to {min(matrix.shape)}, or use more text and contexts."
        )
    matrix = matrix.astype(np.float32)
    matrix.eliminate_zeros()
    if matrix.nnz == 0:
        raise ValueError("Every weighted count is zero, so there is nothing to factorise. Use more text or contexts.")
    if min(matrix.shape) <= 4 * vector_size:  # Lanczos needs room to work in, and saves nothing here.
        _, singular_values, right = np.linalg.svd(matrix.toarray(), full_matrices=False)
    else:
        start = np.random.default_rng(seed).standard_normal(min(matrix.shape), dtype=np.float32)
        _, singular_values, right = svds(matrix, vector_size, v0=start)
    largest = np.argsort(-singular_values, kind="stable")[:vector_size]
    largest = largest[singular_values[largest] > 1e-6 * singular_values.max()]  # The rest is float32's noise.
    # M V = U S, and unlike the solver's U it is exactly zero for a word that has no contexts.
    vectors = matrix @ right[largest].T * singular_values[largest] ** (power - 1)
    padded = np.pad(vectors, ((0, 0), (0, vector_size - vectors.shape[1])))  # The rank may be lower.
    keyed = keyed_vectors(keys, np.ascontiguousarray(padded, np.float32))
    keyed.expandos["count"] = frequencies.astype(np.int64)
    return keyed
