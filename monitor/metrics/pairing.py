"""Matching each member of a group with a distinct, similar member of the reference."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from monitor.core.arrays import Indexes
from monitor.core.results import Pairs

CALIPER = 0.2  # standard deviations, as a root mean square over the features
_CANDIDATES = 6
_MOST_ROUNDS = 40


@dataclass(frozen=True)
class Matchable:
    """Rows with a valid decision, in order of id hash."""

    favorable: NDArray[np.bool_]
    block: Indexes  # equal where the stratum and every non-numeric feature are equal
    features: Mapping[str, NDArray[np.float64]]  # NaN where a value is no number


def pair_groups(
    sample: Matchable, members: Mapping[str, Indexes], reference: Indexes
) -> dict[str, Pairs]:
    """Pair each group with the reference. Groups draw on it independently of one another."""
    standardised = {
        name: scores
        for name, values in sample.features.items()
        if (scores := _standardise(values)) is not None
    }
    matcher = (
        _Nearest(sample.block, list(standardised.values()), reference) if standardised else None
    )
    paired = {}
    for group, rows in members.items():
        own, partner = matcher.match(rows) if matcher else _in_order(sample.block, rows, reference)
        paired[group] = Pairs(
            pairs=len(own),
            b=int(np.sum(sample.favorable[partner] & ~sample.favorable[own])),
            c=int(np.sum(sample.favorable[own] & ~sample.favorable[partner])),
            unmatched=len(rows) - len(own),
            balance={
                name: round(float(np.mean(scores[own] - scores[partner])), 4) + 0.0
                for name, scores in standardised.items()
                if len(own)
            },
        )
    return paired


def _standardise(values: NDArray[np.float64]) -> NDArray[np.float64] | None:
    known = values[~np.isnan(values)]
    if not len(known) or known.min() == known.max():
        return None
    return np.nan_to_num((values - float(known.mean())) / float(known.std()))


def _in_order(block: Indexes, rows: Indexes, reference: Indexes) -> tuple[Indexes, Indexes]:
    """Within each block, the k-th of the group with the k-th of the reference."""

    def seats(indexes: Indexes) -> tuple[Indexes, Indexes]:
        ordered = indexes[np.argsort(block[indexes], kind="stable")]
        rank = np.arange(len(ordered)) - np.searchsorted(block[ordered], block[ordered])
        return ordered, block[ordered] * len(block) + rank

    (own, own_seats), (other, other_seats) = seats(rows), seats(reference)
    _, here, there = np.intersect1d(own_seats, other_seats, assume_unique=True, return_indices=True)
    return own[here], other[there]


class _Nearest:
    """Greedy nearest-neighbour matching without replacement, inside a caliper."""

    def __init__(
        self, block: Indexes, features: list[NDArray[np.float64]], reference: Indexes
    ) -> None:
        self._radius = CALIPER * np.sqrt(len(features))
        # Blocks lie further apart than the caliper, so one tree serves them all. The jitter
        # breaks ties, which would otherwise send every equal row to the same few partners.
        points = np.column_stack([*features, block * 1000 * self._radius])
        self._points = points + np.random.default_rng(0).uniform(0, 1e-6, points.shape)
        self._reference = reference
        self._tree = self._grow(reference)

    def _grow(self, rows: Indexes) -> KDTree:
        return KDTree(self._points[rows], balanced_tree=False)

    def match(self, rows: Indexes) -> tuple[Indexes, Indexes]:
        partners: dict[int, int] = {}  # reference row: the group's row
        free, tree = self._reference, self._tree
        for _ in range(_MOST_ROUNDS):
            if not len(rows) or not len(free):
                break
            _, found = tree.query(
                self._points[rows], k=_CANDIDATES, distance_upper_bound=self._radius
            )
            crowded_out = []
            nearest_first = np.append(free, -1)[found].tolist()
            for row, candidates in zip(rows.tolist(), nearest_first, strict=True):
                for candidate in candidates:
                    if candidate not in partners:
                        if candidate >= 0:
                            partners[candidate] = row
                        break
                else:
                    crowded_out.append(row)
            rows = np.array(crowded_out, dtype=np.intp)
            if crowded_out:
                free = free[~np.isin(free, list(partners))]
                tree = self._grow(free)
        return np.fromiter(partners.values(), np.intp), np.fromiter(partners, np.intp)
