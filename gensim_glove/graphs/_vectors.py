"""From a graph to its counts, a model, and smoothed vectors."""

from collections.abc import Hashable
from typing import Any

import numpy as np
from gensim.models import KeyedVectors
from scipy import sparse

from gensim_glove._base.arrays import Floats, unit_rows
from gensim_glove._base.files import DEFAULT_ENCODING
from gensim_glove._base.resources import Resources
from gensim_glove._base.threads import Threads
from gensim_glove._counts.windows import CountSettings
from gensim_glove._model.backends import resources_of
from gensim_glove._model.cooccurrence import Cooccurrence, counts_of, wrap
from gensim_glove._model.glove import GloVe
from gensim_glove._settings import Settings
from gensim_glove._training.state import random_for
from gensim_glove._vectors.item_vectors import with_exact_keys
from gensim_glove._vectors.keyed import keyed_vectors
from gensim_glove.graphs._counting import Walks
from gensim_glove.graphs._edges import read_graph
from gensim_glove.graphs._layout import USUAL_WEIGHT, EdgeLayout
from gensim_glove.graphs._smoothing import smooth

_TYPICAL_COUNT = 100  # What an edge of the median weight adds.
# Unlike in text, a missing edge is seldom one that was just not seen.
_DEFAULTS: dict[str, Any] = {
    "window": 10,
    "distance_weighting": "uniform",
    "symmetric": False,
    "x_max": 2000.0,
    "zero_count": 0.5,
    "zero_weight": 0.5,
    "weight_decay": 0.04,
}
_FOR_TEXT = "sentences", "corpus_file", "cooccurrence", "sample", "subwords", "min_n", "max_n", "bucket"
_WIDEST_RATIO = 1e12  # Of a weight to the typical one, or the other way round; counts are trained as float32.


def node_vectors(
    graph: Any,
    *,
    source: str | int | None = None,
    target: str | int | None = None,
    weight: str | int | None = USUAL_WEIGHT,
    directed: bool = False,
    encoding: str = DEFAULT_ENCODING,
    delimiter: str | None = None,
    header: bool | None = None,
    **arguments: Any,
) -> KeyedVectors:
    """Give each node a vector, so that nodes in the same part of the graph, or with like neighbours, are close.

    Parameters
    ----------
    graph : iterable, matrix, table, path-like or networkx graph
        Pairs of nodes, or triples that end in a weight; a square matrix of weights; a table in a file or a data
        frame, with an edge in each row; or a file of Matrix Market, GraphML, GML, Pajek or adjacency lists. A node's
        name is any hashable value, and from a text file a string.
    source, target : str or int, optional
        A table's columns, by name or by number from 0. They are needed only where there could be doubt.
    weight : str, int or None, default="weight"
        The column, or networkx's attribute, with the weights. The default need not exist, and stands for the third
        cell of rows without a header. None ignores all weights. Those of a repeated edge are added.
    directed : bool, default=False
        Follow edges only from source to target. Otherwise an edge that is given both ways has the larger weight.
    encoding : str, default="utf-8-sig"
        Of a file.
    delimiter : str, optional
    header : bool, optional
        What separates the cells of a table in a file, and whether it has a header. An error asks for them if need be.
    **arguments
        Those of `GloVe`, such as `vector_size`, `epochs`, `seed`, `workers` and `memory`. `window` is the most steps
        of a walk. The vectors do not depend on `workers` or `memory`.

    Returns
    -------
    KeyedVectors
        Of length 1, in the order in which the nodes come. A node without edges has a random one.
    """
    if unfit := [name for name in _FOR_TEXT if arguments.get(name)]:
        raise TypeError(f"{unfit[0]} applies to text, not to a graph. Leave it out.")
    settings = Settings(**_DEFAULTS | arguments)
    resources = resources_of(settings)
    if (source is None) != (target is None) or source is not None and source == target:
        raise ValueError(f"source and target must be two columns, not {source!r} and {target!r}.")
    ends = [end for end in (source, target) if end is not None]
    given = ends if weight is None or weight == USUAL_WEIGHT or not ends else [*ends, weight]
    nodes, matrix = read_graph(graph, EdgeLayout(given, encoding, delimiter, header, ends, weight), directed)
    _scale_to_typical(matrix)
    counts = _count(nodes, matrix, settings, resources)
    degrees = counts.frequencies
    model = GloVe(cooccurrence=counts, **_DEFAULTS | arguments)
    del counts
    words, contexts = _sides_of(model, nodes)
    del model
    with Threads(resources.workers) as threads:
        vectors = smooth(matrix, words, contexts, directed, threads)
    unplaced = np.flatnonzero(~vectors.any(axis=1))
    vectors[unplaced] = unit_rows(random_for(settings.seed, 2).standard_normal((len(unplaced), vectors.shape[1])))
    keyed = with_exact_keys(keyed_vectors(nodes, vectors), digits_too=True)
    keyed.expandos = {"count": degrees.copy()}
    return keyed


def _scale_to_typical(matrix: sparse.csr_matrix) -> None:
    typical = np.quantile(matrix.data, 0.5, method="lower")
    with np.errstate(over="ignore", under="ignore"):
        matrix.data = (matrix.data / typical).clip(1 / _WIDEST_RATIO, _WIDEST_RATIO)


def _count(nodes: list[Hashable], matrix: sparse.csr_matrix, settings: Settings, resources: Resources) -> Cooccurrence:
    increments = CountSettings.of(settings).increments()
    stripes = Walks(matrix, _TYPICAL_COUNT * (increments / increments[0]), settings.seed or 0).count(resources)
    degrees = np.maximum(np.diff(matrix.indptr), np.bincount(matrix.indices, minlength=len(nodes)))
    return wrap(counts_of("graph", nodes, degrees, stripes, resources))


def _sides_of(model: GloVe, nodes: list[Hashable]) -> tuple[Floats, Floats]:
    """A node that `min_count` or the like has kept out of training has zeros, and is placed by its neighbours."""
    rows = np.array([model.wv.key_to_index.get(node, -1) for node in nodes])
    words, contexts = model.word_vectors[rows], model.context_vectors[rows]
    words[rows < 0] = contexts[rows < 0] = 0
    return words, contexts
