"""Look inside counts and vectors: the paper's table of probability ratios, and a matrix for a neural network."""

import logging
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from gensim.models import KeyedVectors
from numpy.typing import NDArray
from scipy.special import xlogy

from gensim_glove import Cooccurrence
from gensim_glove._base import checks
from gensim_glove._base.text_table import format_table
from gensim_glove._tables.values import values_of
from gensim_glove._vectors.keyed import check_vectors, has_key

__all__ = ["Embedding", "Ratio", "RatioTable", "embedding_matrix", "probability_ratios"]

logger = logging.getLogger(__name__)


class Ratio(NamedTuple):
    """A context k with P(k | first), P(k | second) and their ratio: infinite for x / 0, NaN for 0 / 0."""

    context: Hashable
    given_first: float
    given_second: float
    ratio: float


@dataclass(frozen=True, repr=False)
class RatioTable:
    """What `probability_ratios` found. It prints as a table.

    Attributes
    ----------
    first, second : str
    rows : list of Ratio
    """

    first: Hashable
    second: Hashable
    rows: list[Ratio]

    def __repr__(self) -> str:
        header = ["k", f"P(k | {self.first})", f"P(k | {self.second})", "ratio"]
        body = [[str(k), *(f"{value:.3g}" for value in values)] for k, *values in self.rows]
        return format_table([header, *body])


def probability_ratios(
    counts: Cooccurrence,
    first: Hashable,
    second: Hashable,
    contexts: Iterable[Hashable] | None = None,
    *,
    topn: int = 5,
) -> RatioTable:
    """Tabulate P(k | first) / P(k | second), as Table 1 of the GloVe paper does for "ice" and "steam".

    Parameters
    ----------
    counts : Cooccurrence
    first, second : str
    contexts : list of str, optional
        The words k. By default the most telling are found with Dunning's log-likelihood ratio, which unlike the
        plain ratio is not led astray by words seen once. They run from most like `first` to most like `second`.
    topn : int, default=5
        How many contexts to find for each of the two words.

    Returns
    -------
    RatioTable
    """
    topn = checks.integer("topn", topn)
    is_single = isinstance(contexts, str | int | np.integer) or (isinstance(contexts, tuple) and contexts in counts)
    chosen: list[Any] | None = None if contexts is None else [contexts] if is_single else list(contexts)
    table = np.array([counts.row(first), counts.row(second)])
    for word, row in zip((first, second), table):
        if not row.any():
            raise ValueError(f"{word!r} has no contexts, so it has no probabilities. Choose another word.")
    given = table / table.sum(axis=1, keepdims=True)
    with np.errstate(divide="ignore", invalid="ignore"):
        ratios = given[0] / given[1]

    if chosen is None:
        leaning = np.sign(given[0] - given[1]) * _log_likelihood_ratios(table)
        leaning[[counts.key_to_index[first], counts.key_to_index[second]]] = 0
        order = np.argsort(-leaning, kind="stable")
        columns = [*order[leaning[order] > 0][:topn], *order[leaning[order] < 0][-topn:]]
    else:
        columns = [counts.key_to_index[word] for word in chosen]
    rows = [Ratio(counts.index_to_key[k], float(given[0, k]), float(given[1, k]), float(ratios[k])) for k in columns]
    return RatioTable(first, second, rows)


def _log_likelihood_ratios(table: NDArray[np.float64]) -> NDArray[np.float64]:
    """For each column, half of G² for the 2 x 2 table of that column against all the others."""
    totals = table.sum(axis=1, keepdims=True)
    observed = np.array([table, totals - table])
    expected = observed.sum(axis=1, keepdims=True) * totals / totals.sum()
    return np.maximum((xlogy(observed, observed) - xlogy(observed, expected)).sum(axis=(0, 1)), 0)


class Embedding(NamedTuple):
    """A float32 `matrix` with a row for each token id, and the tokens `missing` from the vectors, in id order."""

    matrix: NDArray[np.float32]
    missing: list[Hashable]


def embedding_matrix(
    vectors: KeyedVectors,
    token_index: Mapping[Any, int] | Iterable[Hashable],
    *,
    fill: Literal["zeros", "mean", "random"] = "zeros",
    seed: int = 1,
) -> Embedding:
    """Arrange vectors by your own token ids, for PyTorch's or Keras's ``Embedding`` layer.

    Parameters
    ----------
    vectors : KeyedVectors
        If they have subwords, no string is missing: an unknown one gets the vector of its spelling.
    token_index : dict of str to int, or list of str
        The id of each token, or the tokens in id order. A row that no token claims, such as Keras's row 0, is zero.
    fill : {"zeros", "mean", "random"}, default="zeros"
        What a missing token gets: zeros, the mean of the vectors found, or a normal draw with their mean and spread.
    seed : int, default=1

    Returns
    -------
    matrix : ndarray of shape (largest id + 1, vector_size)
    missing : list of str
    """
    check_vectors(vectors)
    checks.choice("fill", fill, ("zeros", "mean", "random"))
    tokens = _tokens_by_id(token_index)
    found = [row for row, token in tokens.items() if has_key(vectors, token)]
    missing = [row for row, token in tokens.items() if not has_key(vectors, token)]
    if not found:
        raise ValueError(
            f"None of the {len(tokens)} tokens has a vector. They start with {list(tokens.values())[:3]} "
            f"and the vectors with {vectors.index_to_key[:3]}: tokenise both alike."
        )
    matrix = np.zeros((max(tokens) + 1, vectors.vector_size), dtype=np.float32)
    for row in found:
        matrix[row] = vectors.get_vector(tokens[row])
    if fill != "zeros":
        known = matrix[found]
        spread = known.std(axis=0) if fill == "random" else 0
        shape = (len(missing), vectors.vector_size)
        matrix[missing] = np.random.default_rng(seed).normal(known.mean(axis=0), spread, shape)
    n_spelled = sum(isinstance(tokens[row], str) and tokens[row] not in vectors.key_to_index for row in found)
    logger.info("found vectors for %d of %d tokens; %d of them are unseen words", len(found), len(tokens), n_spelled)
    return Embedding(matrix, [tokens[row] for row in missing])


def _tokens_by_id(token_index: Mapping[Any, int] | Iterable[Hashable]) -> dict[int, Hashable]:
    if isinstance(token_index, str | set | frozenset) or hasattr(type(token_index), "columns"):
        raise TypeError(f"token_index is a {type(token_index).__name__}. Pass {{token: id}} or a list in id order.")
    if not isinstance(token_index, Mapping):
        return dict(enumerate(values_of(token_index, "token_index")))
    tokens: dict[int, Hashable] = {}
    for token, row in token_index.items():
        if not isinstance(row, int | np.integer) or row < 0:
            raise ValueError(
                f"token_index maps {token!r} to {row!r}, which is not an id from 0 up. "
                "Pass {token: id}; for a gensim Dictionary, that is its token2id."
            )
        if tokens.setdefault(int(row), token) != token:
            raise ValueError(f"{tokens[int(row)]!r} and {token!r} share the id {row}. Keep one token for each id.")
    return dict(sorted(tokens.items()))
