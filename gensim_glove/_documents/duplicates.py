"""Documents that have nearly the same words. MinHash proposes the pairs, and each is then compared exactly.

The similarity is Jaccard's, weighted: the weight of the words that both documents have, over that of the words that
either has. A word counts as often as it is used, and weighs the square of its inverse document frequency.
However long two documents are, another name or number in place of one must not pass for a small change, and nor must
"from A to B" in place of "from B to A". So the similarity is capped where each has a word that the other lacks, and
where they have the same words in another order.
"""

from collections.abc import Hashable, Iterator

import numpy as np
from scipy import sparse

from gensim_glove._base import checks
from gensim_glove._base.arrays import Doubles
from gensim_glove._documents.bags import columns_in
from gensim_glove._documents.collection import Collection
from gensim_glove._documents.pooling import idf_of

Others = list[tuple[Hashable, float]]  # Tags and their similarities.

_HIGHEST_IF_REWORDED = 0.9
_CHANCE_IN_A_BAND = 0.25  # That a pair at the threshold shares a bucket. A lower one needs more bands.
_CHANCE_OF_A_MISS = 1e-4
_MOST_HASHES_IN_A_BAND, _MOST_BANDS = 16, 100
_MIXER = np.uint64(0x9E3779B97F4A7C15)  # Any large odd number folds a band's hashes into one.
_UNITS = 2**20  # Weights are whole numbers, so that their sums are exact, and copies have a similarity of just 1.


def duplicates_in(collection: Collection, threshold: float, once: bool) -> Iterator[tuple[Hashable, Others]]:
    """Each tag that has duplicates after it, with those. With `once`, no tag comes twice."""
    threshold, tags = checks.number("threshold", threshold, zero=False, high=1), collection.tags
    uses, weights = _as_sets(collection)
    totals, buckets = uses @ weights, _buckets(uses, weights, threshold)
    checksums = np.bincount(collection.rows, collection.checksums[collection.documents])
    members, is_open, own = buckets.T.tocsr(), np.ones(len(totals), bool), np.zeros(len(weights))
    for row in np.flatnonzero(np.diff(buckets.indptr)).tolist():
        if not is_open[row]:
            continue
        is_open[row] = False
        others = np.concatenate([columns_in(members, bucket) for bucket in columns_in(buckets, row).tolist()])
        if len(others := np.unique(others[is_open[others]])):
            columns = columns_in(uses, row)
            own[columns] = weights[columns]
            shared = uses[others] @ own
            own[columns] = 0
            similarities = shared / (totals[row] + totals[others] - shared)
            is_replaced = shared < np.minimum(totals[row], totals[others])
            is_order_known = np.minimum(checksums[others], checksums[row]) > 0
            is_reordered = (similarities == 1) & is_order_known & (checksums[others] != checksums[row])
            similarities = np.minimum(similarities, np.where(is_replaced | is_reordered, _HIGHEST_IF_REWORDED, 1))
            if (is_close := similarities >= threshold).any():
                is_open[others[is_close]] = not once
                yield tags[row], [(tags[others[at]], float(similarities[at])) for at in np.flatnonzero(is_close)]


def _as_sets(collection: Collection) -> tuple[sparse.csr_matrix, Doubles]:
    """A matrix with a column for the first use of each word, one for the second, and so on, and their weights."""
    members = np.ones(len(collection.rows), np.float32), (collection.rows, collection.documents)
    counts = (sparse.csc_matrix(members, (len(collection.tags), len(collection))) @ collection.counts).tocsr()
    times, most = counts.data.astype(np.int32), np.zeros(counts.shape[1], np.int32)
    np.maximum.at(most, counts.indices, times)
    starts = np.append(0, times.cumsum())
    columns = (most.cumsum()[counts.indices] - starts[1:]).repeat(times) + np.arange(starts[-1])
    parts = np.ones(len(columns), bool), columns, starts[counts.indptr]
    idf = idf_of(np.bincount(counts.indices, minlength=len(most)), int(np.count_nonzero(np.diff(counts.indptr))))
    weights = np.ceil(_UNITS * idf.astype(float) ** 2).repeat(most)
    return sparse.csr_matrix(parts, (counts.shape[0], len(weights))), weights


def _buckets(uses: sparse.csr_matrix, weights: Doubles, threshold: float) -> sparse.csr_matrix:
    """Of shape (n_rows, n_buckets). In each band, the rows that agree in all its hashes share a bucket."""
    n_hashes = max(1, sum(threshold**n >= _CHANCE_IN_A_BAND for n in range(1, _MOST_HASHES_IN_A_BAND + 1)))
    n_bands = next((n for n in range(_MOST_BANDS) if (1 - threshold**n_hashes) ** n <= _CHANCE_OF_A_MISS), _MOST_BANDS)
    rows, random, bands = np.flatnonzero(np.diff(uses.indptr)), np.random.default_rng(0), []
    for _ in range(n_bands):
        hashes = np.zeros(len(rows), np.uint64)
        for _ in range(n_hashes):
            # A word's chance to arrive first is its share of the weight, so rows agree as often as they are similar.
            arrivals = (random.exponential(size=len(weights)) / weights).astype(np.float32).view(np.uint32)
            hashes = hashes * _MIXER + np.minimum.reduceat(arrivals[uses.indices], uses.indptr[rows])
        _, bucket, sizes = np.unique(hashes, return_inverse=True, return_counts=True)
        band = sparse.csc_matrix((np.ones(len(rows), bool), (rows, bucket)), (uses.shape[0], len(sizes)))
        bands.append(band[:, sizes > 1])
    return sparse.hstack(bands, "csc").tocsr()
