"""How a corpus makes its tokens: the fastest way to read it, and the same way for other text."""

from dataclasses import dataclass
from functools import partial
from typing import Any

from gensim_glove._base.resources import Resources
from gensim_glove._base.threads import Threads
from gensim_glove._tables.values import Content
from gensim_glove._text.corpus import Corpus, FileCorpus
from gensim_glove._text.documents import Documents, Tokenizer, tokens_of
from gensim_glove._text.line_sentences import read_as_bytes
from gensim_glove._text.phrases import Phrased, join_phrases
from gensim_glove._text.tokens import TokenizedText
from gensim_glove._text.words import tokenize, tokenize_by, tokenize_unsegmented, unsegmented_words_in, words_in


@dataclass(frozen=True)
class Analyzer:
    """Makes tokens of a string or a list as some corpus did, without holding that corpus."""

    tokenizer: Tokenizer | None = None  # None if it came as tokens. Strings are then split at white space.
    phrases: Any = None

    def __call__(self, content: Content) -> list[Any]:
        tokens = tokens_of(content, self.tokenizer or str.split)
        return tokens if self.phrases is None else next(join_phrases([tokens], self.phrases))

    def __reduce__(self) -> Any:
        return Analyzer, (self.tokenizer, self.phrases)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Only a pickle from before `tokenize` segmented has a state, and its vectors have whole clauses for keys."""
        vars(self).update(
            state, tokenizer=tokenize_unsegmented if state["tokenizer"] is tokenize else state["tokenizer"]
        )


def analyzer_of(corpus: Corpus) -> Analyzer:
    """Ask once the corpus has been read, or its phrases are learnt in a pass of their own."""
    source = corpus if isinstance(corpus, FileCorpus) else corpus.sentences
    if isinstance(source, Documents):
        applies = source._is_own_iteration and (source._is_text or source._tokenizer is not tokenize)
        return Analyzer(source._tokenizer if applies else None, source.phrases)
    source, phrases = (source.sentences, source.model) if isinstance(source, Phrased) else (source, None)
    if not isinstance(source, FileCorpus):
        return Analyzer(None, phrases)
    if (find_words := source.parts[0].find_words if source.parts else None) is None:
        return Analyzer(None, phrases)
    by_name: dict[Any, Tokenizer] = {words_in: tokenize, unsegmented_words_in: tokenize_unsegmented}
    return Analyzer(by_name.get(find_words, partial(tokenize_by, find_words)), phrases)


def read_text(corpus: Corpus, resources: Resources, threads: Threads, keep_ids: bool) -> TokenizedText:
    if (phrased := _phrased_in(corpus)) and phrased.can_be_read:
        return phrased.read(resources, threads, keep_ids)
    return TokenizedText(read_as_bytes(corpus), resources, threads, keep_ids)


def learn_phrases_of(corpus: Corpus, resources: Resources) -> None:
    """Iterating over the corpus would learn them too, but with the default resources."""
    if phrased := _phrased_in(corpus):
        phrased.learn(resources)


def _phrased_in(corpus: Corpus) -> Phrased | None:
    source = None if isinstance(corpus, FileCorpus) else corpus.sentences
    if isinstance(source, Documents) and source._is_own_iteration:
        return source._phrased
    return source if isinstance(source, Phrased) else None
