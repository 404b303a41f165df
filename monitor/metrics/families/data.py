"""Do the groups already differ in the data: in number, in outcomes, or in features?"""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from math import inf, log, sqrt
from operator import add

from monitor.core.arrays import Floats, np
from monitor.core.results import Estimate, Why
from monitor.metrics.bootstrap import ADDED_ROWS, RESAMPLES, Spread, draws
from monitor.metrics.comparison import Comparison, UndefinedError, require_both, require_rows
from monitor.metrics.families.rates import FAVORABLE_GAP, mean_difference
from monitor.metrics.metric import ANY_TYPE, BALANCE, INPUTS, LABELS, Formula, Method, Metric, Share
from monitor.metrics.score import ROWS_FOR_NORMAL, Score, normal_score, resting_on
from monitor.metrics.statistics import Rate

_BINS, _BINS_TO_DRAW = 10, 200
# With two values, these distances are multiples of TVD, and share its draws.
_TIMES_TVD = {"LP": sqrt(2), "KS": 1}

_Counts = tuple[int, ...]


def _relative_entropy(p: Floats, q: Floats) -> Floats:
    from scipy.special import rel_entr

    return np.asarray(rel_entr(p, q))


def _jensen_shannon(p: Floats, q: Floats) -> Floats:
    mean = (p + q) / 2
    return np.asarray((_relative_entropy(p, mean) + _relative_entropy(q, mean)).sum(axis=0) / 2)


# Between two distributions. 0 is parity, and none has a sign.
DISTANCES: dict[str, Callable[[Floats, Floats], Floats]] = {
    "KL": lambda p, q: _relative_entropy(p, q).sum(axis=0),
    "JS": _jensen_shannon,
    "LP": lambda p, q: np.sqrt(((p - q) ** 2).sum(axis=0)),
    "TVD": lambda p, q: np.abs(p - q).sum(axis=0) / 2,
    "KS": lambda p, q: np.abs(p - q).max(axis=0),
}


def distance(code: str, a: Floats, d: Floats, *, ordered: bool = False) -> Floats:
    """From counts. KS compares `ordered` values by their cumulative shares."""
    return _between(code, a / a.sum(axis=0), d / d.sum(axis=0), ordered)


def _between(code: str, p: Floats, q: Floats, ordered: bool) -> Floats:
    if ordered and code == "KS":
        p, q = p.cumsum(axis=0), q.cumsum(axis=0)
    return np.maximum(DISTANCES[code](p, q), 0)


@lru_cache(maxsize=2)
def _drawn_shares(
    a: _Counts, d: _Counts, rows: tuple[int, int], smoothed: bool
) -> tuple[Floats, Floats]:
    """Each side's draws, and after those its draws under parity. All five distances use them."""
    pooled = tuple(map(add, a, d))
    p = np.concatenate([draws(a, 0), draws(pooled, 2, rows[0])], axis=1)
    q = np.concatenate([draws(d, 1), draws(pooled, 3, rows[1])], axis=1)
    with np.errstate(invalid="ignore"):
        p /= p.sum(axis=0)
        q = q + ADDED_ROWS * p if smoothed else q
        return p, q / q.sum(axis=0)


def in_bins(table: Floats, bins: int = _BINS) -> Floats:
    """Two rows of counts over ordered values, merged into bins of about equal size."""
    if table.shape[1] <= bins:
        return table
    pooled = table.sum(axis=0)
    bin_of = (np.cumsum(pooled) - pooled) * bins // pooled.sum()
    return np.add.reduceat(table, np.unique(bin_of, return_index=True)[1], axis=1)


def divergence(code: str, comparison: Comparison, *, smoothed: bool = False) -> Estimate:
    """`smoothed` adds two rows to the group, spread as the reference's are. KL is then finite."""
    from scipy.special import kolmogorov

    table, ordered = _table(comparison), comparison.numbers is not None
    n_a, n_d = map(int, table.sum(axis=1).tolist())
    require_both(n_d, n_a, "values")
    if ordered and code != "KS":
        table = in_bins(table)
    own = table[1] + ADDED_ROWS * table[0] / table[0].sum() if smoothed else table[1]
    if (value := float(distance(code, table[0], own, ordered=ordered))) == inf:
        raise UndefinedError("the reference has a value that the group never has", Why.INFINITE)
    p_value = float(kolmogorov(value * sqrt(n_a * n_d / (n_a + n_d)))) if code == "KS" else None
    coarse = in_bins(table, _BINS_TO_DRAW) if ordered else table
    a, d = (tuple(map(round, row)) for row in coarse.tolist())
    like = "TVD" if len(a) == 2 and code in _TIMES_TVD else code
    scale = 1 if like == code else _TIMES_TVD[code]
    drawn, noise, usual = _spreads(like, a, d, (n_a, n_d), smoothed, ordered)
    if not drawn.is_bounded:
        return Estimate(value, p_value=p_value)
    low, high, mean, error = (scale * own for own in drawn)
    # Two samples of one distribution are never 0 apart. Draws under parity show by how much.
    low = max(min(low, value) - max(mean - value, 0), 0) if value > scale * usual else 0.0
    error, floor = max(error, scale * noise.deviation), scale * noise.mean
    return Estimate(
        value, low, max(high, value), p_value, error=error, bias=floor, rows=min(n_a, n_d)
    )


@lru_cache(maxsize=2)
def _spreads(
    code: str, a: _Counts, d: _Counts, rows: tuple[int, int], smoothed: bool, ordered: bool
) -> tuple[Spread, Spread, float]:
    """Of a distance's draws, and of those under parity, with the latter's 95th percentile."""
    both = _between(code, *_drawn_shares(a, d, rows, smoothed), ordered).reshape(2, -1)
    both.sort()
    return Spread.of(both[0]), Spread.of(both[1]), float(both[1, -RESAMPLES // 20])


class KullbackLeibler(Method):
    """It is infinite where the group lacks a value, as a small one may by chance."""

    def estimate(self, comparison: Comparison) -> Estimate:
        return divergence("KL", comparison)

    def value(self, comparison: Comparison) -> float | None:
        try:
            return self.estimate(comparison).value
        except UndefinedError as undefined:
            if Why.INFINITE.covers(undefined.reason):
                return inf
            raise

    def score(
        self, comparison: Comparison, bound: float, direction: int, baseline: Comparison | None
    ) -> Score | None:
        with suppress(UndefinedError):
            if (found := self.estimate(comparison)).error:
                return normal_score(found, bound, direction)
        found = divergence("KL", comparison, smoothed=True)
        if direction < 0:  # smoothing lowers it, so it can't show that KL is low
            found = replace(found, value=max(found.value or 0, bound))
        # Its error is that of the scarce value's count, which other rows don't shrink.
        scored = normal_score(found, bound, direction)
        return scored and resting_on(scored, ROWS_FOR_NORMAL)


def _table(comparison: Comparison) -> Floats:
    """The reference's counts over the values, and under them the group's."""
    if comparison.numbers:
        d, a = (numbers.histogram for numbers in comparison.numbers)
        return _aligned(a, d)
    sides = list(comparison.labels.values()) if comparison.labels is not None else None
    if sides is None:
        groups = comparison.reference, comparison.group
        return np.array([[group.favorable, group.unfavorable] for group in groups], float)
    return np.array(
        [[s.reference.favorable for s in sides], [s.group.favorable for s in sides]], float
    )


def _aligned(a: Mapping[float, float], d: Mapping[float, float]) -> Floats:
    values = sorted(a.keys() | d.keys())
    return np.array([[counts.get(value, 0) for value in values] for counts in (a, d)], float)


def reference_share(comparison: Comparison) -> Rate:
    """The reference's share of the two groups' rows."""
    if not (rows := comparison.reference.n + comparison.group.n):
        require_rows(comparison)
    return Rate(comparison.reference.n, rows)


def ranked_features(comparison: Comparison) -> Estimate:
    require_rows(comparison)
    if not (pairs := comparison.pairs).divergences:
        raise UndefinedError("the sample has no row of the group or of the reference")
    detail = {"features": pairs.divergences, "rows": pairs.pairs + pairs.unmatched}
    return Estimate(pairs.divergences[0]["JS"], detail=detail)


# fmt: off
def _distance(code: str, name: str, formula: str, most: float) -> Metric:
    method = KullbackLeibler() if code == "KL" else Formula(partial(divergence, code))
    return Metric(code, name, formula, LABELS, "outcome", method,
                  adverse="either", bounds=(0, most), types=ANY_TYPE, by_label=False)


ROWS = (
    Metric("CI", "Class imbalance", "(n_a - n_d) / (n_a + n_d)",
           BALANCE, "facets", Share(reference_share, scale=2, offset=-1),
           types=ANY_TYPE, of_means=True, by_label=False),
    Metric("DPL", "Difference in favorable outcomes", "DPPL on outcomes",
           LABELS, "outcome", FAVORABLE_GAP,
           types=ANY_TYPE, for_numbers=Formula(mean_difference), of_means=True),
    _distance("KL", "Kullback-Leibler divergence", "sum(P_a * ln(P_a / P_d))", inf),
    _distance("JS", "Jensen-Shannon divergence", "mean KL of P_a and P_d from their mean", log(2)),
    _distance("LP", "Euclidean distance", "sqrt(sum((P_a - P_d)^2))", sqrt(2)),
    _distance("TVD", "Total variation distance", "sum(abs(P_a - P_d)) / 2", 1),
    _distance("KS", "Kolmogorov-Smirnov distance", "max(abs(P_a - P_d))", 1),
    Metric("FEATURES", "Feature divergences, ranked", "the largest JS of any feature",
           INPUTS, "features", Formula(ranked_features), adverse="either", bounds=(0, log(2)),
           types=ANY_TYPE, has_interval=False, by_label=False, inferable=False),
)
# fmt: on
