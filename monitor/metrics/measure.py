"""Every metric of the catalogue, for every comparison."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from math import inf, log
from statistics import NormalDist

from monitor.config import Monitor
from monitor.config.choice import chosen_codes, lacks
from monitor.core.results import Estimate, Measurement, Pairings, Pairs
from monitor.metrics import flips, mistakes, numbers, rates
from monitor.metrics.catalogue import METRICS, needs_outcomes, split_code
from monitor.metrics.comparison import Comparison
from monitor.metrics.conditional import conditional_demographic_disparity
from monitor.metrics.divergences import DISTANCES, divergence
from monitor.metrics.mcnemar import mcnemar, mcnemar_on_table
from monitor.metrics.rates import UndefinedError
from monitor.metrics.statistics import Z_95, Rate, wilson
from monitor.metrics.views import View, require_inferable, views

Formula = Callable[[Comparison], Estimate]

# Metrics that are one rate, times a scale, plus an offset.
SHARES: dict[str, tuple[Callable[[Comparison], Rate], int, int]] = {
    "CI": (rates.reference_share, 2, -1),
    "CD1": (flips.all_flips, 1, 0),
}


def _share(code: str, comparison: Comparison) -> Estimate:
    find, scale, offset = SHARES[code]
    rate = find(comparison)
    low, high = (scale * end + offset for end in wilson(rate))
    value = (scale * rate.hits + offset * rate.n) / rate.n
    return Estimate(value, min(low, value), max(high, value))


_FORMULAS: dict[str, Formula] = {
    **{code: partial(rates.gap, code) for code in rates.GAPS},
    **{code: partial(_share, code) for code in SHARES},
    **{code: partial(divergence, code) for code in DISTANCES},
    "DI": rates.disparate_impact,
    "EO": rates.equalized_odds,
    "CDDPL": conditional_demographic_disparity,
    "DCA": mistakes.conditional_acceptance,
    "DCR": mistakes.conditional_rejection,
    "TE": mistakes.treatment_equality,
    "GE": mistakes.generalized_entropy,
    "AUC_GAP": numbers.auc_gap,
    "SMD": numbers.standardised_mean_difference,
    "FT": partial(flips.flip_test, signed=True),
    "FT1": partial(flips.flip_test, signed=False),
    "CD3": flips.relative_sensitivity,
    "MCNEMAR_FLIP": flips.mcnemar_on_flips,
    "MCNEMAR_TABLE": mcnemar_on_table,
}
FOR_NUMBERS: dict[str, Formula] = {
    "DPPL": numbers.mean_difference,
    "DI": numbers.mean_ratio,
    "DCA": partial(numbers.calibration_gap, inverted=False, sign=1),
    "DCR": partial(numbers.calibration_gap, inverted=False, sign=-1),
    "DAR": partial(numbers.calibration_gap, inverted=True, sign=1),
    "DRR": partial(numbers.calibration_gap, inverted=True, sign=-1),
}


def estimate(code: str, comparison: Comparison, pairs: Pairs | None = None) -> Estimate:
    try:
        if code in ("MCNEMAR", "FEATURES"):
            require_inferable(code, comparison)
            rates.require_rows(comparison)
            return (mcnemar if code == "MCNEMAR" else _ranked_features)(pairs or Pairs())
        found = views(code, comparison)
    except UndefinedError as why:
        return Estimate(reason=str(why))
    if found[0].label is None:
        return estimate_view(found[0])
    return _furthest(found[0].code, {view.label or "": estimate_view(view) for view in found})


def estimates(code: str, comparison: Comparison) -> list[Estimate]:
    """One for each label of a categorical decision, else just the one; none if there is no view."""
    try:
        return [estimate_view(view) for view in views(code, comparison)]
    except UndefinedError:
        return []


def estimate_view(view: View) -> Estimate:
    formula = FOR_NUMBERS.get(view.code) if view.comparison.numbers else None
    try:
        return (formula or _FORMULAS[view.code])(view.comparison)
    except UndefinedError as why:
        return Estimate(reason=str(why))


def from_parity(code: str, value: float) -> float:
    """How far a value is from parity; a ratio is as far at 2 as at a half."""
    return (abs(log(value)) if value else inf) if METRICS[code].parity else abs(value)


def _furthest(code: str, by_label: dict[str, Estimate]) -> Estimate:
    """It was picked from several, so its interval and p-value take a Bonferroni correction."""
    values = {label: found.value for label, found in by_label.items() if found.value is not None}
    if not values:
        return next(iter(by_label.values()))
    label = max(values, key=lambda label: from_parity(code, values[label]))
    found, value = by_label[label], values[label]
    stretch = NormalDist().inv_cdf(1 - 0.025 / len(values)) / Z_95
    lowest, highest = METRICS[code].bounds
    low, high = (
        None if end is None else min(max(value + (end - value) * stretch, lowest), highest)
        for end in (found.low, found.high)
    )
    p_value = None if found.p_value is None else min(found.p_value * len(values), 1)
    detail = (found.detail or {}) | {"label": label, "labels": values}
    return replace(found, low=low, high=high, p_value=p_value, detail=detail)


def _ranked_features(pairs: Pairs) -> Estimate:
    if not pairs.divergences:
        raise UndefinedError("the sample has no row of the group or of the reference")
    detail = {"features": pairs.divergences, "rows": pairs.pairs + pairs.unmatched}
    return Estimate(pairs.divergences[0]["JS"], detail=detail)


def _with_inference(found: Estimate, comparison: Comparison) -> Estimate:
    if comparison.inferred is None:
        return found
    return replace(found, detail=(found.detail or {}) | comparison.inferred.detail)


def measure(
    monitor: Monitor, comparisons: Iterable[Comparison], pairings: Pairings, *, mature: bool
) -> list[Measurement]:
    codes = {code: lacks(monitor, code) for code in chosen_codes(monitor)}
    return [
        Measurement(
            facet=c.facet,
            group=c.group_name,
            reference=c.reference_name,
            metric=code,
            estimate=Estimate(reason=lack)
            if lack
            else _with_inference(estimate(code, c, pairings.get((c.facet, c.group_name))), c),
            n_group=c.people[0],
            n_reference=c.people[1],
            n_unknown=c.unknown,
            provisional=needs_outcomes(code) and not mature,
            inferred=c.inferred is not None,
        )
        for c in comparisons
        for code, lack in codes.items()
        # Only some facets have a counterfactual, and the others don't say so unless asked.
        if c.counterfactuals or monitor.metrics or split_code(code)[0].needs != "counterfactual"
    ]
