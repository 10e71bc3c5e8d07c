"""A model that grows by small batches."""

import copy
import pickle
from collections import Counter
from itertools import chain

import numpy as np
import pytest
from gensim.models import Word2Vec
from gensim.utils import RULE_DEFAULT, RULE_DISCARD
from support import AfterEpoch, assert_same_model, cells_of, naive_counts, zipf_sentences

from gensim_glove import GloVe
from gensim_glove._model import backlog, preparation, waiting
from gensim_glove._model.cooccurrence import wrap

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


def on_topics(n_sentences, seed):
    random = np.random.default_rng(seed)
    topics = random.integers(N_TOPICS, size=n_sentences)
    return [[f"{topic}_{word}" for word in random.choice(30, 6, replace=False)] for topic in topics]


@pytest.fixture
def lessons(monkeypatch):
    seen = []

    def spy(*arguments):
        seen.append(backlog.plan_lesson(*arguments))
        return seen[-1]

    monkeypatch.setattr(preparation, "plan_lesson", spy)
    return seen


@pytest.mark.filterwarnings("ignore:Training has learnt")
@pytest.mark.parametrize("make", [GloVe, GloVe.paper])
def test_the_words_and_counts_are_those_of_the_whole_text(make):
    whole = Word2Vec()
    whole.build_vocab(list(chain(*BATCHES)))
    assert frequencies(grown(BATCHES, make)) == frequencies(whole)


def test_keys_of_any_kind_add_up():
    model = GloVe(BATCHES[0], **SMALL)
    for key in 7, np.int64(7), 7:
        update(model, [["w0", key, ("a", 1), "w1"]] * 2 + [["w0", "7"]])
    assert [key in model.wv.key_to_index for key in (7, ("a", 1), "7")] == [True, True, False]


def test_a_dry_run_and_a_new_vocabulary_leave_nothing_waiting():
    model, batch = GloVe(BATCHES[0], **SMALL), [["w0", "rare"]] * 3
    model.scan_vocab(batch)
    model.prepare_vocab(update=True, dry_run=True)
    assert "rare" not in update(model, batch).wv
    model.build_vocab(BATCHES[1])
    model.build_vocab(batch, update=True)
    assert "rare" not in model.wv


def test_a_trim_rule_still_decides():
    model = GloVe(BATCHES[0], **SMALL)
    for _ in range(3):
        batch = [["w0", "wanted", "unwanted"]] * 2
        model.build_vocab(batch, update=True, trim_rule=lambda w, *_: RULE_DISCARD if w == "unwanted" else RULE_DEFAULT)
    assert ("wanted" in model.wv, "unwanted" in model.wv) == (True, False)


def test_a_review_trains_on_the_pairs_of_all_updates(lessons):
    model = grown(BATCHES, sample=0)
    later = list(chain(*BATCHES[1:]))
    last = max(at for at, lesson in enumerate(lessons) if lesson.is_review)
    counts = wrap(lessons[last].counts)
    expected = naive_counts(chain(*BATCHES[1 : last + 2]), set(chain(*later)), model.window, "linear")
    assert last > 3
    assert cells_of(counts) == pytest.approx(
        {(a, b): x for (a, b), x in expected.items() if a in counts and b in counts}
    )


def test_a_word_that_enters_is_trained_on_its_earlier_uses(lessons, monkeypatch):
    monkeypatch.setattr(backlog, "SMALL_TEXT", 0)  # As in a large model.
    model = GloVe(BATCHES[0], sample=0, **SMALL)
    for number in range(5):
        update(model, [["slow", f"w{number}"], ["w5", "w6"]])
    expected = {pair: 1 for number in range(5) for pair in [("slow", f"w{number}"), (f"w{number}", "slow")]}
    assert cells_of(wrap(lessons[-1].counts)) == expected | {("w5", "w6"): 1, ("w6", "w5"): 1}


def test_batches_too_thin_to_learn_from_add_up_to_good_vectors():
    wv = grown([on_topics(150, 0), *(on_topics(20, seed) for seed in range(1, 25))], vector_size=24, epochs=5).wv
    nearest = {word: wv.most_similar(word, topn=1)[0][0] for word in wv.index_to_key}
    assert len(wv) > 0.9 * 30 * N_TOPICS
    assert np.mean([word.split("_")[0] == other.split("_")[0] for word, other in nearest.items()]) > 0.95


def test_a_small_batch_moves_old_words_less_than_plain_training_does():
    model, batch = GloVe(on_topics(3000, 0), **SMALL), on_topics(10, 1)
    plain = copy.deepcopy(model)
    plain.train(batch, total_examples=len(batch), epochs=model.epochs)
    moves = [
        np.linalg.norm(each.wv.vectors - model.wv.vectors) for each in (update(copy.deepcopy(model), batch), plain)
    ]
    assert 0 < moves[0] < moves[1] / 3


def test_locked_words_stay_through_reviews(lessons):
    model = GloVe(BATCHES[0], **SMALL)
    model.wv.vectors_lockf, before = np.float32(np.arange(len(model.wv)) > 2), model.wv.vectors[:3].copy()
    for batch in BATCHES[1:4]:
        update(model, batch)
    assert lessons[-1].is_review
    np.testing.assert_array_equal(model.wv.vectors[:3], before)


def test_only_the_batch_that_the_vocabulary_has_seen_is_kept_and_only_once(lessons):
    model = update(GloVe(BATCHES[0], **SMALL), BATCHES[1])
    model.train(BATCHES[1], total_examples=1, epochs=1)
    model.build_vocab(BATCHES[2], update=True)
    model.train(list(chain(*BATCHES[:3])), total_examples=1, epochs=1)
    assert len(lessons) == 1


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


def test_an_interrupted_review_goes_on_from_its_checkpoint(tmp_path):
    def interrupt(model):
        raise KeyboardInterrupt

    model = grown(BATCHES[:3], checkpoint=tmp_path)
    with pytest.raises(KeyboardInterrupt):
        update(model, BATCHES[3], callbacks=[AfterEpoch(interrupt)])
    model.train(BATCHES[3], total_examples=1, epochs=model.epochs)
    assert_same_model(update(model, BATCHES[4]), grown(BATCHES[:5], checkpoint=tmp_path / "other"))
    assert_same_model(grown(BATCHES[:5], checkpoint=tmp_path), model)


def test_a_saved_model_does_not_spell_the_words_that_wait():
    secret = [["w0", "patient4711", "w1"]]
    assert b"patient4711" not in pickle.dumps(grown([BATCHES[0] + secret, BATCHES[1] + secret]))


def test_memory_is_bounded_and_a_word_that_keeps_coming_still_enters(monkeypatch):
    monkeypatch.setattr(waiting, "_MOST_WORDS", 200)
    monkeypatch.setattr(backlog, "_MOST_CELLS", 2000)
    monkeypatch.setattr(backlog, "_MOST_WAITING_CELLS", 1000)
    model = GloVe(BATCHES[0], **SMALL)
    for day in range(20):
        noise = [["w0", f"{day}.{number}", "w1", "w2"] for number in range(60)] * 3
        update(model, [*noise, ["w3", "steady"]] if day > 12 else noise)
        assert len(model._weights.waiting.words) <= 200
        assert model._weights.backlog.table.nnz <= 2000
    assert "steady" in model.wv


@pytest.mark.parametrize(("most_words", "text_at_once"), [(20, False), (10_000, True)])
def test_rare_words_add_up_only_while_max_final_vocab_leaves_room(most_words, text_at_once):
    first, *later = [list(chain(*BATCHES))] if text_at_once else [list(chain(*BATCHES[:4])), *BATCHES[4:]]
    expected = Word2Vec(max_final_vocab=most_words)
    expected.build_vocab(first)
    for batch in later:
        expected.build_vocab(batch, update=True)
    model = grown([list(chain(*BATCHES[:4])), *BATCHES[4:]], max_final_vocab=most_words)
    assert set(model.wv.key_to_index) == set(expected.wv.key_to_index)


def test_reset_from_replaces_the_words_that_wait():
    model, other = (GloVe(BATCHES[0] + [["w0", word]] * 3, **SMALL) for word in ("ours", "theirs"))
    model.reset_from(other)
    model.build_vocab([["ours", "theirs"]] * 2, update=True)
    assert ("ours" in model.wv, "theirs" in model.wv) == (False, True)


def test_a_model_from_counts_grows_like_one_from_their_text():
    model = GloVe(cooccurrence=GloVe().count(BATCHES[0]), **SMALL)
    assert_same_model(update(update(model, BATCHES[1]), BATCHES[2]), grown(BATCHES[:3]))


def test_heavily_weighted_counts_bring_their_rare_words_no_nearer():
    model = GloVe(cooccurrence=100 * GloVe().count(BATCHES[0] + [["w0", "rare"]] * 3), **SMALL)
    assert ["rare" in update(model, [["w0", "rare"], *BATCHES[1]]).wv for _ in range(2)] == [False, True]


def test_words_without_pairs_do_not_pile_up(monkeypatch):
    monkeypatch.setattr(backlog, "_MOST_CELLS", 500)
    model = GloVe(BATCHES[0], sample=0, **SMALL)
    for day in range(4):
        update(model, [["w0", "w1"], *([f"{day}.{number}"] for number in range(200))])
        assert len(model._weights.backlog.words) <= 500
