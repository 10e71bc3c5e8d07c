"""From word vectors to gensim's `FastTextKeyedVectors`."""

import logging
from copy import deepcopy

import numpy as np
from gensim.models import KeyedVectors
from gensim.models.fasttext import FastTextKeyedVectors
from numpy.typing import NDArray

from gensim_glove._base import checks
from gensim_glove._base.arrays import Floats, row_lengths, sample_of, unit_rows
from gensim_glove._base.resources import available_memory, usable_cores
from gensim_glove._base.threads import Threads, one_blas_thread
from gensim_glove._counting import release_free_memory
from gensim_glove._subwords import blend, shared_axis
from gensim_glove._subwords.ngrams import Hashing, check_spelled
from gensim_glove._subwords.regression import Regression
from gensim_glove._subwords.vectors import SubwordVectors, fit_parts
from gensim_glove._text.analysis import copy_preparation
from gensim_glove._vectors.keyed import check_vectors, has_subwords

logger = logging.getLogger(__name__)

_MOST_THREADS = 8  # Each has its own copies of some columns.
_MEAN_SHARE = 0.35  # More of the mean direction would give all unseen words the same neighbours.
_CLOSER_FIT = 1.5  # Spelling says so much more of an unseen word than it does in the fit for known ones.


def with_subwords(
    vectors: KeyedVectors,
    *,
    min_n: int | None = None,
    max_n: int | None = None,
    bucket: int | None = None,
    keep_known: bool = False,
    workers: int | None = None,
) -> FastTextKeyedVectors:
    """Give any word vectors a vector for every spelling, by fitting character n-grams to them. No text is needed.

    Parameters
    ----------
    vectors : KeyedVectors
        With strings as keys; they are not changed. If they carry no counts, the frequent words should come first.
    min_n, max_n : int, optional
        Lengths of the n-grams, as in gensim's ``FastText``: 3 and 6 by default.
    bucket : int, optional
        Rows of the table that n-grams are hashed into. By default it follows the size of the vocabulary.
    keep_known : bool, default=False
        Leave the known words exactly as they are. By default each turns towards its n-grams, and keeps its length,
        unless the vectors have subwords already.
    workers : int, optional
        Threads; by default, one for each usable core. The result does not depend on it.

    Returns
    -------
    FastTextKeyedVectors
        In float32, with the same keys in the same order. Once saved, it opens with gensim alone.
    """
    check_vectors(vectors)
    if not len(vectors) or len(vectors.vectors) != len(vectors):
        raise ValueError(f"There are {len(vectors)} keys and {len(vectors.vectors)} vectors. Train the model first.")
    workers = usable_cores() if workers is None else checks.integer("workers", workers)
    hashing = Hashing.choose(min_n, max_n, bucket, len(vectors))
    check_fit(vectors, hashing)
    result = SubwordVectors(vectors.vector_size, hashing.min_n, hashing.max_n, 0)
    result.index_to_key, result.key_to_index = list(vectors.index_to_key), dict(vectors.key_to_index)
    result.expandos, result.next_index = deepcopy(vectors.expandos), len(vectors)
    result.lean_axis = getattr(vectors, "lean_axis", [])
    copy_preparation(vectors, result)
    is_kept = np.full(len(vectors), bool(keep_known) or has_subwords(vectors))  # A second turn would go too far.
    fit_into(result, vectors.vectors, blend.counts_of(vectors), is_kept, hashing, workers)
    return result


def estimate_bytes(n_words: int, vector_size: int, hashing: Hashing) -> int:
    """What the result holds: the buckets, and two arrays for the words."""
    return 4 * vector_size * (hashing.bucket + 2 * n_words)


def check_fit(vectors: KeyedVectors, hashing: Hashing) -> None:
    check_spelled(vectors.index_to_key)
    needed = estimate_bytes(len(vectors), vectors.vector_size, hashing)
    if needed > (available := available_memory()):
        raise MemoryError(
            f"Subwords with bucket={hashing.bucket:,} need {needed / 1e9:.1f} GB of memory, but "
            f"{available / 1e9:.1f} GB is available. Lower bucket, or keep fewer words."
        )


def fit_into(
    wv: FastTextKeyedVectors,
    plain: Floats,
    counts: Floats,
    is_kept: NDArray[np.bool_],
    hashing: Hashing,
    workers: int,
    may_add_axis: bool = True,
) -> None:
    """Bind new arrays to `wv`, which has the keys of the `plain` vectors."""
    vars(wv).update(vars(hashing), norms=None)
    if not hashing.bucket:
        drop_ngrams(wv, np.array(plain, np.float32))
        return
    with Threads(min(workers, _MOST_THREADS)) as threads, one_blas_thread():
        regression = Regression(wv.index_to_key, hashing, threads)
        known, wv.vectors_ngrams, axis = _fit(
            regression, plain, counts, getattr(wv, "lean_axis", []), is_kept | (not may_add_axis)
        )
    del regression
    release_free_memory()
    is_kept = (is_kept | ~plain.any(axis=1))[:, None]
    np.copyto(known, plain, "unsafe", where=is_kept)
    fit_parts(wv, np.zeros(known.shape, np.float32), known, workers)
    np.copyto(known, plain, "unsafe", where=is_kept)  # These are not even rounded.
    wv.vectors, wv.lean_axis = known, axis.tolist()  # As a list, the axis is saved in no file of its own.


def drop_ngrams(wv: FastTextKeyedVectors, plain: Floats) -> None:
    """gensim's own way to have none, in which it still saves and loads."""
    empty = np.zeros((0, wv.vector_size), np.float32)
    vars(wv).update(bucket=0, vectors=plain, vectors_vocab=plain, vectors_ngrams=empty, buckets_word=None, norms=None)


def _fit(
    regression: Regression, plain: Floats, counts: Floats, last_axis: list[float], is_kept: NDArray[np.bool_]
) -> tuple[Floats, Floats, Floats]:
    """The new vectors of the known words, those of the buckets, and the axis that they share."""
    targets, lengths = np.ascontiguousarray(unit_rows(plain)), row_lengths(plain)
    mean = targets.mean(axis=0, dtype=np.float64).astype(np.float32)
    targets -= mean
    score = blend.spelling_score(regression, targets, counts)
    logger.info("fitting n-grams to %i words; on held-out words, spelling scores %g", len(plain), score)
    weights = blend.spelling_weights(score, counts)
    axis = shared_axis.choose(last_axis, unit_rows(sample_of(plain)), is_kept, bool(weights.any()))
    shared_axis.remove(targets, axis)
    shared_axis.remove(mean[None], axis)
    spelled = regression.predict(targets, blend.known_noise(counts))

    # An unseen word is the mean of its buckets. It comes out about as long as a known one.
    common = _MEAN_SHARE * mean + shared_axis.UNSEEN_PART * axis
    unseen_length = float(np.median(row_lengths(_CLOSER_FIT * sample_of(spelled) + common)))
    scale = float(np.median(lengths[lengths > 0] if lengths.any() else 0)) / (unseen_length or 1)

    known = np.multiply(spelled, weights[:, None], out=spelled)
    known += targets
    known += mean
    known /= np.maximum(row_lengths(known), 1e-30)[:, None]
    known += shared_axis.KNOWN_PART * axis
    known *= (lengths / np.maximum(row_lengths(known), 1e-30))[:, None]
    release_free_memory()
    return known, regression.buckets(targets, blend.unseen_noise(counts), scale, scale * common), axis
