"""An alert's page: what happened, to whom, since when, how sure, why, and who did what."""

from collections.abc import Iterator
from datetime import datetime

from monitor.alerting.data import with_limit
from monitor.analysis.explain.causes import gaps_behind
from monitor.analysis.explain.sentences import segment_words
from monitor.core import wording
from monitor.core.dates import name_moment
from monitor.core.results import Record
from monitor.metrics.catalogue import needs_outcomes
from monitor.outputs.report import events
from monitor.outputs.report.data import Event
from monitor.outputs.report.layout import Context, metric_title
from monitor.outputs.report.pooling import ordered_codes
from monitor.outputs.web import runbook
from monitor.outputs.web.monitor_view import about
from monitor.outputs.web.trends import GroupChart, charts, period_of, releases, shown_groups


def alert_view(context: Context, event: Event, incident: list[Event], root: str) -> Record:
    """`event` raised it, and `incident` has every event of the same alert, oldest first."""
    kind, facet, group, code = event.key
    hidden, ending = events.is_suppressed(context, event), _ending(event, incident)
    chart = None
    if kind != "data" and not hidden and group in shown_groups(context, facet, code):
        (chart,) = charts(context, facet, [group], code)
    why = events.cause(context, event, event.explanation) if event.explanation else None
    told = why.sentences if why else []
    key = event.key._replace(group="" if hidden else group)
    return {
        "id": event.id,
        "key": key,
        "headline": events.headline(context, event),
        "since": event.start,
        "ended": ending and ending.start,
        # Not by a recovery, but by a change of configuration, say.
        "ended_because": ending.message
        if ending and ending.limit is None and kind != "data"
        else "",
        "message": with_limit(code, events.message(context, event), event.limit),
        "rates": "" if ending or kind == "data" else " ".join(events.rates_since(context, event)),
        "figures": chart and _figures(context, event, chart),
        "sureness": _sureness(context, event),
        "cause": plain_cause(context, event),
        "rates_moved": next((own for own in told if own.startswith("The group's")), ""),
        "why": why,
        "chart": chart,
        "metric": chart and metric_title(context.data.spec, code),
        "about": chart and about(context, code),
        "provisional": needs_outcomes(code),
        "linked_metric": code if code in ordered_codes(context.data) else "",
        "releases": list(releases(context)),
        "steps": runbook.steps(context.data.name, key, f"{event.start:%Y-%m-%d}", root),
        "history": sorted(_history(context, incident), key=lambda own: own[0], reverse=True),
    }


def plain_cause(context: Context, event: Event) -> str:
    if event.key.kind == "data":
        return (
            "The data changed, which can hide a disparity or invent one. The steps below say how."
        )
    if not (explanation := event.explanation):
        if not gaps_behind(context.data.spec, event.key.metric):
            return "Not known. biasmon finds causes only for gaps in yes-or-no decisions."
        return (
            "Not known. No earlier window could be compared, so the gap may always have been there."
        )
    told = events.cause(context, event, explanation).sentences
    lead = next((part for part in explanation["parts"] if part["stands_out"]), None)
    if not lead or not events.leading_cause(context, event):
        return next((own for own in told if own.startswith("Nothing stands out")), told[-1])
    where = segment_words(lead["dimension"], lead["segment"])
    if abs(lead["mix"]) > abs(lead["rate"]) and not lead["new"]:
        return f"Different people are applying, most of all under {where}."
    share = (lead["rate"] + lead["mix"] * lead["new"]) / (explanation["change"] or 1)
    how_much = "All" if share > 0.9 else "Most" if share > 0.5 else "The largest part"
    return f"{how_much} of the change is under {where}{', which is new' * lead['new']}."


def _ending(event: Event, incident: list[Event]) -> Event | None:
    return next((own for own in incident[incident.index(event) :] if not own.firing), None)


def _figures(context: Context, event: Event, chart: GroupChart) -> Record | None:
    """None if no window since it fired may be shown, as an earlier value would reassure."""
    since = [wording.period(s.start, s.end) for s in period_of(context).spans if s.end >= event.end]
    if not chart.points or (latest := chart.points[-1]).window not in since:
        return None
    limit = context.data.limits.get(event.key.metric) if event.key.kind == "limit" else None
    if limit:
        bound = f"the limit is {' to '.join(f'{own:g}' for own in limit.bounds)}"
    else:
        bound = "" if event.limit is None else f"its usual range ends at {round(event.limit, 3):g}"
    return {"latest": latest, "older": latest.window != since[-1], "limit": bound}


def _sureness(context: Context, event: Event) -> str:
    if event.key.kind == "data":
        return "The change is far beyond how this log usually swings."
    a_year = context.data.policy.false_alarms_per_year
    often = f"once in {1 / a_year:,.0f} years" if a_year <= 0.5 else f"{a_year:g} times a year"
    return f"Strong evidence. Chance alone would page at most {often}."


def _history(context: Context, incident: list[Event]) -> Iterator[tuple[datetime, str, str]]:
    """When, who did what, and their words."""
    past = period_of(context)
    for event in incident:
        verb = "Fired" if event.firing else "Resolved"
        reason = "" if event.firing or event.limit is not None else event.message
        window = wording.period(event.start, event.end)
        yield event.recorded_at, f"{verb} for {window}", reason
        for at, by, note in events.notes(context, event):
            yield at, f"Acknowledged by {by}", note
    for mute in past.stored.mutes():
        if mute.covers(incident[0].key):
            own, zone = events.mute(context, mute), past.stored.zone
            until = name_moment(mute.until.astimezone(zone))
            yield mute.at.astimezone(zone), f"Muted by {mute.by}, until {until}", own["reason"]
            if mute.lifted_at:
                lifted = mute.lifted_at.astimezone(zone)
                yield lifted, f"Mute lifted by {mute.lifted_by}", own["lifted_reason"]
