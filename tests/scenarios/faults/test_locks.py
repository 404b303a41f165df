"""A locked table, in the source or in the store, stops as little as it can, and shows."""

from contextlib import closing
from dataclasses import replace
from urllib.error import HTTPError

import pytest

from tests.cases import slow
from tests.project import Project, day, decisions
from tests.scan.blocking import blocked_scans, log_locked
from tests.scan.running import daemon
from tests.servers.process import wait_for

HALF = {"a": (4, 5), "d": (2, 5)}
NAMES = "SELECT *, note || g AS who FROM log"
SELDOM = {"window": {"rows": 10}, "schedule": "52w"}


@pytest.mark.parametrize("store", ["postgres", slow("sqlite")])
def test_the_others_go_on_while_more_monitors_than_workers_wait(tmp_path, database, store):
    project = Project(tmp_path, database, database.url if store == "postgres" else None)
    for table in ("log", "other"):
        project.load(decisions(HALF), table)
    stuck = [project.monitor(name=f"m{n}", source={"lock_timeout": "0s"}, **SELDOM) for n in "123"]
    project.write(*stuck, project.monitor(source={"table": "other"}, **SELDOM))
    project.ok("migrate")
    with closing(database.connect()) as holder:
        holder.cursor().execute("LOCK TABLE log")
        with daemon(project, "--workers", 1) as running:
            running.wait("scan", monitor="loans")
            assert (running.di(), len(blocked_scans(database))) == ([0.5], 3)
            holder.rollback()
            running.wait("scan", times=4)


def test_a_scan_times_out_on_a_lock_and_the_store_says_so_until_one_succeeds(production):
    production.load(decisions(HALF))
    production.configure(**SELDOM)
    production.scan(1)
    production.configure(source={"lock_timeout": "1s"}, **SELDOM)
    with log_locked(production.database):
        assert production.run("scan").status == 1
    (status,) = production.json("status")
    assert (status["health"], status["failures"]) == ("failing", 1)
    assert "source.table: A table of the source" in status["last_error"]
    assert "is locked" in production.ok("status")
    assert production.gauge("last_error_info", error=status["last_error"]) == [1]
    assert production.gauge("scan_failures") == [1]
    assert production.database.execute("SELECT last_error FROM biasmon_status") == [
        (status["last_error"],)
    ]
    assert production.scan(day(2))["revised_windows"] == 0  # the timeout is no change of history
    (status,) = production.json("status")
    assert (status["last_error"], status["last_error_at"]) == (None, None)
    assert production.gauge("scan_failures") == [0]


def test_a_stored_error_quotes_no_row(production):
    production.load(decisions(HALF, note="Jane 123-45-6789"))
    production.configure(source={"query": "SELECT * FROM log WHERE note::int > 0"})
    assert production.run("scan").status == 2
    assert "invalid text representation" in production.json("status")[0]["last_error"]
    production.configure(facets={"g": {"column": "who", "reference": "a"}}, source={"query": NAMES})
    assert '"jane 123-45-6789d"' in production.run("scan", "--now", day(1)).err
    assert 'is "a", but' in production.json("status")[0]["last_error"]
    assert "6789" not in repr(production.dump())


@pytest.mark.parametrize("table", ["biasmon_measurement", slow("biasmon_monitor")])
def test_a_locked_store_gives_the_last_good_values_marked_stale(production, table):
    production.load(decisions(HALF))
    production.configure(**SELDOM)
    production.scan(1)
    with daemon(production, command="serve") as running:
        assert (running.get("/readyz"), running.gauge("biasmon_store_stale")) == ("ok\n", [])
        with closing(production.database.connect()) as holder:
            holder.cursor().execute(f"LOCK TABLE {table}")
            hurried = replace(running, timeout=1)
            assert (hurried.di(), hurried.gauge("biasmon_store_stale")) == ([0.5], [1])
            with pytest.raises(HTTPError, match="503"):
                hurried.get("/readyz")
            assert running.get("/healthz") == "ok\n"
            assert len(blocked_scans(production.database)) <= 1  # scrapes don't pile up
        wait_for(lambda: running.get("/readyz"), "the store")
        assert running.gauge("biasmon_store_stale") == []
