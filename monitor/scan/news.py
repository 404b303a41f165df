"""What a monitor's owner has yet to be told, put in the outbox by the transaction that finds it.

News is the difference between how things stand and what was last told. So a backfill tells only
what is still firing, and what a mute held back is told when the mute ends, if it is still true.
"""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from typing import Any
from zoneinfo import ZoneInfo

from monitor.config import BrokenMonitor, Config, Monitor
from monitor.core.errors import BiasmonError, describe
from monitor.core.results import AlertKey, Record
from monitor.store.connection import Store
from monitor.store.mutes import is_muted
from monitor.store.transaction import Transaction

_FAILURES_TO_TELL = 3  # in a row
_TOLD_OF_AN_ALERT = (
    *("id", "kind", "facet", "group", "metric", "inferred", "window_start", "window_end"),
    *("value", "limit", "message", "leading_cause"),
)


@dataclass
class _Told:
    owner: str
    firing: list[list[str]] = field(default_factory=list)  # the alerts' keys
    tickets: list[int] = field(default_factory=list)
    failing: bool = False
    no_data: bool = False


def tell_owner(transaction: Transaction, last_success: datetime | None = None) -> None:
    """`last_success` is that of the scan before this one, if this is a scan that succeeded."""
    row = transaction.noted()
    told = _Told(**json.loads(row.told)) if row.told else _Told(row.owner)
    told = told if told.owner == row.owner else _Told(row.owner)
    for news in (*_about_health(row, told, last_success), *_about_alerts(transaction, told)):
        transaction.outbox.add(news)
    if (document := json.dumps(asdict(told))) != row.told:
        transaction.update_monitor(told=document)


def note_failure(
    config: Config, store: Store, entry: Monitor | BrokenMonitor, error: BaseException
) -> None:
    """Store why a scan failed, if the store can be written and no other scan is at work."""
    with suppress(BiasmonError), store.writing(entry.name, wait=False) as transaction:
        row, now = transaction.noted(), datetime.now(UTC)
        if row is None and isinstance(entry, BrokenMonitor):
            return
        owner = entry.owner if isinstance(entry, Monitor) else row.owner
        transaction.note_monitor(
            owner,
            row.timezone if isinstance(entry, BrokenMonitor) else entry.zone.key,
            last_error=describe(error).replace("\0", ""),
            last_error_at=now,
            failing_since=(row and row.failing_since) or now,
            failures=((row and row.failures) or 0) + 1,
        )
        if config.notify.get(owner):
            tell_owner(transaction)


def _about_health(row: Any, told: _Told, last_success: datetime | None) -> Iterator[Record]:
    zone, now = ZoneInfo(row.timezone), datetime.now(UTC)
    if (failing := (row.failures or 0) >= _FAILURES_TO_TELL) != told.failing:
        told.failing = failing
        since = row.failing_since and row.failing_since.astimezone(zone)
        yield {"topic": "scans", "since": since, "failures": row.failures, "error": row.last_error}
    if row.failures:
        return
    # A deadline that had passed before the last scan too is that of an old log, and no news.
    due = row.data_deadline if row.data_deadline and row.data_deadline < now else None
    if bool(due) != told.no_data and (not due or (last_success and last_success <= due)):
        told.no_data = bool(due)
        yield {"topic": "log", "since": due and due.astimezone(zone)}


def _about_alerts(transaction: Transaction, told: _Told) -> Iterator[Record]:
    name = transaction.monitor
    records, mutes = transaction.view.alerts([name]), transaction.view.mutes([name])
    last = {_key(record): record for record in records}
    known = {AlertKey(*key) for key in told.firing}
    held = {key for key in last if is_muted(mutes, name, key)}
    firing = {key for key, record in last.items() if record["active"]}
    started, ended = firing - known - held, known - firing - held
    told.firing = sorted(map(list, (known | started) - ended))
    if started or ended:
        yield {
            "topic": "alerts",
            "firing": [_brief(own) for key, own in last.items() if key in started],
            "resolved": [_brief(own) for key, own in last.items() if key in ended],
            "still_firing": len(known - ended),
        }
    tickets = [own for own in records if own["ticket"]]
    new = [own for own in tickets if not own["muted"] and own["id"] not in told.tickets]
    told.tickets = [own["id"] for own in tickets if own in new or own["id"] in told.tickets]
    if new:
        yield {"topic": "tickets", "tickets": [*map(_brief, new)]}


def _key(record: Record) -> AlertKey:
    return AlertKey(*(record[part] or "" for part in AlertKey._fields))


def _brief(record: Record) -> Record:
    return {name: record[name] for name in _TOLD_OF_AN_ALERT}
