"""From a trained model's two vectors for each node to one, by averaging over the graph."""

import numpy as np
from scipy import sparse

from gensim_glove._base.arrays import Floats, slices, unit_rows
from gensim_glove._base.threads import Threads, one_blas_thread

_MOST_STEPS, _FADING = 24, 0.92  # Each step weighs this much of the one before.
_NEGLIGIBLE, _N_SAMPLED = 0.02, 512  # A step that changes the usual node by less is the last.
_ROWS_AT_ONCE = 1 << 13  # Fixed, so that sums do not depend on the number of threads.
_NOTHING = 1e-6  # Of the largest variance, what rounding leaves of a direction that the vectors lack.


def smooth(graph: sparse.csr_matrix, words: Floats, contexts: Floats, directed: bool, threads: Threads) -> Floats:
    """Vectors of length 1, or 0 where the graph tells nothing of a node.

    A node's word vector was fitted to its neighbours' context vectors and the other way round, so each step changes
    sides. What neighbours have in opposite ways, as articles and nouns do, then adds up instead of cancelling out.
    In a dense graph, steps soon reach everywhere and add nothing, so only a sparse one takes many.
    """
    forward = _Step(graph, threads)
    backward = _Step(graph.T.tocsr(), threads) if directed else forward
    size = words.shape[1]
    both = np.zeros((len(words), 2 * size), np.float32)
    as_source, as_target = both[:, :size], both[:, size:]
    words, contexts = forward.centred(words), backward.centred(contexts)
    for _ in range(_MOST_STEPS):
        words, contexts = forward.mean(contexts), backward.mean(words)
        as_source += words
        as_target += contexts
        if _spread(words) < _NEGLIGIBLE * _spread(as_source):
            break
    del words, contexts
    as_source[:] = unit_rows(forward.centred(as_source))
    as_target[:] = unit_rows(backward.centred(as_target))
    return unit_rows(_halved(both, threads))


class _Step:
    def __init__(self, graph: sparse.csr_matrix, threads: Threads) -> None:
        degrees = np.diff(graph.indptr)
        shares = (_FADING * graph.data / np.repeat(graph @ np.ones(len(degrees)), degrees)).astype(np.float32)
        steps = sparse.csr_matrix((shares, graph.indices, graph.indptr), graph.shape)
        self._bands = [steps[rows] for rows in slices(len(degrees), _ROWS_AT_ONCE)]
        self._has_edges, self._threads = degrees[:, None] > 0, threads

    def mean(self, vectors: Floats) -> Floats:
        """Over each node's neighbours, and faded."""
        means = np.empty_like(vectors)
        products = self._threads.stream(lambda band: band @ vectors, self._bands)
        for rows, band in zip(slices(len(vectors), _ROWS_AT_ONCE), products):
            means[rows] = band
        return means

    def centred(self, vectors: Floats) -> Floats:
        """With zeros for the nodes that have no step to take."""
        centre = vectors.mean(axis=0, dtype=np.float64, where=self._has_edges).astype(np.float32)
        return np.subtract(vectors, centre, out=np.zeros(vectors.shape, np.float32), where=self._has_edges)


def _spread(vectors: Floats) -> float:
    """The usual distance from their centre."""
    sample = vectors[:: len(vectors) // _N_SAMPLED + 1]
    return float(np.linalg.norm(sample - sample.mean(axis=0), axis=1).mean())


def _halved(vectors: Floats, threads: Threads) -> Floats:
    """The leading half of the principal directions, each with the square root of its variance left."""
    parts, size = [vectors[rows] for rows in slices(len(vectors), _ROWS_AT_ONCE)], vectors.shape[1] // 2
    with one_blas_thread():
        gram = sum(threads.stream(lambda part: (part.T @ part).astype(np.float64), parts))
        variances, directions = (each[..., : -size - 1 : -1] for each in np.linalg.eigh(gram))
        scales = np.where(variances > _NOTHING * variances[0], variances, np.inf) ** -0.25
        mixture = (directions * scales).astype(np.float32)
        return np.vstack(list(threads.map(lambda part: part @ mixture, parts)))
