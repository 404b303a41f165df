"""A table or query as SQLAlchemy sees it, with its columns' types and its indexes."""

import re
from dataclasses import dataclass
from typing import Literal

import sqlalchemy as sa
from sqlalchemy.sql import quoted_name

from monitor.config.source import Relation
from monitor.core.errors import InputError
from monitor.core.wording import listed, quoted, suggestion
from monitor.sources.plan import Schema

SqlType = Literal[
    "integer", "real", "fraction", "instant", "naive", "date", "text", "uuid", "other"
]

_KINDS: dict[int, SqlType] = {
    **dict.fromkeys((20, 21, 23), "integer"),
    700: "real",
    **dict.fromkeys((701, 1700), "fraction"),
    1184: "instant",
    1114: "naive",
    1082: "date",
    **dict.fromkeys((25, 1042, 1043), "text"),
    2950: "uuid",
}
_NAME = r'(?:"((?:[^"]|"")+)"|([^.]+))'

_TABLES = sa.text("""
    SELECT c.oid, n.nspname, c.relname, c.relkind, c.relhassubclass
    FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f')
      AND (lower(c.relname) = lower(:name) OR :name IS NULL)
      AND CASE WHEN :schema IS NULL THEN pg_table_is_visible(c.oid) AND n.nspname <> 'pg_catalog'
               ELSE lower(n.nspname) = lower(:schema) END
    ORDER BY c.relname = :name DESC, n.nspname = :schema DESC, c.relname
""")
# From the catalog, since a role may be granted only some columns of a sensitive table.
_COLUMNS = sa.text("""
    SELECT a.attname, CASE WHEN t.typtype = 'd' THEN t.typbasetype ELSE t.oid END,
           has_column_privilege(a.attrelid, a.attnum, 'SELECT')
    FROM pg_attribute a JOIN pg_type t ON t.oid = a.atttypid
    WHERE a.attrelid = :oid AND a.attnum > 0 AND NOT a.attisdropped ORDER BY a.attnum
""")
_INDEXES = sa.text("""
    SELECT i.indisunique, ARRAY(
        SELECT a.attname::text FROM unnest(i.indkey) WITH ORDINALITY k (attnum, place)
        LEFT JOIN pg_attribute a ON a.attrelid = i.indrelid AND a.attnum = k.attnum
        WHERE k.place <= i.indnkeyatts ORDER BY k.place)
    FROM pg_index i WHERE i.indrelid = :oid AND i.indisvalid AND i.indpred IS NULL
""")


@dataclass(frozen=True)
class Index:
    unique: bool
    columns: tuple[str, ...]


@dataclass(frozen=True)
class SqlTable:
    label: str
    selectable: sa.TableClause | sa.TextualSelect
    kinds: dict[str, SqlType]
    indexes: tuple[Index, ...] | None  # None for a query or a view, which has none of its own
    partitioned: bool = False
    withheld: frozenset[str] = frozenset()  # columns that the role may not read

    @property
    def heading(self) -> Schema:
        return Schema(self.label, list(self.kinds))

    def rows(self) -> sa.FromClause:
        """A new alias, so that one statement can read the relation twice."""
        if isinstance(self.selectable, sa.TableClause):
            return self.selectable.alias()
        return self.selectable.subquery()

    def is_unique(self, columns: set[str]) -> bool:
        return any(i.unique and set(i.columns) <= columns for i in self.indexes or ())


def describe(connection: sa.Connection, relation: Relation, place: str) -> SqlTable:
    """`place` is where the relation's section is in the configuration."""
    if relation.query:
        return _describe_query(connection, relation.query, place)
    schema, name = _split_name(relation.table or "")
    found = connection.execute(_TABLES, {"schema": schema, "name": name}).first()
    if found is None:
        tables = [t.relname for t in connection.execute(_TABLES, {"schema": schema, "name": None})]
        raise InputError(
            f"{place} names the table {quoted(relation.table)}, which does not exist. "
            f"{suggestion(name, tables)}The tables in reach are {listed(tables)}; write "
            "schema.table for one in another schema."
        )
    types = connection.execute(_COLUMNS, {"oid": found.oid}).all()
    kinds = {column: _KINDS.get(oid, "other") for column, oid, _ in types}
    # A parent's unique index says nothing about the tables that inherit from it.
    inherited = found.relkind == "r" and found.relhassubclass
    indexes = tuple(
        Index(unique and not inherited, tuple(columns))
        for unique, columns in connection.execute(_INDEXES, {"oid": found.oid})
    )
    table = sa.table(
        quoted_name(found.relname, True), *_columns(kinds), schema=quoted_name(found.nspname, True)
    )
    return SqlTable(
        found.relname,
        table,
        kinds,
        None if found.relkind in "vf" else indexes,
        partitioned=found.relkind == "p",
        withheld=frozenset(column for column, _, readable in types if not readable),
    )


def _describe_query(connection: sa.Connection, query: str, place: str) -> SqlTable:
    # Colons would be taken for parameters; the newline ends any comment on the last line.
    text = sa.text(query.strip().rstrip(";").replace(":", r"\:") + "\n")
    probe = sa.select(sa.text("*")).select_from(text.columns().subquery()).limit(0)
    result = connection.execute(probe)
    described = [(column[0], column[1]) for column in result.cursor.description or ()]
    result.close()
    kinds = {name: _KINDS.get(int(str(oid)), "other") for name, oid in described}
    if len(kinds) < len(described):
        raise InputError(f"{place}: the query returns two columns with one name. Rename one.")
    return SqlTable("query", text.columns(*_columns(kinds)), kinds, None)


def _columns(kinds: dict[str, SqlType]) -> list[sa.ColumnClause[object]]:
    return [sa.column(quoted_name(name, True)) for name in kinds]


def _split_name(table: str) -> tuple[str | None, str]:
    """`schema.table` or `table`, where either may be in double quotes."""
    match = re.fullmatch(rf"(?:{_NAME}\.)?{_NAME}", table, re.DOTALL)
    if match is None:
        return None, table
    schema, name = ((match[i] or "").replace('""', '"') or match[i + 1] for i in (1, 3))
    return schema, name
