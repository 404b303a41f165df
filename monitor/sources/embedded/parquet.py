"""Large Parquet files, read where they are. That takes columns whose type says what they mean."""

import glob
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Self, cast

import pyarrow as pa
import sqlalchemy as sa

from monitor.core import caps
from monitor.core.values import find_column
from monitor.sources.files.formats import Table
from monitor.sources.files.formats.cells import PADDING
from monitor.sources.files.formats.columnar import ParquetFile
from monitor.sources.files.formats.recoded import RecodedTable
from monitor.sources.plan import LOG, ROW_NUMBER, Plan
from monitor.sources.sql.dialect import Expression, Reading, SqlTable, SqlType
from monitor.sources.sql.dialects.duckdb import stripped
from monitor.sources.sql.duckdb_session import OUR_ERROR
from monitor.sources.sql.views import selecting

FEWEST_ROWS = 200_000  # fewer are copied, by a reader that also verifies checksums

FILE = "\0file"  # the column that has the position of each row's file

_VIRTUAL = ("file_index", "file_row_number")
_READS: dict[Reading, tuple[SqlType, ...]] = {
    "number": ("integer", "real", "double"),
    "time": ("instant",),
    "date": ("date",),
}


@dataclass(frozen=True)
class InPlace:
    label: str
    files: dict[int, ParquetFile]  # by position in the table
    stored: dict[str, str]  # each column's name in the files
    kinds: dict[str, SqlType]
    counted: set[str]  # the columns that are only grouped by, and so have few values

    @classmethod
    def of(
        cls,
        source: Table,
        wanted: Sequence[int],
        plan: Plan,
        relation: str,
        readings: Sequence[tuple[str, Reading]],
    ) -> Self | None:
        """None if the files have to be copied."""
        if isinstance(source, RecodedTable):
            return None
        parquet = takewhile(lambda own: isinstance(own, ParquetFile), map(source.stored, wanted))
        files = dict(zip(wanted, cast("Iterator[ParquetFile]", parquet), strict=False))
        if len(files) < len(wanted) or sum(own.rows for own in files.values()) < FEWEST_ROWS:
            return None
        schema, is_log = files[wanted[0]].schema, relation == LOG
        if not all(_is_readable(own, schema) for own in files.values()):
            return None
        names = plan.columns_of(relation)
        stored = {name: own for name in names if (own := find_column(name, schema.names))}
        kinds = {name: k for name, own in stored.items() if (k := _kind(schema.field(own).type))}
        if len(kinds) < len(names) or source.options.decimal or (is_log and plan.count):
            return None
        unix = is_log and plan.source and plan.source.time_unit
        needs = [(n, _READS["number" if unix and way == "time" else way]) for n, way in readings]
        keys = [own.column for own in plan.fields_of(relation) if own.identifies or own.hashed]
        needs += [(key, ("integer", "cell")) for key in (*keys, *plan.keys_of(relation))]
        spelled = {kinds[name] for own in plan.fields_of(relation) for name in own.columns}
        fit = all(kinds[name] in usable for name, usable in needs) and "instant" not in spelled
        counted = {own.column for own in plan.counted if own.relation == relation}
        return cls(source.name, files, stored, kinds, counted - dict(needs).keys()) if fit else None

    def table(self, rows_before: Callable[[int], int] | None) -> SqlTable:
        """`rows_before` a file, if rows are to be numbered."""
        paths = [str(own.path.path.absolute()) for own in self.files.values()]
        read = sa.func.read_parquet(sa.func.list_value(*paths), sa.text("hive_partitioning = 0"))
        names = {*self.stored.values(), *_VIRTUAL}
        rows = read.table_valued(*(sa.column(sa.quoted_name(name, True)) for name in names))

        def of_file(values: list[int]) -> Expression:
            index = sa.cast(rows.c.file_index, sa.Integer) + 1
            each = sa.func.list_extract(sa.func.list_value(*values), index)
            return each if len(values) > 1 else sa.literal(values[0])

        columns = {
            name: _plain(rows.c[own], self.kinds[name], self.label, few=name in self.counted)
            for name, own in self.stored.items()
        }
        added = {FILE: of_file(list(self.files))}
        if rows_before:
            added[ROW_NUMBER] = (
                rows.c.file_row_number + of_file([*map(rows_before, self.files)]) + 1
            )
        kinds: dict[str, SqlType] = dict.fromkeys(added, "integer")
        return SqlTable(
            self.label, selecting(columns | added), self.kinds | kinds, None, copied=True
        )


def _is_readable(file: ParquetFile, schema: pa.Schema) -> bool:
    """DuckDB takes a path for a pattern, and names that differ in case for one."""
    path, names = str(file.path.path.absolute()), [*schema.names, *_VIRTUAL]
    distinct = len({name.lower() for name in names}) == len(names)
    return (
        file.schema == schema and distinct and glob.escape(path) == path and not file.path.is_remote
    )


def _kind(own: pa.DataType) -> SqlType | None:
    """None for whatever DuckDB would spell in another way."""
    own = own.value_type if pa.types.is_dictionary(own) else own
    if pa.types.is_timestamp(own):
        return "instant" if own.tz else None
    if pa.types.is_integer(own) and own != pa.uint64():
        return "integer"
    if own in (pa.string(), pa.large_string(), pa.string_view()):
        return "cell"
    plain: dict[pa.DataType, SqlType] = {
        pa.float32(): "real",
        pa.float64(): "double",
        pa.date32(): "date",
        pa.bool_(): "other",
    }
    return plain.get(own)


def _plain(column: Expression, kind: SqlType, file: str, *, few: bool) -> Expression:
    """As `FileColumn` gives it."""
    if kind in ("real", "double"):
        return sa.func.nullif(column, "NaN")
    if kind == "instant":  # which may be in nanoseconds
        return sa.cast(column, sa.DateTime(timezone=True))
    if kind != "cell":
        return column
    if few:  # DuckDB runs a lone function once for each value. The count refuses a long one.
        return sa.func.trim(column, PADDING)
    refusal = sa.func.error(f"{OUR_ERROR}{file}, column {column.name}: {caps.TOO_LONG}")
    trimmed = sa.func.nullif(stripped(column, PADDING), "")
    return sa.case((sa.func.strlen(column) > caps.CELL_BYTES, refusal), else_=trimmed)
