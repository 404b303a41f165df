"""The report for an examiner: a short body, with every detail in an appendix."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from monitor.core import wording
from monitor.core.dates import name_moment
from monitor.core.wording import Finding
from monitor.outputs.report import events as told
from monitor.outputs.report.data import Event, ReportPeriod
from monitor.outputs.report.gaps import Gap, as_finding, find_gaps
from monitor.outputs.report.layout import (
    Block,
    Cell,
    Command,
    Context,
    Facts,
    PageSection,
    PageTable,
    SmallPrint,
    clipped,
)
from monitor.outputs.report.pooling import Pooled
from monitor.outputs.report.sections.adjusted import control_tables, gap_blocks
from monitor.outputs.report.sections.coverage import population_tables
from monitor.outputs.report.sections.method import period_flags, report_command, scope

KIND = "Fairness report for an examiner"
# So that the body stays within eight pages. The appendix has whatever is over.
_MOST_GAPS, _MOST_OTHERS, _MOST_ROWS, _MOST_INCIDENTS, _MOST_MUTES = 8, 8, 24, 6, 4
_KEPT_FIRST = ("alert", "concern", "unknown", "context", "clear")
_DECOMPOSED, _LONGEST_NOTE = 4, 200


def body(context: Context) -> list[PageSection]:
    gaps = find_gaps(context)
    sections = [
        PageSection("scope", "Scope", [Facts(dict(scope(context)))]),
        PageSection("population", "Population", population_tables(context)),
        _gaps(context, gaps) if context.data.spec.facets else None,
        _incidents(context, past) if (past := context.data.history) else None,
        PageSection("approach", "Method", list(_method(context))),
        PageSection("reproduce", "How to reproduce each number", list(_reproduce(context))),
    ]
    return list(filter(None, sections))


def other_findings(appendix: Sequence[PageSection]) -> list[tuple[Finding, PageSection]]:
    """Those that are about no one group's gap: every alert, and the first of the rest."""
    found = [(own, section) for section in appendix for own in section.findings if not own.about]
    found.sort(key=lambda pair: _KEPT_FIRST.index(pair[0].level))
    most = max(_MOST_OTHERS, sum(own.level == "alert" for own, _ in found))
    if rest := found[most:]:
        more = Finding("unknown", "Also noted.", " ".join(own.headline for own, _ in rest))
        found[most:] = [(more, rest[0][1])]
    return found


def _gaps(context: Context, gaps: Sequence[Gap]) -> PageSection:
    findings = [as_finding(context, gap) for gap in gaps[:_MOST_GAPS]]
    if rest := gaps[_MOST_GAPS:]:
        named = wording.series((gap.who for gap in rest), 12)
        headline = f"There {'is' if len(rest) == 1 else 'are'} {len(rest):,} more, less serious."
        findings.append(Finding(rest[0].level, headline, f"For {named}."))
    flagged = [gap.pooled for gap in gaps if gap.pooled]
    chosen = _chosen(context, flagged)
    blocks: list[Block] = list(gap_blocks(context, chosen)) if chosen else []
    if left := len(context.pooled) - len(chosen):
        blocks.append(SmallPrint(f"The appendix has {wording.counted(left, 'more group')}."))
    blocks += list(control_tables(context, flagged, _DECOMPOSED))[:2]
    absent = ["No group can be compared with a reference."]
    return PageSection("gaps", "Raw and adjusted gaps", blocks or absent, findings)


def _chosen(context: Context, flagged: Sequence[Pooled]) -> list[Pooled]:
    """The groups with findings, and then the largest of the plain facets, in the page's order."""
    plain = [own for own in context.pooled if own.facet in context.data.spec.facets]
    ranks = {(own.facet, own.label): at for at, own in enumerate(flagged)}
    plain.sort(
        key=lambda own: (ranks.get((own.facet, own.label), len(ranks)), -own.comparison.people[0])
    )
    keys = [*dict.fromkeys((own.facet, own.label) for own in (*flagged[:_MOST_GAPS], *plain))]
    most = _MOST_ROWS * 2 // (2 + bool(context.data.spec.terms))
    facets = list(context.data.spec.all_facets)
    kept = (own for own in context.pooled if (own.facet, own.label) in keys[:most])
    return sorted(kept, key=lambda own: (facets.index(own.facet), -own.comparison.people[0]))


@dataclass
class _Incident:
    """A time when one group, or the data, had at least one alert firing."""

    events: list[Event] = field(default_factory=list)
    firing: set[object] = field(default_factory=set)


def _incidents(context: Context, past: ReportPeriod) -> PageSection:
    every: list[_Incident] = []
    latest: dict[object, _Incident] = {}
    for event in past.events:
        subject = event.key.kind == "data", event.key.facet, event.key.group
        if not ((own := latest.get(subject)) and own.firing):
            if not event.firing:
                continue
            own = latest[subject] = _Incident()
            every.append(own)
        own.events.append(event)
        (own.firing.add if event.firing else own.firing.discard)(event.key)
    every.sort(
        key=lambda own: (not own.firing, own.events[0].key.kind == "data", -own.events[0].id)
    )
    headers = ("Incident", "When", "Cause", "What was done")
    rows = [_incident(context, own) for own in every[:_MOST_INCIDENTS]]
    blocks: list[Block] = ["No alert fired in the period."]
    if rows:
        blocks = [PageTable("Alerts", headers, rows, _first(len(rows), len(every)), text_columns=4)]
    mutes = [told.mute(context, own) for own in past.mutes[::-1][:_MOST_MUTES]]
    rows = [
        [
            Cell(own["what"]),
            Cell(f"{name_moment(own['at'])} to {name_moment(own['lifted_at'] or own['until'])}"),
            Cell(clipped(own["reason"], _LONGEST_NOTE), f"by {own['by']}"),
        ]
        for own in mutes
    ]
    notes = ["A mute stops notifications. Alerts still start and end, and are listed above."]
    notes += _first(len(rows), len(past.mutes))
    table = PageTable("Mutes", ("Muted", "When", "Why"), rows, notes, text_columns=3)
    blocks.append(table if rows else "No notification was muted in the period.")
    return PageSection("incidents", "Incidents, and what was done about them", blocks)


def _first(shown: int, total: int) -> list[str]:
    return [f"These are {shown} of {total:,}. The appendix has the rest."] * (total > shown)


def _incident(context: Context, own: _Incident) -> list[Cell]:
    raised = [event for event in own.events if event.firing]
    kinds = (
        told.what(context, e) if e.key.kind == "data" else f"{e.key.metric} {e.key.kind}"
        for e in raised
    )
    what = wording.series(dict.fromkeys(kinds), 4)
    state = "still firing" if own.firing else f"resolved {name_moment(own.events[-1].end)}"
    causes = (cause for event in raised if (cause := told.leading_cause(context, event)))
    cause = next(causes, told.message(context, raised[0]))
    notes = sorted({note for event in own.events for note in told.notes(context, event)})
    done = Cell("Not acknowledged", flagged=bool(own.firing))
    if notes:
        (at, by, note), earlier = notes[-1], len(notes) - 1
        more = f", after {wording.counted(earlier, 'earlier note')}" * bool(earlier)
        done = Cell(clipped(note, _LONGEST_NOTE), f"{by}, {name_moment(at)}{more}")
    return [
        Cell(told.who(context, raised[0]), what),
        Cell(f"From {name_moment(raised[0].start)}", state, bool(own.firing)),
        Cell(clipped(cause.removeprefix("Leading cause: "), 260)),
        done,
    ]


def _method(context: Context) -> Iterator[Block]:
    data, least = context.data, context.shown.min_cell
    yield (
        "Each group is compared with its facet's reference. Intervals are 95%, and allow for "
        "sampling alone. A gap is called clear when its interval excludes parity. No interval or "
        "p-value allows for the number of groups that were compared."
    )
    if data.spec.controls:
        yield (
            "For each group, a logit of the unfavorable decision on the group and the controls is "
            "fitted to the rows of the group and of its reference. It gives the odds ratio. Its "
            "average marginal effect is the adjusted gap. A price is fitted by least squares, with "
            "robust errors. A row that lacks a control is left out of the fit."
            + " Each window is fitted alone, and the fits are weighted by size."
            * bool(data.history)
        )
    yield (
        "A finding is a group with a value outside a limit, a rate below four-fifths of the "
        "highest, or a clear adverse gap. Clear gaps come before those that could be chance, the "
        "widest first. An intersection is listed under a group that it is part of."
    )
    if data.history:
        yield (
            "A group with an alert comes first of all. An alert fires when evidence of a breach "
            "has built up over windows, so a figure for the whole period can be within its limit "
            "while one fires. A watch is on the latest windows, and pages nobody."
        )
    if least > 1:
        yield (
            f"A figure that rests on fewer than {least} people of a group is suppressed, with any "
            "that would give it by subtraction. A row marked “with suppressed” has such groups."
        )


def _reproduce(context: Context) -> Iterator[Block]:
    data, past = context.data, context.data.history
    if past:
        yield "This makes the same page again, whatever is scanned or configured later:"
        yield Command(report_command(context, past))
        results = ["biasmon", "results", data.name, *period_flags(past), "--format", "json"]
        windows = str(sum(bool(span.sizes.rows) for span in past.spans))
        yield "This prints every figure for the period, or without --trailing, for each window:"
        yield Command(shlex.join([*results, "--trailing", windows]))
        rows = {"Population": "accounts, in any record", "Counts": "n_group and n_reference"}
        rows["Incidents and notes"] = shlex.join(
            ["biasmon", "alerts", data.name, "--format", "json"]
        )
    else:
        if data.command:
            yield "On the file named under Scope, this makes the same page again:"
            yield Command(
                shlex.join([*data.command, "--report", "report.html", "--for", "examiner"])
            )
        yield "With --format json in place of the report's flags, it prints every figure."
        rows = {"Population": "accounts, in any record"}
        rows["Counts and rates"] = "count and selection_rate, with --by-group added"
    rows["Ratio and raw gap"] = "value, low and high of the metrics DI and DPPL"
    rows["Ratio to the highest rate"] = "the metric AIR"
    if data.spec.controls:
        rows["Adjusted gap and odds ratio"] = "the metrics ADJ_DPPL and ADJ_OR"
        rows["Controls' shares, E-value and rows"] = "detail, of the metric ADJ_DPPL"
    for name, term in data.spec.terms.items():
        code = "BPS" if term.unit else "DPPL"
        codes = [f"{code}:{name}", *[f"ADJ_{code}:{name}"] * bool(data.spec.controls)]
        rows[f"Gap in {name}"] = wording.series(codes)
    yield Facts(rows)
    yield SmallPrint("That output suppresses nothing, so a merged row here is several rows there.")
