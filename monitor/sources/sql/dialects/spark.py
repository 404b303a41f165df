"""Spark, through Spark Connect."""

import re
from collections.abc import Sequence
from datetime import timedelta
from typing import Any, ClassVar
from zoneinfo import ZoneInfo

import sqlalchemy as sa

from monitor.config.source import Relation
from monitor.sources.sql import spellings
from monitor.sources.sql.dialect import Expression, SqlType, as_text
from monitor.sources.sql.server import Cause, Server
from monitor.sources.sql.spark_connect import spark_engine
from monitor.sources.sql.standard import strict, with_dollars

_HOUR: Expression = sa.literal_column("INTERVAL 1 HOUR")
_NESTED = "variant|(struct|map|array)<.*"
_SETTINGS = {
    "session.timeZone": "UTC",
    "ansi.enabled": "true",  # or a sum that overflows would be NULL
    "variable.substitute": "false",
    "parser.escapedStringLiterals": "false",
    "parser.quotedRegexColumnNames": "false",
}


class Spark(Server):
    title = "Spark"
    example = "sc://host:15002/;token=token"
    extra = "spark", "pyspark"
    supports_filter = has_non_finite_numbers = True
    has_indexes = has_loose_collations = False
    kinds: ClassVar[dict[str, SqlType]] = {
        "(tiny|small|big)?int": "integer",
        "float": "real",
        "double": "double",
        "decimal.*": "decimal",
        "timestamp": "instant",
        "timestamp_ntz": "naive",
        "date": "date",
        f"string.*|(var)?char.*|{_NESTED}": "text",
        "binary": "binary",
    }

    def parsed(self, text: str) -> sa.URL:
        self._remote, (address, _, options) = text, text.partition("/;")
        url = sa.make_url(address)
        if url.username or url.database:
            raise ValueError
        return url.set(query=dict(own.split("=", 1) for own in options.split(";") if own))

    def engine(self, timeout: timedelta, **options: Any) -> sa.Engine:
        return spark_engine(self._remote, timeout, **options)

    def prepare(self, connection: sa.Connection, timeout: timedelta) -> None:
        for name, value in _SETTINGS.items():
            connection.exec_driver_sql(f"SET spark.sql.{name} = {value}")

    def diagnose(self, error: Exception) -> tuple[Cause, str]:
        name = getattr(error, "getCondition", lambda: None)() or type(error).__name__
        state = getattr(error, "getSqlState", lambda: None)() or ""
        if isinstance(error, TimeoutError):
            return "timeout", "it took too long"
        if type(error).__name__ in ("AnalysisException", "ParseException"):  # before any row
            return "privilege" if state == "42501" else "query", str(error).partition(" SQLSTATE")[
                0
            ]
        if found := re.search("UNAVAILABLE|UNAUTHENTICATED|RETRIES_EXCEEDED", f"{name}{error}"):
            return "connection", found[0].lower()
        return "row" if state.startswith(("22", "P0")) else "other", name

    def columns(
        self, connection: sa.Connection, relation: Relation, rows: sa.FromClause
    ) -> list[tuple[str, str]]:
        every = sa.select(sa.text("*")).select_from(rows).compile(connection)
        return [(own[0], own[1]) for own in connection.exec_driver_sql(f"DESCRIBE QUERY {every}")]

    def converted(self, column: Expression, type_name: str) -> Expression:
        if re.match(_NESTED, type_name):
            return sa.func.to_json(column)
        return column.collate("UTF8_BINARY") if type_name.startswith("string collate") else column

    def md5_bits(self, text: Expression) -> Expression:
        return sa.cast(sa.func.conv(sa.func.left(sa.func.md5(text), 8), 16, 10), sa.BigInteger)

    def normalized(self, text: Expression) -> Expression:
        pairs = [(own, plain) for forms, plain in spellings.number_forms() for own in forms[1:-1]]
        return sa.func.translate(text, *map("".join, zip(*pairs, strict=True)))

    def spelled(self, value: Expression, kind: SqlType) -> Expression:
        if kind != "binary":
            return super().spelled(value, kind)
        return sa.func.coalesce(sa.func.try_validate_utf8(as_text(value)), sa.func.hex(value))

    def matches(self, text: Expression, regex: str) -> Expression:
        return sa.func.regexp_like(text, strict(regex), type_=sa.Boolean)

    def replaced(self, text: Expression, regex: str, new: str) -> Expression:
        return sa.func.regexp_replace(text, strict(regex), with_dollars(new))

    def inside(self, column: Expression, kind: SqlType, keys: Sequence[str]) -> Expression:
        """A key at a time, as Spark's paths can't hold every key."""
        text = as_text(column)
        for key in keys:
            found = sa.func.try_element_at(sa.func.from_json(text, "map<string, string>"), key)
            listed = [sa.func.get_json_object(text, f"$[{key}]")] * key.isdecimal()
            text = sa.func.coalesce(found, *listed)
        return text

    def nearest(self, double: Expression) -> Expression:
        return sa.cast(sa.func.rint(double), sa.BigInteger)

    def microseconds(self, moment: Expression) -> Expression:
        return sa.func.unix_micros(sa.func.to_timestamp_ltz(moment))

    def at_microseconds(self, number: Expression) -> Expression:
        return sa.func.timestamp_micros(number)

    def in_zone(self, moment: Expression, zone: ZoneInfo) -> Expression:
        return sa.func.from_utc_timestamp(moment, zone.key)

    def from_zone(self, moment: Expression, zone: ZoneInfo) -> Expression:
        """An hour that the clock repeats is its second time."""
        own, later = (
            sa.func.to_utc_timestamp(at, zone.key) for at in (moment, moment.op("+")(_HOUR))
        )
        return sa.func.greatest(own, later.op("-")(_HOUR))
