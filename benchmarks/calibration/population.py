"""Synthetic populations whose true metrics are known exactly, and windows drawn from them."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import brentq

from monitor.metrics.comparison import Comparison, Confusion, Stratum
from monitor.metrics.statistics import Rate

Floats = NDArray[np.float64]

FACET = "group"
REFERENCE, *GROUPS = NAMES = ("55%", "20%", "12%", "7%", "4%", "2%")
SHARES = np.array([0.55, 0.20, 0.12, 0.07, 0.04, 0.02])


@dataclass(frozen=True)
class Population:
    """Arrays are indexed by group, the reference first, and then by stratum."""

    approval: Floats
    shares: Floats = field(default_factory=lambda: SHARES[:, None])  # of all rows
    separation: float = 0.0  # TPR less FPR; half of all outcomes are favorable

    def cells(self) -> Floats:
        """The chance of a row in each group and stratum being a TP, FN, FP or TN."""
        tpr, fpr = self.approval + self.separation / 2, self.approval - self.separation / 2
        return np.stack([tpr, 1 - tpr, fpr, 1 - fpr], axis=-1) * self.shares[..., None] / 2

    def with_rate(self, group: str, approval: float) -> "Population":
        changed = self.approval.copy()
        changed[NAMES.index(group)] = approval
        return replace(self, approval=changed)


def approving(reference: float, others: float, *, separation: float = 0.0) -> Population:
    """One stratum, with one approval rate for the reference and one for every other group."""
    return Population(np.array([[reference]] + [[others]] * len(GROUPS)), separation=separation)


def stratified(sizes: Floats, approval: Floats, *, impact: float = 1.0) -> Population:
    """Strata with the reference's approval rates. Other groups lean towards the later strata."""
    leaning = sizes * np.linspace(1, 2, len(sizes))
    mix = np.array([sizes / sizes.sum()] + [leaning / leaning.sum()] * len(GROUPS))
    return Population(
        np.array([approval] + [impact * approval] * len(GROUPS)), mix * SHARES[:, None]
    )


def on_conditional_limit(fair: Population, limit: float) -> Population:
    """`fair`, with each group's approval rates scaled until its true CDDPL is the limit."""

    def beyond(impact: float, group: int) -> float:
        own, other = fair.shares[group], fair.shares[0]
        accepted, others_accepted = own * impact * fair.approval[0], other * fair.approval[0]
        rejected, others_rejected = own - accepted, other - others_accepted
        disparity = rejected / (rejected + others_rejected)
        disparity -= accepted / (accepted + others_accepted)
        return float(np.average(disparity, weights=own + other)) - limit

    impacts = [brentq(beyond, 0, 1, args=(group,)) for group in range(1, len(NAMES))]
    return replace(fair, approval=np.outer([1, *impacts], fair.approval[0]))


def draw(
    population: Population, rows: int, windows: int, generator: np.random.Generator
) -> Iterator[list[Comparison]]:
    """Windows of independent rows. The sizes of groups and strata vary by chance too."""
    cells = population.cells()
    counts = generator.multinomial(rows, cells.ravel(), windows).reshape(windows, *cells.shape)
    return map(comparisons, counts)


def comparisons(counts: NDArray[np.int64]) -> list[Comparison]:
    """What a scan makes of these counts, without the cost of building a cube first."""
    reference, *groups = [
        Confusion(tp + fp, fn + tn, tp, fn, fp, tn) for tp, fn, fp, tn in counts.sum(1).tolist()
    ]
    strata = _strata(counts) if counts.shape[1] > 1 else [None] * len(GROUPS)
    return [
        Comparison(FACET, name, REFERENCE, group, reference, strata=within)
        for name, group, within in zip(GROUPS, groups, strata, strict=True)
    ]


def _strata(counts: NDArray[np.int64]) -> list[tuple[Stratum, ...]]:
    reference, *groups = (counts[..., :2] + counts[..., 2:]).tolist()
    names = [f"{index:03}" for index in range(len(reference))]
    return [
        tuple(
            Stratum(name, Rate(yes, yes + others_yes), Rate(no, no + others_no))
            for name, (yes, no), (others_yes, others_no) in zip(names, own, reference, strict=True)
            if yes or no or others_yes or others_no
        )
        for own in groups
    ]
