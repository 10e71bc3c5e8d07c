"""The choices that decide how counts are trained on. docs/method.md gives the loss and the update."""

import math
from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gensim_glove._base import checks
from gensim_glove._kernel import MAX_ZERO_PAIRS

Weighting = Callable[[NDArray[np.float32]], ArrayLike]

MAX_VECTOR_SIZE = 65_536
# Per-row AdaGrad wants larger rates than Word2Vec's SGD; these make the `alpha` that people paste the right one.
_ROW_RATE_PER_ALPHA = 9.0
_ROW_SUM_START = 0.1
_DAMPING = 2.0  # A step is at most 1 / (this x the curvature).


@dataclass(frozen=True)
class Recipe:
    vector_size: int
    alpha: float
    adagrad: str
    x_max: float
    exponent: float
    weighting: Weighting | None
    zero_pairs: float
    zero_weight: float
    zero_count: float
    weight_decay: float
    anchor: float
    grad_clip: float

    def __post_init__(self) -> None:
        checks.integer("vector_size", self.vector_size, high=MAX_VECTOR_SIZE)
        checks.choice("adagrad", self.adagrad, ("row", "coordinate"))
        checks.number("zero_pairs", self.zero_pairs, high=MAX_ZERO_PAIRS)
        for name in "x_max", "zero_count", "grad_clip":
            checks.number(name, getattr(self, name), zero=False)
        for name in "alpha", "exponent", "zero_weight", "weight_decay", "anchor":
            checks.number(name, getattr(self, name))
        if self.weighting is not None and not callable(self.weighting):
            raise TypeError(f"weighting must be a function from an array of counts to weights, not {self.weighting!r}.")
        self.weights(np.array([1, 10], dtype=np.float32))

    @classmethod
    def of(cls, model: Any) -> "Recipe":
        return cls(**{field.name: getattr(model, field.name) for field in fields(cls)})

    @property
    def per_coordinate(self) -> bool:
        return self.adagrad == "coordinate"

    def weights(self, counts: NDArray[np.float32]) -> NDArray[np.float32] | None:
        """The user's weights for these counts. None leaves the paper's function to the kernel."""
        if self.weighting is None or not len(counts):
            return None
        weights = np.ascontiguousarray(self.weighting(counts.copy()), dtype=np.float32)
        if weights.shape != counts.shape or not (np.isfinite(weights) & (weights >= 0)).all():
            raise ValueError(
                f"weighting must return one finite weight, not negative, for each count; "
                f"for {counts} it gave {weights}."
            )
        return weights

    def kernel_settings(self) -> dict[str, Any]:
        return {
            "per_coordinate": self.per_coordinate,
            "size": self.vector_size,
            "rate": self.alpha * (1 if self.per_coordinate else _ROW_RATE_PER_ALPHA),
            "bias_rate": self.alpha * _ROW_RATE_PER_ALPHA,
            "sum_start": _ROW_SUM_START,
            "damping": _DAMPING,
            "clip": self.grad_clip,
            "decay": self.weight_decay,
            "x_max": self.x_max,
            "exponent": self.exponent,
            "zero_pairs": self.zero_pairs,
            "zero_weight": self.zero_weight,
            "zero_target": math.log(self.zero_count),
        }

    def describe(self) -> dict[str, Any]:
        """Plain values that tell recipes apart. A weighting function is known by some of its values."""
        weights = self.weights(np.geomspace(0.05, 1e4, 24, dtype=np.float32))
        numbers = {name: float(value) for name, value in vars(self).items() if name not in ("adagrad", "weighting")}
        probe = None if weights is None else " ".join(f"{weight:.4g}" for weight in weights)
        return {**numbers, "adagrad": self.adagrad, "weighting": probe}
