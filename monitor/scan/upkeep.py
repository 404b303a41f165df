"""Renaming a monitor, and pruning as much of its history as its alerts can do without."""

from collections.abc import Iterator
from datetime import UTC, datetime

from monitor.alerting import maturity
from monitor.alerting.base import encode_base
from monitor.alerting.checks import RECENT_WINDOWS
from monitor.alerting.rules import Rules
from monitor.analysis.explain import causes
from monitor.config import Config, Monitor
from monitor.config.fingerprints import extraction_definition, policy_definition
from monitor.core.errors import InputError
from monitor.core.results import Record
from monitor.core.wording import counted, listed, quoted, suggestion
from monitor.scan.baseline import baseline_in_force, baseline_windows
from monitor.scan.judge import replay, starting_point
from monitor.scan.observe import shrinkage_detail
from monitor.scan.run import Scan
from monitor.sources.people import windows_back
from monitor.store.connection import Store
from monitor.store.reading import ReadModel
from monitor.store.transaction import Transaction
from monitor.store.upkeep import Upkeep, former_names
from monitor.store.windows import StoredWindow, Windows

_COUNTED = {
    "windows": "window_state",
    "revisions": "revision",
    "measurements": "measurement",
    "events": "event",
    "notifications": "outbox",
}
PRUNE_FIELDS = ("monitor", *_COUNTED, "kept", "dry_run")


def rename(store: Store, old: str, new: str, *, replace: bool, by: str) -> None:
    try:
        Monitor.check_name(new)
    except ValueError as fix:
        raise InputError(f"The new name is {quoted(new)}. {fix}") from None
    if old == new:
        raise InputError(f"The old name and the new are both {quoted(old)}. Give another.")
    with store.keeping_up(old, new) as connection:
        view = ReadModel(connection)
        _require_stored(view, old)
        if view.history(new):
            if not replace:
                raise InputError(
                    f"{new} has been scanned, and has a history of its own. To drop that and give "
                    f"it the history of {old}, add --replace."
                )
            with (other := Upkeep(connection, new)).recorded("prune", by, replaced_by=old):
                other.drop_monitor()
        with (upkeep := Upkeep(connection, old)).recorded("rename", by, to=new):
            upkeep.rename(new)


def prune_removed(config: Config, store: Store, name: str, *, by: str, dry_run: bool) -> Record:
    if name in config.names:
        raise InputError(f"{name} is still in {config.path}. Remove it there first.")
    for entry in config.broken:
        if entry.is_file or entry.name.endswith("]"):  # as in monitors[2], which has no name
            raise InputError(f"{name} may still be configured. Mend this first: {entry.error}")
    with store.keeping_up(name, dry_run=dry_run) as connection:
        _require_stored(ReadModel(connection), name)
        for old, new in former_names(connection).items():
            if new == name and old in config.names:
                raise InputError(f"{name} is still in {config.path}, as {old}. Rename it there.")
        with (upkeep := Upkeep(connection, name)).recorded("prune", by, removed=True):
            upkeep.drop_monitor()
    return _record(name, upkeep, [], dry_run)


def prune(
    config: Config,
    store: Store,
    name: str,
    *,
    before: datetime | None,
    superseded: bool,
    by: str,
    dry_run: bool,
) -> Record:
    monitor = next((own for own in config.monitors if own.name == name), None)
    with store.keeping_up(name, dry_run=dry_run) as connection:
        transaction, upkeep, kept = Transaction(connection, name), Upkeep(connection, name), []
        if (noted := transaction.noted()) and noted.backlog:
            return _record(name, upkeep, ["Everything: a scan is unfinished."], dry_run)
        with upkeep.recorded("prune", by, before=before, superseded=superseded):
            if superseded:
                upkeep.drop_superseded()
                if waiting := len(transaction.outbox.waiting()):
                    kept.append(f"{counted(waiting, 'notification')}: not sent yet.")
            if before and monitor:
                kept += _prune_by_age(transaction, upkeep, monitor, before)
            elif before and name in config.names:
                kept.append("Every window: its configuration is broken.")
            elif before:
                kept.append("Every window: it is not configured. --removed drops its history.")
            upkeep.drop_sent(None if superseded else before)
    return _record(name, upkeep, kept, dry_run)


def _prune_by_age(
    transaction: Transaction, upkeep: Upkeep, monitor: Monitor, before: datetime
) -> list[str]:
    """Returns what was old enough and stays, and why."""
    scan, previous = Scan(transaction, monitor, None), transaction.previous
    policy = policy_definition(monitor).fingerprint
    if not (previous and scan.up_to_date and previous.policy_fingerprint == policy):
        return ["Every window: it has not been scanned as it is now configured."]
    windows, rules = scan.counted_windows(), scan.rules()
    upkeep.drop_earlier_series(windows.series_id, before)
    state, members = starting_point(windows, rules)
    if not (old := [own for own in members if own.window.end <= before]):
        return []
    in_force = baseline_in_force(transaction, monitor, scan.references, scan.now)
    baseline = [own.window.position for own in baseline_windows(monitor, windows, in_force)]
    learns = bool(monitor.alerts.drift) and not (in_force and in_force.cube)
    needed, why = min(_needs(windows, rules, members, baseline_may_change=learns))
    going = [own for own in old if own.window.position < needed]
    kept = [f"{counted(len(old) - len(going), 'window')}: {why}."] if going != old else []
    if not going:
        return kept
    for _ in replay(windows, going, state, rules, scan.references):
        pass
    through, back = going[-1].window.position, windows_back(monitor) if monitor.person else 0
    edges = {at - step for at in (*baseline, through + 1) for step in range(1, back + 1)}
    upkeep.drop_through(windows.series_id, through, encode_base(state, rules), baseline, edges)
    if staying := sum(at <= through for at in baseline):
        kept.append(f"{counted(staying, 'window')}: the drift baseline.")
    cited = {own.transition.window_end for own in transaction.events()}
    if ends := sum(own.window.end in cited for own in going if own.window.position not in baseline):
        kept.append(f"The counts of {counted(ends, 'window')}: alert events cite them.")
    return kept


def _needs(
    windows: Windows, rules: Rules, members: list[StoredWindow], *, baseline_may_change: bool
) -> Iterator[tuple[int, str]]:
    """Positions from which later scans need the windows, each with the reason."""
    monitor, first = rules.monitor, members[0].window.position
    extraction = extraction_definition(monitor).fingerprint
    unsealed = [*windows.open(extraction), members[-1]][0].window.position
    yield (
        unsealed - causes.LOOKBACK,
        f"a new alert is explained from the {causes.LOOKBACK} windows before an unsealed one",
    )
    lookbacks = [(RECENT_WINDOWS, mature, "checks pool") for mature in (False, True)]
    if monitor.finds_maturity:
        lookbacks += [(maturity.LOOKBACK + RECENT_WINDOWS, False, "maturity is found from")]
    for count, mature, what in lookbacks:
        for own in windows.with_rows(extraction, count, newest=True, mature=mature)[:1]:
            kind = "mature windows" if mature and monitor.outcome else "windows"
            yield own.window.position, f"{what} the last {count} {kind} with rows"
    if shrinkage_detail(windows, monitor, datetime.now(UTC)):
        yield windows.shrunk()[0].window.position, "SOURCE_SHRANK is firing for them"
    if baseline_may_change and rules.baseline:
        sealed = (own.window for own in members if own.rows and own.window.position < unsealed)
        if not any((own.end, own.position) > rules.baseline.after for own in sealed):
            yield first, "the drift baseline is not sealed yet"


def _require_stored(view: ReadModel, name: str) -> None:
    if name in view.monitors:
        return
    if new := former_names(view.connection).get(name):
        raise InputError(f"{name} has already been renamed to {new}. Use that name.")
    known = list(view.monitors)
    fix = f"It has {listed(known)}." if known else "It has none: check `store`."
    raise InputError(f"The store has no monitor {quoted(name)}. {suggestion(name, known)}{fix}")


def _record(name: str, upkeep: Upkeep, kept: list[str], dry_run: bool) -> Record:
    counts = {field: upkeep.counts[table] for field, table in _COUNTED.items()}
    return {"monitor": name, **counts, "kept": kept, "dry_run": dry_run}
