"""Each group's gap in favorable rates within each stratum."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from monitor.core import wording
from monitor.core.wording import Finding
from monitor.metrics.comparison import Confusion
from monitor.metrics.statistics import Rate, difference, difference_interval, equal_rates_p_value
from monitor.outputs.report.layout import Cell, Context, PageSection, PageTable, interval_words
from monitor.outputs.report.pooling import Pooled
from monitor.outputs.report.ranking import SUPPRESSED
from monitor.outputs.report.suppression import withheld

_TITLE, _MOST_STRATA = "Disparity by stratum", 12
_UNKNOWN, _OTHERS = "Unknown", "All other strata"

Cells = dict[tuple[str, str], Rate]  # by label and stratum


def strata(context: Context) -> PageSection:
    spec, shown = context.data.spec, context.shown
    column, tables, findings = spec.strata, [], list[Finding]()
    absent = "No group can be compared with a reference."
    if not column:
        absent = f"There are no strata. {context.how_to_add('strata: COLUMN', '--strata COLUMN')}"
    elif spec.decision.type != "binary":
        absent = "Rates by stratum are for favorable and unfavorable decisions only."
    for facet in spec.facets if column and spec.decision.type == "binary" else ():
        cells = _cells(context, facet, column or "")
        sizes = {cell: rate.n for cell, rate in cells.items()}
        totals = {cell: [("group", cell[0]), ("stratum", cell[1])] for cell in cells}
        already = [cell for cell in cells if cell[0] in shown.hidden[facet]]
        hidden = withheld(sizes, totals, shown.min_cell, already)
        visible = {cell: rate for cell, rate in cells.items() if cell not in hidden}
        for pooled in context.pooled:
            if pooled.facet == facet and pooled.featured and pooled.comparison.group.n:
                names = list(dict.fromkeys(name for _, name in cells))
                tables.append(_table(pooled, column or "", names, visible))
                findings += _reversal(pooled, column or "", _turns(pooled, names, visible))
    further = any(own.facet in spec.facets and not own.featured for own in context.pooled)
    content = {"tables": tables, "absent": absent, "further": further}
    return PageSection("strata", _TITLE, content, findings)


def _cells(context: Context, facet: str, column: str) -> Cells:
    margin = context.shown.cube.margins.get((facet, column), {})
    sizes: dict[str, float] = defaultdict(int)
    for (_, stratum), counts in margin.items():
        sizes[stratum or _UNKNOWN] += Confusion.of(counts).n
    largest = sorted(filter(sizes.get, sizes), key=lambda name: (-sizes[name], name))
    names = sorted(largest[:_MOST_STRATA], key=lambda name: (name == _UNKNOWN, name))
    names += [_OTHERS] * (len(largest) > _MOST_STRATA)
    labels = [label for label, own in context.shown.decisions(facet).items() if own.n]
    cells = {(label, name): Rate(0, 0) for label in labels for name in names}
    for (label, stratum), counts in margin.items():
        if label is not None and (own := Confusion.of(counts)).n:
            cell = label, name if (name := stratum or _UNKNOWN) in names else _OTHERS
            cells[cell] = Rate(cells[cell].hits + own.favorable, cells[cell].n + own.n)
    return cells


def _table(
    pooled: Pooled, column: str, names: list[str], cells: Mapping[tuple[str, str], Rate]
) -> PageTable:
    whole, reference = pooled.comparison, pooled.comparison.reference_name
    scale = whole.inferred.scale if whole.inferred else 1
    rows = [
        _row(name, cells.get((pooled.label, name)), cells.get((reference, name)), scale)
        for name in names
    ]
    overall = (side.favorable_rate.times(1 / scale) for side in (whole.group, whole.reference))
    rows.append(_row("All", next(overall), next(overall), scale))
    headers = (column, pooled.label, reference, "Gap, in points")
    return PageTable(f"{pooled.title}, against {reference}", headers, rows)


def _row(name: str, own: Rate | None, reference: Rate | None, scale: float) -> list[Cell]:
    gap = Cell("")
    if own and own.n and reference and reference.n:
        ends = difference_interval(reference.times(scale), own.times(scale))
        low, high = (100 * end for end in ends)
        gap = Cell(f"{100 * difference(reference, own):+.1f}", f"{low:+.1f} to {high:+.1f}")
    return [Cell(name), _rate(own), _rate(reference), gap]


def _rate(rate: Rate | None) -> Cell:
    if rate is None:
        return SUPPRESSED
    if not rate.n:
        return Cell("none", words=True)
    return Cell(wording.percent(rate.value), f"of {wording.count(rate.n)}")


def _turns(pooled: Pooled, names: list[str], cells: Mapping[tuple[str, str], Rate]) -> bool:
    """Whether some stratum has a clear gap the other way, and none has one the overall way."""
    whole, signs = pooled.comparison, set()
    scale = (whole.inferred.scale if whole.inferred else 1) / whole.design_effect
    for name in names:
        own, other = cells.get((pooled.label, name)), cells.get((whole.reference_name, name))
        if own and other and own.n and other.n:
            clear = equal_rates_p_value(own.times(scale), other.times(scale)) < 0.05 / len(names)
            signs |= {own.value < other.value} if clear else set()
    return signs == {(pooled.estimates["DPPL"].value or 0) < 0}


def _reversal(pooled: Pooled, column: str, turns: bool) -> Iterator[Finding]:
    """A clear overall gap that has the other sign within strata, and not just by chance."""
    for overall, conditional in (("DPPL", "CDDPL"), ("DPL", "CDDL")):
        gap, within = pooled.estimates.get(overall), pooled.estimates.get(conditional)
        if not (gap and within and gap.value and within.value):
            continue
        clear, reversed_ = ((own.low or 0) * (own.high or 0) > 0 for own in (gap, within))
        if gap.value * within.value < 0 and clear and (reversed_ or (turns and overall == "DPPL")):
            yield Finding(
                "concern",
                f"For {pooled.facet_title} = {pooled.label}, the gap reverses within {column}.",
                f"{overall} is {wording.number(gap.value)} overall, but {conditional} is "
                f"{wording.number(within.value)} (95% interval {interval_words(within)}). The "
                f"groups are spread differently over {column} (Simpson's paradox).",
            )
            return
