"""What a reviewer looks at next: pairs of files, calibration, overrides and reasons."""

import shlex
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from sklearn.calibration import calibration_curve
from sklearn.metrics import roc_auc_score

import monitor
from monitor.analysis.mitigation.cutoffs.from_store import _lower_edge
from monitor.core.errors import InputError
from monitor.core.values import NO_VALUE
from monitor.sources.meanings import read_reasons
from tests.lending import CONTROLS, applications
from tests.project import Project

ASKED = {"facets": {"g": "a"}, "decision": "decision", "favorable": 1}


def measured(frame, code, **keys):
    return monitor.audit(frame, **ASKED, metrics=code, **keys).frame.iloc[0]


def typed(folder, frame, flags):
    frame.to_csv("book.csv", index=False)
    line = f"audit book.csv --decision decision --favorable 1 --facet g=a {flags}"
    return Project(folder).run(*shlex.split(line))


def test_pairs_worked_out_by_hand(folder):
    rows = [
        ("=1+1", "d", 0, 700, "buy"),  # 690 is the nearest that is no better
        ("d2", "d", 0, 695, "buy"),  # and then it is taken
        ("d3", "d", 0, 500, "buy"),  # every approved row is better
        ("d4", "d", 0, 640, "refi"),  # the one of this purpose is better
        ("d5", "d", 1, 800, "buy"),
        ("a1", "a", 1, 701, "buy"),
        ("a2", "a", 1, 690, "buy"),
        ("a3", "a", 1, 630, "buy"),
        ("a4", "a", 1, 780, "refi"),
        ("a5", "a", 0, 520, "buy"),
    ]
    frame = pd.DataFrame(rows, columns=["loan_id", "g", "decision", "fico", "purpose"])
    ran = typed(folder, frame, "--control fico --control purpose --pairs pairs.csv")
    assert "g: d has 2 pairs for 4 denied rows. Taken as worse: lower fico." in ran.err
    found = pd.read_csv("pairs.csv")
    columns = ["row", "id", "fico", "reference_row", "reference_id", "reference_fico"]
    assert found[columns].to_numpy().tolist() == [
        [1, "'=1+1", 700, 7, "a2", 690],
        [2, "d2", 695, 8, "a3", 630],
    ]
    assert found["distance"][0] == pytest.approx(10 / frame["fico"].std(ddof=0), abs=1e-4)
    assert "a2" not in ran.out + ran.err
    assert Path("pairs.csv").stat().st_mode & 0o777 == 0o600


def test_every_partner_is_approved_distinct_and_no_better():
    frame = applications(1200).assign(shadow=lambda own: own.index % 5 == 0)
    found = monitor.audit(frame, **ASKED, controls=CONTROLS, where={"shadow": False}, pairs=True)
    d, a = (frame.iloc[found.pairs[own] - 1].reset_index() for own in ("row", "reference_row"))
    assert len(d) == a["index"].nunique() > 30
    assert ((d["g"] == "d") & (d["decision"] == 0) & (a["g"] == "a") & (a["decision"] == 1)).all()
    assert (
        (a["fico"] <= d["fico"]) & (a["ltv"] >= d["ltv"]) & (a["purpose"] == d["purpose"])
    ).all()
    assert not (d["shadow"] | a["shadow"]).any()


@pytest.mark.parametrize(
    ("flags", "problem"),
    [
        ("--pairs pairs.csv", "Name them with --decision and --control."),
        ("--control fico --pairs book.csv", "which this command reads"),
        ("--control fico --pairs pairs.html", "Name a file that ends in .csv"),
        ("--id fico", "Add --pairs FILE.csv."),
        ("--score-adverse high", "--score-adverse goes with --score."),
        ("--score fico --score-adverse up", '--score-adverse is "up".'),
        ("--final purpose --fail-on-breach --limit DI>=0", "purpose has no favorable decision"),
        ("--reasons ltv", "Name a column of codes"),
    ],
)
def test_a_wrong_flag_is_named(folder, flags, problem):
    ran = typed(folder, applications(400), flags)
    assert (ran.status, problem in ran.err) == (2, True), ran.err
    assert not (folder / "pairs.csv").exists()


def scored(rows, seed, gap):
    """The group's scores are lower, and its chance of repaying is `gap` more than they say."""
    random = np.random.default_rng(seed)
    member = random.random(rows) < 0.3
    score = 0.9 / (1 + np.exp(-random.normal(0.5 - member, 1)))
    repaid = 1 * (random.random(rows) < score + gap * member)
    columns = {"g": np.where(member, "d", "a"), "decision": 1 * (score > 0.5), "repaid": repaid}
    return pd.DataFrame(columns | {"score": score, "risk": 1 - score})


@pytest.mark.slow
def test_the_calibration_gap_is_the_planted_one_whatever_the_groups_scores():
    for gap in (0, 0.1):
        found = measured(scored(10_000, 0, gap), "CAL_GAP", score="score", outcome="repaid")
        assert found["low"] < gap < found["high"] < found["low"] + 0.05


def test_on_grades_it_is_least_squares_within_grades_and_the_bands_are_scikit_learns():
    frame = scored(3000, 1, 0.1).assign(
        grade=lambda own: (own["score"] * 4).astype(int) / 4 + 0.125
    )
    frame = frame[frame["grade"] > 0.2]
    found = measured(frame, "CAL_GAP", score="grade", outcome="repaid")
    fit = smf.ols("repaid ~ g + C(grade)", frame).fit(cov_type="HC0")
    assert found["value"] == pytest.approx(fit.params["g[T.d]"])
    assert [found["low"], found["high"]] == pytest.approx([*fit.conf_int().loc["g[T.d]"]], abs=1e-3)
    for key, own in (("rate", "d"), ("reference_rate", "a")):
        rows = frame[frame["g"] == own]
        rates, _ = calibration_curve(rows["repaid"], rows["grade"], n_bins=4)
        assert [band[key] for band in found["detail"]["bands"]] == pytest.approx(rates)


def test_a_score_where_high_is_bad_fails_the_limit_once_that_is_declared(folder):
    frame, flags = scored(1000, 2, 0), "--score risk --outcome repaid --limit SMD<=0.2"
    silent = typed(folder, frame, f"{flags} --fail-on-breach")
    assert (silent.status, "set --score-adverse to high" in silent.err) == (0, True)
    declared = typed(folder, frame, f"{flags} --score-adverse high --fail-on-breach")
    assert (declared.status, "Favorable outcomes, by score" in declared.out) == (3, True)
    auc = {g: roc_auc_score(own["repaid"], -own["risk"]) for g, own in frame.groupby("g")}
    found = measured(frame, "AUC_GAP", score="risk", score_adverse="high", outcome="repaid")
    assert found["value"] == pytest.approx(auc["a"] - auc["d"])


@pytest.mark.parametrize(
    ("value", "digits", "edge"),
    [("720", 2, 715), ("723", 3, 722.5), ("0.99", 3, 0.9895), ("0.9988", 3, 0.99875)],
)
def test_a_stored_scores_bin_starts_half_a_step_below_it(value, digits, edge):
    assert _lower_edge(Decimal(value), digits) == edge


REVIEWED = pd.DataFrame(
    [
        ("a", 1, 1, "", 58),
        ("a", 1, 0, "", 2),
        ("a", 0, 1, "income", 10),
        ("a", 0, None, "income; history", 30),
        ("d", 1, None, "history", 20),
        ("d", 1, 0, "", 5),
        ("d", 0, 1, "Collateral", 1),
        ("d", 0, 0, "collateral|history", 24),
    ],
    columns=["g", "decision", "final", "why", "n"],
)


def test_overrides_by_hand():
    found = measured(REVIEWED, "OVERRIDE_GAP", final="final", count="n")
    assert found["value"] == pytest.approx(8 / 100 + 4 / 50)
    error = ((13 - 64 / 102) / 102**2 + (7 - 16 / 52) / 52**2) ** 0.5
    assert found["high"] == pytest.approx(0.16 + 1.959964 * error)
    detail = found["detail"]
    assert detail["group"] == {"up": 1, "down": 5, "unfavorable": 25, "favorable": 25}
    assert detail["before"] == pytest.approx({"DPPL": 0.6 - 0.5, "DI": 0.5 / 0.6})
    assert detail["after"] == pytest.approx({"DPPL": 0.68 - 0.42, "DI": 0.42 / 0.68})


def test_reasons_by_hand_count_only_unfavorable_decisions():
    found = measured(REVIEWED, "REASON_GAP", reasons="why", count="n")
    assert (found["value"], found["detail"]["reason"]) == (1, "collateral")
    gaps = {own["reason"]: own["gap"] for own in found["detail"]["reasons"]}
    assert gaps == pytest.approx({"collateral": 1, "income": -1, "history": 24 / 25 - 30 / 40})


def test_the_command_prints_overrides_and_reasons(folder):
    text = " ".join(typed(folder, REVIEWED, "--count n --final final --reasons why").out.split())
    assert "g: a 10 (25.0%) 2 (3.3%) g: d 1 (4.0%) 5 (20.0%) 0.833 0.618" in text
    assert "history 24 (96.0%) 30 (75.0%)" in text


@pytest.mark.parametrize(
    ("cell", "reasons"),
    [
        ("R1, R2,r1", {"r1", "r2"}),
        ("Garnishment, or a judgment", {"garnishment, or a judgment"}),
        ("Low income; Short history, or none", {"low income", "short history, or none"}),
        ('["Low income", "a, b"]', {"low income", "a, b"}),
        ("{3,NULL,4}", {"3", "4"}),
        ("[]", set()),
        ("N/A", set()),
    ],
)
def test_a_cell_can_hold_several_reasons(cell, reasons):
    assert read_reasons(cell, NO_VALUE) == reasons


def test_overrides_and_reasons_need_a_binary_decision():
    for name in ("final", "reasons"):
        with pytest.raises(InputError, match=f"{name} is for binary decisions only"):
            monitor.audit(REVIEWED, facets="g", decision="n", type="number", **{name: "why"})
