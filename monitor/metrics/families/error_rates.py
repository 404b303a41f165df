"""Do people with the same outcome get the same decisions, and does the model err alike?"""

from functools import partial
from math import sqrt
from operator import attrgetter
from statistics import NormalDist
from typing import Any

from monitor.core.arrays import np
from monitor.core.results import Estimate
from monitor.metrics.comparison import (
    Comparison,
    Confusion,
    UndefinedError,
    require_numbers,
    require_some_outcomes,
)
from monitor.metrics.metric import (
    ANY_TYPE,
    LABELLED,
    MERIT,
    POSITIVE,
    SHARE,
    SIGNED,
    TRUST,
    Bootstrapped,
    Formula,
    Gap,
    Method,
    Metric,
    QuotientGap,
)
from monitor.metrics.statistics import (
    Rate,
    difference,
    difference_interval,
    equal_rates_p_value,
    normal_estimate,
)

_Z_FOR_TWO = NormalDist().inv_cdf(1 - 0.025 / 2)
_BOTH = "decision, outcome"
_ACCEPTED, _REJECTED = "favorable decisions with outcomes", "unfavorable decisions with outcomes"
_TPR_GAP = Gap(attrgetter("true_positive_rate"), "favorable outcomes")
_FPR_GAP = Gap(attrgetter("false_positive_rate"), "unfavorable outcomes")


def precision(c: Confusion) -> Rate:
    """Favorable outcomes among favorable decisions."""
    return Rate(c.tp, c.tp + c.fp)


def negative_predictive_value(c: Confusion) -> Rate:
    """Unfavorable outcomes among unfavorable decisions."""
    return Rate(c.tn, c.tn + c.fn)


def accuracy(c: Confusion) -> Rate:
    """Decisions that match their outcome."""
    return Rate(c.tp + c.tn, c.with_outcome)


def conditional_acceptance(c: Confusion) -> Rate:
    """Favorable outcomes for each favorable decision."""
    return Rate(c.tp + c.fn, c.tp + c.fp)


def conditional_rejection(c: Confusion) -> Rate:
    """Unfavorable outcomes for each unfavorable decision."""
    return Rate(c.tn + c.fp, c.tn + c.fn)


def error_ratio(c: Confusion) -> Rate:
    """False negatives for each false positive."""
    return Rate(c.fn, c.fp)


class AccuracyGap(Gap):
    """Of categories, a decision is right where it is the outcome's own label."""

    def rates(self, comparison: Comparison) -> tuple[Rate, Rate]:
        a, d = super().rates(comparison)
        if not comparison.labels:
            return a, d
        labels = comparison.labels.values()
        right_a, right_d = sum(c.reference.tp for c in labels), sum(c.group.tp for c in labels)
        return Rate(right_a, a.n), Rate(right_d, d.n)


class EqualizedOdds(Method):
    """The larger of the TPR and FPR gaps in size, so that they can't cancel. 0 is parity."""

    def of_counts(self, group: Confusion, reference: Confusion) -> Any:
        return np.maximum(*(abs(gap.of_counts(group, reference)) for gap in (_TPR_GAP, _FPR_GAP)))

    def estimate(self, comparison: Comparison) -> Estimate:
        # Either gap alone could lift the lower bound or give a small p-value, so those two take a
        # Bonferroni correction. The upper bound holds whenever the larger gap's does.
        gaps = [gap.rates(comparison) for gap in (_TPR_GAP, _FPR_GAP)]
        strict = [difference_interval(*rates, z=_Z_FOR_TWO) for rates in gaps]
        return Estimate(
            value=max(abs(difference(*rates)) for rates in gaps),
            low=max(max(low, -high, 0.0) for low, high in strict),
            high=max(abs(end) for rates in gaps for end in difference_interval(*rates)),
            p_value=min(1.0, 2 * min(equal_rates_p_value(*rates) for rates in gaps)),
        )

    def divisors(self, counts: Confusion) -> tuple[float, ...]:
        return _TPR_GAP.divisors(counts) + _FPR_GAP.divisors(counts)


def generalized_entropy(d: Confusion, a: Confusion) -> Any:
    """Inequality, over both groups' rows, of a benefit. It is 0 for a model that never errs.

    The benefit is 0 for a false negative, 2 for a false positive, and 1 otherwise.
    """
    rows, fp = d.with_outcome + a.with_outcome, d.fp + a.fp
    right = accuracy(d).hits + accuracy(a).hits
    return (rows * (right + 4 * fp) / (right + 2 * fp) ** 2 - 1) / 2


def calibration_gap(comparison: Comparison, *, inverted: bool, sign: int) -> Estimate:
    """Mean outcome over mean decision (or its inverse): the reference's minus the group's."""
    ratios, variance = [], 0.0
    for numbers, who in zip(require_numbers(comparison), ("group", "reference"), strict=True):
        n, x, xx, y, yy, xy = numbers.paired
        (below, below_squares), (above, above_squares) = ((x, xx), (y, yy))[
            :: -1 if inverted else 1
        ]
        if not below:
            raise UndefinedError(f"the {who} has no outcomes, or a mean of 0")
        ratios.append(above / below)
        residual = above_squares * below**2 - 2 * above * below * xy + above**2 * below_squares
        variance += residual / below**4 * n / max(n - 1, 1)
    rows = min(numbers.paired[0] for numbers in require_numbers(comparison))
    return normal_estimate(sign * (ratios[1] - ratios[0]), sqrt(max(variance, 0)), rows)


def _calibration(*, inverted: bool, sign: int) -> Method:
    return Formula(partial(calibration_gap, inverted=inverted, sign=sign))


# fmt: off
ROWS = (
    Metric("TPR_GAP", "True positive rate gap", "TPR_a - TPR_d",
           MERIT, _BOTH, _TPR_GAP, types=LABELLED, aliases=("RD",)),
    Metric("FPR_GAP", "False positive rate gap", "FPR_a - FPR_d",
           MERIT, _BOTH, _FPR_GAP, types=LABELLED, aliases=("SD",)),
    Metric("EO", "Equalized odds difference", "max(abs(TPR_GAP), abs(FPR_GAP))",
           MERIT, _BOTH, EqualizedOdds(),
           adverse="either", bounds=SHARE, types=LABELLED, parts=("TPR_GAP", "FPR_GAP")),
    Metric("DCA", "Difference in conditional acceptance", "obs+_a / pred+_a - obs+_d / pred+_d",
           TRUST, _BOTH,
           QuotientGap(conditional_acceptance, _ACCEPTED, lambda c: c.tp + c.fn + c.fp),
           adverse="low", bounds=SIGNED, types=ANY_TYPE,
           for_numbers=_calibration(inverted=False, sign=1)),
    Metric("DCR", "Difference in conditional rejection", "obs-_d / pred-_d - obs-_a / pred-_a",
           TRUST, _BOTH,
           QuotientGap(conditional_rejection, _REJECTED, lambda c: c.fn + c.fp + c.tn,
                       group_first=True),
           adverse="low", bounds=SIGNED, types=ANY_TYPE,
           for_numbers=_calibration(inverted=False, sign=-1)),
    Metric("DAR", "Difference in acceptance rates", "precision_a - precision_d",
           TRUST, _BOTH, Gap(precision, _ACCEPTED, require=require_some_outcomes),
           adverse="either", types=ANY_TYPE, aliases=("PD",),
           for_numbers=_calibration(inverted=True, sign=1)),
    Metric("DRR", "Difference in rejection rates", "NPV_d - NPV_a",
           TRUST, _BOTH,
           Gap(negative_predictive_value, _REJECTED, require=require_some_outcomes,
               group_first=True),
           adverse="either", types=ANY_TYPE, for_numbers=_calibration(inverted=True, sign=-1)),
    Metric("AD", "Accuracy difference", "accuracy_a - accuracy_d",
           TRUST, _BOTH, AccuracyGap(accuracy, "outcomes"), types=LABELLED, by_label=False),
    Metric("TE", "Treatment equality", "FN_d / FP_d - FN_a / FP_a",
           TRUST, _BOTH,
           QuotientGap(error_ratio, "false positives", lambda c: c.fn + c.fp, group_first=True),
           bounds=SIGNED, types=LABELLED),
    Metric("GE", "Generalized entropy", "var(b) / (2 * mean(b)^2), b = 1 + decision - outcome",
           TRUST, _BOTH,
           Bootstrapped(generalized_entropy, "every decision is a false negative", by_cell=False),
           adverse="either", bounds=POSITIVE, inferable=False),
)
# fmt: on
