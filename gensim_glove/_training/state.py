"""All that training has made of a model, in the order of its vocabulary."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, fields, replace
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from gensim_glove._base.arrays import Floats, slices
from gensim_glove._base.resources import usable_cores
from gensim_glove._base.threads import Threads
from gensim_glove._settings import Settings

WORD, CONTEXT = 0, 1
_PREFIXES = "", "neighbour_"
_START_DIVISOR = 2.0  # A wider start than Stanford's makes per-row AdaGrad less sensitive to its rate.
_START_BIAS = -1.0  # With zero-count pairs most targets are negative, which the vectors should not have to learn.
_DRAWN_AT_ONCE = 1 << 18


def random_for(seed: int | None, *purpose: int) -> np.random.Generator:
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=purpose))


def _uniform(shape: tuple[int, ...], divisor: float, random: np.random.Generator, settings: Settings) -> Floats:
    """What one call of `random` would give, less 0.5 and over `divisor`. Two values take one of its steps.

    That one call would be a fifth of the work that threads cannot share: see benchmarks/threads.py.
    """
    values, bits = np.empty(shape, np.float32), cast(np.random.PCG64, random.bit_generator)

    def fill(rows: slice) -> None:
        part = values.reshape(-1)[rows]
        np.random.Generator(copy(bits).advance(rows.start // 2)).random(dtype=np.float32, out=part)
        part -= 0.5
        part /= divisor

    with Threads(settings.workers or usable_cores()) as threads:
        threads.each(fill, slices(values.size, _DRAWN_AT_ONCE))
    bits.advance(values.size // 2)
    return values


@dataclass(frozen=True)
class Parameters:
    """The first axis is the side, and the second the word. AdaGrad's sums leave out their starting values."""

    vectors: Floats  # (2, n_words, vector_size)
    vector_sums: Floats  # the same, or (2, n_words, 1) under per-row AdaGrad
    biases: Floats  # (2, n_words)
    bias_sums: Floats

    @classmethod
    def initial(cls, n_words: int, settings: Settings, random: np.random.Generator) -> "Parameters":
        size, per_coordinate = settings.vector_size, settings.is_per_coordinate
        vectors = _uniform((2, n_words, size), size if per_coordinate else _START_DIVISOR * size**0.5, random, settings)
        biases = _uniform((2, n_words), size, random, settings)
        if settings.zero_pairs:
            biases += _START_BIAS
        vector_sums = np.zeros((2, n_words, size if per_coordinate else 1), np.float32)
        return cls(vectors, vector_sums, biases, np.zeros((2, n_words), np.float32))

    def __len__(self) -> int:
        return self.biases.shape[1]

    @property
    def is_trained(self) -> NDArray[np.bool_]:
        return np.asarray(self.bias_sums.any(axis=0))

    @property
    def has_two_sides(self) -> bool:
        """Training with one vector a word gives both sides the same sums."""
        return not np.array_equal(*self.bias_sums)

    def extended(self, more: "Parameters") -> "Parameters":
        if not len(self):
            return more
        return Parameters(*(np.hstack(pair) for pair in zip(vars(self).values(), vars(more).values())))

    def take(self, words: NDArray[np.intp]) -> "Parameters":
        return Parameters(*(array.take(words, axis=1) for array in vars(self).values()))


@dataclass(frozen=True)
class State:
    parameters: Parameters
    neighbours: Parameters  # The first words as left and as right neighbours, under per-row AdaGrad.
    visible: Floats  # (n_words, vector_size): what `shown` gives, and whatever the user has made of it
    anchors: Floats  # the same shape: pretrained vectors, and zeros for other words; no columns without any
    whitening: Floats  # (3, vector_size, vector_size) from `fit_whitening`; empty without any
    n_epochs: int
    scale: float = 1.0  # Pretrained vectors come in all lengths, but the loss suits only one.

    @classmethod
    def empty(cls, settings: Settings) -> "State":
        parameters = Parameters.initial(0, settings, random_for(0))
        nothing = np.zeros((0, 0), np.float32)
        return cls(parameters, parameters, parameters.vectors[WORD], nothing, nothing, 0)

    @classmethod
    def of(cls, find: Callable[[str], Any], n_epochs: int, scale: float) -> "State":
        """`find` gives each of the `arrays` by its name."""
        words, neighbours = (
            Parameters(*(find(prefix + field.name) for field in fields(Parameters))) for prefix in _PREFIXES
        )
        return cls(words, neighbours, find("visible"), find("anchors"), find("whitening"), n_epochs, scale)

    @property
    def is_random(self) -> bool:
        """Whether nothing has been learnt, and too few of the first vectors were given to place the others by."""
        first = self.visible[:1000] / np.float32(2 * self.scale)
        return not self.n_epochs and (~is_as_drawn(first)).sum() <= len(first) / 10

    def is_anchored(self, settings: Settings) -> bool:
        return bool(settings.anchor and self.anchors.size)

    def sides_of(self, tied: Floats) -> tuple[Floats, Floats]:
        """The word and context vectors of a whitened model, from the one vector that training gives a word."""
        contexts = tied @ self.whitening[2]
        return tied @ (2 * self.whitening[0]) - contexts, contexts

    def shown(self, words: Floats, contexts: Floats) -> Floats:
        """What users see of the two sides of some words."""
        total = words + contexts
        total *= np.float32(self.scale)
        return total

    def edits(self, words: Any) -> Floats:
        """What must be added to both sides of these words, for `shown` to give their visible vectors."""
        sides = self.parameters.vectors
        return (self.visible[words] - self.shown(sides[WORD, words], sides[CONTEXT, words])) / (2 * self.scale)

    def with_predictions_times(self, factor: float) -> "State":
        words, neighbours = (
            replace(kind, biases=kind.biases + np.float32(np.log(factor) / 2))
            for kind in (self.parameters, self.neighbours)
        )
        return replace(self, parameters=words, neighbours=neighbours)

    def arrays(self) -> dict[str, Floats]:
        """By the names under which models and checkpoints store them."""
        kinds = zip(_PREFIXES, (self.parameters, self.neighbours))
        trained = {prefix + name: array for prefix, kind in kinds for name, array in vars(kind).items()}
        return {**trained, "visible": self.visible, "anchors": self.anchors, "whitening": self.whitening}

    def writable(self) -> "State":
        """Copy what is mapped read-only, or is no longer plain float32."""
        arrays = self.arrays()
        return State.of(lambda name: np.require(arrays[name], np.float32, ["C", "W"]), self.n_epochs, self.scale)


def is_as_drawn(vectors: Floats) -> NDArray[np.bool_]:
    """Which rows of one side are as small as `Parameters.initial` makes them."""
    return np.abs(vectors).max(axis=1) <= 0.5 / _START_DIVISOR / vectors.shape[1] ** 0.5
