"""The many forms that documents come in, each as a text or a list of tokens, with its tags."""

import os
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from itertools import count, islice, repeat, starmap
from typing import Any

import numpy as np
from scipy import sparse

from gensim_glove._base.plain_keys import plain_key
from gensim_glove._base.streams import streams_in
from gensim_glove._tables.kinds import plain_text
from gensim_glove._tables.values import Content, content_of, is_frame, refuse_texts_as_tokens, values_of
from gensim_glove._text.corpus import FileCorpus, IterableCorpus, RawText
from gensim_glove._text.documents import Documents
from gensim_glove._text.reading import Analyzer, analyzer_of
from gensim_glove._text.words import tokenize

Tags = list[Hashable] | None  # None if the document came without any, and is to be numbered.

_FIRST_DOCUMENTS = 512  # They show whether the documents are texts or tokens.


class _Tokens(list[Any]):
    """Those that `Documents` made, with their text if there is one, and whether their phrases are joined already."""

    def __init__(self, tokens: Iterable[Any], are_joined: bool, text: str = "") -> None:
        super().__init__(tokens)
        self.are_joined, self.text = are_joined, text


def tokens_in(content: Content, analyzer: Analyzer) -> list[Any]:
    return list(content) if isinstance(content, _Tokens) and content.are_joined else analyzer(content)


def rereadable(documents: Any) -> Iterable[Any]:
    return list(documents) if isinstance(documents, Iterator) else checked(documents)


def checked(documents: Any) -> Iterable[Any]:
    """A table of one column stands for that column."""
    if isinstance(documents, str | bytes | os.PathLike) or sparse.issparse(documents):
        raise ValueError(
            f"Expected many documents, not one {type(documents).__name__}. Pass a list, or Documents(path)."
        )
    is_array = isinstance(documents, np.ndarray) and documents.shape[1:] == (1,) and documents.dtype.kind in "OU"
    if is_frame(documents) or is_array:
        if np.shape(documents)[1:] != (1,):
            raise ValueError("Expected one column of documents, not a table. Select it, as in table['body'].")
        return np.asarray(documents)[:, 0]
    return documents


def contents_in(documents: Iterable[Any]) -> Iterator[Content]:
    """Raw text stays raw, for the analyzer of the vectors, unless `Documents` were given a tokenizer or phrases."""
    if isinstance(documents, FileCorpus):
        return _lines_in(documents)
    if not isinstance(documents, Documents):
        return (content for content, _ in _unpacked(documents))
    if not documents._is_own_iteration:
        return (_Tokens(content, documents.phrases is not None) for content, _ in _unpacked(documents))
    phrases = getattr(documents._phrased, "given", None)
    if documents._is_text and documents._tokenizer is tokenize and phrases is None:
        return starmap(documents._joined_text, documents._entries(None))
    join, text_of = Analyzer(None, phrases), documents._joined_text if documents._is_text else lambda *entry: ""
    return (_Tokens(join(documents._tokens(*at)), phrases is not None, text_of(*at)) for at in documents._entries(None))


def tagged(documents: Any) -> Iterator[tuple[Content, Tags]]:
    """The labels of `Documents` are their tags."""
    if have_ids(documents):
        return zip(contents_in(documents), map(_tags, documents.labels, count()), strict=True)
    if isinstance(documents, FileCorpus | Documents):
        return zip(contents_in(documents), repeat(None))
    return _unpacked(documents, refuse_pairs=True)


def have_ids(documents: Iterable[Any]) -> bool:
    return isinstance(documents, Documents) and hasattr(documents, "labels")


def listed(tags: Any) -> list[Hashable]:
    """Doc2Vec would take each letter of a lone string for a tag."""
    is_lone = isinstance(tags, str | bytes) or not isinstance(tags, Iterable)
    return list(map(plain_key, [tags] if is_lone else values_of(tags, "The tags")))


def analyzer_in(documents: Iterable[Any]) -> Analyzer:
    """For vectors that are to be trained on them."""
    if isinstance(documents, Documents):
        return analyzer_of(IterableCorpus(documents))
    first = [content for content in islice(contents_in(documents), _FIRST_DOCUMENTS) if content]
    return Analyzer(tokenize if first and all(isinstance(content, str) for content in first) else None)


def refuse_rows_of_text(documents: Iterable[Any], words: Iterable[Hashable] | None = None) -> None:
    """They look like lists of tokens, but have one length, or else spaces that none of the known `words` has."""
    lists = [content for content in islice(contents_in(documents), _FIRST_DOCUMENTS) if isinstance(content, list)]
    if any(map(_has_spaces, lists)) and not _has_spaces(words or ()):
        refuse_texts_as_tokens(lists, may_be_names=words is None and len(set(map(len, lists))) > 1)


@dataclass
class Sentences(RawText):
    """The documents as a corpus for `GloVe`."""

    documents: Iterable[Any]
    analyzer: Analyzer

    def __iter__(self) -> Iterator[list[Any]]:
        return (tokens_in(content, self.analyzer) for content in contents_in(self.documents))

    def _raw_texts(self) -> Iterator[str] | None:
        sample = islice(contents_in(self.documents), 1 if isinstance(self.documents, Documents) else None)
        is_raw = self.analyzer == Analyzer(tokenize) and all(isinstance(content, str) for content in sample)
        return contents_in(self.documents) if is_raw else None  # type: ignore[return-value]


def _has_spaces(tokens: Iterable[Any]) -> bool:
    return any(isinstance(token, str) and " " in token for token in tokens)


def _unpacked(documents: Iterable[Any], refuse_pairs: bool = False) -> Iterator[tuple[Content, Tags]]:
    for number, document in enumerate(documents):
        if hasattr(document, "words") and hasattr(document, "tags"):
            yield content_of(document.words, "Document", number), _tags(document.tags, number)
        elif refuse_pairs and isinstance(document, tuple) and len(document) == 2:
            cure = "Pass ids and texts as Documents(table, labels=...) or TaggedDocuments, and tokens as a list."
            raise TypeError(f"Document {number} is a pair, {document!r:.60}. {cure}")
        else:
            yield content_of(document, "Document", number), None


def _tags(given: Any, number: int) -> list[Hashable]:
    tags = listed(given)
    for tag in tags:
        if not isinstance(tag, str | int | tuple) or tag == "":
            cure = "Give it a string or an integer."
            raise ValueError(f"Document {number}, counted from 0, has {tag!r:.60} for its tag. {cure}")
    return tags


def _lines_in(corpus: FileCorpus) -> Iterator[Content]:
    """As in `TaggedLineDocument`, only a line feed ends a line, and an empty line is a document too."""
    for part in corpus.parts:
        for stream in streams_in(part.pipe or part.path):
            with plain_text(stream, part.encoding) as lines:
                lines.reconfigure(newline="\n")  # type: ignore[attr-defined]
                yield from map(str.split, lines)
