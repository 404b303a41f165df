"""What `check` has to say about a Postgres source's keys and indexes."""

from collections.abc import Iterator, Mapping

import sqlalchemy as sa

from monitor.core.windows import Window
from monitor.sources.plan import LOG, Plan
from monitor.sources.snapshot import key_advice
from monitor.sources.sql.expressions import comparable
from monitor.sources.sql.relations import SqlTable
from monitor.sources.sql.timeline import Timeline
from monitor.sources.verify import placeholder_advice


def advise(
    connection: sa.Connection,
    plan: Plan,
    relations: Mapping[str, SqlTable],
    timeline: Timeline,
    window: Window,
) -> list[str]:
    log, key = relations[LOG].rows(), plan.id or plan.time
    timeless = connection.scalar(sa.select(sa.func.count()).where(log.c[plan.time].is_(None)))
    placeholders = connection.scalar(sa.select(sa.func.count()).where(~timeline.believable(log)))
    repeated = 0
    if not relations[LOG].is_unique({key}):
        surplus = sa.func.count() - sa.func.count(log.c[key].distinct())
        repeated = connection.scalar(sa.select(surplus).where(timeline.within(log, [window]))) or 0
    return [
        *key_advice(relations[LOG].label, plan, timeless=timeless or 0, repeated=repeated),
        *placeholder_advice(relations[LOG].label, plan.time, placeholders or 0),
        *_index_advice(connection, plan, relations),
    ]


def _index_advice(
    connection: sa.Connection, plan: Plan, relations: Mapping[str, SqlTable]
) -> Iterator[str]:
    log, preparer = relations[LOG], connection.dialect.identifier_preparer
    wanted = {LOG: [plan.time]}
    for name, join in plan.joins.items():
        side, wanted[name] = relations[name], [other for _, other in join.keys]
        for own, other in join.keys:
            if not comparable(log.kinds[own], side.kinds[other]):
                yield (
                    f"{log.label}.{own} and {side.label}.{other} differ in type, so they are "
                    "joined as text and no index helps. Give them the same type."
                )
    for name, columns in wanted.items():
        relation = relations[name]
        if relation.indexes is None or not isinstance(relation.selectable, sa.TableClause):
            yield (
                f"{name} is a query or a view, so its indexes can't be checked. The table behind "
                f"it needs an index on {', '.join(columns)}."
            )
        elif not any(index.columns[0] in columns for index in relation.indexes):
            table = preparer.format_table(relation.selectable)
            listed = ", ".join(preparer.quote(column) for column in columns)
            create, caution = "CREATE INDEX CONCURRENTLY", ""
            if relation.partitioned:  # where Postgres refuses CONCURRENTLY
                create = "CREATE INDEX"
                caution = "Indexing a partitioned table blocks writes, so choose a quiet time. "
            statement = f"{create} ON {table} ({listed});".replace("%%", "%")
            yield (
                f"{relation.label} has no index on {', '.join(columns)}, so every scan reads the "
                f"whole table. {caution}Run: {statement}"
            )
