"""Which files of a log can hold the rows of a period."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any

import sqlalchemy as sa

from monitor.core.values import digest
from monitor.sources.embedded.files import Files
from monitor.sources.embedded.parquet import FILE
from monitor.sources.embedded.workspace import Workspace
from monitor.sources.files.formats.stamps import Stamp
from monitor.sources.files.index import FileIndex, Span
from monitor.sources.plan import LOG, Plan
from monitor.sources.snapshot import EPOCH

_MICROSECOND = timedelta(microseconds=1)


class Spans:
    """A file that the index doesn't know is read, and added to it."""

    def __init__(self, workspace: Workspace, files: Files, plan: Plan, index: FileIndex) -> None:
        self._workspace, self._files, self._plan, self._index = workspace, files, plan, index
        self._keys = [own.key for own in files.source.files if isinstance(own, Stamp)]
        source = plan.source
        self._reach = source.dedupe_within if source and source.dedupe else timedelta(0)

    def first_time(self) -> datetime | None:
        times = [own.first_wanted for own in self._spans if own.first_wanted is not None]
        return EPOCH + min(times) * _MICROSECOND if times else None

    def between(self, start: datetime, end: datetime) -> list[int]:
        """The positions of the files with rows from one time through another."""
        low, high = (
            (own - EPOCH) // _MICROSECOND for own in (start - self._reach, end + self._reach)
        )
        return [
            at
            for at, own in enumerate(self._spans)
            if own.first is not None
            and own.last is not None
            and own.first <= high
            and low <= own.last
        ]

    def version(self, start: datetime, end: datetime) -> str:
        """Equal only for the same files. Rows with no id are numbered, so that counts too."""
        found = self.between(start, end)
        before = [] if self._plan.id else [*map(self._files.before, found)]
        return digest([[self._keys[at] for at in found], before])

    @cached_property
    def _spans(self) -> list[Span]:
        known, files = self._index.spans, self._files
        files.decisions |= {at: known[k].decisions for at, k in enumerate(self._keys) if k in known}
        if new := [at for at, key in enumerate(self._keys) if key not in known]:
            every, wanted = self._survey(new)
            for at in new:
                first, last = every.get(at, (None, None))
                first_wanted = wanted.get(at, [None])[0]
                known[self._keys[at]] = Span(files.decisions[at], first, last, first_wanted)
        self._index.spans = {key: known[key] for key in self._keys}
        return [known[key] for key in self._keys]

    def _survey(self, positions: Sequence[int]) -> list[dict[int, Any]]:
        """Each file's first and last time: of all its rows, and of those that pass `where`."""
        log = self._workspace.snapshot(self._plan, {LOG: self._files.table(positions)})
        timeline, found = log.population.timeline, []
        for rows in (log.population.log.rows(), log.population.passing.rows()):
            ends = (end(timeline.microseconds(rows)) for end in (sa.func.min, sa.func.max))
            query = sa.select(rows.c[FILE], *ends).where(timeline.believable(rows))
            found.append(
                {r[0]: r[1:] for r in log.connection.execute(query.group_by(rows.c[FILE]))}
            )
        return found
