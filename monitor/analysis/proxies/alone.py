"""How well one feature, alone, tells a group from its reference: its cross-validated AUC."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from monitor.analysis.people import exact_levels
from monitor.core.arrays import Floats, Indexes
from monitor.core.sample import Feature
from monitor.metrics.statistics import Rate, delong, wilson

FOLDS = 5

_BINS = (10, 50)  # the finer is for a small group that sits in a narrow range
_ROWS_A_BIN = 20
_RARE = 3  # values with fewer rows are pooled: being rare may tell, though each value can't
_LEAST_EXPECTED = 5
_SHUFFLES, _ENOUGH_BEYOND = 1_000, 10


@dataclass(frozen=True)
class Folds:
    """The rows of a group and of its reference, each dealt evenly into the folds."""

    rows: Indexes
    in_group: NDArray[np.bool_]
    folds: Indexes


@dataclass(frozen=True)
class Auc:
    value: float
    low: float
    high: float


def pair_up(group: Indexes, reference: Indexes) -> Folds:
    random, sides = np.random.default_rng(0), (group, reference)
    folds = [random.permutation(len(side)) % FOLDS for side in sides]
    in_group = np.repeat([True, False], [len(group), len(reference)])
    return Folds(np.concatenate(sides), in_group, np.concatenate(folds))


def cross_validated(folds: Iterable[tuple[Floats, NDArray[Any], NDArray[Any]]]) -> Auc:
    """From each fold's scores, with how many of the group and of the reference have each score.

    Folds are ranked apart: pooling scores from different models pulls a true 0.5 downward.
    """
    counts = []
    for scores, *sides in folds:
        level = np.unique(scores, return_inverse=True)[1]
        group, reference = (np.bincount(level, side).astype(float) for side in sides)
        counts.append((group, reference))
    value, variance = delong(counts)
    # Each row is tested once and also trains the other folds, which can double the variance.
    variance, spread = 2 * variance, value * (1 - value)
    fewest = min(sum(fold[side].sum() for fold in counts) for side in (0, 1))
    size = spread / variance if min(spread, variance) > 1e-12 else float(fewest)
    # Wilson's form stays inside 0 to 1, and keeps a width when the two sides are fully parted.
    low, high = wilson(Rate(min(value, 1) * size, size))
    return Auc(value, max(0.0, min(low, value)), min(1.0, max(high, value)))


def mean_auc(parts: Sequence[Auc]) -> Auc:
    """Averaging the ends is safe however the parts are correlated; they share a reference."""
    return Auc(*map(float, np.mean([(p.value, p.low, p.high) for p in parts], axis=0)))


@dataclass(frozen=True)
class Association:
    auc: Auc
    p_value: float


def associate(feature: Feature, pair: Folds) -> Association | str:
    """The feature's most telling view, or the reason that it has none."""
    own = feature[pair.rows]
    tables = [tabulate(levels, pair) for levels in views(own)]
    if not tables:
        distinct = exact_levels(own).max() + 1
        if distinct > len(pair.rows) / _RARE:
            return "its values hardly ever repeat, like an id"
        return "it is constant" if distinct == 1 else "it is nearly constant"
    aucs = [
        cross_validated((leaning(t.sum(0) - fold), fold[0], fold[1]) for fold in t) for t in tables
    ]
    p_value = len(tables) * min(independence(table.sum(0)) for table in tables)
    return Association(max(aucs, key=lambda auc: auc.value), min(1.0, p_value))


def views(feature: Feature) -> list[Indexes]:
    """Ways to sort the rows into levels, none of which looks at the groups.

    Numbers are binned, and also taken as codes, since a ZIP is written as a number. A missing value
    or a word is a level of its own.
    """
    exact, numeric = exact_levels(feature), feature.labels == 0
    _, value, counts = np.unique(feature.numbers[numeric], return_inverse=True, return_counts=True)
    middles = (np.cumsum(counts) - counts / 2) / max(1, len(value))
    coarse, fine = _BINS
    most = max(2, len(value) // _ROWS_A_BIN)
    found = []
    for bins in (min(coarse, most), *([fine] if most >= fine else [])):
        if len(counts) > bins:
            levels = feature.labels + bins
            levels[numeric] = (middles * bins).astype(np.intp)[value]
            found.append(levels)
    if not found or 2 * counts[counts >= _RARE].sum() >= len(value):
        found.append(exact)
    return [levels for levels in map(_pool_rare, found) if levels.any()]


def tabulate(levels: Indexes, pair: Folds) -> Indexes:
    """Counts by fold, by side (the group first) and by level."""
    width = int(levels.max()) + 1
    cells = (pair.folds * 2 + ~pair.in_group) * width + levels
    return np.bincount(cells, minlength=FOLDS * 2 * width).reshape(FOLDS, 2, width)


def leaning(counts: Indexes) -> Floats:
    """Each level's log odds for the group, with the sides weighted equally and a weak prior."""
    shares = counts / counts.sum(axis=1, keepdims=True)
    prior = 1 / counts.sum(axis=1).min()
    odds: Floats = np.log((shares[0] + prior) / (shares[1] + prior))
    return odds


def independence(counts: Indexes) -> float:
    """The p-value of Pearson's chi-square; where cells are thin, by shuffling the sides."""
    sizes, smaller = counts.sum(axis=0), counts[counts.sum(axis=1).argmin()]
    share = smaller.sum() / sizes.sum()

    def statistic(side: Indexes) -> Floats:
        terms = (side - share * sizes) ** 2 / (sizes * share * (1 - share))
        return np.asarray(terms.sum(axis=-1))

    observed = statistic(smaller)
    if share * sizes.min() >= _LEAST_EXPECTED:
        return float(stats.chi2.sf(observed, len(sizes) - 1))
    random, batches = np.random.default_rng(0), []
    for _ in range(10):
        drawn = random.multivariate_hypergeometric(sizes, smaller.sum(), _SHUFFLES // 10)
        batches.append(statistic(drawn))
        null = np.concatenate(batches)
        if (beyond := int((null >= observed * (1 - 1e-9)).sum())) >= _ENOUGH_BEYOND:
            return (beyond + 1) / (len(null) + 1)
    if null.std() < 1e-9:
        return 1 / (_SHUFFLES + 1)
    # Past the reach of the shuffles, follow a curve with their first three moments.
    skew = max(stats.skew(null), 2 * null.std() / null.mean())
    return max(
        beyond / _SHUFFLES, float(stats.pearson3.sf(observed, skew, null.mean(), null.std()))
    )


def _pool_rare(levels: Indexes) -> Indexes:
    pooled = np.where(np.bincount(levels)[levels] < _RARE, -1, levels)
    return np.unique(pooled, return_inverse=True)[1]
