"""Starting the words that training has never seen from their contexts, among words that already have vectors."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gensim_glove._base.arrays import Floats, unit_rows
from gensim_glove._base.threads import one_blas_thread
from gensim_glove._counts.stripes import Triples
from gensim_glove._training.plan import Grid
from gensim_glove._training.state import State
from gensim_glove._vectors.context_map import ContextMap, MeanContexts

Indices = NDArray[np.intp]

_WINDOW = 0  # The other kinds of context are the left and the right neighbour.
_HALF_TRUSTED = 20, 3, 3  # With so many distinct contexts of a kind, their mean is halved.
_SCALES = 1.0, 0.4, 0.4  # Of those three means.
_MAX_EXAMPLES = 8192  # Known words from which the map is learnt.
_FULL_EXAMPLE = 150  # With so many distinct contexts, one of them has its full weight.
_TRUST_EXPONENT = 3  # Trust is this power of the share of known contexts: the word's, times the text's.
_ROW_SUM = 100.0  # AdaGrad's sum starts at this, times the cube of the trust.
_ROWS_AT_ONCE = 1 << 14


def start_from_contexts(state: State, grid: Grid, locks: Floats | None) -> State:
    """Words that the user has edited or locked are left alone, as are those that stand near no known word.

    A few uses place a word better through the map than through training, which would soon forget the start. So the
    word also gets an AdaGrad sum, as if it had been trained. Both shrink fast with the share of known contexts: text
    that is largely new says more about its words than the old vectors do.
    """
    parameters, words = state.parameters, grid.plan.indices
    is_known = parameters.is_trained
    if state.anchors.size:
        is_known |= state.anchors.any(axis=1)
    known, new = words[is_known[words]], words[~is_known[words]]
    if not grid.plan.shape.is_batched or not len(known):
        return state
    is_free = ~state.edits(new).any(axis=1)
    new = new[is_free if locks is None else is_free & (locks[new] > 0)]
    if not len(new) or not np.isfinite(state.visible[known]).all():  # Packing explains the latter.
        return state

    examples = known[:: -(-len(known) // _MAX_EXAMPLES)]
    kinds, totals = _gather(grid, words, np.concatenate([new, examples]), is_known, state.visible)
    if not kinds[_WINDOW].n_cells[len(new) :].any():
        return state
    known_shares = kinds[_WINDOW].weights[: len(new)] / np.where(totals[new] > 0, totals[new], 1)
    trust = (known_shares * totals[known].sum() / totals.sum())[:, None] ** _TRUST_EXPONENT

    vectors, vector_sums, visible = parameters.vectors.copy(), parameters.vector_sums.copy(), state.visible.copy()
    # The random start stays in, to tell apart words that have the same contexts.
    with one_blas_thread():
        vectors[:, new] += trust * _induce(kinds, state.visible[examples]) / (2 * state.scale)
    vector_sums[:, new] = _ROW_SUM * trust**3
    visible[new] = state.shown(*vectors[:, new])
    return replace(state, parameters=replace(parameters, vectors=vectors, vector_sums=vector_sums), visible=visible)


def _gather(
    grid: Grid, words: Indices, wanted: Indices, is_known: NDArray[np.bool_], vectors: Floats
) -> tuple[list[MeanContexts], NDArray[np.float64]]:
    """Each kind of known context of the wanted words, and for all words the total count of their windows."""
    row_of, totals = np.full(len(vectors), -1), np.zeros(len(vectors))
    row_of[wanted] = np.arange(len(wanted))
    row_of, context_of = row_of[words], np.where(is_known[words], words, -1)
    kinds = [MeanContexts(len(wanted), vectors) for _ in range(3 if grid.plan.shape.n_neighbours else 1)]
    for kind, (rows, contexts, counts) in _cells(grid):
        kinds[kind].add(row_of[rows], context_of[contexts], counts)
        if kind == _WINDOW:
            totals[words] += np.bincount(rows, counts, len(words))
    return kinds, totals


def _induce(kinds: list[MeanContexts], examples: Floats) -> Floats:
    """Vectors of a usual length for the first rows, by the map that takes the last rows to `examples`."""
    n_new = len(kinds[_WINDOW].means) - len(examples)
    centres = [kind.weights @ kind.means / (kind.weights.sum() or 1) for kind in kinds]

    def features(rows: Any) -> NDArray[np.float64]:
        parts = zip(kinds, centres, _HALF_TRUSTED, _SCALES)
        return np.hstack(
            [
                (kind.means[rows] - centre) * (scale * kind.n_cells[rows] / (kind.n_cells[rows] + half))[:, None]
                for kind, centre, half, scale in parts
            ]
        )

    weights = np.minimum(kinds[_WINDOW].n_cells[n_new:], _FULL_EXAMPLE)
    mapping = ContextMap.fit(features(slice(n_new, None)), unit_rows(examples), weights)
    chunks = np.array_split(np.arange(n_new), -(-n_new // _ROWS_AT_ONCE))
    length = np.float32(np.average(np.linalg.norm(examples, axis=1), weights=weights))
    return length * np.vstack([unit_rows(mapping.apply(features(rows))) for rows in chunks])


def _cells(grid: Grid) -> Iterator[tuple[int, Triples]]:
    """By kind, without the diagonal. A window's cell is given in both directions."""
    shape = grid.plan.shape
    for number, stripe in enumerate(grid.stripes):
        words, columns, counts = shape.cells_in(number, stripe.load())
        neighbours, sides = np.divmod(columns - shape.n_words, 2)
        contexts, kinds = np.where(neighbours < 0, [columns, 0 * sides], [neighbours, 1 + sides])
        for kind in range(3 if shape.n_neighbours else 1):
            at = np.flatnonzero((kinds == kind) & (words != contexts))
            yield kind, (words[at], contexts[at], counts[at])
            if kind == _WINDOW:
                yield kind, (contexts[at], words[at], counts[at])
