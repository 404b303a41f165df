"""Each metric as a score against a bound."""

from math import copysign, fsum, log1p, sqrt

from scipy.special import log_ndtr, ndtri_exp

from monitor.core.results import Estimate
from monitor.metrics.comparison import Comparison, Stratum
from monitor.metrics.conditional import stratum_disparity, usable_strata, weighted_disparity
from monitor.metrics.measure import FOR_NUMBERS, SHARES, estimate_view
from monitor.metrics.rates import (
    GAPS,
    UndefinedError,
    decision_shares,
    favorable_rates,
    impact_rates,
)
from monitor.metrics.score import Score, WeightedRate, score
from monitor.metrics.statistics import Z_95, difference, ratio
from monitor.metrics.views import View, views

_ROWS_FOR_NORMAL = 30


def point_values(code: str, comparison: Comparison) -> list[float]:
    """A metric's value, or each label's, without the interval, which costs far more."""
    try:
        values = [_point_value(view) for view in views(code, comparison)]
    except UndefinedError:
        return []
    return [value for value in values if value is not None]


def point_value(code: str, comparison: Comparison, direction: int = 1) -> float | None:
    """The metric's value; with categories, that of the label furthest in this direction."""
    return max(point_values(code, comparison), key=lambda value: direction * value, default=None)


def _point_value(view: View) -> float | None:
    code, comparison = view.code, view.comparison
    if not _has_score_test(view) or code in SHARES:
        return estimate_view(view).value
    try:
        if code == "DI":
            return ratio(*impact_rates(comparison))
        if code == "CDDPL":
            return weighted_disparity(usable_strata(comparison))
        return difference(*GAPS[code](comparison))
    except UndefinedError:
        return None


def _has_score_test(view: View) -> bool:
    of_numbers = view.comparison.numbers and view.code in FOR_NUMBERS
    return not of_numbers and (view.code in GAPS or view.code in ("DI", "CDDPL", *SHARES))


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
        now = views(code, comparison)
        then = {v.label: v.comparison for v in views(code, baseline)} if baseline else {}
    except UndefinedError:
        return None
    scores = [s for view in now if (s := _evidence(view, bound, direction, then.get(view.label)))]
    if len(scores) < 2:
        return scores[0] if scores else None
    # The strongest of several labels, discounted for having been picked (Sidak).
    strongest = max(scores, key=lambda found: found.z)
    z = min(float(ndtri_exp(len(scores) * log_ndtr(strongest.z))), strongest.z)
    return Score(z, strongest.standard_error, strongest.information, strongest.smallest_n)


def _evidence(
    view: View, bound: float, direction: int, baseline: Comparison | None
) -> Score | None:
    code, comparison = view.code, view.comparison
    if not _has_score_test(view):
        return _normal(estimate_view(view), bound, direction)
    try:
        if code == "DI":
            return _impact(comparison, bound, direction)
        if code in SHARES:
            find, scale, offset = SHARES[code]
            return score(
                [WeightedRate(direction * scale, *find(comparison))], direction * (bound - offset)
            )
        if code in ("DD", "CDDPL") and comparison.group.n == 1 and direction * bound > 0:
            bound += direction * _one_row(comparison, direction)
        if code == "CDDPL":
            return _conditional(usable_strata(comparison), bound, direction, baseline)
        first, second = GAPS[code](comparison)
    except UndefinedError:
        return None
    found = score(
        [WeightedRate(direction, *first), WeightedRate(-direction, *second)], direction * bound
    )
    if found and code == "DD":
        return _resting_on(found, min(comparison.group.n, comparison.reference.n, found.smallest_n))
    return found


def _normal(found: Estimate, bound: float, direction: int) -> Score | None:
    """The distance in estimated standard errors, which few rows can't be trusted to give."""
    if found.value is None or not found.error or found.rows < _ROWS_FOR_NORMAL:
        return None
    # A ratio or a distance that comes out small seems precise too. Its interval still reaches
    # further upward, so the error is at least what the interval shows on the bound's side.
    end = found.high if bound > found.value else found.low
    error = max(found.error, 0 if end is None else abs(end - found.value) / Z_95)
    # Bias is taken off only where it would count against the model.
    t = (direction * (found.value - bound) - max(direction * found.bias, 0)) / error
    # Skewed values make both the mean and its error come out low together. Tails as heavy as
    # those of a t with a quarter of the rows allow for that; this maps them to a normal's.
    freedom = found.rows / 4
    z = copysign(sqrt((freedom - 0.5) * log1p(t * t / freedom)), t)
    return Score(z, error, found.rows, found.rows)


def _one_row(comparison: Comparison, direction: int) -> float:
    """How far one row moves a disparity: the handicap for a window with one member of the group.

    Windows with no member have no value, so those that are left overstate a rare group's share.
    Not counting a lone member makes up for them, as for a Poisson count with its zeros missing.
    """
    rejections, acceptances = decision_shares(comparison)
    return 1 / (rejections.n if direction > 0 else acceptances.n)


def _resting_on(found: Score, rows: float) -> Score:
    """The score, with its information counted in rows of the scarcest kind.

    A disparity's variance falls as the group dwindles or the strata thin out, so by its variance
    a window that can show next to nothing would pass for a precise one.
    """
    return Score(found.z, found.standard_error, max(rows, 1), rows)


def _impact(comparison: Comparison, bound: float, direction: int) -> Score | None:
    # Windows in which the reference got nothing count too. Leaving them out, as the ratio must,
    # would keep only the windows that flatter the reference.
    reference, group = favorable_rates(comparison)
    if bound <= 0:
        return None
    found = score(
        [WeightedRate(direction, *group), WeightedRate(-direction * bound, *reference)], 0
    )
    if found is None:
        return None
    in_ratio_units = found.standard_error * reference.n / max(reference.hits, 1)
    return Score(found.z, in_ratio_units, found.information, found.smallest_n)


def _conditional(
    strata: tuple[Stratum, ...], bound: float, direction: int, baseline: Comparison | None
) -> Score | None:
    n = sum([stratum.n for stratum in strata])
    terms, one_decision = [], {}
    own = others = 0.0
    mean = mean_square = within = 0.0
    for name, acceptances, rejections in strata:
        size, members = acceptances.n + rejections.n, acceptances.hits + rejections.hits
        weight, pairs = size / n, acceptances.n * rejections.n
        if not pairs:
            one_decision[name] = weight
            continue
        own, others = own + members, others + size - members
        terms += [
            WeightedRate(direction * weight, *rejections),
            WeightedRate(-direction * weight, *acceptances),
        ]
        disparity = difference(rejections, acceptances)
        mean += weight * disparity
        mean_square += weight * disparity**2
        within += weight**2 * members * (size - members) / (max(size - 1, size / 2) * pairs)
    if one_decision and baseline and baseline.strata:
        # A small window has strata with one kind of decision, where the pooled baseline has both.
        # Their 0 would look like drift, so they stand in with the baseline's own value.
        stand_ins = [stratum for stratum in baseline.strata if stratum.name in one_decision]
        bound -= fsum(one_decision[s.name] * stratum_disparity(s) for s in stand_ins)
    # Fitting two proportions to each of many small strata understates the variance. The variance
    # from shuffling decisions within strata, and from the strata's own sizes, doesn't.
    shuffled = within + (mean_square - mean**2) / n
    found = score(terms, direction * bound, least_variance=shuffled)
    return found and _resting_on(found, min(own, others))
