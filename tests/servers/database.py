"""One database on a test server: run SQL in it and fill its tables."""

import csv
import io
import json
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any
from uuid import uuid4

import pandas as pd
import psycopg2
from psycopg2 import sql as composed

from tests.servers.tables import Tables, kind_of

_SQL_TYPES = Tables.types | {"double": "float8", "instant": "timestamptz", "json": "jsonb"}


@dataclass(frozen=True)
class Database:
    name: str
    url: str

    def connect(self) -> psycopg2.extensions.connection:
        """A new connection, not in autocommit, for the caller to close."""
        return psycopg2.connect(self.url, client_encoding="utf8", connect_timeout=10)

    def execute(
        self, sql: str, params: Sequence[Any] | Mapping[str, Any] | None = None
    ) -> list[tuple[Any, ...]]:
        """Runs SQL in autocommit on a connection of its own, and returns its rows, if any."""
        with closing(self.connect()) as connection:
            connection.autocommit = True
            cursor = connection.cursor()
            cursor.execute(sql, params)
            return cursor.fetchall() if cursor.description else []

    def load(self, table: str, frame: pd.DataFrame, *, schema: str = "public") -> None:
        """Appends the frame's rows, creating the table from its dtypes if it is absent.

        None, NA, NaN and NaT become NULL; an empty string stays an empty string.
        """
        target = composed.Identifier(schema, table)
        names = composed.SQL(", ").join(composed.Identifier(name) for name in frame.columns)
        definitions = composed.SQL(", ").join(
            composed.Identifier(name) + composed.SQL(f" {_SQL_TYPES[kind_of(frame[name])]}")
            for name in frame.columns
        )
        nested = (name for name in frame.columns if kind_of(frame[name]) == "json")
        frame = frame.assign(**{n: frame[n].map(json.dumps, na_action="ignore") for n in nested})
        # CSV's usual NULL is an empty field, so use a marker that no value can equal.
        null = f"null-{uuid4().hex}"
        rows = frame.to_csv(index=False, header=False, na_rep=null, quoting=csv.QUOTE_ALL)
        create = composed.SQL("CREATE TABLE IF NOT EXISTS {} ({})").format(target, definitions)
        copy = composed.SQL("COPY {} ({}) FROM STDIN (FORMAT csv, NULL {}, FORCE_NULL ({}))")
        with closing(self.connect()) as connection, connection, connection.cursor() as cursor:
            cursor.execute(create)
            cursor.copy_expert(
                copy.format(target, names, composed.Literal(null), names), io.BytesIO(rows.encode())
            )
