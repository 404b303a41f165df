"""DuckDB, in this process: for its own database files, and as the engine that counts files."""

import os
import re
import tempfile
import threading
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import timedelta
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import duckdb
import pyarrow as pa
import sqlalchemy as sa
from sqlalchemy.dialects.postgresql.base import PGCompiler, PGDialect

from monitor.config.source import Relation
from monitor.core.errors import BadRowError, BiasmonError, InputError
from monitor.core.values import fold
from monitor.sources.sql.dialect import (
    ROWS_A_FETCH,
    Dialect,
    Expression,
    SqlTable,
    SqlType,
    as_text,
)

MEMORY_VARIABLE = "BIASMON_DUCKDB_MEMORY"
OUR_ERROR = "biasmon: "  # starts the text of an error() that is fit to show

_KINDS: dict[str, SqlType] = {
    "(TINY|SMALL|BIG)INT|U?INTEGER|U(TINY|SMALL)INT": "integer",
    "FLOAT": "real",
    "DOUBLE": "double",
    r"DECIMAL\(.*\)|UBIGINT|U?HUGEINT": "decimal",
    "TIMESTAMP WITH TIME ZONE": "instant",
    "TIMESTAMP(_.?S)?": "naive",
    "DATE": "date",
    "VARCHAR": "text",
    "UUID": "uuid",
}
# Text that `fold` only puts in lower case: tidy ASCII that is no number and no truth.
_WORDS = r"[!-*,./:-~][!-~]*( [!-~]+)*"


class DuckDB(Dialect):
    supports_grouping_sets = supports_filter = has_non_finite_numbers = True
    has_indexes = False
    earliest_time = "'-infinity'"

    @contextmanager
    def connect(self, url: str, place: str, timeout: timedelta) -> Iterator[sa.Connection]:
        path = url.strip().partition(":///")[2]
        if not Path(path).is_file():
            raise InputError(
                f"{place} names no file that exists. Write duckdb:///name.duckdb, with a fourth "
                "slash before an absolute path."
            )
        with closing(self.in_memory(place, timeout)) as connection:
            quoted = path.replace("'", "''")
            connection.exec_driver_sql(f"ATTACH '{quoted}' AS source (READ_ONLY, TYPE duckdb)")
            connection.exec_driver_sql("USE source")
            yield connection

    def in_memory(self, place: str, timeout: timedelta | None = None) -> sa.Connection:
        """An empty database. What outgrows its memory goes to a private folder, until it closes."""
        session = self._session = _Session(place, timeout)
        engine = sa.create_engine(f"{_Sql.name}://", creator=lambda: session, poolclass=sa.NullPool)
        return engine.connect()

    def create(self, table: str, schema: pa.Schema) -> None:
        self._session.driver.from_arrow(schema.empty_table()).create(table)

    def insert(self, table: str, rows: pa.Table) -> None:
        with _blaming(self._session.place):
            self._session.driver.from_arrow(rows).insert_into(table)

    def describe(self, connection: sa.Connection, relation: Relation, place: str) -> SqlTable:
        parts = re.findall(r'"((?:[^"]|"")+)"|([^.]+)', relation.table or "")
        name = ".".join('"' + (own or bare.replace('"', '""')) + '"' for own, bare in parts)
        query = (relation.query or f"FROM {name}") + "\n"
        with _blaming(place):
            rows = self._session.driver.sql(f"FROM ({query})")
        types = dict(zip(rows.columns, map(str, rows.types), strict=True))
        columns: list[Any] = [sa.column(sa.quoted_name(own, True)) for own in types]
        text = sa.text(query.replace(":", r"\:")).columns(*columns)
        kinds = {column: kind_of(own) for column, own in types.items()}
        return SqlTable(relation.table or "query", text, kinds, None, types=types)

    def md5_bits(self, text: Expression) -> Expression:
        return sa.cast(sa.literal("0x").concat(sa.func.left(sa.func.md5(text), 8)), sa.BigInteger)

    def bytewise(self, text: Expression) -> Expression:
        return text.collate("binary") if self.has_loose_collations else text

    def trimmed(self, text: Expression) -> Expression:
        return stripped(text, " \t\n\r\f\v")

    def normalized(self, text: Expression) -> Expression:
        return sa.case((sa.func.strlen(text) == sa.func.length(text), text), else_=_NFKC(text))

    def folded(self, text: Expression) -> Expression:
        lower = sa.func.lower(text)
        plain = sa.func.regexp_full_match(text, _WORDS) & lower.not_in(["true", "false"])
        return self.bytewise(sa.case((plain, lower), else_=_FOLD(text)))

    def replaced(self, text: Expression, regex: str, new: str) -> Expression:
        return sa.func.regexp_replace(text, regex, new, "g")

    def shortest(self, number: Expression) -> Expression:
        return sa.func.regexp_replace(as_text(number), r"\.0+$|(\.\d*[1-9])0+$", r"\1")

    def number(self, text: Expression) -> Expression:
        return sa.func.nullif(sa.cast(text, sa.Double), sa.literal_column("'inf'"))

    def exact(self, whole: Expression) -> Expression:
        return whole.op("::", precedence=100)(sa.literal_column("HUGEINT"))

    def inside(self, column: Expression, kind: SqlType, keys: Sequence[str]) -> Expression:
        whole: Expression = sa.func.to_json(column)
        if kind == "text":
            whole = sa.case((column.regexp_match(r"^\s*[\[{]"), column))
        pointer = "".join("/" + key.replace("~", "~0").replace("/", "~1") for key in keys)
        return sa.func.json_extract_string(whole, pointer)

    def in_zone(self, moment: Expression, zone: ZoneInfo) -> Expression:
        return sa.func.timezone(zone.key, moment)

    def microseconds(self, moment: Expression) -> Expression:
        return sa.func.epoch_us(moment)

    def at_microseconds(self, number: Expression) -> Expression:
        return sa.func.make_timestamptz(number)

    def element(self, values: Sequence[int], index: Expression) -> Expression:
        return sa.func.list_extract(sa.func.list_value(*values), index + 1)

    def by_window(
        self, connection: sa.Connection, rows: sa.Subquery
    ) -> Iterator[tuple[int, Sequence[Sequence[Any]]]]:
        found = self._session.table(str(sa.select(rows).order_by(rows.c[0]).compile(connection)))
        for run in found[0].value_counts().to_pylist():
            own, found = found[: run["counts"]], found[run["counts"] :]
            yield run["values"], [_as_list(column) for column in own.columns[1:]]

    def batches(self, connection: sa.Connection, query: sa.Select[Any]) -> Iterator[pa.Table]:
        with _blaming(self._session.place):
            rows = self._session.driver.sql(str(query.compile(connection)))
            yield from map(pa.table, rows.to_arrow_reader(ROWS_A_FETCH))


def stripped(text: Expression, padding: str) -> Expression:
    """trim() is slow, so text with visible ASCII at both ends is spared it."""
    ends = (sa.func.array_extract(text, at).between("!", "~") for at in (1, -1))
    return sa.case((sa.and_(*ends), text), else_=sa.func.trim(text, padding))


def kind_of(name: str) -> SqlType:
    return next((kind for own, kind in _KINDS.items() if re.fullmatch(own, name)), "other")


def _as_list(column: pa.ChunkedArray) -> list[Any]:
    return list(column.to_numpy().tolist())


_FOLD, _NFKC = sa.func.biasmon_fold, sa.func.biasmon_nfkc


def _open(folder: str) -> duckdb.DuckDBPyConnection:
    settings: dict[str, Any] = {
        "autoinstall_known_extensions": False,
        "autoload_known_extensions": False,
        "enable_external_file_cache": False,
        "python_enable_replacements": False,
        "temp_directory": folder,
        "memory_limit": os.environ.get(MEMORY_VARIABLE) or "128MB",
    }
    if MEMORY_VARIABLE not in os.environ:
        settings["threads"] = min(os.cpu_count() or 1, 2)  # each needs its share of the memory
    try:
        driver = duckdb.connect(config=settings)
    except duckdb.Error:
        raise InputError(f"{MEMORY_VARIABLE} is not an amount of memory, such as 2GB.") from None
    driver.execute("SET TimeZone = 'UTC'; SET Calendar = 'gregorian'; SET enable_progress_bar = 0")
    for name, rule in (("fold", fold), ("nfkc", partial(unicodedata.normalize, "NFKC"))):
        text = driver.sqltype("VARCHAR")
        driver.create_function(f"biasmon_{name}", _each(rule), [text], text, type="arrow")  # type: ignore[call-overload]
    return driver


def _each(rule: Callable[[str], str]) -> Callable[[pa.ChunkedArray], pa.Array]:
    def apply(texts: pa.ChunkedArray) -> pa.Array:
        coded = texts.combine_chunks().dictionary_encode()
        return pa.array(map(rule, coded.dictionary.to_pylist()), pa.string()).take(coded.indices)

    return apply


@contextmanager
def _blaming(place: str) -> Iterator[None]:
    try:
        yield
    except duckdb.Error as error:
        raise _failure(error, place) from None


def _failure(error: Exception, place: str) -> BiasmonError:
    """Only an error that comes before any row is read is quoted."""
    said = str(error).partition("\n\n")[0].replace("\n", " ").partition("Error: ")[2].rstrip(".")
    if said.startswith(OUR_ERROR):
        return InputError(f"{said.removeprefix(OUR_ERROR)}.")
    if isinstance(error, duckdb.OutOfMemoryException):
        return BiasmonError(
            f"{place}: DuckDB ran out of memory, or of room in the temporary folder. Give it more "
            f"memory, as in {MEMORY_VARIABLE}=2GB, or set TMPDIR to a larger disk."
        )
    if isinstance(error, duckdb.InterruptException):
        return BiasmonError(f"{place}: a query was cancelled. Raise source.statement_timeout.")
    if isinstance(error, duckdb.CatalogException | duckdb.BinderException | duckdb.ParserException):
        return InputError(f"{place}: DuckDB refused a query: {said}. Mend the configuration.")
    if isinstance(error, duckdb.IOException):
        return BiasmonError(
            f"{place} can't be read: {said}. DuckDB can't open a database while another program "
            "has it open for writing. The next scan tries again."
        )
    return BadRowError(
        f"{place}: DuckDB can't read a value ({type(error).__name__}). The file may be damaged; "
        "or mend the row, or have the query test values before it casts them."
    )


class _Session:
    """A DB-API connection. Rows come through Arrow, which needs no other library for zones."""

    def __init__(self, place: str, timeout: timedelta | None) -> None:
        self.place, self._seconds = place, timeout and timeout.total_seconds()
        self._folder = tempfile.TemporaryDirectory(prefix="biasmon-")
        self.driver = _open(self._folder.name)

    def table(self, statement: str) -> pa.Table:
        timer = threading.Timer(self._seconds or 0, self.driver.interrupt)
        if self._seconds:
            timer.start()
        try:
            with _blaming(self.place):
                rows = self.driver.sql(statement)
                return pa.table({}) if rows is None else rows.to_arrow_table()
        finally:
            timer.cancel()

    def cursor(self) -> "_Cursor":
        return _Cursor(self)

    def rollback(self) -> None:
        """No other process can write while a database is open, so there are no transactions."""

    def close(self) -> None:
        self.driver.close()
        self._folder.cleanup()


class _Cursor:
    rowcount = -1

    def __init__(self, session: _Session) -> None:
        self._session = session

    def execute(self, statement: str, parameters: object = None) -> None:
        rows = self._session.table(statement)
        self.description = [(name, None) for name in rows.column_names] or None
        batches = ([own.to_pylist() for own in batch] for batch in rows.to_batches(ROWS_A_FETCH))
        self._rows = chain.from_iterable(zip(*columns, strict=True) for columns in batches)

    def fetchmany(self, size: int | None = None) -> list[tuple[Any, ...]]:
        return list(islice(self._rows, size))

    fetchall = fetchmany

    def fetchone(self) -> tuple[Any, ...] | None:
        return next(self._rows, None)

    def close(self) -> None:
        pass


class _Compiler(PGCompiler):
    def visit_bindparam(self, bindparam: Any, **options: Any) -> str:  # type: ignore[override]
        """Values are written out, so DuckDB can skip the parts of a file that they rule out."""
        return super().visit_bindparam(bindparam, **options | {"literal_binds": True})  # type: ignore[no-any-return, no-untyped-call]

    def render_literal_value(self, value: Any, type_: Any) -> str:
        if isinstance(value, str):
            return "'" + value.replace("'", "''").replace("\0", "' || chr(0) || '") + "'"
        if hasattr(value, "tzinfo"):
            return f"TIMESTAMP{'TZ' if value.tzinfo else ''} '{value.isoformat()}'"
        return "NULL" if value is None else f"({value!s})"

    def visit_floordiv_binary(self, binary: Any, operator: Any, **options: Any) -> str:
        return self._generate_generic_binary(binary, " // ", **options)

    def visit_regexp_match_op_binary(self, binary: Any, operator: Any, **options: Any) -> str:
        return self.process(sa.func.regexp_matches(binary.left, binary.right), **options)

    def visit_not_regexp_match_op_binary(self, binary: Any, operator: Any, **options: Any) -> str:
        return f"NOT {self.visit_regexp_match_op_binary(binary, operator, **options)}"


class _Sql(PGDialect):
    """DuckDB's SQL is nearly Postgres's."""

    name = driver = "biasmon_duckdb"
    statement_compiler = _Compiler
    default_paramstyle = "qmark"
    supports_statement_cache = False

    @classmethod
    def import_dbapi(cls) -> Any:
        return duckdb

    def initialize(self, connection: sa.Connection) -> None:
        pass


sa.dialects.registry.register(_Sql.name, __name__, _Sql.__name__)
