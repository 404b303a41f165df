"""Emptying the outbox. Each sending is recorded before the next, so a kill repeats one at most."""

import logging
import threading
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta

from monitor.config import Config
from monitor.config.load import WatchedConfig
from monitor.core.errors import BiasmonError, LockedError, describe
from monitor.core.logs import log
from monitor.core.wording import quoted
from monitor.outputs.notify.message import Message, compose, store_outage
from monitor.outputs.notify.routes import Route, routes_of
from monitor.scan.muting import tell_what_was_held
from monitor.store.connection import Store
from monitor.store.outbox import Outbox

_LONGEST_WAIT = timedelta(minutes=15)
_IDLE_SECONDS, _BUSY_SECONDS = 30, 1
_OUTAGE_TO_TELL = timedelta(minutes=5)
_GRACE_SECONDS = 2


def send_notifications(config: Config, store: Store, names: Collection[str]) -> None:
    """After a command's own work. What can't be sent is logged, and waits for the next scan."""
    try:
        if config.notify:
            _deliver(config, store, names)
    except BiasmonError as error:
        log("delivery_failed", level=logging.WARNING, error=error)


def _deliver(config: Config, store: Store, names: Collection[str]) -> bool:
    """Send what is due for these monitors, and return whether anything still waits."""
    with store.reading() as view:
        waiting = {name: own for name, own in view.waiting().items() if name in names}
        owners = {name: view.monitors[name].owner for name in waiting}
    if due := [name for name, own in waiting.items() if own.next_try <= datetime.now(UTC)]:
        store.require_writable()  # or a sending could not be recorded, and would be repeated
    failed = set[str]()  # a route that hangs costs one wait, however many monitors use it
    for name in due:
        with suppress(LockedError):  # another process is sending them
            while True:
                with store.sending(name) as outbox:
                    if not _send_next(config, owners[name], outbox, failed):
                        break
    return bool(waiting)


def _send_next(config: Config, owner: str, outbox: Outbox, failed: set[str]) -> bool:
    """Each route gets them in order, and none holds up another. False: nothing was due."""
    routes, held = {own.key: own for own in routes_of(config, owner)}, set(failed)
    for own in outbox.waiting():
        left, now = [key for key in routes if key not in own.sent_to], datetime.now(UTC)
        retry = now + min(timedelta(seconds=2 ** min(own.tries, 20)), _LONGEST_WAIT)
        if owner not in config.notify:
            if own.next_try <= now:
                fix = "Add one under notify, or an empty list to drop what waits."
                outbox.note_failed(own, f"No route leads to {quoted(owner)}. {fix}", retry)
            continue
        if not left:  # the routes that it waited for have been removed
            outbox.close(own)
            return True
        # Its wait is for the route that failed, so a route that has yet to be tried goes on.
        due = own.next_try <= now or not failed.isdisjoint(left)
        if due and (key := next((key for key in left if key not in held), None)):
            message = compose(outbox.monitor, owner, own.facts, config.web_url(), outbox.paged_as())
            if error := _send(routes[key], message, monitor=outbox.monitor):
                failed.add(key)
                outbox.note_failed(own, error, datetime.now(UTC) + (retry - now))
            else:
                outbox.note_sent(own, key, routes)
            return True
        held.update(left)
    return False


def _send(route: Route, message: Message, monitor: str | None = None) -> str | None:
    """Returns why it failed, which has been logged."""
    try:
        route.send(message)
    except Exception as error:
        log("notification_failed", level=logging.WARNING, monitor=monitor, error=describe(error))
        return describe(error)
    log("notified", monitor=monitor, route=route.place)
    return None


@contextmanager
def delivering(config: WatchedConfig, store: Store) -> Iterator[Callable[[], None]]:
    """Deliver from a background thread. Yields a function to call when there may be news."""
    courier = _Courier(config, store)
    thread = threading.Thread(target=courier.work, daemon=True)
    thread.start()
    try:
        yield courier.wake.set
    finally:
        courier.stopped = True
        courier.wake.set()
        thread.join(_GRACE_SECONDS)


class _Courier:
    def __init__(self, config: WatchedConfig, store: Store) -> None:
        self._config, self._store = config, store
        self.wake, self.stopped = threading.Event(), False
        self._last_round = datetime.now(UTC)  # that could use the store
        self._told_of_outage = set[str]()  # routes

    def work(self) -> None:
        while not self.stopped:
            self.wake.clear()
            config, started, busy = self._config.current(), datetime.now(UTC), False
            try:
                if config.notify:
                    self._store.require_writable()
                    self._tell_what_mutes_held(config, started)
                    busy = _deliver(config, self._store, config.names)
                self._last_round = started
                self._tell_of_outage(config, None)
            except Exception as error:
                log("delivery_failed", level=logging.WARNING, error=describe(error))
                if started - self._last_round >= _OUTAGE_TO_TELL:
                    self._tell_of_outage(config, describe(error))
            self.wake.wait(_BUSY_SECONDS if busy else _IDLE_SECONDS)

    def _tell_what_mutes_held(self, config: Config, now: datetime) -> None:
        """As a mute runs out, since the monitor's next scan may be days away."""
        with self._store.reading() as view:
            mutes = view.mutes(config.names, self._last_round)
        for monitor in config.monitors:
            if any(own.monitor == monitor.name and own.end <= now for own in mutes):
                tell_what_was_held(monitor, self._store)

    def _tell_of_outage(self, config: Config, error: str | None) -> None:
        """With no store there is no outbox, so only this process knows who has been told."""
        owners = (
            {monitor.owner for monitor in config.monitors} if error or self._told_of_outage else ()
        )
        for route in (route for owner in owners for route in routes_of(config, owner)):
            if (route.key in self._told_of_outage) != bool(error) and not _send(
                route, store_outage(error)
            ):
                self._told_of_outage ^= {route.key}
