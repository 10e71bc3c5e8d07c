"""Copying a state into slabs, and back."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gensim_glove._base.arrays import Floats
from gensim_glove._base.threads import one_blas_thread
from gensim_glove._settings import Settings
from gensim_glove._training.plan import Plan
from gensim_glove._training.row_statistics import RowStatistics
from gensim_glove._training.slabs import ANCHOR, BIAS, BIAS_SUM, RATE, ROW_SUM, Map, Slab, allocate_slabs, padded
from gensim_glove._training.state import CONTEXT, WORD, Parameters, State, is_as_drawn

# A word's anchor has its nominal strength at 270 uses. It is ten times as strong with none, and fades with many.
_ANCHOR_USES, _FEW_USES = 300, 30


class _Place(NamedTuple):
    """Some rows of a slab, and what they stand for. Rows that stand for both sides hold their mean."""

    parameters: Parameters
    sides: tuple[int, ...]
    words: Any  # A slice or an array of indices.
    slab: int
    rows: slice


@dataclass(frozen=True)
class Packing:
    plan: Plan
    settings: Settings
    rates: Floats | None  # The plan's, times the user's locks.
    frequencies: NDArray[Any] | None = None  # Of each word, in all the text behind the vocabulary.

    def pack(
        self, state: State, statistics: RowStatistics | None, each: Map, start: Sequence[Floats] = ()
    ) -> list[Slab]:
        """`start` is added to the vectors of each slab's words, unless they were given."""
        width, is_anchored = padded(self.settings.vector_size), state.is_anchored(self.settings)
        widths = [
            width * (1 + self.settings.is_per_coordinate),
            4,
            2 if self.rates is not None or is_anchored else None,
            width if is_anchored else None,
        ]
        slabs = allocate_slabs(self.plan.shape, widths)
        with one_blas_thread():
            list(each(lambda stripe: self._pack_stripe(state, stripe, slabs), range(self.plan.shape.n_stripes)))
        list(each(_add_start, slabs, start))
        if statistics is None:
            return slabs
        for slab, biases in zip(slabs, statistics.start_biases):
            np.copyto(slab.scalars[:, BIAS], biases, where=(slab.scalars[:, BIAS_SUM] == 0) & ~np.isnan(biases))
        return [
            slab._replace(draws=a, shares=b) for slab, a, b in zip(slabs, statistics.draws, statistics.centre_shares)
        ]

    def unpack(self, slabs: Sequence[Slab], state: State, each: Map) -> None:
        """Overwrite the state's arrays. Doing so twice does no harm."""

        def unpack_stripe(stripe: int) -> None:
            vectors = {}
            for place in self._places(state, stripe):
                parts = self._parts(slabs[place.slab], place.rows)
                for side in place.sides:
                    for whole, part in zip(vars(place.parameters).values(), parts):
                        whole[side, place.words] = part
                    if place.parameters is state.parameters:
                        vectors[side], words = parts[0], place.words
            if self._is_whitened(state):
                vectors[WORD], vectors[CONTEXT] = state.parameters.vectors[:, words] = state.sides_of(vectors[WORD])
            visible = state.shown(vectors[WORD], vectors[CONTEXT])
            visible[:, self._idle] = state.visible[words, self._idle]
            # With these coordinates on one side, the product of the sides is the window's prediction.
            order = slice(self.plan.order_size)
            state.parameters.vectors[WORD, words, order] = visible[:, order] / state.scale
            state.parameters.vectors[CONTEXT, words, order] = 0
            if self.rates is not None:
                np.copyto(visible, state.visible[words], where=self.rates[words, None] == 0)
            state.visible[words] = visible

        with one_blas_thread():
            list(each(unpack_stripe, range(self.plan.shape.n_stripes)))

    def _is_whitened(self, state: State) -> bool:
        return bool(self.plan.shape.is_tied and state.whitening.size)

    def _anchor_strengths(self, words: Any) -> Any:
        if self.frequencies is None or self.settings.is_per_coordinate:
            return self.settings.anchor
        return self.settings.anchor * _ANCHOR_USES / (_FEW_USES + self.frequencies[words])

    def _pack_stripe(self, state: State, stripe: int, slabs: list[Slab]) -> None:
        size, edits = self.settings.vector_size, None
        for place in self._places(state, stripe):
            slab, words, rows = slabs[place.slab], place.words, place.rows
            for whole, part in zip(vars(place.parameters).values(), self._parts(slab, rows)):
                first, last = whole[place.sides[0], words], whole[place.sides[-1], words]
                part[...] = first if len(place.sides) == 1 else (first + last) / 2
            if slab.controls is not None:
                slab.controls[rows, RATE] = 1
            if place.parameters is not state.parameters:
                continue
            edits = _finite(state.edits(words)) if edits is None else edits
            slab.rows[rows, :size] += edits
            if self._is_whitened(state):
                slab.rows[rows, :size] = slab.rows[rows, :size] @ state.whitening[1]
            if slab.controls is not None and self.rates is not None:
                slab.controls[rows, RATE] = self.rates[words]
            if slab.controls is not None and slab.anchors is not None:
                slab.controls[rows, ANCHOR] = self._anchor_strengths(words) * state.anchors[words].any(axis=1)
                slab.anchors[rows, :size] = state.anchors[words] / (2 * state.scale)
                slab.anchors[rows, self._idle] = 0
            slab.rows[rows, self._idle] = 0

    @property
    def _idle(self) -> slice:
        """Without neighbours the order coordinates would only decay, so they sit the run out."""
        return slice(0 if self.plan.shape.n_neighbours else self.plan.order_size)

    def _places(self, state: State, stripe: int) -> Iterator[_Place]:
        shape = self.plan.shape

        def place(parameters: Parameters, sides: tuple[int, ...], n_words: int, slab: int, first_row: int) -> _Place:
            members = slice(stripe, n_words, shape.n_stripes)
            rows = slice(first_row, first_row + len(range(n_words)[members]))
            return _Place(
                parameters, sides, members if self.plan.words is None else self.plan.words[members], slab, rows
            )

        if not shape.is_tied:
            for side in WORD, CONTEXT:
                yield place(state.parameters, (side,), shape.n_words, side * shape.n_stripes + stripe, 0)
            return
        yield place(state.parameters, (WORD, CONTEXT), shape.n_words, stripe, 0)
        for side in range(2):
            first_row = shape.word_height + side * shape.neighbour_height
            yield place(state.neighbours, (side,), shape.n_neighbours, stripe, first_row)

    def _parts(self, slab: Slab, rows: slice) -> list[Floats]:
        """Views of what is trained, in the order of the fields of `Parameters`."""
        size, width = self.settings.vector_size, padded(self.settings.vector_size)
        values, scalars = slab.rows[rows], slab.scalars[rows]
        sums = values[:, width : width + size] if values.shape[1] > width else scalars[:, ROW_SUM, None]
        return [values[:, :size], sums, scalars[:, BIAS], scalars[:, BIAS_SUM]]


def _add_start(slab: Slab, vectors: Floats) -> None:
    rows = slab.rows[: len(vectors), : vectors.shape[1]]
    rates = 1 if slab.controls is None else slab.controls[: len(vectors), RATE].clip(max=1)
    rows += vectors * (rates * is_as_drawn(rows))[:, None]


def _finite(edits: Floats) -> Floats:
    if not np.isfinite(edits).all():
        raise ValueError("model.wv holds NaN or infinite values. Replace them before training.")
    return edits
