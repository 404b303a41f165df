"""The fold: each window's counts move the alert state, which a checkpoint keeps."""

from collections.abc import Iterator, Sequence

from monitor.alerting.data import check_data
from monitor.alerting.detector import Detector
from monitor.alerting.rules import Rules, Side
from monitor.alerting.state import FoldState
from monitor.core.cube import Cube, facet_title
from monitor.core.results import AlertDetail, AlertKey, Transition
from monitor.core.windows import Window
from monitor.metrics.catalogue import parts_of
from monitor.metrics.comparison import Comparison
from monitor.metrics.measure import evidence, point_value

_NO_EVIDENCE = Detector()


def advance(
    state: FoldState,
    rules: Rules,
    window: Window,
    cube: Cube,
    comparisons: Sequence[Comparison],
    *,
    mature: bool,
) -> list[Transition]:
    """Fold one window into `state`, and return the alerts that started or stopped."""
    reset = rules.expectations_from
    if reset and state.last_end and state.last_end <= reset < window.end:
        state.memory.clear()
    state.last_end = window.end
    changes = [
        *_check_metrics(state, rules, window, comparisons, mature),
        *check_data(state, rules.monitor, cube, mature=mature),
    ]
    for key, firing, detail in changes:
        if firing:
            state.firing[key] = detail
        else:
            del state.firing[key]
    return [Transition(key, on, window.position, window.end, found) for key, on, found in changes]


def _check_metrics(
    state: FoldState, rules: Rules, window: Window, comparisons: Sequence[Comparison], mature: bool
) -> Iterator[tuple[AlertKey, bool, AlertDetail]]:
    threshold = rules.threshold(window, len(comparisons))
    for comparison in comparisons:
        for key in rules.keys(comparison):
            if not rules.applies(key, window, mature=mature):
                continue
            were_firing, are_firing = [], []
            for side in rules.sides(key):
                name = (key, side.part, side.direction)
                before = after = state.detectors.get(name, _NO_EVIDENCE)
                score = evidence(side.part, comparison, side.bound, side.direction, side.baseline)
                if score:
                    after = state.detectors[name] = before.after(score, threshold)
                were_firing += [side] * before.firing
                are_firing += [side] * after.firing
            if bool(are_firing) != bool(were_firing):
                side = (are_firing or were_firing)[0]
                yield key, bool(are_firing), _detail(key, side, comparison, bool(are_firing))


def _detail(key: AlertKey, side: Side, comparison: Comparison, firing: bool) -> AlertDetail:
    value, bound = point_value(side.part, comparison, side.direction), side.bound
    name = side.part if side.part == key.metric else f"{key.metric} (its {side.part})"
    beyond = "above" if side.direction > 0 else "below"
    if parts_of(key.metric) and key.kind == "limit":
        value, bound, beyond = value and abs(value), abs(bound), "above"
    edge = f"the limit of {bound:g}"
    if side.baseline:
        edge = f"{bound:.3f}, the edge of the range around its baseline"
        edge += f" of {point_value(side.part, side.baseline, side.direction):.3f}"
    facet = facet_title(key.facet, inferred=comparison.inferred is not None)
    subject = f"{name} for {facet} = {key.group} against {comparison.reference_name}"
    shown = "undefined" if value is None else f"{value:.3f}"
    verdict = "the evidence so far puts it" if firing else "the evidence no longer puts it"
    return AlertDetail(value, bound, f"{subject} is {shown}; {verdict} {beyond} {edge}.")
