"""Options that several commands share, and what each one means."""

import getpass
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime, tzinfo
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from monitor.core.errors import InputError
from monitor.core.wording import listed, quoted, suggestion

if TYPE_CHECKING:
    from monitor.config import Config
    from monitor.outputs.report.data import Reader
    from monitor.store.connection import Store

DEFAULT_CONFIG = Path("monitors.yml")


ConfigPath = Annotated[
    Path, typer.Option("--config", "-c", envvar="BIASMON_CONFIG", help="The configuration file.")
]
# Commands that read no configuration take the option too, so that scripts can always pass it.
UnusedConfig = Annotated[Path, typer.Option("--config", "-c", hidden=True)]
Monitors = Annotated[
    list[str] | None, typer.Option("--monitor", "-m", help="Only this monitor; may be repeated.")
]
MonitorName = Annotated[
    str | None, typer.Argument(metavar="[MONITOR]", help="Needed when there are several.")
]
Start = Annotated[
    str | None,
    typer.Option("--from", metavar="TIME", help="A date or time, in the monitor's zone."),
]
End = Annotated[str | None, typer.Option("--to", metavar="TIME", help="The end, not included.")]
Now = Annotated[
    str | None,
    typer.Option(metavar="TIME", help="Act as if it were this time (ISO 8601; UTC if no offset)."),
]
By = Annotated[str | None, typer.Option(help="Who is doing this. Default: the login name.")]
AlertFacet = Annotated[str | None, typer.Option(help="Only alerts on this facet.")]
AlertGroup = Annotated[str | None, typer.Option(help="Only alerts on this group.")]
AlertMetric = Annotated[str | None, typer.Option(help="Only alerts on this metric.")]

MinCell = Annotated[
    int | None,
    typer.Option(
        min=0,
        max=10**6,
        metavar="N",
        help="Suppress figures that rest on fewer people (10 by default). 0 shows all.",
    ),
]


For = Annotated[
    str | None,
    typer.Option(
        "--for", metavar="READER", help="Who the report is for: board, examiner or ll144."
    ),
]
Facts = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME=TEXT", help="A fact of your own for the report; may be repeated."),
]


def reader(name: str | None, min_cell: int | None) -> "Reader | None":
    from monitor.outputs.report.data import READERS

    found = next((own for own in READERS if own == (name or "").casefold()), None)
    if name is not None and found is None:
        raise InputError(f"--for is {quoted(name)}. Use {listed(READERS, last='or')}.")
    if found == "ll144" and min_cell:
        raise InputError(
            "--min-cell can't go with --for ll144, as the law's summary gives the figures of every "
            "category. Drop one of the two."
        )
    return found


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"


Formatting = Annotated[Format, typer.Option("--format", "-f", help="How to print the data.")]


def moment(text: str | None, option: str, zone: tzinfo) -> datetime | None:
    from monitor.core.dates import parse_moment

    if text is None:
        return None
    try:
        parsed = parse_moment(text)
    except ValueError as error:
        raise InputError(f"{option} is {quoted(text)}. {error}") from None
    return parsed if parsed.tzinfo else parsed.replace(tzinfo=zone)


def period(
    start: str | None, end: str | None, zone: tzinfo
) -> tuple[datetime | None, datetime | None]:
    since, until = moment(start, "--from", zone), moment(end, "--to", zone)
    if since and until and since >= until:
        raise InputError("--to is not after --from. It is not included, so name the day after.")
    return since, until


def one_of(name: str | None, known: Iterable[str]) -> str:
    """The named monitor, or the only one."""
    known = list(known)
    if name is None and len(known) == 1:
        return known[0]
    if name is None:
        raise InputError(f"Name the monitor. There are {listed(known)}.")
    if name not in known:
        raise InputError(
            f"There is no monitor {quoted(name)}. {suggestion(name, known)}"
            f"There are {listed(known)}."
        )
    return name


def signature(by: str | None, text: str, option: str) -> str:
    """Who is recorded as the author of `text`, which the audit trail needs both of."""
    if not text.strip():
        raise InputError(f"{option} is empty. Say why, for whoever reads this years from now.")
    return author(by)


def author(by: str | None) -> str:
    try:
        return (by or "").strip() or getpass.getuser()
    except (KeyError, OSError):
        raise InputError("This process has no login name. Say who you are with --by.") from None


def open_store(path: Path) -> tuple["Config", "Store"]:
    from monitor.config import load_config
    from monitor.store.connection import Store

    config = load_config(path)
    return config, Store(config).prepare()


def scope(facet: str | None, group: str | None, metric: str | None) -> dict[str, str | None]:
    """Which of a monitor's alerts are meant. None stands for all."""
    from monitor.metrics.catalogue import canonical_code

    with suppress(ValueError):  # a data alert's name is no metric's
        metric = metric and canonical_code(metric)
    return {"facet": facet, "group": group, "metric": metric}


def metric_code(spelling: str, option: str = "--metric") -> str:
    from monitor.metrics.catalogue import canonical_code

    try:
        return canonical_code(spelling)
    except ValueError as fix:
        raise InputError(f"{option} is {quoted(spelling)}. {fix}") from None


def with_history(asked: list[str] | None, config: "Config", stored: list[str]) -> list[str]:
    known = dict.fromkeys([*config.names, *stored])
    names = [one_of(name, known) for name in asked] if asked else known
    return [name for name in dict.fromkeys(names) if name in stored]
