"""Documents with their labels, in memory at a few bytes a token, and the uses of a word in them.

A unit is the documents of one cluster and label. Without clusters, each document is one.
"""

from array import array
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from contextlib import suppress
from itertools import count, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from gensim_glove._base.keyed import plain_key
from gensim_glove._base.progress import Stage
from gensim_glove._text.corpus import Sentences, open_corpus
from gensim_glove._text.vocabulary import numbered
from gensim_glove.contexts import ALaCarte, _spellings
from gensim_glove.groups._statistics import MIN_UNITS, Sample

Indices = NDArray[np.intp]

MIN_GROUP_UNITS = 5
_CELLS_AT_ONCE = 1 << 19
_COMMON_COUNT, _MIN_COMMON_WORDS = 20, 500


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
        kind, labels = getattr(labels, "dtype", None), _listed("labels", labels)
        clusters = None if clusters is None else _listed("clusters", clusters)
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

        self.groups = _in_order(list(dict.fromkeys(labels)), kind)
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
        named = list(dict.fromkeys(tuple(word) if isinstance(word, list) else plain_key(word) for word in words))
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


class Concordance:
    """Places the uses of words in the space of a map's vectors."""

    def __init__(self, text: LabelledText, induce: ALaCarte) -> None:
        self.text, self.induce = text, induce
        index_of = induce._indices(text.tokens)
        indices = index_of[text.ids]
        self._known_text, self._n_known_before = indices[indices >= 0], np.append(0, np.cumsum(indices >= 0))
        if not len(self._known_text):
            raise ValueError("The vectors have none of the documents' words. Tokenise the documents as theirs were.")
        by_count = np.argsort(-text.counts, kind="stable")
        by_count = by_count[index_of[by_count] >= 0]
        n_common = max((text.counts[by_count] >= _COMMON_COUNT).sum(), _MIN_COMMON_WORDS)
        self.common_words = index_of[by_count[:n_common]]  # in the vectors

    def unrelated_distance(self) -> float:
        """The mean squared distance between the vectors of two common words."""
        return 2 * float(self.induce.wv.vectors[self.common_words].var(axis=0, dtype=np.float64).sum()) or 1

    def too_rare(self, word: Any) -> ValueError:
        return ValueError(f"No group has {word!r} in {MIN_UNITS} {self.text.unit_name}. Choose a commoner word.")

    def place(self, word: Any, spans: Spans, rows: Indices) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """For each of some rows, the sum of the weighted vectors of its uses, and of their weights."""
        induce, n_rows = self.induce, rows.max() + 1
        sums, weights = np.zeros((n_rows, induce.wv.vector_size)), np.zeros(n_rows)
        limits = spans.starts, spans.stops, self.text.bounds[spans.documents], self.text.bounds[spans.documents + 1]
        step = max(_CELLS_AT_ONCE // (2 * induce.window), 1)
        for part in (slice(first, first + step) for first in range(0, len(rows), step)):
            starts, stops, low, high = (self._n_known_before[places[part]] for places in limits)
            more = induce._sum_contexts(self._known_text, starts, stops, low, high, induce._own_index(word))
            present, at = np.unique(rows[part], return_inverse=True)
            adder = sparse.csc_matrix((np.ones(len(at), np.float32), at, np.arange(len(at) + 1)))
            sums[present] += adder @ more[0]
            weights[present] += adder @ more[1]
        return sums @ induce._map.matrix + np.outer(weights, induce._map.offset), weights

    def sample(self, word: Any) -> tuple[Sample, Indices]:
        """The units in which a word has any context, and its number of uses in each group."""
        spans, text = self.text.find(word), self.text
        units, rows = np.unique(text.unit_of[spans.documents], return_inverse=True)
        sample = Sample(*self.place(word, spans, rows), text.group_of_unit[units], text.cluster_of_unit[units])
        return sample.where(sample.weights > 0), np.bincount(sample.groups[rows], minlength=len(text.groups))


def _in_order(groups: list[Any], kind: Any) -> list[Any]:
    """That of an ordered categorical, or else sorted. Labels of mixed types keep their order of appearance."""
    if getattr(kind, "ordered", False):
        return sorted(groups, key=list(kind.categories).index)
    for key in float, None:  # Numbers from a CSV file are strings.
        with suppress(TypeError, ValueError):
            return sorted(groups, key=key)
    return groups


def _listed(name: str, values: Any) -> list[Any]:
    if isinstance(values, str | bytes | dict | set) or not isinstance(values, Iterable):
        raise TypeError(f"{name} must be a list with a value for each document, not a {type(values).__name__}.")
    listed = list(map(plain_key, values))
    for number, value in enumerate(listed):
        if not isinstance(value, Hashable):
            raise TypeError(f"{name}[{number}] is a {type(value).__name__}. Give each document one string or number.")
        if value is None or str(value == value) != "True":  # NaN, and the NA and NaT of pandas
            raise ValueError(f"{name}[{number}] is missing ({value}). Give it a value, or leave that document out.")
    return listed
