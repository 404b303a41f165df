"""The tables that the rules of New York City's Local Law 144 ask for (6 RCNY 5-301)."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from math import ceil, floor

from monitor.core import wording
from monitor.core.cube import State, decided
from monitor.metrics.impact import by_label
from monitor.metrics.statistics import Rate
from monitor.outputs.report.categories import Categories, Roles, categories, is_hispanic
from monitor.outputs.report.disclosure import disclose
from monitor.outputs.report.layout import Cell, Context, PageSection, PageTable
from monitor.outputs.report.ranking import Ranking, Scores, rank, score_columns
from monitor.outputs.report.sections.groups import commonest

_NAMES = {"sex": "sex or gender", "race": "race or ethnicity"}

_Counts = Mapping[str, Mapping[str | None, float]]  # by facet and label


def local_law(context: Context) -> PageSection:
    if crossed := context.data.crossed:
        data = replace(context.data, spec=crossed[0], cube=crossed[1], mature=crossed[1])
        context = Context(data, disclose(data))
    spec = context.data.spec
    roles = Roles.of(spec, context.data.settings).recorded(spec)
    every, missing = list(categories(context, roles)), list(_missing(context, roles))
    scoring = {
        scores.exactness(context.data.digits): [_scoring(context, own, scores) for own in every]
        for scores in (score_columns(context) if every else ())
    }
    published = context.data.reader == "ll144"
    if every and not scoring and not spec.score and not published:
        fix = context.how_to_add("score: COLUMN", "--score COLUMN")
        missing.append(f"No scoring rates: no score is counted. {fix}")
    content = {
        "selection": [table for own in every for table in _selection(context, own)],
        "scoring": scoring,
        "missing": missing,
        "published": published,
    }
    title = "Results" if published else "Tables for NYC Local Law 144"
    return PageSection("local_law", title, content)


def _missing(context: Context, roles: Roles) -> Iterator[str]:
    data, spec = context.data, context.data.spec
    named = Roles.of(spec, data.settings)
    for name in named.inferred(spec):
        yield f"No table by {name}: it is inferred, and these tables may not use inferred data."
    for key, facet in (("sex", named.sex), ("race", named.race)):
        if facet is None:
            fix = "Audit with --facet on a column of that name."
            if data.history:
                fix = f"Add one, or name the facet that holds it with report.{key}."
            yield f"No table by {key}: no facet is named {_NAMES[key]}. {fix}"
    lacking = Roles(named.sex or "sex", named.race or "race", roles.ethnicity).uncounted(spec)
    if lacking and not named.inferred(spec):
        fix = context.how_to_add(
            f"intersections: [{', '.join(f'''[{', '.join(own)}]''' for own in lacking)}]",
            " ".join(f"--intersection {','.join(own)}" for own in lacking),
        )
        what = "sex, race and ethnicity" if roles.ethnicity else "sex and race"
        yield f"No table by {what} together: they were not counted so. {fix}"
    if roles.ethnicity and not is_hispanic(context.shown, roles.ethnicity):
        yield (
            f"Race and ethnicity are shown apart, as no group of {roles.ethnicity} that can be "
            "shown is named Hispanic or Latino."
        )
    if not data.has_decisions:
        yield "The file has no decisions, so these rates are of its recorded outcomes."


def _selection(context: Context, own: Categories) -> Iterator[PageTable]:
    """Over everyone in a category, whether or not they have a decision."""
    shown, spec = context.shown, context.data.spec
    groups = {facet: shown.cube.groups(facet) for facet in spec.all_facets}
    sizes = {f: {g: sum(groups[f].get(g, ())) for g in shown.parts[f]} for f in groups}
    chosen: dict[str, _Counts] = {}
    if spec.decision.type == "binary":
        chosen["selection"] = {
            facet: {label: decided(counts, State.FAVORABLE) for label, counts in every.items()}
            for facet, every in groups.items()
        }
    elif spec.decision.type == "categories":
        given = {facet: by_label(shown.cube, facet) for facet in groups}
        for label in commonest(given[own.facet]):
            chosen[f"“{label}”"] = {facet: given[facet].get(label, {}) for facet in groups}
    hidden, everyone = shown.withholding(sizes), sum(shown.cube.total)
    undecided = decided(shown.cube.total, State.INVALID)
    note = f"Assessed with no decision, and so counted as not selected: {wording.count(undecided)}."
    for name, hits in chosen.items():
        rates = {
            row: Rate(sum(hits[f].get(g, 0) for f, g in cells), sum(sizes[f][g] for f, g in cells))
            for row, cells in own.members.items()
        }
        ranking = _ranked(context, own, rates, hidden)
        headers, notes = ("Selected", "Selection rate"), [note] * bool(undecided)
        yield _table(context, f"{own.title}: {name} rates", headers, ranking, everyone, {}, notes)


def _scoring(context: Context, own: Categories, scores: Scores) -> PageTable:
    histograms = {
        row: sum((Counter(scores.by_facet[f][g]) for f, g in cells), Counter[float]())
        for row, cells in own.members.items()
    }
    rates = {row: scores.cut.rate(bins) for row, bins in histograms.items()}
    ranking = _ranked(context, own, rates, scores.hidden)
    ranges = {row: _range(scores, histograms[row], context.shown.min_cell) for row in ranking.rates}
    headers = (f"{scores.side.capitalize()} the median", "Scoring rate")
    caption = f"{own.title}: scoring rates of {scores.column}"
    return _table(context, caption, headers, ranking, sum(scores.everyone.values()), ranges, [])


def _ranked(
    context: Context,
    own: Categories,
    rates: Mapping[str, Rate],
    hidden: Mapping[str, Collection[str]],
) -> Ranking:
    covered = [row for row, cells in own.members.items() if any(g in hidden[f] for f, g in cells)]
    return rank(context.shown, own.facet, rates, covered)


def _table(
    context: Context,
    caption: str,
    counted: tuple[str, str],
    ranking: Ranking,
    everyone: float,
    ranges: Mapping[str, str],
    notes: list[str],
) -> PageTable:
    rows = []
    for label, rate in ranking.rates.items():
        ratio = ranking.ratio(label)
        if context.data.reader == "ll144":  # the law sets no threshold
            ratio = Cell(ratio.text, words=ratio.words)
        share = Cell(wording.percent(rate.value), ranges.get(label, ""))
        counts = (Cell(wording.count(n)) for n in (rate.n, rate.hits))
        rows.append([ranking.name(label), *counts, share, ratio])
    unknown = wording.count(max(everyone - ranking.known, 0))
    notes = [f"In an unknown category, and not in this table: {unknown}.", *notes]
    headers = ("Category", "Assessed", *counted, "Impact ratio")
    return PageTable(caption, headers, rows + ranking.other_rows(), [*notes, *ranking.notes()])


def _range(scores: Scores, histogram: Mapping[float, float], min_cell: int) -> str:
    """Never narrower than a cell that may be shown, as its width is the count in one bin."""
    if scores.cut.doubtful is None:
        return ""
    low, high = (round(end * 1000, 6) for end in scores.cut.bounds(histogram, min_cell))
    return f"unrounded: {floor(low) / 10}% to {ceil(high) / 10}%"
