"""A graph in any of its forms, as its nodes and a sparse matrix of weights."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

import numpy as np
from scipy import sparse

from gensim_glove._tables.columns import Column
from gensim_glove._tables.links import Links, Names, checked_cells, heads_amounts, is_file
from gensim_glove._tables.values import is_frame, is_record

USUAL_WEIGHT = "weight"
_USUAL_ENDS = [("source", "target"), ("from", "to"), ("src", "dst"), ("node1", "node2"), ("node_1", "node_2")]
_ROW_LABELS = "", "unnamed: 0"  # What pandas writes above them, and what it reads that as.
_NAME_THE_COLUMNS = "Name or number its columns with source=, target= and any weight=, or --source-column and so on."


@dataclass
class Layout:
    """Where a table has its edges. What the caller has not said is filled in only where there is one reading."""

    source: Column | None
    target: Column | None
    weight: Column | None
    name: str
    has_header: bool = field(default=False, init=False)

    def __post_init__(self) -> None:
        if (self.source is None) != (self.target is None) or self.source is not None and self.source == self.target:
            raise ValueError(f"source and target must be two columns, not {self.source!r} and {self.target!r}.")

    @property
    def ends(self) -> list[Column]:
        return [end for end in (self.source, self.target) if end is not None]

    def choose(self, headings: Sequence[Column]) -> list[Column]:
        by_name = {str(each).casefold(): each for each in headings if str(each).casefold() not in _ROW_LABELS}
        self.has_header = any(isinstance(heading, str) for heading in headings)
        ends = self.ends or [by_name[name] for name in _usual_ends(by_name)] or self._by_place(list(by_name.values()))
        if self.weight != USUAL_WEIGHT:
            return ends if self.weight is None else [*ends, self.weight]
        others = [heading for heading in by_name.values() if heading not in ends]
        if USUAL_WEIGHT in by_name:
            return [*ends, by_name[USUAL_WEIGHT]]
        if others == [2]:
            return [*ends, 2]
        if others and not self.ends:
            raise self._unclear(by_name.values())
        return ends

    def _by_place(self, headings: list[Column]) -> list[Column]:
        names = [str(heading).casefold() for heading in headings]
        if len(names) < 2 or USUAL_WEIGHT in names[:2] or self.has_header and names[2:] not in ([], [USUAL_WEIGHT]):
            raise self._unclear(headings)
        return headings[:2]

    def _unclear(self, headings: Iterable[Column]) -> ValueError:
        listed = ", ".join(map(repr, headings))
        return ValueError(f"{self.name} has the columns {listed:.300}, so its edges are unclear. {_NAME_THE_COLUMNS}")


def read_graph(
    graph: Any, source: Column | None, target: Column | None, weight: Column | None, directed: bool, encoding: str
) -> tuple[list[Hashable], sparse.csr_matrix]:
    """The matrix has no zeros and no diagonal."""
    layout = Layout(source, target, weight, str(getattr(graph, "name", graph)) if is_file(graph) else "The table")
    if _is_matrix(graph, layout):
        nodes = graph.columns.tolist() if is_frame(graph) else list(range(graph.shape[0]))
        matrix = checked_cells(graph, "Put 0 where there is no edge.").tocsr()
        matrix = matrix.sign() if weight is None else matrix
    else:
        nodes, matrix = _from_edges(graph, layout, encoding)
    matrix = matrix - sparse.diags(matrix.diagonal())
    matrix = (matrix if directed else matrix.maximum(matrix.T)).tocsr()
    if not matrix.nnz:
        raise ValueError(f"{layout.name if is_file(graph) else 'The graph'} has no edge between two nodes. Add some.")
    if not np.isfinite(matrix.data).all():
        raise ValueError("The weights of a repeated edge add up to infinity. Scale all weights down.")
    matrix.sort_indices()
    return nodes, matrix


def _is_matrix(graph: Any, layout: Layout) -> bool:
    if sparse.issparse(graph):
        if graph.shape != graph.shape[::-1] or graph.ndim != 2:
            raise ValueError(
                f"A graph's matrix must be square, not of the shape {graph.shape}. "
                "For users by items, call Cooccurrence.from_interactions."
            )
        return True
    shape: tuple[int, ...] = getattr(graph, "shape", ())
    if layout.ends or len(shape) != 2 or shape[0] != shape[1]:
        return False
    if is_frame(graph) and list(graph.columns) != list(getattr(graph, "index", ())):
        return False
    if shape[0] in (2, 3) and np.asarray(graph).dtype.kind in "iuf":
        raise ValueError(
            f"An array of the shape {shape} could be a graph's matrix or a list of its edges. "
            "Pass scipy.sparse.csr_array(array) for the first, or array.tolist() for the second."
        )
    return shape[0] > 3 or np.asarray(graph).dtype.kind == "b"


def _from_edges(graph: Any, layout: Layout, encoding: str) -> tuple[list[Hashable], sparse.csr_matrix]:
    is_networkx = hasattr(graph, "edges") and hasattr(graph, "nodes")
    names = Names(graph.nodes if is_networkx else ())
    links, edges = Links(names, names, "weight"), graph.edges if is_networkx else graph
    if is_networkx or type(edges).__name__.endswith("EdgeView"):  # A multigraph's would give keys for weights.
        links.add(enumerate(edges.data(layout.weight, default=1)), "Edge")
    elif isinstance(graph, Mapping) and not layout.ends and not _usual_ends(map(str, graph)):
        raise TypeError(f"A dict could hold columns or neighbours. {_NAME_THE_COLUMNS} For neighbours, pass pairs.")
    elif is_file(graph) or is_frame(graph) or layout.ends:
        links.add_table(graph, layout.ends or [0, 1], layout.choose, encoding, _is_header)
    else:
        _add_items(links, graph, layout, encoding)
    nodes, matrix = names.keys(), links.matrix()
    if is_file(graph) and not layout.has_header and not layout.ends:
        _refuse_header_as_edge(nodes, matrix, layout.name)
    return nodes, matrix


def _add_items(links: Links, edges: Any, layout: Layout, encoding: str) -> None:
    if not isinstance(edges, Iterable):
        raise TypeError(f"A graph is edges, a matrix, a table or a networkx graph, not a {type(edges).__name__}.")
    items: Iterator[Any] = map(_plain_row, edges) if isinstance(edges, np.ndarray) else iter(edges)
    if (first := next(items, None)) is None:
        return
    items = chain([first], items)
    if is_record(first) or _usual_ends(getattr(first, "_fields", ())):
        links.add_table(items, [], layout.choose, encoding, _is_header)
        return
    if isinstance(first, tuple | list) and len(first) == 3 and isinstance(first[2], Mapping):  # networkx's attributes
        items = ((source, target, attributes.get(layout.weight, 1)) for source, target, attributes in items)
    elif layout.weight is None:
        items = (edge[:2] if isinstance(edge, tuple | list) else edge for edge in items)
    elif layout.weight not in (USUAL_WEIGHT, 2):
        raise ValueError(f"The edges have no column {layout.weight!r}: their weights come third. Leave weight out.")
    links.add(enumerate(items), "Edge")


def _plain_row(row: Any) -> Any:
    """An array with weights makes floats of its nodes' numbers too."""
    if (cells := row.tolist() if isinstance(row, np.ndarray) else row) is not row and row.dtype.kind == "f":
        cells[:2] = [int(cell) if cell.is_integer() else cell for cell in cells[:2]]
    return cells


def _usual_ends(headings: Iterable[str]) -> tuple[str, ...]:
    names = {heading.strip().casefold() for heading in headings}
    return next((ends for ends in _USUAL_ENDS if names.issuperset(ends)), ())


def _is_header(cells: list[str], below: list[list[str]]) -> bool:
    return bool(_usual_ends(cells)) or heads_amounts(cells, below)


def _refuse_header_as_edge(nodes: list[Hashable], matrix: sparse.csr_matrix, name: str) -> None:
    """Above names, a header looks like an edge, but unlike most edges it touches no other."""
    if len(nodes) == 2 and _usual_ends(map(str, nodes)):
        raise ValueError(f"{name} has a header, but no edge. Add some.")
    if matrix.nnz < 2 or str(nodes[0]).isdecimal():
        return
    cells = matrix.tocoo()
    degrees = np.bincount(np.concatenate([cells.row, cells.col]))
    is_alone = degrees[cells.row] + degrees[cells.col] == 2
    if is_alone[0] and cells.row[0] == 0 and 2 * is_alone.sum() < len(is_alone):
        raise ValueError(
            f"{name} starts with {nodes[0]!r:.60} and {nodes[1]!r:.60}, which could be a header or an edge. "
            f"{_NAME_THE_COLUMNS} Without a header, they are 0 and 1."
        )
