"""Postgres as a snapshot."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Any

import sqlalchemy as sa

from monitor.config import Monitor
from monitor.core.windows import Cursor, Window
from monitor.sources.plan import LOG, Plan, Schema, make_plan, side_tables
from monitor.sources.snapshot import Combination, Cuts, SampledRows, Tally
from monitor.sources.sql.advice import advise
from monitor.sources.sql.connection import connect
from monitor.sources.sql.joins import Joiner
from monitor.sources.sql.relations import describe
from monitor.sources.sql.samples import read_combinations, read_samples
from monitor.sources.sql.tallies import read_tallies
from monitor.sources.sql.timeline import Timeline

if TYPE_CHECKING:
    import pandas as pd

_ROWS_TO_CHECK = 1_000_000
_NEVER = datetime(1900, 1, 1, tzinfo=UTC)


@contextmanager
def open_postgres(monitor: Monitor) -> Iterator["PostgresSnapshot"]:
    place, timeout = monitor.place("source", "url"), monitor.source.statement_timeout
    with connect(monitor.source_url(), place, timeout) as connection:
        yield PostgresSnapshot(connection, monitor)


class PostgresSnapshot:
    def __init__(self, connection: sa.Connection, monitor: Monitor) -> None:
        self._connection = connection
        # Read first: replay goes on while the transaction, which can't see it, is open.
        self._standby, self._replayed = connection.execute(
            sa.select(sa.func.pg_is_in_recovery(), sa.func.pg_last_xact_replay_timestamp())
        ).one()
        self._relations = {
            name: describe(connection, section, monitor.place(name, section.given[0]))
            for name, section in ({LOG: monitor.source} | side_tables(monitor)).items()
        }
        headings: dict[str, Schema] = {n: r.heading for n, r in self._relations.items()}
        self.plan: Plan = make_plan(monitor, headings)
        self._log = self._relations[LOG]
        self._timeline = Timeline(self.plan, self._log)
        self._joiner = Joiner(self.plan, self._relations, self._timeline)

    def under(self, plan: Plan) -> "PostgresSnapshot":
        other = copy(self)
        other.plan, other._joiner = plan, Joiner(plan, self._relations, self._timeline)
        other._joiner.expect_duplicates |= self._joiner.expect_duplicates
        return other

    def horizon(self) -> datetime | None:
        return (self._replayed or _NEVER) if self._standby else None

    def first_time(self) -> datetime | None:
        return self._time_of_row(0, latest_first=False)

    def last_time(self) -> datetime | None:
        return self._time_of_row(0, latest_first=True)

    def recent(self) -> Window | None:
        if (last := self.last_time()) is None:
            return None
        first = self._time_of_row(_ROWS_TO_CHECK, latest_first=True) or self.first_time() or last
        return Window(0, first, last + timedelta(hours=1))

    def advice(self, window: Window) -> list[str]:
        return advise(self._connection, self.plan, self._relations, self._timeline, window)

    def _time_of_row(self, number: int, *, latest_first: bool) -> datetime | None:
        log = self._log.rows()
        moment = log.c[self.plan.time]
        query = sa.select(moment).where(self._timeline.believable(log))
        query = query.order_by(moment.desc() if latest_first else moment).offset(number).limit(1)
        found = self._connection.scalar(query)
        return self._timeline.instant(found) if found else None

    def cut(self, after: Cursor | None, before: datetime, most: int) -> Cuts:
        size, timeline = self.plan.monitor.window.rows or 1, self._timeline
        query = timeline.cuts(self._log.rows(), after, before, size).limit(most + 2)
        rows: Sequence[Any] = self._connection.execute(query).all()
        ends = [(timeline.instant(t), timeline.cursor(t, i)) for t, i, n in rows if n % size == 0]
        if not rows:
            return Cuts(None, [], 0)
        return Cuts(timeline.instant(rows[0].time), ends[:most], rows[-1].number % size)

    def tallies(self, windows: Sequence[Window]) -> Iterator[Tally]:
        return read_tallies(self._connection, self._joiner, windows)

    def rows(self, windows: Sequence[Window]) -> Iterator["pd.DataFrame"]:
        from monitor.sources.sql.stream import stream_rows  # which loads pandas

        return stream_rows(self._connection, self._joiner, windows)

    def samples(self, windows: Sequence[Window], below: Sequence[int]) -> Iterator[SampledRows]:
        return read_samples(self._connection, self._joiner, windows, below)

    def combinations(self, window: Window, *, by_id: bool) -> Iterator[Combination]:
        return read_combinations(self._connection, self._joiner, window, by_id=by_id)
