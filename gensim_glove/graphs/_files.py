"""The edges in a file: a table, or one of the formats that are made for graphs."""

import io
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import dropwhile
from numbers import Real
from typing import IO, Any

from scipy import sparse
from scipy.io import mmread

from gensim_glove._tables.columns import Entry
from gensim_glove._tables.links import Numbering, streams_of
from gensim_glove._tables.sheets import is_comment
from gensim_glove._tables.tables import opening, read_opened
from gensim_glove.graphs._layout import USUAL_WEIGHT, EdgeLayout

_FORMATS = {  # By their suffixes, and by how they start.
    "Matrix Market": (".mtx", r"%+MatrixMarket"),
    "GraphML": (".graphml", r"<\?xml|<graphml"),
    "GML": (".gml", r'graph\s*\[|Creator "'),
    "Pajek": (".net", r"(?i)\*vertices \d"),
    "an adjacency list": (".adjlist", r"#.*\n# GMT "),
    "networkx's edge list": (None, r"(#.*\n|\r?\n)*[^{\n]+[ \t,;|]\{['}]"),
}
_KONECT = re.compile(r"% (sym|asym|bip) \w+\s+(?:%.*\s+)*(.*)")  # With its first edge.
_BESIDE_KONECT = re.compile(r"[/\\]([^/\\]+)[/\\](meta|ent)\.\1[^/\\]*$")  # Its archives describe the graph in these.


def edges_in_files(path: Any, layout: EdgeLayout, nodes: Numbering, directed: bool) -> Iterator[Entry]:
    """Where a format lists its nodes, they are added to `nodes`."""
    for stream in (stream for stream in streams_of(path) if not _BESIDE_KONECT.search(f"/{stream.name}")):
        with opening(stream, layout.encoding) as opened:
            start, name = opened.peek().decode(layout.encoding, "ignore").lstrip("\ufeff"), stream.name
            kinds = (kind for kind, (end, mark) in _FORMATS.items() if stream.suffix == end or re.match(mark, start))
            if (kind := next(kinds, None)) == "Matrix Market":
                yield from _matrix_market(opened, name, nodes, layout)
            elif kind:
                graph = _networkx_graph(opened, name, kind, layout)
                yield from networkx_edges(graph, layout, nodes, directed, f"{name}: edge")
            elif konect := _KONECT.match(start):
                # Its third column is a weight and its fourth a time. Two kinds of nodes are each numbered from 1.
                weight = 2 if layout.weight == USUAL_WEIGHT and len(konect[2].split()) > 2 else layout.weight
                for at, line, cells in read_opened(opened, stream, replace(layout, weight=weight)):
                    yield at, line, [(0, cells[0]), (1, cells[1]), *cells[2:]] if konect[1] == "bip" else cells
            else:
                yield from read_opened(opened, stream, layout)


def networkx_edges(graph: Any, layout: EdgeLayout, nodes: Numbering, directed: bool, place: str) -> Iterator[Entry]:
    if layout.weight not in (None, USUAL_WEIGHT) and not any(layout.weight in each for *_, each in graph.edges.data()):
        raise ValueError(f"No edge has the attribute {layout.weight!r}. Name that of the weights, or pass weight=None.")
    nodes.add(graph.nodes)
    edges = (graph.to_directed(as_view=True) if directed else graph).edges.data(layout.weight, default=1)
    return ((place, number, list(edge)) for number, edge in enumerate(edges))


def _matrix_market(file: IO[bytes], name: str, nodes: Numbering, layout: EdgeLayout) -> Iterator[Entry]:
    """Nodes keep the file's numbers, which start at 1. Network Repository's files begin with one % too few."""
    try:
        cells = sparse.coo_matrix(mmread(io.BytesIO(b"%%" + file.read().lstrip(b"%\xef\xbb\xbf"))))
    except (ValueError, OverflowError) as error:
        raise ValueError(f"{name} cannot be read as Matrix Market ({error}). Mend it, or fetch it again.") from error
    if cells.shape[0] != cells.shape[1]:
        raise ValueError(f"{name} is not square. For users by items, pass scipy.io.mmread(...) to from_interactions.")
    nodes.add(ids := [str(number + 1) for number in range(cells.shape[0])])
    for number, (row, column, value) in enumerate(zip(cells.row.tolist(), cells.col.tolist(), cells.data.tolist())):
        yield f"{name}: entry", number + 1, [ids[row], ids[column], 1 if layout.weight is None else value]


def _networkx_graph(file: IO[bytes], name: str, kind: str, layout: EdgeLayout) -> Any:
    try:
        import networkx
    except ImportError as error:
        raise ImportError(f"Reading {name} needs networkx: pip install 'gensim_glove[graphs]'.") from error
    text = "" if kind == "GraphML" else file.read().decode(layout.encoding).lstrip("\ufeff")
    try:
        graph = networkx.read_graphml(file) if kind == "GraphML" else _parsed(networkx, kind, text, layout.delimiter)
    except Exception as error:  # Its parsers let errors of many kinds through.
        cure = "Mend it, or save its edges as a table in a .csv file."
        raise ValueError(f"{name} cannot be read as {kind} ({error}). {cure}") from error
    is_number = {key: isinstance(value, Real) for *_, each in graph.edges.data() for key, value in each.items()}
    if layout.weight == USUAL_WEIGHT and USUAL_WEIGHT not in is_number and any(is_number.values()):
        raise ValueError(
            f"The edges in {name} have no attribute {layout.weight!r}, only {list(is_number)}. "
            "Name one with weight= or --weight-column, or pass weight=None or --unweighted."
        )
    return graph


def _parsed(networkx: Any, kind: str, text: str, delimiter: str | None) -> Any:
    """The checks are for what networkx would skip or misread without an error."""
    if kind == "GML":  # Labels may be missing or repeated.
        labels = dict((graph := networkx.parse_gml(text, label=None)).nodes.data("label"))
        has_labels = len(set(labels.values()) - {None}) == len(graph)
        return networkx.relabel_nodes(graph, {node: str(labels[node] if has_labels else node) for node in graph})
    lines = [line for line in re.split(r"\r\n?|\n", text) if line.strip() and not is_comment(line.split(), "#%")]
    if kind == "networkx's edge list":  # Its writer leaves NumPy's numbers as np.float64(2.0), which it cannot read.
        lines = [re.sub(r"(?<=: )np\.\w+\(", "(", line) for line in lines if line[0] != "#" or "{" in line]
        delimiter = delimiter or lines[0].partition("{")[0][-1].strip(" ") or None  # It precedes the attributes too.
        for line in lines:
            if "{" not in line or len(line.partition("{")[0][:-1].split(delimiter)) != 2:
                raise ValueError(f"{line!r:.60} is not two nodes and their attributes")
        return networkx.parse_edgelist(lines, comments=None, delimiter=delimiter, create_using=networkx.MultiDiGraph)
    lines = list(dropwhile(lambda line: line[0] in "#%", lines))  # Further down, a hashtag is a node.
    if kind != "Pajek":
        parse = networkx.parse_multiline_adjlist if re.search(r"\}\r?\n", text) else networkx.parse_adjlist
        return parse(iter(lines), comments="\n", delimiter=delimiter, create_using=networkx.MultiDiGraph)
    sections = [line.lower() for line, below in zip(lines, lines[1:]) if line[0] == "*" != below[0]]
    kept = [line for line in lines if line[0] != "*" or line.lower() in sections]
    is_plain = [line.split()[0] for line in sections] in (["*vertices", "*edges"], ["*vertices", "*arcs"])
    if not is_plain or len(graph := networkx.parse_pajek(kept)) != int(sections[0].split()[1]):
        raise ValueError("it must list its vertices, with labels that differ, and then either *Edges or *Arcs")
    return graph
