"""The text's preparation travels with its vectors, so that raw text reaches the keys that training made."""

from collections.abc import Container, Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NoReturn

from gensim.models import KeyedVectors
from gensim.models.phrases import ENGLISH_CONNECTOR_WORDS, FrozenPhrases

from gensim_glove._base import checks
from gensim_glove._base.advice import advise
from gensim_glove._base.pickles import pickled_if_possible, unpickled_or
from gensim_glove._text.by_name import picklable
from gensim_glove._text.documents import Documents, Tokenizer, with_other_defaults
from gensim_glove._text.phrases import frozen, joined_by, pruned, united
from gensim_glove._text.reading import Analyzer
from gensim_glove._text.words import WORD, compiled, tokenize, tokenize_unsegmented

Keys = Mapping[Hashable, int]

_ATTRIBUTE = "preparation"
_VERSION = 2
# Ours are stored by these names. A name never changes its meaning, so a new way of splitting gets a new one.
_OUR_TOKENIZERS = {"tokenize": tokenize_unsegmented, "tokenize with ICU": tokenize}


def record(vectors: KeyedVectors, analyzer: Analyzer, is_update: bool = False) -> None:
    """An update adds to the record. Once the vectors have a vocabulary, phrases that are not in it are dropped."""
    earlier = _record_of(vectors) if is_update else _Record()
    if analyzer != Analyzer():
        phrases = united(earlier.phrases, analyzer.phrases)
        phrases = pruned(phrases, vectors.key_to_index or None) or phrases
        setattr(vectors, _ATTRIBUTE, _Record(earlier.tokenizer or analyzer.tokenizer, phrases, earlier.unread))


def copy_preparation(source: KeyedVectors, target: KeyedVectors) -> None:
    """Without the phrases that the target has no key for."""
    if (held := _record_of(source)) != _Record():
        setattr(target, _ATTRIBUTE, replace(held, phrases=pruned(held.phrases, target.key_to_index) or held.phrases))


def recorded(vectors: KeyedVectors) -> Analyzer:
    """It has no tokenizer if the text came as tokens, or the vectors from a format that holds nothing else."""
    held = _record_of(vectors)
    return Analyzer(held.tokenizer, held.phrases)


def split_as_in_vectors(sentences: Any, vectors: KeyedVectors) -> Any:
    """Where the keys are whole clauses, `Documents` are not segmented either, or no query would find their words."""
    has_clauses = isinstance(sentences, Documents) and recorded(vectors).tokenizer is tokenize_unsegmented
    return with_other_defaults(sentences, tokenize_unsegmented, ENGLISH_CONNECTOR_WORDS) if has_clauses else sentences


def analyzer_for(vectors: KeyedVectors, tokenizer: Tokenizer | None = None, keys: Keys | None = None) -> Analyzer:
    """With the tokenizer given, or else the one recorded, or else one that follows the keys, which takes a while."""
    known = recorded(vectors)
    if tokenizer := tokenizer or known.tokenizer:
        return Analyzer(tokenizer, known.phrases)
    phrases, keys = phrases_of(vectors), keys or vectors.key_to_index
    if tokenize(text := " ".join(key for key in keys if isinstance(key, str))) == text.split():
        tokenizer = tokenize
    else:
        parts = {part for key in joined_by(phrases) for part in key.split(phrases.delimiter or None)} if phrases else ()
        tokenizer = partial(_segment_into, keys, parts)
    if phrases is None or known.phrases is not None:
        return Analyzer(tokenizer, known.phrases)
    return Analyzer(Analyzer(tokenizer, phrases))  # Phrases that are only inferred leave lists of tokens alone.


def phrases_of(vectors: KeyedVectors) -> Any:
    """Where nothing was recorded, keys such as new_york are taken for phrases."""
    if (known := recorded(vectors)) != Analyzer():
        return known.phrases
    keys = [key for key in vectors.index_to_key if isinstance(key, str) and "_" in key.strip("_")]
    return frozen(keys, "_", ENGLISH_CONNECTOR_WORDS) if keys else None


def _segment_into(keys: Keys, parts: Container[str], text: str) -> list[str]:
    """Segment the clauses that are not keys themselves."""
    tokens = _split_into(keys, parts, text)
    return [word for token in tokens for word in ([token] if token in keys or token in parts else tokenize(token))]


def _split_into(keys: Keys, parts: Container[str], text: str) -> list[str]:
    """Keep a word's punctuation and case as far as the keys have them. Stored vectorizers name this function."""
    tokens: list[str] = []
    for piece in text.split():
        for word in [piece] if piece in keys or piece in parts else compiled(WORD).findall(piece):
            tokens += [word] if word in keys or word in parts else tokenize_unsegmented(word)
    return tokens


@dataclass(frozen=True)
class _Record:
    """Pickles as plain values, so that the vectors open with gensim alone."""

    tokenizer: Any = None
    phrases: Any = None
    unread: dict[str, Any] = field(default_factory=dict)  # Pickles that fail here, but may not for the next reader.

    def __reduce__(self) -> Any:
        tokenizer, phrases = self.tokenizer, self.phrases
        name = next((name for name, ours in _OUR_TOKENIZERS.items() if tokenizer is ours), None)
        if type(phrases) is FrozenPhrases:
            phrases = list(phrases.phrasegrams), phrases.delimiter, sorted(phrases.connector_words)
        elif phrases is not None:
            phrases = _pickled(phrases)
        stored = {"version": _VERSION, "tokenizer": name or tokenizer and _pickled(tokenizer), "phrases": phrases}
        return dict, (stored | self.unread,)

    def __deepcopy__(self, memo: dict[int, Any]) -> "_Record":
        return self


def _pickled(step: Any) -> bytes:
    """Say now what will be missed after loading."""
    if not (pickled := pickled_if_possible(picklable(step))) or b"__main__" in pickled:
        advise(
            f"The tokenizer is saved by name, and another program cannot import {step!r:.80}, so there these vectors "
            "will take only lists of tokens. To keep it, define it at the top level of a module that you import."
        )
    return pickled


def _record_of(vectors: KeyedVectors) -> _Record:
    if isinstance(held := getattr(vectors, _ATTRIBUTE, _Record()), dict):
        setattr(vectors, _ATTRIBUTE, held := _loaded(held))
    return held


def _loaded(stored: dict[str, Any]) -> _Record:
    checks.version("The record of these vectors' tokenizer", stored["version"], _VERSION)
    tokenizer, phrases = stored["tokenizer"], stored["phrases"]
    phrases = unpickled_or(lost_tokenizer, phrases) if isinstance(phrases, bytes) else phrases and frozen(*phrases)
    if phrases is lost_tokenizer:
        return _Record(lost_tokenizer, None, stored)
    if not isinstance(tokenizer, bytes):
        return _Record(tokenizer and _OUR_TOKENIZERS[tokenizer], phrases)
    function = unpickled_or(lost_tokenizer, tokenizer)
    return _Record(function, phrases, {"tokenizer": tokenizer} if function is lost_tokenizer else {})


def lost_tokenizer(text: str) -> NoReturn:
    raise RuntimeError(
        "These vectors were trained with a tokenizer that is not at hand: it had no name to be stored by, or its "
        "module cannot be imported. Pass lists of tokens in place of raw text."
    )
