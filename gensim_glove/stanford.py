"""Move a model between Stanford's ``glove`` program and `GloVe`.

For counts, see `Cooccurrence.from_stanford`; for the vectors alone, `load_vectors`.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gensim_glove._base.checks import integer
from gensim_glove._base.files import DEFAULT_ENCODING, PathLike, format_suffix, unchanged
from gensim_glove._base.outputs import together
from gensim_glove._formats.vector_files import check_output
from gensim_glove._model import stanford_layout
from gensim_glove._model.glove import GloVe
from gensim_glove._settings import UNRECORDED
from gensim_glove._stanford import count_files, parameter_files

__all__ = ["load_model", "save_model"]


def load_model(
    vocab_path: PathLike,
    vectors_path: PathLike,
    gradsq_path: PathLike | None = None,
    *,
    encoding: str = DEFAULT_ENCODING,
    **arguments: Any,
) -> GloVe:
    """Open a run of Stanford's trainer as a `GloVe.paper` model, which `train` can continue.

    Parameters
    ----------
    vocab_path : path
        The run's vocab.txt. The words keep its order.
    vectors_path : path
        Its vectors.bin, or a vectors.txt written with ``-model 0``, which also needs `vector_size`.
    gradsq_path : path, optional
        Its gradsq.bin or gradsq.txt. Without it, AdaGrad starts again at its first rate.
    encoding : str, default="utf-8-sig"
    **arguments
        For `GloVe.paper`. The files do not record the run's settings, so repeat them: ``x_max=10``, say.
        Unless given, `x_max` and `window` are None; training needs the first, and training on text both.
    """
    size = arguments.pop("vector_size", None)
    if size is None and format_suffix(vectors_path) == ".txt":
        raise ValueError(
            f"{vectors_path} does not say what its columns are. Use vectors.bin, or start from these vectors as "
            "pretrained ones. If it was written with -model 0, call load_model with vector_size."
        )
    with unchanged(vocab_path):
        keys, counts = count_files.read_vocab(vocab_path, encoding)
        parameters = _read(vectors_path, keys, size, encoding)
        size = parameters.shape[2] - 1
        gradsq = None if gradsq_path is None else _read(gradsq_path, keys, size, encoding)
    arguments.setdefault("min_count", int(counts.min()))
    model = GloVe.paper(vector_size=size, encoding=encoding, **arguments)
    stanford_layout.set_words(model, keys, counts)
    stanford_layout.set_parameters(model, parameters)
    if gradsq is not None:
        stanford_layout.set_gradsq(model, gradsq, str(gradsq_path))
    for name in UNRECORDED - arguments.keys():
        setattr(model, name, None)
    return model


def save_model(
    model: GloVe,
    vocab_path: PathLike,
    vectors_path: PathLike,
    gradsq_path: PathLike | None = None,
    *,
    columns: int = 2,
    header: bool = False,
    encoding: str = "utf-8",
) -> None:
    """Write the files that Stanford's trainer would. They appear only when all are complete.

    Parameters
    ----------
    model : GloVe
    vocab_path : path
    vectors_path, gradsq_path : path
        Ending in ``.bin`` or ``.txt``. Only a model with ``adagrad="coordinate"`` has a gradsq.
    columns : {0, 1, 2, 3}, default=2
        Stanford's ``-model``, for a vectors.txt: all parameters, word vectors, word plus context vectors, or word
        then context vectors.
    header : bool, default=False
        Start a vectors.txt with its numbers of rows and columns.
    encoding : str, default="utf-8"
    """
    if not len(model.wv):
        raise RuntimeError("The model has no vocabulary, so there is nothing to write. Train it first.")
    for path in filter(None, (vectors_path, gradsq_path)):
        check_output(path, (".bin", ".txt"))
    with model._lock, together():
        counts = model.wv.expandos["count"][: len(model.wv)]
        count_files.write_vocab(vocab_path, model.wv.index_to_key, counts, encoding)
        stanford_layout.write(model, vectors_path, gradsq_path, integer("columns", columns, 0, 3), header, encoding)


def _read(path: PathLike, keys: list[str], size: int | None, encoding: str) -> NDArray[np.floating]:
    if size is not None and format_suffix(path) == ".txt":
        return parameter_files.read_parameter_text(path, keys, size, encoding)
    return parameter_files.read_parameters(path, len(keys), size)
