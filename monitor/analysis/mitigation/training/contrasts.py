"""Several models' decisions on the same rows: the objective, and paired differences."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import sqrt

import numpy as np

from monitor.analysis.mitigation.cutoffs.search import Group
from monitor.analysis.mitigation.objective import (
    NEAR,
    Objective,
    Tallies,
    accuracy,
    choose,
    nearly_constant,
)
from monitor.core.arrays import Floats, Indexes, Mask
from monitor.core.results import Estimate
from monitor.metrics.statistics import DRAWS, SEED, Rate, percentiles, wilson


@dataclass(frozen=True, eq=False)
class Contrast:
    """Each array is by model. The first model is the one that the others are set against."""

    disparity: Floats
    drawn: Floats  # and by draw; a draw resamples the same rows for every model
    accuracy: Floats
    constant: Mask  # gives nearly everyone one decision

    def change(self, model: int, since: int = 0) -> Estimate:
        with np.errstate(invalid="ignore"):
            value = float(self.disparity[model] - self.disparity[since])
            drawn = self.drawn[model] - self.drawn[since]
        if not np.isfinite(value):
            return Estimate()
        # A draw in which the objective is undefined could lie on either side.
        least, most = (
            np.sort(np.where(np.isnan(drawn), fill, drawn)) for fill in (-np.inf, np.inf)
        )
        low, high = percentiles(least)[0], percentiles(most)[1]
        if not np.isfinite([low, high]).all():
            return Estimate(value)
        return Estimate(value, min(low, value), max(high, value))

    def best(self, objective: Objective, eligible: Mask | None = None) -> int:
        """Of the models within a standard error of the least disparity: the first, if it is among
        them, or else the most accurate.

        One that hardly decides anything is near parity for that reason alone, so it is passed over
        unless the first model is like that too.
        """
        allowed = ~self.constant | self.constant[0]
        own = np.flatnonzero(allowed if eligible is None else allowed & eligible)
        far, right = self.disparity[own], self.accuracy[own]
        drawn = self.drawn[own[choose(far, right, objective)]]
        finite = drawn[np.isfinite(drawn)]
        error = float(finite.std()) / objective.scale if len(finite) else 0.0
        near, floor = max(NEAR, error), objective.min_accuracy or 0
        least = far[right >= floor].min(initial=np.inf)
        if own[0] == 0 and right[0] >= floor and far[0] <= least + near * objective.scale < np.inf:
            return 0
        return int(own[choose(far, right, objective, near)])


def contrast(
    decisions: Sequence[Mask],
    good: Mask,
    codes: Indexes,
    judged: Sequence[Group],
    objective: Objective,
) -> Contrast:
    """Rows that agree on everything are one kind, so a draw costs nothing for each row."""
    table = np.column_stack([good, *decisions, codes])
    kinds, counts = np.unique(table, axis=0, return_counts=True)
    draws = np.random.default_rng(SEED).multinomial(len(good), counts / len(good), DRAWS)
    weights = np.column_stack([counts, draws.T]).astype(float)
    groups, disparities, totals = kinds[:, 1 + len(decisions) :], [], []
    for decided in kinds[:, 1 : 1 + len(decisions)].T:
        fields = _fields(decided == 1, kinds[:, 0] == 1)
        pairs = (
            (fields[:, own] @ weights[own], fields[:, first] @ weights[first])
            for own, first in ((groups[:, f] == code, groups[:, f] == 0) for f, code in judged)
        )
        disparities.append(objective.disparity(pairs))
        totals.append(fields @ counts)
    far, everyone = np.array(disparities), np.array(totals)
    constant = np.array([nearly_constant(own) for own in everyone])
    return Contrast(far[:, 0], far[:, 1:], accuracy(everyone.T), constant)


def _fields(yes: Mask, good: Mask) -> Tallies:
    return np.array([yes, ~yes, yes & good, ~yes & good, yes & ~good, ~yes & ~good], float)


def paired_difference(first: Mask, second: Mask) -> Estimate:
    """The first share less the second, on the same rows, with Newcombe's interval (method 10)."""
    n, hits, others = len(first), int(first.sum()), int(second.sum())
    excess = n * int((first & second).sum()) - hits * others
    spread = sqrt(hits * (n - hits) * others * (n - others))
    phi = (max(excess - n / 2, 0) if excess > 0 else excess) / spread if spread else 0.0
    (low1, high1), (low2, high2) = wilson(Rate(hits, n)), wilson(Rate(others, n))

    def reach(one: float, other: float) -> float:
        return sqrt(max(one**2 - 2 * phi * one * other + other**2, 0))

    value = (hits - others) / n
    below = reach(hits / n - low1, high2 - others / n)
    return Estimate(value, value - below, value + reach(high1 - hits / n, others / n - low2))
