"""A model's parameters in the layout of Stanford's trainer: (2, n_words, vector_size + 1), with the bias last."""

import numpy as np
from gensim.utils import RULE_KEEP
from numpy.typing import NDArray

from gensim_glove._base.files import PathLike
from gensim_glove._model.glove import GloVe, parameters_of
from gensim_glove._stanford.parameter_files import write_parameters

_SUM_START = 1.0  # Stanford's sums include it; ours do not, because float32 would round their gains away.


def set_words(model: GloVe, keys: list[str], counts: NDArray[np.int64]) -> None:
    """Give an empty model exactly these words, in this order, with random parameters."""
    model.sorted_vocab, model.corpus_total_words = 0, int(counts.sum())
    model.build_vocab_from_freq(dict(zip(keys, counts.tolist())), trim_rule=lambda *_: RULE_KEEP)


def write(model: GloVe, vectors: PathLike, gradsq: PathLike | None, columns: int, header: bool, encoding: str) -> None:
    own, keys = parameters_of(model), model.wv.index_to_key
    if len(own) != len(keys):
        raise ValueError("Words were added to model.wv that have no context vectors. Call model.update_weights().")
    parameters = np.dstack([own.vectors, own.biases]).astype(np.float64)
    parameters[:, :, :-1] += (model.wv.vectors - own.vectors.sum(axis=0)) / 2  # The user's edits, as training would.
    write_parameters(vectors, keys, parameters, columns, header, encoding)
    if gradsq is not None:
        _require_coordinate_sums(model)
        parameters[:, :, :-1], parameters[:, :, -1] = own.vector_sums, own.bias_sums
        write_parameters(gradsq, keys, parameters + _SUM_START, None, False, encoding)


def set_parameters(model: GloVe, parameters: NDArray[np.floating]) -> None:
    own = parameters_of(model)
    own.vectors[...], own.biases[...] = parameters[:, :, :-1], parameters[:, :, -1]
    model.wv.vectors, model.wv.norms = own.vectors.sum(axis=0), None


def set_gradsq(model: GloVe, gradsq: NDArray[np.floating], source: PathLike) -> None:
    _require_coordinate_sums(model)
    if gradsq.min() < _SUM_START:
        raise ValueError(f"{source} has values below 1, so it is not a gradsq file. Are two files swapped?")
    own, gains = parameters_of(model), gradsq - _SUM_START
    own.vector_sums[...], own.bias_sums[...] = gains[:, :, :-1], gains[:, :, -1]


def _require_coordinate_sums(model: GloVe) -> None:
    if model.adagrad != "coordinate":
        raise ValueError("Only a model with adagrad='coordinate', such as GloVe.paper, has a gradsq. Leave it out.")
