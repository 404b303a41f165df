"""`biasmon notify-test`: proving the routes to owners."""

from typing import Annotated

import typer

from monitor.cli.options import DEFAULT_CONFIG, ConfigPath
from monitor.cli.output import printable, report_failure
from monitor.core.errors import InputError
from monitor.core.wording import listed, quoted, suggestion


def notify_test(
    owner: Annotated[
        str | None,
        typer.Argument(metavar="[OWNER]", help="An owner, or one of its monitors. Default: all."),
    ] = None,
    named: Annotated[
        str | None,
        typer.Option("--owner", "--monitor", "-m", metavar="NAME", help="The same as OWNER."),
    ] = None,
    config_path: ConfigPath = DEFAULT_CONFIG,
) -> None:
    """Send a test message on each route to an owner. It needs no store."""
    from monitor.config import load_config
    from monitor.outputs.notify.message import trial
    from monitor.outputs.notify.routes import routes_of

    config, owner = load_config(config_path), owner or named
    known = [name for name, routes in config.notify.items() if routes]
    if not known:
        raise InputError(f"{config.path} has no routes. Add notify: {{OWNER: [APPRISE_URL]}}.")
    if owner not in known:
        owner = next((own.owner for own in config.monitors if own.name == owner), owner)
    if owner and owner not in known:
        raise InputError(
            f"{config.path} has no route to {quoted(owner)}. {suggestion(owner, known)}"
            f"Under notify there are {listed(known)}."
        )
    status = 0
    for name in [owner] if owner else known:
        message = trial(name, [own.name for own in config.monitors if own.owner == name])
        for number, route in enumerate(routes_of(config, name)):
            try:
                route.send(message)
                print(printable(f"notify.{name}[{number}] took the message."))
            except Exception as error:
                status = max(status, report_failure(error))
    raise typer.Exit(status)
