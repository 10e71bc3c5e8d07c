"""One HTML file to explore vectors in. It is the template, style sheet and scripts of this folder, with the data."""

import hashlib
import json
import logging
import re
from base64 import b64encode
from importlib.resources import files
from typing import Any, NoReturn

import numpy as np
from gensim.models import KeyedVectors
from numpy.typing import NDArray

from gensim_glove._base.arrays import unit_rows
from gensim_glove._base.files import PathLike
from gensim_glove._base.outputs import writing
from gensim_glove._formats.page.labels import Names, labels_of, names_by_key
from gensim_glove._formats.page.layout import WORDS_ON_MAP, draw_map, require_extra
from gensim_glove._formats.source import Source
from gensim_glove._vectors.keyed import matrix_to_write

__all__ = ["key_fault", "read", "require_extra", "write"]

logger = logging.getLogger(__name__)

key_fault = None  # A page is not read back, and can show any key.

_MAX_BYTES = 5_000_000
_BYTES_BESIDE_WORDS = 60_000 + 14 * WORDS_ON_MAP  # The files of this folder, and each point's place and cluster.
_MAX_WORDS = 50_000  # Of short vectors more would fit, but the search for near spellings would be slow.
_SCRIPTS = "vectors spelling query address elements labels map drawing steering search page".split()

# A value is two characters of six bits each, from "?" up. At eight bits, cosines would be off in the second decimal.
_LARGEST_VALUE, _FIRST_DIGIT, _BYTES_A_VALUE = 2047, ord("?"), 2


def read(source: Source) -> NoReturn:
    raise ValueError(f"{source.name} is a page for a browser. Load the vectors that it was made from.")


def write(
    vectors: KeyedVectors,
    path: PathLike,
    names: Names | None = None,
    page_words: int | None = None,
    progress: bool = False,
) -> None:
    matrix, keys = matrix_to_write(vectors, path), vectors.index_to_key
    counts = vectors.expandos.get("count", ())
    has_counts = len(counts) == len(keys) and np.ptp(counts) > 0
    rows = np.argsort(-counts.astype(float), kind="stable") if has_counts else np.arange(len(keys))
    rows = rows[: page_words or _MAX_WORDS]
    words = labels_of([keys[row] for row in rows], names_by_key(names, keys))
    if page_words is None:
        sizes = np.cumsum([len(_json(word)) + 1 + _BYTES_A_VALUE * matrix.shape[1] for word in words])
        words = words[: max(1, int(np.sum(sizes <= _MAX_BYTES - _BYTES_BESIDE_WORDS)))]
    logger.info("%s will hold %i of the %i words; laying out its map", path, len(words), len(keys))
    values = _rounded(matrix[rows[: len(words)]])
    data = {"words": words, "total": len(keys), "hasCounts": bool(has_counts), **draw_map(unit_rows(values), progress)}
    with writing(path) as stream:
        stream.write(_document(_json(data), _digits(values)))


def _rounded(matrix: NDArray[np.float32]) -> NDArray[np.float32]:
    """Cosines do not depend on length, so each row is scaled to use the whole range."""
    largest = np.abs(matrix).max(axis=1, keepdims=True)
    return np.rint(matrix / np.where(largest > 0, largest, 1) * _LARGEST_VALUE)


def _digits(values: NDArray[np.float32]) -> bytes:
    pairs = np.divmod(values.astype(np.int16) + _LARGEST_VALUE, 64)
    return (np.stack(pairs, axis=-1) + _FIRST_DIGIT).astype(np.uint8).tobytes()


def _json(value: Any) -> bytes:
    """Without "<", no word can end the element that holds it."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c").encode()


def _document(data: bytes, values: bytes) -> bytes:
    parts = {b"style": _file("page.css"), b"script": b"\n".join(_file(f"{name}.js") for name in _SCRIPTS)}
    hashes = {name + b"_hash": b64encode(hashlib.sha256(text).digest()) for name, text in parts.items()}
    parts |= hashes | {b"data": data, b"values": values}
    return re.sub(rb"\{\{(\w+)\}\}", lambda slot: parts[slot[1]], _file("page.html"))


def _file(name: str) -> bytes:
    """With line feeds alone, as a browser has it when it checks the hash."""
    return files(__name__).joinpath(name).read_text(encoding="utf-8").encode()
