"""Users by items, from a matrix or from a long table with a row for each purchase or rating."""

import re
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from gensim_glove._tables.columns import Column
from gensim_glove._tables.links import Links, Names, checked_cells, heads_amounts, is_file

_NAME_THE_COLUMNS = "If it has a row for each purchase or rating, name its columns with user=, item= and any value=."
_OF_USERS = re.compile(r"(user|customer|basket|order|session)[ _]?(id)?", re.IGNORECASE)
_NARROW = 4  # Columns: user, item, value and time.
_WIDEST_LONG_TABLE, _LONGEST_SCALE = 20, 11  # More distinct values than a scale from 0 to 10 has may be names.


def from_long_table(
    table: Any, user: Column | None, item: Column | None, value: Column | None, encoding: str
) -> tuple[sparse.csr_matrix, list[Hashable]]:
    """With the items in the order in which they come."""
    if user is None or item is None:
        raise TypeError("A long table needs both user= and item=, the names or numbers of those columns.")
    columns = [user, item] if value is None else [user, item, value]
    if len(set(columns)) < len(columns):
        raise ValueError(f"user, item and value must be different columns, not {', '.join(map(repr, columns))}.")
    links = Links(Names(), items := Names(), "value")
    links.add_table(table, columns, lambda names: columns, encoding, heads_amounts)
    users = links.matrix()
    if not users.shape[0]:
        raise ValueError(f"{table if is_file(table) else 'The table'} has no rows. Give one that has.")
    users.eliminate_zeros()
    return users.sign() if value is None else users, items.keys()


def from_matrix(matrix: Any, n_items: int) -> sparse.csr_matrix:
    """A float64 copy that stores only what is not zero."""
    if np.shape(matrix)[1] != n_items:
        raise ValueError(f"The matrix has {np.shape(matrix)[1]} columns, but there are {n_items} keys for its items.")
    users = checked_cells(matrix, "Put 0 where a user has not met an item, or pass matrix > 0.").tocsr()
    users.eliminate_zeros()
    return users


def refuse_long_table(matrix: Any, keys: Sequence[Hashable] | None) -> None:
    if sparse.issparse(matrix):
        return
    is_table = is_file(matrix) or isinstance(matrix, Mapping) or hasattr(matrix, "column_names")
    if is_table or (cells := np.asarray(matrix)).dtype.kind in "SU" or cells.dtype == object and _has_text(cells):
        raise TypeError(f"This is no matrix of numbers, users by items. {_NAME_THE_COLUMNS}")
    headings = getattr(matrix, "columns", ())
    if keys is not None or cells.ndim != 2 or getattr(headings, "name", None) is not None:  # A pivot names them.
        return
    if any(_OF_USERS.fullmatch(str(heading)) for heading in headings) or _may_be_long(cells):
        raise ValueError(
            f"This table of {cells.shape[1]} columns could be read in two ways. {_NAME_THE_COLUMNS} "
            "If it has a row for each user and a column for each item, name the items with keys=."
        )


def with_shares(users: sparse.csr_matrix) -> sparse.csr_matrix:
    """Each row divided by its sum."""
    totals = np.repeat(users @ np.ones(users.shape[1]), np.diff(users.indptr))
    return sparse.csr_matrix((users.data / totals, users.indices, users.indptr), users.shape)


def _has_text(cells: np.ndarray) -> bool:
    return not all(isinstance(cell, int | float | np.number | np.bool_) for cell in cells[:1].ravel())


def _may_be_long(cells: np.ndarray) -> bool:
    """Whether two columns could number users and items. Most of an item's column is zeros."""
    if cells.shape[1] > _WIDEST_LONG_TABLE:
        return False
    columns = cells.astype(np.float64).T
    numbering = [each for each in columns if (each == each.round()).all() and 2 * np.count_nonzero(each) >= len(each)]
    if len(numbering) < 2 or np.max(numbering, initial=0) <= 1:
        return False
    return len(columns) <= _NARROW or any(len(np.unique(each)) > _LONGEST_SCALE for each in numbering)
