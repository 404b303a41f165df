"""Counting windows inside Postgres, many to a query, and proving that no row was multiplied."""

from collections.abc import Iterator, Sequence
from typing import Any

import sqlalchemy as sa

from monitor.core import caps
from monitor.core.windows import Window
from monitor.sources.counting import CubeReader, too_many_cells
from monitor.sources.plan import Field
from monitor.sources.snapshot import Tally
from monitor.sources.sql.expressions import Expression, as_text
from monitor.sources.sql.extents import Extent, batches, count_changed, fenced, joined_rows, rows_in
from monitor.sources.sql.joins import Joiner


def read_tallies(
    connection: sa.Connection, joiner: Joiner, windows: Sequence[Window]
) -> Iterator[Tally]:
    for batch in batches(connection, joiner, windows):
        yield from _tally(connection, joiner, batch)


def _tally(connection: sa.Connection, joiner: Joiner, batch: list[Extent]) -> Iterator[Tally]:
    plan = joiner.plan
    tallies = _fetch(connection, joiner, batch)
    if len(tallies) > caps.CELLS_PER_WINDOW:
        CubeReader(plan).cubes(tallies, batch[-1].index + 1)  # raises for a column that's too wide
        if len(batch) == 1:
            widest = max(plan.counted, key=lambda r: len({t.values[r.name] for t in tallies}))
            raise too_many_cells(plan, widest)
        del tallies
        yield from _tally(connection, joiner, batch[: len(batch) // 2])
        yield from _tally(connection, joiner, batch[len(batch) // 2 :])
    elif sum(tally.n for tally in tallies) == len(plan.groupings) * rows_in(batch):
        yield from tallies
    elif not joiner.expect_duplicates:
        joiner.expect_duplicates = True
        yield from _tally(connection, joiner, batch)
    else:
        raise count_changed(plan)


def _fetch(connection: sa.Connection, joiner: Joiner, batch: list[Extent]) -> list[Tally]:
    plan = joiner.plan
    names = [reading.name for reading in plan.counted]
    # GROUPING() sets a bit for each breakdown that a row is summed over.
    bits = {reading.name: 1 << place for place, reading in enumerate(reversed(plan.breakdowns))}
    by_mask = {sum(bits[n] for n in bits.keys() - kept): kept for kept in plan.groupings}
    rows: Sequence[Any] = connection.execute(_query(joiner, batch)).all()
    return [
        Tally(
            batch[at].index,
            by_mask[mask],
            n,
            dict(zip(names, values, strict=False)),
            [int(total or 0) for total in values[len(names) :]],
        )
        for at, mask, n, *values in rows
    ]


def _query(joiner: Joiner, batch: list[Extent]) -> sa.Select[Any]:
    """Count the cross product, then sum it to margins, which are all that is sent back."""
    plan = joiner.plan
    joined = joined_rows(joiner, batch, [*plan.counted, *plan.summed])
    if any(joiner.may_multiply(relation) for relation in plan.joins):
        # One row too many already shows duplicates, and a wrong key could give billions.
        joined = joined.limit(rows_in(batch) + 1)
    rows = fenced(joined)
    keys = [rows.c.window_index, *(rows.c[reading.name] for reading in plan.counted)]
    sums = [_sum(rows, *product).label(f"sum_{i}") for i, product in enumerate(plan.products)]
    cells = sa.select(*keys, sa.func.count().label("n"), *sums).group_by(*keys).subquery()
    always = [cells.c.window_index, *(cells.c[reading.name] for reading in plan.verdicts)]
    sets = [sa.tuple_(*(cells.c[name] for name in sorted(names))) for names in plan.groupings]
    breakdowns = [cells.c[reading.name] for reading in plan.breakdowns]
    return (
        sa.select(
            cells.c.window_index,
            sa.func.grouping(*breakdowns) if breakdowns else sa.literal(0),
            sa.cast(sa.func.sum(cells.c.n), sa.BigInteger),
            *(as_text(cells.c[reading.name]) for reading in plan.counted),
            *(sa.func.sum(cells.c[total.name]) for total in sums),
        )
        .group_by(*always, sa.func.grouping_sets(*sets))
        .limit(caps.CELLS_PER_WINDOW + 1)
    )


def _sum(rows: sa.Subquery, needed: Sequence[Field], factors: Sequence[Field]) -> Expression:
    """Exact, so that the order in which parallel workers add can't make a revision."""
    values: list[Expression] = [rows.c[reading.name] for reading in factors]
    if len(values) == 2:
        values = [sa.cast(values[0], sa.Numeric) * values[1]]
    total = sa.func.sum(values[0]) if values else sa.func.count()
    return total.filter(*(rows.c[reading.name].is_not(None) for reading in needed))
