"""The vectors of a large text are partly whitened, which changes cosines and nothing else."""

import copy

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import AfterEpoch, assert_same_model, zipf_sentences

from gensim_glove import GloVe

SENTENCES = zipf_sentences()
LARGE = 2e8 / sum(map(len, SENTENCES)) * GloVe().count(SENTENCES)  # It stands for 200M tokens.
SMALL = {"vector_size": 16, "epochs": 2}
N_ORDER = 2


def predictions(model):
    return model.word_vectors @ model.context_vectors.T


@pytest.fixture(scope="module")
def plain_and_whitened():
    """Callbacks see the epochs before the last step."""
    seen = []
    model = GloVe(cooccurrence=LARGE, callbacks=[AfterEpoch(lambda m: seen.append(copy.deepcopy(m)))], **SMALL)
    return seen[-1], model


def test_each_variance_is_raised_to_a_power_and_no_prediction_changes(plain_and_whitened):
    def variances(model):
        weights = np.sqrt(model.wv.expandos["count"])
        spectrum = np.linalg.eigvalsh(np.cov(model.wv.vectors[:, N_ORDER:].T, aweights=weights))
        return spectrum / spectrum[-1]

    plain, whitened = plain_and_whitened
    assert_allclose(variances(whitened), variances(plain) ** (1 - 2 * 0.27), rtol=0.03)
    assert_allclose(predictions(whitened), predictions(plain), atol=1e-4)
    assert_array_equal(whitened.wv.vectors, whitened.word_vectors + whitened.context_vectors)


def test_the_order_coordinates_keep_a_set_part_of_the_length(plain_and_whitened):
    def order_over_rest(model):
        variances = np.diag(np.cov(model.wv.vectors.T, aweights=np.sqrt(model.wv.expandos["count"])))
        return np.sqrt(variances[:N_ORDER].sum() / variances[N_ORDER:].sum())

    plain, whitened = map(order_over_rest, plain_and_whitened)
    assert whitened / plain == pytest.approx(0.89, rel=0.02)


def test_a_small_text_is_not_whitened():
    model = GloVe(SENTENCES, **SMALL)
    assert_array_equal(model.word_vectors[:, N_ORDER:], model.context_vectors[:, N_ORDER:])


def test_training_goes_on_from_the_same_predictions_also_after_a_save(plain_and_whitened, tmp_path):
    plain, whitened = map(copy.deepcopy, plain_and_whitened)
    whitened.save(tmp_path / "model")
    for model in plain, whitened, (loaded := GloVe.load(tmp_path / "model")):
        model.train(cooccurrence=LARGE, epochs=1)
    assert_allclose(predictions(whitened), predictions(plain), atol=2e-2)
    assert_same_model(loaded, whitened)


def test_an_update_keeps_edits_and_moves_no_other_word(plain_and_whitened):
    model = copy.deepcopy(plain_and_whitened[1])
    model.wv["w1"] = np.ones(16, np.float32)
    before, model.alpha, model.sample = model.wv.vectors.copy(), 1e-7, 0
    model.train(cooccurrence=1e6 * model.count([["w1", "w2"]]), epochs=1)
    assert_allclose(model.wv.vectors, before, atol=1e-4)
    absent = [model.wv.get_index(word) for word in model.wv.index_to_key if word not in ("w1", "w2")]
    assert_array_equal(model.wv.vectors[absent], before[absent])


def test_a_locked_word_stays():
    model = GloVe(**SMALL)
    model.build_vocab_from_freq(dict(zip(LARGE, LARGE.frequencies.tolist())))
    model.wv.vectors_lockf, before = np.float32(np.arange(len(model.wv)) > 0), model.wv.vectors[0].copy()
    model.train(cooccurrence=LARGE)
    assert_array_equal(model.wv.vectors[0], before)


def test_the_vectors_depend_on_no_thread_callback_or_interruption(plain_and_whitened, tmp_path):
    GloVe(cooccurrence=LARGE, checkpoint=tmp_path, **SMALL | {"epochs": 1})
    for options in {"workers": 1}, {"workers": 3, "checkpoint": tmp_path}:
        assert_same_model(GloVe(cooccurrence=LARGE, **SMALL | options), plain_and_whitened[1])


def test_an_untrained_word_still_starts_from_its_contexts():
    model = GloVe(**SMALL)
    model.build_vocab_from_freq(dict(zip(LARGE, LARGE.frequencies.tolist())) | {"later": 5})
    model.train(cooccurrence=LARGE)
    before, model.alpha = model.wv["later"].copy(), 1e-7
    assert_array_equal(before, model.word_vectors[-1] + model.context_vectors[-1])
    model.train([*SENTENCES, *[["w50", "later", "w60"]] * 5], total_examples=1, epochs=1)
    assert np.linalg.norm(model.wv["later"]) > 2 * np.linalg.norm(before)


def test_the_first_call_that_finishes_whitens_and_no_later_one(tmp_path):
    def interrupt(model):
        raise KeyboardInterrupt

    def is_whitened(model):
        return not np.array_equal(model.word_vectors[:, N_ORDER:], model.context_vectors[:, N_ORDER:])

    with pytest.raises(KeyboardInterrupt):
        (model := GloVe(**SMALL)).train(cooccurrence=LARGE, callbacks=[AfterEpoch(interrupt)])
    model.save(tmp_path / "model")
    models = model, GloVe.load(tmp_path / "model"), GloVe(SENTENCES, **SMALL)
    assert not any(map(is_whitened, models))
    for each in models:
        each.train(cooccurrence=LARGE)
    assert list(map(is_whitened, models)) == [True, True, False]
