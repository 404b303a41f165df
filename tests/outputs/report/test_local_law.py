"""Local Law 144's categories and its published summary. The applicants are synthetic."""

import hashlib
import re

import pandas as pd
import pytest

from tests.outputs.report.pages import audited, page_of, people, report
from tests.project import Project, day, days

YES, NO = "Hispanic or Latino", "Not Hispanic or Latino"
FACETS = ("sex", "race", "ethnicity")
APPLICANTS = {
    ("male", "white", NO): (120, 200),
    ("female", "white", NO): (100, 200),
    ("male", "white", YES): (10, 60),
    ("female", None, YES): (8, 40),
    ("male", "black", NO): (40, 100),
    ("female", "black", NO): (30, 100),
    ("female", "Declined", NO): (5, 12),
    (None, "white", None): (10, 25),
}
DECIDED = ("--decision", "decision", "--favorable", "1")
FLAGS = (*DECIDED, *(word for name in FACETS for word in ("--facet", name)))
RACES, BOTH = "Race or ethnicity: selection rates", "Sex and race or ethnicity: selection rates"


@pytest.mark.parametrize("reader", [None, "ll144"])
def test_hispanic_people_of_any_race_or_none_are_one_category(tmp_path, reader):
    page = audited(tmp_path, people(APPLICANTS, *FACETS), *FACETS, reader=reader)
    races, both = page.table("local_law", RACES), page.table("local_law", BOTH)
    assert races[YES][1:4] == ["100", "18", "18.0%"]
    assert races[YES][4].startswith("0.327")  # over 220 / 400
    assert races["white (not Hispanic)"][1:] == ["400", "220", "55.0%", "1.000"]
    assert both[f"female & {YES}"][4].startswith("0.333")  # 20% over 60%
    assert re.findall(r"not in this table: (\d+)", page.text) == ["25", "37", "37"]


def test_a_selection_rate_is_over_everyone_with_or_without_a_decision(tmp_path):
    frame = people({"male": (50, 100), "female": (34, 100)}, "sex").astype({"decision": "Int64"})
    frame.loc[168:, "decision"] = None  # of the women's 68 decisions, half are favorable
    page = audited(tmp_path, frame, "sex")
    assert page.table("groups", "sex")["female"][4] == "1.000"
    assert page.table("local_law", "Sex: selection rates")["female"][1:] == [
        *("100", "34", "34.0%", "0.680 below four-fifths")
    ]
    assert "counted as not selected: 32." in page.text


def test_the_summary_is_dated_names_its_data_and_suppresses_nothing(tmp_path):
    frame = people(APPLICANTS | {("male", "pacific", NO): (1, 3)}, *FACETS)
    fact = ("--fact", "Distribution date=2025-06-01")
    page = page_of(tmp_path, frame, *FLAGS, "--for", "ll144", *fact)
    assert page.table("local_law", RACES)["pacific (not Hispanic)"] == [
        *("pacific (not Hispanic) under 2%", "3", "1", "33.3%", "0.606")
    ]
    assert re.search(r"Date of the audit \d{4}-\d\d-\d\d Individuals assessed 740", page.text)
    assert hashlib.sha256((tmp_path / "people.csv").read_bytes()).hexdigest() in page.text
    assert "Distribution date 2025-06-01" in page.text
    assert "Independent auditor To be stated by the employer" in page.text
    assert "pacific (not Hispanic)" not in audited(tmp_path, frame, *FACETS).text


def test_inferred_race_is_in_no_table_and_stops_the_summary(tmp_path):
    frame = people({"male": (50, 100), "female": (40, 100)}, "sex").assign(p=[0.2, 0.8] * 100)
    flags = (
        *DECIDED,
        "--facet",
        "sex",
        "--probability",
        "black=p",
        "--probability",
        "white=others",
    )
    law = page_of(tmp_path, frame, *flags).section("local_law")
    assert "No table by race: it is inferred" in law.text
    assert "black" not in law.text
    ask = ("audit", tmp_path / "people.csv", "--report", tmp_path / "s.html", "--for", "ll144")
    for more, fix in (((), "what people reported"), (("--min-cell", "5"), "Drop one of the two")):
        ran = Project(tmp_path).run(*ask, *flags, *more)
        assert (ran.status, fix in ran.err, (tmp_path / "s.html").exists()) == (2, True, False)


def test_a_monitor_without_the_intersections_keeps_ethnicity_and_says_what_to_add(tmp_path):
    project, log = Project(tmp_path), people(APPLICANTS, *FACETS)
    project.load(log.assign(id=log.index, at=day(0)))
    project.configure(facets=list(FACETS), metrics=["DI"])
    project.scan(1)
    page = report(project, "--for", "ll144")
    assert page.table("local_law", "Ethnicity: selection rates")[YES.lower()][3] == "18.0%"
    assert "[[race, ethnicity], [sex, ethnicity], [sex, race, ethnicity]]" in page.text


def test_as_of_fixes_the_facets_that_the_report_names(tmp_path):
    project = Project(tmp_path)
    project.load(days([0], {"a": (30, 50), "d": (20, 50)}, h=pd.Series(["x", "y"] * 50)))
    keys = {"facets": ["g", "h"], "metrics": ["DI"]}
    project.configure(report={"sex": "g"}, **keys)
    project.scan(1)
    then = ("--as-of", day(1).isoformat(), "--for", "ll144")
    before, fingerprint = report(project, *then), project.results()[0]["policy_fingerprint"]
    project.configure(report={"sex": "h"}, **keys)
    assert project.scan(day(1, 2))["events"] == 0
    assert "Sex (g)" in before.text
    assert report(project, *then).markup == before.markup
    assert "Sex (h)" in report(project, "--as-of", day(1, 2).isoformat(), "--for", "ll144").text
    assert {own["policy_fingerprint"] for own in project.results()} == {fingerprint}
