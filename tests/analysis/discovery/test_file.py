"""`biasmon discover FILE`, checked against pandas."""

import io
import json
import sys

import numpy as np
import pandas as pd
import pytest

RULE = "region = West and tenure < 6"
DECISIONS = ("--decision", "decision", "--favorable", "1")
ERRORS = (*DECISIONS, "--outcome", "repaid")


@pytest.fixture
def discover(files):
    def run(frame, *flags):
        frame.to_csv(files.folder / "loans.csv", index=False)
        return files.run("discover", files.folder / "loans.csv", *flags)

    return run


@pytest.fixture
def found(discover):
    def run(frame, *flags):
        ran = discover(frame, *flags, "--format", "json")
        assert ran.status == 0, ran.err
        return json.loads(ran.out)

    return run


def pocket(frame):
    return (frame.region == "West") & (frame.tenure < 6)


@pytest.mark.parametrize("most", [100_000, 2_500])
def test_counts_are_of_the_whole_table_even_from_a_sample(found, loans, monkeypatch, most):
    monkeypatch.setattr("monitor.analysis.discovery.run.SAMPLE_ROWS", most)
    loans["repaid"] = loans.repaid.where(loans.index % 10 > 0)
    result = found(loans, *ERRORS)
    (finding,) = result["findings"]
    known = loans.dropna(subset="repaid")
    rates = (known.decision != known.repaid).groupby(pocket(known)).mean()
    assert (finding["rule"], finding["rows"]) == (RULE, pocket(loans).sum())
    assert finding["counted_rows"] == pocket(known).sum()
    assert [finding["rest_rate"], finding["rate"]] == pytest.approx(list(rates))
    assert any("sample" in note for note in result["notes"]) == (most < len(loans))


def test_ids_times_and_the_score_are_no_features(found, loans):
    extra = {
        "reference": [f"A-{i:x}" for i in range(len(loans))],
        "serial": np.arange(len(loans))[::-1],
        "createdAt": 1_700_000_000 + loans.index % 50,
        "branch_id": loans.index % 7,
        "risk": loans.repaid,
    }
    result = found(loans.assign(**extra), *ERRORS, "--score", "risk", "--facet", "region")
    assert result["features"] == ["branch_id", "debt", "region", "tenure"]
    assert set(result["left_out"]) == {"id", "at", "reference", "serial", "createdAt"}


def test_fair_decisions_give_an_empty_list(found, loans):
    result = found(loans, *ERRORS, "--rate", "decision")
    assert (result["measure"], result["findings"], result["reason"]) == ("decision", [], None)


def test_without_outcomes_the_worse_off_side_of_the_decision_rate_is_named(found, loans):
    frame = loans.assign(decision=(loans.tenure >= 8).astype(int)).drop(columns="repaid")
    result = found(frame, *DECISIONS)
    assert [(f["rule"], f["rate"], f["rest_rate"]) for f in result["findings"]] == [
        ("tenure < 8", 0, 1)
    ]
    assert "gives the decision exactly" in result["notes"][0]


def test_outcomes_of_approvals_alone_give_no_error_rate(found, loans):
    loans["repaid"] = loans.repaid.where(loans.decision == 1)
    asked = found(loans, *ERRORS, "--rate", "error")
    assert (asked["findings"], asked["reason"][:16]) == ([], "not identifiable")
    default = found(loans, *ERRORS)
    assert (default["measure"], "not identifiable" in default["notes"][0]) == ("decision", True)


def test_repeated_people_cannot_confirm_their_own_luck(found):
    random = np.random.default_rng(0)
    people = pd.DataFrame(random.random((300, 3)), columns=["a", "b", "c"])
    frame = pd.concat([people.assign(decision=random.integers(0, 2, 300), who=people.index)] * 20)
    for flags in (["--person", "who"], []):
        result = found(frame, *DECISIONS, *flags)
        assert result["findings"] == []
        assert result["searched_rows"] + result["held_out_rows"] == 300


def test_rules_are_searched_without_scikit_learn(found, loans, monkeypatch):
    monkeypatch.delitem(sys.modules, "monitor.analysis.discovery.clusters", raising=False)
    monkeypatch.setitem(sys.modules, "sklearn.cluster", None)
    result = found(loans, *ERRORS)
    assert result["findings"][0]["rule"] == RULE
    assert "Only rules were searched" in result["notes"][0]


def test_the_file_of_ids_holds_the_rules_rows_as_text(discover, loans, tmp_path):
    out = tmp_path / "review.csv"
    loans["id"] = [f"=A{i}" for i in loans.index]
    ran = discover(loans, *ERRORS, "--ids", out, "--id", "id", "--format", "csv")
    assert list(pd.read_csv(out)["id"]) == [f"'{own}" for own in loans.id[pocket(loans)]]
    assert list(pd.read_csv(io.StringIO(ran.out))["rule"]) == [RULE]
    assert out.stat().st_mode & 0o777 == 0o600
    assert RULE in discover(loans, *ERRORS, "--ids", out).out
    assert list(pd.read_csv(out)["row"]) == list(loans.index[pocket(loans)] + 1)
    before = out.read_bytes()
    assert discover(loans, *ERRORS, "--ids", out, "--feature", "nope").status == 2
    assert out.read_bytes() == before
    assert discover(loans, *ERRORS, "--ids", out, "--rate", "decision").status == 0
    assert out.read_text() == "row,finding,rule\n"
    assert (
        "which this command reads" in discover(loans, *ERRORS, "--ids", tmp_path / "loans.csv").err
    )
    assert sorted(path.name for path in tmp_path.iterdir()) == ["loans.csv", "review.csv"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ((), "Name the column of decisions with --decision"),
        (("--decision", "decision"), 'holds "0" and "1". Say which is good'),
        (("--decision", "region", "--favorable", "yes"), '--favorable is "yes"'),
        ((*DECISIONS, "--feature", "tenur"), 'Did you mean "tenure"?'),
        ((*ERRORS, "--feature", "repaid"), "which is the outcome"),
        ((*DECISIONS, "--rate", "error"), "--rate error needs outcomes"),
        ((*DECISIONS, "--outcome-favorable", "0"), "--outcome-favorable needs outcomes"),
        ((*DECISIONS, "--id", "key"), '--id names the column "key"'),
        ((*DECISIONS, "--ids", "out.txt"), "ends in .csv"),
        ((*DECISIONS, "--stored"), "--stored is for --monitor"),
    ],
)
def test_bad_input_is_explained(discover, loans, flags, message):
    ran = discover(loans.head(300), *flags)
    assert (ran.status, ran.out) == (2, "")
    assert message in ran.err
