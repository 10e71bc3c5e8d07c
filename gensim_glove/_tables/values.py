"""The text or the tokens that a cell holds, whichever library made its table."""

import re
from collections.abc import Hashable, Iterable, Mapping, Sequence
from numbers import Number
from typing import Any

import numpy as np

Content = str | list[Any]

_SEVERAL_WORDS = re.compile(r"\S\s+\S")
_WORDS_IN_A_NAME = 8


def is_frame(source: Any) -> bool:
    """Whether it is a table whose columns are taken by name."""
    is_record_array = isinstance(source, np.ndarray) and source.dtype.names is not None
    return isinstance(source, Mapping) or hasattr(type(source), "columns") or is_record_array


def is_missing(cell: Any) -> bool:
    """pandas, whose NA and NaT these are, need not be installed."""
    return cell is None or type(cell).__name__ in ("NAType", "NaTType") or isinstance(cell, Number) and cell != cell


def values_of(column: Any, name: str) -> Iterable[Any]:
    if is_frame(column):
        raise TypeError(f"{name} must be one column, not a {type(column).__name__}. Select it, as in table['body'].")
    return map(unwrapped, column) if hasattr(column, "to_pylist") else column


def unwrapped(value: Any) -> Any:
    """Arrow's values are not equal to Python's."""
    return value.as_py() if hasattr(value, "as_py") else value.to_pylist() if hasattr(value, "to_pylist") else value


def is_record(value: Any) -> bool:
    """Whether iterating over a row would give names, or the row's number from pandas' `itertuples`."""
    return is_frame(value) or getattr(type(value), "_fields", ())[:1] == ("Index",)


def content_of(cell: Any, place: str, number: int) -> Content:
    """Missing values are empty. A cell such as 1984 may have been taken for a number."""
    if isinstance(cell, str | list) or isinstance(cell := unwrapped(cell), str | list):
        return cell
    if is_missing(cell):
        return ""
    if isinstance(cell, Number):
        return str(cell)
    if isinstance(cell, bytes):
        return cell.decode()
    if isinstance(cell, Iterable) and not is_record(cell):
        return cell.tolist() if hasattr(cell, "tolist") else list(cell)
    raise TypeError(f"{place} {number} holds a {type(cell).__name__}. Choose a column of text, or of lists of tokens.")


def refuse_texts_as_tokens(contents: Sequence[Content], may_be_names: bool) -> None:
    """Rows of a table and lists of paragraphs look like lists of tokens. So do names such as "New York"."""
    tokens = [token for content in contents if isinstance(content, list) for token in content]
    if nested := [token for token in tokens if not isinstance(token, Hashable)]:
        raise TypeError(f"A document holds {nested[0]!r:.60} where a token should be. Make it one string or list.")
    strings = [token for token in tokens if isinstance(token, str) and token]
    spaced = list(filter(_SEVERAL_WORDS.search, strings))
    prose = [text for text in spaced if text.rstrip()[-1] in ".!?" or text.count(" ") >= _WORDS_IN_A_NAME]
    is_prose = 2 * sum(map(len, prose)) > sum(map(len, strings))
    if is_prose or spaced and not may_be_names and 2 * len(spaced) >= len(strings):
        raise ValueError(
            f"The documents are lists of texts, such as {(prose or spaced)[0]!r:.60}, not of tokens. Pass one column "
            "of strings, or join the texts of each row. If they are tokens, put underscores for their spaces."
        )
