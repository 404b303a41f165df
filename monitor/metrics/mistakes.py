"""Metrics of how a model errs in each group, beyond those that are a gap between two rates."""

import numpy as np

from monitor.core.arrays import Floats
from monitor.core.results import Estimate
from monitor.metrics.comparison import Comparison
from monitor.metrics.rates import UndefinedError, require_outcomes
from monitor.metrics.statistics import Statistic, bootstrap

TP, FN, FP, TN = range(4)


def _estimate(
    comparison: Comparison,
    statistic: Statistic,
    dividend: tuple[int, ...],
    divisor: tuple[int, ...],
    what: str,
) -> Estimate:
    """`dividend` and `divisor` list the cells whose sums each group divides."""
    require_outcomes(comparison)
    d, a = ((c.tp, c.fn, c.fp, c.tn) for c in (comparison.group, comparison.reference))
    sizes = [sum(cells[index] for index in divisor) for cells in (d, a)]
    for size, who in zip(sizes, ("group", "reference"), strict=True):
        if not size:
            raise UndefinedError(f"the {who} has no {what}")
    # Alerts skip windows with few rows. Counting the divisor alone would keep only the windows
    # in which it came out high, and so the ratio low.
    rows = min(sum(cells[index] for index in {*dividend, *divisor}) for cells in (d, a))
    return bootstrap(statistic, a, d, rows)


def conditional_acceptance(comparison: Comparison) -> Estimate:
    """Favorable outcomes for each favorable decision: the reference's minus the group's."""

    def earned(c: Floats) -> Floats:
        return np.asarray((c[TP] + c[FN]) / (c[TP] + c[FP]))

    what = "favorable decisions with outcomes"
    return _estimate(comparison, lambda a, d: earned(a) - earned(d), (TP, FN), (TP, FP), what)


def conditional_rejection(comparison: Comparison) -> Estimate:
    """Unfavorable outcomes for each unfavorable decision: the group's minus the reference's."""

    def earned(c: Floats) -> Floats:
        return np.asarray((c[TN] + c[FP]) / (c[TN] + c[FN]))

    what = "unfavorable decisions with outcomes"
    return _estimate(comparison, lambda a, d: earned(d) - earned(a), (TN, FP), (TN, FN), what)


def treatment_equality(comparison: Comparison) -> Estimate:
    """False negatives for each false positive: the group's minus the reference's."""
    return _estimate(
        comparison, lambda a, d: d[FN] / d[FP] - a[FN] / a[FP], (FN,), (FP,), "false positives"
    )


def generalized_entropy(comparison: Comparison) -> Estimate:
    """Inequality, over both groups' rows, of a benefit: 0 for a false negative, 2 for a false
    positive and 1 otherwise. It is 0 for a model that never errs."""

    def index(a: Floats, d: Floats) -> Floats:
        c = a + d
        right = c[TP] + c[TN]
        spread: Floats = c.sum(axis=0) * (right + 4 * c[FP]) / (right + 2 * c[FP]) ** 2
        return (spread - 1) / 2

    found = _estimate(comparison, index, (), (TP, FN, FP, TN), "outcomes")
    if not any(c.tp + c.fp + c.tn for c in (comparison.group, comparison.reference)):
        raise UndefinedError("every decision is a false negative")
    return found
