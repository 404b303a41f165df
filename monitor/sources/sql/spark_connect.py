"""A small SQLAlchemy driver for Spark Connect, which has none."""

import atexit
import threading
import time
import warnings
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import chain, islice
from types import SimpleNamespace
from typing import Any

import sqlalchemy as sa
from sqlalchemy.engine.default import DefaultDialect
from sqlalchemy.sql import compiler


def spark_engine(remote: str, timeout: timedelta, **options: Any) -> sa.Engine:
    """A statement that takes too long raises TimeoutError."""
    return sa.create_engine(
        f"{_Sql.name}://", creator=lambda: _Cursor(_session(remote), timeout), **options
    )


def _session(remote: str) -> Any:
    with warnings.catch_warnings(action="ignore"):  # about pandas, which is not used here
        from pyspark.logger import PySparkLogger
        from pyspark.sql.connect.client.retries import DefaultPolicy
        from pyspark.sql.connect.session import SparkSession

        session = SparkSession(remote)
    # It would print each error, with the value that caused it.
    PySparkLogger.getLogger("SQLQueryContextLogger").disabled = True
    atexit.unregister(session.client._on_exit)  # which would keep every scan's client alive
    # By default, a server that is down is tried for ten minutes.
    session.client.set_retry_policies([DefaultPolicy(max_retries=3)])
    return session


class _Cursor:
    """A DB-API connection and its cursor, in one."""

    rowcount = -1

    def __init__(self, session: Any, timeout: timedelta) -> None:
        self.session, self._timeout = session, timeout
        self.description: Any = None

    def cursor(self) -> "_Cursor":
        return _Cursor(self.session, self._timeout)

    def run(self, statement: str, *, streams: bool) -> None:
        seconds = min(self._timeout.total_seconds(), threading.TIMEOUT_MAX)
        timer = threading.Timer(seconds, self.session.interruptAll)
        deadline = time.monotonic() + seconds
        timer.start()
        try:
            frame = self.session.sql(statement)
            if streams:  # as Rows, which would put times in this machine's zone
                names, rows = frame.columns, map(tuple, frame.toLocalIterator())
                self._rows: Iterator[tuple[Any, ...]] = chain(list(islice(rows, 1)), rows)
            else:
                names = (table := frame.toArrow()).column_names
                self._rows = zip(*(column.to_pylist() for column in table.columns), strict=True)
            self.description = [(name, None) for name in names]
        except Exception:
            if time.monotonic() < deadline:
                raise
            raise TimeoutError from None
        finally:
            timer.cancel()

    def fetchmany(self, size: int | None = None) -> list[tuple[Any, ...]]:
        return list(islice(self._rows, size))

    fetchall = fetchmany

    def fetchone(self) -> tuple[Any, ...] | None:
        return next(self._rows, None)

    def close(self) -> None:
        """Spark has no transactions."""

    rollback = close


class _Compiler(compiler.SQLCompiler):
    def visit_bindparam(self, bindparam: Any, **options: Any) -> str:  # type: ignore[override]
        options["literal_binds"] = True
        return str(super().visit_bindparam(bindparam, **options))  # type: ignore[no-untyped-call]

    def render_literal_value(self, value: Any, type_: Any) -> str:
        if isinstance(value, str):
            return "'" + value.replace("\\", "\\\\").replace("'", "\\'") + "'"
        if isinstance(value, datetime):
            return f"TIMESTAMP_{'LTZ' if value.tzinfo else 'NTZ'} '{value.isoformat()}'"
        return f"({value}{'D' * isinstance(value, float)})"

    def visit_floordiv_binary(self, binary: Any, operator: Any, **options: Any) -> str:
        return self._generate_generic_binary(binary, " DIV ", **options)

    def visit_cast(self, cast: Any, **options: Any) -> str:
        kind = "STRING" if isinstance(cast.type, sa.Text) else self.process(cast.typeclause)
        return f"CAST({self.process(cast.clause, **options)} AS {kind})"


class _Sql(DefaultDialect):
    name = driver = "biasmon_spark"
    statement_compiler = _Compiler
    supports_native_boolean = supports_native_decimal = True
    supports_statement_cache = div_is_floordiv = False

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.identifier_preparer = self.preparer(self, initial_quote="`", escape_quote="`")

    @classmethod
    def import_dbapi(cls) -> Any:
        return SimpleNamespace(paramstyle="named", Error=Exception)

    def do_execute(self, cursor: Any, statement: str, parameters: Any, context: Any = None) -> None:
        cursor.run(statement, streams="yield_per" in context.execution_options)

    def do_close(self, dbapi_connection: Any) -> None:
        dbapi_connection.session.stop()


sa.dialects.registry.register(_Sql.name, __name__, _Sql.__name__)
