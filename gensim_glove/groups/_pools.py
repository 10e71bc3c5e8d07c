"""Where a word is asked for, a list of words may stand. They are pooled, as if they were one word."""

from collections.abc import Container, Hashable, Iterable
from typing import Any

from gensim.models import KeyedVectors

from gensim_glove._base.arrays import Floats, unit_rows
from gensim_glove._base.plain_keys import plain_key
from gensim_glove.groups._labels import cells


def members_of(words: Any, known: Container[Any]) -> list[Any]:
    """The words of a list, or a list of the one word. A tuple is one word if it is among the `known`."""
    is_known = isinstance(words, Hashable) and words in known
    if is_known or isinstance(words, str | bytes) or not isinstance(words, Iterable):
        return [plain_key(words)]
    if not (members := list(dict.fromkeys(cells("A list of words", words)))):
        raise ValueError("A list of words is empty. Name at least one.")
    return members


def name_of(members: list[Any]) -> Any:
    return members[0] if len(members) == 1 else ", ".join(map(str, members))


def unit_vectors(wv: KeyedVectors, words: list[Any]) -> Floats:
    if unknown := [word for word in words if word not in wv.key_to_index]:
        raise KeyError(f"These words have no vector: {unknown}. Check the spelling and case, or choose commoner ones.")
    return unit_rows(wv.vectors[[wv.key_to_index[word] for word in words]])


def pooled_vector(wv: KeyedVectors, words: list[Any]) -> Floats:
    """Each word has the same weight, however long its vector is."""
    return unit_vectors(wv, words).mean(axis=0)
