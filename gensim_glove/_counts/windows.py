"""The choices that decide what a corpus's counts are."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gensim_glove._settings import Settings

# 1/d is exact in units of 1/lcm(1..window). Beyond this window it is rounded, to leave room for sums of 7e10.
_EXACT_WINDOW = 22
_USUAL_COPIES = 2


@dataclass(frozen=True)
class CountSettings:
    window: int
    distance_weighting: str
    symmetric: bool
    sample: float
    max_copies: int

    @classmethod
    def of(cls, settings: Settings) -> "CountSettings":
        sample = settings.sample or 0.0
        usual = _USUAL_COPIES if sample else 0  # Whoever turns subsampling off wants the text as it is.
        max_copies = usual if settings.max_copies is None else settings.max_copies
        return cls(settings.window, settings.distance_weighting, bool(settings.symmetric), sample, max_copies)

    def increments(self) -> NDArray[np.uint64]:
        """What a pair adds at each distance from 1 up, in units in which the first is 1."""
        distances = np.arange(1, self.window + 1)
        if self.distance_weighting == "harmonic":
            increments = np.rint(math.lcm(*range(1, min(self.window, _EXACT_WINDOW) + 1)) / distances)
        else:
            increments = distances[::-1] if self.distance_weighting == "linear" else np.ones(self.window)
        return increments.astype(np.uint64)
