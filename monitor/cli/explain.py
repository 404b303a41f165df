"""`biasmon explain`: why a gap changed."""

from collections.abc import Iterator
from datetime import UTC, datetime, tzinfo
from typing import Annotated

import typer
from rich.console import RenderableType

from monitor.cli import cells, options
from monitor.cli.options import (
    DEFAULT_CONFIG,
    ConfigPath,
    Format,
    Formatting,
    MonitorName,
    metric_code,
    open_store,
)
from monitor.cli.output import emit, print_json, printable
from monitor.core.errors import InputError
from monitor.core.results import Record
from monitor.core.wording import quoted

_SEGMENTS_SHOWN = 8  # of each dimension

_PeriodOption = Annotated[
    str | None,
    typer.Option(metavar="FROM..TO", help="Dates or times in the monitor's zone; TO is left out."),
]


def explain(
    monitor: MonitorName = None,
    config_path: ConfigPath = DEFAULT_CONFIG,
    facet: Annotated[str | None, typer.Option(help="Default: the firing alert's.")] = None,
    group: Annotated[str | None, typer.Option(help="Default: the firing alert's.")] = None,
    metric: Annotated[str | None, typer.Option(help="DPPL, TPR_GAP, FPR_GAP or EO.")] = None,
    before: _PeriodOption = None,
    after: _PeriodOption = None,
    style: Formatting = Format.TABLE,
) -> None:
    """Say why a gap changed: who applied, or how they were treated, and since when."""
    from monitor.analysis.explain.run import ExplainOptions
    from monitor.analysis.explain.sentences import PART_FIELDS
    from monitor.scan.review import explain_change

    if (before is None) != (after is None):
        raise InputError("--before and --after go together. Give both, or neither.")
    config, store = open_store(config_path)
    chosen = config.monitor(options.one_of(monitor, config.names))
    periods = None
    if before is not None and after is not None:
        periods = _span(before, "--before", chosen.zone), _span(after, "--after", chosen.zone)
    request = ExplainOptions(facet, group, metric and metric_code(metric), periods)
    found = explain_change(chosen, store, request, datetime.now(UTC))
    if style is Format.JSON:
        print_json(found)
    else:
        emit(found["parts"], PART_FIELDS, style, lambda _: _tables(found))


def _span(text: str, option: str, zone: tzinfo) -> tuple[datetime | None, datetime | None]:
    first, dots, second = (part.strip() for part in text.partition(".."))
    if not dots or not (first or second):
        raise InputError(f"{option} is {quoted(text)}. Write it as 2026-01-01..2026-02-01.")
    start, end = (options.moment(part or None, option, zone) for part in (first, second))
    if start and end and start >= end:
        raise InputError(f"{option} is empty, as its end is not included. Name the day after.")
    return start, end


def _tables(found: Record) -> Iterator[RenderableType]:
    about = f"the {_alert(found['alert'])}" if found["alert"] else f"{found['metric']} over time"
    yield cells.heading(f"{found['monitor']}: {about}")
    for sentence in found["sentences"]:
        yield cells.heading(sentence) if sentence == found["leading_cause"] else printable(sentence)
    if found["parts"]:
        yield ""
        yield _parts_table(found["parts"])
        yield cells.remark(
            "mix: who applied. rate: how they were treated. Each dimension adds up to the change."
        )
    if others := found["other_alerts"]:
        yield cells.remark(
            f"Also firing: {'; '.join(map(_alert, others))}. Choose with --group or --metric."
        )


def _alert(key: Record) -> str:
    return f"{key['metric']} {key['kind']} alert for {cells.subject(key)}"


def _parts_table(parts: list[Record]) -> RenderableType:
    numeric = ["gap before", "gap after", "mix", "rate"]
    words = ["dimension", "segment"]
    table = cells.table([*words, *numeric, "note"], numeric=numeric, wrap=words)
    for dimension in dict.fromkeys(part["dimension"] for part in parts):
        own = [part for part in parts if part["dimension"] == dimension]
        own.sort(key=lambda part: (not part["stands_out"], -abs(part["mix"]) - abs(part["rate"])))
        for part in own[:_SEGMENTS_SHOWN]:
            notes = ["stands out"] * part["stands_out"] + ["new"] * part["new"]
            table.add_row(
                printable(dimension),
                "(empty)" if part["segment"] is None else printable(part["segment"]),
                *(cells.number(part[name]) for name in ("gap_before", "gap_after", "mix", "rate")),
                ", ".join(notes),
            )
        if rest := own[_SEGMENTS_SHOWN:]:
            sums = (cells.number(sum(part[name] for part in rest)) for name in ("mix", "rate"))
            table.add_row(printable(dimension), f"{len(rest)} more", "", "", *sums)
    return table
