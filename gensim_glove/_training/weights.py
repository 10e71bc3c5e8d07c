"""A model's parameters, in vocabulary order, and their copy in the kernel's layout."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gensim_glove._kernel import ROW_PADDING
from gensim_glove._training.recipe import Recipe

Floats = NDArray[np.float32]
WORD, CONTEXT = 0, 1
_BIAS, _BIAS_SUM, _ROW_SUM = range(3)  # As in glove_scalars.
_CACHE_LINE = 64
_START_BIAS = -1.0


class Packed(NamedTuple):
    """One side of a group of stripes. Each array has the shape (n_stripes, height, ...)."""

    rows: Floats
    scalars: Floats
    controls: Floats | None
    anchors: Floats | None

    def copy(self) -> "Packed":
        """A copy that is writable and aligned, as one that has crossed a network need not be."""
        return Packed(*(None if array is None else _aligned_copy(array) for array in self))  # type: ignore[arg-type]


class Group(NamedTuple):
    """The stripes whose number leaves the remainder `number` when divided by `n_groups`, and so their words too."""

    number: int
    n_groups: int
    n_stripes: int  # in all groups together

    @property
    def members(self) -> slice:
        return slice(self.number, None, self.n_groups)


@dataclass
class Weights:
    """The first axis is WORD or CONTEXT, and the second the word. AdaGrad's sums leave out their starting values."""

    vectors: Floats  # (2, n_words, vector_size)
    vector_sums: Floats  # the same, or (2, n_words, 1) under per-row AdaGrad
    biases: Floats  # (2, n_words)
    bias_sums: Floats
    anchors: Floats  # (n_words, vector_size): pretrained vectors, and zeros for other words; no columns without any

    @classmethod
    def initial(cls, n_words: int, recipe: Recipe, random: np.random.Generator) -> "Weights":
        size = recipe.vector_size
        vectors, biases = random.random((2, n_words, size), np.float32), random.random((2, n_words), np.float32)
        # Stanford's range is 1 / size. A wider one makes per-row AdaGrad less sensitive to its rate.
        for values, divisor in (vectors, size if recipe.per_coordinate else 2 * size**0.5), (biases, size):
            values -= 0.5
            values /= divisor
        if recipe.zero_pairs:
            biases += _START_BIAS  # Most pairs then have a count below 1, which the vectors should not have to learn.
        vector_sums = np.zeros((2, n_words, size if recipe.per_coordinate else 1), np.float32)
        return cls(vectors, vector_sums, biases, np.zeros((2, n_words), np.float32), np.zeros((n_words, 0), np.float32))

    @staticmethod
    def sizes(n_words: int, recipe: Recipe, anchored: bool) -> dict[str, int]:
        """Bytes for each part, and for the copy that training works on."""
        size, width, per_coordinate = recipe.vector_size, _padded(recipe.vector_size), recipe.per_coordinate
        floats = {
            "word_vectors": size,
            "context_vectors": size,
            "biases": 2,
            "adagrad_sums": 2 * (size if per_coordinate else 1) + 2,
            "anchors": size * anchored,
            "training_copy": 2 * (width * (1 + per_coordinate + anchored) + 4),
        }
        return {part: 4 * n_words * n_floats for part, n_floats in floats.items() if n_floats}

    def __len__(self) -> int:
        return self.biases.shape[1]

    def extended(self, more: "Weights") -> "Weights":
        anchors = np.pad(self.anchors, ((0, len(more)), (0, 0)))
        joined = {name: np.hstack([old, vars(more)[name]]) for name, old in vars(self).items() if name != "anchors"}
        return Weights(**joined, anchors=anchors)

    def visible(self, words: slice = slice(None)) -> Floats:
        return self.vectors[WORD, words] + self.vectors[CONTEXT, words]

    def anchor_to(self, words: NDArray[np.intp], vectors: Floats) -> None:
        if not self.anchors.size:
            self.anchors = np.zeros(self.vectors.shape[1:], np.float32)
        self.anchors[words] = vectors
        self.vectors[:, words] = vectors / 2

    def absorb_edits(self, visible: Floats, words: slice) -> None:
        """Share out between the two sides whatever the user has changed in the visible vectors."""
        change = visible[words] - self.visible(words)
        if change.any():
            if not np.isfinite(change).all():
                raise ValueError("model.wv holds NaN or infinite values. Replace them before training.")
            self.vectors[:, words] += change / 2

    def pack(self, side: int, group: Group, recipe: Recipe, locks: Floats | None) -> Packed:
        words, size, width = group.members, recipe.vector_size, _padded(recipe.vector_size)
        shape = group.n_stripes // group.n_groups, -(-len(self) // group.n_stripes)
        rows = _aligned_zeros((*shape, width * (1 + recipe.per_coordinate)))
        packed = Packed(rows, np.zeros((*shape, 4), np.float32), None, None)
        pairs = self._pairs(side, words, packed)
        if (anchored := recipe.anchor and self.anchors.size) or locks is not None:
            controls = np.zeros((*shape, 2), np.float32)
            controls[..., 0] = 1
            packed = packed._replace(controls=controls)
            if locks is not None:
                pairs.append((locks[words], controls[..., 0]))
            if anchored:
                anchors = _aligned_zeros((*shape, width))
                packed = packed._replace(anchors=anchors)
                pairs.append((recipe.anchor * self.anchors[words].any(axis=1), controls[..., 1]))
                pairs.append((self.anchors[words] / 2, anchors[..., :size]))
        for natural, stripes in pairs:
            for number, stripe in enumerate(stripes):
                part = natural[number :: len(stripes)]
                stripe[: len(part)] = part
        return packed

    def unpack(self, side: int, group: Group, packed: Packed) -> None:
        for natural, stripes in self._pairs(side, group.members, packed):
            for number, stripe in enumerate(stripes):
                part = natural[number :: len(stripes)]
                part[...] = stripe[: len(part)]

    def _pairs(self, side: int, words: slice, packed: Packed) -> list[tuple[Any, Floats]]:
        """Views of each thing that is trained: here, and in the packed copy."""
        size, width = self.vectors.shape[2], _padded(self.vectors.shape[2])
        per_coordinate = packed.rows.shape[2] > width
        sums = packed.rows[..., width : width + size] if per_coordinate else packed.scalars[..., _ROW_SUM, None]
        return [
            (self.vectors[side, words], packed.rows[..., :size]),
            (self.vector_sums[side, words], sums),
            (self.biases[side, words], packed.scalars[..., _BIAS]),
            (self.bias_sums[side, words], packed.scalars[..., _BIAS_SUM]),
        ]


def largest_norm2(packed: Packed, size: int) -> float:
    """The largest squared length of a vector; infinite or NaN if any parameter is."""
    vectors = packed.rows[..., :size]
    with np.errstate(all="ignore"):
        return float(np.einsum("ijk,ijk->ij", vectors, vectors).max() + 0 * packed.scalars.sum(dtype=np.float64))


def _padded(size: int) -> int:
    return -(-size // ROW_PADDING) * ROW_PADDING


def _aligned_zeros(shape: tuple[int, ...]) -> Floats:
    n_floats = int(np.prod(shape, dtype=np.int64))
    buffer = np.zeros(n_floats + _CACHE_LINE // 4, np.float32)
    start = -buffer.ctypes.data % _CACHE_LINE // 4
    return buffer[start : start + n_floats].reshape(shape)


def _aligned_copy(array: Floats) -> Floats:
    copy = _aligned_zeros(array.shape)
    copy[...] = array
    return copy
