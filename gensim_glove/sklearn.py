"""Document vectors for scikit-learn."""

import os
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, islice, repeat
from typing import Any

import numpy as np
from gensim.models import KeyedVectors
from numpy.typing import NDArray
from scipy import sparse

from gensim_glove._base import checks
from gensim_glove._base.files import PathLike
from gensim_glove._base.keyed import check_vectors
from gensim_glove._formats.vector_files import load_vectors
from gensim_glove._model.glove import GloVe
from gensim_glove._text.documents import Tokenizer, check_tokenizer, tokens_of
from gensim_glove._text.values import content_of, is_frame, refuse_texts_as_tokens
from gensim_glove._text.words import tokenize

try:
    from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
    from sklearn.utils.validation import check_is_fitted
except ImportError as error:
    raise ImportError("GloVeVectorizer needs scikit-learn: pip install 'gensim_glove[sklearn]'.") from error

__all__ = ["GloVeVectorizer"]

_SIF_SMOOTHING = 1e-3
_DOCUMENTS_AT_ONCE = 512
_TRAINING = "vector_size", "window", "min_count", "epochs", "seed", "workers"


class GloVeVectorizer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Turn strings or lists of tokens into document vectors, from word vectors that it trains or is given.

    Unknown words are left out. A document without a known word gives zeros.

    Parameters
    ----------
    vectors : KeyedVectors or path, optional
        Use these, and train nothing.
    pooling : {"mean", "sif"}, default="mean"
        The mean of a document's word vectors, or smooth inverse frequency (Arora, Liang and Ma, 2017), which weights
        a word by 0.001 / (0.001 + its share of the words in `fit`) and removes the direction that documents share.
    tokenizer : callable, default=tokenize
        Applied to strings. Lists of tokens are taken as they are.
    window : int, default=15
        Wider than `GloVe`'s, because what a document is about shows in its wider contexts.
    vector_size, min_count, epochs, seed, workers : int, optional
        As for `GloVe`, and by default as there.
    options : dict, optional
        Any other arguments of `GloVe`, such as ``{"pretrained": vectors}``.

    Attributes
    ----------
    vectors_ : KeyedVectors
    """

    def __init__(
        self,
        vectors: KeyedVectors | PathLike | None = None,
        *,
        pooling: str = "mean",
        tokenizer: Tokenizer | None = None,
        vector_size: int | None = None,
        window: int = 15,
        min_count: int | None = None,
        epochs: int | None = None,
        seed: int | None = None,
        workers: int | None = None,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        self.vectors = vectors
        self.pooling = pooling
        self.tokenizer = tokenizer
        self.vector_size = vector_size
        self.window = window
        self.min_count = min_count
        self.epochs = epochs
        self.seed = seed
        self.workers = workers
        self.options = options

    def fit(self, X: Iterable[Any], y: Any = None) -> "GloVeVectorizer":
        """Learn from the documents `X`. `y` is not used."""
        checks.choice("pooling", self.pooling, ("mean", "sif"))
        given = None if self.vectors is None else self._given_vectors()
        documents = self._documents(list(X) if isinstance(X, Iterator) else X, given)
        vectors = self._train(documents) if given is None else given
        weights = common = None
        if self.pooling == "sif":
            weights, common = _fit_sif(documents, vectors)
        self.vectors_, self._weights, self._common = vectors, weights, common
        return self

    def transform(self, X: Iterable[Any]) -> NDArray[np.float32]:
        """The vectors of the documents `X`, of shape (n_documents, vector_size)."""
        check_is_fitted(self)
        parts = _pooled(self._documents(X, self.vectors_), self.vectors_, self._weights)
        pooled = np.concatenate([np.empty((0, self._n_features_out), np.float32), *parts], dtype=np.float32)
        if self._common is not None:
            pooled -= np.outer(pooled @ self._common, self._common)
        return pooled

    def fit_transform(self, X: Iterable[Any], y: Any = None) -> NDArray[np.float32]:
        """`fit`, then `transform`."""
        documents = list(X) if isinstance(X, Iterator) else X
        return self.fit(documents).transform(documents)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array, tags.input_tags.allow_nan = True, False, True
        tags.transformer_tags.preserves_dtype = []
        return tags

    @property
    def _n_features_out(self) -> int:
        return self.vectors_.vector_size

    def _documents(self, X: Any, vectors: KeyedVectors | None) -> "_TokenLists":
        check_tokenizer(self.tokenizer)
        if isinstance(X, str | bytes | os.PathLike) or sparse.issparse(X):
            raise ValueError(f"Expected many documents, not one {type(X).__name__}. Pass a list, or Documents(path).")
        if is_frame(X) or (isinstance(X, np.ndarray) and X.shape[1:] == (1,) and X.dtype.kind in "OU"):
            if np.shape(X)[1:] != (1,):
                raise ValueError("Expected one column of documents, not a table. Select it, as in table['body'].")
            X = np.asarray(X)[:, 0]
        return _TokenLists(X, self.tokenizer or tokenize, vectors)

    def _train(self, documents: "_TokenLists") -> KeyedVectors:
        given = {name: value for name in _TRAINING if (value := getattr(self, name)) is not None}
        return GloVe(documents, **{**given, **(self.options or {})}).wv

    def _given_vectors(self) -> KeyedVectors:
        vectors = load_vectors(self.vectors) if isinstance(self.vectors, str | os.PathLike) else self.vectors
        check_vectors(vectors)
        return vectors


@dataclass
class _TokenLists:
    documents: Iterable[Any]
    tokenizer: Tokenizer
    vectors: KeyedVectors | None

    def __iter__(self) -> Iterator[list[Hashable]]:
        contents = (content_of(document, "Document", number) for number, document in enumerate(self.documents))
        first = list(islice(contents, _DOCUMENTS_AT_ONCE))
        lists = [content for content in first if isinstance(content, list)]
        has_spaces = any(isinstance(token, str) and " " in token for token in chain.from_iterable(lists))
        if has_spaces and self.vectors is None:  # The rows of a table have one length.
            refuse_texts_as_tokens(lists, may_be_names=len(set(map(len, lists))) > 1)
        elif has_spaces and self.vectors is not None and not any(" " in str(key) for key in self.vectors.index_to_key):
            refuse_texts_as_tokens(lists, may_be_names=False)
        return (tokens_of(content, self.tokenizer) for content in chain(first, contents))


def _word_counts(documents: Iterable[list[Hashable]], vectors: KeyedVectors) -> Iterator[sparse.csr_matrix]:
    """A batch of documents at a time, with an entry of 1 for each use of a known word."""
    remaining = iter(documents)
    while batch := list(islice(remaining, _DOCUMENTS_AT_ONCE)):
        ends = np.cumsum([0, *map(len, batch)])
        indices = np.fromiter(map(vectors.key_to_index.get, chain.from_iterable(batch), repeat(-1)), np.int32, ends[-1])
        known = np.flatnonzero(indices >= 0)
        parts = np.ones(len(known), np.float32), indices[known], np.searchsorted(known, ends)
        yield sparse.csr_matrix(parts, (len(batch), len(vectors.vectors)))


def _pooled(
    documents: Iterable[list[Hashable]], vectors: KeyedVectors, weights: NDArray[np.float32] | None
) -> Iterator[NDArray[np.float32]]:
    for counts in _word_counts(documents, vectors):
        lengths = np.maximum(np.diff(counts.indptr), 1).astype(np.float32)
        if weights is not None:
            counts.data = weights[counts.indices]
        yield counts @ vectors.vectors / lengths[:, None]


def _fit_sif(documents: Iterable[list[Hashable]], vectors: KeyedVectors) -> tuple[NDArray[np.float32], Any]:
    """The weight of each word, and the first singular vector of the documents, unless that is all there is to them."""
    frequencies = np.zeros(len(vectors.vectors))
    for counts in _word_counts(documents, vectors):
        np.add.at(frequencies, counts.indices, 1.0)
    weights = (_SIF_SMOOTHING / (_SIF_SMOOTHING + frequencies / max(frequencies.sum(), 1))).astype(np.float32)
    gram = np.zeros((vectors.vector_size, vectors.vector_size))
    for part in _pooled(documents, vectors, weights):
        gram += part.T.astype(np.float64) @ part
    strengths, directions = np.linalg.eigh(gram)
    return weights, directions[:, -1].astype(np.float32) if strengths[:-1].sum() > 1e-9 * strengths[-1] else None
