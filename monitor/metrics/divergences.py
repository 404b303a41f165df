"""Distances between two groups' distributions. 0 is parity, and none has a sign."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from math import inf, sqrt

import numpy as np
from scipy.special import kolmogorov, rel_entr

from monitor.core.arrays import Floats
from monitor.core.results import Estimate
from monitor.metrics.comparison import Comparison
from monitor.metrics.rates import UndefinedError
from monitor.metrics.statistics import DRAWS, bootstrap, draws

_BINS, _BINS_TO_DRAW = 10, 200

DISTANCES: dict[str, Callable[[Floats, Floats], Floats]] = {
    "KL": lambda p, q: rel_entr(p, q).sum(axis=0),
    "JS": lambda p, q: (rel_entr(p, (p + q) / 2) + rel_entr(q, (p + q) / 2)).sum(axis=0) / 2,
    "LP": lambda p, q: np.sqrt(((p - q) ** 2).sum(axis=0)),
    "TVD": lambda p, q: np.abs(p - q).sum(axis=0) / 2,
    "KS": lambda p, q: np.abs(p - q).max(axis=0),
}


def distance(code: str, a: Floats, d: Floats, *, ordered: bool = False) -> Floats:
    """From counts. KS compares `ordered` values by their cumulative shares."""
    p, q = a / a.sum(axis=0), d / d.sum(axis=0)
    if ordered and code == "KS":
        p, q = p.cumsum(axis=0), q.cumsum(axis=0)
    return np.maximum(DISTANCES[code](p, q), 0)


def in_bins(table: Floats, bins: int = _BINS) -> Floats:
    """Two rows of counts over ordered values, merged into bins of about equal size."""
    if table.shape[1] <= bins:
        return table
    pooled = table.sum(axis=0)
    bin_of = (np.cumsum(pooled) - pooled) * bins // pooled.sum()
    return np.add.reduceat(table, np.unique(bin_of, return_index=True)[1], axis=1)


def divergence(code: str, comparison: Comparison) -> Estimate:
    table, ordered = _table(comparison), comparison.numbers is not None
    n_a, n_d = map(int, table.sum(axis=1))
    if not n_a or not n_d:
        raise UndefinedError(f"the {'reference' if n_d else 'group'} has no values")
    if ordered and code != "KS":
        table = in_bins(table)
    if (value := float(distance(code, *table, ordered=ordered))) == inf:
        raise UndefinedError("infinite: the reference has a value that the group never has")
    a, d = (
        tuple(row)
        for row in (in_bins(table, _BINS_TO_DRAW) if ordered else table)
        .round()
        .astype(int)
        .tolist()
    )
    found = bootstrap(lambda a, d: distance(code, a, d, ordered=ordered), a, d, min(n_a, n_d))
    p_value = float(kolmogorov(value * sqrt(n_a * n_d / (n_a + n_d)))) if code == "KS" else None
    if found.low is None or found.high is None:
        return Estimate(value, p_value=p_value)
    # Two samples of one distribution are never 0 apart. Draws under parity show by how much.
    pooled = tuple(x + y for x, y in zip(a, d, strict=True))
    noise = np.sort(distance(code, draws(pooled, 2, n_a), draws(pooled, 3, n_d), ordered=ordered))
    beyond_noise, noise = value > noise[-DRAWS // 20], noise[np.isfinite(noise)]
    floor = float(noise.mean())
    return replace(
        found,
        value=value,
        low=max(found.low - max(found.bias, 0), 0) if beyond_noise else 0.0,
        high=max(found.high, value),
        p_value=p_value,
        error=max(found.error, float(noise.std())),
        bias=floor,
    )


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
