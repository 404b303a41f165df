"""A mute holds notifications back, and nothing else."""

import pandas as pd
import pytest

from tests.cases import quick_on
from tests.project import days, decisions
from tests.scan.running import daemon
from tests.scenarios.notify.test_messages import BIASED, DI, FAIR, FIRING, RESOLVED
from tests.servers.process import wait_for

WHY = ("--reason", "Known: <i>fix</i> ships soon.", "--by", "model-risk")


@pytest.fixture
def watched(project, hook):
    project.load(days([0], FAIR | {"e": FAIR["d"]}))
    project.top = {"notify": {"risk": hook.url}}
    project.configure(**DI)
    project.scan(1)
    return project


@quick_on("production")
def test_a_muted_group_accrues_evidence_and_is_told_of_when_the_mute_is_lifted(watched, hook):
    watched.ok("mute", "--group", "D", "--for", "7d", *WHY)
    watched.load(days([1], BIASED | {"e": BIASED["d"]}))
    watched.scan(2)
    assert hook.titles == ["loans: limit breached: DI for g = e"]
    assert [(a["group"], a["active"], a["muted"]) for a in watched.alerts()] == [
        ("d", True, True),
        ("e", True, False),
    ]
    assert watched.gauge("alert_firing", metric="DI") == [1, 1]
    assert [labels["group"] for labels, _ in watched.gauges()["alert_muted"]] == ["d", "d"]
    (mute,) = watched.json("status")[0]["mutes"]
    assert (mute["group"], mute["by"]) == ("d", "model-risk")
    watched.ok("unmute", "--by", "on-call")
    assert (hook.titles[1:], watched.gauge("alert_muted")) == ([FIRING], [])
    watched.ok("report", "-o", watched.folder / "page.html")
    page = (watched.folder / "page.html").read_text(encoding="utf-8")
    for part in ("all alerts for d", "Muted by model-risk", "&lt;i&gt;fix", "Lifted by on-call"):
        assert part in page


@quick_on("files")
def test_a_mute_sends_no_false_resolution_and_holds_a_true_one_until_it_ends(watched, hook):
    fair = {"e": FAIR["d"]}
    watched.load(pd.concat([days([1], BIASED | fair), days(range(2, 7), FAIR | fair)]))
    watched.scan(2)
    watched.ok("mute", "--metric", "di", "--for", "1h", *WHY)
    watched.scan(2)
    watched.scan(7)
    assert hook.titles == [FIRING]
    watched.ok("unmute", "--metric", "DI")
    assert hook.titles == [FIRING, RESOLVED]


@pytest.mark.slow
def test_the_daemon_sends_what_was_held_when_a_mute_runs_out(files, hook):
    files.load(decisions(BIASED))
    files.top = {"notify": {"risk": hook.url}}
    files.configure(window={"rows": 1000}, schedule="52w", **DI)
    files.ok("mute", "--for", "15s", *WHY)
    with daemon(files) as running:
        running.wait("scan")
        assert hook.taken == []
        wait_for(lambda: hook.taken, "the mute to end")
        assert (hook.titles, len(running.events("scan"))) == ([FIRING], 1)


@quick_on("files")
def test_a_mute_that_would_mute_nothing_or_forever_is_refused(watched):
    for arguments, said in (
        ((), "A mute needs an end"),
        (("--until", "2020-01-01"), "in the future"),
        (("--for", "100w"), "at most 366 days"),
        (("--for", "1mo"), "Write a duration"),
        (("--for", "1d", "--facet", "gg"), 'no facet "gg"'),
        (("--for", "1d", "--group", "x"), 'It has "a", "d" and "e"'),
        (("--for", "1d", "--metric", "KL"), 'no metric with an alert "KL"'),
    ):
        ran = watched.run("mute", *arguments, *WHY)
        assert (ran.status, said in ran.err) == (2, True), ran.err
    assert "No mute of loans" in watched.run("unmute").err
    assert watched.dump()["mute"] == []
