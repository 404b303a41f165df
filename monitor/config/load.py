"""From a YAML file to validated monitors, each standing or falling alone."""

import logging
import threading
from collections import Counter
from functools import partial
from pathlib import Path
from typing import Any

from monitor.config.document import Document, expand, read_document
from monitor.config.monitor import BrokenMonitor, Config, Monitor
from monitor.config.policy import Policy
from monitor.config.problems import validated
from monitor.core.errors import InputError
from monitor.core.logs import log
from monitor.core.settings import KeyProblemError, Location, Name, Section
from monitor.core.wording import quoted


class _File(Section):
    store: Name | None = None
    store_schema: Name | None = None
    monitors: list[Any]


def load_config(path: Path) -> Config:
    """Read a configuration. A fault outside any one monitor raises; others go in `broken`."""
    document = read_document(path)
    if not isinstance(document.root, dict):
        raise InputError(
            f"{path} has no 'monitors:' list. Add one, or draft the file with `biasmon init`."
        )
    _refuse_repeats(document, [key for key in document.repeated_keys if len(key[0]) < 3])
    file = validated(_File, document.root, document.place)
    entries = [_load_monitor(raw, document, ("monitors", i)) for i, raw in enumerate(file.monitors)]
    uses = Counter(entry.name for entry in entries)
    entries = [_named_twice(entry) if uses[entry.name] > 1 else entry for entry in entries]
    return Config(
        path=path,
        store=file.store,
        store_schema=file.store_schema and expand(file.store_schema, f"{path}: store_schema"),
        monitors=tuple(entry for entry in entries if isinstance(entry, Monitor)),
        broken=tuple(entry for entry in entries if isinstance(entry, BrokenMonitor)),
    )


def with_policy(monitor: Monitor, path: Path) -> Monitor:
    """The monitor under the `alerts` section in a file, which may leave out that heading."""
    document = read_document(path)
    _refuse_repeats(document, document.repeated_keys)
    headed = isinstance(document.root, dict) and list(document.root) == ["alerts"]
    raw, at = (document.root["alerts"], ("alerts",)) if headed else (document.root, ())
    policy = validated(Policy, _expanded(raw, document, at), partial(_place_under, document, at))
    try:
        policy.check_against(monitor, at)
    except KeyProblemError as problem:
        raise InputError(f"{document.place(problem.location)} {problem}") from None
    return monitor.model_copy(update={"alerts": policy})


def _load_monitor(raw: Any, document: Document, at: Location) -> Monitor | BrokenMonitor:
    place = partial(_place_under, document, at)
    try:
        _refuse_repeats(document, [key for key in document.repeated_keys if key[0][:2] == at])
        monitor = validated(Monitor, _expanded(raw, document, at), place)
    except InputError as error:
        name = raw.get("name") if isinstance(raw, dict) else None
        return BrokenMonitor(name if isinstance(name, str) else f"monitors[{at[1]}]", error)
    return monitor.written_at(place, Path(document.name).parent)


def _place_under(document: Document, at: Location, keys: Location) -> str:
    return document.place((*at, *keys))


def _expanded(raw: Any, document: Document, at: Location) -> Any:
    if isinstance(raw, dict):
        return {key: _expanded(value, document, (*at, key)) for key, value in raw.items()}
    if isinstance(raw, list):
        return [_expanded(item, document, (*at, index)) for index, item in enumerate(raw)]
    # The URL is expanded on use, so the exporter and the DAG parser need no source credentials.
    if isinstance(raw, str) and "${" in raw and at[2:] != ("source", "url"):
        return expand(raw, document.place(at))
    return raw


def _refuse_repeats(document: Document, repeats: list[tuple[Location, int]]) -> None:
    if repeats:
        location, first_line = repeats[0]
        raise InputError(
            f"{document.place(location)} is a duplicate of the key on line {first_line}. "
            "Keep one of them."
        )


def _named_twice(entry: Monitor | BrokenMonitor) -> BrokenMonitor:
    if isinstance(entry, BrokenMonitor):
        return entry
    problem = f"is {quoted(entry.name)}, a duplicate of another monitor's. Rename one of them."
    return BrokenMonitor(entry.name, InputError(f"{entry.place('name')} {problem}"))


class WatchedConfig:
    """While the file is unreadable, the last good configuration stays in force."""

    def __init__(self, path: Path) -> None:
        self._path, self._lock = path, threading.Lock()
        self._stamp = self._read_stamp()
        self._config = load_config(path)
        self.readable = True

    def _read_stamp(self) -> tuple[int, int, int] | None:
        try:
            status = self._path.stat()
        except OSError:
            return None
        return status.st_ino, status.st_mtime_ns, status.st_size

    def current(self) -> Config:
        with self._lock:
            if (stamp := self._read_stamp()) != self._stamp:
                self._stamp = stamp
                try:
                    self._config, self.readable = load_config(self._path), True
                    log("config_reloaded", monitors=len(self._config.monitors))
                except InputError as error:
                    self.readable = False
                    log("config_unreadable", level=logging.ERROR, error=error)
            return self._config
