"""What the tools that take any `KeyedVectors` share."""

from collections.abc import Hashable, Iterable, Sequence
from copy import copy
from numbers import Integral
from typing import Any

import numpy as np
from gensim.models import KeyedVectors
from numpy.typing import NDArray

from gensim_glove._base.files import PathLike
from gensim_glove._vectors.item_vectors import ItemVectors, with_exact_keys


def check_vectors(vectors: KeyedVectors) -> None:
    if not isinstance(vectors, KeyedVectors):
        raise TypeError(f"Expected KeyedVectors, got {type(vectors).__name__}. For a model, pass model.wv.")


def has_key(vectors: KeyedVectors, key: Any) -> bool:
    """Unlike gensim's ``in``, this takes no integer for a row number. fastText's vectors have every string."""
    if isinstance(key, Integral) and key not in vectors.key_to_index:
        # Doc2Vec leaves its integer tags out of key_to_index.
        return 0 <= int(key) < len(vectors) and vectors.index_to_key[key] == key
    return key in (vectors if isinstance(key, str) else vectors.key_to_index)


def has_subwords(vectors: KeyedVectors) -> bool:
    return bool(getattr(vectors, "bucket", 0))


def nearest(
    vectors: KeyedVectors, positive: Sequence[Hashable], negative: Sequence[Hashable], topn: int
) -> list[tuple[Hashable, float]]:
    """gensim's ``most_similar``, which would take a tuple for a key and its weight."""
    weighted = [[key, 1.0] for key in positive] + [[key, -1.0] for key in negative]
    with np.errstate(invalid="ignore"):  # gensim divides by the length of zero vectors, then ranks them last.
        found = vectors.most_similar(weighted, topn=topn + len(weighted))
    asked = {*positive, *negative}
    return [(key, cosine) for key, cosine in found if key not in asked][:topn]


def keyed_vectors(keys: Iterable[Hashable], matrix: NDArray[np.floating]) -> KeyedVectors:
    """Wrap a matrix without copying it."""
    vectors = KeyedVectors(matrix.shape[1])
    vectors.index_to_key, vectors.vectors, vectors.next_index = list(keys), matrix, len(matrix)
    vectors.key_to_index = dict(zip(vectors.index_to_key, range(len(matrix))))
    return with_exact_keys(vectors)


def copy_to_store(vectors: KeyedVectors) -> KeyedVectors:
    """A copy that shares the arrays, without gensim's notes of an earlier save, or what loading computes anew."""
    stored = vectors.as_plain() if isinstance(vectors, ItemVectors) else copy(vectors)
    stored.__dict__ = {name: value for name, value in vars(stored).items() if not name.startswith("__")}
    stored.norms = None  # They may be older than an edit.
    vars(stored).pop("buckets_word", None)
    return stored


def matrix_to_write(vectors: KeyedVectors, path: PathLike) -> NDArray[np.float32]:
    """The vectors as float32, once it is known that each key has a finite one."""
    keys = vectors.index_to_key
    with np.errstate(over="ignore"):
        matrix = np.ascontiguousarray(vectors.vectors, dtype=np.float32)
    if matrix.size == 0 or len(matrix) != len(keys):
        raise ValueError(f"Cannot write {path}: there are {len(keys)} keys and vectors of shape {matrix.shape}.")
    finite = np.isfinite(matrix.min(axis=1)) & np.isfinite(matrix.max(axis=1))
    if not finite.all():
        raise ValueError(f"Cannot write {path}: the vector of {keys[finite.argmin()]!r} is not finite as float32.")
    return matrix
