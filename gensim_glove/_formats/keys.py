"""Refusing, before anything is written, the keys that a file would not give back."""

import codecs
from collections.abc import Callable, Iterable
from numbers import Number

from gensim_glove._formats.gathering import MAX_ROW_SIZE


def check_keys(
    name: object, keys: Iterable[object], format_fault: Callable[[str], str | None], encoding: str, cure: str
) -> None:
    """Raise a ValueError that names the first key which is unfit for any file, or in which `format_fault` finds one."""
    seen: set[str] = set()

    def fault(key: object) -> str | None:
        if not isinstance(key, str | Number | tuple):
            return "it is not a string, a number or a tuple"
        if (key := str(key)) in seen:
            return "another key is written the same"
        try:
            encoded = key.encode(encoding)
        except UnicodeError:
            return f"{encoding} cannot encode it"
        if len(encoded) > MAX_ROW_SIZE // 2:
            return "it is too long"
        if not seen and encoded.startswith(codecs.BOM_UTF8):
            return "it would be taken for a byte order mark"
        seen.add(key)
        return format_fault(key)

    for key in keys:
        if reason := fault(key):
            raise ValueError(f"Cannot write the key {key!r:.200} to {name}: {reason}. {cure}")
