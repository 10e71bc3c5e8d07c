"""The text that stands for each key on a page: its display name if it has one, and different for every key."""

import re
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

from gensim_glove._base.files import Stream, expand_home
from gensim_glove._base.keyed import plain_key
from gensim_glove._text.columns import Column
from gensim_glove._text.tables import read_table
from gensim_glove._text.values import content_of

Names = Mapping[Any, Any]

_MAX_LENGTH = 200
# Blank, padded, or with a control character, a mark that turns text round or half a character.
_CANNOT_BE_TYPED = re.compile(r"^$|^\s|\s$|[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def read_names(path: str, key_and_name: Sequence[Column], encoding: str) -> dict[str, str]:
    names: dict[str, str] = {}
    for line, cells in read_table(Stream(expand_home(path)), key_and_name, encoding):
        key, name = (_plain_text(cell, f"{path}: row", line) for cell in cells)
        if key and name and names.setdefault(key, name) != name:
            raise ValueError(
                f"{path}: row {line} calls {key!r:.60} {name!r:.60}, but an earlier row calls it {names[key]!r:.60}. "
                "Keep one of the two."
            )
    return names


def names_by_key(names: Names | None, keys: Sequence[Hashable]) -> dict[str, str]:
    """Keys are matched as text, since files turn 7 into "7". A missing or blank name is no name."""
    if names is None:
        return {}
    if not hasattr(names, "items") or hasattr(type(names), "columns"):  # A pandas Series will do, but no frame.
        raise TypeError(f"names must map keys to their names, as a dict does, not be a {type(names).__name__}.")
    found = {_text_of(key): text for key, name in names.items() if (text := _plain_text(name, "The name of", key))}
    if not any(_text_of(key) in found for key in keys):
        given = f"such as {next(iter(found))!r:.60}" if found else "of which there are none"
        raise ValueError(
            f"The vectors have keys such as {keys[0]!r:.60}, and none of them is among the keys with a name, {given}. "
            "Name those keys."
        )
    return found


def labels_of(keys: Sequence[Hashable], names: dict[str, str]) -> list[str | tuple[str, str]]:
    """For each key its label or, if that is a name, the label and the key, by which it is found too."""
    texts = list(map(_text_of, keys))
    labels = [_typeable(" ".join(names[text].split()) if text in names else text) for text in texts]
    uses = Counter(labels)
    labels = [
        f"{label} ({_typeable(text)})" if uses[label] > 1 and text in names else label
        for label, text in zip(labels, texts)
    ]
    return [(label, _typeable(text)) if text in names else label for label, text in zip(_numbered(labels), texts)]


def _numbered(labels: list[str]) -> list[str]:
    """Tell apart what still looks the same, such as 7 and "7"."""
    taken, uses, result = set(labels), Counter[str](), []
    for label in labels:
        uses[label] += 1
        while uses[label] > 1 and f"{label} #{uses[label]}" in taken:
            uses[label] += 1
        result.append(f"{label} #{uses[label]}" if uses[label] > 1 else label)
    return result


def _text_of(key: Hashable) -> str:
    return str(plain_key(key))


def _plain_text(cell: Any, place: str, number: Any) -> str:
    if not isinstance(text := content_of(cell, place, number), str):
        raise TypeError(f"{place} {number} is {cell!r:.60}. Make it one string.")
    return text.strip()


def _typeable(text: str) -> str:
    text = repr(text) if _CANNOT_BE_TYPED.search(text) else text
    return text if len(text) <= _MAX_LENGTH else text[: _MAX_LENGTH - 1] + "…"
