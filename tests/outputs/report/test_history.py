"""The page of a monitor: periods, alerts, and what was known when."""

import shlex
from datetime import UTC, datetime

import numpy as np
import pandas as pd
import pytest

from tests.cases import quick_on
from tests.outputs.report.pages import report
from tests.project import day, days, decisions

FAIR, UNFAIR = {"a": (160, 200), "b": (80, 100)}, {"a": (160, 200), "b": (30, 100)}
DRIFT = {"baseline": {"windows": 4}, "tolerance": {"DPPL": 0.02}}


def release(project, **keys):
    """Five fair days, and then three under a new model that is not."""
    project.load(pd.concat([days(range(5), FAIR, model="v1"), days([5, 6, 7], UNFAIR, model="v2")]))
    own = {"metrics": ["DI", "DPPL"], "segments": ["model"], "alerts": {"drift": DRIFT}} | keys
    project.configure(**own)
    project.scan(8)
    return own


def test_findings_lead_with_the_alert_and_its_cause_is_told_once(files):
    release(files)
    files.ok("ack", "--metric", "DI", "--by", "Ana", "--note", "Rolling back v2.")
    page = report(files)
    assert "2 alerts are firing for g = b" in page.findings
    assert "the favorable rate is 30.0% for b, against 80.0% for a" in page.findings
    assert 'Leading cause: model = "v2"' in page.findings
    assert page.section("causes").text.count("Leading cause") == 1
    assert page.table("causes", "Parts of the +0.500 change in DPPL")["model: v2"][2] == "+0.500"
    assert "Acknowledged by Ana" in page.section("alerts").text
    assert "Rolling back v2." in page.section("alerts").text
    assert files.results()[0]["policy_fingerprint"] in page.section("method").text
    assert page.table("groups", "g")["b"][1:3] == ["800 33.3%", "490"]


def test_a_period_has_its_own_windows_and_the_alerts_that_stood_in_it(files):
    release(files)
    before = report(files, "--to", "2024-01-06")
    assert before.table("groups", "g")["b"][2] == "400"
    assert "No alert fired in the period" in before.findings
    after = report(files, "--from", "2024-01-08T12:00")
    assert after.table("groups", "g")["b"][2] == "30"
    assert "2 alerts are firing" in after.findings
    assert "They cover 2024-01-08." in after.findings


def test_pooling_sums_counts_and_does_not_average_ratios(files):
    files.load(decisions({"a": (10, 20), "b": (20, 20)}))
    files.load(decisions({"a": (90, 180), "b": (45, 180)}, on=2))
    files.configure(metrics=["DI"])
    files.scan(3)
    page = report(files)
    assert "Whole period: 0.650" in page.section("metrics").text  # 65 / 100, not (2 + 0.5) / 2
    assert "Empty windows 1: 2024-01-02" in page.text


@pytest.mark.slow
@quick_on("files")
def test_the_same_as_of_gives_the_same_bytes_whatever_happens_later(project):
    keys = release(project, facets=["g"])
    project.ok("ack", "--metric", "DI", "--note", "Seen.")
    first = report(project)
    command = shlex.split(first.text[first.text.index("biasmon report") :].split(" -o ")[0])[2:]
    assert report(project, *command).markup == first.markup

    project.load(decisions({"a": (0, 900), "c": (5, 50)}, on=6, first_id=900_000, model="v3"))
    project.load(days([8, 9], FAIR, model="v3"))
    project.scan(10)
    project.ok("ack", "--id", 1, "--note", "Later.")
    project.ok("restate", "--from", "2024-01-01")
    project.ok("baseline", "--windows", 2, "--reason", "New model.")
    assert report(project).findings != first.findings
    for change in (
        {"alerts": {"limits": {"DI": {"min": 0.3}}}},
        {"facets": {"g": {"reference": "b"}, "model": None}, "report": {"min_cell": 500}},
        {"window": {"every": "1w", "timezone": "Asia/Tokyo"}},
    ):
        keys |= change
        project.configure(**keys)
        project.scan(16)
    project.configure(name="another", source={"path": "gone.csv", "url": None})
    assert report(project, *command).markup == first.markup


def test_windows_counted_under_an_earlier_configuration_are_left_out_and_named(files):
    files.load(days(range(4), FAIR))
    files.configure(metrics=["DI"])
    files.scan(4)
    then = datetime.now(UTC).isoformat()
    (files.folder / "log.csv").unlink()
    files.load(days([2, 3], FAIR))
    files.configure(metrics=["DI"], decision={"column": "decision", "favorable": [0]})
    files.scan(day(4, 2))
    page = report(files)
    assert page.table("groups", "g")["b"][1:3] == ["200 33.3%", "40"]
    assert "2 windows of the period could not be used" in page.findings
    assert "Left out: 2024-01-01 to 2024-01-02" in page.findings
    assert report(files, "--as-of", then).table("groups", "g")["b"][2] == "320"


def test_error_rates_pool_only_the_windows_whose_outcomes_are_due(files):
    due = days([0, 1], FAIR, repaid=np.resize([1, 0], 300))
    files.load(pd.concat([due, days([2, 3], UNFAIR, repaid=1)]))
    files.configure(outcome={"column": "repaid", "favorable": [1], "matures_after": "2d"})
    files.scan(4)
    page = report(files)
    assert [cell[:5] for cell in page.table("error_rates", "g")["b"][2:]] == ["80.0%", "80.0%"]
    assert "2 windows whose outcomes are due, 2024-01-01 to 2024-01-02" in page.text
    assert "Outcomes are not yet due for 2 of 4 windows" in page.findings
    assert "No outcomes are due yet" in report(files, "--from", "2024-01-03").text


def test_a_stored_score_is_rounded_so_its_scoring_rate_has_a_range(files):
    """Scores of 600 to 699: a has the upper half. 645 to 654 round to 650, the median's bin."""
    scores = np.tile([*range(650, 700), *range(600, 650)], 4)
    frame = days(range(4), {"a": (25, 50), "b": (25, 50)}).assign(points=scores, grade=scores // 50)
    files.load(frame)
    files.configure(score="points", metrics=["DI"], report={"sex": "g"})
    files.scan(4)
    page = report(files)
    assert "is about 650. Values are kept to 2 significant digits" in page.text
    rows = page.table("local_law", "Sex (g): scoring rates of points")
    assert rows["a"][3] == "90.0% unrounded: 90.0% to 100.0%"
    assert rows["b"][3] == "0.0% unrounded: 0.0% to 10.0%"
    files.configure(score="grade", metrics=["DI"], report={"sex": "g"})
    files.scan(day(4, 2))
    assert "These counts are exact" in report(files).text


def test_every_kind_of_setting_survives_being_stored(files):
    frame = days(range(3), FAIR, age=np.resize([30, 70], 300), price=np.arange(300) / 7)
    files.load(frame.assign(tier=np.resize(["x", "y", "z"], 900)))
    files.load(frame[["id"]].assign(ok=1), "sides")
    files.configure(
        facets={
            "g": {"groups": {"First": ["A"], "Rest": "others"}},
            "age": {"groups": {"62+": ">= 62", "young": "< 62"}},
        },
        intersections=[["g", "age"]],
        outcome={"path": "sides.csv", "join": {"id": "id"}, "column": "ok", "favorable": [1]}
        | {"missing": "unfavorable"},
        terms={"price": {"type": "number", "adverse": "high"}, "tier": {"type": "categories"}},
        strata="tier",
        metrics=["DI", "SMD:price", "DI:tier", "MCNEMAR"],
        window={"rows": 300},
    )
    files.scan(3)
    page = report(files)
    assert "g: Rest against First" in page.text
    assert "Standardised mean difference of price" in page.text
    assert page.table("groups", "g & age")["Rest & 62+"][1:3] == ["150 16.7%", "120"]
