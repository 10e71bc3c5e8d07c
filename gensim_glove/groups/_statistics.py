"""Estimates and tests for the uses of one word. Clusters are independent of each other; nothing within one is."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse, special

Doubles = NDArray[np.float64]

MIN_UNITS = 3  # A group in which fewer use the word takes no part: its noise could not be estimated.
_ENOUGH_MATCHES = 100  # By then a p-value is known to a tenth of itself.
_LABELS_AT_ONCE = 1 << 20
_PERMUTATIONS_AT_ONCE = 250
_MAX_DENSE_GROUPS = 6  # With more, a sparse product is faster.
_TIE = 1e-4  # Statistics this close differ only by float32's rounding.


class Sample(NamedTuple):
    """A row for each unit that uses the word."""

    sums: Doubles  # (n_units, vector_size): the vectors of its uses, times their weights
    weights: Doubles
    groups: NDArray[np.intp]
    clusters: NDArray[np.intp]  # Units of one cluster are in different groups.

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


def corrected_size(groups: list[Sample]) -> float:
    """The squared distance between two groups' means, less what noise adds. Of more, the mean over pairs of uses."""
    weights, means = np.array([group.weights.sum() for group in groups]), np.array([group.mean for group in groups])
    shares, errors = weights / weights.sum(), np.vstack([group.errors for group in groups])
    unit_shares = shares.repeat([len(group.weights) for group in groups])
    # What a cluster brings to all its groups alike is no noise in their difference.
    common = _sum_alike(np.concatenate([group.clusters for group in groups]), unit_shares[:, None] * errors)
    noise = unit_shares @ _squares(errors) - _squares(common).sum()
    # Noise is skewed, so its mean would leave most rare words below zero. Take the median of a matching chi-square.
    freedom = (len(groups) - 1) * _count_dimensions(np.vstack([group.residuals for group in groups]))
    usual_noise = noise * special.chdtri(freedom, 0.5) / freedom
    return float(2 * (shares @ _squares(means - shares @ means) - usual_noise) / (1 - shares @ shares))


def permutation_test(groups: list[Sample], limit: int, random: np.random.Generator, stop: bytearray) -> tuple[int, int]:
    """Deal the units out anew, up to `limit` times. Return how often that parted the groups as much, and the deals.

    The statistic is the spread of the groups' means over the spread that their own noise would give. With that, and
    because each group keeps its number of units, a word does not pass for different by being rarer in one group.
    The units of a cluster that spans groups are compared with each other, and trade labels only among themselves.
    """
    groups = sorted(groups, key=lambda group: len(group.weights))
    pooled = Sample(*map(np.concatenate, zip(*groups)))
    _, clusters, sizes = np.unique(pooled.clusters, return_inverse=True, return_counts=True)
    strata = np.unique(np.where(sizes[clusters] > 1, clusters, -1), return_inverse=True)[1]
    centres = _sum_alike(strata, pooled.sums) / np.bincount(strata, pooled.weights)[:, None]
    residuals = _evened_out((pooled.sums - pooled.weights[:, None] * centres[strata]).astype(np.float32))
    rows = np.column_stack([residuals, pooled.weights, _squares(residuals)]).astype(np.float32)
    labels = np.arange(len(groups)).repeat([len(group.weights) for group in groups])
    totals = rows.sum(axis=0, dtype=np.float64)

    def statistic(dealt: NDArray[np.intp]) -> Doubles:
        sums = _sum_by_label(dealt, rows, len(groups), totals)
        weights, squares = np.maximum(sums[..., -2], pooled.weights.min()), sums[..., -1]
        noise = (squares * (1 / weights - 1 / totals[-2])).sum(axis=1)
        return (_squares(sums[..., :-2]) / weights).sum(axis=1) / np.where(noise > 0, noise, np.inf)

    threshold, n_matches, n_done = statistic(labels[None])[0] * (1 - _TIE), 0, 0
    while n_done < limit and n_matches < _ENOUGH_MATCHES and not stop[0]:
        n_more = min(limit - n_done, _PERMUTATIONS_AT_ONCE, max(_LABELS_AT_ONCE // len(labels), 8))
        n_matches += int((statistic(_deal(labels, strata, n_more, random)) >= threshold).sum())
        n_done += n_more
    return n_matches, n_done


def false_discovery_rates(p_values: Doubles) -> Doubles:
    """Benjamini and Hochberg's (1995), for ascending p-values."""
    return np.minimum.accumulate((p_values * len(p_values) / np.arange(1, len(p_values) + 1))[::-1])[::-1]


def cosine_intervals(group: Sample, directions: Doubles, confidence: float) -> Doubles:
    """Of shape (3, n_directions): the cosine of the group's mean to each unit vector, and its lower and upper bound.

    Noise lengthens a mean, and so lowers its cosines. The length is therefore taken from products of different units
    alone. The interval is the jackknife's, with Student's t for the effective number of units.
    """
    sums, weights, n_units = group.sums, group.weights, len(group.weights)
    # The first row has all units; each other row lacks one.
    total, weight, squares, squared_weights = (
        part.sum(axis=0) - np.insert(part, 0, 0, axis=0) for part in (sums, weights, _squares(sums), weights**2)
    )
    dots = total @ directions.T / weight[:, None]
    lengths2 = (_squares(total) - squares) / (weight**2 - squared_weights)
    cosines = dots / np.sqrt(np.maximum(lengths2[:, None], dots**2).clip(min=np.finfo(float).tiny))
    errors = np.sqrt((n_units - 1) * cosines[1:].var(axis=0))
    margins = errors * special.stdtrit(max(weight[0] ** 2 / squared_weights[0] - 1, 1), (1 + confidence) / 2)
    # Where noise accounts for the rest of the length, the uses say nothing about the angle.
    is_unknown, plain = lengths2[0] <= dots[0] ** 2, total[0] @ directions.T / (np.linalg.norm(total[0]) or 1)
    estimates, margins = np.where(is_unknown, plain, cosines[0]), np.where(is_unknown, 2, margins)
    return np.clip([estimates, estimates - margins, estimates + margins], -1, 1)


def _deal(labels: NDArray[np.intp], strata: NDArray[np.intp], n_deals: int, random: np.random.Generator) -> Any:
    dealt = np.tile(labels, (n_deals, 1))
    if not strata.any():
        return random.permuted(dealt, axis=1, out=dealt)
    dealt[:, np.argsort(strata, kind="stable")] = labels[np.argsort(strata + random.random(dealt.shape), axis=1)]
    return dealt


def _sum_alike(keys: NDArray[np.intp], rows: Doubles) -> Doubles:
    """A row for each distinct key, in their order."""
    places = np.unique(keys, return_inverse=True)[1]
    return sparse.csc_matrix((np.ones(len(keys)), places, np.arange(len(keys) + 1))) @ rows


def _evened_out(residuals: NDArray[np.float32]) -> NDArray[np.float32]:
    """Shrink the directions that vary most, without regard to labels.

    They are much the same for all words, such as a document's period. Labels that chance has tilted along one of them
    would otherwise lower all p-values at once.
    """
    gram = (residuals.T @ residuals).astype(np.float64)
    gram += (gram.trace() / len(gram) or 1) * np.eye(len(gram))
    return residuals @ np.linalg.inv(np.linalg.cholesky(gram)).T.astype(np.float32)


def _count_dimensions(residuals: Doubles) -> float:
    """The effective number, tr(C)^2 / tr(C^2) for their covariance C, from pairs of different rows."""
    squares, gram = _squares(residuals), residuals.T @ residuals
    trace2, square_trace = squares.sum() ** 2 - squares @ squares, np.vdot(gram, gram) - squares @ squares
    return float(np.clip(trace2 / square_trace, 1, len(gram))) if square_trace > 0 else len(gram)


def _sum_by_label(labels: NDArray[np.intp], rows: NDArray[np.float32], n_groups: int, totals: Doubles) -> NDArray[Any]:
    """Of shape (n_deals, n_groups, width)."""
    n_deals, n_units = labels.shape
    if n_groups > _MAX_DENSE_GROUPS:
        targets = (labels.T + n_groups * np.arange(n_deals)).ravel()
        cells = np.ones(labels.size, np.float32), targets, n_deals * np.arange(n_units + 1)
        return (sparse.csc_matrix(cells, (n_deals * n_groups, n_units)) @ rows).reshape(n_deals, n_groups, -1)
    sums = [(labels == group).astype(np.float32) @ rows for group in range(n_groups - 1)]
    return np.stack([*sums, totals - sum(sums)], axis=1)


def _squares(vectors: NDArray[Any]) -> NDArray[Any]:
    return np.einsum("...i,...i->...", vectors, vectors)
