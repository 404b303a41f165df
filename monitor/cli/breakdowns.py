"""The tables behind three metrics: outcomes by score, overrides, and reasons."""

from collections.abc import Iterator

from rich.console import RenderableType

from monitor.cli import cells
from monitor.cli.output import printable
from monitor.core.results import Record
from monitor.core.wording import count, percent, quantity

_MOST_GROUPS, _MOST_REASONS = 8, 5


def breakdown_tables(records: list[Record]) -> Iterator[RenderableType]:
    for code, (title, tables) in _TABLES.items():
        own = [r for r in records if r["metric"] == code and r["value"] is not None]
        if own:
            yield ""
            yield cells.heading(title)
            yield from tables(own)


def _share(part: float, whole: float) -> str:
    return f"{count(part)} ({percent(part / whole)})" if whole else cells.NOTHING


def _calibration(records: list[Record]) -> Iterator[RenderableType]:
    largest = sorted(records, key=lambda own: -own["n_group"])[:_MOST_GROUPS]
    numeric = ["score", "rows", "rate", "reference's rows", "its rate"]
    table = cells.table(["group", *numeric], numeric=numeric, wrap=["group"])
    for record in largest:
        for at, band in enumerate(record["detail"]["bands"]):
            row = [" to ".join(dict.fromkeys(quantity(band[end]) for end in ("from", "to")))]
            for side in ("", "reference_"):
                rate = band[f"{side}rate"]
                row += [
                    count(band[f"{side}rows"]),
                    cells.NOTHING if rate is None else percent(rate),
                ]
            table.add_row("" if at else cells.subject(record), *row)
    yield table
    if len(records) > len(largest):
        yield cells.remark("These are the largest groups; `--format json` has them all.")


def _overrides(records: list[Record]) -> Iterator[RenderableType]:
    numeric = ["up", "down", "DI before", "DI after"]
    table = cells.table(["group", *numeric], numeric=numeric, wrap=["group"])

    def ways(own: Record) -> list[str]:
        return [_share(own["up"], own["unfavorable"]), _share(own["down"], own["favorable"])]

    for own in cells.grouped(records, cells.facet).values():
        reference = cells.subject(own[0] | {"group": own[0]["reference"]})
        table.add_row(reference, *ways(own[0]["detail"]["reference"]), "", "")
        for record in own:
            detail = record["detail"]
            ratios = (cells.number(detail[when]["DI"]) for when in ("before", "after"))
            table.add_row(cells.subject(record), *ways(detail["group"]), *ratios)
    yield table
    yield cells.remark("Up is a share of unfavorable decisions, and down of favorable ones.")


def _reasons(records: list[Record]) -> Iterator[RenderableType]:
    numeric = ["given", "in the reference", "p"]
    table = cells.table(["group", "reason", *numeric], numeric=numeric, wrap=["group", "reason"])
    for record in records:
        detail = record["detail"]
        for at, own in enumerate(detail["reasons"][:_MOST_REASONS]):
            table.add_row(
                "" if at else cells.subject(record),
                printable(own["reason"]),
                *(_share(own[rows], detail[rows]) for rows in ("rows", "reference_rows")),
                cells.p_value(own["p_value"]),
            )
    yield table
    yield cells.remark("Shares are of unfavorable decisions, and one can have several reasons.")


_TABLES = {
    "CAL_GAP": ("Favorable outcomes, by score", _calibration),
    "OVERRIDE_GAP": ("Overrides", _overrides),
    "REASON_GAP": ("Reasons that differ most", _reasons),
}
