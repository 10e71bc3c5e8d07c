"""What a model keeps of its documents: their tags, how often each has each word, and perhaps their first words."""

from array import array
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count, dropwhile
from typing import Any

import numpy as np
from gensim.models import KeyedVectors
from numpy.typing import NDArray
from scipy import sparse

from gensim_glove._base.arrays import Floats
from gensim_glove._counting import release_free_memory
from gensim_glove._documents.bags import bags_of, counts_by_word
from gensim_glove._documents.ranking import Index, fill_norms
from gensim_glove._documents.sources import Tags
from gensim_glove._tables.values import Content
from gensim_glove._text.reading import Analyzer
from gensim_glove._text.words import as_utf8
from gensim_glove._vectors.item_vectors import with_exact_keys
from gensim_glove._vectors.keyed import keyed_vectors

_MOST_ROWS_PER_NUMBER = 4  # Beyond this, integer tags are ids and not places.
_LONGEST_PREVIEWED_WORD = 30


@dataclass(frozen=True)
class Collection:
    """Tag `tags[rows[k]]` belongs to document `documents[k]`, and `documents` is sorted. The default is empty."""

    key_to_index: dict[Hashable, int] = field(default_factory=dict)
    counts: sparse.csc_matrix = field(default_factory=lambda: sparse.csc_matrix((0, 0), dtype=np.float32))
    tags: list[Hashable] = field(default_factory=list)
    documents: NDArray[np.int32] = field(default_factory=lambda: np.zeros(0, np.int32))
    rows: NDArray[np.int32] = field(default_factory=lambda: np.zeros(0, np.int32))
    previews: NDArray[np.uint8] = field(default_factory=lambda: np.zeros(0, np.uint8))  # A line for each document.

    def __len__(self) -> int:
        return self.counts.shape[0]

    def tags_in_order(self) -> list[Hashable]:
        """One for each use."""
        return [self.tags[row] for row in self.rows.tolist()]

    def with_more(
        self, tagged: Iterable[tuple[Content, Tags]], analyzer: Analyzer, preview_words: int
    ) -> tuple["Collection", sparse.csc_matrix]:
        """A longer collection, and the counts of its new documents. Untagged ones go on from the highest number."""
        tags, documents, previews = self.tags_in_order(), array("i"), bytearray()

        def contents() -> Iterator[Content]:
            free = max((tag + 1 for tag in tags if isinstance(tag, int)), default=0)
            for number, (content, given) in enumerate(tagged, len(self)):
                for tag in [free] if given is None else dict.fromkeys(given):
                    tags.append(tag)
                    documents.append(number)
                    if isinstance(tag, int) and tag >= free:
                        free = tag + 1
                previews.extend(_preview(content, preview_words) if preview_words else b"\n")
                yield content

        counts = new = counts_by_word(bags_of(contents(), analyzer), key_to_index := dict(self.key_to_index))
        if len(self):
            (old := self.counts.copy()).resize(len(self), len(key_to_index))
            counts = sparse.vstack([old, new], "csc")
        distinct, rows = _laid_out(tags)
        all_documents = np.append(self.documents, np.array(documents, np.int32))
        all_previews = np.append(self.previews, np.frombuffer(previews, np.uint8))
        return Collection(key_to_index, counts, distinct, all_documents, rows, all_previews), new

    def vectors(self, pooled: Iterable[Floats], old: "Collection", old_vectors: KeyedVectors) -> KeyedVectors:
        """Each tag's mean of its documents. `pooled` has those that follow an earlier collection and its vectors."""
        lengths = self.counts @ np.ones(self.counts.shape[1], np.float32)
        n_words = np.bincount(self.rows, lengths[self.documents], len(self.tags)).astype(np.int64)
        release_free_memory()  # What reading and fitting have freed would add to the peak, which is here.
        n_documents = np.bincount(self.rows, minlength=len(self.tags)).astype(np.int32)
        means, start = np.zeros((len(self.tags), old_vectors.vector_size), np.float32), len(old)
        was, first_uses, n_earlier = np.unique(old.rows, return_index=True, return_counts=True)
        now = self.rows[first_uses]
        means[now] = old_vectors.vectors[was] * (n_earlier / n_documents[now]).astype(np.float32)[:, None]
        for block in pooled:
            uses = slice(*np.searchsorted(self.documents, [start, start + len(block)]))
            rows, places = np.unique(self.rows[uses], return_inverse=True)
            weights = (1 / n_documents[self.rows[uses]]).astype(np.float32), (places, self.documents[uses] - start)
            means[rows] += sparse.csr_matrix(weights, (len(rows), len(block))) @ block
            start += len(block)
        vectors = keyed_vectors([], means)
        vectors.index_to_key, vectors.next_index, vectors.vectors_lockf = self.tags, len(means), np.ones(1, np.float32)
        # As in Doc2Vec, the integers at the start are their own rows, and are not listed. Ids are keys like any other.
        vectors.key_to_index = dict(dropwhile(lambda pair: pair[0] == pair[1], zip(self.tags, count())))
        if any(isinstance(tag, int) for tag in vectors.key_to_index):
            vectors.key_to_index = dict(zip(self.tags, count()))
        vectors.expandos = {"doc_count": n_documents, "word_count": n_words}
        fill_norms(vectors)
        return with_exact_keys(vectors)

    def best_by_tag(self, scores: Floats) -> Floats:
        """From a score for each document, none of them negative."""
        if self._are_rows_documents:
            return scores
        best = np.zeros(len(self.tags), np.float32)
        np.maximum.at(best, self.rows, scores[self.documents])
        return best

    def preview(self, row: int) -> str:
        """Of the first document that has this tag."""
        for document in self.documents[self.rows == row][:1]:
            start, stop = self._preview_starts[document : document + 2]
            return self.previews[start : stop - 1].tobytes().decode()
        return ""

    def stored(self) -> dict[str, Any]:
        """As plain values and arrays."""
        postings = {"counts": self.counts.data, "postings": self.counts.indices, "starts": self.counts.indptr}
        plain = {name: getattr(self, name) for name in ("key_to_index", "tags", "documents", "rows", "previews")}
        return plain | postings | {"n_documents": len(self)}

    @classmethod
    def restored(cls, counts: Any, postings: Any, starts: Any, n_documents: int, **plain: Any) -> "Collection":
        return cls(counts=sparse.csc_matrix((counts, postings, starts), (n_documents, len(starts) - 1)), **plain)

    @cached_property
    def index(self) -> Index:
        return Index(self.counts.T, self.key_to_index)

    @cached_property
    def _are_rows_documents(self) -> bool:
        places = np.arange(len(self.tags))
        return len(self) == len(places) and np.array_equal(self.rows, places) and np.array_equal(self.documents, places)

    @cached_property
    def _preview_starts(self) -> NDArray[np.intp]:
        return np.append(0, np.flatnonzero(self.previews == ord("\n")) + 1)


def _laid_out(tags: list[Any]) -> tuple[list[Hashable], NDArray[np.int32]]:
    """The distinct tags, and the row of each given one, which are used up. As in Doc2Vec, an integer is a row."""
    numbers = [tag for tag in tags if isinstance(tag, int)]
    are_places = numbers and min(numbers) >= 0 and max(numbers) < _MOST_ROWS_PER_NUMBER * len(numbers)
    n_places = max(numbers) + 1 if are_places else 0
    others: dict[Hashable, int] = {}

    def row_of(tag: Hashable) -> int:
        return tag if n_places and isinstance(tag, int) else others.setdefault(tag, n_places + len(others))

    rows = np.fromiter(map(row_of, tags), np.int32, len(tags))
    del tags[:], numbers  # So that the new integers reuse the memory of these.
    return [*range(n_places), *others], rows


def _preview(content: Content, n_words: int) -> bytes:
    text = content if isinstance(content, str) else " ".join(map(str, content[:n_words]))
    return as_utf8(" ".join(text.split(None, n_words)[:n_words])[: _LONGEST_PREVIEWED_WORD * n_words] + "\n")
