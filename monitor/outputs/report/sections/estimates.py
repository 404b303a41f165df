"""An inferred facet under both estimators, and where they disagree about a limit."""

from collections.abc import Iterator
from dataclasses import replace

from monitor.analysis.estimators import ESTIMATORS, under_the_other
from monitor.core import wording
from monitor.core.wording import Finding
from monitor.outputs.report.disclosure import disclose
from monitor.outputs.report.layout import Block, Cell, Context, PageSection, PageTable, limit_words
from monitor.outputs.report.pooling import pool
from monitor.outputs.report.ranking import score_columns
from monitor.outputs.report.sections.metrics import figure_of

_ABOUT = (
    "Weighting people by their probabilities understates a gap. The corrected estimate assumes "
    "that name and place matter only through the group, and tends to overstate it. The truth is "
    "often between the two. The rest of this page uses the {} estimate."
)


def estimates(context: Context) -> PageSection | None:
    data = context.data
    if not data.spec.estimators:
        return None
    flipped = replace(data, spec=under_the_other(data.spec), given={})
    shown = disclose(flipped)
    others = {(own.facet, own.label): own for own in pool(flipped, shown, briefly=True)}
    plain = Context(replace(data, history=None), context.shown)  # an alert is of one estimate only
    rows, findings = [], []
    for own in context.pooled:
        other = others.get((own.facet, own.label))
        if not (other and own.featured and own.facet in data.spec.estimators):
            continue
        both = [own, other] if data.spec.estimators[own.facet] == ESTIMATORS[0] else [other, own]
        for code in dict.fromkeys(("DI", "DPPL", *data.limits)):
            values = [one.estimates[code].value for one in both if code in one.estimates]
            if len(values) < 2 or values == [None, None]:
                continue
            cells = [figure_of(plain, one, code) for one in both]
            rows.append([Cell(own.title), Cell(code), *cells])
            if None not in values and (code in own.outside) != (code in other.outside):
                headline = f"For {own.facet_title} = {own.label}, the two estimates disagree"
                detail = (
                    f"It is {limit_words(data.limits[code])}. The weighted estimate is "
                    f"{cells[0].text}, and the corrected one {cells[1].text}."
                )
                findings.append(
                    Finding("concern", f"{headline} about the limit on {code}.", detail)
                )
    headers = ("Group", "Metric", *map(str.capitalize, ESTIMATORS))
    chosen = wording.series(dict.fromkeys(data.spec.estimators.values()), last="or")
    table = PageTable("Each group against its reference", headers, rows, text_columns=2)
    blocks: list[Block] = [_ABOUT.format(chosen), table, *_scoring_rates(context)]
    return PageSection("estimates", "Both estimates", blocks, findings)


def _scoring_rates(context: Context) -> Iterator[PageTable]:
    """A recorded facet has these among Local Law 144's tables, which bar an inferred one."""
    for scores in score_columns(context):
        for facet, estimator in context.data.spec.estimators.items():
            ranking = scores.ranking(context, facet)
            rows = [
                [ranking.name(label), Cell(wording.percent(rate.value)), ranking.ratio(label)]
                for label, rate in ranking.rates.items()
            ]
            caption = f"{ranking.title}: scoring rates of {scores.column}, {estimator}"
            headers = ("Group", f"{scores.side.capitalize()} the median", "Ratio to highest")
            notes = [scores.exactness(context.data.digits), *ranking.notes()]
            yield PageTable(caption, headers, rows + ranking.other_rows(), notes)
