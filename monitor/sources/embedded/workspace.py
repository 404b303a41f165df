"""The private DuckDB database that rows are brought into."""

import tempfile
import weakref
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import chain, count

import pyarrow as pa
import pyarrow.parquet as pq
import sqlalchemy as sa

from monitor.core.errors import BiasmonError
from monitor.sources.plan import Plan
from monitor.sources.sql.dialect import SqlTable, SqlType
from monitor.sources.sql.dialects.duckdb import DuckDB
from monitor.sources.sql.snapshot import SqlSnapshot
from monitor.sources.sql.views import selecting

BYTES_IN_MEMORY = 16_000_000  # of one copy

_TYPES: dict[SqlType, pa.DataType] = {
    "integer": pa.int64(),
    "real": pa.float32(),
    "double": pa.float64(),
    "instant": pa.timestamp("us", "UTC"),
    "naive": pa.timestamp("us"),
    "date": pa.date32(),
}


class Workspace:
    """It lasts until `close`, or until nothing refers to it."""

    def __init__(self, place: str) -> None:
        self.dialect, self.numbers, self.resources = DuckDB(), count(), ExitStack()
        self.dialect.has_loose_collations = False
        self.connection = self.resources.enter_context(self.dialect.in_memory(place))
        self.close = weakref.finalize(self, self.resources.close)

    def snapshot(self, plan: Plan, tables: Mapping[str, SqlTable]) -> SqlSnapshot:
        return SqlSnapshot(self.dialect, self.connection, plan, tables)


class Copy:
    """A table in a workspace.

    Rows past `BYTES_IN_MEMORY` go to a Parquet file that has no name, so that nobody else can open
    it and it is gone even if this process is killed.
    """

    def __init__(self, workspace: Workspace, label: str, kinds: Mapping[str, SqlType]) -> None:
        self._workspace, self._name = workspace, f"t{next(workspace.numbers)}"
        types = (_TYPES.get(kind, pa.large_string()) for kind in kinds.values())
        self._schema = pa.schema((f"c{at}", own) for at, own in enumerate(types))
        self._files = workspace.resources.enter_context(ExitStack())
        self._parts, self._bytes = [f"FROM {self._name}"], 0
        self._label, self.kinds = label, dict(kinds)
        workspace.dialect.create(self._name, self._schema)

    @property
    def table(self) -> SqlTable:
        rows = sa.text(" UNION ALL ".join(self._parts)).columns(*map(sa.column, self._schema.names))
        by_name = selecting(dict(zip(self.kinds, rows.subquery().c, strict=True)))
        return SqlTable(self._label, by_name, self.kinds, None, copied=True)

    def extend(self, batches: Iterable[Sequence[pa.Array]]) -> None:
        """Each has a column for each kind, in order."""
        tables = (pa.table(own, names=self._schema.names).cast(self._schema) for own in batches)
        for rows in tables:
            if self._bytes + rows.nbytes > BYTES_IN_MEMORY:
                return self._spool(chain([rows], tables))
            self._bytes += rows.nbytes
            self._workspace.dialect.insert(self._name, rows)
        return None

    def _spool(self, tables: Iterable[pa.Table]) -> None:
        """Each is written while the next is read."""
        texts = [own.name for own in self._schema if own.type == pa.large_string()]
        try:
            file = self._files.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
            path = f"/dev/fd/{file.fileno()}"
            with (
                pq.ParquetWriter(
                    path,
                    self._schema,
                    use_dictionary=texts,
                    compression="lz4",
                    write_statistics=[name for name in self._schema.names if name not in texts],
                ) as writer,
                ThreadPoolExecutor(1) as thread,
            ):
                written = thread.submit(int)
                for rows in tables:
                    written.result()
                    written = thread.submit(writer.write_table, rows)
                written.result()
        except OSError:
            raise BiasmonError(
                f"{self._label} can't be copied to {tempfile.gettempdir()} to be counted. Make "
                "room there, or set TMPDIR to another folder."
            ) from None
        pa.default_memory_pool().release_unused()  # for DuckDB to use
        self._parts.append(f"FROM read_parquet('{path}')")

    def drop(self) -> None:
        self._workspace.connection.exec_driver_sql(f"DROP TABLE {self._name}")
        self._files.close()
