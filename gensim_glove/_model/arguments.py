"""How GloVe reads Word2Vec's arguments."""

import inspect
import logging
from typing import Any

from gensim.models import Word2Vec

logger = logging.getLogger(__name__)

_WITHOUT_EFFECT = (
    "min_alpha sg hs negative ns_exponent cbow_mean hashfxn null_word batch_words shrink_windows"
).split()
_WORD2VEC_DEFAULTS = {name: argument.default for name, argument in inspect.signature(Word2Vec).parameters.items()}

SMALLEST_ALPHA = 1e-9  # Subtracting steps from alpha seldom gives exactly 0.
PAPER: dict[str, Any] = {
    "alpha": 0.05,
    "window": 10,
    "sample": 0,
    "distance_weighting": "harmonic",
    "x_max": 100.0,
    "adagrad": "coordinate",
    "zero_pairs": 0.0,
    "weight_decay": 0.0,
}


class Default(int):
    """A default that can be told from the same number given by the user."""


VECTOR_SIZE, MIN_COUNT = Default(100), Default(5)


def paper_epochs(vector_size: int) -> int:
    return 50 if vector_size < 300 else 100


def warn_if_without_effect(arguments: dict[str, Any]) -> None:
    given = [f"{name}={arguments[name]!r}" for name in _WITHOUT_EFFECT if arguments[name] != _WORD2VEC_DEFAULTS[name]]
    if given:
        logger.warning("GloVe ignores %s: only Word2Vec's training has a use for it", ", ".join(given))


def resolve_vector_size(vector_size: int, pretrained: Any) -> int:
    if pretrained is None:
        return int(vector_size) if vector_size is VECTOR_SIZE else vector_size
    if not hasattr(pretrained, "key_to_index") or not hasattr(pretrained, "vectors"):
        raise TypeError(
            f"pretrained must be KeyedVectors, not a {type(pretrained).__name__}. Pass model.wv or load_vectors(path)."
        )
    if vector_size is not VECTOR_SIZE and vector_size != pretrained.vector_size:
        raise ValueError(
            f"vector_size={vector_size}, but the pretrained vectors have {pretrained.vector_size} dimensions. "
            "Leave vector_size out."
        )
    return pretrained.vector_size
