"""Documents as counts of their words, a batch at a time."""

import zlib
from collections.abc import Hashable, Iterable, Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from gensim_glove._base.plain_keys import plain_key
from gensim_glove._documents.sources import tokens_in
from gensim_glove._tables.values import Content
from gensim_glove._text.reading import Analyzer
from gensim_glove._text.tokens import END
from gensim_glove._text.words import as_utf8, tokenize, words_in
from gensim_glove._tokens import Lexicon, Packer, WordTable

_BATCH_SIZE = 1 << 21  # In characters or tokens.
_SIZE_OF_A_DOCUMENT = 64  # However short it is, so that empty ones fill a batch too.
_LEAST_BLOCK, _MOST_BLOCKS = 8192, 32


class Bags(NamedTuple):
    keys: list[Hashable]
    counts: sparse.csr_matrix  # Of shape (n_documents, n_keys). A word may have several entries, which add up.

    def checksums(self) -> list[int]:
        """Of each document's words in their order. `bags_of` gives an entry for each use, in that order."""
        words = np.array([zlib.crc32(ascii(key).encode()) for key in self.keys], "<u4")[self.counts.indices]
        return [zlib.crc32(words[start:stop].data) for start, stop in pairwise(self.counts.indptr.tolist())]

    def among(self, columns: dict[Hashable, int]) -> sparse.csr_matrix:
        """The counts with each key in its column, and one entry for each word. Keys without a column are left out."""
        indices = np.array([columns.get(key, -1) for key in self.keys], np.int32)[self.counts.indices]
        kept = np.flatnonzero(indices >= 0)
        parts = self.counts.data[kept], indices[kept], np.searchsorted(kept, self.counts.indptr)
        counts = sparse.csr_matrix(parts, (self.counts.shape[0], len(columns)))
        counts.sum_duplicates()
        return counts.copy()  # Or it keeps the memory of all the entries.


def bags_of(contents: Iterable[Content], analyzer: Analyzer) -> Iterator[Bags]:
    batch: list[Content] = []
    size = 0
    for content in contents:
        batch.append(content)
        if (size := size + len(content) + _SIZE_OF_A_DOCUMENT) >= _BATCH_SIZE:
            yield _count(batch, analyzer)
            batch, size = [], 0
    if batch:
        yield _count(batch, analyzer)


def counts_by_word(batches: Iterable[Bags], key_to_index: dict[Hashable, int]) -> sparse.csc_matrix:
    """Of shape (n_documents, n_words). New words are added to `key_to_index`."""
    parts = [sparse.csr_matrix((0, 0), dtype=np.float32)]
    for bags in batches:
        for key in bags.keys:
            key_to_index.setdefault(key, len(key_to_index))
        parts.append(bags.among(key_to_index))
    for part in parts:
        part.resize(part.shape[0], len(key_to_index))
    stacked = sparse.vstack(parts, "csr")
    parts.clear()
    return stacked.tocsc()


def in_blocks(counts: sparse.csc_matrix, first: int = 0) -> Iterator[sparse.csr_matrix]:
    """Some documents at a time. Each block takes a pass over all the counts, so there are few."""
    size = max(_LEAST_BLOCK, -(-counts.shape[0] // _MOST_BLOCKS))
    for start in range(first, counts.shape[0], size):
        yield counts[start : start + size].tocsr()


def columns_in(matrix: sparse.csr_matrix, row: int) -> np.ndarray:
    """Those in which the row has an entry. SciPy's own indexing would make a new matrix."""
    return matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]]


def _count(batch: list[Any], analyzer: Analyzer) -> Bags:
    packer = Packer()
    if is_raw := analyzer == Analyzer(tokenize) and all(isinstance(content, str) for content in batch):
        text = words_in(as_utf8("\n".join(content.replace("\n", " ").replace("\r", " ") for content in batch)))
        lengths = [line.count(b" ") for line in text.split(b"\n")]
    else:
        lengths = []
        for tokens in (tokens_in(content, analyzer) for content in batch):
            packer.add(tokens)
            lengths.append(len(tokens))
        text = packer.take()
    table, lexicon = WordTable(), Lexicon()
    ids = table.tokenize(text, packed=not is_raw)
    keys = lexicon.keys(lexicon.absorb(table, 0)[:-1].astype(np.int64), list(map(plain_key, packer.objects)))
    parts = np.ones(sum(lengths), np.float32), ids[ids != END], np.cumsum([0, *lengths])
    return Bags(keys, sparse.csr_matrix(parts, (len(batch), len(keys))))
