"""The copy of the parameters that the kernel works on."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from gensim_glove._kernel import ROW_PADDING
from gensim_glove._settings import GloVeSettings
from gensim_glove._training.state import CONTEXT, WORD, Floats, State

Map = Callable[..., Iterable[Any]]  # `map`, or that of a thread pool

_BIAS, _BIAS_SUM, _ROW_SUM = range(3)  # As in glove_scalars.
_RATE, _ANCHOR = range(2)  # As in glove_controls.
_CACHE_LINE = 64


class Slab(NamedTuple):
    """The parameters of one stripe, as in glove_slab. Each array has a row for each of them."""

    rows: Floats
    scalars: Floats
    controls: Floats | None
    anchors: Floats | None


@dataclass(frozen=True)
class Layout:
    """Where the words of a state lie in the slabs."""

    n_stripes: int
    settings: GloVeSettings
    locks: Floats | None

    def pack(self, state: State, each: Map) -> list[Slab]:
        size, width, n_stripes = self.settings.vector_size, _padded(self.settings.vector_size), self.n_stripes
        is_anchored = bool(self.settings.anchor and state.anchors.size)
        widths = [
            width * (1 + (self.settings.adagrad == "coordinate")),
            4,
            2 if is_anchored or self.locks is not None else None,
            width if is_anchored else None,
        ]
        slabs = _allocate(2 * n_stripes, -(-len(state.parameters) // n_stripes), widths)

        def pack_stripe(stripe: int) -> None:
            words = slice(stripe, None, n_stripes)
            vectors = state.parameters.vectors[:, words]
            edits = (state.visible[words] - (vectors[WORD] + vectors[CONTEXT])) / 2
            if not np.isfinite(edits).all():
                raise ValueError("model.wv holds NaN or infinite values. Replace them before training.")
            for side, slab in enumerate(slabs[stripe::n_stripes]):
                for whole, part in zip(vars(state.parameters).values(), self._parts(slab, len(edits))):
                    part[...] = whole[side, words]
                slab.rows[: len(edits), :size] += edits
                if slab.controls is not None:
                    slab.controls[: len(edits), _RATE] = 1 if self.locks is None else self.locks[words]
                if slab.controls is not None and slab.anchors is not None:
                    slab.controls[: len(edits), _ANCHOR] = self.settings.anchor * state.anchors[words].any(axis=1)
                    slab.anchors[: len(edits), :size] = state.anchors[words] / 2

        list(each(pack_stripe, range(n_stripes)))
        return slabs

    def unpack(self, slabs: Sequence[Slab], state: State, each: Map) -> None:
        """Overwrite the state's arrays. Doing so twice does no harm."""

        def unpack_stripe(stripe: int) -> None:
            words = slice(stripe, None, self.n_stripes)
            sides = [self._parts(slab, len(state.visible[words])) for slab in slabs[stripe :: self.n_stripes]]
            for side, parts in enumerate(sides):
                for whole, part in zip(vars(state.parameters).values(), parts):
                    whole[side, words] = part
            is_free = True if self.locks is None else self.locks[words, None] != 0
            np.add(sides[WORD][0], sides[CONTEXT][0], out=state.visible[words], where=is_free)

        list(each(unpack_stripe, range(self.n_stripes)))

    def _parts(self, slab: Slab, n_rows: int) -> list[Floats]:
        """Views of what is trained, in the order of the fields of `Parameters`."""
        size, width = self.settings.vector_size, _padded(self.settings.vector_size)
        rows, scalars = slab.rows[:n_rows], slab.scalars[:n_rows]
        sums = rows[:, width : width + size] if rows.shape[1] > width else scalars[:, _ROW_SUM, None]
        return [rows[:, :size], sums, scalars[:, _BIAS], scalars[:, _BIAS_SUM]]


def copy_slabs(slabs: Sequence[Slab], each: Map = map) -> list[Slab]:
    """The copies are writable and aligned, as slabs that have crossed a network need not be."""
    widths = [None if array is None else array.shape[1] for array in slabs[0]]
    copies = _allocate(len(slabs), len(slabs[0].rows), widths)

    def copy_slab(copy: Slab, slab: Slab) -> None:
        for target, source in zip(copy, slab):
            if target is not None:
                target[...] = source

    list(each(copy_slab, copies, slabs))
    return copies


def largest_norm2(slabs: Sequence[Slab], size: int, each: Map) -> float:
    """The largest squared length of a vector; infinite or NaN if any parameter is."""

    def measure(slab: Slab) -> float:
        vectors = slab.rows[:, :size]
        with np.errstate(all="ignore"):
            return float(np.einsum("ij,ij->i", vectors, vectors).max() + 0 * slab.scalars.sum(dtype=np.float64))

    return float(np.max(list(each(measure, slabs))))


def estimate_sizes(n_words: int, settings: GloVeSettings, is_anchored: bool) -> dict[str, int]:
    """Bytes for each part of a state, and for the slabs of the epoch under way and of the one before."""
    size, width, per_coordinate = settings.vector_size, _padded(settings.vector_size), settings.adagrad == "coordinate"
    floats = {
        "vectors": size,
        "word_vectors": size,
        "context_vectors": size,
        "biases": 2,
        "adagrad_sums": 2 * (size if per_coordinate else 1) + 2,
        "anchors": size * is_anchored,
        "training_copy": 4 * (width * (1 + per_coordinate + is_anchored) + 4),
    }
    return {part: 4 * n_words * n_floats for part, n_floats in floats.items() if n_floats}


def _padded(size: int) -> int:
    return -(-size // ROW_PADDING) * ROW_PADDING


def _allocate(n_slabs: int, height: int, widths: Sequence[int | None]) -> list[Slab]:
    """One buffer for all slabs, since only large ones get huge pages."""

    def aligned_zeros(width: int) -> Floats:
        buffer = np.zeros(n_slabs * height * width + _CACHE_LINE // 4, np.float32)
        start = -buffer.ctypes.data % _CACHE_LINE // 4
        return buffer[start : start + n_slabs * height * width].reshape(n_slabs, height, width)

    arrays: list[Any] = [[None] * n_slabs if width is None else aligned_zeros(width) for width in widths]
    return [Slab(*parts) for parts in zip(*arrays)]
