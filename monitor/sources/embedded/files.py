"""Files as a table of the workspace. Their own readers decide what each cell says."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from monitor.sources.embedded.parquet import FILE, InPlace
from monitor.sources.embedded.workspace import Copy, Workspace
from monitor.sources.files import frames
from monitor.sources.files.formats import Chunk, Table
from monitor.sources.plan import LOG, ROW_NUMBER, Plan
from monitor.sources.sql.dialect import Reading, SqlTable, SqlType, reading

_KINDS: dict[Reading, SqlType] = {"number": "double", "time": "instant", "date": "date"}


class Files:
    """One relation under one plan. Each file is read once, when it is first asked for."""

    def __init__(self, workspace: Workspace, source: Table, plan: Plan, relation: str) -> None:
        self._workspace, self.source, self._plan = workspace, source, plan
        self._relation, self._names = relation, plan.columns_of(relation)
        self._readings = list(dict.fromkeys(_readings(plan, relation)))
        self._texts = _texts(plan, relation)
        self._numbered = relation == LOG
        self._copy: Copy | None = None
        self._read: set[int] = set()
        self.decisions: dict[int, int] = {}  # of each file, by position; all before a wanted one

    def table(self, wanted: Iterable[int] | None = None) -> SqlTable:
        """With the rows of at least the files at these positions, or else of all."""
        source, plan = self.source, self._plan
        wanted = sorted(range(len(source.files)) if wanted is None else wanted)
        if self._copy is None:
            if large := InPlace.of(source, wanted, plan, self._relation, self._readings):
                self.decisions |= {at: file.rows for at, file in large.files.items()}
                return large.table(self.before if self._numbered else None)
            kinds: dict[str, SqlType] = dict.fromkeys(self._names, "cell")
            kinds |= {reading(name, way): _KINDS[way] for name, way in self._readings}
            kinds |= {FILE: "integer"} if plan.time else {}
            kinds |= {ROW_NUMBER: "integer"} if self._numbered else {}
            self._copy = Copy(self._workspace, source.name, kinds)
        unread = [position for position in wanted if position not in self._read]
        self._copy.extend(batch for position in unread for batch in self._batches(position))
        self._read.update(unread)
        return self._copy.table

    def before(self, position: int) -> int:
        return sum(n for at, n in self.decisions.items() if at < position)

    def _batches(self, position: int) -> Iterator[list[pa.Array]]:
        plan, before, done = self._plan, self.before(position), 0
        for chunk in self.source.chunks(self._names, position):
            columns, counts = list(self._columns(chunk)), np.ones(len(chunk), np.int64)
            if self._relation == LOG and plan.count:
                counts = frames.counts(chunk, plan.count, frames.passes(chunk, plan.conditions))
            if plan.time:
                columns.append(pa.repeat(position, len(chunk)))
            if self._numbered:
                columns.append(pa.array(before + done + 1 + counts.cumsum() - counts))
            done += int(counts.sum())
            yield columns
        self.decisions[position] = done

    def _columns(self, chunk: Chunk) -> Iterator[Any]:
        parsed = {(name, way): self._parse(chunk, name, way) for name, way in self._readings}
        for name in self._names:
            text = chunk.cells(name)
            if name not in self._texts:  # it only has to tell a word from a blank
                read = next(values for (own, _), values in parsed.items() if own == name)
                text = pc.if_else(read.is_null(), text, None)
            yield text
        yield from parsed.values()

    def _parse(self, chunk: Chunk, name: str, way: Reading) -> pa.Array:
        if way == "number":
            return pa.array(chunk.numbers(name), from_pandas=True)
        if way == "date":
            return pa.array(chunk.dates(name), from_pandas=True)
        per_second = self._plan.source.per_second if self._plan.source else None
        times = chunk.times(name, per_second if self._relation == LOG else None)
        return pa.array(times, from_pandas=True).cast(pa.timestamp("us", "UTC"))


def _readings(plan: Plan, relation: str) -> Iterator[tuple[str, Reading]]:
    if time := plan.time_of(relation):
        yield time, "time"
    for field in plan.fields_of(relation):
        if field.born:
            yield field.column, "date"
        elif field.is_number or (field in plan.numeric and not field.hashed):
            yield field.column, "number"


def _texts(plan: Plan, relation: str) -> set[str]:
    """The columns whose spelling matters."""
    spelled = (f for f in plan.fields_of(relation) if not f.is_number or f.born or f.lists_numbers)
    ties = plan.tie_breakers if relation == LOG else ()
    return {*plan.keys_of(relation), *ties, *(name for own in spelled for name in own.columns)}
