"""New words start from their contexts."""

from copy import deepcopy

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import AfterEpoch, assert_same_model, learns_little, naive_counts, zipf_sentences

from gensim_glove import GloVe
from gensim_glove._model import newcomers

TOPICS = [f"topic{number}_" for number in range(8)]
RANDOM = np.random.default_rng(0)
OLD, MORE = ([[f"{topic}{n}" for n in RANDOM.integers(20, size=12)] for topic in TOPICS * size] for size in (50, 10))
LATER = MORE + [[f"{topic}1", f"{topic}2", f"{topic}new", f"{topic}3"] for topic in TOPICS]
NEW = [f"{topic}new" for topic in TOPICS]
SETTINGS = {"vector_size": 16, "min_count": 1}


@pytest.fixture(scope="module")
def old():
    return GloVe(OLD, **SETTINGS)


def grown(old):
    model = deepcopy(old)
    model.build_vocab(LATER, update=True)
    return model


def n_placed(wv):
    return sum(wv.similarity(f"{topic}new", f"{topic}15") > 0.8 for topic in TOPICS)


@pytest.mark.parametrize("symmetric", [True, False])
@learns_little
def test_new_words_are_in_their_topics_before_training_moves_them(old, symmetric):
    model = grown(old)
    model.symmetric = symmetric
    assert n_placed(model.wv) == 0
    model.train(LATER, total_examples=1, epochs=1, start_alpha=1e-8)
    assert n_placed(model.wv) == len(TOPICS)
    assert_allclose(model.wv[old.wv.index_to_key], old.wv.vectors, atol=1e-3)
    assert n_placed(GloVe(LATER, pretrained=old.wv, alpha=1e-8, symmetric=symmetric, **SETTINGS).wv) == len(TOPICS)


def test_stanfords_update_starts_them_at_random(old):
    assert n_placed(GloVe(LATER, pretrained=old.wv, alpha=1e-8, epochs=1, adagrad="coordinate", **SETTINGS).wv) == 0


def test_edited_and_locked_words_are_left_alone(old):
    model = grown(old)
    model.wv.vectors[model.wv.key_to_index[NEW[0]]] = 0.25
    model.wv.vectors_lockf = np.array([word != NEW[1] for word in model.wv.index_to_key], np.float32)
    before = model.wv[NEW[:2]]
    model.train(LATER, total_examples=1, epochs=1, start_alpha=1e-8)
    assert_allclose(model.wv[NEW[:2]], before, atol=1e-4)


def test_text_with_no_known_word_trains_as_from_a_random_start(old, monkeypatch):
    strange = zipf_sentences(60, 50)

    def train():
        model = deepcopy(old)
        model.build_vocab(strange + MORE, update=True)
        model.train(strange + MORE, total_examples=1, epochs=1)
        return model

    model = train()
    monkeypatch.setattr("gensim_glove._model.run.start_from_contexts", lambda state, *_: state)
    assert_same_model(model, train())


def test_the_start_is_the_same_from_counts_with_more_threads_and_after_a_crash(old, tmp_path):
    arguments = {"pretrained": old.wv, **SETTINGS}
    expected = GloVe(LATER, workers=1, **arguments)
    assert_same_model(GloVe(cooccurrence=GloVe(**SETTINGS).count(LATER), workers=3, **arguments), expected)
    with pytest.raises(ZeroDivisionError):
        GloVe(LATER, checkpoint=tmp_path, callbacks=[AfterEpoch(lambda _: 1 / 0, 3)], **arguments)
    assert_same_model(GloVe(LATER, checkpoint=tmp_path, **arguments), expected)


def test_a_failed_call_takes_the_start_back(old):
    model = grown(old)
    before, model.alpha = model.wv.vectors.copy(), 1e30
    with pytest.raises(FloatingPointError):
        model.train(LATER, total_examples=1, epochs=1)
    assert_array_equal(model.wv.vectors, before)


def test_the_cells_read_from_the_grid_are_the_counts(monkeypatch):
    text, grids = zipf_sentences(), []
    monkeypatch.setattr("gensim_glove._model.run.start_from_contexts", lambda s, grid, *_: grids.append(grid) or s)
    keys = GloVe(text, window=2, sample=0, epochs=1, **SETTINGS).wv.index_to_key
    found = [{}, {}, {}]
    for kind, cells in newcomers._cells(grids[0]):
        found[kind].update({(keys[word], keys[context]): count for word, context, count in zip(*cells)})
    right = naive_counts(text, set(keys), 1, symmetric=False)
    left = {(later, earlier): count for (earlier, later), count in right.items()}
    assert grids[0].plan.shape.n_stripes > 1
    for actual, expected in zip(found, [naive_counts(text, set(keys), 2, "linear"), left, right]):
        assert actual == pytest.approx({pair: x for pair, x in expected.items() if pair[0] != pair[1]}, rel=0.003)
