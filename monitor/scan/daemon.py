"""Scanning on schedule without Airflow, and stopping when asked."""

import logging
import os
import threading
import time
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from monitor.config import Config, Monitor
from monitor.config.load import WatchedConfig
from monitor.config.monitor import next_run
from monitor.core.errors import BiasmonError, InputError, describe_crash
from monitor.core.logs import log
from monitor.core.postgres import cancel_queries, open_connections
from monitor.scan.run import scan_monitor
from monitor.store.connection import Store

_RETRY_DELAYS = (timedelta(seconds=5), timedelta(minutes=1), timedelta(minutes=5))
_POLL_SECONDS = 0.5
_GRACE_SECONDS = 4


@dataclass(frozen=True)
class _Turn:
    """When a monitor is next scanned, and how many retries that makes since a scheduled scan."""

    at: datetime
    retries: int = 0


class _StoppedError(Exception):
    pass


def run_until(stop: threading.Event, config: WatchedConfig, store: Store) -> None:
    """Scan every monitor now, and then on its schedule.

    On a stop, the query in progress is cancelled. A scan that outlasts the grace period even so
    is left behind: its transaction dies with the process, and the next scan does the work again.
    """
    crashes: list[Exception] = []

    def work() -> None:
        try:
            _scan_on_schedule(stop, config, store)
        except Exception as error:
            crashes.append(error)
        finally:
            stop.set()  # a process that serves but no longer scans would never be restarted

    worker = threading.Thread(target=work, daemon=True)
    with open_connections() as connections:
        worker.start()
        stop.wait()
        deadline = time.monotonic() + _GRACE_SECONDS
        worker.join(_POLL_SECONDS)
        # Repeated, because a cancel that arrives between two queries does nothing.
        while worker.is_alive() and time.monotonic() < deadline:
            cancel_queries(connections)
            worker.join(_POLL_SECONDS)
    if crashes:
        raise crashes[0]
    log("stopped", scan_abandoned=worker.is_alive())
    if worker.is_alive():
        os._exit(0)  # Python's own shutdown can abort under a thread that is in native code


def _scan_on_schedule(stop: threading.Event, config: WatchedConfig, store: Store) -> None:
    turns: dict[str, _Turn] = {}
    first, loaded = config.current(), None
    while not stop.is_set():
        if (current := config.current()) is not loaded:
            loaded, turns = current, {}  # an edit takes effect at once
            _report_problems(current, first)
        for monitor in current.monitors:
            now = datetime.now(UTC)
            turn = turns.get(monitor.name, _Turn(now))
            if not stop.is_set() and turn.at <= now:
                failure = _scan(monitor, store, stop)
                turns[monitor.name] = _next_turn(monitor, turn, failure)
        stop.wait(_POLL_SECONDS)


def _report_problems(config: Config, first: Config) -> None:
    for broken in config.broken:
        _log_failure(broken.name, broken.error)
    if (config.store, config.store_schema) != (first.store, first.store_schema):
        advice = "The old store stays in use until `biasmon run` is restarted."
        log("store_changed", level=logging.WARNING, advice=advice)


def _scan(monitor: Monitor, store: Store, stop: threading.Event) -> Exception | None:
    """Returns the failure, if any, which has been logged."""

    def unless_stopped(stage: str, done: int, total: int) -> None:
        if stop.is_set():
            raise _StoppedError

    try:
        scan_monitor(monitor, store, progress=unless_stopped)
    except Exception as error:
        if not stop.is_set():
            _log_failure(monitor.name, error)
            return error
        log("scan_interrupted", monitor=monitor.name)
    return None


def _next_turn(monitor: Monitor, last: _Turn, failure: Exception | None) -> _Turn:
    """A failure that may pass is retried, so that a short outage doesn't cost a daily scan."""
    now = datetime.now(UTC)
    scheduled = _Turn(next_run(monitor.schedule, now, monitor.zone))
    if failure is None or isinstance(failure, InputError) or last.retries == len(_RETRY_DELAYS):
        return scheduled
    retry = _Turn(now + _RETRY_DELAYS[last.retries], last.retries + 1)
    return retry if retry.at < scheduled.at else scheduled


def _log_failure(name: str, error: Exception) -> None:
    message = str(error) if isinstance(error, BiasmonError) else describe_crash(error)
    log("scan_failed", level=logging.ERROR, monitor=name, error=message)
