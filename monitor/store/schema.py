"""The store's tables, as the newest migration leaves them.

Rows of history carry the number of the scan that wrote them, and triggers refuse to change or
delete them, except during a recorded `upkeep`. The other tables are bookkeeping, which a scan
rewrites.
"""

from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa

from monitor.core.results import AlertKey

VERSION_TABLE = "biasmon_alembic_version"
VERSIONS = ("0001", "0002", "0003", "0004", "0005")  # every migration, oldest first
REPORT = "=report"  # among a scan's default references: the facets that `report:` named
EMPTIED = ""  # the digest of a revision whose counts have been pruned


class Instant(sa.TypeDecorator[datetime]):
    """A time with a zone on both databases; SQLite keeps none, so it is given UTC."""

    impl = sa.DateTime(timezone=True)
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.astimezone(UTC)

    def process_result_value(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and (value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC))


metadata = sa.MetaData()
_ID = sa.BigInteger().with_variant(sa.Integer, "sqlite")


def _table(name: str, /, *parts: Any, **columns: Any) -> sa.Table:
    """Each keyword is a column: a type, a `(type, None)` that may be null, or a table it cites."""
    made = []
    for column, kind in columns.items():
        kind, nullable = (kind[0], True) if isinstance(kind, tuple) else (kind, False)
        spec = (_ID, sa.ForeignKey(kind.c.id)) if isinstance(kind, sa.Table) else (kind,)
        made.append(sa.Column(column, *spec, nullable=nullable, primary_key=column == "id"))
    return sa.Table(f"biasmon_{name}", metadata, *made, *parts)


# History

definition = _table(
    "definition", sa.PrimaryKeyConstraint("fingerprint"), fingerprint=sa.Text, document=sa.Text
)
series = _table(
    "series",
    sa.UniqueConstraint("monitor", "window_fingerprint"),
    id=_ID,
    monitor=sa.Text,
    window_fingerprint=sa.Text,
    anchor=(Instant, None),
)
baseline = _table(
    "baseline",
    sa.Index("biasmon_baseline_monitor", "monitor"),
    id=_ID,
    monitor=sa.Text,
    accepted_at=Instant,
    accepted_by=(sa.Text, None),  # null: read from the file that the configuration names
    reason=sa.Text,
    replaces=sa.Text,  # the configured baseline that it stands in for, as a digest
    period_start=(Instant, None),
    period_end=(Instant, None),
    series_id=(series, None),
    first_position=(sa.Integer, None),
    last_position=(sa.Integer, None),
    path=(sa.Text, None),
    extraction_fingerprint=(sa.Text, None),
    cube=(sa.Text, None),
)
scan = _table(
    "scan",
    sa.PrimaryKeyConstraint("monitor", "number"),
    monitor=sa.Text,
    number=sa.Integer,
    clock=Instant,  # the scan's own "now"
    written_at=Instant,
    series_id=series,
    extraction_fingerprint=sa.Text,
    policy_fingerprint=sa.Text,
    baseline_id=(baseline, None),
    default_references=sa.Text,
    version=sa.Text,
    noise=(sa.Text, None),  # the policy's; null if the scan's release knew only sampling noise
    on_watch=(sa.Text, None),  # the checks that it left on watch
)
window = _table(
    "window",
    sa.UniqueConstraint("series_id", "position"),
    id=_ID,
    series_id=series,
    position=sa.Integer,
    window_start=Instant,
    window_end=Instant,
    boundaries=(sa.Text, None),  # of a count window
)
revision = _table(
    "revision",
    sa.UniqueConstraint("window_id", "revision"),
    id=_ID,
    window_id=window,
    revision=sa.Integer,
    scan_number=sa.Integer,
    extraction_fingerprint=sa.Text,
    digest=sa.Text,
    n_rows=sa.BigInteger,
    n_invalid=sa.BigInteger,
    n_outcomes=sa.BigInteger,
    n_outcome_conflicts=sa.BigInteger,
    cube=sa.Text,
    pairs=sa.Text,
    discoveries=(sa.Text, None),
)
judgement = _table(
    "judgement",
    sa.UniqueConstraint("window_id", "scan_number"),
    sa.Index("biasmon_judgement_revision_id", "revision_id"),
    id=_ID,
    window_id=window,
    scan_number=sa.Integer,
    revision_id=revision,
    basis=sa.Text,  # a digest of all that its measurements depend on
    mature=sa.Boolean,
)
measurement = _table(
    "measurement",
    sa.PrimaryKeyConstraint("judgement_id", "ordinal"),
    judgement_id=judgement,
    ordinal=sa.Integer,
    facet=sa.Text,
    group_name=sa.Text,
    reference=sa.Text,
    metric=sa.Text,
    value=(sa.Double, None),
    low=(sa.Double, None),
    high=(sa.Double, None),
    p_value=(sa.Double, None),
    n_group=sa.BigInteger,
    n_reference=sa.BigInteger,
    n_unknown=sa.BigInteger,
    provisional=sa.Boolean,
    inferred=sa.Boolean,
    reason=(sa.Text, None),
    detail=(sa.Text, None),
)
group_size = _table(
    "group_size",
    sa.PrimaryKeyConstraint("judgement_id", "ordinal"),
    judgement_id=judgement,
    ordinal=sa.Integer,
    facet=sa.Text,
    group_name=(sa.Text, None),  # null: unknown
    n_rows=sa.BigInteger,
    n_favorable=sa.BigInteger,
    n_unfavorable=sa.BigInteger,
    n_conflicts=sa.BigInteger,
    inferred=sa.Boolean,
)
event = _table(
    "event",
    sa.Index("biasmon_event_monitor", "monitor"),
    sa.Index("biasmon_event_revision_id", "revision_id"),
    id=_ID,
    monitor=sa.Text,
    scan_number=sa.Integer,
    revision_id=revision,
    kind=sa.Text,
    facet=sa.Text,
    group_name=sa.Text,
    metric=sa.Text,
    state=sa.Text,
    value=(sa.Double, None),
    limit_value=(sa.Double, None),
    message=sa.Text,
    cause=sa.Text,
    historical=sa.Boolean,
    inferred=sa.Boolean,
    order_time=Instant,
    order_position=sa.Integer,
    leading_cause=(sa.Text, None),
    explanation=(sa.Text, None),
)
acknowledgement = _table(
    "acknowledgement",
    sa.Index("biasmon_acknowledgement_event", "event_id"),
    id=_ID,
    event_id=event,
    noted_at=Instant,
    noted_by=sa.Text,
    note=sa.Text,
)
mute = _table(
    "mute",
    id=_ID,
    monitor=sa.Text,
    muted_at=Instant,
    until=Instant,
    muted_by=sa.Text,
    reason=sa.Text,
    facet=(sa.Text, None),  # null: all
    group_name=(sa.Text, None),
    metric=(sa.Text, None),
)
unmute = _table(
    "unmute", id=_ID, lifted_at=Instant, lifted_by=sa.Text, reason=sa.Text, mute_id=mute
)
upkeep = _table(
    "upkeep",
    sa.Index("biasmon_upkeep_under_way", "under_way"),
    id=_ID,
    monitor=sa.Text,
    action=sa.Text,  # rename or prune
    detail=sa.Text,
    done_at=Instant,
    done_by=sa.Text,
    under_way=sa.Boolean,  # true only inside its own transaction, which may then change history
)
base = _table(
    "base",  # what stands in for a series' pruned windows
    sa.PrimaryKeyConstraint("series_id"),
    series_id=series,
    position=sa.Integer,  # of the last of them
    until=Instant,  # and its end
    state=(sa.Text, None),  # the fold's, after it; null if the series was no longer in use
)

# Bookkeeping

monitor = _table(
    "monitor",
    sa.PrimaryKeyConstraint("name"),
    name=sa.Text,
    owner=sa.Text,
    timezone=sa.Text,
    series_id=(series, None),
    last_success=(Instant, None),
    scan_deadline=(Instant, None),
    data_deadline=(Instant, None),
    scan_seconds=(sa.Double, None),
    windows_read=(sa.BigInteger, None),
    rows_read=(sa.BigInteger, None),
    pending_rows=(sa.BigInteger, None),
    latest_judgement_id=(judgement, None),
    latest_mature_judgement_id=(judgement, None),
    ended=(sa.Boolean, None),  # it has reached `window.end`
    last_error=(sa.Text, None),  # these four are null after a scan that succeeds
    last_error_at=(Instant, None),
    failing_since=(Instant, None),
    failures=(sa.Integer, None),
    stray_rows=(sa.BigInteger, None),
    strays=(sa.Text, None),  # a sentence about those rows
    backlog=(sa.Text, None),  # what an unfinished backfill has yet to announce
    told=(sa.Text, None),  # what the owner has been told of, and is not over
    former_names=(sa.Text, None),  # parted by spaces; from a rename until the next scan
    paged_as=(sa.Text, None),  # its name in a pager's incident keys, which a rename must not change
)
outbox = _table(
    "outbox",
    sa.Index("biasmon_outbox_next_try", "next_try"),
    id=_ID,
    monitor=sa.Text,
    written_at=Instant,
    document=sa.Text,
    sent_to=sa.Text,  # digests of routes, parted by spaces
    tries=sa.Integer,
    next_try=(Instant, None),  # null: it no longer waits
    error=(sa.Text, None),
)
window_state = _table(
    "window_state",
    sa.PrimaryKeyConstraint("window_id"),
    sa.Index("biasmon_window_state_revision_id", "revision_id"),
    sa.Index("biasmon_window_state_judgement_id", "judgement_id"),
    window_id=window,
    revision_id=revision,
    judgement_id=(judgement, None),
    checked_under=sa.Text,  # the extraction fingerprint
    checked_age=sa.Double,  # seconds from the window's end to its last read
    accepted_age=sa.Double,  # and to the last read that was kept
    peak=sa.Text,
    shrunk_at=(Instant, None),
)
checkpoint = _table(
    "checkpoint",
    sa.PrimaryKeyConstraint("series_id", "position"),
    series_id=series,
    position=sa.Integer,
    state=sa.Text,
)
file_index = _table(
    "file_index", sa.PrimaryKeyConstraint("monitor"), monitor=sa.Text, document=sa.Text
)
standing = _table(
    "standing",
    sa.PrimaryKeyConstraint("monitor", "ordinal"),
    monitor=sa.Text,
    ordinal=sa.Integer,
    kind=sa.Text,
    facet=sa.Text,
    group_name=sa.Text,
    metric=sa.Text,
    state=sa.Text,
    limit_low=(sa.Double, None),
    limit_high=(sa.Double, None),
    pooled=(sa.Double, None),
    detectable_gap=(sa.Double, None),
    inferred=sa.Boolean,
    leading_cause=(sa.Text, None),
    warm_up=(sa.Integer, None),
    mix_shift=(sa.Double, None),
)


def overlaps(start: datetime | None, end: datetime | None) -> list[sa.ColumnElement[bool]]:
    """That a window has rows in a half-open period. A count window's last row is at its end."""
    last = window.c.window_end
    after = [(last > start) | (window.c.boundaries.is_not(None) & (last == start))] if start else []
    return [*after, *([window.c.window_start < end] if end else [])]


def key_columns(key: AlertKey) -> dict[str, str]:
    return {"kind": key.kind, "facet": key.facet, "group_name": key.group, "metric": key.metric}


def key_of(row: Any) -> AlertKey:
    return AlertKey(row.kind, row.facet, row.group_name, row.metric)
