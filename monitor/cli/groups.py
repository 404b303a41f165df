"""An audit's tables of who was counted, and of how each group fared on its own."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from rich.console import RenderableType
from rich.text import Text

from monitor.cli import cells
from monitor.cli.options import Format
from monitor.cli.output import emit, printable
from monitor.core.results import Record

if TYPE_CHECKING:
    from monitor.analysis.audit.run import Audit

_ACROSS = 7
_SHORT = {
    "selection_rate": "rate",
    "true_positive_rate": "TPR",
    "false_positive_rate": "FPR",
    "false_negative_rate": "FNR",
}
_UNPRINTED = (
    *("facet", "group", "is_reference", "inferred", "reason"),
    *("tp", "fp", "fn", "tn", "true_negative_rate"),
)


def population_tables(found: "Audit") -> Iterator[RenderableType]:
    from monitor.analysis.population import population

    yield cells.heading("Population")
    for headers, rows in population(found.spec, found.counted.cube, found.exclusions):
        table = cells.table(headers, numeric=headers[1:], wrap=headers)
        for name, counts in rows:
            table.add_row(printable(name), *map(cells.count, counts))
        yield from (table, "")


def print_groups(found: "Audit", style: Format) -> None:
    from monitor.analysis.audit.by_group import by_group

    records = by_group(found)
    emit(records, list(records[0]), style, _group_tables)


def _group_tables(records: list[Record]) -> Iterator[RenderableType]:
    from monitor.analysis.audit.by_group import COUNTS

    def figure(name: str, value: Any) -> str:
        whole = name in COUNTS and value is not None
        return cells.count(round(value)) if whole else cells.number(value)

    fields = [name for name in records[0] if name not in _UNPRINTED]
    # Outcomes get a table of their own.
    cut = fields.index("with_outcome") if "with_outcome" in fields else len(fields)
    yield cells.heading("By group")
    for part in (fields[:cut], fields[cut:]):
        for across in (part[at : at + _ACROSS] for at in range(0, len(part), _ACROSS)):
            headers = [printable(_SHORT.get(name, name)) for name in across]
            table = cells.table(["group", *headers], numeric=headers, wrap=["group"])
            for own in records:
                name = cells.subject(own) + " (reference)" * own["is_reference"]
                table.add_row(name, *(figure(field, own[field]) for field in across))
            yield from (table, "")
    for reason, alike in cells.grouped(records, lambda own: own["reason"]).items():
        if reason:
            yield cells.remark(f"- {', '.join(map(cells.subject, alike))}: {reason}.")


def estimate_tables(records: list[Record]) -> Iterator[RenderableType]:
    """An inferred facet under both estimators, side by side."""
    both = [(own, found) for own in records if (found := (own["detail"] or {}).get("estimates"))]
    if both := [pair for pair in both if any(own["value"] is not None for own in pair[1].values())]:
        table = cells.table(["group", "metric", *both[0][1]], wrap=["group"])
        for record, estimates in both:
            figures = map(_with_interval, estimates.values())
            table.add_row(cells.subject(record), printable(record["metric"]), *figures)
        yield from ("", cells.heading("Both estimates, with 95% intervals"), table)


def _with_interval(own: Record) -> Text:
    ends = f" ({cells.number(own['low'])} to {cells.number(own['high'])})"
    text = cells.number(own["value"]) + ends * (own["low"] is not None)
    return Text(f"! {text}", cells.STYLES["firing"]) if own["breach"] else Text(text)
