"""Each group's rate against the highest: the four-fifths rule, and scoring rates."""

import json
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate
from math import ceil

from monitor.core.cube import DECISIONS, Cube
from monitor.core.values import says_unknown
from monitor.metrics.statistics import Rate, equal_rates_p_value, pooled_z, ratio

FOUR_FIFTHS = Fraction(4, 5)
MINOR_SHARE = Fraction(2, 100)


@dataclass(frozen=True)
class Impact:
    """One group beside the highest-rate group. A shortfall is in further favorable results."""

    ratio: float
    below: bool  # under four-fifths, compared exactly
    p_value: float
    z: float | None  # None where the p-value is Fisher's
    to_four_fifths: int
    to_parity: int


def highest(rates: Mapping[str, Rate], barred: Collection[str] = ()) -> str | None:
    """The group with the highest rate, the largest of any that tie; None if no rate is above 0."""
    able = sorted(group for group, rate in rates.items() if rate.hits and group not in barred)
    able = [group for group in able if not says_unknown(group)]
    return max(able, key=lambda group: (_exact(rates[group]), rates[group].n), default=None)


def _exact(rate: Rate) -> Fraction:
    return Fraction(rate.hits) / Fraction(rate.n)


def impact(rate: Rate, top: Rate, scale: float = 1) -> Impact:
    """`scale` turns inferred or returning people into as many as the test may count on."""
    expected, hits = _exact(top) * Fraction(rate.n), Fraction(rate.hits)
    tested = rate.times(scale), top.times(scale)
    return Impact(
        ratio=ratio(rate, top),
        below=hits < FOUR_FIFTHS * expected,
        p_value=equal_rates_p_value(*tested),
        z=pooled_z(*tested),
        to_four_fifths=max(ceil(FOUR_FIFTHS * expected - hits), 0),
        to_parity=max(ceil(expected - hits), 0),
    )


def by_label(cube: Cube, facet: str) -> dict[str, dict[str | None, float]]:
    """Of a categorical decision: how many of each group got each label."""
    given: dict[str, dict[str | None, float]] = defaultdict(lambda: defaultdict(int))
    for (group, key), counts in cube.margins.get((facet, DECISIONS), {}).items():
        if key and key.startswith("[") and (label := json.loads(key)[0]) is not None:
            given[label][group] += sum(counts)
    return dict(sorted(given.items()))


def is_minor(rows: float, total: float) -> bool:
    return rows < MINOR_SHARE * total


@dataclass(frozen=True)
class Cut:
    """Where a histogram is cut for a scoring rate."""

    median: float
    first: float | None  # the lowest bin that is counted; None if there is none
    doubtful: float | None  # a bin with scores on both sides of the true median

    def rate(self, histogram: Mapping[float, float]) -> Rate:
        counted = (
            n for value, n in histogram.items() if self.first is not None and value >= self.first
        )
        return Rate(sum(counted), sum(histogram.values()))

    def bounds(self, histogram: Mapping[float, float], least_doubt: int = 0) -> tuple[float, float]:
        """The least and most that the rate on unrounded scores can be."""
        hits, n = self.rate(histogram)
        if self.doubtful is None:
            return hits / n, hits / n
        doubt = max(histogram.get(self.doubtful, 0), least_doubt)
        if self.doubtful == self.first:
            return max(hits - doubt, 0) / n, hits / n
        return hits / n, min(hits + doubt, n) / n


def median_cut(histogram: Mapping[float, float], *, rounded: bool) -> Cut:
    """Strictly above the median. If its bin is of rounded scores, at that bin's nearer edge."""
    values = sorted(value for value, n in histogram.items() if n)
    reached = list(accumulate(histogram[value] for value in values))
    total = reached[-1]
    index = next(i for i, n in enumerate(reached) if 2 * n >= total)
    middle, following = values[index], next(iter(values[index + 1 :]), None)
    if following is not None and 2 * reached[index] == total:
        return Cut((middle + following) / 2, following, None)
    if not rounded:
        return Cut(middle, following, None)
    under, over = reached[index] - histogram[middle], total - reached[index]
    return Cut(middle, middle if under > over else following, middle)
