"""Telling the user when a run has learnt nothing, which its loss does not show."""

import numpy as np

from gensim_glove._base.advice import advise
from gensim_glove._settings import Settings
from gensim_glove._training.by_size import BySize
from gensim_glove._training.plan import Plan
from gensim_glove._training.row_statistics import RowStatistics
from gensim_glove._training.state import State

_N_SAMPLED = 200
_FEWEST_WORDS = 10  # Fewer may have nothing to tell them apart.
# Vectors that work move the predicted log counts by 0.1 to 1. Those that have hardly left their start give 0.002.
_SMALLEST_EFFECT = 0.01
_SMALLEST_PULL = 2e-5  # alpha times a cell's weight; by default about 5e-3.
_LOW_WEIGHT = 0.05  # Of a cell; by default about 0.2, in any unit of the counts.


def warn_if_nothing_was_learnt(
    state: State, plan: Plan, settings: Settings, statistics: RowStatistics | None, unit: float, is_first: bool
) -> None:
    """In a model's first training, the computed start has an effect untrained."""
    # Not just this call's words: those of an update on one subject are rightly alike.
    if len(words := np.flatnonzero(state.parameters.is_trained)) < _FEWEST_WORDS:
        return
    sampled = state.parameters.vectors[:, words[:: len(words) // _N_SAMPLED + 1]]
    word_vectors, context_vectors = sampled - sampled.mean(axis=1, keepdims=True)
    is_still = is_first and statistics is not None and settings.alpha * statistics.mean_weight < _SMALLEST_PULL
    if is_still or (word_vectors @ context_vectors.T).std() < _SMALLEST_EFFECT:
        are_light = statistics.mean_weight < _LOW_WEIGHT if statistics else settings.x_max > plan.sized.x_max * unit
        cures = _cures(settings, plan.sized, are_light)
        advise(
            f"Training has learnt next to nothing, so the vectors may be close to their start. {cures}", RuntimeWarning
        )


def _cures(settings: Settings, defaults: BySize, are_cells_light: bool) -> str:
    suspects = {
        f"Lower weight_decay={settings.weight_decay:g}, which pulls the vectors to zero; the default is "
        f"{defaults.weight_decay:g}.": settings.weight_decay > 10 * defaults.weight_decay,
        f"Lower x_max={settings.x_max:g} to the size of a common count: pairs far below it have almost no weight.": (
            are_cells_light and settings.weighting is None
        ),
        "If the counts are all alike, as in a 0/1 matrix, only the unseen pairs tell words apart, and zero_pairs=0 "
        "leaves those out: use GloVe() with its defaults.": not settings.zero_pairs,
        f"Raise alpha={settings.alpha:g}; the usual values are 0.025 to 0.05.": settings.alpha < 0.005,
    }
    return " ".join(cure for cure, applies in suspects.items() if applies) or "Use more data, or more epochs."
