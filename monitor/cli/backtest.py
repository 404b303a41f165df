"""`biasmon backtest`: what a policy would have sent."""

from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer
from rich.console import RenderableType

from monitor.cli import cells, options
from monitor.cli.cells import event_cells
from monitor.cli.options import (
    DEFAULT_CONFIG,
    ConfigPath,
    Format,
    Formatting,
    MonitorName,
    open_store,
)
from monitor.cli.output import emit
from monitor.core.results import Record


def backtest(
    monitor: MonitorName = None,
    policy: Annotated[
        Path | None, typer.Option(help="A YAML file with an alerts: section to try.")
    ] = None,
    config_path: ConfigPath = DEFAULT_CONFIG,
    style: Formatting = Format.TABLE,
) -> None:
    """List what a policy would have sent over the stored history. Nothing is changed.

    Without --policy it tries the configuration as it is now written, scanned or not.
    """
    from monitor.config.load import with_policy
    from monitor.scan import review

    config, store = open_store(config_path)
    chosen = config.monitor(options.one_of(monitor, config.names))
    if policy:
        chosen = with_policy(chosen, policy)
    records = review.backtest(chosen, store, datetime.now(UTC))
    emit(records, review.BACKTEST_FIELDS, style, backtest_tables)


def backtest_tables(records: list[Record]) -> Iterator[RenderableType]:
    fired = [record for record in records if record["state"] == "firing"]
    pages = sum(record["kind"] != "data" for record in fired)
    if records:
        headers = ["window", "state", "kind", "metric", "group", "value", "limit"]
        events = cells.table(headers, numeric=["value", "limit"], wrap=["window", "group"])
        for record in records:
            events.add_row(*event_cells(record))
        yield events
    yield f"Pages: {pages}. Data alerts: {len(fired) - pages}. Nothing was changed."
