"""Estimates from the uses of one word. Clusters are independent of each other; nothing within one is."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse, special

from gensim_glove._base.arrays import Doubles

Indices = NDArray[np.intp]

MIN_UNITS = 3  # A group in which fewer use the word takes no part: its noise could not be estimated.


class Sample(NamedTuple):
    """A row for each unit that uses the word."""

    sums: Doubles  # (n_units, vector_size): the vectors of its uses, times their weights
    weights: Doubles
    groups: Indices
    clusters: Indices  # Units of one cluster are in different groups.

    def where(self, is_kept: NDArray[np.bool_]) -> "Sample":
        return Sample._make(column[is_kept] for column in self)

    def by_group(self) -> dict[int, "Sample"]:
        """The groups that have enough units."""
        enough = np.flatnonzero(np.bincount(self.groups) >= MIN_UNITS)
        return {group: self.where(self.groups == group) for group in enough.tolist()}

    @property
    def mean(self) -> Doubles:
        return self.sums.sum(axis=0) / self.weights.sum()

    @property
    def residuals(self) -> Doubles:
        return self.sums - np.outer(self.weights, self.mean)

    @property
    def errors(self) -> Doubles:
        """Each unit's part in the error of the mean, as in a cluster-robust variance."""
        shares = self.weights / self.weights.sum()
        # A heavy unit has drawn the mean towards itself, which shrinks its residual.
        return self.residuals / (np.sqrt(np.maximum(1 - shares, 1e-9)) * self.weights.sum())[:, None]


def corrected_size(groups: list[Sample]) -> Doubles:
    """The squared distance between two groups' means, less what noise adds, and the bounds of its 95% interval.

    Of more groups, it is the mean over pairs of uses.
    """
    weights, means = np.array([group.weights.sum() for group in groups]), np.array([group.mean for group in groups])
    shares, errors = weights / weights.sum(), np.vstack([group.errors for group in groups])
    gaps, n_units = means - shares @ means, [len(group.weights) for group in groups]
    unit_shares, distance = shares.repeat(n_units), shares @ squares(gaps)
    # What a cluster brings to all its groups alike is no noise in their difference.
    clusters = np.concatenate([group.clusters for group in groups])
    common = sum_alike(clusters, unit_shares[:, None] * errors)
    noise = unit_shares @ squares(errors) - squares(common).sum()
    # Noise is skewed, so its mean would leave most rare words below zero. Take the median of a matching chi-square.
    freedom = (len(groups) - 1) * _count_dimensions(np.vstack([group.residuals for group in groups]))
    size = distance - noise * special.chdtri(freedom, 0.5) / freedom
    # A true size s is estimated with a variance of at_zero + 4 * along * s, where `along` is the noise in the direction
    # of the difference. The interval has every s that the estimate is near enough to, by the variance of that s.
    parts = np.bincount(clusters, unit_shares * (gaps.repeat(n_units, axis=0) * errors).sum(axis=1))
    at_zero, along = 2 * noise**2 / freedom, parts @ parts / (distance or 1)
    t = special.stdtrit(len(common) - 1, 0.975)
    middle, margin = size + 2 * t**2 * along, t * np.sqrt(at_zero + 4 * along * max(size, 0) + (2 * t * along) ** 2)
    return np.array([size, middle - margin, middle + margin]) * 2 / (1 - shares @ shares)


def cosine_intervals(group: Sample, directions: Doubles, confidence: float) -> Doubles:
    """Of shape (3, n_directions): the cosine of the group's mean to each unit vector, and its lower and upper bound.

    Noise lengthens a mean, and so lowers its cosines. The length is therefore taken from products of different units
    alone. The interval is the jackknife's, with Student's t for the effective number of units.
    """
    sums, weights, n_units = group.sums, group.weights, len(group.weights)
    # The first row has all units; each other row lacks one.
    total, weight, own_products, squared_weights = (
        part.sum(axis=0) - np.insert(part, 0, 0, axis=0) for part in (sums, weights, squares(sums), weights**2)
    )
    dots = total @ directions.T / weight[:, None]
    lengths2 = (squares(total) - own_products) / (weight**2 - squared_weights)
    cosines = dots / np.sqrt(np.maximum(lengths2[:, None], dots**2).clip(min=np.finfo(float).tiny))
    errors = np.sqrt((n_units - 1) * cosines[1:].var(axis=0))
    margins = errors * special.stdtrit(max(weight[0] ** 2 / squared_weights[0] - 1, 1), (1 + confidence) / 2)
    # Where noise accounts for the rest of the length, the uses say nothing about the angle.
    is_unknown, plain = lengths2[0] <= dots[0] ** 2, total[0] @ directions.T / (np.linalg.norm(total[0]) or 1)
    estimates, margins = np.where(is_unknown, plain, cosines[0]), np.where(is_unknown, 2, margins)
    return np.clip([estimates, estimates - margins, estimates + margins], -1, 1)


def sum_alike(keys: Indices, rows: Any) -> Any:
    """A row for each distinct key, in their order. They may be sparse."""
    places = np.unique(keys, return_inverse=True)[1]
    return sparse.csc_matrix((np.ones(len(keys)), places, np.arange(len(keys) + 1))) @ rows


def _count_dimensions(residuals: Doubles) -> float:
    """The effective number, tr(C)^2 / tr(C^2) for their covariance C, from pairs of different rows."""
    lengths2, gram = squares(residuals), residuals.T @ residuals
    trace2, square_trace = lengths2.sum() ** 2 - lengths2 @ lengths2, np.vdot(gram, gram) - lengths2 @ lengths2
    return float(np.clip(trace2 / square_trace, 1, len(gram))) if square_trace > 0 else len(gram)


def squares(vectors: NDArray[Any]) -> NDArray[Any]:
    return np.einsum("...i,...i->...", vectors, vectors)
