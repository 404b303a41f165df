"""FlipTest: each member of a group beside its nearest neighbours in the reference."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from monitor.core.arrays import Indexes
from monitor.core.sample import Feature
from monitor.metrics.neighbours import nearest

NEIGHBOURS = 5
_MOST_LABELS = 32  # of one text feature; rarer labels all sit at its origin


def embed(features: Mapping[str, Feature], rows: int) -> NDArray[np.float64]:
    """Points in which every feature has the same weight, whatever its units."""
    columns = [np.zeros(rows)]
    for feature in features.values():
        known = feature.numbers[~np.isnan(feature.numbers)]
        if len(known) and known.std():
            columns.append(np.nan_to_num((feature.numbers - known.mean()) / known.std()))
        sizes = np.bincount(feature.labels)
        if np.count_nonzero(sizes) > 1:
            # Indicators whose variances add up to 1, as a standardised number's does.
            scale = 1 / np.sqrt(1 - np.sum((sizes / rows) ** 2))
            commonest = np.argsort(-sizes, kind="stable")[:_MOST_LABELS]
            columns += [(feature.labels == label) * scale for label in commonest if sizes[label]]
    return np.column_stack(columns[1:] or columns)


def flip_sums(
    points: NDArray[np.float64],
    decisions: Mapping[str, NDArray[np.int64]],
    rows: Indexes,
    reference: Indexes,
    *,
    by_vote: bool,
) -> dict[str, tuple[int, ...]]:
    """For each way of reading the decisions, six sums that add across windows.

    They are the count, sum and sum of squares of (the neighbours' decision - the member's own),
    and the same three of the reference's decisions. Neighbours vote, or else they are averaged.
    """
    k = min(NEIGHBOURS, len(reference))
    k -= by_vote and k % 2 == 0  # so that a vote can't tie
    neighbours = reference[nearest(points[reference], points[rows], k)]
    sums: dict[str, tuple[int, ...]] = {}
    for name, decided in decisions.items():
        theirs = np.rint(decided[neighbours].mean(axis=1)).astype(np.int64)
        sums[name] = (*_moments(theirs - decided[rows]), *_moments(decided[reference]))
    return sums


def _moments(values: NDArray[np.int64]) -> tuple[int, int, int]:
    exact = values.astype(object) if np.abs(values).max() > 1 else values
    return len(values), int(exact.sum()), int(exact @ exact)
