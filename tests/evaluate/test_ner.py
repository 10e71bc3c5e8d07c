import json
import sys

import numpy as np
import pytest
from gensim.models import KeyedVectors

from gensim_glove.evaluate import evaluate, evaluate_ner
from gensim_glove.evaluate._conll import find_entities

pytest.importorskip("pycrfsuite")


def write_conll(path, documents):
    """Each document is a list of sentences such as 'in/O Paris/B-LOC'."""
    blocks = [block for document in documents for block in ["-DOCSTART-/O", *document]]
    path.write_text("\n\n".join(block.replace(" ", "\n").replace("/", " NN ") for block in blocks))
    return path


@pytest.fixture
def task(tmp_path):
    """Every name belongs to one document, and only its vector tells a person from a place."""
    rng = np.random.default_rng(0)
    names = ["".join(rng.choice(list("abcdefghijklmnopqrstuvwxyz"), 8)) for _ in range(120)]
    is_person = rng.random(len(names)) < 0.5
    lines = [f"see/O {name.title()}/I-{'PER' if person else 'LOC'} now/O" for name, person in zip(names, is_person)]
    vectors = KeyedVectors(2)
    # Coordinates that are always negative would be dropped by CRFsuite's default settings.
    vectors.add_vectors(names, -0.1 - np.column_stack([is_person, ~is_person]))
    return vectors, write_conll(tmp_path / "tagged.txt", [lines[n : n + 10] * 3 for n in range(0, 120, 10)])


@pytest.mark.parametrize("window", [0, 2])
def test_vectors_tag_names_that_no_training_document_has(task, window):
    result = evaluate_ner(*task, folds=3, window=window)
    assert result.vectors_f1 == 1
    assert result.discrete_f1 < 0.7  # A document on both sides of a split would give its names away.
    assert (result.covered, result.total, result.entities, result.split_by) == (360, 1080, 360, "document")


def test_f1_needs_the_whole_entity_and_is_pooled_over_folds(task, tmp_path):
    common = ["in/O Oslo/B-LOC"] * 10
    documents = [common + ["to/O New/B-LOC York/I-LOC"] * 10, common + ["to/O New/B-LOC York/B-LOC"] * 10]
    result = evaluate_ner(task[0], write_conll(tmp_path / "two.txt", documents), folds=2)
    assert result.discrete_f1 == pytest.approx(20 / 50)  # Of 50 entities and 50 guesses, only Oslo's agree.


@pytest.mark.parametrize(
    "tags",
    [
        "I-PER I-PER B-PER O I-LOC I-ORG",
        "B-PER I-PER B-PER O B-LOC B-ORG",
        "B-PER E-PER S-PER O S-LOC S-ORG",
        "B-PER L-PER U-PER O U-LOC U-ORG",
    ],
)
def test_every_tagging_scheme_gives_the_same_entities(tags):
    assert find_entities(tags.split()) == [(0, 2, "PER"), (2, 3, "PER"), (4, 5, "LOC"), (5, 6, "ORG")]


def test_a_file_saved_on_windows_reads_the_same(task, tmp_path):
    text = "# a comment\n" + task[1].read_text().replace(" ", "\t").replace("\n", " \r\n")
    (tmp_path / "saved.txt").write_bytes(text.encode("utf-8-sig"))
    assert evaluate_ner(task[0], tmp_path / "saved.txt", folds=2) == evaluate_ner(*task, folds=2)


def test_a_single_document_is_split_by_sentence(task, tmp_path):
    result = evaluate_ner(task[0], write_conll(tmp_path / "one.txt", [["in/O Oslo/B-LOC"] * 10]))
    assert (result.split_by, result.discrete_f1) == ("sentence", 1)


@pytest.mark.parametrize(
    ("text", "message"),
    [("in O\nOslo\n", "line 2"), ("Oslo NNP", "line 1"), ("in O", "no entities"), ("Oslo B-LOC", "5 folds")],
)
def test_a_broken_file_is_explained(task, tmp_path, text, message):
    (tmp_path / "bad.txt").write_text(text)
    with pytest.raises(ValueError, match=f"bad.txt.*{message}"):
        evaluate_ner(task[0], tmp_path / "bad.txt")


def test_the_missing_extra_is_named(task, monkeypatch):
    monkeypatch.setitem(sys.modules, "pycrfsuite", None)
    with pytest.raises(ImportError, match=r"gensim-glove\[ner\]"):
        evaluate_ner(*task)


def test_the_report_includes_entities_when_given_a_file(task):
    report = evaluate(task[0], conll=task[1])
    assert json.loads(report.to_json())["ner"]["vectors_f1"] == 1
    assert str(report).splitlines()[-1].split() == ["entities,", "with", "vectors", "100.0", "360", "1,080"]
