"""The page of one file. All the data is synthetic, but for Berkeley's admissions."""

import pandas as pd
import pytest
from statsmodels.stats.proportion import proportion_confint

from tests.outputs.report.pages import audited, people

HIRING = {
    ("male", "white"): (120, 200),
    ("female", "white"): (100, 200),
    ("male", "black"): (40, 100),
    ("female", "black"): (30, 100),
    ("female", "pacific"): (6, 12),
    ("male", None): (10, 25),
}


def test_the_four_fifths_table_is_against_the_highest_rate_not_the_reference(tmp_path):
    page = audited(tmp_path, people({"a": (48, 80), "b": (12, 40), "c": (250, 500)}, "g"), "g")
    low, high = proportion_confint(12, 40, method="wilson")
    assert page.table("groups", "g")["b"] == [
        *("b", "40 6.5%", "12", f"30.0% {low:.1%} to {high:.1%}", "0.500 below four-fifths"),
        *("p = 0.002 z = -3.10", "8", "12"),  # z = -0.3 / sqrt(0.25 * (1/40 + 1/80))
    ]
    assert "For g = b, the rate of favorable decisions is below four-fifths" in page.findings
    assert "30.0%, against 60.0% for a" in page.findings
    assert page.markup.index('id="findings"') < page.markup.index('id="metrics"')
    assert not any(word in page.text.lower() for word in ("complian", "illegal"))


def test_a_ratio_just_under_four_fifths_is_not_rounded_up_to_it(tmp_path):
    page = audited(tmp_path, people({"a": (5000, 5000), "b": (3999, 5000)}, "g"), "g")
    assert page.table("groups", "g")["b"][4] == "0.7998 below four-fifths"


def test_local_law_144_has_sex_race_and_both_with_unknowns_and_groups_under_two_percent(tmp_path):
    facets = ("Gender", "applicant_race")
    page = audited(tmp_path, people(HIRING, *facets), *facets, intersections=[facets[::-1]])
    sex = page.table("local_law", "Sex (Gender): selection rates")
    assert sex["female"] == ["female", "312", "136", "43.6%", "0.833"]  # over 170 / 325
    race = page.table("local_law", "Race or ethnicity (applicant_race): selection rates")
    assert race["pacific"] == ["pacific under 2%", "12", "6", "50.0%", "0.909"]
    caption = "Sex and race or ethnicity (applicant_race & Gender): selection rates"
    assert page.table("local_law", caption)["black & female"][3:] == [
        "30.0%",
        "0.500 below four-fifths",
    ]
    assert page.section("local_law").text.count("not in this table: 25.") == 2


def test_missing_tables_are_named_with_how_to_add_them(tmp_path):
    law = audited(tmp_path, people(HIRING, "sex", "origin"), "sex", "origin").section("local_law")
    assert "No table by race" in law.text
    assert "--intersection sex,race" in law.text
    assert "--score" in law.text


def test_a_highest_rate_from_a_group_under_two_percent_comes_with_ratios_without_it(tmp_path):
    frame = people({"a": (500, 1000), "b": (450, 1000), "c": (20, 20)}, "g")
    assert "Against a, the highest of the others, the ratios are: b 0.900" in (
        audited(tmp_path, frame, "g").section("groups").text
    )


def scored():
    """Scores of 1 to 40, whose median is 20.5. Men have 1-5 and 26-40."""
    sexes = ["male"] * 5 + ["female"] * 20 + ["male"] * 15
    return pd.DataFrame({"sex": sexes, "points": range(1, 41), "decision": [0, 1] * 20})


def test_the_scoring_rate_is_the_share_above_the_median_of_everyone(tmp_path):
    page = audited(tmp_path, scored(), "sex", score="points")
    rows = page.table("local_law", "Sex: scoring rates of points")
    assert rows["female"] == ["female", "20", "5", "25.0%", "0.333 below four-fifths"]
    assert (
        "is 20.5. Values strictly above it count: 50.0% of 40. These counts are exact" in page.text
    )
    assert page.section("scores").markup.count("<svg") == 2


@pytest.mark.parametrize(
    ("adverse", "side", "worse"), [("low", "above", "female"), ("high", "below", "male")]
)
def test_a_numeric_decision_is_a_score_counted_on_its_favorable_side(
    tmp_path, adverse, side, worse
):
    page = audited(tmp_path, scored(), "sex", decision="points", kind="number", adverse=adverse)
    assert page.table("local_law", "Sex: scoring rates of points")[worse][2:4] == ["5", "25.0%"]
    assert f"For sex = {worse}, the share {side} the median is below four-fifths" in page.findings


def test_a_risk_score_is_counted_below_its_median(tmp_path):
    frame = scored().assign(decision=[1] * 20 + [0] * 20)
    page = audited(tmp_path, frame, "sex", score="points")
    assert "Low values are the favorable ones here" in page.text
    assert "For sex = male, the share with points below the median" in page.findings


def test_each_category_of_a_decision_has_its_own_rates(tmp_path):
    frame = scored().assign(decision=["lead"] * 10 + ["support"] * 30)
    page = audited(tmp_path, frame, "sex", kind="categories")
    assert page.table("local_law", "Sex: “lead” rates")["male"][1:] == ["20", "5", "25.0%", "1.000"]


def test_a_file_with_no_decisions_speaks_of_outcomes(tmp_path):
    frame = people({"a": (48, 80), "b": (12, 40)}, "g").rename(columns={"decision": "repaid"})
    page = audited(tmp_path, frame, "g", decision=None, outcome="repaid")
    assert "rate of favorable outcomes is below" in page.findings
    assert "Error rates" not in page.text


def test_outcomes_for_the_approved_alone_give_no_error_rates(tmp_path):
    frame = people({"a": (60, 80), "b": (50, 80)}, "g")
    frame["repaid"] = pd.Series([1, 0] * 80).where(frame.decision == 1)
    page = audited(tmp_path, frame, "g", outcome="repaid")
    assert page.table("error_rates", "g")["b"][2].startswith("not identifiable")
    assert "(EO) can't be judged here for any group. Not identifiable" in page.findings


def test_berkeleys_gap_reverses_within_departments(tmp_path):
    men = [(512, 313), (353, 207), (120, 205), (138, 279), (53, 138), (22, 351)]
    women = [(89, 19), (17, 8), (202, 391), (131, 244), (94, 299), (24, 317)]
    counts = {
        (sex, department): (admitted, admitted + rejected)
        for sex, own in (("men", men), ("women", women))
        for department, (admitted, rejected) in zip("abcdef", own, strict=True)
    }
    page = audited(tmp_path, people(counts, "sex", "dept"), "sex", strata="dept")
    assert "DPPL is 0.142 overall, but CDDPL is -0.019" in page.findings
    row = page.table("strata", "sex: women, against men")["a"]
    assert (row[1], row[2], row[3][:5]) == ("82.4% of 108", "62.1% of 825", "-20.3")


def test_a_file_in_which_nobody_is_selected_has_no_ratios_and_says_so(tmp_path):
    page = audited(tmp_path, people({"a": (0, 50), "b": (0, 50)}, "g"), "g")
    assert page.table("groups", "g")["b"][4] == "undefined"
    assert "The file may be misread" in page.findings
    assert "No flag" not in page.findings


def test_many_groups_are_all_listed_though_few_get_every_metric(tmp_path):
    frame = people({f"g{n:02}": (15, 30) for n in range(40)}, "g")
    page = audited(tmp_path, frame, "g", metrics=["DI"])
    assert len(page.table("groups", "g")) == 40
    assert len(page.table("metrics", "Further groups")) == 39 - 16
