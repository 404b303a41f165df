"""The only changes that history allows, each in a transaction that records who made it."""

import json
import re
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa

from monitor.core.cube import Cube
from monitor.core.errors import InputError
from monitor.core.results import encode_pairs
from monitor.store import schema
from monitor.store.history import read_events
from monitor.store.outbox import Outbox
from monitor.store.schema import (
    EMPTIED,
    event,
    judgement,
    outbox,
    revision,
    series,
    standing,
    window,
)

WITHOUT_FIGURES = "Its figures were pruned, as a later revision has superseded them."
_BY_MONITOR = (  # each before those that it cites
    *(standing, schema.file_index, outbox, schema.mute),
    *(event, schema.scan, schema.baseline, series),
)


def former_names(connection: sa.Connection) -> dict[str, str]:
    """Each old name's new one, until a scan under the new one shows that the config has it."""
    query = sa.select(*schema.monitor.c["name", "former_names"])
    rows = connection.execute(query.where(schema.monitor.c.former_names.is_not(None)))
    return {old: new for new, names in rows for old in names.split()}


def refuse_former_name(connection: sa.Connection, name: str) -> None:
    if new := former_names(connection).get(name):
        raise InputError(
            f"{name} has been renamed to {new}. Change its name in the configuration. The old "
            f"name is free again once {new} has been scanned."
        )


class Upkeep:
    """Changes to one monitor's history. `counts` has the rows that have gone, by table."""

    def __init__(self, connection: sa.Connection, monitor: str) -> None:
        self._connection, self._monitor = connection, monitor
        self._series = sa.select(series.c.id).filter_by(monitor=monitor)
        self._windows = sa.select(window.c.id).where(window.c.series_id.in_(self._series))
        self.counts = Counter[str]()

    @contextmanager
    def recorded(self, action: str, by: str, **detail: Any) -> Iterator[None]:
        """History can change only inside this block."""
        upkeep = schema.upkeep
        row = {"monitor": self._monitor, "action": action, "done_by": by, "detail": ""}
        insert = upkeep.insert().values(**row, done_at=datetime.now(UTC), under_way=True)
        own = self._connection.scalar(insert.returning(upkeep.c.id))
        yield
        document = json.dumps(detail | self.counts, default=datetime.isoformat)
        self._update(upkeep, upkeep.c.id == own, detail=document, under_way=False)

    def rename(self, new: str) -> None:
        """`new` must have no history. What its failed scans have noted is dropped."""
        monitor, old = schema.monitor, self._monitor
        self._delete(monitor, monitor.c.name == new)
        self._delete(schema.file_index, schema.file_index.c.monitor == new)
        self.counts.clear()
        for table in _BY_MONITOR:
            self._update(table, table.c.monitor == old, monitor=new)
        former = former_names(self._connection)
        former = {name: new if now == old else now for name, now in former.items() if name != new}
        former[old] = new
        paged_as = Outbox(self._connection, old).paged_as()
        self._update(monitor, monitor.c.name == old, name=new, paged_as=paged_as)
        self._update(monitor, monitor.c.former_names.is_not(None), former_names=None)
        for holder in set(former.values()):
            names = " ".join(name for name, now in former.items() if now == holder)
            self._update(monitor, monitor.c.name == holder, former_names=names)

    def drop_monitor(self) -> None:
        name = self._monitor
        self._delete(schema.monitor, schema.monitor.c.name == name)
        for notes, table in (
            (schema.acknowledgement.c.event_id, event),
            (schema.unmute.c.mute_id, schema.mute),
        ):
            self._delete(notes.table, notes.in_(sa.select(table.c.id).filter_by(monitor=name)))
        self._delete(event, event.c.monitor == name)
        self._drop_windows(self._windows, ())
        for table in (schema.checkpoint, schema.base):
            self._delete(table, table.c.series_id.in_(self._series))
        for table in _BY_MONITOR:
            self._delete(table, table.c.monitor == name)

    def drop_through(
        self,
        series_id: int,
        position: int,
        state: str | None = None,
        whole: Collection[int] = (),
        edges: Collection[int] = (),
    ) -> None:
        """Replace a series' windows up to `position` with `state`, as its base.

        The positions in `whole` stay. So do the times of `edges`, and revisions that events cite.
        """
        old = window.c.series_id == series_id, window.c.position <= position
        until = self._connection.scalar(sa.select(sa.func.max(window.c.window_end)).where(*old))
        going = sa.select(window.c.id).where(*old, window.c.position.not_in(whole))
        self._drop_windows(going, edges)
        checkpoint = schema.checkpoint
        stale = checkpoint.c.position <= position if state else sa.true()
        self._delete(checkpoint, (checkpoint.c.series_id == series_id) & stale)
        self._delete(schema.base, schema.base.c.series_id == series_id)
        row = {"series_id": series_id, "position": position, "until": until, "state": state}
        self._connection.execute(schema.base.insert(), row)

    def drop_earlier_series(self, current: int, before: datetime) -> None:
        """Each keeps its last window, to go on from if its definition comes back."""
        position = window.c.position
        query = (
            sa.select(
                window.c.series_id,
                sa.func.max(position).filter(window.c.window_end <= before),
                sa.func.max(position),
                sa.func.max(schema.base.c.position),
            )
            .join_from(window, schema.window_state)
            .outerjoin(schema.base, schema.base.c.series_id == window.c.series_id)
            .where(window.c.series_id.in_(self._series), window.c.series_id != current)
        )
        for own, old, last, base in self._connection.execute(
            query.group_by(window.c.series_id)
        ).all():
            if old is not None and (base is None or old >= base):
                through = min(old, last - 1)
                if self._connection.scalar(
                    self._windows.filter_by(series_id=own, position=through)
                ):
                    self.drop_through(own, through)

    def drop_superseded(self) -> None:
        """Their rows stay, emptied, so that events and revisions keep their numbers."""
        later = revision.alias()
        query = (
            sa.select(revision.c.id, revision.c.scan_number, window.c.window_start)
            .add_columns(later.c.scan_number.label("superseded_by"), revision.c.digest)
            .join_from(revision, window)
            .join(later, later.c.window_id == window.c.id)
            .where(later.c.revision == revision.c.revision + 1)
            .where(window.c.series_id.in_(self._series))
        )
        found = self._connection.execute(query).all()
        self._clear_events(found)
        scan, last = schema.scan, max((row.superseded_by for row in found), default=0)
        earlier = (scan.c.monitor == self._monitor) & (scan.c.number < last)
        self._update(scan, earlier & scan.c.on_watch.is_not(None), on_watch=None)
        ids = query.with_only_columns(revision.c.id).correlate(None)
        self._drop_measurements(sa.select(judgement.c.id).where(judgement.c.revision_id.in_(ids)))
        self._empty(revision.c.id.in_(ids))

    def drop_sent(self, before: datetime | None) -> None:
        sent = (outbox.c.monitor == self._monitor) & outbox.c.next_try.is_(None)
        self._delete(outbox, sent & (outbox.c.written_at < before) if before else sent)

    def _clear_events(self, superseded: Collection[Any]) -> None:
        """An explanation pools earlier windows, and a replay's correction may quote any of them."""
        ids = {row.id for row in superseded}
        for row in read_events(self._connection, [self._monitor]):
            cleared: dict[str, Any] = {}
            if any(
                own.scan_number <= row.scan_number < own.superseded_by
                and own.window_start <= row.window_end
                for own in superseded
            ):
                cleared = {"explanation": None, "leading_cause": None}
            quotes = row.revision_id in ids or (cleared and row.cause not in ("window", "backfill"))
            if quotes and (row.value is not None or re.search(r"\d", row.message)):
                cleared |= {"value": None, "message": WITHOUT_FIGURES}
            if any(getattr(row, name) != value for name, value in cleared.items()):
                self.counts["event"] += self._update(event, event.c.id == row.id, **cleared)
                copied = standing.c["monitor", "leading_cause"]
                same = (copied.monitor == row.monitor) & (copied.leading_cause == row.leading_cause)
                self._update(standing, same, leading_cause=None)

    def _drop_windows(self, ids: sa.Select[Any], edges: Collection[int]) -> None:
        ids, state = ids.correlate(None), schema.window_state
        self._delete(state, state.c.window_id.in_(ids))
        self._drop_measurements(sa.select(judgement.c.id).where(judgement.c.window_id.in_(ids)))
        self._delete(judgement, judgement.c.window_id.in_(ids))
        cited = sa.select(revision.c.window_id).join(event).where(event.c.monitor == self._monitor)
        free = ids.where(window.c.id.not_in(cited.correlate(None)))
        gone = revision.c.window_id.in_(free)
        self._delete(revision, gone & (revision.c.digest == EMPTIED), counted=False)
        self._delete(revision, gone)
        # A report needs the counts of an event's revision, to tell if it rests on few people.
        needed = sa.select(event.c.revision_id).filter_by(monitor=self._monitor)
        self._empty(revision.c.window_id.in_(ids) & revision.c.id.not_in(needed))
        self._delete(window, window.c.id.in_(free) & window.c.position.not_in(edges))

    def _drop_measurements(self, judgements: sa.Select[Any]) -> None:
        for table in (schema.measurement, schema.group_size):
            self._delete(table, table.c.judgement_id.in_(judgements))

    def _empty(self, which: sa.ColumnElement[bool]) -> None:
        self.counts["revision"] += self._update(
            revision,
            which & (revision.c.digest != EMPTIED),
            digest=EMPTIED,
            cube=Cube().encode(),
            pairs=encode_pairs({}),
            discoveries=None,
            **dict.fromkeys(("n_rows", "n_invalid", "n_outcomes", "n_outcome_conflicts"), 0),
        )

    def _delete(self, table: Any, which: sa.ColumnElement[bool], *, counted: bool = True) -> None:
        rows = self._connection.execute(table.delete().where(which)).rowcount
        if rows and counted:
            self.counts[table.name.removeprefix("biasmon_")] += rows

    def _update(self, table: sa.Table, which: sa.ColumnElement[bool], **fields: Any) -> int:
        return self._connection.execute(table.update().where(which).values(fields)).rowcount
