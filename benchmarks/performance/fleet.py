"""Two hundred monitors with a year of daily windows each: the scrape, the DAG file, the store."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from urllib.request import urlopen

from benchmarks.performance.timing import BIASMON, Figure, cost_of
from benchmarks.performance.workload import Workload, write_config
from monitor.core.installation import shipped
from monitor.store import schema
from tests.servers.database import Database
from tests.servers.postgres import Postgres
from tests.servers.process import free_port, running, wait_for

MONITORS, DAYS, _ROWS_A_DAY = 200, 365, 2_000
_ID_STEP = 1_000_000

# As Airflow's DAG processor does it: with Airflow imported already, and nothing of biasmon.
_PARSE = """
import runpy, sys, time
import airflow.sdk
started = time.perf_counter()
found = runpy.run_path(sys.argv[1])
print(time.perf_counter() - started, sum(name.startswith("biasmon_") for name in found))
"""


def fleet(server: Postgres, folder: Path) -> Iterator[Figure]:
    workload = year_of_decisions(server)
    store, monitors = (
        server.create_database(),
        [workload.monitor(f"m{n}") for n in range(MONITORS)],
    )
    config = write_config(folder / "fleet.yml", store, monitors)
    cost_of(BIASMON, "migrate", "-c", config)
    empty = _megabytes(store)
    cost_of(BIASMON, "scan", "-c", config, "-m", "m0", "--now", workload.after(DAYS))
    yield Figure("Store for a monitor-year, with indexes", _megabytes(store) - empty, "MB")
    copy_first_monitor(store)
    first, *later = _scrapes(config, folder)
    yield Figure(f"First scrape of {MONITORS} monitors", first, "s", at_most=1)
    yield Figure("Later scrapes", median(later), "s", at_most=1)
    yield Figure("Parsing the DAG file", median(_parse(config, folder) for _ in range(5)), "s", 2)


def year_of_decisions(server: Postgres) -> Workload:
    return Workload(server.create_database(), DAYS * _ROWS_A_DAY, DAYS).load()


def _megabytes(store: Database) -> float:
    return float(store.execute("SELECT pg_database_size(current_database())")[0][0] / 2**20)


def copy_first_monitor(store: Database) -> None:
    """Every row of its history, under each other name. Scanning them all would take an hour."""
    for table in schema.metadata.sorted_tables:
        if table is schema.definition:
            continue
        columns = [
            "'m' || copy" if column.name in ("monitor", "name")
            else f"{column.name} + copy * {_ID_STEP}" if column.name == "id" or column.foreign_keys
            else f'"{column.name}"'
            for column in table.c
        ]  # fmt: skip
        names = ", ".join(f'"{column.name}"' for column in table.c)
        store.execute(
            "SET session_replication_role = replica; "  # no need to check each key again
            f"INSERT INTO {table.name} ({names}) SELECT {', '.join(columns)} "
            # Each monitor's rows stay together on disk, as its scans would have written them.
            f"FROM generate_series(1, {MONITORS - 1}) AS copy, "
            f"LATERAL (SELECT * FROM {table.name} WHERE copy > 0 OFFSET 0) AS own"
        )
    store.execute("VACUUM ANALYZE")


def _scrapes(config: Path, folder: Path) -> list[float]:
    port, seconds = free_port(), []
    with running([BIASMON, "serve", "-c", config, "--port", str(port)], folder / "serve.log"):
        wait_for(lambda: urlopen(f"http://127.0.0.1:{port}/healthz").read(), "the exporter")
        for _ in range(8):
            started = time.perf_counter()
            page = urlopen(f"http://127.0.0.1:{port}/metrics").read()
            seconds.append(time.perf_counter() - started)
    # 14 groups against their references, by the 23 metrics that these columns allow.
    if page.count(b"\nbiasmon_metric_value{") != MONITORS * 14 * 23:
        raise RuntimeError("The page lacks some series.")
    return seconds


def _parse(config: Path, folder: Path) -> float:
    env = os.environ | {"BIASMON_CONFIG": str(config), "AIRFLOW_HOME": str(folder / "airflow")}
    argv = [sys.executable, "-c", _PARSE, str(shipped("dags") / "biasmon_dags.py")]
    seconds, dags = subprocess.check_output(argv, env=env, text=True).splitlines()[-1].split()
    if int(dags) != MONITORS:
        raise RuntimeError(f"The file gave {dags} DAGs.")
    return float(seconds)
