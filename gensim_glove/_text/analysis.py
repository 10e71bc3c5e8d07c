"""The text's preparation travels with its vectors, so that raw text reaches the keys that training made."""

import warnings
from collections.abc import Collection, Container, Hashable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, NoReturn

from gensim.models import KeyedVectors
from gensim.models.phrases import ENGLISH_CONNECTOR_WORDS, FrozenPhrases, Phrases

from gensim_glove._base import checks
from gensim_glove._base.pickles import pickled_if_possible, unpickled_or
from gensim_glove._text.documents import Tokenizer
from gensim_glove._text.reading import Analyzer
from gensim_glove._text.words import WORD, tokenize

Keys = Mapping[Hashable, int]

_ATTRIBUTE = "preparation"
_VERSION = 1


def record(vectors: KeyedVectors, analyzer: Analyzer, is_update: bool = False) -> None:
    """An update's phrases join those that the vectors have."""
    earlier = recorded(vectors)
    if is_update:
        analyzer = Analyzer(earlier.tokenizer or analyzer.tokenizer, _united(earlier.phrases, analyzer.phrases))
    if analyzer not in (Analyzer(), earlier):
        setattr(vectors, _ATTRIBUTE, _Record(analyzer))


def copy_preparation(source: KeyedVectors, target: KeyedVectors) -> None:
    if hasattr(source, _ATTRIBUTE):
        setattr(target, _ATTRIBUTE, getattr(source, _ATTRIBUTE))


def recorded(vectors: KeyedVectors) -> Analyzer:
    """It has no tokenizer if the text came as tokens, or the vectors from a format that holds nothing else."""
    held = getattr(vectors, _ATTRIBUTE, None)
    if isinstance(held, dict):
        setattr(vectors, _ATTRIBUTE, held := _Record(_thawed(held), held))
    return Analyzer() if held is None else held.analyzer


def analyzer_for(vectors: KeyedVectors, tokenizer: Tokenizer | None = None, keys: Keys | None = None) -> Analyzer:
    """With the tokenizer given, or else the one recorded, or else one that follows the keys, which takes a while."""
    known = recorded(vectors)
    if tokenizer := tokenizer or known.tokenizer:
        return Analyzer(tokenizer, known.phrases)
    phrases, keys = phrases_of(vectors), keys or vectors.key_to_index
    if _is_tokenized(" ".join(key for key in keys if isinstance(key, str))):
        tokenizer = tokenize
    else:
        parts = {part for phrase in phrases.phrasegrams for part in phrase.split(phrases.delimiter)} if phrases else ()
        tokenizer = partial(_split_into, keys, parts)
    if phrases is None or known.phrases is not None:
        return Analyzer(tokenizer, known.phrases)
    return Analyzer(Analyzer(tokenizer, phrases))  # Phrases that are only inferred leave lists of tokens alone.


def phrases_of(vectors: KeyedVectors) -> FrozenPhrases | None:
    """Where nothing was recorded, keys such as new_york are taken for phrases."""
    if (known := recorded(vectors)) != Analyzer():
        return None if known.phrases is None else _as_frozen(known.phrases)
    keys = [key for key in vectors.index_to_key if isinstance(key, str) and "_" in key.strip("_")]
    return _phrases(keys, "_", ENGLISH_CONNECTOR_WORDS) if keys else None


def _is_tokenized(text: str) -> bool:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # The keys of a segmented script lack no spaces.
        return tokenize(text) == text.split()


def _split_into(keys: Keys, parts: Container[str], text: str) -> list[str]:
    """Keep a word's punctuation and case as far as the keys have them."""
    import regex  # Training need not wait for it.

    tokens: list[str] = []
    find_words = regex.compile(WORD).findall
    for piece in text.split():
        for word in [piece] if piece in keys or piece in parts else find_words(piece):
            tokens += [word] if word in keys or word in parts else tokenize(word)
    return tokens


@dataclass(frozen=True)
class _Record:
    """Pickles as plain values, so that the vectors open with gensim alone."""

    analyzer: Analyzer
    stored: dict[str, Any] | None = None  # As it was loaded. What is missing here may be there for the next reader.

    def __reduce__(self) -> Any:
        return dict, (self.stored or _frozen(self.analyzer),)

    def __deepcopy__(self, memo: dict[int, Any]) -> "_Record":
        return self


def _frozen(analyzer: Analyzer) -> dict[str, Any]:
    tokenizer, phrases = analyzer.tokenizer, analyzer.phrases
    if type(phrases) in (Phrases, FrozenPhrases):
        phrases = _as_frozen(phrases)
        phrases = list(phrases.phrasegrams), phrases.delimiter, sorted(phrases.connector_words)
    elif phrases is not None:  # A subclass may have rules of its own.
        phrases = pickled_if_possible(phrases)
    named = "tokenize" if tokenizer is tokenize else tokenizer and pickled_if_possible(tokenizer)
    return {"version": _VERSION, "tokenizer": named, "phrases": phrases}


def _thawed(stored: dict[str, Any]) -> Analyzer:
    checks.version("The record of these vectors' tokenizer", stored["version"], _VERSION)
    tokenizer, phrases = stored["tokenizer"], stored["phrases"]
    phrases = unpickled_or(lost_tokenizer, phrases) if isinstance(phrases, bytes) else phrases and _phrases(*phrases)
    if phrases is lost_tokenizer:
        return Analyzer(lost_tokenizer)
    tokenizer = unpickled_or(lost_tokenizer, tokenizer) if isinstance(tokenizer, bytes) else tokenizer
    return Analyzer(tokenize if tokenizer == "tokenize" else tokenizer, phrases)


def lost_tokenizer(text: str) -> NoReturn:
    raise RuntimeError(
        "These vectors were trained with a tokenizer that is not at hand: it had no name to be stored by, or its "
        "module is missing. Pass lists of tokens in place of raw text."
    )


def _phrases(phrases: Collection[str], delimiter: str, connector_words: Collection[str]) -> FrozenPhrases:
    model = Phrases(delimiter=delimiter, connector_words=connector_words).freeze()
    model.phrasegrams = dict.fromkeys(phrases, float("inf"))
    return model


def _as_frozen(model: Any) -> FrozenPhrases:
    """With just the phrases that it joins. A `Phrases` also counts every other pair in its text."""
    scores = model.phrasegrams if isinstance(model, FrozenPhrases) else model.export_phrases()
    joined = [phrase for phrase, score in scores.items() if score > model.threshold]
    return _phrases(joined, model.delimiter, model.connector_words)


def _united(first: Any, second: Any) -> Any:
    if first is None or second is None or first is second:
        return second if first is None else first
    first, second = _as_frozen(first), _as_frozen(second)
    connector_words = first.connector_words | second.connector_words
    return _phrases(first.phrasegrams | second.phrasegrams, first.delimiter, connector_words)
