"""Counts as (row, column, count) triples: the way in from other sources, and between vocabularies."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from gensim_glove._base.resources import Resources
from gensim_glove._base.scratch import Scratch, Stored
from gensim_glove._counts.stripes import Rows, Stripe, Triples

_TRIPLE = np.dtype([("row", np.int32), ("column", np.int32), ("count", np.float64)])
_FLOAT32 = np.finfo(np.float32)
CHUNK_CELLS = 1 << 20


def to_stripes(
    chunks: Iterable[Triples], n_words: int, n_stripes: int, resources: Resources, n_columns: int | None = None
) -> list[Any]:
    """Check and sum triples that come in any order."""
    n_columns = n_words if n_columns is None else n_columns
    unsorted = Scratch(resources.temp_dir, resources.memory // 4)
    buckets: list[list[Stored]] = [[] for _ in range(n_stripes)]
    for rows, columns, counts in chunks:
        _check(rows, columns, counts, n_words, n_columns)
        triples = np.empty(len(rows), _TRIPLE)
        triples["row"], triples["column"], triples["count"] = rows // n_stripes, columns, counts
        stripe_of = (rows % n_stripes).astype(np.uint16)
        ends = np.bincount(stripe_of, minlength=n_stripes).cumsum()
        for bucket, part in zip(buckets, np.split(triples.take(stripe_of.argsort(kind="stable")), ends[:-1])):
            bucket.append(unsorted.keep(part))

    scratch = Scratch(resources.temp_dir, resources.memory // 2)
    stripes: list[Stripe] = []
    for stripe, bucket in enumerate(buckets):
        shape = len(range(stripe, n_words, n_stripes)), n_columns
        total = sparse.csr_matrix(shape)
        while bucket:
            parts = [bucket.pop()[:]]
            while bucket and sum(map(len, parts)) < max(total.nnz, CHUNK_CELLS):
                parts.append(bucket.pop()[:])
            triples = np.concatenate(parts)
            total += sparse.csr_matrix((triples["count"], (triples["row"], triples["column"])), shape)
        total.sort_indices()
        stripes.append(Rows(total.indptr.astype(np.int64), total.indices.astype(np.int32), total.data).kept(scratch))
    return stripes


def renumbered(
    stripes: Sequence[Stripe], new_index: NDArray[Any], n_neighbours: int | None = None
) -> Iterator[Triples]:
    """The triples of some `Rows` in another vocabulary. Words whose new index is -1 are left out.

    Given `n_neighbours`, they are those of the rows' neighbours, among so many first words.
    """
    new_column = new_index
    if n_neighbours is not None:
        new_column = np.where(new_index < n_neighbours, 2 * new_index + [[0], [1]], -1).T.ravel()
    for number, stripe in enumerate(stripes):
        loaded = stripe.load() if n_neighbours is None else stripe.load().neighbours
        rows = np.repeat(new_index[number :: len(stripes)], np.diff(loaded.starts))
        columns = new_column[loaded.columns]
        known = (rows >= 0) & (columns >= 0)
        yield rows[known], columns[known], loaded.counts[known]


def to_matrix(stripes: Sequence[Stripe], n_columns: int, first: int = 0, stop: int | None = None) -> sparse.csr_matrix:
    """Interleave some `Rows` into one matrix: all of them, or from the row `first` of each up to `stop`."""
    parts = [stripe.load(first, stop) for stripe in stripes]
    heights = [len(part.starts) - 1 for part in parts]
    starts = np.zeros(sum(heights) + 1, dtype=np.int64)
    for number, part in enumerate(parts):
        starts[1 + number :: len(parts)] = np.diff(part.starts)
    starts = starts.cumsum()
    columns, counts = np.empty(starts[-1], dtype=np.int32), np.empty(starts[-1])
    for number, part in enumerate(parts):
        shifts = starts[number : -1 : len(parts)] - part.starts[:-1]
        places = np.arange(part.n_cells) + np.repeat(shifts, np.diff(part.starts))
        columns[places], counts[places] = part.columns, part.counts
    return sparse.csr_matrix((counts, columns, starts), (len(starts) - 1, n_columns))


def in_order(stripes: Sequence[Stripe], n_words: int) -> Iterator[Triples]:
    """The triples of some `Rows`, sorted by row and column, a bounded number at a time."""
    first, n_rows = 0, 1
    while first * len(stripes) < n_words:
        band = to_matrix(stripes, n_words, first, first + n_rows).tocoo()
        yield band.row + first * len(stripes), band.col, band.data
        first += n_rows
        n_rows = max(n_rows * CHUNK_CELLS // max(band.nnz, CHUNK_CELLS // 2), 1)


def is_symmetric(stripes: Sequence[Stripe], n_words: int) -> bool:
    """A matrix and its transpose agree on a random vector only if they are equal, here up to float32's rounding."""
    probe, products = 1 + np.random.default_rng(0).random(n_words), np.zeros((2, n_words))
    for number, stripe in enumerate(stripes):
        rows = stripe.load()
        part = sparse.csr_matrix((rows.counts, rows.columns, rows.starts), (len(rows.starts) - 1, n_words))
        products[0, number :: len(stripes)] = part @ probe
        products[1] += probe[number :: len(stripes)] @ part
    return np.allclose(products[0], products[1], rtol=1e-6, atol=0)


def typical_count(stripes: Sequence[Stripe]) -> float:
    """The median, or for many cells that of an even sample."""
    step = sum(stripe.n_cells for stripe in stripes) // CHUNK_CELLS + 1
    sample = np.concatenate([np.array(stripe.load().counts[::step]) for stripe in stripes])
    return float(np.median(sample)) if len(sample) else 1.0


def _check(rows: NDArray[Any], columns: NDArray[Any], counts: NDArray[Any], n_words: int, n_columns: int) -> None:
    outside = (np.minimum(rows, columns) < 0) | (rows >= n_words) | (columns >= n_columns)
    unusable = ~((counts >= _FLOAT32.tiny) & (counts <= _FLOAT32.max) | (counts == 0))
    for bad, rule in (
        (outside, f"ids must be between 0 and {n_words - 1}"),
        (unusable, "counts must be finite, not negative, and within float32's range"),
    ):
        if bad.any():
            at = bad.argmax()
            raise ValueError(f"Pair ({rows[at]}, {columns[at]}) has the count {counts[at]}, but {rule}.")
