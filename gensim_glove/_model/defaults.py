"""The settings that follow the data or the machine, unless the user has given or assigned them."""

from collections.abc import Callable
from typing import Any

from gensim.models import Word2Vec

from gensim_glove._counts.record import Counts
from gensim_glove._model.weights import Weights
from gensim_glove._settings import SETTINGS, UNRECORDED, Group, names_in
from gensim_glove._training.by_size import by_size

_IN_COUNTS = {"x_max", "zero_count"}  # Their defaults are in the unit of the counts.
_OTHER_UNIT = 20  # A matrix's unit is a guess, so only a typical count this many times off shows another.


class Default:
    """What a model's attribute reads as until it is assigned, which puts a value of the user's in front of this."""

    def __init__(self, find: Callable[[], Any] | None = None) -> None:
        self._find = find

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, model: Any, owner: type) -> Any:
        if model is None:
            return self
        return self._find() if self._find else model._weights.defaults.get(self._name, SETTINGS[self._name].default)


def left_alone(model: Word2Vec) -> set[str]:
    return {name for name in SETTINGS if name not in vars(model) and isinstance(getattr(type(model), name, 0), Default)}


def follow_counting(model: Word2Vec, weights: Weights, counts: Counts) -> None:
    """An untrained model takes over the settings that counts were made with."""
    theirs = {name: counts.settings[name] for name in names_in(Group.COUNTING) if name in counts.settings}
    for name in sorted(theirs.keys() & vars(model)):
        if (ours := getattr(model, name) or 0) != theirs[name] and (ours or name not in UNRECORDED):
            raise ValueError(
                f"The model has {name}={ours!r}, but these counts were made with {name}={theirs[name]!r}. "
                f"Leave {name} out, or count again."
            )
    if not weights.state.n_epochs:
        weights.defaults = weights.defaults | theirs


def follow_size(model: Word2Vec, weights: Weights, text_size: float | None, find_unit: Callable[[], float]) -> None:
    """A model's first training settles these defaults. Later ones may bring another unit."""
    unit = find_unit() if left_alone(model) & _IN_COUNTS else None  # Finding a matrix's unit reads all its counts.
    if not weights.state.n_epochs:
        sized, weights.unit = by_size(text_size)._asdict(), unit or 1.0
        suited = {name: sized[name] * (weights.unit if name in _IN_COUNTS else 1) for name in sized if name in SETTINGS}
        weights.defaults = weights.defaults | suited
    elif unit is not None and _is_other(ratio := unit / weights.unit, is_exact=text_size is not None):
        # The same as dividing the counts by it, without a copy of them.
        weights.defaults = weights.defaults | {
            name: weights.defaults[name] * ratio for name in _IN_COUNTS & weights.defaults.keys()
        }
        weights.state, weights.unit = weights.state.with_predictions_times(ratio), unit


def _is_other(ratio: float, is_exact: bool) -> bool:
    return ratio != 1 if is_exact else not 1 / _OTHER_UNIT < ratio < _OTHER_UNIT
