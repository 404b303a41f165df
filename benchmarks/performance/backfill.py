"""A first scan beside the bare join and beside other libraries."""

import sys
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.performance.timing import BIASMON, Cost, Figure, cost_of, typical
from benchmarks.performance.workload import JOIN, Workload, write_config
from tests.servers.postgres import Postgres

DAYS = 30


def bare_join(workload: Workload) -> float:
    """A column of each side is counted, or the planner would drop both joins."""
    query = f"SELECT count(*), count(a.sex), count(o.repaid) {JOIN}"
    started = time.perf_counter()
    workload.source.execute(f"SET max_parallel_workers_per_gather = 0; {query}")
    return time.perf_counter() - started


def first_scan(
    server: Postgres, workload: Workload, folder: Path, monitor: dict[str, Any] | None = None
) -> Cost:
    store = server.create_database()
    config = write_config(folder / "backfill.yml", store, [monitor or workload.monitor()])
    cost_of(BIASMON, "migrate", "-c", config)
    cost = cost_of(BIASMON, "scan", "-c", config, "--now", workload.after(workload.days))
    counted = store.execute("SELECT count(*), sum(n_rows) FROM biasmon_revision")
    if counted != [(workload.days, workload.rows)]:
        raise RuntimeError(f"The scan stored {counted} windows and rows.")
    server.drop_database(store)
    return cost


def backfill(server: Postgres, folder: Path, rows: int, repeats: int) -> Iterator[Figure]:
    large, small = (Workload(server.create_database(), n, DAYS).load() for n in (rows, rows // 10))
    bare_join(large)  # warms the cache for all that follows
    rounds = [(bare_join(large), first_scan(server, large, folder)) for _ in range(repeats)]
    join, scan = median(seconds for seconds, _ in rounds), typical([cost for _, cost in rounds])
    tenth = typical([first_scan(server, small, folder) for _ in range(repeats)])
    yield Figure("Bare three-table join count, one core", join, "s")
    yield Figure("biasmon scan, the whole backfill", scan.seconds, "s")
    yield Figure("  over the bare join", scan.seconds / join, "x", at_most=1.6)
    yield Figure("  peak memory", scan.megabytes, "MB", at_most=400)
    yield Figure("  over that for a tenth of the rows", scan.megabytes / tenth.megabytes, "x", 1.15)
    for library, at_least in (("fairlearn", 4), ("aif360", None)):
        rival = cost_of(
            sys.executable, "-m", "benchmarks.performance.rivals", library, large.source.url
        )
        yield Figure(f"pandas.read_sql and {library}", rival.seconds, "s")
        yield Figure("  over biasmon scan", rival.seconds / scan.seconds, "x", at_least=at_least)
        yield Figure("  peak memory", rival.megabytes, "MB")
    for workload in (large, small):
        server.drop_database(workload.source)
