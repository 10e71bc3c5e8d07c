"""The text that stands for each key on a page: its display name if it has one, and different for every key."""

import re
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

from gensim_glove._base.files import Stream, expand_home
from gensim_glove._base.plain_keys import plain_key
from gensim_glove._tables.columns import Column, Layout
from gensim_glove._tables.tables import read_file
from gensim_glove._tables.values import content_of

Names = Mapping[Any, Any]

_MAX_LENGTH = 200
# Blank, padded, or with a control character, a mark that turns text round or half a character.
_CANNOT_BE_TYPED = re.compile(r"^$|^\s|\s$|[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def read_names(path: str, key_and_name: Sequence[Column], encoding: str) -> dict[str, str]:
    names: dict[str, str] = {}
    for _, line, cells in read_file(Stream(expand_home(path)), Layout(key_and_name, encoding)):
        key, name = (_plain_text(cell, f"{path}: row", line) for cell in cells)
        if key and name and names.setdefault(key, name) != name:
            raise ValueError(
                f"{path}: row {line} calls {key!r:.60} {name!r:.60}, but an earlier row calls it {names[key]!r:.60}. "
                "Keep one of the two."
            )
    return names


def names_by_key(names: Names | None, keys: Sequence[Hashable]) -> dict[Hashable, str]:
    """A missing or blank name is no name. Since files turn 7 into "7" or "7.0", those stand for it too."""
    if names is None:
        return {}
    if not hasattr(names, "items") or hasattr(type(names), "columns"):  # A pandas Series will do, but no frame.
        raise TypeError(f"names must map keys to their names, as a dict does, not be a {type(names).__name__}.")
    given = {plain_key(key): text for key, name in names.items() if (text := _plain_text(name, "The name of", key))}
    own = set(map(plain_key, keys))
    by_text = {str(key): name for key, name in given.items() if key not in own}
    by_text = {text.removesuffix(".0"): name for text, name in by_text.items()} | by_text
    matches = ((key, given.get(key) or by_text.get(str(key))) for key in own)
    found = {key: _typeable(" ".join(name.split())) for key, name in matches if name}
    if not found:
        named = f"such as {next(iter(given))!r:.60}" if given else "of which there are none"
        raise ValueError(
            f"The vectors have keys such as {keys[0]!r:.60}, and none of them is among the keys with a name, {named}. "
            "Give names to the vectors' keys."
        )
    return found


def labels_of(keys: Sequence[Hashable], names: dict[Hashable, str]) -> list[str | tuple[str, str]]:
    """For each key its label or, if that is a name, the label and the key, by which it is found too."""
    pairs = [(_typeable(str(key)), names.get(key)) for key in map(plain_key, keys)]
    uses = Counter(name or text for text, name in pairs)
    labels = [(f"{name} ({text})" if uses[name] > 1 else name) if name else text for text, name in pairs]
    return [(label, text) if name else label for label, (text, name) in zip(_numbered(labels), pairs)]


def _numbered(labels: list[str]) -> list[str]:
    """Tell apart what still looks the same, such as 7 and "7"."""
    taken, uses, result = set(labels), Counter[str](), []
    for label in labels:
        uses[label] += 1
        while uses[label] > 1 and f"{label} #{uses[label]}" in taken:
            uses[label] += 1
        result.append(f"{label} #{uses[label]}" if uses[label] > 1 else label)
    return result


def _plain_text(cell: Any, place: str, number: Any) -> str:
    if not isinstance(text := content_of(cell, place, number), str):
        raise TypeError(f"{place} {number} is {cell!r:.60}. Make it one string.")
    return text.strip()


def _typeable(text: str) -> str:
    text = repr(text) if _CANNOT_BE_TYPED.search(text) else text
    return text if len(text) <= _MAX_LENGTH else text[: _MAX_LENGTH - 1] + "…"
