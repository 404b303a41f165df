"""A period of one monitor as the console may show it: suppressed as in the report, and charted."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from math import isfinite
from typing import Any

from monitor.config.monitor import Reporting
from monitor.core import wording
from monitor.core.errors import InputError
from monitor.metrics.catalogue import split_code
from monitor.outputs.report import events
from monitor.outputs.report.charts import Trend
from monitor.outputs.report.data import ReportPeriod, read_report_data
from monitor.outputs.report.disclosure import disclose
from monitor.outputs.report.layout import Context
from monitor.outputs.report.sections.metrics import frame_for, read_trends
from monitor.store.history import History, Selection

USUAL_WINDOWS, MOST_WINDOWS = 90, 1_000
_MOST_RELEASES = 8
_PARTS = ("value", "low", "high")


@dataclass(frozen=True)
class Point:
    window: str
    value: float
    low: float | None
    high: float | None

    def __str__(self) -> str:
        ends = "" if self.low is None or self.high is None else self.interval
        return wording.number(self.value) + f" (95% interval {ends})" * bool(ends)

    @property
    def interval(self) -> str:
        ends = (wording.number(end) for end in (self.low, self.high) if end is not None)
        return " to ".join(ends)


@dataclass(frozen=True)
class GroupChart:
    group: str
    reference: str
    points: list[Point]
    drawing: dict[str, Any] | None  # for console.js


def within_reach(history: History, start: datetime | None, end: datetime | None) -> Selection:
    """With no start, the latest windows up to the end."""
    wanted = Selection(start=start, end=end)
    if start is None:
        return replace(wanted, start=history.end_of_window(wanted, back=USUAL_WINDOWS))
    if history.end_of_window(wanted, back=MOST_WINDOWS):
        raise InputError(
            f"That period has more than {MOST_WINDOWS:,} windows. Choose a shorter one, or use "
            "`biasmon report` and `biasmon results`, which have no such limit."
        )
    return wanted


def read_period(history: History, settings: Reporting, wanted: Selection) -> Context:
    data = read_report_data(history, settings, wanted, brief=True)
    return Context(data, disclose(data))


def period_of(context: Context) -> ReportPeriod:
    assert context.data.history is not None
    return context.data.history


def shown_groups(context: Context, facet: str, code: str) -> list[str]:
    """Those that the report would chart: not small, not merged, and not cover for one that is."""
    shown, reference = context.shown, events.reference(context, facet)
    if shown.suppresses(facet, reference):
        return []
    alone = sum(bool(span.sizes.rows) for span in period_of(context).spans) == 1
    return [
        group
        for group in shown.labels.get(facet, ())
        if (group != reference or split_code(code)[0].against_highest)
        and not shown.suppresses(facet, group)
        and not (alone and (shown.merged(facet, group) or shown.merged(facet, reference)))
    ]


def charts(context: Context, facet: str, groups: Sequence[str], code: str) -> list[GroupChart]:
    """On one scale."""
    past = period_of(context)
    trends = read_trends(context, past, {(facet, group, code) for group in groups})
    frame = frame_for(code, list(trends.values()), ()) if trends else None
    highest = split_code(code)[0].against_highest
    reference = "the highest rate" if highest else events.reference(context, facet)
    found, axis = [], _time_axis(past) | {"releases": [_clock(at) for at, _ in releases(context)]}
    for group in groups:
        points, drawing = [], None
        if frame and (trend := trends.get((facet, group, code))):
            scale = {"range": [frame.bottom, frame.top], "parity": frame.parity}
            drawing = axis | scale | _drawing(past, trend)
            points = [*_points(drawing)]
        found.append(GroupChart(group, reference, points, drawing))
    return found


def releases(context: Context) -> Iterator[tuple[datetime, str]]:
    """Each value of a segment that first appears after the period's first window with rows."""
    seen, found = set[tuple[str, str]](), []
    for span in period_of(context).spans:
        if seen:
            found += [(span.start, own) for own in sorted(span.segments - seen)]
        seen |= span.segments
    for at, (dimension, value) in found[-_MOST_RELEASES:]:
        yield at, f"{dimension} = {value}"


def _time_axis(past: ReportPeriod) -> dict[str, Any]:
    return {
        "x": [_clock(span.start + (span.end - span.start) / 2) for span in past.spans],
        "span": [_clock(past.spans[0].start), _clock(past.spans[-1].end)],
        "windows": [wording.period(span.start, span.end) for span in past.spans],
    }


def _drawing(past: ReportPeriod, trend: Trend) -> dict[str, Any]:
    starts = {span.position - past.spans[0].position: span.start for span in past.spans}
    at, end = list(starts), past.spans[-1].end
    return {
        **{part: [*map(_figure, getattr(trend, part)[at].tolist())] for part in _PARTS},
        "provisional": trend.provisional[at].tolist(),
        "limits": list(trend.limits),
        "incidents": [[_clock(starts.get(int(edge), end)) for edge in own] for own in trend.alerts],
    }


def _points(drawing: dict[str, Any]) -> Iterator[Point]:
    columns = (drawing[part] for part in ("provisional", "windows", *_PARTS))
    for provisional, window, value, low, high in zip(*columns, strict=True):
        if value is not None and not provisional:
            yield Point(window, value, low, high)


def _figure(number: float) -> float | None:
    """No finer than the report's, as an exact ratio would give away its counts."""
    return round(number, 3) if isfinite(number) else None


def _clock(moment: datetime) -> str:
    """As the monitor's own clocks show it, whatever the browser's zone."""
    return f"{moment:%Y-%m-%d %H:%M:%S}"
