"""SQL that places the log's rows in windows."""

from collections.abc import Callable, Sequence
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from itertools import accumulate
from math import isfinite
from zoneinfo import ZoneInfo

import sqlalchemy as sa

from monitor.config import Monitor
from monitor.core.errors import InputError
from monitor.core.values import parse_number
from monitor.core.windows import Cursor, Window
from monitor.sources.plan import Plan
from monitor.sources.snapshot import EARLIEST, EPOCH, INTEGER_ID, LATEST
from monitor.sources.sql.dialect import Dialect, Expression, SqlTable, as_text
from monitor.sources.sql.expressions import NUMERIC, TEMPORAL, TEXTUAL, Column

PLACED = "\0window"  # the column of a copy that has each row's window

_MICROSECOND, _SECOND = timedelta(microseconds=1), timedelta(seconds=1)
# Some engines refuse to compare a number with text, and others round both.
_NUMBERS: dict[str, Callable[[str], object]] = {
    "integer": lambda text: int(Decimal(text)),
    "decimal": Decimal,
    "double": float,
}
_CLOCK_CHANGE = timedelta(hours=2)
_FIRST_UNIX_TIME = datetime(1971, 1, 1, tzinfo=UTC)  # less is 0 for "none", or is in another unit


class Timeline:
    """Bounds are converted to the column's own terms, never the reverse, so its index is used."""

    def __init__(self, dialect: Dialect, monitor: Monitor, plan: Plan, log: SqlTable) -> None:
        self._dialect, self._monitor = dialect, monitor
        self._time, self._id = log.read_as(plan.time, "time"), plan.row_id
        self.kind, self._id_kind = log.kinds[self._time], log.kinds[self._id]
        self._start = plan.start or self._earliest
        self.zone = self._zone_of_log(log)

    @property
    def _earliest(self) -> datetime:
        return EARLIEST

    def _zone_of_log(self, log: SqlTable) -> ZoneInfo | None:
        return self.zone_of(log, self._time, "source", "time")

    def zone_of(self, relation: SqlTable, column: str, *keys: str) -> ZoneInfo | None:
        """The zone that a time column is written in; None if it holds instants."""
        monitor, kind = self._monitor, relation.kinds[column]
        subject = f"{monitor.place(*keys)}: {relation.label}.{column}"
        if kind in NUMERIC and column == self._time:
            raise InputError(
                f"{subject} is a number. If it counts from 1970, set source.time_unit to s, ms, "
                "us or ns."
            )
        if kind not in TEMPORAL:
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

    def raw(self, log: sa.FromClause) -> Expression:
        return log.c[self._time]

    def moment(self, log: sa.FromClause) -> Expression:
        """A row's time, as an instant or as the wall clock of `zone`."""
        return self.raw(log)

    def microseconds(self, log: sa.FromClause) -> Expression:
        return self._dialect.microseconds(self.raw(log))

    def day(self, log: sa.FromClause) -> Expression:
        """The day of the decision in the monitor's zone, as `Column.day` gives one."""
        moment, zone = self.moment(log), self._monitor.zone
        if self.kind != "date" and self.zone != zone:
            instant = self._dialect.from_zone(moment, self.zone) if self.zone else moment
            moment = self._dialect.in_zone(instant, zone)
        return Column(self._dialect, moment, "naive").day()

    def native(self, instant: datetime) -> datetime | int:
        moment = instant.astimezone(self.zone or UTC)
        return moment.replace(tzinfo=None) if self.zone else moment

    def instant(self, value: datetime | date) -> datetime:
        """A repeated hour is read as standard time, as a database reads it."""
        moment = _as_datetime(value)
        zone = self.zone or moment.tzinfo or UTC  # some drivers give an instant with no zone
        return moment.replace(tzinfo=zone, fold=1 if self.zone else moment.fold).astimezone(UTC)

    def cursor(self, value: datetime | date, row_id: str | None) -> Cursor:
        return Cursor(_as_datetime(value) if self.zone else self.instant(value), row_id)

    def believable(self, log: sa.FromClause) -> Expression:
        """Whether a row's time is a real one; NULL if it has none."""
        return self._from_to(log, self._earliest, LATEST)

    def near(self, log: sa.FromClause, start: datetime, end: datetime) -> Expression:
        """From one instant to another, with some to spare."""
        return self._from_to(log, start - _CLOCK_CHANGE, end + _CLOCK_CHANGE)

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
        starts = accumulate((self.native(window.start) for window in windows), max)
        return self._bucket(log, list(starts))

    def _bucket(self, log: sa.FromClause, starts: Sequence[datetime | int]) -> Expression:
        return self._dialect.bucket(self.raw(log), starts)

    def cuts(
        self, log: sa.FromClause, after: Cursor | None, before: datetime, size: int
    ) -> sa.Select[tuple[object, ...]]:
        """The first row, each `size`-th row and the last row past a cursor, with their numbers."""
        moment, row_id = self.tick(log), Column(self._dialect, log.c[self._id], self._id_kind)
        ordered = self._ordered(row_id.value)
        missing = (
            [] if self._dialect.sorts_nulls_last else [sa.case((ordered.is_(None), 1), else_=0)]
        )
        order = (moment, *missing, ordered)
        written = ordered if row_id.kind == "binary" else row_id.value
        written = row_id.key(frozenset()) if row_id.kind == "cell" else written
        numbered = (
            sa.select(
                moment.label("time"),
                written.label("id"),
                # Rows with one (time, id) can't be parted by a boundary, so they share a number.
                sa.func.dense_rank().over(order_by=order).label("number"),
                sa.func.lead(moment).over(order_by=order).is_(None).label("last"),
            )
            .where(self._after(log, after), self.raw(log) < self.native(before))
            .subquery()
        )
        number = numbered.c.number
        return (
            sa.select(numbered.c.time, as_text(numbered.c.id), number)
            .where((number == 1) | (number % size == 0) | numbered.c.last)
            .distinct()
            .order_by(number)
        )

    def tick(self, log: sa.FromClause) -> Expression:
        """A row's time as exactly as a cursor holds it, and as `instant` takes it."""
        return self.raw(log)

    def _from_to(self, log: sa.FromClause, start: datetime, end: datetime) -> Expression:
        return sa.and_(self.raw(log) >= self.native(start), self.raw(log) < self.native(end))

    def _between(self, log: sa.FromClause, first: Window, last: Window) -> Expression:
        if last.through:
            return sa.and_(self._after(log, first.after), self._through(log, last.through))
        return self._from_to(log, first.start, last.end)

    def _through(self, log: sa.FromClause, cursor: Cursor) -> Expression:
        _, at, latest = self._around(cursor)
        tick, up_to = self.tick(log), self._up_to(log, cursor)
        return sa.and_(self.raw(log) <= latest, (tick < at) | ((tick == at) & up_to))

    def _after(self, log: sa.FromClause, cursor: Cursor | None) -> Expression:
        if cursor is None:
            return self.raw(log) >= self.native(self._start)
        earliest, at, _ = self._around(cursor)
        tick, up_to = self.tick(log), self._up_to(log, cursor)
        return sa.and_(self.raw(log) >= earliest, (tick > at) | ((tick == at) & ~up_to))

    def _around(self, cursor: Cursor) -> tuple[datetime | int, ...]:
        """Its tick, between two bounds on the raw column."""
        return (cursor.time,) * 3

    def _up_to(self, log: sa.FromClause, cursor: Cursor) -> Expression:
        if cursor.id is None:
            return sa.true()
        bound: object = cursor.id
        if self._id_kind == "cell":
            bound = self._ordered(sa.literal(cursor.id))
        elif self._id_kind in _NUMBERS and isfinite(parse_number(cursor.id)):
            bound = _NUMBERS[self._id_kind](cursor.id)
        return sa.func.coalesce(self._ordered(log.c[self._id]) <= bound, False, type_=sa.Boolean)

    def _ordered(self, row_id: Expression) -> Expression:
        if self._id_kind == "cell":  # whole numbers by value, as 19 digits, and then other text
            key = Column(self._dialect, row_id, "cell").key(frozenset())
            number = sa.literal("0").concat(as_text(sa.cast(key, sa.BigInteger) + 2 * 10**18))
            return sa.case(
                (key.regexp_match(INTEGER_ID), number), else_=sa.literal("1").concat(key)
            )
        if self._id_kind == "binary":
            return Column(self._dialect, row_id, "binary").text
        # A stored boundary must mean the same after the server's collation library is upgraded.
        return self._dialect.bytewise(row_id) if self._id_kind == "text" else row_id


class UnixTimeline(Timeline):
    """For a time that is a number of seconds, or of smaller units, since 1970."""

    @property
    def _earliest(self) -> datetime:
        return _FIRST_UNIX_TIME

    def _zone_of_log(self, log: SqlTable) -> None:
        if self.kind not in (*NUMERIC, *TEXTUAL):
            raise InputError(
                f"{self._monitor.place('source', 'time_unit')} is for a number, but "
                f"{log.label}.{self._time} is not one. Drop it."
            )
        self._per_second = self._monitor.source.per_second or 1

    def raw(self, log: sa.FromClause) -> Expression:
        column = Column(self._dialect, log.c[self._time], self.kind)
        return column.value if self.kind in NUMERIC else column.number()

    def moment(self, log: sa.FromClause) -> Expression:
        return self._dialect.at_microseconds(self.microseconds(log))

    def microseconds(self, log: sa.FromClause) -> Expression:
        raw, per_second = self.raw(log), self._per_second
        if self.kind != "integer":
            raw = sa.cast(raw, sa.Numeric(30, 9)) if self.kind == "decimal" else raw  # for room
            return sa.cast(sa.func.floor(raw * (10**6 / per_second)), sa.BigInteger)
        whole = sa.cast(raw, sa.BigInteger)
        return whole // 1000 if per_second > 10**6 else whole * (10**6 // per_second)

    tick = microseconds

    def native(self, instant: datetime) -> int:
        return -((EPOCH - instant) // _MICROSECOND * self._per_second // 10**6)

    def instant(self, value: datetime | date | int) -> datetime:
        assert not isinstance(value, date)
        return EPOCH + int(value) * _MICROSECOND

    def _bucket(self, log: sa.FromClause, starts: Sequence[datetime | int]) -> Expression:
        whole = self.raw(log) if self.kind == "integer" else sa.func.floor(self.raw(log))
        return self._dialect.bucket(sa.cast(whole, sa.BigInteger), starts)

    def _around(self, cursor: Cursor) -> tuple[int, ...]:
        at = (cursor.time - EPOCH) // _MICROSECOND
        return self.native(cursor.time - _SECOND), at, self.native(cursor.time + _SECOND)


class Placed(Timeline):
    """For a copy of some windows' rows, each of which comes with its window's position."""

    def within(self, log: sa.FromClause, windows: Sequence[Window]) -> Expression:
        return log.c[PLACED].in_([window.position for window in windows])

    def index(self, log: sa.FromClause, windows: Sequence[Window]) -> Expression:
        return sa.case({own.position: at for at, own in enumerate(windows)}, value=log.c[PLACED])


class Timeless(Timeline):
    """For a table that is one window."""

    def __init__(self) -> None:
        self.zone = None

    def within(self, log: sa.FromClause, windows: Sequence[Window]) -> Expression:
        return sa.true()

    def index(self, log: sa.FromClause, windows: Sequence[Window]) -> Expression:
        return sa.literal(0)


def timeline_of(dialect: Dialect, plan: Plan, log: SqlTable) -> Timeline:
    if not isinstance(monitor := plan.spec, Monitor):
        return Timeless()
    unix = monitor.source.time_unit and log.read_as(plan.time, "time") == plan.time
    kind = Placed if PLACED in log.kinds else UnixTimeline if unix else Timeline
    return kind(dialect, monitor, plan, log)


def _as_datetime(value: datetime | date) -> datetime:
    return value if isinstance(value, datetime) else datetime.combine(value, time())
