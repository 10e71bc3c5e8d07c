"""The many forms that documents come in, each as a text or a list of tokens, with its tags."""

import os
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice, starmap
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
Tagged = Iterable[tuple[Content, Tags]]

FIRST_DOCUMENTS = 512  # They show whether the documents are texts or tokens.


class _Joined(list[Any]):
    """Tokens whose phrases are joined already."""


def tokens_in(content: Content, analyzer: Analyzer) -> list[Any]:
    return list(content) if isinstance(content, _Joined) else analyzer(content)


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
    if not isinstance(documents, Iterable):
        raise TypeError(f"Expected an iterable of documents, not {documents!r:.60}.")
    return documents


def contents_in(documents: Iterable[Any]) -> Iterator[Content]:
    """Raw text stays raw, for the analyzer of the vectors, unless `Documents` were given a tokenizer or phrases."""
    if isinstance(documents, FileCorpus):
        return _lines_in(documents)
    if not isinstance(documents, Documents):
        return (content for content, _ in _unpacked(documents))
    if not documents._is_own_iteration or getattr(documents._phrased, "given", None) is not None:
        return map(list if documents.phrases is None else _Joined, (content for content, _ in _unpacked(documents)))
    is_raw = documents._is_text and documents._tokenizer is tokenize
    return starmap(documents._joined_text if is_raw else documents._tokens, documents._entries(None))


def tagged(documents: Iterable[Any]) -> Iterator[tuple[Content, Tags]]:
    """The labels of `Documents` are their tags."""
    if not isinstance(documents, FileCorpus | Documents):
        yield from _unpacked(documents)
    elif (labels := getattr(documents, "labels", None)) is None:
        yield from ((content, None) for content in contents_in(documents))
    else:
        for number, (content, label) in enumerate(zip(contents_in(documents), labels, strict=True)):
            yield content, _tags(label, number)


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
    if isinstance(documents, FileCorpus):
        return Analyzer()
    first = [content for content in islice(contents_in(documents), FIRST_DOCUMENTS) if content]
    return Analyzer(tokenize if first and all(isinstance(content, str) for content in first) else None)


def refuse_rows_of_text(documents: Iterable[Any]) -> None:
    """They look like lists of tokens, but the rows of a table have one length."""
    lists = lists_with_spaces(islice(contents_in(documents), FIRST_DOCUMENTS))
    refuse_texts_as_tokens(lists, may_be_names=len(set(map(len, lists))) > 1)


def lists_with_spaces(contents: Iterable[Content]) -> list[Any]:
    """The lists among them, if any of their tokens has a space."""
    lists = [content for content in contents if isinstance(content, list)]
    return lists if any(isinstance(token, str) and " " in token for tokens in lists for token in tokens) else []


@dataclass
class Sentences(RawText):
    """The documents as a corpus for `GloVe`."""

    documents: Iterable[Any]
    analyzer: Analyzer

    def __iter__(self) -> Iterator[list[Any]]:
        return (tokens_in(content, self.analyzer) for content in contents_in(self.documents))

    def _raw_texts(self) -> Iterator[str] | None:
        if self.analyzer != Analyzer(tokenize) or analyzer_in(self.documents).tokenizer is not tokenize:
            return None
        return starmap(_as_text, enumerate(contents_in(self.documents)))


def _as_text(number: int, content: Content) -> str:
    if content and not isinstance(content, str):
        raise TypeError(f"Document {number} is a list, but the first ones are strings. Give them all one form.")
    return content or ""  # type: ignore[return-value]


def _unpacked(documents: Iterable[Any]) -> Iterator[tuple[Content, Tags]]:
    for number, document in enumerate(documents):
        if hasattr(document, "words") and hasattr(document, "tags"):
            yield content_of(document.words, "Document", number), _tags(document.tags, number)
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
