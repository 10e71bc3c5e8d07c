"""Stanford's vectors and gradsq files, as arrays of shape (2, V, D + 1): words then contexts, with the bias last."""

from itertools import chain

import numpy as np
from numpy.typing import NDArray

from gensim_glove._base.files import PathLike, Stream, expand_home, format_suffix, reading_text
from gensim_glove._base.outputs import writing
from gensim_glove._formats.gathering import MAX_ROW_SIZE, UNKNOWN_KEY
from gensim_glove._formats.text_rows import read_text
from gensim_glove._stanford.count_files import write_lines

_RARE_WORDS_IN_UNKNOWN = 100


def read_parameters(path: PathLike, n_words: int, vector_size: int | None = None) -> NDArray[np.float64]:
    """Read a vectors.bin or gradsq.bin. Without `vector_size`, the size of the file gives it."""
    with Stream(expand_home(path)).open() as stream:
        data = stream.read()
    width, rest = divmod(len(data), 16 * n_words)
    if rest or width < 2:
        raise ValueError(f"{path} does not fit {n_words} words. Use a whole file, and the vocabulary of its run.")
    if vector_size is not None and vector_size != width - 1:
        raise ValueError(f"{path}: its size fits {n_words} words with a vector size of {width - 1}, not {vector_size}.")
    parameters = np.frombuffer(data, "<f8").reshape(2, n_words, width)
    _check_finite(path, parameters)
    # Two ids, read as a float64, are this small; no trained value is.
    if 0 < abs(parameters[0, 0, 0]) < 1e-200:
        raise ValueError(f"{path} does not hold the float64 values of a vectors.bin or gradsq.bin. Is it another file?")
    return parameters


def read_parameter_text(path: PathLike, keys: list[str], vector_size: int, encoding: str) -> NDArray[np.floating]:
    """Read a gradsq.txt, or a vectors.txt written with ``-model 0``, in the shape of `read_parameters`."""
    with reading_text(path, encoding, MAX_ROW_SIZE) as lines:
        found, matrix = read_text(lines, str(path), dtype=np.float64).finish()
    if found not in (keys, [*keys, UNKNOWN_KEY]):
        raise ValueError(f"{path} has other words than the vocabulary. Use the one that it was trained on.")
    if matrix.shape[1] != 2 * (vector_size + 1):
        raise ValueError(f"{path} has {matrix.shape[1]} values to a row: not -model 0 at vector size {vector_size}.")
    return np.stack(np.hsplit(matrix[: len(keys)], 2))


def write_parameters(
    path: PathLike, keys: list[str], parameters: NDArray[np.floating], model: int | None, header: bool, encoding: str
) -> None:
    """Write a .bin, or a .txt with the columns of Stanford's ``-model`` and a last row for ``<unk>``.

    `model` is None for a gradsq, which has all columns and no such row. A header gives the true size.
    """
    _check_finite(path, parameters)
    if format_suffix(path) != ".txt":
        with writing(path) as stream:
            stream.writelines(np.ascontiguousarray(side, "<f8").ravel().view(np.uint8).data for side in parameters)
        return
    words, contexts = parameters[:, :, :-1] if model else parameters
    rows = words if model == 1 else words + contexts if model == 2 else np.hstack((words, contexts))
    entries = list(zip(keys, rows))
    if model is not None and UNKNOWN_KEY not in keys:
        entries.append((UNKNOWN_KEY, rows[-_RARE_WORDS_IN_UNKNOWN:].mean(axis=0, dtype=np.float64)))
    lines = (f"{key}{' %f' * len(row) % tuple(row.tolist())}\n" for key, row in entries)
    write_lines(path, chain([f"{len(entries)} {rows.shape[1]}\n"] if header else [], lines), encoding)


def _check_finite(name: PathLike, parameters: NDArray[np.floating]) -> None:
    finite = np.isfinite(parameters).all(axis=(0, 2))
    if not finite.all():
        raise ValueError(f"{name}: word {finite.argmin() + 1} has a non-finite value. Did training diverge?")
