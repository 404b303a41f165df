"""Small, awkward inputs with answers worked out by hand, on both sources and both stores."""

from datetime import UTC, datetime

import numpy as np
import pandas as pd
import pytest

from tests.cases import slow
from tests.project import day, days, decisions

WITH_OUTCOME = {"column": "repaid", "favorable": [1]}


def scanned(project, log, now=1, **keys):
    project.load(log)
    project.configure(**keys)
    project.scan(now)
    return project


def test_rows_with_no_group_are_counted_and_never_join_the_reference(project):
    scanned(project, decisions({"a": (2, 2), "d": (1, 2), None: (0, 2)}))
    found = project.result("DI")
    assert (found["value"], found["n_unknown"], found["n_reference"]) == (0.5, 2, 2)


def test_when_everyone_is_denied_dppl_is_zero_and_di_is_undefined(project):
    scanned(project, decisions({"a": (0, 3), "d": (0, 3)}))
    assert project.result("DPPL")["value"] == 0
    found = project.result("DI")
    assert (found["value"], found["low"], found["high"]) == (None, None, None)
    assert found["reason"] == "the reference has no favorable decisions"


def test_opposite_gaps_do_not_cancel_in_equalized_odds(project):
    log = decisions({"a": (1, 2), "d": (1, 2)}, repaid=[1, 0, 0, 1])
    scanned(project, log, outcome=WITH_OUTCOME)
    assert [project.result(m)["value"] for m in ("TPR_GAP", "FPR_GAP", "EO")] == [1, -1, 1]


def test_a_group_with_no_favorable_outcome_and_a_declared_group_with_no_rows(project):
    log = decisions({"a": (1, 2), "d": (1, 2)}, repaid=[1, 0, 0, 0])
    facets = {"g": {"groups": {"a": ["a"], "d": ["d"], "Empty": ["e"]}, "reference": "a"}}
    scanned(project, log, outcome=WITH_OUTCOME, facets=facets)
    for metric in ("TPR_GAP", "EO"):
        found = project.result(metric, group="d")
        assert (found["value"], found["reason"]) == (None, "the group has no favorable outcomes")
    assert project.result("FPR_GAP", group="d")["value"] == -0.5
    empty = project.results(group="Empty")
    assert [r["metric"] for r in empty] == [r["metric"] for r in project.results(group="d")]
    assert all(r["n_group"] == 0 for r in empty)
    assert {r["metric"]: r["value"] for r in empty if not r["reason"]} == {"CI": 1}
    assert all(r["value"] is None for r in empty if r["reason"])


def test_without_strata_cddpl_is_not_configured_and_the_rest_is_computed(project):
    scanned(project, decisions({"a": (3, 4), "d": (1, 4)}))
    assert project.result("CDDPL")["reason"].startswith("not configured")
    assert project.result("DD")["value"] == 3 / 4 - 1 / 4


@pytest.mark.parametrize("kind", ["str", "float", "bool"])
@pytest.mark.parametrize("copies", [1, slow(500)])
def test_text_floats_and_booleans_match_the_integer_in_the_configuration(project, kind, copies):
    log = decisions({"a": (2 * copies, 2 * copies), "d": (copies, 2 * copies)})
    scanned(project, log.astype({"decision": kind}))
    assert project.result("DI")["value"] == 0.5


def test_case_and_spaces_do_not_change_a_value(project):
    log = decisions({"A": (0, 1), " a": (0, 1), "D ": (0, 1)}).assign(
        decision=["Yes", "yes ", "no"]
    )
    scanned(project, log, decision={"column": "decision", "favorable": ["YES"]})
    found = project.result("DPPL")
    assert (found["group"], found["value"], found["n_reference"]) == ("d", 1, 2)


def test_null_and_unlisted_decisions_are_invalid_and_never_denials(project):
    log = decisions({"a": (0, 2), "d": (0, 4)})
    log["decision"] = ["yes", "no", "yes", None, "pending", ""]
    decision = {"column": "decision", "favorable": ["yes"], "unfavorable": ["no"]}
    found = scanned(project, log, decision=decision).result("DI")
    assert (found["value"], found["n_group"], found["invalid_decisions"]) == (2, 1, 3)


@pytest.mark.parametrize("command", ["check", "scan"])
def test_a_favorable_value_that_never_occurs_is_named_beside_those_that_do(project, command):
    project.load(decisions({"a": (0, 1), "d": (0, 1)}).assign(decision=["approved", "denied"]))
    project.configure(decision={"column": "decision", "favorable": ["accepted"]})
    ran = project.run(command)
    assert ran.status == 2
    assert 'monitors[0].decision.favorable is "accepted", but log' in ran.err
    assert 'holds "approved" and "denied". Use one of those.' in ran.err


def test_a_day_with_no_rows_is_stored_as_empty_and_resolves_nothing(project):
    scanned(project, decisions({"a": (600, 1000), "d": (200, 1000)}), now=30)
    series = project.results(metric="DI")
    assert [r["rows"] for r in series] == [2000] + [0] * 29
    assert all(r["value"] is None and r["reason"] for r in series[1:])
    assert [(a["state"], a["active"]) for a in project.alerts()] == [("firing", True)]


def test_ten_rows_in_windows_of_three_leave_one_pending(project):
    project.load(decisions({"a": (1, 2), "d": (4, 8)}))
    project.configure(window={"rows": 3})
    summary = project.scan(1)
    assert (summary["new_windows"], summary["pending_rows"]) == (3, 1)
    assert [r["rows"] for r in project.results(metric="DI")] == [3, 3, 3]
    assert project.json("status")[0]["pending_rows"] == 1


def test_late_outcomes_make_a_second_revision_and_the_first_is_kept(project):
    project.load(pd.DataFrame({"row": [1, 4], "repaid": [1, 1]}), "outcomes")
    outcome = project.at("outcomes") | {"join": {"id": "row"}} | WITH_OUTCOME
    scanned(project, decisions({"a": (2, 2), "d": (1, 2)}), outcome=outcome)
    first = project.result("DI")
    assert (first["value"], first["n_group"], first["outcome_coverage"]) == (0.5, 2, 0.5)
    project.load(pd.DataFrame({"row": [2, 3], "repaid": [0, 0]}), "outcomes")
    assert project.scan(day(1, hours=5))["revised_windows"] == 1
    kept = project.results("--all-revisions", metric="DI")
    assert [(r["revision"], r["outcome_coverage"]) for r in kept] == [(1, 0.5), (2, 1)]
    assert project.result("DI")["revision"] == 2


def test_the_day_that_clocks_go_forward_has_23_hours_and_each_row_counts_once(project):
    hours = pd.date_range("2024-03-09 05:00", "2024-03-12 03:00", freq="h", tz="UTC")
    log = decisions({"a": (30, 36), "d": (30, 35)}).assign(at=hours)
    window = {"every": "1d", "timezone": "America/New_York"}
    scanned(project, log, now=datetime(2024, 3, 12, 12, tzinfo=UTC), window=window)
    series = project.results(metric="DI")
    assert [r["rows"] for r in series] == [23, 24]  # d has no rows before the 10th
    assert series[0]["window_start"] == "2024-03-10T00:00:00-05:00"
    assert series[0]["window_end"] == "2024-03-11T00:00:00-04:00"


def test_times_with_no_zone_are_read_in_the_configured_one(project):
    local = pd.to_datetime(["2024-01-01 00:00", "2024-01-01 23:59", "2024-01-02 00:00"])
    project.load(decisions({"d": (1, 1), "a": (2, 2)}).assign(at=local))
    project.configure()
    ran = project.run("scan")
    assert (ran.status, "source.timezone" in ran.err) == (2, True)
    project.configure(source={"timezone": "Asia/Tokyo"})
    project.scan(3)
    series = project.results(metric="DI")
    assert [r["rows"] for r in series] == [2, 1, 0]
    assert series[0]["window_start"] == "2024-01-01T00:00:00+09:00"


def test_a_stratum_that_approves_everyone_adds_no_disparity_and_is_disclosed(project):
    mixed = decisions({"a": (2, 4), "d": (1, 2)}, s="mixed")
    easy = decisions({"a": (1, 1), "d": (5, 5)}, s="easy", first_id=100)
    found = scanned(project, pd.concat([mixed, easy]), strata="s").result("CDDPL")
    assert found["value"] == 0
    assert found["detail"]["one_decision_strata"] == ["easy"]


def test_a_person_of_62_is_in_the_band_that_starts_at_62(project):
    log = decisions({"x": (3, 5)}, age=[62, 61.9, 30, 80, np.nan])
    bands = {"groups": {"62+": ">= 62", "under 62": "< 62"}, "reference": "under 62"}
    found = scanned(project, log, facets={"age": bands}).result("DI")
    assert (found["group"], found["n_group"], found["n_unknown"]) == ("62+", 2, 1)
    assert found["value"] == 0.5


def test_a_nan_score_is_invalid_and_not_approved(project):
    project.load(decisions({"a": (0, 2), "d": (0, 3)}, score=[0.5, 0.9, 0.7, 0.1, np.nan]))
    if project.database:
        project.database.execute("UPDATE log SET score = 'NaN' WHERE score IS NULL")
    else:
        path = project.folder / "log.csv"
        path.write_text(path.read_text().replace(",\n", ",NaN\n"))
    project.configure(decision={"column": "score", "favorable": ">= 0.5"})
    project.scan(1)
    found = project.result("DI")
    assert (found["value"], found["invalid_decisions"]) == (0.5, 1)


def test_a_person_listed_twice_counts_once_unless_the_rows_conflict(project):
    people = {"person": [1, 1, 2, 3, 3, 4, 5, 5], "g": ["a", "A ", "a", "d", "d", "d", "a", "d"]}
    project.load(pd.DataFrame(people), "people")
    attributes = project.at("people") | {"join": {"id": "person"}}
    log = decisions({"x": (3, 5)}).drop(columns="g")
    found = scanned(project, log, attributes=attributes).result("DI")
    assert (found["rows"], found["n_reference"], found["n_group"]) == (5, 2, 2)
    assert (found["value"], found["n_unknown"]) == (0.5, 1)
    assert "1 rows count as unknown, as they have duplicates that conflict" in str(
        project.json("check")
    )


def test_error_rates_are_not_identifiable_when_only_approved_rows_have_outcomes(project):
    log = decisions({"a": (2, 3), "d": (2, 4)}, repaid=[1, 0, None, 1, 0, None, None])
    scanned(project, log, outcome=WITH_OUTCOME)
    for metric in ("TPR_GAP", "FPR_GAP", "EO"):
        found = project.result(metric)
        assert found["value"] is None
        assert found["reason"] == "not identifiable: only favorable decisions have outcomes"


def test_words_and_codes_that_look_like_other_types_stay_text(project):
    log = decisions({"a": (1, 1), "NULL": (1, 1), "NAN": (1, 1), "02134": (1, 1), "2134": (1, 1)})
    groups = {
        r["group"] for r in scanned(project, log, literal=["null", "nan"]).results(metric="DI")
    }
    assert groups == {"null", "nan", "02134", "2134"}


def test_pooled_values_and_intersections_have_their_own_references(project):
    log = decisions({"m": (4, 4), "f": (1, 4)}, race=list("wwbhwwbh"))
    facets = {
        "g": {"reference": "m"},
        "race": {"groups": {"minority": ["b", "h"], "other": ["w"]}, "reference": "other"},
    }
    scanned(project, log, facets=facets, intersections=[["g", "race"]])
    assert project.result("DI", facet="race")["value"] == pytest.approx((2 / 4) / (3 / 4))
    crossed = project.results(metric="DI", facet="g & race", reference="m & other")
    assert {r["group"]: r["value"] for r in crossed} == {
        "f & minority": 0,
        "f & other": 0.5,
        "m & minority": 1,
    }


def test_the_default_reference_is_the_largest_group_at_the_first_scan_and_stays(project):
    scanned(project, decisions({"x": (1, 2), "y": (2, 3)}), facets={"g": None})
    project.load(days([1, 2], {"x": (10, 20), "y": (1, 2)}))
    project.scan(3)
    assert [r["reference"] for r in project.results(metric="DI")] == ["y", "y", "y"]


def values(project):
    return {r["metric"]: r["value"] for r in project.results()}


def test_an_outcome_that_the_group_never_has_makes_kl_infinite_and_no_other_distance(project):
    log = decisions({"a": (1, 2), "d": (1, 2)}, repaid=[1, 0, 1, 1])
    found = values(scanned(project, log, outcome=WITH_OUTCOME))
    assert (found["KL"], project.result("KL")["reason"][:8]) == (None, "infinite")
    distances = [found[code] for code in ("TVD", "JS", "LP")]
    assert distances == pytest.approx([0.5, 0.2158, 0.7071], abs=5e-5)


def test_js_is_taken_from_the_midpoint_whatever_the_sizes_of_the_groups(project):
    log = decisions({"a": (4, 8), "d": (2, 4)}, repaid=[1] * 6 + [0, 0, 1, 0, 0, 0])
    found = scanned(project, log, outcome=WITH_OUTCOME).result("JS")
    assert found["value"] == pytest.approx(0.1308, abs=5e-5)


def test_treatment_equality_is_undefined_without_false_positives(project):
    log = decisions({"a": (5, 6), "d": (5, 45)}, repaid=1)
    found = scanned(project, log, outcome=WITH_OUTCOME).result("TE")
    assert (found["value"], found["reason"]) == (None, "the group has no false positives")


def test_flip_test_is_one_when_only_the_group_of_identical_people_is_denied(project):
    log = decisions({"a": (8, 8), "d": (0, 6)}, income=50)
    found = values(scanned(project, log, features=["income"]))
    assert (found["FT"], found["FT1"]) == (1, 1)


def test_an_irrelevant_column_in_dollars_leaves_flip_test_near_zero(project):
    random = np.random.default_rng(3)
    log = decisions({"a": (0, 1500), "d": (0, 500)}, dollars=random.normal(5e4, 2e4, 2000))
    log["merit"] = random.normal(np.where(log["g"] == "a", 0.5, -0.5))
    log["decision"] = (log["merit"] > 0).astype(int)
    found = values(scanned(project, log, features=["merit", "dollars"]))
    assert found["DPPL"] > 0.3
    assert abs(found["FT"]) < 0.03
