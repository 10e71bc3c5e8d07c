"""Starting the words that training has never seen from their contexts, among words that already have vectors."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gensim_glove._base.context_map import ContextMap, MeanContexts
from gensim_glove._base.keyed import unit_rows
from gensim_glove._counts.grid import Grid
from gensim_glove._counts.triples import Triples
from gensim_glove._recipes import RECIPES, Newcomers
from gensim_glove._training.state import CONTEXT, WORD, Floats, State

Indices = NDArray[np.intp]

_WINDOW = 0  # The other kinds of context are the left and the right neighbour.
_ROWS_AT_ONCE = 1 << 14


def start_from_contexts(state: State, grid: Grid, recipe: int, locks: Floats | None) -> State:
    """Words that the user has edited or locked are left alone, as are those that stand near no known word.

    A few uses place a word better through the map than through training, which would soon forget the start. So the
    word also gets an AdaGrad sum, as if it had been trained. Both shrink fast with the share of known contexts: text
    that is largely new says more about its words than the old vectors do.
    """
    constants, parameters = RECIPES[recipe].newcomers, state.parameters
    is_known = np.asarray(parameters.bias_sums.any(axis=0))
    if state.anchors.size:
        is_known |= state.anchors.any(axis=1)
    words = np.arange(len(parameters)) if grid.words is None else grid.words
    known, new = words[is_known[words]], words[~is_known[words]]
    if constants is None or not grid.shape.is_batched or not len(known):
        return state
    is_free = (state.visible[new] == parameters.vectors[WORD, new] + parameters.vectors[CONTEXT, new]).all(axis=1)
    new = new[is_free if locks is None else is_free & (locks[new] > 0)]
    if not len(new) or not np.isfinite(state.visible[known]).all():  # Packing explains the latter.
        return state

    examples = known[:: -(-len(known) // constants.max_examples)]
    kinds, totals = _gather(grid, words, np.concatenate([new, examples]), is_known, state.visible)
    if not kinds[_WINDOW].n_cells[len(new) :].any():
        return state
    known_shares = kinds[_WINDOW].weights[: len(new)] / np.where(totals[new] > 0, totals[new], 1)
    trust = (known_shares * totals[known].sum() / totals.sum())[:, None] ** constants.trust_exponent

    vectors, vector_sums, visible = parameters.vectors.copy(), parameters.vector_sums.copy(), state.visible.copy()
    # The random start stays in, to tell apart words that have the same contexts.
    vectors[:, new] += trust * _induce(kinds, state.visible[examples], constants) / 2
    vector_sums[:, new] = constants.row_sum * trust**3
    visible[new] = vectors[WORD, new] + vectors[CONTEXT, new]
    return replace(state, parameters=replace(parameters, vectors=vectors, vector_sums=vector_sums), visible=visible)


def _gather(
    grid: Grid, words: Indices, wanted: Indices, is_known: NDArray[np.bool_], vectors: Floats
) -> tuple[list[MeanContexts], NDArray[np.float64]]:
    """Each kind of known context of the wanted words, and for all words the total count of their windows."""
    row_of, totals = np.full(len(vectors), -1), np.zeros(len(vectors))
    row_of[wanted] = np.arange(len(wanted))
    row_of, context_of = row_of[words], np.where(is_known[words], words, -1)
    kinds = [MeanContexts(len(wanted), vectors) for _ in range(3 if grid.shape.n_neighbours else 1)]
    for kind, (rows, contexts, counts) in _cells(grid):
        kinds[kind].add(row_of[rows], context_of[contexts], counts)
        if kind == _WINDOW:
            totals[words] += np.bincount(rows, counts, len(words))
    return kinds, totals


def _induce(kinds: list[MeanContexts], examples: Floats, constants: Newcomers) -> Floats:
    """Vectors of a usual length for the first rows, by the map that takes the last rows to `examples`."""
    n_new = len(kinds[_WINDOW].means) - len(examples)
    centres = [kind.weights @ kind.means / (kind.weights.sum() or 1) for kind in kinds]

    def features(rows: Any) -> NDArray[np.float64]:
        parts = zip(kinds, centres, constants.half_trusted, constants.scales)
        return np.hstack(
            [
                (kind.means[rows] - centre) * (scale * kind.n_cells[rows] / (kind.n_cells[rows] + half))[:, None]
                for kind, centre, half, scale in parts
            ]
        )

    weights = np.minimum(kinds[_WINDOW].n_cells[n_new:], constants.full_example)
    mapping = ContextMap.fit(features(slice(n_new, None)), unit_rows(examples), weights)
    chunks = np.array_split(np.arange(n_new), -(-n_new // _ROWS_AT_ONCE))
    length = np.float32(np.average(np.linalg.norm(examples, axis=1), weights=weights))
    return length * np.vstack([unit_rows(mapping.apply(features(rows))) for rows in chunks])


def _cells(grid: Grid) -> Iterator[tuple[int, Triples]]:
    """Unpack the batches of batches.h, without the diagonal. A window's cell is given in both directions."""
    shape = grid.shape
    first_rows = np.array([0, shape.word_height, shape.word_height + shape.neighbour_height])
    for number, stripe in enumerate(grid.stripes):
        blocks = stripe.load()
        counts = (blocks.cells["counts"].astype(np.uint32) << 15).view(np.float32).ravel()
        words = blocks.cells["words"].astype(np.intp).ravel() * shape.n_stripes + number
        rows = blocks.cells["contexts"].astype(np.intp).ravel()
        kinds = np.searchsorted(first_rows[1:], rows, "right")
        stripes = np.arange(shape.n_stripes).repeat(4 * np.diff(blocks.starts))
        contexts = ((rows - first_rows[kinds]) * shape.n_stripes + stripes).repeat(4)
        kinds = np.where((counts > 0) & (words != contexts), kinds.repeat(4), -1)
        for kind in range(3 if shape.n_neighbours else 1):
            at = np.flatnonzero(kinds == kind)
            yield kind, (words[at], contexts[at], counts[at])
            if kind == _WINDOW:
                yield kind, (contexts[at], words[at], counts[at])
