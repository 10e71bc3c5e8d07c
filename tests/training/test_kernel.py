"""Every variant of the kernel that this CPU can run, against Stanford's run and NumPy in float64."""

import logging
from dataclasses import replace

import numpy as np
import pytest
from support import GOLDEN, RECORD, assert_same_model, learns_little, zipf_sentences

from gensim_glove import GloVe
from gensim_glove._counting import BATCH, CELL
from gensim_glove._counts.shape import Shape
from gensim_glove._counts.stripes import Blocks, Rows
from gensim_glove._kernel import Epoch, variants
from gensim_glove._settings import Settings
from gensim_glove._training.objective import Objective
from gensim_glove._training.packing import Packing
from gensim_glove._training.plan import Plan
from gensim_glove._training.schedule import list_tasks
from gensim_glove._training.state import Parameters, State

GOLDEN_COSTS = [0.068782, 0.055742, 0.050271, 0.048798, 0.047893, 0.047207, 0.046649, 0.046178, 0.045766, 0.045397]
SIZES = [1, 3, 8, 17, 50, 100, 129]

pytestmark = pytest.mark.parametrize("variant", variants())


def make_cells(rows, columns, counts):
    cells = np.empty(len(rows), CELL)
    cells["row"], cells["column"], cells["count"] = rows, columns, counts
    return cells


def make_parameters(parameters, settings):
    weights = Parameters.initial(parameters.shape[1], settings, np.random.default_rng(0))
    weights.vectors[...], weights.biases[...] = parameters[..., :-1], parameters[..., -1]
    return weights


def fit_block(variant, settings, weights, shape, block, epochs, n_drawn=0, **changes):
    """Train the weights on one block. Return the mean loss of each epoch, and the parameters."""
    state = replace(State.empty(settings), parameters=weights, visible=weights.vectors.sum(axis=0))
    packing, losses = Packing(Plan(shape), settings, None), []
    first_sixteen = np.tile(np.arange(16, dtype=np.uint16), (2, len(weights), 1))
    slabs = [slab._replace(draws=first_sixteen) for slab in packing.pack(state, None, map)]
    for seed in range(epochs):
        tasks = list_tasks(shape, [seed])
        tasks["n_drawn"] = n_drawn
        (epoch := Epoch(slabs, [block], tasks, variant, *Objective.of(settings, Plan(shape)).changed(**changes))).work()
        losses.append(epoch.totals[0, 1] / max(block.n_cells, 1))
    packing.unpack(slabs, state, map)
    return losses, np.dstack([weights.vectors, weights.biases])


def fit(variant, settings, weights, cells, epochs):
    block = Blocks(cells, np.array([0, len(cells)]), len(cells))
    return fit_block(variant, settings, weights, Shape(len(weights), 1), block, epochs)


def fit_batches(variant, settings, weights, cells, epochs, n_drawn=0, is_tied=False, **changes):
    shape, cells = Shape(len(weights), 1, True, is_tied), np.sort(cells, order="row")
    starts = np.searchsorted(cells["row"], np.arange(len(weights) + 1))
    block = shape.blocks_of(0, Rows(starts, cells["column"].astype(np.int32), cells["count"].astype(float)))
    return fit_block(variant, settings, weights, shape, block, epochs, n_drawn, **changes)


def fit_golden(variant, alpha, epochs=10):
    settings, records = (
        Settings.of(GloVe.paper(vector_size=8, x_max=10, alpha=alpha)),
        np.fromfile(GOLDEN / "cooccurrence.shuf.bin", RECORD),
    )
    weights = make_parameters(np.fromfile(GOLDEN / "vectors.000.bin").reshape(2, 67, 9), settings)
    return *fit(
        variant, settings, weights, make_cells(records["i"] - 1, records["j"] - 1, records["x"]), epochs
    ), weights


def test_the_golden_run(variant):
    losses, parameters, weights = fit_golden(variant, 0.05)
    np.testing.assert_allclose(losses, GOLDEN_COSTS, atol=1e-5)
    np.testing.assert_allclose(parameters.ravel(), np.fromfile(GOLDEN / "vectors.bin"), atol=5e-4)
    sums = np.dstack([weights.vector_sums, weights.bias_sums])
    np.testing.assert_allclose(sums.ravel(), np.fromfile(GOLDEN / "gradsq.bin") - 1, rtol=5e-3)


def test_late_divergence_as_in_stanfords_run(variant):
    losses = fit_golden(variant, 1, epochs=4)[0]
    np.testing.assert_allclose(losses[:3], [0.069, 0.052, 0.041], atol=2e-3)
    assert losses[3] > 1e3
    assert fit_golden(variant, 0.5)[0][-1] < GOLDEN_COSTS[-1]


def weight_of(count, settings):
    return settings.weighting(count) if settings.weighting else min(count / settings.x_max, 1) ** settings.exponent


def coordinate_oracle(parameters, cells, settings, epochs):
    values, sums, losses = parameters.copy(), np.ones_like(parameters), np.zeros(epochs)
    for epoch in range(epochs):
        for row, column, count in cells.tolist():
            pair = values[[0, 1], [row, column]]
            vectors, weight = pair[:, :-1], weight_of(count, settings)
            error = vectors[0] @ vectors[1] + pair[:, -1].sum() - np.log(count)
            gradients = weight * (error * vectors[::-1] + settings.weight_decay * vectors)
            steps = np.c_[
                settings.alpha * gradients.clip(-settings.grad_clip, settings.grad_clip), [weight * error] * 2
            ]
            values[[0, 1], [row, column]] -= steps / np.sqrt(sums[[0, 1], [row, column]])
            sums[[0, 1], [row, column]] += steps**2
            losses[epoch] += weight * error**2 / 2 / len(cells)
    return losses, values


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize(
    "extras", [{}, {"weight_decay": 0.1, "exponent": 0.4}, {"grad_clip": 0.05, "weighting": lambda x: np.tanh(x / 9)}]
)
def test_coordinate_update(variant, size, extras):
    random, settings = np.random.default_rng(size), Settings.of(GloVe.paper(vector_size=size, x_max=10, **extras))
    start = random.normal(0, 0.2, (2, 25, size + 1))
    cells = make_cells(*random.integers(25, size=(2, 601)), random.lognormal(1, 1.5, 601))
    losses, parameters = fit(variant, settings, make_parameters(start, settings), cells, 2)
    expected_losses, expected = coordinate_oracle(start, cells, settings, 2)
    np.testing.assert_allclose(losses, expected_losses, rtol=1e-3)
    np.testing.assert_allclose(parameters, expected, atol=2e-3)


def row_oracle(parameters, cells, settings, epochs, first_neighbour=np.inf, order_size=0, neighbour_weight=1):
    """docs/method.md's update, for a block in which a word has at most four cells."""
    (w, c), (b, d) = parameters[..., :-1].copy(), parameters[..., -1].copy()
    numbers, losses = Objective.of(settings, Plan(Shape(1, 1, True))).numbers, np.zeros(epochs)
    rate, bias_rate = numbers["rate"], numbers["bias_rate"]
    (w_sums, c_sums), (b_sums, d_sums) = np.full((2, len(b)), numbers["sum_start"]), np.ones((2, len(b)))
    for epoch in range(epochs):
        for i in np.unique(cells["row"]):
            js, counts = (cells[cells["row"] == i][name] for name in ("column", "count"))
            is_neighbour = i >= first_neighbour
            weights = np.array([weight_of(count, settings) for count in counts]) * neighbour_weight**is_neighbour
            used = (mask := is_neighbour | (np.arange(settings.vector_size) >= order_size)) * w[i]
            errors = c[js] @ used + b[i] + d[js] - np.log(counts)
            gradients, w_norm2, c_norms2 = weights * errors, used @ used, (c[js] ** 2).sum(axis=1)
            w_sums[i] += gradients**2 @ c_norms2 / settings.vector_size
            c_sums[js] += gradients**2 * w_norm2 / settings.vector_size
            b_sums[i] += gradients @ gradients
            d_sums[js] += gradients**2
            w_step = (w_sums[i] / rate**2 + (numbers["damping"] * weights @ c_norms2) ** 2) ** -0.5
            c_steps = (c_sums[js] / rate**2 + (numbers["damping"] * weights * w_norm2) ** 2) ** -0.5
            w_gradient = mask * (gradients @ c[js]) + settings.weight_decay * weights.sum() * w[i]
            c[js] -= c_steps[:, None] * (np.outer(gradients, used) + settings.weight_decay * weights[:, None] * c[js])
            w[i] -= w_step * w_gradient
            b[i] -= bias_rate * gradients.sum() / np.sqrt(b_sums[i])
            d[js] -= bias_rate * gradients / np.sqrt(d_sums[js])
            losses[epoch] += gradients @ errors / 2 / len(cells) * (not is_neighbour)
    return losses, np.dstack([np.stack([w, c]), np.stack([b, d])])


def fans(size):
    """Settings, a start, and cells in which words have up to four contexts, and no context has two words."""
    random, rows = np.random.default_rng(size), np.repeat(np.arange(150), np.random.default_rng(0).integers(1, 5, 150))
    counts = np.ldexp(random.integers(1, 256, len(rows)), random.integers(-9, 0, len(rows)))  # Exact in a batch.
    return (
        Settings.of(GloVe(vector_size=size, zero_pairs=0, weight_decay=0.05)),
        random.normal(0, 0.2, (2, len(rows), size + 1)),
        make_cells(rows, random.permutation(len(rows)), counts),
    )


def assert_as_row_oracle(losses, parameters, start, cells, settings, **order):
    expected_losses, expected = row_oracle(start, cells, settings, len(losses), **order)
    np.testing.assert_allclose(losses, expected_losses, rtol=2e-3)
    np.testing.assert_allclose(parameters, expected, atol=2e-3)


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("order", [{}, {"first_neighbour": 90, "order_size": 3, "neighbour_weight": 0.4}])
def test_a_batch_is_the_row_update_with_the_sides_swapped(variant, size, order):
    settings, start, cells = fans(size)
    swapped = make_cells(cells["column"], cells["row"], cells["count"])
    losses, parameters = fit_batches(variant, settings, make_parameters(start[::-1], settings), swapped, 4, **order)
    assert_as_row_oracle(losses, parameters[::-1], start, cells, settings, **order)


def tile_oracle(parameters, settings, epochs, first_neighbour=16, order_size=0):
    """docs/method.md's update for all pairs of sixteen words and sixteen contexts."""
    numbers, weight = Objective.of(settings, Plan(Shape(1, 1, True))).numbers, settings.zero_weight
    vectors, biases = parameters[..., :-1].copy(), parameters[..., -1].copy()
    sums, bias_sums = np.full((2, 16), numbers["sum_start"]), np.ones((2, 16))
    masks = np.ones((16, settings.vector_size))
    masks[:first_neighbour, :order_size] = 0
    for _ in range(epochs):
        errors = vectors[0] @ (masks * vectors[1]).T + biases[0, :, None] + biases[1] - np.log(settings.zero_count)
        gradients = weight * np.stack([errors, errors.T])
        squares, other_norm2 = (gradients**2).sum(axis=2), (vectors[::-1] ** 2).sum(axis=2).mean(axis=1, keepdims=True)
        sums += squares * other_norm2 / settings.vector_size
        bias_sums += squares
        steps = (sums / numbers["rate"] ** 2 + (numbers["damping"] * 4 * weight * other_norm2) ** 2) ** -0.5
        pulls = np.stack([gradients[0] @ (masks * vectors[1]), masks * (gradients[1] @ vectors[0])])
        vectors -= steps[..., None] * (pulls + 16 * weight * settings.weight_decay * vectors)
        biases -= numbers["bias_rate"] * gradients.sum(axis=2) / np.sqrt(bias_sums)
    return np.dstack([vectors, biases])


@pytest.mark.parametrize("size", [*SIZES, 64, 300])
@pytest.mark.parametrize("order", [{}, {"first_neighbour": 9, "order_size": 4}])
def test_a_tile_of_drawn_pairs(variant, size, order):
    settings = Settings.of(GloVe(vector_size=size, weight_decay=0.05))
    start = np.random.default_rng(size).normal(0, 0.2, (2, 16, size + 1))
    no_cells = make_cells([], [], [])
    parameters = fit_batches(variant, settings, make_parameters(start, settings), no_cells, 3, 256, **order)[1]
    np.testing.assert_allclose(parameters, tile_oracle(start, settings, 3, **order), atol=2e-3)


def test_a_window_leaves_the_order_coordinates_alone_even_on_the_diagonal(variant):
    settings, random = Settings.of(GloVe(vector_size=20, weight_decay=0)), np.random.default_rng(0)
    start = np.tile(random.normal(0, 0.2, (16, 21)), (2, 1, 1))
    cells = make_cells(*np.tril_indices(16), random.lognormal(1, 1, 136))
    weights = make_parameters(start, settings)
    moved = fit_batches(variant, settings, weights, cells, 3, 256, is_tied=True, order_size=4)[1] - start
    assert abs(moved[..., :4]).max() < 1e-7 < 0.01 < abs(moved[..., 4:]).mean()


def test_tied_vectors_recover_a_matrix_of_low_rank(variant):
    settings, random = Settings.of(GloVe(vector_size=5, weight_decay=0, x_max=0.01)), np.random.default_rng(0)
    vectors, biases = random.normal(0, 0.6, (40, 3)), random.normal(0, 1, 40)
    logs = vectors @ vectors.T + biases + biases[:, None]
    cells = make_cells(*np.indices(logs.shape).reshape(2, -1), np.exp(logs).ravel())
    w, c = fit_batches(variant, settings, Parameters.initial(40, settings, random), cells, 1500, is_tied=True)[1]
    np.testing.assert_array_equal(w, c)
    np.testing.assert_allclose(w[:, :-1] @ w[:, :-1].T + w[:, -1:] + w[:, -1], logs, atol=0.05)


def test_zero_pairs_are_the_unseen_ones(variant):
    settings = Settings(vector_size=10, adagrad="coordinate", alpha=0.05, weight_decay=0, zero_weight=1)
    is_seen = np.kron(np.eye(3, dtype=bool), np.ones((10, 10), bool))
    cells = make_cells(*np.nonzero(is_seen), 20)
    for zero_pairs, unseen_count in (2, settings.zero_count), (0, 20):
        settings = replace(settings, zero_pairs=zero_pairs)
        w, c = fit(variant, settings, Parameters.initial(30, settings, np.random.default_rng(0)), cells, 300)[1]
        predicted = w[:, :-1] @ c[:, :-1].T + w[:, -1:] + c[:, -1]
        np.testing.assert_allclose(predicted[is_seen], np.log(20), atol=0.1)
        assert predicted[~is_seen].mean() == pytest.approx(np.log(unseen_count), abs=0.1 if zero_pairs else 2)


def test_no_bad_index_is_followed(variant):
    settings, paper = Settings(vector_size=4), Settings(vector_size=4, adagrad="coordinate")
    with pytest.raises(ValueError, match="outside its block"):
        fit(variant, paper, Parameters.initial(5, paper, np.random.default_rng(0)), make_cells([0], [5], 1), 1)
    for field in "words", "contexts":
        batches, weights = np.zeros(1, BATCH), Parameters.initial(16, settings, np.random.default_rng(0))
        batches[field][0, -1] = 16
        with pytest.raises(ValueError, match="outside its block"):
            fit_block(variant, settings, weights, Shape(16, 1, True), Blocks(batches, np.array([0, 1]), 1), 1)


@pytest.mark.parametrize("make", [GloVe, GloVe.paper])
@learns_little
def test_a_forced_variant_gives_the_same_vectors_for_any_workers(variant, make, monkeypatch, caplog):
    sentences, arguments = zipf_sentences(2500, 40_000), {"vector_size": 20, "epochs": 2, "min_count": 1}
    fastest = make(sentences, **arguments)
    monkeypatch.setenv("GENSIM_GLOVE_KERNEL", variant)
    with caplog.at_level(logging.DEBUG, "gensim_glove"):
        one, *others = (make(sentences, workers=workers, **arguments) for workers in (1, 2, 5))
    assert f"16 stripes with the {variant} kernel" in caplog.text
    for other in others:
        assert_same_model(one, other)
    assert one.loss_history == pytest.approx(fastest.loss_history, rel=1e-2)
