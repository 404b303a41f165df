"""A monitor's page: each group over time, what can't be judged, and the CSV of the same."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any

from monitor.core import wording
from monitor.core.errors import InputError
from monitor.core.results import Record
from monitor.metrics.catalogue import needs_outcomes, split_code
from monitor.outputs.report import events
from monitor.outputs.report.data import Event
from monitor.outputs.report.layout import Context, limit_words, metric_title
from monitor.outputs.report.pooling import ordered_codes
from monitor.outputs.report.sections.coverage import coverage
from monitor.outputs.report.suppression import is_small, rests_on_few
from monitor.outputs.web.trends import charts, period_of, releases, shown_groups
from monitor.store.history import Selection
from monitor.store.reading import ReadModel

_CHARTS_A_PAGE, _MOST_EVENTS = 12, 50
_FIGURES, _COUNTS = ("value", "low", "high"), ("n_group", "n_reference", "p_value")


def monitor_view(
    context: Context, checks: Sequence[Any], facet: str | None, code: str | None, part: int
) -> Record:
    """`checks` are the present ones, and so none for a view of the past."""
    data, past, spec = context.data, period_of(context), context.data.spec
    last = {event.key: event for event in past.events}
    firing = [event for event in last.values() if event.firing]
    earlier, codes = [own for own in past.events if own not in firing], ordered_codes(data)
    codes = [own for own in codes if spec.facets and not spec.lacks(own)]
    first = next((own.key for own in firing if own.key.metric in codes), None)
    facet = _chosen("facet", facet or (first and first.facet), [*spec.all_facets])
    code = _chosen("metric", code or (first and first.metric), codes)
    loud = {own.key.group for own in firing if own.key.facet == facet}
    groups = (
        sorted(shown_groups(context, facet, code), key=lambda g: g not in loud)
        if facet and code
        else []
    )
    parts = -(-len(groups) // _CHARTS_A_PAGE)
    shown = groups[(min(part, parts) - 1) * _CHARTS_A_PAGE :][:_CHARTS_A_PAGE]
    covered = coverage(context)
    return {
        "period": wording.period(past.spans[0].start, past.spans[-1].end),
        "zone": past.stored.zone.key,
        "facets": {name: spec.title(name) for name in spec.all_facets},
        "metrics": {own: metric_title(spec, own) for own in codes},
        "facet": facet,
        "metric": code,
        "about": code and about(context, code),
        "charts": charts(context, facet, shown, code) if facet and code else [],
        "firing_groups": {
            own.key.group for own in firing if (own.key.facet, own.key.metric) == (facet, code)
        },
        "provisional": bool(code) and needs_outcomes(code or ""),
        "parts": parts,
        "releases": list(releases(context)),
        "firing": [_entry(context, event, firing) for event in firing],
        "events": [_entry(context, event, firing) for event in earlier[::-1][:_MOST_EVENTS]],
        "earlier_events": max(len(earlier) - _MOST_EVENTS, 0),
        "coverage": covered.content,
        "cautions": covered.findings,
        "suppressed": {f: n for f in spec.all_facets if (n := _suppressed(context, f))},
        "min_cell": context.shown.min_cell,
        "too_small": _too_small(context, checks),
    }


def about(context: Context, code: str) -> str:
    metric, drift = split_code(code)[0], context.data.policy.drift
    said = f"{metric.parity} is parity."
    if metric.adverse != "either" and context.data.spec.type_of(code) == "binary":
        said += f" {metric.adverse.capitalize()}er is worse for the group."
    if limit := context.data.limits.get(code):
        said += f" Your limit is {limit_words(limit)}."
    if drift and code in drift.tolerance:
        said += f" It may drift by {drift.tolerance[code]:f}."
    return said


def shown_results(view: ReadModel, context: Context, wanted: Selection) -> Iterator[Record]:
    """The records of `results` for the groups that are charted, without figures on too few."""
    past, spec, min_cell = period_of(context), context.data.spec, context.shown.min_cell
    _chosen("facet", wanted.facet, [*spec.all_facets])
    sizes = {(span.start, span.end): span.sizes for span in reversed(past.spans)}
    thin = {
        (span.start, span.end)
        for span in past.spans
        for facet in spec.all_facets
        if any(is_small(sum(own), min_cell) for own in span.sizes.groups(facet).values())
    }
    wanted = replace(wanted, metrics=wanted.metrics or ordered_codes(context.data))
    shown = cache(partial(shown_groups, context))
    for record in view.results(context.data.name, wanted, past.stored.as_of):
        facet, group, code = record["facet"], record["group"], record["metric"]
        window = record["window_start"], record["window_end"]
        if window not in sizes or facet not in spec.all_facets or group not in shown(facet, code):
            continue
        # A detail may give each stratum's counts, which the report suppresses one by one.
        record["detail"] = None
        if window in thin:  # or one facet's totals less another's would give the small group's
            record |= dict.fromkeys(_COUNTS)
            record |= {part: record[part] and round(record[part], 3) for part in _FIGURES}
        if rests_on_few(sizes[window], facet, (group, record["reference"]), code, min_cell):
            record |= dict.fromkeys((*_FIGURES, *_COUNTS))
            record["reason"] = "suppressed: it rests on too few people"
        yield record


def _chosen(what: str, name: str | None, known: Sequence[str]) -> str | None:
    if name and name not in known:
        has = wording.listed(known, most=40)
        raise InputError(f"This monitor has no {what} {wording.quoted(name)}. It has {has}.")
    return name or next(iter(known), None)


def _entry(context: Context, event: Event, firing: Sequence[Event]) -> Record:
    return {
        "id": event.id,
        "state": "firing" if event in firing else "fired" if event.firing else "resolved",
        "headline": events.headline(context, event),
        "window": wording.period(event.start, event.end),
        "since": event.start,
        "noted_by": wording.series(dict.fromkeys(by for _, by, _ in event.notes)),
    }


def _suppressed(context: Context, facet: str) -> int:
    return sum(context.shown.suppresses(facet, own) for own in context.shown.labels.get(facet, ()))


def _too_small(context: Context, checks: Sequence[Any]) -> dict[str, list[str]]:
    """Checks with nothing to judge, or that miss a breach twice as far from parity as the limit."""
    found, shown = defaultdict(list), cache(partial(shown_groups, context))
    for own in checks:
        if own.kind != "limit" or own.state == "firing":
            continue
        parity, gap = split_code(own.metric)[0].parity, own.detectable_gap
        room = min(abs(b - parity) for b in (own.limit_low, own.limit_high) if b is not None)
        if (own.state == "blind" or (gap or 0) > room) and own.group_name in shown(
            own.facet, own.metric
        ):
            least = "can't be judged" if own.state == "blind" else wording.number(gap)
            found[f"{context.data.spec.title(own.facet)} = {own.group_name}"].append(
                f"{own.metric} {least}"
            )
    return found
