"""The features cut into bins, and every range of bins that a rule may name.

Each choice has a cost, in units of log likelihood: about the logarithm of the number of choices
like it. A condition has to gain more than it costs, which keeps rules short and thresholds round.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise
from math import log
from typing import Literal, NamedTuple

import numpy as np

from monitor.analysis.discovery.rules import (
    FIRST_NAME,
    LEAST_ROWS,
    MISSING,
    Condition,
    Variable,
    number_text,
)
from monitor.core.arrays import Floats, Indexes, Mask

_QUANTILES = 100
_COARSE_EDGES = 20  # for ranges with two ends, until a rule is polished
_THRESHOLD_COST, _COST_OF_DIGITS, _COST_OF_TWO_ENDS = 1.0, 0.5, 1.0


class Ranges(NamedTuple):
    """Half-open runs of bins."""

    low: Indexes
    high: Indexes
    cost: Floats


@dataclass(frozen=True)
class Binning:
    """One way to bin a feature. In order, the last bin is of the rows with no number."""

    feature: str
    kind: Literal["order", "levels", "presence"]
    size: int
    names: tuple[str, ...] = ()  # the thresholds, or the levels
    coarse: Ranges | None = None
    fine: Ranges | None = None


class Clause(NamedTuple):
    """What a rule asks of one feature."""

    view: int
    bins: tuple[int, ...]
    cost: float


Rule = tuple[Clause, ...]


@dataclass(frozen=True)
class Grid:
    views: list[Binning]
    bins: Indexes  # by view and row

    def __getitem__(self, rows: Mask) -> "Grid":
        return Grid(self.views, np.ascontiguousarray(self.bins[:, rows]))

    def mask(self, rule: Rule) -> Mask:
        met = np.ones(self.bins.shape[1], bool)
        for term in rule:
            wanted = np.zeros(self.views[term.view].size, bool)
            wanted[list(term.bins)] = True
            met &= wanted[self.bins[term.view]]
        return met

    def conditions(self, rule: Rule) -> tuple[Condition, ...]:
        """Values come before thresholds, as people say them."""
        ordered = sorted(rule, key=lambda term: (self.views[term.view].kind == "order", term.view))
        return tuple(c for term in ordered for c in _conditions(self.views[term.view], term.bins))


def make_grid(columns: Mapping[str, Variable], rows: int) -> Grid:
    found = [view for name in sorted(columns) for view in _views(name, columns[name])]
    bins = np.array([own for _, own in found], np.intp).reshape(len(found), rows)
    return Grid([view for view, _ in found], bins)


def _views(name: str, column: Variable) -> Iterator[tuple[Binning, Indexes]]:
    numbers, labels = column.numbers, column.labels
    known, present = np.sort(numbers[~np.isnan(numbers)]), labels != MISSING
    named = np.isin(known, numbers[labels >= FIRST_NAME])
    is_flag = named.all() and len(np.unique(known)) <= 2
    if not is_flag and (cuts := _thresholds(known)):
        edges, steps = np.array(list(cuts)), np.array(list(cuts.values()))
        bins = np.where(np.isnan(numbers), len(cuts) + 1, np.searchsorted(edges, numbers, "right"))
        spread = max(edges[len(edges) * 9 // 10] - edges[len(edges) // 10], steps.min())
        costs = _THRESHOLD_COST + _COST_OF_DIGITS * np.maximum(np.log(spread) - np.log(steps), 0)
        coarse = _ranges(costs, -(-len(cuts) // _COARSE_EDGES))
        texts = tuple(map(number_text, edges))
        yield Binning(name, "order", len(cuts) + 2, texts, coarse, _ranges(costs, 1)), bins
    # Whole numbers that repeat may be codes, such as a branch's.
    has_words = (labels[np.isnan(numbers)] >= FIRST_NAME).any()
    if (has_words or named.sum() * 2 > len(known)) and labels.min() < labels.max():
        yield Binning(name, "levels", FIRST_NAME + len(column.names), column.names), labels
    if LEAST_ROWS <= present.sum() <= len(present) - LEAST_ROWS:
        either = Ranges(np.arange(2), np.arange(1, 3), np.full(2, log(2)))
        yield Binning(name, "presence", 2, (), either, either), present.astype(np.intp)


def _thresholds(ordered: Floats) -> dict[float, float]:
    """The roundest number between each two quantiles, with the unit that it is a multiple of.

    None lies among the few most extreme values, which it would give away.
    """
    if len(ordered) < 2 * LEAST_ROWS:
        return {}
    places = np.linspace(LEAST_ROWS - 1, len(ordered) - LEAST_ROWS, _QUANTILES + 1).astype(int)
    return dict(_roundest(low, high) for low, high in pairwise(np.unique(ordered[places])))


def _roundest(above: float, up_to: float) -> tuple[float, float]:
    low, high = Decimal(str(above)), Decimal(str(up_to))
    unit = Decimal(10) ** (max(abs(low), abs(high)).adjusted() + 1)
    while True:
        for step in (unit, unit / 2):
            if low < (cut := (high / step).to_integral_value("ROUND_FLOOR") * step):
                return float(cut), float(step)
        unit /= 10


def _ranges(costs: Floats, stride: int) -> Ranges:
    """Every range that is open at one end, and those between every `stride`th threshold."""
    last = len(costs) + 1
    at_edge = np.concatenate([[0], costs, [0]])
    low, high = np.triu_indices(last + 1, 1)
    open_ended = (low == 0) != (high == last)
    kept = open_ended | ((low > 0) & (high < last) & (low % stride == 0) & (high % stride == 0))
    cost = at_edge[low] + at_edge[high] + _COST_OF_TWO_ENDS * ~open_ended
    return Ranges(low[kept], high[kept], cost[kept])


def _conditions(view: Binning, bins: tuple[int, ...]) -> Iterator[Condition]:
    if view.kind == "presence":
        yield Condition(view.feature, "is not missing" if bins[0] else "is missing")
    elif view.kind == "levels":
        yield Condition(view.feature, "in", tuple(view.names[b - FIRST_NAME] for b in bins))
    else:
        if bins[0] > 0:
            yield Condition(view.feature, ">=", (view.names[bins[0] - 1],))
        if bins[-1] < len(view.names):
            yield Condition(view.feature, "<", (view.names[bins[-1]],))
