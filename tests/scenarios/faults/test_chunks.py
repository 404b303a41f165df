"""A long scan keeps each chunk, and ends as if it had been one transaction."""

from contextlib import suppress

import numpy as np
import pandas as pd
import pytest

from monitor.config import load_config
from monitor.scan import due, scan_monitor
from monitor.store.connection import Store
from tests.cases import slow
from tests.project import Project, day, days
from tests.servers.process import wait_for

KEYS = {"metrics": ["DI", "DPPL"], "segments": ["s"]}


class KilledError(Exception):
    pass


def story(seed, length):
    """Three incidents, of which the last goes on. Group d starts as the largest, and isn't."""
    random, n = np.random.default_rng(seed), 300 * length
    on = np.arange(n) * length // n
    group = np.where(random.random(n) < np.where(on < length // 4, 0.7, 0.3), "d", "a")
    bad = np.isin(on * 10 // length, (2, 5, 9)) & (group == "d")
    log = pd.DataFrame({"id": range(n), "g": group, "s": random.integers(0, 2, n)})
    log["at"] = day(0) + pd.to_timedelta(on, unit="D")
    log["who"] = log["g"] + (log["id"] % 900).astype(str)
    log["repaid"] = pd.Series(random.integers(0, 2, n), dtype="Int64").where(on < length - 3)
    return log.assign(decision=(random.random(n) < np.where(bad, 0.15, 0.6)) * 1)


def ending(project):
    (status,) = project.json("status")
    alerts = [alert | {"id": None} for alert in project.alerts()]
    return project.results("--all-revisions"), alerts, status["checks"], status["windows"]


def scan_until(project, now, window):
    def progress(stage, done, total):
        if stage == "Measuring" and done >= window:
            raise KilledError

    config = load_config(project.config)
    with suppress(KilledError):
        scan_monitor(config.monitors[0], Store(config).prepare(), now=now, progress=progress)


@pytest.mark.parametrize(
    ("first", "keys"),
    [
        (0, {"facets": ["g"], "alerts": {"drift": {"baseline": {"windows": 7}}}}),
        slow(6, {}),  # catching up, where an incident that is over gets a ticket
        slow(0, {"outcome": {"column": "repaid", "favorable": [1]}, "noise": None}),
        slow(0, {"window": {"rows": 300}}),
        slow(0, {"person": "who"}),
    ],
)
def test_chunks_and_kills_change_no_result(files, tmp_path_factory, monkeypatch, first, keys):
    whole = Project(tmp_path_factory.mktemp("whole"))
    for project in (whole, files):
        project.load(story(1, 30))
        project.configure(**KEYS, **keys)
        project.scan(first)
    whole.scan(30)
    monkeypatch.setattr(due, "_SMALLEST_CHUNK", 4)
    before = files.alerts()
    for window in (6, 10):
        scan_until(files, day(30), window)
        assert (files.json("status")[0]["health"], files.alerts()) == ("catching up", before)
    assert files.scan(30)["new_windows"] == 30 - first - 4 - 8
    assert ending(files) == ending(whole)
    assert {alert["state"] for alert in whole.alerts()} == {"firing", "resolved"}


def test_a_first_chunk_that_lacks_a_configured_value_is_no_error(files, monkeypatch):
    monkeypatch.setattr(due, "_SMALLEST_CHUNK", 2)
    files.load(pd.concat([days(range(2), {"d": (1, 2), "e": (1, 2)}), days([4], {"a": (1, 2)})]))
    files.configure(facets={"g": {"reference": "A?"}}, metrics=["DI"])
    assert 'holds "a", "d" and "e"' in files.run("scan", "--now", day(5)).err
    assert files.json("status")[0]["windows"] == 0
    files.configure(metrics=["DI"])
    assert files.scan(5)["new_windows"] == 5


@pytest.mark.slow
def test_killed_at_window_161_of_200_it_loses_one_chunk(production, tmp_path_factory):
    production.load(story(2, 200))
    whole = Project(tmp_path_factory.mktemp("whole"), production.database)
    for project in (whole, production):
        project.configure(**KEYS)
    whole.scan(200)
    production.database.execute(
        "CREATE FUNCTION nap() RETURNS trigger LANGUAGE plpgsql AS "
        "$$ BEGIN PERFORM pg_advisory_xact_lock(161); RETURN NEW; END $$; "
        "CREATE TRIGGER nap BEFORE INSERT ON biasmon_window FOR EACH ROW "
        "WHEN (NEW.position = 160) EXECUTE FUNCTION nap()"
    )
    holder = production.database.connect()
    holder.cursor().execute("SELECT pg_advisory_lock(161)")
    with production.spawn("scan", "--now", day(200)) as process:
        waiting = "SELECT 1 FROM pg_locks WHERE NOT granted AND objid = 161"
        wait_for(lambda: production.database.execute(waiting), "window 161")
        process.kill()
    holder.close()
    assert production.scan(200)["new_windows"] == 50
    assert ending(production) == ending(whole)


@pytest.mark.slow
def test_scanners_that_take_over_from_each_other_count_each_window_once(
    production, tmp_path_factory
):
    production.load(story(3, 400))
    whole = Project(tmp_path_factory.mktemp("whole"), production.database)
    for project in (whole, production):
        project.configure(**KEYS)
    whole.scan(400)
    scanners = [production.spawn("scan", "--now", day(400)) for _ in range(6)]
    outputs = [scanner.communicate() for scanner in scanners]
    assert [scanner.returncode for scanner in scanners] == [0] * 6, outputs
    assert ending(production) == ending(whole)
