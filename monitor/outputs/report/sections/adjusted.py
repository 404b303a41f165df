"""Raw gaps beside adjusted ones, in decisions and in prices, and what each control accounts for."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from monitor.core import wording
from monitor.core.results import Estimate
from monitor.metrics.catalogue import split_code
from monitor.metrics.comparison import Confusion
from monitor.outputs.report.layout import Block, Cell, Context, PageSection, PageTable, tenths
from monitor.outputs.report.pooling import Pooled
from monitor.outputs.report.suppression import is_small

_GROUPS_ACROSS, _MOST_CONTROLS = 5, 8

_SIGNS = (
    "A gap is the reference's rate less the group's, so above 0 the group fares worse. Beneath "
    "each figure is its 95% interval. Red marks one outside its limit, or with an alert or a watch."
)
_ADJUSTED = (
    "An adjusted gap compares people who are alike in the controls: {}. It says nothing of factors "
    "that the data lacks, and a control that stands in for the group hides part of the gap."
)
_SHARES = (
    "Shares are of the gap among the rows that have every control. A control with a share below 0 "
    "was hiding part of the gap."
)
_STRENGTH = {
    "e_value": "The E-value is the risk ratio that an omitted factor would need, with both the "
    "group and the decision, to explain the rest.",
    "robustness": "Robustness is the share of what the controls leave, of both the group and the "
    "number, that an omitted factor would need to account for to explain the rest.",
}


def adjusted(context: Context) -> PageSection | None:
    """For every featured group, if there are controls."""
    if not context.data.spec.controls:
        return None
    featured = [own for own in context.pooled if own.featured]
    blocks = [*gap_blocks(context, featured), *control_tables(context, featured)]
    return PageSection("adjusted", "Adjusted gaps, and what the controls account for", blocks)


def gap_blocks(context: Context, chosen: Sequence[Pooled]) -> Iterator[Block]:
    spec = context.data.spec
    binary = spec.decision.type == "binary"
    yield _SIGNS if binary else _SIGNS.partition(". ")[2]
    if spec.controls:
        yield _ADJUSTED.format(wording.series(spec.controls, 12))
    else:
        fix = context.how_to_add("controls: [COLUMN]", "--control COLUMN")
        yield f"No gap is adjusted, as no legitimate factors were named. {fix}"
    unit = ", points" * binary
    columns = {"DI": "Ratio (DI)", "DPPL": f"Raw gap{unit}"}
    if spec.controls and spec.decision.type != "categories":
        columns["ADJ_DPPL"] = f"Adjusted gap{unit}"
        columns |= {"ADJ_OR": "Adjusted odds ratio"} if binary else {}
    for facet in dict.fromkeys(own.facet for own in chosen):
        members = [own for own in chosen if own.facet == facet]
        reference = members[0].comparison.reference_name
        rows = [[Cell(reference, "reference"), *_counts(context, facet, reference), Cell("")]]
        rows += [
            [Cell(own.label), *_counts(context, facet, own.label), *_figures(context, own, columns)]
            for own in members
        ]
        counted = ("Count", *["Favorable"] * binary)
        headers = ("Group", *counted, *columns.values())
        yield PageTable(spec.title(facet), headers, rows, list(_reasons(members, columns)))
    if prices := _price_columns(context):
        rows = [[Cell(own.title), *_figures(context, own, prices)] for own in chosen]
        notes = [
            "Each group is against its reference. In basis points, above 0 is worse for the group. "
            "Any other gap is the reference's mean less the group's.",
            *_reasons(chosen, prices),
        ]
        yield PageTable("Prices and terms", ("Group", *prices.values()), rows, notes)


def _price_columns(context: Context) -> dict[str, str]:
    spec, columns = context.data.spec, {}
    for name, term in spec.terms.items():
        code, unit = ("BPS", ", basis points") if term.unit else ("DPPL", "")
        columns[f"{code}:{name}"] = f"{name}: raw gap{unit}"
        if spec.controls and term.type == "number":
            columns[f"ADJ_{code}:{name}"] = f"{name}: adjusted gap{unit}"
    return columns


def _counts(context: Context, facet: str, label: str) -> list[Cell]:
    own = context.shown.decisions(facet).get(label) or Confusion()
    share = Cell(wording.percent(own.favorable_rate.value) if own.n else "")
    return [Cell(wording.count(own.n)), *[share] * (context.shown.spec.decision.type == "binary")]


def _figures(context: Context, own: Pooled, codes: Iterable[str]) -> Iterator[Cell]:
    binary = context.data.spec.decision.type == "binary"
    for code in codes:
        found, (metric, term) = own.estimates.get(code), split_code(code)
        flagged = code in own.outside or bool(context.standing(own, code))
        if found is None or found.value is None:
            yield Cell("no value", flagged=flagged, words=True)
            continue
        limit = context.data.limits.get(code)
        ends = [end for end in (found.value, found.low, found.high) if end is not None]
        if metric.code.endswith("BPS") or (binary and not term and code.endswith("DPPL")):
            value, *interval = (tenths(end * (1 if term else 100)) for end in ends)
        else:
            value, *interval = (
                wording.number(end, *(limit.bounds if limit else ())) for end in ends
            )
        yield Cell(value, " to ".join(interval), flagged)


def _reasons(members: Sequence[Pooled], codes: dict[str, str]) -> Iterator[str]:
    found: dict[str, dict[str, None]] = {}
    for own in members:
        for code in codes:
            if code in own.estimates and (reason := own.estimates[code].reason):
                found.setdefault(reason, {})[own.label] = None
    for why, labels in found.items():
        yield f"No value for {wording.series(labels, 4)}: {why}."


def control_tables(
    context: Context, chosen: Sequence[Pooled], most: int | None = None
) -> Iterator[PageTable]:
    """For the decision and then each price. Shares of a raw gap that isn't clear would be noise."""
    for term in ("", *context.data.spec.terms):
        fitted = []
        for own in chosen:
            codes = (f"{code}:{term}" if term else code for code in ("DPPL", "ADJ_DPPL"))
            raw, found = (own.estimates.get(code, Estimate()) for code in codes)
            if (raw.low or 0) * (raw.high or 0) > 0 and "controls" in (found.detail or {}):
                fitted.append((own, found.detail))
        for start in range(0, len(fitted[:most]), _GROUPS_ACROSS):
            yield _shares(context, term, fitted[:most][start : start + _GROUPS_ACROSS])


def _shares(context: Context, term: str, fitted: Sequence[tuple[Pooled, Any]]) -> PageTable:
    details = [detail for _, detail in fitted]
    shares = [{own["control"]: own["share"] for own in detail["controls"]} for detail in details]
    names = sorted(shares[0], key=lambda name: -max(abs(own.get(name) or 0) for own in shares))
    proxies = [{own["control"] for own in detail["controls"] if own["proxy"]} for detail in details]
    rows = [
        [
            Cell(name),
            *(_share(own, [name], name in p) for own, p in zip(shares, proxies, strict=True)),
        ]
        for name in names[:_MOST_CONTROLS]
    ]
    if rest := names[_MOST_CONTROLS:]:
        rows.append(
            [
                Cell(wording.counted(len(rest), "other control")),
                *(_share(own, rest) for own in shares),
            ]
        )
    rows.append([Cell("Left unexplained"), *(_share(own, names, rest=True) for own in shares)])
    strength = "e_value" if "e_value" in details[0] else "robustness"
    figure = "{:.2f}".format if strength == "e_value" else wording.percent
    title = "E-value" if strength == "e_value" else "Robustness"
    rows.append([Cell(title), *(Cell(figure(own[strength])) for own in details)])
    rows.append([Cell("Rows that lack a control"), *(_dropped(context, own) for own in details)])
    notes = [f"{_SHARES} {_STRENGTH[strength]}"]
    notes += ["The fits are on a sample of each window."] * any(own["sampled"] for own in details)
    caption = f"Share of the raw gap in {term or 'decisions'} that each control accounts for"
    return PageTable(caption, ("Control", *(own.title for own, _ in fitted)), rows, notes)


def _share(
    shares: dict[str, float | None], names: list[str], proxy: bool = False, *, rest: bool = False
) -> Cell:
    if None in shares.values():
        return Cell("no raw gap", words=True)
    total = sum(shares.get(name) or 0 for name in names)
    text = f"{round(1 - total if rest else total, 2) + 0.0:.0%}"
    return Cell(text, "predicts the group" * proxy, proxy)


def _dropped(context: Context, detail: Any) -> Cell:
    least = context.shown.min_cell
    own, other = (
        f"under {least}" if is_small(n, least) else wording.count(n)
        for n in (detail["dropped"]["group"], detail["dropped"]["reference"])
    )
    return Cell(own, f"reference: {other}")
