"""How often short random walks lead from each node to each other. docs/graphs.md gives the method."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from gensim_glove._base.progress import Stage
from gensim_glove._base.resources import Resources
from gensim_glove._base.scratch import Scratch
from gensim_glove._base.threads import Threads
from gensim_glove._counts.shape import count_stripes
from gensim_glove._counts.stripes import Rows, Stripe
from gensim_glove._walks import walk

_WALKS_PER_EDGE = 4
_EVEN_DEGREE = 12.0  # At a node with so many neighbours, half of the walks go on.
_VISITS_AT_ONCE = 1 << 17


class Walks:
    """Each edge starts walks that carry its weight. They mostly end at a hub, whose neighbours have little in common.

    So they reach far where the graph is sparse, and an edge adds a bounded number of cells wherever it is.
    """

    def __init__(self, graph: sparse.csr_matrix, step_weights: NDArray[np.float64], seed: int) -> None:
        self._n_nodes, self._step_weights, self._seed = graph.shape[0], step_weights, seed
        self._starts, self._degrees = graph.indptr.astype(np.int64), np.diff(graph.indptr)
        shares = graph.data / np.repeat(graph @ np.ones(self._n_nodes), self._degrees)
        # One over this is the number of neighbours, less those whose edges are too light to matter.
        crowding = sparse.csr_matrix((shares**2, graph.indices, graph.indptr), graph.shape) @ np.ones(self._n_nodes)
        odds = (_EVEN_DEGREE * crowding) ** 2
        targets = graph.indices.astype(np.int32, copy=False)
        self._graph = self._starts, targets, graph.data, np.cumsum(np.append(0, shares)), odds / (1 + odds)

    def count(self, resources: Resources) -> list[Stripe]:
        n_stripes, scratch = count_stripes(self._n_nodes), Scratch(resources.temp_dir, resources.memory // 2)
        members = (np.arange(stripe, self._n_nodes, n_stripes) for stripe in range(n_stripes))
        stripes: list[Stripe] = []
        with (
            Threads(resources.workers) as threads,
            Stage("walking", self._n_nodes, "nodes", resources.progress) as stage,
        ):
            for rows in threads.stream(self._rows_of, members):
                stripes.append(rows.kept(scratch))
                stage.advance(len(rows.starts) - 1)
        return stripes

    def _rows_of(self, nodes: NDArray[np.int64]) -> Rows:
        degrees, shape = self._degrees[nodes], (len(nodes), self._n_nodes)
        firsts = np.append(0, degrees.cumsum())
        edges = np.arange(firsts[-1]) + np.repeat(self._starts[nodes] - firsts[:-1], degrees)
        # Room grows with the stripe, so that it is summed from a few parts.
        room = max(_VISITS_AT_ONCE, len(edges), _WALKS_PER_EDGE * len(self._step_weights))
        ends, visited, amounts = np.zeros(room + 1, np.int64), np.empty(room, np.int32), np.empty(room)
        total, done = sparse.csr_matrix(shape), 0
        while done < len(edges):
            n_edges = walk(
                *self._graph, self._step_weights, edges[done:], _WALKS_PER_EDGE, self._seed, ends[1:], visited, amounts
            )
            starts = ends[(firsts - done).clip(0, n_edges)]
            part = sparse.csr_matrix((amounts[: starts[-1]], visited[: starts[-1]], starts), shape)
            part.sum_duplicates()
            total, done = total + part, done + n_edges
        return Rows(total.indptr.astype(np.int64), total.indices.astype(np.int32), total.data)
