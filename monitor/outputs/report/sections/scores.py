"""How scores and prices are distributed in each group."""

from collections.abc import Iterator
from math import floor, log10

import numpy as np

from monitor.core import wording
from monitor.core.arrays import Floats
from monitor.core.cube import SCALE, term_dimension
from monitor.outputs.report.charts import Steps
from monitor.outputs.report.layout import Cell, Context, PageSection, Panel
from monitor.outputs.report.pooling import FEATURED
from monitor.outputs.report.ranking import Scores, _Bins, read_scores, score_columns

_BANDS = 20


def scores(context: Context) -> PageSection:
    spec, found = context.data.spec, score_columns(context)
    findings = [
        finding
        for own in found[spec.decision.type == "number" :]  # the first is among the groups
        for facet in spec.all_facets
        for finding in own.ranking(context, facet).findings(
            context, f"share with {own.column} {own.side} the median"
        )
    ]
    prices = [name for name, own in spec.terms.items() if own.type == "number"]
    found += [own for name in prices if (own := read_scores(context, name, term_dimension(name)))]
    absent = "There are too few values to show."
    if not (spec.score or prices or spec.decision.type == "number"):
        absent = f"No score is counted. {context.how_to_add('score: COLUMN', '--score COLUMN')}"
    content = {
        "columns": {own.column: list(_panels(context, own)) for own in found},
        "absent": absent,
        "min_cell": context.shown.min_cell,
        "most": FEATURED,
    }
    return PageSection("scores", "Score distributions", content, findings)


def _panels(context: Context, own: Scores) -> Iterator[Panel]:
    shown = context.shown
    edges = _edges(own, context.data.digits, shown.min_cell)
    chosen = {(p.facet, p.label) for p in context.pooled if p.featured}
    steps = {
        (facet, label): _steps(own, own.by_facet[facet][label], edges, shown.min_cell)
        for facet in shown.spec.all_facets
        for label in shown.parts[facet]
        if (facet, label) in chosen or label == shown.reference(facet)
        if own.by_facet[facet][label] and label not in own.hidden[facet]
        if shown.cube.sums.get((facet, label, own.dimension), (0,))[0] >= 1
    }
    top = 1.08 * max((max(heights) for heights, _ in steps.values()), default=1)
    for (facet, label), drawn in steps.items():
        reference = shown.reference(facet) or ""
        beside = None if label == reference else steps.get((facet, reference))
        n, total, _ = shown.cube.sums[facet, label, own.dimension]
        mean = Cell(f"mean {wording.quantity(float(f'{total / n / SCALE:.4g}'))}")
        role = "the reference" if label == reference else f"beside {reference}" * bool(beside)
        svg = context.plotter.distribution(drawn, beside, top, own.sign * own.cut.median)
        yield Panel(f"{shown.spec.title(facet)}: {label}", role, mean, svg)


def _edges(own: Scores, digits: int, min_cell: int) -> Floats:
    """Equal bands, each a whole number of the coarsest bins, so that rounding makes no comb.

    The ends leave out the few most extreme values, which join the outer bands.
    """
    values = np.array(sorted(own.sign * value for value in own.everyone))
    reached = np.cumsum([own.everyone[own.sign * value] for value in values])
    tail = min(max(reached[-1] // 200, min_cell - 1, 0), (reached[-1] - 1) // 2)
    low, high = values[np.searchsorted(reached, [tail + 1, reached[-1] - tail])]
    inner = values[(values >= low) & (values <= high)]
    size = max(abs(low), abs(high)) or 1.0
    step = float(np.diff(inner).min()) if len(inner) > 1 else size / 10
    if own.rounded:
        step = 10.0 ** (floor(log10(size * 0.999)) + 1 - digits)
    width = step * max(np.ceil(round((high - low) / step / _BANDS, 6)), 1)
    start = np.round(low / step) * step if own.rounded else low
    edges: Floats = start - step / 2 + width * np.arange((high - start + step / 2) // width + 2)
    return edges


def _steps(own: Scores, histogram: _Bins, edges: Floats, min_cell: int) -> Steps:
    """Each band's share of the group. Thin bands are joined with the next, and share its height."""
    values = np.clip([own.sign * value for value in histogram], edges[0], edges[-1])
    counts = np.histogram(values, edges, weights=list(histogram.values()))[0]
    cuts, reached = [0], np.append(0, np.cumsum(counts))
    for index in range(1, len(counts)):
        behind, ahead = reached[index] - reached[cuts[-1]], reached[-1] - reached[index]
        if not (0 < behind < min_cell or 0 < ahead < min_cell):
            cuts.append(index)
    cuts.append(len(counts))
    heights = np.diff(reached[cuts]).clip(0) / np.diff(cuts) / reached[-1]
    return heights.tolist(), edges[cuts].tolist()
