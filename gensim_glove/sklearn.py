"""Document vectors for scikit-learn."""

import os
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from functools import cached_property, partial
from itertools import tee
from typing import Any

import numpy as np
from gensim.models import KeyedVectors
from numpy.typing import NDArray

from gensim_glove._base import checks
from gensim_glove._base.arrays import Floats
from gensim_glove._base.files import PathLike
from gensim_glove._documents import sources
from gensim_glove._documents.bags import Bags, bags_of, counts_by_word
from gensim_glove._documents.pooling import Pooling, vectors_of
from gensim_glove._formats.vector_files import load_vectors
from gensim_glove._model.glove import GloVe
from gensim_glove._text import analysis
from gensim_glove._text.by_name import picklable
from gensim_glove._text.documents import Tokenizer, check_tokenizer
from gensim_glove._text.reading import Analyzer
from gensim_glove._text.words import tokenize
from gensim_glove._vectors.keyed import check_vectors

try:
    from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
    from sklearn.utils.validation import check_is_fitted
except ImportError as error:
    raise ImportError("GloVeVectorizer needs scikit-learn: pip install 'gensim_glove[sklearn]'.") from error

__all__ = ["GloVeVectorizer"]

_VERSION = 1
_SIF_SMOOTHING = 1e-3
_TRAINING = "vector_size", "window", "min_count", "epochs", "seed", "workers"


class GloVeVectorizer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Turn strings or lists of tokens into document vectors, from word vectors that it trains or is given.

    Text is prepared as it was for training the vectors, with their tokenizer, phrases and subwords. Other unknown
    words are left out. A document without a known word gives zeros.

    Parameters
    ----------
    vectors : KeyedVectors or path, optional
        Use these, and train nothing.
    pooling : {"tfidf", "mean", "sif"}, default="tfidf"
        "tfidf" is that of `DocGloVe`: a weighted sum of length 1, fitted to the documents. "mean" is the plain mean.
        "sif" is smooth inverse frequency (Arora, Liang and Ma, 2017), which weights a word by 0.001 / (0.001 + its
        share of the words in `fit`) and removes the direction that documents share.
    tokenizer : callable, optional
        Applied to strings. By default it is that of the vectors; to train them, that of `Documents`, or `tokenize`.
    window : int, default=15
        Wider than `GloVe`'s, because what a document is about shows in its wider contexts.
    vector_size, min_count, epochs, seed, workers : int, optional
        As for `GloVe`, and by default as there.
    options : dict, optional
        Any other arguments of `GloVe`, such as ``{"pretrained": vectors}``.

    Attributes
    ----------
    vectors_ : KeyedVectors
    term_vectors_ : KeyedVectors
        With "tfidf" pooling, as `DocGloVe.term_vectors`.
    """

    _pooling: Pooling | None = None  # It is missing in a pickle from an earlier release.
    _old_tokenizer: Tokenizer | None = None  # That which such a pickle was fitted with, if it says.

    def __init__(
        self,
        vectors: KeyedVectors | PathLike | None = None,
        *,
        pooling: str = "tfidf",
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
        checks.choice("pooling", self.pooling, ("tfidf", "mean", "sif"))
        check_tokenizer(self.tokenizer)
        documents, vectors = sources.rereadable(X), self.vectors
        if isinstance(vectors, str | os.PathLike):
            vectors = load_vectors(vectors)
        check_vectors(vectors := self._train(documents) if vectors is None else vectors)
        analyzer = analysis.analyzer_for(vectors, self.tokenizer)
        bags = partial(_bags, documents, analyzer, vectors)
        pooling = weights = common = None
        if self.pooling == "tfidf":
            keys: dict[Hashable, int] = {}
            pooling = Pooling.fit(counts_by_word(bags(), keys), keys, vectors)
        elif self.pooling == "sif":
            weights, common = _fit_sif(bags, vectors)
        self.vectors_, self._analyzer, self._old_tokenizer = vectors, analyzer, None
        self._pooling, self._weights, self._common = pooling, weights, common
        return self

    def transform(self, X: Iterable[Any]) -> Floats:
        """The vectors of the documents `X`, of shape (n_documents, vector_size)."""
        check_is_fitted(self)
        batches = _bags(sources.checked(X), self._analyzer, self.vectors_)
        if self._pooling is not None:
            return self._pooling.pool_all(batches, self.vectors_)
        parts = (_mean(bags, self.vectors_, self._weights) for bags in batches)
        pooled = np.concatenate([np.empty((0, self._n_features_out), np.float32), *parts], dtype=np.float32)
        if self._common is not None:
            pooled -= np.outer(pooled @ self._common, self._common)
        return pooled

    @property
    def term_vectors_(self) -> KeyedVectors:
        if self._pooling is None:
            raise AttributeError("Only a vectorizer that was fitted with pooling='tfidf' has term_vectors_.")
        return self._pooling.terms_of(self.vectors_.key_to_index)

    def fit_transform(self, X: Iterable[Any], y: Any = None) -> Floats:
        """`fit`, then `transform`."""
        return self.fit(documents := sources.rereadable(X)).transform(documents)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array, tags.input_tags.allow_nan = True, False, True
        tags.transformer_tags.preserves_dtype = []
        return tags

    def __getstate__(self) -> dict[str, Any]:
        """As plain values, so that private classes are free to change."""
        stored = {name: value for name, value in super().__getstate__().items() if name != "_analyzer"}
        stored["tokenizer"] = picklable(self.tokenizer)
        return stored | {"_pooling": self._pooling and vars(self._pooling), "format_version": _VERSION}

    def __setstate__(self, stored: dict[str, Any]) -> None:
        checks.version("This vectorizer", stored.pop("format_version", 0), _VERSION)
        if isinstance(stored.get("_pooling"), dict):
            stored["_pooling"] = Pooling(**stored["_pooling"])
        if analyzer := stored.pop("_analyzer", None):
            stored["_old_tokenizer"] = analyzer.tokenizer
        super().__setstate__(stored)

    @cached_property
    def _analyzer(self) -> Analyzer:
        return analysis.analyzer_for(self.vectors_, self._old_tokenizer or self.tokenizer)

    @property
    def _n_features_out(self) -> int:
        return self.vectors_.vector_size

    def _train(self, documents: Iterable[Any]) -> KeyedVectors:
        sources.refuse_rows_of_text(documents)
        theirs = sources.analyzer_in(documents)
        analyzer = Analyzer(self.tokenizer or theirs.tokenizer, theirs.phrases)
        given = {name: value for name in _TRAINING if (value := getattr(self, name)) is not None}
        sentences = sources.Sentences(documents, Analyzer(analyzer.tokenizer or tokenize, analyzer.phrases))
        vectors = GloVe(sentences, **{**given, **(self.options or {})}).wv
        analysis.record(vectors, analyzer)
        return vectors


def _bags(documents: Iterable[Any], analyzer: Analyzer, vectors: KeyedVectors) -> Iterator[Bags]:
    first, contents = tee(sources.contents_in(documents))  # The check reads only the first few.
    sources.refuse_rows_of_text(first, vectors.index_to_key)
    return bags_of(contents, analyzer)


def _rows_in(vectors: KeyedVectors, keys: Iterable[Hashable]) -> NDArray[np.intp]:
    return np.array([vectors.key_to_index.get(key, -1) for key in keys], np.intp)


def _mean(bags: Bags, vectors: KeyedVectors, weights: Floats | None) -> Floats:
    known, matrix = vectors_of(bags.keys, vectors)
    if weights is not None:  # A word that has only its spelling is rare, and has the full weight.
        rows = _rows_in(vectors, known)
        matrix *= np.where(rows < 0, 1, weights[rows])[:, None]
    counts = bags.among(known)
    return counts @ matrix / np.maximum(counts.sum(axis=1).A, 1)


def _fit_sif(batches: Callable[[], Iterator[Bags]], vectors: KeyedVectors) -> tuple[Floats, Any]:
    """The weight of each word, and the first singular vector of the documents, unless that is all there is to them."""
    frequencies = np.zeros(len(vectors.vectors))
    for bags in batches():
        rows = _rows_in(vectors, bags.keys)[bags.counts.indices]
        np.add.at(frequencies, rows[rows >= 0], 1.0)
    weights = (_SIF_SMOOTHING / (_SIF_SMOOTHING + frequencies / max(frequencies.sum(), 1))).astype(np.float32)
    means = (_mean(bags, vectors, weights).astype(np.float64) for bags in batches())
    gram = sum((rows.T @ rows for rows in means), np.zeros((vectors.vector_size,) * 2))
    strengths, directions = np.linalg.eigh(gram)
    return weights, directions[:, -1].astype(np.float32) if strengths[:-1].sum() > 1e-9 * strengths[-1] else None
