"""Small cells stay out of the page, and can't be worked out from what is in it."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

from monitor.analysis.audit.request import AuditRequest, open_file
from monitor.analysis.audit.run import run_audit
from monitor.core.cube import UNDIVIDED, Cube
from monitor.metrics.adjustment import adjust
from monitor.metrics.catalogue import METRICS
from monitor.metrics.metric import MERIT, TRUST, Formula, Gap, Metric
from monitor.metrics.statistics import Rate
from monitor.outputs.report.page import audit_page
from monitor.outputs.report.suppression import rests_on_few, sizes_of, withheld
from monitor.sources.cases import table_cases
from tests.outputs.report.pages import Page, audited, people, report
from tests.project import days, decisions


def test_a_lone_small_group_is_merged_so_that_the_total_does_not_give_it_away(tmp_path):
    page = audited(tmp_path, people({"a": (300, 500), "b": (80, 200), "c": (7, 7)}, "g"), "g")
    rows = page.table("groups", "g")
    assert rows["c"] == ["c", "suppressed"]
    assert rows["b (with suppressed)"][1:3] == ["207 29.3%", "87"]
    assert rows["a"][0] == "a highest rate"
    assert "Suppressed groups were not candidates for the highest rate" in page.text


def test_two_files_that_differ_only_in_who_is_in_the_small_group_give_the_same_page(tmp_path):
    frame = people({"a": (300, 500), "b": (87, 207)}, "sex")
    frame = frame.assign(
        race=np.resize(["x", "y"], 707),
        product=np.resize(["p", "q", "r"], 707),
        repaid=np.resize([1, 1, 0, 1, 0], 707),
        score=np.arange(707) % 97,
    )
    options = {"intersections": [["sex", "race"]], "strata": "product", "outcome": "repaid"}
    options |= {"score": "score", "metrics": ["DI", "EO", "CI", "CDDPL", "SMD", "DAR"]}
    pages = []
    for members in ([500, 501], [600, 650, 651, 652, 700]):
        own = frame.copy()
        own.loc[members, "sex"] = "c"
        pages.append(audited(tmp_path, own, "sex", "race", **options).markup)
    assert pages[0] == pages[1]


def test_small_groups_that_are_enough_together_need_no_other(tmp_path):
    frame = people({"a": (30, 50), "b": (20, 40), "c": (7, 7), "d": (5, 6)}, "g")
    rows = audited(tmp_path, frame, "g").table("groups", "g")
    assert rows["Suppressed groups together"][1:3] == ["13 12.6%", "12"]
    assert (rows["a"][0], rows["b"][2]) == ("a highest rate", "20")


def test_the_size_is_a_setting_and_a_cell_of_just_that_size_is_shown(tmp_path):
    frame = people({"a": (30, 50), "c": (7, 7)}, "g")
    for min_cell in (0, 7):
        assert audited(tmp_path, frame, "g", min_cell=min_cell).table("groups", "g")["c"][2] == "7"
    nothing = audited(tmp_path, frame, "g", min_cell=100)
    assert {cell for row in nothing.table("groups", "g").values() for cell in row[1:]} == {
        "suppressed"
    }


def test_a_finding_lost_to_suppression_is_owned_up_to(tmp_path):
    frame = people({"a": (30, 50), "b": (4, 12), "c": (9, 9)}, "g")  # b alone: 0.56; with c: 1.03
    assert (
        "Suppression hides a ratio below four-fifths in g" in audited(tmp_path, frame, "g").findings
    )


@pytest.mark.parametrize("second", ["race", "product"])
def test_a_small_cell_of_a_two_way_table_takes_a_rectangle_with_it(tmp_path, second):
    counts = dict.fromkeys(product(["f", "m & n"], "xyz"), (50, 100))
    counts |= {("f", "x"): (3, 4), ("f", "y"): (20, 41)}
    frame = people(counts, "sex", second)
    if second == "race":
        page = audited(tmp_path, frame, "sex", "race", intersections=[["sex", "race"]])
        rows = page.table("groups", "sex & race")
        shown = {name for name, row in rows.items() if row[1] != "suppressed"}
        assert shown == {"f & z", '"m & n" & z'}
    else:
        page = audited(tmp_path, frame, "sex", strata="product")
        rows = page.table("strata", "sex: f, against m & n")
        assert rows["x"][1:3] == rows["y"][1:3] == ["suppressed"] * 2
        assert rows["z"][1] == "50.0% of 100"


@pytest.mark.parametrize("seed", range(30))
def test_no_small_cell_is_fixed_by_the_totals_of_rows_and_columns(seed):
    generator = np.random.default_rng(seed)
    cells = list(product(range(5), range(6)))
    drawn = generator.choice([0, 3, 40, 90], len(cells), p=[0.2, 0.15, 0.35, 0.3])
    sizes = dict(zip(cells, drawn.tolist(), strict=True))
    hidden = sorted(withheld(sizes, {c: [("row", c[0]), ("column", c[1])] for c in cells}, 10))
    totals = [[cell[axis] == at for cell in hidden] for axis in (0, 1) for at in range(6)]
    for small in (cell for cell in cells if sizes[cell] == 3):
        alone = [cell == small for cell in hidden]
        assert np.linalg.matrix_rank(np.array([*totals, alone], float)) > np.linalg.matrix_rank(
            np.array(totals, float)
        )


def test_error_rates_on_few_outcomes_are_suppressed(tmp_path):
    frame = people({"a": (40, 80), "b": (40, 80)}, "g")
    frame["repaid"] = [1, 0] * 40 + [1] * 77 + [0] * 3
    page = audited(tmp_path, frame, "g", outcome="repaid")
    assert page.table("error_rates", "g")["b"][2] == "suppressed"
    assert page.table("error_rates", "g")["a"][2].startswith("50.0%")
    metrics = page.table("metrics", "g: b, against a")
    assert not any("FPR_GAP" in name for name in metrics)


def test_small_windows_are_out_of_charts_and_alert_messages(files):
    files.load(days(range(30), {"a": (90, 100), "b": (1, 9)}))
    files.configure(metrics=["DI"], report={"min_cell": 10})
    files.scan(30)
    (alert,) = files.alerts(metric="DI")
    assert "0.123" in alert["message"]
    page = report(files)
    assert "An alert is firing for g = b" in page.findings
    assert "Figures suppressed" in page.section("alerts").text
    assert "<svg" not in page.markup
    open_page = report(files, "--min-cell", 9)
    assert alert["message"] in open_page.text
    assert "<svg" in open_page.markup


def test_a_suppressed_groups_alerts_causes_and_notes_say_nothing_of_it(files):
    fair = days(range(6), {"a": (900, 1000), "b": (900, 1000)}, model="v1")
    last = decisions({"a": (900, 1000), "b": (900, 1000), "rare": (7, 83)}, on=6, model="v2")
    files.load(pd.concat([fair, last]))
    files.configure(metrics=["DI"], segments=["model"], report={"min_cell": 100})
    files.scan(7)
    assert {a["metric"] for a in files.alerts(group="rare")} == {"DI", "NEW_GROUP"}
    files.ok("ack", "--note", "Only 7 of 83 were approved.")
    page = report(files)
    for name in ("findings", "metrics", "causes", "alerts"):
        said = page.section(name).text
        assert not any(secret in said for secret in ("rare", " 83", "0.094", "8.4%"))
    assert "firing for a suppressed comparison of g" in page.findings


def test_a_cause_in_a_small_segment_is_not_named(files):
    def log(on, web, branch):
        return pd.concat(
            [
                days(on, {"a": (320, 400), "b": (web, 400)}, channel="web"),
                days(on, {"a": (80, 100), "b": (branch, 100)}, channel="branch"),
            ]
        )

    files.load(pd.concat([log(range(5), 320, 80), log([5, 6], 320, 0)]).assign(id=range(7000)))
    drift = {"baseline": {"windows": 5}, "tolerance": {"DPPL": 0.02}}
    files.configure(metrics=["DPPL"], segments=["channel"], alerts={"limits": {}, "drift": drift})
    files.scan(7)
    assert 'channel = "branch"' in report(files).findings
    page = report(files, "--min-cell", 300)
    assert 'channel = "branch"' not in page.text
    rows = page.table("causes", "Parts of the +0.160 change in DPPL")
    assert [row[1] for row in rows.values()] == ["suppressed"] * 2


@pytest.mark.parametrize(
    ("question", "method"),
    [(MERIT, Gap(lambda c: Rate(c.fn, c.tp + c.fn), "outcomes")), (TRUST, Formula(print))],
)
def test_a_new_metric_of_errors_is_withheld_where_a_group_has_few_of_one_outcome(
    question, method, monkeypatch
):
    monkeypatch.setitem(
        METRICS, "NEW", Metric("NEW", "", "", question, "decision, outcome", method)
    )

    def hidden(unfavorable_outcomes):
        counts = (60, unfavorable_outcomes, 0, 0, 40, 0, 0, 0, 0, 0, 0, 0)  # TP, FP and FN
        return rests_on_few(
            Cube(counts, {("g", UNDIVIDED): {("d", None): counts}}), "g", ["d"], "NEW", 10
        )

    assert (hidden(3), hidden(30)) == (True, False)


@pytest.mark.parametrize("few", ["a", "d"])
def test_an_adjusted_gap_is_withheld_where_either_side_has_few_rows_with_every_control(
    tmp_path, few
):
    frame = people({"a": (50, 100), "d": (40, 100)}, "g").assign(x=np.arange(200.0) % 7)
    frame.loc[(frame["g"] == few) & (frame.index % 5 > 0), "x"] = None  # which leaves 20
    frame.to_csv(tmp_path / "people.csv", index=False)
    request = AuditRequest(
        {"g": "a"}, decision="decision", favorable="1", controls={"x": None}, metrics=["ADJ_OR"]
    )
    audit = run_audit(request, open_file(tmp_path / "people.csv", request))
    # Charts, alerts' messages and the console's CSV all ask this of each window.
    fits = adjust(audit.spec, table_cases(audit.plan, audit.table), audit.references)
    sizes = sizes_of(audit.spec, audit.counted.cube + fits, mature=True)
    assert [rests_on_few(sizes, "g", "da", "ADJ_OR", least) for least in (20, 21)] == [False, True]
    assert not rests_on_few(sizes, "g", "da", "DI", 21)
    table = Page(audit_page(audit, "people.csv", min_cell=21)).table("adjusted", "g")
    assert table["d"][-1] == "no value"
