"""SQLite, which runs the portable query once it is lent the functions that it lacks."""

import hashlib
import re
import sqlite3
import time
import unicodedata
from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from monitor.config.source import Relation
from monitor.core.errors import InputError
from monitor.core.values import fold
from monitor.sources.sql.dialect import Expression, SqlType, as_text
from monitor.sources.sql.dialects.portable import Portable
from monitor.sources.sql.server import Cause

_EPOCH, _MICROSECOND = datetime.fromtimestamp(0, UTC), timedelta(microseconds=1)


class SQLite(Portable):
    title = "SQLite"
    supports_nfkc = has_loose_equality = True
    earliest_time = "'1800-01-01'"

    def engine(self, timeout: timedelta, **options: Any) -> sa.Engine:
        if not Path(self.url.database or "").is_file():
            raise InputError(
                f"{self.place} names no file that exists. Write sqlite:///name.sqlite, with a "
                "fourth slash before an absolute path."
            )
        return super().engine(timeout, **options)

    def prepare(self, connection: sa.Connection, timeout: timedelta) -> None:
        super().prepare(connection, timeout)
        driver: Any = connection.connection.dbapi_connection
        for name, function in _LENT.items():
            driver.create_function(name, -1, partial(_unless_null, function), deterministic=True)

        @sa.event.listens_for(connection, "before_cursor_execute")
        def start_the_clock(*_: object) -> None:
            deadline = time.monotonic() + timeout.total_seconds()
            driver.set_progress_handler(lambda: time.monotonic() > deadline, 100_000)

        wait = min(self.lock_timeout or timeout, timedelta(days=1)) // timedelta(milliseconds=1)
        connection.exec_driver_sql(f"PRAGMA busy_timeout = {wait}")
        connection.exec_driver_sql("PRAGMA query_only = ON")

    def diagnose(self, error: Exception) -> tuple[Cause, str]:
        code = getattr(error, "sqlite_errorcode", 0)
        if code in (sqlite3.SQLITE_INTERRUPT, sqlite3.SQLITE_BUSY):
            return "lock" if code == sqlite3.SQLITE_BUSY else "timeout", str(error)
        return super().diagnose(error)

    def columns(
        self, connection: sa.Connection, relation: Relation, rows: sa.FromClause
    ) -> list[tuple[str, str]]:
        """Any row may hold text in a column of numbers, and it would rank above them all."""
        kinds = dict(self.columns_by_value(connection, rows))
        if numeric := [name for name, kind in kinds.items() if kind in ("integer", "double")]:
            texts = (sa.func.max(sa.func.typeof(sa.column(own)) == "text") for own in numeric)
            found = connection.execute(sa.select(*texts).select_from(rows)).one()
            kinds |= {name: "text" for name, mixed in zip(numeric, found, strict=True) if mixed}
        if relation.table:  # whose declared types tell of the columns that are empty so far
            declared = dict(super().columns(connection, relation, rows))
            kinds |= {n: declared.get(n, kind) for n, kind in kinds.items() if kind == "other"}
        return list(kinds.items())

    def kind_of(self, values: Sequence[object]) -> SqlType:
        """A time is text, in any of the forms of ISO 8601."""
        if not values or not all(moments := [_parsed(own) for own in values]):
            return super().kind_of(values)
        if any(own and own.tzinfo for own in moments):
            return "instant"
        return "date" if all(len(str(own)) == len("2024-01-01") for own in values) else "naive"

    def converted(self, column: Expression, type_name: str) -> Expression:
        if type_name in ("instant", "naive", "date"):
            return sa.func.timestamp(column, type_=sa.DateTime)
        return as_text(column) if type_name == "text" else column

    def spelled(self, value: Expression, kind: SqlType) -> Expression:
        if kind == "double":
            return sa.func.spelled(value)
        return sa.func.substr(value, 1, 10) if kind == "date" else as_text(value)

    def bytewise(self, text: Expression) -> Expression:
        return text.collate("binary")

    def normalized(self, text: Expression) -> Expression:
        return sa.func.normalize("NFKC", text)

    def folded(self, text: Expression) -> Expression:
        return sa.func.fold(text)

    def replaced(self, text: Expression, regex: str, new: str) -> Expression:
        """A run of these is one call, as SQLite can parse only so many levels."""
        earlier = isinstance(text, sa.Function) and text.name == "replaced" and list(text.clauses)
        return sa.func.replaced(*earlier or [text], regex, new)

    def fenced(self, rows: sa.Select[Any]) -> Any:
        return rows.cte()  # for the same reason

    def exact(self, whole: Expression) -> Expression:
        return sa.cast(whole, sa.Double)

    def nearest(self, double: Expression) -> Expression:
        return sa.func.nearest(double)


def _unless_null(function: Callable[..., Any], *values: Any) -> Any:
    return None if None in values else function(*values)


def _replaced(text: str, *pairs: str) -> str:
    for regex, new in zip(pairs[::2], pairs[1::2], strict=True):
        text = re.sub(regex, new, text, flags=re.ASCII)
    return text


def _parsed(value: object) -> datetime | None:
    try:
        return datetime.fromisoformat(str(value)) if str(value)[4:5] == "-" else None
    except ValueError:
        return None


def _written(moment: datetime | None) -> str | None:
    """As SQLAlchemy writes the bounds that it is compared with."""
    if moment and moment.tzinfo:
        moment = moment.astimezone(UTC).replace(tzinfo=None)
    return moment.isoformat(" ", "microseconds") if moment else None


_LENT: dict[str, Callable[..., Any]] = {
    "fold": fold,
    "greatest": max,
    "md5": lambda text: hashlib.md5(text.encode(), usedforsecurity=False).hexdigest(),
    "nearest": round,
    "normalize": unicodedata.normalize,
    "regexp_like": lambda text, regex: bool(re.search(regex.replace(r"\z", r"\Z"), text, re.ASCII)),
    "replaced": _replaced,
    "spelled": repr,
    "timestamp": lambda value: _written(_parsed(value)),
    "timestamp_micros": lambda number: _written(_EPOCH + number * _MICROSECOND),
    "unix_micros": lambda text: (datetime.fromisoformat(f"{text}Z") - _EPOCH) // _MICROSECOND,
}
