"""A monitor's adjusted gaps, scores, overrides and reasons: stored, pooled and alerted on."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from monitor.config import load_config
from monitor.config.fingerprints import extraction_definition, policy_definition
from monitor.sources import cases
from tests.cases import quick_on
from tests.lending import CONTROLS, applications, expected, figures
from tests.outputs.report.pages import report
from tests.project import day

RATE = {"rate": {"type": "number", "adverse": "high", "unit": "percent"}}
CODES = ["ADJ_OR", "ADJ_DPPL", "ADJ_DPPL:rate", "ADJ_BPS:rate"]
KEYS = {"controls": CONTROLS, "terms": RATE, "metrics": CODES}


def log(days, rows=900, **truth):
    return pd.concat(
        applications(rows, n, **truth).assign(id=np.arange(rows) + n * 10**5, at=day(n, 12))
        for n in days
    )


@quick_on("production")
def test_each_window_has_statsmodels_figures_and_no_row_is_stored(project):
    frame = log(range(2))
    frame["purpose"] += "-secret"
    project.load(frame)
    project.configure(**KEYS, person="customer")
    project.scan(2)
    for n, (_, rows) in enumerate(frame.groupby("at")):
        for code, own in expected(rows, cluster="customer").items():
            assert figures(project.results(metric=code)[n]) == pytest.approx(own, 1e-6, 1e-9)
    assert project.gauge("metric_value", metric="ADJ_BPS:rate") == [pytest.approx(own[0])]
    assert "secret" not in str(project.dump())
    project.scan(day(3, 20))
    assert {own["revision"] for own in project.results()} == {1}


def test_windows_pool_to_nearly_one_fit_and_say_which_were_left_out(files):
    frame = log(range(6), 600)
    files.load(pd.concat([frame, log([6], 12)]))
    files.configure(**KEYS)
    files.scan(7)
    assert files.results(metric="ADJ_OR")[-1]["reason"].startswith("too few rows")
    pooled = {own["metric"]: own for own in files.results("--trailing", 7)}
    for code, (value, low, high, _) in expected(frame).items():
        assert figures(pooled[code])[:3] == pytest.approx([value, low, high], abs=(high - low) / 15)
    detail = pooled["ADJ_OR"]["detail"]
    assert detail["warning"].startswith("It leaves out 1 window")
    assert detail["rows"] == (frame["g"] == "d").sum()


def test_a_large_window_is_sampled_and_says_so(files, monkeypatch):
    monkeypatch.setattr(cases, "CASE_ROWS", 500)
    files.load(log([0], 1500))
    files.configure(**KEYS)
    files.scan(1)
    detail = files.result("ADJ_OR")["detail"]
    assert detail["sampled"]
    assert detail["rows"] + detail["reference_rows"] == pytest.approx(500, abs=10)
    assert "Each adjusted gap is on a sample" in files.ok("results")


@pytest.mark.slow
@pytest.mark.parametrize(("log_odds", "dearer", "firing"), [(0, 0, 0), (1.2, 1, 1)])
def test_limits_page_on_what_the_controls_leave(files, log_odds, dearer, firing):
    limits = {"ADJ_OR": {"max": 1.2}, "ADJ_DPPL": {"max": 0.02}, "ADJ_BPS:rate": {"max": 5}}
    files.load(log(range(4), 3000, log_odds=log_odds, dearer=dearer))
    files.configure(**KEYS, alerts={"limits": limits | {"DPPL:rate": {"min": -0.01}}})
    files.scan(4)
    assert {own["metric"] for own in files.alerts()} == {"DPPL:rate", *[*limits] * firing}


@pytest.mark.slow
def test_drift_from_a_baseline_file_pages_and_the_report_has_the_period(files):
    applications(4000, 99, log_odds=0).to_csv(files.folder / "before.csv", index=False)
    files.load(log(range(5), log_odds=1.5))
    drift = {"baseline": {"path": "before.csv"}, "tolerance": {"ADJ_OR": 0.1}}
    files.configure(**KEYS, alerts={"limits": {}, "drift": drift})
    files.scan(5)
    assert [(own["kind"], own["metric"]) for own in files.alerts()] == [("drift", "ADJ_OR")]
    value = files.results("--trailing", 5, metric="ADJ_OR")[0]["value"]
    assert f"{value:.3f}" in report(files).text


@pytest.mark.slow
def test_a_unit_brings_a_limit_and_reads_nothing_again(files):
    def fingerprints(term):
        files.configure(terms={"rate": term})
        (own,) = load_config(files.config).monitors
        files.scan(3)
        return extraction_definition(own).fingerprint, policy_definition(own).fingerprint

    files.load(log(range(3), log_odds=-0.4, dearer=1))
    before = fingerprints({"type": "number", "adverse": "high"})
    assert files.alerts() == []
    after = fingerprints(RATE["rate"])
    assert (before[0] == after[0], before[1] == after[1]) == (True, False)
    assert [(own["metric"], own["limit"]) for own in files.alerts()] == [("BPS:rate", 25)]
    means = log([2], log_odds=-0.4, dearer=1).groupby("g")["rate"].mean()
    found = files.results(metric="BPS:rate")[-1]["value"]
    assert found == pytest.approx(100 * (means["d"] - means["a"]))


@pytest.mark.slow
def test_a_fine_risk_score_overrides_and_reasons_are_stored_pooled_and_alerted_on(files):
    frame, random = log(range(3), 1500), np.random.default_rng(50)
    member = frame["g"] == "d"
    frame["risk"] = 1 - frame["fico"] / 10**5  # from 0.99 to 1
    frame["repaid"] = 1 * (random.random(len(frame)) < frame["fico"] / 500 - 0.9 + 0.25 * member)
    frame["last"] = np.where(~member & (random.random(len(frame)) < 0.5), 1, frame["decision"])
    frame["why"] = np.where(member & (frame["ltv"] > 0.7), "history|income", "income")
    files.load(frame)
    limits = {code: {"max": 0.05} for code in ("CAL_GAP", "OVERRIDE_GAP", "REASON_GAP", "SMD")}
    keys = {
        "decision": {"column": "decision", "favorable": [1], "final": "last"},
        "outcome": {"column": "repaid", "favorable": [1], "matures_after": "1m"},
        "reasons": "why",
        "metrics": [*limits, "AUC_GAP"],
        "alerts": {"limits": limits},
    }
    files.configure(**keys, score={"column": "risk", "adverse": "high"})
    files.scan(3)
    assert {own["metric"] for own in files.alerts()} == set(limits)
    pooled = {own["metric"]: own["value"] for own in files.results("--trailing", 3)}
    auc = {g: roc_auc_score(own["repaid"], -own["risk"]) for g, own in frame.groupby("g")}
    assert pooled["AUC_GAP"] == pytest.approx(auc["a"] - auc["d"], abs=0.002)
    assert pooled["CAL_GAP"] == pytest.approx(0.25, abs=0.04)
    assert pooled["OVERRIDE_GAP"] == pytest.approx(
        (frame["last"] - frame["decision"])[~member].mean()
    )
    files.configure(**keys, score="risk")
    files.scan(3)
    coarse = files.results(metric="CAL_GAP")[-1]
    assert (coarse["low"], "digits: 4" in coarse["detail"]["warning"]) == (None, True)
