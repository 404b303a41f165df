"""The tables that the rules of New York City's Local Law 144 ask for (6 RCNY 5-301)."""

import re
from math import ceil, floor

from monitor.core import wording
from monitor.core.values import words_of
from monitor.metrics.spec import Spec
from monitor.outputs.report.layout import Cell, Context, PageSection, PageTable
from monitor.outputs.report.ranking import Ranking, Scores, score_columns, unknown_decisions
from monitor.outputs.report.sections.groups import rankings

_WORDS = {"sex": ("sex", "gender"), "race": ("race", "ethnicity")}


def local_law(context: Context) -> PageSection:
    facets, missing = _categories(context)
    selection = [
        _table(
            f"{title}: {'selection' if name == 'favorable' else name} rates",
            ranking,
            unknown_decisions(context.shown, facet).n,
        )
        for title, facet in facets.items()
        for name, ranking in rankings(context, facet).items()
    ]
    scoring = {
        scores.exactness(context.data.digits): [
            _table(
                f"{title}: scoring rates of {scores.column}",
                scores.ranking(context, facet),
                sum(scores.by_facet[facet][None].values()),
                scores,
                context.shown.min_cell,
            )
            for title, facet in facets.items()
        ]
        for scores in (score_columns(context) if facets else ())
    }
    if facets and not scoring and not context.data.spec.score:
        fix = context.how_to_add("score: COLUMN", "--score COLUMN")
        missing.append(f"No scoring rates: no score is counted. {fix}")
    if not context.data.has_decisions:
        missing.append("The file has no decisions, so these rates are of its recorded outcomes.")
    content = {"selection": selection, "scoring": scoring, "missing": missing}
    return PageSection("local_law", "Tables for NYC Local Law 144", content)


def _categories(context: Context) -> tuple[dict[str, str], list[str]]:
    """The facet of each table by its title, and what to say of those that there is none for."""
    spec, settings = context.data.spec, context.data.settings
    sex, race = _find(spec, "sex", settings.sex), _find(spec, "race", settings.race)
    both = next((f for f, parts in spec.all_facets.items() if {*parts} == {sex, race}), None)
    missing = []
    for key, facet in (("sex", sex), ("race", race)):
        if facet is None:
            fix = "Audit with --facet on a column of that name."
            if context.data.history:
                fix = f"Add one, or name the facet that holds it with report.{key}."
            missing.append(
                f"No table by {key}: no facet is named {' or '.join(_WORDS[key])}. {fix}"
            )
    if both is None:
        pair = (sex or "sex", race or "race")
        fix = context.how_to_add(
            f"intersections: [[{', '.join(pair)}]]", f"--intersection {','.join(pair)}"
        )
        missing.append(f"No table by sex and race together: they were not counted so. {fix}")
    titles = {"Sex": sex, "Race or ethnicity": race, "Sex and race or ethnicity": both}
    return {
        f"{title}{_aside(title, spec.title(f))}": f for title, f in titles.items() if f
    }, missing


def _aside(title: str, facet: str) -> str:
    plain = set(re.findall(r"\w+", facet.casefold())) <= set(title.casefold().split())
    return "" if plain else f", from {facet}" if facet.endswith(")") else f" ({facet})"


def _find(spec: Spec, key: str, configured: str | None) -> str | None:
    """The facet so named; else the only one with the word in its name, as in applicant_sex."""
    if configured in spec.facets:
        return configured
    words = {name: re.findall(r"[a-z]+", words_of(name)) for name in spec.facets}
    for word in _WORDS[key]:
        exact = [name for name, own in words.items() if own == [word]]
        if len(found := exact or [name for name, own in words.items() if word in own]) == 1:
            return found[0]
    return None


def _table(
    caption: str, ranking: Ranking, unknown: float, scores: Scores | None = None, min_cell: int = 0
) -> PageTable:
    rows = [
        [
            ranking.name(label),
            Cell(wording.count(rate.n)),
            Cell(wording.count(rate.hits)),
            Cell(
                wording.percent(rate.value),
                _range(scores, ranking.facet, label, min_cell),
            ),
            ranking.ratio(label),
        ]
        for label, rate in ranking.rates.items()
    ]
    counted = (
        (f"{scores.side.capitalize()} the median", "Scoring rate")
        if scores
        else ("Selected", "Selection rate")
    )
    notes = [f"In an unknown category, and not in this table: {wording.count(unknown)}."]
    headers = ("Category", "Assessed", *counted, "Impact ratio")
    return PageTable(caption, headers, rows + ranking.other_rows(), [*notes, *ranking.notes()])


def _range(scores: Scores | None, facet: str, label: str, min_cell: int) -> str:
    """Never narrower than a cell that may be shown, as its width is the count in one bin."""
    if scores is None or scores.cut.doubtful is None:
        return ""
    low, high = (
        round(end * 1000, 6) for end in scores.cut.bounds(scores.by_facet[facet][label], min_cell)
    )
    return f"unrounded: {floor(low) / 10}% to {ceil(high) / 10}%"
