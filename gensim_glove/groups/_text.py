"""Documents with their labels, in memory at a few bytes a token, and the uses of a word in them.

A unit is the documents of one cluster and label. Without clusters, each document is one.
"""

from array import array
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from itertools import count, pairwise
from typing import Any, NamedTuple

import numpy as np

from gensim_glove._base.plain_keys import plain_key
from gensim_glove._base.progress import Stage
from gensim_glove._text.corpus import Sentences, open_corpus
from gensim_glove._text.vocabulary import numbered
from gensim_glove.contexts import _spellings
from gensim_glove.groups._labels import cells, check_same_order, in_order, listed
from gensim_glove.groups._statistics import Indices

MIN_GROUP_UNITS = 5


class Spans(NamedTuple):
    """The uses of a word."""

    starts: Indices
    stops: Indices
    documents: Indices


class LabelledText:
    """Iterating gives the token lists again."""

    def __init__(
        self, documents: Sentences, labels: Iterable[Hashable], clusters: Iterable[Hashable] | None, progress: bool
    ) -> None:
        check_same_order(documents=documents, labels=labels, clusters=clusters)
        kind, labels = getattr(labels, "dtype", None), listed("labels", labels)
        clusters = None if clusters is None else listed("clusters", clusters)
        id_of: defaultdict[Hashable, int] = defaultdict(count().__next__)
        ids, bounds = array("i"), [0]
        with Stage("reading", len(labels), "documents", progress) as stage:
            for tokens in open_corpus(documents, None):
                ids.extend(map(id_of.__getitem__, tokens))
                bounds.append(len(ids))
                stage.advance(1)
        for name, values in ("labels", labels), ("clusters", clusters):
            if values is not None and len(values) != len(bounds) - 1:
                raise ValueError(
                    f"There are {len(bounds) - 1:,} documents but {len(values):,} {name}. Give one for each document."
                )
        self.id_of, self.tokens = dict(id_of), list(map(plain_key, id_of))
        self.ids, self.bounds = np.frombuffer(ids, np.int32), np.array(bounds)
        self.counts = np.bincount(self.ids, minlength=len(self.tokens))
        self._places, self._firsts = np.argsort(self.ids, kind="stable"), np.append(0, self.counts.cumsum())

        self.groups = in_order(list(dict.fromkeys(labels)), kind)
        units = list(zip(labels, range(len(labels)) if clusters is None else clusters))
        unit_numbers, group_numbers = numbered(dict.fromkeys(units)), numbered(self.groups)
        self.unit_of = np.array([unit_numbers[unit] for unit in units], np.intp)
        self.group_of_unit = np.array([group_numbers[label] for label, _ in unit_numbers], np.intp)
        cluster_numbers = numbered(dict.fromkeys(cluster for _, cluster in unit_numbers))
        self.cluster_of_unit = np.array([cluster_numbers[cluster] for _, cluster in unit_numbers], np.intp)
        self.unit_name = "documents" if clusters is None else "clusters"
        self._check_groups()

    def __iter__(self) -> Iterator[list[Hashable]]:
        return (self.between(start, stop) for start, stop in pairwise(self.bounds.tolist()))

    def between(self, start: int, stop: int) -> list[Hashable]:
        return list(map(self.tokens.__getitem__, self.ids[start:stop].tolist()))

    def frequent(self, min_count: int) -> list[Hashable]:
        if not (words := [self.tokens[at] for at in np.flatnonzero(self.counts >= min_count)]):
            raise ValueError(
                f"No word occurs min_count={min_count} times; the most frequent occurs {self.counts.max()} times. "
                "Lower min_count, or add documents."
            )
        return words

    def named(self, words: Iterable[Any]) -> list[Hashable]:
        """Without repeats, once it is known that each occurs."""
        named = list(dict.fromkeys(tuple(word) if isinstance(word, list) else word for word in cells("words", words)))
        if not named:
            raise ValueError("words is empty. Leave it out to compare all frequent words.")
        for word in named:
            self.find(word)
        return named

    def find(self, word: Any) -> Spans:
        found = []
        for spelling in _spellings(word):
            if all(token in self.id_of for token in spelling):
                first, *others = map(self.id_of.__getitem__, spelling)
                starts = self._places[self._firsts[first] : self._firsts[first + 1]]
                documents = np.searchsorted(self.bounds, starts, "right") - 1
                matches = starts + len(spelling) <= self.bounds[documents + 1]
                for distance, other in enumerate(others, 1):
                    matches &= self.ids.take(starts + distance, mode="clip") == other
                found.append(np.array([starts, starts + len(spelling), documents])[:, matches])
        if not any(part.size for part in found):
            raise ValueError(f"{word!r} never occurs in the documents. Spell it as their tokens are, in the same case.")
        return Spans(*np.hstack(found))

    def count_clusters(self) -> int:
        return len(np.unique(self.cluster_of_unit[self._units_with_text()]))

    def _units_with_text(self) -> Indices:
        return np.unique(self.unit_of[np.diff(self.bounds) > 0])

    def _check_groups(self) -> None:
        if len(self.groups) < 2:
            raise ValueError(f"A comparison needs two groups or more, but the labels are {self.groups}.")
        sizes = np.bincount(self.group_of_unit[self._units_with_text()], minlength=len(self.groups))
        small = [f"{group!r} has {n}" for group, n in zip(self.groups, sizes) if n < MIN_GROUP_UNITS]
        if small:
            raise ValueError(
                f"Too few {self.unit_name}: each group needs at least {MIN_GROUP_UNITS} with text, but "
                f"{', '.join(small[:5])}{', ...' * (len(small) > 5)}. Leave small groups out, or merge them."
            )
