"""`biasmon status`: each monitor's health."""

from collections.abc import Iterator
from datetime import UTC, datetime

from rich.console import RenderableType

from monitor.cli import cells
from monitor.cli.options import DEFAULT_CONFIG, ConfigPath, Format, Formatting, Monitors, open_store
from monitor.cli.output import emit, printable
from monitor.core.results import Record
from monitor.core.wording import counted


def status(
    config_path: ConfigPath = DEFAULT_CONFIG,
    monitor: Monitors = None,
    style: Formatting = Format.TABLE,
) -> None:
    """Print each monitor's health; for one monitor, each of its checks too."""
    from monitor.store.reading import STATUS_FIELDS

    config, store = open_store(config_path)
    with store.reading() as view:
        found = view.status(config, monitor, datetime.now(UTC))
    emit(found, STATUS_FIELDS, style, status_tables)


def status_tables(records: list[Record]) -> Iterator[RenderableType]:
    numeric = ["firing", "watch"]
    words = ["monitor", "owner", "health", "last scan", "data until"]
    fleet = cells.table([*words, *numeric], numeric=numeric, wrap=words)
    for record in records:
        fleet.add_row(
            printable(record["monitor"]),
            printable(record["owner"] or cells.NOTHING),
            cells.state(record["health"]),
            cells.when(record["last_success"]),
            cells.when(record["latest_window_end"]),
            *(cells.count(record[name]) for name in numeric),
        )
    yield fleet
    for record in records:
        if record["error"]:
            yield cells.remark(record["error"])
        yield from (cells.remark(f"{record['monitor']}: {note}") for note in _notes(record))
        yield from (cells.remark(cells.mute(own)) for own in record["mutes"])
    if len(records) == 1 and records[0]["checks"]:
        yield from _checks(records[0]["checks"])


def _notes(record: Record) -> Iterator[str]:
    ended, mature = record["health"] == "ended", record["mature_window_end"]
    if record["last_error"] and not record["error"]:
        scans, last = counted(record["failures"], "scan"), cells.when(record["last_error_at"])
        yield f"{scans} failed in a row, the last at {last}. {record['last_error']}"
    if waiting := record["notifications_waiting"]:
        why = record["notification_error"] or ""
        yield f"{counted(waiting, 'notification')} not yet sent. {why}"
    if record["strays"]:
        yield record["strays"]
    if record["warm_up"] and not ended:
        yield (
            f"warming up for {counted(record['warm_up'], 'more window')}. "
            "Until it has learned its noise, only a large breach pages."
        )
    if mature and mature < record["latest_window_end"]:
        yield f"outcomes are judged until {cells.when(mature)}. Later windows await theirs."
    if rows := record["pending_rows"]:
        yield f"{rows:,} rows {'filled no last window' if ended else 'pending'}."


def _checks(checks: list[Record]) -> Iterator[RenderableType]:
    figures = {
        "pooled": "pooled",
        "min": "limit_low",
        "max": "limit_high",
        "can detect": "detectable_gap",
    }
    if mixed := any(check["mix_shift"] is not None for check in checks):
        figures["from mix"] = "mix_shift"
    warming = any(check["warm_up"] for check in checks)
    numeric = [*figures, *["warm-up"] * warming]
    rows = cells.table(
        ["group", "metric", "kind", "state", *numeric], numeric=numeric, wrap=["group"]
    )
    for check in checks:
        if check["kind"] != "data" or check["state"] != "ok":
            rows.add_row(
                cells.subject(check),
                check["metric"],
                check["kind"],
                cells.state(check["state"]),
                *(cells.number(check[name]) for name in figures.values()),
                *[cells.count(check["warm_up"])] * warming,
            )
    if not rows.row_count:
        return
    yield ""
    yield rows
    yield cells.remark("pooled: the last 28 eligible windows together.")
    yield cells.remark("can detect: the least breach that would fire in 28 windows, half the time.")
    if mixed:
        yield cells.remark("from mix: the part of pooled that is due to a shift among strata.")
    if warming:
        yield cells.remark("warm-up: windows to go until its noise has been learned.")
    if any(check["kind"] == "watch" for check in checks):
        yield cells.remark("A check of kind watch never pages. Give its metric a limit for that.")
