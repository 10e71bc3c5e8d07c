"""What the default method adds around the kernel: its counts, its schedule, and data of any size and unit."""

import copy
import warnings
from collections import Counter
from itertools import pairwise, product

import numpy as np
import pytest
import scipy.sparse
from support import LEE, assert_same_model, naive_counts, zipf_sentences

from gensim_glove import Cooccurrence, GloVe
from gensim_glove._counts.shape import Shape, count_stripes
from gensim_glove._kernel import list_draws, survey
from gensim_glove._model.cooccurrence import unwrap
from gensim_glove._training.schedule import list_tasks
from gensim_glove._training.slabs import BIAS, allocate_slabs

SENTENCES = zipf_sentences()


def cells_in_batches(counts, shape):
    """Keyed by word, context, and the context's role: 0 for a word, 1 for a left and 2 for a right neighbour."""
    cells, keys, firsts = {}, counts.index_to_key, [0, shape.word_height, shape.word_height + shape.neighbour_height]
    for stripe, rows in enumerate(unwrap(counts).stripes):
        blocks = shape.blocks_of(stripe, rows.load())
        for block, (start, stop) in enumerate(pairwise(blocks.starts)):
            batches = blocks.cells[start:stop]
            values = (batches["counts"].astype(np.uint32) << 15).view(np.float32).ravel()
            for word, context, value in zip(batches["words"].ravel(), batches["contexts"].repeat(4), values):
                if value:
                    role = np.searchsorted(firsts, context, "right") - 1
                    numbers = (
                        int(word) * shape.n_stripes + stripe,
                        (int(context) - firsts[role]) * shape.n_stripes + block,
                    )
                    assert cells.setdefault((keys[numbers[0]], keys[numbers[1]], role), value) is value
    return cells


def test_batches_hold_each_pair_once_and_each_neighbour():
    counts = GloVe(sample=0, min_count=2, window=3).count(SENTENCES)
    index = counts.key_to_index
    expected = Counter()
    for (word, context), count in naive_counts(SENTENCES, index, 3, counts.settings["distance_weighting"]).items():
        if index[context] <= index[word]:
            expected[word, context, 0] = count
    for left, right in (pair for sentence in SENTENCES for pair in pairwise(sentence)):
        if left in index and right in index:
            expected.update([(right, left, 1), (left, right, 2)])
    shape = Shape(len(counts), len(unwrap(counts).stripes), True, True, len(counts))
    assert shape.n_stripes > 1
    assert cells_in_batches(counts, shape) == pytest.approx(dict(expected), rel=0.002)


def test_word_order_shapes_the_vectors():
    """Each kind of word has the same contexts at the same distance, but on the other side."""
    random = np.random.default_rng(0)
    before, after, marks = ([f"{kind}{number}" for number in range(15)] for kind in ("before", "after", "mark"))
    sentences = [[random.choice(one), random.choice(two)] for one, two in [(before, marks), (marks, after)] * 2000]
    counts = GloVe(sample=0).count(sentences)
    without_order = Cooccurrence.from_scipy(counts.to_scipy(), counts.index_to_key)
    for source, lowest, highest in (without_order, 0, 0.8), (counts, 1, 1):
        wv = GloVe(cooccurrence=source, vector_size=10).wv
        assert lowest <= np.mean([wv.most_similar(word)[0][0][0] == word[0] for word in before + after]) <= highest


def test_words_are_their_own_contexts_only_where_the_counts_are_symmetric():
    for symmetric in True, False:
        model = GloVe(SENTENCES, vector_size=8, symmetric=symmetric)
        assert np.array_equal(model.word_vectors[:, 1:], model.context_vectors[:, 1:]) == symmetric
        np.testing.assert_array_equal(model.wv.vectors, model.word_vectors + model.context_vectors)


def test_sides_that_were_trained_apart_stay_apart():
    counts = GloVe().count(SENTENCES)
    model = GloVe(SENTENCES, vector_size=8, symmetric=False)
    before = model.word_vectors @ model.context_vectors.T
    model.symmetric, model.alpha = True, 1e-8
    model.train(cooccurrence=counts, epochs=1)
    np.testing.assert_allclose(model.word_vectors @ model.context_vectors.T, before, atol=1e-4)


def test_a_symmetric_matrix_is_untied_on_request():
    model = GloVe(cooccurrence=ZEROS_AND_ONES, vector_size=8, epochs=1, symmetric=False)
    assert not np.allclose(model.word_vectors, model.context_vectors)


def order_size_of(model):
    return (~model.context_vectors.any(axis=0)).sum()


@pytest.mark.parametrize(("vector_size", "expected"), [(7, 0), (8, 1), (31, 3), (32, 4), (300, 4)])
def test_only_word_order_gets_coordinates_of_its_own(vector_size, expected):
    counts = GloVe().count(SENTENCES)
    matrix = Cooccurrence.from_scipy(counts.to_scipy(), counts.index_to_key)
    assert order_size_of(GloVe(cooccurrence=matrix, vector_size=vector_size, epochs=1)) == 0
    assert order_size_of(model := GloVe(cooccurrence=counts, vector_size=vector_size, epochs=1)) == expected
    before = model.wv.vectors.copy()
    model.train(cooccurrence=matrix, epochs=1)
    assert order_size_of(model) == expected == (model.wv.vectors == before).all(axis=0).sum()


def test_the_public_parameters_give_the_loss():
    counts = GloVe().count(corpus_file=LEE)
    model = GloVe(cooccurrence=counts)
    model.alpha = 1e-8  # The next epoch only measures.
    model.train(cooccurrence=counts, epochs=1)
    cells = scipy.sparse.tril(counts.to_scipy())
    fitted = (model.word_vectors[cells.row] * model.context_vectors[cells.col]).sum(axis=1)
    errors = fitted + model.word_biases[cells.row] + model.context_biases[cells.col] - np.log(cells.data)
    weights = np.minimum(cells.data / model.x_max, 1) ** model.exponent
    assert model.loss_history[-1] == pytest.approx(np.mean(weights * errors**2) / 2, rel=0.01)


def following(model):
    return model.x_max, model.zero_weight, model.zero_count, model.weight_decay


@pytest.mark.parametrize(
    ("n_tokens", "expected"),
    [
        (2e4, (10, 0.085, 0.08, 0.08)),
        (1e6, (10, 0.085, 0.08, 0.02)),
        (17e6, (15, 0.085, 0.06, 0.008)),
        ((17e6 * 2e8) ** 0.5, (13, 0.071, 0.03, 0.004)),
        (6e9, (12, 0.06, 0.015, 0.002)),
    ],
)
def test_defaults_follow_the_size_of_the_first_text(n_tokens, expected, tmp_path):
    counts = n_tokens / sum(map(len, SENTENCES)) * GloVe().count(SENTENCES)
    GloVe(cooccurrence=counts, vector_size=8, epochs=1).save(tmp_path / "model")
    model = GloVe.load(tmp_path / "model")
    model.train(SENTENCES, total_examples=len(SENTENCES), epochs=1)
    assert following(model) == expected


def test_a_smaller_unit_is_neither_less_nor_more_text(tmp_path):
    (1e-12 * GloVe().count(SENTENCES)).save(tmp_path / "scaled")
    assert GloVe(cooccurrence=Cooccurrence.load(tmp_path / "scaled"), vector_size=8, epochs=1).weight_decay == 0.08


def test_more_text_is_not_another_unit():
    counts = GloVe().count(SENTENCES)
    model = GloVe(cooccurrence=0.1 * counts, vector_size=8, epochs=1, x_max=1)
    model.train(cooccurrence=1e9 * counts)
    assert (model.x_max, model.zero_count) == pytest.approx((1, 0.08))  # The unit is 1, not 1e9.


def test_a_checkpoint_knows_the_size_of_its_text(tmp_path):
    (counter := GloVe()).build_vocab(SENTENCES)
    GloVe(cooccurrence=counter.count(SENTENCES), vector_size=8, epochs=1, checkpoint=tmp_path)
    with pytest.raises(ValueError, match="other size of text"):
        GloVe(cooccurrence=counter.count([*SENTENCES, ["unknown"]]), vector_size=8, epochs=1, checkpoint=tmp_path)


def test_what_a_user_has_chosen_does_not_follow_the_size():
    counts, model = 1e5 * GloVe().count(SENTENCES), GloVe(vector_size=8, epochs=1, weight_decay=0.015)
    model.x_max = 10
    model.train(cooccurrence=counts)
    assert following(model) == (10, 0.06, 0.015, 0.015)


@pytest.mark.parametrize(("n_stripes", "is_tied"), list(product([1, 2, 4, 32], [False, True])))
def test_a_pass_has_each_block_once_and_a_round_each_slab_once(n_stripes, is_tied):
    for shuffle in np.random.default_rng(0).integers(2**62, size=5).tolist():
        tasks = list_tasks(Shape(100, n_stripes, True, is_tied), [shuffle])
        assert sorted(tasks[["stripe", "block"]].tolist()) == list(product(range(n_stripes), repeat=2))
        for number in set(tasks["round"]):
            needs = [set(pair) for pair in tasks[tasks["round"] == number][["word_slab", "context_slab"]].tolist()]
            assert len(set().union(*needs)) == sum(map(len, needs))


def test_rows_are_drawn_in_proportion_to_their_mass():
    masses = np.random.default_rng(0).lognormal(0, 2, 50) * (np.arange(50) % 7 > 0)
    times = np.bincount(list_draws(masses).ravel(), minlength=50)
    np.testing.assert_allclose(times, 16 * 50 * masses / masses.sum(), atol=1)
    assert not times[masses == 0].any()


def test_a_shift_moves_the_mean_and_changes_no_prediction():
    random, (slab,) = np.random.default_rng(0), allocate_slabs(Shape(20, 1, True, True), [32, 4, None, None])
    slab = slab._replace(shares=random.dirichlet(np.ones(20)).astype(np.float32))
    slab.rows[...], slab.scalars[...], shift = random.normal(size=(20, 32)), 1, random.random(32, np.float32)

    def predictions():
        return slab.rows @ slab.rows.T + slab.scalars[:, BIAS] + slab.scalars[:, BIAS, None]

    before, mean = predictions(), slab.shares @ slab.rows
    np.testing.assert_allclose(survey(slab, shift), mean - shift, atol=1e-5)
    np.testing.assert_allclose(predictions(), before, atol=1e-4)


def share_in_own_group(wv, n_groups):
    return np.mean([int(wv.most_similar(key)[0][0]) % n_groups == int(key) % n_groups for key in wv.index_to_key])


@pytest.mark.parametrize(("n_items", "n_groups", "signal"), [(6, 2, 0.9), (12, 3, 0.7), (32, 4, 1), (100, 5, 0.3)])
@pytest.mark.parametrize("symmetric", [True, False])
def test_a_few_distinct_items(n_items, n_groups, signal, symmetric):
    random, shape = np.random.default_rng(0), (20_000, 20)
    own = random.integers(n_items // n_groups, size=shape) * n_groups + random.integers(n_groups, size=(shape[0], 1))
    items = np.where(random.random(shape) < signal, own, random.integers(n_items, size=shape))
    assert share_in_own_group(GloVe(items.astype(str).tolist(), symmetric=symmetric, sample=0).wv, n_groups) >= 0.97


def grouped_matrix(draw, inside, outside, n_items=300):
    groups = np.arange(n_items) % 6
    upper = np.triu(draw(np.where(groups[:, None] == groups, inside, outside)), 1)
    return upper + upper.T


def counts_of(matrix):
    return Cooccurrence.from_scipy(matrix, [str(item) for item in range(len(matrix))])


@pytest.mark.parametrize("unit", [1e-9, 1e-3, 1, 1e6])
@pytest.mark.parametrize(("inside", "outside"), [(0.5, 0.04), (60, 40), (1e5, 3)])
def test_a_matrix_in_any_unit(unit, inside, outside):
    matrix = unit * grouped_matrix(np.random.default_rng(0).poisson, inside, outside)
    assert share_in_own_group(GloVe(cooccurrence=counts_of(matrix), vector_size=20).wv, 6) >= 0.97


def test_the_unit_follows_scaled_text_and_a_fresh_start(tmp_path):
    counts = GloVe().count(SENTENCES)
    (0.01 * counts).save(tmp_path / "scaled")
    model = GloVe(cooccurrence=Cooccurrence.load(tmp_path / "scaled"), vector_size=8, epochs=1)
    assert (model.x_max, model.zero_count) == pytest.approx((0.1, 0.0008))
    same_unit = copy.deepcopy(model)
    same_unit.train(cooccurrence=0.01 * counts, epochs=1)
    model.train(cooccurrence=counts, epochs=1)
    np.testing.assert_allclose(model.wv.vectors, same_unit.wv.vectors, atol=0.03)
    np.testing.assert_allclose(model.word_biases, same_unit.word_biases + np.log(10), atol=0.03)
    model.build_vocab(SENTENCES)
    model.train(cooccurrence=0.01 * counts + counts, epochs=1)
    assert (model.x_max, model.zero_count) == (10, 0.08)


ZEROS_AND_ONES = counts_of(grouped_matrix(lambda chance: np.random.default_rng(0).binomial(1, chance), 0.5, 0.04))


@pytest.mark.parametrize(
    ("make", "arguments", "cure"),
    [
        (GloVe, {"corpus_file": LEE, "weight_decay": 1}, "Lower weight_decay=1"),
        (GloVe, {"corpus_file": LEE, "x_max": 1e6}, "Lower x_max=1e\\+06"),
        (GloVe, {"corpus_file": LEE, "alpha": 1e-5}, "Raise alpha"),
        (GloVe.paper, {"cooccurrence": ZEROS_AND_ONES}, "0/1 matrix"),
    ],
)
def test_a_run_that_learns_nothing_says_what_to_change(make, arguments, cure):
    with pytest.warns(RuntimeWarning, match=f"learnt next to nothing.*{cure}"):
        make(**arguments)


@pytest.mark.parametrize(
    ("make", "arguments"), [(GloVe, {}), (GloVe, {"x_max": 2000.0, "zero_count": 50.0}), (GloVe.paper, {})]
)
def test_x_max_is_not_blamed_where_it_suits_the_unit(make, arguments):
    with pytest.warns(RuntimeWarning, match="learnt next to nothing") as caught:
        make(cooccurrence=counts_of(1000 * (1 - np.eye(30))), vector_size=16, **arguments)
    assert "x_max" not in str(caught[0].message)


@pytest.mark.parametrize("half", [np.asarray, np.triu])
def test_a_strong_pull_to_a_low_zero_count_is_no_divergence(half):
    edges = np.random.default_rng(0).random((300, 300)) < 0.03
    model = GloVe(cooccurrence=counts_of(half(1.0 * (edges | edges.T))), vector_size=16, zero_count=1e-6, zero_weight=5)
    assert model.loss_history[-1] < model.loss_history[0]


def test_words_that_meet_no_other_resemble_no_other():
    random = np.random.default_rng(0)
    baskets = (random.integers(15, size=(600, 12)) * 4 + np.arange(600)[:, None] % 4).tolist()
    loners = list(range(100, 110))
    wv = GloVe(baskets + [[item] for item in loners] * 5).wv
    # Random directions in 100 dimensions have cosines of about 0.1.
    assert max(wv.most_similar(item)[0][1] for item in loners) < 0.45


def test_runs_that_learn_say_nothing():
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        GloVe(corpus_file=LEE, epochs=1)
        GloVe.paper(corpus_file=LEE, vector_size=20)
        assert share_in_own_group(GloVe(cooccurrence=ZEROS_AND_ONES).wv, 6) >= 0.9
    assert not caught


def test_an_update_costs_and_changes_only_the_words_of_its_text():
    model, text = GloVe(zipf_sentences(1500, 3000), vector_size=8, min_count=1, epochs=1), zipf_sentences(5, 50, seed=1)
    before, words = model.wv.vectors.copy(), {word for sentence in text for word in sentence}
    model.train(text, total_examples=len(text), epochs=2)
    assert {model.wv.index_to_key[row] for row in np.flatnonzero((model.wv.vectors != before).any(axis=1))} == words
    assert model.lifecycle_events[-1]["n_stripes"] == count_stripes(len(words)) < count_stripes(len(before))


def test_a_few_more_sentences_do_not_undo_a_model_of_few_words():
    text = np.random.default_rng(0).integers(4, size=(3000, 10)) * 5 + np.arange(3000)[:, None] % 5
    model = GloVe(text.astype(str).tolist(), vector_size=16, sample=0)
    before = model.wv.vectors.copy()
    model.train(text[:30].astype(str).tolist(), total_examples=30, epochs=1)
    assert 0 < np.linalg.norm(model.wv.vectors - before) < 0.25 * np.linalg.norm(before)


def test_an_update_from_counts_equals_one_from_text():
    text = zipf_sentences(60, 900, seed=1)
    from_text, from_counts = (GloVe(SENTENCES, vector_size=8, min_count=1, epochs=1) for _ in range(2))
    from_text.train(text, total_examples=len(text), epochs=1)
    from_counts.train(cooccurrence=from_counts.count(text), epochs=1)
    assert_same_model(from_text, from_counts)
