"""The bootstrap, from counts: to draw the cells of a table is to resample rows, without the rows.

Each cell is a Poisson count, which is a multinomial draw but for its total. The draws are not
random: they are the points of a Korobov lattice, put through each cell's quantiles. That is about
as precise as twice as many random draws, and costs a look-up.
"""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from math import exp, isfinite, sqrt
from statistics import NormalDist
from typing import NamedTuple

from monitor.core.arrays import Floats, Indexes, np
from monitor.core.results import Estimate
from monitor.metrics.statistics import SEED, percentiles

RESAMPLES = 1_039  # a prime, with 2.5% of the distribution expected below its 26th value
_MULTIPLIER = 192  # of the lattice: it gave the best tail quantiles of sums of 4 to 48 cells
ADDED_ROWS = 2  # spread over all cells, so that an empty cell isn't taken for an impossible one
_FEW_ROWS = 30  # with fewer, a total that varies would widen the interval, so draws are random
_LARGE_MEAN = 30
_STREAMS = 4

Statistic = Callable[[Floats, Floats], Floats]  # of the reference's cells and the group's


@lru_cache(maxsize=1024)
def _ranks(cell: int) -> Indexes:
    """The lattice's coordinate for one cell. Each is shifted, or all would be lowest together."""
    return (np.arange(RESAMPLES) * pow(_MULTIPLIER, cell, RESAMPLES) + cell**3) % RESAMPLES


@cache
def _grid() -> tuple[Floats, Floats, Floats]:
    """Evenly spaced shares, their normal quantiles, and the term that adds a count's skew."""
    shares = (np.arange(RESAMPLES) + 0.5) / RESAMPLES
    z = np.array([NormalDist().inv_cdf(share) for share in shares])
    return shares, z, (z * z - 1) / 6


@lru_cache(maxsize=1024)
def _poisson_quantiles(mean: float) -> Floats:
    shares, z, skew = _grid()
    if mean >= _LARGE_MEAN:
        return np.rint(sqrt(mean) * z + skew + mean)  # Cornish and Fisher's expansion
    counts, chances = np.arange(2.0 * _LARGE_MEAN), np.full(2 * _LARGE_MEAN, exp(-mean))
    chances[1:] = mean / counts[1:]  # each over the one before
    reached = shares.searchsorted(chances.cumprod().cumsum())
    reached[1:] -= reached[:-1].copy()
    return counts.repeat(reached)


def poisson_draws(means: Sequence[float], first: int = 0, step: int = 1) -> Floats:
    """A row for each mean. Cells are numbered from `first`, and numbers are independent."""
    drawn = np.empty((len(means), RESAMPLES))
    for row, mean in enumerate(means):
        _poisson_quantiles(mean).take(_ranks(first + row * step), out=drawn[row], mode="clip")
    return drawn


@lru_cache(maxsize=32)
def draws(counts: tuple[float, ...], stream: int, rows: int | None = None) -> Floats:
    """Tables of `rows` rows, by default as many as were counted. Streams 0 to 3 are independent.

    Cached, as metrics share a group's cells and groups share a reference.
    """
    rows = rows or round(sum(counts))
    shares = [(n + ADDED_ROWS / len(counts)) / (sum(counts) + ADDED_ROWS) for n in counts]
    if rows < _FEW_ROWS:
        drawn = np.random.default_rng([SEED, stream]).multinomial(rows, shares, RESAMPLES)
        return np.ascontiguousarray(drawn.T, np.float64)
    # Shares of a Poisson total vary as those of a fixed total that is one row smaller.
    cells = poisson_draws([(rows + 1) * share for share in shares], stream, _STREAMS)
    cells *= rows / cells.sum(axis=0)
    return cells


class Spread(NamedTuple):
    """The middle 95% of draws, and the moments of those that are finite."""

    low: float
    high: float
    mean: float
    deviation: float

    @classmethod
    def of(cls, ordered: Floats) -> "Spread":
        low, high = percentiles(ordered)
        if not isfinite(ordered[0]) or not isfinite(ordered[-1]):
            ordered = ordered[np.isfinite(ordered)]
        count = max(len(ordered), 1)
        apart = ordered - (mean := float(np.add.reduce(ordered)) / count)
        return cls(low, high, mean, sqrt(apart.dot(apart) / count))

    @property
    def is_bounded(self) -> bool:
        return isfinite(self.low) and isfinite(self.high)


def summarised(value: float, drawn: Floats, rows: float) -> Estimate:
    """With its draws' percentile interval, which is left out if either end is infinite."""
    spread = Spread.of(np.sort(drawn))
    if not spread.is_bounded:
        return Estimate(value)
    low, high = min(spread.low, value), max(spread.high, value)
    return Estimate(value, low, high, error=spread.deviation, bias=spread.mean - value, rows=rows)


def bootstrap(
    statistic: Statistic, a: Sequence[float], d: Sequence[float], rows: float
) -> Estimate:
    with np.errstate(divide="ignore", invalid="ignore"):
        value = float(statistic(np.array(a, float), np.array(d, float)))
        return summarised(value, statistic(draws(tuple(a), 0), draws(tuple(d), 1)), rows)
