"""Counterfactuals, categories and numbers, on tables small enough to work out on paper."""

from math import log, sqrt

import pandas as pd
import pytest

import monitor
from monitor.core.errors import InputError
from tests.project import decisions


def audited(table, columns, **options):
    """From {row: copies}."""
    rows = pd.DataFrame([row for row, n in table.items() for _ in range(n)], columns=columns)
    found = monitor.audit(rows, facets={"g": "a"}, decision="decision", **options)
    return found.frame.set_index("metric")


def assert_values(found, expected):
    assert found["value"][list(expected)].to_dict() == pytest.approx(expected, abs=1e-12)


def test_counterfactual_differences_count_the_decisions_that_flip():
    a = {("a", 1, 1): 12, ("a", 1, 0): 3, ("a", 0, 1): 1, ("a", 0, 0): 4, ("a", 1, None): 7}
    d = {("d", 1, 1): 2, ("d", 1, 0): 1, ("d", 0, 1): 4, ("d", 0, 0): 3}
    found = audited(a | d, ["g", "decision", "other"], favorable=1, counterfactual="other")
    assert_values(found, {"CD1": 9 / 30, "CD2": 0.3, "CD3": 0.3 / 0.7, "MCNEMAR_FLIP": 25 / 9})
    assert found["p_value"]["MCNEMAR_FLIP"] == 2 * (1 + 9 + 36) / 2**9


def test_the_unpaired_table_is_opt_in_and_rejects_a_model_that_is_fair():
    table = {(g, decision): n for g in "ad" for decision, n in ((1, 70), (0, 30))}
    assert "MCNEMAR_TABLE" not in audited(table, ["g", "decision"], favorable=1).index
    found = audited(table, ["g", "decision"], favorable=1, metrics=["DPPL", "MCNEMAR_TABLE"])
    assert_values(found, {"DPPL": 0, "MCNEMAR_TABLE": (30 - 70) ** 2 / 100})
    assert "no test of fairness" in found["detail"]["MCNEMAR_TABLE"]["note"]
    with pytest.raises(InputError, match="no interval to judge"):
        audited(table, ["g", "decision"], favorable=1, limits={"MCNEMAR_TABLE": {"max": 4}})


@pytest.mark.parametrize(
    "alerts",
    [{"limits": {"MCNEMAR_TABLE": {"max": 4}}}, {"drift": {"tolerance": {"MCNEMAR_TABLE": 1}}}],
)
def test_the_unpaired_table_is_refused_in_alerts(files, alerts):
    files.load(decisions({"a": (1, 2), "d": (1, 2)}))
    files.configure(alerts=alerts)
    ran = files.run("check")
    assert (ran.status, "MCNEMAR_TABLE has no interval to judge" in ran.err) == (2, True)


def test_categories_report_the_label_that_is_furthest_from_parity():
    # Decided x, y, z: 10, 6, 4 in a and 2, 4, 4 in d. Observed: 8, 8, 4 and 5, 2, 3.
    a = {"axx": 8, "axy": 2, "ayy": 6, "azz": 4}
    d = {"dxx": 2, "dyx": 3, "dyy": 1, "dzy": 1, "dzz": 3}
    table = {tuple(row): n for row, n in (a | d).items()}
    found = audited(table, ["g", "decision", "y"], outcome="y", type="categories")
    assert_values(
        found,
        {
            "DPPL": 10 / 20 - 2 / 10,
            "DI": (2 / 10) / (10 / 20),  # further from 1, as a ratio, than z's 2
            "DPL": 8 / 20 - 2 / 10,
            "TPR_GAP": 1 - 2 / 5,
            "DCA": 8 / 10 - 5 / 2,
            "DAR": 1 - 1 / 4,
            "AD": 18 / 20 - 6 / 10,
            "KL": 0.4 * log(0.4 / 0.5) + 0.4 * log(0.4 / 0.2) + 0.2 * log(0.2 / 0.3),
            "TVD": 0.2,
            "LP": sqrt(0.06),
            "KS": 0.2,
        },
    )
    assert found["detail"]["DI"]["label"] == "x"
    assert found["detail"]["DI"]["labels"] == pytest.approx({"x": 0.4, "y": 4 / 3, "z": 2})


def test_numbers_are_compared_by_their_means_and_distributions():
    # Decided: mean 4 and variance 4 in a, 7 and 4 in d. Observed: means 5 and 3.5.
    a = {("a", 2, 4): 1, ("a", 4, 5): 1, ("a", 6, 6): 1}
    d = {("d", 5, 2.5): 1, ("d", 7, 4): 1, ("d", 9, 4): 1}
    options = {"outcome": "y", "type": "number"}
    found = audited(a | d, ["g", "decision", "y"], adverse="high", **options)
    assert_values(
        found,
        {
            "DPPL": -3,
            "DI": 7 / 4,
            "SMD": 1.5,
            "DPL": 1.5,
            "DCA": 5 / 4 - 3.5 / 7,
            "DCR": 3.5 / 7 - 5 / 4,
            "DAR": 4 / 5 - 7 / 3.5,
            "DRR": 7 / 3.5 - 4 / 5,
            "KS": 2 / 3,
            "TVD": 2 / 3,
        },
    )
    assert not {"TPR_GAP", "CDDPL", "AD", "TE"} & set(found.index)
    assert_values(audited(a | d, ["g", "decision", "y"], adverse="low", **options), {"SMD": -1.5})
