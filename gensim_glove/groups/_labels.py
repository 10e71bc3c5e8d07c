"""Labels and clusters, from whatever holds them to one plain value for each document."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Set
from contextlib import suppress
from datetime import date
from itertools import combinations
from typing import Any

from gensim_glove._base.plain_keys import plain_key
from gensim_glove._tables.values import unwrapped, values_of


def cells(name: str, column: Any) -> list[Any]:
    """Without the wrappers of NumPy and Arrow."""
    return [plain_key(unwrapped(cell)) for cell in values_of(column, name)]


def listed(name: str, column: Any) -> list[Any]:
    if isinstance(column, str | bytes | Mapping | Set) or not isinstance(column, Iterable):
        raise TypeError(f"{name} must be a list with a value for each document, not a {type(column).__name__}.")
    values = cells(name, column)
    for number, value in enumerate(values):
        if not isinstance(value, Hashable):
            raise TypeError(f"{name}[{number}] is a {type(value).__name__}. Give each document one string or number.")
    refuse_blanks(enumerate(values), lambda number: f"{name}[{number}]")
    return values


def refuse_blanks(numbered_values: Iterable[tuple[int, Any]], describe: Callable[[int], str]) -> None:
    """An empty cell would otherwise pass for one more group or cluster."""
    for number, value in numbered_values:
        if _is_blank(value):
            raise ValueError(f"{describe(number)} is missing ({value!r}). Give it a value, or leave that document out.")


def check_same_order(**columns: Any) -> None:
    """Values are paired by position. Where pandas would pair them otherwise, either could be meant."""
    indexes = {name: column.index for name, column in columns.items() if hasattr(column, "iloc")}
    for (first, ours), (second, theirs) in combinations(indexes.items(), 2):
        if not ours.equals(theirs) and len(ours) == len(theirs) and ours.isin(theirs).all():
            raise ValueError(
                f"{first} and {second} have the same index in different orders. To pair them by index, pass "
                f"{second}.loc[{first}.index]; to pair them by position, list({second})."
            )


def in_order(groups: list[Any], kind: Any) -> tuple[list[Any], bool]:
    """The groups, sorted or as an ordered categorical has them, and whether they follow each other as years do."""
    if getattr(kind, "ordered", False):
        return sorted(groups, key=list(kind.categories).index), True
    with suppress(TypeError, ValueError):
        # Numbers from a CSV file are strings. Just two numbers are more often codes, such as 0 and 1.
        return sorted(groups, key=float), len(groups) > 2
    with suppress(TypeError):
        return sorted(groups), all(isinstance(group, date) for group in groups)
    return groups, False


def _is_blank(value: Any) -> bool:
    if isinstance(value, str | bytes):
        return not value.strip()
    if isinstance(value, tuple):
        return any(map(_is_blank, value))
    return value is None or str(value == value) != "True"  # NaN, and the NA and NaT of pandas
