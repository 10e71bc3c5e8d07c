"""Rotating one model's vectors onto another's."""

from collections.abc import Hashable, Iterable
from copy import deepcopy

import numpy as np
from gensim.models import KeyedVectors
from scipy.linalg import orthogonal_procrustes

from gensim_glove._vectors.keyed import check_vectors
from gensim_glove.groups._pools import members_of, unit_vectors


def align(vectors: KeyedVectors, reference: KeyedVectors, *, words: Iterable[Hashable] | None = None) -> KeyedVectors:
    """Return a copy of `vectors`, rotated so that the words that it shares with `reference` agree as well as they can.

    Lengths and cosines within the copy are unchanged. On corpora of ordinary size, most of the distance that remains
    between a word's two vectors is noise; `compare_groups` tells the two apart.

    Parameters
    ----------
    vectors, reference : KeyedVectors
        With the same number of dimensions.
    words : list, optional
        Those on which to base the rotation, each with the same weight. By default, all that both have.
        There must be at least as many as dimensions.
    """
    check_vectors(vectors)
    check_vectors(reference)
    in_both = [word for word in vectors.index_to_key if word in reference.key_to_index]
    shared = in_both if words is None else members_of(words, ())
    if len(shared) < vectors.vector_size:
        raise ValueError(
            f"{len(shared)} words do not settle a rotation in {vectors.vector_size} dimensions. "
            f"Base it on at least {vectors.vector_size} words that both models have."
        )
    rotation, _ = orthogonal_procrustes(*(unit_vectors(wv, shared).astype(np.float64) for wv in (vectors, reference)))

    copy = deepcopy(vectors)
    for name in "vectors", "vectors_vocab", "vectors_ngrams":  # With subwords, unseen words must turn too.
        if (matrix := getattr(copy, name, None)) is not None:
            setattr(copy, name, np.asarray(matrix @ rotation.astype(matrix.dtype)))
    return copy
