"""Pruning, against a twin that reads the same log and is never pruned."""

import numpy as np
import pandas as pd
import pytest

from monitor.analysis.explain import causes
from tests.cases import quick_on, slow
from tests.project import Project, day, days, decisions

FAIR, UNFAIR = {"a": (60, 100), "d": (60, 100)}, {"a": (60, 100), "d": (20, 100)}
SMALL = {"metrics": ["DI"], "window": {"every": "1d", "revise_for": "3d"}}
DRIFT = {"baseline": {"windows": 3}, "tolerance": {"DPPL": 0.05}}
LOOKBACK = causes.LOOKBACK


@pytest.fixture(autouse=True)
def short_lookback(monkeypatch):
    """So that a story needn't last 200 windows before anything can go."""
    monkeypatch.setattr(causes, "LOOKBACK", 10)


def prune(project, before, *arguments):
    (record,) = project.json("prune", "--before", day(before, 0).isoformat(), *arguments)
    return record


def told(project):
    alerts = [alert | {"id": None} for alert in project.alerts()]
    return alerts, project.json("status")[0]["checks"]


def random_day(rng, on, rate, rows=160, first_id=None):
    n = rows // 2
    counts = {"a": (rng.binomial(n, 0.6), n), "d": (rng.binomial(n, rate), n)}
    frame = decisions(counts, on=on, first_id=first_id)
    frame["at"] += pd.to_timedelta(rng.permutation(len(frame)), "s")
    return frame.assign(y=rng.binomial(1, 0.7, len(frame)), who=rng.integers(0, 2_000, len(frame)))


@pytest.mark.parametrize(
    ("project", "seed"),
    [
        ("files", 0),
        *(slow(("files", "production")[seed // 6 % 2], seed) for seed in range(1, 24)),
    ],
    indirect=["project"],
)
def test_alerts_after_a_prune_are_those_without_it(project, seed, tmp_path, monkeypatch):
    rng, scale = np.random.default_rng(seed), 0
    if seed % 12 == 5:
        monkeypatch.setattr(causes, "LOOKBACK", scale := LOOKBACK)
    window = {"rows": 160} if seed % 3 == 1 else {"every": "1d"}
    keys = {
        "window": window | {"revise_for": "3d"},
        "metrics": ["DI", "DPPL", "TPR_GAP"],
        "alerts": {"drift": DRIFT, "noise": "sampling" if seed % 4 == 3 else "learned"},
    }
    if seed % 2:
        keys["person"] = "who"
    keys["outcome"] = {"column": "y", "favorable": [1], "matures_after": "2d"}
    (folder := tmp_path / "twin").mkdir()
    twin = Project(folder, project.database)
    both, start = (project, twin), 50 + scale

    def load(frame):
        for own in both[: 1 if project.database else 2]:
            own.load(frame)

    # The first incident is firing where history is cut, and the second comes after the prune.
    incidents = {*range(6, int(rng.integers(22, 30))), *range(start + 1, start + 7)}
    log = [random_day(rng, on, 0.15 if on in incidents else 0.6) for on in range(start + 14)]
    load(pd.concat(log[:start]))
    for own in both:
        own.configure(**keys)
        own.scan(start)
    if seed % 6 == 2:
        for own in both:
            own.ok("baseline", "--from", "2024-01-04", "--to", "2024-01-06", "--reason", "Calm.")
    assert prune(project, 15)["windows"] >= 10

    for now in (start + 7, start + 14):
        load(pd.concat(log[now - 7 : now]))
        for late in (now - 8, int(rng.integers(30, 40))):  # one is open, and the other sealed
            load(random_day(rng, late, 0.1, 40, first_id=10**9 + now * 10**5 + late * 100))
        for own in both:
            own.scan(now)
            own.ok("restate", "--now", day(now).isoformat())
        assert told(project) == told(twin)
        if now == start + 7:
            prune(project, 18)
    assert sum(alert["state"] == "firing" for alert in project.alerts(kind="limit")) >= 2
    left = project.results("--from", "2024-01-20")
    assert [(r["revision"], r["value"]) for r in left] == [
        (r["revision"], r["value"]) for r in twin.results("--from", "2024-01-20")
    ]
    assert not project.results("--from", "2024-01-07", "--to", "2024-01-17")


@quick_on("files")
def test_what_is_kept_is_named_and_what_is_gone_is_not_passed_over(project):
    project.load(pd.concat([days(range(3), FAIR), days(range(3, 45), UNFAIR)]))
    project.configure(**SMALL, alerts={"drift": DRIFT})
    project.scan(45)
    before = project.dump()
    trial = prune(project, 45, "--dry-run")
    assert project.dump() == before
    # The last 28 of 45 are pooled, and the first 3 are the baseline.
    assert prune(project, 45) == trial | {"dry_run": False}
    assert trial["windows"] == 14
    assert trial["kept"][:2] == [
        "28 windows: checks pool the last 28 windows with rows.",
        "3 windows: the drift baseline.",
    ]
    gone, page = (
        "The windows of loans before 2024-01-18 have been pruned.",
        project.folder / "r.html",
    )
    assert gone in project.run("results", "--as-of", day(46).isoformat()).err
    assert gone in project.run("backtest").err
    assert not project.run("results", "--from", "2024-01-18").err
    assert gone in project.run("report", "-o", page).err
    assert gone in page.read_text()
    project.ok("explain")

    # A new baseline ends drift, and a limit that has gone ends its alert.
    project.ok("baseline", "--windows", "5", "--reason", "Accepted.")
    assert [alert["kind"] for alert in project.alerts(active=True)] == ["limit"]
    project.configure(**SMALL, alerts={"limits": {"DPPL": {"max": 0.9}}})
    project.scan(45)
    assert project.alerts(active=True) == []

    project.configure(metrics=["DI"], window={"every": "1d", "end": "2024-01-10"})
    assert "has been pruned" in project.run("scan").err


@pytest.mark.slow
def test_a_revised_baseline_is_measured_again_and_its_old_revision_can_go(project):
    project.load(pd.concat([days(range(3), FAIR), days(range(3, 45), UNFAIR)]))
    project.configure(**SMALL, alerts={"drift": DRIFT})
    project.scan(45)
    prune(project, 45)
    project.load(decisions({"d": (1, 1)}, first_id=9_999))
    assert project.json("restate", "--now", day(45, 2).isoformat())[0]["events"] == 0
    assert project.json("prune", "--superseded")[0]["revisions"] == 1
    assert project.results()[0]["value"] == pytest.approx(61 / 101 / 0.6)
    # Their own windows stand, but their explanations pooled the revised one.
    assert {(a["value"] is None, a["explanation"]) for a in project.alerts()} == {(False, None)}


@quick_on("production")
def test_pruned_windows_are_not_backfilled_when_the_rest_is_open_again(project):
    project.load(days(range(35), FAIR))
    project.configure(**SMALL)
    project.scan(35)
    assert prune(project, 5)["windows"] == 5
    project.configure(metrics=["DI"], window={"every": "1d", "revise_for": "100d"})
    assert project.scan(36, "--monitor", "loans")["new_windows"] == 1
    assert project.json("restate", "--now", day(36).isoformat())[0]["windows_read"] == 31


@pytest.mark.slow
def test_an_earlier_series_keeps_only_its_last_window(project):
    project.load(days(range(14), FAIR))
    for every in ("1w", "1d"):
        project.configure(metrics=["DI"], window={"every": every})
        assert every == "1w" or "now configured" in prune(project, 20)["kept"][0]
        project.scan(14)
    assert [prune(project, 20)["windows"] for _ in range(2)] == [1, 0]
    project.configure(metrics=["DI"], window={"every": "1w"})
    assert project.scan(15)["new_windows"] == 0


@quick_on("files")
def test_a_superseded_revision_leaves_no_figure(project):
    project.load(days(range(2), {"a": (300, 500), "d": (101, 503)}))
    project.configure(**SMALL)
    project.scan(1)
    (alert,) = project.alerts()
    project.load(decisions({"d": (1, 1)}, first_id=9_999))
    project.ok("restate", "--now", day(1, 2).isoformat())
    old = repr(alert["value"]), f"{alert['value']:.3f};"
    assert all(figure in str(project.dump()) for figure in old)

    (record,) = project.json("prune", "--superseded")
    assert (record["windows"], record["revisions"], record["events"]) == (0, 1, 1)
    assert not any(figure in str(project.dump()) for figure in old)
    for path in project.folder.glob("biasmon.sqlite*"):
        assert path.is_dir() or old[1].encode() not in path.read_bytes()
    assert [r["n_group"] for r in project.results("--all-revisions")] == [504]
    ran = project.run("results", "--as-of", day(1).isoformat(), "--format", "json")
    assert (ran.out, "later superseded have been pruned" in ran.err) == ("[]\n", True)
    assert project.json("prune", "--superseded")[0]["revisions"] == 0
    assert project.scan(2)["events"] == 0
    assert [(own["id"], own["active"]) for own in project.alerts()] == [(alert["id"], True)]
    project.ok("report", "-o", page := project.folder / "page.html")
    assert "Its figures were pruned" in page.read_text()


@quick_on("production")
def test_only_a_monitor_that_is_surely_removed_is_dropped_whole(project):
    project.load(days(range(3), UNFAIR))
    staying = project.monitor(name="cards", **SMALL)
    project.write(staying)
    project.ok("migrate")
    project.scan(3)
    alone = project.dump()
    project.write(staying, project.monitor(**SMALL))
    project.scan(3, "loans")
    project.ok("ack", "loans", "--note", "Seen.")
    project.ok("mute", "loans", "--for", "1d", "--reason", "Leaving.")
    project.ok("unmute", "loans")
    before = project.dump()
    for others, more, problem in (
        ([project.monitor()], "", "is still in"),
        ([project.monitor(window={})], "", "is still in"),
        ([{"nmae": "loans"}], "", "may still be configured"),
        ([], "include: [missing.yml]", "may still be configured"),
    ):
        project.write(staying, *others)
        project.config.write_text(project.config.read_text() + more)
        assert problem in project.run("prune", "loans", "--removed").err
    project.write(staying)
    for arguments, problem in (
        ((), "Say what"),
        (("--removed",), "takes one monitor"),
        (("loans", "--removed", "--superseded"), "drop --removed"),
        (("--older-than", "soon"), "Write a duration"),
    ):
        assert problem in project.run("prune", *arguments).err
    assert project.dump() == before
    assert project.json("prune", "loans", "--removed")[0]["windows"] == 3
    assert project.dump() | {"upkeep": []} == alone
