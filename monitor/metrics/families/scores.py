"""Does a score rank as well, and mean the same, in each group?"""

from collections.abc import Mapping
from dataclasses import replace
from math import fsum, sqrt
from typing import Any

from monitor.core.arrays import Floats, Indexes, np
from monitor.core.cube import SCALE, SCORE
from monitor.core.results import Estimate
from monitor.metrics.comparison import (
    Comparison,
    Numbers,
    UndefinedError,
    require_numbers,
    require_outcomes,
    require_some_outcomes,
)
from monitor.metrics.metric import TRUST, Formula, Metric
from monitor.metrics.statistics import delong, normal_estimate

_BANDS, _ROWS_A_STRATUM = 10, 20
_CROWDED = 0.25  # the share of rows in one bin
_COARSE = (
    "Rounding puts over a quarter of the scores in one bin. Keep more of each score, as in "
    "score: {column: NAME, digits: 4}."
)


def auc_gap(comparison: Comparison) -> Estimate:
    """How much better the score ranks the reference's outcomes than the group's. 0 is parity."""
    require_outcomes(comparison)
    scores = comparison.terms[SCORE]
    d, a = require_numbers(scores)
    (auc_d, variance_d, n_d), (auc_a, variance_a, n_a) = (
        _auc(d.ranked, "group", scores.high_is_adverse),
        _auc(a.ranked, "reference", scores.high_is_adverse),
    )
    found = normal_estimate(auc_a - auc_d, sqrt(variance_a + variance_d), min(n_a, n_d))
    return replace(found, detail={"warning": _COARSE}) if _is_coarse(d, a) else found


def _auc(
    ranked: Mapping[float, tuple[float, float]], who: str, high_is_adverse: bool
) -> tuple[float, float, int]:
    """With its variance, and the rarer outcome's count."""
    order = sorted(ranked, reverse=high_is_adverse)
    good, bad = np.array([ranked[score] for score in order], float).reshape(-1, 2).T
    if not good.sum() or not bad.sum():
        raise UndefinedError(f"the {who} needs scored rows with both outcomes")
    return *delong([(good, bad)]), int(min(good.sum(), bad.sum()))


def _is_coarse(d: Numbers, a: Numbers) -> bool:
    """Grades from 1 to 5 crowd their bins too, but then the bins give back the exact mean."""
    if max(n + a.histogram.get(v, 0) for v, n in d.histogram.items()) <= _CROWDED * (d.n + a.n):
        return False
    return any(
        abs(fsum(v * n for v, n in own.histogram.items()) / own.n - own.mean) > 1 / SCALE
        for own in (d, a)
    )


def outcome_gap_given_score(comparison: Comparison) -> Estimate:
    """The group's favorable outcome rate less the reference's, at the same score. 0 is parity.

    It is Mantel and Haenszel's difference with Sato's variance, over strata so narrow that the
    groups' scores hardly differ within one.
    """
    require_some_outcomes(comparison)
    d, a = require_numbers(comparison.terms[SCORE])
    values = sorted({v for own in (d, a) for v, both in own.ranked.items() if any(both)})
    cells = np.array([[own.ranked.get(v, (0, 0)) for own in (d, a)] for v in values], float)
    if not values or not cells.sum(axis=(0, 2)).all():
        raise UndefinedError("the group or the reference has no scored row with an outcome")
    detail: dict[str, Any] = {"bands": _bands(np.array(values), cells)}
    strata = np.add.reduceat(cells, _starts(cells, max(cells.sum() / _ROWS_A_STRATUM, _BANDS)))
    (good_d, good_a), (n_d, n_a) = strata[:, :, 0].T, strata.sum(axis=2).T
    n = n_d + n_a
    if not (weight := float((n_d * n_a / n).sum())):
        raise UndefinedError("the group's scores and the reference's don't overlap")
    value = float(((good_d * n_a - good_a * n_d) / n).sum()) / weight
    if _is_coarse(d, a):
        return Estimate(value, detail=detail | {"warning": _COARSE})
    p = (n_d**2 * good_a - n_a**2 * good_d + n_d * n_a * (n_a - n_d) / 2) / n**2
    q = (good_d * (n_a - good_a) + good_a * (n_d - good_d)) / (2 * n)
    error = sqrt(max(value * p.sum() + q.sum(), 0)) / weight
    # Alerts need 30 rows, and so 10 of the rarer outcome to be expected in the smaller group.
    rate = float((good_d + good_a).sum() / n.sum())
    rows = min(n_d.sum(), n_a.sum()) * min(3 * min(rate, 1 - rate), 1)
    return replace(normal_estimate(value, error, float(rows)), detail=detail)


def _starts(cells: Floats, parts: float) -> Indexes:
    """The first bin of each of about so many runs with equal numbers of rows."""
    sizes = cells.sum(axis=(1, 2))
    part = (sizes.cumsum() - sizes / 2) * parts // sizes.sum()
    return np.flatnonzero(np.diff(part, prepend=-1))


def _bands(values: Floats, cells: Floats) -> list[dict[str, Any]]:
    starts = _starts(cells, _BANDS)
    ends = np.append(starts[1:], len(values)) - 1
    bands = []
    for start, end, own in zip(starts, ends, np.add.reduceat(cells, starts).tolist(), strict=True):
        band: dict[str, Any] = {"from": float(values[start]), "to": float(values[end])}
        for prefix, (good, bad) in zip(("", "reference_"), own, strict=True):
            rate = good / (good + bad) if good + bad else None
            band |= {f"{prefix}rows": round(good + bad), f"{prefix}rate": rate}
        bands.append(band)
    return bands


# fmt: off
ROWS = (
    Metric("AUC_GAP", "Difference in ranking quality", "AUC_a - AUC_d",
           TRUST, "score, outcome", Formula(auc_gap)),
    Metric("CAL_GAP", "Calibration gap", "d's favorable outcome rate - a's, at the same score",
           TRUST, "score, outcome", Formula(outcome_gap_given_score), inferable=False),
)
# fmt: on
