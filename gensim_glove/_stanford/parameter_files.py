"""Stanford's vectors and gradsq files, as arrays of shape (2, V, D + 1): words then contexts, with the bias last."""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, zip_longest

import numpy as np
from numpy.typing import NDArray

from gensim_glove._base.files import PathLike, reading, reading_text
from gensim_glove._base.outputs import writing
from gensim_glove._formats.gathering import UNKNOWN_KEY
from gensim_glove._formats.text_rows import read_text, split_fields
from gensim_glove._stanford.streams import lines_of, write_lines

_RARE_WORDS_IN_UNKNOWN = 100


def read_parameters(path: PathLike, n_words: int, vector_size: int | None = None) -> NDArray[np.float64]:
    """Read a vectors.bin or gradsq.bin. Without `vector_size`, the size of the file gives it."""
    with reading(path) as stream:
        data = stream.read()
    width, rest = divmod(len(data), 16 * n_words)
    if rest or width < 2:
        raise ValueError(
            f"{path}: its size, {len(data)} bytes, does not fit {n_words} words. "
            "Use the whole of Stanford's vectors.bin or gradsq.bin, with the vocabulary it was trained on."
        )
    if vector_size is not None and vector_size != width - 1:
        raise ValueError(f"{path}: its size fits {n_words} words with a vector size of {width - 1}, not {vector_size}.")
    parameters = np.frombuffer(data, "<f8").reshape(2, n_words, width)
    _check_finite(path, parameters)
    # Two ids, read as a float64, are this small; no trained value is.
    if 0 < abs(parameters[0, 0, 0]) < 1e-200:
        raise ValueError(f"{path} does not hold the float64 values of a vectors.bin or gradsq.bin. Is it another file?")
    return parameters


def write_parameters(path: PathLike, parameters: NDArray[np.floating]) -> None:
    """Write a vectors.bin or gradsq.bin."""
    _check_finite(path, parameters)
    with writing(path) as stream:
        stream.writelines(np.ascontiguousarray(side, "<f8").ravel().view(np.uint8).data for side in parameters)


def read_parameter_text(path: PathLike, keys: Sequence[str], vector_size: int, encoding: str) -> NDArray[np.floating]:
    """Read a gradsq.txt, or a vectors.txt written with ``-model 0``, in the shape of `read_parameters`."""
    with reading_text(path, encoding) as text:
        lines = lines_of(text, path, encoding)
        first = next(lines, "")
        # Values always have decimals, so two whole numbers are a header.
        header = "".join(split_fields(first)).isdecimal()
        table = read_text(chain([first], lines), os.fspath(path), header=header, dtype=np.float64)
    found, matrix = table.finish()
    if found[len(keys) :] == [UNKNOWN_KEY]:
        found.pop()
    for number, (key, expected) in enumerate(zip_longest(found, keys), 1):
        if key != expected:
            raise ValueError(
                f"{path}: row {number} has the word {key!r}, but the vocabulary has {expected!r}. "
                "Use the vocabulary it was trained on."
            )
    if matrix.shape[1] != 2 * (vector_size + 1):
        raise ValueError(f"{path} has {matrix.shape[1]} values to a row: not -model 0 at vector size {vector_size}.")
    return np.stack(np.hsplit(matrix[: len(keys)], 2))


def write_vector_text(
    path: PathLike, keys: Sequence[str], parameters: NDArray[np.floating], model: int, header: bool, encoding: str
) -> None:
    """Write a vectors.txt, ending in a row for ``<unk>`` unless that is one of the words.

    `model` picks the columns: 0 all parameters, 1 word vectors, 2 word plus context vectors, 3 word then context
    vectors. The header gives the true numbers of rows and columns.
    """
    _check_finite(path, parameters)
    rows = _columns(parameters, model)
    entries = list(zip(keys, rows))
    if UNKNOWN_KEY not in keys:
        entries.append((UNKNOWN_KEY, rows[-_RARE_WORDS_IN_UNKNOWN:].mean(axis=0, dtype=np.float64)))
    first = [f"{len(entries)} {rows.shape[1]}\n"] if header else []
    write_lines(path, keys, chain(first, _six_decimals(entries)), encoding)


def write_gradsq_text(path: PathLike, keys: Sequence[str], gradsq: NDArray[np.floating], encoding: str) -> None:
    """Write a gradsq.txt: the columns of ``-model 0``, with no header and no ``<unk>``."""
    _check_finite(path, gradsq)
    write_lines(path, keys, _six_decimals(zip(keys, _columns(gradsq, 0))), encoding)


def _check_finite(name: PathLike, parameters: NDArray[np.floating]) -> None:
    finite = np.isfinite(parameters).all(axis=(0, 2))
    if not finite.all():
        raise ValueError(f"{name}: word {finite.argmin() + 1} has a non-finite value. Did training diverge?")


def _columns(parameters: NDArray[np.floating], model: int) -> NDArray[np.floating]:
    words, contexts = parameters[:, :, :-1]
    match model:
        case 0:
            return np.hstack(tuple(parameters))
        case 1:
            return words
        case 2:
            return words + contexts
        case 3:
            return np.hstack((words, contexts))
    raise ValueError(f"model must be 0, 1, 2 or 3, not {model!r}.")


def _six_decimals(entries: Iterable[tuple[str, NDArray[np.floating]]]) -> Iterator[str]:
    return (f"{key}{' %f' * len(row) % tuple(row.tolist())}\n" for key, row in entries)
