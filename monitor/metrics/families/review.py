"""What follows a model's decision: do people undo it, and which reasons are given for it?"""

from dataclasses import replace
from math import sqrt
from statistics import NormalDist
from typing import Any

from monitor.core.results import Estimate
from monitor.metrics.comparison import (
    Changes,
    Comparison,
    Confusion,
    UndefinedError,
    require_both,
    require_rows,
)
from monitor.metrics.metric import REVIEW, Method, Metric
from monitor.metrics.score import Score, WeightedRate, resting_on, score
from monitor.metrics.statistics import (
    Rate,
    difference,
    difference_interval,
    equal_rates_p_value,
    normal_estimate,
)

_TRIALS_A_ROW = 1000  # so that counts up and down vary as Poisson's do, which is a shade more


class OverrideGap(Method):
    """DPPL of the final decisions less that of the model's. 0 is parity."""

    def _sides(self, comparison: Comparison) -> list[tuple[Confusion, Changes]]:
        require_rows(comparison)
        if comparison.overrides is None:
            raise UndefinedError("no final decisions were read")
        return list(
            zip((comparison.group, comparison.reference), comparison.overrides, strict=True)
        )

    def estimate(self, comparison: Comparison) -> Estimate:
        sides = self._sides(comparison)
        d, a = (Rate(own.gained - own.lost, c.n) for c, own in sides)
        # Half a row is added each way, as no override among few rows is no certainty.
        variance = sum(
            (own.gained + own.lost + 1 - (own.gained - own.lost) ** 2 / (c.n + 2)) / (c.n + 2) ** 2
            for c, own in sides
        )
        detail: dict[str, Any] = {
            who: {
                "up": own.gained,
                "down": own.lost,
                "unfavorable": c.unfavorable,
                "favorable": c.favorable,
            }
            for who, (c, own) in zip(("group", "reference"), sides, strict=True)
        }
        detail["before"] = _disparity(*(c.favorable_rate for c, _ in sides))
        detail["after"] = _disparity(
            *(Rate(c.favorable + own.gained - own.lost, c.n) for c, own in sides)
        )
        found = normal_estimate(difference(a, d), sqrt(variance), min(a.n, d.n))
        return replace(found, detail=detail)

    def score(
        self, comparison: Comparison, bound: float, direction: int, baseline: Comparison | None
    ) -> Score | None:
        sides = self._sides(comparison)
        terms = [
            WeightedRate(direction * sign * way * _TRIALS_A_ROW, count, c.n * _TRIALS_A_ROW)
            for sign, (c, own) in zip((-1, 1), sides, strict=True)
            for way, count in ((1, own.gained), (-1, own.lost))
        ]
        found = score(terms, direction * bound)
        return found and resting_on(found, min(c.n for c, _ in sides))


def _disparity(d: Rate, a: Rate) -> dict[str, float | None]:
    return {"DPPL": difference(a, d), "DI": d.value / a.value if a.hits else None}


class ReasonGap(Method):
    """The most by which a reason is commoner in the group's unfavorable decisions. 0 is parity."""

    def _shares(self, comparison: Comparison) -> dict[str, tuple[Rate, Rate]]:
        require_rows(comparison)
        d, a = comparison.group.unfavorable, comparison.reference.unfavorable
        require_both(d, a, "unfavorable decisions")
        if not comparison.reasons:
            raise UndefinedError("no unfavorable decision has a reason")
        return {
            reason: (Rate(min(of_d, d), d), Rate(min(of_a, a), a))  # fractions may add to more
            for reason, (of_d, of_a) in comparison.reasons.items()
        }

    def value(self, comparison: Comparison) -> float:
        return max(difference(*own) for own in self._shares(comparison).values())

    def estimate(self, comparison: Comparison) -> Estimate:
        """Each reason's interval and p-value take a Bonferroni correction."""
        shares = self._shares(comparison)
        z = NormalDist().inv_cdf(1 - 0.025 / len(shares))
        found: list[dict[str, Any]] = [
            {"reason": reason, "rows": d.hits, "reference_rows": a.hits}
            | {"share": d.value, "reference_share": a.value, "gap": difference(d, a)}
            | dict(zip(("low", "high"), difference_interval(d, a, z), strict=True))
            | {"p_value": min(equal_rates_p_value(d, a) * len(shares), 1)}
            for reason, (d, a) in shares.items()
        ]
        top = max(found, key=lambda own: own["gap"])
        detail = {
            "reason": top["reason"],
            "rows": comparison.group.unfavorable,
            "reference_rows": comparison.reference.unfavorable,
            "reasons": sorted(found, key=lambda own: -abs(own["gap"])),
        }
        return Estimate(top["gap"], top["low"], top["high"], top["p_value"], detail=detail)

    def score(
        self, comparison: Comparison, bound: float, direction: int, baseline: Comparison | None
    ) -> Score | None:
        """It is above a bound if any reason is, and below one only if every reason is."""
        each = (
            score([WeightedRate(direction, *d), WeightedRate(-direction, *a)], direction * bound)
            for d, a in self._shares(comparison).values()
        )
        if not (scores := [own for own in each if own]):
            return None
        found = max(scores, key=lambda own: direction * own.z)
        return replace(found, among=len(scores) if direction > 0 else 1)


# fmt: off
ROWS = (
    Metric("OVERRIDE_GAP", "Override gap", "DPPL of the final decisions - DPPL",
           REVIEW, "decision, final", OverrideGap(), bounds=(-2, 2), inferable=False),
    Metric("REASON_GAP", "Reason code gap", "the largest of a reason's share_d - share_a",
           REVIEW, "decision, reasons", ReasonGap(), adverse="either", inferable=False),
)
# fmt: on
