"""One plan for each call, which the log states, and which no lock changes."""

import numpy as np
import pytest
from support import zipf_sentences

from gensim_glove import GloVe
from gensim_glove._training.plan import Effort

SENTENCES = zipf_sentences()


def trained(text, locked=(), **arguments):
    model = GloVe(**arguments)
    model.build_vocab(text)
    model.wv.vectors_lockf = np.float32([word not in locked for word in model.wv.index_to_key])
    before = model.wv.vectors.copy()
    model.train(text, total_examples=len(text), epochs=model.epochs)
    return model, before


def test_one_line_of_the_log_states_the_plan(caplog):
    with caplog.at_level("INFO", "gensim_glove._model"):
        model = GloVe(SENTENCES, vector_size=8, epochs=2)
    (line,) = [message for message in caplog.messages if "plan" in message]
    assert line.endswith(model.lifecycle_events[-1]["plan"])
    assert f"{len(model.wv)} words with one vector each" in line


def test_a_lock_keeps_its_word_and_changes_no_choice():
    (free, _), (locked, before) = (trained(SENTENCES, words, vector_size=8, epochs=2) for words in ([], ["w0", "w9"]))
    assert locked.lifecycle_events[-1]["plan"] == free.lifecycle_events[-1]["plan"]
    has_stayed = (locked.wv.vectors == before).all(axis=1)
    assert {locked.wv.index_to_key[row] for row in np.flatnonzero(has_stayed)} == {"w0", "w9"}


def test_noisy_baskets_are_not_overfitted_with_or_without_a_lock():
    random = np.random.default_rng(0)
    topics = np.where(
        random.random((2000, 8)) < 0.35, np.arange(2000)[:, None] % 20, random.integers(20, size=(2000, 8))
    )
    text = (30 * topics + random.integers(30, size=topics.shape)).tolist() + [[-1, 0]] * 5

    def share_in_topic(wv):
        return np.mean([near // 30 == item // 30 for item in range(600) for near, _ in wv.most_similar(item)])

    free, locked = (share_in_topic(trained(text, words)[0].wv) for words in ([], [-1]))
    assert free > 0.5
    assert locked == pytest.approx(free, abs=0.03)


def test_the_work_of_an_epoch_follows_the_size_without_a_jump():
    efforts = [Effort.of(round(size), 1, may_skip=True) for size in np.geomspace(100, 1e10, 2000)]
    assert (efforts[0], efforts[-1].n_passes) == (Effort(64), 1)
    assert (np.abs(np.diff(efforts, axis=0)).max(axis=0) <= [1, 0.02, 0.02]).all()
