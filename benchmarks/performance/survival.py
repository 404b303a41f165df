"""The daemon among broken neighbours, over many cycles, and scans under kills."""

import json
import os
import random
import signal
import socket
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, redirect_stdout
from datetime import datetime
from pathlib import Path
from statistics import median
from typing import Any

import psutil
import yaml

from benchmarks.performance.timing import BIASMON, Figure, cost_of
from benchmarks.performance.workload import Workload, write_config
from monitor.cli import main
from monitor.config import load_config
from monitor.outputs.notify.routes import routes_of
from monitor.store.connection import Store
from monitor.store.history import Selection
from tests.servers.postgres import Postgres
from tests.servers.receivers import Webhook, webhook

_HEALTHY, _EACH_BROKEN = 180, 10
_CYCLES, _KILLS = 1_000, 1_000
_SMALL: dict[str, Any] = {"metrics": ["DI", "DPPL"], "intersections": [], "strata": None}


def neighbours(server: Postgres, folder: Path, repeats: int) -> Iterator[Figure]:
    """The broken monitors come first in the file. An unreachable host never answers."""
    workload = Workload(server.create_database(), 2_000, 2).load()
    workload.source.execute("CREATE TABLE locked AS SELECT * FROM predictions")
    window = {"every": "1d", "end": workload.after(1)}

    def monitor(name: str, **source: str) -> dict[str, Any]:
        own = workload.monitor(name) | _SMALL
        own |= {"window": window, "schedule": "52w"}
        return own | {"source": own["source"] | source}

    with (
        closing(workload.source.connect()) as holder,
        socket.create_server(("127.0.0.1", 0)) as mute,
    ):
        holder.cursor().execute("LOCK TABLE locked")
        silent = f"postgresql://127.0.0.1:{mute.getsockname()[1]}/gone"
        broken = [monitor(f"locked{n}", table="locked") for n in range(_EACH_BROKEN)]
        broken += [monitor(f"gone{n}", url=silent) for n in range(_EACH_BROKEN)]
        healthy = [monitor(f"m{n}") for n in range(_HEALTHY)]
        rounds = [
            [_first_round(server, folder, own) for own in (healthy, broken + healthy)]
            for _ in range(repeats)
        ]
    alone, among = map(median, zip(*rounds, strict=True))
    yield Figure(f"First scans of {_HEALTHY} monitors", alone, "s")
    yield Figure("  beside 10 locked and 10 unreachable, over that", among / alone, "x", 1.5)


def _first_round(server: Postgres, folder: Path, monitors: list[dict[str, Any]]) -> float:
    config = write_config(folder / "neighbours.yml", server.create_database(), monitors)
    cost_of(BIASMON, "migrate", "-c", config)
    with daemon(config) as (_, events):
        times = [
            next(own for own in events if own["event"] == name)
            for name in ("serving", *["scan"] * _HEALTHY)
        ]
    first, last = (datetime.fromisoformat(own["time"]) for own in (times[0], times[-1]))
    return (last - first).total_seconds()


def memory(server: Postgres, folder: Path) -> Iterator[Figure]:
    """Each cycle brings one monitor a new window, and another a failure."""
    workload = Workload(server.create_database(), 100, 1).load()
    keys = _SMALL | {"window": {"rows": 100, "settle": "0s", "revise_for": "0s"}, "schedule": "1s"}
    failing = workload.monitor("failing") | keys | {"facets": ["absent"]}
    config = write_config(
        folder / "memory.yml", server.create_database(), [workload.monitor() | keys, failing]
    )
    cost_of(BIASMON, "migrate", "-c", config)
    sizes = []
    with daemon(config) as (process, events):
        for cycle in range(1, _CYCLES + 1):
            next(own for own in events if own["event"] == "scan")
            sizes.append(process.memory_info().rss / 2**20)
            workload.source.execute(
                f"INSERT INTO predictions SELECT id + {cycle} * 100, now(), applicant_id, score, "
                "decision, product FROM predictions WHERE id <= 100"
            )
            process.send_signal(signal.SIGHUP)  # which reloads, and starts the next cycle now
    early, late = median(sizes[100:200]), median(sizes[-100:])
    yield Figure("Memory of the daemon, in cycles 100 to 200", early, "MB")
    yield Figure(f"  in the last 100 of {_CYCLES:,}, over that", late / early, "x", 1.05)


@contextmanager
def daemon(config: Path) -> Iterator[tuple[psutil.Process, Iterator[dict[str, Any]]]]:
    argv = [BIASMON, "run", "-c", str(config), "--port", "0"]
    env = os.environ | {"BIASMON_LOG_FORMAT": "json"}
    with subprocess.Popen(argv, stderr=subprocess.PIPE, env=env) as process:
        try:
            yield psutil.Process(process.pid), map(json.loads, process.stderr or ())
        finally:
            process.kill()


def kills(server: Postgres, folder: Path) -> Iterator[Figure]:
    """Stories of four scans, of which each is killed at random times until it gets through.

    A backfill of two chunks ends in an alert, which resolves; an incident is found late; and the
    alert fires again. The stores are Postgres and SQLite in turn.
    """
    workload = Workload(server.create_database(), 90 * 600, 90).load()
    workload.source.execute(
        "UPDATE predictions SET decision = 'denied' FROM applicants a WHERE a.id = applicant_id "
        "AND sex = 'female' AND score < 0.8 AND (predictions.id - 1) / 600 IN (20, 58, 59, 72, 89)"
    )
    monitor = workload.monitor() | _SMALL | {"facets": {"sex": {"reference": "male"}}}
    monitor |= {"outcome": None, "alerts": {"noise": "sampling"}}
    monitor["window"] |= {"revise_for": "1d"}
    times = [workload.after(days) for days in (60, 70, 85, 90)]
    draw, totals = random.Random(15), Counter[str]()

    def story(number: int, hook: Webhook, lifetimes: list[float] | None) -> tuple[Any, list[float]]:
        config, took = folder / f"kills{number}.yml", []
        with ExitStack() as stack:
            store = f"sqlite:///kills{number}.sqlite"
            if number % 2:
                stack.callback(server.drop_database, database := server.create_database())
                store = database.url
            document = {"store": store, "notify": {"unassigned": hook.url}, "monitors": [monitor]}
            config.write_text(yaml.safe_dump(document))
            Store(loaded := load_config(config)).migrate()
            routes_of(loaded, "unassigned")[0].service()
            for step, now in enumerate(times):
                while lifetimes and _scan(config, now, draw.uniform(0, 1.3 * lifetimes[step])):
                    totals["kills"] += 1
                started = time.monotonic()
                _scan(config, now, None)
                took.append(time.monotonic() - started)
            with Store(loaded).reading() as view:
                alerts = [own | {"id": None} for own in view.alerts(["loans"])]
                return (list(view.results("loans", Selection(all_revisions=True))), alerts), took

    with webhook() as hook:
        for number in (0, 1):  # the second has everything imported
            hook.taken.clear()
            expected, lifetimes = story(number, hook, None)
        messages = hook.taken.copy()
        if len(messages) != len(times):
            raise RuntimeError(f"The story sent {hook.titles}.")
        while totals["kills"] < _KILLS:
            hook.taken.clear()
            totals["stories"] += 1
            totals["differ"] += story(totals["stories"] + 1, hook, lifetimes)[0] != expected
            totals["lost"] += sum(own not in hook.taken for own in messages)
            totals["repeated"] += len(hook.taken) - len(messages)
    yield Figure(f"Kills, in {totals['stories']} stories of four messages", totals["kills"])
    yield Figure("  stories whose results or alerts differ", totals["differ"], at_most=0)
    yield Figure("  messages lost", totals["lost"], at_most=0)
    yield Figure("  messages repeated", totals["repeated"])


def _scan(config: Path, now: str, kill_after: float | None) -> bool:
    """Whether it was killed. It is forked, so that the kill falls in a scan and not in imports."""
    import monitor.analysis.explain.causes
    import monitor.sources.sql.dialects.postgres  # noqa: F401

    if not (child := os.fork()):
        status = 1
        try:
            sys.argv = ["biasmon", "scan", "-c", str(config), "--now", now]
            os.environ["BIASMON_LOG_FORMAT"] = "text"
            with Path(os.devnull).open("w") as sys.stderr, redirect_stdout(sys.stderr):
                signal.setitimer(signal.ITIMER_REAL, kill_after or 0)  # no handler, so no cleanup
                main()
        except SystemExit as ending:
            status = int(ending.code or 0)
        finally:
            os._exit(status)
    if (status := os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])) > 0:
        raise RuntimeError(f"A scan of {config} at {now} failed.")
    return status < 0
