"""How many basis points more does the group pay?"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from monitor.core.results import Estimate
from monitor.metrics.comparison import Comparison
from monitor.metrics.families.adjusted import adjusted_gap
from monitor.metrics.families.rates import mean_difference
from monitor.metrics.metric import CONTROLS, RATES, SIGNED, Formula, Metric

_LEAST, _WHOLE = 40, 10_000  # basis points


def in_basis_points(gap: Callable[[Comparison], Estimate], comparison: Comparison) -> Estimate:
    """A gap with DPPL's sign, as how much worse the group's rate is. 0 is parity."""
    found = gap(comparison)
    if found.value is None:
        return found
    factor = comparison.basis_points * (-1 if comparison.high_is_adverse else 1)

    def scaled(amount: float) -> float:
        return round(factor * amount, 9) + 0.0  # so that 0.25 points is exactly on a limit of 25

    ends = sorted(scaled(end) for end in (found.low, found.high) if end is not None)
    if (detail := found.detail) and "raw" in detail:
        controls = [own | {"explains": scaled(own["explains"])} for own in detail["controls"]]
        detail = detail | {"raw": scaled(detail["raw"]), "controls": controls}
    return replace(
        found,
        value=scaled(found.value),
        low=min(ends, default=None),
        high=max(ends, default=None),
        error=found.error * abs(factor),
        bias=found.bias * factor,
        detail=detail,
    )


def unit_warning(comparison: Comparison) -> str:
    """In the wrong unit a gap is a hundred times too small, or too large."""
    sizes = [abs(value) for own in comparison.numbers or () for value in own.histogram]
    largest = max(sizes, default=0) * comparison.basis_points
    if 0 < largest < _LEAST:
        return (
            f"In its unit, no value reaches {_LEAST} basis points. If 0.065 or 6.5% stands for "
            "650, the unit is fraction."
        )
    if sizes and min(filter(None, sizes), default=0) * comparison.basis_points > _WHOLE:
        return "In its unit, every value is over 100%. If 6.5 stands for 6.5%, the unit is percent."
    return ""


def price_gap(comparison: Comparison) -> Estimate:
    found, warning = in_basis_points(mean_difference, comparison), unit_warning(comparison)
    return replace(found, detail={"warning": warning}) if warning else found


# fmt: off
ROWS = (
    Metric("BPS", "Price gap in basis points", "how much worse d's mean rate is",
           RATES, "unit", Formula(price_gap), bounds=SIGNED, types=("number",), of_means=True),
    Metric("ADJ_BPS", "Adjusted price gap in basis points", "BPS, given controls",
           CONTROLS, "unit, controls", Formula(partial(in_basis_points, adjusted_gap)),
           bounds=SIGNED, types=("number",), inferable=False),
)
# fmt: on
