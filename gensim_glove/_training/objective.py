"""A model's settings as the kernel takes them. docs/method.md gives the loss and the update."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gensim_glove._counts.grid import Shape
from gensim_glove._kernel import FIT_BATCHES, FIT_CELLS
from gensim_glove._recipes import RECIPES
from gensim_glove._settings import GloVeSettings, Group, names_in

Weighting = Callable[[NDArray[np.float32]], ArrayLike]


class Objective(NamedTuple):
    numbers: dict[str, Any]  # The fields of glove_settings.
    weighting: Weighting | None  # None leaves the paper's function to the kernel.

    @classmethod
    def of(cls, settings: GloVeSettings, shape: Shape, text_size: float | None = None) -> "Objective":
        recipe, per_coordinate = RECIPES[settings.recipe].for_size(text_size), settings.adagrad == "coordinate"
        numbers = {name: getattr(settings, name) for name in names_in(Group.OBJECTIVE) if name != "weighting"} | {
            "pass_kind": FIT_BATCHES if shape.is_batched else FIT_CELLS,
            "first_neighbour": shape.word_height,
            "order_size": shape.order_size,
            "neighbour_weight": recipe.neighbour_weight,
            "per_coordinate": per_coordinate,
            "rate": settings.alpha * (1 if per_coordinate else recipe.rate_per_alpha),
            "bias_rate": settings.alpha * recipe.bias_rate_per_alpha,
            "sum_start": recipe.row_sum_start,
            "damping": recipe.damping,
            "zero_target": math.log(settings.zero_count),
        }
        return cls(numbers, settings.weighting and partial(_checked_weights, settings.weighting))

    def changed(self, **numbers: Any) -> "Objective":
        return self._replace(numbers=self.numbers | numbers)


def probe_weighting(weighting: Weighting | None) -> str | None:
    """Some values of a user's function, by which it can be told from others."""
    if weighting is None:
        return None
    counts = np.geomspace(0.05, 1e4, 24, dtype=np.float32)
    return " ".join(f"{weight:.4g}" for weight in _checked_weights(weighting, counts))


def check_weighting(weighting: Weighting | None) -> None:
    if weighting is not None:
        if not callable(weighting):
            raise TypeError(f"weighting must be a function from an array of counts to weights, not {weighting!r}.")
        _checked_weights(weighting, np.array([1, 10], dtype=np.float32))


def _checked_weights(weighting: Weighting, counts: NDArray[np.float32]) -> NDArray[np.float32]:
    weights = np.ascontiguousarray(weighting(counts), dtype=np.float32)
    if weights.shape != counts.shape or not (np.isfinite(weights) & (weights >= 0)).all():
        raise ValueError(
            f"weighting must return one finite weight, not negative, for each count; for {counts} it gave {weights}."
        )
    return weights
