"""Symmetric counts of a small text in one plain matrix, which is compact and quick to add to.

Row i has word j's count in the window in column 3 j, if j is not after i; and as its left and right neighbour in the
next two columns.
"""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from gensim_glove._counts import triples
from gensim_glove._counts.record import Counts
from gensim_glove._counts.shape import N_NEIGHBOURS, count_stripes
from gensim_glove._counts.stripes import Rows, Stripe

Table: TypeAlias = sparse.csr_matrix

_WINDOW, _N_KINDS = 0, 3


def shape_for(n_words: int) -> tuple[int, int]:
    return n_words, _N_KINDS * n_words


def of_counts(counts: Counts) -> Table:
    n_words, stripes = len(counts.keys), [stripe.load() for stripe in counts.stripes]
    window = sparse.tril(triples.to_matrix(stripes, n_words))
    beside = triples.to_matrix([rows.neighbours for rows in stripes], 2 * n_words).tocoo()
    columns = np.append(_N_KINDS * window.col, _N_KINDS * (beside.col // 2) + 1 + beside.col % 2)
    return _table(np.append(window.data, beside.data), np.append(window.row, beside.row), columns, n_words)


def to_counts(table: Table, vocabulary: list[Hashable], indices: NDArray[np.intp], like: Counts) -> Counts:
    """The rows stand for the words of these ascending indices. `like` has the vocabulary's frequencies."""
    n_words, n_stripes = len(indices), count_stripes(len(indices))
    n_beside = int(np.searchsorted(indices, N_NEIGHBOURS))
    rows, words, kinds = _cells(table)

    def part(wanted: NDArray[np.bool_], columns: NDArray[Any], n_columns: int) -> sparse.csr_matrix:
        return sparse.csr_matrix((table.data[wanted], (rows[wanted], columns[wanted])), (n_words, n_columns), float)

    window = part(kinds == _WINDOW, words, n_words)
    window += sparse.tril(window, -1).T
    beside = part((kinds != _WINDOW) & (words < n_beside), 2 * words + kinds - 1, 2 * n_beside)
    stripes: list[Stripe] = [_rows(window[at::n_stripes], _rows(beside[at::n_stripes])) for at in range(n_stripes)]
    keys = [vocabulary[index] for index in indices.tolist()]
    return replace(like, keys=keys, frequencies=like.frequencies[indices], stripes=stripes, n_neighbours=n_beside)


def thinned(table: Table, kept: NDArray[np.float64], kept_share: float) -> Table:
    """What to expect if each word stays with its chance. Windows reach over the words that go; neighbours never go."""
    rows, words, kinds = _cells(table)
    factors = kept[rows] * np.where(kinds == _WINDOW, kept[words] / kept_share, 1)
    return sparse.csr_matrix(((table.data * factors).astype(np.float32), table.indices, table.indptr), table.shape)


def renumbered(table: Table, new_rows: NDArray[np.intp], n_words: int) -> Table:
    """Words whose new row is -1 are left out."""
    rows, words, kinds = _cells(table)
    rows, words = new_rows.astype(np.int32)[rows], new_rows.astype(np.int32)[words]
    is_mirrored, stays = (kinds == _WINDOW) & (rows < words), np.minimum(rows, words) >= 0
    rows, words = np.where(is_mirrored, words, rows), np.where(is_mirrored, rows, words)
    return _table(table.data[stays], rows[stays], (_N_KINDS * words + kinds)[stays], n_words)


def among(table: Table, indices: NDArray[np.intp], present: NDArray[np.intp]) -> Table:
    """The rows stand for `indices`, and are to stand for `present`, which is ascending."""
    return renumbered(table, np.where(np.isin(indices, present), np.searchsorted(present, indices), -1), len(present))


def enlarged(table: Table, n_words: int) -> Table:
    starts = np.pad(table.indptr, (0, n_words - table.shape[0]), "edge")
    return sparse.csr_matrix((table.data, table.indices, starts), shape_for(n_words))


def touching(table: Table, is_wanted: NDArray[np.bool_]) -> Table:
    """The pairs that have any of these words."""
    places = np.flatnonzero(is_wanted.repeat(np.diff(table.indptr)) | is_wanted.repeat(_N_KINDS)[table.indices])
    starts = np.searchsorted(places, table.indptr)
    return sparse.csr_matrix((table.data[places], table.indices[places], starts), table.shape)


def words_in(table: Table) -> NDArray[np.intp]:
    has_pairs = np.diff(table.indptr) > 0
    has_pairs[table.indices // _N_KINDS] = True
    return np.flatnonzero(has_pairs)


def _cells(table: Table) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.int32]]:
    """The row, the other word and the kind of each."""
    words, kinds = np.divmod(table.indices, _N_KINDS)
    return np.arange(table.shape[0], dtype=np.int32).repeat(np.diff(table.indptr)), words, kinds


def _table(counts: NDArray[Any], rows: NDArray[Any], columns: NDArray[Any], n_words: int) -> Table:
    return sparse.csr_matrix((counts, (rows, columns)), shape_for(n_words), np.float32)


def _rows(matrix: sparse.csr_matrix, neighbours: Rows | None = None) -> Rows:
    matrix.sort_indices()
    return Rows(matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32, copy=False), matrix.data, neighbours)
