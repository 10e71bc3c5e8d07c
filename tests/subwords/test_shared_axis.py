"""All words have a part along one axis, also where some of them have been through a fit before."""

import copy

import numpy as np
import pytest
from gensim.matutils import unitvec
from numpy.testing import assert_array_equal
from support import AfterEpoch

from gensim_glove import GloVe, with_subwords
from gensim_glove.groups import align

RANDOM = np.random.default_rng(0)
STEMS = ["".join(letters) for letters in RANDOM.choice(list("abcdefgh"), (100, 6))]
ENDINGS = RANDOM.choice(["", "s", "ed", "ing", "er", "ly"], (12 * len(STEMS), 8))
TEXT = [[stem + ending for ending in row] for stem, row in zip(STEMS * 12, ENDINGS)]
SMALL = {"vector_size": 40, "epochs": 3, "subwords": True, "bucket": 20_001}


def mean_cosine(first, second):
    first, second = (np.mean([unitvec(row) for row in rows], axis=0) for rows in (first, second))
    return first @ second


def go_on(model):
    model.train(TEXT[:100], total_examples=100, epochs=1)
    return model


@pytest.fixture
def model():
    return GloVe(TEXT, **SMALL)


@pytest.mark.parametrize("step", [100, 2])
def test_locked_words_are_not_set_apart(model, step, tmp_path):
    before, is_locked = model.wv.vectors, np.arange(len(model.wv)) % step == 0
    model.save(tmp_path / "m")
    model = GloVe.load(tmp_path / "m")
    model.wv.vectors_lockf = (~is_locked).astype(np.float32)
    after = go_on(model).wv.vectors
    assert_array_equal(after[is_locked], before[is_locked])
    expected = mean_cosine(before[is_locked], before[~is_locked])
    assert mean_cosine(after[is_locked], after[~is_locked]) == pytest.approx(expected, abs=0.04)


def test_an_added_word_leaves_the_others_where_they_are(model):
    words = [*model.wv.index_to_key[:50], "unseen"]
    before = model.wv[words]
    model.wv["<pad>"] = np.zeros(40)
    model.update_weights()
    assert min(unitvec(old) @ unitvec(new) for old, new in zip(before, model.wv[words])) > 0.98


def test_the_shared_part_does_not_pile_up_when_all_words_are_edited(model):
    before = mean_cosine(model.wv.vectors, model.wv.vectors)
    for _ in range(3):
        model.wv.vectors += 0.001
        go_on(model)
    assert mean_cosine(model.wv.vectors, model.wv.vectors) < before + 0.05


def test_a_second_fit_keeps_the_known_words_and_their_axis(model):
    once, twice = model.wv, with_subwords(model.wv)
    assert_array_equal(twice.vectors, once.vectors)
    assert mean_cosine([twice["zzxxyy"]], twice.vectors) > 0.8 * mean_cosine([once["zzxxyy"]], once.vectors)


def test_an_axis_that_the_words_have_left_is_not_used(model):
    reference = copy.deepcopy(model.wv)
    reference.vectors = np.roll(reference.vectors, 20, axis=1)  # The axis may span neighbouring coordinates.
    turned = align(model.wv, reference)
    bare = copy.deepcopy(turned)
    del bare.lean_axis
    assert_array_equal(*(with_subwords(each, keep_known=True)["unseen"] for each in (turned, bare)))


def test_neither_callbacks_nor_an_earlier_start_choose_the_axis(model):
    watched = GloVe(TEXT, callbacks=[AfterEpoch(id)], **SMALL)
    assert_array_equal(
        watched.wv.vectors, with_subwords(GloVe(TEXT, vector_size=40, epochs=3).wv, bucket=20_001).vectors
    )
    fresh = GloVe(**SMALL)
    for each in model, fresh:
        each.build_vocab(TEXT)
        each.wv.vectors_lockf = (np.arange(len(each.wv)) > 0).astype(np.float32)
        each.train(TEXT, total_examples=len(TEXT), epochs=3)
    assert_array_equal(model.wv.vectors, fresh.wv.vectors)


def test_nearly_the_same_words_get_the_same_axis():
    plain = GloVe(TEXT, vector_size=40, epochs=3).wv
    first = with_subwords(plain, bucket=1001).vectors
    for noise in np.random.default_rng(0).normal(0, 0.001, (8, *first.shape)).astype(np.float32):
        plain.vectors = plain.vectors + noise
        assert (
            min(unitvec(old) @ unitvec(new) for old, new in zip(first, with_subwords(plain, bucket=1001).vectors))
            > 0.95
        )
