"""Users by items, from a matrix or from a long table with a row for each purchase or rating."""

import logging
import re
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from gensim_glove._base import checks
from gensim_glove._tables.columns import Column, Entry, Layout
from gensim_glove._tables.links import Numbering, as_array, checked_cells, is_file, link_matrix, name_of, streams_of
from gensim_glove._tables.tables import read_file, read_in_memory

logger = logging.getLogger(__name__)

_NAME_THE_COLUMNS = "If it has a row for each purchase or rating, name its columns with user=, item= and any value=."
_OF_USERS = re.compile(r"(user|customer|basket|order|session)[ _]?(id)?|id|index|unnamed: 0", re.IGNORECASE)
_WIDEST_LONG_TABLE, _LONGEST_SCALE = 20, 11  # More distinct values than a scale from 0 to 10 has may be ids.
_HEAVY = 3  # A heavy user has so many times the items that nine in ten users stay within.
_USUAL_LIMITS = 32, 2000


class RatingLayout(Layout):
    of_words = True
    _n_columns = 0

    def choose(self, headings: Sequence[Column], table: str) -> Sequence[Column]:
        """An archive such as MovieLens's also has tables of users and of films, and numbers would fit those too."""
        self._n_columns = self._n_columns or len(headings)
        if len(headings) != self._n_columns and not self.names:
            raise ValueError(f"{table} has other columns than the files before it. Pass the file of ratings alone.")
        return self.columns


def from_long_table(table: Any, layout: RatingLayout) -> tuple[sparse.csr_matrix, list[Hashable]]:
    """With the items in the order in which they come. The layout's columns are the user, the item and any value."""
    if None in layout.columns or len(set(layout.columns)) < len(layout.columns):
        raise TypeError(f"A long table needs both user= and item=, and different columns, not {layout.columns}.")
    entries = _in_files(table, layout) if is_file(table) else read_in_memory(table, layout)
    matrix = link_matrix(entries, users := Numbering(), items := Numbering(), "value")
    if not users.ids(name := name_of(table)):
        raise ValueError(f"{name} has no rows. Give one that has.")
    matrix.eliminate_zeros()
    return matrix if len(layout.columns) > 2 else matrix.sign(), items.ids(name)


def _in_files(path: Any, layout: Layout) -> Iterator[Entry]:
    for stream in streams_of(path):
        yield from read_file(stream, layout)


def from_matrix(matrix: Any, n_items: int) -> sparse.csr_matrix:
    if np.shape(matrix)[1] != n_items:
        raise ValueError(f"The matrix has {np.shape(matrix)[1]} columns, but there are {n_items} keys for its items.")
    return checked_cells(matrix, "Put 0 where a user has not met an item, or pass matrix > 0.")


def refuse_long_table(matrix: Any, keys: Sequence[Hashable] | None) -> None:
    if sparse.issparse(matrix):
        return
    is_table = is_file(matrix) or isinstance(matrix, Mapping) or hasattr(matrix, "column_names")
    if is_table or (cells := as_array(matrix)).dtype.kind in "SUOV":
        raise TypeError(f"This is no matrix of numbers, users by items. {_NAME_THE_COLUMNS}")
    headings = getattr(matrix, "columns", ())
    if keys is not None or cells.ndim != 2 or getattr(headings, "name", None) is not None:  # A pivot names them.
        return
    if any(_OF_USERS.fullmatch(str(heading)) for heading in headings) or _may_have_ids(cells):
        raise ValueError(
            f"This table of {cells.shape[1]} columns could be read in two ways. {_NAME_THE_COLUMNS} "
            "If it has a row for each user and a column for each item, name the items with keys=."
        )


def without_excess(users: sparse.csr_matrix, max_items: int | None) -> sparse.csr_matrix:
    """Of a heavy user's items, a random sample.

    Pairs grow as the square of the items, so one such user would bring most of the work, and most of the counts.
    """
    sizes = np.diff(users.indptr)
    usual = np.quantile(sizes[sizes > 1], 0.9, method="lower") if (sizes > 1).any() else 0
    limit = np.clip(_HEAVY * usual, *_USUAL_LIMITS) if max_items is None else checks.integer("max_items", max_items, 2)
    if (heavy := np.flatnonzero(sizes > limit)).size:
        logger.info(
            "%i user(s) have more than max_items=%i items; a random sample of each is paired", len(heavy), limit
        )
    users, random = users.copy(), np.random.default_rng(0)
    for user in heavy:
        users.data[users.indptr[user] + random.permutation(sizes[user])[limit:]] = 0
    users.eliminate_zeros()
    return users


def with_shares(users: sparse.csr_matrix) -> sparse.csr_matrix:
    """Each row divided by its sum."""
    totals = np.repeat(users @ np.ones(users.shape[1]), np.diff(users.indptr))
    return sparse.csr_matrix((users.data / totals, users.indices, users.indptr), users.shape)


def _may_have_ids(cells: np.ndarray) -> bool:
    """Whether the first column could number the rows, or two could number users and items. An item's is mostly 0."""
    is_whole = (cells == np.floor(cells)).all(axis=0) & (2 * np.count_nonzero(cells, axis=0) >= len(cells))
    is_numbered = is_whole[:1].any() and len(np.unique(cells[:, 0])) == len(cells) > _LONGEST_SCALE
    return bool(is_numbered or cells.shape[1] <= _WIDEST_LONG_TABLE and is_whole.sum() > 1 and cells.max(initial=0) > 1)
