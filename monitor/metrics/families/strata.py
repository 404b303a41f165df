"""Is a disparity still there within products, departments or other strata?"""

from collections.abc import Sequence
from math import fsum, sqrt
from typing import Any

from monitor.core.arrays import np
from monitor.core.results import Estimate, Why
from monitor.metrics.bootstrap import ADDED_ROWS, RESAMPLES, poisson_draws
from monitor.metrics.comparison import Comparison, Stratum, UndefinedError, require_rows
from monitor.metrics.families.rates import DemographicDisparity
from monitor.metrics.metric import LABELLED, STRATA, Method, Metric
from monitor.metrics.score import Score, WeightedRate, resting_on, score
from monitor.metrics.statistics import Z_95, difference, percentiles

_LARGE_CELL = 30
_STRATA_AT_ONCE = 16
_FEW_ROWS, _FEW_OF_RARER = 30, 10  # under either, a stratum may lack a kind of decision by chance
_MANY_SMALL = 20  # strata: enough for their own scatter to give their variance
_MOST_SILENT = 0.05  # of the rows
_THIN = (
    f"Over {_MOST_SILENT:.0%} of the rows are in small strata where everyone fared the same. Those "
    "count as 0, so the value is too close to 0 and has no interval. Use fewer, larger strata, "
    "or more rows."
)


class ConditionalDisparity(Method):
    """Each stratum's DD, weighted by its rows. 0 is parity."""

    def value(self, comparison: Comparison) -> float:
        return weighted_disparity(_usable_strata(comparison))

    def estimate(self, comparison: Comparison) -> Estimate:
        strata = _usable_strata(comparison)
        value = weighted_disparity(strata)
        scale = comparison.inferred.scale if comparison.inferred else 1
        detail: dict[str, Any] = {
            "strata": [
                {"stratum": s.name, "n": round(s.n / scale), "DD": stratum_disparity(s)}
                for s in strata
            ],
            "one_decision_strata": [s.name for s in strata if not s.mixed],
        }
        small, large = _by_size(strata, scale)
        silent = sum(s.n for s in small if not s.mixed) / sum(s.n for s in strata)
        error = _standard_error(small, large, value)
        if silent > _MOST_SILENT:
            return Estimate(value, detail=detail | {"warning": _THIN}, error=error)
        smallest = min(min(x, n - x) for s in strata for x, n in (s.rejections, s.acceptances))
        # Resampling leaves yet more small strata with one kind of decision, which adds to the bias.
        if len(small) >= _MANY_SMALL or (smallest >= _LARGE_CELL and not small):
            low, high = value - Z_95 * error, value + Z_95 * error
        elif not small and min(min(s.rejections.n, s.acceptances.n) for s in strata) >= _LARGE_CELL:
            low, high = _expanded_interval(strata, value)
        else:
            low, high = _bootstrap_interval(strata)
        # The silent strata may truly have no disparity, or as much as others of their size.
        unseen = silent and silent * weighted_disparity([s for s in small if s.mixed] or strata)
        low, high = min(low, value) + min(unseen, 0), max(high, value) + max(unseen, 0)
        return Estimate(value, max(low, -1), min(high, 1), detail=detail, error=error)

    def score(
        self, comparison: Comparison, bound: float, direction: int, baseline: Comparison | None
    ) -> Score | None:
        bound = DemographicDisparity().handicapped(comparison, bound, direction)
        return _stratified_score(_usable_strata(comparison), bound, direction, baseline)


def _usable_strata(comparison: Comparison) -> tuple[Stratum, ...]:
    if comparison.strata is None:
        raise UndefinedError("the monitor has no strata", Why.NOT_CONFIGURED)
    require_rows(comparison)
    if all(stratum.name is None for stratum in comparison.strata):
        raise UndefinedError("the strata column is blank")
    if not any(stratum.mixed for stratum in comparison.strata):
        raise UndefinedError("no stratum has both favorable and unfavorable decisions")
    return comparison.strata


def stratum_disparity(stratum: Stratum) -> float:
    """DD within a stratum. One kind of decision for everyone is equal treatment: 0."""
    return difference(stratum.rejections, stratum.acceptances) if stratum.mixed else 0.0


def weighted_disparity(strata: Sequence[Stratum]) -> float:
    return fsum(s.n * stratum_disparity(s) for s in strata) / sum(s.n for s in strata)


def _by_size(strata: Sequence[Stratum], scale: float) -> tuple[list[Stratum], list[Stratum]]:
    """The strata that could well have one kind of decision by chance, and the rest."""
    accepted = sum(s.acceptances.n for s in strata) / sum(s.n for s in strata)
    least = scale * max(_FEW_ROWS, _FEW_OF_RARER / max(min(accepted, 1 - accepted), 1e-12))
    return [s for s in strata if s.n < least], [s for s in strata if s.n >= least]


def _standard_error(small: Sequence[Stratum], large: Sequence[Stratum], value: float) -> float:
    """The delta method: what the bootstrap tends to on large cells, without its noise or cost.

    A small stratum's cells understate its variance, so its distance from the value stands in.
    """
    n = sum(stratum.n for stratum in (*small, *large))
    shares = ((s.n, *rate) for s in large if s.mixed for rate in (s.rejections, s.acceptances))
    within = sum(size**2 * x * (m - x) / m**3 for size, x, m in shares)
    between = sum(s.n * (stratum_disparity(s) - value) ** 2 for s in large)
    scatter = sum((s.n * (stratum_disparity(s) - value)) ** 2 for s in small)
    return sqrt(within + between + scatter) / n


def _expanded_interval(strata: Sequence[Stratum], value: float) -> tuple[float, float]:
    """The bootstrap's percentiles from its first three moments, after Cornish and Fisher.

    It needs many decisions of each kind in every stratum, however few of them are the group's.
    """
    n, added = sum(s.n for s in strata), ADDED_ROWS / (4 * len(strata))
    mean = variance = third = 0.0
    for s in strata:
        share = s.n / n
        variance += share * (stratum_disparity(s) - value) ** 2 / n
        for weight, (x, m) in ((share, s.rejections), (-share, s.acceptances)):
            p = (x + added) / (m + 2 * added)
            scatter = weight**2 * p * (1 - p) / (m - 1)
            mean, variance = mean + weight * p, variance + scatter
            third += scatter * weight * (1 - 2 * p) / m
    centre, radius = mean + third / variance * (Z_95**2 - 1) / 6, Z_95 * sqrt(variance)
    return centre - radius, centre + radius


def _bootstrap_interval(strata: Sequence[Stratum]) -> tuple[float, float]:
    n, added = sum(s.n for s in strata), ADDED_ROWS / (4 * len(strata))
    shrunk = round(max(n, 1) / (n + ADDED_ROWS), 2)  # rounded, so that cells' quantiles are reused
    means = [
        (count + added) * shrunk
        for s in strata
        for hits, both in (s.rejections, s.acceptances)
        for count in (hits, both - hits)
    ]
    weighted = rows = np.zeros(1)
    for first in range(0, len(means), 4 * _STRATA_AT_ONCE):
        cells = poisson_draws(means[first : first + 4 * _STRATA_AT_ONCE], first)
        d_no, a_no, d_yes, a_yes = cells.reshape(-1, 4, RESAMPLES).swapaxes(0, 1)
        no, yes = d_no + a_no, d_yes + a_yes
        # Each stratum's DD on a common denominator, which makes it 0 with one kind of decision.
        size, disparity = no + yes, (d_no * a_yes - d_yes * a_no) / np.maximum(no * yes, 1)
        weighted, rows = weighted + (size * disparity).sum(axis=0), rows + size.sum(axis=0)
    return percentiles(np.sort(weighted / np.maximum(rows, 1)))


def _stratified_score(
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
    return found and resting_on(found, min(own, others))


# fmt: off
ROWS = (
    Metric("CDDPL", "Conditional demographic disparity", "sum(n_i * DD_i) / n over strata",
           STRATA, "decision, strata", ConditionalDisparity(), types=LABELLED),
    Metric("CDDL", "Conditional disparity in outcomes", "CDDPL on outcomes",
           STRATA, "outcome, strata", ConditionalDisparity(), types=LABELLED),
)
# fmt: on
