"""Documents in memory at a few bytes a token, their labels, and the uses of a word in them.

A unit is the documents of one cluster and label. Without clusters, each document is one.
"""

from array import array
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping
from itertools import count, pairwise
from os import PathLike
from typing import Any, NamedTuple

import numpy as np

from gensim_glove._base.plain_keys import plain_key
from gensim_glove._tables.values import content_of, values_of
from gensim_glove._text.corpus import open_corpus
from gensim_glove._text.words import tokenize
from gensim_glove.contexts import _spellings
from gensim_glove.groups._labels import cells, check_same_order, in_order, listed
from gensim_glove.groups._pools import members_of, name_of
from gensim_glove.groups._statistics import Indices

MIN_GROUP_UNITS = 5


class Spans(NamedTuple):
    """The uses of a word."""

    starts: Indices
    stops: Indices
    documents: Indices


class HeldText:
    """Iterating gives the token lists again."""

    def __init__(self, documents: Iterable[Any], clusters: Iterable[Hashable] | None) -> None:
        check_same_order(documents=documents, clusters=clusters)
        clusters = None if clusters is None else listed("clusters", clusters)
        id_of: defaultdict[Hashable, int] = defaultdict(count().__next__)
        ids, bounds = array("i"), [0]
        for tokens in _token_lists(documents):
            ids.extend(map(id_of.__getitem__, tokens))
            bounds.append(len(ids))
        self.id_of, self.tokens = dict(id_of), list(map(plain_key, id_of))
        self.ids, self.bounds = np.frombuffer(ids, np.int32), np.array(bounds, np.intp)
        self.has_text = np.diff(self.bounds) > 0
        self.cluster_of = np.arange(len(self.has_text)) if clusters is None else self._numbers("clusters", clusters)
        self.clusters_with_text = np.unique(self.cluster_of[self.has_text])
        self.unit_name = "documents" if clusters is None else "clusters"

    def __iter__(self) -> Iterator[list[Hashable]]:
        return (self.between(start, stop) for start, stop in pairwise(self.bounds.tolist()))

    def between(self, start: int, stop: int) -> list[Hashable]:
        return list(map(self.tokens.__getitem__, self.ids[start:stop].tolist()))

    def _numbers(self, name: str, values: list[Any], order: Iterable[Any] = ()) -> Indices:
        """A number for each document's value: its place in `order`, or else in the order of appearance."""
        if len(values) != len(self.has_text):
            raise ValueError(
                f"There are {len(self.has_text):,} documents but {len(values):,} {name}. Give one for each document."
            )
        numbers = {value: number for number, value in enumerate(order)}
        return np.array([numbers.setdefault(value, len(numbers)) for value in values], np.intp)


class LabelledText(HeldText):
    def __init__(
        self, documents: Iterable[Any], labels: Iterable[Hashable], clusters: Iterable[Hashable] | None
    ) -> None:
        check_same_order(documents=documents, labels=labels, clusters=clusters)
        kind, labels = getattr(labels, "dtype", None), listed("labels", labels)
        super().__init__(documents, clusters)
        self.counts = np.bincount(self.ids, minlength=len(self.tokens))
        self._places, self._firsts = np.argsort(self.ids, kind="stable"), np.append(0, self.counts.cumsum())
        self.pools: dict[Hashable, list[Any]] = {}  # by their names

        self.groups, self.is_ordered = in_order(list(dict.fromkeys(labels)), kind)
        group_of = self._numbers("labels", labels, self.groups)
        self.unit_of = self._numbers("units", list(zip(group_of.tolist(), self.cluster_of.tolist())))
        first_documents = np.unique(self.unit_of, return_index=True)[1]
        self.group_of_unit, self.cluster_of_unit = group_of[first_documents], self.cluster_of[first_documents]
        self._check_groups()

    def choose(self, words: Iterable[Any]) -> list[Hashable]:
        """Keep the words as `pools`, and return their names, once it is known that each word occurs."""
        if isinstance(words, Mapping):
            self.pools = {plain_key(name): members_of(pool, self.id_of) for name, pool in words.items()}
        else:
            self.pools = dict(map(self.named, cells("words", words)))
        for members in self.pools.values():
            self.find(members)
        return list(self.pools)

    def named(self, word: Any) -> tuple[Hashable, list[Any]]:
        """The name and the members of a word, a list of words, or one of the `pools`."""
        if isinstance(word, Hashable) and word in self.pools:
            return word, self.pools[word]
        members = members_of(word, self.id_of)
        return name_of(members), members

    def find(self, words: list[Any]) -> Spans:
        """The uses of any of these words and phrases. One that lies within another is not counted again."""
        found = [np.hstack([self._find(spelling) for spelling in _spellings(word)]) for word in words]
        if absent := ", ".join(repr(word) for word, spans in zip(words, found) if not spans.size):
            raise ValueError(f"{absent} never occurs in the documents. Spell it as their tokens are, in the same case.")
        spans = np.hstack(found)
        spans = spans[:, np.lexsort([-spans[1], spans[0]])]
        return Spans(*spans[:, np.diff(np.maximum.accumulate(spans[1]), prepend=0) > 0])

    def _find(self, tokens: list[Hashable]) -> Indices:
        """The three rows of `Spans`."""
        if not all(token in self.id_of for token in tokens):
            return np.empty((3, 0), np.intp)
        first, *others = map(self.id_of.__getitem__, tokens)
        starts = self._places[self._firsts[first] : self._firsts[first + 1]]
        documents = np.searchsorted(self.bounds, starts, "right") - 1
        matches = starts + len(tokens) <= self.bounds[documents + 1]
        for distance, other in enumerate(others, 1):
            matches &= self.ids.take(starts + distance, mode="clip") == other
        return np.array([starts, starts + len(tokens), documents])[:, matches]

    def _check_groups(self) -> None:
        if len(self.groups) < 2:
            raise ValueError(f"A comparison needs two groups or more, but the labels are {self.groups}.")
        sizes = np.bincount(self.group_of_unit[np.unique(self.unit_of[self.has_text])], minlength=len(self.groups))
        if small := [f"{group!r} has {n}" for group, n in zip(self.groups, sizes) if n < MIN_GROUP_UNITS]:
            raise ValueError(
                f"Too few {self.unit_name}: each group needs at least {MIN_GROUP_UNITS} with text, but "
                f"{', '.join(small[:5])}{', ...' * (len(small) > 5)}. Leave small groups out, or merge them."
            )


def _token_lists(documents: Any) -> Iterable[Iterable[Hashable]]:
    if isinstance(documents, str | bytes | PathLike):
        raise TypeError(f"documents must be a list of texts. To read a file, pass Documents({documents!r:.80}).")
    if not hasattr(documents, "get_texts"):  # As gensim's corpora have.
        contents = (content_of(cell, "Document", at) for at, cell in enumerate(values_of(documents, "documents"), 1))
        documents = (tokenize(content) if isinstance(content, str) else content for content in contents)
    return open_corpus(documents, None)
