"""From word vectors to gensim's `FastTextKeyedVectors`."""

import logging
from copy import deepcopy
from itertools import pairwise

import numpy as np
from gensim.models import KeyedVectors
from gensim.models.fasttext import FastTextKeyedVectors
from numpy.typing import NDArray

from gensim_glove._base import checks
from gensim_glove._base.arrays import Floats, row_lengths, unit_rows
from gensim_glove._base.resources import available_memory, usable_cores
from gensim_glove._base.threads import Threads
from gensim_glove._counting import release_free_memory
from gensim_glove._subwords import lean
from gensim_glove._subwords.blend import Blend, counts_of, known_noise, unseen_noise
from gensim_glove._subwords.ngrams import Hashing, Ngrams, check_spelled
from gensim_glove._subwords.regression import Regression, column_groups
from gensim_glove._subwords.vectors import SubwordVectors, add_buckets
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
    result.lean_axis = lean.last_axis(vectors)
    copy_preparation(vectors, result)
    is_kept = np.full(len(vectors), bool(keep_known) or has_subwords(vectors))  # A second turn would go too far.
    fit_into(result, vectors.vectors, counts_of(vectors), is_kept, hashing, workers)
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
    may_lean: bool = True,
) -> None:
    """Bind new arrays to `wv`, which has the keys of the `plain` vectors."""
    vars(wv).update(vars(hashing), norms=None)
    if not hashing.bucket:
        drop_ngrams(wv, np.array(plain, np.float32))
        return
    ngrams = Ngrams.of(wv.index_to_key, hashing)
    release_free_memory()
    axis = lean.settled_axis(lean.last_axis(wv), plain, is_kept | (not may_lean))
    with Threads(min(workers, _MOST_THREADS)) as threads:
        known, wv.vectors_ngrams, axis = _fit(ngrams, plain, counts, hashing.bucket, axis, threads)
    wv.lean_axis = axis.tolist()
    is_kept = (is_kept | ~plain.any(axis=1))[:, None]
    np.copyto(known, plain, "unsafe", where=is_kept)
    buckets, starts = ngrams.buckets[ngrams.ids].view(np.uint32), ngrams.starts
    del ngrams
    release_free_memory()
    # gensim stores a row for each word, and on loading averages it with the word's buckets. Doing the same here, in
    # the same order, makes a saved copy equal to the last bit.
    n_terms = (np.diff(starts)[:, None] + 1).astype(np.float32)
    known *= -n_terms
    add_buckets(known, starts, buckets, wv.vectors_ngrams)
    wv.vectors_vocab = np.negative(known, out=known)
    wv.vectors, wv.buckets_word = known.copy(), [buckets[start:stop] for start, stop in pairwise(starts.tolist())]
    add_buckets(wv.vectors, starts, buckets, wv.vectors_ngrams)
    wv.vectors /= n_terms
    np.copyto(wv.vectors, plain, "unsafe", where=is_kept)


def drop_ngrams(wv: FastTextKeyedVectors, plain: Floats) -> None:
    """gensim's own way to have none, in which it still saves and loads."""
    empty = np.zeros((0, wv.vector_size), np.float32)
    vars(wv).update(bucket=0, vectors=plain, vectors_vocab=plain, vectors_ngrams=empty, buckets_word=None, norms=None)


def _fit(
    ngrams: Ngrams, plain: Floats, counts: Floats, n_buckets: int, axis: Floats | None, threads: Threads
) -> tuple[Floats, Floats, Floats]:
    """The new vectors of the known words, those of the buckets, and the axis that they lean towards."""
    regression = Regression(ngrams, n_buckets)
    known, lengths = np.ascontiguousarray(unit_rows(plain)), row_lengths(plain)
    mean = known.mean(axis=0, dtype=np.float64).astype(np.float32)
    blend = Blend.estimate(regression, known, mean, counts, threads)
    logger.info("fitting n-grams to %i words; on held-out words, spelling scores %g", len(known), blend.score)
    if axis is None:
        axis = lean.least_used_axis(known) if blend.is_telling else np.zeros_like(mean)
    lean.clear_axis(known, axis)
    lean.clear_axis(mean[None], axis)
    release_free_memory()
    weights, buckets = blend.weights(counts)[:, None], np.empty((n_buckets, known.shape[1]), np.float32)
    common = _MEAN_SHARE * mean + lean.UNSEEN_LEAN * axis
    solve_known, solve_unseen = regression.solver(known_noise(counts)), regression.solver(unseen_noise(counts))

    def fit_columns(columns: slice) -> Floats:
        targets = known[:, columns] - mean[columns]
        known[:, columns] += weights * (spelled := regression.predict(solve_known(targets)))
        buckets[:, columns] = regression.fill_buckets(solve_unseen(targets))
        return row_lengths(_CLOSER_FIT * spelled + common[columns]) ** 2

    unseen_lengths = np.sqrt(sum(threads.map(fit_columns, column_groups(known.shape[1]))))
    known /= np.maximum(row_lengths(known), 1e-30)[:, None]
    known += lean.KNOWN_LEAN * axis
    known *= (lengths / np.maximum(row_lengths(known), 1e-30))[:, None]

    # An unseen word is the mean of its buckets. It comes out about as long as a known one.
    scale = float(np.median(lengths[lengths > 0] if lengths.any() else 0)) / (float(np.median(unseen_lengths)) or 1)
    buckets *= scale / regression.typical_scale
    buckets += scale * common
    return known, buckets, axis
