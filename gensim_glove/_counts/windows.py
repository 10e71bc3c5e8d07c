"""The choices that decide what a corpus's counts are."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gensim_glove._recipes import RECIPES, Recipe
from gensim_glove._settings import GloVeSettings, known
from gensim_glove._text.vocabulary import keep_thresholds


@dataclass(frozen=True)
class CountSettings:
    window: int
    distance_weighting: str
    symmetric: bool
    sample: float
    recipe: Recipe

    @classmethod
    def of(cls, settings: GloVeSettings) -> "CountSettings":
        """From settings that have been checked."""
        symmetric, sample = bool(settings.symmetric), settings.sample or 0.0
        return cls(known(settings, "window"), settings.distance_weighting, symmetric, sample, RECIPES[settings.recipe])

    def described(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "recipe"}

    def increments(self) -> NDArray[np.uint64]:
        """What a pair adds at each distance from 1 up, in units in which the first is 1."""
        distances = np.arange(1, self.window + 1)
        if self.distance_weighting == "harmonic":
            increments = np.rint(math.lcm(*range(1, min(self.window, self.recipe.exact_window) + 1)) / distances)
        else:
            increments = distances[::-1] if self.distance_weighting == "linear" else np.ones(self.window)
        return increments.astype(np.uint64)

    def keep_thresholds(self, frequencies: NDArray[np.int64]) -> NDArray[np.uint32]:
        return keep_thresholds(frequencies, self.sample, self.recipe)
