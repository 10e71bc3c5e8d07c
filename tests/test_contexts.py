"""ALaCarte, against a loop over its definition and on text whose topics are known."""

import gzip
import pickle

import numpy as np
import pytest
from gensim.models import KeyedVectors, Word2Vec
from numpy.testing import assert_allclose, assert_array_equal
from support import DATA, write_corpus

from gensim_glove import Cooccurrence, GloVe
from gensim_glove.contexts import ALaCarte

TOPICS = "sea", "farm", "town", "sky"
RANDOM = np.random.default_rng(0)
TEXT = [[f"{topic}{n}" for n in RANDOM.integers(25, size=12)] for topic in TOPICS * 90]
USES = [["farm1", "farm2", "new", "calf", "farm3"], ["sea1", "sea2"], ["farm4", "unheard", "new", "calf", "farm9"]]


@pytest.fixture(scope="module")
def wv():
    return GloVe(TEXT, vector_size=8).wv


@pytest.fixture(scope="module")
def induce(wv):
    return ALaCarte.fit(wv, TEXT, window=3)


def mean_context(wv, word, sentences, window=3):
    """No word is frequent enough here to lose weight."""
    vectors, weights = [], []
    for sentence in ([token for token in tokens if token in wv] for tokens in sentences):
        for at in (at for at, token in enumerate(sentence) if token == word):
            for place, token in enumerate(sentence):
                if token != word and abs(place - at) <= window:
                    vectors.append(wv[token])
                    weights.append(window + 1 - abs(place - at))
    return np.average(vectors, axis=0, weights=weights)


def test_the_vector_is_an_affine_function_of_the_mean_context_that_nears_least_squares(wv, induce):
    contexts = np.array([[*mean_context(wv, word, TEXT), 1] for word in wv.index_to_key])
    induced = np.array([induce.embed(word, TEXT) for word in wv.index_to_key])
    assert_allclose(contexts @ np.linalg.lstsq(contexts, induced, rcond=None)[0], induced, atol=1e-4)
    best = contexts @ np.linalg.lstsq(contexts, wv.vectors, rcond=None)[0]
    assert np.linalg.norm(induced - best) < 0.25 * np.linalg.norm(best)  # The rest is the ridge.


@pytest.mark.parametrize("phrase", ["calf", "new calf", ["new", "calf"], ("new", "calf")])
def test_a_word_or_phrase_lands_in_its_topic(wv, induce, phrase):
    vector = induce.embed(phrase, iter(USES))
    assert vector.shape == (8,) and vector.dtype == np.float32
    assert all(word.startswith("farm") for word, _ in wv.similar_by_vector(vector))


def test_neither_a_word_nor_the_parts_of_a_phrase_are_its_context(induce):
    expected = induce.embed("x", [["farm1", "x", "farm2"]])
    assert_allclose(induce.embed("sea1", [["farm1", "sea1", "farm2"]]), expected)
    assert_allclose(induce.embed("sea1 sky1", [["farm1", "sea1", "sky1", "farm2"]]), expected)
    assert_allclose(induce.embed("a b", [["farm1", "a b", "farm2"]]), expected)


def test_each_use_gets_a_row(induce):
    documents = [["bank", "sea1", "sea2"], ["bank"], ["town1"], ["town1", "bank", "town2"]]
    first, alone, last = induce.embed_uses("bank", documents)
    assert_allclose([first, last], [induce.embed("bank", [documents[at]]) for at in (0, 3)], atol=1e-6)
    assert not alone.any()


def test_files_generators_and_counts_give_the_same_map(wv, induce, tmp_path):
    plain = write_corpus(tmp_path / "plain.txt", TEXT)
    (tmp_path / "saved.txt.gz").write_bytes(gzip.compress(b"\xef\xbb\xbf" + plain.read_bytes().replace(b"\n", b"\r\n")))
    counted = {"window": 3, "distance_weighting": "linear"}
    counts = Cooccurrence.from_corpus(TEXT, **counted)
    for source in (
        {"sentences": iter(TEXT), "window": 3, "workers": 3},
        {"corpus_file": tmp_path / "saved.txt.gz", "window": 3},
        {"cooccurrence": counts},
        {"cooccurrence": Cooccurrence.from_corpus(TEXT, symmetric=False, **counted)},
        {"cooccurrence": Cooccurrence.from_scipy(1e30 * counts.to_scipy(), counts.index_to_key), "window": 3},
    ):
        assert_allclose(ALaCarte.fit(wv, **source).embed("calf", USES), induce.embed("calf", USES), atol=0.01)


def test_it_fits_other_vectors_with_fewer_words_than_dimensions():
    wv = Word2Vec(TEXT, vector_size=150, workers=1, epochs=30).wv
    assert wv.similar_by_vector(ALaCarte.fit(wv, TEXT).embed("calf", USES))[0][0].startswith("farm")


def test_saving_keeps_the_results(induce, tmp_path):
    induce.save(tmp_path / "map")
    for copy in ALaCarte.load(tmp_path / "map"), pickle.loads(pickle.dumps(induce)):
        assert_array_equal(copy.embed("calf", USES), induce.embed("calf", USES))
    (tmp_path / "map").write_bytes((tmp_path / "map").read_bytes()[:-9])
    with pytest.raises(ValueError, match="damaged"):
        ALaCarte.load(tmp_path / "map")


def test_the_first_format_still_loads():
    induce = ALaCarte.load(DATA / "formats" / "contexts.v1")
    assert_allclose(induce.embed("x", [["b", "a", "x", 7]]), [0.5482, 0.6637], atol=1e-4)


def test_mistakes_are_named(wv, induce):
    broken = KeyedVectors(2)
    broken.add_vectors(["sea1"], [[np.nan, 0]])
    for call, kind, message in [
        (lambda: induce.embed("Calf", USES), ValueError, "'Calf' never occurs"),
        (lambda: induce.embed_uses("calf new", USES), ValueError, "never occurs"),
        (lambda: induce.embed("calf", [["unheard", "calf"]]), ValueError, "never occurs near a word with a vector"),
        (lambda: induce.embed("calf", ["a new calf"]), TypeError, "is a string"),
        (lambda: ALaCarte.fit(wv), TypeError, "exactly one"),
        (lambda: ALaCarte.fit(GloVe(), TEXT), TypeError, "model.wv"),
        (lambda: ALaCarte.fit(wv, TEXT, window=0), ValueError, "window"),
        (lambda: ALaCarte.fit(wv, [["other", "words"]]), ValueError, "no two words"),
        (lambda: ALaCarte.fit(wv, [["sea1", "sea1"]]), ValueError, "No two words"),
        (lambda: ALaCarte.fit(broken, TEXT), ValueError, "NaN"),
    ]:
        with pytest.raises(kind, match=message):
            call()
