"""Rows with a wrong date, such as 1970, that would put years of empty windows before a log."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import accumulate
from zoneinfo import ZoneInfo

from monitor.config import Monitor
from monitor.core.windows import nominal_length
from monitor.core.wording import counted
from monitor.sources.snapshot import LATEST, Snapshot

_MOST_TIMES = 1_000
_ONE_ROW_IN = 10  # at most
_LEAST_GAP, _LEAST_GAP_IN_WINDOWS = timedelta(days=90), 100


@dataclass(frozen=True)
class Strays:
    rows: int
    first: datetime
    last: datetime
    log_starts: datetime

    def sentence(self, zone: ZoneInfo) -> str:
        first, last, start = (
            f"{own.astimezone(zone):%Y-%m-%d}" for own in (self.first, self.last, self.log_starts)
        )
        dates = first if first == last else f"{first} to {last}"
        return (
            f"No window holds {counted(self.rows, 'stray row')} dated {dates}, long before the "
            f"rest of the log starts on {start}. Correct the log, or set window.start."
        )


def find_strays(
    monitor: Monitor, snapshot: Snapshot, first: datetime, until: datetime
) -> Strays | None:
    """A few rows, and then a gap that is longer than all the rest of the series."""
    least = _least_gap(monitor)
    if until - first < least:
        return None
    if (later := snapshot.time_of_row(_MOST_TIMES)) and first < later < first + least:
        return None  # the usual case, which needs no count of each time
    found = snapshot.earliest(_MOST_TIMES, LATEST)
    times, rows = [time for time, _ in found], list(accumulate(n for _, n in found))
    for at in reversed(range(len(times) - 1)):
        last, start = times[at : at + 2]
        long_gap = start <= until and start - last > max(least, until - start)
        if long_gap and snapshot.time_of_row(_ONE_ROW_IN * rows[at] - 1):
            return Strays(rows[at], first, last, start)
    return None


def strays_before(monitor: Monitor, snapshot: Snapshot, start: datetime) -> Strays | None:
    """Once a series can't reach back, any rows that are dated long before its start."""
    first, until = snapshot.first_time(), start - _least_gap(monitor)
    if first and first < until and (found := snapshot.earliest(_MOST_TIMES, until)):
        return Strays(sum(n for _, n in found), first, found[-1][0], start)
    return None


def _least_gap(monitor: Monitor) -> timedelta:
    assert monitor.window.every is not None
    return max(_LEAST_GAP, _LEAST_GAP_IN_WINDOWS * nominal_length(monitor.window.every))
