"""Postgres, 14 or later."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import BIT, array
from sqlalchemy.exc import DBAPIError
from sqlalchemy.sql import quoted_name

from monitor.config.source import Relation
from monitor.core.errors import InputError
from monitor.core.postgres import postgres_engine, postgres_failure, postgres_url, set_local
from monitor.core.wording import listed, quoted, suggestion
from monitor.sources.sql.dialect import Dialect, Expression, Index, SqlTable, SqlType, as_text

_LONGEST_TIMEOUT = 2**31 - 1  # milliseconds
_NEVER = datetime(1900, 1, 1, tzinfo=UTC)
_BLANKS = " \t\n\r\f\v"
_PLAIN_NUMBER = r"^[+-]?(0|[1-9][0-9]{0,30})(\.[0-9]{0,30})?(e[+-][0-9]{1,2})?$"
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


class Postgres(Dialect):
    supports_grouping_sets = supports_filter = has_non_finite_numbers = True
    earliest_time = "'-infinity'"

    @contextmanager
    def connect(self, url: str, place: str, timeout: timedelta) -> Iterator[sa.Connection]:
        parsed = postgres_url(url, place)
        engine = postgres_engine(
            parsed,
            isolation_level="REPEATABLE READ",
            execution_options={"postgresql_readonly": True},
        )
        on_linux = sa.func.version().contains("linux")
        try:
            with engine.connect() as connection:
                set_local(
                    connection,
                    statement_timeout=str(
                        min(timeout // timedelta(milliseconds=1), _LONGEST_TIMEOUT)
                    ),
                    timezone="UTC",
                    # The planner expects far more groups than a cube has, so would not go parallel.
                    parallel_tuple_cost="0",
                    # Ends the query of a scanner that was killed. Other platforms may refuse it.
                    client_connection_check_interval=sa.case((on_linux, "5s"), else_="0"),
                )
                yield connection
        except DBAPIError as error:
            failure = postgres_failure(error, parsed, "the source")
            raise type(failure)(f"{place}: {failure}") from None

    def describe(self, connection: sa.Connection, relation: Relation, place: str) -> SqlTable:
        if relation.query:
            return _describe_query(connection, relation.query, place)
        schema, name = _split_name(relation.table or "")
        found = connection.execute(_TABLES, {"schema": schema, "name": name}).first()
        if found is None:
            tables = [
                t.relname for t in connection.execute(_TABLES, {"schema": schema, "name": None})
            ]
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
            quoted_name(found.relname, True),
            *_columns(kinds),
            schema=quoted_name(found.nspname, True),
        )
        return SqlTable(
            found.relname,
            table,
            kinds,
            None if found.relkind in "vf" else indexes,
            partitioned=found.relkind == "p",
            withheld=frozenset(column for column, _, readable in types if not readable),
        )

    def horizon(self, connection: sa.Connection) -> datetime | None:
        standby, replayed = connection.execute(
            sa.select(sa.func.pg_is_in_recovery(), sa.func.pg_last_xact_replay_timestamp())
        ).one()
        return (replayed or _NEVER) if standby else None

    def md5_bits(self, text: Expression) -> Expression:
        bits = sa.cast(sa.literal("x").concat(sa.func.left(sa.func.md5(text), 8)), BIT(32))
        return sa.cast(bits, sa.BigInteger)

    def bytewise(self, text: Expression) -> Expression:
        return text.collate("C")

    def trimmed(self, text: Expression) -> Expression:
        return sa.func.btrim(text, _BLANKS)

    def folded(self, trimmed: Expression) -> Expression:
        text = sa.func.lower(trimmed)
        return sa.case(
            (text == "true", "1"),
            (text == "false", "0"),
            (
                text.regexp_match(_PLAIN_NUMBER),
                as_text(sa.func.trim_scale(sa.cast(text, sa.Numeric))),
            ),
            else_=sa.func.regexp_replace(text, r"\s+", " ", "g"),
        )

    def in_zone(self, moment: Expression, zone: ZoneInfo) -> Expression:
        return sa.func.timezone(zone.key, moment)

    def bucket(self, moment: Expression, starts: Sequence[datetime]) -> Expression:
        return sa.func.width_bucket(moment, array(starts)) - 1

    def element(self, values: Sequence[int], index: Expression) -> Expression:
        return sa.Grouping(array(values))[index + 1]

    def by_window(
        self, connection: sa.Connection, rows: sa.Subquery
    ) -> Iterator[tuple[int, Sequence[Sequence[Any]]]]:
        """As one JSON array for each column, which is far cheaper to decode."""
        at, *columns = rows.c
        arrays = [as_text(sa.func.json_agg(column)) for column in columns]
        for index, *texts in connection.execute(sa.select(at, *arrays).group_by(at).order_by(at)):
            yield index, [json.loads(text) for text in texts]

    def fenced(self, rows: sa.Select[Any]) -> sa.Subquery:
        """A subquery that the planner won't merge into its parent.

        Merged, a window's index looks as varied as the time that it comes from, so the planner
        sorts every row to group them. Fenced, it counts them in a hash table in each worker. The
        quotes matter: a bare 0 needs a cast, which hides from the planner that it skips nothing.
        """
        return rows.offset(sa.literal_column("'0'")).subquery()

    def streaming(
        self, connection: sa.Connection, query: sa.Executable, rows: int
    ) -> sa.Result[Any]:
        set_local(connection, cursor_tuple_fraction="1")  # plan for every row, not the first few
        return super().streaming(connection, query, rows)

    def index_advice(
        self, connection: sa.Connection, table: SqlTable, columns: Sequence[str]
    ) -> str:
        preparer = connection.dialect.identifier_preparer
        assert isinstance(table.selectable, sa.TableClause)
        name, listed = (
            preparer.format_table(table.selectable),
            ", ".join(map(preparer.quote, columns)),
        )
        target = f"{name} ({listed})".replace("%%", "%")
        if not table.partitioned:
            return f"Run: CREATE INDEX CONCURRENTLY ON {target};"
        return (  # Postgres refuses CONCURRENTLY there
            "Indexing a partitioned table blocks writes, so choose a quiet time. "
            f"Run: CREATE INDEX ON {target};"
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
