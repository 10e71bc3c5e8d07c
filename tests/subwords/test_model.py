"""A model with subwords is at all times `with_subwords` of the same model without."""

import copy
import pickle

import numpy as np
import pytest
from gensim.models.fasttext import FastTextKeyedVectors
from numpy.testing import assert_allclose, assert_array_equal
from support import AfterEpoch, assert_same_model

from gensim_glove import GloVe, with_subwords
from gensim_glove._model import spelling


def topical_text(n_topics, seed):
    """A sentence has the forms of one stem, so spelling says much."""
    stems = ["".join(letters) for letters in np.random.default_rng(0).choice(list("abcdefgh"), (n_topics, 6))]
    random = np.random.default_rng(seed)
    endings = random.choice(["", "s", "ed", "ing", "er", "ly"], (12 * n_topics, 8))
    return [[stem + ending for ending in row] for stem, row in zip(stems * 12, endings)]


TEXT, MORE = topical_text(40, 1), topical_text(50, 2)
SMALL = {"vector_size": 20, "epochs": 3}
WORD, OTHER = TEXT[0][0], TEXT[1][0]


def go_on(model, text=MORE, **arguments):
    model.train(text, total_examples=len(text), epochs=2, **arguments)
    return model


def grow(model):
    model.build_vocab(MORE, update=True)
    return go_on(model)


def assert_follows(model, plain):
    expected = with_subwords(plain.wv)
    assert isinstance(model.wv, FastTextKeyedVectors)
    assert model.wv.index_to_key == expected.index_to_key
    assert_array_equal(model.wv.vectors, expected.vectors)
    assert_array_equal(model.wv["unseen"], expected["unseen"])
    assert_array_equal(model.word_vectors, plain.word_vectors)
    assert not np.allclose(model.wv.vectors, plain.wv.vectors, atol=1e-3)


@pytest.fixture
def model():
    return GloVe(TEXT, subwords=True, **SMALL)


@pytest.fixture
def plain():
    return GloVe(TEXT, workers=1, **SMALL)


def test_training_and_new_words(model, plain):
    wv = model.wv
    assert_follows(model, plain)
    for each in model, plain:
        each.build_vocab(MORE, update=True)
    assert_follows(model, plain)
    assert_follows(go_on(model), go_on(plain))
    assert model.wv is wv


def test_a_fasttext_script():
    model = GloVe(sg=1, word_ngrams=1, min_n=2, max_n=4, bucket=5000, **SMALL)
    assert model.subwords is True
    assert isinstance(model.wv, FastTextKeyedVectors)
    model.build_vocab(corpus_iterable=TEXT)
    wv = go_on(model, TEXT).wv
    assert (wv.min_n, wv.max_n, wv.bucket, wv.vectors_ngrams.shape) == (2, 4, 5000, (5000, 20))
    assert wv.most_similar(WORD[:6] + "ish")[0][0].startswith(WORD[:6])
    assert model.estimate_memory()["subwords"] == wv.vectors_ngrams.nbytes + 2 * wv.vectors.nbytes


@pytest.mark.parametrize("way", ["file", "mapped", "pickle", "deepcopy"])
def test_a_stored_model_is_the_same_and_trains_on_alike(model, plain, way, tmp_path):
    if way in ("file", "mapped"):
        model.save(tmp_path / "m", sep_limit=0)
        restored = GloVe.load(tmp_path / "m", mmap="r" if way == "mapped" else None)
    else:
        restored = copy.deepcopy(model) if way == "deepcopy" else pickle.loads(pickle.dumps(model))
    assert_follows(restored, plain)
    assert_follows(grow(restored), grow(plain))


def test_an_untrained_model_is_stored_too(tmp_path, plain):
    model = GloVe(subwords=True, **SMALL)
    model.build_vocab(TEXT)
    model.save(tmp_path / "m")
    restored = GloVe.load(tmp_path / "m")
    restored.train(TEXT, total_examples=len(TEXT), epochs=3)
    assert_follows(restored, plain)


def test_subwords_can_be_turned_on_and_off_later(model, plain):
    late = copy.deepcopy(plain)
    late.subwords, model.subwords = True, False
    assert_follows(go_on(late), go_on(plain))
    assert_same_model(go_on(model), plain)


def test_callbacks_see_unseen_words_and_change_nothing(plain):
    seen = []
    model = GloVe(TEXT, subwords=True, callbacks=[AfterEpoch(lambda model: seen.append(model.wv["unseen"]))], **SMALL)
    assert_follows(model, GloVe(TEXT, callbacks=[AfterEpoch(id)], **SMALL))
    assert len({vector.tobytes() for vector in seen}) == 3


def test_there_is_one_fit_for_a_training(monkeypatch, tmp_path):
    fits, show_blend = [], spelling.show_blend
    monkeypatch.setattr(spelling, "show_blend", lambda *arguments: fits.append(show_blend(*arguments)))
    model = GloVe(subwords=True, checkpoint=tmp_path / "run", **SMALL)
    model.build_vocab(TEXT)
    go_on(model).save(tmp_path / "m")
    assert len(fits) == 1


def interrupt(model):
    raise KeyboardInterrupt


def test_a_checkpoint_is_resumed(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        GloVe(TEXT, subwords=True, checkpoint=tmp_path / "a", callbacks=[AfterEpoch(interrupt, 2)], **SMALL)
    resumed = GloVe(TEXT, subwords=True, checkpoint=tmp_path / "a", **SMALL)
    assert_follows(grow(resumed), grow(GloVe(TEXT, checkpoint=tmp_path / "b", **SMALL)))


def test_a_failure_leaves_a_whole_model(model, plain):
    with pytest.raises(ValueError, match="empty"):
        go_on(model, [])
    with pytest.raises(TypeError, match="7 is of type int"):
        model.build_vocab([[7] * 9], update=True)
    assert_follows(model, plain)
    for each in model, plain:
        with pytest.raises(KeyboardInterrupt):
            go_on(each, callbacks=[AfterEpoch(interrupt, 4)])
    assert_follows(model, plain)


def test_edits_added_words_and_a_new_order_are_saved_and_trained_on(model, plain, tmp_path):
    for each in model, plain:
        each.wv[WORD] = np.ones(20)
        each.wv["added"] = np.full(20, 0.5)
        each.wv.set_vecattr(each.wv.index_to_key[-2], "count", 9999)
        each.update_weights() if each is plain else each.save(tmp_path / "m")
    restored = GloVe.load(tmp_path / "m")
    assert_allclose(restored.wv[[WORD, "added"]], [np.ones(20), np.full(20, 0.5)], atol=1e-4)
    for each in restored, plain:
        each.wv.sort_by_descending_frequency()
    assert_array_equal(go_on(restored).word_vectors, go_on(plain).word_vectors)


def test_locked_words_stay(model):
    before = model.wv[[WORD, OTHER]]
    model.wv.vectors_lockf = np.array([key != WORD for key in model.wv.index_to_key], np.float32)
    assert_array_equal(grow(model).wv[WORD], before[0])
    assert not np.allclose(model.wv[OTHER], before[1])


def test_pretrained_words_that_the_corpus_lacks_stay():
    general = GloVe(MORE, **SMALL).wv
    model = GloVe(TEXT, pretrained=general, keep_pretrained=True, subwords=True)
    assert_array_equal(model.wv[MORE[45][0]], general[MORE[45][0]])


def test_starting_again(model):
    smaller = topical_text(30, 3)
    model.build_vocab(smaller)
    model.train(smaller, total_examples=len(smaller), epochs=3)
    assert_follows(model, GloVe(smaller, **SMALL))


def test_mistakes_are_named_before_training():
    with pytest.raises(TypeError, match="keys that are strings"):
        GloVe([[1, 2, 3]] * 9, subwords=True, callbacks=[AfterEpoch(interrupt)])
    with pytest.raises(ValueError, match="bucket has no effect with subwords=False"):
        GloVe(subwords=False, bucket=10)
    with pytest.raises(ValueError, match="max_n must be"):
        GloVe(max_n=-1)


@pytest.mark.parametrize("way", ["new", "loaded", "unpickled"])
def test_edits_survive_gensims_own_save(model, way, tmp_path):
    model.save(tmp_path / "m")
    model = {"new": model, "loaded": GloVe.load(tmp_path / "m"), "unpickled": pickle.loads(pickle.dumps(model))}[way]
    model.wv.vectors[model.wv.key_to_index[WORD]] = 1
    model.wv.save(str(tmp_path / "kv"))
    assert b"gensim_glove" not in (tmp_path / "kv").read_bytes()
    assert_array_equal(FastTextKeyedVectors.load(str(tmp_path / "kv"))[WORD], np.ones(20))


def test_normalising_changes_only_the_lengths_of_the_plain_vectors(model, plain):
    for each in model, plain:
        each.wv.unit_normalize_all()
        go_on(each)
    assert_allclose(model.word_vectors, plain.word_vectors, atol=1e-3)
