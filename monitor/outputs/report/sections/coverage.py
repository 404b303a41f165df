"""What the figures cover, and what they leave out."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from monitor.analysis.population import population
from monitor.core import wording
from monitor.core.cube import CONFLICT, NOT_KNOWN, OUTCOME, UNGROUPED, State, decided, slot
from monitor.core.wording import Finding
from monitor.metrics.accounts import by_condition
from monitor.metrics.inferred import describe_inference, provenance
from monitor.outputs.report.data import ReportPeriod, Span
from monitor.outputs.report.layout import Cell, Context, PageSection, PageTable
from monitor.outputs.report.ranking import unknown_decisions

_NOTABLE = 0.05  # the share of rows unknown or unusable that makes a finding


def coverage(context: Context) -> PageSection:
    data, shown = context.data, context.shown
    valid = sum(data.cube.total) - decided(data.cube.total, State.INVALID)
    rows, findings = (
        [],
        [Finding("unknown", "The file may be misread.", w) for w in data.warnings],
    )
    thin = []
    for facet in data.spec.all_facets:
        unknown = unknown_decisions(shown, facet).n
        share = wording.percent(unknown / valid) if valid else ""
        notes = [data.cube.notes[kind, facet] for kind in (CONFLICT, UNGROUPED, NOT_KNOWN)]
        plain = facet in data.spec.facets
        reasons = [Cell(wording.count(n) if plain else "") for n in notes]
        rows.append([Cell(data.spec.title(facet)), Cell(wording.count(unknown), share), *reasons])
        if plain and facet in data.spec.estimators:
            own = [p.comparison.inferred for p in context.pooled if p.facet == facet]
            cut_off = {"cut_off": any(one and "cut_off" in one.detail for one in own)}
            how = describe_inference(provenance(data.spec, data.cube, facet) | cut_off)
            detail = (
                f"Its counts are expected numbers of people, and only gaps have intervals. {how}"
            )
            findings.append(Finding("unknown", f"{facet} is inferred, not recorded.", detail))
        if plain and unknown > _NOTABLE * valid:
            thin.append(f"{facet} for {share}")
    if thin:
        counted = "people" if data.spec.person else f"{context.noun}s"
        headline = f"Some groups are unknown: {wording.series(thin)} of {counted}."
        detail = "These are in no comparison, and may differ from the rest."
        findings.append(Finding("unknown", headline, detail))
    headers = (
        "Facet",
        "Unknown group",
        "Conflicting values",
        "In no declared group",
        "Marked as not known",
    )
    units = ["The first column counts people, and the others count rows."]
    table = PageTable("Unknown groups", headers, rows, units if data.spec.person else [])
    content = {"facts": dict(_facts(context)), "table": table}
    return PageSection(
        "coverage", "Coverage and unknowns", content, [*findings, *_findings(context)]
    )


def population_tables(context: Context) -> list[PageTable]:
    data = context.data
    counted = population(data.spec, data.cube, data.exclusions)
    return [
        PageTable(
            caption,
            headers,
            [[Cell(name), *(Cell(wording.count(n)) for n in counts)] for name, counts in rows],
        )
        for caption, (headers, rows) in zip(
            ("From rows read to the population", "Of the population"), counted, strict=True
        )
        if rows
    ]


def _windows(spans: Sequence[Span]) -> str:
    """Their number, and each unbroken run of them."""
    runs = [
        [span for _, span in run]
        for _, run in groupby(enumerate(spans), lambda pair: pair[1].position - pair[0])
    ]
    periods = wording.series((wording.period(run[0].start, run[-1].end) for run in runs), 12)
    return f"{wording.count(len(spans))}: {periods}" if spans else "None"


def _share(part: float, whole: float) -> str:
    share = f" ({wording.percent(part / whole)})" if whole else ""
    return f"{wording.count(part)} of {wording.count(whole)}{share}"


def _people(context: Context) -> str:
    cube, each = context.data.cube, ", summed over the windows" * bool(context.data.history)
    return f"{wording.count(cube.people)} in {wording.counted(cube.rows, 'row')}{each}"


def _facts(context: Context) -> Iterator[tuple[str, str]]:
    data, past = context.data, context.data.history
    if past:
        yield "Windows pooled", _windows(past.spans)
        yield "Empty windows", _windows([span for span in past.spans if not span.sizes.rows])
        yield "Revised windows", wording.count(sum(span.revised for span in past.spans))
        if past.left_out:
            yield "Windows left out", _windows(past.left_out)
    if left_out := data.cube.left_out:
        yield "Rows read", wording.count(data.cube.rows_read)
        yield "Outside the population", by_condition(left_out)
    if data.spec.person:
        yield "People", _people(context)
    yield f"Invalid {context.noun}s", _share(data.cube.invalid_decisions, data.cube.rows)
    if not (data.spec.outcome and data.has_decisions):
        return
    if past:
        yield "Windows with outcomes due", _windows([span for span in past.spans if span.mature])
        yield "Windows with outcomes not yet due", _windows([s for s in past.spans if not s.mature])
    due, kinds = data.mature, (State.FAVORABLE, State.UNFAVORABLE)
    yield "Outcomes known, of those due", _share(due.known_outcomes, due.rows)
    for kind in kinds if data.spec.decision.type == "binary" else ():
        if (total := decided(due.logged, kind)) and due.people >= context.shown.min_cell:
            known = sum(due.logged[slot(kind, outcome)] for outcome in kinds)
            yield f"After {kind.name.lower()} decisions", wording.percent(known / total)
    if conflicts := data.cube.notes[CONFLICT, OUTCOME]:
        yield "Conflicting outcomes", wording.count(conflicts)


def _findings(context: Context) -> Iterator[Finding]:
    data, shown = context.data, context.shown
    if not data.cube.rows:
        yield Finding("unknown", "The period has no decisions.")
    elif data.spec.person:
        yield Finding(
            "unknown",
            f"People are counted, not rows: {_people(context)}.",
            f"Each value of {data.spec.person} counts once{' a window' * bool(data.history)}, with "
            f"its mean {context.noun}, in every group's figures. A row with none counts alone.",
        )
    if (invalid := data.cube.invalid_decisions) > _NOTABLE * data.cube.rows:
        headline = f"{_share(invalid, data.cube.rows)} {context.noun}s are invalid."
        yield Finding("unknown", headline, "They are blank or unrecognised, and are in no rate.")
    if small := [facet for facet, groups in shown.small.items() if groups]:
        yield Finding(
            "unknown",
            f"Groups of under {shown.min_cell:,} are suppressed in {wording.series(small)}.",
            "Nothing here speaks for them on their own. So that subtraction can't find them, "
            "they are merged into one row, or other cells are withheld with them.",
        )
    if data.history:
        yield from _of_windows(context, data.history)


def _of_windows(context: Context, past: ReportPeriod) -> Iterator[Finding]:
    for sentence in past.pruned:
        yield Finding("unknown", sentence, "This report is incomplete: it pools only what is left.")
    if past.left_out:
        yield Finding(
            "unknown",
            f"{wording.counted(len(past.left_out), 'window')} of the period could not be used.",
            "They were counted under an earlier configuration, and such counts are never pooled "
            f"with the present ones. Left out: {_windows(past.left_out).partition(': ')[2]}.",
        )
    (start, end), first, last = past.asked, past.spans[0].start, past.spans[-1].end
    if (start and start != first) or (end and end != last):
        yield Finding(
            "unknown",
            "The period covered is not quite the one that was asked for.",
            f"Only whole, stored windows are pooled. They cover {wording.period(first, last)}.",
        )
    waiting = [span for span in past.spans if not span.mature]
    if waiting and context.data.spec.outcome:
        share = f"{len(waiting):,} of {wording.counted(len(past.spans), 'window')}"
        period = wording.period(waiting[0].start, waiting[-1].end)
        headline = f"Outcomes are not yet due for {share}."
        yield Finding("unknown", headline, f"Pooled error rates say nothing of {period}.")
