"""Adjusted gaps as tables: beside the raw ones, with what each control accounts for."""

from collections.abc import Iterator
from operator import itemgetter

from rich.console import RenderableType

from monitor.cli import cells
from monitor.cli.output import printable
from monitor.core.results import Record
from monitor.core.wording import percent, series

_GROUPS_ACROSS = 4
_GROUP = itemgetter("facet", "group")


def adjusted_tables(records: list[Record], marked: cells.Firing) -> Iterator[RenderableType]:
    from monitor.metrics.catalogue import is_adjusted

    adjusted = [record for record in records if is_adjusted(record["metric"])]
    for term, own in cells.grouped(adjusted, lambda r: r["metric"].partition(":")[2]).items():
        yield ""
        yield cells.heading(f"{term or 'Decisions'}, given the controls")
        if any(record["metric"].startswith("ADJ_BPS") for record in own):
            own = [r for r in own if r["metric"].startswith("ADJ_BPS") or r["breach"] is not None]
        yield _gaps(own, marked)
        undefined = [record for record in own if record["reason"]]
        for reason, same in cells.grouped(undefined, itemgetter("reason")).items():
            yield cells.remark(f"- {series(dict.fromkeys(map(cells.subject, same)))}: {reason}.")
        each = [same[-1] for same in cells.grouped(own, _GROUP).values() if same[-1]["detail"]]
        fitted = [record for record in each if "controls" in record["detail"]]
        for start in range(0, len(fitted), _GROUPS_ACROSS):
            yield ""
            yield _shares(fitted[start : start + _GROUPS_ACROSS])
        if fitted:
            yield cells.remark(_LEGENDS["e_value" in fitted[0]["detail"]])
        yield from (cells.remark(text) for record in each if (text := _dropped(record)))


_LEGENDS = {
    True: "E-value: the risk ratio that an omitted factor would need, with both the group and the "
    "decision, to explain what is left.",
    False: "Robustness: how much of the remaining variance, of both the group and the amount, an "
    "omitted factor would need to account for, to explain what is left.",
}


def _gaps(records: list[Record], marked: cells.Firing) -> RenderableType:
    numeric = ["raw", "adjusted", "95% interval", "p"]
    table = cells.table(["group", "metric", *numeric], numeric=numeric, wrap=["group"])
    for record in records:
        table.add_row(
            cells.subject(record),
            printable(record["metric"]),
            cells.number((record["detail"] or {}).get("raw")),
            cells.value(record, marked),
            cells.interval(record),
            cells.p_value(record["p_value"]),
        )
    return table


def _shares(records: list[Record]) -> RenderableType:
    """Controls down and groups across."""
    groups = [cells.subject(record) for record in records]
    table = cells.table(["share of the raw gap", *groups], numeric=groups, wrap=groups)
    details = [record["detail"] for record in records]
    shares = [{own["control"]: own["share"] for own in detail["controls"]} for detail in details]
    for name in shares[0]:
        table.add_row(printable(name), *(_share(own[name]) for own in shares))
    left = (None if None in own.values() else 1 - sum(own.values()) for own in shares)
    table.add_row("left unexplained", *map(_share, left), style="bold")
    if "e_value" in details[0]:
        table.add_row("E-value", *(f"{own['e_value']:.2f}" for own in details))
    else:
        table.add_row("robustness", *(percent(own["robustness"]) for own in details))
    table.add_row("rows", *(cells.count(own["rows"]) for own in details))
    table.add_row("reference's rows", *(cells.count(own["reference_rows"]) for own in details))
    return table


def _share(share: float | None) -> str:
    return cells.NOTHING if share is None else f"{round(share, 2) + 0.0:.0%}"


def _dropped(record: Record) -> str | None:
    if not (missing := record["detail"].get("missing")):
        return None
    lost = record["detail"]["dropped"]
    return (
        f"Rows left out for lack of {series(missing, last='or')}: {lost['group']:,} of "
        f"{cells.subject(record)}, and {lost['reference']:,} of {record['reference']}."
    )
