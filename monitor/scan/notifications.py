"""What a monitor's owner has yet to be told, put in the outbox by the transaction that finds it.

A notification is the difference between how things stand and what was last told. So a backfill
tells only what is still firing, and what a mute held back is told when it ends, if still true.
"""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from typing import Any
from zoneinfo import ZoneInfo

from monitor.core.results import AlertKey, Record, key_of_record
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
    firing: list[int] = field(default_factory=list)  # the events that raised them
    tickets: list[int] = field(default_factory=list)
    failing: bool = False
    no_data: bool = False


def tell_owner(transaction: Transaction, last_success: datetime | None = None) -> None:
    """`last_success` is that of the scan before this one, if this is a scan that succeeded."""
    row = transaction.noted()
    told = _Told(**json.loads(row.told)) if row.told else _Told(row.owner)
    if told.owner != row.owner:  # who is told how things stand, and not how they came to
        told = _Told(row.owner)
        for waiting in transaction.outbox.waiting():
            transaction.outbox.close(waiting)
    for facts in (*_about_health(row, told, last_success), *_about_alerts(transaction, told)):
        transaction.outbox.add(facts)
    if (document := json.dumps(asdict(told))) != row.told:
        transaction.update_monitor(told=document)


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
    name, order = transaction.monitor, dict[AlertKey, list[Record]]()
    records, mutes = transaction.view.alerts([name]), transaction.view.mutes([name])
    for record in records:
        order.setdefault(key_of_record(record), []).append(record)
    started, ended, known = [], [], []
    for key, events in order.items():
        at = next((at for at, own in enumerate(events) if own["id"] in told.firing), None)
        if is_muted(mutes, name, key) or (at is not None and events[at]["active"]):
            known += [] if at is None else [events[at]]
            continue
        if at is not None:
            ended += [own for own in events[at:] if own["state"] == "resolved"][-1:]
        started += [own for own in events[-1:] if own["active"]]
    told.firing = [own["id"] for own in (*known, *started)]
    if started or ended:
        yield {
            "topic": "alerts",
            "firing": [*map(_brief, started)],
            "resolved": [*map(_brief, ended)],
            "still_firing": len(known),
        }
    tickets = [own for own in records if own["ticket"]]
    new = [own for own in tickets if not own["muted"] and own["id"] not in told.tickets]
    told.tickets = [own["id"] for own in tickets if own in new or own["id"] in told.tickets]
    if new:
        yield {"topic": "tickets", "tickets": [*map(_brief, new)]}


def _brief(record: Record) -> Record:
    return {name: record[name] for name in _TOLD_OF_AN_ALERT}
