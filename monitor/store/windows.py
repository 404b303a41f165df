"""A series' windows, as a scan reads and writes them: revisions, measurements and checkpoints."""

import hashlib
import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import Any

import sqlalchemy as sa

from monitor.config import Monitor
from monitor.core.cube import CONFLICT, NO_ROWS, OUTCOME, UNDIVIDED, Counts, Cube, State, decided
from monitor.core.errors import InputError
from monitor.core.results import Measurement, without_fit
from monitor.core.values import canonical
from monitor.core.windows import Cursor, Window
from monitor.store import schema
from monitor.store.schema import judgement, overlaps, revision, window, window_state
from monitor.store.transaction import Transaction

_PAGE = 64
_TOTAL_WITHIN = 400  # characters, at the start of an encoded cube
_LONGEST_CLIMB = timedelta(days=400)
_CLOCK_SKEW = timedelta(minutes=10)
_COMPACT = json.JSONEncoder(separators=(",", ":"))


@dataclass(frozen=True)
class StoredWindow:
    id: int
    window: Window
    revision_id: int
    revision: int
    digest: str
    rows: int
    extraction_fingerprint: str  # of the current revision
    checked_under: str  # of the last read, kept or not
    checked_age: timedelta  # the window's age when it was last read
    accepted_age: timedelta  # and when a read was last kept
    peak: dict[str, int]  # the most rows, attributes and outcomes that it has had
    shrunk_at: datetime | None
    judgement_id: int | None
    basis: str | None
    judged_mature: bool


@dataclass(frozen=True)
class Observation:
    """A window as just read. The cube is kept encoded, as a backfill holds thousands."""

    window: Window
    cube: str
    pairs: str
    discoveries: str | None = None

    @property
    def digest(self) -> str:
        parts = filter(None, (self.cube, without_fit(self.pairs), self.discoveries))
        return hashlib.sha256("\n".join(parts).encode()).hexdigest()


@dataclass(frozen=True)
class Judged:
    """A window's measurements, and a digest of all that they depend on."""

    stored: StoredWindow
    basis: str
    mature: bool
    measurements: list[Measurement]
    sizes: list[dict[str, Any]]


class Windows:
    """Those that start before the monitor's `window.end`. Any others stay stored, and unused."""

    def __init__(self, transaction: Transaction, series_id: int, monitor: Monitor) -> None:
        self._transaction, self.series_id, self._monitor = transaction, series_id, monitor
        self._members = window.c.series_id == series_id, *overlaps(None, monitor.end)
        self._query = (
            sa.select(
                window,
                window_state,
                revision.c.revision,
                revision.c.digest,
                revision.c.n_rows,
                revision.c.extraction_fingerprint,
                judgement.c.basis,
                judgement.c.mature,
            )
            .join_from(window, window_state, window_state.c.window_id == window.c.id)
            .join(revision, revision.c.id == window_state.c.revision_id)
            .outerjoin(judgement, judgement.c.id == window_state.c.judgement_id)
            .where(*self._members)
        )

    @cached_property
    def base(self) -> Any:
        """What stands in for the pruned windows, or None. Only a baseline's are left among them."""
        query = sa.select(schema.base).filter_by(series_id=self.series_id)
        base, monitor = self._transaction.connection.execute(query).first(), self._monitor
        if base and monitor.end and monitor.end <= base.until:
            raise InputError(
                f"{monitor.place('window', 'end')} is in history that has been pruned. Set it "
                f"after {base.until.astimezone(monitor.zone).isoformat()}."
            )
        return base

    @cached_property
    def climbing_from(self) -> int | None:
        """The position from which outcomes are seen to be still arriving. A scan sets it anew."""
        if not self._monitor.finds_maturity or not (last := self.last()) or last.judged_mature:
            return None
        mature, first = self.last(judged_mature=True), self.first() or last
        return mature.window.position + 1 if mature else first.window.position

    def is_mature(self, stored: StoredWindow) -> bool:
        if self.climbing_from is not None and stored.window.position >= self.climbing_from:
            return False
        return stored.accepted_age >= self._monitor.matures_after

    def totals(self, extraction: str, limit: int) -> dict[int, Counts]:
        """The counts of all rows, by position, in the latest windows that have any."""
        query = self._query.with_only_columns(
            window.c.position, sa.func.substr(revision.c.cube, 1, _TOTAL_WITHIN)
        ).where(revision.c.n_rows > 0, revision.c.extraction_fingerprint == extraction)
        rows = self._transaction.connection.execute(
            query.order_by(window.c.position.desc()).limit(limit)
        )
        start = len('{"format":1,"total":')
        return {at: json.JSONDecoder().raw_decode(text, start)[0] for at, text in rows.all()[::-1]}

    def inherited(self) -> tuple[int | None, int | None]:
        """The last position that an earlier release judged, and the last that it found mature."""
        scan, connection = schema.scan, self._transaction.connection
        own = sa.select(scan.c.number, scan.c.noise).filter_by(monitor=self._transaction.monitor)
        first = connection.execute(own.order_by(scan.c.number).limit(1)).first()
        if first is None or first.noise:
            return None, None
        earlier = own.with_only_columns(sa.func.max(scan.c.number)).where(scan.c.noise.is_(None))
        last = sa.select(window.c.position).join(judgement, judgement.c.window_id == window.c.id)
        last = last.where(*self._members, judgement.c.scan_number <= connection.scalar(earlier))
        last = last.order_by(window.c.position.desc()).limit(1)
        return connection.scalar(last), connection.scalar(last.where(judgement.c.mature))

    def _select(
        self, *conditions: sa.ColumnElement[bool], limit: int | None = None, newest: bool = False
    ) -> list[StoredWindow]:
        order = window.c.position.desc() if newest else window.c.position
        query = self._query.where(*conditions).order_by(order).limit(limit)
        return [_stored(row) for row in self._transaction.connection.execute(query)]

    def first(self) -> StoredWindow | None:
        return next(iter(self._select(limit=1)), None)

    def last(self, *, judged_mature: bool = False) -> StoredWindow | None:
        conditions = [judgement.c.mature.is_(True)] if judged_mature else []
        return next(iter(self._select(*conditions, limit=1, newest=True)), None)

    def open(self, extraction: str) -> list[StoredWindow]:
        """Windows that are not sealed, or that were last read under another definition."""
        age = window_state.c.checked_age
        unsealed = age < self._monitor.seals_after.total_seconds()
        if self.climbing_from is not None:
            unsealed |= (window.c.position >= self.climbing_from) & (
                age < _LONGEST_CLIMB.total_seconds()
            )
        return self._select(unsealed | (window_state.c.checked_under != extraction))

    def shrunk(self) -> list[StoredWindow]:
        return self._select(window_state.c.shrunk_at.is_not(None))

    def overlapping(self, start: datetime | None, end: datetime | None) -> list[StoredWindow]:
        return self._select(*overlaps(start, end))

    def with_rows(
        self,
        extraction: str | None,
        limit: int,
        *,
        newest: bool,
        mature: bool = False,
    ) -> list[StoredWindow]:
        """The first or last windows that are not empty, oldest first either way."""
        conditions = [revision.c.n_rows > 0]
        if extraction:
            conditions.append(revision.c.extraction_fingerprint == extraction)
        if mature:
            due = self._monitor.matures_after.total_seconds()
            conditions.append(window_state.c.accepted_age >= due)
        if mature and self.climbing_from is not None:
            conditions.append(window.c.position < self.climbing_from)
        return self._select(*conditions, limit=limit, newest=newest)[:: -1 if newest else 1]

    def between(self, first: int | None, last: int | None = None) -> list[StoredWindow]:
        """By position, with both ends included. None is no bound."""
        after = [] if first is None else [window.c.position >= first]
        return self._select(*after, *([] if last is None else [window.c.position <= last]))

    def edges(self, first: int, last: int) -> list[Window]:
        """As `between`, with any pruned windows whose edges were kept."""
        query = sa.select(window).where(*self._members, window.c.position.between(first, last))
        return [*map(_window, self._transaction.connection.execute(query))]

    def revised_behind_base(self) -> list[StoredWindow]:
        """Those that a prune kept, and that have been revised since they were last judged."""
        revised = judgement.c.revision_id != window_state.c.revision_id
        return self._select(window.c.position <= self.base.position, revised) if self.base else []

    def contents(self, windows: list[StoredWindow]) -> Iterator[tuple[StoredWindow, Cube, str]]:
        """Each window with its cube and encoded pairs, a page at a time."""
        for start in range(0, len(windows), _PAGE):
            page = windows[start : start + _PAGE]
            query = sa.select(revision.c.id, revision.c.cube, revision.c.pairs)
            query = query.where(revision.c.id.in_([stored.revision_id for stored in page]))
            found = {row.id: row for row in self._transaction.connection.execute(query)}
            for stored in page:
                row = found[stored.revision_id]
                yield stored, Cube.decode(row.cube), row.pairs

    def add_revision(
        self, seen: Observation, cube: Cube, stored: StoredWindow | None, extraction: str
    ) -> tuple[int, int]:
        """Append a revision, and its window if that is new. Returns the ids of both."""
        transaction, span = self._transaction, seen.window
        known = (stored.id, stored.revision) if stored else self._withdrawn.get(span.position)
        window_id, revisions = known or (
            transaction.insert(
                window,
                series_id=self.series_id,
                position=span.position,
                window_start=span.start,
                window_end=span.end,
                boundaries=_encode_boundaries(span),
            ),
            0,
        )
        return window_id, transaction.insert(
            revision,
            window_id=window_id,
            revision=revisions + 1,
            scan_number=transaction.scan_number,
            extraction_fingerprint=extraction,
            digest=seen.digest,
            n_rows=cube.rows,
            n_invalid=cube.invalid_decisions,
            n_outcomes=cube.known_outcomes,
            n_outcome_conflicts=cube.notes[CONFLICT, OUTCOME],
            cube=seen.cube,
            pairs=seen.pairs,
            discoveries=seen.discoveries,
        )

    @cached_property
    def _withdrawn(self) -> dict[int, tuple[int, int]]:
        """By position, the id and last revision of each window that `undo_future_reads` dropped."""
        query = (
            sa.select(window.c.position, window.c.id, sa.func.max(revision.c.revision))
            .join_from(window, revision)
            .where(*self._members, ~sa.exists().where(window_state.c.window_id == window.c.id))
            .group_by(window.c.position, window.c.id)
        )
        return {at: (id_, last) for at, id_, last in self._transaction.connection.execute(query)}

    def undo_future_reads(self, now: datetime) -> int | None:
        """Mend what a scan whose clock was ahead of `now` has left, and return the first position.

        A window that has not yet closed is dropped until it has, and any other gets the age that it
        really had. History is left as it is.
        """
        connection, scan, ahead = self._transaction.connection, schema.scan, now + _CLOCK_SKEW
        if not (last := self.last()) or last.window.end + last.checked_age <= ahead:
            return None
        scans = sa.select(scan).filter_by(monitor=self._transaction.monitor).order_by(scan.c.number)
        really = datetime.min.replace(tzinfo=UTC)
        for row in connection.execute(scans).all():
            really = row.written_at if row.written_at <= now else really
            if row.clock > ahead:
                break
        harmed = [own for own in self._select() if own.window.end + own.checked_age > ahead]
        for own in harmed:
            if own.window.end + self._monitor.window.settle > now and not own.window.through:
                connection.execute(window_state.delete().filter_by(window_id=own.id))
                continue
            age = max((really - own.window.end).total_seconds(), 0)
            ages = {"checked_age": age, "accepted_age": min(age, own.accepted_age.total_seconds())}
            again = window_state.update().values(ages).values(checked_under="")  # read it at once
            connection.execute(again.filter_by(window_id=own.id))
        return harmed[0].window.position

    def note_accepted(
        self,
        window_id: int,
        revision_id: int,
        extraction: str,
        age: timedelta,
        peak: dict[str, int],
    ) -> None:
        self._transaction.upsert(
            window_state,
            window_id=window_id,
            revision_id=revision_id,
            checked_under=extraction,
            checked_age=age.total_seconds(),
            accepted_age=age.total_seconds(),
            peak=canonical(peak),
            shrunk_at=None,
        )

    def note_shrunk(
        self, stored: StoredWindow, extraction: str, age: timedelta, since: datetime | None
    ) -> None:
        fields = {
            "checked_under": extraction,
            "checked_age": age.total_seconds(),
            "shrunk_at": since,
        }
        self._transaction.connection.execute(
            window_state.update().filter_by(window_id=stored.id).values(fields)
        )

    def add_judgements(self, judged: Sequence[Judged]) -> None:
        if not judged:
            return
        transaction = self._transaction
        headings = [
            {
                "window_id": own.stored.id,
                "scan_number": transaction.scan_number,
                "revision_id": own.stored.revision_id,
                "basis": own.basis,
                "mature": own.mature,
            }
            for own in judged
        ]
        insert = judgement.insert().returning(judgement.c.window_id, judgement.c.id)
        ids = {row.window_id: row.id for row in transaction.connection.execute(insert, headings)}
        for table, each in (
            (schema.measurement, (map(_row, own.measurements) for own in judged)),
            (schema.group_size, (own.sizes for own in judged)),
        ):
            keyed = [
                dict(row, judgement_id=ids[own.stored.id], ordinal=ordinal)
                for own, rows in zip(judged, each, strict=True)
                for ordinal, row in enumerate(rows)
            ]
            transaction.insert_plain(table, keyed)
        current = sa.case(ids, value=window_state.c.window_id)
        changed = window_state.update().where(window_state.c.window_id.in_(ids))
        transaction.connection.execute(changed.values(judgement_id=current))

    def rewind(self, position: int | None) -> tuple[int, str] | None:
        """Drop checkpoints from `position` on (all, if None), and return the last one left."""
        checkpoint = schema.checkpoint
        stale = sa.true() if position is None else checkpoint.c.position >= position
        self._transaction.connection.execute(
            checkpoint.delete().filter_by(series_id=self.series_id).where(stale)
        )
        query = sa.select(checkpoint.c.position, checkpoint.c.state).filter_by(
            series_id=self.series_id
        )
        found = self._transaction.connection.execute(
            query.order_by(checkpoint.c.position.desc()).limit(1)
        ).first()
        return (found.position, found.state) if found else None

    def add_checkpoint(self, position: int, state: str) -> None:
        row = {"series_id": self.series_id, "position": position, "state": state}
        self._transaction.insert_many(schema.checkpoint, [row])

    def prune_checkpoints(self, keep: Collection[int]) -> None:
        stale = schema.checkpoint.delete().filter_by(series_id=self.series_id)
        self._transaction.connection.execute(stale.where(schema.checkpoint.c.position.not_in(keep)))


def _window(row: Any) -> Window:
    cursors = [
        cursor and Cursor(datetime.fromisoformat(cursor[0]), cursor[1])
        for cursor in json.loads(row.boundaries or "[]")
    ]
    return Window(row.position, row.window_start, row.window_end, *cursors)


def _stored(row: Any) -> StoredWindow:
    return StoredWindow(
        id=row.id,
        window=_window(row),
        revision_id=row.revision_id,
        revision=row.revision,
        digest=row.digest,
        rows=row.n_rows,
        extraction_fingerprint=row.extraction_fingerprint,
        checked_under=row.checked_under,
        checked_age=timedelta(seconds=row.checked_age),
        accepted_age=timedelta(seconds=row.accepted_age),
        peak=json.loads(row.peak),
        shrunk_at=row.shrunk_at,
        judgement_id=row.judgement_id,
        basis=row.basis,
        judged_mature=bool(row.mature),
    )


def _encode_boundaries(span: Window) -> str | None:
    cursors = [
        cursor and [cursor.time.isoformat(), cursor.id] for cursor in (span.after, span.through)
    ]
    return canonical(cursors) if span.through else None


def _row(measurement: Measurement) -> dict[str, Any]:
    found = measurement.estimate
    return {
        "facet": measurement.facet,
        "group_name": measurement.group,
        "reference": measurement.reference,
        "metric": measurement.metric,
        "value": found.value,
        "low": found.low,
        "high": found.high,
        "p_value": found.p_value,
        "n_group": measurement.n_group,
        "n_reference": measurement.n_reference,
        "n_unknown": measurement.n_unknown,
        "provisional": measurement.provisional,
        "inferred": measurement.inferred,
        "reason": found.reason,
        "detail": found.detail and _COMPACT.encode(found.detail),
    }


def group_sizes(
    cube: Cube, roster: Mapping[str, Sequence[str]], inferred: Collection[str]
) -> Iterator[dict[str, Any]]:
    for facet, groups in roster.items():
        margin = cube.margins.get((facet, UNDIVIDED), {})
        for group in (*groups, None):
            counts = margin.get((group, None), NO_ROWS)
            yield {
                "facet": facet,
                "group_name": group,
                "n_rows": round(sum(counts)),
                "n_favorable": round(decided(counts, State.FAVORABLE)),
                "n_unfavorable": round(decided(counts, State.UNFAVORABLE)),
                "n_conflicts": cube.notes[CONFLICT, facet] if group is None else 0,
                "inferred": facet in inferred,
            }
