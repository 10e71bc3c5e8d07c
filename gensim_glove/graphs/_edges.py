"""A graph in any of its forms, as its nodes and a sparse matrix of weights."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Any

import numpy as np
from scipy import sparse

from gensim_glove._base.files import format_suffix, reading_seekable
from gensim_glove._tables.columns import Entry
from gensim_glove._tables.links import Numbering, as_array, checked_cells, is_file, link_matrix, name_of
from gensim_glove._tables.tables import read_in_memory
from gensim_glove._tables.values import is_frame, is_record
from gensim_glove.graphs._files import edges_in_files, networkx_edges
from gensim_glove.graphs._layout import NAME_THE_COLUMNS, USUAL_WEIGHT, EdgeLayout, usual_ends


def read_graph(graph: Any, layout: EdgeLayout, directed: bool) -> tuple[list[Hashable], sparse.csr_matrix]:
    """The matrix has no zeros and no diagonal."""
    if is_file(graph) and format_suffix(name_of(graph)) == ".npz":
        with reading_seekable(name_of(graph)) as file:
            graph = sparse.load_npz(file)
    if _is_matrix(graph, layout):
        nodes = list(getattr(graph, "columns", range(graph.shape[0])))
        matrix = checked_cells(graph, "Put 0 where there is no edge.")
        matrix = matrix.sign() if layout.weight is None else matrix
    else:
        numbering = Numbering()
        edges = (edges_in_files if is_file(graph) else _edges_in_memory)(graph, layout, numbering, directed)
        matrix, nodes = link_matrix(edges, numbering, numbering, "weight"), numbering.ids(name_of(graph))
        if is_file(graph) and layout.may_lack_header:
            _refuse_header_as_edge(nodes, matrix, name_of(graph), layout)
    matrix = matrix - sparse.diags(matrix.diagonal())
    matrix = (matrix if directed else matrix.maximum(matrix.T)).tocsr()
    if not matrix.nnz:
        raise ValueError(f"{name_of(graph)} has no edge between two nodes. Add some.")
    if not np.isfinite(matrix.data).all():
        raise ValueError("The weights of a repeated edge add up to infinity. Scale all weights down.")
    matrix.sort_indices()
    return nodes, matrix


def _is_matrix(graph: Any, layout: EdgeLayout) -> bool:
    if sparse.issparse(graph):
        if graph.shape != graph.shape[::-1] or graph.ndim != 2:
            raise ValueError(f"The matrix must be square, not {graph.shape}. For ratings, call from_interactions.")
        return True
    shape: tuple[int, ...] = getattr(graph, "shape", ())
    if layout.ends or len(shape) != 2 or shape[0] != shape[1]:
        return False
    if is_frame(graph) and list(graph.columns) != list(getattr(graph, "index", ())):
        return False
    if shape[0] in (2, 3) and as_array(graph).dtype.kind in "iuf":
        raise ValueError(
            f"An array of the shape {shape} could be a graph's matrix or a list of its edges. "
            "Pass scipy.sparse.csr_array(array) for the first, or array.tolist() for the second."
        )
    return shape[0] > 3 or as_array(graph).dtype.kind == "b"


def _edges_in_memory(graph: Any, layout: EdgeLayout, nodes: Numbering, directed: bool) -> Iterator[Entry]:
    if hasattr(graph, "edges") and hasattr(graph, "nodes") and not is_frame(graph):
        return networkx_edges(graph, layout, nodes, directed, "Edge")
    if isinstance(graph, Mapping) and hasattr(graph, "data") and type(graph).__name__.endswith("EdgeView"):
        graph = graph.data()  # A multigraph's edges would give their keys for weights.
    if isinstance(graph, Mapping) and not layout.ends and not usual_ends(graph):
        raise TypeError(f"A dict could hold columns or neighbours. {NAME_THE_COLUMNS} For neighbours, pass pairs.")
    if is_frame(graph) or layout.ends:
        return read_in_memory(graph, layout)
    edges: Iterator[Any] = map(_plain_row, graph)
    first = list(islice(edges, 1))
    if first and (is_record(first[0]) or usual_ends(getattr(first[0], "_fields", ()))):
        return read_in_memory(chain(first, edges), layout)
    return (("Edge", number, _cells_of(edge, number, layout)) for number, edge in enumerate(chain(first, edges)))


def _cells_of(edge: Any, number: int, layout: EdgeLayout) -> list[Any]:
    if not isinstance(edge, Sequence) or isinstance(edge, str | bytes) or len(edge) not in (2, 3):
        raise ValueError(f"Edge {number} is {edge!r:.60}, which is no pair or triple. Give two nodes and any weight.")
    if isinstance(edge[-1], dict) and len(edge) == 3:  # networkx's attributes
        return [edge[0], edge[1], edge[2].get(layout.weight, 1)]
    if layout.weight not in (USUAL_WEIGHT, 2, None):
        raise ValueError(f"The edges have no column {layout.weight!r}: their weights come third. Leave weight out.")
    return list(edge[:2] if layout.weight is None else edge)


def _plain_row(row: Any) -> Any:
    """An array with weights makes floats of its nodes' numbers too."""
    if (cells := row.tolist() if isinstance(row, np.ndarray) else row) is not row and row.dtype.kind == "f":
        cells[:2] = [int(cell) if cell.is_integer() else cell for cell in cells[:2]]
    return cells


def _refuse_header_as_edge(nodes: list[Hashable], matrix: sparse.csr_matrix, name: str, layout: EdgeLayout) -> None:
    """Above names, a header looks like an edge, but unlike most edges it touches no other."""
    cells = matrix.tocoo()
    degrees = np.bincount(np.concatenate([cells.row, cells.col]))
    is_alone = degrees[cells.row] + degrees[cells.col] == 2
    if is_alone[0] and 2 * is_alone.sum() < len(is_alone) and not str(nodes[0]).isdecimal():
        raise layout.header_in_doubt(f"{name}: the line with {nodes[0]!r:.60} and {nodes[1]!r:.60}")
