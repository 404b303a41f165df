"""The read model."""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

import sqlalchemy as sa

from monitor.config import Config, Monitor
from monitor.config.choice import judged_codes
from monitor.config.fingerprints import baseline_digest
from monitor.core.cube import Cube
from monitor.core.results import AlertKey, Record
from monitor.metrics.catalogue import METRICS, needs_outcomes
from monitor.store.schema import (
    acknowledgement,
    baseline,
    definition,
    event,
    group_size,
    judgement,
    measurement,
    monitor,
    overlaps,
    revision,
    scan,
    series,
    standing,
    window,
)

_IN_ORDER = event.c.order_time, event.c.order_position, event.c.id
_EVENTS = (
    sa.select(
        event,
        window.c.position,
        window.c.window_start,
        window.c.window_end,
        revision.c.revision,
        scan.c.clock,
        scan.c.policy_fingerprint,
    )
    .join_from(event, revision)
    .join(window)
    .join(scan, (scan.c.monitor == event.c.monitor) & (scan.c.number == event.c.scan_number))
    .order_by(event.c.monitor, *_IN_ORDER)
)

RESULT_FIELDS = (
    *("monitor", "window_start", "window_end", "revision", "facet", "group", "reference"),
    *("metric", "value", "low", "high", "p_value", "n_group", "n_reference", "n_unknown"),
    *(
        "reason",
        "provisional",
        "inferred",
        "rows",
        "invalid_decisions",
        "outcome_coverage",
        "detail",
    ),
    *("recorded_at", "window_fingerprint", "extraction_fingerprint", "policy_fingerprint"),
    "version",
)
ALERT_FIELDS = (
    *("id", "monitor", "facet", "group", "metric", "kind", "state", "window_start", "window_end"),
    *("revision", "value", "limit", "message", "historical", "cause", "active", "ticket"),
    *("recorded_at", "policy_fingerprint", "acknowledgements", "leading_cause", "explanation"),
    "inferred",
)
STATUS_FIELDS = (
    *("monitor", "owner", "health", "error", "last_success", "windows", "latest_window_end"),
    *("rows", "pending_rows", "invalid_decisions", "unknown", "outcome_coverage"),
    *("outcome_conflicts", "firing", "watch", "checks"),
)
BASELINE_FIELDS = ("monitor", "accepted_at", "by", "reason", "from", "to", "path", "in_force")

_MEANING = ("column", "type", "favorable", "unfavorable")


@dataclass(frozen=True)
class Selection:
    facet: str | None = None
    groups: Sequence[str] = ()
    metrics: Sequence[str] = ()
    start: datetime | None = None
    end: datetime | None = None
    as_of: datetime | None = None
    all_revisions: bool = False
    all_series: bool = False
    latest: bool = False  # only the newest window with rows, and the newest mature one


def last_scan(connection: sa.Connection, monitor: str, as_of: datetime | None) -> Any:
    """The monitor's last scan that wrote anything, or the last one at `as_of`."""
    own = scan.c.monitor == monitor
    query = sa.select(scan).where(own)
    if as_of:
        query = query.where(scan.c.clock <= as_of)
        born = connection.scalar(sa.select(scan.c.written_at).where(own, scan.c.number == 1))
        # `scan --now` can stage a history from before the store existed. From then on the wall
        # clock counts too, so that no backdated scan can alter what was known at a real time.
        if born and as_of >= born:
            query = query.where(scan.c.written_at <= as_of)
    return connection.execute(query.order_by(scan.c.number.desc()).limit(1)).first()


def read_results(connection: sa.Connection, monitor: str, wanted: Selection) -> Iterator[Any]:
    if (upto := last_scan(connection, monitor, wanted.as_of)) is None:
        return
    judged = _judgements(monitor, upto, wanted)
    if wanted.latest:
        newest = judged.where(revision.c.n_rows > 0).order_by(window.c.position.desc()).limit(1)
        ids = [connection.scalar(q) for q in (newest, newest.where(judgement.c.mature))]
        judged = judged.where(judgement.c.id.in_([found for found in ids if found]))
    filters: list[sa.ColumnElement[bool]] = []
    filters += [measurement.c.metric.in_(wanted.metrics)] if wanted.metrics else []
    filters += [measurement.c.facet == wanted.facet] if wanted.facet else []
    filters += [measurement.c.group_name.in_(wanted.groups)] if wanted.groups else []
    query = (
        judged.with_only_columns(
            measurement,
            window.c.window_start,
            window.c.window_end,
            revision.c.revision,
            revision.c.n_rows,
            revision.c.n_invalid,
            revision.c.n_outcomes,
            revision.c.extraction_fingerprint,
            series.c.window_fingerprint,
            scan.c.policy_fingerprint,
            scan.c.clock,
            scan.c.version,
        )
        .join(measurement, measurement.c.judgement_id == judgement.c.id)
        .join(scan, (scan.c.monitor == monitor) & (scan.c.number == judgement.c.scan_number))
        .where(*filters)
        .order_by(series.c.id, window.c.position, judgement.c.id, measurement.c.ordinal)
    )
    yield from connection.execute(query.execution_options(yield_per=5_000))


def scanned_monitors(connection: sa.Connection) -> list[str]:
    return sorted(connection.scalars(sa.select(scan.c.monitor).distinct()))


def read_definitions(connection: sa.Connection, upto: Any) -> dict[str, tuple[str, dict[str, Any]]]:
    """The fingerprint and document of a scan's window, extraction and policy definitions."""
    own = sa.select(series.c.window_fingerprint).filter_by(id=upto.series_id)
    fingerprints = {
        "window": connection.execute(own).scalar_one(),
        "extraction": upto.extraction_fingerprint,
        "policy": upto.policy_fingerprint,
    }
    query = sa.select(definition).where(definition.c.fingerprint.in_(fingerprints.values()))
    documents = {row.fingerprint: json.loads(row.document) for row in connection.execute(query)}
    return {part: (found, documents[found]) for part, found in fingerprints.items()}


def read_windows(connection: sa.Connection, upto: Any, wanted: Selection) -> Iterator[Any]:
    """Each window's revision as a scan left it, oldest first."""
    columns = (window.c.position, window.c.window_start, window.c.window_end, judgement.c.mature)
    query = _judgements(upto.monitor, upto, wanted).with_only_columns(revision, *columns)
    yield from connection.execute(query.order_by(window.c.position).execution_options(yield_per=64))


def read_points(connection: sa.Connection, upto: Any, wanted: Selection) -> Iterator[Any]:
    """As `read_results`, with only what a chart needs."""
    names = ("facet", "group_name", "metric", "value", "low", "high")
    query = (
        _judgements(upto.monitor, upto, wanted)
        .with_only_columns(window.c.position, *(measurement.c[name] for name in names))
        .join(measurement, measurement.c.judgement_id == judgement.c.id)
        .where(measurement.c.group_name.in_(wanted.groups), measurement.c.value.is_not(None))
    )
    yield from connection.execute(query.execution_options(yield_per=5_000))


def read_cubes(connection: sa.Connection, ids: Collection[int]) -> Iterator[tuple[int, Cube]]:
    """The cubes of these revisions."""
    for revision_id in ids:
        query = sa.select(revision.c.cube).filter_by(id=revision_id)
        yield revision_id, Cube.decode(connection.execute(query).scalar_one())


def events_as_of(
    connection: sa.Connection, upto: Any, as_of: datetime | None
) -> list[tuple[Any, list[Any]]]:
    """The events announced up to a scan, each with the notes that it had at `as_of`."""
    notes = read_notes(connection)
    return [
        (row, [note for note in notes.get(row.id, ()) if not as_of or note.noted_at <= as_of])
        for row in read_events(connection, [upto.monitor])
        if row.scan_number <= upto.number
    ]


def _judgements(monitor: str, upto: Any, wanted: Selection) -> sa.Select[Any]:
    later = judgement.alias()
    same = [later.c.revision_id == judgement.c.revision_id] if wanted.all_revisions else []
    superseded = sa.exists().where(
        later.c.window_id == judgement.c.window_id,
        later.c.scan_number > judgement.c.scan_number,
        later.c.scan_number <= upto.number,
        *same,
    )
    query = (
        sa.select(judgement.c.id)
        .select_from(judgement)
        .join(window, window.c.id == judgement.c.window_id)
        .join(revision, revision.c.id == judgement.c.revision_id)
        .join(series, series.c.id == window.c.series_id)
        .where(series.c.monitor == monitor, judgement.c.scan_number <= upto.number, ~superseded)
    )
    if not wanted.all_series:
        query = query.where(series.c.id == upto.series_id)
    return query.where(*overlaps(wanted.start, wanted.end))


def read_monitors(connection: sa.Connection) -> dict[str, Any]:
    """Each monitor's bookkeeping, with the totals of its latest and latest mature windows."""
    # Results and standings change only in a scan that is recorded, so this time dates them.
    scans = sa.select(scan.c.written_at).where(scan.c.monitor == monitor.c.name)
    written = scans.order_by(scan.c.number.desc()).limit(1).scalar_subquery()
    query = sa.select(monitor, written.label("last_written")).order_by(monitor.c.name)
    for prefix, pointer in (
        ("latest", monitor.c.latest_judgement_id),
        ("mature", monitor.c.latest_mature_judgement_id),
    ):
        judged, revised, span = judgement.alias(), revision.alias(), window.alias()
        counts = ("n_rows", "n_invalid", "n_outcomes", "n_outcome_conflicts")
        query = (
            query.outerjoin_from(monitor, judged, judged.c.id == pointer)
            .outerjoin(revised, revised.c.id == judged.c.revision_id)
            .outerjoin(span, span.c.id == judged.c.window_id)
            .add_columns(span.c.window_end.label(f"{prefix}_window_end"))
            .add_columns(*(revised.c[name].label(f"{prefix}_{name}") for name in counts))
        )
    return {row.name: row for row in connection.execute(query)}


def read_latest_values(connection: sa.Connection, monitors: Sequence[str]) -> Sequence[Any]:
    """Each defined metric from its latest eligible window."""
    with_outcomes = measurement.c.metric.in_(list(filter(needs_outcomes, METRICS)))
    names = ("facet", "group_name", "metric", "value", "low", "high", "p_value")
    query = sa.select(monitor.c.name, *(measurement.c[name] for name in names))
    query = query.where(monitor.c.name.in_(monitors), measurement.c.value.is_not(None))
    latest = query.where(measurement.c.judgement_id == monitor.c.latest_judgement_id)
    mature = query.where(measurement.c.judgement_id == monitor.c.latest_mature_judgement_id)
    both = sa.union_all(latest.where(~with_outcomes), mature.where(with_outcomes))
    return connection.execute(both).all()


def read_latest_sizes(connection: sa.Connection, monitors: Sequence[str]) -> Sequence[Any]:
    query = sa.select(monitor.c.name, group_size).where(monitor.c.name.in_(monitors))
    query = query.where(group_size.c.judgement_id == monitor.c.latest_judgement_id)
    return connection.execute(query.order_by(monitor.c.name, group_size.c.ordinal)).all()


def read_checks(connection: sa.Connection, monitors: Sequence[str]) -> Sequence[Any]:
    query = sa.select(standing).where(standing.c.monitor.in_(monitors))
    return connection.execute(query.order_by(standing.c.monitor, standing.c.ordinal)).all()


def count_windows(connection: sa.Connection) -> dict[str, int]:
    query = sa.select(monitor.c.name, sa.func.count())
    query = query.where(window.c.series_id == monitor.c.series_id).group_by(monitor.c.name)
    return dict(connection.execute(query).all())


def read_events(connection: sa.Connection, monitors: Sequence[str] | None = None) -> Sequence[Any]:
    """Events in the order of their windows, so an alert's last event is its present state."""
    query = _EVENTS if monitors is None else _EVENTS.where(event.c.monitor.in_(monitors))
    return connection.execute(query).all()


def key_of(row: Any) -> AlertKey:
    return AlertKey(row.kind, row.facet, row.group_name, row.metric)


def read_notes(connection: sa.Connection) -> dict[int, list[Any]]:
    """Acknowledgements by the id of their event, oldest first."""
    notes: dict[int, list[Any]] = {}
    for row in connection.execute(sa.select(acknowledgement).order_by(acknowledgement.c.id)):
        notes.setdefault(row.event_id, []).append(row)
    return notes


def read_tickets(connection: sa.Connection) -> Sequence[Any]:
    """Incidents that were over before they were found, and that nobody has acknowledged.

    Those in a backfill, or in a replay that the user asked for, are history and no ticket.
    """
    noted = sa.exists().where(acknowledgement.c.event_id == event.c.id)
    late = event.c.historical & event.c.cause.in_(["window", "revision"])
    query = sa.select(event).where(event.c.state == "firing", late, ~noted)
    return connection.execute(query.order_by(event.c.id)).all()


def read_zones(connection: sa.Connection) -> dict[str, ZoneInfo]:
    """Every monitor that has history, whether or not it is still configured."""
    return {name: ZoneInfo(row.timezone) for name, row in read_monitors(connection).items()}


def _local(moment: datetime | None, zone: ZoneInfo) -> datetime | None:
    return moment and moment.astimezone(zone)


def result_records(
    connection: sa.Connection, monitor: str, zone: ZoneInfo, wanted: Selection
) -> Iterator[Record]:
    for row in read_results(connection, monitor, wanted):
        derived = {
            "monitor": monitor,
            "window_start": _local(row.window_start, zone),
            "window_end": _local(row.window_end, zone),
            "group": row.group_name,
            "rows": row.n_rows,
            "invalid_decisions": row.n_invalid,
            "outcome_coverage": row.n_outcomes / row.n_rows if row.n_rows else None,
            "detail": row.detail and json.loads(row.detail),
            "recorded_at": _local(row.clock, zone),
        }
        yield _record(RESULT_FIELDS, row, derived)


def _record(fields: Sequence[str], row: Any, derived: Record) -> Record:
    return {name: derived[name] if name in derived else getattr(row, name) for name in fields}


def alert_records(connection: sa.Connection, monitors: Sequence[str]) -> list[Record]:
    rows, zone = read_events(connection, monitors), read_zones(connection)
    notes = read_notes(connection)
    tickets = {row.id for row in read_tickets(connection)}
    last = {(row.monitor, key_of(row)): row.id for row in rows}
    return [
        _record(
            ALERT_FIELDS,
            row,
            {
                "facet": row.facet or None,
                "group": row.group_name or None,
                "window_start": _local(row.window_start, zone[row.monitor]),
                "window_end": _local(row.window_end, zone[row.monitor]),
                "limit": row.limit_value,
                "active": row.state == "firing" and last[row.monitor, key_of(row)] == row.id,
                "explanation": row.explanation and json.loads(row.explanation),
                "ticket": row.id in tickets,
                "recorded_at": _local(row.clock, zone[row.monitor]),
                "acknowledgements": [
                    {"at": _local(n.noted_at, zone[row.monitor]), "by": n.noted_by, "note": n.note}
                    for n in notes.get(row.id, ())
                ],
            },
        )
        for row in rows
    ]


def baseline_records(connection: sa.Connection, monitor: Monitor) -> list[Record]:
    stored = read_baselines(connection, monitor.name)
    scan = last_scan(connection, monitor.name, None)
    return [
        {
            "monitor": monitor.name,
            "accepted_at": _local(baseline.accepted_at, monitor.zone),
            "by": baseline.accepted_by,
            "reason": baseline.reason,
            "from": _local(baseline.period_start, monitor.zone),
            "to": None if baseline.path else _local(baseline.period_end, monitor.zone),
            "path": baseline.path,
            "in_force": baseline.id == scan.baseline_id
            and baseline.replaces == baseline_digest(monitor),
        }
        for baseline in stored
    ]


def status_records(
    connection: sa.Connection, config: Config, names: list[str] | None, now: datetime
) -> list[Record]:
    stored, windows = read_monitors(connection), count_windows(connection)
    records = {}
    for entry in config.select(names):
        row, error = stored.get(entry.name), getattr(entry, "error", None)
        checks = [_check(standing) for standing in read_checks(connection, [entry.name])]
        sizes = read_latest_sizes(connection, [entry.name])
        record: Record = dict.fromkeys(STATUS_FIELDS) | {
            "monitor": entry.name,
            "owner": getattr(entry, "owner", row and row.owner),
            "error": error and str(error),
            "windows": windows.get(entry.name, 0),
            "unknown": {size.facet: size.n_rows for size in sizes if size.group_name is None},
            "firing": sum(check["state"] == "firing" for check in checks),
            "watch": sum(check["state"] == "watch" for check in checks),
            "checks": checks,
        }
        if row:
            record |= {
                "last_success": _local(row.last_success, ZoneInfo(row.timezone)),
                "latest_window_end": _local(row.latest_window_end, ZoneInfo(row.timezone)),
                "rows": row.latest_n_rows,
                "pending_rows": row.pending_rows,
                "invalid_decisions": row.latest_n_invalid,
                "outcome_coverage": row.mature_n_rows and row.mature_n_outcomes / row.mature_n_rows,
                "outcome_conflicts": row.mature_n_outcome_conflicts,
            }
        judges = isinstance(entry, Monitor) and bool(judged_codes(entry))
        records[entry.name] = record | {"health": _health(record, row, now, judges=judges)}
    return list(records.values())


def _check(row: Any) -> Record:
    fields = ("kind", "facet", "group", "metric", "state", "limit_low", "limit_high", "pooled")
    names = {"facet": row.facet or None, "group": row.group_name or None}
    return _record((*fields, "detectable_gap", "inferred"), row, names)


def _health(record: Record, row: Any, now: datetime, *, judges: bool) -> str:
    """The worst that is true. A monitor that can't see comes before what it last saw."""
    if record["error"]:
        return "bad config"
    if row is None or row.last_success is None:
        return "never scanned"
    states = {check["state"] for check in record["checks"] if check["kind"] != "data"}
    for health, holds in (
        ("scan overdue", row.scan_deadline < now),
        ("firing", record["firing"]),
        ("no data", row.latest_window_end is None),
        ("blind", judges and states <= {"blind"}),
        ("data overdue", row.data_deadline and row.data_deadline < now),
        ("watch", record["watch"]),
    ):
        if holds:
            return health
    return "ok"


def stored_monitor(name: str, definitions: Mapping[str, tuple[str, Mapping[str, Any]]]) -> Monitor:
    """It gives counts their meaning, and locates no source."""
    window, counted, policy = (definitions[part][1] for part in ("window", "extraction", "policy"))
    adverse, outcome = policy.get("adverse", {}), counted["outcome"]
    if outcome:
        outcome = {key: outcome[key] for key in _MEANING if key in outcome}
        outcome |= {"missing": policy["missing"], "matures_after": f"{_minutes(policy)}m"}
    zone = window.get("timezone") or window["source_timezone"]
    as_stored = ("intersections", "strata", "segments", "features", "score")
    return Monitor.model_validate(
        {key: counted[key] for key in as_stored if key in counted}
        | {
            "name": name,
            "discover": "discover" in counted,
            "source": {"path": "-", "time": window["time"], "timezone": zone},
            "facets": counted["facets"]
            | {
                f: counted["facets"][f] | {"estimator": "corrected"}
                for f in policy.get("corrected", ())
            },
            "decision": counted["decision"] | {"adverse": adverse.get("")},
            "outcome": outcome,
            "terms": {
                term: keys | {"adverse": adverse.get(term)}
                for term, keys in counted.get("terms", {}).items()
            },
            "metrics": policy.get("metrics", ()),
            "window": {"rows": 1},
            "alerts": {
                "limits": policy["limits"],
                "drift": policy["tolerance"] and {"tolerance": policy["tolerance"]},
                "false_alarms_per_year": policy["false_alarms_per_year"],
            },
        }
    )


def _minutes(policy: Mapping[str, Any]) -> int:
    return int(policy["matures_after"] // 60)


@dataclass(frozen=True)
class StoredBaseline:
    """Either a period of the monitor's own history, or the counts of a file."""

    accepted_at: datetime
    accepted_by: str | None
    reason: str
    replaces: str
    period_start: datetime | None = None
    period_end: datetime | None = None
    series_id: int | None = None
    first_position: int | None = None
    last_position: int | None = None
    path: str | None = None
    extraction_fingerprint: str | None = None
    cube: str | None = None
    id: int | None = None


def read_baselines(connection: sa.Connection, monitor: str) -> list[StoredBaseline]:
    """Oldest first."""
    columns = [column for column in baseline.c if column.name != "monitor"]
    query = sa.select(*columns).where(baseline.c.monitor == monitor).order_by(baseline.c.id)
    return [StoredBaseline(**row) for row in connection.execute(query).mappings()]
