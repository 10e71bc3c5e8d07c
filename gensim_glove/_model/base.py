"""What a GloVe model holds. The other layers of the class build on this one."""

import logging
from typing import Any

import numpy as np
from gensim.models import KeyedVectors, Word2Vec

from gensim_glove._base.files import PathLike
from gensim_glove._base.resources import Resources, available_memory
from gensim_glove._counts.settings import CountSettings
from gensim_glove._counts.stripes import count_stripes
from gensim_glove._training.recipe import Recipe
from gensim_glove._training.weights import CONTEXT, WORD, Floats, Weights

logger = logging.getLogger(__name__)

_VOCABULARY_BYTES_PER_WORD = 500  # gensim's figure
_ARRAYS = tuple(Weights.__dataclass_fields__)


class ModelBase(Word2Vec):
    wv: KeyedVectors
    epochs: int
    compute_loss: bool
    distance_weighting: str
    symmetric: bool
    tol: float | None
    encoding: str
    memory: int | str | None
    temp_dir: PathLike | None
    checkpoint: PathLike | None
    client: Any
    progress: bool
    loss_history: list[float]
    _epochs_done: int
    _stop_requested: bool
    _pretrained: KeyedVectors | None
    _keep_pretrained: bool
    _min_count_given = False  # If not, a model made from counts keeps all their words.

    @property
    def word_vectors(self) -> Floats:
        """The paper's w, of shape (n_words, vector_size). Read-only: edit `wv`, which holds w + c."""
        return _read_only(self._weights.vectors[WORD])

    @property
    def context_vectors(self) -> Floats:
        """The context vectors c, of shape (n_words, vector_size). Read-only."""
        return _read_only(self._weights.vectors[CONTEXT])

    @property
    def word_biases(self) -> Floats:
        """Of shape (n_words,). Read-only."""
        return _read_only(self._weights.biases[WORD])

    @property
    def context_biases(self) -> Floats:
        """Of shape (n_words,). Read-only."""
        return _read_only(self._weights.biases[CONTEXT])

    def estimate_memory(self, vocab_size: int | None = None, report: dict[str, int] | None = None) -> dict[str, int]:
        """Bytes that the model takes in training, by part and in ``total``. The counts come on top: see `memory`."""
        n_words, report = vocab_size or len(self.wv), report or {}
        report["vocab"] = n_words * _VOCABULARY_BYTES_PER_WORD
        report["vectors"] = n_words * self.vector_size * 4
        report |= Weights.sizes(n_words, Recipe.of(self), self._pretrained is not None or self._anchors.size > 0)
        report["total"] = sum(size for part, size in report.items() if part != "total")
        return report

    def init_weights(self) -> None:
        """Give every word a new vector, and forget all training. Pretrained vectors serve the first time only."""
        if np.size(getattr(self, "_anchors", ())):
            logger.warning("the pretrained vectors are discarded; to start from them again, make a new model")
        self._weights = Weights.initial(0, Recipe.of(self), self._random(0))
        self.wv.vectors = np.zeros((0, self.vector_size), np.float32)
        self.loss_history, self._epochs_done = [], 0
        self._grow_weights()

    def update_weights(self) -> None:
        """Give vectors to the words that were added to the vocabulary."""
        self._require_prior_vocabulary()
        self._grow_weights()

    def make_cum_table(self, domain: int = 0) -> None:
        """Do nothing: only Word2Vec's negative sampling needs this table."""

    def create_binary_tree(self) -> None:
        """Do nothing: only Word2Vec's hierarchical softmax needs this tree."""

    # Each array is an attribute of its own, because that is how gensim finds what to save apart and to map.
    @property
    def _weights(self) -> Weights:
        return Weights(*(getattr(self, f"_{name}") for name in _ARRAYS))

    @_weights.setter
    def _weights(self, weights: Weights) -> None:
        for name in _ARRAYS:
            setattr(self, f"_{name}", getattr(weights, name))

    def _count_settings(self) -> CountSettings:
        return CountSettings.check(self.window, self.distance_weighting, self.symmetric, self.sample)

    def _resources(self) -> Resources:
        return Resources.check(self.workers, self.memory, self.temp_dir, self.progress)

    def _random(self, *purpose: int) -> np.random.Generator:
        return np.random.default_rng(np.random.SeedSequence(self.seed, spawn_key=purpose))

    def _require_prior_vocabulary(self) -> None:
        if not len(self.wv.vectors):
            raise RuntimeError("The model has no vocabulary to update. Call build_vocab without update=True first.")

    def _grow_weights(self) -> None:
        """Bring the weights, and then `wv.vectors`, up to the size of the vocabulary."""
        wv, weights = self.wv, self._weights
        n_old, n_words = len(weights), len(wv)
        if n_words < n_old or wv.vectors.shape[1] != self.vector_size:
            raise RuntimeError(
                "model.wv no longer fits the model's weights. Use pretrained= to start from other vectors."
            )
        if n_words == n_old:
            return
        count_stripes(n_words)
        self._require_memory(n_old, n_words)
        new = Weights.initial(n_words - n_old, Recipe.of(self), self._random(0, n_old))
        weights = weights.extended(new) if n_old else new
        if self._pretrained is not None:
            self._start_from_pretrained(weights)
        self._weights = weights
        added = weights.visible(slice(len(wv.vectors), None))
        wv.vectors = np.vstack([wv.vectors, added]) if len(wv.vectors) else added
        wv.allocate_vecattrs()
        wv.norms = None
        if 1 < len(locks := getattr(wv, "vectors_lockf", ())) < n_words:
            wv.vectors_lockf = np.pad(locks, (0, n_words - len(locks)), constant_values=1)

    def _require_memory(self, n_old: int, n_words: int) -> None:
        report = self.estimate_memory(n_words)
        needed = (report["total"] - report["vocab"]) * (n_words - n_old) // n_words
        if needed > (available := available_memory()):
            raise MemoryError(
                f"{n_words:,} words of {self.vector_size} dimensions need {needed / 1e9:.1f} GB of memory, but "
                f"{available / 1e9:.1f} GB is available. Lower vector_size, raise min_count or set max_final_vocab."
            )

    def _start_from_pretrained(self, weights: Weights) -> None:
        assert self._pretrained is not None
        theirs = np.array([self._pretrained.key_to_index.get(key, -1) for key in self.wv.index_to_key])
        ours = np.flatnonzero(theirs >= 0)
        if not len(ours):
            raise ValueError(
                "The pretrained vectors have none of the corpus's words. Tokenise the corpus as theirs was."
            )
        vectors = np.asarray(self._pretrained.vectors[theirs[ours]], dtype=np.float32)
        if not np.isfinite(vectors).all():
            raise ValueError("The pretrained vectors hold NaN or infinite values. Remove those words first.")
        weights.anchor_to(ours, vectors)
        self.add_lifecycle_event("pretrained", msg=f"{len(ours)} of {len(theirs)} words have a pretrained vector")
        self._pretrained = None


def _read_only(view: Floats) -> Floats:
    view.flags.writeable = False
    return view
