"""The choices that decide what a corpus's counts are."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gensim_glove._settings import Settings
from gensim_glove._text.vocabulary import as_thresholds, keep_thresholds

# 1/d is exact in units of 1/lcm(1..window). Beyond this window it is rounded, to leave room for sums of 7e10.
_EXACT_WINDOW = 22


@dataclass(frozen=True)
class CountSettings:
    window: int
    distance_weighting: str
    symmetric: bool
    sample: float

    @classmethod
    def of(cls, settings: Settings) -> "CountSettings":
        return cls(settings.window, settings.distance_weighting, bool(settings.symmetric), settings.sample or 0.0)

    def increments(self) -> NDArray[np.uint64]:
        """What a pair adds at each distance from 1 up, in units in which the first is 1."""
        distances = np.arange(1, self.window + 1)
        if self.distance_weighting == "harmonic":
            increments = np.rint(math.lcm(*range(1, min(self.window, _EXACT_WINDOW) + 1)) / distances)
        else:
            increments = distances[::-1] if self.distance_weighting == "linear" else np.ones(self.window)
        return increments.astype(np.uint64)

    def keep_thresholds(self, frequencies: NDArray[np.int64]) -> NDArray[np.uint32]:
        return keep_thresholds(frequencies, self.sample)


@dataclass(frozen=True)
class ThinnedAs(CountSettings):
    """For part of a text, with each word's chance to stay in the whole."""

    kept: NDArray[np.float64]

    def keep_thresholds(self, frequencies: NDArray[np.int64]) -> NDArray[np.uint32]:
        return as_thresholds(self.kept)
