"""DuckDB and SQLite, whose databases are files."""

from contextlib import closing
from datetime import datetime
from pathlib import Path
from typing import Any

import duckdb

from tests.servers.tables import Tables


class DuckdbTables(Tables):
    types = Tables.types | {"instant": "TIMESTAMPTZ"}

    def execute(self, sql: str) -> list[tuple[Any, ...]]:
        with closing(duckdb.connect(self.driver_url)) as connection:
            return connection.execute(f"SET TimeZone = 'UTC'; {sql}").fetchall()


class SqliteTables(Tables):
    def literal(self, value: Any) -> str:
        return f"'{value.isoformat()}'" if isinstance(value, datetime) else super().literal(value)


def duckdb_file(path: Path) -> Tables:
    return DuckdbTables(f"duckdb:///{path}", str(path))


def sqlite_file(path: Path) -> Tables:
    return SqliteTables(f"sqlite:///{path}", f"sqlite:///{path}")
