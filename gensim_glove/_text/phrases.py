"""Joining frequent pairs of words, with gensim's `Phrases`."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

TokenLists = Iterable[list[str]]


def learn_phrases(documents: TokenLists, phrases: Any) -> Any:
    """The model that the argument `phrases` asks for, or None."""
    if phrases is None or phrases is False:
        return None
    from gensim.models.phrases import FrozenPhrases, Phrases

    if phrases is True:
        return Phrases(documents).freeze()
    if not isinstance(phrases, Phrases | FrozenPhrases):
        raise TypeError(f"phrases must be True, False, or gensim's Phrases or FrozenPhrases, not {phrases!r:.60}.")
    return phrases


def join_phrases(documents: TokenLists, model: Any) -> Iterator[list[str]]:
    return ([token for token, _ in model.analyze_sentence(tokens)] for tokens in documents)


@dataclass
class Phrased:
    sentences: TokenLists
    model: Any

    def __iter__(self) -> Iterator[list[str]]:
        return join_phrases(self.sentences, self.model)
