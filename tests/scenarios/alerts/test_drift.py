"""Drift from a frozen baseline."""

import pandas as pd
import pytest

from tests.cases import in_turn
from tests.project import days, decisions

USUAL = {"a": (1200, 2000), "d": (1200, 2000)}
SHIFTED = {"a": (1200, 2000), "d": (1000, 2000)}  # DI 0.83: inside the limit


def drift(baseline, **tolerance):
    return {"drift": {"baseline": baseline, "tolerance": tolerance or {"DPPL": 0.02}}}


def shift_on_day_5(project, **columns):
    project.load(
        pd.concat([days(range(5), USUAL, **columns), days(range(5, 12), SHIFTED, **columns)])
    )


@in_turn(
    "baseline",
    [{"windows": 4}, {"from": "2024-01-02", "to": "2024-01-05"}, {"path": "validation.csv"}],
)
def test_a_shift_inside_the_limit_is_drift_from_each_kind_of_baseline(project, baseline):
    days(range(4), USUAL)[["g", "decision"]].to_csv(project.folder / "validation.csv", index=False)
    shift_on_day_5(project)
    project.configure(alerts=drift(baseline))
    project.scan(5)
    assert project.alerts() == []
    (project.folder / "validation.csv").unlink()  # its counts are frozen in the store
    project.scan(12)
    (alert,) = project.alerts()
    assert (alert["kind"], alert["metric"], alert["value"]) == ("drift", "DPPL", 0.1)
    rows = 6000 if "from" in baseline else 8000
    assert alert["limit"] == pytest.approx(0.02 + 2 * (2 * 0.6 * 0.4 / rows) ** 0.5, abs=1e-4)


def test_every_metric_with_an_interval_can_drift(files):
    shift_on_day_5(files, s=["x", "x", "y", "y"] * 1000, repaid=[0, 1] * 2000)
    codes = ["CDDPL", "DD", "DI", "DPPL", "EO", "FPR_GAP", "TPR_GAP"]
    files.configure(
        strata="s",
        outcome={"column": "repaid", "favorable": [1]},
        alerts={"limits": {}} | drift({"windows": 5}, **dict.fromkeys(codes, 0.01)),
    )
    files.scan(12)
    assert sorted(a["metric"] for a in files.alerts(kind="drift", active=True)) == codes
    assert all(a["window_start"] >= "2024-01-06" for a in files.alerts())


def test_drift_in_the_groups_favor_counts_too(files):
    files.load(pd.concat([days(range(5), SHIFTED), days(range(5, 12), USUAL)]))
    files.configure(alerts=drift({"windows": 5}))
    files.scan(12)
    (alert,) = files.alerts()
    assert "puts it below" in alert["message"]


@in_turn(
    "choice",
    [["--windows", 5], ["--from", "2024-01-07", "--to", "2024-01-13"], ["--file", "new.csv"]],
)
def test_accepting_a_baseline_resolves_the_drift_and_records_who_and_why(
    project, choice, monkeypatch
):
    monkeypatch.chdir(project.folder)
    days(range(5), SHIFTED).to_csv("new.csv", index=False)
    shift_on_day_5(project)
    project.configure(alerts=drift({"windows": 5}))
    project.scan(12)
    (accepted,) = project.json("baseline", *choice, "--by", "risk desk", "--reason", "New product.")
    assert (accepted["by"], accepted["reason"], accepted["in_force"]) == (
        "risk desk",
        "New product.",
        True,
    )
    assert [(a["state"], a["cause"]) for a in project.alerts()] == [
        ("firing", "backfill"),
        ("resolved", "baseline"),
    ]
    project.load(days(range(12, 18), SHIFTED))
    project.scan(18)
    assert len(project.alerts()) == 2
    project.load(days(range(18, 24), USUAL))
    project.scan(24)
    assert len(project.alerts(active=True)) == 1


def test_editing_the_configured_baseline_overrides_an_accepted_one(files):
    shift_on_day_5(files)
    files.configure(alerts=drift({"windows": 5}))
    files.scan(12)
    files.ok("baseline", "--windows", 5, "--reason", "Accepted.")
    files.configure(alerts=drift({"windows": 4}))
    files.scan(12)
    assert [a["state"] for a in files.alerts()] == ["firing", "resolved", "firing"]
    files.configure(alerts=drift({"windows": 5}))  # undoing the edit doesn't bring it back
    files.scan(12)
    assert not files.json("baseline")[0]["in_force"]
    assert len(files.alerts(active=True)) == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--windows", 1], "--reason is empty"),
        (["--reason", "x"], "Choose the baseline"),
        (["--from", "2030-01-01", "--to", "2030-02-01", "--reason", "x"], "no stored window"),
        (["--file", "nowhere.csv", "--reason", "x"], "nowhere.csv"),
    ],
)
def test_a_baseline_that_cannot_be_used_is_not_recorded(files, arguments, message):
    files.load(decisions(USUAL))
    files.configure()
    files.scan(1)
    ran = files.run("baseline", *arguments)
    assert (ran.status, message in ran.err, files.json("baseline")) == (2, True, [])


def drifting_after_a_purge(production, baseline):
    production.load(pd.concat([days(range(5), USUAL, c="x"), days(range(5, 20), SHIFTED, c="x")]))
    keys = {"alerts": drift(baseline), "window": {"every": "1d", "revise_for": "1d"}}
    production.configure(**keys)
    production.scan(20)
    production.database.execute("DELETE FROM log WHERE at < '2024-01-11'")
    return keys


@pytest.mark.parametrize("baseline", [{"windows": 5}, {"from": "2024-01-01", "to": "2024-01-06"}])
def test_a_baseline_outlives_its_rows_through_an_edit_that_does_not_touch_it(production, baseline):
    keys = drifting_after_a_purge(production, baseline)
    before = production.alerts()
    for edit in ({"segments": ["c"]}, {}):
        production.configure(**keys, **edit)
        production.scan(20)
        assert production.alerts() == before
    assert [alert["active"] for alert in before] == [True]


def test_a_baseline_that_is_lost_does_not_roll_forward_and_says_so(production):
    keys = drifting_after_a_purge(production, {"windows": 5})
    production.configure(**keys, decision={"column": "decision", "favorable": [0]})
    production.scan(20)
    assert [a["metric"] for a in production.alerts(active=True)] == ["BASELINE_MISSING"]
    assert production.gauge("alert_blind", kind="drift") == [1]
    production.ok("baseline", "--windows", 5, "--reason", "Reviewed.")
    assert production.alerts(active=True) == []


def test_a_baseline_period_with_no_rows_is_reported(files):
    shift_on_day_5(files)
    files.configure(alerts=drift({"from": "2023-01-01", "to": "2023-02-01"}))
    files.scan(12)
    assert [a["metric"] for a in files.alerts(active=True)] == ["BASELINE_MISSING"]


def test_an_accepted_file_that_has_gone_still_serves_after_an_edit(files):
    path = files.folder / "validation.csv"
    days(range(4), USUAL).to_csv(path, index=False)
    shift_on_day_5(files, c="x")
    files.configure(alerts=drift({"windows": 28}))
    files.scan(5)
    files.ok("baseline", "--file", path, "--reason", "A new model.")
    path.unlink()
    files.configure(alerts=drift({"windows": 28}), segments=["c"])
    files.scan(12)
    assert [a["metric"] for a in files.alerts(active=True)] == ["DPPL"]


def test_count_windows_that_share_one_time_can_be_accepted_as_a_baseline(files):
    shuffled = [
        decisions(USUAL if n < 1 else SHIFTED, on=n).sample(frac=1, random_state=n)
        for n in range(6)
    ]
    files.load(pd.concat(shuffled).assign(id=range(24_000)))
    files.configure(window={"rows": 1000}, alerts=drift({"windows": 28}, DPPL=0))
    files.scan(1)
    files.ok("baseline", "--windows", 3, "--reason", "The first batch.")
    files.scan(6)
    assert [a["kind"] for a in files.alerts(active=True)] == ["drift"]
    assert len(files.results("--from", "2024-01-06T12:00", metric="DI")) == 4
