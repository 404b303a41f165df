"""Every engine reads controls, scores, overrides and reasons alike."""

import numpy as np
import pandas as pd

from monitor.core.cube import FINAL, REASONS, SCORE, State, decided
from monitor.sources.cases import window_cases
from tests.sources.contract.engines import FIRST, log, whole

QUICK = ("postgres", "duckdb")


def test_controls_are_read_from_the_log_and_the_attributes(source):
    rows = log(
        fico=[700.5, None, 1e-7, 640],
        kind=["Buy", " buy", "refi", "NULL"],
        decision=[1, 0, 1, 0],
        who=whole(7, 7, 8, None),
    )
    source.load(rows)
    incomes = {"who": [7, 7, 8, 8], "income": ["$1,200", "$1,200", "5", "6"]}
    source.load(pd.DataFrame(incomes), "people")
    keys = {"attributes": {"table": "people", "join": {"who": "who"}}, "person": "who"}
    with source.snapshot(controls=["fico", "kind", "income"], **keys) as snapshot:
        ((_, found),) = window_cases(snapshot, [FIRST], [4])
    order = [1, 3, 0, 2]  # of the hashes of the ids
    kind, fico, income = (found.controls[name] for name in ("kind", "fico", "income"))
    np.testing.assert_equal(fico.values, rows["fico"][order].to_numpy())
    np.testing.assert_equal(income.values, [1200, np.nan, 1200, np.nan])
    labels = [None if np.isnan(code) else kind.levels[int(code)] for code in kind.values]
    assert labels == ["buy", None, "buy", "refi"]
    assert found.responses[""].tolist() == [1, 1, 0, 0]
    assert found.people[0] == found.people[2] != found.people[3] > found.people[1] == -1
    assert found.share == 1


def test_a_score_keeps_three_digits_and_more_near_one(source):
    source.load(log(score=[723, 0.12345, 0.9004, 0.9876, 0.998765, 0.99998765, 1, -0.9999]))
    bins = {value for _, value in source.cube(score={"column": "score"}).margins["g", SCORE]}
    assert bins == {"723", "0.123", "0.9", "0.988", "0.9988", "0.999988", "1", "-1"}


def test_final_decisions_and_reasons_in_two_columns_are_counted(source):
    rows = {"decision": [0, 0, 1], "last": whole(1, None, 0), "more": whole(7, None, None)}
    source.load(log(**rows, why=["DTI; ltv", "dti", None]))
    decision = {"column": "decision", "favorable": [1], "final": "last"}
    margins = source.cube(decision=decision, reasons=["why", "more"]).margins

    def denials(axis):
        return {v: decided(own, State.UNFAVORABLE) for (_, v), own in margins["g", axis].items()}

    assert denials(REASONS) == {"dti": 2, "ltv": 1, "7": 1}
    assert denials(FINAL) == {"favorable": 1, "invalid": 1, "unfavorable": 0}
