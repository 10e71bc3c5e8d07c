"""`train OLD.model NEW` is `build_vocab(update=True)` and `train`."""

from pathlib import Path

import pytest
from support import LEE, assert_same_model

from gensim_glove import Documents, GloVe
from gensim_glove._cli import main
from gensim_glove._text.analysis import recorded

STORIES = Path(LEE).read_text(encoding="utf-8").splitlines()
SMALL = {"vector_size": 8, "epochs": 2}


@pytest.fixture
def model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("new.txt").write_text("\n".join(STORIES[150:]), encoding="utf-8")
    model = GloVe(Documents(STORIES[:150], phrases=True), **SMALL)
    model.save("old.model")
    return model, Documents(STORIES[150:], phrases=recorded(model.wv).phrases)


def test_new_text_is_read_as_the_old_was(model):
    expected, later = model
    assert main(["train", "old.model", "new.txt", "--epochs", "3", "-q", "-o", "new.model"]) == 0
    expected.build_vocab(later, update=True)
    expected.train(later, total_examples=150, epochs=3)
    assert_same_model(GloVe.load("new.model"), expected)


def test_saved_counts_bring_their_words(model):
    old, later = model
    (counts := GloVe().count(later)).save("new.counts")
    assert main(["train", "old.model", "new.counts", "-q", "-o", "new.model"]) == 0
    new = GloVe.load("new.model")
    assert set(new.wv.index_to_key) == {*old.wv.index_to_key, *counts.index_to_key}
    assert len(new.loss_history) == 4


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("old.model new.txt --vector-size 9 -o new.model", "Leave --vector-size out"),
        ("old.model -o new.model", "name the new text"),
        ("old.model new.txt -o old.model", "input"),
    ],
)
def test_mistakes(model, capsys, line, message):
    assert main(["train", *line.split()]) == 1
    assert message in capsys.readouterr().err
    assert not Path("new.model").exists()
