"""The copy of the parameters that the kernel works on."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gensim_glove._base.arrays import Floats
from gensim_glove._counts.shape import Shape
from gensim_glove._kernel import ROW_PADDING
from gensim_glove._settings import Settings

Map = Callable[..., Iterable[Any]]  # `map`, or that of a thread pool

BIAS, BIAS_SUM, ROW_SUM = range(3)  # As in glove_scalars.
RATE, ANCHOR = range(2)  # As in glove_controls.
_CACHE_LINE = 64


class Slab(NamedTuple):
    """The parameters of one stripe, as in glove_slab. Each array has a row for each of them."""

    rows: Floats
    scalars: Floats
    controls: Floats | None
    anchors: Floats | None
    # From a `RowStatistics`. They never change.
    draws: NDArray[np.uint16] | None = None
    shares: Floats | None = None


def allocate_slabs(shape: Shape, widths: Sequence[int | None]) -> list[Slab]:
    n_slabs, height = shape.n_stripes * (1 if shape.is_tied else 2), shape.word_height + 2 * shape.neighbour_height
    return _allocate(n_slabs, [None if width is None else (height, width) for width in widths])


def copy_slabs(slabs: Sequence[Slab], each: Map = map) -> list[Slab]:
    """The copies are writable and aligned, as slabs that have crossed a network need not be."""

    def copy_slab(copy: Slab, slab: Slab) -> Slab:
        for target, source in zip(copy[:4], slab[:4]):
            if target is not None and source is not None:
                target[...] = source
        return copy._replace(draws=slab.draws, shares=slab.shares)

    shapes = [None if array is None else array.shape for array in slabs[0][:4]]
    return list(each(copy_slab, _allocate(len(slabs), shapes), slabs))


def largest_norm2(slabs: Sequence[Slab], size: int, each: Map) -> float:
    """The largest squared length of a vector; infinite or NaN if any parameter is."""

    def measure(slab: Slab) -> float:
        vectors = slab.rows[:, :size]
        with np.errstate(all="ignore"):
            return float(np.einsum("ij,ij->i", vectors, vectors).max() + 0 * slab.scalars.sum(dtype=np.float64))

    return float(np.max(list(each(measure, slabs))))


def estimate_sizes(n_words: int, settings: Settings, is_tied: bool, is_anchored: bool) -> dict[str, int]:
    """Bytes for each part of a state, and for the slabs of the epoch under way and of the one before."""
    size, width, per_coordinate = settings.vector_size, padded(settings.vector_size), settings.is_per_coordinate
    floats = {
        "vectors": size,
        "word_vectors": size,
        "context_vectors": size,
        "biases": 2,
        "adagrad_sums": 2 * (size if per_coordinate else 1) + 2,
        "anchors": size * is_anchored,
        "training_copy": 2 * (1 if is_tied else 2) * (width * (1 + per_coordinate + is_anchored) + 4),
    }
    return {part: 4 * n_words * n_floats for part, n_floats in floats.items() if n_floats}


def padded(size: int) -> int:
    return -(-size // ROW_PADDING) * ROW_PADDING


def aligned_zeros(*shape: int) -> Floats:
    buffer = np.zeros(math.prod(shape) + _CACHE_LINE // 4, np.float32)
    start = -buffer.ctypes.data % _CACHE_LINE // 4
    return buffer[start : start + math.prod(shape)].reshape(shape)


def _allocate(n_slabs: int, shapes: Sequence[tuple[int, ...] | None]) -> list[Slab]:
    """One buffer for all slabs, since only large ones get huge pages."""
    arrays: list[Any] = [[None] * n_slabs if shape is None else aligned_zeros(n_slabs, *shape) for shape in shapes]
    return [Slab(*parts) for parts in zip(*arrays)]
