"""The one scan function, which the command, the daemon and the Airflow task all call."""

import logging
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Any

from monitor.alerting.maturity import LOOKBACK, still_climbing
from monitor.alerting.rules import Rules
from monitor.config import Monitor
from monitor.config.fingerprints import extraction_definition, policy_definition, window_definition
from monitor.core.errors import InputError
from monitor.core.logs import log
from monitor.core.results import AlertEvent, Cause
from monitor.core.values import MAY_BE_A_GROUP
from monitor.metrics.references import references_for
from monitor.scan.backlog import Backlog, LastJudged
from monitor.scan.baseline import baseline_in_force, load_rules
from monitor.scan.due import (
    Due,
    add_new_windows,
    closed_since,
    has_ended,
    is_finished,
    note_monitor,
    success_fields,
    windows_to_reread,
)
from monitor.scan.judge import end_alerts, judge, record_alerts
from monitor.scan.notifications import tell_owner
from monitor.scan.observe import Observer, Progress, keep
from monitor.scan.strays import strays_before
from monitor.scan.unchanged import FileVersions
from monitor.sources import open_snapshot
from monitor.sources.snapshot import Snapshot
from monitor.store.connection import Store
from monitor.store.history import StoredBaseline
from monitor.store.transaction import OvertakenError, ScanSettings, Transaction
from monitor.store.windows import Observation, StoredWindow, Windows

# Stages of progress that have no windows: for a connection or a lock, and once it is there.
WAITING, PLANNING = "Waiting", "Planning"


@dataclass(frozen=True)
class Restatement:
    """A request to read stored windows again, sealed or not."""

    start: datetime | None = None
    end: datetime | None = None
    accept_loss: bool = False


@dataclass
class Summary:
    monitor: str
    windows_read: int = 0
    rows_read: int = 0
    new_windows: int = 0
    revised_windows: int = 0
    held_windows: int = 0  # read, but not kept, as the source has lost data
    pending_rows: int | None = None
    events: list[AlertEvent] = field(default_factory=list)
    seconds: float = 0.0
    strays: str | None = None

    def counts(self) -> dict[str, Any]:
        """Plain values, fit for a log line, JSON or an XCom."""
        return vars(self) | {"events": len(self.events), "seconds": round(self.seconds, 3)}


def silent(stage: str, done: int, total: int) -> None:
    pass


def scan_monitor(
    monitor: Monitor,
    store: Store,
    *,
    now: datetime | None = None,
    progress: Progress = silent,
    restate: Restatement | None = None,
) -> Summary:
    """Process all that is due. A scan that fails keeps only the chunks that it had finished."""
    started, summary = time.monotonic(), Summary(monitor.name)

    @contextmanager
    def begin() -> Iterator[Scan]:
        progress(WAITING, 0, 0)
        with store.writing(monitor.name) as transaction:
            scan = Scan(transaction, monitor, now, progress)
            progress(PLANNING, 0, 0)
            yield scan

    # A new policy is applied on its own first, so that it takes effect with the source down.
    with begin() as scan:
        summary.events += scan.undo_future_reads()
        replayed = scan.apply_policy()
    summary.events += replayed or []
    while True:
        with suppress(OvertakenError), begin() as scan:
            pending = {}
            if restate or (not scan.finished if replayed is None else scan.anything_due()):
                scan.read_and_judge(restate, summary)
                pending = {"pending_rows": summary.pending_rows}
            summary.seconds = time.monotonic() - started
            cost = {"windows_read": summary.windows_read, "rows_read": summary.rows_read}
            scan.note(**success_fields(monitor, summary.seconds), **cost, **pending)
            break
    log("scan", **summary.counts())
    for item in summary.events:
        state = "firing" if item.transition.firing else "resolved"
        key = item.transition.key._asdict()
        log("alert", monitor=monitor.name, state=state, historical=item.historical, **key)
    return summary


class Scan:
    """The work on one monitor under its lock: what is due, reading it, and judging it."""

    def __init__(
        self,
        transaction: Transaction,
        monitor: Monitor,
        now: datetime | None,
        progress: Progress = silent,
    ) -> None:
        self.transaction, self._monitor, self._progress = transaction, monitor, progress
        real = datetime.now(UTC)  # taken under the lock, which may have been a wait
        self.now = min(now or real, real)
        self._windowing = window_definition(monitor)
        self._extraction = extraction_definition(monitor)
        self._policy = policy_definition(monitor)
        self._series = transaction.find_series(self._windowing)
        self.windows = Windows(transaction, self._series.id, monitor) if self._series else None
        self._defaults: Mapping[str, str] = (
            transaction.previous.default_references if transaction.previous else {}
        )
        self._noted = transaction.noted()
        stored = self._noted and self._noted.backlog
        self._backlog = Backlog.decode(stored, self.windows) if stored and self.windows else None

    @property
    def up_to_date(self) -> bool:
        """Whether the stored counts are of this monitor's windows and extraction."""
        previous = self.transaction.previous
        return (
            previous is not None
            and self._series is not None
            and previous.series_id == self._series.id
            and previous.extraction_fingerprint == self._extraction.fingerprint
        )

    @property
    def finished(self) -> bool:
        windows = self.windows if self.up_to_date and not self._backlog else None
        return windows is not None and is_finished(self._monitor, windows, self.now)

    @property
    def references(self) -> dict[str, str]:
        return references_for(self._monitor, self._defaults)

    def counted_windows(self) -> Windows:
        """For commands that work from stored counts alone."""
        if self.windows is None or not self.up_to_date:
            raise InputError(
                f"The store has no counts for {self._monitor.name} under its present windows and "
                "columns. Run `biasmon scan` first."
            )
        return self.windows

    def rules(self) -> Rules:
        """The configured policy, with the baseline in force. It writes nothing."""
        baseline = baseline_in_force(self.transaction, self._monitor, self.references, self.now)
        windows = self.counted_windows()
        return load_rules(self.transaction, self._monitor, windows, baseline, self.references)

    def note(self, **fields: Any) -> None:
        """Bring the monitor's bookkeeping up to date, and queue what its owner should hear."""
        monitor = self._monitor
        note_monitor(self.transaction, monitor, self.windows, self.now, **fields)
        if monitor.notifies:
            scanned = "last_success" in fields and self._noted
            tell_owner(self.transaction, scanned.last_success if scanned else None)

    def undo_future_reads(self) -> list[AlertEvent]:
        """An earlier release, or a wrong clock, may have sealed windows ahead of their time."""
        if not self.windows or (first := self.windows.undo_future_reads(datetime.now(UTC))) is None:
            return []
        log("future_reads_undone", level=logging.WARNING, monitor=self._monitor.name)
        if not self.up_to_date:
            return []
        news = self._judge(LastJudged.so_far(self.windows), [first], final=not self._backlog)
        self.note()
        return news or []

    def apply_policy(self, accepted: StoredBaseline | None = None) -> list[AlertEvent] | None:
        """Replay the stored counts if the policy or the baseline has changed; else return None."""
        if not self.up_to_date or self.windows is None:
            return None
        before = LastJudged.so_far(self.windows)
        news = self._judge(before, None, final=not self._backlog, accepted=accepted)
        if news is not None and not self._backlog:
            self.note()
        return news

    def anything_due(self) -> bool:
        monitor, now = self._monitor, self.now
        if not self.windows or not self._series or not (last := self.windows.last()):
            return True
        again = windows_to_reread(monitor, self.windows, self._extraction.fingerprint, now)
        return bool(again or self._backlog) or closed_since(monitor, self._series, last.window, now)

    def read_and_judge(self, restate: Restatement | None, summary: Summary) -> None:
        """Every chunk but the last is committed. `summary` is added to."""
        monitor, windows = self._monitor, self.windows
        versions = FileVersions(self.transaction, monitor, afresh=bool(restate))
        accept_loss = bool(restate and restate.accept_loss)
        if monitor.source.url:
            self._progress(WAITING, 0, 0)
        with open_snapshot(self._with_references_named(), versions.index) as snapshot:
            self._progress(PLANNING, 0, 0)
            now = min(self.now, snapshot.horizon() or self.now)
            due = self._find_due(snapshot, restate, versions, now)
            proven = windows and windows.with_rows(self._extraction.fingerprint, 1, newest=True)
            observer = Observer(monitor, snapshot, self._defaults, verify=not proven)
            every, done, kept = due.windows, 0, set[int]()
            for chunk in [due] if restate else due.chunks():  # no later scan would finish it
                progress = _within(self._progress, done, len(chunk.windows), len(every))
                done += len(chunk.windows)
                seen = []
                if chunk.windows:
                    seen = observer.observe(chunk.windows, every[done:], self.windows, progress)
                snapshot.verify_unchanged()
                self._defaults, final = observer.defaults, done == len(every)
                kept |= self._store(chunk, seen, now, summary, progress, accept_loss, final=final)
                if not final:
                    self.transaction.commit()
            versions.save(kept, self.references)
        summary.pending_rows = due.pending_rows
        if due.knows_strays:
            summary.strays = due.strays.sentence(monitor.zone) if due.strays else None
            strays = {"strays": summary.strays, "stray_rows": due.strays and due.strays.rows}
            self.transaction.note_monitor(monitor.owner, monitor.zone.key, **strays)

    def _find_due(
        self, snapshot: Snapshot, restate: Restatement | None, versions: FileVersions, now: datetime
    ) -> Due:
        monitor, windows = self._monitor, self.windows
        due = Due(self._series.anchor if self._series else None)
        if windows:
            again = windows_to_reread(monitor, windows, self._extraction.fingerprint, now)
            again += windows.overlapping(restate.start, restate.end) if restate else []
            # A standby that lags behind a window's last read would undo what that read saw.
            lagging = now < self.now
            due.again = [
                stored
                for stored in {stored.id: stored for stored in again}.values()
                if not lagging or stored.window.end + stored.checked_age <= now
            ]
        add_new_windows(due, monitor, snapshot, windows, now)
        had_strays = self._noted and self._noted.strays
        if not due.knows_strays and due.anchor and (due.new or had_strays):
            first = windows and windows.first()
            start = min(due.anchor, first.window.start) if first else due.anchor
            due.strays, due.knows_strays = strays_before(monitor, snapshot, start), True
        versions.look_up(snapshot, due.windows)
        same = {own.id for own in due.again if versions.is_unchanged(own, self.references)}
        due.unchanged = [stored for stored in due.again if stored.id in same]
        due.again = [stored for stored in due.again if stored.id not in same]
        return due

    def _store(
        self,
        due: Due,
        seen: list[Observation],
        now: datetime,
        summary: Summary,
        progress: Progress,
        accept_loss: bool,
        *,
        final: bool,
    ) -> set[int]:
        """Keep and judge a chunk. Returns the positions that are stored as the source has them."""
        if not seen and not (self.windows and self.windows.last()):
            summary.events += self._leave_old_series()
            return set()
        if self.windows is None:
            self._series = self.transaction.add_series(self._windowing, due.anchor)
            self.windows = Windows(self.transaction, self._series.id, self._monitor)
        before = LastJudged.so_far(self.windows)
        parts = self.transaction, self.windows, self._monitor, self._extraction
        changes = keep(*parts, seen, due, now, accept_loss=accept_loss)
        looked_at = [*due.windows, *(stored.window for stored in due.unchanged)]
        changed = changes.positions if looked_at or self._backlog else None
        summary.events += self._judge(before, changed, final=final, progress=progress) or []
        summary.windows_read += len(seen)
        summary.rows_read += changes.rows
        summary.new_windows += changes.new
        summary.revised_windows += changes.revised
        summary.held_windows += len(changes.held)
        return {own.position for own in looked_at} - changes.held

    def _leave_old_series(self) -> list[AlertEvent]:
        """The windows have been redefined, and none of the new ones has closed yet."""
        transaction, previous = self.transaction, self.transaction.previous
        if previous is None or (self._series and previous.series_id == self._series.id):
            return []
        if ended := end_alerts(transaction):
            transaction.close_scan(previous, (), self.now)
        pointers = ("latest_judgement_id", "latest_mature_judgement_id", "data_deadline", "backlog")
        transaction.update_monitor(**dict.fromkeys(pointers))
        return ended

    def _with_references_named(self) -> Monitor:
        """A word such as "none" is a group, and not a missing value, if it is the reference."""
        facets = self._monitor.facets | {
            name: self._monitor.facets[name].model_copy(update={"reference": group})
            for name, group in self.references.items()
            if group in MAY_BE_A_GROUP
        }
        return self._monitor.model_copy(update={"facets": facets})

    def _find_maturity(self, windows: Windows, before: LastJudged) -> list[int]:
        """Note which windows await outcomes, and return the first whose state that changes."""
        if not self._monitor.finds_maturity:
            return []
        totals = windows.totals(self._extraction.fingerprint, LOOKBACK)
        waiting = still_climbing(list(totals.values()), self._monitor.alerts.data.coverage_drop)
        now = windows.climbing_from = list(totals)[-waiting] if waiting else None
        if before.last is None:
            return []
        mature, first = before.last_mature, windows.first() or before.last
        then = mature.window.position + 1 if mature else first.window.position
        until = before.last.window.position + 1 if now is None else now
        return [] if then == until else [min(then, until)]

    def _checks_are_outdated(self, last: StoredWindow) -> bool:
        """They were ended for another series; or count windows have ended, which the clock does."""
        checks = self.transaction.view.checks([self._monitor.name])
        firing = any((own.kind, own.state) == ("data", "firing") for own in checks)
        return not checks or (firing and has_ended(self._monitor, last.window, self.now))

    def _judge(
        self,
        before: LastJudged,
        changed: list[int] | None,
        *,
        final: bool,
        accepted: StoredBaseline | None = None,
        progress: Progress | None = None,
    ) -> list[AlertEvent] | None:
        """`changed` is None if nothing was read. Returns None if there was nothing to do.

        Unless it is `final`, what it finds waits in the backlog.
        """
        transaction, previous = self.transaction, self.transaction.previous
        monitor, windows, references = self._monitor, self.windows, self.references
        assert windows is not None
        baseline = accepted or baseline_in_force(transaction, monitor, references, self.now)
        if baseline and baseline.id is None:
            baseline = transaction.add_baseline(baseline)
        setting = ScanSettings(
            windows.series_id,
            self._extraction.fingerprint,
            self._policy.fingerprint,
            baseline.id if baseline else None,
            self._defaults,
            monitor.alerts.noise,
            monitor.report.facets,
        )
        outdated = (
            final and before.last and changed is None and self._checks_are_outdated(before.last)
        )
        if setting == previous and changed is None and not outdated:
            return None
        changed = [*(changed or ()), *self._find_maturity(windows, before)]
        cause, news = _cause(previous, setting, before), []
        new_series = previous is not None and previous.series_id != windows.series_id
        backlog = self._backlog or Backlog(before, cause, new_series)
        backlog.cause = cause if backlog.cause == "revision" else backlog.cause
        if windows.last():
            rules = load_rules(transaction, monitor, windows, baseline, references)
            unchanged = before.last.window.position + 1 if before.last else 0
            state = judge(
                windows,
                rules,
                references,
                backlog,
                from_position=min(changed or [unchanged]) if setting == previous else None,
                cause=cause,
                progress=progress or self._progress,
            )
            if final:
                news = record_alerts(
                    transaction, windows, rules, references, backlog, state, self.now
                )
        if changed or news or outdated or self._backlog or setting != previous:
            transaction.close_scan(
                setting, (self._windowing, self._extraction, self._policy), self.now
            )
        self._backlog = None if final else backlog
        unannounced = None if final else backlog.encode(windows)
        transaction.note_monitor(
            monitor.owner, monitor.zone.key, series_id=windows.series_id, backlog=unannounced
        )
        return news


def _within(progress: Progress, before: int, size: int, total: int) -> Progress:
    """A chunk's progress, as part of the whole scan's."""
    if size == total:
        return progress
    return lambda stage, done, _: progress(stage, min(before + done, total), total)


def _cause(previous: ScanSettings | None, setting: ScanSettings, before: LastJudged) -> Cause:
    if previous is None or before.last is None:
        return "backfill"
    same = replace(previous, default_references=setting.default_references, report=setting.report)
    if same == setting:
        return "revision"
    if replace(same, noise=setting.noise) == setting:
        return "upgrade"
    return "baseline" if replace(same, baseline_id=setting.baseline_id) == setting else "config"
