"""A sampled feature, and how differently each one is distributed in two groups."""

from collections.abc import Mapping
from math import isfinite
from typing import Any

import numpy as np
from numpy.typing import NDArray

from monitor.core.arrays import Indexes
from monitor.core.sample import Feature
from monitor.metrics.divergences import DISTANCES, distance, in_bins


def rank_divergences(
    features: Mapping[str, Feature], rows: Indexes, reference: Indexes
) -> list[dict[str, Any]]:
    """Each feature's five distances, the largest JS first. An infinite KL is None."""
    found = [
        {"feature": name} | _distances(feature[reference], feature[rows])
        for name, feature in features.items()
    ]
    return sorted(found, key=lambda entry: -entry["JS"])


def _distances(a: Feature, d: Feature) -> dict[str, Any]:
    by_number = _counts(*(side.numbers[side.labels == 0] for side in (a, d)))
    by_label = _counts(*(side.labels[side.labels > 0] for side in (a, d)))
    binned = np.hstack([in_bins(by_number), by_label])
    found = {code: float(distance(code, *binned)) for code in DISTANCES}
    if by_number.sum(axis=1).all():
        found["KS"] = float(distance("KS", *by_number, ordered=True))
    # Rounded, so that the last digits of a logarithm can't make a revision.
    return {code: round(value, 12) if isfinite(value) else None for code, value in found.items()}


def _counts(a: NDArray[Any], d: NDArray[Any]) -> NDArray[np.float64]:
    """Each side's count of each distinct value, in order."""
    values, codes = np.unique(np.concatenate([a, d]), return_inverse=True)
    sides = codes[: len(a)], codes[len(a) :]
    return np.array([np.bincount(side, minlength=len(values)) for side in sides], float)
