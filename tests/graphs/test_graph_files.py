"""Graphs as their publishers and libraries write them give the edges that were written."""

import io
import tarfile

import numpy as np
import pytest
from scipy import sparse
from scipy.io import mmwrite

from gensim_glove import load_vectors
from gensim_glove._cli import main
from gensim_glove.graphs._edges import read_graph
from gensim_glove.graphs._layout import EdgeLayout

ARCS = {("1", "2"): 2.0, ("2", "3"): 1.0, ("3", "4"): 0.5, ("4", "1"): 3.0, ("1", "3"): 7.0}
PLAIN = dict.fromkeys(ARCS, 1)
TRIPLES = [(*ends, weight) for ends, weight in ARCS.items()]
MATRIX = sparse.coo_array((list(ARCS.values()), np.array(list(ARCS), int).T - 1))


def arcs_in(graph, ends=(), **options):
    nodes, matrix = read_graph(graph, EdgeLayout(ends, ends=ends, **options), directed=True)
    return {(nodes[i], nodes[j]): weight for (i, j), weight in matrix.todok().items()}


def both_ways(arcs):
    return arcs | {ends[::-1]: weight for ends, weight in arcs.items()}


def lines(template):
    return "".join(template.format(*edge) + "\n" for edge in TRIPLES)


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("# Directed graph: a.txt\n# Nodes: 4 Edges: 5\n# FromNodeId\tToNodeId\n" + lines("{}\t{}"), PLAIN),  # SNAP
        ("# Mail from 2003 to 2005\n" + lines("{} {}"), PLAIN),
        ("Roads from here to there\nsource,target\n" + lines("{},{}"), PLAIN),
        ("#Nodes: 4\n#Edges: 5\n" + lines("{} {}"), PLAIN),
        ("id_1,id_2\n" + lines("{},{}"), PLAIN),
        ("# source target weight\n" + lines("{} {} {}"), ARCS),
        ("% asym unweighted\n" + lines("{}\t{}"), PLAIN),  # KONECT
        ("% asym unweighted\n% 5 4 4\n" + lines("{} {} "), PLAIN),
        ("% asym posweighted\n% 5 4 4\n" + lines("{} {} {} 1199142000"), ARCS),
        (lines("{} {} {{}}"), PLAIN),  # networkx
        (lines("{} {} {{'road': 'A 1, north', 'weight': {}}}"), ARCS),
        (lines("{} {} {{'weight': np.float64({})}}"), ARCS),
    ],
)
def test_lists_of_edges(write, text, expected):
    assert arcs_in(write("g.txt", text)) == expected
    assert arcs_in(write("g.txt", "\ufeff" + text.replace("\n", "\r\n")), (0, 1)) == expected
    assert arcs_in(write("g.txt", text), weight=None) == PLAIN


def test_an_archive_from_konect_with_two_kinds_of_nodes(tmp_path):
    files = {"README.club": "About it", "meta.club": "name: Club", "out.club": "% bip unweighted\n1 1\n1 2\n"}
    with tarfile.open(tmp_path / "club.tar.bz2", "w:bz2") as archive:
        for name, text in files.items():
            (member := tarfile.TarInfo(f"club/{name}")).size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
    assert arcs_in(tmp_path / "club.tar.bz2") == {((0, "1"), (1, "1")): 1, ((0, "1"), (1, "2")): 1}


def test_matrix_market(write, tmp_path):
    mmwrite(tmp_path / "g.mtx", MATRIX)
    assert arcs_in(tmp_path / "g.mtx") == ARCS
    lower = "".join(f"{max(ends)} {min(ends)}\n" for ends in ARCS)
    path = write("g.mtx", "%MatrixMarket matrix coordinate pattern symmetric\n4 4 5\n" + lower)
    assert arcs_in(path) == both_ways(PLAIN)


@pytest.mark.parametrize("form", ["csr", "csc", "coo", "lil", "dia", "bsr", "dok"])
def test_scipys_formats(form, tmp_path):
    sparse.save_npz(tmp_path / "g.npz", MATRIX)
    assert arcs_in(tmp_path / "g.npz") == arcs_in(MATRIX)
    assert arcs_in(MATRIX.asformat(form)) == {(int(i) - 1, int(j) - 1): weight for (i, j), weight in ARCS.items()}


@pytest.mark.parametrize("kind", ["Graph", "DiGraph", "MultiDiGraph"])
@pytest.mark.parametrize(
    ("writer", "name"),
    [
        ("graphml", "g.graphml"),
        ("gml", "g.gml.gz"),
        ("pajek", "g.net"),
        ("edgelist", "g.edgelist"),
        ("adjlist", "g.adjlist"),
        ("multiline_adjlist", "g.adjlist"),
    ],
)
def test_what_networkx_writes(tmp_path, kind, writer, name):
    networkx = pytest.importorskip("networkx")
    (graph := getattr(networkx, kind)()).add_weighted_edges_from(TRIPLES)
    graph.add_node("alone")
    assert arcs_in(graph) == (both_ways(ARCS) if kind == "Graph" else ARCS)
    getattr(networkx, f"write_{writer}")(graph, path := tmp_path / name)
    found, expected = arcs_in(path), PLAIN if writer == "adjlist" else ARCS
    if kind == "Graph":
        expected, found = both_ways(expected), both_ways(found) if "list" in writer else found
    assert found == expected
    unnamed = path.rename(tmp_path / ("g.gz" if name.endswith(".gz") else "g"))
    assert arcs_in(unnamed).items() <= expected.items() and len(arcs_in(unnamed)) >= len(ARCS)
    assert ("alone" in read_graph(unnamed, EdgeLayout(()), False)[0]) == (writer != "edgelist")


@pytest.mark.parametrize("mark", "\t,;")
def test_networkxs_lists_with_another_delimiter(tmp_path, mark):
    networkx = pytest.importorskip("networkx")
    graph = networkx.DiGraph([("New York", "El Paso", {"weight": 2, "by": "air"})])
    networkx.write_edgelist(graph, tmp_path / "g.txt", delimiter=mark)
    networkx.write_adjlist(graph, tmp_path / "g.adjlist", delimiter=mark)
    assert arcs_in(tmp_path / "g.txt") == {("New York", "El Paso"): 2}
    assert arcs_in(tmp_path / "g.adjlist", delimiter=mark) == {("New York", "El Paso"): 1}


def test_gml_without_labels_and_with_weights_of_another_name(write):
    pytest.importorskip("networkx")
    nodes = "".join(f"node [ id {n} ]\n" for n in "1234")
    path = write("g.gml", f"graph [ directed 1\n{nodes}" + lines("edge [ source {} target {} value {} ]") + "]")
    with pytest.raises(ValueError, match=r"no attribute 'weight', only \['value'\]"):
        arcs_in(path)
    assert arcs_in(path, weight="value") == ARCS


VERTICES = "*Vertices 4\n" + "".join(f'{n} "{n}"\n' for n in "1234")


def test_pajek_with_an_empty_section(write):
    pytest.importorskip("networkx")
    assert arcs_in(write("g.net", VERTICES + "*Arcs\n*Edges\n" + lines("{} {} {}"))) == both_ways(ARCS)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("g.net", VERTICES + "*Arcslist\n1 2 3 4\n", "cannot be read as Pajek"),
        ("g.net", "*Vertices 2\n*Edges\n" + lines("{} {}"), "cannot be read as Pajek"),
        ("g.graphml", "<graphml><graph>", "cannot be read as GraphML"),
        ("g.mtx", "%%MatrixMarket matrix coordinate pattern general\n4 4 5\n1 2\n", "cannot be read as Matrix Market"),
        ("g.mtx", "%%MatrixMarket matrix coordinate pattern general\n4 5 1\n1 2\n", "not square"),
        ("g.txt", "1 2 3 4\n2 3\n3 4\n4\n", r"\.adjlist"),
        ("g.txt", "1 2 {}\n3\n", "'3' is not two nodes"),
        ("g.csv", "source,target\n2,1.0\n4,2.0\n", "both the ids 2 and 2.0"),
        ("g.txt", "the of\nfrom to\nto of\n", "line 2 could be a header.*header=True or False"),
    ],
)
def test_what_would_be_misread_is_refused(write, name, text, message):
    pytest.importorskip("networkx")
    with pytest.raises(ValueError, match=message):
        arcs_in(write(name, text))


def test_a_third_column_is_not_dropped_in_silence(write):
    with pytest.raises(ValueError, match="weight="):
        arcs_in(path := write("g.txt", lines("{} {} {} 1999")), (0, 1))
    assert arcs_in(path, (0, 1), weight=2) == ARCS


def test_frames_and_record_arrays():
    frame = pytest.importorskip("pandas").DataFrame(TRIPLES, columns=["source", "target", "weight"])
    polars = pytest.importorskip("polars").DataFrame(frame.to_dict("list"))
    for table in frame.convert_dtypes(), frame.convert_dtypes(dtype_backend="pyarrow"), frame.to_records(), polars:
        assert arcs_in(table) == arcs_in(table, ("source", "target")) == ARCS
    assert arcs_in(frame, (0, 1)) == arcs_in(polars, (0, 1)) == ARCS
    square = type(frame)(MATRIX.toarray(), list("1234"), list("1234")).convert_dtypes()
    assert arcs_in(square) == ARCS
    with pytest.raises(ValueError, match="Row 1 lacks"):
        arcs_in(type(frame)({"source": [1, None], "target": [2, 3]}, dtype="Int64"))


def test_the_command_takes_a_delimiter_and_a_header(write, tmp_path):
    path = write("g.txt", "one way\tother way\n" + lines("n {}\tn {}"))
    command = ["graph", str(path), "--vector-size=4", "--epochs=1", "-o", str(tmp_path / "v.kv")]
    assert main(command) == main([*command, "--delimiter", r"\t"]) == 1
    assert main([*command, "--delimiter", r"\t", "--header"]) == 0
    assert load_vectors(tmp_path / "v.kv").index_to_key == ["n 1", "n 2", "n 3", "n 4"]
