"""`--tokenizer module:function` is `Documents(..., tokenizer=)`."""

import io
import sys
from importlib import import_module
from pathlib import Path

import pytest
from support import LEE, assert_same_model

from gensim_glove import Documents, GloVe, load_vectors
from gensim_glove._cli import main

STORIES = [story.strip() for story in Path(LEE).read_text(encoding="utf-8").splitlines()[:40]]
OPTIONS = "--vector-size 4 --epochs 1 --workers 1 -q"

pytestmark = pytest.mark.filterwarnings("ignore:Training has learnt next to nothing")


def run(line):
    return main(line.split())


@pytest.fixture(autouse=True)
def stems(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    Path("stemming.py").write_text("def stems(text):\n    return [word[:4] for word in text.upper().split(' ')]\n")
    Path("a.txt").write_text("\n".join(STORIES[:20]))
    Path("b.txt").write_text("\r\n".join(STORIES[20:]), encoding="utf-8-sig", newline="")
    yield import_module("stemming").stems
    del sys.modules["stemming"]


@pytest.mark.parametrize("first", ["a.txt", "-"])
def test_it_splits_each_line_and_serves_later_updates(stems, first, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(Path("a.txt").read_bytes())))
    assert run(f"train {first} b.txt --tokenizer stemming:stems {OPTIONS} -o m.model") == 0
    expected = GloVe(Documents(STORIES, tokenizer=stems), vector_size=4, epochs=1, workers=1)
    assert_same_model(GloVe.load("m.model"), expected)

    Path("new.txt").write_text("quokkas and wombats\n" * 5)
    assert run("train m.model new.txt -q -o new.model") == 0
    assert "QUOK" in load_vectors("new.model")
    assert run("train m.model new.txt --tokenizer shlex:split -q -o other.model") == 1


def test_an_index_splits_its_queries_with_it(capsys):
    assert run(f"index a.txt --tokenizer stemming:stems {OPTIONS} -o m.model") == 0
    assert run("search m.model goulash -n 1") == 0  # Only the first story has Goulburn.
    assert capsys.readouterr().out.startswith("0\t")


def test_groups_are_compared_by_its_words(capsys):
    Path("t.tsv").write_text(
        "side\ttext\n" + "".join(f"{n % 2}\t{s.replace(chr(34), '')}\n" for n, s in enumerate(STORIES))
    )
    assert run("groups t.tsv --by side --tokenizer stemming:stems --words said --permutations 20 --workers 1 -q") == 0
    assert "SAID" in capsys.readouterr().out


@pytest.mark.parametrize("name", ["absent:stems", "stemming:absent", "stemming.py:", "./stemming:stems"])
def test_a_name_that_leads_nowhere_is_explained(name, capsys):
    with pytest.raises(SystemExit):
        run(f"train a.txt --tokenizer {name} -o v.kv")
    assert "PYTHONPATH" in capsys.readouterr().err


def test_a_stored_model_of_clauses_is_updated_with_clauses():
    Path("new.txt").write_text("浴室很干净，早餐\n" * 5, encoding="utf-8")
    stored = Path(__file__).parents[1] / "data/formats/v3/clauses/words.model"
    assert main(["train", str(stored), "new.txt", "--tokenize", "-q", "-o", "new.model"]) == 0
    assert "浴室很干净" in load_vectors("new.model")
