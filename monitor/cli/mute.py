"""`biasmon mute` and `biasmon unmute`: holding back notifications for a time."""

from typing import Annotated

import typer

from monitor.cli import cells, options
from monitor.cli.options import (
    DEFAULT_CONFIG,
    ConfigPath,
    Format,
    Formatting,
    MonitorName,
    open_store,
)
from monitor.cli.output import emit
from monitor.core.errors import InputError


def mute(
    reason: Annotated[str, typer.Option(help="Why nobody need be told.")],
    monitor: MonitorName = None,
    until: Annotated[
        str | None,
        typer.Option("--until", "--for", metavar="END", help="A time, or a duration such as 7d."),
    ] = None,
    facet: options.AlertFacet = None,
    group: options.AlertGroup = None,
    metric: options.AlertMetric = None,
    by: options.By = None,
    config_path: ConfigPath = DEFAULT_CONFIG,
    style: Formatting = Format.TABLE,
) -> None:
    """Hold back a monitor's notifications until a set time. Its alerts still start and end."""
    from monitor.scan import muting
    from monitor.store.mutes import MUTE_FIELDS

    config, store = open_store(config_path)
    chosen = config.monitor(options.one_of(monitor, config.names))
    if not until:
        raise InputError("A mute needs an end. Add --until 2027-01-31, or --for 7d.")
    scope, author = options.scope(facet, group, metric), options.signature(by, reason, "--reason")
    record = muting.mute(chosen, store, scope, until=until, by=author, reason=reason)
    emit([record], MUTE_FIELDS, style, lambda records: map(cells.mute, records))


def unmute(
    monitor: MonitorName = None,
    ids: Annotated[
        list[int] | None, typer.Option("--id", help="A mute from `status`; may be repeated.")
    ] = None,
    facet: options.AlertFacet = None,
    group: options.AlertGroup = None,
    metric: options.AlertMetric = None,
    reason: Annotated[str, typer.Option(help="Why it ends early.")] = "",
    by: options.By = None,
    config_path: ConfigPath = DEFAULT_CONFIG,
    style: Formatting = Format.TABLE,
) -> None:
    """End mutes early: all of a monitor's, or those named. What they held back is sent."""
    from monitor.outputs.notify.delivery import send_notifications
    from monitor.scan import muting
    from monitor.store.mutes import MUTE_FIELDS

    config, store = open_store(config_path)
    chosen = config.monitor(options.one_of(monitor, config.names))
    scope = options.scope(facet, group, metric)
    lifted = muting.unmute(chosen, store, ids or [], scope, by=options.author(by), reason=reason)
    emit(lifted, MUTE_FIELDS, style, lambda records: map(cells.mute, records))
    send_notifications(config, store, [chosen.name])
