"""The one scan function, which the command, the daemon and the Airflow task all call."""

import time
from collections.abc import Mapping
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
from monitor.scan.judge import LastJudged, judge
from monitor.scan.observe import Progress, keep, observe
from monitor.scan.unchanged import FileVersions
from monitor.sources import open_snapshot
from monitor.store.connection import Store
from monitor.store.history import StoredBaseline
from monitor.store.transaction import ScanSettings, Transaction
from monitor.store.windows import Observation, StoredWindow, Windows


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
    """Process all that is due. A scan that fails writes nothing of what it read."""
    started, summary = time.monotonic(), Summary(monitor.name)
    # A new policy is applied on its own first, so that it takes effect with the source down.
    with store.writing(monitor.name) as transaction:
        replayed = Scan(transaction, monitor, now, progress).apply_policy()
    with store.writing(monitor.name) as transaction:
        scan = Scan(transaction, monitor, now, progress)
        pending = {}
        if restate or (not scan.finished if replayed is None else scan.anything_due()):
            summary = scan.read_and_judge(restate)
            pending = {"pending_rows": summary.pending_rows}
        summary.events[:0] = replayed or []
        summary.seconds = time.monotonic() - started
        cost = {"windows_read": summary.windows_read, "rows_read": summary.rows_read}
        health = success_fields(monitor, summary.seconds) | cost | pending
        note_monitor(scan.transaction, monitor, scan.windows, scan.now, **health)
    log("scan", **summary.counts())
    for item in summary.events:
        state = "firing" if item.transition.firing else "resolved"
        key = item.transition.key._asdict()
        log("alert", monitor=monitor.name, state=state, historical=item.historical, **key)
    return summary


class Scan:
    """One transaction's work on one monitor: what is due, reading it, and judging it."""

    def __init__(
        self,
        transaction: Transaction,
        monitor: Monitor,
        now: datetime | None,
        progress: Progress = silent,
    ) -> None:
        self.transaction, self._monitor, self._progress = transaction, monitor, progress
        self.now = now or datetime.now(UTC)  # taken under the lock, which may have been a wait
        self._windowing = window_definition(monitor)
        self._extraction = extraction_definition(monitor)
        self._policy = policy_definition(monitor)
        self._series = transaction.find_series(self._windowing)
        self.windows = Windows(transaction, self._series.id, monitor) if self._series else None
        self._defaults: Mapping[str, str] = (
            transaction.previous.default_references if transaction.previous else {}
        )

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
        windows = self.windows if self.up_to_date else None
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

    def apply_policy(self, accepted: StoredBaseline | None = None) -> list[AlertEvent] | None:
        """Replay the stored counts if the policy or the baseline has changed; else return None."""
        if not self.up_to_date or self.windows is None:
            return None
        news = self._judge(self.windows, LastJudged.so_far(self.windows), None, accepted)
        if news is not None:
            note_monitor(self.transaction, self._monitor, self.windows, self.now)
        return news

    def anything_due(self) -> bool:
        monitor, now = self._monitor, self.now
        if not self.windows or not self._series or not (last := self.windows.last()):
            return True
        again = windows_to_reread(monitor, self.windows, self._extraction.fingerprint, now)
        return bool(again) or closed_since(monitor, self._series, last.window, now)

    def read_and_judge(self, restate: Restatement | None) -> Summary:
        monitor = self._monitor
        versions = FileVersions(self.transaction, monitor, afresh=bool(restate))
        due, observations, complete_until = self._read(restate, versions)
        summary = Summary(monitor.name, len(observations), pending_rows=due.pending_rows)
        if not observations and not (self.windows and self.windows.last()):
            versions.save((), self.references)
            return summary
        if self.windows is None:
            self._series = self.transaction.add_series(self._windowing, due.anchor)
            self.windows = Windows(self.transaction, self._series.id, monitor)
        before = LastJudged.so_far(self.windows)
        changes = keep(
            self.transaction,
            self.windows,
            monitor,
            self._extraction,
            observations,
            due,
            complete_until,
            accept_loss=bool(restate and restate.accept_loss),
        )
        looked_at = [*due.windows, *(stored.window for stored in due.unchanged)]
        versions.save({own.position for own in looked_at} - changes.held, self.references)
        return replace(
            summary,
            rows_read=changes.rows,
            new_windows=changes.new,
            revised_windows=changes.revised,
            held_windows=len(changes.held),
            events=self._judge(self.windows, before, changes.positions if looked_at else None)
            or [],
        )

    def _read(
        self, restate: Restatement | None, versions: FileVersions
    ) -> tuple[Due, list[Observation], datetime]:
        monitor, windows, extraction = self._monitor, self.windows, self._extraction.fingerprint
        due = Due(self._series.anchor if self._series else None)
        with open_snapshot(self._with_references_named(), versions.index) as snapshot:
            now = min(self.now, snapshot.horizon() or self.now)
            if windows:
                again = windows_to_reread(monitor, windows, extraction, now)
                again += windows.overlapping(restate.start, restate.end) if restate else []
                # A standby that lags behind a window's last read would undo what that read saw.
                lagging = now < self.now
                due.again = [
                    stored
                    for stored in {stored.id: stored for stored in again}.values()
                    if not lagging or stored.window.end + stored.checked_age <= now
                ]
            add_new_windows(due, monitor, snapshot, windows, now)
            versions.look_up(snapshot, due.windows)
            same = {own.id for own in due.again if versions.is_unchanged(own, self.references)}
            due.unchanged = [stored for stored in due.again if stored.id in same]
            due.again = [stored for stored in due.again if stored.id not in same]
            if not due.windows:
                return due, [], now
            proven = windows is not None and bool(windows.with_rows(extraction, 1, newest=True))
            observations, self._defaults = observe(
                monitor,
                snapshot,
                due.windows,
                self._defaults,
                self._progress,
                windows,
                verify=not proven,
            )
        return due, observations, now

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

    def _has_alerts_to_end(self, last: StoredWindow | None) -> bool:
        """Count windows end by the clock, with no last window whose judging ends data alerts."""
        if last is None or not has_ended(self._monitor, last.window, self.now):
            return False
        checks = self.transaction.view.checks([self._monitor.name])
        return any((own.kind, own.state) == ("data", "firing") for own in checks)

    def _judge(
        self,
        windows: Windows,
        before: LastJudged,
        changed: list[int] | None,
        accepted: StoredBaseline | None = None,
    ) -> list[AlertEvent] | None:
        """`changed` is None if nothing was read. Returns None if there was nothing to do."""
        transaction, previous = self.transaction, self.transaction.previous
        baseline = accepted or baseline_in_force(
            transaction, self._monitor, self.references, self.now
        )
        if baseline and baseline.id is None:
            baseline = transaction.add_baseline(baseline)
        setting = ScanSettings(
            windows.series_id,
            self._extraction.fingerprint,
            self._policy.fingerprint,
            baseline.id if baseline else None,
            self._defaults,
            self._monitor.alerts.noise,
        )
        if setting == previous and changed is None and not self._has_alerts_to_end(before.last):
            return None
        changed = [*(changed or ()), *self._find_maturity(windows, before)]
        cause = _cause(previous, setting, before)
        unchanged = before.last.window.position + 1 if before.last else 0
        news = judge(
            transaction,
            windows,
            load_rules(transaction, self._monitor, windows, baseline, self.references),
            self.references,
            from_position=min(changed or [unchanged]) if setting == previous else None,
            before=before,
            cause=cause,
            now=self.now,
            progress=self._progress,
        )
        if changed or news or setting != previous:
            transaction.close_scan(
                setting, (self._windowing, self._extraction, self._policy), self.now
            )
        return news


def _cause(previous: ScanSettings | None, setting: ScanSettings, before: LastJudged) -> Cause:
    if previous is None or before.last is None:
        return "backfill"
    same = replace(previous, default_references=setting.default_references)
    if same == setting:
        return "revision"
    if replace(same, noise=setting.noise) == setting:
        return "upgrade"
    return "baseline" if replace(same, baseline_id=setting.baseline_id) == setting else "config"
