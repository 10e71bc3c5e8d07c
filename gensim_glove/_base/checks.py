"""Argument checks whose errors name the argument, what it may be and what it was."""

import math
from collections.abc import Collection
from numbers import Real
from typing import Any


def integer(name: str, value: Any, low: int = 1, high: float = math.inf) -> int:
    if not isinstance(value, Real) or not float(value).is_integer():
        raise TypeError(f"{name} must be a whole number, not {value!r}.")
    whole = int(math.floor(value))
    if not low <= whole <= high:
        limits = f"at least {low}" if high == math.inf else f"between {low} and {high:,}"
        raise ValueError(f"{name} must be {limits}, not {value}.")
    return whole


def number(name: str, value: Any, *, zero: bool = True, high: float = math.inf) -> float:
    """Check for a finite number that is positive or, if `zero`, zero."""
    if not isinstance(value, Real):
        raise TypeError(f"{name} must be a number, not {value!r}.")
    real = float(value)
    if not (math.isfinite(real) and 0 <= real <= high and (zero or real > 0)):
        ceiling = "finite" if high == math.inf else f"at most {high:g}"
        raise ValueError(f"{name} must be {'zero or positive' if zero else 'positive'} and {ceiling}, not {value}.")
    return real


def choice(name: str, value: Any, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}.")
    return value


def version(subject: str, stored: int, newest: int) -> None:
    """Refuse what a later release has stored."""
    if stored > newest:
        raise ValueError(
            f"{subject} has format version {stored}, but this release reads up to {newest}. Upgrade gensim_glove."
        )
