"""Each metric against the reference group: over time, and over the whole period."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from monitor.core import wording
from monitor.core.arrays import Floats
from monitor.core.results import Estimate
from monitor.core.wording import Finding
from monitor.metrics.catalogue import is_adjusted, needs_outcomes, parts_of, split_code
from monitor.metrics.references import reference_of
from monitor.outputs.report.charts import MOST_POINTS, ChartFrame, Trend
from monitor.outputs.report.data import ReportPeriod
from monitor.outputs.report.layout import (
    Cell,
    Context,
    PageSection,
    PageTable,
    Panel,
    interval_words,
    limit_words,
    metric_title,
)
from monitor.outputs.report.pooling import FEATURED, Pooled, judged, ordered_codes
from monitor.outputs.report.suppression import rests_on_few

_SIDE_BY_SIDE = 4

_MOST_NAMED, _MOST_SENTENCES = 3, 6

Key = tuple[str, str, str]  # facet, group and metric


@dataclass(frozen=True)
class MetricCharts:
    title: str
    about: str
    panels: Sequence[Panel]


def metrics(context: Context) -> PageSection:
    data, past = context.data, context.data.history
    featured = [own for own in context.pooled if own.featured]
    codes = [c for c in ordered_codes(data) if any(c in own.estimates for own in featured)]
    over_time = past is not None and sum(bool(span.sizes.rows) for span in past.spans) > 1
    blocks = _blocks(context, past, featured, codes) if past and over_time else {}
    reasons = {
        code: {own.estimates[code].reason or "" for own in featured if code in own.estimates}
        for code in codes
    }
    undefined: dict[str, list[str]] = {}
    for code, why in reasons.items():
        drawn = code in blocks and any(panel.svg for panel in blocks[code].panels)
        if len(why) == 1 and "" not in why and not drawn:
            undefined.setdefault(wording.sentence(*why), []).append(code)
    codes = [code for code in codes if not any(code in own for own in undefined.values())]
    tables = [] if over_time or not codes else _tables(context, featured, codes)
    limited = judged(data)
    content = {
        "judged": [blocks[code] for code in codes if code in blocks and code in limited],
        "others": [blocks[code] for code in codes if code in blocks and code not in limited],
        "tables": [*tables, *_further_groups(context)],
        "undefined": undefined,
        "thinned": past is not None and len(past.spans) > MOST_POINTS // 2,
        "compared": bool(featured),
        "min_cell": context.shown.min_cell,
    }
    title = "Metrics over time" if over_time else "Metrics"
    return PageSection("metrics", title, content, [*limit_findings(context), *_cautions(context)])


def _cautions(context: Context) -> Iterator[Finding]:
    """The adjusted metrics share their fits, and so one finding."""
    warned: dict[str, list[tuple[str, str, str]]] = {}
    for own in context.pooled:
        for code, found in own.estimates.items():
            if found.warning:
                what = "Adjusted gaps" if is_adjusted(code) else code
                entry = (what, f"{own.facet_title} = {own.label}", found.warning)
                warned.setdefault(what if is_adjusted(code) else found.warning, []).append(entry)
    for entries in warned.values():
        codes, named, warnings = map(dict.fromkeys, zip(*entries, strict=True))
        said = dict.fromkeys(
            own for text in warnings for own in re.split(r"(?<=\.) (?=[A-Z])", text)
        )
        headline = f"{wording.series(codes)} may mislead for {wording.series(named, _MOST_NAMED)}."
        yield Finding("unknown", headline, " ".join([*said][:_MOST_SENTENCES]))


def _about(context: Context, code: str) -> str:
    drift, metric = context.data.policy.drift, split_code(code)[0]
    said = [f"{metric.parity} is parity."]
    if limit := context.data.limits.get(code):
        said.append(f"Limit: {limit_words(limit)}.")
    if drift and code in drift.tolerance:
        said.append(f"Drift tolerance: {drift.tolerance[code]:f}.")
    return " ".join(said)


def _blocks(
    context: Context, past: ReportPeriod, featured: list[Pooled], codes: list[str]
) -> dict[str, MetricCharts]:
    wanted = {(own.facet, own.group, code) for own in featured if own.group for code in codes}
    trends, blocks = read_trends(context, past, wanted), {}
    limited, ticks = judged(context.data), date_ticks(past)
    for code in codes:
        own = [(p, trends.get((p.facet, p.group or "", code))) for p in featured]
        drawn = [trend for _, trend in own if trend]
        frame = frame_for(code, drawn, ticks if code in limited else ()) if drawn else None
        panels = [
            Panel(
                pooled.title,
                f"against {pooled.comparison.reference_name}",
                figure_of(context, pooled, code),
                context.plotter.trend(trend, frame) if trend and frame else None,
            )
            for pooled, trend in own
            if code in pooled.estimates
        ]
        about = _about(context, code)
        if frame and not frame.ticks:
            about += f" Scale: {wording.number(frame.bottom)} to {wording.number(frame.top)}."
        blocks[code] = MetricCharts(metric_title(context.data.spec, code), about, panels)
    return blocks


def _tables(context: Context, featured: list[Pooled], codes: list[str]) -> list[PageTable]:
    """A facet's groups side by side, a few at a time."""
    tables = []
    for facet in dict.fromkeys(own.facet for own in featured):
        members = [own for own in featured if own.facet == facet]
        for start in range(0, len(members), _SIDE_BY_SIDE):
            chunk = members[start : start + _SIDE_BY_SIDE]
            if len(chunk) == 1:
                tables.append(_table(context, chunk[0], codes))
                continue
            rows = [_row(context, chunk, code) for code in codes if code in chunk[0].estimates]
            caption = f"{chunk[0].facet_title}, against {chunk[0].comparison.reference_name}"
            headers = ("Metric, with its 95% interval", *(own.label for own in chunk))
            tables.append(PageTable(caption + " (continued)" * bool(start), headers, rows))
    return tables


def _row(context: Context, chunk: list[Pooled], code: str) -> list[Cell]:
    """A reason that holds for every group is given once."""
    figures = [figure_of(context, own, code) for own in chunk]
    shared = figures[0].words and len(set(figures)) == 1
    return [_name(context, code), *figures[: 1 if shared else None]]


def _name(context: Context, code: str) -> Cell:
    spec = context.data.spec
    limit = context.data.limits.get(code)
    return Cell(metric_title(spec, code), f"limit: {limit_words(limit)}" if limit else "")


def _table(context: Context, pooled: Pooled, codes: list[str]) -> PageTable:
    rows = []
    for code in filter(pooled.estimates.__contains__, codes):
        found, figure = pooled.estimates[code], figure_of(context, pooled, code)
        name = _name(context, code)
        if found.value is None:
            rows.append([name, figure])
            continue
        notes = filter(None, (_aside(found), "outside the limit" * (code in pooled.outside)))
        interval = interval_words(found) if found.low is not None else ""
        test = "" if found.p_value is None else wording.p_value(found.p_value)
        value = Cell(figure.text, ", ".join(notes), figure.flagged)
        rows.append([name, value, Cell(interval), Cell(test)])
    caption = f"{pooled.title}, against {pooled.comparison.reference_name}"
    return PageTable(caption, ("Metric", "Value", "95% interval", "Test"), rows)


def _further_groups(context: Context) -> list[PageTable]:
    codes = judged(context.data)
    rest = [own for own in context.pooled if not own.featured]
    rows = [
        [
            Cell(own.title, f"against {own.comparison.reference_name}"),
            *(figure_of(context, own, c) if c in own.estimates else Cell("") for c in codes),
        ]
        for own in rest
    ]
    note = (
        f"{FEATURED} groups are shown in full above: those with alerts, and then the largest. "
        "These have only the metrics that are judged."
    )
    return [PageTable("Further groups", ("Group", *codes), rows, [note])] if rows else []


def figure_of(context: Context, pooled: Pooled, code: str) -> Cell:
    found, outside = pooled.estimates[code], code in pooled.outside
    if found.value is None:
        return Cell(found.reason or "undefined", flagged=outside, words=True)
    limit = context.data.limits.get(code)
    bounds = limit.bounds if limit else []
    notes = (interval_words(found), _aside(found), "outside the limit" * outside)
    standing = context.standing(pooled, code)
    note = ", ".join(filter(None, (*notes, standing)))
    return Cell(wording.number(found.value, *bounds), note, outside or bool(standing))


def _aside(found: Estimate) -> str:
    detail = found.detail or {}
    if "parity" in detail:
        return f"{wording.number(detail['parity'])} if groups were treated alike"
    return f"for {detail['label']}" if detail.get("label") else ""


def limit_findings(context: Context) -> Iterator[Finding]:
    spec = context.data.spec
    scope = "Over the whole period, " if context.data.history else ""
    clear = []
    for code in filter(context.data.limits.__contains__, judged(context.data)):
        name, limit = metric_title(spec, code), limit_words(context.data.limits[code])
        own = [pooled for pooled in context.pooled if code in pooled.estimates]
        if outside := [pooled for pooled in own if code in pooled.outside]:
            outside.sort(key=lambda pooled: _reaches_limit(context, pooled, code))
            named = wording.series((f"{p.facet_title} = {p.label}" for p in outside), _MOST_NAMED)
            headline = f"{scope}{name[0].lower()}{name[1:]} is outside its limit for {named}"
            figures = " ".join(_evidence(context, p, code) for p in outside[:2])
            detail, about = (
                f"The limit is {limit}. {figures}",
                context.about(outside[0].facet, outside[0].label),
            )
            yield Finding("concern", wording.sentence(headline), detail, about)
        lacking = [p for p in own if p.estimates[code].value is None and p not in outside]
        if lacking:
            named = wording.series((f"{p.facet_title} = {p.label}" for p in lacking), _MOST_NAMED)
            why = " ".join(
                sorted({wording.sentence(p.estimates[code].reason or "") for p in lacking})
            )
            whom = "any group" if len(lacking) == len(own) else named
            yield Finding("unknown", f"{name} can't be judged here for {whom}.", why)
        if not outside and len(lacking) < len(own):
            clear.append(f"{code} ({limit})")
    if clear:
        headline = f"{scope}every value shown of {wording.series(clear)} is within its limit"
        yield context.all_clear(wording.sentence(headline), _unsettled(context))
    if not context.pooled:
        yield Finding("unknown", "No group can be compared with a reference.")


def _reaches_limit(context: Context, pooled: Pooled, code: str) -> bool:
    found, limit = pooled.estimates[code], context.data.limits[code]
    if found.low is None or found.high is None:
        return False
    return any(found.low <= bound <= found.high for bound in limit.bounds)


def _evidence(context: Context, pooled: Pooled, code: str) -> str:
    figure, found = figure_of(context, pooled, code), pooled.estimates[code]
    text = f"For {pooled.label} against {pooled.comparison.reference_name} it is {figure.text}"
    if found.low is None:
        return f"{text}."
    doubt = ", which includes the limit" * _reaches_limit(context, pooled, code)
    return f"{text} (95% interval {interval_words(found)}{doubt})."


def _unsettled(context: Context) -> str:
    near = [
        f"{code} for {pooled.facet_title} = {pooled.label}"
        for code in context.data.limits
        if not any(code in pooled.outside for pooled in context.pooled)
        for pooled in context.pooled
        if code in pooled.estimates and _reaches_limit(context, pooled, code)
    ]
    named = wording.series(near, _MOST_NAMED)
    return f"A breach is not ruled out, as the interval reaches past the limit: {named}." * bool(
        near
    )


def read_trends(context: Context, past: ReportPeriod, wanted: Collection[Key]) -> dict[Key, Trend]:
    data, spans = context.data, {span.position: span for span in past.spans}
    first, facets = past.spans[0].position, data.spec.all_facets
    length = past.spans[-1].position - first + 1
    references = {f: reference_of(parts, data.references) or "" for f, parts in facets.items()}
    points: dict[Key, Floats] = {}
    groups, codes = ({key[part] for key in wanted} for part in (1, 2))
    for position, facet, group, code, *figures in past.points([*groups], [*codes]):
        key, span = (facet, group, code), spans.get(position)
        if key not in wanted or span is None:
            continue
        if not rests_on_few(
            span.sizes, facet, (group, references[facet]), code, context.shown.min_cell
        ):
            if key not in points:
                points[key] = np.full((length, 3), np.nan)
            points[key][position - first] = figures
    immature = np.zeros(length, bool)
    immature[[span.position - first for span in past.spans if not span.mature]] = True
    return {
        key: Trend(
            own[:, 0],
            own[:, 1],
            own[:, 2],
            provisional=immature & needs_outcomes(key[2]),
            alerts=_firing(past, key),
            limits=_limits(context, past, key),
        )
        for key, own in points.items()
    }


def _firing(past: ReportPeriod, key: Key) -> list[tuple[float, float]]:
    first = past.spans[0].position

    def place(end: datetime) -> int:
        return (
            next((s.position for s in past.spans if s.end >= end), past.spans[-1].position) - first
        )

    found, since = [], {}
    for event in past.events:
        if event.key[1:] == key and event.firing:
            since[event.key] = place(event.end)
        elif event.key in since:
            found.append((since.pop(event.key), place(event.end)))
    return [*found, *((start, past.spans[-1].position - first + 1) for start in since.values())]


def _limits(context: Context, past: ReportPeriod, key: Key) -> list[float]:
    """With no fixed limit, the edge of the drift range that the last alert crossed."""
    if limit := context.data.limits.get(key[2]):
        return limit.bounds
    edges = [e.limit for e in past.events if e.key == ("drift", *key) and e.limit is not None]
    return edges[-1:] if not parts_of(key[2]) else []


def frame_for(code: str, trends: Sequence[Trend], ticks: Sequence[tuple[float, str]]) -> ChartFrame:
    """Wide enough for every value and limit, and for all but the widest intervals."""
    parity = split_code(code)[0].parity
    values = np.concatenate([[parity], *(t.value for t in trends), *(t.limits for t in trends)])
    ends = np.concatenate([own for t in trends for own in (t.low, t.high)])
    if np.isfinite(ends).any():
        values = np.append(values, np.quantile(ends[np.isfinite(ends)], [0.03, 0.97]))
    bottom, top = float(np.nanmin(values)), float(np.nanmax(values))
    margin = (top - bottom) * 0.06 or 0.1
    return ChartFrame(bottom - margin, top + margin, ticks, parity)


def date_ticks(past: ReportPeriod) -> list[tuple[float, str]]:
    """Three windows' starts, kept far enough from the ends for their labels to fit."""
    spans, first = past.spans, past.spans[0].position
    length = spans[-1].position - first + 1
    chosen = [spans[at] for at in sorted({int(share * len(spans)) for share in (0.14, 0.5, 0.86)})]
    same_day = len({span.start.date() for span in chosen}) < len(chosen)
    return [
        (
            min(max(span.position - first + 0.5, 0.12 * length), 0.87 * length),
            span.start.strftime("%m-%d %H:%M" if same_day else "%Y-%m-%d"),
        )
        for span in chosen
    ]
