"""The counts of walks, against their expectation in matrix algebra."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from gensim_glove._base.resources import Resources
from gensim_glove._counts.triples import to_matrix
from gensim_glove.graphs import _counting

STEP_WEIGHTS = np.array([1, 0.5, 0.25, 0.2])


def counted(graph, seed=1, **resources):
    stripes = _counting.Walks(sparse.csr_matrix(graph), STEP_WEIGHTS, seed).count(Resources.check(**resources))
    return to_matrix(stripes, graph.shape[0])


def random_graph(n_nodes, density):
    """Directed and weighted, with a hub, a node that no edge leaves, and one that has none."""
    random = np.random.default_rng(0)
    graph = random.exponential(size=(n_nodes, n_nodes)) * (random.random((n_nodes, n_nodes)) < density)
    graph[0] = graph[:, 0] = 1
    graph[1] = graph[2] = graph[:, 2] = 0
    np.fill_diagonal(graph, 0)
    return graph


def test_many_walks_give_the_expected_counts(monkeypatch):
    monkeypatch.setattr(_counting, "_WALKS_PER_EDGE", 20_000)
    graph = random_graph(40, 0.1)
    steps = graph / np.maximum(graph.sum(axis=1, keepdims=True), 1e-300)
    degrees = 1 / np.maximum((steps**2).sum(axis=1, keepdims=True), 1e-30)
    onward = steps / (1 + (degrees / 12) ** 2)
    expected = sum(weight * graph @ np.linalg.matrix_power(onward, step) for step, weight in enumerate(STEP_WEIGHTS))
    assert_allclose(counted(graph).toarray(), expected, atol=0.005)


def test_the_counts_depend_on_the_seed_but_not_on_threads_or_memory():
    graph = random_graph(1500, 0.008)
    first, second = counted(graph, workers=1), counted(graph, workers=3, memory="1MB")
    assert first.data.nbytes > 500_000
    assert_array_equal(first.toarray(), second.toarray())
    assert (first != counted(graph, seed=2)).nnz


def test_a_stripe_may_be_summed_in_parts(monkeypatch):
    whole = counted(graph := random_graph(200, 0.03))
    monkeypatch.setattr(_counting, "_VISITS_AT_ONCE", 1)
    assert_allclose(counted(graph).toarray(), whole.toarray(), rtol=1e-12)


@pytest.mark.parametrize("n_leaves", [1000, 20_000])
def test_a_hub_does_not_join_all_its_neighbours(n_leaves):
    star = sparse.csr_matrix((np.ones(n_leaves), (np.zeros(n_leaves), 1 + np.arange(n_leaves))), (n_leaves + 1,) * 2)
    assert counted(star + star.T).nnz < 2.01 * n_leaves
