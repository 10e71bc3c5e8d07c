"""The words that a model expects near some others."""

import logging
from collections.abc import Hashable, Iterable

import numpy as np
from gensim.models import KeyedVectors
from scipy.special import softmax

from gensim_glove._tables.values import unwrapped
from gensim_glove._training.state import CONTEXT, Parameters

logger = logging.getLogger(__name__)


def predict(
    wv: KeyedVectors, parameters: Parameters, given: Iterable[Hashable], topn: int, exclude: Iterable[Hashable]
) -> list[tuple[Hashable, float]] | None:
    is_one_key = isinstance(exclude, tuple) and exclude in wv.key_to_index
    if is_one_key or isinstance(exclude, str) or not isinstance(exclude, Iterable):
        raise TypeError(f"exclude must be a list of keys, such as the words given, not {exclude!r}.")
    if len(parameters) != len(wv) or not len(wv):
        raise RuntimeError("The context vectors that a prediction needs are missing. Train the model first.")
    given = [given] if isinstance(given, tuple) and given in wv.key_to_index else given
    columns = (map(unwrapped, keys) for keys in (given, exclude))
    known, left_out = ([wv.key_to_index[key] for key in keys if key in wv.key_to_index] for keys in columns)
    if not known:
        logger.warning("All the input context words are out-of-vocabulary for the current model.")
        return None
    if not len(candidates := np.delete(np.arange(len(wv)), left_out)):
        return []
    words, contexts = parameters.vectors
    scores = contexts @ words[known].mean(axis=0) + parameters.biases[CONTEXT]
    if not parameters.has_two_sides:  # Each would mostly predict itself.
        np.subtract.at(scores, known, (words[known] * contexts[known]).sum(axis=1) / len(known))
    probabilities = softmax(scores[candidates])
    best = np.argsort(-probabilities, kind="stable")[:topn]
    return [(wv.index_to_key[candidates[at]], float(probabilities[at])) for at in best]
