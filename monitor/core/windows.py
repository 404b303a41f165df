"""Windows: half-open spans of calendar time, or runs of rows between two stored positions."""

import calendar
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

YEAR = timedelta(days=365)
_NOMINAL_HOURS = {"hours": 1, "days": 24, "weeks": 168, "months": 730}


@dataclass(frozen=True)
class WindowLength:
    count: int
    unit: str  # hours, days, weeks or months

    def __str__(self) -> str:
        return f"{self.count} {self.unit}" if self.count > 1 else self.unit.removesuffix("s")


@dataclass(frozen=True)
class Cursor:
    """A place in the order (time, id). The time has a zone only if the source's column has."""

    time: datetime
    id: str | None  # a missing id sorts last


@dataclass(frozen=True)
class Window:
    """Rows with start <= time < end or, for a count window, with after < (time, id) <= through."""

    position: int
    start: datetime
    end: datetime
    after: Cursor | None = None
    through: Cursor | None = None


@dataclass(frozen=True)
class Calendar:
    """Time windows, numbered from the one that starts at `anchor`."""

    period: WindowLength
    zone: ZoneInfo
    anchor: datetime

    def window(self, position: int) -> Window:
        return Window(position, self._edge(position), self._edge(position + 1))

    def position_at(self, instant: datetime) -> int:
        """The number of the window that holds this instant."""
        position = (instant - self.anchor) // nominal_length(self.period)
        while self._edge(position) > instant:
            position -= 1
        while self._edge(position + 1) <= instant:
            position += 1
        return position

    def _edge(self, position: int) -> datetime:
        steps = position * self.period.count
        if self.period.unit == "hours":
            return self.anchor.astimezone(UTC) + timedelta(hours=steps)
        local = self.anchor.astimezone(self.zone)
        if local.time() == _midnight(local, self.zone).astimezone(self.zone).time():
            # Where clocks skip midnight, that day starts at 01:00. Other days must not.
            local = local.replace(hour=0, minute=0)
        if self.period.unit == "months":
            year, month = divmod(local.year * 12 + local.month - 1 + steps, 12)
            day = min(local.day, calendar.monthrange(year, month + 1)[1])
            return local.replace(year=year, month=month + 1, day=day).astimezone(UTC)
        # Arithmetic on a zoned time moves the wall clock, so a day may last 23 or 25 hours.
        return (local + timedelta(**{self.period.unit: steps})).astimezone(UTC)


def nominal_length(period: WindowLength) -> timedelta:
    return timedelta(hours=period.count * _NOMINAL_HOURS[period.unit])


def natural_anchor(period: WindowLength, zone: ZoneInfo, first_row: datetime) -> datetime:
    """The start of the day, Monday or first of the month that the first row falls in."""
    local = first_row.astimezone(zone)
    days_back = {"weeks": local.weekday(), "months": local.day - 1}.get(period.unit, 0)
    return _midnight(local - timedelta(days=days_back), zone)


def _midnight(local: datetime, zone: ZoneInfo) -> datetime:
    return datetime.combine(local.date(), time(), zone).astimezone(UTC)
