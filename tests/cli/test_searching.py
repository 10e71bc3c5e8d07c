import csv
import io
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from support import LEE

from gensim_glove import DocGloVe, Documents, GloVe
from gensim_glove._cli import main

TEXTS = [" ".join(story.split()[:25]) for story in Path(LEE).read_text(encoding="utf-8").splitlines()[:40]]
ROWS = [*((f"T-{n}", text) for n, text in enumerate(TEXTS)), ("copy", TEXTS[3]), ("a\tb", "Quokka\x1b[2J\nseen")]
SMALL = "--vector-size 8 --epochs 1 -q -o t.model"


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


def test_unknown_words_are_named(cli):
    out, err = cli("search t.model zzzz")
    assert not out and "No document has a word of 'zzzz'" in err
    assert "'quokkas'. Such words count by their spelling alone" in cli("search t.model quokkas").err


def test_duplicates(cli):
    assert cli("duplicates t.model --threshold 1").out == "T-3\tcopy\t1.0000\n"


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


def test_mistakes(cli):
    GloVe().save("words.model")
    assert "gensim-glove index" in cli("search words.model fire", 1).err
    assert "no column 'key'" in cli(f"index t.csv --text-column body --id-column key {SMALL}", 1).err
    assert ".model" in cli("index t.csv --text-column body -o t.kv", 1).err
    assert "42 rows have only 41 different ids" in cli(f"index t.csv --text-column id --id-column body {SMALL}").err
