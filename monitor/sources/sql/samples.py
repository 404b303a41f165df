"""Fetching the rows whose id hash is small, without their ids, and counts of all like them."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import array

from monitor.core.windows import Window
from monitor.sources.plan import LOG
from monitor.sources.snapshot import HASH_RANGE, Combination, SampledRows
from monitor.sources.sql.expressions import Expression, as_text, id_hash
from monitor.sources.sql.joins import Joiner

_WINDOWS_A_QUERY = 32
_ROWS_A_FETCH = 10_000


def read_samples(
    connection: sa.Connection, joiner: Joiner, windows: Sequence[Window], below: Sequence[int]
) -> Iterator[SampledRows]:
    names = [reading.name for reading in joiner.plan.sampled]
    for start in range(0, len(windows), _WINDOWS_A_QUERY):
        batch = slice(start, start + _WINDOWS_A_QUERY)
        for row in connection.execute(_query(joiner, windows[batch], below[batch])):
            hashes, *columns = map(json.loads, row[1:])
            yield SampledRows(start + row.at, hashes, dict(zip(names, columns, strict=True)))


def read_combinations(
    connection: sa.Connection, joiner: Joiner, window: Window, *, by_id: bool
) -> Iterator[Combination]:
    plan, timeline = joiner.plan, joiner.timeline
    rows = joiner.rows(
        plan.sampled,
        lambda log: timeline.within(log, [window]),
        lambda log: [log.c[plan.id or plan.time].label("row_id")] * by_id,
        {},
    ).subquery()
    query = sa.select(sa.func.count(), *map(as_text, rows.c)).group_by(*rows.c)
    query = query.order_by(rows.c.row_id) if by_id else query
    with connection.execute(query.execution_options(yield_per=_ROWS_A_FETCH)) as result:
        for n, *values in result:
            yield Combination(n, values.pop(0) if by_id else None, tuple(values))


def _query(joiner: Joiner, windows: Sequence[Window], below: Sequence[int]) -> sa.Select[Any]:
    """One row for each window, with a JSON array for each column, which is cheap to decode."""
    plan, timeline = joiner.plan, joiner.timeline
    key = plan.id or plan.time

    def hashed(log: sa.FromClause) -> Expression:
        return id_hash(log.c[key], joiner.relations[LOG].kinds[key])

    def wanted(log: sa.FromClause) -> Expression:
        chosen: Expression = log.c[key].is_not(None)
        if min(below) < HASH_RANGE:
            bound = sa.Grouping(array(below))[timeline.index(log, windows) + 1]
            chosen = sa.and_(hashed(log) < max(below), hashed(log) < bound)
        return sa.and_(timeline.within(log, windows), chosen)

    def extra(log: sa.FromClause) -> list[Expression]:
        return [timeline.index(log, windows).label("at"), hashed(log).label("hash")]

    rows = joiner.rows(plan.sampled, wanted, extra, {}).subquery()
    values = [as_text(rows.c[reading.name]).label(reading.name) for reading in plan.sampled]
    at, *columns = sa.select(rows.c.at, rows.c.hash, *values).distinct().subquery().c
    arrays = [as_text(sa.func.json_agg(column)) for column in columns]
    return sa.select(at, *arrays).group_by(at).order_by(at)
