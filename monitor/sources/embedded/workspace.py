"""The private DuckDB database that rows are brought into."""

import weakref
from collections.abc import Mapping
from itertools import count

import pyarrow as pa
import sqlalchemy as sa

from monitor.sources.plan import Plan
from monitor.sources.sql.dialect import SqlTable, SqlType
from monitor.sources.sql.dialects.duckdb import DuckDB
from monitor.sources.sql.snapshot import SqlSnapshot
from monitor.sources.sql.views import selecting

_TYPES: dict[SqlType, str] = {
    "integer": "BIGINT",
    "real": "FLOAT",
    "double": "DOUBLE",
    "instant": "TIMESTAMPTZ",
    "naive": "TIMESTAMP",
    "date": "DATE",
}


class Workspace:
    """It lasts until `close`, or until nothing refers to it."""

    def __init__(self, place: str) -> None:
        self.dialect, self._numbers = DuckDB(), count()
        self.dialect.has_loose_collations = False
        self.connection = self.dialect.in_memory(place)
        self.close = weakref.finalize(self, self.connection.close)

    def snapshot(self, plan: Plan, tables: Mapping[str, SqlTable]) -> SqlSnapshot:
        return SqlSnapshot(self.dialect, self.connection, plan, tables)

    def create(self, label: str, kinds: Mapping[str, SqlType]) -> "Copy":
        return Copy(self, f"t{next(self._numbers)}", label, kinds)


class Copy:
    """A table in a workspace."""

    def __init__(
        self, workspace: Workspace, name: str, label: str, kinds: Mapping[str, SqlType]
    ) -> None:
        self._workspace, self._name = workspace, name
        types = {f"c{at}": _TYPES.get(kind, "VARCHAR") for at, kind in enumerate(kinds.values())}
        columns = ", ".join(map(" ".join, types.items()))
        workspace.connection.exec_driver_sql(f"CREATE TABLE {name} ({columns})")
        stored = sa.table(name, *map(sa.column, types))
        by_name = selecting(dict(zip(kinds, stored.c, strict=True)))
        self.table = SqlTable(label, by_name, dict(kinds), None, copied=True)

    def append(self, columns: list[pa.Array]) -> None:
        """In the order of the table's kinds. Text is cast where the kind is another."""
        names = [f"c{at}" for at in range(len(columns))]
        self._workspace.dialect.insert(self._name, pa.table(columns, names=names))

    def drop(self) -> None:
        self._workspace.connection.exec_driver_sql(f"DROP TABLE {self._name}")
