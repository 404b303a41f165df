"""Data alerts."""

import numpy as np
import pandas as pd
import pytest

from tests.project import days

USUAL = {"a": (120, 200), "d": (60, 100), "e": (60, 100)}
OUTCOME = {"column": "repaid", "favorable": [1]}


def healthy(numbers):
    return days(numbers, USUAL, repaid=[1.0, 0.0] * 200)


FAULTS = {
    "ATTRIBUTE_COVERAGE": lambda log: log.assign(g=log["g"].where(log["id"] % 3 > 0)),
    "OUTCOME_COVERAGE": lambda log: log.assign(repaid=log["repaid"].where(log["id"] % 3 > 0)),
    "INVALID_DECISIONS": lambda log: log.assign(decision=log["decision"].where(log["id"] % 9 > 0)),
    "VANISHED_GROUP": lambda log: log[log["g"] != "e"],
    "NEW_GROUP": lambda log: log.assign(g=log["g"].where(log["id"] % 9 > 0, "x")),
}


@pytest.mark.parametrize("check", FAULTS)
def test_a_fault_in_the_data_raises_its_own_alert_which_ends_with_it(files, check):
    after = FAULTS[check](healthy(range(6, 14))) if check == "NEW_GROUP" else healthy(range(6, 14))
    files.load(pd.concat([healthy(range(4)), FAULTS[check](healthy([4, 5])), after]))
    files.configure(outcome=OUTCOME)
    files.scan(6)
    (alert,) = files.alerts()
    assert (alert["kind"], alert["metric"], alert["window_start"][:10]) == (
        "data",
        check,
        "2024-01-05",
    )
    assert files.gauge("alert_firing", metric=check, kind="data") == [1]
    files.scan(14)
    assert [a["state"] for a in files.alerts()] == ["firing", "resolved"]


def test_a_rare_group_may_come_and_go(files):
    files.load(pd.concat([healthy(range(12)), days([5], {"rare": (1, 1)}, first_id=900)]))
    files.configure()
    files.scan(12)
    assert files.alerts() == []


def test_fewer_approvals_are_no_fall_in_coverage_when_only_approvals_get_outcomes(files):
    log = pd.concat(
        [days(range(4), USUAL), days([4], {"a": (40, 200), "d": (20, 100), "e": (20, 100)})]
    )
    files.load(log.assign(repaid=np.where(log["decision"], 1, np.nan)))
    files.configure(outcome=OUTCOME)
    files.scan(5)
    assert files.alerts() == []


def test_a_monitor_that_has_never_seen_an_attribute_says_so(files):
    files.load(days([0], {None: (50, 100)}))
    files.configure()
    files.scan(1)
    assert [a["metric"] for a in files.alerts(active=True)] == ["ATTRIBUTE_COVERAGE"]
    assert "No results" in files.ok("results")


def test_accepting_a_baseline_makes_a_lasting_change_the_new_normal(files):
    changed = FAULTS["VANISHED_GROUP"](FAULTS["ATTRIBUTE_COVERAGE"](healthy(range(4, 9))))
    files.load(pd.concat([healthy(range(4)), changed]))
    files.configure()
    files.scan(7)
    assert len(files.alerts(active=True)) == 2
    files.ok("baseline", "--windows", 3, "--reason", "The form changed.")
    files.scan(9)
    assert files.alerts(active=True) == []


def test_a_renamed_decision_is_noticed_and_leaves_the_limit_blind_and_not_ok(files):
    files.load(pd.concat([healthy(range(3)), healthy(range(3, 32)).replace({"decision": {1: 2}})]))
    files.configure()
    files.scan(4)
    assert [a["metric"] for a in files.alerts(active=True)] == ["VANISHED_DECISION"]
    files.scan(32)
    assert files.gauge("alert_blind", metric="DI") == [1, 1]


def test_a_feed_of_rare_outcomes_that_stops_is_noticed_though_they_are_assumed(files):
    log = days(range(4), {"a": (600, 1000), "d": (600, 1000)})
    files.load(log.assign(repaid=np.where((log["id"] % 50 == 0) & (log["id"] < 3e6), 0, np.nan)))
    files.configure(outcome=OUTCOME | {"missing": "favorable"})
    files.scan(4)
    assert [(a["metric"], a["window_start"][:10]) for a in files.alerts()] == [
        ("OUTCOME_COVERAGE", "2024-01-04")
    ]
