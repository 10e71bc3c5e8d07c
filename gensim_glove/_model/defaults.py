"""The settings that follow the data or the machine, unless the user has given or assigned them."""

from collections.abc import Callable, Mapping
from typing import Any

from gensim.models import Word2Vec

from gensim_glove._counts.record import Counts
from gensim_glove._settings import SETTINGS, Group, names_in
from gensim_glove._training.by_size import by_size

IN_COUNTS = {"x_max", "zero_count"}  # Their defaults are in the unit of the counts.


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


def of_counts(counts: Counts, chosen: Mapping[str, Any]) -> dict[str, Any]:
    """The settings that counts were made with, which must agree with those that the user has `chosen`."""
    theirs = {name: counts.settings[name] for name in names_in(Group.COUNTING) if name in counts.settings}
    for name in sorted(theirs.keys() & chosen.keys()):
        if (ours := (chosen[name] or 0) if name == "sample" else chosen[name]) not in (None, theirs[name]):
            raise ValueError(
                f"The model has {name}={ours!r}, but these counts were made with {name}={theirs[name]!r}. "
                f"Leave {name} out, or count again."
            )
    return theirs


def for_size(text_size: float | None) -> dict[str, float]:
    """For counts whose unit is 1."""
    return {name: value for name, value in by_size(text_size)._asdict().items() if name in SETTINGS}
