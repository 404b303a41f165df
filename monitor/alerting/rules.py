"""A policy as the list of one-sided tests to run on each group."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property

from monitor.alerting.detector import threshold_for
from monitor.config import Monitor
from monitor.config.policy import Limit
from monitor.core.cube import Cube
from monitor.core.results import AlertKey, Estimate, Why
from monitor.core.windows import YEAR, Window, nominal_length
from monitor.metrics.catalogue import needs_outcomes, parts_of
from monitor.metrics.comparison import Comparison
from monitor.metrics.measure import estimates, point_values
from monitor.metrics.statistics import Z_95

_SHORTEST_SPAN = timedelta(minutes=1)  # a batch job may give a whole count window one timestamp


@dataclass(frozen=True)
class Baseline:
    """Pooled counts that drift is measured from, in the windows that come `after` it."""

    comparisons: list[Comparison]
    mature_comparisons: list[Comparison]
    after: tuple[datetime, int]  # a window's end and position
    cube: Cube = field(default_factory=Cube)
    mature_cube: Cube = field(default_factory=Cube)
    span: tuple[datetime | None, datetime | None] = (None, None)  # a file has none


@dataclass(frozen=True)
class Side:
    """A test that `part` is beyond `bound`. The part is the metric, or one of EO's two gaps."""

    part: str
    direction: int  # 1: above the bound, -1: below it
    bound: float
    baseline: Comparison | None = None


@dataclass
class Rules:
    monitor: Monitor
    baseline: Baseline | None = None
    expectations_from: datetime | None = None  # data alerts forget what came before this
    _sides: dict[AlertKey, list[Side]] = field(default_factory=dict)

    def keys(self, comparison: Comparison) -> list[AlertKey]:
        """The limit and drift alerts that this group can raise."""
        return [
            AlertKey(kind, comparison.facet, comparison.group_name, code)
            for kind, code in self._judged
        ]

    def applies(self, key: AlertKey, window: Window, *, mature: bool) -> bool:
        if needs_outcomes(key.metric) and not mature:
            return False
        if key.kind == "drift":
            return self.baseline is not None and (window.end, window.position) > self.baseline.after
        return True

    def sides(self, key: AlertKey) -> list[Side]:
        if key not in self._sides:
            limit = key.kind == "limit"
            self._sides[key] = self._limit_sides(key.metric) if limit else self._drift_sides(key)
        return self._sides[key]

    def threshold(self, window: Window, groups: int) -> float:
        every = self.monitor.window.every
        span = nominal_length(every) if every else max(window.end - window.start, _SHORTEST_SPAN)
        sides = sum(
            len(self._limit_sides(code)) if kind == "limit" else 2 * len(parts_of(code) or [code])
            for kind, code in self._judged
        )
        return threshold_for(YEAR / span, groups * sides, self.monitor.alerts.false_alarms_per_year)

    @cached_property
    def _judged(self) -> list[tuple[str, str]]:
        return self.monitor.judged

    def _limit_sides(self, code: str) -> list[Side]:
        limit = self.monitor.limits[code]
        low = -limit.max if parts_of(code) and limit.max is not None else limit.min
        return [
            Side(part, direction, float(bound))
            for part in parts_of(code) or [code]
            for direction, bound in ((-1, low), (1, limit.max))
            if bound is not None
        ]

    def _drift_sides(self, key: AlertKey) -> list[Side]:
        """The baseline, plus and minus the tolerance and two of its own standard errors."""
        drift, baseline = self.monitor.alerts.drift, self.baseline
        if drift is None or baseline is None:
            return []
        outcomes = needs_outcomes(key.metric)
        pool = baseline.mature_comparisons if outcomes else baseline.comparisons
        then = next((c for c in pool if (c.facet, c.group_name) == (key.facet, key.group)), None)
        tolerance = float(drift.tolerance[key.metric])
        sides = []
        for part in (parts_of(key.metric) or [key.metric]) if then else ():
            assert then is not None
            # With categories, the range is wide enough for every label's own value.
            found = estimates(part, then)
            for direction in (-1, 1):
                reaches = [
                    direction * e.value + 2 * abs(end - e.value) / Z_95
                    for e in found
                    if e.value is not None and (end := (e.low, e.high)[direction > 0]) is not None
                ]
                if reaches:
                    sides.append(
                        Side(part, direction, direction * (max(reaches) + tolerance), then)
                    )
        return sides


def is_outside(
    limit: Limit | None, code: str, comparison: Comparison, found: Estimate
) -> bool | None:
    """For the value, or any label's. None: there is no limit, or no value."""
    if limit and limit.max is not None and Why.INFINITE.covers(found.reason):
        return True
    if limit is None or found.value is None:
        return None
    values = point_values(code, comparison) or [found.value]
    below = limit.min is not None and min(values) < float(limit.min)
    return below or (limit.max is not None and max(values) > float(limit.max))
