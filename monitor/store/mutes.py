"""Mutes: who silenced which of a monitor's alerts, until when and why."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

import sqlalchemy as sa

from monitor.core.results import AlertKey, Record
from monitor.store.schema import mute, unmute

MUTE_FIELDS = (
    *("id", "monitor", "facet", "group", "metric", "at", "until", "by", "reason"),
    *("lifted_at", "lifted_by", "lifted_reason"),
)


@dataclass(frozen=True)
class Mute:
    """Of the facet, group and metric, None stands for all."""

    id: int
    monitor: str
    facet: str | None
    group: str | None
    metric: str | None
    at: datetime
    until: datetime
    by: str
    reason: str
    lifted_at: datetime | None = None
    lifted_by: str | None = None
    lifted_reason: str | None = None

    @property
    def end(self) -> datetime:
        return self.lifted_at or self.until

    def covers(self, key: AlertKey) -> bool:
        parts = zip((self.facet, self.group, self.metric), key[1:], strict=True)
        return all(own is None or own.casefold() == part.casefold() for own, part in parts)

    def record(self, zone: ZoneInfo) -> Record:
        return {
            name: value.astimezone(zone) if isinstance(value, datetime) else value
            for name, value in vars(self).items()
        }


def is_muted(mutes: Iterable[Mute], monitor: str, key: AlertKey) -> bool:
    return any(own.monitor == monitor and own.covers(key) for own in mutes)


def read_mutes(
    connection: sa.Connection,
    monitors: Sequence[str],
    *,
    ending_after: datetime | None = None,
    as_of: datetime | None = None,
) -> list[Mute]:
    """Oldest first. With `as_of`, as they were known then."""
    lifting = unmute.c.mute_id == mute.c.id
    query = sa.select(
        *mute.c["id", "monitor", "facet", "group_name", "metric", "muted_at", "until"],
        *mute.c["muted_by", "reason"],
        *unmute.c["lifted_at", "lifted_by", "reason"],
    ).outerjoin_from(mute, unmute, lifting & (unmute.c.lifted_at <= as_of) if as_of else lifting)
    query = query.where(
        mute.c.monitor.in_(monitors), *([mute.c.muted_at <= as_of] if as_of else [])
    )
    if ending_after:
        query = query.where(mute.c.until > ending_after)
    found = (Mute(*row) for row in connection.execute(query.order_by(mute.c.id)))
    return [own for own in found if not ending_after or own.end > ending_after]
