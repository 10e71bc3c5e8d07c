"""Continued training, fine-tuning, stopping and progress."""

import copy

import numpy as np
import pytest
from gensim.models import KeyedVectors
from support import LEE, AfterEpoch, assert_same_model, learns_little, run_python

from gensim_glove import GloVe
from gensim_glove._model.glove import parameters_of
from gensim_glove._vectors.keyed import keyed_vectors

both_updates = pytest.mark.parametrize("make", [GloVe, GloVe.paper])
SMALL = {"vector_size": 12, "epochs": 15, "x_max": 10}


def about(*topics, extra=()):
    """Sentences that each keep to one topic. The extra words join the first."""
    random = np.random.default_rng(0)
    words = [[f"{topic}{number}" for number in range(10)] for topic in topics]
    words[0] += extra
    return [random.choice(words[number % len(topics)], 8).tolist() for number in range(300 * len(topics))]


OLD, NEW = about("cat", "car", "sea"), about("cat", "car", extra=["kitten"])


@pytest.fixture(scope="module")
def pretrained():
    return GloVe(OLD, **SMALL).wv


def test_the_default_learns_from_a_few_hundred_sentences():
    vectors = GloVe(corpus_file=LEE).wv
    assert "Israeli" in dict(vectors.most_similar("Palestinian", topn=20))


@both_updates
def test_new_words_join_old_ones(make):
    # The paper's model sees no empty cells, so topics that never meet would give it nothing to learn.
    old, new = ([[*line, text[at - 1][0]] for at, line in enumerate(text)] for text in (OLD, NEW))
    model = make(old, **SMALL)
    before = copy.deepcopy(parameters_of(model))
    model.build_vocab(new, update=True)
    assert model.wv.index_to_key[30:] == ["kitten"]
    for name in "vectors", "vector_sums", "biases", "bias_sums":
        np.testing.assert_array_equal(getattr(parameters_of(model), name)[:, :30], getattr(before, name))
    model.train(new, total_examples=model.corpus_count, epochs=15)
    assert model.wv.similarity("kitten", "cat0") > model.wv.similarity("kitten", "car0") + 0.3
    assert len(model.loss_history) == 30


def test_edits_to_wv_feed_the_next_training():
    model = GloVe(OLD, **SMALL)
    model.wv["sea0"] = np.arange(12)
    model.train(NEW, total_examples=len(NEW), epochs=1)
    np.testing.assert_allclose(model.wv["sea0"], np.arange(12), atol=1e-5)


@both_updates
def test_locked_vectors_do_not_move(make, pretrained):
    model = make(pretrained=pretrained, **SMALL)
    model.build_vocab(NEW)
    model.wv.vectors[0] += 0.1
    is_free = np.arange(len(model.wv)) % 2 == 1
    model.wv.vectors_lockf, before = is_free.astype(np.float32), model.wv.vectors.copy()
    model.train(NEW, total_examples=len(NEW), epochs=3)
    assert ((model.wv.vectors != before).any(axis=1) == is_free).all()


@both_updates
def test_a_stronger_anchor_holds_old_words_closer(make, pretrained):
    original, distances = pretrained.vectors.copy(), []
    shuffled = [[word.replace("cat1", "car1") for word in sentence] for sentence in NEW]
    for anchor in 0.1, 1, 10, 1e9:
        tuned = make(shuffled, pretrained=pretrained, anchor=anchor, **SMALL).wv
        old_words = [word for word in tuned.index_to_key if word in pretrained]
        distances.append(np.linalg.norm(tuned[old_words] - pretrained[old_words]))
        assert tuned.similarity("kitten", "cat0") > tuned.similarity("kitten", "car0")
    assert distances == sorted(distances, reverse=True)
    assert distances[-1] < 1e-3
    np.testing.assert_array_equal(pretrained.vectors, original)


@both_updates
def test_the_default_anchor_holds_old_words_closer_than_none(make, pretrained):
    shuffled = [[word.replace("cat1", "car1") for word in sentence] for sentence in NEW]

    def distance(**anchor):
        """Free vectors drift by chance, so one seed may leave them near."""
        runs = [make(shuffled, pretrained=pretrained, seed=seed, **anchor, **SMALL).wv for seed in range(1, 6)]
        words = [word for word in runs[0].index_to_key if word in pretrained]
        return np.mean([np.linalg.norm(tuned[words] - pretrained[words]) for tuned in runs])

    assert distance() < distance(anchor=0)


@pytest.mark.parametrize("factor", [0.01, 1000])
def test_tuning_does_not_depend_on_the_length_of_the_given_vectors(pretrained, factor, tmp_path):
    def tuned(vectors):
        GloVe(NEW, pretrained=vectors, keep_pretrained=True, **SMALL).save(tmp_path / "tuned.model")
        model = GloVe.load(tmp_path / "tuned.model")
        model.train(NEW, total_examples=len(NEW), epochs=2)
        return model

    scaled = keyed_vectors(pretrained.index_to_key, pretrained.vectors * np.float32(factor))
    expected, found = tuned(pretrained), tuned(scaled)
    np.testing.assert_allclose(found.wv.vectors / factor, expected.wv.vectors, atol=0.01)
    np.testing.assert_array_equal(found.wv["sea0"], scaled["sea0"])
    assert dict(found.predict_output_word(["cat0"], 31)) == pytest.approx(
        dict(expected.predict_output_word(["cat0"], 31)), abs=1e-3
    )


def test_the_anchor_yields_to_much_evidence_but_not_to_little(pretrained):
    def nearest_topic(n_uses):
        text = about("cat", "car") * 3
        for line in text[1 : 2 * n_uses : 2]:
            line[4] = "sea0"
        tuned = GloVe(text, pretrained=pretrained, keep_pretrained=True, **SMALL).wv
        return tuned.most_similar_to_given("sea0", ["sea1", "car1", "cat1"])

    assert (nearest_topic(5), nearest_topic(900)) == ("sea1", "car1")


def test_tuning_treats_the_first_coordinates_like_any_others(pretrained):
    turned = keyed_vectors(pretrained.index_to_key, pretrained.vectors[:, ::-1].copy())
    plain, other = (GloVe(OLD, pretrained=vectors, **SMALL) for vectors in (pretrained, turned))
    np.testing.assert_array_equal(plain.word_vectors, plain.context_vectors)
    np.testing.assert_allclose(other.wv.vectors[:, ::-1], plain.wv.vectors, atol=0.1 * abs(plain.wv.vectors).max())


def test_pretrained_words_that_the_corpus_lacks(pretrained):
    assert "sea0" not in GloVe(NEW, pretrained=pretrained).wv
    kept = GloVe(NEW, pretrained=pretrained, keep_pretrained=True).wv
    np.testing.assert_array_equal(kept["sea0"], pretrained["sea0"])
    assert len(kept) == 31


def test_unusable_pretrained_vectors(pretrained):
    with pytest.raises(ValueError, match="12 dimensions"):
        GloVe(NEW, pretrained=pretrained, vector_size=100)
    strangers = KeyedVectors(3)
    strangers.add_vectors(["other"], np.ones((1, 3)))
    with pytest.raises(ValueError, match="none of the corpus's words"):
        GloVe(NEW, pretrained=strangers)


@learns_little
def test_stopping_when_the_loss_levels_off():
    losses = np.array(GloVe.paper(OLD, **SMALL | {"epochs": 500}, tol=0.02).loss_history)
    changes = abs(1 - losses[1:] / losses[:-1])
    assert changes[-1] < 0.02 <= changes[:-1].min()


def test_a_callback_can_stop_training():
    stopped = GloVe(OLD, **SMALL, callbacks=[AfterEpoch(GloVe.stop_training, 2)])
    assert_same_model(stopped, GloVe(OLD, **SMALL | {"epochs": 2}))
    stopped.train(OLD, total_examples=len(OLD), epochs=2)
    assert len(stopped.loss_history) == 4


def test_progress_is_shown_on_request_only(capsys):
    silent = run_python("import gensim_glove; gensim_glove.GloVe([list('abc')] * 9)")
    assert (silent.returncode, silent.stdout, silent.stderr) == (0, "", "")
    GloVe(OLD, progress=True)
    shown = capsys.readouterr().err
    for part in "reading", "counting", "training: 100%", "pairs/s", "loss", "<00:00":
        assert part in shown
