import csv
import io
import json
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from support import LEE

from gensim_glove import DocGloVe, Documents, GloVe
from gensim_glove._base.locks import holding
from gensim_glove._cli import main

TEXTS = [" ".join(story.split()[:25]) for story in Path(LEE).read_text(encoding="utf-8").splitlines()[:40]]
ROWS = [*((f"T-{n}", text) for n, text in enumerate(TEXTS)), ("copy", TEXTS[3]), ("a\tb", "Quokka\x1b[2J\nseen")]
SMALL = "--vector-size 8 --epochs 1 -q -o t.model"

prints_advice = pytest.mark.filterwarnings("always::UserWarning")


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    with open("t.csv", "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("id", "body"), *ROWS])

    def run(line, status=0):
        assert main(line.split()) == status
        return capsys.readouterr()

    run(f"index t.csv --text-column body --id-column id {SMALL}")
    return run


def test_search_prints_ids_scores_and_first_words(cli):
    results = DocGloVe(Documents("t.csv", "body", labels="id"), vector_size=8, epochs=1).search("Bush fires", 3)
    expected = [f"{tag}\t{score:.2f}\t{' '.join(dict(ROWS)[tag].split()[:12])}" for tag, score in results]
    assert cli("search t.model Bush fires -n 3").out.splitlines() == expected
    assert cli("search t.model quokka -n 1").out.split("\t")[::2] == ["a\\tb", "Quokka\\x1b[2J seen\n"]


def rows_in(printed):
    return list(csv.reader(io.StringIO(printed.out), delimiter="\t"))


@prints_advice
def test_a_query_without_results_is_named(cli):
    out, err = cli("search t.model -n 3 zzzz")
    assert not out and "No document fits 'zzzz'" in err


@prints_advice
def test_many_queries_among_some_ids_as_json(cli):
    Path("queries.txt").write_bytes(b"\xef\xbb\xbfBush fires\r\n\r\npolice\r\n")
    Path("open.txt").write_text("T-1\nT-8 \nT-9\nT-99\n")
    out, err = cli("search t.model --queries queries.txt --among open.txt -n 2 --json")
    model = DocGloVe.load("t.model")
    assert list(map(json.loads, out.splitlines())) == [
        {"query": query, "id": tag, "score": score, "text": model.preview(tag)}
        for query in ("Bush fires", "police")
        for tag, score in model.search(query, 2, among=["T-1", "T-8", "T-9"])
    ]
    assert "lacks 1 of the ids in open.txt, such as 'T-99'" in err


def test_documents_like_a_given_one(cli):
    expected = [tag for tag, _ in DocGloVe.load("t.model").dv.most_similar("T-3", topn=3)]
    assert [row[0] for row in rows_in(cli("search t.model --like T-3 -n 3"))] == expected and expected[0] == "copy"
    cli(f"index t.csv --text-column body {SMALL}")
    Path("open.txt").write_text("3\n5\n40\n")
    assert [row[0] for row in rows_in(cli("search t.model --like 3 --among open.txt"))] == ["40", "5"]
    assert "tag '99'" in cli("search t.model --like 99", 1).err


def test_duplicates(cli):
    assert cli("duplicates t.model --threshold 1").out == "T-3\tcopy\t1.0000\n"
    text = " ".join(TEXTS[3].split()[:12])
    assert rows_in(cli("duplicates t.model --groups")) == [["T-3", "T-3", text], ["T-3", "copy", text]]
    assert json.loads(cli("duplicates t.model --json").out) == {"first": "T-3", "second": "copy", "similarity": 1}


def test_tables_stay_text(cli):
    Path("lines.txt").write_text('"my card is lost\n=HYPERLINK("x") card fee\nthe card has not come\n')
    cli(f"index lines.txt {SMALL}")
    texts = sorted(row[2] for row in rows_in(cli("search t.model card")))
    assert texts == ["'\"my card is lost", '\'=HYPERLINK("x") card fee', "the card has not come"]


def test_the_language_is_stored(cli):
    for name, language in ("German", "german"), ("none", None):
        cli(f"index t.csv --text-column body --language {name} {SMALL}")
        assert DocGloVe.load("t.model").language == language


def test_lines_files_and_standard_input_are_documents(cli, monkeypatch):
    Path("notes").mkdir()
    for number, text in enumerate(["lost card", "new pin"]):
        Path(f"notes/{number}.txt").write_text(text)
    Path("lines.txt").write_bytes(lines := b"lost card\n\nnew pin\n")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(lines)))
    for source, tag in ("lines.txt", "2"), ("-", "2"), ("notes --id-column file", "1.txt"):
        cli(f"index {source} --preview-words 0 {SMALL}")
        assert cli("search t.model PIN -n 1").out.split("\t")[::2] == [tag, "\n"]


def test_model2vec_gives_the_documents_vectors(cli):
    load = pytest.importorskip("model2vec").StaticModel.from_pretrained
    cli("convert t.model -o t.model2vec")
    encoded = load("t.model2vec").encode(texts := ["Fire near Sydney, zzz", "Police said"])
    expected = DocGloVe.load("t.model").infer_vectors(texts)
    assert_allclose(encoded / np.linalg.norm(encoded, axis=1, keepdims=True), expected, atol=1e-5)


@prints_advice
def test_mistakes(cli):
    assert "t.model is a model" in cli("index t.model t.csv -o new.model", 1).err
    assert "just one of" in cli("search t.model", 1).err and "just one of" in cli("search t.model a --like b", 1).err
    GloVe().save("words.model")
    assert "gensim-glove index" in cli("search words.model fire", 1).err
    assert "no column 'key'" in cli(f"index t.csv --text-column body --id-column key {SMALL}", 1).err
    assert ".model" in cli("index t.csv --text-column body -o t.kv", 1).err
    assert "42 rows have only 41 different ids" in cli(f"index t.csv --text-column id --id-column body {SMALL}").err


@prints_advice
def test_two_corrections_of_one_id_are_pointed_out(cli):
    Path("new.csv").write_text("id,text\nT-2,The numbat is back\nT-2,The numbat has left\n")
    assert "2 rows have only 1 different" in cli("add t.model new.csv --id-column id --replace").err


def test_add_replace_and_remove(cli):
    Path("new.csv").write_text("id,text\nT-50,A wombat ate my card\nT-2,The numbat is back\n")
    Path("closed.txt").write_text("T-7\nT-8\n")
    before = Path("t.model").read_bytes()
    assert "'T-2' already" in cli("add t.model new.csv --id-column id", 1).err
    assert "--id-column" in cli("add t.model new.csv", 1).err
    assert "tag 'T-99'" in cli("remove t.model T-1 T-99", 1).err
    with holding(Path("t.model.lock"), ""):
        assert "Another command" in cli("remove t.model T-1", 1).err
    assert Path("t.model").read_bytes() == before
    cli("add t.model new.csv --id-column id --replace")
    cli("remove t.model -q T-1 --ids closed.txt")
    assert [rows_in(cli(f"search t.model {word}"))[0][0] for word in ("wombat", "numbat")] == ["T-50", "T-2"]
    assert set(DocGloVe.load("t.model").dv.index_to_key) == {"T-50", *dict(ROWS)} - {"T-1", "T-7", "T-8"}


def test_ids_on_the_command_line_stand_for_numbers_too(cli):
    cli(f"index t.csv --text-column body {SMALL}")
    Path("new.csv").write_text("id,text\n2,The numbat is back\n")
    cli("add t.model new.csv --id-column id --replace")
    cli("remove t.model 5")
    model = DocGloVe.load("t.model")
    assert (model.preview(2), len(model.dv), model.dv[5].any()) == ("The numbat is back", len(ROWS), False)
