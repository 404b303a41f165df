"""`biasmon run` as a real process."""

import os
import signal
from urllib.error import HTTPError

import psutil
import pytest

from tests.cases import quick_on, slow
from tests.project import Project, decisions
from tests.scan.blocking import blocked_scans, log_locked
from tests.scan.running import daemon
from tests.servers.postgres import PASSWORD, Postgres
from tests.servers.process import wait_for

TEN_ROWS = {"window": {"rows": 10}}
OFTEN = TEN_ROWS | {"schedule": "1s"}
SELDOM = TEN_ROWS | {"schedule": "52w"}
HALF = {"a": (4, 5), "d": (2, 5)}  # DI = 0.5
QUARTER = {"a": (4, 5), "d": (1, 5)}  # DI = 0.25


def store_rows(database):
    tables = database.execute("SELECT tablename FROM pg_tables WHERE tablename LIKE 'biasmon%'")
    return {t: database.execute(f"SELECT t::text FROM {t} t ORDER BY 1") for (t,) in tables}


@quick_on("production")
def test_it_scans_at_the_start_and_on_schedule_and_serves_the_gauges(project):
    project.load(decisions(HALF))
    project.write(project.monitor(**OFTEN), project.monitor(name="yearly", **SELDOM))
    project.ok("migrate")
    with daemon(project) as running:
        for name in ("loans", "yearly"):
            running.wait("scan", monitor=name)
        assert (running.di(), running.di("yearly")) == ([0.5], [0.5])
        assert running.wait("serving")["host"] == "127.0.0.1"
        project.load(decisions(QUARTER, on=1))
        running.wait("scan", monitor="loans", new_windows=1, times=2)
        assert (running.di(), running.di("yearly")) == ([0.25], [0.5])
        assert running.stop()["scan_abandoned"] is False
        assert len(running.events("scan", monitor="yearly")) == 1


def test_an_edit_takes_effect_at_once_and_an_unreadable_file_keeps_the_last_good_one(production):
    production.load(decisions(HALF))
    production.configure(**OFTEN)
    with daemon(production) as running:
        running.wait("scan")
        production.config.write_text(f"store: [{production.store}\n")
        running.wait("config_unreadable")
        production.load(decisions(QUARTER, on=1))
        running.wait("scan", new_windows=1, times=2)
        assert running.gauge("biasmon_config_valid") == [0]

        production.write(
            production.monitor(name="added", facets={"g": {"reference": "d"}}, **SELDOM)
        )
        running.wait("scan", monitor="added")
        assert (running.di("added"), running.di("loans")) == ([4], [])
        assert running.events("store_changed") == []

        production.store = "other.sqlite"
        production.write(production.monitor(**SELDOM))
        assert "restarted" in running.wait("store_changed")["advice"]
        running.stop(signal.SIGINT)


def test_failing_monitors_stop_no_other_and_only_a_passing_fault_is_retried(production, postgres):
    production.load(decisions(HALF))
    wrong_password = postgres.url(production.database.name, password=f"{PASSWORD}-wrong")
    production.write(
        production.monitor(name="typo", facet="g"),
        production.monitor(name="no_column", facets=["sex"], **SELDOM),
        production.monitor(name="locked_out", source={"url": wrong_password}, **SELDOM),
        production.monitor(**OFTEN),
    )
    production.ok("migrate")
    with daemon(production) as running:
        retry = running.wait("scan_failed", monitor="locked_out", times=2)
        assert "password authentication failed" in retry["error"]
        (typo,) = running.events("scan_failed", monitor="typo")
        (no_column,) = running.events("scan_failed", monitor="no_column")
        assert "monitors[0].facet is not a known key" in typo["error"]
        assert "monitors[1].facets.sex" in no_column["error"]
        assert running.di() == [0.5]
        running.stop()


@pytest.mark.slow
def test_it_outlives_a_store_that_is_down_at_the_start_or_later_and_catches_up(tmp_path, database):
    with Postgres() as server:
        project = Project(tmp_path, database, server.url())
        project.load(decisions(HALF))
        project.configure(**OFTEN)
        server.stop()
        with daemon(project) as running:
            assert "Can't connect to the store" in running.wait("scan_failed")["error"]
            server.start()
            running.wait("scan")
            assert running.di() == [0.5]

            failures = len(running.events("scan_failed"))
            server.stop("immediate")
            project.load(decisions(QUARTER, on=1))
            running.wait("scan_failed", times=failures + 1)
            with pytest.raises(HTTPError, match="503"):
                running.di()
            server.start()
            running.wait("scan", new_windows=1, times=2)
            assert running.di() == [0.25]
            running.stop()


def test_sigterm_inside_a_query_cancels_it_and_leaves_the_store_unchanged(production):
    database = production.database
    production.load(decisions(HALF))
    production.configure(**SELDOM)
    production.scan(1)
    production.load(decisions(QUARTER, on=1))
    before = store_rows(database)
    with log_locked(database), daemon(production) as running:
        wait_for(lambda: blocked_scans(database), "the scan to reach the lock")
        assert running.stop()["scan_abandoned"] is False
        assert blocked_scans(database) == set()
        assert len(running.events("scan_interrupted")) == 1
        assert running.events("scan_failed") == []
    assert store_rows(database) == before
    assert production.scan(2)["new_windows"] == 1


@pytest.mark.slow
def test_sigterm_ends_it_even_when_the_source_hangs_and_answers_no_cancel(tmp_path, database):
    with Postgres() as server:
        source = server.database()
        project = Project(tmp_path, source, database.url)
        project.load(decisions(HALF))
        project.configure(**SELDOM)
        before = store_rows(database)
        with log_locked(source), daemon(project) as running:
            (backend,) = wait_for(lambda: blocked_scans(source), "the scan to reach the lock")
            postmaster = psutil.Process(backend).ppid()
            os.kill(postmaster, signal.SIGSTOP)
            try:
                assert running.stop()["scan_abandoned"] is True
            finally:
                os.kill(postmaster, signal.SIGCONT)
    assert store_rows(database) == before


def test_sighup_reads_the_configuration_again(files):
    files.load(decisions(HALF))
    (files.folder / "owner").write_text("risk")
    files.configure(owner="${file:owner}", **SELDOM)
    with daemon(files) as running:
        running.wait("scan")
        (files.folder / "owner").write_text("fraud")
        running.process.send_signal(signal.SIGHUP)
        running.wait("config_reloaded")
        running.wait("scan", times=2)
        assert running.gauge("biasmon_monitor_info", owner="fraud") == [1]
        running.stop()


@pytest.mark.parametrize("victim", ["scanner", slow("server")])
def test_its_two_processes_end_together(files, victim):
    files.load(decisions(HALF))
    files.configure(**SELDOM)
    with daemon(files) as running:
        assert "loans" in running.get("/")
        (server,) = psutil.Process(running.process.pid).children()
        (server if victim == "server" else running.process).kill()
        assert running.process.wait(30) == (1 if victim == "server" else -signal.SIGKILL)
        wait_for(lambda: not server.is_running() or server.status() == "zombie", "the server")


def test_a_missing_configuration_is_one_json_line_and_status_2(files):
    with daemon(files) as running:
        assert running.process.wait(60) == 2
        (failed,) = running.events("failed")
        assert "Can't read the configuration" in failed["error"]
