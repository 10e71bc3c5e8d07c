"""The uses of a word as vectors, summed by unit."""

from typing import Any

import numpy as np
from scipy import sparse

from gensim_glove._base.arrays import slices
from gensim_glove.contexts import ALaCarte
from gensim_glove.groups._statistics import MIN_UNITS, Indices, Sample, sum_alike
from gensim_glove.groups._text import LabelledText, Spans

_CELLS_AT_ONCE = 1 << 19
_COMMON_COUNT, _MIN_COMMON_WORDS = 20, 500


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
        # The mean squared distance between the vectors of two common words.
        self.unrelated_distance = 2 * induce.wv.vectors[self.common_words].var(axis=0, dtype=np.float64).sum() or 1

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
        sample = self._sum_contexts(words, spans, rows, units)
        return sample.where(sample.weights > 0), np.bincount(sample.groups[rows], minlength=len(text.groups))

    def each_use(self, words: list[Any], spans: Spans) -> Sample:
        """A row for each span, in the space of the vectors. One without context has a weight of 0."""
        units = self.text.unit_of[spans.documents]
        return self.mapped(self._sum_contexts(words, spans, np.arange(len(units)), units))

    def mapped(self, contexts: Sample) -> Sample:
        mapping = self.induce._map
        return contexts._replace(sums=contexts.sums @ mapping.matrix + np.outer(contexts.weights, mapping.offset))

    def bags(self) -> sparse.csr_matrix:
        """For each unit, the summed weight that each word of the vectors has in it as a context."""
        cells = self.induce._weights[self._known_text], self._known_text, self._n_known_before[self.text.bounds]
        return sum_alike(self.text.unit_of, sparse.csr_matrix(cells, (len(self.text.unit_of), len(self.induce.wv))))

    def _sum_contexts(self, words: list[Any], spans: Spans, rows: Indices, units: Indices) -> Sample:
        """`rows` has the row to which each span is added, and `units` the unit of each row."""
        induce, text = self.induce, self.text
        sums, weights = np.zeros((len(units), induce.wv.vector_size)), np.zeros(len(units))
        limits = spans.starts, spans.stops, text.bounds[spans.documents], text.bounds[spans.documents + 1]
        for part in slices(len(rows), max(_CELLS_AT_ONCE // (2 * induce.window), 1)):
            starts, stops, low, high = (self._n_known_before[places[part]] for places in limits)
            more = induce._sum_contexts(self._known_text, starts, stops, low, high, induce._own_indices(words))
            present = np.unique(rows[part])
            sums[present] += sum_alike(rows[part], more[0])
            weights[present] += sum_alike(rows[part], more[1])
        return Sample(sums, weights, text.group_of_unit[units], text.cluster_of_unit[units])
