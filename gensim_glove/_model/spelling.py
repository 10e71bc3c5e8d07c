"""A model with subwords. Training goes on from the plain vectors, so those are set aside while `wv` shows the blend."""

from collections.abc import Hashable

import numpy as np
from gensim.models import KeyedVectors
from gensim.models.fasttext import FastTextKeyedVectors
from numpy.typing import NDArray

from gensim_glove._base.arrays import Floats, row_lengths
from gensim_glove._base.resources import usable_cores
from gensim_glove._settings import Settings
from gensim_glove._subwords import conversion
from gensim_glove._subwords.blend import counts_of
from gensim_glove._subwords.ngrams import Hashing
from gensim_glove._subwords.vectors import SubwordVectors
from gensim_glove._text.vocabulary import numbered
from gensim_glove._training.state import State

_PRETRAINED_COUNT = 1000  # A pretrained vector has seen far more text than the corpus shows.
_ROUNDING = 1e-4  # gensim computes the blend anew when it loads.


def hashing_for(settings: Settings, n_words: int) -> Hashing:
    return Hashing.choose(settings.min_n, settings.max_n, settings.bucket, n_words)


def fit_for_subwords(wv: KeyedVectors, settings: Settings) -> FastTextKeyedVectors:
    """Check that its words can have subwords, and return it in the class that holds them."""
    conversion.check_fit(wv, hashing := hashing_for(settings, len(wv)))
    if isinstance(wv, FastTextKeyedVectors):
        return keeping_edits(wv)
    converted = SubwordVectors(wv.vector_size, hashing.min_n, hashing.max_n, 0)
    converted.__dict__.update(vars(wv))
    conversion.drop_ngrams(converted, wv.vectors)
    return converted


def keeping_edits(wv: KeyedVectors) -> KeyedVectors:
    """Subword vectors are pickled in gensim's own class, which would lose edits when it is saved."""
    if type(wv) is FastTextKeyedVectors:
        wv.__class__ = SubwordVectors
    return wv


def show_plain(wv: KeyedVectors, plain: Floats) -> None:
    if isinstance(wv, FastTextKeyedVectors):
        conversion.drop_ngrams(wv, plain)
        if not len(plain):  # The model starts again.
            wv.lean_axis = []
    wv.vectors, wv.norms = plain, None


def show_blend(wv: FastTextKeyedVectors, state: State, is_edited: NDArray[np.bool_], settings: Settings) -> None:
    """Words that the user has edited or locked stay as they are, and so do pretrained ones that the corpus lacks."""
    counts = counts_of(wv)
    is_kept = is_edited | _locked(wv) | np.isinf(counts)
    counts[state.anchors.any(axis=1)] += _PRETRAINED_COUNT
    hashing = hashing_for(settings, len(wv))
    workers = settings.workers or usable_cores()
    conversion.fit_into(wv, state.visible, counts, is_kept, hashing, workers, may_add_axis=not state.anchors.size)


def fingerprints_of(vectors: Floats) -> Floats:
    """One number for each row, by which to notice an edit without keeping a copy."""
    return np.einsum("ij,j->i", vectors, np.cos(np.arange(vectors.shape[1], dtype=np.float32)))


def plain_vectors(
    wv: KeyedVectors, plain: Floats, fingerprints: Floats, keys: list[Hashable]
) -> tuple[Floats, NDArray[np.bool_]]:
    """The plain vectors in the present order of `wv`, with the user's in their place; and which those are.

    `plain` and `fingerprints` are in the order of `keys`.
    """
    shown, n_old = wv.vectors, len(plain)
    if len(shown) > len(wv) or shown.shape[1] != plain.shape[1]:  # They are replaced or about to be.
        return shown, np.ones(len(shown), bool)
    old_rows = numbered(keys[:n_old])
    rows = np.array([old_rows.get(key, -1) for key in wv.index_to_key[: len(shown)]], np.intp)
    tolerance = _ROUNDING * np.maximum(shown.max(axis=1), -shown.min(axis=1))
    present, is_locked = fingerprints_of(shown), _locked(wv)
    is_same = np.abs(present - fingerprints[rows]) <= tolerance
    if np.array_equal(rows, np.arange(n_old)) and is_same.all() and not is_locked.any():
        return plain, ~is_same
    # A blend is as long as its plain vector. One that was only scaled must not replace that, or it would turn twice.
    plain = plain[rows]
    factors = np.where(is_same, 1, row_lengths(shown) / np.maximum(row_lengths(plain), 1e-30))
    is_edited = (rows < 0) | ~(np.abs(present - factors * fingerprints[rows]) <= tolerance)
    plain *= factors[:, None]
    np.copyto(plain, shown, where=(is_edited | is_locked)[:, None])
    return plain, is_edited


def _locked(wv: KeyedVectors) -> NDArray[np.bool_]:
    """`vectors_lockf` has one number for all, or one for each word but those just added."""
    is_locked, n_words = np.ravel(getattr(wv, "vectors_lockf", 1)) == 0, len(wv.vectors)
    return is_locked.repeat(n_words) if len(is_locked) == 1 else np.pad(is_locked, (0, n_words))[:n_words]
