"""Any other SQLAlchemy URL. Engines spell some things their own way, so each is put to the test."""

import hashlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import Any, ClassVar, get_args
from zoneinfo import ZoneInfo

import sqlalchemy as sa
from sqlalchemy import func

from monitor.config.source import Relation
from monitor.core.errors import BiasmonError, InputError
from monitor.sources.sql.dialect import Expression, SqlType, as_text
from monitor.sources.sql.relations import name_parts
from monitor.sources.sql.server import Cause, Server
from monitor.sources.sql.standard import clock_changes, strict, with_dollars

_ROWS_FOR_TYPES = 1000
_DIGITS = {f"{digit:x}": digit for digit in range(16)}
_SESSION = "SET TIME ZONE 'UTC'", "SET SESSION CHARACTERISTICS AS TRANSACTION READ ONLY"
_MOMENT, _MICROSECONDS = datetime.fromisoformat("2001-09-09 01:46:40"), 10**15
_KINDS: dict[type, SqlType] = {
    str: "text", float: "double", Decimal: "decimal", int: "integer", datetime: "naive",
    date: "date",
}  # fmt: skip

Spelling = Callable[..., Expression]


class Portable(Server):
    title = "the database"
    example = "engine://user:password@host/database, with the engine's SQLAlchemy package installed"
    is_verified = has_indexes = False
    has_non_finite_numbers = True
    kinds: ClassVar[dict[str, SqlType]] = {kind: kind for kind in get_args(SqlType)}

    def engine(self, timeout: timedelta, **options: Any) -> sa.Engine:
        self._known: dict[str, Spelling] = {}
        self._reads_rows = False  # until it does, no error can quote one
        try:
            return sa.create_engine(self.url, **options)
        except (sa.exc.NoSuchModuleError, ImportError):
            raise InputError(
                f"{self.place} starts with {self.url.drivername}, for which no driver is "
                "installed. Install that engine's SQLAlchemy package, or use postgresql, mysql, "
                "mariadb, duckdb, sqlite, trino or sc."
            ) from None

    def prepare(self, connection: sa.Connection, timeout: timedelta) -> None:
        self._connection, self._reads_rows = connection, True
        for statement in _SESSION:  # which not every engine takes
            with suppress(BiasmonError):
                connection.exec_driver_sql(statement)
                connection.commit()
            connection.rollback()
        later = sa.literal(_MOMENT.replace(microsecond=1)) > _MOMENT
        self.keeps_microseconds = self._gives(sa.case((later, 1)), 1)

    def diagnose(self, error: Exception) -> tuple[Cause, str]:
        if not hasattr(self, "_connection"):
            return "connection", str(error)
        if not self._reads_rows:
            return "query", str(error)
        return "other", f"{type(error).__name__}, whose text may quote a row"

    def named(self, name: str) -> str:
        return name  # in quotes only if it needs them, as some engines keep names in capitals

    def columns(
        self, connection: sa.Connection, relation: Relation, rows: sa.FromClause
    ) -> list[tuple[str, str]]:
        if not relation.table:
            return self.columns_by_value(connection, rows)
        self._names(connection, rows)
        *within, name = name_parts(relation.table)
        try:
            declared = sa.inspect(connection).get_columns(name, ".".join(within) or None)
        except sa.exc.SQLAlchemyError:
            declared = []
        connection.execution_options(skip_user_error_events=False)  # as some drivers leave it on
        if not declared:
            return self.columns_by_value(connection, rows)
        return [(own["name"], _declared_kind(own["type"])) for own in declared]

    def _names(self, connection: sa.Connection, rows: sa.FromClause) -> list[str]:
        none, self._reads_rows = sa.select(sa.text("*")).select_from(rows).where(sa.false()), False
        names = list(connection.execute(none).keys())
        self._reads_rows = True
        return names

    def columns_by_value(
        self, connection: sa.Connection, rows: sa.FromClause
    ) -> list[tuple[str, str]]:
        """Each driver names a result's types in its own way, so the first values tell."""
        names, every = self._names(connection, rows), sa.select(sa.text("*")).select_from(rows)
        found = connection.execute(every.limit(_ROWS_FOR_TYPES)).all()
        return [
            (name, self.kind_of([row[at] for row in found if row[at] is not None]))
            for at, name in enumerate(names)
        ]

    def kind_of(self, values: Sequence[object]) -> SqlType:
        if any(getattr(own, "tzinfo", None) for own in values):
            return "instant"
        return next((_KINDS[own] for own in _KINDS if own in set(map(type, values))), "other")

    def _tested(
        self, what: str, given: Sequence[Any], right: object, *spellings: Spelling
    ) -> Spelling:
        """The first spelling that makes the right answer of the given values."""
        if what not in self._known:
            values = [
                as_text(sa.literal(own)) if own == given[0] == str(own) else own for own in given
            ]
            passing = (own for own in spellings if self._gives(own(*values), right))
            if (found := next(passing, None)) is None:
                raise InputError(
                    f"{self.place}: this monitor needs {what}, which biasmon can't find in "
                    f"{self.url.get_backend_name()}. Have a query or a view give plain numbers and "
                    "times, or export the log as Parquet."
                )
            self._known[what] = found
        return self._known[what]

    def _gives(self, expression: Expression, right: object) -> bool:
        try:
            return bool(self.answer(self._connection, sa.case((expression == right, 1), else_=0)))
        except BiasmonError:
            self._connection.rollback()
            return False

    def matches(self, text: Expression, regex: str) -> Expression:
        named = (getattr(func, own) for own in ("regexp_like", "regexp_contains", "match"))
        tests: list[Spelling] = [lambda own, regex: own.regexp_match(regex), *named]
        forms = [
            lambda own, regex, test=test, spell=spell: test(own, spell(regex))
            for spell in (strict, str)
            for test in tests
        ]
        spellings = (lambda *own, form=form: sa.case((form(*own), 1), else_=0) for form in forms)
        return self._tested("regular expressions", ["aé", "é$"], 1, *spellings)(text, regex) == 1

    def replaced(self, text: Expression, regex: str, new: str) -> Expression:
        spellings = (
            lambda own, regex, new, spell=spell, flags=flags: func.regexp_replace(
                own, regex, spell(new), *flags
            )
            for spell in (str, with_dollars)
            for flags in ((), ("g",))
        )
        given = ["aéaé", "([éë])", r"\1\1"]
        return self._tested("regexp_replace", given, "aééaéé", *spellings)(text, regex, new)

    def md5_bits(self, text: Expression) -> Expression:
        digest = self._tested(
            "MD5, to sample rows whose id is text",
            ["é"],
            hashlib.md5("é".encode(), usedforsecurity=False).hexdigest(),
            func.md5,
            lambda own: func.to_hex(func.md5(own)),
            lambda own: func.lower(func.hex(func.MD5(own))),
        )(text)
        digits = (sa.case(_DIGITS, value=func.substr(digest, 8 - at, 1)) for at in range(8))
        parts: list[Expression] = [
            sa.cast(digit, sa.BigInteger) * 16**at for at, digit in enumerate(digits)
        ]
        return sum(parts[1:], parts[0])

    def inside(self, column: Expression, kind: SqlType, keys: Sequence[str]) -> Expression:
        raise InputError(
            f"{self.place}: biasmon can't reach into the nested columns of "
            f"{self.url.get_backend_name()}, as for {'.'.join(keys)}. Have a query or a view give "
            "that value as a column."
        )

    def microseconds(self, moment: Expression) -> Expression:
        return self._tested(
            "a time as a number",
            [sa.literal(_MOMENT)],
            _MICROSECONDS,
            func.unix_micros,
            lambda own: func.timestampdiff(sa.text("MICROSECOND"), "1970-01-01", own),
            lambda own: func.toUnixTimestamp64Micro(func.toDateTime64(own, 6, "UTC")),
            lambda own: func.date_part(sa.text("epoch_microsecond"), own),
            lambda own: sa.extract("epoch", own) * 10**6,
        )(moment)

    def at_microseconds(self, number: Expression) -> Expression:
        return self._tested(
            "a number as a time",
            [sa.literal(_MICROSECONDS)],
            _MOMENT,
            func.timestamp_micros,
            func.fromUnixTimestamp64Micro,
            lambda own: func.to_timestamp(own / 10**6),
            lambda own: func.to_timestamp_ntz(own, 6),
        )(sa.cast(number, sa.BigInteger))

    def in_zone(self, moment: Expression, zone: ZoneInfo) -> Expression:
        if clock_changes(zone) != [(0, 0)]:
            raise InputError(
                f"{self.place}: born and valid_from need times in {zone.key}, and biasmon can't "
                f"convert them in {self.url.get_backend_name()}. Have a query or a view give all "
                "times as that zone's clock, and name it in source.timezone and window.timezone."
            )
        return moment

    from_zone = in_zone


def _declared_kind(declared: Any) -> SqlType:
    if getattr(declared, "timezone", None):
        return "instant"
    with suppress(NotImplementedError):
        whole = declared.python_type is Decimal and getattr(declared, "scale", None) == 0
        return _KINDS.get(int if whole else declared.python_type, "other")
    return "other"
