"""Counts of things other than words, arithmetic on counts, and recommending."""

import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from support import assert_same_model, cells_of, zipf_sentences

from gensim_glove import Cooccurrence, GloVe, load_vectors
from gensim_glove._cli import main
from gensim_glove._counts import bags

RATINGS = np.random.default_rng(0).integers(1, 6, (30, 12)) * (np.random.default_rng(1).random((30, 12)) < 0.3)
RATINGS[:, 4] = 0
LONG = [(user + 1, 100 + item, int(RATINGS[user, item])) for user, item in np.argwhere(RATINGS).tolist()]
NAMED = {"user": "user", "item": "film", "value": "rating"}
SMALL = {"vector_size": 8, "epochs": 1}


def naive_pairs(matrix):
    counts = np.zeros((matrix.shape[1],) * 2)
    for user, (i, j) in itertools.product(matrix.astype(float), itertools.permutations(range(len(counts)), 2)):
        counts[i, j] += user[i] * user[j]
    return counts


def shares(matrix):
    return matrix / np.maximum(matrix.sum(axis=1, keepdims=True), 1)


def test_without_keys_the_rows_are_numbered():
    counts = Cooccurrence.from_scipy(sparse.csr_array(matrix := naive_pairs(RATINGS)))
    assert_array_equal(counts.to_scipy().toarray(), matrix)
    assert GloVe(cooccurrence=counts, **SMALL).wv.index_to_key == list(range(12))


@pytest.mark.parametrize("chunk_cells", [8, bags.CHUNK_CELLS])
@pytest.mark.parametrize("matrix", [RATINGS, RATINGS > 0, (40 * RATINGS).astype(np.uint8)], ids=["int", "bool", "byte"])
def test_items_that_share_a_user(matrix, chunk_cells, monkeypatch):
    monkeypatch.setattr(bags, "CHUNK_CELLS", chunk_cells)
    for given in matrix, sparse.csc_matrix(matrix), sparse.coo_array(matrix):
        products = Cooccurrence.from_interactions(given, normalize=False)
        assert_array_equal(products.to_scipy().toarray(), naive_pairs(matrix))
        counts = Cooccurrence.from_interactions(given)
        assert_allclose(counts.to_scipy().toarray(), naive_pairs(shares(matrix)))
        assert_array_equal(counts.frequencies, (matrix > 0).sum(axis=0))


def test_a_data_frame_names_its_items(tmp_path):
    frame = pytest.importorskip("pandas").DataFrame(RATINGS, columns=np.arange(100, 112))
    Cooccurrence.from_interactions(frame).save(tmp_path / "counts")
    assert Cooccurrence.load(tmp_path / "counts")[100, 101] == pytest.approx(naive_pairs(shares(RATINGS))[0, 1])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Cooccurrence.from_scipy(RATINGS), "from_interactions"),
        (lambda: Cooccurrence.from_scipy([1, 2]), "rows and columns"),
        (lambda: Cooccurrence.from_interactions(RATINGS, "ab"), "12 columns, but there are 2 keys"),
        (lambda: Cooccurrence.from_interactions([[-1, -1]]), "column 0 holds -1"),
        (lambda: Cooccurrence.from_interactions([[1, np.nan]]), "column 1 holds nan"),
        (lambda: Cooccurrence.from_interactions(LONG), "could be read in two ways"),
        (lambda: Cooccurrence.from_interactions(np.array(LONG)[:, :2]), "could be read in two ways"),
        (lambda: Cooccurrence.from_interactions(np.array(LONG)[:, [0, 1, 2, 2, 2]]), "could be read in two ways"),
        (lambda: Cooccurrence.from_interactions([("ann", "tea")]), "name its columns"),
        (lambda: Cooccurrence.from_interactions("ratings.csv"), "name its columns"),
        (lambda: Cooccurrence.from_interactions(LONG, user=0), "both user= and item="),
        (lambda: Cooccurrence.from_interactions(LONG, user=0, item=0), "different columns"),
        (lambda: Cooccurrence.from_interactions(LONG, "abc", user=0, item=1), "names its own items"),
        (
            lambda: Cooccurrence.from_interactions([(1, 2, 3), (1, 3, -1)], user=0, item=1, value=2),
            "Row 1 has the value -1",
        ),
        (lambda: Cooccurrence.from_interactions([(1, 2), (None, 3)], user=0, item=1), "Row 1 lacks"),
        (
            lambda: Cooccurrence.from_interactions([(1, 2), (1,)], user=0, item=1),
            "Row 1 is .* as many cells as the first",
        ),
        (lambda: sum(Cooccurrence.from_interactions(RATINGS, normalize=n) for n in (0, 1)), "different settings"),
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


def test_a_long_table_counts_as_its_matrix_does(tmp_path):
    frame = pytest.importorskip("pandas").DataFrame(LONG, columns=list(NAMED.values()))
    frame.to_csv(tmp_path / "ratings.csv", sep=";")
    expected = cells_of(Cooccurrence.from_interactions(RATINGS, range(100, 112)))
    halves = [(user, film, rating / 2) for user, film, rating in LONG * 2]
    for counts in (
        *(Cooccurrence.from_interactions(same, **NAMED) for same in (frame, frame.to_dict("records"))),
        *(Cooccurrence.from_interactions(same, user=0, item=1, value=2) for same in (halves, np.array(LONG))),
        Cooccurrence.from_interactions(frame.pivot(index="user", columns="film", values="rating").fillna(0)),
    ):
        assert cells_of(counts) == pytest.approx(expected)
    from_file = cells_of(Cooccurrence.from_interactions(tmp_path / "ratings.csv", **NAMED))
    assert from_file == pytest.approx({(str(i), str(j)): count for (i, j), count in expected.items()})
    once = cells_of(Cooccurrence.from_interactions(LONG + LONG[:9], user=0, item=1))
    assert once == pytest.approx(cells_of(Cooccurrence.from_interactions(RATINGS > 0, range(100, 112))))
    for unclear in frame[frame.rating > 2].set_axis(list("abc"), axis=1), frame % 2:
        with pytest.raises(ValueError, match="could be read in two ways"):
            Cooccurrence.from_interactions(unclear)


def test_the_command_takes_a_long_table(tmp_path, capsys):
    (path := tmp_path / "r.csv").write_text("user,film,rating\n" + "".join(f"{u},{f},{r}\n" for u, f, r in LONG))
    flags = [f"--{name}-column={column}" for name, column in NAMED.items()]
    command = ["items", str(path), *flags, "--vector-size=8", "--epochs=1", "-o", str(tmp_path / "films.kv")]
    for more, normalize in ([], True), (["--no-normalize"], False):
        assert main(command + more) == 0
        expected = GloVe(cooccurrence=Cooccurrence.from_interactions(path, **NAMED, normalize=normalize), **SMALL).wv
        assert_array_equal(load_vectors(tmp_path / "films.kv")[expected.index_to_key], expected.vectors)
    path.write_text("user,film,rating\n1,2,3\n1,3,-1\n")
    assert main(command) == 1 and "r.csv: line 3 has the value '-1'" in capsys.readouterr().err


def meetings(odds, size=100):
    """A symmetric matrix of kinds of items that meet with these odds."""
    kinds = np.arange(len(odds) * size) // size
    drawn = np.triu(np.random.default_rng(0).random((len(kinds),) * 2) < np.array(odds)[kinds][:, kinds], 1)
    return (drawn | drawn.T).astype(float), kinds


def is_tied(model):
    return np.array_equal(model.word_biases, model.context_biases)


@pytest.mark.parametrize(
    "odds",
    [0.05 * (1 - np.eye(2)), 0.3 - 0.27 * np.eye(2), 0.4 * (1 - np.eye(3)), 0.1 * np.eye(4)[[1, 0, 3, 2]]],
    ids=["users and films", "with some friends", "with tags", "in two countries"],
)
def test_kinds_that_meet_only_each_other_are_predicted(odds):
    matrix, kinds = meetings(odds)
    pairs = np.argwhere(np.triu(matrix)).tolist()
    for source in {"cooccurrence": Cooccurrence.from_scipy(matrix)}, {"sentences": pairs, "min_count": 1}:
        model = GloVe(vector_size=16, **source)
        predicted = [(key, other) for key in model.wv.index_to_key for other, _ in model.predict_output_word([key])]
        assert np.mean([kinds[key] != kinds[other] for key, other in predicted]) > 0.95
        assert not is_tied(model)
    assert_same_model(model, GloVe(cooccurrence=GloVe(min_count=1).count(pairs), vector_size=16))


@pytest.mark.parametrize("is_shuffled", [False, True])
def test_three_films_for_each_user_are_enough(is_shuffled):
    random = np.random.default_rng(0)
    pairs = np.column_stack([np.arange(9000) // 3, 3000 + random.integers(3000, size=9000)])
    assert not is_tied(GloVe((random.permuted(pairs, axis=1) if is_shuffled else pairs).tolist(), min_count=1, **SMALL))


def test_an_untied_run_is_resumed(tmp_path):
    pairs = np.argwhere(np.triu(meetings(0.1 * (1 - np.eye(2)))[0])).tolist()
    GloVe(pairs, checkpoint=tmp_path, **SMALL)
    longer = SMALL | {"epochs": 2}
    assert_same_model(resumed := GloVe(pairs, checkpoint=tmp_path, **longer), GloVe(pairs, **longer))
    assert not is_tied(resumed)


@pytest.mark.parametrize("odds", [0.01 + 0.1 * np.eye(3), np.full((3, 3), 0.02), np.full((2, 2), 0.5)])
def test_other_counts_stay_tied_and_so_does_a_trained_model(odds):
    model = GloVe(cooccurrence=Cooccurrence.from_scipy(meetings(odds)[0]), **SMALL)
    model.train(cooccurrence=Cooccurrence.from_scipy(meetings(1 - np.eye(2))[0]), epochs=1)
    assert is_tied(model)
