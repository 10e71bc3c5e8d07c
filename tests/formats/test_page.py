"""The .html page: as a file, and from the command."""

import os
import re
import sys
from pathlib import Path

import numpy as np
import pytest
from pages import data_in, vectors_of
from support import LEE
from threadpoolctl import threadpool_limits

from gensim_glove import load_vectors, save_vectors, with_subwords
from gensim_glove._cli import main


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def small_map(monkeypatch):
    monkeypatch.setattr("gensim_glove._formats.page.layout.WORDS_ON_MAP", 10)


# The file


def test_the_same_vectors_give_the_same_bytes(capsys):
    with threadpool_limits(1):
        save_vectors(vectors_of(range(40)), "one.html")
    with threadpool_limits(2):
        save_vectors(vectors_of(range(40)), "other.html", progress=True)
    assert Path("one.html").read_bytes() == Path("other.html").read_bytes()
    assert "laying out the map: 100%" in capsys.readouterr().err


@pytest.mark.parametrize("size, stem", [(300, "w"), (50, "<ملك>")])
def test_a_page_holds_what_fits_in_five_megabytes(size, stem, small_map):
    keys = [f"{stem}{n}" for n in range(45_000 if size == 50 else 9000)]
    save_vectors(vectors_of(keys, size), "v.html")
    data = data_in("v.html")
    assert 4_900_000 < os.path.getsize("v.html") + len("9999,9999,11,") * 3000 <= 5_000_000  # With a full map.
    assert data["words"] == keys[: len(data["words"])] and data["total"] == len(keys)


def test_page_words_lifts_the_limit(small_map):
    save_vectors(vectors_of(range(9000), 300), "v.html", page_words=10**6)
    assert len(data_in("v.html")["words"]) == 9000


def test_counts_decide_which_words_are_held():
    vectors = vectors_of("abcd")
    for key, count in zip("abcd", [5, 9, 1, 7]):
        vectors.set_vecattr(key, "count", count)
    save_vectors(vectors, "v.html", page_words=3)
    assert data_in("v.html")["words"] == ["b", "d", "a"]


def test_every_key_gets_a_label_of_its_own():
    keys = [7, "7", "7 #2", (np.int64(1), "a"), "", " x", "a\nb", "\u202eab", "\ud800", "y" * 300, "y" * 301]
    save_vectors(vectors_of(keys), "v.html")
    assert data_in("v.html")["words"] == [
        *("7", "7 #3", "7 #2", "(1, 'a')", "''", "' x'", r"'a\nb'", r"'\u202eab'", r"'\ud800'"),
        *("y" * 199 + "…", "y" * 199 + "… #2"),
    ]


@pytest.mark.parametrize("as_series", [False, True])
def test_names_reach_their_keys(as_series):
    names = {1: "Hamlet", "2": "Hamlet", 3: " Up\n(2009)", 4: float("nan"), 5: 1984, 6: "Six", 99: "Absent"}
    names = pytest.importorskip("pandas").Series(names) if as_series else names
    save_vectors(vectors_of([1, 2, "3", 4, 5, 6, "6"]), "v.html", names=names)
    named = [["Hamlet (1)", "1"], ["Hamlet (2)", "2"], ["Up (2009)", "3"], "4", ["1984", "5"], ["Six", "6"], "6"]
    assert data_in("v.html")["words"] == named


def test_of_subword_vectors_a_page_has_the_known_words():
    with pytest.warns(UserWarning, match="known words only"):
        save_vectors(with_subwords(vectors_of(words := ["king", "kingdom", "Amélie"]), bucket=100), "v.html")
    assert data_in("v.html")["words"] == words


@pytest.mark.parametrize(
    "value, name, options, message",
    [
        (np.nan, "v.html", {}, "'a' is not finite"),
        (1, "v.html", {"names": {"b": "Bee"}}, "such as 'a', and none .* such as 'b'"),
        (1, "v.html", {"names": ["Ay"]}, "must map keys"),
        (1, "v.html", {"names": {"a": ["Ay", "Aye"]}}, "one string"),
        (1, "v.html", {"page_words": 0}, "page_words must be at least 1"),
        (1, "v.txt", {"names": {"a": "Ay"}}, "only to a .html"),
        (1, "v.kv", {"page_words": 5}, "only to a .html"),
    ],
)
def test_mistakes_are_refused(value, name, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        save_vectors(vectors_of("a", matrix=[[value]]), name, **options)
    assert not os.listdir()


def test_a_page_is_not_loaded():
    save_vectors(vectors_of("a"), "my_words.html")
    with pytest.raises(ValueError, match="my_words.html is a page for a browser"):
        load_vectors("my_words.html")


# The command

TRAIN = ["train", LEE, "--min-count", "100", "--vector-size", "8", "--epochs", "1"]


@pytest.mark.parametrize(
    "name, table, columns",
    [
        ("n.csv", ',ID,title\n0,7,"Good, Bad"\n1,8,Amélie\n2,9,\n', "id title"),
        ("n.csv", "\ufeffFilms\r\n\r\ntitle;id\r\nGood, Bad;7\r\nAmélie;8\r\n;\r\nAmélie;8\r\n", "id title"),
        ("n.csv", 'id,title\n7.0,"Good,\xa0Bad"\n,Lost\n8.0,Amélie\n', "id title"),
        ("n.tsv", "7\tGood, Bad\n8\tAmélie\n", "0 1"),
        ("n.jsonl", '{"id": 7, "title": "Good, Bad"}\n{"id": 8, "title": "Amélie"}\n', "id title"),
    ],
)
def test_convert_takes_names_from_a_table(name, table, columns):
    save_vectors(vectors_of([7, 8, 9, 10]), "v.kv")
    Path(name).write_bytes(table.encode())
    assert main(["convert", "v.kv", "--names", name, *columns.split(), "--page-words", "3", "-o", "v.html"]) == 0
    assert data_in("v.html")["words"] == [["Good, Bad", "7"], ["Amélie", "8"], "9"]


def test_train_writes_a_page(caplog):
    Path("n.csv").write_text("word,name\nthe,The Article\n")
    assert main([*TRAIN, "--names", "n.csv", "word", "name", "--page-words", "2", "-o", "v.html"]) == 0
    assert data_in("v.html")["words"] == [["The Article", "the"], "to"]
    assert "v.html will hold 2 of the" in caplog.text


@pytest.mark.parametrize(
    "options, message",
    [
        ("-o v.html", r"pip install 'gensim_glove\[page\]'"),
        ("-o v.kv --page-words 5", "for an .html page"),
        ("-o v.html --names n.csv id title", "n.csv has no column 'id'"),
        ("-o v.html --names n.csv word twice", "n.csv: row 3 calls 'xx' 'B', but an earlier row calls it 'A'"),
        ("-o v.html --names n.csv word name", "none of them is among the keys with a name"),
    ],
)
def test_mistakes_are_found_before_training(options, message, monkeypatch, capsys):
    Path("n.csv").write_text("word,name,twice\nxx,X,A\nxx,X,B\n")
    monkeypatch.setattr("gensim_glove._model.run.fit", lambda *_, **__: pytest.fail("It trained."))
    if "pip" in message:
        monkeypatch.setitem(sys.modules, "openTSNE", None)
    assert main([*TRAIN, *options.split()]) == 1
    assert re.search(message, capsys.readouterr().err)
    assert os.listdir() == ["n.csv"]
