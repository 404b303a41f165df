"""`biasmon scan` and `biasmon restate`: one scan, now."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import fields
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated

import typer
from rich.console import RenderableType

from monitor.cli import cells, options
from monitor.cli.options import DEFAULT_CONFIG, ConfigPath, Format, Formatting, open_store
from monitor.cli.output import console, emit, report_failure, say
from monitor.core.results import Record

if TYPE_CHECKING:
    from rich.progress import Progress

    from monitor.scan import Summary
_BAR_FROM_WINDOWS = 8


@contextmanager
def progress_bar(monitor: str) -> Iterator[Callable[[str, int, int], None]]:
    """A bar for each stage of a backfill. Without a terminal, each is printed once, at the end."""
    bar, tasks = None, {}

    def advance(stage: str, done: int, total: int) -> None:
        nonlocal bar
        if total < _BAR_FROM_WINDOWS or os.environ.get("BIASMON_LOG_FORMAT"):
            return
        bar = bar or _started_bar()
        if stage not in tasks:
            tasks[stage] = bar.add_task(f"{monitor}: {stage.lower()}")
        bar.update(tasks[stage], completed=done, total=total)

    try:
        yield advance
    finally:
        if bar:
            bar.stop()


def _started_bar() -> "Progress":
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(24),
        MofNCompleteColumn(),
        TextColumn("windows"),
        TimeElapsedColumn(),
    )
    bar = Progress(*columns, console=console(stderr=True), transient=sys.stderr.isatty())
    bar.start()
    return bar


def _summarise(summaries: list["Summary"], style: Format) -> None:
    from monitor.scan import Summary

    def tables(records: list[Record]) -> Iterator[RenderableType]:
        columns = {"new windows": "new_windows", "revised": "revised_windows"}
        columns |= {"rows read": "rows_read", "alert events": "events"}
        table = cells.table(
            ["monitor", *columns, "seconds"], numeric=[*columns, "seconds"], wrap=["monitor"]
        )
        for record in records:
            counts = (cells.count(record[name]) for name in columns.values())
            table.add_row(record["monitor"], *counts, f"{record['seconds']:.1f}")
        if records:
            yield table
        for record in records:
            if held := record["held_windows"]:
                yield f"{record['monitor']}: {held:,} windows lost data, and keep their counts."
            if pending := record["pending_rows"]:
                yield f"{record['monitor']}: {pending:,} rows are pending."
            if strays := record["strays"]:
                yield f"{record['monitor']}: {strays}"

    emit([s.counts() for s in summaries], [f.name for f in fields(Summary)], style, tables)


def scan(
    config_path: ConfigPath = DEFAULT_CONFIG,
    monitor: options.Monitors = None,
    now: options.Now = None,
    style: Formatting = Format.TABLE,
) -> None:
    """Process every window that is due, once. The first scan backfills history."""
    from monitor.config import BrokenMonitor
    from monitor.outputs.notify.delivery import send_notifications
    from monitor.scan import scan_monitor
    from monitor.scan.failures import note_failure

    clock = _clock(now)
    config, store = open_store(config_path)
    summaries, status = [], 0
    for entry in config.select(monitor):
        try:
            if isinstance(entry, BrokenMonitor):
                raise entry.error
            with progress_bar(entry.name) as progress:
                summaries.append(scan_monitor(entry, store, now=clock, progress=progress))
        except Exception as error:
            note_failure(config, store, entry, error)
            status = max(status, report_failure(error, entry.name))
        send_notifications(config, store, [entry.name])
    _summarise(summaries, style)
    raise typer.Exit(status)


def _clock(now: str | None) -> datetime | None:
    clock = options.moment(now, "--now", UTC)
    if clock and clock > datetime.now(UTC):
        say("Note: --now is in the future, so the real time is used. No window closes early.")
    return clock


def restate(
    monitor: options.MonitorName = None,
    config_path: ConfigPath = DEFAULT_CONFIG,
    start: options.Start = None,
    end: options.End = None,
    accept_loss: Annotated[
        bool, typer.Option("--accept-loss", help="Keep the new counts even where data has gone.")
    ] = False,
    now: options.Now = None,
    style: Formatting = Format.TABLE,
) -> None:
    """Read stored windows again, sealed ones too. Those that differ get a new revision."""
    from monitor.outputs.notify.delivery import send_notifications
    from monitor.scan import Restatement, scan_monitor

    config, store = open_store(config_path)
    chosen = config.monitor(options.one_of(monitor, config.names))
    request = Restatement(*options.period(start, end, chosen.zone), accept_loss)
    with progress_bar(chosen.name) as progress:
        summary = scan_monitor(chosen, store, now=_clock(now), progress=progress, restate=request)
    send_notifications(config, store, [chosen.name])
    _summarise([summary], style)
    if summary.held_windows:
        say("If that data was removed on purpose, run this again with --accept-loss.")
