"""The permutation test for the uses of one word.

Dealing the labels out anew is exact if the groups' units are alike. Where they are not, as when one group's documents
are longer, it holds only for a statistic that has the same mean and spread whichever units a group gets (Chung and
Romano, 2013). So the groups' distance is taken less the part that noise explains, and over its standard error.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from gensim_glove._base.arrays import Doubles
from gensim_glove.groups._statistics import Indices, Sample, squares, sum_alike

_LABELS_AT_ONCE = 1 << 19
_DEALS_AT_ONCE = 250
_MAX_DENSE_GROUPS = 6  # With more, a sparse product is faster.
_TIE = 1e-6  # Statistics this close differ only by rounding.
_ROUNDING = 1e-4  # Of a sum of contexts in float32.
_TAIL = 50  # The highest deals, from which the tail is extended.


class Tally(NamedTuple):
    """A deal matches if it parts the groups as much as the real labels do."""

    observed: float
    dealt: Doubles

    @property
    def n_matches(self) -> int:
        return int((self.dealt >= self.observed - _TIE).sum())

    def p_value(self, limit: int) -> float:
        """No less than `limit` deals can show. If fewer were made and none matched, estimate what the rest would show.

        The statistic is a sum of squares, whose tail falls exponentially in the end. The highest deals give that rate.
        Half of it is taken, since uses that recur word for word make the tail heavier.
        """
        counted = max((self.n_matches + 1) / (len(self.dealt) + 1), 1 / (limit + 1))
        if self.n_matches or not _TAIL < len(self.dealt) < limit:
            return counted
        highest = np.sort(self.dealt)[-_TAIL:]
        scale = 2 * max(highest.mean() - highest[0], _TIE)
        return max(counted * float(np.exp((highest[-1] - self.observed) / scale)), 1 / (limit + 1))


def permutation_test(
    groups: list[Sample], limit: int, enough: int, random: np.random.Generator, stop: bytearray
) -> Tally:
    """Deal the units out `limit` times, or until `enough` deals have matched.

    Each group keeps its number of units. Those of a cluster that spans groups trade labels only among themselves.
    """
    groups = sorted(groups, key=lambda group: len(group.weights))
    labels = np.arange(len(groups)).repeat([len(group.weights) for group in groups])
    statistic = _Statistic(Sample(*map(np.concatenate, zip(*groups))), len(groups))
    observed, dealt, n_matches, n_done = float(statistic(labels[None])[0]), [np.zeros(0)], 0, 0
    while n_done < limit and n_matches < enough and not stop[0]:
        n_more = min(limit - n_done, _DEALS_AT_ONCE, max(_LABELS_AT_ONCE // len(labels), 8))
        dealt.append(statistic(_deal(labels, statistic.strata, n_more, random)))
        n_matches, n_done = n_matches + Tally(observed, dealt[-1]).n_matches, n_done + n_more
    return Tally(observed, np.concatenate(dealt))


class _Statistic:
    """All that is worked out beforehand is blind to the labels, so that a deal needs only sums by group.

    Each cluster that spans groups is a stratum, and the free units, alone in their clusters, make one more.
    """

    def __init__(self, units: Sample, n_groups: int) -> None:
        _, clusters, sizes = np.unique(units.clusters, return_inverse=True, return_counts=True)
        is_free, weights = sizes[clusters] == 1, units.weights
        self.strata = np.unique(np.where(is_free, -1, clusters), return_inverse=True)[1]
        stratum_weights = np.bincount(self.strata, weights)[self.strata]
        residuals = units.sums - (weights / stratum_weights)[:, None] * sum_alike(self.strata, units.sums)[self.strata]
        if squares(residuals).sum() <= _ROUNDING**2 * squares(units.sums).sum():
            residuals[:] = 0  # The contexts are all the same.
        variances = squares(residuals)
        if is_free.sum() < 3:
            is_free[:] = False  # Two can only be compared with each other, like those of one cluster.
        else:
            variances[is_free] = _own_variances(residuals[is_free] / weights[is_free, None]) * weights[is_free] ** 2
        # Within a cluster, a unit tells only as much as there is to compare it with.
        evidence = np.where(is_free, weights, weights * (1 - weights / stratum_weights))
        figures = evidence, weights * is_free, variances, variances * is_free, variances**2
        self._rows, self._n_groups = np.column_stack([residuals, *figures]), n_groups
        self._totals = self._rows.sum(axis=0)

    def __call__(self, labels: Indices) -> Doubles:
        """For labels of shape (n_deals, n_units)."""
        sums = _sum_by_label(labels, self._rows, self._n_groups, self._totals)
        weight, free_weight, variance, free_variance, squared_variances = np.moveaxis(sums[..., -5:], -1, 0)
        all_weight, all_free_weight, all_variance, all_free_variance, _ = self._totals[-5:]
        # A free unit's noise enters its own group's residuals, and by way of the mean those of every group.
        share = free_weight / (all_free_weight or 1)
        noise = variance - 2 * share * free_variance + share**2 * all_free_variance
        excess = ((squares(sums[..., :-5]) - noise) / weight).sum(axis=1)
        # That leaves products of two units. Each varies as the product of their variances.
        within = (variance**2 - squared_variances) * (1 / weight - 1 / all_weight) ** 2
        between = variance * (all_variance - variance) / all_weight**2
        spread = (within + between).sum(axis=1)
        return excess / np.sqrt(np.where(spread > 0, spread, np.inf))


def _own_variances(means: Doubles) -> Doubles:
    """Of three or more units' means. Each is unbiased, however much the others differ, until it is clipped at 0.

    Residuals would not do: a heavy unit draws the weighted mean towards itself, and so hides its own noise.
    """
    lengths2, n_units = squares(means - means.mean(axis=0)), len(means)
    return np.maximum(n_units * lengths2 - lengths2.sum() / (n_units - 1), 0) / (n_units - 2)


def _deal(labels: Indices, strata: Indices, n_deals: int, random: np.random.Generator) -> Indices:
    dealt = np.tile(labels, (n_deals, 1))
    if not strata.any():
        return random.permuted(dealt, axis=1, out=dealt)
    dealt[:, np.argsort(strata, kind="stable")] = labels[np.argsort(strata + random.random(dealt.shape), axis=1)]
    return dealt


def _sum_by_label(labels: Indices, rows: Doubles, n_groups: int, totals: Doubles) -> Doubles:
    """Of shape (n_deals, n_groups, width)."""
    n_deals, n_units = labels.shape
    if n_groups > _MAX_DENSE_GROUPS:
        targets = (labels.T + n_groups * np.arange(n_deals)).ravel()
        cells = np.ones(labels.size), targets, n_deals * np.arange(n_units + 1)
        return (sparse.csc_matrix(cells, (n_deals * n_groups, n_units)) @ rows).reshape(n_deals, n_groups, -1)
    sums = [(labels == group).astype(np.float64) @ rows for group in range(n_groups - 1)]
    return np.stack([*sums, totals - sum(sums)], axis=1)
