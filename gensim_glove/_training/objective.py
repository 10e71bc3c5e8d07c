"""A model's settings as the kernel takes them. docs/method.md gives the loss and the update."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gensim_glove._kernel import CYCLE, FIT_BATCHES, FIT_CELLS
from gensim_glove._settings import Group, Settings, names_in
from gensim_glove._training.plan import Effort, Plan

Weighting = Callable[[NDArray[np.float32]], ArrayLike]

# Per-row AdaGrad wants larger rates than Word2Vec's SGD; these make the `alpha` that people paste the right one.
_RATE_PER_ALPHA, _BIAS_RATE_PER_ALPHA = 9.0, 5.0
_RATE_FACTORS = 1.0, 1.0, 0.8, 0.6, 0.4  # For a model's first epochs. The last goes on.
_ROW_SUM_START = 1.0
_LEAST_VISITS = 0.2  # So that five epochs see every cell.
_DAMPING = 2.0  # A step is at most 1 / (this x the curvature).


class Objective(NamedTuple):
    numbers: dict[str, Any]  # The fields of glove_settings.
    weighting: Weighting | None  # None leaves the paper's function to the kernel.

    @classmethod
    def of(cls, settings: Settings, plan: Plan, epoch: int | None = None) -> "Objective":
        """Without an epoch, for a pass that visits every cell."""
        epoch, effort = (0, Effort()) if epoch is None else (epoch, plan.effort_in(epoch))
        is_batched, factor = plan.shape.is_batched, _RATE_FACTORS[min(epoch, len(_RATE_FACTORS) - 1)]
        numbers = {name: getattr(settings, name) for name in names_in(Group.OBJECTIVE) if name != "weighting"} | {
            "pass_kind": FIT_BATCHES if is_batched else FIT_CELLS,
            "first_neighbour": plan.shape.word_height,
            "order_size": plan.order_size,
            "neighbour_weight": plan.sized.neighbour_weight,
            "rate": settings.alpha * _RATE_PER_ALPHA * factor * effort.rate_share if is_batched else settings.alpha,
            "bias_rate": settings.alpha * _BIAS_RATE_PER_ALPHA,
            "epoch": epoch % 2**16,
            "visits": _visits(settings, 0.0 if settings.weighting else effort.thinning),
            "zero_weight": settings.zero_weight / effort.draw_share,
            "sum_start": _ROW_SUM_START,
            "damping": _DAMPING,
            "zero_target": math.log(settings.zero_count),
        }
        return cls(numbers, settings.weighting and partial(_checked_weights, settings.weighting))

    def changed(self, **numbers: Any) -> "Objective":
        return self._replace(numbers=self.numbers | numbers)


def _visits(settings: Settings, thinning: float) -> list[int]:
    """For each half of an octave of counts, in how many of CYCLE epochs they are visited."""
    counts = np.ldexp([1.25, 1.75], np.arange(-127, 129)[:, None]).ravel()
    shares = np.minimum(counts / settings.x_max, 1) ** (settings.exponent * thinning)
    return np.ceil(CYCLE * shares.clip(_LEAST_VISITS, 1)).astype(int).tolist()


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
