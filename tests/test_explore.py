import numpy as np
import pytest
from gensim.models import KeyedVectors
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse, stats

import gensim_glove
from gensim_glove.explore import embedding_matrix, probability_ratios


@pytest.fixture
def counts():
    meetings = {
        "ice": {"solid": 40, "gas": 4, "water": 55, "fluke": 1},
        "steam": {"solid": 8, "gas": 82, "water": 110},
        "fashion": {"$5$": 1},
    }
    sentences = [[word, k] for word, row in meetings.items() for k, times in row.items() for _ in range(times)]
    return gensim_glove.Cooccurrence.from_corpus([*sentences, ["alone"]], window=1, min_count=1)


def test_ratios_of_chosen_contexts(counts):
    table = probability_ratios(counts, "ice", "steam", ["solid", "water", "fluke", "$5$"])
    expected = [(0.4, 0.04, 10), (0.55, 0.55, 1), (0.01, 0, np.inf), (0, 0, np.nan)]
    assert_allclose([row[1:] for row in table.rows], expected)
    assert [line.split() for line in str(table).splitlines()[:2]] == [
        ["k", "P(k", "|", "ice)", "P(k", "|", "steam)", "ratio"],
        ["solid", "0.4", "0.04", "10"],
    ]


def test_a_word_seen_once_is_not_the_most_telling(counts):
    assert [row.context for row in probability_ratios(counts, "ice", "steam", topn=1).rows] == ["solid", "gas"]


def test_telling_contexts_are_ranked_by_the_g_test():
    matrix = np.random.default_rng(0).integers(1, 60, size=(20, 20)).astype(float)
    keys = [f"w{n}" for n in range(20)]
    totals = matrix[:2].sum(axis=1)

    def leaning(k):
        cells = matrix[:2, k]
        g = stats.chi2_contingency([cells, totals - cells], correction=False, lambda_="log-likelihood")[0]
        return g * np.sign(cells[0] / totals[0] - cells[1] / totals[1])

    order = [keys[k] for k in sorted(range(2, 20), key=leaning, reverse=True)]
    table = probability_ratios(gensim_glove.Cooccurrence.from_scipy(sparse.csr_matrix(matrix), keys), "w0", "w1")
    assert [row.context for row in table.rows] == order[:5] + order[-5:]


def test_words_without_probabilities_are_named(counts):
    for second, unknown in ("fog", "'fog'"), ("steam", "'mist'"):
        with pytest.raises(KeyError, match=unknown):
            probability_ratios(counts, "ice", second, ["solid", "mist"])
    with pytest.raises(ValueError, match="'alone' has no contexts"):
        probability_ratios(counts, "ice", "alone")


@pytest.fixture
def vectors():
    keyed = KeyedVectors(2)
    keyed.add_vectors(["cat", "dog", "eel"], [[1, 2], [3, 8], [9, 9]])
    return keyed


def test_embedding_rows_follow_the_users_ids(vectors):
    matrix, missing = embedding_matrix(vectors, {"yak": 5, "dog": 1, "Cat": 2, "cat": 4})
    assert_array_equal(matrix, [[0, 0], [3, 8], [0, 0], [0, 0], [1, 2], [0, 0]])
    assert (matrix.dtype, missing) == (np.float32, ["Cat", "yak"])


def test_embedding_fills_missing_tokens_like_those_found(vectors):
    assert_array_equal(embedding_matrix(vectors, ["dog", "yak", "cat"], fill="mean").matrix, [[3, 8], [2, 5], [1, 2]])
    tokens = ["cat", "dog", *map(str, range(5000))]
    drawn = embedding_matrix(vectors, tokens, fill="random").matrix
    assert_allclose([drawn[2:].mean(axis=0), drawn[2:].std(axis=0)], [[2, 5], [1, 3]], rtol=0.05)
    assert_array_equal(drawn, embedding_matrix(vectors, tokens, fill="random").matrix)


@pytest.mark.parametrize(
    ("index", "message"),
    [({"cat": -1}, "from 0 up"), ({0: "cat"}, "token2id"), ({"cat": 1, "dog": 1}, "share"), (["yak"], "None of")],
)
def test_embedding_refuses_a_bad_index(vectors, index, message):
    with pytest.raises(ValueError, match=message):
        embedding_matrix(vectors, index)


def test_the_names_of_a_frames_columns_are_not_taken_for_tokens():
    vectors = KeyedVectors(2)
    vectors.add_vectors(["token", "ice"], np.eye(2))
    with pytest.raises(TypeError, match="DataFrame"):
        embedding_matrix(vectors, pytest.importorskip("pandas").DataFrame({"token": ["ice"]}))
