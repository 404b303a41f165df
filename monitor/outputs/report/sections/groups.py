"""The groups over the whole period, each beside the one with the highest rate."""

from collections.abc import Mapping

from monitor.core import wording
from monitor.core.wording import Finding
from monitor.metrics.comparison import Confusion
from monitor.metrics.impact import FOUR_FIFTHS, by_label, highest
from monitor.metrics.statistics import Rate
from monitor.outputs.report.layout import (
    Cell,
    Context,
    PageSection,
    PageTable,
    limit_words,
    rate_interval,
)
from monitor.outputs.report.ranking import (
    Ranking,
    favorable_ranking,
    rank,
    score_columns,
    unknown_decisions,
)
from monitor.outputs.report.suppression import is_small

MOST_LABELS = 12

_VEILED = (
    "It involves a group that is withheld or merged only to protect a smaller one. A report made "
    "with --min-cell 0 shows it."
)


def rankings(context: Context, facet: str) -> dict[str, Ranking]:
    """By the name of what is counted: favorable decisions, or each category. None for a number."""
    shown, kind = context.shown, context.data.spec.decision.type
    if kind != "categories":
        return {"favorable": favorable_ranking(shown, facet)} if kind == "binary" else {}
    given = by_label(shown.cube, facet)
    sizes = {group: own.n for group, own in shown.decisions(facet).items()}
    return {
        f"“{label}”": rank(
            shown,
            facet,
            {g: Rate(given[label][g], n) for g, n in sizes.items()},
            shown.hidden[facet],
        )
        for label in commonest(given)
    }


def commonest(given: Mapping[str, Mapping[str | None, float]]) -> list[str]:
    """The labels that get tables."""
    return sorted(sorted(given, key=lambda own: (-sum(given[own].values()), own))[:MOST_LABELS])


def groups(context: Context) -> PageSection:
    spec, tables, findings, compared = (
        context.data.spec,
        [],
        list[Finding](),
        list[Ranking](),
    )
    kind, veiled = spec.decision.type, []
    scores = score_columns(context)[:1] if kind == "number" else []
    for facet in spec.all_facets:
        found = rankings(context, facet)
        found |= {f"{own.side} the median": own.ranking(context, facet) for own in scores}
        for name, ranking in found.items():
            tables.append(_table(context, ranking, name))
            rate_name = f"rate of {name} {context.noun}s"
            findings += ranking.findings(context, f"share {name}" if scores else rate_name)
            compared += [ranking] * (len(ranking.impacts) > 1)
        if (
            kind == "binary"
            and facet not in spec.estimators
            and _out_of_sight(context, found["favorable"])
        ):
            veiled.append(facet)
    if veiled:
        headline = f"Suppression hides a ratio below four-fifths in {wording.series(veiled)}."
        findings.append(Finding("concern", headline, _VEILED))
    findings += _under_own_limit(context, compared)
    if compared and not findings:
        scope = "Over the whole period, every" if context.data.history else "Every"
        headline = f"{scope} group shown has at least four-fifths of the highest rate."
        findings.append(context.all_clear(headline, _lowest(compared)))
    content = {
        "tables": tables,
        "kind": kind,
        "noun": context.noun,
        "most_labels": MOST_LABELS,
        "cut": [own.exactness(context.data.digits) for own in scores],
    }
    return PageSection("groups", "Groups and the four-fifths rule", content, findings)


def _under_own_limit(context: Context, compared: list[Ranking]) -> list[Finding]:
    """These ratios are AIR, on which the user may have a limit stricter than four-fifths."""
    limit = context.data.limits.get("AIR")
    under = [
        f"{ranking.title} = {label}"
        for ranking in compared
        for label, found in ranking.impacts.items()
        if limit and limit.min and not found.below and found.ratio < float(limit.min)
    ]
    if not limit or not under:
        return []
    headline = (
        f"The ratio to the highest rate (AIR) is outside its limit for {wording.series(under)}."
    )
    return [Finding("concern", headline, f"The limit is {limit_words(limit)}.")]


def _lowest(compared: list[Ranking]) -> str:
    ratio, p_value, facet, label = min(
        (found.ratio, found.p_value, ranking.title, label)
        for ranking in compared
        for label, found in ranking.impacts.items()
        if label != ranking.top
    )
    lowest = f"The lowest ratio is {wording.number(ratio, 0.8)}, for {facet} = {label}."
    return f"{lowest} {wording.chance(p_value)}"


def _table(context: Context, ranking: Ranking, name: str) -> PageTable:
    rows = []
    for label, rate in ranking.rates.items():
        share = wording.percent(rate.n / ranking.known)
        row = [ranking.name(label), *_counts(context, rate, share, inferred=ranking.inferred)]
        row.append(ranking.ratio(label))
        if (found := ranking.impacts.get(label)) and label != ranking.top:
            test = "Fisher exact" if found.z is None else f"z = {found.z:.2f}"
            row.append(Cell(wording.p_value(found.p_value), test))
            row.append(Cell(wording.count(found.to_four_fifths), flagged=found.below))
            row.append(Cell(wording.count(found.to_parity)))
        rows.append(row + [Cell("")] * (8 - len(row)))
    rows += ranking.other_rows()
    unknown = unknown_decisions(context.shown, ranking.facet)
    if unknown.n and name == "favorable" and not is_small(unknown.n, context.shown.min_cell):
        rows.append(
            [
                Cell("Unknown"),
                *_counts(context, unknown.favorable_rate),
                Cell("not compared", words=True),
            ]
        )
    elif unknown.n:
        rows.append(
            [Cell("Unknown"), Cell(wording.count(unknown.n)), Cell("not compared", words=True)]
        )
    counted = "People" if context.data.spec.person else f"{context.noun.capitalize()}s"
    headers = (
        *("Group", counted, name[0].upper() + name[1:], "Rate"),
        *("Ratio to highest", "Test", "Short of four-fifths", "Short of highest"),
    )
    caption = ranking.title if name == "favorable" else f"{ranking.title}: {name}"
    return PageTable(caption, headers, rows, list(ranking.notes()))


def _counts(context: Context, rate: Rate, share: str = "", *, inferred: bool = False) -> list[Cell]:
    return [
        Cell(wording.count(rate.n), share),
        Cell(wording.count(rate.hits)),
        Cell(
            wording.percent(rate.value), "" if inferred else rate_interval(rate, context.data.cube)
        ),
    ]


def _out_of_sight(context: Context, ranking: Ranking) -> bool:
    """Whether a group that is merged or hidden only to cover a small one took a finding along."""
    shown, facet = context.shown, ranking.facet
    rates = {
        group: Confusion.of(counts).favorable_rate
        for group, counts in context.data.cube.groups(facet).items()
        if group not in shown.small[facet]
    }
    top = highest(rates)
    seen = {label for label, found in ranking.impacts.items() if found.below}
    return top is not None and any(
        hits * rates[top].n < FOUR_FIFTHS * rates[top].hits * n
        for group, (hits, n) in rates.items()
        if shown.label(facet, group) not in seen
    )
