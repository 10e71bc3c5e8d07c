"""Co-occurrence within documents, for bag-of-words corpora, and within the rows of a user-by-item matrix."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
from gensim.utils import grouper
from numpy.typing import NDArray
from scipy import sparse

from gensim_glove._counts.stripes import Triples
from gensim_glove._counts.triples import CHUNK_CELLS

Bag = Iterable[tuple[int, float]]
_DOCUMENTS_AT_ONCE = 4096


class BagCounter:
    """Every two tokens of a document make a pair, as in a uniform window that spans it."""

    def __init__(self, index_of_id: Mapping[int, int]) -> None:
        self._index_of_id = index_of_id
        self.frequencies = np.zeros(len(index_of_id))
        self.n_documents = 0

    def triples(self, corpus: Iterable[Bag]) -> Iterator[Triples]:
        for batch in grouper(map(self._checked, corpus), _DOCUMENTS_AT_ONCE):
            words, amounts = map(np.concatenate, zip(*batch))
            documents = np.repeat(np.arange(len(batch)), [len(bag[0]) for bag in batch])
            bags = sparse.csr_matrix((amounts, (documents, words)), (len(batch), len(self.frequencies)))
            self.frequencies += np.bincount(words, amounts, len(self.frequencies))
            yield bags.indices, bags.indices, bags.data * np.maximum(bags.data - 1, 0)  # No token pairs with itself.
            yield from pairs_within_rows(bags)

    def _checked(self, bag: Bag) -> tuple[NDArray[Any], NDArray[Any]]:
        self.n_documents += 1
        try:
            entries = np.array([(self._index_of_id[word_id], float(n)) for word_id, n in bag]).reshape(-1, 2)
        except KeyError as error:
            raise ValueError(f"Document {self.n_documents} has the id {error}, which id2word lacks.") from None
        except (TypeError, ValueError) as error:
            raise TypeError(
                f"Document {self.n_documents} is not (id, count) pairs. For tokens, use from_corpus."
            ) from error
        if not (np.isfinite(entries[:, 1]) & (entries[:, 1] >= 0)).all():
            raise ValueError(f"Document {self.n_documents} has a negative or non-finite count.")
        return entries[:, 0].astype(np.int32), entries[:, 1]


def pairs_within_rows(bags: sparse.csr_matrix) -> Iterator[Triples]:
    """The product of the transpose and the matrix, without its diagonal, a bounded number of cells at a time."""
    by_word = bags.T.tocsr()
    present, sizes = np.flatnonzero(np.diff(by_word.indptr)), np.diff(bags.indptr)
    n_pairs = np.bincount(bags.indices, np.repeat(sizes, sizes), bags.shape[1])[present]
    slices = np.minimum(n_pairs, len(present)).cumsum() // (2 * CHUNK_CELLS)
    for some_words in np.split(present, np.flatnonzero(np.diff(slices)) + 1):
        pairs = (by_word[some_words] @ bags).tocoo()
        rows = some_words[pairs.row]
        yield rows, pairs.col, np.where(rows == pairs.col, 0, pairs.data)
