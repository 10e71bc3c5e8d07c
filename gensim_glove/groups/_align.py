"""Rotating one model's vectors onto another's."""

from collections.abc import Hashable, Iterable
from copy import deepcopy

import numpy as np
from gensim.models import KeyedVectors
from scipy.linalg import orthogonal_procrustes

from gensim_glove._base.arrays import unit_rows
from gensim_glove._vectors.keyed import check_vectors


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
    if vectors.vector_size != reference.vector_size:
        raise ValueError(
            f"The vectors have {vectors.vector_size} dimensions and the reference has {reference.vector_size}. "
            "Train both with the same vector_size."
        )
    if isinstance(words, str):
        raise TypeError(f"words must be a list of words, not the string {words!r}.")
    wanted = vectors.index_to_key if words is None else list(dict.fromkeys(words))
    shared = [word for word in wanted if word in vectors.key_to_index and word in reference.key_to_index]
    if words is not None and len(shared) < len(wanted):
        missing = list(set(wanted).difference(shared))
        raise KeyError(f"{len(missing)} of the words are not in both models, such as {missing[0]!r}. Leave them out.")
    if not shared:
        raise ValueError("The two models share no word. Tokenise both corpora in the same way.")
    if len(shared) < vectors.vector_size:
        raise ValueError(
            f"{len(shared)} words do not settle a rotation in {vectors.vector_size} dimensions. "
            f"Base it on at least {vectors.vector_size} words that both models have."
        )
    ours, theirs = (each.vectors[[each.key_to_index[word] for word in shared]] for each in (vectors, reference))
    rotation, _ = orthogonal_procrustes(unit_rows(ours).astype(np.float64), unit_rows(theirs).astype(np.float64))

    copy = deepcopy(vectors)
    for name in "vectors", "vectors_vocab", "vectors_ngrams":  # With subwords, unseen words must turn too.
        if (matrix := getattr(copy, name, None)) is not None:
            setattr(copy, name, np.asarray(matrix @ rotation.astype(matrix.dtype)))
    return copy
