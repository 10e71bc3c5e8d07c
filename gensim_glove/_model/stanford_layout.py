"""A model's parameters in the layout of Stanford's trainer: (2, n_words, vector_size + 1), with the bias last."""

import numpy as np
from gensim.utils import RULE_KEEP
from numpy.typing import NDArray

from gensim_glove._base.files import PathLike, format_suffix
from gensim_glove._model.glove import GloVe, parameters_of
from gensim_glove._stanford import parameter_files as files
from gensim_glove._training.state import Parameters

_SUM_START = 1.0  # Stanford's sums include it; ours do not, because float32 would round their gains away.


def set_words(model: GloVe, keys: list[str], counts: NDArray[np.int64]) -> None:
    """Give an empty model exactly these words, in this order, with random parameters."""
    model.sorted_vocab, model.corpus_total_words = 0, int(counts.sum())
    model.build_vocab_from_freq(dict(zip(keys, counts.tolist())), trim_rule=lambda *_: RULE_KEEP)


def write_parameters(model: GloVe, path: PathLike, columns: int, header: bool, encoding: str) -> None:
    own = _parameters_of(model)
    parameters = np.dstack([own.vectors, own.biases]).astype(np.float64)
    parameters[:, :, :-1] += (model.wv.vectors - own.vectors.sum(axis=0)) / 2  # The user's edits, as training would.
    if format_suffix(path) == ".txt":
        files.write_vector_text(
            path, model.wv.index_to_key, parameters, model=columns, header=header, encoding=encoding
        )
    else:
        files.write_parameters(path, parameters)


def set_parameters(model: GloVe, parameters: NDArray[np.floating]) -> None:
    own = _parameters_of(model)
    own.vectors[...], own.biases[...] = parameters[:, :, :-1], parameters[:, :, -1]
    model.wv.vectors, model.wv.norms = own.vectors.sum(axis=0), None


def write_gradsq(model: GloVe, path: PathLike, encoding: str) -> None:
    _require_coordinate_sums(model)
    own = _parameters_of(model)
    gradsq = np.dstack([own.vector_sums, own.bias_sums]).astype(np.float64) + _SUM_START
    if format_suffix(path) == ".txt":
        files.write_gradsq_text(path, model.wv.index_to_key, gradsq, encoding=encoding)
    else:
        files.write_parameters(path, gradsq)


def set_gradsq(model: GloVe, gradsq: NDArray[np.floating], source: PathLike) -> None:
    _require_coordinate_sums(model)
    if gradsq.min() < _SUM_START:
        raise ValueError(f"{source} has values below 1, so it is not a gradsq file. Are two files swapped?")
    own, gains = _parameters_of(model), gradsq - _SUM_START
    own.vector_sums[...], own.bias_sums[...] = gains[:, :, :-1], gains[:, :, -1]


def _parameters_of(model: GloVe) -> Parameters:
    parameters = parameters_of(model)
    if len(parameters) != len(model.wv):
        raise ValueError("Words were added to model.wv that have no context vectors. Call model.update_weights().")
    return parameters


def _require_coordinate_sums(model: GloVe) -> None:
    if model.adagrad != "coordinate":
        raise ValueError("Only a model with adagrad='coordinate', such as GloVe.paper, has a gradsq. Leave it out.")
