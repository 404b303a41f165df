"""What is due: the windows to read now, and the deadlines by which more is expected."""

from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from typing import Any

from monitor.config import Monitor
from monitor.config.fingerprints import extraction_definition
from monitor.config.monitor import next_run
from monitor.core import caps
from monitor.core.errors import InputError
from monitor.core.windows import Calendar, Window, natural_anchor
from monitor.scan.strays import Strays, find_strays
from monitor.sources.snapshot import Snapshot
from monitor.store.transaction import Series, Transaction
from monitor.store.windows import StoredWindow, Windows

_SHORTEST_WAIT, _LONGEST_WAIT = timedelta(minutes=30), timedelta(days=7)
_LONGEST_WAIT_FOR_NEWEST = timedelta(days=1)  # it feeds the gauges

# A long scan is committed in about twenty chunks. Each costs a query, which may read a whole table.
_CHUNKS, _SMALLEST_CHUNK, _LARGEST_CHUNK = 20, 50, 256

_MISSED_SCANS = 3
_MISSED_WINDOWS = 3
_SPANS_TO_RECALL = 28


@dataclass
class Due:
    anchor: datetime | None = None
    new: list[Window] = field(default_factory=list)
    again: list[StoredWindow] = field(default_factory=list)
    unchanged: list[StoredWindow] = field(default_factory=list)  # due again, with no need to read
    pending_rows: int | None = None
    backdated: int = 0  # how many of the new windows come before the stored ones
    knows_strays: bool = False  # whether they were looked for, or there can be none
    strays: Strays | None = None

    @property
    def windows(self) -> list[Window]:
        every = [*self.new, *(stored.window for stored in self.again)]
        return sorted(every, key=lambda window: window.position)

    def chunks(self) -> list["Due"]:
        """At least one, in order. Backdated windows stay together, or a kill could leave a hole."""
        positions = [window.position for window in self.windows]
        size = min(max(len(positions) // _CHUNKS, _SMALLEST_CHUNK), _LARGEST_CHUNK)
        cuts = [0, *range(max(size, self.backdated), len(positions), size), len(positions)]
        return [
            replace(
                self,
                new=[window for window in self.new if window.position in own],
                again=[stored for stored in self.again if stored.window.position in own],
                unchanged=self.unchanged if end == len(positions) else [],
            )
            for start, end in pairwise(cuts)
            for own in [set(positions[start:end])]
        ]


def next_read(monitor: Monitor, stored: StoredWindow, longest_wait: timedelta) -> datetime:
    """A window is read again after half its age, and always at maturity and at sealing."""
    age = stored.checked_age
    milestones = [m for m in (monitor.matures_after, monitor.seals_after) if m > age]
    backed_off = age + min(max(age / 2, _SHORTEST_WAIT), longest_wait)
    return stored.window.end + min([backed_off, *milestones])


def windows_to_reread(
    monitor: Monitor, windows: Windows, extraction: str, now: datetime
) -> list[StoredWindow]:
    candidates = windows.open(extraction)
    newest = next((stored for stored in reversed(candidates) if stored.rows), None)
    return [
        stored
        for stored in candidates
        for wait in [_LONGEST_WAIT_FOR_NEWEST if stored is newest else _LONGEST_WAIT]
        if stored.checked_under != extraction or next_read(monitor, stored, wait) <= now
    ]


def closed_since(monitor: Monitor, series: Series, last: Window, now: datetime) -> bool:
    """Whether a time window after `last` has closed. Only the source can tell of count windows."""
    if has_ended(monitor, last, now - monitor.window.revise_for):
        return False
    if not monitor.window.every or not series.anchor:
        return True
    calendar = Calendar(monitor.window.every, monitor.zone, series.anchor)
    return calendar.window(last.position + 1).end + monitor.window.settle <= now


def has_ended(monitor: Monitor, last: Window, now: datetime) -> bool:
    """Whether `last` is the last window. Rows that would fill a count window may never come."""
    if monitor.end is None:
        return False
    return (
        last.end >= monitor.end
        if monitor.window.every
        else now >= monitor.end + monitor.window.settle
    )


def is_finished(monitor: Monitor, windows: Windows, now: datetime) -> bool:
    """Whether it has ended and every window is sealed. It then needs no source, and no scans."""
    last = windows.last() if monitor.end else None
    if last is None or not has_ended(monitor, last.window, now - monitor.window.revise_for):
        return False
    return not windows.open(extraction_definition(monitor).fingerprint)


def add_new_windows(
    due: Due, monitor: Monitor, snapshot: Snapshot, windows: Windows | None, now: datetime
) -> None:
    first, last = (windows.first(), windows.last()) if windows else (None, None)
    settled = now - monitor.window.settle
    due.knows_strays = bool(monitor.window.rows or monitor.window.start)
    if monitor.window.rows:
        _add_count_windows(
            due,
            monitor,
            snapshot,
            last.window if last else None,
            min(settled, monitor.end or settled),
        )
        return
    assert monitor.window.every is not None
    start = monitor.window.start and monitor.instant(monitor.window.start)
    # With no configured start, rows that arrive backdated extend the series into the past, for as
    # long as its first window is open to them too.
    pruned = windows and windows.base
    reaches_back = first is None or (not pruned and any(own.id == first.id for own in due.again))
    earliest = start or (snapshot.first_time() if reaches_back else None)
    if earliest and not start:
        strays = find_strays(monitor, snapshot, earliest, min(now, monitor.end or now))
        due.knows_strays = True
        if strays and not (first and first.window.start <= strays.last):
            due.strays, earliest = strays, strays.log_starts
    if due.anchor is None:
        # A log that is still to be loaded would have its past sealed as empty.
        if earliest is None or (start and snapshot.first_time() is None):
            return
        due.anchor = start or natural_anchor(monitor.window.every, monitor.zone, earliest)
    calendar = Calendar(monitor.window.every, monitor.zone, due.anchor)
    lowest = calendar.position_at(earliest) if earliest else None
    closed = calendar.position_at(settled)
    if monitor.end:
        closed = min(closed, calendar.position_at(monitor.end - timedelta.resolution) + 1)
    if first and last:
        before = range(first.window.position if lowest is None else lowest, first.window.position)
        sealed = pruned or first.checked_age >= monitor.seals_after
        if sealed or len(before) > caps.WINDOWS_PER_SCAN:
            before = range(0)
        spans, due.backdated = [before, range(last.window.position + 1, closed)], len(before)
    else:
        spans = [range(lowest or 0, closed)]
    if (count := sum(map(len, spans))) > caps.WINDOWS_PER_SCAN:
        since = calendar.window(spans[-1].start).start.astimezone(monitor.zone)
        raise _too_many(monitor, f"{count:,} windows, from {since:%Y-%m-%d} on,")
    due.new = [calendar.window(position) for span in spans for position in span]


def _add_count_windows(
    due: Due, monitor: Monitor, snapshot: Snapshot, last: Window | None, settled: datetime
) -> None:
    cuts = snapshot.cut(
        last.through if last else None, settled, monitor.window.rows or 1, caps.WINDOWS_PER_SCAN + 1
    )
    if len(cuts.ends) > caps.WINDOWS_PER_SCAN:
        raise _too_many(monitor, "more windows")
    due.pending_rows = cuts.pending
    for end, through in cuts.ends:
        if last:
            last = Window(last.position + 1, last.end, max(end, last.end), last.through, through)
        else:
            last = Window(0, cuts.first or end, end, None, through)
        due.new.append(last)


def _too_many(monitor: Monitor, what: str) -> InputError:
    return InputError(
        f"{monitor.place('window')}: {what} are due, and the limit for one scan is "
        f"{caps.WINDOWS_PER_SCAN:,} windows. Set window.start later, or use larger windows."
    )


def note_monitor(
    transaction: Transaction, monitor: Monitor, windows: Windows | None, now: datetime, **more: Any
) -> None:
    """Point the monitor at its latest eligible windows."""
    if windows:
        extraction = extraction_definition(monitor).fingerprint
        recent = windows.with_rows(extraction, _SPANS_TO_RECALL, newest=True)
        mature = windows.with_rows(extraction, 1, newest=True, mature=True)
        more |= {
            "series_id": windows.series_id,
            "latest_judgement_id": recent[-1].judgement_id if recent else None,
            "latest_mature_judgement_id": mature[0].judgement_id
            if mature and monitor.outcome
            else None,
        }
        if known := recent or list(filter(None, [windows.first()])):
            more["data_deadline"] = _data_deadline(monitor, [stored.window for stored in known])
        last = windows.last()
        more["ended"] = last is not None and has_ended(monitor, last.window, now)
        if more["ended"]:
            more["data_deadline"] = None
        if is_finished(monitor, windows, now):
            more["scan_deadline"] = None
    transaction.note_monitor(monitor.owner, monitor.zone.key, **more)


def _data_deadline(monitor: Monitor, recent: list[Window]) -> datetime:
    """When another window with rows is overdue.

    It allows the longest recent gap, so a log that is quiet at weekends isn't stale on Mondays.
    """
    # A first count window starts with the log's first row, whose date may be wrong.
    spans = [own for own in recent if own.after or not own.through] or recent
    usual = max(window.end - window.start for window in spans)
    gaps = [later.end - earlier.end + usual for earlier, later in pairwise(recent)]
    expected = recent[-1].end + max([_MISSED_WINDOWS * usual, *gaps]) + monitor.window.settle
    return next_run(monitor.schedule, expected, monitor.zone)


def success_fields(monitor: Monitor, seconds: float) -> dict[str, Any]:
    """By the wall clock, even under `--now`: Prometheus compares these with its own time."""
    deadline = now = datetime.now(UTC)
    for _ in range(_MISSED_SCANS):
        deadline = next_run(monitor.schedule, deadline, monitor.zone)
    return {
        "last_success": now,
        "scan_seconds": seconds,
        "scan_deadline": deadline + 2 * timedelta(seconds=seconds),
    } | dict.fromkeys(("last_error", "last_error_at", "failing_since", "failures", "former_names"))
