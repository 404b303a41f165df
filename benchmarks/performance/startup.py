"""What a command costs when it has next to nothing to do."""

import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.performance.timing import BIASMON, Figure, cost_of, typical
from benchmarks.performance.workload import Workload, write_config
from tests.servers.postgres import Postgres

_DAYS, _RUNS = 30, 15
_EMPTY = "import typer; typer.run(lambda: None)"


def startup(server: Postgres, folder: Path, before: Path | None) -> Iterator[Figure]:
    workload = Workload(server.create_database(), _DAYS * 2_000, _DAYS).load()
    config = write_config(folder / "startup.yml", server.create_database(), [workload.monitor()])
    scan = BIASMON, "scan", "-c", config, "--now", workload.after(_DAYS)
    cost_of(BIASMON, "migrate", "-c", config, checkout=before)
    cost_of(*scan, checkout=before)
    commands = [((sys.executable, "-c", _EMPTY, "--help"), None), ((BIASMON, "--help"), None)]
    runs = [*commands, (scan, None), *([(scan, before)] if before else [])]
    rounds = [[cost_of(*argv, checkout=own) for argv, own in runs] for _ in range(_RUNS)]
    empty, helping, idle, *older = (
        typical(list(own)).cpu_seconds for own in zip(*rounds, strict=True)
    )
    yield Figure("--help of an empty typer program, CPU", empty, "s")
    yield Figure("biasmon --help, CPU", helping, "s")
    yield Figure("  over the empty program's", helping / empty, "x", at_most=2)
    yield Figure("A scan with nothing due, CPU", idle, "s")
    for seconds in older:
        yield Figure("  the older checkout's", seconds, "s")
        yield Figure("  this one's over that", idle / seconds, "x")
