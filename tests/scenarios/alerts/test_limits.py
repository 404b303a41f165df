"""Limit alerts and their events, through the scan."""

import pandas as pd

from tests.cases import quick_on
from tests.project import day, days, decisions

FAIR = {"a": (600, 1000), "d": (600, 1000)}
BIASED = {"a": (600, 1000), "d": (300, 1000)}


def story(project, **wanted):
    return [
        (a["state"], int(a["window_start"][8:10]) - 1, a["historical"], a["cause"])
        for a in project.alerts(**wanted)
    ]


@quick_on("production")
def test_an_incident_fires_once_and_resolves_after_the_fix(project):
    project.load(pd.concat([days([0, 1], FAIR), days([2, 3, 4], BIASED), days(range(5, 14), FAIR)]))
    project.configure()
    firing = []
    for number in range(1, 15):
        project.scan(number)
        firing += project.gauge("alert_firing", metric="DI")
    started, ended = story(project)
    assert started == ("firing", 2, False, "window")
    assert (ended[0], ended[2]) == ("resolved", False)
    assert 5 <= ended[1] <= 11
    assert firing == [int(2 <= number < ended[1]) for number in range(14)]
    event = project.alerts()[0]
    assert (event["value"], event["limit"], event["revision"]) == (0.5, 0.8, 1)
    assert project.gauges()["alert_ticket"] == []


def test_an_incident_that_ended_before_the_first_scan_is_history_and_no_page(project):
    project.load(pd.concat([days([0], BIASED), days(range(1, 12), FAIR)]))
    project.configure()
    project.scan(12)
    assert [(a["state"], a["historical"], a["ticket"]) for a in project.alerts()] == [
        ("firing", True, False),
        ("resolved", True, False),
    ]
    assert project.gauge("alert_firing", metric="DI") == [0]


def test_a_small_group_under_the_limit_is_on_watch_and_does_not_page(files):
    files.load(days(range(3), {"a": (600, 1000), "d": (4, 10), "e": (600, 1000)}))
    files.configure()
    files.scan(3)
    assert files.alerts() == []
    checks = {c["group"]: c for c in files.json("status")[0]["checks"] if c["kind"] == "limit"}
    assert (checks["d"]["state"], checks["e"]["state"]) == ("watch", "ok")
    assert checks["d"]["pooled"] == (4 * 1000) / (10 * 600)
    assert checks["d"]["detectable_gap"] > 5 * checks["e"]["detectable_gap"] > 0
    assert files.gauge("alert_watch", group="d", metric="DI") == [1]


def test_a_value_exactly_at_the_limit_is_neither_firing_nor_on_watch(files):
    files.load(days(range(20), {"a": (1500, 2000), "d": (1200, 2000)}))
    files.configure()
    files.scan(20)
    assert {check["state"] for check in files.json("status")[0]["checks"]} == {"ok"}


def test_error_rates_are_provisional_and_quiet_until_outcomes_mature(project):
    # Equal approval rates, but d's approvals go to those who don't repay.
    repaid = [1] * 500 + [0] * 500 + [0] * 500 + [1] * 500
    project.load(decisions({"a": (500, 1000), "d": (500, 1000)}, repaid=repaid))
    project.configure(outcome={"column": "repaid", "favorable": [1], "matures_after": "10d"})
    project.scan(day(10, 23))
    first = {"window_start": "2024-01-01T00:00:00+00:00"}
    assert project.result("EO", **first)["provisional"]
    assert not project.result("DI", **first)["provisional"]
    assert project.alerts() == []
    project.scan(day(11, 0))
    matured = project.result("EO", **first)
    assert (matured["value"], matured["provisional"], matured["revision"]) == (1, False, 1)
    assert story(project, metric="EO") == [("firing", 0, False, "window")]


def test_a_breach_found_by_revising_an_old_window_opens_a_ticket_until_acknowledged(project):
    project.load(days(range(15), FAIR))
    project.configure()
    project.scan(15)
    project.load(decisions({"d": (0, 1000)}, on=2, first_id=500_000))
    project.scan(23)
    assert [event[::2] for event in story(project)] == [("firing", True), ("resolved", True)]
    assert project.alerts()[0]["revision"] == 2
    assert project.gauge("alert_firing", metric="DI") == [0]
    assert project.gauge("alert_ticket", metric="DI") == [1]
    project.ok("ack", "--note", "A replayed batch.", "--by", "risk desk")
    assert project.gauge("alert_ticket") == []
    (note,) = project.alerts()[0]["acknowledgements"]
    assert (note["by"], note["note"]) == ("risk desk", "A replayed batch.")


def test_a_revision_is_not_another_window(project):
    mild = {"a": (600, 1000), "d": (420, 1000)}  # z is 3, and one window needs about 4.5
    project.load(decisions(mild))
    project.configure()
    for hours in (1, 3, 6, 12, 20):
        project.load(decisions({"a": (1, 1)}, first_id=10_000 + hours))
        project.scan(day(1, hours))
    assert (project.result("DI")["revision"], project.alerts()) == (5, [])


def test_a_revision_that_removes_the_breach_resolves_it_and_rewrites_nothing(project):
    project.load(decisions(BIASED))
    project.configure()
    project.scan(1)
    announced = project.alerts()[0]
    project.load(decisions({"d": (1000, 1000)}, first_id=10_000))
    project.scan(2)
    assert story(project) == [("firing", 0, False, "backfill"), ("resolved", 1, False, "revision")]
    assert project.alerts()[0] == announced | {"active": False}


def test_a_note_needs_an_alert_and_silences_nothing(files):
    files.load(decisions(BIASED))
    files.configure()
    files.scan(1)
    assert files.run("ack", "--note", "x", "--group", "nobody").status == 2
    assert files.run("ack", "--note", "x", "--id", "99").status == 2
    assert files.run("ack", "--note", " ").status == 2
    files.ok("ack", "loans", "--note", "Looking.", "--metric", "di")
    assert [len(a["acknowledgements"]) for a in files.alerts(active=True)] == [1]


def test_a_backtest_lists_what_a_policy_would_have_sent_and_changes_nothing(project):
    project.load(
        pd.concat([days([0, 1], FAIR), days([2, 3], {"a": (600, 1000), "d": (480, 1000)})])
    )
    project.configure()
    project.scan(4)
    before, policy = project.dump(), project.folder / "strict.yml"
    policy.write_text("alerts: {limits: {DI: {min: 0.99}}, noise: sampling}")
    assert project.json("backtest") == []
    (page,) = project.json("backtest", "loans", "--policy", policy)
    assert (page["metric"], page["state"], page["value"]) == ("DI", "firing", 0.8)
    assert "Pages: 1." in project.ok("backtest", "--policy", policy)
    assert project.dump() == before
    project.configure(alerts={"limits": {"DI": {"min": 0.99}}})
    project.scan(4)
    (real,) = project.alerts()
    assert page.items() <= real.items()


def test_a_correction_to_an_alert_on_outcomes_leaves_its_later_events_at_their_own_windows(files):
    wrong, right = [1] * 500 + [0] * 1000 + [1] * 500, [1] * 500 + [0] * 500 + [1] * 500 + [0] * 500
    half = {"a": (500, 1000), "d": (500, 1000)}
    files.load(
        pd.concat([days([0, 1], half, repaid=wrong), days(range(2, 20), half, repaid=right)])
    )
    outcome = {"column": "repaid", "favorable": [1], "matures_after": "10d"}
    for limits in ({"EO": {"max": 0.1}}, {}, {"EO": {"max": 0.1}}):
        files.configure(outcome=outcome, alerts={"limits": limits})
        files.scan(12)
    files.scan(20)
    last, expected = files.alerts()[-1], files.json("backtest")[-1]
    assert (last["state"], last["cause"]) == ("resolved", "window")
    assert last["window_end"] == expected["window_end"]
