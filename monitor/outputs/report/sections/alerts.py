"""The alerts of the period, people's notes on them, and the cause of each."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime

from monitor.alerting.checks import RECENT_WINDOWS
from monitor.core import wording
from monitor.core.cube import Cube
from monitor.core.dates import name_moment
from monitor.core.results import Check, Record
from monitor.core.wording import Finding
from monitor.metrics.catalogue import needs_outcomes
from monitor.outputs.report import events as told
from monitor.outputs.report.data import Event, ReportPeriod
from monitor.outputs.report.layout import Context, PageSection, metric_title
from monitor.outputs.report.suppression import rests_on_few

_MOST_EVENTS, _MOST_FINDINGS = 300, 6

_MOST_CAUSES = 12

_UNPROVEN = "Nobody has been paged, as the evidence or the policy doesn't call for it."


def alerts(context: Context) -> PageSection | None:
    if (past := context.data.history) is None:
        return None
    last = {event.key: event for event in past.events}
    active = [event for event in last.values() if event.firing]
    recent = {event.id for event in (*past.events[-_MOST_EVENTS:], *active)}
    listed = [event for event in past.events if event.id in recent or event.notes]
    content = {
        "events": [_entry(context, event, last[event.key] is event) for event in listed],
        "earlier": len(past.events) - len(listed),
        "mutes": [_dated(told.mute(context, own)) for own in past.mutes],
    }
    findings = [*_findings(context, past.events, active), *_watches(context, past, active)]
    if now := [_dated(told.mute(context, own)) for own in past.mutes if own.end > past.as_of]:
        said = (f"{own['what']}, until {own['until']}" for own in now)
        findings.append(
            Finding("concern", "Notifications are muted.", f"For {wording.series(said)}.")
        )
    return PageSection("alerts", "Alert history", content, findings)


def _entry(context: Context, event: Event, is_last: bool) -> dict[str, object]:
    return {
        "id": event.id,
        "window": wording.period(event.start, event.end),
        "recorded": name_moment(event.recorded_at),
        "historical": event.historical,
        "state": ("Firing" if is_last else "Fired") if event.firing else "Resolved",
        "what": told.what(context, event),
        "who": told.who(context, event),
        "message": told.message(context, event),
        "unacknowledged": event.firing and not event.notes,
        "notes": [(name_moment(at), *own) for at, *own in told.notes(context, event)],
    }


def _dated(record: Record) -> Record:
    return {k: name_moment(own) if isinstance(own, datetime) else own for k, own in record.items()}


def _findings(
    context: Context, events: Sequence[Event], active: Sequence[Event]
) -> Iterator[Finding]:
    by_subject: dict[tuple[str, bool], list[Event]] = {}
    for event in sorted(active, key=lambda event: (event.key.kind == "data", event.end)):
        key = told.who(context, event), event.key.kind == "data"
        by_subject.setdefault(key, []).append(event)
    for (who, of_data), own in list(by_subject.items())[:_MOST_FINDINGS]:
        noun = "data alert" if of_data else "alert"
        number = (
            f"{len(own)} {noun}s are" if len(own) > 1 else f"{'A' if of_data else 'An'} {noun} is"
        )
        said = [] if of_data else list(told.rates_since(context, own[0]))
        said += [_statement(context, event) for event in own[:_MOST_FINDINGS]]
        said += [cause for event in own if (cause := told.leading_cause(context, event))][:1]
        noted = sum(bool(event.notes) for event in own)
        said.append(f"Acknowledged: {noted} of {len(own)}." if noted else "Not acknowledged.")
        yield Finding("alert", f"{number} firing for {who}.", " ".join(said), _about(context, own))
    if rest := list(by_subject.items())[_MOST_FINDINGS:]:
        headline = f"Alerts are also firing for {wording.series(who for (who, _), _ in rest)}."
        each = [_about(context, own) for _, own in rest]
        yield Finding("alert", headline, about=each[0] if all(each) else frozenset())
    ids = {event.id for event in active}
    if over := [event for event in events if event.firing and event.id not in ids]:
        named = wording.series(dict.fromkeys(told.who(context, event) for event in over))
        headline = f"{wording.counted(len(over), 'alert')} fired and later resolved."
        yield Finding("concern", headline, f"For {named}.")
    if not context.data.policy.judged(context.data.spec):
        yield Finding("unknown", "No metric has a limit or a drift tolerance, so none can alert.")
    elif not active and not over:
        yield context.all_clear("No alert fired in the period.")


def _about(context: Context, events: Sequence[Event]) -> frozenset[tuple[str, str]]:
    kind, facet, group, _ = events[0].key
    if kind == "data" or told.is_suppressed(context, events[0]):
        return frozenset()
    return context.about(facet, context.shown.label(facet, group))


def _watches(context: Context, past: ReportPeriod, active: Sequence[Event]) -> Iterator[Finding]:
    """Groups that are past a limit in the latest windows, and have no alert to say so."""
    firing = {event.key[1:3] for event in active if event.key.kind != "data"}
    by_subject: dict[str, list[str]] = {}
    about: dict[str, frozenset[tuple[str, str]]] = defaultdict(frozenset)
    for check in past.on_watch:
        _, facet, group, _ = check.key
        if (facet, group) in firing:
            continue
        pair = group, told.reference(context, facet)
        if any(context.shown.suppresses(facet, name) for name in pair):
            by_subject.setdefault(f"a suppressed comparison of {facet}", [])
        else:
            who = f"{context.shown.spec.title(facet)} = {group}"
            about[who] = context.about(facet, context.shown.label(facet, group))
            by_subject.setdefault(who, []).append(_watched(context, past, check, pair))
    for who, said in list(by_subject.items())[:_MOST_FINDINGS]:
        yield Finding("concern", f"On watch: {who}.", " ".join([*said, _UNPROVEN]), about[who])
    if rest := list(by_subject)[_MOST_FINDINGS:]:
        yield Finding("concern", f"Also on watch: {wording.series(rest)}.")


def _watched(context: Context, past: ReportPeriod, check: Check, pair: tuple[str, str]) -> str:
    kind, facet, _, code = check.key
    spans = [s for s in past.spans if s.sizes.rows and (s.mature or not needs_outcomes(code))]
    # The whole period less the latest windows must not give away a small cell either.
    parts = spans[:-RECENT_WINDOWS], spans[-RECENT_WINDOWS:]
    sizes = (sum((span.sizes for span in part), Cube()) for part in parts)
    few = any(rests_on_few(own, facet, pair, code, context.shown.min_cell) for own in sizes)
    bounds = [bound for bound in (check.limit_low, check.limit_high) if bound is not None]
    hidden = few or check.pooled is None or context.shown.merged(facet, pair[0])
    figure = "" if hidden else f"{wording.number(check.pooled or 0, *bounds)}, "
    beyond = "outside the range around its baseline"
    if kind != "drift":
        beyond = f"beyond its limit of {' to '.join(f'{bound:g}' for bound in bounds)}"
    name = metric_title(context.data.spec, code)
    return f"{name} is {figure}{beyond}, over the latest windows (up to {RECENT_WINDOWS})."


def _statement(context: Context, event: Event) -> str:
    since = name_moment(event.start)
    if event.key.kind == "data":
        return f"{told.what(context, event)}, since {since}: {told.message(context, event)}"
    name = metric_title(context.data.spec, event.key.metric)
    if event.key.kind == "drift":
        return f"{name} has drifted from its baseline since {since}."
    limit = "" if event.limit is None else f" of {event.limit:g}"
    return f"{name} has been beyond its limit{limit} since {since}."


def causes(context: Context) -> PageSection | None:
    if (past := context.data.history) is None:
        return None
    found: list[told.ShownCause] = []
    firing: dict[
        object, tuple[object, told.ShownCause]
    ] = {}  # by alert: its cause, and what makes it that
    for event in past.events:
        firing.pop(event.key, None)
        if not (event.firing and event.explanation):
            continue
        lead = next((p for p in event.explanation["parts"] if p["stands_out"]), None)
        kind = (event.key.facet, event.key.group, lead and (lead["dimension"], lead["segment"]))
        if (cause := dict(firing.values()).get(kind)) is None:
            found.append(cause := told.cause(context, event, event.explanation))
        firing[event.key] = kind, cause
        when = wording.period(event.start, event.end)
        cause.alerts.append(f"{event.key.metric} {event.key.kind} ({when})")
    content = {
        "causes": found[::-1][:_MOST_CAUSES],
        "earlier": max(len(found) - _MOST_CAUSES, 0),
        "fired": any(event.firing and event.key.kind != "data" for event in past.events),
    }
    return PageSection("causes", "Causes", content)
