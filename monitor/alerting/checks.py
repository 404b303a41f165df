"""Where each alert stands now: firing, on watch, fine or blind, and the least it could see."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from math import sqrt

from monitor.alerting.data import data_checks
from monitor.alerting.detector import detectable_shift
from monitor.alerting.rules import Rules, Side
from monitor.alerting.state import FoldState
from monitor.core.cube import Cube
from monitor.core.results import AlertKey, Check
from monitor.core.windows import Window
from monitor.metrics.catalogue import parts_of, split_code
from monitor.metrics.comparison import Comparison
from monitor.metrics.measure import evidence, point_values

RECENT_WINDOWS = 28


@dataclass(frozen=True)
class Recent:
    window: Window
    cube: Cube
    mature: bool


def current_checks(
    state: FoldState,
    rules: Rules,
    recent: Sequence[Recent],
    compare: Callable[[Cube, bool], list[Comparison]],
) -> list[Check]:
    """`recent` holds the latest windows with rows, mature ones among them, oldest first."""
    pools: dict[tuple[int, ...], list[Comparison]] = {}
    groups = compare(Cube(), False)
    found = []
    for index, group in enumerate(groups):
        for key in rules.keys(group):
            usable = [r for r in recent if rules.applies(key, r.window, mature=r.mature)]
            usable = usable[-RECENT_WINDOWS:]
            positions = tuple(r.window.position for r in usable)
            if positions not in pools:
                pooled = sum((r.cube for r in usable), Cube())
                pools[positions] = compare(pooled, all(r.mature for r in usable))
            shift = 0.0
            if usable:
                threshold = rules.threshold(usable[-1].window, len(groups))
                shift = detectable_shift(threshold, RECENT_WINDOWS) * sqrt(len(usable))
            found.append(_check(key, state, rules.sides(key), pools[positions][index], shift))
    data = {*data_checks(rules.monitor), *(key for key in state.firing if key.kind == "data")}
    found += [Check(key, "firing" if key in state.firing else "ok") for key in sorted(data)]
    inferred = rules.monitor.estimators
    return [replace(one, inferred=one.key.facet in inferred) for one in found]


def _check(
    key: AlertKey, state: FoldState, sides: list[Side], pooled: Comparison, shift: float
) -> Check:
    """`shift` is the detectable breach in standard errors of the pooled value."""
    values = {side.part: point_values(side.part, pooled) for side in sides}
    outside = any(s.direction * (value - s.bound) > 0 for s in sides for value in values[s.part])
    scores = [evidence(s.part, pooled, s.bound, s.direction, s.baseline) for s in sides]
    gap = min((shift * score.standard_error for score in scores if score), default=None)
    bounds = {side.direction: side.bound for side in sides}
    parity = split_code(key.metric)[0].parity
    known = [max(own, key=lambda value: abs(value - parity)) for own in values.values() if own]
    if parts := parts_of(key.metric):
        # Each gap drifts within a range of its own, which no one pair of bounds describes.
        bounds = {1: bounds[1]} if key.kind == "limit" else {}
        known = [max(map(abs, known))] if len(known) == len(parts) else []
    return Check(
        key,
        "firing"
        if key in state.firing
        else "watch"
        if outside
        else "ok"
        if any(values.values())
        else "blind",
        limit_low=bounds.get(-1),
        limit_high=bounds.get(1),
        pooled=known[0] if known else None,
        detectable_gap=gap,
    )
