"""What attributions say: each feature's importance, and its part in the gap between two groups."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy import stats

from monitor.core.arrays import Floats, Indexes

_LEAST_ROWS = 2


@dataclass(frozen=True)
class Attributions:
    values: Mapping[str, Floats]  # by feature; NaN where a row has none
    weights: Floats  # how many rows each stands for


@dataclass(frozen=True)
class AttributionGap:
    """The reference's mean attribution less the group's, with its 95% interval."""

    value: float
    low: float
    high: float


def importances(attributions: Attributions, rows: Indexes) -> dict[str, tuple[float, float | None]]:
    """Each feature's mean absolute attribution on these rows, and its share of their sum."""
    means = {
        name: found[0]
        for name, values in attributions.values.items()
        if (found := _mean(np.abs(values[rows]), attributions.weights[rows]))
    }
    total = sum(means.values())
    return {name: (mean, mean / total if total else None) for name, mean in means.items()}


def gaps(
    attributions: Attributions, group: Indexes, reference: Indexes
) -> tuple[dict[str, AttributionGap], AttributionGap | None]:
    """Each feature's gap, and the whole gap, which they add up to."""
    parts = {}
    for name, values in attributions.values.items():
        d, a = (_mean(values[rows], attributions.weights[rows]) for rows in (group, reference))
        if d and a:
            parts[name] = (a[0] - d[0], d[1], a[1])
    if not parts:
        return {}, None
    whole = (np.sum(own, axis=0) for own in zip(*parts.values(), strict=True))
    return {name: _welch(*part) for name, part in parts.items()}, _welch(*whole)


def _mean(values: Floats, weights: Floats) -> tuple[float, Floats] | None:
    """The mean, and each row's term of its error: NaN-free, so that features' terms add."""
    known = ~np.isnan(values)
    if (count := known.sum()) < _LEAST_ROWS:
        return None
    mean = float(np.average(values[known], weights=weights[known]))
    terms = np.where(known, (values - mean) * weights / weights[known].sum(), 0)
    return mean, terms * np.sqrt(count / (count - 1))


def _welch(value: float, *sides: Floats) -> AttributionGap:
    variances = np.array([terms @ terms for terms in sides])
    half = 0.0
    if total := variances.sum():
        sizes = np.array([max(_LEAST_ROWS, np.count_nonzero(terms)) for terms in sides])
        freedom = 1 / ((variances / total) ** 2 / (sizes - 1)).sum()
        half = stats.t.ppf(0.975, freedom) * np.sqrt(total)
    return AttributionGap(float(value), float(value - half), float(value + half))
