"""Metrics of scores, prices and other numbers, from their sums and histograms."""

from collections.abc import Mapping
from dataclasses import replace
from math import fsum, sqrt

import numpy as np

from monitor.core.cube import SCALE, SCORE
from monitor.core.results import Estimate
from monitor.metrics.comparison import Comparison, Numbers
from monitor.metrics.rates import UndefinedError, require_outcomes
from monitor.metrics.statistics import normal_estimate


def _with_skew(found: Estimate, *means: tuple[float, Numbers]) -> Estimate:
    """`means` are what the value is made of, each with its weight.

    A sample that misses a long tail has both a low mean and a low error, so the one over the
    other leans away from the tail. That adds up over windows just as a bias would.
    """
    if not found.error:
        return found
    third = fsum(weight**3 * _third_moment(own) / own.n**2 for weight, own in means)
    return replace(found, bias=-third / (2 * found.error**2))


def _third_moment(numbers: Numbers) -> float:
    bins = numbers.histogram.items()
    rows = max(sum(numbers.histogram.values()), 1)
    mean = fsum(value * n for value, n in bins) / rows
    return fsum((value - mean) ** 3 * n for value, n in bins) / rows


def _both(comparison: Comparison) -> tuple[Numbers, Numbers]:
    assert comparison.numbers is not None
    for numbers, who in zip(comparison.numbers, ("group", "reference"), strict=True):
        if numbers.n < 1:
            raise UndefinedError(f"the {who} has no values")
    return comparison.numbers


def mean_difference(comparison: Comparison) -> Estimate:
    """The reference's mean minus the group's, in the column's own units. 0 is parity."""
    d, a = _both(comparison)
    value = (a.total * d.n - d.total * a.n) / (a.n * d.n * SCALE)
    found = normal_estimate(value, sqrt(a.mean_variance + d.mean_variance), min(a.n, d.n))
    return _with_skew(found, (1, a), (-1, d))


def mean_ratio(comparison: Comparison) -> Estimate:
    """The group's mean over the reference's. 1 is parity."""
    d, a = _both(comparison)
    if a.total <= 0 or d.total < 0:
        raise UndefinedError("a ratio needs positive means")
    value = (d.total * a.n) / (a.total * d.n)
    error = sqrt(d.mean_variance + value**2 * a.mean_variance) / a.mean
    found = normal_estimate(value, error, min(a.n, d.n), parity=1)
    return _with_skew(found, (1 / a.mean, d), (-value / a.mean, a))


def standardised_mean_difference(comparison: Comparison) -> Estimate:
    """Cohen's d, signed so that it is positive when the group is worse off. 0 is parity."""
    d, a = _both(comparison)
    spread = (a.n - 1) * a.variance + (d.n - 1) * d.variance
    if not spread:
        raise UndefinedError("the values don't vary within either group")
    deviation = sqrt(spread / (a.n + d.n - 2))
    value = (d.mean - a.mean if comparison.high_is_adverse else a.mean - d.mean) / deviation
    # Each group's own variance, as the smaller group's is often the larger.
    variance = (a.mean_variance + d.mean_variance) / deviation**2 + value**2 / (2 * (a.n + d.n))
    weight = (1 if comparison.high_is_adverse else -1) / deviation
    found = normal_estimate(value, sqrt(variance), min(a.n, d.n))
    return _with_skew(found, (weight, d), (-weight, a))


def calibration_gap(comparison: Comparison, *, inverted: bool, sign: int) -> Estimate:
    """Mean outcome over mean decision (or its inverse): the reference's minus the group's."""
    ratios, variance = [], 0.0
    for numbers, who in zip(_both(comparison), ("group", "reference"), strict=True):
        n, x, xx, y, yy, xy = numbers.paired
        (below, below_squares), (above, above_squares) = ((x, xx), (y, yy))[
            :: -1 if inverted else 1
        ]
        if not below:
            raise UndefinedError(f"the {who} has no outcomes, or a mean of 0")
        ratios.append(above / below)
        residual = above_squares * below**2 - 2 * above * below * xy + above**2 * below_squares
        variance += residual / below**4 * n / max(n - 1, 1)
    rows = min(numbers.paired[0] for numbers in _both(comparison))
    return normal_estimate(sign * (ratios[1] - ratios[0]), sqrt(max(variance, 0)), rows)


def auc_gap(comparison: Comparison) -> Estimate:
    """How much better the score ranks the reference's outcomes than the group's. 0 is parity."""
    require_outcomes(comparison)
    d, a = _both(comparison.terms[SCORE])
    (auc_d, variance_d, n_d), (auc_a, variance_a, n_a) = (
        _auc(d.ranked, "group"),
        _auc(a.ranked, "reference"),
    )
    return normal_estimate(auc_a - auc_d, sqrt(variance_a + variance_d), min(n_a, n_d))


def _auc(ranked: Mapping[float, tuple[float, float]], who: str) -> tuple[float, float, int]:
    """With DeLong's variance and the rarer outcome's count. Ties, within a bin too, count half."""
    good, bad = np.array([ranked[score] for score in sorted(ranked)], float).reshape(-1, 2).T
    if not good.sum() or not bad.sum():
        raise UndefinedError(f"the {who} needs scored rows with both outcomes")
    beats = (np.cumsum(bad) - bad / 2) / bad.sum()
    beaten_by = 1 - (np.cumsum(good) - good / 2) / good.sum()
    auc = float(good @ beats / good.sum())
    variance = sum(
        rows @ (placement - auc) ** 2 / max(rows.sum() - 1, 1) / rows.sum()
        for rows, placement in ((good, beats), (bad, beaten_by))
    )
    return auc, float(variance), int(min(good.sum(), bad.sum()))
