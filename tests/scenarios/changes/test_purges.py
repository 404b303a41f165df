"""A source that loses data must not take the history with it."""

import pytest

from tests.project import day, days

ROWS = {"a": (60, 100), "d": (50, 100)}
SIDES = {
    "attributes": {"table": "people", "join": {"id": "id"}},
    "outcome": {"table": "outcomes", "join": {"id": "id"}, "column": "repaid", "favorable": [1]},
}


@pytest.fixture
def scanned(production):
    log = days(range(3), ROWS, repaid=[1, 0] * 100)
    production.load(log[["id", "at", "decision"]])
    production.load(log[["id", "g"]], "people")
    production.load(log[["id", "repaid"]], "outcomes")
    production.configure(**SIDES)
    production.scan(3)
    return production


def first_three(project):
    return [r for r in project.results() if r["window_start"] < "2024-01-04"]


@pytest.mark.parametrize(
    "purge",
    [
        "DELETE FROM log WHERE id < 1000000",
        "DELETE FROM people WHERE id % 10 = 0",
        "UPDATE people SET g = NULL WHERE id < 1000000",
        "TRUNCATE outcomes",
    ],
)
def test_a_purge_keeps_the_last_good_revision_and_raises_a_data_alert(scanned, purge):
    before = first_three(scanned)
    scanned.database.execute(purge)
    assert scanned.scan(8)["held_windows"] >= 1
    assert first_three(scanned) == before
    assert [(a["kind"], a["metric"], a["active"]) for a in scanned.alerts()] == [
        ("data", "SOURCE_SHRANK", True)
    ]


def test_one_erasure_is_a_revision_but_slow_erosion_adds_up(scanned):
    revisions = []
    for number, gone in ((8, 3), (16, 6)):
        scanned.database.execute("DELETE FROM log WHERE id <= %s", [gone])
        scanned.scan(number)
        first = scanned.results(metric="DI")[0]
        revisions.append((first["revision"], first["rows"]))
    assert revisions == [(2, 197), (2, 197)]


def test_the_alert_ends_when_the_rows_are_restored(scanned):
    scanned.database.execute("CREATE TABLE backup AS TABLE log; TRUNCATE log")
    scanned.scan(8)
    scanned.database.execute("INSERT INTO log TABLE backup")
    scanned.scan(16)
    assert [a["state"] for a in scanned.alerts()] == ["firing", "resolved"]
    assert {r["revision"] for r in scanned.results()} == {1}


def test_a_loss_found_at_sealing_shows_for_a_week(scanned):
    scanned.database.execute("TRUNCATE log")
    for number, firing in ((40, [1]), (46, [1]), (48, [0])):
        scanned.scan(number)
        assert scanned.gauge("alert_firing", metric="SOURCE_SHRANK") == firing


def test_restating_keeps_the_guard_unless_the_loss_is_accepted(scanned):
    scanned.database.execute("DELETE FROM log WHERE id <= 20")
    assert "--accept-loss" in scanned.run("restate", "--now", day(3)).err
    assert scanned.results(metric="DI")[0]["rows"] == 200
    scanned.ok("restate", "--accept-loss", "--now", day(3))
    assert scanned.results(metric="DI")[0]["rows"] == 180
    assert scanned.alerts(active=True) == []


def test_a_new_definition_rereads_what_is_left_and_never_pools_with_the_old(scanned):
    scanned.database.execute("DELETE FROM log WHERE id < 1000000")
    scanned.configure(**SIDES, decision={"column": "decision", "favorable": [0]})
    scanned.scan(3)
    found = scanned.results(metric="DI")
    assert [(r["revision"], r["value"]) for r in found] == [
        (1, 50 / 60),
        (2, 50 / 40),
        (2, 50 / 40),
    ]
    assert len({r["extraction_fingerprint"] for r in found}) == 2
    (check,) = [c for c in scanned.json("status")[0]["checks"] if c["metric"] == "DI"]
    assert check["pooled"] == 1.25
    assert [a["metric"] for a in scanned.alerts()] == ["SOURCE_SHRANK"]  # that window is still open


def test_a_window_that_is_held_until_it_can_never_mature_keeps_the_alert_on(scanned):
    scanned.configure(**SIDES | {"outcome": SIDES["outcome"] | {"matures_after": "20d"}})
    scanned.database.execute("DELETE FROM people WHERE id % 10 = 0")
    for number in (24, 54, 64):
        scanned.scan(number)
    assert scanned.gauge("alert_firing", metric="SOURCE_SHRANK") == [1]
    scanned.ok("restate", "--accept-loss", "--now", day(64))
    assert not scanned.results(metric="EO")[0]["provisional"]
    assert scanned.gauge("alert_firing", metric="SOURCE_SHRANK") == [0]
