"""Joining frequent pairs of words, with the result of gensim's `Phrases`."""

import logging
from collections.abc import Collection, Container, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from gensim.models.phrases import ENGLISH_CONNECTOR_WORDS, FrozenPhrases, Phrases

from gensim_glove._base.progress import Stage
from gensim_glove._base.resources import Resources
from gensim_glove._base.threads import Threads
from gensim_glove._counting import release_free_memory
from gensim_glove._text.corpus import open_corpus
from gensim_glove._text.pairs import find_phrases, stretches
from gensim_glove._text.tokens import TokenizedText
from gensim_glove._tokens import PairJoiner

logger = logging.getLogger(__name__)

TokenLists = Iterable[list[str]]


@dataclass
class Phrased:
    """Sentences with their phrases joined. Unless a model is `given`, it is learnt from them when first needed."""

    sentences: TokenLists
    given: Any = None
    connector_words: Collection[str] = ENGLISH_CONNECTOR_WORDS
    _learnt: Any = field(default=None, init=False)

    def __iter__(self) -> Iterator[list[str]]:
        return join_phrases(self.sentences, self.model)

    @property
    def model(self) -> Any:
        if self._known is None:
            self.learn(Resources.check())
        return self._known

    @property
    def can_be_read(self) -> bool:
        """A subclass may have rules of its own, and without a delimiter a phrase does not show its words."""
        return self.given is None or type(self.given) in (Phrases, FrozenPhrases) and bool(self.given.delimiter)

    def learn(self, resources: Resources) -> None:
        if self._known is None:
            with Threads(resources.workers) as threads:
                self._read_unjoined(resources, threads)

    def read(self, resources: Resources, threads: Threads, keep_ids: bool) -> TokenizedText:
        """One reading serves to learn the phrases and to join them."""
        text, model = self._read_unjoined(resources, threads), self._known
        if type(model) is FrozenPhrases:
            phrases, judge = joined_by(model), None
        else:  # It scores a pair by the words as they come, but lists its phrases as split at each delimiter.
            phrases, judge = list(model.export_phrases()), partial(_is_phrase, model)
        joiner = PairJoiner(text.lexicon, model.connector_words, model.delimiter, phrases, judge)
        with Stage("joining phrases", None, "words", resources.progress) as stage:
            text.rewrite(joiner.join, stretches(_emptying(text.pieces), joiner.cut), keep_ids, stage)
        return text

    @property
    def _known(self) -> Any:
        return self._learnt if self.given is None else self.given

    def _read_unjoined(self, resources: Resources, threads: Threads) -> TokenizedText:
        text = TokenizedText(open_corpus(self.sentences, None), resources, threads)
        for token in text.objects:
            if not isinstance(token, str):
                raise TypeError(f"Only strings can be joined into phrases, not {token!r:.60}. Convert the tokens.")
        if self._known is None:
            model = Phrases(connector_words=self.connector_words).freeze()
            model.phrasegrams, model.lifecycle_events = find_phrases(text, model), []
            logger.info("found %i phrases in %i words", len(model.phrasegrams), text.n_tokens)
            self._learnt = model
            release_free_memory()  # Or the pairs would add to the peak of counting.
        return text


def join_phrases(documents: TokenLists, model: Any) -> Iterator[list[str]]:
    return ([token for token, _ in model.analyze_sentence(tokens)] for tokens in documents)


def frozen(phrases: Collection[str], delimiter: str, connector_words: Collection[str]) -> FrozenPhrases:
    """A model that joins these phrases."""
    model = Phrases(delimiter=delimiter, connector_words=connector_words).freeze()
    model.phrasegrams, model.lifecycle_events = dict.fromkeys(phrases, float("inf")), []
    return model


def pruned(model: Any, keys: Container[Any] | None) -> FrozenPhrases | None:
    """A frozen copy with just the phrases among the keys, if given. None for a subclass, which has its own rules."""
    is_plain = type(model) in (Phrases, FrozenPhrases)
    return frozen(joined_by(model, keys), model.delimiter, model.connector_words) if is_plain else None


def united(first: Any, second: Any) -> Any:
    if first is None or second is None or first is second:
        return first or second
    return frozen(joined_by(first) + joined_by(second), first.delimiter, first.connector_words | second.connector_words)


def joined_by(model: Any, among: Container[Any] | None = None) -> list[str]:
    """The phrases that a model joins. `export_phrases` misjudges those with a word that holds the delimiter."""
    if isinstance(model, FrozenPhrases):
        joined = (key for key, score in model.phrasegrams.items() if score > model.threshold)
        return [key for key in joined if among is None or key in among]
    candidates = (key for key in model.vocab if among is None or key in among)
    return [key for key in candidates if any(_is_phrase(model, words) for words in runs_of_words(key, model))]


def runs_of_words(phrase: str, model: Any) -> Iterator[list[str]]:
    """Each run of words that could be joined into it: two words, with nothing but connector words between them."""
    parts, join = phrase.split(model.delimiter) if model.delimiter else list(phrase), model.delimiter.join
    for start in range(1, len(parts)):
        for stop in range(start, len(parts)):
            first, last = join(parts[:start]), join(parts[stop:])
            if first not in model.connector_words and last not in model.connector_words:
                yield [first, *parts[start:stop], last]
            if parts[stop] not in model.connector_words:
                break


def _is_phrase(model: Phrases, words: list[str]) -> bool:
    return model.score_candidate(words[0], words[-1], words[1:-1])[1] is not None


def _emptying(items: list[Any]) -> Iterator[Any]:
    """Frees each item's memory as soon as it has been used."""
    items.reverse()
    while items:
        yield items.pop()
