"""The settings that follow the data or the machine, unless the user has given or assigned them."""

from collections.abc import Callable
from typing import Any

from gensim.models import Word2Vec

from gensim_glove._base.advice import advise
from gensim_glove._counts.record import Counts
from gensim_glove._model.weights import Weights
from gensim_glove._settings import SETTINGS, UNRECORDED, Group, names_in
from gensim_glove._training.by_size import by_size

_IN_COUNTS = {"x_max", "zero_count"}  # Their defaults are in the unit of the counts.
_OTHER_UNIT = 20  # From here on, a typical count would be taken for less than none.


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
    """A model's first training settles these defaults."""
    unit = find_unit() if left_alone(model) & _IN_COUNTS else None  # Finding a matrix's unit reads all its counts.
    if not weights.state.n_epochs:
        sized, weights.unit = by_size(text_size)._asdict(), unit or 1.0
        suited = {name: sized[name] * (weights.unit if name in _IN_COUNTS else 1) for name in sized if name in SETTINGS}
        weights.defaults = weights.defaults | suited
    elif unit is not None and not 1 / _OTHER_UNIT < (ratio := weights.unit / unit) < _OTHER_UNIT:
        advise(
            f"The model was trained on counts {ratio:.3g} times as large as these, which may undo what it "
            f"has learnt. Train on {ratio:.3g} * counts, or make a new model.",
            RuntimeWarning,
        )
