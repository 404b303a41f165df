"""`biasmon report`: a monitor's history as one page."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer

from monitor.cli import options
from monitor.cli.options import DEFAULT_CONFIG, ConfigPath, MinCell, open_store
from monitor.cli.output import printable, say, warn_of_pruning
from monitor.core.errors import InputError


def report(
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE.html", help="The page to write.")
    ],
    monitor: options.MonitorName = None,
    config_path: ConfigPath = DEFAULT_CONFIG,
    start: options.Start = None,
    end: options.End = None,
    as_of: Annotated[
        str | None,
        typer.Option(metavar="TIME", help="As the store stood at this time (UTC if no offset)."),
    ] = None,
    min_cell: MinCell = None,
) -> None:
    """Write a monitor's findings and their evidence as one self-contained HTML page."""
    from monitor.config.monitor import Reporting
    from monitor.outputs.report.page import monitor_page
    from monitor.outputs.saving import check_destination, write_page
    from monitor.store.history import Selection

    then = options.moment(as_of, "--as-of", UTC)
    config, store = open_store(config_path)
    inputs = [config.path, *filter(None, [store.file])]
    check_destination(output, "--output", inputs)
    with store.reading() as view:
        known = dict.fromkeys([*config.names, *view.scanned_monitors()])
    name = options.one_of(monitor, known if monitor else config.names or known)
    settings = next((own.report for own in config.monitors if own.name == name), Reporting())
    if min_cell is not None:
        settings = settings.model_copy(update={"min_cell": min_cell})
    elif broken := [entry for entry in config.broken if entry.name == name]:
        # Its own min_cell can't be read, and the default may suppress less.
        raise InputError(f"{broken[0].error} To report on it meanwhile, give --min-cell.")
    with store.reading() as view:
        history = view.require_history(name, then)
        since, until = options.period(start, end, history.zone)
        warn_of_pruning(history, Selection(start=since, end=until))
    page = monitor_page(store, name, settings, start=since, end=until, as_of=then)
    write_page(page, output, "--output", inputs)
    if then and then > datetime.now(UTC):
        say("Warning: --as-of is in the future, so later scans will change this report.")
    print(printable(output))
