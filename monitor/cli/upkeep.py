"""`biasmon rename` and `biasmon prune`: the two commands that change history."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Annotated

import typer
from rich.console import RenderableType

from monitor.cli import cells, options
from monitor.cli.flags import refuse
from monitor.cli.options import DEFAULT_CONFIG, ConfigPath, Format, Formatting, Monitors, open_store
from monitor.cli.output import emit, printable, say
from monitor.core.errors import InputError
from monitor.core.results import Record
from monitor.core.wording import quoted


def rename(
    old: Annotated[str, typer.Argument(help="The name in the store.")],
    new: Annotated[str, typer.Argument(help="The name that the configuration has, or will have.")],
    replace: Annotated[
        bool, typer.Option("--replace", help="Drop any history that the new name has.")
    ] = False,
    by: options.By = None,
    config_path: ConfigPath = DEFAULT_CONFIG,
) -> None:
    """Move a monitor's history and alerts to a new name. It doesn't edit the configuration."""
    from monitor.scan import upkeep

    config, store = open_store(config_path)
    upkeep.rename(store, old, new, replace=replace, by=options.author(by))
    print(printable(f"Renamed {old} to {new}."))
    if new not in config.names:
        say(f"Now change its name in {config.path}. It is not scanned until then.")


def prune(
    monitor: Monitors = None,
    older_than: Annotated[
        str | None, typer.Option(metavar="AGE", help="Windows that ended this long ago, as 400d.")
    ] = None,
    before: Annotated[
        str | None,
        typer.Option(metavar="TIME", help="Windows that ended by then, in the monitor's zone."),
    ] = None,
    superseded: Annotated[
        bool, typer.Option("--superseded", help="Revisions that a later one has replaced.")
    ] = False,
    removed: Annotated[
        bool, typer.Option("--removed", help="All of a named monitor that is no longer configured.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Count, and change nothing.")] = False,
    by: options.By = None,
    config_path: ConfigPath = DEFAULT_CONFIG,
    style: Formatting = Format.TABLE,
) -> None:
    """Drop old or superseded history for good. What alerts still need is kept."""
    from monitor.core.dates import parse_duration
    from monitor.scan import upkeep

    if removed:
        given = {"older-than": older_than, "before": before, "superseded": superseded}
        refuse("drops part of a history. Drop it, or drop --removed.", given)
        if len(monitor or ()) != 1:
            raise InputError("--removed takes one monitor, as in `biasmon prune NAME --removed`.")
    elif older_than and before:
        raise InputError("--older-than and --before both give an age. Keep one.")
    elif not (older_than or before or superseded):
        raise InputError("Say what to prune: --older-than, --before, --superseded or --removed.")
    try:
        cutoff = datetime.now(UTC) - parse_duration(older_than) if older_than else None
    except ValueError as fix:
        raise InputError(f"--older-than is {quoted(older_than)}. {fix}") from None
    (config, store), author = open_store(config_path), options.author(by)
    with store.reading() as view:
        zones = view.zones

    def records() -> Iterator[Record]:
        if removed and monitor:
            yield upkeep.prune_removed(config, store, monitor[0], by=author, dry_run=dry_run)
            return
        for name in options.with_history(monitor, config, list(zones)):
            age = cutoff or options.moment(before or None, "--before", zones[name])
            yield upkeep.prune(
                config, store, name, before=age, superseded=superseded, by=author, dry_run=dry_run
            )

    emit(list(records()), upkeep.PRUNE_FIELDS, style, _tables)
    if not dry_run and not store.compact():
        say("Warning: a reader is using the store's -wal file. Prune again to clear it.")


def _tables(records: list[Record]) -> Iterator[RenderableType]:
    counts = ["windows", "revisions", "measurements", "events", "notifications"]
    table = cells.table(["monitor", *counts], numeric=counts)
    for record in records:
        table.add_row(printable(record["monitor"]), *(f"{record[name]:,}" for name in counts))
    yield table if records else "No monitor has a history to prune."
    for record in records:
        yield from (printable(f"Kept in {record['monitor']}. {why}") for why in record["kept"])
    if any(record["dry_run"] for record in records):
        yield "This was a dry run. Nothing was changed."
