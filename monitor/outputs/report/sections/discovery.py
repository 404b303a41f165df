"""Groups that discovery found, in a file or in a monitor's windows."""

from collections import Counter
from collections.abc import Iterator, Sequence

from monitor.analysis.discovery.results import RATE_NAMES, DiscoveryResult, Lead, Measure
from monitor.core import wording
from monitor.core.wording import Finding
from monitor.outputs.report.layout import Cell, Context, PageSection, PageTable

_MOST_RULES = 12

Sightings = list[tuple[DiscoveryResult, Lead]]  # of one rule, oldest first


def discovery(context: Context) -> PageSection | None:
    searches, stored = context.data.discoveries, context.data.history is not None
    if searches is None:
        return None
    rules: dict[Measure, dict[tuple[str, bool], Sightings]] = {
        measure: {} for measure in RATE_NAMES
    }
    withheld = 0
    for own in searches:
        for lead in own.discovery.leads:
            if lead.rarest < context.shown.min_cell:
                withheld += 1
            else:
                seen = rules[own.discovery.measure].setdefault((lead.rule, lead.adverse), [])
                seen.append((own, lead))
    tables, findings = [], list[Finding]()
    for measure, by_rule in rules.items():
        ranked = sorted(by_rule.values(), key=lambda seen: (-len(seen), seen[-1][1].p_value))
        ran = sum(s.discovery.measure == measure and not s.discovery.reason for s in searches)
        if ranked:
            tables.append(_table(measure, ranked, ran if stored else None))
            findings.append(_finding(measure, ranked, ran if stored else None))
    notes = list(_notes(searches, stored))
    if withheld:
        headline = f"Suppression withholds {wording.counted(withheld, 'discovered group')}."
        detail = f"Each has, or quotes a value of, under {context.shown.min_cell:,} people."
        findings.append(Finding("unknown", headline, detail))
        notes.append(f"{headline} {detail}")
    findings = findings or [_nothing(searches)]
    content = {"tables": tables, "notes": notes, "stored": stored, "summary": findings[0].headline}
    return PageSection("discovery", "Discovered groups", content, findings)


def _percents(lead: Lead) -> list[str]:
    return [wording.percent(rate.value) for rate in lead.counts]


def _table(measure: Measure, ranked: Sequence[Sightings], windows: int | None) -> PageTable:
    rows = []
    for seen in ranked[:_MOST_RULES]:
        searched, lead = seen[-1]
        rate, rest = _percents(lead)
        side = "worse" if lead.adverse else "better"
        row = [Cell(lead.rule), Cell(wording.count(lead.rows)), Cell(rate, side, lead.adverse)]
        row += [Cell(rest), Cell(wording.p_value(lead.p_value))]
        if windows and searched.period:
            last = f"last {wording.period(*searched.period)}"
            row.append(Cell(f"{len(seen):,} of {windows:,}", last))
        rows.append(row)
    headers = ("Rule", "Rows", "Rate", "The rest", "Held-out test", *["Windows"] * bool(windows))
    notes = [f"The first {_MOST_RULES} of {len(ranked):,} rules."] * (len(ranked) > _MOST_RULES)
    return PageTable(RATE_NAMES[measure].capitalize(), headers, rows, notes)


def _finding(measure: Measure, ranked: Sequence[Sightings], windows: int | None) -> Finding:
    seen = next((own for own in ranked if own[-1][1].adverse), ranked[0])
    lead = seen[-1][1]
    rate, rest = _percents(lead)
    said = [f"Found in {len(seen):,} of {wording.counted(windows, 'window')}."] if windows else []
    if ranked[1:]:
        said.append(f"Discovery found {wording.counted(len(ranked) - 1, 'other rule')}.")
    said.append("This is a lead to review, not proof of bias.")
    if measure == "decision":
        said.append("The rate rightly differs along a model's own inputs.")
    headline = f"Where {lead.rule}, the {RATE_NAMES[measure]} is {rate}, against {rest} elsewhere."
    return Finding("concern", headline, " ".join(said))


def _nothing(searches: Sequence[DiscoveryResult]) -> Finding:
    ran = [own.discovery for own in searches if not own.discovery.reason]
    if not ran:
        why = searches[-1].discovery.reason if searches else "the period has no rows"
        return Finding("unknown", "Discovery could not search.", wording.sentence(why or ""))
    rates = " or ".join(dict.fromkeys(RATE_NAMES[own.measure] for own in ran))
    headline = f"Discovery found no group whose {rates} stands out."
    if all(own.weak for own in ran):
        return Finding("unknown", headline, "With so few rows, a small one could well be missed.")
    return Finding("clear", headline, "It can see only groups that the features describe.")


def _notes(searches: Sequence[DiscoveryResult], stored: bool) -> Iterator[str]:
    if not stored:
        yield from (f"Searched: {', '.join(own.features)}." for own in searches)
        yield from (note for own in searches for note in own.notes)
        return
    notes = Counter(note for own in searches for note in own.notes)
    notes["There was too little to search."] = sum(bool(s.discovery.reason) for s in searches)
    for note, count in (+notes).items():
        yield f"In {count:,} of {wording.counted(len(searches), 'window')}: {note}"
