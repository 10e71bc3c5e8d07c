"""Each relative against a dense computation from its definition."""

import numpy as np
import pytest
from gensim.corpora import Dictionary
from gensim.matutils import corpus2dense
from gensim.models import KeyedVectors, LogEntropyModel
from numpy.testing import assert_allclose, assert_array_equal

from gensim_glove import Cooccurrence
from gensim_glove.relatives import coals, hal, lsa, ppmi_svd, svd

WINDOW = 3
ZIPF = 1 / np.arange(1, 41)
SENTENCES = [[f"w{n}" for n in ids] for ids in np.random.default_rng(0).choice(40, (150, 10), p=ZIPF / ZIPF.sum())]


def count(sentences=SENTENCES, **options):
    return Cooccurrence.from_corpus(sentences, window=WINDOW, min_count=1, distance_weighting="linear", **options)


@pytest.fixture(scope="module")
def counts():
    return count()


@pytest.fixture(scope="module")
def forward(counts):
    """X[earlier, later] under a ramped window."""
    matrix = np.zeros((len(counts), len(counts)))
    for sentence in SENTENCES:
        ids = [counts.key_to_index[word] for word in sentence]
        for distance in range(1, WINDOW + 1):
            np.add.at(matrix, (ids[:-distance], ids[distance:]), (WINDOW - distance + 1) / WINDOW)
    return matrix


def assert_factorises(vectors, matrix, power=0.5):
    """Compare dot products, which do not depend on the signs that an SVD happens to choose."""
    left, singular_values, _ = np.linalg.svd(matrix, full_matrices=False)
    expected = (left * singular_values**power)[:, : vectors.vector_size]
    products = expected @ expected.T
    assert_allclose(vectors.vectors @ vectors.vectors.T, products, atol=1e-4 * products.max())


@pytest.mark.parametrize("vector_size", [4, 30])  # The sparse solver and the dense one.
@pytest.mark.parametrize(("name", "function"), [("raw", abs), ("sqrt", np.sqrt), ("log", lambda x: np.log(1 + x))])
def test_svd_of_the_most_frequent_contexts(counts, forward, name, function, vector_size):
    vectors = svd(counts, vector_size=vector_size, transform=name, max_contexts=30)
    assert_factorises(vectors, function(forward + forward.T)[:, :30])


def test_svd_with_capped_counts_and_no_function_words(counts, forward):
    stopwords = {*counts.index_to_key[:2], "absent"}
    vectors = svd(counts, vector_size=4, cap=5, stopwords=stopwords, max_contexts=25, singular_power=1)
    assert_factorises(vectors, np.minimum(forward + forward.T, 5)[:, 2:27], power=1)


@pytest.mark.parametrize("smoothing", [1, 0.75])
def test_ppmi(counts, forward, smoothing):
    joint = (forward + forward.T) / (2 * forward.sum())
    context = joint.sum(axis=0) ** smoothing
    with np.errstate(divide="ignore"):
        pmi = np.log(joint / np.outer(joint.sum(axis=1), context / context.sum()))
    assert_factorises(ppmi_svd(counts, vector_size=4, smoothing=smoothing, max_contexts=30), pmi.clip(0)[:, :30])


def test_hal(forward):
    rows = np.hstack([forward.T[:, :30], forward[:, :30]])
    vectors = hal(count(symmetric=False), vector_size=4, max_contexts=30)
    assert_factorises(vectors, rows / np.linalg.norm(rows, axis=1, keepdims=True))


def test_coals_is_the_correlation_of_being_the_word_and_being_the_context(counts, forward):
    whole_counts = np.rint(WINDOW * (forward + forward.T)[:, :30]).astype(int)
    words, contexts = np.unravel_index(np.repeat(np.arange(whole_counts.size), whole_counts.ravel()), (40, 30))
    correlations = np.corrcoef(np.eye(40)[words].T, np.eye(30)[contexts].T)[:40, 40:]
    assert_factorises(coals(counts, vector_size=4, max_contexts=30), np.sqrt(correlations.clip(0)))


@pytest.mark.parametrize("weighting", ["raw", "log-entropy"])
def test_lsa(weighting):
    dictionary = Dictionary(SENTENCES)
    corpus = [dictionary.doc2bow(sentence) for sentence in SENTENCES]
    matrix = corpus2dense(corpus if weighting == "raw" else LogEntropyModel(corpus)[corpus], len(dictionary))
    keys = [dictionary[n] for n in range(len(dictionary))]
    vectors = lsa(iter(SENTENCES), keys, vector_size=4, weighting=weighting)
    assert_factorises(vectors, matrix)
    assert_array_equal(vectors.vectors, lsa(SENTENCES, keys * 2, vector_size=4, weighting=weighting).vectors)


def test_vectors_keep_the_vocabulary_and_repeat_exactly(counts, tmp_path):
    vectors = svd(counts, vector_size=4)
    assert vectors.get_vecattr("w0", "count") == sum(sentence.count("w0") for sentence in SENTENCES)
    vectors.save_word2vec_format(tmp_path / "v.bin", binary=True)
    loaded = KeyedVectors.load_word2vec_format(tmp_path / "v.bin", binary=True)
    assert loaded.index_to_key == counts.index_to_key
    assert_array_equal(loaded.vectors, svd(counts, vector_size=4).vectors)


@pytest.mark.parametrize("relative", [svd, ppmi_svd, hal, coals])
def test_low_rank_and_words_without_contexts_give_zeros(relative):
    sentences = [["a", "b"], ["c", "d"], *([f"alone{n}"] for n in range(60))]
    vectors = relative(count(sentences, symmetric=False), vector_size=8)
    assert np.isfinite(vectors.vectors).all()
    assert vectors["a"].any()
    assert not vectors["alone0"].any()
    assert not vectors.vectors[:, 4:].any()


def test_bad_arguments_are_explained(counts):
    with pytest.raises(ValueError, match="from 1 to 40"):
        svd(counts)
    with pytest.raises(ValueError, match="symmetric=False"):
        hal(counts)
    with pytest.raises(TypeError, match="list of words"):
        coals(counts, stopwords="english")
    with pytest.raises(TypeError, match="Split each"):
        lsa(["w0 w1"], counts.index_to_key)
