"""Metrics that compare two rates."""

from collections.abc import Callable
from statistics import NormalDist

from monitor.core.results import Estimate
from monitor.metrics.comparison import Comparison, Confusion
from monitor.metrics.statistics import (
    Rate,
    difference,
    difference_interval,
    equal_rates_p_value,
    ratio,
    ratio_interval,
)

_Z_FOR_TWO = NormalDist().inv_cdf(1 - 0.025 / 2)


class UndefinedError(Exception):
    """The counts don't define this metric. The message is the reason shown to the user."""


def require_rows(comparison: Comparison) -> None:
    if not comparison.group.n and not comparison.reference.n:
        raise UndefinedError("no valid decisions in the group or the reference")
    _require(Rate(0, comparison.reference.n), Rate(0, comparison.group.n), "valid decisions")


def _require(reference: Rate, group: Rate, what: str) -> tuple[Rate, Rate]:
    for rate, who in ((group, "group"), (reference, "reference")):
        if not rate.n:
            raise UndefinedError(f"the {who} has no {what}")
    return reference, group


def require_outcomes(comparison: Comparison, *, of_both_decisions: bool = True) -> None:
    if comparison.no_outcomes and of_both_decisions:
        raise UndefinedError(comparison.no_outcomes)
    require_rows(comparison)
    if not any(c.tp + c.fn + c.fp + c.tn for c in (comparison.group, comparison.reference)):
        raise UndefinedError("no outcomes are known")


def favorable_rates(comparison: Comparison) -> tuple[Rate, Rate]:
    """rate_a and rate_d: each group's share of favorable decisions."""
    require_rows(comparison)
    return comparison.reference.favorable_rate, comparison.group.favorable_rate


def true_positive_rates(comparison: Comparison) -> tuple[Rate, Rate]:
    """TPR_a and TPR_d: favorable decisions among those whose outcome was favorable."""
    require_outcomes(comparison)
    a, d = comparison.reference, comparison.group
    return _require(a.true_positive_rate, d.true_positive_rate, "favorable outcomes")


def false_positive_rates(comparison: Comparison) -> tuple[Rate, Rate]:
    """FPR_a and FPR_d: favorable decisions among those whose outcome was unfavorable."""
    require_outcomes(comparison)
    a, d = comparison.reference, comparison.group
    return _require(a.false_positive_rate, d.false_positive_rate, "unfavorable outcomes")


def decision_shares(comparison: Comparison) -> tuple[Rate, Rate]:
    """The group's share of the two groups' rejections, and of their acceptances."""
    require_rows(comparison)
    a, d = comparison.reference, comparison.group
    rejections = Rate(d.unfavorable, d.unfavorable + a.unfavorable)
    acceptances = Rate(d.favorable, d.favorable + a.favorable)
    if not rejections.n or not acceptances.n:
        raise UndefinedError(f"every decision is {'unfavorable' if rejections.n else 'favorable'}")
    return rejections, acceptances


def precisions(comparison: Comparison) -> tuple[Rate, Rate]:
    """Favorable outcomes among favorable decisions, which needs no outcome for the denied."""
    require_outcomes(comparison, of_both_decisions=False)
    a, d = (Rate(c.tp, c.tp + c.fp) for c in (comparison.reference, comparison.group))
    return _require(a, d, "favorable decisions with outcomes")


def negative_predictive_values(comparison: Comparison) -> tuple[Rate, Rate]:
    """NPV_d and NPV_a: unfavorable outcomes among unfavorable decisions."""
    require_outcomes(comparison, of_both_decisions=False)
    a, d = (Rate(c.tn, c.tn + c.fn) for c in (comparison.reference, comparison.group))
    return _require(a, d, "unfavorable decisions with outcomes")[::-1]


def accuracies(comparison: Comparison) -> tuple[Rate, Rate]:
    """Decisions that match their outcome: the reference's share, and the group's."""
    require_outcomes(comparison)

    def accuracy(side: Callable[[Comparison], Confusion]) -> Rate:
        c, labels = side(comparison), comparison.labels
        right = sum(side(label).tp for label in labels.values()) if labels else c.tp + c.tn
        return Rate(right, c.tp + c.fn + c.fp + c.tn)

    return _require(accuracy(lambda c: c.reference), accuracy(lambda c: c.group), "outcomes")


def flip_rates(comparison: Comparison) -> tuple[Rate, Rate]:
    """The group's and the reference's share of decisions that change with the attribute."""
    if comparison.counterfactuals is None:
        raise UndefinedError("not configured: the facet has no counterfactual")
    d, a = (Rate(c.lost + c.gained, c.n) for c in comparison.counterfactuals)
    return _require(a, d, "counterfactual decisions")[::-1]


def reference_share(comparison: Comparison) -> Rate:
    """The reference's share of the two groups' rows."""
    if not (rows := comparison.reference.n + comparison.group.n):
        require_rows(comparison)
    return Rate(comparison.reference.n, rows)


# Metrics that are the first of two rates minus the second. 0 is parity.
GAPS: dict[str, Callable[[Comparison], tuple[Rate, Rate]]] = {
    "DPPL": favorable_rates,
    "TPR_GAP": true_positive_rates,
    "FPR_GAP": false_positive_rates,
    "DD": decision_shares,
    "DAR": precisions,
    "DRR": negative_predictive_values,
    "AD": accuracies,
    "CD2": flip_rates,
}
EO_GAPS = ("TPR_GAP", "FPR_GAP")


def gap(code: str, comparison: Comparison) -> Estimate:
    rates = GAPS[code](comparison)
    return Estimate(difference(*rates), *difference_interval(*rates), equal_rates_p_value(*rates))


def impact_rates(comparison: Comparison) -> tuple[Rate, Rate]:
    """rate_d and rate_a, where their ratio is defined."""
    reference, group = favorable_rates(comparison)
    if not reference.hits:
        raise UndefinedError("the reference has no favorable decisions")
    return group, reference


def disparate_impact(comparison: Comparison) -> Estimate:
    """The group's favorable rate over the reference's. 1 is parity."""
    rates = impact_rates(comparison)
    return Estimate(ratio(*rates), *ratio_interval(*rates), equal_rates_p_value(*rates))


def equalized_odds(comparison: Comparison) -> Estimate:
    """The larger of the TPR and FPR gaps in size, so that they can't cancel. 0 is parity.

    Either gap alone could lift the lower bound or give a small p-value, so those two take a
    Bonferroni correction. The upper bound holds whenever the larger gap's does, and needs none.
    """
    gaps = [GAPS[code](comparison) for code in EO_GAPS]
    strict = [difference_interval(*rates, z=_Z_FOR_TWO) for rates in gaps]
    return Estimate(
        value=max(abs(difference(*rates)) for rates in gaps),
        low=max(max(low, -high, 0.0) for low, high in strict),
        high=max(abs(end) for rates in gaps for end in difference_interval(*rates)),
        p_value=min(1.0, 2 * min(equal_rates_p_value(*rates) for rates in gaps)),
    )
