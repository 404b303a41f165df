"""What each of the three fingerprints does when it changes."""

import pytest

from tests.project import day, days
from tests.servers.process import free_port

ROWS = {"a": (1200, 2000), "d": (1020, 2000)}  # DI 0.85
STRICT = {"limits": {"DI": {"min": 0.99}}}


@pytest.fixture
def scanned(production):
    production.load(days(range(4), ROWS, repaid=[1, 0, 0, 1] * 1000))
    production.configure()
    production.scan(4)
    return production


def offline():
    return {"url": f"postgresql://127.0.0.1:{free_port()}/gone"}


def test_a_changed_limit_replays_with_the_source_offline(scanned):
    before = scanned.results()
    scanned.configure(alerts=STRICT, source=offline())
    scanned.scan(4)
    assert [(a["state"], a["cause"], a["limit"]) for a in scanned.alerts()] == [
        ("firing", "config", 0.99)
    ]
    scanned.configure(source=offline())
    assert (
        scanned.run("scan", "--now", day(5)).status == 1
    )  # a window is due, but the limit applies
    assert [a["state"] for a in scanned.alerts()] == ["firing", "resolved"]
    assert scanned.results() == before


def test_the_meaning_of_a_missing_outcome_replays_too(scanned):
    scanned.database.execute("UPDATE log SET repaid = NULL WHERE repaid = 0")
    outcome = {"column": "repaid", "favorable": [1]}
    scanned.configure(outcome=outcome)
    scanned.scan(4)
    assert scanned.results(metric="FPR_GAP")[0]["value"] is None
    scanned.configure(outcome=outcome | {"missing": "unfavorable"}, source=offline())
    scanned.scan(4)
    assert scanned.results(metric="FPR_GAP")[0]["value"] == 0.09


def test_owner_schedule_and_url_change_no_history(scanned):
    before = scanned.dump()
    url = scanned.database.url.replace("postgresql:", "postgres:")
    scanned.configure(owner="fraud", schedule="@daily", source={"url": url})
    assert scanned.scan(4)["windows_read"] == 0
    assert {name for name, rows in scanned.dump().items() if rows != before[name]} == {"monitor"}
    assert scanned.gauge("monitor_info", owner="fraud") == [1]


def test_a_new_window_definition_starts_a_series_and_keeps_the_old_one(scanned):
    daily = scanned.results()
    scanned.configure(window={"every": "2d"})
    scanned.scan(4)
    assert [r["rows"] for r in scanned.results(metric="DI")] == [8000, 8000]
    assert scanned.results("--all-series")[: len(daily)] == daily
    scanned.configure()
    assert scanned.scan(4)["new_windows"] == 0
    assert scanned.results() == daily


def test_a_new_extraction_rereads_sealed_windows_and_resolves_alerts_that_no_longer_exist(scanned):
    scanned.configure(alerts=STRICT)
    scanned.scan(60)
    scanned.configure(alerts=STRICT, facets={"g": {"reference": "d"}})
    scanned.scan(60)
    first = scanned.results(metric="DI")[0]
    assert (first["revision"], first["group"], first["value"]) == (2, "a", 1200 / 1020)
    assert [(a["group"], a["state"]) for a in scanned.alerts()] == [
        ("d", "firing"),
        ("d", "resolved"),
    ]
    assert scanned.gauge("alert_firing", group="d", metric="DI") == []
    assert scanned.gauge("alert_firing", group="d") == [0]  # a reference has an AIR too


def test_a_narrower_query_is_no_purge(scanned):
    scanned.configure(source={"query": "SELECT * FROM log WHERE id % 2 = 0"})
    scanned.scan(4)
    assert [r["rows"] for r in scanned.results(metric="DI")] == [2000] * 4
    assert scanned.alerts() == []


@pytest.mark.parametrize(
    ("window", "after"),
    [({"every": "1mo"}, []), ({"every": "2d"}, ["firing"])],
    ids=["none has closed", "they fire too"],
)
def test_new_windows_end_the_old_ones_alerts_and_say_why(scanned, window, after):
    scanned.configure(alerts=STRICT)
    scanned.scan(4)
    scanned.configure(alerts=STRICT, window=window, source={"time": "typo"})
    assert scanned.run("scan").status == 2
    assert scanned.gauge("alert_firing", metric="DI") == [1]  # a typo resolves nothing
    scanned.configure(alerts=STRICT, window=window)
    scanned.scan(4)
    _, ended, *later = scanned.alerts()
    assert ended["message"] == "No longer firing since the window definition changed."
    assert [own["state"] for own in (ended, *later)] == ["resolved", *after]
    assert scanned.gauge("alert_firing", metric="DI") == [1] * len(after)
    scanned.configure(alerts=STRICT)
    scanned.scan(4)
    assert (scanned.alerts()[-1]["active"], scanned.gauge("alert_firing", metric="DI")) == (
        True,
        [1],
    )
