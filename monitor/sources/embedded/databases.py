"""Rows of a database, copied into the workspace. Nothing is ever written to a database."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from datetime import datetime
from decimal import Decimal
from itertools import islice
from typing import Any

import pyarrow as pa
import sqlalchemy as sa

from monitor.core.windows import Window
from monitor.sources.embedded.workspace import Copy, Workspace
from monitor.sources.plan import LOG
from monitor.sources.snapshot import WHOLE_NUMBER
from monitor.sources.sql.dialect import Dialect, Expression, SqlTable, SqlType, as_text, reading
from monitor.sources.sql.expressions import NUMERIC, TEMPORAL, Column, integers
from monitor.sources.sql.snapshot import SqlSnapshot
from monitor.sources.sql.timeline import PLACED
from monitor.sources.sql.views import with_columns

Connect = Callable[[], AbstractContextManager[tuple[Dialect, sa.Connection]]]

_KEYS_A_QUERY = 10_000
_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_FIRST, _LAST = datetime(1000, 1, 1), datetime(9999, 1, 1)  # noqa: DTZ001
_KINDS: dict[SqlType, SqlType] = {kind: kind for kind in (*TEMPORAL, "integer", "real", "double")}
_KINDS |= {"uuid": "caseless", "caseless": "caseless"}


def copy_windows(workspace: Workspace, source: SqlSnapshot, windows: Sequence[Window]) -> Copy:
    """The population's rows in these windows."""
    plan, population, dialect = source.plan, source.population, source.dialect
    log, timeline = population.rows(windows), population.timeline
    columns = {n: Column(dialect, log.c[n], population.log.kinds[n]) for n in plan.columns_of(LOG)}
    kind = timeline.kind if timeline.zone else "instant"
    columns[reading(plan.time, "time")] = Column(dialect, timeline.moment(log), kind)
    position = dialect.element([own.position for own in windows], timeline.index(log, windows))
    columns[PLACED] = Column(dialect, position, "integer")
    copy = _create(workspace, population.log.label, columns)
    _fill(copy, dialect, source.connection, columns, [timeline.within(log, windows)])
    return copy


def copy_matches(
    workspace: Workspace,
    connect: Connect,
    side: SqlTable,
    relation: str,
    log: SqlSnapshot,
    windows: Sequence[Window],
) -> Copy:
    """The rows of a side table that have the keys of these windows' rows, asked for by key."""
    plan = log.plan
    with connect() as (dialect, connection):
        view = with_columns(dialect, side, plan.columns_of(relation))
        rows = view.rows()
        columns = {n: Column(dialect, rows.c[n], view.kinds[n]) for n in plan.columns_of(relation)}
        copy, keys = _create(workspace, side.label, columns), _keys(log, relation, windows)

        def matching(batch: Sequence[Sequence[str]]) -> Expression:
            parts = zip(plan.keys_of(relation), zip(*batch, strict=True), strict=True)
            return sa.and_(*(_is_one_of(columns[name], set(own)) for name, own in parts))

        batches = iter(lambda: list(islice(keys, _KEYS_A_QUERY)), [])
        _fill(copy, dialect, connection, columns, map(matching, batches))
    return copy


def _keys(log: SqlSnapshot, relation: str, windows: Sequence[Window]) -> Iterator[Sequence[str]]:
    population = log.population
    rows = population.rows(windows)
    keys = [rows.c[own].label(None) for own, _ in log.plan.joins[relation].keys]
    found = sa.select(*keys).where(population.timeline.within(rows, windows)).distinct()
    distinct = found.where(*(key.is_not(None) for key in keys)).subquery()
    yield from log.connection.execute(sa.select(*map(as_text, distinct.c)).order_by(*distinct.c))


def _is_one_of(column: Column, keys: set[str]) -> Expression:
    """In the column's own type, so that its index serves. A key of another shape is nobody's."""
    keys = {key for key in keys if "\0" not in key}
    keys |= {re.sub(WHOLE_NUMBER, r"\1", key.strip()) for key in keys}
    typed: list[Any] = sorted({*keys, *(f"{whole}.0" for whole in integers(keys))})
    if column.kind == "integer":
        typed = integers(keys)
    elif column.kind in NUMERIC:
        typed = [Decimal(key) for key in keys if re.fullmatch(r"-?[0-9]{1,28}(\.[0-9]{1,9})?", key)]
    elif column.kind == "uuid":
        typed = [key.lower() for key in keys if _UUID.fullmatch(key)]
    elif column.kind not in ("text", "caseless"):
        return column.text.in_(typed)
    return column.value.in_(typed)


def _create(workspace: Workspace, label: str, columns: Mapping[str, Column]) -> Copy:
    kinds = {name: _KINDS.get(own.kind, "text") for name, own in columns.items()}
    decimals = [name for name, own in columns.items() if own.kind == "decimal"]
    return Copy(workspace, label, kinds | {reading(n, "number"): "double" for n in decimals})


def _fill(
    copy: Copy,
    dialect: Dialect,
    connection: sa.Connection,
    columns: Mapping[str, Column],
    conditions: Iterable[Expression],
) -> None:
    texts = [*map(_as_sent, columns.values())]
    texts += [as_text(own.number()) for own in columns.values() if own.kind == "decimal"]
    query = sa.select(*(text.label(f"c{at}") for at, text in enumerate(texts)))
    copy.extend(
        [*map(_as_received, rows.columns, copy.kinds.values())]
        for wanted in conditions
        for rows in dialect.batches(connection, query.where(wanted))
    )


def _as_sent(column: Column) -> Expression:
    if column.kind not in TEMPORAL:
        return as_text(column.value) if column.kind in ("integer", "uuid") else column.text
    moment, number = column.value, column.dialect.microseconds(column.value)
    ends = ((moment < _FIRST, -3 * 10**16), (moment > _LAST, 25 * 10**16))  # such as infinity
    return as_text(sa.cast(sa.case(*ends, else_=number), sa.BigInteger))


def _as_received(texts: pa.ChunkedArray, kind: SqlType) -> pa.ChunkedArray:
    if kind not in TEMPORAL:
        return texts
    return texts.cast(pa.int64()).cast(pa.timestamp("us", "UTC" if kind == "instant" else None))
