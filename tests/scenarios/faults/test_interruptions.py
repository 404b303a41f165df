"""Nothing is lost, nothing is counted twice, and the next scan recovers unaided."""

import json
import random
import time
from contextlib import closing

import pytest

from tests.cases import slow
from tests.project import Project, day
from tests.servers.pgbouncer import pgbouncer
from tests.servers.postgres import Postgres
from tests.servers.process import wait_for


def backends(database, condition):
    return database.execute(
        "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() "
        f"AND application_name = 'biasmon' AND {condition}"
    )


@pytest.mark.parametrize("kills", [4, pytest.param(50, marks=pytest.mark.slow)])
def test_sigkill_at_random_points_leaves_all_of_a_scan_or_none(
    production, workload, tmp_path_factory, kills
):
    workload.load(production)
    expected = workload.undisturbed(production, tmp_path_factory.mktemp("alone"))
    draw, landed, lifetime = random.Random(kills), 0, None
    while landed < kills:
        # A store of its own each time, alternating the two kinds.
        victim = Project(tmp_path_factory.mktemp("victim"), production.database)
        if landed % 2:
            victim.store = production.store
            production.database.execute(
                "DO $$ DECLARE t text; BEGIN FOR t IN SELECT tablename FROM pg_tables WHERE "
                "tablename LIKE 'biasmon%' LOOP EXECUTE format('DROP TABLE %I CASCADE', t); "
                "END LOOP; END $$"
            )
        workload.configure(victim)
        with victim.spawn("scan", "--now", workload.now) as process:
            wait_for(
                lambda: backends(production.database, "true") or process.poll() is not None,
                "a scan",
            )
            started = time.monotonic()
            if lifetime is None:  # the first run only shows how long there is to aim at
                process.communicate()
                lifetime = time.monotonic() - started
                continue
            time.sleep(draw.uniform(0, lifetime * 0.9))
            process.kill()
        landed += process.returncode < 0
        assert workload.ending(victim) in (([], []), expected)
        victim.scan(workload.now)
        assert workload.ending(victim) == expected
        wait_for(lambda: not backends(production.database, "true"), "connections to close")


def four_at_once(project, now):
    scanners = [project.spawn("scan", "--now", now, "--format", "json") for _ in range(4)]
    outputs = [scanner.communicate() for scanner in scanners]
    assert [scanner.returncode for scanner in scanners] == [0] * 4, outputs
    return sorted(json.loads(out)[0]["new_windows"] for out, _ in outputs)


@pytest.mark.parametrize("store", [slow("postgres"), "sqlite", slow("pgbouncer")])
def test_four_scanners_at_once_do_the_work_once(production, workload, tmp_path_factory, store):
    workload.load(production)
    expected = workload.undisturbed(production, tmp_path_factory.mktemp("alone"))
    with pgbouncer(production.database) as pooled:
        production.store = {"postgres": production.store, "sqlite": None, "pgbouncer": pooled}[
            store
        ]
        workload.configure(production, source={"url": pooled} if store == "pgbouncer" else None)
        assert four_at_once(production, workload.now) == [0, 0, 0, 30]
        assert workload.ending(production) == expected


def test_nothing_of_a_scan_stays_on_a_pooled_connection(production, workload):
    workload.load(production)
    with pgbouncer(production.database, pool_size=2) as pooled:
        production.store = pooled
        workload.configure(production, source={"url": pooled})
        production.scan(workload.now)
        assert (
            production.database.execute("SELECT * FROM pg_locks WHERE locktype = 'advisory'") == []
        )
        through_pool = type(production.database)(production.database.name, pooled)
        assert (
            through_pool.execute(
                "SELECT name FROM pg_settings WHERE source = 'session' "
                "AND name NOT IN ('client_encoding', 'application_name')"
            )
            == []
        )


@pytest.mark.slow
@pytest.mark.parametrize("busy_with", [slow("people"), "biasmon_event"])
def test_a_postgres_restart_in_mid_read_or_mid_write_fails_cleanly(
    tmp_path_factory, workload, busy_with
):
    with Postgres() as server:
        database = server.create_database()
        project = Project(tmp_path_factory.mktemp("project"), database, database.url)
        workload.load(project)
        workload.configure(project)
        database.execute("CHECKPOINT")
        with closing(database.connect()) as blocker:
            blocker.cursor().execute(f"LOCK TABLE {busy_with}")
            process = project.spawn("scan", "--now", workload.now)
            wait_for(lambda: backends(database, "wait_event_type = 'Lock'"), "the scan to block")
            server.restart()
        _, err = process.communicate()
        assert (process.returncode, "the connection was lost" in err) == (1, True)
        assert "Traceback" not in err
        assert workload.ending(project) == ([], [])
        project.scan(workload.now)
        assert workload.ending(project) == workload.undisturbed(
            project, tmp_path_factory.mktemp("alone")
        )


def test_rows_written_during_a_scan_are_not_in_its_snapshot(production, workload):
    workload.load(production)
    workload.configure(production)
    with closing(production.database.connect()) as blocker:
        blocker.cursor().execute("LOCK TABLE people")
        process = production.spawn("scan", "--now", workload.now)
        wait_for(
            lambda: backends(production.database, "wait_event_type = 'Lock'"), "the scan to block"
        )
        production.database.execute("INSERT INTO log VALUES (-1, 0, %s, true)", [day(29)])
    process.communicate()
    assert {r["rows"] for r in production.results()} == {1000}
    production.scan(day(31))
    assert production.results(metric="DI", group="d")[-2]["rows"] == 1001
