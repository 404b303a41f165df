"""`biasmon check`: verifying a configuration against its sources."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import Annotated

import typer
from rich.console import RenderableType

from monitor.cli import cells
from monitor.cli.options import DEFAULT_CONFIG, ConfigPath, Format, Formatting, Monitors
from monitor.cli.output import emit, printable, report_failure
from monitor.core.errors import BiasmonError
from monitor.core.results import Record


def check(
    config_path: ConfigPath = DEFAULT_CONFIG,
    monitor: Monitors = None,
    offline: Annotated[
        bool,
        typer.Option("--offline", help="Only the configuration: no source, store or secret."),
    ] = False,
    style: Formatting = Format.TABLE,
) -> None:
    """Verify the configuration, columns, values, joins and indexes. Nothing is written."""
    from monitor.config import BrokenMonitor, load_config
    from monitor.onboarding.check import check_monitor, check_offline, check_store
    from monitor.onboarding.note import CheckNote
    from monitor.outputs.notify.routes import check_routes

    config = load_config(config_path)
    notes: list[tuple[str | None, CheckNote]] = [(None, check_store(config, offline=offline))]
    notes += [(None, note) for note in check_routes(config, offline=offline)]
    if config.web.users:
        from monitor.outputs.web.access import check_tokens

        notes += [(None, note) for note in check_tokens(config, offline=offline)]
    for entry in config.select(monitor):
        if offline:
            notes += [(entry.name, note) for note in check_offline(entry)]
        elif isinstance(entry, BrokenMonitor):
            notes.append((entry.name, CheckNote.of("config", entry.error)))
        else:
            notes += [(entry.name, note) for note in check_monitor(entry)]
    fields = ("level", "topic", "message")
    records = [{"monitor": name} | {f: getattr(note, f) for f in fields} for name, note in notes]
    emit(records, ("monitor", *fields), style, _check_tables)
    for name, note in notes:
        if note.level == "error":
            report_failure(BiasmonError(note.message), name)
    raise typer.Exit(max(note.exit_status for _, note in notes))


def _check_tables(records: list[Record]) -> Iterator[RenderableType]:
    for monitor, own in groupby(records, itemgetter("monitor")):
        table = cells.table(["level", "topic", "message"], wrap=["message"])
        table.show_header, table.columns[0].min_width = False, len("warning")
        for record in own:
            message = "See below." if record["level"] == "error" else printable(record["message"])
            table.add_row(cells.state(record["level"]), printable(record["topic"]), message)
        if monitor:
            yield cells.heading(monitor)
        yield table
        yield ""
