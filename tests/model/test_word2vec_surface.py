"""Where GloVe gives Word2Vec's names a meaning of its own, warns or refuses. test_drop_in.py has what both share."""

import inspect
import logging

import gensim
import numpy as np
import pytest
from gensim.models import Word2Vec
from gensim.utils import RULE_DEFAULT, RULE_DISCARD, RULE_KEEP
from support import AfterEpoch, assert_same_model, learns_little, zipf_sentences

from gensim_glove import GloVe

SENTENCES = zipf_sentences()
SMALL = {"vector_size": 8, "epochs": 2}
TOTALS = {"total_examples": len(SENTENCES)}
WITHOUT_EFFECT = {"min_alpha": 0.01, "sg": 1, "hs": 1, "negative": 0, "ns_exponent": 0.5, "cbow_mean": 0}
WITHOUT_EFFECT |= {"shrink_windows": False, "hashfxn": len, "null_word": 1, "batch_words": 5}


@pytest.fixture
def model():
    return GloVe(SENTENCES, **SMALL)


def warnings_in(caplog):
    return [record.getMessage() for record in caplog.records if record.levelno >= logging.WARNING]


def test_word2vecs_arguments_come_first_and_ours_need_their_names():
    ours = inspect.signature(GloVe).parameters.values()
    positional = [argument.name for argument in ours if argument.kind is not argument.KEYWORD_ONLY]
    assert positional == list(inspect.signature(Word2Vec).parameters)


@pytest.mark.parametrize(("name", "value"), WITHOUT_EFFECT.items())
def test_an_argument_without_effect_warns_once(model, caplog, name, value):
    assert not warnings_in(caplog)
    pasted = GloVe(SENTENCES, **SMALL, **{name: value})
    [warning] = warnings_in(caplog)
    assert name in warning
    assert getattr(pasted, name) == value
    assert_same_model(pasted, model)
    assert not any(hasattr(pasted, unused) for unused in ("syn1", "syn1neg"))


@pytest.mark.parametrize(
    "arguments",
    [
        {"min_count": 1},
        {"min_count": 3, "sorted_vocab": 0},
        {"max_final_vocab": 50},
        {"max_vocab_size": 200},
        {"trim_rule": lambda word, *_: {"w0": RULE_DISCARD, "w500": RULE_KEEP}.get(word, RULE_DEFAULT)},
    ],
)
def test_the_vocabulary_is_word2vecs(arguments):
    ours, theirs = (kind(SENTENCES, **SMALL, **arguments) for kind in (GloVe, Word2Vec))
    assert set(ours.wv.index_to_key) == set(theirs.wv.index_to_key)
    if not gensim.__version__.startswith("4.3."):  # It leaves tied words in whatever order its sort gives.
        assert ours.wv.index_to_key == theirs.wv.index_to_key
    assert ours.wv.expandos["count"].tolist() == theirs.wv.expandos["count"].tolist()
    for name in "corpus_count", "corpus_total_words", "effective_min_count", "train_count", "layer1_size":
        assert getattr(ours, name) == getattr(theirs, name)


def test_the_vocabulary_in_steps(model):
    stepwise = GloVe(**SMALL)
    assert stepwise.scan_vocab(SENTENCES) == (sum(map(len, SENTENCES)), len(SENTENCES))
    frequencies = dict(stepwise.raw_vocab)
    assert stepwise.prepare_vocab()["num_retained_words"] == len(model.wv)
    stepwise.prepare_weights()
    from_frequencies = GloVe(**SMALL)
    from_frequencies.build_vocab_from_freq(frequencies)
    for other in stepwise, from_frequencies:
        other.make_cum_table()
        other.create_binary_tree()
        other.train(SENTENCES, **TOTALS, epochs=2)
        assert_same_model(other, model)


@pytest.mark.parametrize("make", [GloVe, GloVe.paper])
@learns_little
def test_a_loop_of_single_epochs_equals_one_call(make, caplog):
    looped = make(vector_size=8)
    looped.build_vocab(SENTENCES)
    with caplog.at_level(logging.INFO):
        for _ in range(3):
            looped.train(SENTENCES, **TOTALS, epochs=1, word_count=3, queue_factor=9, report_delay=2)
    assert_same_model(looped, make(SENTENCES, vector_size=8, epochs=3))
    assert caplog.text.count("to count once") == 1
    assert not warnings_in(caplog)


def test_train_returns_word2vecs_totals_and_takes_over_its_arguments(model, caplog):
    n_known = sum(word in model.wv for sentence in SENTENCES for word in sentence)
    totals = model.train(SENTENCES, **TOTALS, epochs=3, start_alpha=0.01, end_alpha=0.005)
    assert totals == (3 * n_known, 3 * sum(map(len, SENTENCES)))
    assert (model.alpha, model.epochs) == (0.01, 3)
    assert "end_alpha" in warnings_in(caplog)[0]


def test_a_rate_lowered_to_zero_warns(model):
    model.alpha -= 0.025
    with pytest.warns(UserWarning, match="reached zero"):
        model.train(SENTENCES, **TOTALS, epochs=1)


def test_the_loss_is_a_running_total_within_one_call():
    totals = []
    model = GloVe(
        SENTENCES, **SMALL, callbacks=[AfterEpoch(lambda model: totals.append(model.get_latest_training_loss()))]
    )
    n_cells = model.count(SENTENCES).nnz
    assert np.diff([0, *totals]) / n_cells == pytest.approx(model.loss_history)
    model.train(SENTENCES, **TOTALS, epochs=1)
    assert model.running_training_loss == pytest.approx(n_cells * model.loss_history[2])


def test_wv_is_the_sum_of_two_sides(model):
    np.testing.assert_array_equal(model.wv.vectors, model.word_vectors + model.context_vectors)
    with pytest.raises(ValueError, match="read-only"):
        model.context_vectors[0] = 1


def test_predict_output_word(model):
    votes = model.context_vectors @ model.word_vectors[[1, 4]].T
    votes[[1, 4], [0, 1]] = 0
    scores = np.exp(votes.mean(axis=1) + model.context_biases)
    predicted = dict(model.predict_output_word([model.wv.index_to_key[1], "?", model.wv.index_to_key[4]], topn=999))
    assert predicted == pytest.approx(dict(zip(model.wv.index_to_key, scores / scores.sum())), rel=1e-4)
    assert model.predict_output_word(["?"]) is None


def test_score_is_refused(model):
    with pytest.raises(RuntimeError, match="no sentence likelihood"):
        model.score(SENTENCES)


def test_estimate_memory(model):
    report = model.estimate_memory()
    assert report["vectors"] == model.wv.vectors.nbytes
    assert report["context_vectors"] == model.context_vectors.nbytes
    assert report.pop("total") == sum(report.values())
    assert {"vocab", "biases", "adagrad_sums"} <= report.keys()


def test_reset_from_copies_the_vocabulary(model):
    other = GloVe(**SMALL)
    other.reset_from(model)
    assert other.wv.index_to_key is not model.wv.index_to_key
    assert other.wv.vectors_lockf.tolist() == [1]
    other.train(SENTENCES, **TOTALS, epochs=2)
    assert_same_model(other, model)


def test_inherited_odds_and_ends(model):
    assert [event["event"] for event in model.lifecycle_events if event["event"] != "prepare_vocab"] == [
        "created",
        "build_vocab",
        "train",
    ]
    assert str(model).startswith("GloVe<vocab=")
    assert GloVe(comment="mine").comment == "mine"
    with pytest.warns(DeprecationWarning):
        assert model.seeded_vector("a", 8).shape == (8,)
        model.init_sims(replace=True)
    np.testing.assert_allclose(np.linalg.norm(model.wv.vectors, axis=1), 1, rtol=1e-5)


@learns_little
def test_paper_is_only_a_set_of_defaults():
    published = {"window": 10, "sample": 0, "distance_weighting": "harmonic", "x_max": 100, "adagrad": "coordinate"}
    published |= {"alpha": 0.05, "zero_pairs": 0, "weight_decay": 0}
    assert_same_model(GloVe.paper(SENTENCES, **SMALL), GloVe(SENTENCES, **SMALL, **published))
    assert [GloVe.paper(None, None, size).epochs for size in (299, 300)] == [50, 100]
    assert GloVe.paper(window=3).window == 3


def test_a_trained_model_survives_a_batch_of_unknown_words(model):
    before = model.wv.vectors.copy()
    with pytest.warns(UserWarning, match="Nothing was learnt") as caught:
        assert model.train([["hello", "world"]], total_examples=1, epochs=1) == (0, 2)
    assert caught[0].filename == __file__
    np.testing.assert_array_equal(model.wv.vectors, before)


def test_counts_follow_sorted_vocab():
    sentences = zipf_sentences()
    assert GloVe(sorted_vocab=0).count(sentences).index_to_key == Word2Vec(sentences, sorted_vocab=0).wv.index_to_key


def test_counts_follow_max_vocab_size():
    assert set(GloVe(max_vocab_size=100).count(SENTENCES)) == set(
        Word2Vec(SENTENCES, max_vocab_size=100).wv.key_to_index
    )


def test_an_empty_vocabulary_is_explained_when_it_is_built():
    with pytest.warns(UserWarning, match="no word reaches min_count=5"):
        GloVe().build_vocab([["one", "two"]])
