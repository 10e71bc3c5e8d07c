"""The uses of a word as vectors, summed by unit."""

from typing import Any

import numpy as np
from scipy import sparse

from gensim_glove._base.arrays import Doubles
from gensim_glove.contexts import ALaCarte
from gensim_glove.groups._statistics import MIN_UNITS, Indices, Sample, sum_alike
from gensim_glove.groups._text import LabelledText, Spans
from gensim_glove.groups._whitening import Whitening

_CELLS_AT_ONCE = 1 << 19
_COMMON_COUNT, _MIN_COMMON_WORDS = 20, 500
_ROWS_TO_WHITEN = 10_000


class Concordance:
    """Places the uses of words in the space of a map's vectors."""

    def __init__(self, text: LabelledText, induce: ALaCarte) -> None:
        self.text, self.induce = text, induce
        index_of = induce._indices(text.tokens)
        indices = index_of[text.ids]
        self._known_text = indices[indices >= 0]
        self._n_known_before = np.append(0, np.cumsum(indices >= 0, dtype=np.int64))
        if not len(self._known_text):
            raise ValueError("The vectors have none of the documents' words. Tokenise the documents as theirs were.")
        by_count = np.argsort(-text.counts, kind="stable")
        by_count = by_count[index_of[by_count] >= 0]
        n_common = max((text.counts[by_count] >= _COMMON_COUNT).sum(), _MIN_COMMON_WORDS)
        self.common_words = index_of[by_count[:n_common]]  # in the vectors

    def unrelated_distance(self) -> float:
        """The mean squared distance between the vectors of two common words."""
        return 2 * float(self.induce.wv.vectors[self.common_words].var(axis=0, dtype=np.float64).sum()) or 1

    def sample(self, words: list[Any]) -> tuple[Sample, Indices]:
        """Like `contexts`, but in the space of the vectors, and for words that some group uses enough."""
        contexts, uses = self.contexts(words)
        if not contexts.by_group():
            raise ValueError(f"No group has {words} in {MIN_UNITS} {self.text.unit_name}. Choose a commoner word.")
        return self.mapped(contexts), uses

    def contexts(self, words: list[Any]) -> tuple[Sample, Indices]:
        """The units in which the pooled words have any context, and their number of uses in each group."""
        spans, text = self.text.find(words), self.text
        units, rows = np.unique(text.unit_of[spans.documents], return_inverse=True)
        sample = Sample(*self._sum_contexts(words, spans, rows), text.group_of_unit[units], text.cluster_of_unit[units])
        return sample.where(sample.weights > 0), np.bincount(sample.groups[rows], minlength=len(text.groups))

    def each_use(self, words: list[Any], spans: Spans) -> Sample:
        """A row for each span, in the space of the vectors. One without context has a weight of 0."""
        text, units = self.text, self.text.unit_of[spans.documents]
        sums, weights = self._sum_contexts(words, spans, np.arange(len(units)))
        return self.mapped(Sample(sums, weights, text.group_of_unit[units], text.cluster_of_unit[units]))

    def mapped(self, contexts: Sample) -> Sample:
        mapping = self.induce._map
        return contexts._replace(sums=contexts.sums @ mapping.matrix + np.outer(contexts.weights, mapping.offset))

    def whitening(self) -> Whitening:
        """From units spread evenly over the text, and their most frequent words."""
        text, vectors, known = self.text, self.induce.wv.vectors, self._known_text
        cells = self.induce._weights[known], known, self._n_known_before[text.bounds]
        bags = sparse.csr_matrix(cells, (len(text.unit_of), len(vectors)))
        units = np.unique(text.unit_of[np.diff(bags.indptr) > 0])
        documents = np.flatnonzero(np.isin(text.unit_of, units[:: 1 + len(units) // _ROWS_TO_WHITEN]))
        bags = sum_alike(text.unit_of[documents], bags[documents]).astype(np.float32)
        means = bags @ vectors / np.asarray(bags.sum(axis=1))
        counts = np.asarray(bags.sum(axis=0))[0]
        words = np.argsort(-counts, kind="stable")[:_ROWS_TO_WHITEN]
        return Whitening(vectors[words], counts[words], means)

    def _sum_contexts(self, words: list[Any], spans: Spans, rows: Indices) -> tuple[Doubles, Doubles]:
        """For each of some rows, the sum of the weighted contexts of its uses, and of their weights."""
        induce, n_rows = self.induce, rows.max() + 1
        sums, weights = np.zeros((n_rows, induce.wv.vector_size)), np.zeros(n_rows)
        limits = spans.starts, spans.stops, self.text.bounds[spans.documents], self.text.bounds[spans.documents + 1]
        step = max(_CELLS_AT_ONCE // (2 * induce.window), 1)
        for part in (slice(first, first + step) for first in range(0, len(rows), step)):
            starts, stops, low, high = (self._n_known_before[places[part]] for places in limits)
            more = induce._sum_contexts(self._known_text, starts, stops, low, high, induce._own_indices(words))
            present, at = np.unique(rows[part], return_inverse=True)
            adder = sparse.csc_matrix((np.ones(len(at), np.float32), at, np.arange(len(at) + 1)))
            sums[present] += adder @ more[0]
            weights[present] += adder @ more[1]
        return sums, weights
