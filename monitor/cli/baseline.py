"""`biasmon baseline`: accepting a new normal."""

from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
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
    open_store,
)
from monitor.cli.output import emit, printable, say
from monitor.core.errors import InputError
from monitor.core.results import Record


def baseline(
    monitor: MonitorName = None,
    windows: Annotated[
        int | None, typer.Option(min=1, help="Accept the latest N windows that have rows.")
    ] = None,
    start: options.Start = None,
    end: options.End = None,
    file: Annotated[Path | None, typer.Option(help="Accept a training or validation file.")] = None,
    reason: Annotated[str | None, typer.Option(help="Why this is the new normal.")] = None,
    by: options.By = None,
    config_path: ConfigPath = DEFAULT_CONFIG,
    style: Formatting = Format.TABLE,
) -> None:
    """Accept a new baseline for drift and data alerts, or with no options, list those accepted."""
    from monitor.outputs.notify.delivery import send_notifications
    from monitor.scan import review
    from monitor.store.reading import BASELINE_FIELDS

    config, store = open_store(config_path)
    chosen = config.monitor(options.one_of(monitor, config.names))
    since, until = options.period(start, end, chosen.zone)
    period = (since, until) if since and until else None
    choices = [c for c in (windows, period, file and str(file.resolve())) if c]
    if choices or reason or start or end:
        if len(choices) != 1 or bool(start) != bool(end):
            raise InputError("Choose the baseline with one of: --windows; --from and --to; --file.")
        author = options.signature(by, reason or "", "--reason")
        news = review.accept_baseline(
            chosen, store, choices[0], by=author, reason=reason or "", now=datetime.now(UTC)
        )
        send_notifications(config, store, [chosen.name])
        resolved = sum(not item.transition.firing and not item.historical for item in news)
        say(f"Accepted. Alerts resolved by it: {resolved}. Limits are unaffected.")
    with store.reading() as view:
        records = view.baselines(chosen)
    emit(records, BASELINE_FIELDS, style, _baseline_tables)


def _baseline_tables(records: list[Record]) -> Iterator[RenderableType]:
    if not records:
        yield "No baseline has been accepted; the configured one applies."
        return
    headers = ["accepted", "by", "baseline", "reason", "in force"]
    table = cells.table(headers, wrap=headers)
    for record in records:
        period = {"window_start": record["from"], "window_end": record["to"]}
        table.add_row(
            cells.when(record["accepted_at"]),
            printable(record["by"] or cells.NOTHING),
            printable(record["path"] or cells.span(period)),
            printable(record["reason"]),
            "yes" if record["in_force"] else "",
        )
    yield table
