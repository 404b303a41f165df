"""The types of a frame's columns, and a database of any engine but Postgres to load it into."""

import json
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, ClassVar

import pandas as pd
import sqlalchemy as sa

_KINDS = {
    "integer": "integer",
    "floating": "double",
    "mixed-integer-float": "double",
    "boolean": "boolean",
    "datetime64": "naive",
    "date": "date",
    "decimal": "decimal",
}


def kind_of(column: pd.Series) -> str:
    if isinstance(column.dtype, pd.DatetimeTZDtype):
        return "instant"
    if column.dtype == object and any(isinstance(own, dict) for own in column):
        return "json"
    # Inferred, because pandas gives [True, None] the dtype "object".
    return _KINDS.get(pd.api.types.infer_dtype(column, skipna=True), "text")


@dataclass(frozen=True)
class Tables:
    url: str
    driver_url: str

    types: ClassVar[dict[str, str]] = {
        "integer": "BIGINT",
        "double": "DOUBLE",
        "decimal": "DECIMAL(18, 4)",
        "boolean": "BOOLEAN",
        "instant": "TIMESTAMP",
        "naive": "TIMESTAMP",
        "date": "DATE",
        "json": "JSON",
        "text": "TEXT",
    }
    quote: ClassVar[str] = '"'

    def execute(self, sql: str) -> list[tuple[Any, ...]]:
        """Runs SQL on a connection of its own, and returns its rows, if any."""
        engine = sa.create_engine(self.driver_url, poolclass=sa.NullPool)
        with engine.begin() as connection:
            result = connection.exec_driver_sql(sql, execution_options={"no_parameters": True})
            return [tuple(row) for row in result] if result.returns_rows else []

    def load(self, table: str, frame: pd.DataFrame) -> None:
        """Appends the frame's rows, creating the table from its dtypes if it is absent."""
        types = ", ".join(f"{self.name(c)} {self.types[kind_of(frame[c])]}" for c in frame)
        self.execute(f"CREATE TABLE IF NOT EXISTS {self.name(table)} ({types})")
        if len(frame):
            names = ", ".join(map(self.name, frame))
            self.execute(f"INSERT INTO {self.name(table)} ({names}) {self.values(frame)}")

    def values(self, frame: pd.DataFrame) -> str:
        return "VALUES " + ", ".join(
            f"({', '.join('NULL' if pd.isna(own) else self.literal(own) for own in row)})"
            for row in frame.astype(object).itertuples(index=False)
        )

    def name(self, name: str) -> str:
        return self.quote + name.replace(self.quote, self.quote * 2) + self.quote

    def literal(self, value: Any) -> str:
        if isinstance(value, int | float):
            return str(value)
        if isinstance(value, datetime) and value.tzinfo:
            value = value.astimezone(UTC).replace(tzinfo=None)
        text = json.dumps(value) if isinstance(value, dict) else str(value)
        return "'" + text.replace("'", "''") + "'"
