"""Where each monitor stands, in a word and a sentence."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from monitor.config import BrokenMonitor, Config, Monitor
from monitor.core.dates import name_moment
from monitor.core.results import AlertKey
from monitor.core.wording import counted, series
from monitor.store.mutes import Mute, is_muted
from monitor.store.reading import ReadModel

# Worst first.
STATES = {
    "firing": "Firing",
    "failing": "Failing",
    "stale": "Stale",
    "blind": "Can't judge",
    "watch": "On watch",
    "muted": "Muted",
    "warming": "Warming up",
    "ended": "Ended",
    "fine": "Fine",
}


@dataclass(frozen=True)
class MonitorState:
    name: str
    owner: str
    states: dict[str, str]  # all that hold, worst first, each with its sentence
    last_window: datetime | None  # its end
    tickets: int

    @property
    def worst(self) -> str:
        return next(iter(self.states))


def fleet(
    view: ReadModel, config: Config, names: list[str] | None, now: datetime
) -> list[MonitorState]:
    """No group is named here, so nothing needs suppressing."""
    entries = {entry.name: entry for entry in config.select(names)}
    tallies, firing, mutes = defaultdict(list), defaultdict(list), view.mutes([*entries], now)
    for row in view.check_tallies([*entries]):
        tallies[row.monitor].append(row)
    for row in view.checks([*entries], state="firing"):
        firing[row.monitor].append(row)
    tickets, found = Counter(row.monitor for row in view.tickets()), []
    for name, entry in entries.items():
        row, own = view.monitors.get(name), [mute for mute in mutes if mute.monitor == name]
        states = dict(_of_scans(entry, row, now))
        if row:
            states |= _of_checks(entry, row, tallies[name], firing[name], own)
        states = {state: states[state] for state in STATES if state in states}
        last = row and row.latest_window_end and row.latest_window_end.astimezone(view.zones[name])
        owner = getattr(entry, "owner", row.owner if row else "unassigned")
        fine = {"fine": "No limit is crossed, and the data is current."}
        found.append(MonitorState(name, owner, states or fine, last, tickets[name]))
    return sorted(found, key=lambda own: ([*STATES].index(own.worst), own.name))


def _of_scans(entry: Monitor | BrokenMonitor, row: Any, now: datetime) -> Iterator[tuple[str, str]]:
    if isinstance(entry, BrokenMonitor):
        yield "failing", "Its configuration can't be loaded."
    elif row and row.failures:
        scans = f"{row.failures:,} scans" if row.failures > 1 else "scan"
        yield "failing", f"Its last {scans} failed. Open it to see why."
    elif row and row.backlog:
        yield "warming", "A long scan is catching up."
    elif not (row and row.last_success):
        yield "stale", "It has never been scanned. Run biasmon scan."
    elif row.scan_deadline and row.scan_deadline < now:
        yield "stale", "It has missed three scans. Check that its scheduler is running."
    elif row.ended:
        yield "ended", "It has reached its end."
    elif row.latest_window_end is None:
        yield "warming", "No window with decisions has closed yet."
    elif row.data_deadline and row.data_deadline < now:
        yield "stale", "Its log has no new decisions."


def _of_checks(
    entry: Monitor | BrokenMonitor,
    row: Any,
    tallies: Sequence[Any],
    firing: Sequence[Any],
    mutes: Sequence[Mute],
) -> Iterator[tuple[str, str]]:
    loud = [
        own
        for own in firing
        if not is_muted(mutes, row.name, AlertKey(own.kind, own.facet, own.group_name, own.metric))
    ]
    if loud:
        named = (
            "the data" if own.kind == "data" else f"{own.metric} by {own.facet}" for own in loud
        )
        codes = series(dict.fromkeys(named), 3)
        yield "firing", f"{counted(len(loud), 'alert')}, on {codes}."
    if mutes:
        until = name_moment(max(own.until for own in mutes).astimezone(ZoneInfo(row.timezone)))
        held = len(firing) - len(loud)
        yield (
            "muted",
            f"Until {until}" + f", with {counted(held, 'alert')} firing" * bool(held) + ".",
        )
    if not firing and (watched := sum(own.n for own in tallies if own.state == "watch")):
        yield "watch", f"{counted(watched, 'check')} past a limit, without the evidence to page."
    judging = [own for own in tallies if own.kind in ("limit", "drift")]
    judges = isinstance(entry, Monitor) and entry.judged and row.latest_window_end
    if judges and all(own.state == "blind" for own in judging):
        yield "blind", "No group has anything to be compared with."
    waits = [own.warm_up for own in judging if own.warm_up is not None]
    if not row.ended and (wait := min(waits, default=0)):
        yield "warming", f"For {counted(wait, 'more window')}, only a large breach pages."
