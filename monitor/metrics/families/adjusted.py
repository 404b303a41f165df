"""Is a gap still there among people who are alike in the legitimate factors?"""

from dataclasses import replace
from math import exp, log, sqrt
from typing import Any

from monitor.core.results import Estimate, Reason, Unfit
from monitor.core.wording import counted, listed, quoted
from monitor.metrics.comparison import Comparison, Fits, FitSums, UndefinedError, require_rows
from monitor.metrics.metric import CONTROLS, POSITIVE, Formula, Method, Metric
from monitor.metrics.score import Score, in_units, normal_score
from monitor.metrics.statistics import Z_95, normal_estimate

_PROXY_AUC = 0.7
_MANY_DROPPED = 0.1
_RARE = 0.15  # below it, an odds ratio stands for a risk ratio


def e_value(odds_ratio: float, rate: float) -> float:
    """The risk ratio that an omitted factor needs, with both the group and the decision, to explain
    the odds ratio away (VanderWeele and Ding, 2017). `rate` is that of unfavorable decisions.
    """
    ratio = max(odds_ratio, 1 / odds_ratio) ** (1 if rate < _RARE else 0.5)
    return ratio + sqrt(ratio * (ratio - 1))


def robustness_value(partial_f: float) -> float:
    """The share of what the controls leave, of both the group and the number, that an omitted
    factor needs to explain for the gap to be 0 (Cinelli and Hazlett, 2020).
    """
    return 2 / (1 + sqrt(1 + 4 / partial_f**2)) if partial_f else 0.0


def _fits(comparison: Comparison) -> tuple[Fits, Fits]:
    if not comparison.numbers:
        require_rows(comparison)
    if not comparison.fits or not comparison.fits[0]:
        raise UndefinedError("no row of the group was fitted")
    return comparison.fits


def _sums(comparison: Comparison) -> FitSums:
    return FitSums(*_fits(comparison)[0].get(("fit",), ()))


def _problems(fits: Fits) -> list[tuple[float, str]]:
    """Why windows were not fitted, the commonest first."""
    found = (
        (n, Unfit[key[1]].value.format(quoted(key[2])))
        for key, (n, *_) in fits.items()
        if key[0] == "unfit"
    )
    return sorted(found, reverse=True)


def _normal(value: float, variance: float, skew: float, weight: float, rows: float) -> Estimate:
    """An estimate that misses a long tail has a low error too, which alerts take as a bias."""
    found = normal_estimate(value, sqrt(variance) / weight, max(rows, 2))
    return replace(found, bias=-skew / (2 * variance * weight)) if found.error else found


def _gap(sums: FitSums) -> Estimate:
    return _normal(sums.gap / sums.weight, sums.variance, sums.skew, sums.weight, sums.scarce)


def _log_odds(sums: FitSums) -> Estimate:
    """A logit overstates in small samples. Pooled windows keep the bias of one large fit."""
    left = sums.log_bias / sums.windows
    value = (sums.log_odds - sums.log_bias + left) / sums.weight
    # Of a logarithm it is the other way round: fewer rare decisions make its error larger.
    found = _normal(value, sums.log_variance, -sums.log_skew, sums.weight, sums.log_scarce)
    return replace(found, bias=found.bias + left / sums.weight)


def _described(comparison: Comparison) -> tuple[FitSums, dict[str, Any], Reason | None]:
    """The sums, what `detail` says of them, and why there is no value if there is none."""
    fits, sums = _fits(comparison), _sums(comparison)
    problems, warnings = _problems(fits[0]), []
    read, dropped, sampled = zip(*(own.get(("rows",), (0, 0, 0)) for own in fits), strict=True)
    names = sorted({key[1] for own in fits for key in own if key[0] == "missing"})

    def by_side(counts: Any) -> dict[str, int]:
        return dict(zip(("group", "reference"), counts, strict=True))

    detail: dict[str, Any] = {
        "sampled": any(sampled),
        "dropped": by_side(dropped),
        "missing": {n: by_side(own.get(("missing", n), (0,))[0] for own in fits) for n in names},
    }
    if not sums.windows:
        return sums, detail, Reason(problems[0][1])
    controls: list[dict[str, Any]] = [
        {
            "control": key[1],
            "explains": own[0] / sums.weight,
            "share": own[0] / sums.raw if abs(sums.raw) > 1e-12 * sums.weight else None,
            "auc": own[1] / sums.weight,
            "proxy": own[1] - Z_95 * sqrt(own[2]) >= _PROXY_AUC * sums.weight,
        }
        for key, own in fits[0].items()
        if key[0] == "control"
    ]
    if proxies := [own["control"] for own in controls if own["proxy"]]:
        warnings.append(
            f"The group can be told from {listed(proxies)}. A control that stands in for the group "
            "hides the gap, so keep only legitimate factors."
        )
    if any(lost > _MANY_DROPPED * rows for lost, rows in zip(dropped, read, strict=True)):
        warnings.append(
            f"Over {_MANY_DROPPED:.0%} of the group or of the reference lack a control and are "
            "left out, so the rest may not be typical."
        )
    if unfit := round(sum(n for n, _ in problems)):
        warnings.append(f"It leaves out {counted(unfit, 'window')}, such as for {problems[0][1]}.")
    detail |= {
        "rows": sums.rows,
        "reference_rows": sums.reference_rows,
        "raw": sums.raw / sums.weight,
        "controls": sorted(controls, key=lambda own: -abs(own["explains"])),
    }
    if comparison.numbers:
        exact = sums.gap and not sums.variance
        detail["robustness"] = 1.0 if exact else robustness_value(sums.partial_f / sums.weight)
    else:
        found, rate = _log_odds(sums), sums.rate / sums.weight
        size = abs(found.value or 0)
        nearest = max(size - Z_95 * found.error * sqrt(comparison.design_effect), 0)
        detail |= {"e_value": e_value(exp(size), rate), "e_value_low": e_value(exp(nearest), rate)}
    return sums, detail | ({"warning": " ".join(warnings)} if warnings else {}), None


def adjusted_gap(comparison: Comparison) -> Estimate:
    """DPPL given the controls: the average marginal effect, or a number's least-squares gap."""
    sums, detail, reason = _described(comparison)
    return replace(Estimate(reason=reason) if reason else _gap(sums), detail=detail)


class AdjustedOdds(Method):
    """The group's odds of an unfavorable decision over the reference's, given the controls."""

    def estimate(self, comparison: Comparison) -> Estimate:
        sums, detail, reason = _described(comparison)
        if reason:
            return Estimate(reason=reason, detail=detail)
        found = _log_odds(sums)
        ends = (own if own is None else exp(min(own, 700)) for own in (found.low, found.high))
        detail["raw"] = exp(sums.raw_log_odds / sums.weight)
        return Estimate(exp(found.value or 0), next(ends), next(ends), found.p_value, detail=detail)

    def score(
        self, comparison: Comparison, bound: float, direction: int, baseline: Comparison | None
    ) -> Score | None:
        """On the scale of logarithms, where it is nearly normal."""
        if bound <= 0 or not (sums := _sums(comparison)).windows:
            return None
        found = normal_score(_log_odds(sums), log(bound), direction)
        return found and replace(in_units(found, bound), unit=bound)


# fmt: off
ROWS = (
    Metric("ADJ_OR", "Adjusted odds ratio",
           "d's odds of an unfavorable decision / a's, given controls",
           CONTROLS, "decision, controls", AdjustedOdds(), parity=1, bounds=POSITIVE,
           inferable=False),
    Metric("ADJ_DPPL", "Adjusted difference in favorable rates", "DPPL, given controls",
           CONTROLS, "decision, controls", Formula(adjusted_gap), types=("binary", "number"),
           for_numbers=Formula(adjusted_gap), inferable=False),
)
# fmt: on
