"""Reading windows row by row through a cursor, for what the database can't count."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import pandas as pd
import sqlalchemy as sa

from monitor.core.postgres import set_local
from monitor.core.windows import Window
from monitor.sources.sql.expressions import as_text
from monitor.sources.sql.extents import batches, count_changed, joined_rows, rows_in
from monitor.sources.sql.joins import Joiner

_ROWS_A_FETCH = 50_000


def stream_rows(
    connection: sa.Connection, joiner: Joiner, windows: Sequence[Window]
) -> Iterator[pd.DataFrame]:
    # A second try would repeat rows that have been counted, so side tables are reduced at once.
    joiner = replace(joiner)
    joiner.expect_duplicates = True
    set_local(connection, cursor_tuple_fraction="1")  # plan for every row, not for the first few
    for batch in batches(connection, joiner, windows):
        at, *values = joined_rows(joiner, batch, joiner.plan.streamed).subquery().c
        query = sa.select(at, *map(as_text, values)).execution_options(yield_per=_ROWS_A_FETCH)
        left, indexes = rows_in(batch), dict(enumerate(extent.index for extent in batch))
        with connection.execute(query) as result:
            for rows in result.partitions():
                if (left := left - len(rows)) < 0:
                    break
                at_index, *columns = zip(*rows, strict=True)
                texts = {
                    v.name: pd.Series(c, dtype="str") for v, c in zip(values, columns, strict=True)
                }
                yield pd.DataFrame(texts | {"window": pd.Series(at_index).map(indexes)})
        if left:
            raise count_changed(joiner.plan)
