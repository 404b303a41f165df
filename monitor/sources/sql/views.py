"""A relation as a plan sees it: with the columns that dots name, and only the population's rows.

Engines merge such a plain subquery into the query around it, so indexes still serve.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

import sqlalchemy as sa

from monitor.core.values import find_path
from monitor.sources.sql.dialect import Dialect, Expression, SqlTable


def with_columns(dialect: Dialect, table: SqlTable, names: Iterable[str]) -> SqlTable:
    """Money becomes a decimal, and what is inside another column becomes text."""
    rows, kinds = table.rows(), dict(table.kinds)
    columns: dict[str, Expression] = {name: rows.c[name] for name in kinds if "\0" in name}
    for name in names:
        column, keys = find_path(name, table.kinds) or (name, ())
        columns[name] = rows.c[column]
        if keys:
            columns[name], kinds[name] = dialect.inside(rows.c[column], kinds[column], keys), "text"
        elif kinds[name] == "money":
            columns[name], kinds[name] = sa.cast(rows.c[name], sa.Numeric), "decimal"
    return replace(table, selectable=selecting(columns), kinds=kinds)


def with_rows(table: SqlTable, wanted: Callable[[sa.FromClause], list[Expression]]) -> SqlTable:
    rows = table.rows()
    return replace(table, selectable=selecting(dict(rows.c.items())).where(*wanted(rows)))


def selecting(columns: Mapping[str, Expression]) -> sa.Select[Any]:
    """Numbered in SQL, where some engines would take "Sex" for "sex", and by name in Python."""
    labelled = [own.label(f"c{at}") for at, own in enumerate(columns.values())]
    for name, label in zip(columns, labelled, strict=True):
        label.key = name
    return sa.select(*labelled)
