"""A call either succeeds or changes nothing, and every word keeps its own parameters."""

import copy
import itertools
import logging
import pickle
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import pytest
from gensim.models.callbacks import CallbackAny2Vec
from support import AfterEpoch, assert_same_model, learns_little, zipf_sentences

from gensim_glove import DocGloVe, GloVe

TEXT = zipf_sentences(150, 300)
LATER = [[f"new{word}" if word in ("w3", "w4") else word for word in sentence] for sentence in TEXT]
SMALL = {"vector_size": 8, "epochs": 2}

pytestmark = learns_little


@pytest.fixture(params=[GloVe, GloVe.paper])
def model(request):
    return request.param(TEXT, **SMALL)


def train(model, epochs=3, **arguments):
    model.train(TEXT, total_examples=len(TEXT), epochs=epochs, **arguments)
    return model


def picture(model):
    """All that can be seen of a model, but for clocks."""

    def plain(value):
        if isinstance(value, dict):
            return {name: plain(each) for name, each in value.items()}
        return (value.shape, value.tobytes()) if isinstance(value, np.ndarray) else copy.copy(value)

    unseen = "wv", "random", "total_train_time", "lifecycle_events", "_pretrained"
    stored = {name: value for name, value in model.__getstate__().items() if name not in unseen}
    return plain(stored | {"wv": vars(model.wv)})


@contextmanager
def interrupt_at(step):
    """Raise KeyboardInterrupt at the given line, counted among those that this thread runs in the model's layers."""
    steps = itertools.count()

    def trace(frame, event, argument):
        # The schedule changes nothing, and runs thousands of lines for the many passes over a small text.
        file = frame.f_code.co_filename
        if not any(part in file for part in ("_model", "_training")) or file.endswith("schedule.py"):
            return None
        if event == "line" and next(steps) == step:
            raise KeyboardInterrupt
        return trace

    earlier = sys.gettrace()
    sys.settrace(trace)
    try:
        yield
    finally:
        sys.settrace(earlier)


def interrupted_copies(model, call, stride):
    for step in itertools.count(0, stride):
        victim = copy.deepcopy(model)
        try:
            with interrupt_at(step):
                call(victim)
        except KeyboardInterrupt:
            yield victim
        else:
            return


@pytest.mark.parametrize(
    "call",
    [
        lambda model: model.build_vocab(LATER),
        lambda model: model.build_vocab(LATER, update=True),
        lambda model: model.build_vocab_from_freq({"w1": 9, "other": 9}, update=True),
        lambda model: model.reset_from(OTHER),
        lambda model: model.init_weights(),
    ],
)
def test_ctrl_c_anywhere_in_a_change_of_words(call):
    model = GloVe(TEXT, **SMALL)
    call(finished := copy.deepcopy(model))
    outcomes = [picture(model), picture(finished)]
    seen = [outcomes.index(picture(victim)) for victim in interrupted_copies(model, call, 3)]
    assert seen.count(0) > 10


OTHER = GloVe(LATER, **SMALL)


def test_ctrl_c_anywhere_in_training_keeps_whole_epochs(model):
    expected = [model, *(train(copy.deepcopy(model), epochs) for epochs in (1, 2, 3))]
    kept = []
    for victim in interrupted_copies(model, train, 7):
        kept.append(len(victim.loss_history) - 2)
        assert_same_model(victim, expected[kept[-1]])
        assert victim.epochs == 2 or kept[-1] == 3
    assert kept == sorted(kept)
    assert set(kept) == {0, 1, 2, 3}


def test_a_run_that_diverges_changes_nothing(model):
    before = picture(model)
    with pytest.raises(FloatingPointError):
        train(model, 7, start_alpha=1e30, end_alpha=0.5, compute_loss=True)
    assert picture(model) == before


def test_counts_that_cannot_be_trained_on_leave_no_vocabulary():
    model, counts = GloVe.paper(**SMALL), GloVe(window=2).count(TEXT)
    before = picture(model)
    with pytest.raises(FloatingPointError):
        model.train(cooccurrence=counts, start_alpha=1e30)
    assert picture(model) == before


def test_stopping_from_another_thread_keeps_the_epochs(model, caplog):
    class StopAfterTwo(logging.Handler):
        def emit(self, record):
            if record.getMessage().startswith("epoch 2/"):
                (other := threading.Thread(target=model.stop_training)).start()
                other.join()

    expected, logger = train(copy.deepcopy(model), 2), logging.getLogger("gensim_glove")
    logger.addHandler(handler := StopAfterTwo())
    try:
        with caplog.at_level(logging.INFO, "gensim_glove"):
            train(model, 1000)
    finally:
        logger.removeHandler(handler)
    assert_same_model(model, expected)


@pytest.mark.parametrize("hook", ["on_epoch_begin", "on_epoch_end"])
@pytest.mark.parametrize("n_epochs", [1, 3])
def test_an_interrupted_call_is_repeated_from_its_checkpoint(hook, n_epochs, tmp_path):
    def interrupt(model):
        if len(model.loss_history) == n_epochs:
            raise KeyboardInterrupt

    model, callback = GloVe(checkpoint=tmp_path, **SMALL), CallbackAny2Vec()
    setattr(callback, hook, interrupt)
    model.build_vocab(TEXT)
    with pytest.raises(KeyboardInterrupt):
        train(model, 5, start_alpha=0.03, callbacks=[callback])
    epochs = []
    train(model, 5, start_alpha=0.03, callbacks=[AfterEpoch(epochs.append)])
    assert len(epochs) == 5 - n_epochs
    assert_same_model(model, GloVe(TEXT, vector_size=8, alpha=0.03))


@pytest.mark.parametrize("min_count", [5, 20])
def test_an_assigned_min_count_applies_to_counts(min_count):
    model, counts = GloVe(**SMALL), GloVe(min_count=1).count(TEXT)
    assert type(model.min_count) is int
    assert len(GloVe(cooccurrence=counts, **SMALL).wv) == len(counts)
    model.min_count = min_count
    model.train(cooccurrence=counts)
    assert len(model.wv) == (counts.frequencies >= min_count).sum()


def test_a_model_made_from_counts_takes_their_settings():
    counts = GloVe(window=3, symmetric=False).count(TEXT)
    model = GloVe.paper(cooccurrence=counts, **SMALL)
    assert (model.window, model.count(TEXT).settings) == (3, counts.settings)


def by_word(model):
    parts = zip(model.word_vectors.tolist(), model.context_vectors.tolist(), model.context_biases.tolist())
    return dict(zip(model.wv.index_to_key, parts))


def test_parameters_follow_gensims_sorting(model):
    model.build_vocab(LATER, update=True)
    before, order, prediction = by_word(model), model.wv.index_to_key, dict(model.predict_output_word(["w1"], 999))
    model.wv.sort_by_descending_frequency()
    assert model.wv.index_to_key != order
    assert by_word(model) == before
    assert dict(model.predict_output_word(["w1"], 999)) == pytest.approx(prediction, rel=1e-4)
    model.alpha = 0  # Only Stanford's biases would move.
    with pytest.warns(UserWarning, match="alpha has reached zero"):
        train(model)
    np.testing.assert_allclose(model.word_vectors, [before[word][0] for word in model.wv.index_to_key], atol=1e-5)


def test_parameters_follow_a_selection_and_added_words(model):
    before, chosen = by_word(model), model.wv.index_to_key[::-2]
    model.wv = model.wv.vectors_for_all(chosen)
    model.wv.add_vectors(["added"], np.ones((1, 8)))
    model.update_weights()
    assert [by_word(model)[word] for word in chosen] == [before[word] for word in chosen]
    np.testing.assert_allclose(train(model).wv["added"], 1, atol=1e-6)


def test_locks_that_a_sort_has_left_in_doubt_are_refused(model):
    model.build_vocab(LATER, update=True)
    model.wv.vectors_lockf = np.arange(len(model.wv), dtype=np.float32) % 2
    model.wv.sort_by_descending_frequency()
    with pytest.raises(RuntimeError, match="update_weights"):
        train(model)
    model.update_weights()
    assert len(train(model).loss_history) == 5


def test_sorting_is_refused_where_it_would_mix_words_up():
    model = GloVe(TEXT, sorted_vocab=0, **SMALL)
    with pytest.raises(RuntimeError, match="callback has reordered"):
        train(model, callbacks=[AfterEpoch(lambda model: model.wv.sort_by_descending_frequency())])
    model.wv.vectors_lockf = np.arange(len(model.wv), dtype=np.float32) % 2
    with pytest.raises(RuntimeError, match="vectors_lockf"):
        model.build_vocab(LATER, update=True)


def test_a_run_that_diverges_at_once_can_be_tried_again_in_its_folder(tmp_path):
    with pytest.raises(FloatingPointError):
        GloVe.paper(TEXT, alpha=1e4, checkpoint=tmp_path, **SMALL)
    assert_same_model(GloVe.paper(TEXT, checkpoint=tmp_path, **SMALL), GloVe.paper(TEXT, **SMALL))


def test_a_second_vocabulary_starts_from_the_pretrained_vectors_too(tmp_path):
    model, fresh = (GloVe(pretrained=OTHER.wv, **SMALL) for _ in range(2))
    model.build_vocab(TEXT[:50])
    model.save(tmp_path / "model")
    model = GloVe.load(tmp_path / "model")
    for each in model, fresh:
        each.build_vocab(LATER)
    np.testing.assert_array_equal(model.wv["neww3"], OTHER.wv["neww3"])
    assert_same_model(train(model), train(fresh))


@pytest.mark.parametrize("kind", [GloVe, DocGloVe])
def test_during_a_callback_other_threads_can_copy_the_model_but_not_change_it(kind, tmp_path):
    def hand_over(model):
        changes.append(pool.submit(model.init_weights))
        pool.submit(model.save, tmp_path / "model").result(timeout=10)
        for make_copy in copy.deepcopy, lambda model: pickle.loads(pickle.dumps(model)):
            assert_same_model(pool.submit(make_copy, model).result(timeout=10), model)
        assert_same_model(kind.load(tmp_path / "model"), model)
        assert not changes[0].done()

    model, changes = kind(TEXT, **SMALL), []
    with ThreadPoolExecutor(2) as pool:
        train(model, callbacks=[AfterEpoch(hand_over, epoch=3)])
    changes[0].result()
