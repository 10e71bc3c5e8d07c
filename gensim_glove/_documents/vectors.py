"""The `KeyedVectors` of a collection's tags. Users may extend them, and they are pickled as gensim's own class."""

from copy import deepcopy
from itertools import count
from typing import Any

import numpy as np
from gensim.models import KeyedVectors

from gensim_glove._base.arrays import Floats, row_lengths
from gensim_glove._documents.collection import Collection
from gensim_glove._vectors.item_vectors import ItemVectors


class TagVectors(KeyedVectors):
    """As in Doc2Vec, a number that is no key stands for a row."""

    def fill_norms(self, force: bool = False) -> None:
        """gensim would copy the vectors for this, divide the empty ones by zero, and overlook added ones."""
        if force or self.norms is None or len(self.norms) != len(self.vectors):
            lengths = row_lengths(self.vectors)
            self.norms: Any = np.where(lengths > 0, lengths, 1)

    def __reduce__(self) -> Any:
        return KeyedVectors, (self.vector_size,), vars(self)

    def __deepcopy__(self, memo: dict[int, Any]) -> Any:
        copy = object.__new__(type(self))
        copy.__dict__ = deepcopy(self.__dict__, memo)
        return copy


class IdVectors(TagVectors, ItemVectors):
    """A number that is no key is missing."""

    __reduce__ = ItemVectors.__reduce__


def class_for(collection: Collection) -> type[TagVectors]:
    """gensim would take an integer key for a row, and a tuple for several keys."""
    kinds = set(map(type, collection.row_of_key))
    needs_exact_keys = collection.has_ids or int in kinds or tuple in kinds and not collection.n_numbered
    return IdVectors if needs_exact_keys else TagVectors


def tag_vectors(collection: Collection, matrix: Floats) -> TagVectors:
    vectors, lengths = class_for(collection)(matrix.shape[1]), collection.counts.sum(axis=1).A1
    vectors.index_to_key, vectors.vectors, vectors.next_index = list(collection.tags), matrix, len(matrix)
    # Doc2Vec does not list the numbers of rows.
    vectors.key_to_index = dict(zip(collection.tags, count()) if type(vectors) is IdVectors else collection.row_of_key)
    n_words = np.bincount(collection.rows, lengths[collection.documents], len(matrix)).astype(np.int64)
    vectors.expandos = {"doc_count": collection.n_documents.copy(), "word_count": n_words}
    vectors.vectors_lockf = np.ones(1, np.float32)
    return vectors
