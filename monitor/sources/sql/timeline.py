"""SQL that places the log's rows in windows."""

from collections.abc import Sequence
from datetime import UTC, date, datetime, time
from itertools import accumulate
from zoneinfo import ZoneInfo

import sqlalchemy as sa

from monitor.config import Monitor
from monitor.core.errors import InputError
from monitor.core.windows import Cursor, Window
from monitor.sources.plan import Plan
from monitor.sources.snapshot import EARLIEST, LATEST
from monitor.sources.sql.dialect import Dialect, Expression, SqlTable, as_text


class Timeline:
    """Bounds are converted to the column's own terms, never the reverse, so its index is used."""

    def __init__(self, dialect: Dialect, monitor: Monitor, plan: Plan, log: SqlTable) -> None:
        self._dialect, self._monitor = dialect, monitor
        self._time, self._id = plan.time, plan.id or plan.time
        self._text_id = log.kinds[self._id] == "text"
        self.zone = self.zone_of(log, plan.time, "source", "time")
        self._start = plan.start or EARLIEST

    def zone_of(self, relation: SqlTable, column: str, *keys: str) -> ZoneInfo | None:
        """The zone that a time column is written in; None if it holds instants."""
        monitor, kind = self._monitor, relation.kinds[column]
        subject = f"{monitor.place(*keys)}: {relation.label}.{column}"
        if kind not in ("instant", "naive", "date"):
            raise InputError(
                f"{subject} is not a timestamp or a date. Name another column, or convert it "
                "in a query: or a view."
            )
        if kind == "instant":
            return None
        if kind == "naive" and not monitor.source.timezone:
            raise InputError(
                f"{subject} has no time zone. Say which zone it is written in with "
                "source.timezone, as in timezone: UTC."
            )
        return ZoneInfo(monitor.source.timezone) if monitor.source.timezone else monitor.zone

    def native(self, instant: datetime) -> datetime:
        return instant.astimezone(self.zone).replace(tzinfo=None) if self.zone else instant

    def instant(self, value: datetime | date) -> datetime:
        """A repeated hour is read as standard time, as a database reads it."""
        moment = _as_datetime(value)
        return (moment.replace(tzinfo=self.zone, fold=1) if self.zone else moment).astimezone(UTC)

    def cursor(self, value: datetime | date, row_id: str | None) -> Cursor:
        return Cursor(_as_datetime(value) if self.zone else self.instant(value), row_id)

    def believable(self, log: sa.FromClause) -> Expression:
        """Whether a row's time is a real one; NULL if it has none."""
        moment = log.c[self._time]
        return sa.and_(moment >= self.native(EARLIEST), moment < self.native(LATEST))

    def within(self, log: sa.FromClause, windows: Sequence[Window]) -> Expression:
        runs = [[windows[0], windows[0]]]
        for window in windows[1:]:
            if window.position == runs[-1][1].position + 1:
                runs[-1][1] = window
            else:
                runs.append([window, window])
        return sa.or_(*(self._between(log, first, last) for first, last in runs))

    def index(self, log: sa.FromClause, windows: Sequence[Window]) -> Expression:
        """Which of the windows a row is in, given that it is `within` them."""
        if windows[0].through:
            ends = [self._through(log, window.through) for window in windows if window.through]
            return sa.case(*((end, index) for index, end in enumerate(ends)))
        starts = list(accumulate((self.native(window.start) for window in windows), max))
        return self._dialect.bucket(log.c[self._time], starts)

    def cuts(
        self, log: sa.FromClause, after: Cursor | None, before: datetime, size: int
    ) -> sa.Select[tuple[object, ...]]:
        """The first row, each `size`-th row and the last row past a cursor, with their numbers."""
        order = (log.c[self._time], self._ordered_id(log))
        numbered = (
            sa.select(
                log.c[self._time].label("time"),
                log.c[self._id].label("id"),
                # Rows with one (time, id) can't be parted by a boundary, so they share a number.
                sa.func.dense_rank().over(order_by=order).label("number"),
                sa.func.lead(log.c[self._time]).over(order_by=order).is_(None).label("last"),
            )
            .where(self._after(log, after), log.c[self._time] < self.native(before))
            .subquery()
        )
        number = numbered.c.number
        return (
            sa.select(numbered.c.time, as_text(numbered.c.id), number)
            .where((number == 1) | (number % size == 0) | numbered.c.last)
            .distinct()
            .order_by(number)
        )

    def _between(self, log: sa.FromClause, first: Window, last: Window) -> Expression:
        if last.through:
            return sa.and_(self._after(log, first.after), self._through(log, last.through))
        moment = log.c[self._time]
        return sa.and_(moment >= self.native(first.start), moment < self.native(last.end))

    def _through(self, log: sa.FromClause, cursor: Cursor) -> Expression:
        moment = log.c[self._time]
        return sa.and_(moment <= cursor.time, (moment < cursor.time) | self._up_to(log, cursor))

    def _after(self, log: sa.FromClause, cursor: Cursor | None) -> Expression:
        moment = log.c[self._time]
        if cursor is None:
            return moment >= self.native(self._start)
        return sa.and_(moment >= cursor.time, (moment > cursor.time) | ~self._up_to(log, cursor))

    def _up_to(self, log: sa.FromClause, cursor: Cursor) -> Expression:
        if cursor.id is None:
            return sa.true()
        return sa.func.coalesce(self._ordered_id(log) <= cursor.id, False, type_=sa.Boolean)

    def _ordered_id(self, log: sa.FromClause) -> Expression:
        # A stored boundary must mean the same after the server's collation library is upgraded.
        return self._dialect.bytewise(log.c[self._id]) if self._text_id else log.c[self._id]


def _as_datetime(value: datetime | date) -> datetime:
    return value if isinstance(value, datetime) else datetime.combine(value, time())
