"""Adjusted gaps in an audit, against statsmodels, and the reasons that there are none."""

import shlex

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import monitor
from monitor.core.errors import InputError
from monitor.metrics.families.adjusted import e_value, robustness_value
from tests.lending import CONTROLS, applications, expected, figures, fitted
from tests.project import Project

CODES = ["ADJ_OR", "ADJ_DPPL", "ADJ_DPPL:rate", "ADJ_BPS:rate"]
LOANS = applications(1500)


def audit(frame, controls=CONTROLS, **more):
    keys = {"decision": "decision", "favorable": 1, "prices": {"rate": "percent"}} | more
    found = monitor.audit(frame, facets={"g": "a"}, controls=controls, metrics=CODES, **keys).frame
    return {record["metric"]: record for record in found[found["group"] == "d"].to_dict("records")}


def assert_agrees(found, oracle):
    for code, own in oracle.items():
        assert figures(found[code]) == pytest.approx(own, rel=1e-6, abs=1e-9), code


@pytest.mark.parametrize("person", [None, "customer"])
def test_values_intervals_and_p_values_are_those_of_statsmodels(person):
    assert_agrees(audit(LOANS, person=person), expected(LOANS, cluster=person))


def test_only_the_two_groups_valid_and_complete_rows_of_the_population_are_fitted():
    frame = LOANS.assign(shadow=LOANS.index % 7 == 0)
    frame.loc[:99, "g"], frame.loc[100:129, "fico"], frame.loc[120:139, "purpose"] = "e", None, None
    kept = frame[~frame["shadow"]]
    found = audit(frame, where={"shadow": False})
    assert_agrees(found, expected(kept))

    def by_side(lacking):
        return {"group": (lacking["g"] == "d").sum(), "reference": (lacking["g"] == "a").sum()}

    detail, complete = found["ADJ_DPPL"]["detail"], kept.dropna(subset=CONTROLS)
    assert detail["dropped"] == by_side(kept.loc[100:139])
    assert detail["missing"] == {
        "fico": by_side(kept.loc[100:129]),
        "purpose": by_side(kept.loc[120:139]),
    }
    rates = complete.groupby("g")["decision"].mean()
    assert detail["raw"] == pytest.approx(rates["a"] - rates["d"])
    odds = (1 - rates) / rates
    assert found["ADJ_OR"]["detail"]["raw"] == pytest.approx(odds["d"] / odds["a"])
    assert found["ADJ_OR"]["accounts"]["analysed"] == len(complete)
    assert not detail["sampled"]


@pytest.mark.slow
def test_a_row_with_a_count_is_that_many_rows():
    frame = LOANS.assign(n=LOANS.index % 3)
    assert_agrees(audit(frame, count="n"), expected(frame.loc[frame.index.repeat(frame["n"])]))


@pytest.mark.slow
def test_a_numeric_decision_is_adjusted_as_a_price_is():
    keys = {"decision": "rate", "type": "number", "adverse": "high", "metrics": "ADJ_DPPL"}
    found = monitor.audit(LOANS.dropna(), facets={"g": "a"}, controls=CONTROLS, **keys).frame
    assert figures(found.iloc[0]) == pytest.approx(expected(LOANS)["ADJ_DPPL:rate"], rel=1e-6)


def test_codes_can_be_declared_categories_and_a_few_words_among_numbers_are_missing():
    coded = LOANS.assign(purpose=LOANS["purpose"].map({"buy": 1, "improve": 31, "refinance": 2}))
    worded = coded.assign(fico=coded["fico"].astype(str).mask(coded.index < 20, "Exempt"))
    found = audit(worded, {"fico": None, "ltv": "number", "purpose": "categories"})
    assert_agrees(found, expected(LOANS[20:]))


def test_the_controls_account_for_all_of_the_difference_and_for_a_price_as_gelbach_has_it():
    found = audit(LOANS)
    for code in ("ADJ_DPPL", "ADJ_DPPL:rate", "ADJ_BPS:rate"):
        detail = found[code]["detail"]
        total = sum(own["explains"] for own in detail["controls"])
        assert total == pytest.approx(detail["raw"] - found[code]["value"])
        assert detail["controls"][0]["control"] == "fico"  # the groups differ in nothing else
        assert detail["controls"][0]["share"] == pytest.approx(total / detail["raw"], abs=0.1)
    means, fit = LOANS.dropna().groupby("g")["fico"].mean(), fitted(LOANS, "rate")
    detail = found["ADJ_BPS:rate"]["detail"]
    fico = 100 * fit.params["fico"] * (means["d"] - means["a"])
    assert detail["controls"][0]["explains"] == pytest.approx(fico)


def test_an_omitted_factors_strength_is_as_published():
    # VanderWeele and Ding's breastfeeding example, and Cinelli and Hazlett's of Darfur.
    assert [e_value(3.9, 0.01), e_value(1 / 3.9, 0.01)] == pytest.approx([7.26] * 2, abs=0.005)
    assert e_value(4, 0.3) == pytest.approx(2 + 2**0.5)
    assert robustness_value(4.18445 / 783**0.5) == pytest.approx(0.139, abs=0.0005)
    found, odds = audit(LOANS), expected(LOANS)["ADJ_OR"]
    detail = found["ADJ_OR"]["detail"]
    assert [detail["e_value"], detail["e_value_low"]] == pytest.approx(
        [e_value(own, 0.3) for own in odds[:2]]
    )
    plain = fitted(LOANS, "rate").model.fit()
    strength = robustness_value(plain.tvalues["member"] / plain.df_resid**0.5)
    assert found["ADJ_DPPL:rate"]["detail"]["robustness"] == pytest.approx(strength)


def test_a_control_that_predicts_the_group_gets_a_warning():
    north = (LOANS["g"] == "d") ^ (LOANS.index % 8 == 0)
    frame = LOANS.assign(area=np.where(north, "north", "south"))
    detail = audit(frame, [*CONTROLS, "area"])["ADJ_OR"]["detail"]
    assert detail["warning"].startswith('The group can be told from "area".')
    aucs = {own["control"]: own["auc"] for own in detail["controls"]}
    assert aucs["area"] == pytest.approx(roc_auc_score(frame["g"] == "d", north), abs=0.002)
    assert aucs["fico"] == pytest.approx(roc_auc_score(frame["g"] == "d", -frame["fico"]), abs=0.04)
    assert "warning" not in audit(LOANS)["ADJ_OR"]["detail"]


NOISE = np.random.default_rng(1).random(len(LOANS))
DENIED = LOANS["decision"] == 0


@pytest.mark.parametrize(
    ("extra", "reason"),
    [
        (7, 'the control "x" is constant'),
        ("same", 'the control "x" is constant'),
        (np.nan, 'the control "x" has no values'),
        (2 * LOANS["fico"] - 100 * LOANS["ltv"], 'the control "x" is collinear'),
        (LOANS["g"], 'the control "x" is collinear'),
        (DENIED + NOISE / 2, 'separation: the control "x"'),
        (1 * (DENIED & (NOISE < 0.02)), 'separation: the control "x"'),
        (np.where(DENIED & (NOISE < 0.02), "rare", "usual"), "separation: a category of"),
        (LOANS.index.map("n{}".format), 'the control "x" has over 100 categories'),
    ],
)
def test_a_bad_control_gives_a_reason_and_no_number(extra, reason):
    found = audit(LOANS.assign(x=extra), [*CONTROLS, "x"])
    for record in (found["ADJ_OR"], found["ADJ_DPPL"]):
        assert np.isnan(figures(record)).all()
        assert record["reason"].startswith(reason)


@pytest.mark.parametrize(
    ("frame", "reason"),
    [
        (LOANS[:20], "too few rows: the group and the reference each need 10"),
        (LOANS[:50], "too few rows: it takes 5 decisions of the rarer kind"),
        (LOANS[(LOANS["g"] == "a") | DENIED], "separation: the group or the reference"),
        (LOANS[~DENIED], "everyone in the two groups got the same"),
    ],
)
def test_rows_that_show_nothing_give_a_reason(frame, reason):
    assert audit(frame)["ADJ_OR"]["reason"].startswith(reason)


@pytest.mark.filterwarnings("ignore:overflow::statsmodels.discrete.discrete_model")
@pytest.mark.slow
def test_a_long_tailed_control_is_no_separation():
    frame = LOANS.assign(income=np.where(LOANS.index == LOANS["decision"].idxmax(), 1e4, NOISE))
    oracle = fitted(frame, formula="member + fico + ltv + C(purpose) + income")
    found = audit(frame, [*CONTROLS, "income"])["ADJ_OR"]["value"]
    assert found == pytest.approx(np.exp(oracle.params["member"]), rel=1e-6)


def test_a_price_list_that_is_followed_exactly_leaves_no_gap_and_no_test():
    found = audit(LOANS.assign(rate=13 - LOANS["fico"] / 100))["ADJ_BPS:rate"]
    assert (found["value"], pd.isna(found["p_value"])) == (0, True)


@pytest.mark.parametrize(
    ("keys", "problem"),
    [
        ({"controls": ["fic"]}, 'controls is "fic", but the frame has no such column'),
        ({"controls": {"fico": "text"}}, 'controls fico is "text".*number.*categories'),
        ({"controls": ["rate"]}, "would explain itself"),
        ({"prices": {"rate": "points"}}, 'prices rate has the unit "points". Use "percent"'),
    ],
)
def test_a_wrong_argument_is_named(keys, problem):
    with pytest.raises(InputError, match=problem):
        audit(LOANS, **keys)


def typed(folder, frame, flags):
    frame.to_csv("book.csv", index=False)
    line = f"audit book.csv --decision decision --favorable 1 --facet g=a {flags}"
    return Project(folder).run(*shlex.split(line))


def test_the_command_prints_raw_beside_adjusted_and_can_gate_on_it(folder):
    frame = LOANS.assign(fico=LOANS["fico"].mask(LOANS.index < 10))
    flags = "--control fico --control ltv --control purpose --limit ADJ_OR<=1.1 --fail-on-breach"
    ran, lost = typed(folder, frame, flags), frame["g"][:10].value_counts()
    value, low, high, _ = expected(frame)["ADJ_OR"]
    text = " ".join(ran.out.split())
    assert ran.status == 3
    assert f"! {value:.3f} {low:.3f} to {high:.3f}" in text
    assert f"for lack of fico: {lost['d']} of g: d, and {lost['a']} of a." in text
    assert max(map(len, ran.out.splitlines())) <= 80


def priced(name, usual, gap):
    """Both groups are always approved, at prices that vary by the same amounts."""
    prices = [usual * (0.5 + i % 11 / 10) + gap * (i >= 44) for i in range(88)]
    return pd.DataFrame({"g": ["a"] * 44 + ["d"] * 44, "decision": 1, name: prices})


@pytest.mark.parametrize(
    ("name", "usual", "gap", "flags", "status", "said"),
    [
        ("apr", 30, 1, "--price apr", 3, "BPS:apr for g: d is 100.000"),
        ("apr", 0.06, 0.01, "--price apr", 3, "BPS:apr for g: d is 100.000"),
        ("x", 600, 26, "--price x=bps", 3, "BPS:x for g: d is 26.000"),
        ("x", 6, 0.25, "--price x=percent", 0, "BPS:x <= 25"),
        ("x", 6, -1, "--price x=percent", 0, "-100.000"),
        ("x", 6, 1, "--price x", 3, "DI:x for g: d is 1.167"),
        ("x", 6, 0.1, "--price x=percent --limit BPS:x<=5", 3, "BPS:x for g: d is 10.000"),
        ("x", 0.06, 0.01, "--price x=percent", 2, "the unit is fraction"),
        ("x", 6, 1, "--price x --limit DPPL:x<=0.25", 2, "Give it a lower limit, of -0.25"),
        ("x", 6, 1, "--price x --limit BPS:x<=25", 2, "needs a term that has a unit"),
    ],
)
def test_a_dearer_price_does_not_pass_the_gate(folder, name, usual, gap, flags, status, said):
    ran = typed(folder, priced(name, usual, gap), f"{flags} --fail-on-breach")
    assert (ran.status, said in " ".join((ran.out + ran.err).split())) == (status, True), ran
