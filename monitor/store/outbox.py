"""Messages for a monitor's owner, from the transaction that raises them until they are sent."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC, datetime

import sqlalchemy as sa

from monitor.core.results import Record
from monitor.store.schema import monitor, outbox


@dataclass(frozen=True)
class Letter:
    id: int
    news: Record
    sent_to: frozenset[str]  # the routes that have it, by their digests
    tries: int  # that failed
    next_try: datetime


@dataclass(frozen=True)
class Outbox:
    connection: sa.Connection
    monitor: str

    def add(self, news: Record) -> None:
        now = datetime.now(UTC)
        row = {"document": json.dumps(news, default=datetime.isoformat), "sent_to": "", "tries": 0}
        self.connection.execute(
            outbox.insert(), row | {"monitor": self.monitor, "written_at": now, "next_try": now}
        )

    def waiting(self) -> list[Letter]:
        """Oldest first."""
        query = sa.select(outbox).filter_by(monitor=self.monitor).order_by(outbox.c.id)
        return [
            Letter(r.id, json.loads(r.document), frozenset(r.sent_to.split()), r.tries, r.next_try)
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

    def note_sent(self, letter: Letter, route: str, routes: Collection[str]) -> None:
        """Once every route has it, it no longer waits."""
        sent_to = letter.sent_to | {route}
        done = {"next_try": None, "error": None} if sent_to.issuperset(routes) else {}
        self._update(letter, sent_to=" ".join(sorted(sent_to)), **done)

    def note_failed(self, letter: Letter, error: str, next_try: datetime) -> None:
        self._update(letter, tries=letter.tries + 1, error=error, next_try=next_try)

    def close(self, letter: Letter) -> None:
        self._update(letter, next_try=None)

    def _update(self, letter: Letter, **fields: object) -> None:
        self.connection.execute(outbox.update().filter_by(id=letter.id).values(fields))
