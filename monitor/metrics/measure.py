"""Any metric of the catalogue for a comparison: its estimate, its value, or its score for alerts.

Each is first reduced to the plain case, of one binary decision or one number. A metric of outcomes
is given outcomes in place of decisions. A metric of categories is the binary one for each label
against the rest, and reports the label that is furthest from parity.
"""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from math import sqrt
from statistics import NormalDist
from typing import TypeVar

from monitor.core.cube import SCORE
from monitor.core.results import Estimate, Measurement, Pairings, Reason, Why
from monitor.metrics.catalogue import needs_outcomes, split_code
from monitor.metrics.compare import on_mix_of, with_references
from monitor.metrics.comparison import Comparison, UndefinedError
from monitor.metrics.metric import SIGNED, Method, Metric
from monitor.metrics.score import Score
from monitor.metrics.spec import Spec
from monitor.metrics.statistics import Z_95, normal_p_value

_ROWS_A_STRATUM, _THIN_SHARE = 30, 0.1

Cases = dict[str | None, Comparison]  # by label; under None if there is only the one
_Found = TypeVar("_Found")


def wanted(spec: Spec) -> dict[str, Reason | None]:
    """The spec's metrics, each with the reason that it can't be computed, if there is one."""
    return {code: spec.lacks(code) for code in spec.codes}


def measure(
    spec: Spec,
    comparisons: Iterable[Comparison],
    pairings: Pairings,
    *,
    mature: bool,
    codes: Mapping[str, Reason | None] | None = None,
) -> list[Measurement]:
    """`codes` is `wanted(spec)`, for a caller that measures many windows."""
    rows = [(code, split_code(code)[0], lack) for code, lack in (codes or wanted(spec)).items()]
    measurements = []
    for c in with_references(comparisons):
        paired = replace(c, pairs=pairings.get((c.facet, c.group_name), c.pairs))
        n_group, n_reference = c.people
        for code, metric, lack in rows:
            # Only some facets have a counterfactual, and the others don't say so unless asked.
            silent = metric.needs == "counterfactual" and not (c.counterfactuals or spec.metrics)
            if silent or not applies_to(code, c):
                continue
            found = Estimate(reason=lack) if lack else _with_inference(estimate(code, paired), c)
            other = against(code, c)
            peer = c.peers.rates[other] if c.peers and other != c.reference_name else None
            measurements.append(
                Measurement(
                    facet=c.facet,
                    group=c.group_name,
                    reference=other,
                    metric=code,
                    estimate=found,
                    n_group=n_group,
                    n_reference=round(peer.n) if peer else n_reference,
                    n_unknown=c.unknown,
                    provisional=not mature and needs_outcomes(code),
                    inferred=c.inferred is not None,
                )
            )
    return measurements


def applies_to(code: str, comparison: Comparison) -> bool:
    return not comparison.is_reference or split_code(code)[0].against_highest


def against(code: str, comparison: Comparison) -> str:
    """The group that the metric holds this one to."""
    top = split_code(code)[0].against_highest and comparison.peers and comparison.peers.highest
    return top or comparison.reference_name


def estimate(code: str, comparison: Comparison) -> Estimate:
    """The value with its interval, or the reason that there is none."""
    try:
        metric, cases = _cases(code, comparison)
    except UndefinedError as undefined:
        return Estimate(reason=undefined.reason)
    found = {
        label: _estimate(metric, own, comparison.design_effect) for label, own in cases.items()
    }
    return found[None] if None in found else _furthest(metric, found)


def estimates(code: str, comparison: Comparison) -> list[Estimate]:
    """For a baseline: one for each label of a categorical decision, else just the one.

    A biased value shows no interval. Drift compares like with like, and needs only its spread.
    """
    metric, effect = split_code(code)[0], comparison.design_effect

    def with_spread(own: Comparison) -> Estimate:
        found = _estimate(metric, own, effect)
        if found.value is None or found.low is not None or not found.error:
            return found
        radius = Z_95 * found.error * sqrt(effect)
        return replace(found, low=found.value - radius, high=found.value + radius)

    return _each(code, comparison, lambda _, __, own: with_spread(own))


def point_values(code: str, comparison: Comparison) -> list[float]:
    """A metric's value, or each label's, without the interval, which costs far more."""
    return _each(code, comparison, lambda method, _, own: method.value(own))


def point_value(code: str, comparison: Comparison, direction: int = 1) -> float | None:
    """The metric's value; with categories, that of the label furthest in this direction."""
    return max(point_values(code, comparison), key=lambda value: direction * value, default=None)


def evidence(
    code: str,
    comparison: Comparison,
    bound: float,
    direction: int,
    baseline: Comparison | None = None,
) -> Score | None:
    """The score that a metric is above (direction 1) or below (-1) a bound.

    Its standard error is in the metric's own units. None means that the window says nothing.
    """
    try:
        then = _cases(code, baseline)[1] if baseline else {}
    except UndefinedError:
        return None
    if baseline and holds_mix(code):
        comparison = on_mix_of(baseline, comparison)
    scores = _each(
        code,
        comparison,
        lambda method, label, own: method.score(own, bound, direction, then.get(label)),
    )
    if len(scores) < 2:
        return scores[0] if scores else None
    return replace(max(scores, key=lambda found: found.z), among=len(scores))


def holds_mix(code: str) -> bool:
    """Whether drift in this metric is judged on the baseline's mix of strata."""
    return split_code(code)[0].method.of_rates


def _each(
    code: str,
    comparison: Comparison,
    work: Callable[[Method, str | None, Comparison], _Found | None],
) -> list[_Found]:
    """What `work` gives for each plain case in which the metric is defined."""
    try:
        metric, cases = _cases(code, comparison)
    except UndefinedError:
        return []
    found = []
    for label, own in cases.items():
        with suppress(UndefinedError):
            found.append(work(metric.method_for(own), label, own))
    return [own for own in found if own is not None]


def _estimate(metric: Metric, comparison: Comparison, design_effect: float) -> Estimate:
    method = metric.method_for(comparison)
    try:
        found = method.estimate(comparison)
    except UndefinedError as undefined:
        return Estimate(reason=undefined.reason)
    bounds = SIGNED if method is metric.for_numbers else metric.bounds
    return widened(found, design_effect, bounds)


def widened(
    found: Estimate, design_effect: float, bounds: tuple[float, float] = SIGNED
) -> Estimate:
    """It is less sure where windows taken together count some people again and again."""
    if design_effect == 1 or found.value is None:
        return found
    stretch = sqrt(design_effect)
    if found.p_value is not None:
        z = NormalDist().inv_cdf(max(found.p_value / 2, 1e-300))
        found = replace(found, p_value=normal_p_value(z / stretch))
    return _stretched(found, stretch, bounds)


def _cases(code: str, comparison: Comparison) -> tuple[Metric, Cases]:
    metric, term = split_code(code)
    if inferred := comparison.inferred:
        if not metric.inferable:
            raise UndefinedError(
                "it needs each person's group, and this one is inferred", Why.NOT_DEFINED
            )
        if inferred.problem and not metric.against_highest:
            raise UndefinedError(inferred.problem.detail, inferred.problem.why)
    if term or (metric.needs == "number" and not comparison.numbers):
        if (term or SCORE) not in comparison.terms:
            raise UndefinedError("no values")
        comparison = comparison.terms[term or SCORE]
    elif metric.on_outcomes:
        observed = comparison.observed
        if observed is None or not observed.group.n + observed.reference.n:
            raise UndefinedError("no outcomes are known")
        comparison = observed
    if inferred and inferred.estimator == "corrected":
        _require_correctable(metric, comparison)
    if comparison.labels and metric.by_label:
        return metric, dict(comparison.labels.items())
    return metric, {None: comparison}


def _require_correctable(metric: Metric, comparison: Comparison) -> None:
    if (comparison.numbers or "score" in metric.inputs) and not metric.of_means:
        raise UndefinedError("of a number, only the mean can be corrected", Why.NOT_DEFINED)
    plain = next(iter((comparison.labels or {}).values()), comparison)
    if "strata" in metric.inputs and plain.strata:
        rows = sum(stratum.n for stratum in plain.strata)
        share = min(plain.group.n, plain.reference.n) / rows
        if sum(s.n for s in plain.strata if s.n * share < _ROWS_A_STRATUM) > _THIN_SHARE * rows:
            raise UndefinedError("too few rows in each stratum to correct: use longer windows")


def _furthest(metric: Metric, by_label: Mapping[str | None, Estimate]) -> Estimate:
    """It was picked from several, so its interval and p-value take a Bonferroni correction."""
    values = {label: found.value for label, found in by_label.items() if found.value is not None}
    if not values:
        return next(iter(by_label.values()))
    label = max(values, key=lambda label: metric.from_parity(values[label]))
    found = by_label[label]
    found = _stretched(found, NormalDist().inv_cdf(1 - 0.025 / len(values)) / Z_95, metric.bounds)
    p_value = None if found.p_value is None else min(found.p_value * len(values), 1)
    detail = (found.detail or {}) | {"label": label, "labels": values}
    return replace(found, p_value=p_value, detail=detail)


def _stretched(found: Estimate, stretch: float, bounds: tuple[float, float]) -> Estimate:
    value = found.value or 0
    low, high = (
        None if end is None else min(max(value + (end - value) * stretch, bounds[0]), bounds[1])
        for end in (found.low, found.high)
    )
    return replace(found, low=low, high=high)


def _with_inference(found: Estimate, comparison: Comparison) -> Estimate:
    if comparison.inferred is None:
        return found
    return replace(found, detail=(found.detail or {}) | comparison.inferred.detail)
