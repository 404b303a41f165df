"""What a page is made from, before anything is suppressed.

Only tables that are never rewritten are read, so the same time gives the same data for good.
"""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

import sqlalchemy as sa

from monitor.analysis.discovery.results import DiscoveryResult, of_window
from monitor.config import Monitor
from monitor.config.monitor import Reporting
from monitor.core import wording
from monitor.core.cube import UNDIVIDED, Cube
from monitor.core.dates import name_moment
from monitor.core.errors import InputError
from monitor.core.results import AlertKey, Estimate, Pairs
from monitor.metrics.compare import references_for
from monitor.metrics.mcnemar import mcnemar
from monitor.outputs.report.suppression import sizes_of
from monitor.sources.plan import STORED_DIGITS
from monitor.store.connection import Store
from monitor.store.reading import (
    Selection,
    events_as_of,
    key_of,
    last_scan,
    read_baselines,
    read_cubes,
    read_definitions,
    read_points,
    read_windows,
    stored_monitor,
)
from monitor.store.windows import decode_pairs


@dataclass(frozen=True)
class Span:
    """One window of the period."""

    position: int
    start: datetime
    end: datetime
    mature: bool
    revised: bool
    sizes: Cube  # as `suppression.sizes_of` leaves it


@dataclass(frozen=True)
class Event:
    id: int
    key: AlertKey
    firing: bool
    start: datetime  # of its window
    end: datetime
    recorded_at: datetime
    limit: float | None
    message: str
    historical: bool
    explanation: Mapping[str, Any] | None
    leading_cause: str | None
    notes: Sequence[tuple[datetime, str, str]]  # when, by whom, and what
    sizes: Cube  # of the revision that it cites


@dataclass(frozen=True)
class History:
    as_of: datetime
    asked: tuple[datetime | None, datetime | None]
    scan: Any  # the row of the scan in force
    definitions: Mapping[str, tuple[str, Mapping[str, Any]]]
    baseline: str | None
    spans: Sequence[Span]
    left_out: Sequence[Span]  # counted under another extraction definition
    events: Sequence[Event]  # of the period, and those that left an alert firing at its start
    read_points: Callable[[Sequence[str]], Iterable[Any]]  # these groups' stored measurements


@dataclass(frozen=True)
class ReportData:
    name: str
    monitor: Monitor
    settings: Reporting
    references: Mapping[str, str]
    cube: Cube
    mature: Cube  # the part of it whose outcomes are due
    digits: int  # of a histogram's bins
    # By facet, group and metric: what can't be worked out from the cube, or already has been.
    given: Mapping[tuple[str, str, str], Estimate] = field(default_factory=dict)
    history: History | None = None  # None: an audited file
    warnings: Sequence[str] = ()
    has_decisions: bool = True  # else outcomes stand in for them
    proxies: Sequence[dict[str, Any]] = ()
    discoveries: Sequence[DiscoveryResult] = ()


def monitor_zone(store: Store, name: str, as_of: datetime | None) -> ZoneInfo:
    """The zone that the monitor had then, in which a period's dates are read."""
    with store.reading() as connection:
        scan = _scan_in_force(connection, name, as_of)
        return stored_monitor(name, read_definitions(connection, scan)).zone


def _scan_in_force(connection: sa.Connection, name: str, as_of: datetime | None) -> Any:
    if scan := last_scan(connection, name, as_of):
        return scan
    if as_of and last_scan(connection, name, None):
        raise InputError(f"{name} had not been scanned by {as_of.isoformat()}. Give a later time.")
    raise InputError(f"The store has no results for {name}. Run `biasmon scan` first.")


def read_report_data(
    connection: sa.Connection, name: str, settings: Reporting, wanted: Selection
) -> ReportData:
    scan = _scan_in_force(connection, name, wanted.as_of)
    definitions = read_definitions(connection, scan)
    monitor = stored_monitor(name, definitions)
    spans: list[Span] = []
    left_out: list[Span] = []
    searches: list[DiscoveryResult] = []
    pools = {False: Cube(), True: Cube()}
    pairs: dict[tuple[str, str], Counter[str]] = {}
    for row in read_windows(connection, scan, wanted):
        start, end = (edge.astimezone(monitor.zone) for edge in (row.window_start, row.window_end))
        span = Span(row.position, start, end, row.mature, row.revision > 1, Cube())
        if row.extraction_fingerprint != scan.extraction_fingerprint:
            left_out.append(span)
            continue
        searches += of_window(row, monitor.zone)
        cube = _without_segments(monitor, Cube.decode(row.cube))
        pools[row.mature] += cube
        spans.append(replace(span, sizes=sizes_of(monitor, cube, mature=row.mature)))
        for key, own in decode_pairs(row.pairs).items():
            pairs.setdefault(key, Counter()).update(pairs=own.pairs, b=own.b, c=own.c)
    if not spans:
        raise _no_windows(name, left_out)
    announced = events_as_of(connection, scan, wanted.as_of)
    noted = [note.noted_at for _, notes in announced for note in notes]
    past = History(
        as_of=wanted.as_of or max(scan.clock, scan.written_at, *noted),
        asked=(wanted.start, wanted.end),
        scan=scan,
        definitions=definitions,
        baseline=_baseline(connection, monitor, scan, definitions["policy"][1]["baseline"]),
        spans=spans,
        left_out=left_out,
        events=_events(connection, monitor, announced, wanted, [*spans, *left_out]),
        read_points=lambda groups: read_points(connection, scan, replace(wanted, groups=groups)),
    )
    return ReportData(
        name,
        monitor,
        settings,
        references_for(monitor, json.loads(scan.default_references)),
        cube=pools[False] + pools[True],
        mature=pools[True],
        digits=STORED_DIGITS,
        given={
            (*key, "MCNEMAR"): mcnemar(Pairs(own["pairs"], own["b"], own["c"]))
            for key, own in pairs.items()
        },
        history=past,
        discoveries=searches,
    )


def _without_segments(monitor: Monitor, cube: Cube) -> Cube:
    unused = set(monitor.segments) - {monitor.strata, UNDIVIDED}
    return replace(cube, margins={k: own for k, own in cube.margins.items() if k[1] not in unused})


def _no_windows(name: str, left_out: Sequence[Span]) -> InputError:
    if left_out:
        return InputError(
            f"Every window of {name} in that period was counted under an earlier configuration. "
            "Give an --as-of from before it changed."
        )
    return InputError(
        f"{name} has no stored window in that period. `biasmon results --metric DI` lists them."
    )


def _events(
    connection: sa.Connection,
    monitor: Monitor,
    announced: Sequence[tuple[Any, list[Any]]],
    wanted: Selection,
    spans: Sequence[Span],
) -> list[Event]:
    first, last = min(span.end for span in spans), max(span.end for span in spans)
    earlier, within = {}, []
    for row, notes in announced:
        if wanted.start and row.order_time < first:
            earlier[key_of(row)] = row, notes
        elif not wanted.end or row.order_time <= last:
            within.append((row, notes))
    chosen = [(row, notes) for row, notes in earlier.values() if row.state == "firing"] + within
    cited = read_cubes(connection, {row.revision_id for row, _ in chosen})
    sizes = {revision: sizes_of(monitor, cube, mature=True) for revision, cube in cited}
    zone = monitor.zone
    return [
        Event(
            id=row.id,
            key=key_of(row),
            firing=row.state == "firing",
            start=row.window_start.astimezone(zone),
            end=row.window_end.astimezone(zone),
            recorded_at=row.clock.astimezone(zone),
            limit=row.limit_value,
            message=row.message,
            historical=row.historical,
            explanation=row.explanation and json.loads(row.explanation),
            leading_cause=row.leading_cause,
            notes=[(note.noted_at.astimezone(zone), note.noted_by, note.note) for note in notes],
            sizes=sizes[row.revision_id],
        )
        for row, notes in chosen
    ]


def _baseline(
    connection: sa.Connection, monitor: Monitor, scan: Any, configured: Mapping[str, Any] | None
) -> str | None:
    for stored in read_baselines(connection, monitor.name):
        if stored.id == scan.baseline_id:
            edges = [
                e.astimezone(monitor.zone) for e in (stored.period_start, stored.period_end) if e
            ]
            what = f"the file {stored.path}" if stored.path else wording.period(*edges)
            if not stored.accepted_by:
                return what
            when = name_moment(stored.accepted_at.astimezone(monitor.zone))
            return f"{what}, accepted by {stored.accepted_by} on {when}: {stored.reason}"
    if not configured:
        return None
    if "windows" in configured:
        return f"the first {wording.counted(configured['windows'], 'window')} with rows"
    return configured.get("path") or f"from {configured['start']} up to {configured['end']}"
