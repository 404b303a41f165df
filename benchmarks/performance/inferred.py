"""A backfill with race inferred by BISG, beside the same one with race recorded."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.performance.backfill import DAYS, first_scan
from benchmarks.performance.timing import Figure
from benchmarks.performance.workload import Workload
from tests.servers.postgres import Postgres
from tests.sources.inferred.census.people import synthetic_people

_ROWS = 2_000_000


def inferred(server: Postgres, folder: Path) -> Iterator[Figure]:
    costs = []
    for rows in (_ROWS // 10, _ROWS):
        workload = Workload(server.create_database(), rows, DAYS).load()
        people = synthetic_people(rows // 10, seed=0)
        workload.source.load("people", people.assign(id=people.index + 1))
        workload.source.execute("ALTER TABLE people ADD PRIMARY KEY (id); ANALYZE people")
        query = "SELECT id, sex, surname, zip FROM applicants JOIN people USING (id)"
        monitor = workload.monitor()
        monitor["attributes"] = {"query": query, "join": {"applicant_id": "id"}}
        monitor["facets"]["race"]["bisg"] = {"surname": "surname", "zip": "zip"}
        costs.append(first_scan(server, workload, folder, monitor))
    (tenth, scan), recorded = costs, first_scan(server, workload, folder)
    yield Figure(f"A backfill of {_ROWS:,} rows with BISG", scan.seconds, "s")
    yield Figure("  over that with race recorded", scan.seconds / recorded.seconds, "x", 2)
    yield Figure("  peak memory", scan.megabytes, "MB")
    yield Figure("  over that for a tenth of the rows", scan.megabytes / tenth.megabytes, "x", 1.15)
