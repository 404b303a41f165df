"""Intervals and tests, each written once."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from math import erfc, exp, log, sqrt
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq

from monitor.core.arrays import Floats
from monitor.core.results import Estimate

Z_95 = NormalDist().inv_cdf(0.975)
_SMALLEST_EXPECTED_CELL = 5

DRAWS = 2_000
SEED = 1973
ADDED_ROWS = 2  # spread over all cells, so that an empty cell isn't taken for an impossible one
Statistic = Callable[[Floats, Floats], Floats]  # of the reference's cells and the group's


class Rate(NamedTuple):
    hits: float
    n: float

    def times(self, scale: float) -> "Rate":
        return Rate(self.hits * scale, self.n * scale)


def difference(first: Rate, second: Rate) -> float:
    """One division of integers, so that a value exactly on a limit compares equal to it."""
    return (first.hits * second.n - second.hits * first.n) / (first.n * second.n)


def ratio(first: Rate, second: Rate) -> float:
    return (first.hits * second.n) / (second.hits * first.n)


def wilson(rate: Rate, z: float = Z_95) -> tuple[float, float]:
    centre = (rate.hits + z * z / 2) / (rate.n + z * z)
    radius = z * sqrt(rate.hits * (rate.n - rate.hits) / rate.n + z * z / 4) / (rate.n + z * z)
    return centre - radius, centre + radius


def difference_interval(first: Rate, second: Rate, z: float = Z_95) -> tuple[float, float]:
    """Newcombe's hybrid score interval for first - second."""
    p1, p2 = first.hits / first.n, second.hits / second.n
    (low1, high1), (low2, high2) = wilson(first, z), wilson(second, z)
    value = difference(first, second)
    return (
        max(-1.0, value - sqrt((p1 - low1) ** 2 + (high2 - p2) ** 2)),
        min(1.0, value + sqrt((high1 - p1) ** 2 + (p2 - low2) ** 2)),
    )


def ratio_interval(first: Rate, second: Rate) -> tuple[float, float]:
    """Miettinen and Nurminen's score interval for first / second, where second is not 0."""
    (x1, n1), (x2, n2) = first, second
    total, x1 = n1 + n2, x1 if x1 > 1e-9 * n1 else 0  # a weighted count may be all but 0

    def excess(log_ratio: float, z: float) -> float:
        r = exp(log_ratio)
        u, v = (n1 + x2) * r, x1 + n2
        # The most likely second rate at this ratio, in a form that keeps its digits near 1.
        p2 = 2 * (x1 + x2) / (u + v + sqrt((u - v) ** 2 + 4 * r * (n1 - x1) * (n2 - x2)))
        variance = r * p2 * (1 - r * p2) / n1 + r * r * p2 * (1 - p2) / n2
        # The floor keeps the estimate itself from being a root when every row is a hit.
        return x1 / n1 - r * x2 / n2 - z * sqrt(max(variance * total / (total - 1), 1e-26))

    far = 60.0
    centre = log(ratio(first, second)) if x1 else -far
    low = exp(brentq(excess, -far, centre, args=(Z_95,))) if x1 else 0.0
    return low, exp(brentq(excess, centre, far, args=(-Z_95,)))


def pooled_z(first: Rate, second: Rate) -> float | None:
    """The z of first - second against equal rates; None when an expected cell is under 5."""
    total, hits = first.n + second.n, first.hits + second.hits
    if min(first.n, second.n) * min(hits, total - hits) < _SMALLEST_EXPECTED_CELL * total:
        return None
    return difference(first, second) / sqrt(hits * (total - hits) / total / (first.n * second.n))


def equal_rates_p_value(first: Rate, second: Rate) -> float:
    """Two-sided: the pooled z test or, where there is none, Fisher's exact test."""
    if (z := pooled_z(first, second)) is not None:
        return erfc(abs(z) / sqrt(2))
    from scipy.stats import fisher_exact  # slow to import, and large windows never need it

    table = [[round(rate.hits), round(rate.n - rate.hits)] for rate in (first, second)]
    return float(fisher_exact(table).pvalue)


def holm(p_values: Sequence[float]) -> list[float]:
    order = np.argsort(p_values, kind="stable")
    steps = np.maximum.accumulate(np.asarray(p_values)[order] * np.arange(len(order), 0, -1))
    return [min(1.0, float(p)) for p in steps[np.argsort(order)]]


def normal_estimate(value: float, error: float, rows: float, parity: float = 0) -> Estimate:
    """`rows` is the size of the smaller group. With one row or no spread there is no interval."""
    if rows < 2 or not error:
        return Estimate(value)
    low, high = value - Z_95 * error, value + Z_95 * error
    return Estimate(
        value, low, high, erfc(abs(value - parity) / error / sqrt(2)), error=error, rows=rows
    )


@lru_cache(maxsize=32)
def draws(counts: tuple[float, ...], stream: int, rows: int | None = None) -> Floats:
    """Cached, as metrics share a group's cells and groups share a reference."""
    smoothed = np.array(counts) + ADDED_ROWS / len(counts)
    generator = np.random.default_rng([SEED, stream])
    drawn = generator.multinomial(rows or round(sum(counts)), smoothed / smoothed.sum(), DRAWS)
    return np.ascontiguousarray(drawn.T, np.float64)


def bootstrap(
    statistic: Statistic, a: Sequence[float], d: Sequence[float], rows: float
) -> Estimate:
    """The statistic with its percentile interval, which is left out if either end is infinite."""
    with np.errstate(divide="ignore", invalid="ignore"):
        value = float(statistic(np.array(a, float), np.array(d, float)))
        drawn = np.sort(statistic(draws(tuple(a), 0), draws(tuple(d), 1)))
    low, high = float(drawn[DRAWS // 40]), float(drawn[-1 - DRAWS // 40])
    if not np.isfinite([low, high]).all():
        return Estimate(value)
    finite = drawn[np.isfinite(drawn)]
    error, bias = float(finite.std()), float(finite.mean()) - value
    return Estimate(value, min(low, value), max(high, value), error=error, bias=bias, rows=rows)
