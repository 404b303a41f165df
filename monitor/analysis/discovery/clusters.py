"""Clusters of like rows, under the settings that best separate the rate. Needs scikit-learn."""

import warnings
from collections.abc import Iterator, Sequence

import numpy as np
from scipy.special import rel_entr
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import ThreadpoolController

from monitor.analysis.discovery.rules import FIRST_NAME, MISSING, Variable
from monitor.core.arrays import Floats, Indexes, Mask

_SIZES = (4, 8, 16, 32)
_WEIGHTS_OF_WORDS = (0.0, 1.5)  # against a number's standard deviation
_ROWS_TO_FIT, _MOST_LEVELS, _MOST_CLUSTERS = 3_000, 8, 3
_LEAST_GAIN = 4.0  # a log likelihood ratio: nearly three standard errors

_THREADS = ThreadpoolController()


def unusual_clusters(columns: Sequence[Variable], hits: Mask) -> list[Mask]:
    """The few clusters whose rates are furthest from the whole's."""
    # One thread adds in one order, so that the same rows give the same clusters.
    with _THREADS.limit(limits=1), warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # fewer distinct rows than clusters
        tried = [(labels, _gains(labels, hits)) for labels in _clusterings(columns, len(hits))]
    if not tried:
        return []
    labels, gains = max(tried, key=lambda own: own[1].sum() - len(own[1]))  # Akaike's criterion
    strongest = np.argsort(-gains, kind="stable")[:_MOST_CLUSTERS]
    return [labels == cluster for cluster in strongest if gains[cluster] >= _LEAST_GAIN]


def _clusterings(columns: Sequence[Variable], rows: int) -> Iterator[Indexes]:
    numbers = [scaled for column in columns if (scaled := _scaled(column.numbers)) is not None]
    words = [flag for column in columns for flag in _flags(column)]
    for weight in _WEIGHTS_OF_WORDS if words else (0.0,):
        if axes := [*numbers, *(flag * np.float32(weight) for flag in words if weight)]:
            points = np.array(axes, np.float32).T.copy()
            fitted = points[:: -(-rows // _ROWS_TO_FIT)]
            for size in _SIZES:
                model = KMeans(size, n_init=1, max_iter=20, random_state=0)
                yield model.fit(fitted).predict(points)


def _scaled(numbers: Floats) -> Floats | None:
    """In standard deviations, with outliers drawn in and gaps at the centre."""
    known = numbers[~np.isnan(numbers)]
    if not len(known):
        return None
    low, high = np.quantile(known, [0.01, 0.99], method="nearest")
    if low == high:
        return None
    shares = np.clip(numbers, low, high) / max(abs(low), abs(high))  # so that no square overflows
    return np.asarray(np.nan_to_num((shares - np.nanmean(shares)) / np.nanstd(shares)))


def _flags(column: Variable) -> list[Mask]:
    sizes = np.bincount(column.labels[np.isnan(column.numbers)])
    commonest = np.argsort(-sizes, kind="stable")[:_MOST_LEVELS]
    levels = [label for label in commonest if label == MISSING or label >= FIRST_NAME]
    return [column.labels == label for label in levels if sizes[label]]


def _gains(labels: Indexes, hits: Mask) -> Floats:
    rows, struck, rate = np.bincount(labels), np.bincount(labels, hits), hits.mean()
    return np.asarray(rel_entr(struck, rows * rate) + rel_entr(rows - struck, rows * (1 - rate)))
