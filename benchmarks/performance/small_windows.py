"""A backfill of many small windows, whose cost is in Python, and the coverage of its intervals."""

import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import mean
from typing import Any

from benchmarks.performance.timing import BIASMON, Cost, Figure, cost_of, environment, typical
from benchmarks.performance.workload import Workload, write_config
from tests.servers.postgres import Postgres

_WINDOWS, _ROWS, _STRATA = 1_000, 2_000, 5
_RACES = 0, 0.58, 0.76, 0.90, 0.95, 0.98
_SIMULATED = 3_000  # runs for each size of group
_VALUES = "SELECT value FROM biasmon_measurement ORDER BY judgement_id, ordinal"


def small_windows(
    server: Postgres, folder: Path, before: Path | None, repeats: int
) -> Iterator[Figure]:
    workload = Workload(server.create_database(), _WINDOWS * _ROWS, _WINDOWS, _STRATA, _RACES)
    keys = {"facets": {"race": {"reference": "white"}}, "intersections": []}
    monitor = workload.load().monitor() | keys

    def scan(checkout: Path | None) -> tuple[Cost, list[Any]]:
        store = server.create_database()
        config = write_config(folder / "windows.yml", store, [monitor])
        cost_of(BIASMON, "migrate", "-c", config, checkout=checkout)
        now = workload.after(_WINDOWS)
        cost = cost_of(BIASMON, "scan", "-c", config, "--now", now, checkout=checkout)
        values = store.execute(_VALUES)
        server.drop_database(store)
        return cost, values

    rounds = [[scan(own) for own in dict.fromkeys([None, before])] for _ in range(repeats)]
    cost, *older = (typical([cost for cost, _ in own]) for own in zip(*rounds, strict=True))
    yield Figure(f"{_WINDOWS:,} windows of {_ROWS:,} rows, CPU", cost.cpu_seconds, "s")
    yield Figure("  peak memory", cost.megabytes, "MB", at_most=400)
    for then in older:
        yield Figure("  the older checkout's CPU", then.cpu_seconds, "s")
        yield Figure("  that over this one's", then.cpu_seconds / cost.cpu_seconds, "x")
        pairs = zip(*(values for _, values in rounds[0]), strict=False)
        yield Figure("  values that differ", sum(new != old for new, old in pairs))
    server.drop_database(workload.source)


def coverage(before: Path | None) -> Iterator[Figure]:
    """Both checkouts see the same simulated tables."""
    argv = [sys.executable, str(Path(__file__).with_name("intervals.py")), str(_SIMULATED)]
    for checkout in dict.fromkeys([None, before]):
        found = json.loads(subprocess.check_output(argv, env=environment(checkout)))
        whose = " in the older checkout" if checkout else ""
        for code in dict.fromkeys(name.split()[0] for name in found):
            shares = [100 * own["covered"] for n, own in found.items() if n.split()[0] == code]
            yield Figure(f"Coverage of {code}{whose}", mean(shares), "%", at_least=94)
            yield Figure("  at the worst size of group", min(shares), "%")
