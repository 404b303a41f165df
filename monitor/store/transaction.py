"""One monitor's part of the store, inside the transaction that holds its lock."""

import json
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from functools import cache
from importlib import import_module
from typing import Any

import sqlalchemy as sa

from monitor.config.fingerprints import Definition
from monitor.core.results import AlertDetail, AlertEvent, AlertKey, Check, Transition
from monitor.core.values import canonical
from monitor.store import schema
from monitor.store.history import (
    EVENT_ORDER,
    StoredBaseline,
    read_baselines,
    read_events,
    still_firing,
)
from monitor.store.outbox import Outbox
from monitor.store.reading import ReadModel
from monitor.store.schema import acknowledgement, baseline, event, key_columns, key_of


@dataclass(frozen=True)
class Series:
    id: int
    anchor: datetime | None


@dataclass(frozen=True)
class ScanSettings:
    """What a scan worked under. The newest one says what the store currently reflects."""

    series_id: int
    extraction_fingerprint: str
    policy_fingerprint: str
    baseline_id: int | None
    default_references: Mapping[str, str]  # by the facet's fingerprint
    noise: str | None
    report: Mapping[str, str]  # the facets that `report:` names, by their keys


class OvertakenError(Exception):
    """Another scan of the monitor wrote between two commits of this one."""


class Transaction:
    def __init__(
        self, connection: sa.Connection, monitor: str, renew: Callable[[], None] | None = None
    ) -> None:
        self.connection, self.monitor, self._renew = connection, monitor, renew
        self.view, self.outbox = ReadModel(connection), Outbox(connection, monitor)
        self._find_last_scan()

    def commit(self) -> None:
        """Keep what has been written, and go on."""
        assert self._renew is not None
        expected = self.scan_number, self.previous
        self._renew()
        self._find_last_scan()
        if (self.scan_number, self.previous) != expected:
            raise OvertakenError

    def _find_last_scan(self) -> None:
        connection, monitor = self.connection, self.monitor
        scan = schema.scan
        query = sa.select(scan).where(scan.c.monitor == monitor).order_by(scan.c.number.desc())
        last = connection.execute(query.limit(1)).first()
        self.scan_number: int = last.number + 1 if last else 1
        self.previous: ScanSettings | None = None
        if last:
            chosen = json.loads(last.default_references)
            report = chosen.pop(schema.REPORT, {})
            self.previous = ScanSettings(
                last.series_id,
                last.extraction_fingerprint,
                last.policy_fingerprint,
                last.baseline_id,
                chosen,
                last.noise,
                report,
            )

    def insert(self, table: sa.Table, **row: Any) -> int:
        """Add a row, and return its id."""
        added: int = self.connection.execute(_inserting(table), row).scalar_one()
        return added

    def insert_many(self, table: sa.Table, rows: Iterable[Mapping[str, Any]]) -> None:
        if batch := list(rows):
            self.connection.execute(table.insert(), batch)

    def insert_plain(self, table: sa.Table, rows: list[dict[str, Any]]) -> None:
        """Whole rows of numbers and text. To Postgres they go as one JSON value, which is quick."""
        if self.connection.dialect.name == "postgresql":
            with suppress(ValueError):  # JSON has no infinity
                document = json.dumps(rows, allow_nan=False, check_circular=False)
                given = f"SELECT * FROM json_populate_recordset(NULL::{table.name}, :rows)"
                insert = sa.text(f"INSERT INTO {table.name} {given}")
                self.connection.execute(insert, {"rows": document})
                return
        self.insert_many(table, rows)

    def upsert(self, table: sa.Table, **row: Any) -> None:
        self.connection.execute(_upserting(self.connection.dialect.name, table, tuple(row)), row)

    def find_series(self, definition: Definition) -> Series | None:
        series = schema.series
        query = sa.select(series.c.id, series.c.anchor).filter_by(
            monitor=self.monitor, window_fingerprint=definition.fingerprint
        )
        found = self.connection.execute(query).first()
        return Series(*found) if found else None

    def add_series(self, definition: Definition, anchor: datetime | None) -> Series:
        fields = {"window_fingerprint": definition.fingerprint, "anchor": anchor}
        return Series(self.insert(schema.series, monitor=self.monitor, **fields), anchor)

    def document(self, fingerprint: str) -> dict[str, Any]:
        query = sa.select(schema.definition.c.document).filter_by(fingerprint=fingerprint)
        document: dict[str, Any] = json.loads(self.connection.execute(query).scalar_one())
        return document

    def events(self) -> list[AlertEvent]:
        return [*map(_event, read_events(self.connection, [self.monitor]))]

    def end_alerts(self, message: str) -> list[AlertEvent]:
        """Resolve whatever is firing, each at the last window of its own series."""
        window, state, ended = schema.window, schema.window_state, []
        for row in still_firing(read_events(self.connection, [self.monitor])):
            query = sa.select(window.c.position, window.c.window_end, state.c.revision_id)
            query = query.join(state).where(window.c.series_id == row.series_id)
            at, end, revision = self.connection.execute(
                query.order_by(window.c.position.desc()).limit(1)
            ).first() or (row.position, row.window_end, row.revision_id)
            ending = Transition(key_of(row), False, at, end, AlertDetail(None, None, message))
            ended.append(AlertEvent(ending, "config", False, max((end, at), _event(row).order)))
            self.add_events(ended[-1:], {at: revision}, [row.facet] * row.inferred)
        return ended

    def leading_causes(self) -> dict[AlertKey, str | None]:
        """That of each alert's last event, so None once it has resolved."""
        columns = event.c["kind", "facet", "group_name", "metric", "leading_cause"]
        query = sa.select(*columns).where(event.c.monitor == self.monitor).order_by(*EVENT_ORDER)
        return {key_of(row): row.leading_cause for row in self.connection.execute(query)}

    def add_events(
        self,
        news: Iterable[AlertEvent],
        revisions: Mapping[int, int],
        inferred: Collection[str],
    ) -> None:
        """`revisions` gives the id of the current revision at each window's position."""
        self.insert_many(
            event,
            (
                {
                    "monitor": self.monitor,
                    "scan_number": self.scan_number,
                    "revision_id": revisions[item.transition.position],
                    **key_columns(item.transition.key),
                    "state": "firing" if item.transition.firing else "resolved",
                    "value": item.transition.detail.value,
                    "limit_value": item.transition.detail.limit,
                    "message": item.transition.detail.message,
                    "cause": item.cause,
                    "leading_cause": item.explanation and item.explanation["leading_cause"],
                    "explanation": item.explanation and json.dumps(item.explanation),
                    "historical": item.historical,
                    "inferred": item.transition.key.facet in inferred,
                    "order_time": item.order[0],
                    "order_position": item.order[1],
                }
                for item in sorted(news, key=lambda item: item.order)
            ),
        )

    def add_note(self, event_id: int, by: str, note: str, now: datetime) -> None:
        self.insert(acknowledgement, event_id=event_id, noted_at=now, noted_by=by, note=note)

    def baselines(self) -> list[StoredBaseline]:
        return read_baselines(self.connection, self.monitor)

    def add_baseline(self, new: StoredBaseline) -> StoredBaseline:
        row = {name: value for name, value in asdict(new).items() if name != "id"}
        return replace(new, id=self.insert(baseline, monitor=self.monitor, **row))

    def replace_checks(self, checks: Iterable[Check]) -> None:
        causes = self.leading_causes()
        self.connection.execute(schema.standing.delete().filter_by(monitor=self.monitor))
        self.insert_many(
            schema.standing,
            (
                {name: value for name, value in vars(check).items() if name != "key"}
                | {"monitor": self.monitor, "ordinal": ordinal, **key_columns(check.key)}
                | {"leading_cause": causes.get(check.key)}
                for ordinal, check in enumerate(checks)
            ),
        )

    def file_index(self) -> str | None:
        query = sa.select(schema.file_index.c.document).filter_by(monitor=self.monitor)
        document: str | None = self.connection.scalar(query)
        return document

    def note_file_index(self, document: str) -> None:
        self.upsert(schema.file_index, monitor=self.monitor, document=document)

    def noted(self) -> Any:
        """The monitor's bookkeeping, or None before anything has been noted."""
        query = sa.select(schema.monitor).filter_by(name=self.monitor)
        return self.connection.execute(query).first()

    def note_monitor(self, owner: str, timezone: str, **fields: Any) -> None:
        self.upsert(schema.monitor, name=self.monitor, owner=owner, timezone=timezone, **fields)

    def update_monitor(self, **fields: Any) -> None:
        self.connection.execute(schema.monitor.update().filter_by(name=self.monitor).values(fields))

    def add_mute(self, *, group: str | None, at: datetime, by: str, **fields: Any) -> int:
        fields |= {"group_name": group, "muted_at": at, "muted_by": by}
        return self.insert(schema.mute, monitor=self.monitor, **fields)

    def lift_mute(self, mute_id: int, by: str, reason: str, now: datetime) -> None:
        self.insert(schema.unmute, mute_id=mute_id, lifted_at=now, lifted_by=by, reason=reason)

    def close_scan(
        self, setting: ScanSettings, definitions: Iterable[Definition], now: datetime
    ) -> None:
        """Record the scan that this transaction's rows cite. Last, so its time is the commit's."""
        from monitor.core.installation import VERSION  # which searches the installed packages

        for definition in definitions:
            row = {
                "fingerprint": definition.fingerprint,
                "document": canonical(definition.document),
            }
            insert = _dialect_insert(self.connection.dialect.name, schema.definition).values(row)
            self.connection.execute(insert.on_conflict_do_nothing())
        on_watch = [
            [key_of(row), row.limit_low, row.limit_high, row.pooled]
            for row in self.view.checks([self.monitor])
            if row.state == "watch"
        ]
        columns = dict(vars(setting))
        chosen = {**setting.default_references, schema.REPORT: columns.pop("report")}
        self.connection.execute(
            schema.scan.insert()
            .values(columns | {"default_references": canonical(chosen)})
            .values(
                monitor=self.monitor,
                number=self.scan_number,
                clock=now,
                written_at=datetime.now(UTC),
                version=VERSION,
                on_watch=canonical(on_watch),
            )
        )
        self.previous, self.scan_number = setting, self.scan_number + 1


def _event(row: Any) -> AlertEvent:
    detail = AlertDetail(row.value, row.limit_value, row.message)
    transition = Transition(
        key_of(row), row.state == "firing", row.position, row.window_end, detail
    )
    return AlertEvent(transition, row.cause, row.historical, (row.order_time, row.order_position))


# A backfill runs these for every window, and to build one costs more than to run it.


@cache
def _inserting(table: sa.Table) -> sa.Executable:
    return table.insert().returning(table.c.id)


@cache
def _upserting(dialect: str, table: sa.Table, columns: tuple[str, ...]) -> Any:
    insert = _dialect_insert(dialect, table)
    updated = {column: insert.excluded[column] for column in columns}
    return insert.on_conflict_do_update(index_elements=table.primary_key, set_=updated)


def _dialect_insert(dialect: str, table: sa.Table) -> Any:
    return import_module(f"sqlalchemy.dialects.{dialect}").insert(table)
