"""Whatever takes raw text prepares it as training did."""

import pickle

import numpy as np
import pytest
from gensim.models import KeyedVectors
from gensim.models.phrases import Phrases
from numpy.testing import assert_allclose, assert_array_equal
from support import run_python

from gensim_glove import DocGloVe, Documents, GloVe, load_vectors, save_vectors, with_subwords
from gensim_glove._cli import main
from gensim_glove._text.analysis import analyzer_for

_WORDS = np.random.default_rng(0).integers(300, size=(600, 8))
_NAMES = ["Hong Kong,", "Bank of England", *[""] * 38]
TEXTS = [f"W{a} w{b} {_NAMES[n % 40]} {' '.join(f'w{c}' for c in rest)}" for n, (a, b, *rest) in enumerate(_WORDS)]
SMALL = {"vector_size": 8, "epochs": 1, "window": 3}

pytestmark = pytest.mark.filterwarnings("ignore:Training has learnt next to nothing")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def model():
    return GloVe(Documents(TEXTS, phrases=True), **SMALL)


def keyed(keys):
    vectors = KeyedVectors(3)
    vectors.add_vectors(keys, np.random.default_rng(0).normal(size=(len(keys), 3)))
    return vectors


def test_phrases_survive_every_way_to_keep_the_vectors(model):
    model.save("m.model")
    for name in "v.kv", "v.txt":
        save_vectors(model.wv, name)
    (stepwise := GloVe(**SMALL)).build_vocab(Documents(TEXTS, phrases=True))
    kept = [*map(load_vectors, ["m.model", "v.kv"]), load_vectors("v.kv", limit=5), with_subwords(model.wv)]
    for vectors in model.wv, stepwise.wv, pickle.loads(pickle.dumps(model)).wv, *kept:
        assert analyzer_for(vectors)("Hong Kong's Bank of England") == ["hong_kong", "s", "bank_of_england"]
        assert analyzer_for(vectors)(["hong", "kong"]) == ["hong_kong"]
    assert analyzer_for(load_vectors("v.txt"))("Hong Kong!") == ["hong_kong"]


def test_an_update_adds_its_phrases():
    model = GloVe(Documents(TEXTS, phrases=True), **SMALL)
    model.build_vocab(Documents([text.replace("Hong Kong", "New York") for text in TEXTS], phrases=True), update=True)
    assert analyzer_for(model.wv)("New York, Hong Kong") == ["new_york", "hong_kong"]


def test_a_kv_file_opens_with_gensim_alone_and_has_no_other_pairs():
    phrases = Phrases(Documents(TEXTS, tokenizer=str.split))
    GloVe(Documents(TEXTS, tokenizer=str.split, phrases=phrases), **SMALL).wv.save("v.kv")
    code = "import sys, gensim; sys.modules['gensim_glove'] = None; "
    assert run_python(code + "gensim.models.KeyedVectors.load('v.kv').save('w.kv')").returncode == 0
    assert analyzer_for(loaded := load_vectors("w.kv"))("Hong Kong, hong Kong") == ["Hong_Kong,", "hong", "Kong"]
    assert "_".join(TEXTS[2].split()[:2]).encode() not in pickle.dumps(loaded)


def test_a_tokenizer_without_a_name_is_missed_only_for_raw_text():
    model = DocGloVe(Documents(TEXTS, tokenizer=lambda text: text.upper().split()), **SMALL)
    model.save("m.model")
    assert (loaded := DocGloVe.load("m.model")).search(["HONG"]) == model.search("hong") != []
    with pytest.raises(RuntimeError, match="Pass lists of tokens"):
        loaded.search("hong")


def test_without_a_record_text_is_split_as_the_keys_are():
    analyze = analyzer_for(keyed(["Paris", "paris", "don't", "New_York", "the", 7]))
    assert analyze("The (Paris), PARIS don't New York.") == ["the", "Paris", "paris", "don't", "New_York"]
    assert analyze(["New", "York"]) == ["New", "York"]


@pytest.mark.parametrize("pooling", ["tfidf", "mean", "sif"])
def test_the_vectorizer_applies_phrases_and_subwords(model, pooling):
    vectorizer = pytest.importorskip("gensim_glove.sklearn", exc_type=ImportError).GloVeVectorizer
    given = vectorizer(with_subwords(model.wv), pooling=pooling).fit(TEXTS)
    trained = vectorizer(pooling=pooling, options={"subwords": True}, **SMALL).fit(Documents(TEXTS, phrases=True))
    for fitted in given, pickle.loads(pickle.dumps(trained)):
        typed, key, misspelt = fitted.transform(["Hong Kong", ["hong_kong"], "hong_konk"])
        assert_array_equal(typed, key)
        assert typed.any() and misspelt.any()


@pytest.mark.parametrize("name", ["v.kv", "v.vec"])
def test_similar_takes_words_as_they_are_typed(model, name, capsys):
    save_vectors(model.wv, name)
    assert main(["similar", name, "hong_kong", "--minus", "w1"]) == 0
    expected = capsys.readouterr().out
    assert main(["similar", name, "Hong Kong", "--minus", "W1"]) == 0
    assert capsys.readouterr().out == expected


def test_similar_says_which_words_have_only_their_spelling(model, capsys):
    save_vectors(with_subwords(model.wv), "v.kv")
    assert main(["similar", "v.kv", "Hong Kong", "Hong Konk"]) == 0
    assert "placed by spelling alone: 'Hong Konk'." in capsys.readouterr().err


def test_a_model2vec_folder_joins_phrases(model):
    load = pytest.importorskip("model2vec").StaticModel.from_pretrained
    save_vectors(wv := model.wv, "v.model2vec")
    texts = ["Hong Kong", "(HONG-kong) hong_kong Hong  Kong w1", "ahong kong w2 hong kongs", "w3: Bank of England."]
    expected = [wv["hong_kong"], (3 * wv["hong_kong"] + wv["w1"]) / 4, wv["w2"], (wv["w3"] + wv["bank_of_england"]) / 2]
    assert_allclose(load("v.model2vec").encode(texts), expected, atol=1e-6)
