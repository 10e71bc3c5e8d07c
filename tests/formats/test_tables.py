"""Vectors as R, pandas and spreadsheets write them."""

import csv

import numpy as np
import pytest
from gensim.models import KeyedVectors
from numpy.testing import assert_array_equal

from gensim_glove import load_vectors, save_vectors

KEYS = ["tea", '"', ",", "new york", "route 66", 'said",', "7", "NA", "\\", "it's", "a;b", '"hi"', "1,000", "café"]
VALUES = np.random.default_rng(0).normal(size=(len(KEYS), 3)).astype(np.float32)


def assert_loads(path, keys=KEYS, values=VALUES):
    vectors = load_vectors(path)
    assert vectors.index_to_key == keys
    assert_array_equal(vectors.vectors, values[: len(keys)])


@pytest.mark.parametrize("width", [2, 3])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"header": False},
        {"index_label": "word"},
        {"sep": "\t"},
        {"sep": " "},
        {"sep": ";", "decimal": ","},
        {"sep": "\t", "decimal": ","},
        {"quoting": csv.QUOTE_ALL},
        {"quoting": csv.QUOTE_NONNUMERIC, "lineterminator": "\r\n", "encoding": "utf-8-sig"},
    ],
    ids=str,
)
@pytest.mark.parametrize("columns", ["numbers", "names", "keys in a column"])
def test_what_pandas_writes(tmp_path, options, columns, width):
    frame = pytest.importorskip("pandas").DataFrame(VALUES[:, :width], KEYS)
    frame = {"numbers": frame, "names": frame.add_prefix("dim "), "keys in a column": frame.reset_index()}[columns]
    frame.to_csv(tmp_path / "v.csv", **options)
    assert_loads(tmp_path / "v.csv", values=VALUES[:, :width])


@pytest.mark.parametrize(
    ("heading", "row", "escape"),
    [
        ('"V1" "V2" "V3"\n', '"{key}" {0} {1} {2}\n', '\\"'),  # write.table
        ("", '"{key}" {0} {1} {2}\n', '\\"'),  # col.names = FALSE
        ('"1" "2" "3"\n', '"{key}" {0} {1} {2}\n', '\\"'),
        ('"V1"\t"V2"\t"V3"\n', '"{key}"\t{0}\t{1}\t{2}\n', '\\"'),
        ('"word" "X1" "X2" "X3"\n', '"{row}" "{key}" {0} {1} {2}\n', '\\"'),  # a data frame
        ('"","V1","V2","V3"\n', '"{key}",{0},{1},{2}\n', '""'),  # write.csv
        ('"","word","X1","X2","X3"\n', '"{row}","{key}",{0},{1},{2}\n', '""'),
        ("My vectors,,,\n,,,\nword,x,y,z\n", '"{key}",{0},{1},{2},\n,,,\n', '""'),  # a spreadsheet
        ("Vectors of teas\nV1 V2 V3\n", '"{key}" {0} {1} {2}\n', '\\"'),
    ],
)
def test_what_r_writes(tmp_path, heading, row, escape):
    rows = [row.format(*VALUES[n].tolist(), row=n + 1, key=key.replace('"', escape)) for n, key in enumerate(KEYS)]
    (tmp_path / "v.txt").write_text(heading + "".join(rows), encoding="utf-8")
    assert_loads(tmp_path / "v.txt")


@pytest.mark.parametrize("heading", ["V1 V2 V3\n", "      0    1    2\n", ""])
def test_bare_keys_keep_their_quotation_marks(tmp_path, heading):
    keys = ["new york", '"', '"hi"', ",", "1,000", "tea"]
    (tmp_path / "v.txt").write_text(heading + "".join(f"{k} {x} {y} {z}\n" for k, (x, y, z) in zip(keys, VALUES)))
    assert_loads(tmp_path / "v.txt", keys)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (",0,1\na,0.5,1.5\nb,,1.5\nc,0.5,1.5\n", "line 3 has 1 values, expected 2"),
        (",0,1\na,0.5,1.5\nb,0.5,1.5,2.5\nc,0.5,1.5\n", "line 3 has 3 values, expected 2"),
        ('"V1" "V2"\n"a" 0.5 1.5\n"b" NA 1.5\n"c" 0.5 1.5\n', "line 3 has 1 values, expected 2, after .*NA'"),
        (",0,1\na,0.5,1.5\nb,about 0.5,1.5\nc,0.5,1.5\n", "line 3 has 3 values, expected 2"),
        ("word,x\na,0.5\nroute 66,\nc,1.5\n", "line 3 has 0 values, expected 1"),
        ("a 0.5\t1.5\nb 0.5\t1.5\t2.5\nc 0.5\t1.5\n", "line 2 has 3 values, expected 2"),
        ("word,x,y\n,0.5,1.5\n,2.5,1.5\n", "has no keys"),
        ("a nan nan\nb 0.5 1.5\nc 0.5 1.5\n", "line 1 .*'a nan nan'.*finite"),
        ("0,1,2\n0.5,1.5,2.5\n0.25,1.5,2.5\n", "has no keys"),
        ("V1,V2,V3\n-0.5,1.5,2.5\n1e-05,1.5,2.5\n0.5,1.5,2.5\n", "has no keys"),
    ],
)
def test_a_broken_table_is_explained(tmp_path, content, message):
    (tmp_path / "v.csv").write_text(content)
    with pytest.raises(ValueError, match=message):
        load_vectors(tmp_path / "v.csv")


@pytest.mark.parametrize("content", ["a 0 1\nb 0.5 1.5\n", "a\t0\nb\t0.5\n", "a,1,2\nb,0.5,1.5\n", "a,0,1\nb,1,0\n"])
def test_a_vector_that_happens_to_count_is_no_heading(tmp_path, content):
    (tmp_path / "v.txt").write_text(content)
    assert load_vectors(tmp_path / "v.txt").index_to_key == ["a", "b"]


def test_our_own_text_never_passes_for_a_table(tmp_path):
    (vectors := KeyedVectors(3)).add_vectors(keys := ['"a"', '"b"'], VALUES[:2])
    with pytest.raises(ValueError, match="pass for a table"):
        save_vectors(vectors, tmp_path / "v.txt")
    save_vectors(vectors, tmp_path / "v.vec")
    assert_loads(tmp_path / "v.vec", keys)
