"""Large Parquet files, read where they are. That takes columns whose type says what they mean."""

import glob
from collections.abc import Sequence
from itertools import accumulate

import pyarrow as pa
import sqlalchemy as sa

from monitor.core import caps
from monitor.core.values import find_column
from monitor.sources.files.formats import Table
from monitor.sources.files.formats.cells import PADDING, TOO_LONG
from monitor.sources.files.formats.columnar import ParquetFile
from monitor.sources.plan import LOG, ROW_NUMBER, Plan
from monitor.sources.sql.dialect import Expression, Reading, SqlTable, SqlType
from monitor.sources.sql.dialects.duckdb import OUR_ERROR
from monitor.sources.sql.views import selecting

FEWEST_ROWS = 200_000  # fewer are copied, by a reader that also verifies checksums

_READS: dict[Reading, tuple[SqlType, ...]] = {
    "number": ("integer", "real", "double"),
    "time": ("instant",),
    "date": ("date",),
}


def in_place(
    source: Table,
    wanted: Sequence[int],
    plan: Plan,
    relation: str,
    readings: Sequence[tuple[str, Reading]],
) -> SqlTable | None:
    """None if the files have to be copied."""
    files = [own for at in wanted if isinstance(own := source.stored(at), ParquetFile)]
    if len(files) < len(wanted) or sum(own.rows for own in files) < FEWEST_ROWS:
        return None
    paths, schema = [str(own.path.path.absolute()) for own in files], files[0].schema
    stored = {name: find_column(name, schema.names) for name in plan.columns_of(relation)}
    if (
        None in stored.values()
        or len({name.lower() for name in schema.names}) < len(schema.names)
        or any(own.schema != schema or own.path.is_remote for own in files)
        or any(path != glob.escape(path) for path in paths)
        or (plan.count and relation == LOG)
        or source.options.decimal
    ):
        return None
    kinds = {name: _kind(schema.field(own).type) for name, own in stored.items()}
    unix = relation == LOG and getattr(plan.spec.rows, "time_unit", None)
    keys = [
        *plan.keys_of(relation),
        *(f.column for f in plan.identifying if f.relation == relation),
    ]
    if (
        "money" in kinds.values()
        or any(
            kinds[name] not in _READS["number" if unix and way == "time" else way]
            for name, way in readings
        )
        or any(kinds[name] not in ("integer", "cell") for name in keys)
    ):
        return None
    names = {*filter(None, stored.values()), "file_index", "file_row_number"}
    rows = sa.func.read_parquet(sa.func.list_value(*paths), sa.text("hive_partitioning = false"))
    table = rows.table_valued(*(sa.column(sa.quoted_name(name, True)) for name in names))
    columns = {n: _plain(table.c[own or ""], kinds[n], source.name) for n, own in stored.items()}
    if relation == LOG and not plan.id:
        number: Expression = table.c.file_row_number + 1
        if len(files) > 1:
            firsts = sa.func.list_value(*accumulate((own.rows for own in files), initial=0))
            number += sa.func.list_extract(firsts, sa.cast(table.c.file_index, sa.Integer) + 1)
        columns[ROW_NUMBER], kinds[ROW_NUMBER] = number, "integer"
    return SqlTable(source.name, selecting(columns), kinds, None, copied=True)


def _kind(own: pa.DataType) -> SqlType:
    """With "money" for whatever DuckDB would spell in another way."""
    own = own.value_type if pa.types.is_dictionary(own) else own
    if pa.types.is_timestamp(own):
        return "instant" if own.tz and own.unit != "ns" else "money"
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
    return plain.get(own, "money")


def _plain(column: Expression, kind: SqlType, file: str) -> Expression:
    """As `FileColumn` gives it."""
    if kind in ("real", "double"):
        return sa.func.nullif(column, "NaN")
    if kind != "cell":
        return column
    refusal = sa.func.error(f"{OUR_ERROR}{file}, column {column.name}: {TOO_LONG}")
    trimmed = sa.func.nullif(sa.func.trim(column, PADDING), "")
    return sa.case((sa.func.strlen(column) > caps.CELL_BYTES, refusal), else_=trimmed)
