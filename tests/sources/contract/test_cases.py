"""Every engine gives a regression the same rows."""

import numpy as np
import pandas as pd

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
