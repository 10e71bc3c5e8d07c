"""Classifying the nodes of graphs, beside ProNE and PecanPy's node2vec; and the cost of large graphs with hubs.

STEM.edges has two node numbers on each line, and STEM.labels a node and its labels. Times are from edges to vectors.
"""

import argparse
import time
from statistics import mean

import harness
import numpy as np
from scipy import sparse
from scipy.special import iv
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import MultiLabelBinarizer, normalize
from sklearn.utils.extmath import randomized_svd

from gensim_glove.graphs import node_vectors

SIZE = 100


def ours(stem, edges, seed):
    vectors = node_vectors(edges, vector_size=SIZE, seed=seed, workers=1)
    return vectors.index_to_key, vectors.vectors


def prone(stem, edges, seed, order=10, mu=0.2, theta=0.5):
    """Zhang et al. (2019), with the defaults of their program."""
    ends = np.array([edge for edge in edges if edge[0] != edge[1]]).T
    graph = sparse.csr_matrix((np.ones(ends.shape[1]), tuple(ends)), (ends.max() + 1,) * 2)
    graph = (graph + graph.T).sign()
    logs = normalize(graph, "l1")
    noise = np.ravel(logs.sum(axis=0)) ** 0.75
    logs.data = np.log(logs.data * noise.sum() / noise[logs.indices])
    left, values, _ = randomized_svd(logs, SIZE, n_iter=5, random_state=seed)
    start, identity = normalize(left * values**0.5), sparse.identity(graph.shape[0])
    shifted = (1 - mu) * identity - normalize(graph + identity, "l1")
    before, term = start, shifted @ (shifted @ start) / 2 - start
    filtered = iv(0, theta) * before - 2 * iv(1, theta) * term
    for degree in range(2, order):
        before, term = term, shifted @ (shifted @ term) - 2 * term - before
        filtered += (-1) ** degree * 2 * iv(degree, theta) * term
    left, values, _ = np.linalg.svd((graph + identity) @ (start - filtered), full_matrices=False)
    return range(len(left)), left * values**0.5


def node2vec(stem, edges, seed):
    from pecanpy.pecanpy import SparseOTF

    graph = SparseOTF(workers=1, random_state=seed)
    graph.read_edg(f"{stem}.edges", weighted=False, directed=False, delimiter=" ")
    return map(int, graph.nodes), graph.embed()


METHODS = {"node_vectors": ours, "ProNE": prone, "PecanPy": node2vec}


def micro_f1(nodes, vectors, labels):
    """Logistic regression learns from half of up to 12,000 nodes, and gives each other as many labels as it has."""
    by_node, absent = dict(zip(nodes, vectors)), np.zeros(vectors.shape[1])
    chosen = np.random.default_rng(0).permutation(sorted(labels))[:12_000].tolist()
    features, half = normalize([by_node.get(node, absent) for node in chosen]), len(chosen) // 2
    features -= features.mean(axis=0)
    features /= 10 * features.std()
    truth = MultiLabelBinarizer().fit_transform(labels[node] for node in chosen)
    truth = truth[:, truth[:half].any(axis=0)]
    classifier = OneVsRestClassifier(LogisticRegression(max_iter=60)).fit(features[:half], truth[:half])
    ranks = np.argsort(np.argsort(-classifier.decision_function(features[half:])))
    return 100 * f1_score(truth[half:], ranks < truth[half:].sum(axis=1, keepdims=True), average="micro")


def classify(stem, methods, n_seeds):
    edges = np.loadtxt(f"{stem}.edges", int).tolist()
    with open(f"{stem}.labels", encoding="utf-8") as lines:
        labels = {int(node): own for node, *own in map(str.split, lines) if own}
    for name in methods:
        scores, seconds = [], []
        for seed in range(1, n_seeds + 1):
            start = time.process_time()
            nodes, vectors = METHODS[name](stem, edges, seed)
            seconds.append(time.process_time() - start)
            scores.append(micro_f1(nodes, vectors, labels))
        harness.print_row(stem, name, float(mean(scores)), float(min(scores)), f"{mean(seconds):.2f}")


def cost(n_edges, memory):
    """A node for every ten edges, with degrees that follow a power law."""
    edges = (n_edges // 10 * np.random.default_rng(0).random((n_edges, 2), np.float32) ** 3).astype(np.int32)
    before, start = harness.peak_bytes(), time.process_time()
    vectors = node_vectors(edges, workers=1, memory=memory)
    seconds, added = time.process_time() - start, harness.peak_bytes() - before
    return f"{len(vectors):,}", f"{vectors.expandos['count'].max():,}", seconds, round(added / 1e6)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stems", nargs="*", metavar="STEM")
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=["node_vectors", "ProNE"])
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--edges", nargs="+", type=int, default=[], help="sizes of made-up graphs")
    parser.add_argument("--memory")
    options = parser.parse_args()
    harness.print_machine()
    if options.stems:
        harness.print_header("graph", "method", "micro-F1", "of the worst seed", "CPU seconds")
    for stem in options.stems:
        classify(stem, options.methods, options.seeds)
    if options.edges:
        harness.print_header("edges", "nodes", "largest degree", "CPU seconds", "peak MB, beyond the edges")
    for n_edges in options.edges:
        harness.print_row(f"{n_edges:,}", *harness.in_fresh_process(cost, n_edges, options.memory))


if __name__ == "__main__":
    main()
