"""`monitor.audit`, on DataFrames as analysts have them."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier

import monitor
from tests.scenarios.manual.pages import blocks

DECIDED = {"facets": {"sex": "male"}, "decision": "decision", "favorable": "approved"}
FULL = DECIDED | {"outcome": "repaid", "outcome_favorable": 1, "features": "income"}

RESHAPED = {
    "repeated index": lambda f: f.set_axis([7] * len(f)),
    "two-level index": lambda f: f.set_index(["age", "sex"], drop=False),
    "date index": lambda f: f.set_axis(pd.date_range("2024-01-01", periods=len(f))[::-1]),
    "categories": lambda f: f.astype(dict.fromkeys(("sex", "decision", "repaid"), "category")),
    "nullable": lambda f: f.convert_dtypes(),
    "arrow": lambda f: f.convert_dtypes(dtype_backend="pyarrow"),
    "objects": lambda f: f.astype(object),
    "booleans": lambda f: f.astype({"repaid": bool}),
    "floats": lambda f: f.astype({"repaid": "float32", "income": "float32"}),
    "other columns": lambda f: f.assign(notes=[[{}]] * len(f)).rename(columns={"age": 0}),
}


def values(result):
    return dict(zip(result.frame["metric"], result.frame["value"], strict=True))


def stricter_with_women(rows):
    least = np.where(rows["sex"] == "male", 58, 67)
    return np.where(rows["income"] >= least, "approved", "denied")


@pytest.mark.filterwarnings("error")
def test_the_result_is_a_tidy_frame(loans):
    result = monitor.audit(loans, **FULL, limits={"DI": {"min": 0.9}, "EO": {"max": 0.1}})
    frame = result.frame
    assert not frame.duplicated(["facet", "group", "metric"]).any()
    assert set(frame[["value", "low", "high", "p_value"]].dtypes) == {np.dtype("float64")}
    assert (frame["value"].isna() == frame["reason"].notna()).all()
    assert (values(result)["DI"], values(result)["DPL"]) == pytest.approx((0.8, 0.25))
    assert list(result.breaches["metric"]) == ["DI"]


def test_a_limit_written_as_a_float_is_met_exactly(loans):
    limits = {"DI": {"min": 0.8}, "DPPL": {"max": 0.15}}
    assert monitor.audit(loans, **DECIDED, limits=limits).breaches.empty


def test_the_input_is_unchanged_even_by_a_model_that_edits_its_rows(loans):
    def careless(rows):
        decided = stricter_with_women(rows)
        rows["income"] = 0
        return decided

    before = loans.copy()
    monitor.audit(loans, facets="sex", favorable="approved", predict=careless)
    pd.testing.assert_frame_equal(loans, before)


@pytest.mark.parametrize("decision", ["decision", None])
def test_a_scikit_learn_model_gives_the_counterfactuals_worked_out_by_hand(loans, decision):
    """The tree approves men in places 0-14 and women in 0-11, so places 12-14 flip."""
    inputs = make_column_transformer((OneHotEncoder(), ["sex"]), ("passthrough", ["income"]))
    model = make_pipeline(inputs, DecisionTreeClassifier(random_state=0))
    model.fit(loans, loans["decision"])
    some = loans.drop(index=[*range(20, 29), 32])  # leaves 10 women, of whom 2 flip
    found = values(monitor.audit(some, **DECIDED | {"decision": decision}, predict=model.predict))
    expected = {"CD1": 5 / 30, "CD2": 2 / 10 - 3 / 20, "CD3": 0.05 / 0.35, "DI": 0.3 / 0.75}
    assert {code: found[code] for code in expected} == pytest.approx(expected)


@pytest.mark.parametrize("how", RESHAPED)
def test_dtypes_and_indexes_change_nothing(loans, how):
    plain, odd = (
        monitor.audit(frame, **FULL, predict=stricter_with_women).frame
        for frame in (loans, RESHAPED[how](loans))
    )
    pd.testing.assert_frame_equal(odd, plain)


@pytest.mark.parametrize("nothing", [None, np.nan, pd.NA])
def test_a_missing_group_is_unknown_and_a_missing_decision_is_invalid(nothing):
    frame = pd.DataFrame(
        {"g": ["a", "a", "d", "d", "d", nothing], "y": [True, True, True, False, nothing, False]}
    )
    with pytest.warns(UserWarning, match="16.7% of the frame.y is neither"):
        found = monitor.audit(frame, facets={"g": "a"}, decision="y", favorable=True, metrics="DI")
    (row,) = found.frame.itertuples()
    assert (row.value, row.n_unknown, row.invalid_decisions) == (0.5, 1, 1)


def test_a_frame_in_which_everyone_is_denied_warns(loans):
    with pytest.warns(UserWarning, match='favorable is "approved"'):
        found = values(monitor.audit(loans.assign(decision="denied"), **DECIDED))
    assert found["DPPL"] == 0
    assert np.isnan(found["DI"])


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ({"facets": "sx"}, '^facets is "sx".*Did you mean "sex"'),
        ({"facets": []}, "with facets"),
        ({"facets": {"sex": "man"}}, "^facets sex reference"),
        ({"favorable": None}, "with favorable"),
        ({"favorable": "yes"}, '^favorable is "yes"'),
        ({"features": ["pay"]}, "^features is"),
        ({"strata": [["income"]]}, "^strata is not a column's name"),
        ({"score": 5}, '^score is "5", but'),
        ({"metrics": ["XY"]}, "^metrics is"),
        ({"limits": {"DI": 0.8}}, "^limits DI"),
        ({"intersections": ["sex", "age"]}, "^intersections is"),
        ({"predict": DecisionTreeClassifier()}, "^predict is not a function"),
        ({"predict": lambda rows: np.ones((len(rows), 2))}, "^predict returned the shape"),
        ({"predict": lambda rows: rows["repaid"]}, '^predict returned "0" and "1"'),
    ],
)
def test_an_error_names_the_argument(loans, arguments, named):
    with pytest.raises(monitor.InputError, match=named) as raised:
        monitor.audit(loans, **DECIDED | arguments)
    assert "--" not in str(raised.value)


@pytest.mark.filterwarnings("ignore:The .future.infer_string. option is deprecated")
def test_a_reason_is_plain_text(loans):
    with pd.option_context("future.infer_string", False):
        reasons = monitor.audit(loans, **DECIDED).frame["reason"].dropna()
    assert set(map(type, reasons)) == {str}


def test_an_empty_frame_and_what_is_no_frame_are_refused(loans):
    for given, cause in ((loans[:0], "no rows"), (loans.to_dict(), "not a pandas DataFrame")):
        with pytest.raises(monitor.InputError, match=cause):
            monitor.audit(given, **DECIDED)


def test_importing_the_package_or_its_commands_loads_no_pandas():
    code = "import sys, monitor, monitor.cli; sys.exit('pandas' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.usefixtures("folder")
def test_the_manuals_example_runs():
    names = {}
    exec(blocks("guides/audit-a-file", "python")[0], names)
    assert values(names["result"])["CD1"] == 0.25  # places 5-9, of 20


def test_columns_may_be_labelled_by_numbers(loans):
    numbered = loans.set_axis(range(6), axis=1)
    found = monitor.audit(numbered, facets={0: "male"}, decision=4, favorable="approved")
    assert found.frame.set_index("metric").loc["DI", "value"] == 0.8


def test_decisions_that_come_back_in_another_order_are_refused(loans):
    with pytest.raises(monitor.InputError, match="another order"):
        monitor.audit(loans[::-1], **DECIDED, predict=lambda rows: rows["decision"].sort_index())


def priced(rows):
    random = np.random.default_rng(0)
    facets = {name: random.choice(["a", "b", "c"], rows) for name in ("race", "sex", "age")}
    return pd.DataFrame(facets).assign(
        decision=random.integers(0, 2, rows),
        repaid=random.integers(0, 2, rows),
        person=random.integers(0, rows, rows),
        **{name: random.lognormal(1, 1, rows) for name in ("fee", "cost", "score")},
    )


PRICED = {
    "facets": dict.fromkeys(["race", "sex", "age"], "a"),
    "intersections": [["race", "sex"]],
    "decision": "decision",
    "favorable": 1,
    "prices": ["fee", "cost"],
    "metrics": ["KS:fee", "KS:cost", "DPPL:fee"],
}


def assert_prices_agree(frame, found, tolerance):
    from scipy.stats import ks_2samp

    values = found[(found["facet"] == "age") & (found["group"] == "b")].set_index("metric")["value"]
    a, b = (frame[frame["age"] == group] for group in "ab")
    assert values["DPPL:fee"] == pytest.approx(a["fee"].mean() - b["fee"].mean(), abs=1e-6)
    for name in ("fee", "cost"):
        expected = ks_2samp(a[name], b[name]).statistic
        assert values[f"KS:{name}"] == pytest.approx(expected, abs=tolerance)


def test_unrounded_prices_may_together_have_more_cells_than_the_cap(monkeypatch):
    monkeypatch.setattr("monitor.core.caps.CELLS_PER_WINDOW", 200)
    monkeypatch.setattr("monitor.sources.sql.queries._EXACT_CELLS_A_QUERY", 200)
    frame = priced(150)
    assert_prices_agree(frame, monitor.audit(frame, **PRICED).frame, 1e-12)


@pytest.mark.slow
def test_histograms_that_are_counted_apart_give_the_same_results(monkeypatch):
    keys = PRICED | {"person": "person", "score": "score", "outcome": "repaid", "metrics": ()}
    together = monitor.audit(priced(600), **keys).frame
    monkeypatch.setattr("monitor.sources.sql.queries._EXACT_CELLS_A_QUERY", 0)
    pd.testing.assert_frame_equal(monitor.audit(priced(600), **keys).frame, together)


@pytest.mark.slow
@pytest.mark.parametrize(("rows", "tolerance"), [(40_000, 1e-12), (150_000, 1e-3)])
def test_several_unrounded_numbers_fit_in_the_default_memory(rows, tolerance):
    frame = priced(rows)
    found = monitor.audit(frame, **PRICED, score="score", outcome="repaid").frame
    assert_prices_agree(frame, found, tolerance)
