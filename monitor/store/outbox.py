"""Notifications for a monitor's owner, from the transaction that raises them until sent."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC, datetime

import sqlalchemy as sa

from monitor.core.results import Record
from monitor.store.schema import monitor, outbox


@dataclass(frozen=True)
class Notification:
    id: int
    facts: Record
    sent_to: frozenset[str]  # the routes that have it, by their digests
    tries: int  # that failed
    next_try: datetime


@dataclass(frozen=True)
class Outbox:
    connection: sa.Connection
    monitor: str

    def add(self, facts: Record) -> None:
        now = datetime.now(UTC)
        row = {"document": json.dumps(facts, default=datetime.isoformat), "sent_to": "", "tries": 0}
        self.connection.execute(
            outbox.insert(), row | {"monitor": self.monitor, "written_at": now, "next_try": now}
        )

    def waiting(self) -> list[Notification]:
        """Oldest first."""
        query = sa.select(outbox).filter_by(monitor=self.monitor).order_by(outbox.c.id)
        return [
            Notification(
                r.id, json.loads(r.document), frozenset(r.sent_to.split()), r.tries, r.next_try
            )
            for r in self.connection.execute(query.where(outbox.c.next_try.is_not(None)))
        ]

    def paged_as(self) -> str:
        """The monitor's first name, so that a pager can close what was opened before a rename."""
        query = sa.select(*monitor.c["name", "paged_as"]).where(monitor.c.paged_as.is_not(None))
        renamed: dict[str, str] = dict(self.connection.execute(query).all())
        unused = self.monitor
        while unused in renamed.values():
            unused += "+"
        return renamed.get(self.monitor, unused)

    def note_sent(self, notification: Notification, route: str, routes: Collection[str]) -> None:
        """Once every route has it, it no longer waits."""
        sent_to = notification.sent_to | {route}
        done = {"next_try": None, "error": None} if sent_to.issuperset(routes) else {}
        self._update(notification, sent_to=" ".join(sorted(sent_to)), **done)

    def note_failed(self, notification: Notification, error: str, next_try: datetime) -> None:
        self._update(notification, tries=notification.tries + 1, error=error, next_try=next_try)

    def close(self, notification: Notification) -> None:
        self._update(notification, next_try=None)

    def _update(self, notification: Notification, **fields: object) -> None:
        self.connection.execute(outbox.update().filter_by(id=notification.id).values(fields))
