"""Whatever takes raw text prepares it as training did."""

import pickle
import sys
from importlib import import_module
from operator import attrgetter
from pathlib import Path

import numpy as np
import pytest
from gensim.models import KeyedVectors
from gensim.models.phrases import Phrases
from gensim.test.utils import lee_corpus_list
from numpy.testing import assert_allclose, assert_array_equal
from support import run_python

from gensim_glove import DocGloVe, Documents, GloVe, load_vectors, save_vectors, tokenize, with_subwords
from gensim_glove._cli import main
from gensim_glove._text.analysis import analyzer_for, recorded

_WORDS = np.random.default_rng(0).integers(300, size=(600, 8))
_NAMES = ["Hong Kong,", "Bank of England", *[""] * 38]
TEXTS = [f"W{a} w{b} {_NAMES[n % 40]} {' '.join(f'w{c}' for c in rest)}" for n, (a, b, *rest) in enumerate(_WORDS)]
SMALL = {"vector_size": 8, "epochs": 1, "window": 3}
SEGMENTER = """
import threading

class Segmenter:  # Built as jieba's is.
    def __init__(self):
        self.lock = threading.RLock()

    def cut(self, text):
        return text.upper().split()

    __call__ = cut_again = cut

default = Segmenter()
cut = default.cut
nameless = lambda text: cut(text)
"""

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
    kept = [
        *map(load_vectors, ["m.model", "v.kv"]),
        load_vectors("v.kv", limit=len(model.wv) - 1),
        with_subwords(model.wv),
    ]
    for vectors in model.wv, stepwise.wv, pickle.loads(pickle.dumps(model)).wv, *kept:
        assert analyzer_for(vectors)("Hong Kong's Bank of England") == ["hong_kong", "s", "bank_of_england"]
        assert analyzer_for(vectors)(["hong", "kong"]) == ["hong_kong"]
    assert analyzer_for(load_vectors("v.txt"))("Hong Kong!") == ["hong_kong"]


def test_an_update_adds_its_phrases():
    model = GloVe(Documents(TEXTS, phrases=True), **SMALL)
    model.build_vocab(Documents([text.replace("Hong Kong", "New York") for text in TEXTS], phrases=True), update=True)
    assert analyzer_for(model.wv)("New York, Hong Kong") == ["new_york", "hong_kong"]


def at_once(documents):
    return GloVe(documents, min_count=10, **SMALL)


def as_an_update(documents):
    (model := GloVe(Documents(TEXTS), min_count=10, **SMALL)).build_vocab(documents, update=True)
    return model


def in_small_steps(documents):
    (model := GloVe(min_count=10, **SMALL)).scan_vocab(documents)
    model.prepare_vocab()
    model.prepare_weights()
    model.train(documents, total_examples=model.corpus_count, epochs=1)
    return model


@pytest.mark.parametrize("train", [at_once, as_an_update, in_small_steps])
def test_phrases_without_a_vector_are_dropped(train):
    texts = [*TEXTS, *(f"p{n} Jane Quillfeather q{n}" for n in range(8))]
    assert "jane_quillfeather" in (documents := Documents(texts, phrases=True)).phrases.phrasegrams
    save_vectors(vectors := train(documents).wv, "v.kv")
    assert b"quillfeather" not in Path("v.kv").read_bytes()
    for each in vectors, load_vectors("v.kv"):
        assert analyzer_for(each)("Jane Quillfeather, Hong Kong") == ["jane", "quillfeather", "hong_kong"]
    assert b"hong_kong" not in pickle.dumps(load_vectors("v.kv", limit=vectors.key_to_index["hong_kong"]))


def test_an_index_finds_a_rare_phrase_that_its_vectors_do_not_name():
    texts = [*TEXTS, *(f"p{n} Jane Quillfeather q{n}" for n in range(8))]
    DocGloVe(Documents(texts, phrases=True), min_count=10, **SMALL).save("m.model")
    model = DocGloVe.load("m.model")
    assert {tag for tag, _ in model.search("Jane Quillfeather", topn=8)} == set(range(600, 608))
    for vectors in model.wv, model.term_vectors:
        assert b"quillfeather" not in pickle.dumps(vectors)
        assert analyzer_for(vectors)("Hong Kong") == ["hong_kong"]
    model.remove_documents(range(600, 608))
    assert b"quillfeather" not in pickle.dumps(model)


def test_blank_first_rows_do_not_hide_that_documents_are_raw_text():
    assert recorded(GloVe(Documents([""] * 20 + TEXTS), **SMALL).wv).tokenizer is tokenize


@pytest.mark.parametrize("delimiter", ["_", ""])
def test_unfrozen_phrases_of_phrases_join_as_in_training_before_and_after_a_load(delimiter):
    joined = list(Phrases(lee_corpus_list, delimiter=delimiter)[lee_corpus_list])
    lines = list(map(" ".join, joined))
    documents = Documents(lines, tokenizer=str.split, phrases=Phrases(joined, delimiter=delimiter))
    save_vectors(vectors := GloVe(documents, min_count=1, **SMALL).wv, "v.kv")
    for each in vectors, load_vectors("v.kv"):
        assert list(map(analyzer_for(each), lines)) == list(documents) != joined


def test_a_kv_file_opens_with_gensim_alone_and_has_no_other_pairs():
    phrases = Phrases(Documents(TEXTS, tokenizer=str.split))
    GloVe(Documents(TEXTS, tokenizer=str.split, phrases=phrases), **SMALL).wv.save("v.kv")
    code = "import sys, gensim; sys.modules['gensim_glove'] = None; "
    assert run_python(code + "gensim.models.KeyedVectors.load('v.kv').save('w.kv')").returncode == 0
    assert analyzer_for(loaded := load_vectors("w.kv"))("Hong Kong, hong Kong") == ["Hong_Kong,", "hong", "Kong"]
    assert "_".join(TEXTS[2].split()[:2]).encode() not in pickle.dumps(loaded)


def upper_case(text):
    return text.upper().split()


@pytest.mark.parametrize("first", ["", None, [], ["W1", "W2"]])
def test_a_tokenizer_is_kept_whatever_the_first_rows_hold(first):
    model = DocGloVe(Documents([first] * 600 + TEXTS, tokenizer=upper_case), **SMALL)
    assert_array_equal(model.infer_vector(TEXTS[0]), model.dv[600])
    assert analyzer_for(model.wv)("hong kong,") == ["HONG", "KONG,"]


def test_a_tokenizer_without_a_name_is_reported_by_save_and_missed_only_for_raw_text():
    model = DocGloVe(Documents(TEXTS, tokenizer=lambda text: text.upper().split()), **SMALL)
    with pytest.warns(UserWarning, match="tokenizer.*top level of a module"):
        model.save("m.model")
    assert (loaded := DocGloVe.load("m.model")).search(["HONG"]) == model.search("hong") != []
    with pytest.raises(RuntimeError, match="Pass lists of tokens"):
        loaded.search("hong")


def test_a_tokenizer_of_the_running_script_is_reported_by_save(monkeypatch):
    monkeypatch.setattr(upper_case, "__module__", "__main__")
    monkeypatch.setattr("__main__.upper_case", upper_case, raising=False)
    vectors = GloVe(Documents(TEXTS, tokenizer=upper_case), **SMALL).wv
    with pytest.warns(UserWarning, match="another program cannot import <function upper_case"):
        save_vectors(vectors, "v.kv")
    assert analyzer_for(load_vectors("v.kv"))("Hong kong") == ["HONG", "KONG"]


@pytest.fixture
def segmenter(tmp_path, monkeypatch):
    (tmp_path / "segmenter.py").write_text(SEGMENTER)
    monkeypatch.syspath_prepend(tmp_path)
    yield import_module("segmenter")
    sys.modules.pop("segmenter", None)


@pytest.mark.parametrize("name", ["cut", "default", "default.cut_again", "nameless"])
def test_a_tokenizer_that_pickle_refuses_is_saved_by_its_name_in_a_module(segmenter, name):
    model = DocGloVe(Documents(TEXTS, tokenizer=attrgetter(name)(segmenter)), **SMALL)
    model.save("m.model")
    del sys.modules["segmenter"]
    assert DocGloVe.load("m.model").search("hong") == model.search("hong") != []


def test_a_tokenizer_whose_module_is_missing_is_kept_for_the_next_reader(segmenter, monkeypatch):
    GloVe(Documents(TEXTS, tokenizer=segmenter.cut), **SMALL).save("m.model")
    with monkeypatch.context() as elsewhere:
        elsewhere.setitem(sys.modules, "segmenter", None)
        (model := GloVe.load("m.model")).build_vocab(Documents([["NEW", "YORK"]] * 9, phrases=True), update=True)
        model.save("m.model")
    assert analyzer_for(GloVe.load("m.model").wv)("hong kong") == ["HONG", "KONG"]


def test_a_vectorizer_with_such_a_tokenizer_pickles(segmenter):
    vectorizer = pytest.importorskip("gensim_glove.sklearn", exc_type=ImportError).GloVeVectorizer
    of_documents = vectorizer(**SMALL).fit(Documents(TEXTS, tokenizer=segmenter.cut))
    for fitted in of_documents, vectorizer(tokenizer=segmenter.cut, **SMALL).fit(TEXTS):
        assert (expected := fitted.transform(["hong"])).any()
        assert_array_equal(pickle.loads(pickle.dumps(fitted)).transform(["hong"]), expected)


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


@pytest.mark.filterwarnings("default:Not in the vocabulary")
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


def test_a_model2vec_folder_gives_the_vectorizers_mean_where_phrases_were_dropped():
    load = pytest.importorskip("model2vec").StaticModel.from_pretrained
    vectorizer = pytest.importorskip("gensim_glove.sklearn", exc_type=ImportError).GloVeVectorizer
    documents = Documents(texts := list(map(" ".join, lee_corpus_list[:100])), phrases=True)
    save_vectors(wv := GloVe(documents, min_count=10, **SMALL).wv, "v.model2vec")
    assert documents.phrases.phrasegrams.keys() - wv.key_to_index.keys()
    expected = vectorizer(wv, pooling="mean").fit_transform(texts)
    assert_allclose(load("v.model2vec").encode(texts, max_length=None), expected, atol=1e-5)


def test_a_stored_record_with_phrases_that_have_no_vector_joins_them_and_is_refused_for_model2vec():
    vectors = keyed(["hong", "kong"])
    vectors.preparation = {"version": 1, "tokenizer": "tokenize", "phrases": (["hong_kong"], "_", [])}
    assert analyzer_for(vectors)("Hong Kong") == ["hong_kong"]
    with pytest.raises(ValueError, match="1 phrases that have no vector"):
        save_vectors(vectors, "v.model2vec")
