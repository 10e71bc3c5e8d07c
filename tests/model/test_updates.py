"""A model that grows by small batches."""

import copy
import pickle
from collections import Counter
from itertools import chain

import numpy as np
import pytest
from gensim.models import Word2Vec
from gensim.utils import RULE_DEFAULT, RULE_DISCARD
from support import AfterEpoch, assert_same_model, zipf_sentences

from gensim_glove import GloVe

BATCHES = [zipf_sentences(60, 400, seed=seed) for seed in range(8)]
SMALL = {"vector_size": 8, "epochs": 2}
N_TOPICS = 12


def update(model, batch, **arguments):
    model.build_vocab(batch, update=True)
    model.train(batch, total_examples=model.corpus_count, epochs=model.epochs, **arguments)
    return model


def grown(batches, make=GloVe, **arguments):
    model = make(batches[0], **SMALL | arguments)
    for batch in batches[1:]:
        update(model, batch)
    return model


def frequencies(model):
    return {word: model.wv.get_vecattr(word, "count") for word in model.wv.index_to_key}


def on_topics(n_sentences, seed, n_topics=N_TOPICS):
    random = np.random.default_rng(seed)
    topics = random.integers(n_topics, size=n_sentences)
    return [[f"{topic}_{word}" for word in random.choice(30, 6, replace=False)] for topic in topics]


@pytest.mark.filterwarnings("ignore:Training has learnt")
@pytest.mark.parametrize("make", [GloVe, GloVe.paper])
@pytest.mark.parametrize("limit", [{}, {"max_final_vocab": 20}])
def test_the_words_are_those_that_word2vec_chooses(make, limit):
    expected = Word2Vec(**limit)
    for number, batch in enumerate(BATCHES):
        expected.build_vocab(batch, update=number > 0)
    assert grown(BATCHES, make, **limit).wv.index_to_key == expected.wv.index_to_key


def test_a_known_word_counts_every_use():
    first, uses = GloVe(BATCHES[0], **SMALL).wv.index_to_key, Counter(chain(*chain(*BATCHES)))
    assert {word: uses[word] for word in first}.items() <= frequencies(grown(BATCHES)).items()


def test_a_trim_rule_still_decides():
    model, batch = GloVe(BATCHES[0], **SMALL), [["w0", "wanted", "unwanted"]] * 5
    model.build_vocab(batch, update=True, trim_rule=lambda w, *_: RULE_DISCARD if w == "unwanted" else RULE_DEFAULT)
    assert ("wanted" in model.wv, "unwanted" in model.wv) == (True, False)


def test_updates_on_one_subject_change_just_its_words_and_keep_them_alike():
    model = GloVe(on_topics(3000, 0), vector_size=24)
    own = np.array([word.startswith("0_") for word in model.wv.index_to_key])
    before = model.wv.get_normed_vectors()
    for day in range(1, 5):
        update(model, on_topics(150, day, n_topics=1))
    after = model.wv.get_normed_vectors()
    np.testing.assert_array_equal(after[~own], before[~own])
    assert (after[own] @ after[own].T).mean() > (before[own] @ before[own].T).mean() - 0.05
    assert (after[own] @ after[~own].T).mean() == pytest.approx((before[own] @ before[~own].T).mean(), abs=0.05)


def test_a_word_moves_the_less_the_more_earlier_text_stands_behind_it():
    model, batch = GloVe(on_topics(3000, 0), **SMALL), on_topics(10, 1)
    with_no_past = copy.deepcopy(model)
    with_no_past.wv.expandos["count"][:] = 0
    moves = [
        np.linalg.norm(update(each, batch).wv.vectors - model.wv.vectors)
        for each in (copy.deepcopy(model), with_no_past)
    ]
    assert 0 < moves[0] < moves[1] / 2


def test_an_update_is_thinned_by_the_frequencies_in_all_the_text():
    model = GloVe([["the", "of", f"w{number % 50}"] for number in range(20_000)], **SMALL)
    model.build_vocab(batch := [["new", "rare"]] * 50 + [["the", "of"]] * 50, update=True)
    counts = model.count(batch)
    assert counts["the", "of"] < 5 < 50 == counts["new", "rare"]


def test_a_first_training_on_part_of_the_text_has_the_full_rate():
    model = GloVe(**SMALL)
    model.build_vocab(list(chain(*BATCHES)))
    model.train(BATCHES[0], total_examples=1, epochs=1)
    assert "mean rate of a word: 1;" in model.lifecycle_events[-1]["plan"]


def test_locked_words_stay_through_updates():
    model = GloVe(BATCHES[0], **SMALL)
    model.wv.vectors_lockf, before = np.float32(np.arange(len(model.wv)) > 2), model.wv.vectors[:3].copy()
    for batch in BATCHES[1:4]:
        update(model, batch)
    np.testing.assert_array_equal(model.wv.vectors[:3], before)


def test_train_returns_the_totals_of_its_batch():
    model, uses = grown(BATCHES[:3]), Counter(chain(*BATCHES[3]))
    model.build_vocab(BATCHES[3], update=True)
    n_known = sum(count for word, count in uses.items() if word in model.wv)
    assert model.train(BATCHES[3], total_examples=1, epochs=3) == (3 * n_known, 3 * uses.total())


def test_saving_between_updates_changes_nothing(tmp_path):
    model = GloVe(BATCHES[0], **SMALL)
    for batch in BATCHES[1:]:
        model.save(tmp_path / "model")
        model = update(GloVe.load(tmp_path / "model", mmap="r"), batch)
    assert_same_model(model, grown(BATCHES))


def test_the_vectors_do_not_depend_on_the_resources():
    assert_same_model(grown(BATCHES, workers=1), grown(BATCHES, workers=3, memory="1MB"))


def test_an_interrupted_update_goes_on_from_its_checkpoint(tmp_path):
    def interrupt(model):
        raise KeyboardInterrupt

    model = grown(BATCHES[:3], checkpoint=tmp_path)
    with pytest.raises(KeyboardInterrupt):
        update(model, BATCHES[3], callbacks=[AfterEpoch(interrupt)])
    model.train(BATCHES[3], total_examples=1, epochs=model.epochs)
    assert_same_model(update(model, BATCHES[4]), grown(BATCHES[:5], checkpoint=tmp_path / "other"))
    assert_same_model(grown(BATCHES[:5], checkpoint=tmp_path), model)


def test_a_saved_model_knows_nothing_of_the_words_below_min_count():
    def stored(secret):
        model = grown([[*batch, ["w0", secret, "w1"]] for batch in BATCHES[:2]])
        model.lifecycle_events, model.total_train_time = [], 0
        return pickle.dumps(model)

    assert stored("patient4711") == stored("patient0815")


def test_a_model_from_counts_grows_like_one_from_their_text():
    model = GloVe(cooccurrence=GloVe().count(BATCHES[0]), **SMALL)
    assert_same_model(update(update(model, BATCHES[1]), BATCHES[2]), grown(BATCHES[:3]))
