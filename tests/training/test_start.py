"""The computed start and the thinned epochs, against dense NumPy."""

import numpy as np
import pytest
import scipy.sparse
from support import zipf_sentences

from gensim_glove import Cooccurrence, GloVe
from gensim_glove._kernel import CYCLE, variants
from gensim_glove._settings import Settings
from gensim_glove._training.start import _Matrix
from gensim_glove._training.state import Parameters

STILL = {"alpha": 1e-9, "epochs": 1}  # Leaves the start to be seen.
SENTENCES = zipf_sentences(700, 3000)

pytestmark = [pytest.mark.filterwarnings("ignore:Training has learnt")]


def planted(n_words=600, n_topics=7):
    """Counts that are exact in a batch, among words in topics of unequal size, the frequent words first."""
    random = np.random.default_rng(0)
    topics, sizes = (
        random.choice(n_topics, n_words, p=np.diff(np.linspace(0, 1, n_topics + 1) ** 1.3)),
        np.linspace(2, 0.5, n_words),
    )
    counts = np.tril(random.poisson(np.outer(sizes, sizes) * np.where(topics == topics[:, None], 6, 0.3)))
    return (counts + np.tril(counts, -1).T).astype(float), topics


def as_counts(dense):
    return Cooccurrence.from_scipy(scipy.sparse.csr_matrix(dense))


def dense_matrix(counts):
    totals = counts.sum(axis=1) + counts.diagonal()
    return np.log1p(counts * totals.sum() / np.outer(totals, totals))


def cosines(vectors):
    unit = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    return unit @ unit.T


@pytest.mark.parametrize("variant", variants())
@pytest.mark.parametrize("cells_for_all", [1, 10**9])
def test_each_product_is_that_of_the_dense_matrix(variant, cells_for_all, monkeypatch):
    def checked(matrix, factors, height, times=_Matrix.times):
        product = times(matrix, factors, height)
        given, found = (np.stack(parts, axis=1).reshape(-1, parts[0].shape[1])[:600] for parts in (factors, product))
        np.testing.assert_allclose(
            found, dense_matrix(counts)[: len(found), : len(given)] @ given, atol=2e-3, rtol=1e-3
        )
        shapes.append((len(found), len(given)))
        return product

    counts, shapes = planted()[0], []
    monkeypatch.setenv("GENSIM_GLOVE_KERNEL", variant)
    monkeypatch.setattr("gensim_glove._training.start._CELLS_FOR_ALL", cells_for_all)
    monkeypatch.setattr(_Matrix, "times", checked)
    GloVe(cooccurrence=as_counts(counts), vector_size=20, epochs=1)
    assert shapes[-1][0] == 600
    assert (shapes[-1][1] < 400) == (cells_for_all == 1)


def test_the_start_is_the_leading_eigenvectors_but_the_first():
    counts = planted()[0]
    expected = np.linalg.eigh(dense_matrix(counts))[1][:, -7:-1]
    expected /= np.linalg.norm(expected, axis=1, keepdims=True)
    (drawn := GloVe(vector_size=6, min_count=1)).build_vocab([list(range(len(counts)))])  # The random start stays in.
    found = GloVe(cooccurrence=as_counts(counts), vector_size=6, **STILL).wv.vectors - drawn.wv.vectors
    expected, found = expected - expected.mean(axis=0), found - found.mean(axis=0)
    assert abs(cosines(found) - cosines(expected)).mean() < 0.02


@pytest.mark.parametrize("order", [slice(None), slice(None, None, -1)])
def test_words_are_placed_whatever_their_order(order, monkeypatch):
    monkeypatch.setattr("gensim_glove._training.start._CELLS_FOR_ALL", 1)
    counts, topics = planted()
    similar = cosines(GloVe(cooccurrence=as_counts(counts[order, order]), vector_size=6, **STILL).wv.vectors)
    assert (topics[order][np.argsort(similar)[:, -2]] == topics[order]).mean() > 0.98


def test_seeds_share_the_default_start_but_not_the_papers():
    def likeness(make):
        one, other = (make(SENTENCES, vector_size=16, seed=seed, **STILL).wv.vectors.ravel() for seed in (1, 2))
        return np.corrcoef(one, other)[0, 1]

    assert likeness(GloVe) > 0.99
    assert abs(likeness(GloVe.paper)) < 0.05


@pytest.mark.parametrize("n_given", [3, 100])
def test_given_vectors_are_kept_and_many_of_them_replace_the_start(n_given):
    model = GloVe(vector_size=16, **STILL)
    model.build_vocab(SENTENCES)
    given = model.wv.vectors[:n_given] = np.random.default_rng(0).normal(size=(n_given, 16))
    model.train(SENTENCES, total_examples=model.corpus_count, epochs=1)
    np.testing.assert_allclose(model.wv.vectors[:n_given], given, atol=1e-4)
    assert (np.median(np.linalg.norm(model.wv.vectors[n_given:], axis=1)) > 3) == (n_given == 3)


@pytest.mark.parametrize("n_words", [2, 3, 5])
def test_fewer_words_than_dimensions(n_words):
    vectors = GloVe([list("abcde"[:n_words])] * 20).wv.vectors
    assert vectors.shape == (n_words, 100)
    assert np.isfinite(vectors).all()


@pytest.mark.parametrize("variant", variants())
def test_over_a_cycle_thinned_epochs_weigh_each_cell_as_whole_ones_do(variant, monkeypatch):
    def losses():
        with monkeypatch.context() as patched:
            patched.setattr("gensim_glove._training.objective._BIAS_RATE_PER_ALPHA", 0)
            return GloVe(
                cooccurrence=counts, vector_size=6, alpha=1e-9, epochs=CYCLE, x_max=50, zero_pairs=0
            ).loss_history

    counts = as_counts(planted(100)[0])
    monkeypatch.setenv("GENSIM_GLOVE_KERNEL", variant)
    whole = losses()
    monkeypatch.setattr("gensim_glove._training.plan._FEW_CELLS", 1)
    monkeypatch.setattr("gensim_glove._training.plan._THINNED_EPOCHS", CYCLE)
    thinned = losses()
    assert np.std(thinned) > 100 * np.std(whole)
    assert np.mean(thinned) == pytest.approx(np.mean(whole), rel=2e-3)


def test_the_random_start_is_one_stream_whoever_draws_it():
    random = np.random.default_rng(0)
    vectors, biases = (random.random(shape, np.float32) - 0.5 for shape in [(2, 3001, 101), (2, 3001)])
    settings = Settings.of(GloVe.paper(vector_size=101, workers=3))
    drawn = Parameters.initial(3001, settings, np.random.default_rng(0))
    np.testing.assert_array_equal(drawn.vectors, vectors / 101)
    np.testing.assert_array_equal(drawn.biases, biases / 101)
