"""The alerts of the period, people's notes on them, and the cause of each."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from monitor.alerting.checks import RECENT_WINDOWS
from monitor.analysis.explain.sentences import segment_words
from monitor.core import wording
from monitor.core.cube import NO_ROWS, Cube
from monitor.core.dates import name_moment
from monitor.core.results import Check
from monitor.core.wording import Finding
from monitor.metrics.catalogue import needs_outcomes
from monitor.metrics.comparison import Confusion
from monitor.metrics.references import reference_of
from monitor.outputs.report.data import Event, ReportPeriod
from monitor.outputs.report.layout import Cell, Context, PageSection, PageTable, metric_title
from monitor.outputs.report.ranking import SUPPRESSED
from monitor.outputs.report.suppression import is_small, rests_on_few, withheld
from monitor.store.mutes import Mute
from monitor.store.upkeep import WITHOUT_FIGURES

_MOST_EVENTS, _MOST_FINDINGS = 300, 6

_MOST_CAUSES, _MOST_PARTS = 12, 6

_UNPROVEN = "Nobody has been paged, as the evidence or the policy doesn't call for it."

_Part = Mapping[str, Any]

_OF_GROUPS = {
    "NEW_GROUP": ("is new", "is no longer new"),
    "VANISHED_GROUP": ("has vanished", "is back"),
}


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
        "mutes": [_mute(context, past, own) for own in past.mutes],
    }
    findings = [*_findings(context, past.events, active), *_watches(context, past, active)]
    if now := [_mute(context, past, own) for own in past.mutes if own.end > past.as_of]:
        said = (f"{own['what']}, until {own['until']}" for own in now)
        findings.append(
            Finding("concern", "Notifications are muted.", f"For {wording.series(said)}.")
        )
    return PageSection("alerts", "Alert history", content, findings)


def _entry(context: Context, event: Event, is_last: bool) -> dict[str, object]:
    suppressed = _is_suppressed(context, event)
    return {
        "id": event.id,
        "window": wording.period(event.start, event.end),
        "recorded": name_moment(event.recorded_at),
        "historical": event.historical,
        "state": ("Firing" if is_last else "Fired") if event.firing else "Resolved",
        "what": _what(context, event),
        "who": _who(context, event),
        "message": _message(context, event),
        "unacknowledged": event.firing and not event.notes,
        # Someone may have written a small group's figures in one.
        "notes": [
            (name_moment(at), by, "(note suppressed)" if suppressed else note)
            for at, by, note in event.notes
        ],
    }


def _mute(context: Context, past: ReportPeriod, mute: Mute) -> dict[str, Any]:
    facets = [mute.facet] if mute.facet else context.data.spec.all_facets
    small = mute.group and any(context.shown.suppresses(facet, mute.group) for facet in facets)
    return {
        name: name_moment(value) if isinstance(value, datetime) else value
        for name, value in mute.record(past.stored.zone).items()
    } | {
        "what": wording.scope_words(
            mute.facet, "a small group" if small else mute.group, mute.metric
        ),
        **({"reason": "(reason suppressed)", "lifted_reason": ""} if small else {}),
    }


def _findings(
    context: Context, events: Sequence[Event], active: Sequence[Event]
) -> Iterator[Finding]:
    by_subject: dict[tuple[str, bool], list[Event]] = {}
    for event in sorted(active, key=lambda event: (event.key.kind == "data", event.end)):
        key = _who(context, event), event.key.kind == "data"
        by_subject.setdefault(key, []).append(event)
    for (who, of_data), own in list(by_subject.items())[:_MOST_FINDINGS]:
        noun = "data alert" if of_data else "alert"
        number = (
            f"{len(own)} {noun}s are" if len(own) > 1 else f"{'A' if of_data else 'An'} {noun} is"
        )
        said = [] if of_data else list(_rates_since(context, own[0]))
        said += [_statement(context, event) for event in own[:_MOST_FINDINGS]]
        said += [cause for event in own if (cause := leading_cause(context, event))][:1]
        noted = sum(bool(event.notes) for event in own)
        said.append(f"Acknowledged: {noted} of {len(own)}." if noted else "Not acknowledged.")
        yield Finding("alert", f"{number} firing for {who}.", " ".join(said))
    if rest := [who for who, _ in list(by_subject)[_MOST_FINDINGS:]]:
        yield Finding("alert", f"Alerts are also firing for {wording.series(rest)}.")
    ids = {event.id for event in active}
    if over := [event for event in events if event.firing and event.id not in ids]:
        named = wording.series(dict.fromkeys(_who(context, event) for event in over))
        headline = f"{wording.counted(len(over), 'alert')} fired and later resolved."
        yield Finding("concern", headline, f"For {named}.")
    if not context.data.policy.judged(context.data.spec):
        yield Finding("unknown", "No metric has a limit or a drift tolerance, so none can alert.")
    elif not active and not over:
        yield context.all_clear("No alert fired in the period.")


def _watches(context: Context, past: ReportPeriod, active: Sequence[Event]) -> Iterator[Finding]:
    """Groups that are past a limit in the latest windows, and have no alert to say so."""
    firing = {event.key[1:3] for event in active if event.key.kind != "data"}
    by_subject: dict[str, list[str]] = {}
    for check in past.on_watch:
        _, facet, group, _ = check.key
        if (facet, group) in firing:
            continue
        pair = group, _reference(context, facet)
        if any(context.shown.suppresses(facet, name) for name in pair):
            by_subject.setdefault(f"a suppressed comparison of {facet}", [])
        else:
            who = f"{context.shown.spec.title(facet)} = {group}"
            by_subject.setdefault(who, []).append(_watched(context, past, check, pair))
    for who, said in list(by_subject.items())[:_MOST_FINDINGS]:
        yield Finding("concern", f"On watch: {who}.", " ".join([*said, _UNPROVEN]))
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
        return f"{_what(context, event)}, since {since}: {_message(context, event)}"
    name = metric_title(context.data.spec, event.key.metric)
    if event.key.kind == "drift":
        return f"{name} has drifted from its baseline since {since}."
    limit = "" if event.limit is None else f" of {event.limit:g}"
    return f"{name} has been beyond its limit{limit} since {since}."


@dataclass(frozen=True)
class ShownCause:
    who: str
    sentences: list[str]
    table: PageTable | None
    alerts: list[str] = field(default_factory=list)


def causes(context: Context) -> PageSection | None:
    if (past := context.data.history) is None:
        return None
    found: list[ShownCause] = []
    firing: dict[
        object, tuple[object, ShownCause]
    ] = {}  # by alert: its cause, and what makes it that
    for event in past.events:
        firing.pop(event.key, None)
        if not (event.firing and event.explanation):
            continue
        lead = next((p for p in event.explanation["parts"] if p["stands_out"]), None)
        kind = (event.key.facet, event.key.group, lead and (lead["dimension"], lead["segment"]))
        if (cause := dict(firing.values()).get(kind)) is None:
            found.append(cause := _cause(context, event, event.explanation))
        firing[event.key] = kind, cause
        when = wording.period(event.start, event.end)
        cause.alerts.append(f"{event.key.metric} {event.key.kind} ({when})")
    content = {
        "causes": found[::-1][:_MOST_CAUSES],
        "earlier": max(len(found) - _MOST_CAUSES, 0),
        "fired": any(event.firing and event.key.kind != "data" for event in past.events),
    }
    return PageSection("causes", "Causes", content)


def leading_cause(context: Context, event: Event) -> str | None:
    told = event.explanation and _cause(context, event, event.explanation).sentences
    return event.leading_cause if told and event.leading_cause in told else None


def _cause(context: Context, event: Event, explanation: Mapping[str, Any]) -> ShownCause:
    min_cell, who = context.shown.min_cell, _who(context, event)
    sizes = [
        explanation[side][n] for side in ("before", "after") for n in ("n_group", "n_reference")
    ]
    if _is_suppressed(context, event) or any(is_small(n, min_cell) for n in sizes):
        return ShownCause(who, ["The explanation is suppressed: it rests on too few people."], None)
    parts = explanation["parts"]
    # A dimension's parts add up to the change, so one alone can't be hidden.
    rows = {index: _size(part, min_cell) for index, part in enumerate(parts)}
    hidden = withheld(rows, {i: [parts[i]["dimension"]] for i in rows}, min_cell)
    names = [segment_words(parts[index]["dimension"], parts[index]["segment"]) for index in hidden]
    sentences = [s for s in explanation["sentences"] if not any(name in s for name in names)]
    if len(sentences) < len(explanation["sentences"]):
        sentences.append("A cause is suppressed: it would give away figures of too few people.")
    headers = ("Segment", "Who applied (mix)", "How they were treated (rate)")
    table = PageTable(
        f"Parts of the {wording.signed(explanation['change'])} change in {explanation['metric']}",
        headers,
        [_row(part, index in hidden) for index, part in enumerate(parts[:_MOST_PARTS])],
        [f"The {_MOST_PARTS} most telling of {len(parts):,}."] * (len(parts) > _MOST_PARTS),
    )
    return ShownCause(who, sentences, table if parts else None)


def _size(part: _Part, min_cell: int) -> int:
    """A segment that one group lacks throughout may hold any number of the other, so 1."""
    sizes = [n for n in (part["n_before"], part["n_after"]) if n]
    return min(sizes, default=1 if part["mix"] or part["rate"] else min_cell)


def _row(part: _Part, hidden: bool) -> list[Cell]:
    name = f"{part['dimension']}: {'unknown' if part['segment'] is None else part['segment']}"
    if hidden:
        return [Cell(name), SUPPRESSED]
    marks = ["stands out"] * part["stands_out"] + ["new"] * bool(part.get("new"))
    amounts = [Cell(wording.signed(part[key])) for key in ("mix", "rate")]
    return [Cell(name, ", ".join(marks), part["stands_out"]), *amounts]


def _is_suppressed(context: Context, event: Event) -> bool:
    """Whether the alert's group, or its reference, is too small over the period to be named."""
    facet, group = event.key.facet, event.key.group
    named = [group] if event.key.kind == "data" else [group, _other(context, event)]
    shown = context.shown
    # A group that the period lacks, as after a change of configuration, is judged by its window.
    absent = group not in shown.labels.get(facet, ())
    size = sum(event.sizes.groups(facet).get(group, ())) if event.sizes.margins else 1  # if pruned
    if absent and is_small(size, shown.min_cell):
        return True
    return any(shown.suppresses(facet, name) for name in named)


def _reference(context: Context, facet: str) -> str:
    parts = context.data.spec.all_facets.get(facet, (facet,))
    return reference_of(parts, context.data.references) or ""


def _other(context: Context, event: Event) -> str:
    """The group that the event holds its own to: for AIR, the highest in that window."""
    groups = event.sizes.groups(event.key.facet) if event.key.metric == "AIR" else ()
    named = (group for group in groups if f" against {group} is " in event.message)
    return next(named, _reference(context, event.key.facet))


def _who(context: Context, event: Event) -> str:
    facet, group = event.key.facet, event.key.group
    if _is_suppressed(context, event):
        return f"a suppressed comparison of {facet}"
    facet = context.shown.spec.title(facet)
    return f"{facet} = {group}" if group else facet or "the data"


def _what(context: Context, event: Event) -> str:
    if event.key.kind == "data":
        return event.key.metric.replace("_", " ").capitalize()
    return f"{metric_title(context.data.spec, event.key.metric)}, {event.key.kind}"


def _rates_since(context: Context, event: Event) -> Iterator[str]:
    """The two groups' favorable rates from the event's window on, if they may be shown."""
    shown, past, facet = context.shown, context.data.history, event.key.facet
    if past is None or shown.spec.decision.type != "binary" or _is_suppressed(context, event):
        return
    if shown.spec.estimators.get(facet) == "corrected":
        return
    spans = [span for span in past.spans if span.end >= event.end]
    since, rates = sum((span.sizes for span in spans), Cube()), []
    for group in (event.key.group, _other(context, event)):
        own, whole = (
            Confusion.of(cube.groups(facet).get(group, NO_ROWS))
            for cube in (since, context.data.cube)
        )
        few = any(is_small(n, shown.min_cell) for n in (own.n, whole.n - own.n))
        if few or not own.n or shown.merged(facet, group):
            return
        rates.append(f"{wording.percent(own.favorable / own.n)} for {group}")
    first = name_moment(spans[0].start)
    yield f"Since {first}, the favorable rate is {', against '.join(rates)}."


def _message(context: Context, event: Event) -> str:
    """The stored message, unless it gives a figure of a small cell."""
    kind, facet, group, code = event.key
    shown, past = context.shown, context.data.history
    if kind == "data" and code in _OF_GROUPS:
        return wording.sentence(f"this group {_OF_GROUPS[code][not event.firing]}")
    if kind == "data" or event.limit is None or event.message == WITHOUT_FIGURES:
        return event.message
    pair = (group, _other(context, event))
    if f" against {pair[1]} is " not in event.message:
        return "Figures withheld: they are against an earlier reference."
    # A merged group's one window, taken from its row, would leave the suppressed groups.
    alone = past and sum(bool(span.sizes.rows) for span in past.spans) == 1
    exposes = alone and any(shown.merged(facet, name) for name in pair)
    few = rests_on_few(event.sizes, facet, pair, code, shown.min_cell)
    return (
        "Figures suppressed." if exposes or few or _is_suppressed(context, event) else event.message
    )
