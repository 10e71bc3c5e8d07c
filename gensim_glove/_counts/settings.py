"""The choices that decide what a corpus's counts are."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gensim_glove._base import checks

MAX_WINDOW = 1_000_000
DISTANCE_WEIGHTINGS = "harmonic", "linear", "uniform"
# 1/d is exact in units of 1/lcm(1..window). Beyond this window it is rounded, to leave room for sums of 7e10.
_EXACT_WINDOW = 22


@dataclass(frozen=True)
class CountSettings:
    window: int
    distance_weighting: str
    symmetric: bool
    sample: float

    @classmethod
    def check(cls, window: int, distance_weighting: str, symmetric: bool, sample: float | None) -> "CountSettings":
        return cls(
            checks.integer("window", window, high=MAX_WINDOW),
            checks.choice("distance_weighting", distance_weighting, DISTANCE_WEIGHTINGS),
            bool(symmetric),
            checks.number("sample", sample or 0),
        )

    def integer_weights(self) -> NDArray[np.uint64]:
        """What a pair adds at each distance from 1 up, in units in which the first is 1."""
        distances = np.arange(1, self.window + 1)
        if self.distance_weighting == "harmonic":
            weights = np.rint(math.lcm(*range(1, min(self.window, _EXACT_WINDOW) + 1)) / distances)
        else:
            weights = distances[::-1] if self.distance_weighting == "linear" else np.ones(self.window)
        return weights.astype(np.uint64)
