"""An engine that biasmon has no dialect for, held to counts that DuckDB makes from its rows."""

from collections.abc import Iterator, Mapping
from contextlib import closing, nullcontext
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import pairwise
from math import isclose

from monitor.config import Monitor
from monitor.core.errors import InputError
from monitor.core.windows import Window
from monitor.core.wording import period
from monitor.onboarding.advice import own_windows
from monitor.onboarding.note import CheckNote
from monitor.sources.counting import CubeReader
from monitor.sources.plan import LOG, Filter, Plan, side_tables
from monitor.sources.snapshot import Snapshot
from monitor.sources.sql.dialect import SqlTable
from monitor.sources.sql.dialects import dialect_for
from monitor.sources.sql.snapshot import SqlSnapshot, connect, describe
from monitor.sources.sql.timeline import PLACED

_LATEST_WINDOWS = 32
_SPARE = timedelta(days=1)  # more than an engine can be wrong by, in the zone of a window's bounds

_Counts = dict[object, float]


def recount(
    monitor: Monitor, snapshot: Snapshot, span: Window, first: datetime
) -> Iterator[CheckNote]:
    """`span` has the latest rows, and `first` is the time from which the monitor has any."""
    if not monitor.source.url or dialect_for(monitor.url_of(LOG)).is_verified:
        return
    sides = side_tables(monitor)
    # With a table elsewhere, the engine joins nothing. It only chooses the log's rows.
    joined = [] if any(own.url or own.path for own in sides.values()) else sides
    with connect(monitor, LOG) as database:
        tables = {name: describe(*database, monitor, name) for name in (LOG, *joined)}
        engine = SqlSnapshot(*database, snapshot.plan, tables)
        window = _settled_window(monitor, engine, span, first)
        named = period(*(own.astimezone(monitor.zone) for own in (window.start, window.end)))
        theirs = _counts(engine, window, tables)
        try:
            ours = _counts_of_rows(monitor, engine, tables, window)
        except InputError as error:
            yield CheckNote("warning", "engine", f"Its counts can't be verified. {error}")
            return
        if _agree(theirs, ours):
            yield CheckNote("ok", "engine", f"Its counts for {named} equal those of its rows.")
        elif not _agree(theirs, _counts(engine, window, tables)):
            message = f"The rows of {named} changed while they were recounted. Run check again."
            yield CheckNote("warning", "engine", message)
        else:
            wrong = InputError(
                f"{monitor.place('source', 'url')}: the engine's counts for {named} differ from "
                "those made from its rows, so its results would be wrong. Have an unmatched LEFT "
                "JOIN give NULL (in ClickHouse, set join_use_nulls), text compare exactly, and the "
                "session be on UTC. Trim any spaces from join keys. Or export the log as Parquet."
            )
            yield CheckNote.of("engine", wrong)


def _settled_window(monitor: Monitor, log: SqlSnapshot, span: Window, first: datetime) -> Window:
    """The last but one that has rows, as the last may still be filling."""
    windows = own_windows(monitor, log, span, first)[-_LATEST_WINDOWS:]
    if monitor.window.rows:  # by time alone, as a copy may order ids in another way
        ends = sorted({span.start, *(own.end for own in windows)})
        windows = [Window(at, start, end) for at, (start, end) in enumerate(pairwise(ends))]
    filled = [windows[at] for at, _ in log.sizes(windows)] if windows else []
    return filled[-2:][0] if filled else span


def _counts_of_rows(
    monitor: Monitor, engine: SqlSnapshot, tables: Mapping[str, SqlTable], window: Window
) -> _Counts:
    """The engine is trusted only to give the rows near the window, and those with given keys."""
    # Imported here so that a check of any other source doesn't pay for loading DuckDB.
    from monitor.sources.embedded.databases import copy_matches, copy_windows
    from monitor.sources.embedded.workspace import Workspace

    plan, spare = engine.plan, _SPARE + monitor.source.dedupe_within * bool(monitor.source.dedupe)
    around = Window(0, window.start - spare, window.end + spare)
    with closing(Workspace(monitor.place("source"))) as workspace:
        log = copy_windows(workspace, engine.under(_letting_all_pass(plan)), [around]).table
        copies = {LOG: replace(log, kinds={n: k for n, k in log.kinds.items() if n != PLACED})}
        alone = workspace.snapshot(plan, {LOG: copies[LOG]})
        for name in tables.keys() - {LOG}:
            copies[name] = copy_matches(
                workspace,
                lambda: nullcontext((engine.dialect, engine.connection)),
                tables[name],
                name,
                alone,
                [window],
            ).table
        return _counts(workspace.snapshot(plan, copies), window, copies)


def _letting_all_pass(plan: Plan) -> Plan:
    """It still reads the columns that `where` names."""
    fields = (replace(own.field, bands=()) for own in plan.conditions)
    return replace(plan, filters=tuple(Filter(own, frozenset(), keeps=False) for own in fields))


def _counts(snapshot: SqlSnapshot, window: Window, tables: Mapping[str, SqlTable]) -> _Counts:
    if not tables.keys() >= snapshot.plan.joins.keys():
        return {(): sum(rows for _, rows in snapshot.sizes([window]))}
    (cube,) = CubeReader(snapshot.plan).read(snapshot, [window])
    cells = [((key, cell), own) for key, m in cube.margins.items() for cell, own in m.items()]
    every = [*cells, *cube.sums.items(), ("total", cube.total)]
    return dict(
        [*cube.notes.items(), *(((k, at), n) for k, own in every for at, n in enumerate(own))]
    )


def _agree(one: _Counts, other: _Counts) -> bool:
    """To 12 digits, as an engine may have to sum in floating point."""
    return all(isclose(one.get(key, 0), other.get(key, 0), rel_tol=1e-12) for key in one | other)
