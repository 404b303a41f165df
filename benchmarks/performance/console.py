"""The console on two hundred monitors with a year of windows: its pages, and scans beside them."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from statistics import median
from urllib.request import urlopen

from benchmarks.performance.fleet import DAYS, MONITORS, copy_first_monitor, year_of_decisions
from benchmarks.performance.survival import daemon
from benchmarks.performance.timing import BIASMON, Figure, cost_of
from benchmarks.performance.workload import write_config
from tests.servers.postgres import Postgres

_READERS = 20
_PAGES = {
    "The fleet": "/",
    "A monitor": "/monitors/m{}",
    "A monitor's whole year": "/monitors/m{}?from=2000-01-01",
    "An alert": "/alerts/{}000001",
    "API: monitors": "/api/v1/monitors",
    "API: results": "/api/v1/monitors/m{}/results",
    "API: alerts": "/api/v1/alerts",
}


def console(server: Postgres, folder: Path, repeats: int) -> Iterator[Figure]:
    workload, store = year_of_decisions(server), server.create_database()
    workload.source.execute(
        "UPDATE predictions SET decision = 'denied' FROM applicants a WHERE a.id = applicant_id "
        f"AND race = 'black' AND score < 0.6 AND decided_at > '{workload.after(DAYS - 20)}'"
    )

    def monitor(name: str, days: int) -> dict[str, object]:
        window = {"every": "1d", "end": workload.after(days - 1)}
        return workload.monitor(name) | {"window": window, "schedule": "52w"}

    monitors = [monitor(f"m{n}", DAYS) for n in range(MONITORS)]
    config = write_config(folder / "console.yml", store, monitors)
    cost_of(BIASMON, "migrate", "-c", config)
    cost_of(BIASMON, "scan", "-c", config, "-m", "m0")
    copy_first_monitor(store)
    with daemon(config) as (_, events):
        scans = (own for own in events if own["event"] in ("scan", "serving"))
        port = max(next(scans).get("port", 0) for _ in range(MONITORS + 1))
        url, numbers = f"http://127.0.0.1:{port}", count(1)

        def seconds(path: str) -> float:
            """Each time for another monitor."""
            started = time.perf_counter()
            urlopen(url + path.format(next(numbers) % (MONITORS - 1) + 1)).read()
            return time.perf_counter() - started

        rounds = [[*map(seconds, ("/metrics", *_PAGES.values()))] for _ in range(15)]
        scrape, *pages = map(median, zip(*rounds, strict=True))
        yield Figure(f"A scrape of {MONITORS} monitors", scrape, "s")
        for name, own in zip(_PAGES, pages, strict=True):
            yield Figure(f"  {name}, over that", own / scrape, "x", at_most=3)

        @contextmanager
        def reading(readers: int) -> Iterator[None]:
            """Each asks for the next page as soon as it has one."""
            stop = threading.Event()

            def read() -> None:
                while not stop.is_set():
                    seconds([*_PAGES.values()][next(numbers) % len(_PAGES)])

            threads = [threading.Thread(target=read) for _ in range(readers)]
            for thread in threads:
                thread.start()
            yield
            stop.set()
            for thread in threads:
                thread.join()

        def backfill(readers: int) -> float:
            name = f"new{next(numbers)}"
            with reading(readers):
                write_config(config, store, [*monitors, monitor(name, 120)])
                return float(next(own for own in scans if own["monitor"] == name)["seconds"])

        pairs = [(backfill(0), backfill(_READERS)) for _ in range(repeats)]
    alone, beside = map(median, zip(*pairs, strict=True))
    yield Figure("A backfill of 120 windows under `run`", alone, "s")
    yield Figure(f"  beside {_READERS} readers, over that", beside / alone, "x", at_most=1.25)
