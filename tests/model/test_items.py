"""Counts of things other than words, arithmetic on counts, and recommending."""

import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from support import assert_same_model, cells_of, zipf_sentences

from gensim_glove import Cooccurrence, GloVe
from gensim_glove._counts import bags

RATINGS = np.random.default_rng(0).integers(1, 6, (30, 12)) * (np.random.default_rng(1).random((30, 12)) < 0.3)
RATINGS[:, 4] = 0
SMALL = {"vector_size": 8, "epochs": 1}


def naive_pairs(matrix):
    counts = np.zeros((matrix.shape[1],) * 2)
    for user, (i, j) in itertools.product(matrix.astype(float), itertools.permutations(range(len(counts)), 2)):
        counts[i, j] += user[i] * user[j]
    return counts


def test_without_keys_the_rows_are_numbered():
    counts = Cooccurrence.from_scipy(sparse.csr_array(matrix := naive_pairs(RATINGS)))
    assert_array_equal(counts.to_scipy().toarray(), matrix)
    assert GloVe(cooccurrence=counts, **SMALL).wv.index_to_key == list(range(12))


@pytest.mark.parametrize("chunk_cells", [8, bags.CHUNK_CELLS])
@pytest.mark.parametrize("matrix", [RATINGS, RATINGS > 0, (40 * RATINGS).astype(np.uint8)], ids=["int", "bool", "byte"])
def test_items_that_share_a_user(matrix, chunk_cells, monkeypatch):
    monkeypatch.setattr(bags, "CHUNK_CELLS", chunk_cells)
    for given in matrix, sparse.csc_matrix(matrix), sparse.coo_array(matrix):
        counts = Cooccurrence.from_interactions(given)
        assert_array_equal(counts.to_scipy().toarray(), naive_pairs(matrix))
        assert_array_equal(counts.frequencies, (matrix > 0).sum(axis=0))


def test_a_data_frame_names_its_items(tmp_path):
    frame = pytest.importorskip("pandas").DataFrame(RATINGS, columns=np.arange(100, 112))
    Cooccurrence.from_interactions(frame).save(tmp_path / "counts")
    assert Cooccurrence.load(tmp_path / "counts")[100, 101] == RATINGS[:, 0] @ RATINGS[:, 1]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Cooccurrence.from_scipy(RATINGS), "from_interactions"),
        (lambda: Cooccurrence.from_scipy([1, 2]), "rows and columns"),
        (lambda: Cooccurrence.from_interactions(RATINGS, "ab"), "12 columns, but there are 2 keys"),
        (lambda: Cooccurrence.from_interactions([[-1, -1]]), "column 0 holds -1"),
        (lambda: Cooccurrence.from_interactions([[1, np.nan]]), "column 1 holds nan"),
        (lambda: -1 * Cooccurrence.from_scipy([[1]]), "must be positive"),
        (lambda: 1e300 * Cooccurrence.from_scipy([[1]]), "float32's range"),
        (lambda: 1 + Cooccurrence.from_scipy([[1]]), "unsupported operand"),
        (lambda: GloVe().predict_output_word(["a"], exclude=True), "list of keys"),
    ],
)
def test_mistakes(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()


def test_counts_are_weighted_and_summed():
    old, new = (GloVe().count(zipf_sentences(seed=seed)) for seed in (0, 1))
    first, second = cells_of(old), cells_of(new)
    expected = {pair: 0.5 * first.get(pair, 0) + second.get(pair, 0) for pair in first | second}
    assert cells_of(sum([0.5 * old, new])) == expected
    assert cells_of(np.float32(0.5) * old) == cells_of(old * 0.5)
    assert cells_of(old) == first


def test_twice_the_counts_train_as_their_sum_does():
    counts = GloVe().count(zipf_sentences())
    assert_same_model(GloVe(cooccurrence=2 * counts, **SMALL), GloVe(cooccurrence=counts + counts, **SMALL))


def test_a_prediction_can_leave_out_what_was_given():
    model, basket = GloVe(cooccurrence=Cooccurrence.from_interactions(RATINGS, range(10, 22)), **SMALL), [10, 13, 2]
    odds = np.exp(model.context_vectors @ model.word_vectors[[0, 3]].mean(axis=0) + model.context_biases)
    odds[[0, 3]] = 0
    items, probabilities = zip(*model.predict_output_word(basket, topn=99, exclude=basket))
    assert list(items) == list(10 + np.argsort(-odds)[:10])
    assert_allclose(probabilities, np.sort(odds)[:1:-1] / odds.sum(), rtol=1e-4)
    assert model.predict_output_word(basket, exclude=model.wv.index_to_key) == []


def test_the_rows_of_a_data_frame_are_matched_by_their_labels():
    pandas = pytest.importorskip("pandas")
    edges = pandas.crosstab(pandas.Series(list("abc")), pandas.Series(list("bcd")))
    counts = Cooccurrence.from_scipy(edges)
    assert [(a, b) for a in "abcd" for b in "abcd" if counts[a, b]] == [("a", "b"), ("b", "c"), ("c", "d")]
