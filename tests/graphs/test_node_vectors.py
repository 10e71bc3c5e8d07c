"""Vectors find what was planted in a graph, and every form of one graph gives the same vectors."""

import gzip
import json
from collections import namedtuple

import numpy as np
import pytest
from gensim.models import KeyedVectors
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from support import fifo

from gensim_glove import load_vectors
from gensim_glove._cli import main
from gensim_glove.graphs import _smoothing, node_vectors

SMALL = {"vector_size": 8, "epochs": 1}
TRIPLES = [("a", "b", 2.0), ("b", "c", 1.0), ("c", "d", 0.5), ("d", "a", 3.0), ("a", "c", 1.0), ("d", "e", 4.0)]
PAIRS = [edge[:2] for edge in TRIPLES]
MATRIX = np.zeros((5, 5))
for first, second, amount in TRIPLES:
    MATRIX["abcde".index(first), "abcde".index(second)] = amount


def planted(odds, size=60):
    """Edges among blocks of nodes, drawn with the odds of their blocks, and each node's block."""
    blocks = np.arange(len(odds) * size) % len(odds)
    drawn = np.random.default_rng(0).random((len(blocks),) * 2) < np.array(odds)[blocks][:, blocks]
    return np.argwhere(drawn).tolist(), blocks


def purity(vectors, blocks):
    return np.mean(
        [blocks[near] == blocks[key] for key in vectors.index_to_key for near, _ in vectors.most_similar(key)]
    )


def assert_same(first, second, keys=None):
    assert first.index_to_key == (keys or second.index_to_key)
    assert_array_equal(first.vectors, second.vectors)


@pytest.fixture(scope="module")
def weighted():
    return node_vectors(TRIPLES, **SMALL)


@pytest.fixture(scope="module")
def plain():
    return node_vectors(PAIRS, **SMALL)


@pytest.mark.parametrize(
    "odds",
    [0.001 + 0.04 * np.eye(4), 0.01 + 0.3 * np.eye(4), 0.15 * (1 - np.eye(3)), 0.1 * np.eye(4)[[1, 0, 3, 2]]],
    ids=["sparse communities", "dense communities", "kinds that avoid themselves", "two bipartite graphs"],
)
def test_like_nodes_are_near(odds):
    edges, blocks = planted(odds)
    assert purity(node_vectors(edges, vector_size=16), blocks) > 0.9


@pytest.mark.filterwarnings("ignore:Training has learnt next to nothing")
@pytest.mark.parametrize("density", [0.1, 0.5, 1])
def test_a_graph_without_structure_does_not_diverge(density):
    assert np.isfinite(node_vectors(planted([[density]], 300)[0], **SMALL).vectors).all()


def test_direction_tells_apart_what_would_look_alike():
    edges, blocks = planted([[0, 0.2, 0], [0, 0, 0.2], [0, 0, 0]])  # The first and the last block both meet the second.
    assert purity(node_vectors(edges, directed=True, vector_size=16), blocks) > 0.95
    assert purity(node_vectors(edges, vector_size=16), blocks) < 0.75


def test_weights_tell_apart_what_would_look_alike():
    edges, blocks = planted(np.full((3, 3), 0.2))
    triples = [(i, j, 20 if blocks[i] == blocks[j] else 1) for i, j in edges]
    assert purity(node_vectors(triples, vector_size=16), blocks) > 0.95
    assert purity(node_vectors(triples, weight=None, vector_size=16), blocks) < 0.5


def test_the_bits_do_not_depend_on_threads_or_memory(monkeypatch):
    monkeypatch.setattr(_smoothing, "_ROWS_AT_ONCE", 100)
    edges = np.random.default_rng(0).integers(3000, size=(12_000, 2))
    first = node_vectors(edges, workers=1, **SMALL)
    assert_same(first, node_vectors(edges, workers=3, memory="1MB", **SMALL))
    assert not np.allclose(first.vectors, node_vectors(edges, seed=2, **SMALL).vectors)


@pytest.mark.parametrize("arguments", [{}, {"min_count": 2}, {"directed": True}, {"symmetric": True}])
def test_every_node_has_a_vector_of_its_own_name(arguments):
    names = [(0, 1), 7, "7", frozenset([1]), b"x", 2.5, "loop", "weightless"]
    edges = [*zip(names[:5], names[1:6]), (7, b"x"), ("loop", "loop"), ("weightless", 7, 0)]
    vectors = node_vectors(edges, **SMALL, **arguments)
    assert isinstance(vectors, KeyedVectors) and vectors.index_to_key == names
    assert_allclose([np.linalg.norm(vectors[name]) for name in names], 1, rtol=1e-5)
    assert vectors.similarity("loop", "weightless") < 0.9
    with pytest.raises(KeyError):
        vectors[3]


def test_the_two_ends_of_a_lone_edge_are_nearest():
    vectors = node_vectors([*planted(0.2 * np.eye(2))[0], ("x", "y"), ("p", "q")], vector_size=16)
    assert [vectors.most_similar(node)[0][0] for node in "xypq"] == list("yxqp")
    assert np.isfinite(node_vectors([("x", "y")]).vectors).all()


def test_the_ways_to_write_one_graph(weighted, plain):
    assert not np.allclose(weighted.vectors, plain.vectors)
    for same in (
        iter(TRIPLES),
        TRIPLES + [(j, i, amount) for i, j, amount in TRIPLES[::2]] + [("a", "a", 9)],
        [(i, j, amount / 2) for i, j, amount in TRIPLES * 2],
        [(i, j, amount * 2.0**900) for i, j, amount in TRIPLES],
        [(i, j, {"weight": amount}) for i, j, amount in TRIPLES],
        [dict(target=j, weight=amount, source=i) for i, j, amount in TRIPLES],
        map(namedtuple("Edge", "source target weight")._make, TRIPLES),
        dict(zip(["From", "To", "Weight"], zip(*TRIPLES))),
    ):
        assert_same(node_vectors(same, **SMALL), weighted)
    numbered = np.array([("abcde".index(i), "abcde".index(j), amount) for i, j, amount in TRIPLES])
    for same in MATRIX, sparse.coo_array(MATRIX.T), sparse.csc_matrix(MATRIX + MATRIX.T), numbered:
        assert_same(vectors := node_vectors(same, **SMALL), weighted, list(range(5)))
        assert type(vectors.index_to_key[0]) is int
    assert_same(node_vectors(np.array(PAIRS), **SMALL), plain)


def test_data_frames(weighted, plain):
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame(TRIPLES, columns=["caller", "called", "minutes"])
    ends = {"source": "caller", "target": "called"}
    assert_same(node_vectors(frame, **ends, weight="minutes", **SMALL), weighted)
    assert_same(node_vectors(frame, **ends, **SMALL), plain)
    assert_same(node_vectors(frame.itertuples(index=False), **SMALL), weighted)
    assert_same(node_vectors(frame[["caller", "called"]], **SMALL), plain)
    assert_same(node_vectors(pandas.DataFrame(TRIPLES), **SMALL), weighted)
    assert_same(node_vectors(pandas.DataFrame(MATRIX, list("abcde"), list("abcde")), **SMALL), weighted)
    with pytest.raises(ValueError, match="'minutes', so its edges are unclear"):
        node_vectors(frame)


def test_networkx(weighted):
    networkx = pytest.importorskip("networkx")
    for kind in networkx.Graph, networkx.DiGraph, networkx.MultiGraph:
        (graph := kind()).add_weighted_edges_from(TRIPLES)
        assert_same(node_vectors(graph, **SMALL), weighted)
    with pytest.raises(ValueError, match="No edge has the attribute 'length'"):
        node_vectors(graph, weight="length")
    assert_same(node_vectors(graph, weight=None, **SMALL), node_vectors(PAIRS, **SMALL))
    assert_same(node_vectors(graph.edges, **SMALL), node_vectors(list(graph.edges(data="weight")), **SMALL))
    graph.add_node("alone")
    assert node_vectors(graph, **SMALL)["alone"].any()


def lines(layout, end="\n"):
    return "".join(layout.format(*edge) + end for edge in TRIPLES)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("g.edges", lines("{} {} {}")),
        ("g.txt.gz", "# A graph\n# Nodes: 5 Edges: 6\n" + lines("{}\t{}\t{}")),
        ("g.csv", "\ufeffSource;Target;Weight\r\n" + lines("{};{};{}", "\r\n").replace(".", ",") + ";;\r\n"),
        ("g.csv", "My graph\n\nweight,from,to,kind\n" + lines("{2},{0},{1},road")),
        ("g.csv", ",one,other,weight\n" + lines("0,{},{},{}")),
        ("g.jsonl", "".join(json.dumps(dict(zip(["src", "dst", "weight"], edge))) + "\n" for edge in TRIPLES)),
    ],
)
def test_files(name, text, weighted, tmp_path):
    (path := tmp_path / name).write_bytes(gzip.compress(text.encode()) if name.endswith(".gz") else text.encode())
    assert_same(node_vectors(path, **SMALL), weighted)


def test_parquet_and_pipes(weighted, plain, tmp_path):
    pyarrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    parquet.write_table(table := pyarrow.table(list(zip(*TRIPLES)), ["u", "v", "weight"]), tmp_path / "g.parquet")
    for same in table, tmp_path / "g.parquet":
        assert_same(node_vectors(same, **SMALL), weighted)
    with fifo(tmp_path / "pipe", ("source,target\n" + lines("{},{}")).encode()) as pipe:
        assert_same(node_vectors(pipe, **SMALL), plain)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a b 1\n\nb c -2\n", "line 3 has the weight '-2'"),
        ("a b nan\nb c 2\nc d 1\n", "line 1 has the weight 'nan'"),
        ("source,target,weight\n" + "a,b,1\n" * 600 + "b,c,inf\n", "line 602 has the weight 'inf'"),
        ("source;target;weight\na;b;1,500\n", "line 2 has the weight '1,500'"),
        ("source;target;weight\na;b;1,5\nb;c;1.500\n", "line 3 has the weight '1.500'"),
        ("source,target\na,b\n,c\n", "line 3 lacks one of its two names"),
        ("a b\nb c\nd\nd a\n", "line 3 has 1 cells"),
        ("user,film,rating\n1,2,5\n", "'rating', so its edges are unclear"),
        ("source,weight\na,2\nb,1\n", "edges are unclear"),
        ("1 2 1 1999\n2 3 1 2000\n", "edges are unclear"),
        ("person,friend\n" + lines("{},{}"), "'person' and 'friend' could be a header"),
        ("source,target\n", "no edge"),
    ],
)
def test_a_bad_file_is_refused_by_name(text, message, tmp_path):
    (path := tmp_path / "edges.csv").write_text(text)
    with pytest.raises(ValueError, match=f"edges.csv.*{message}"):
        node_vectors(path)


@pytest.mark.parametrize(
    ("graph", "arguments", "message"),
    [
        ([(1, 2), (2, 3, -1)], {}, "Edge 1 has the weight -1"),
        ([(1, 2, None)], {}, "Edge 0 has the weight None"),
        ([(1, 2), (float("nan"), 2)], {}, "Edge 1 lacks"),
        ([(1, 2), ([1], 2)], {}, r"Edge 1 lacks .* \[\[1\], 2\]"),
        (["ab", "bc"], {}, "Edge 0 is 'ab', which is no pair"),
        (np.arange(10).reshape(2, 5), {}, "no pair or triple"),
        (np.eye(3), {}, "could be a graph's matrix or a list"),
        (-sparse.csr_matrix(MATRIX), {}, "Row 0, column 1 holds -2"),
        (sparse.eye(3, 4), {}, "must be square"),
        ({"a": ["b"], "b": ["a"]}, {}, "columns or neighbours"),
        ([], {}, "no edge"),
        (7, {}, "'int' object is not iterable"),
        (PAIRS, {"source": 0}, "two columns"),
        (PAIRS, {"subwords": True}, "applies to text"),
        ("no such file", {"vector_size": 0}, "vector_size"),
    ],
)
def test_mistakes(graph, arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        node_vectors(graph, **arguments)


def test_the_command(weighted, plain, tmp_path, capsys):
    (path := tmp_path / "calls.txt").write_text("who,whom,minutes\n" + lines("{},{},{}"))
    command = ["graph", str(path), "--vector-size", "8", "--epochs", "1", "-o", str(output := tmp_path / "v.kv")]
    ends = ["--source-column", "who", "--target-column", "whom"]
    directed = node_vectors(PAIRS, directed=True, **SMALL)
    for flags, expected in ("--weight-column=minutes", weighted), ("--unweighted", plain), ("--directed", directed):
        assert main([*command, *ends, flags]) == 0
        assert_same(load_vectors(output), expected)
    assert main(command) == 1 and "--source-column" in capsys.readouterr().err
    assert main([*command[:-1], str(path), *ends]) == 1 and path.read_text().startswith("who")
