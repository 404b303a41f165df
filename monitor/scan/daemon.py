"""Scanning on schedule without Airflow: several monitors at once, and stopping when asked."""

import logging
import os
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from importlib import import_module

from monitor.config import BrokenMonitor, Config, Monitor
from monitor.config.load import WatchedConfig
from monitor.config.monitor import next_run
from monitor.core.errors import InputError, describe
from monitor.core.logs import log
from monitor.core.postgres import cancel_queries, open_connections
from monitor.scan.failures import note_failure
from monitor.scan.run import PLANNING, WAITING, scan_monitor
from monitor.store.connection import Store

_RETRY_DELAYS = (timedelta(seconds=5), timedelta(minutes=1), timedelta(minutes=5))
_BROKEN_EVERY = timedelta(minutes=15)
_POLL_SECONDS = 0.5
_GRACE_SECONDS = 4
_PATIENCE_SECONDS = 0.25  # for a connection or a lock, before a scan makes room for another
_MOST_WAITING = 24  # each holds a connection to the store
# Two threads that start to import one of these at the same time can leave it half loaded.
_LIBRARIES = ("numpy", "scipy.stats", "scipy.spatial", "pandas", "pyarrow.compute", "duckdb")


@dataclass(frozen=True)
class _Turn:
    """When a monitor is next scanned, and how many retries that makes since a scheduled scan."""

    at: datetime
    retries: int = 0
    failed: bool = False


class _StoppedError(Exception):
    pass


def run_until(
    stop: threading.Event,
    config: WatchedConfig,
    store: Store,
    workers: int,
    after_scan: Callable[[], None],
) -> None:
    """Scan every monitor now, and then on its schedule.

    On a stop, the queries in progress are cancelled. A scan that outlasts the grace period even so
    is left behind: its transaction dies with the process, and the next scan does the work again.
    """
    scheduler = _Scheduler(stop, store, workers, after_scan)
    with open_connections() as connections:
        try:
            for library in _LIBRARIES:
                import_module(library)
            scheduler.follow(config)
        finally:
            stop.set()
        deadline = time.monotonic() + _GRACE_SECONDS
        # Repeated, because a cancel that arrives between two queries does nothing.
        while scheduler.busy_after(_POLL_SECONDS) and time.monotonic() < deadline:
            cancel_queries(connections)
    log("stopped", scan_abandoned=bool(scheduler.running))
    if scheduler.running:
        os._exit(0)  # Python's own shutdown can abort under a thread that is in native code


class _Scheduler:
    def __init__(
        self, stop: threading.Event, store: Store, workers: int, after_scan: Callable[[], None]
    ) -> None:
        self._stop, self._store, self._after_scan = stop, store, after_scan
        self._seats, self._most = threading.Semaphore(workers), workers + _MOST_WAITING
        self._room = threading.Event()
        self.running: dict[str, threading.Thread] = {}

    def follow(self, watched: WatchedConfig) -> None:
        first, loaded, turns = watched.current(), None, dict[str, _Turn]()
        while not self._stop.is_set():
            self._room.clear()
            if (config := watched.current()) is not loaded:
                loaded, turns = config, {}  # an edit takes effect at once
                _warn_of_another_store(config, first)
            now, busy = datetime.now(UTC), set(self.running)
            entries = {own.name: own for own in config.select(None) if own.name not in busy}
            due = [name for name in entries if turns.setdefault(name, _Turn(now)).at <= now]
            for name in sorted(due, key=lambda name: (turns[name].failed, turns[name].at)):
                if len(self.running) >= self._most or not self._seats.acquire(blocking=False):
                    break
                work = config, entries[name], turns
                self.running[name] = threading.Thread(target=self._work, args=work, daemon=True)
                self.running[name].start()
            self._room.wait(_POLL_SECONDS)

    def busy_after(self, seconds: float) -> bool:
        deadline = time.monotonic() + seconds
        for thread in list(self.running.values()):
            thread.join(max(deadline - time.monotonic(), 0))
        return bool(self.running)

    def _work(
        self, config: Config, entry: Monitor | BrokenMonitor, turns: dict[str, _Turn]
    ) -> None:
        seat, failure = _Seat(self._seats, self._room), None

        def progress(stage: str, done: int, total: int) -> None:
            if stage == WAITING:
                seat.leave_soon()
            elif stage == PLANNING:
                seat.take_again()
            if self._stop.is_set():
                raise _StoppedError

        try:
            if isinstance(entry, BrokenMonitor):
                raise entry.error.with_traceback(None)
            scan_monitor(entry, self._store, progress=progress)
        except Exception as error:
            failure = type(error)
            if self._stop.is_set():
                log("scan_interrupted", monitor=entry.name)
            else:
                seat.leave_soon()
                note_failure(config, self._store, entry, error)
                log("scan_failed", level=logging.ERROR, monitor=entry.name, error=describe(error))
        finally:
            turns[entry.name] = _next_turn(entry, turns[entry.name], failure)
            del self.running[entry.name]
            seat.give_up()
            self._after_scan()


class _Seat:
    """One of `--workers`. A scan that is only waiting for a database doesn't keep it."""

    def __init__(self, seats: threading.Semaphore, room: threading.Event) -> None:
        self._seats, self._room, self._held = seats, room, True
        self._timer: threading.Timer | None = None

    def leave_soon(self) -> None:
        if not self._timer:
            self._timer = threading.Timer(_PATIENCE_SECONDS, self._leave)
            self._timer.start()

    def take_again(self) -> None:
        self._stop_timer()
        self._held = self._held or self._seats.acquire()

    def give_up(self) -> None:
        self._stop_timer()
        self._leave()

    def _stop_timer(self) -> None:
        if timer := self._timer:
            timer.cancel()
            timer.join()
            self._timer = None

    def _leave(self) -> None:
        if self._held:
            self._held = False
            self._seats.release()
        self._room.set()


def _warn_of_another_store(config: Config, first: Config) -> None:
    if (config.store, config.store_schema) != (first.store, first.store_schema):
        advice = "The old store stays in use until `biasmon run` is restarted."
        log("store_changed", level=logging.WARNING, advice=advice)


def _next_turn(
    entry: Monitor | BrokenMonitor, last: _Turn, failure: type[Exception] | None
) -> _Turn:
    """A failure that may pass is retried, so that a short outage doesn't cost a daily scan."""
    now = datetime.now(UTC)
    if isinstance(entry, BrokenMonitor):
        return _Turn(now + _BROKEN_EVERY)
    scheduled = _Turn(next_run(entry.schedule, now, entry.zone), failed=failure is not None)
    if failure is None or issubclass(failure, InputError) or last.retries == len(_RETRY_DELAYS):
        return scheduled
    retry = _Turn(now + _RETRY_DELAYS[last.retries], last.retries + 1, failed=True)
    return retry if retry.at < scheduled.at else scheduled
