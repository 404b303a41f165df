"""Windows' row counts and key ranges, which size a query and prove that no row was multiplied."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from monitor.core.errors import BiasmonError
from monitor.core.windows import Window
from monitor.sources.plan import LOG, Field, Plan
from monitor.sources.sql.joins import Joiner, KeyRanges

_ROWS_A_QUERY = 2_000_000


@dataclass(frozen=True)
class Extent:
    """A window's row count, taken without any join, and the range of its integer keys."""

    index: int
    window: Window
    rows: int
    ranges: KeyRanges


def batches(
    connection: sa.Connection, joiner: Joiner, windows: Sequence[Window]
) -> Iterator[list[Extent]]:
    """The windows that have rows, as many together as suit one query."""
    batch: list[Extent] = []
    for extent in _extents(connection, joiner, windows):
        if batch and rows_in(batch) + extent.rows > _ROWS_A_QUERY:
            yield batch
            batch = []
        batch.append(extent)
    if batch:
        yield batch


def rows_in(batch: Sequence[Extent]) -> int:
    return sum(extent.rows for extent in batch)


def joined_rows(
    joiner: Joiner, batch: Sequence[Extent], readings: Sequence[Field]
) -> sa.Select[Any]:
    """Each row's `window_index` within the batch, and its readings."""
    windows = [extent.window for extent in batch]
    return joiner.rows(
        readings,
        lambda log: joiner.timeline.within(log, windows),
        lambda log: [joiner.timeline.index(log, windows).label("window_index")],
        {
            key: (min(e.ranges[key][0] for e in batch), max(e.ranges[key][1] for e in batch))
            for key in batch[0].ranges
            if all(key in extent.ranges for extent in batch)
        },
    )


def count_changed(plan: Plan) -> BiasmonError:
    return BiasmonError(
        f"{plan.monitor.place('source')}: the log gave two different row counts within one "
        "snapshot. A query or view must not use random(), clock_timestamp() or a LIMIT "
        "without ORDER BY."
    )


def fenced(rows: sa.Select[Any]) -> sa.Subquery:
    """A subquery that the planner won't merge into its parent.

    Merged, a window's index looks as varied as the time that it comes from, so the planner sorts
    every row to group them. Fenced, it counts them in a hash table in each parallel worker.
    The quotes matter: a bare 0 needs a cast, which hides from the planner that it skips nothing.
    """
    return rows.offset(sa.literal_column("'0'")).subquery()


def _extents(connection: sa.Connection, joiner: Joiner, windows: Sequence[Window]) -> list[Extent]:
    described, timeline = joiner.relations[LOG], joiner.timeline
    joined = {own for join in joiner.plan.joins.values() for own, _ in join.keys}
    keys = sorted(key for key in joined if described.kinds[key] == "integer")
    log = described.rows()
    placed = sa.select(
        timeline.index(log, windows).label("window_index"),
        *(log.c[key].label(f"key_{i}") for i, key in enumerate(keys)),
    )
    index, *values = fenced(placed.where(timeline.within(log, windows))).c
    ends = [end(value) for value in values for end in (sa.func.min, sa.func.max)]
    query = sa.select(index, sa.func.count(), *ends).group_by(index).order_by(index)
    extents = []
    for at, rows, *found in connection.execute(query):
        spans = zip(keys, zip(found[::2], found[1::2], strict=True), strict=True)
        ranges = {key: span for key, span in spans if span[0] is not None}
        extents.append(Extent(at, windows[at], rows, ranges))
    return extents
