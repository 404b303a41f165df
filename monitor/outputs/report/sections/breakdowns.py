"""The tables behind three metrics: outcomes by band of score, overrides, and reasons."""

from collections.abc import Iterator
from typing import Any

from monitor.core import wording
from monitor.outputs.report.layout import Cell, Context, PageSection, PageTable
from monitor.outputs.report.pooling import Pooled
from monitor.outputs.report.ranking import SUPPRESSED
from monitor.outputs.report.suppression import is_small

_MOST_REASONS = 3

_Hidden = dict[str, dict[str, set[str]]]  # by kind of decision, then by facet


def breakdowns(context: Context) -> PageSection | None:
    shown = context.shown
    hidden: _Hidden = {
        kind: shown.withholding(
            {f: {g: getattr(c, kind) for g, c in shown.decisions(f).items()} for f in shown.parts}
        )
        for kind in ("favorable", "unfavorable")
    }
    tables = [_calibration(context, *own) for own in _details(context, "CAL_GAP")]
    tables += [*_overrides(context, hidden), *_reasons(context, hidden["unfavorable"])]
    return PageSection("breakdowns", "Scores, overrides and reasons", tables) if tables else None


def _details(context: Context, code: str) -> list[tuple[Pooled, Any]]:
    found = ((own, own.estimates.get(code)) for own in context.pooled if own.featured)
    return [(own, one.detail) for own, one in found if one and one.value is not None]


def _calibration(context: Context, own: Pooled, detail: Any) -> PageTable:
    """Without counts, as bands differ from table to table, and their differences are small."""

    def rate(band: Any, side: str) -> Cell:
        if is_small(band[f"{side}rows"], context.shown.min_cell):
            return Cell("few", words=True)
        share = band[f"{side}rate"]
        return Cell("none", words=True) if share is None else Cell(f"{share:.0%}")

    bands, reference = detail["bands"], own.comparison.reference_name
    edges = [wording.quantity(float(f"{band['to']:.3g}")) for band in bands[:-1]]
    rows = [
        [Cell(name), *(rate(band, side) for band in bands)]
        for name, side in ((own.label, ""), (reference, "reference_"))
    ]
    notes = ["“Few” marks a rate that is suppressed."] * any(
        cell.text == "few" for row in rows for cell in row[1:]
    )
    caption = f"Favorable outcomes by score, for {own.title}"
    return PageTable(caption, ("Score, up to", *edges, "Higher" if edges else "Any"), rows, notes)


def _overrides(context: Context, hidden: _Hidden) -> Iterator[PageTable]:
    def ways(facet: str, label: str, counts: Any) -> Iterator[Cell]:
        for way, kind in (("up", "unfavorable"), ("down", "favorable")):
            yield SUPPRESSED if label in hidden[kind][facet] else _share(counts[way], counts[kind])

    rows, seen = [], set()
    for own, detail in _details(context, "OVERRIDE_GAP"):
        if own.facet not in seen:
            seen.add(own.facet)
            name = own.comparison.reference_name
            figures = ways(own.facet, name, detail["reference"])
            rows.append([Cell(f"{own.facet_title}: {name}", "reference"), *figures, Cell("")])
        ratios = (detail[when]["DI"] for when in ("before", "after"))
        cells = [Cell("undefined" if r is None else wording.number(r, 0.8)) for r in ratios]
        rows.append([Cell(own.title), *ways(own.facet, own.label, detail["group"]), *cells])
    note = "Up is a share of the model's unfavorable decisions, and down of its favorable ones."
    if rows:
        yield PageTable("Overrides", ("Group", "Up", "Down", "DI before", "DI after"), rows, [note])


def _reasons(context: Context, hidden: dict[str, set[str]]) -> Iterator[PageTable]:
    rows = []
    for own, detail in _details(context, "REASON_GAP"):
        if hidden[own.facet] & {own.label, own.comparison.reference_name}:
            rows.append([Cell(own.title), SUPPRESSED])
            continue
        least = context.shown.min_cell  # a rare reason may be one person's own words
        common = [r for r in detail["reasons"] if r["rows"] + r["reference_rows"] >= least]
        for at, reason in enumerate(common[:_MOST_REASONS]):
            shares = (_share(reason[side], detail[side]) for side in ("rows", "reference_rows"))
            test = Cell(wording.p_value(reason["p_value"]))
            rows.append([Cell("" if at else own.title), Cell(reason["reason"]), *shares, test])
    headers = ("Group", "Reason", "In the group", "In its reference", "Test")
    note = "Shares are of unfavorable decisions, and one can have several reasons."
    if rows:
        yield PageTable("Reasons that differ most", headers, rows, [note], text_columns=2)


def _share(part: float, whole: float) -> Cell:
    if not whole:
        return Cell("none", words=True)
    return Cell(wording.percent(part / whole), f"of {wording.count(whole)}")
