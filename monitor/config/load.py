"""From YAML files to validated monitors, each standing or falling alone."""

import logging
import os
import threading
from collections import defaultdict
from pathlib import Path
from typing import Any, TypeVar

from monitor.config.defaults import Merged, generic
from monitor.config.document import Part, UnsetVariableError, expand, read_document
from monitor.config.include import ConfigFiles
from monitor.config.monitor import BrokenMonitor, Config, Monitor
from monitor.config.policy import Policy
from monitor.config.problems import validated
from monitor.core.errors import InputError
from monitor.core.logs import log
from monitor.core.settings import KeyProblemError, Location, Section
from monitor.core.wording import quoted
from monitor.metrics.facet import PLACES

_Section = TypeVar("_Section", bound=Section)
_TABLES = ("source", "attributes", "outcome")
# These are expanded on use, so the exporter and the DAG parser need no source credentials.
_URLS = {(table, "url") for table in _TABLES}
_PATHS = {
    *((table, "path") for table in _TABLES),
    *(("facets", "*", "bisg", "census", key) for key in ("surnames", *PLACES)),
    ("alerts", "drift", "baseline", "path"),
}


def load_config(path: Path) -> Config:
    """Read a configuration. A fault in the main file raises, unless it is in one monitor.

    Other faults go in `broken`, under the name of the monitor or of the included file.
    """
    return _load(ConfigFiles(path))


def _load(files: ConfigFiles) -> Config:
    keys, found = files.read()
    written = [parts for parts in found if isinstance(parts, list)]
    entries = [_load_monitor(parts, files) for parts in written]
    namesakes = defaultdict(list)
    for entry, parts in zip(entries, written, strict=True):
        namesakes[entry.name].append(parts[-1])
    entries = [
        _unless_named_twice(entry, parts[-1], namesakes[entry.name])
        for entry, parts in zip(entries, written, strict=True)
    ]
    return Config(
        path=files.path,
        store=keys.store,
        store_schema=keys.store_schema,
        monitors=tuple(own.with_routes(keys.notify) for own in entries if isinstance(own, Monitor)),
        broken=tuple(entry for entry in (*entries, *found) if isinstance(entry, BrokenMonitor)),
        notify=keys.notify,
        web=keys.web,
    )


def with_policy(monitor: Monitor, path: Path) -> Monitor:
    """The monitor under the `alerts` section in a file, which may leave out that heading."""
    document = read_document(path)
    part = Part(document, (), document.root)
    part.refuse_repeats()
    if isinstance(document.root, dict) and list(document.root) == ["alerts"]:
        part = Part(document, ("alerts",), document.root["alerts"])
    policy = _settings(Policy, Merged.of([part]), path.parent)
    try:
        policy.check_against(monitor, ())
    except KeyProblemError as problem:
        raise InputError(f"{part.place(problem.location)} {problem}") from None
    return monitor.model_copy(update={"alerts": policy})


def _load_monitor(parts: list[Part], files: ConfigFiles) -> Monitor | BrokenMonitor:
    merged, folder = Merged.of(parts), files.path.parent
    try:
        for part in parts:
            part.refuse_repeats()
        monitor = _settings(Monitor, merged, folder).written_at(merged.place, folder)
        return monitor.with_urls_written_in(
            {str(at[0]): merged.document(at).folder for at in _URLS}
        )
    except InputError as error:
        document, at, raw = parts[-1]
        file = "" if document.name == str(files.path) else f"{files.name_of(Path(document.name))} "
        name = raw.get("name") if isinstance(raw, dict) else None
        return BrokenMonitor(name if isinstance(name, str) else f"{file}monitors[{at[1]}]", error)


def _settings(model: type[_Section], merged: Merged, folder: Path) -> _Section:
    """Validated, with variables filled in, and with paths that lead from `folder`."""
    unset: dict[Location, InputError] = {}

    def filled(raw: Any, at: Location) -> Any:
        if isinstance(raw, dict):
            return {key: filled(value, (*at, key)) for key, value in raw.items()}
        if isinstance(raw, list):
            return [filled(item, (*at, index)) for index, item in enumerate(raw)]
        if not isinstance(raw, str):
            return None
        if "${" in raw and at[:2] not in _URLS:
            try:
                raw = expand(raw, merged.place(at), merged.document(at).folder)
            except UnsetVariableError as error:
                unset[at] = error
        return _rebased(raw, merged.document(at).folder, folder) if generic(at) in _PATHS else raw

    return validated(model, filled(merged.value, ()), merged.place, unset)


def _rebased(path: str, written_in: Path, folder: Path) -> str:
    """As it would be written in `folder`, so that to move a monitor changes no fingerprint."""
    if written_in == folder or not path.strip() or "://" in path or path.startswith(("/", "~")):
        return path
    return Path(os.path.relpath(written_in / path, folder)).as_posix()


def _unless_named_twice(
    entry: Monitor | BrokenMonitor, own: Part, namesakes: list[Part]
) -> Monitor | BrokenMonitor:
    faulty = isinstance(entry, BrokenMonitor) and not isinstance(entry.error, UnsetVariableError)
    if faulty or len(namesakes) == 1:
        return entry
    other = next(part for part in namesakes if part is not own).place(("name",))
    problem = f"is {quoted(entry.name)}, a duplicate of {other}. Rename one of them."
    return BrokenMonitor(entry.name, InputError(f"{own.place(('name',))} {problem}"))


class WatchedConfig:
    """While a file is unreadable, its last good version stays in force."""

    def __init__(self, path: Path) -> None:
        self._files, self._lock = ConfigFiles(path), threading.Lock()
        self._config = _load(self._files)
        self.readable = True  # the main file; an included one that isn't is listed as broken
        self._outdated = False
        self.quiet = False  # for a second process that watches the same files

    def reload(self) -> None:
        """Have the files read again, changed or not. A signal handler may call this."""
        self._outdated = True

    def current(self) -> Config:
        with self._lock:
            if self._outdated or self._files.changed():
                self._outdated = False
                try:
                    self._config, self.readable = _load(self._files), True
                    if not self.quiet:
                        log("config_reloaded", monitors=len(self._config.monitors))
                except InputError as error:
                    self.readable = False
                    if not self.quiet:
                        log("config_unreadable", level=logging.ERROR, error=error)
            return self._config
