"""Metrics of decisions that would be different: for a neighbour, or for a counterfactual self."""

from dataclasses import replace
from math import sqrt

import numpy as np

from monitor.core.arrays import Floats
from monitor.core.cube import SCALE
from monitor.core.results import Estimate, Pairs
from monitor.metrics.comparison import Comparison
from monitor.metrics.mcnemar import mcnemar
from monitor.metrics.rates import UndefinedError, flip_rates, require_rows
from monitor.metrics.statistics import Rate, bootstrap, normal_estimate


def flip_test(comparison: Comparison, *, signed: bool) -> Estimate:
    """How the group's decisions differ from those of its nearest neighbours in the reference."""
    require_rows(comparison)
    if not comparison.neighbours:
        raise UndefinedError("the sample has no row of the group or of the reference")
    n, total, squares, n_a, total_a, squares_a = comparison.neighbours
    unit = SCALE if comparison.numbers else 1
    value = (total if signed else squares) / n / unit
    # Neighbours are shared, so the reference's own sampling error counts too. For labels, one
    # row is added each way, as no flip among few rows is no certainty.
    added = 0 if comparison.numbers else 2
    mean = (total if signed else squares + added / 2) / (n + added)
    own = ((squares + (added if signed else added / 2)) / (n + added) - mean**2) / n
    shared = (squares_a / n_a - (total_a / n_a) ** 2) / n_a
    found = normal_estimate(value, sqrt(max(own + shared, 0)) / unit, min(n, n_a))
    sampled = n < comparison.group.n or n_a < comparison.reference.n
    detail = {"sampled": sampled, "rows": n, "reference_rows": n_a}
    if not comparison.numbers:
        detail |= {"F+": (squares + total) // 2, "F-": (squares - total) // 2}
        if found.low is not None and found.high is not None:
            found = replace(found, low=max(found.low, -1 if signed else 0), high=min(found.high, 1))
    return replace(found, p_value=None, detail=detail)


def all_flips(comparison: Comparison) -> Rate:
    """The share of both groups' decisions that change with the attribute."""
    d, a = flip_rates(comparison)
    return Rate(a.hits + d.hits, a.n + d.n)


def relative_sensitivity(comparison: Comparison) -> Estimate:
    """CD2 over the sum of the two groups' flip rates. 0 is parity."""
    d, a = flip_rates(comparison)
    if not a.hits + d.hits:
        raise UndefinedError("no decision changes")

    def relative(a: Floats, d: Floats) -> Floats:
        rate_a, rate_d = a[0] / a.sum(axis=0), d[0] / d.sum(axis=0)
        return np.asarray((rate_d - rate_a) / (rate_d + rate_a))

    return bootstrap(relative, (a.hits, a.n - a.hits), (d.hits, d.n - d.hits), a.hits + d.hits)


def mcnemar_on_flips(comparison: Comparison) -> Estimate:
    """Each row paired with itself; b counts those that are favorable only as the reference."""
    flip_rates(comparison)
    assert comparison.counterfactuals is not None
    d, a = comparison.counterfactuals
    return mcnemar(Pairs(pairs=a.n + d.n, b=a.lost + d.gained, c=a.gained + d.lost))
