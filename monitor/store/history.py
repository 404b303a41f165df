"""A monitor's history, as it stands or as it stood.

Only tables that no scan rewrites are read, so the same time gives the same answer until a prune.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any
from zoneinfo import ZoneInfo

import sqlalchemy as sa

from monitor.config.fingerprints import Definition, StoredSettings, stored_settings
from monitor.core.cube import Cube
from monitor.core.dates import name_moment
from monitor.core.results import AlertKey, Check, Pairings, decode_pairs
from monitor.metrics.references import references_for
from monitor.metrics.spec import Spec
from monitor.store.mutes import Mute, read_mutes
from monitor.store.schema import (
    EMPTIED,
    REPORT,
    acknowledgement,
    base,
    baseline,
    definition,
    event,
    judgement,
    key_of,
    measurement,
    overlaps,
    revision,
    scan,
    series,
    window,
)

EVENT_ORDER = event.c.order_time, event.c.order_position, event.c.id
_EVENTS = (
    sa.select(
        event,
        window.c.series_id,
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
    .order_by(event.c.monitor, *EVENT_ORDER)
)


@dataclass(frozen=True)
class Selection:
    facet: str | None = None
    groups: Sequence[str] = ()
    metrics: Sequence[str] = ()
    start: datetime | None = None
    end: datetime | None = None
    all_revisions: bool = False
    all_series: bool = False
    latest: bool = False  # only the newest window with rows, and the newest mature one
    part: slice | None = field(default=None, hash=False)  # of the measurements, in their order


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


@dataclass(frozen=True)
class PastWindow:
    """A window's revision, as some scan left it."""

    position: int
    start: datetime
    end: datetime
    revision: int
    rows: int
    mature: bool
    comparable: bool  # it was counted under the same extraction definition as that scan
    discoveries: str | None
    _cube: str
    _pairs: str

    @property
    def cube(self) -> Cube:
        return Cube.decode(self._cube)

    @property
    def pairings(self) -> Pairings:
        return decode_pairs(self._pairs)


@dataclass(frozen=True)
class PastEvent:
    id: int
    key: AlertKey
    firing: bool
    start: datetime  # of its window
    end: datetime
    order: datetime  # where it stands among the others
    recorded_at: datetime
    limit: float | None
    message: str
    historical: bool
    explanation: Mapping[str, Any] | None
    leading_cause: str | None
    notes: Sequence[tuple[datetime, str, str]]  # when, by whom, and what
    revision_id: int


@dataclass(frozen=True)
class History:
    """What the store held once `scan` had written. Times are in the zone that it had then."""

    connection: sa.Connection
    scan: Any
    as_of: datetime | None

    @cached_property
    def definitions(self) -> dict[str, Definition]:
        """The window, extraction and policy definitions that the scan worked under."""
        own = sa.select(series.c.window_fingerprint).filter_by(id=self.scan.series_id)
        return self._definitions(
            window=self.connection.execute(own).scalar_one(),
            extraction=self.scan.extraction_fingerprint,
            policy=self.scan.policy_fingerprint,
        )

    def spec_under(self, extraction: str, policy: str) -> Spec:
        """What was measured under these fingerprints, which may be an earlier scan's."""
        then = self._definitions(extraction=extraction, policy=policy)
        return stored_settings(self.definitions | then).spec

    def _definitions(self, **fingerprints: str) -> dict[str, Definition]:
        query = sa.select(definition).where(definition.c.fingerprint.in_(fingerprints.values()))
        documents = {row.fingerprint: row.document for row in self.connection.execute(query)}
        return {part: Definition(json.loads(documents[own])) for part, own in fingerprints.items()}

    @cached_property
    def settings(self) -> StoredSettings:
        return stored_settings(self.definitions)

    @property
    def zone(self) -> ZoneInfo:
        return self.settings.zone

    @property
    def references(self) -> dict[str, str]:
        return references_for(self.settings.spec, json.loads(self.scan.default_references))

    @property
    def report_facets(self) -> dict[str, str] | None:
        """Those that `report:` named. None if the scan's release didn't keep them."""
        named: dict[str, str] | None = json.loads(self.scan.default_references).get(REPORT)
        return named

    @property
    def baseline(self) -> StoredBaseline | None:
        """The accepted or frozen one that was in force, if any."""
        stored = read_baselines(self.connection, self.scan.monitor)
        return next((own for own in stored if own.id == self.scan.baseline_id), None)

    @property
    def on_watch(self) -> list[Check]:
        stored = json.loads(self.scan.on_watch or "[]")
        return [Check(AlertKey(*key), "watch", *figures) for key, *figures in stored]

    def measurements(self, wanted: Selection) -> Iterator[Any]:
        """Each measurement, with the columns of its window, revision and scan."""
        judged, monitor = self._judgements(wanted), self.scan.monitor
        if wanted.latest:
            newest = judged.where(revision.c.n_rows > 0).order_by(window.c.position.desc()).limit(1)
            ids = [self.connection.scalar(q) for q in (newest, newest.where(judgement.c.mature))]
            judged = judged.where(judgement.c.id.in_([found for found in ids if found]))
        filters: list[sa.ColumnElement[bool]] = []
        filters += [measurement.c.metric.in_(wanted.metrics)] if wanted.metrics else []
        filters += [measurement.c.facet == wanted.facet] if wanted.facet else []
        filters += [measurement.c.group_name.in_(wanted.groups)] if wanted.groups else []
        query = (
            judged.with_only_columns(
                measurement,
                judgement.c.revision_id,
                judgement.c.mature,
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
        query = query.slice(wanted.part.start, wanted.part.stop) if wanted.part else query
        yield from self.connection.execute(query.execution_options(yield_per=5_000))

    def points(self, wanted: Selection) -> Iterator[Any]:
        """As `measurements`, with only what a chart needs."""
        names = ("facet", "group_name", "metric", "value", "low", "high")
        query = (
            self._judgements(wanted)
            .with_only_columns(window.c.position, *(measurement.c[name] for name in names))
            .join(measurement, measurement.c.judgement_id == judgement.c.id)
            .where(measurement.c.group_name.in_(wanted.groups), measurement.c.value.is_not(None))
            .where(measurement.c.metric.in_(wanted.metrics))
        )
        yield from self.connection.execute(query.execution_options(yield_per=5_000))

    def end_of_window(self, wanted: Selection, *, back: int = 0, ahead: int = 0) -> datetime | None:
        """That of the window so many before the last of those wanted, or after the first."""
        order = window.c.position if ahead else window.c.position.desc()
        query = self._judgements(wanted).with_only_columns(window.c.window_end).order_by(order)
        end: datetime | None = self.connection.scalar(query.offset(back + ahead).limit(1))
        return end

    def windows(self, wanted: Selection, *, newest_first: bool = False) -> Iterator[PastWindow]:
        columns = (
            window.c.position,
            window.c.window_start,
            window.c.window_end,
            judgement.c.mature,
        )
        query = (
            self._judgements(wanted)
            .with_only_columns(revision, *columns)
            .order_by(window.c.position.desc() if newest_first else window.c.position)
        )
        zone = self.zone
        for row in self.connection.execute(query.execution_options(yield_per=64)):
            yield PastWindow(
                row.position,
                row.window_start.astimezone(zone),
                row.window_end.astimezone(zone),
                row.revision,
                row.n_rows,
                row.mature,
                row.extraction_fingerprint == self.scan.extraction_fingerprint,
                row.discoveries,
                row.cube,
                row.pairs,
            )

    def events(self) -> list[PastEvent]:
        """Each with the notes that it had by then."""
        notes, zone = read_notes(self.connection), self.zone
        return [
            PastEvent(
                id=row.id,
                key=key_of(row),
                firing=row.state == "firing",
                start=row.window_start.astimezone(zone),
                end=row.window_end.astimezone(zone),
                order=row.order_time,
                recorded_at=row.clock.astimezone(zone),
                limit=row.limit_value,
                message=row.message,
                historical=row.historical,
                explanation=row.explanation and json.loads(row.explanation),
                leading_cause=row.leading_cause,
                notes=[
                    (note.noted_at.astimezone(zone), note.noted_by, note.note)
                    for note in notes.get(row.id, ())
                    if not self.as_of or note.noted_at <= self.as_of
                ],
                revision_id=row.revision_id,
            )
            for row in read_events(self.connection, [self.scan.monitor])
            if row.scan_number <= self.scan.number
        ]

    def pruned(self, wanted: Selection) -> list[str]:
        """A sentence for each way in which a prune has left `wanted` incomplete."""
        name, found = self.scan.monitor, []
        own = series.c.monitor == name if wanted.all_series else series.c.id == self.scan.series_id
        until = self.connection.scalar(sa.select(sa.func.max(base.c.until)).join(series).where(own))
        if until and not (wanted.start and wanted.start >= until):
            when = name_moment(until.astimezone(self.zone))
            found.append(f"The windows of {name} before {when} have been pruned.")
        emptied = self._judgements(wanted, emptied=True).limit(1)
        if (self.as_of or wanted.all_revisions) and self.connection.scalar(emptied):
            found.append(f"Revisions of {name} that were later superseded have been pruned.")
        return found

    def mutes(self) -> list[Mute]:
        return read_mutes(self.connection, [self.scan.monitor], as_of=self.as_of)

    def cube(self, revision_id: int) -> Cube:
        query = sa.select(revision.c.cube).filter_by(id=revision_id)
        return Cube.decode(self.connection.execute(query).scalar_one())

    def _judgements(self, wanted: Selection, *, emptied: bool = False) -> sa.Select[Any]:
        later = judgement.alias()
        same = [later.c.revision_id == judgement.c.revision_id] if wanted.all_revisions else []
        superseded = sa.exists().where(
            later.c.window_id == judgement.c.window_id,
            later.c.scan_number > judgement.c.scan_number,
            later.c.scan_number <= self.scan.number,
            *same,
        )
        query = (
            sa.select(judgement.c.id)
            .select_from(judgement)
            .join(window, window.c.id == judgement.c.window_id)
            .join(revision, revision.c.id == judgement.c.revision_id)
            .join(series, series.c.id == window.c.series_id)
            .where(
                series.c.monitor == self.scan.monitor,
                judgement.c.scan_number <= self.scan.number,
                ~superseded,
                revision.c.digest == EMPTIED if emptied else revision.c.digest != EMPTIED,
                # A scan that ran ahead of the real clock may have closed windows early.
                window.c.window_end <= max(self.scan.clock, self.scan.written_at),
            )
        )
        if not wanted.all_series:
            end = self.definitions["policy"].document.get("end")
            until = overlaps(None, end and datetime.fromisoformat(end))
            query = query.where(series.c.id == self.scan.series_id, *until)
        return query.where(*overlaps(wanted.start, wanted.end))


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


def read_events(connection: sa.Connection, monitors: Sequence[str]) -> Sequence[Any]:
    """Events in the order of their windows, so an alert's last event is its present state."""
    query = _EVENTS.where(event.c.monitor.in_(monitors))
    return connection.execute(query).all()


def still_firing(events: Sequence[Any]) -> list[Any]:
    """Of what `read_events` gives, each alert's last event, if that raised it."""
    last = {(row.monitor, key_of(row)): row for row in events}
    return [row for row in last.values() if row.state == "firing"]


def read_notes(connection: sa.Connection) -> dict[int, list[Any]]:
    """Acknowledgements by the id of their event, oldest first."""
    notes: dict[int, list[Any]] = {}
    for row in connection.execute(sa.select(acknowledgement).order_by(acknowledgement.c.id)):
        notes.setdefault(row.event_id, []).append(row)
    return notes


def read_baselines(connection: sa.Connection, monitor: str) -> list[StoredBaseline]:
    """Oldest first."""
    columns = [column for column in baseline.c if column.name != "monitor"]
    query = sa.select(*columns).where(baseline.c.monitor == monitor).order_by(baseline.c.id)
    return [StoredBaseline(**row) for row in connection.execute(query).mappings()]
