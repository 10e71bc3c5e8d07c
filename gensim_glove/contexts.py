"""Vectors for words and phrases from a few of their uses: à la carte embedding (Khodak et al., 2018)."""

from collections.abc import Hashable, Iterator, Sequence
from itertools import repeat
from typing import Any

import numpy as np
from gensim.models import KeyedVectors
from numpy.typing import NDArray
from scipy import sparse

from gensim_glove._base import checks
from gensim_glove._base.archive import Archive, write_archive
from gensim_glove._base.files import DEFAULT_ENCODING, PathLike
from gensim_glove._base.plain_keys import plain_key
from gensim_glove._counts import triples
from gensim_glove._counts.count_file import read_keys, spell_keys
from gensim_glove._counts.record import Counts
from gensim_glove._model.cooccurrence import Cooccurrence, unwrap
from gensim_glove._model.counting import count_corpus
from gensim_glove._settings import MAX_WINDOW, Settings
from gensim_glove._text.corpus import Sentences, open_corpus
from gensim_glove._text.corpus_files import CorpusFiles
from gensim_glove._text.vocabulary import keep_probabilities
from gensim_glove._vectors.context_map import ContextMap, MeanContexts
from gensim_glove._vectors.keyed import check_vectors, keyed_vectors

__all__ = ["ALaCarte"]

_KIND, _VERSION = "contexts", 1
_WINDOW = 5
_SAMPLE = 1e-3  # As a context, a word weighs what this subsampling would leave of it.
_MAX_EXAMPLES = 10_000  # The vectors of rarer words are noisy, and make the map worse.
_FULL_EXAMPLE = 1000  # With so many distinct contexts, a word has its full weight in the regression.


class ALaCarte:
    """A linear map from the mean vector of the words around a word to that word's own vector.

    Make one with `fit` or `load`. In the mean, near words count more than far ones, and very frequent words count
    little. Tokens without a vector are skipped.

    Attributes
    ----------
    wv : KeyedVectors
        The vectors that it was fitted to; not a copy, so fit again if they change.
    window : int
        How many words on either side are a use's context.
    """

    def __init__(self, wv: KeyedVectors, window: int, weights: NDArray[np.float32], mapping: ContextMap) -> None:
        """`weights` has that of each word as a context."""
        self.wv, self.window, self._weights, self._map = wv, window, weights, mapping

    @classmethod
    def fit(
        cls,
        wv: KeyedVectors,
        sentences: Sentences | None = None,
        corpus_file: CorpusFiles | None = None,
        *,
        cooccurrence: Cooccurrence | None = None,
        window: int | None = None,
        encoding: str = DEFAULT_ENCODING,
        workers: int | None = None,
        memory: int | str | None = None,
        temp_dir: PathLike | None = None,
        progress: bool = False,
    ) -> "ALaCarte":
        """Learn the map from the words of `wv` that a text has. It is read once, so a generator will do.

        Parameters
        ----------
        wv : KeyedVectors
            From any source. The text is best the one that they were trained on, but need not be.
        sentences, corpus_file, cooccurrence
            One of them: token lists, files as `GloVe` reads them, or counts.
        window : int, optional
            By default that of the counts, or else 5.
        encoding, workers, memory, temp_dir, progress
            As for `GloVe`.
        """
        check_vectors(wv)
        if sum(source is not None for source in (sentences, corpus_file, cooccurrence)) != 1:
            raise TypeError("Give exactly one of sentences, corpus_file and cooccurrence.")
        counts = None if cooccurrence is None else unwrap(cooccurrence)
        if not len(wv.vectors) or not np.isfinite([wv.vectors.min(), wv.vectors.max()]).all():
            raise ValueError("The vectors are empty, or hold NaN or infinity. Pass those of a trained model.")
        usual = _WINDOW if counts is None else counts.settings.get("window", _WINDOW)
        window = checks.integer("window", usual if window is None else window, high=MAX_WINDOW)
        if counts is None:
            settings = Settings(
                window=window, sample=0, workers=workers, memory=memory, temp_dir=temp_dir, progress=progress
            )
            counts = count_corpus(open_corpus(sentences, corpus_file, encoding), settings, wv.key_to_index)
        return cls(wv, window, *_learn(wv, counts))

    def embed(self, word: Hashable | Sequence[Hashable], documents: Sentences) -> NDArray[np.float32]:
        """Place a word or a phrase in the space of `wv`, from all its uses. Any vector that it has plays no part.

        Parameters
        ----------
        word : str or list
            A token, or a phrase such as ``"new deal"`` or ``["new", "deal"]``.
        documents : iterable of token lists
            Read once.

        Returns
        -------
        ndarray of shape (vector_size,)

        Raises
        ------
        ValueError
            If the word never occurs, or no word around it has a vector.
        """
        total, weight = np.zeros(self.wv.vector_size), 0.0
        for sums, weights in self._uses(word, documents):
            total, weight = total + sums.sum(axis=0, dtype=np.float64), weight + weights.sum(dtype=np.float64)
        return self._map.apply(total / weight).astype(np.float32)

    def embed_uses(self, word: Hashable | Sequence[Hashable], documents: Sentences) -> NDArray[np.float32]:
        """Like `embed`, but of shape (n_uses, vector_size): a vector for each use, in the order of the text.

        A use with no known word around it gets zeros.
        """
        sums, weights = map(np.concatenate, zip(*self._uses(word, documents)))
        vectors, placed = np.zeros(sums.shape, np.float32), weights > 0
        vectors[placed] = self._map.apply(sums[placed] / weights[placed, None])
        return vectors

    def save(self, path: PathLike) -> None:
        """Write one file, which includes the vectors and is not a pickle."""
        arrays = {
            "keys": spell_keys(self.wv.index_to_key),
            "vectors": np.asarray(self.wv.vectors, np.float32),
            "weights": self._weights,
            **self._map._asdict(),
        }
        write_archive(path, _KIND, _VERSION, {"window": self.window}, arrays.items())

    @classmethod
    def load(cls, path: PathLike) -> "ALaCarte":
        """Read what `save` wrote."""
        archive = Archive(path, _KIND, _VERSION)
        keys = read_keys(archive)
        vectors, weights, matrix, offset = (archive[name][:] for name in ("vectors", "weights", "matrix", "offset"))
        archive.close()
        wv = keyed_vectors(keys, vectors.reshape(len(keys), -1))
        return cls(wv, archive.header["window"], weights, ContextMap(matrix.reshape(len(offset), -1), offset))

    def _uses(self, word: Any, documents: Sentences) -> Iterator[tuple[NDArray[np.float32], NDArray[np.float32]]]:
        """For each document with uses, the weighted sum of the contexts of each, and its weight."""
        spellings, own, has_context = _spellings(word), self._own_indices([word]), False
        for tokens in map(list, open_corpus(documents, None)):
            if spans := sorted(span for phrase in spellings if phrase[0] in tokens for span in _find(phrase, tokens)):
                indices = self._indices(tokens)
                known = np.flatnonzero(indices >= 0)
                starts, stops = np.searchsorted(known, np.array(spans).T)
                sums, weights = self._sum_contexts(indices[known], starts, stops, 0, len(known), own)
                has_context |= bool(weights.any())
                yield sums, weights
        if not has_context:
            raise ValueError(f"{word!r} never occurs near a word with a vector. Check its spelling, and the tokens.")

    def _indices(self, tokens: Sequence[Hashable]) -> NDArray[np.int32]:
        if len(self.wv.vectors) != len(self._weights):
            raise RuntimeError("The vectors have gained or lost words since the map was fitted. Fit it again.")
        return np.fromiter(map(self.wv.key_to_index.get, tokens, repeat(-1)), np.int32, len(tokens))

    def _own_indices(self, words: list[Any]) -> list[int]:
        """Of those of the words that are single tokens, and have a vector."""
        spellings = (_spellings(word)[0] for word in words)
        return [self.wv.key_to_index.get(token, -1) for token, *others in spellings if not others]

    def _sum_contexts(
        self, text: NDArray[np.int32], starts: NDArray[Any], stops: NDArray[Any], low: Any, high: Any, own: list[int]
    ) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """The weighted sum of the vectors around each span of a text of known words, and its weight.

        A span's document reaches from `low` to `high`. The words `own` are not contexts.
        """
        distances = np.arange(min(self.window, np.max(high - low)))[:, None]
        places = np.vstack([starts - 1 - distances, stops + distances])
        words = text.take(places, mode="clip").T
        nearness = np.tile(1 - distances.T / self.window, 2).astype(np.float32)
        is_context = ((places >= low) & (places < high)).T & ~np.isin(words, own)
        weights = nearness * self._weights[words] * is_context
        rows = weights.ravel(), words.ravel(), np.arange(len(starts) + 1) * len(places)
        return sparse.csr_matrix(rows, (len(starts), len(self._weights))) @ self.wv.vectors, weights.sum(axis=1)


def _learn(wv: KeyedVectors, counts: Counts) -> tuple[NDArray[np.float32], ContextMap]:
    """The weight of each word as a context, and the map."""
    index_of, frequencies = counts.indices_in(wv.key_to_index), np.zeros(len(wv), np.int64)
    frequencies[index_of[index_of >= 0]] = counts.frequencies[index_of >= 0]
    is_thinned = bool(counts.settings.get("sample"))
    weights = keep_probabilities(frequencies, counts.settings["sample"] if is_thinned else _SAMPLE)

    examples = np.argsort(-frequencies, kind="stable")[:_MAX_EXAMPLES]
    row_of = np.full(len(wv), -1)
    row_of[examples] = np.arange(len(examples))
    contexts, is_symmetric = MeanContexts(len(examples), wv.vectors), counts.is_symmetric()
    for first, second, cells in triples.renumbered(counts.stripes, index_of):
        for words, around in [(first, second), (second, first)][: 1 if is_symmetric else 2]:
            contexts.add(row_of[words], around, cells * (words != around) * (1 if is_thinned else weights[around]))
    if not contexts.n_cells.any():
        raise ValueError("No two words of the vectors occur together in the text. Tokenise it as for the vectors.")
    shares = np.minimum(contexts.n_cells, _FULL_EXAMPLE)
    return weights.astype(np.float32), ContextMap.fit(contexts.means, wv.vectors[examples], shares)


def _spellings(word: Any) -> list[list[Any]]:
    """As one token, and as a phrase."""
    if isinstance(word := plain_key(word), list | tuple):
        return [word] if isinstance(word, list) else [[word], list(word)]
    return [[word], word.split()] if isinstance(word, str) and len(word.split()) > 1 else [[word]]


def _find(phrase: list[Hashable], tokens: list[Hashable]) -> list[tuple[int, int]]:
    starts = (at for at, token in enumerate(tokens) if token == phrase[0])
    return [(at, at + len(phrase)) for at in starts if tokens[at : at + len(phrase)] == phrase]
