"""`biasmon backtest`: what a policy would have sent."""

from collections.abc import Iterator
from datetime import UTC, datetime
from operator import itemgetter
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
from monitor.cli.output import emit, warn_of_pruning
from monitor.core.results import Record


def backtest(
    monitor: MonitorName = None,
    policy: Annotated[
        Path | None, typer.Option(help="A YAML file with an alerts: section to try.")
    ] = None,
    planted: Annotated[
        bool, typer.Option("--planted", help="Only the delays for planted breaches.")
    ] = False,
    config_path: ConfigPath = DEFAULT_CONFIG,
    style: Formatting = Format.TABLE,
) -> None:
    """List what a policy would have sent, and how soon it would page for a planted breach.

    It uses the stored history, and changes nothing. Without --policy it tries the configuration
    as it is now written, scanned or not.
    """
    from monitor.config.load import with_policy
    from monitor.scan import review
    from monitor.store.history import Selection

    config, store = open_store(config_path)
    chosen = config.monitor(options.one_of(monitor, config.names))
    if policy:
        chosen = with_policy(chosen, policy)
    found = review.backtest(chosen, store, datetime.now(UTC))
    with store.reading() as view:
        warn_of_pruning(view.history(chosen.name), Selection())
    if not planted:
        emit(found.events, review.BACKTEST_FIELDS, style, backtest_tables)
    if planted or style is Format.TABLE:
        emit(found.planted, review.PLANTED_FIELDS, style, planted_tables)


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


def planted_tables(records: list[Record]) -> Iterator[RenderableType]:
    from monitor.alerting.planting import LONGEST

    yield ""
    if not records:
        yield "No limit or drift check has been judged yet, so no breach could be planted."
        return
    yield cells.heading("The delay for a planted breach")
    numeric = ["limit", "mild", "clear", "severe"]
    delays = cells.table(["group", "metric", "kind", *numeric], numeric=numeric, wrap=["group"])
    for own in cells.grouped(records, itemgetter("facet", "group", "metric", "kind")).values():
        delays.add_row(
            cells.subject(own[0]),
            own[0]["metric"],
            own[0]["kind"],
            cells.number(own[0]["limit"]),
            *(f"{cells.number(r['value'])}: {r['delay'] or f'>{LONGEST}':>4}" for r in own),
        )
    yield delays
    yield cells.remark(
        "Each cell has a true value, and the median number of windows until it pages,"
    )
    yield cells.remark("if it began now and had the noise of this history.")
