"""Windows that are due again, but whose files are as they were at the last read."""

from collections.abc import Collection, Iterable, Mapping

from monitor.config import Monitor
from monitor.config.fingerprints import extraction_definition, window_definition
from monitor.core.values import digest
from monitor.core.windows import Window
from monitor.sources.files.index import FileIndex
from monitor.sources.people import windows_back
from monitor.sources.snapshot import EARLIEST, Snapshot, span_of
from monitor.store.transaction import Transaction
from monitor.store.windows import StoredWindow


class FileVersions:
    """For a source that can't tell, every window counts as changed."""

    def __init__(self, transaction: Transaction, monitor: Monitor, *, afresh: bool) -> None:
        self._transaction, self._monitor = transaction, monitor
        self._extraction = extraction_definition(monitor).fingerprint
        settings = [window_definition(monitor).fingerprint, self._extraction]
        self._stored = transaction.file_index() if monitor.source.path else None
        self.index = FileIndex.decode(None if afresh else self._stored, digest(settings))
        self._now: dict[int, str | None] = {}

    def look_up(self, snapshot: Snapshot, windows: Iterable[Window]) -> None:
        monitor = self._monitor
        if any(own.bisg and own.bisg.census.files for own in monitor.facets.values()):
            return  # those may be edited too
        for window in windows:
            start, end = span_of([window])
            if monitor.person:  # who is looked for in earlier windows too
                each = 2 * (end - start)  # as months and days differ in length
                start = EARLIEST if window.through else start - windows_back(monitor) * each
            self._now[window.position] = snapshot.version(start, end)

    def is_unchanged(self, stored: StoredWindow, references: Mapping[str, str]) -> bool:
        now = self._now.get(position := stored.window.position)
        if not now or stored.extraction_fingerprint != self._extraction:
            return False
        return self.index.versions.get(str(position)) == digest([now, references])

    def save(self, kept: Collection[int], references: Mapping[str, str]) -> None:
        """Of the windows that were looked up, those `kept` are stored as they now are."""
        for position, now in self._now.items():
            self.index.versions.pop(str(position), None)
            if now and position in kept:
                self.index.versions[str(position)] = digest([now, references])
        if self._monitor.source.path and (document := self.index.encode()) != self._stored:
            self._transaction.note_file_index(document)
