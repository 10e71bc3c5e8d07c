"""All that a search reads. It never changes, so a thread that holds one is safe while the model gets another."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from gensim.models import KeyedVectors
from scipy import sparse

from gensim_glove._base.arrays import Floats
from gensim_glove._counting import release_free_memory
from gensim_glove._documents import ranking
from gensim_glove._documents.bags import Bags, bags_of, in_blocks
from gensim_glove._documents.collection import Collection, Integers
from gensim_glove._documents.matching import Matcher
from gensim_glove._documents.pooling import Pooling
from gensim_glove._documents.vectors import TagVectors, tag_vectors
from gensim_glove._tables.values import Content
from gensim_glove._text.reading import Analyzer

# A longer query is a document, whose rare words are mostly incidental. Places for them would push out better results.
_LONGEST_QUESTION = 100


@dataclass(frozen=True)
class Index:
    """`dv` has a row for each of the collection's tags, and after those any that the user has added to it."""

    collection: Collection
    words: KeyedVectors
    pooling: Pooling
    dv: TagVectors
    _matchers: dict[str | None, Matcher] = field(default_factory=dict, init=False)  # By language, once it is needed.

    @classmethod
    def fit(cls, collection: Collection, words: KeyedVectors) -> "Index":
        pooling = Pooling.fit(collection.counts, collection.key_to_index, words)
        release_free_memory()  # What reading and fitting have freed would add to the peak, which is here.
        means = np.zeros((len(collection.tags), words.vector_size), np.float32)
        _add_means(means, collection, pooling, words, 0)
        return cls(collection, words, pooling, tag_vectors(collection, means))

    @cached_property
    def analyzer(self) -> Analyzer:
        return self.collection.analyzer_for(self.words)

    def changed(self, longer: Collection, rows: Integers) -> "Index":
        """The tags in `rows` lose their documents, and get any that `longer` has after those of this collection."""
        old, n_tags = self.collection, len(self.collection.tags)
        collection = longer.untagged(rows, len(old.rows)) if (rows < n_tags).any() else longer
        is_gone = (rows >= old.n_numbered) & (len(longer) == len(old))
        kept = np.delete(np.arange(n_tags), rows[is_gone])
        means = np.zeros((len(collection.tags), self.dv.vector_size), np.float32)
        np.take(self.dv.vectors, kept, axis=0, out=means[: len(kept)], mode="clip")  # Other modes make a second copy.
        means[rows[~is_gone]] = 0
        _add_means(means, collection, self.pooling, self.words, len(collection) - len(longer) + len(old))
        dv, pooling = tag_vectors(collection, means), self.pooling
        if users := [row for row in range(n_tags, len(self.dv)) if self.dv.index_to_key[row] not in collection]:
            dv.add_vectors([self.dv.index_to_key[row] for row in users], self.dv.vectors[users])
            dv.allocate_vecattrs()
        if forgotten := old.key_to_index.keys() - collection.key_to_index.keys() - self.words.key_to_index.keys():
            pooling = replace(pooling, terms=pooling.terms_of(pooling.terms.key_to_index.keys() - forgotten))
        return Index(collection, self.words, pooling, dv)

    def search(
        self, query: Content, language: str | None, topn: int, tags: list[Any] | None
    ) -> list[tuple[Any, float]]:
        collection = self.collection
        collection.refuse_other_types(tags or [])
        among = None if tags is None else np.unique(collection.rows_of([tag for tag in tags if tag in collection]))
        if (matcher := self._matchers.get(language)) is None:
            delimiter = getattr(self.analyzer.phrases, "delimiter", None) or "_"
            matcher = Matcher(collection.counts.T, list(collection.key_to_index), language, delimiter)
            self._matchers[language] = matcher
        bags = next(bags_of([query], self.analyzer))
        has_trained_word, matches = any(key in self.words.key_to_index for key in bags.keys), matcher.find(bags.keys)
        if not has_trained_word and not (matches := matches or matcher.find(matcher.respelled(bags.keys))):
            return []  # With subwords it would have a vector, but so has any gibberish.
        rare = matcher.rare(matches) if bags.counts.nnz <= _LONGEST_QUESTION else []
        rarity = {row: len(group) for group in sorted(rare, key=len)[::-1] for row in collection.rows_for(group)}
        vector, bm25 = self.pooling.pool(bags, self.words)[0], collection.best_by_tag(matcher.bm25(matches))
        rows, scores = ranking.rank(self.dv, vector, bm25, rarity, topn, among)
        return [(collection.tags[row], score) for row, score in zip(rows.tolist(), scores.tolist())]


def _add_means(means: Floats, collection: Collection, pooling: Pooling, words: KeyedVectors, start: int) -> None:
    """Add to each tag's row its share of the vectors of the documents from `start` on."""
    keys = list(collection.key_to_index)
    for block in (pooling.pool(Bags(keys, counts), words) for counts in in_blocks(collection.counts, start)):
        uses = slice(*np.searchsorted(collection.documents, [start, start + len(block)]))
        rows, places = np.unique(collection.rows[uses], return_inverse=True)
        shares = (1 / collection.n_documents[collection.rows[uses]]).astype(np.float32)
        weights = sparse.csr_matrix((shares, (places, collection.documents[uses] - start)), (len(rows), len(block)))
        means[rows] += weights @ block
        start += len(block)
