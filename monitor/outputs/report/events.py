"""What a page may say of an alert: its words, with nothing that rests on too few people."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from monitor.analysis.explain.sentences import segment_words
from monitor.core import wording
from monitor.core.cube import NO_ROWS, Cube
from monitor.core.dates import name_moment
from monitor.core.results import Record
from monitor.metrics.comparison import Confusion
from monitor.metrics.references import reference_of
from monitor.metrics.statistics import Rate
from monitor.outputs.report.data import Event
from monitor.outputs.report.layout import Cell, Context, PageTable, metric_title
from monitor.outputs.report.ranking import SUPPRESSED
from monitor.outputs.report.suppression import is_small, rests_on_few, withheld
from monitor.store.mutes import Mute
from monitor.store.upkeep import WITHOUT_FIGURES

_MOST_PARTS = 6
_Part = Mapping[str, Any]

_OF_GROUPS = {
    "NEW_GROUP": ("is new", "is no longer new"),
    "VANISHED_GROUP": ("has vanished", "is back"),
}


def who(context: Context, event: Event) -> str:
    facet, group = event.key.facet, event.key.group
    if is_suppressed(context, event):
        return f"a suppressed comparison of {facet}"
    facet = context.shown.spec.title(facet)
    return f"{facet} = {group}" if group else facet or "the data"


def what(context: Context, event: Event) -> str:
    if event.key.kind == "data":
        return event.key.metric.replace("_", " ").capitalize()
    return f"{metric_title(context.data.spec, event.key.metric)}, {event.key.kind}"


def headline(context: Context, event: Event) -> str:
    """What happened, and to whom."""
    (kind, facet, _, code), whom = event.key, who(context, event)
    if kind == "data":
        return f"Data check: {what(context, event).lower()}" + f", for {whom}" * bool(facet)
    did = "crossed its limit" if kind == "limit" else "drifted"
    did = did if event.firing else "recovered"
    return f"{metric_title(context.data.spec, code)} {did} for {whom}"


def message(context: Context, event: Event) -> str:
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
        "Figures suppressed." if exposes or few or is_suppressed(context, event) else event.message
    )


def rates_since(context: Context, event: Event) -> Iterator[str]:
    if found := since(context, event):
        rates = (f"{wording.percent(rate.value)} for {group}" for group, rate in found[1].items())
        yield f"Since {name_moment(found[0])}, the favorable rate is {', against '.join(rates)}."


def since(context: Context, event: Event) -> tuple[datetime, dict[str, Rate]] | None:
    """The two groups' favorable rates from the event's window on, if they may be shown."""
    shown, past, facet = context.shown, context.data.history, event.key.facet
    if past is None or shown.spec.decision.type != "binary" or is_suppressed(context, event):
        return None
    if shown.spec.estimators.get(facet) == "corrected":
        return None
    spans = [span for span in past.spans if span.end >= event.end]
    recent, rates = sum((span.sizes for span in spans), Cube()), {}
    for group in (event.key.group, _other(context, event)):
        own, whole = (
            Confusion.of(cube.groups(facet).get(group, NO_ROWS))
            for cube in (recent, context.data.cube)
        )
        few = any(is_small(n, shown.min_cell) for n in (own.n, whole.n - own.n))
        if few or not own.n or shown.merged(facet, group):
            return None
        rates[group] = own.favorable_rate
    return spans[0].start, rates


def notes(context: Context, event: Event) -> list[tuple[datetime, str, str]]:
    """Someone may have written a small group's figures in one."""
    hidden = is_suppressed(context, event)
    return [(at, by, "(note suppressed)" if hidden else note) for at, by, note in event.notes]


def mute(context: Context, own: Mute) -> Record:
    """Its record, with `what` it covers in words."""
    assert context.data.history is not None
    record, group = own.record(context.data.history.stored.zone), own.group
    facets = [own.facet] if own.facet else context.data.spec.all_facets
    if group and any(context.shown.suppresses(facet, group) for facet in facets):
        group = "a small group"
        record |= {"group": group, "reason": "(reason suppressed)", "lifted_reason": ""}
    return record | {"what": wording.scope_words(own.facet, group, own.metric)}


@dataclass(frozen=True)
class ShownCause:
    who: str
    sentences: list[str]
    table: PageTable | None
    alerts: list[str] = field(default_factory=list)


def leading_cause(context: Context, event: Event) -> str | None:
    told = event.explanation and cause(context, event, event.explanation).sentences
    leading = _beside_an_alert(event.leading_cause or "")
    return leading if told and leading in told else None


def _beside_an_alert(sentence: str) -> str:
    """There, "Nothing stands out" would read as an all-clear. It is only of the cause."""
    return sentence.replace("Nothing stands out", "No single cause was found", 1)


def cause(context: Context, event: Event, explanation: Mapping[str, Any]) -> ShownCause:
    min_cell, whom = context.shown.min_cell, who(context, event)
    sizes = [
        explanation[side][n] for side in ("before", "after") for n in ("n_group", "n_reference")
    ]
    if is_suppressed(context, event) or any(is_small(n, min_cell) for n in sizes):
        return ShownCause(
            whom, ["The explanation is suppressed: it rests on too few people."], None
        )
    parts = explanation["parts"]
    # A dimension's parts add up to the change, so one alone can't be hidden.
    rows = {index: _size(part, min_cell) for index, part in enumerate(parts)}
    hidden = withheld(rows, {i: [parts[i]["dimension"]] for i in rows}, min_cell)
    names = [segment_words(parts[index]["dimension"], parts[index]["segment"]) for index in hidden]
    sentences = [
        _beside_an_alert(s)
        for s in explanation["sentences"]
        if not any(name in s for name in names)
    ]
    if len(sentences) < len(explanation["sentences"]):
        sentences.append("A cause is suppressed: it would give away figures of too few people.")
    headers = ("Segment", "Who applied (mix)", "How they were treated (rate)")
    table = PageTable(
        f"Parts of the {wording.signed(explanation['change'])} change in {explanation['metric']}",
        headers,
        [_row(part, index in hidden) for index, part in enumerate(parts[:_MOST_PARTS])],
        [f"The {_MOST_PARTS} most telling of {len(parts):,}."] * (len(parts) > _MOST_PARTS),
    )
    return ShownCause(whom, sentences, table if parts else None)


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


def is_suppressed(context: Context, event: Event) -> bool:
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


def reference(context: Context, facet: str) -> str:
    parts = context.data.spec.all_facets.get(facet, (facet,))
    return reference_of(parts, context.data.references) or ""


def _other(context: Context, event: Event) -> str:
    """The group that the event holds its own to: for AIR, the highest in that window."""
    groups = event.sizes.groups(event.key.facet) if event.key.metric == "AIR" else ()
    named = (group for group in groups if f" against {group} is " in event.message)
    return next(named, reference(context, event.key.facet))
