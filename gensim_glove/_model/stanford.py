"""A model's weights in the layout of Stanford's trainer: (2, n_words, vector_size + 1), with the bias last."""

import numpy as np
from numpy.typing import NDArray

from gensim_glove._base.files import PathLike
from gensim_glove._formats import stanford as files
from gensim_glove._formats.kinds import format_suffix
from gensim_glove._model.glove import GloVe
from gensim_glove._text.vocabulary import Census, choose_vocabulary

_SUM_START = 1.0  # Stanford's sums include it; ours do not, because float32 would round their gains away.


def set_words(model: GloVe, keys: list[str], counts: NDArray[np.int64]) -> None:
    """Give an empty model exactly these words, in this order, with random weights."""
    census = Census.of(dict(zip(keys, counts.tolist())))
    model.sorted_vocab, model.corpus_total_words = 0, census.n_tokens
    model._set_words(choose_vocabulary(census, 0), census)
    model._finish_vocabulary(census, None)


def write_parameters(model: GloVe, path: PathLike, columns: int, header: bool, encoding: str) -> None:
    weights = model._weights
    if len(weights) != len(model.wv):
        raise ValueError("Words were added to model.wv that have no context vectors. Call model.update_weights().")
    parameters = np.dstack([weights.vectors, weights.biases]).astype(np.float64)
    parameters[:, :, :-1] += (model.wv.vectors - weights.visible()) / 2  # The user's edits, as training would.
    if format_suffix(path) == ".txt":
        files.write_vector_text(
            path, model.wv.index_to_key, parameters, model=columns, header=header, encoding=encoding
        )
    else:
        files.write_parameters(path, parameters)


def set_parameters(model: GloVe, parameters: NDArray[np.floating]) -> None:
    weights = model._weights
    weights.vectors[...], weights.biases[...] = parameters[:, :, :-1], parameters[:, :, -1]
    model.wv.vectors, model.wv.norms = weights.visible(), None


def write_gradsq(model: GloVe, path: PathLike, encoding: str) -> None:
    _require_coordinate_sums(model)
    gradsq = np.dstack([model._weights.vector_sums, model._weights.bias_sums]).astype(np.float64) + _SUM_START
    if format_suffix(path) == ".txt":
        files.write_gradsq_text(path, model.wv.index_to_key, gradsq, encoding=encoding)
    else:
        files.write_parameters(path, gradsq)


def set_gradsq(model: GloVe, gradsq: NDArray[np.floating], source: PathLike) -> None:
    _require_coordinate_sums(model)
    if gradsq.min() < _SUM_START:
        raise ValueError(f"{source} has values below 1, so it is not a gradsq file. Are two files swapped?")
    weights, gains = model._weights, gradsq - _SUM_START
    weights.vector_sums[...], weights.bias_sums[...] = gains[:, :, :-1], gains[:, :, -1]


def _require_coordinate_sums(model: GloVe) -> None:
    if model.adagrad != "coordinate":
        raise ValueError("Only a model with adagrad='coordinate', such as GloVe.paper, has a gradsq. Leave it out.")
