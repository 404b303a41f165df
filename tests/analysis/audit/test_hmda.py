"""`--preset hmda`, on synthetic applications, against pandas."""

import json

import pandas as pd
import pytest

import monitor
from tests.analysis.audit.mortgages import mortgages
from tests.project import Project

BLACK = "Black or African American"
APPLICATIONS = mortgages()
DECIDED = APPLICATIONS.query("action_taken <= 3")


def run(folder, frame, *flags, name="hmda.csv", **saving):
    path = folder / name
    frame.to_parquet(path) if name.endswith("parquet") else frame.to_csv(
        path, index=False, **saving
    )
    return Project(folder).run("audit", path, "--preset", "hmda", "--metric", "DI", *flags)


def snapshot(frame):
    renamed = frame.rename(columns={"loan_to_value_ratio": "combined_loan_to_value_ratio"})
    return renamed.rename(columns=lambda name: name.replace("-", "_"))


@pytest.mark.parametrize(
    ("frame", "saving"),
    [
        (APPLICATIONS, {}),
        (snapshot(APPLICATIONS), {"sep": "|"}),
        (snapshot(APPLICATIONS), {"name": "hmda.parquet"}),
    ],
    ids=["browser", "snapshot", "parquet"],
)
def test_only_credit_decisions_count_and_codes_are_no_numbers(tmp_path, frame, saving):
    narrowed = ("--where", "open-end_line_of_credit!=1", "--where", "loan_to_value_ratio<=90")
    ran = run(tmp_path, frame, *narrowed, "--by-group", "-f", "json", **saving)
    rows = DECIDED[pd.to_numeric(DECIDED["loan_to_value_ratio"], errors="coerce") <= 90]
    rows = rows[(rows["open-end_line_of_credit"] != "1") & (rows["derived_race"] == BLACK)]
    found = {own["group"]: own for own in json.loads(ran.out) if own["facet"] == "derived_race"}
    black = found[BLACK.lower()]
    assert (black["count"], black["favorable"]) == (len(rows), (rows["action_taken"] < 3).sum())
    rates = pd.to_numeric(rows["interest_rate"], errors="coerce")
    assert black["mean:interest_rate"] == pytest.approx(rates.mean())
    assert found["white"]["is_reference"]
    assert "race not available" not in found
    assert "Rows read" in ran.err
    assert "Warning" not in ran.err


def test_the_population_table_has_each_exclusion(tmp_path):
    ran = run(tmp_path, APPLICATIONS, "--where", "loan_purpose=1", "--where", "action_taken!=2")
    said, counts = " ".join(ran.out.split()), APPLICATIONS["action_taken"].value_counts()
    kept = APPLICATIONS.query("action_taken in (1, 3)")
    homes = kept.query("loan_purpose == 1")
    unknown = (homes["derived_race"] == "Race Not Available").sum()
    assert [n for n in (2, 4, 5, 6, 7, 8) if f"(action_taken {n}) {counts[n]} " not in said] == []
    assert f'loan_purpose is "1" {len(kept) - len(homes)} In the population {len(homes):,}' in said
    assert f"derived_race {unknown} 0 {len(homes) - unknown:,}" in said


def test_the_callers_arguments_add_to_the_presets_or_replace_them():
    frame = APPLICATIONS.assign(income=1111, interest_rate=[1111, 8888, 6] * 1_000)
    found = monitor.audit(
        frame,
        preset="hmda",
        facets={"derived_sex": "Female", "applicant_age": None},
        prices=["income"],
        metrics=["DI"],
    ).by_group
    references = found[found["is_reference"]].set_index("facet")["group"]
    assert (references["derived_sex"], references["derived_race"]) == ("female", "white")
    assert sorted(found.query("facet == 'applicant_age'")["group"]) == ["25-34", "45-54", "65-74"]
    assert (set(found["mean:income"]), set(found["mean:interest_rate"].dropna())) == ({1111}, {6})


def test_another_file_or_preset_is_refused(tmp_path, loans):
    ran = run(tmp_path, loans)
    assert (ran.status, "public file for 2018 or later" in ran.err) == (2, True)
    with pytest.raises(monitor.InputError, match='Use "hmda"'):
        monitor.audit(APPLICATIONS, preset="cra")
