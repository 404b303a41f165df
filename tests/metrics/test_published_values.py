"""Values from the literature."""

import pandas as pd
import pytest

from monitor.core.results import Pairs
from monitor.metrics.comparison import Comparison, Confusion
from monitor.metrics.families.individual import mcnemar
from monitor.metrics.measure import estimate
from tests.paths import GERMAN_CREDIT
from tests.project import day, decisions


def matrix(tn, fn, fp, tp):
    return Confusion(favorable=tp + fp, unfavorable=tn + fn, tp=tp, fn=fn, fp=fp, tn=tn)


def value(code, *, a, d):
    return estimate(code, Comparison("g", "d", "a", group=d, reference=a)).value


@pytest.mark.parametrize(
    ("a", "d", "expected"),
    [
        ((20, 5, 10, 65), (18, 7, 5, 20), [0.25, -0.1467, -0.28, 0.0667, -0.08, 0.09]),
        ((25, 15, 5, 55), (20, 9, 3, 18), [0.18, -0.119, 0.0431, 0.0595, 0.0647, 0.04]),
    ],
)
def test_table_3_of_das_et_al(a, d, expected):
    """By the paper's own formulas, from which four of its printed cells differ."""
    codes = ("DPPL", "DCA", "DCR", "DAR", "DRR", "AD")
    found = [value(code, a=matrix(*a), d=matrix(*d)) for code in codes]
    assert found == pytest.approx(expected, abs=5e-5)


def test_the_worked_examples_of_clark():
    assert value("DI", a=Confusion(6, 4), d=Confusion(3, 7)) == 0.5
    assert value("TPR_GAP", a=matrix(9, 14, 21, 56), d=matrix(21, 6, 49, 24)) == 0
    paired = mcnemar(Pairs(pairs=200, b=96, c=26))
    assert paired.value == pytest.approx(40.1639, abs=5e-5)
    assert paired.p_value == pytest.approx(2.335e-10, rel=1e-3)


def test_a_ratio_of_exactly_four_fifths_is_not_under_four_fifths():
    assert (12 / 20) / (15 / 20) < 0.8
    assert value("DI", a=Confusion(15, 5), d=Confusion(12, 8)) == 0.8


def stratified(table):
    """A log from {stratum: (a favorable, a unfavorable, d favorable, d unfavorable)}."""
    parts = [
        decisions({"a": (ay, ay + an), "d": (dy, dy + dn)}, s=name, first_id=index * 10_000)
        for index, (name, (ay, an, dy, dn)) in enumerate(table.items())
    ]
    return pd.concat(parts)


def test_berkeley_admissions_reverse_sign_within_departments(project):
    """Bickel, Hammel and O'Connell (1975)."""
    admissions = {
        "A": (512, 313, 89, 19),
        "B": (353, 207, 17, 8),
        "C": (120, 205, 202, 391),
        "D": (138, 279, 131, 244),
        "E": (53, 138, 94, 299),
        "F": (22, 351, 24, 317),
    }
    project.load(stratified(admissions))
    project.configure(strata="s")
    project.scan(1)
    found = [project.result(code)["value"] for code in ("DPPL", "DI", "CDDPL")]
    assert found == pytest.approx([0.141645, 0.681830, -0.019283], abs=5e-7)


def german_credit_from_counts():
    """Statlog German Credit (Hans Hofmann, UCI), as far as its counts by housing and sex go."""
    log = stratified(
        {"A151": (53, 31, 56, 39), "A152": (390, 127, 137, 59), "A153": (56, 33, 8, 11)}
    )
    status = log["g"].map({"a": "A93", "d": "A92"})
    return pd.DataFrame({"status": status, "housing": log["s"], "credit": 2 - log["decision"]})


def german_credit_from_file():
    rows = pd.read_csv(GERMAN_CREDIT, sep=" ", header=None)
    return pd.DataFrame({"status": rows[8], "housing": rows[14], "credit": rows[20]})


@pytest.mark.parametrize(
    "read", [german_credit_from_counts, *([german_credit_from_file] * GERMAN_CREDIT.exists())]
)
def test_german_credit_with_sex_in_a_side_table(project, read):
    rows = read().reset_index(drop=True).assign(id=range(1000), at=day(0))
    project.load(rows.drop(columns="status"))
    project.load(rows[["id", "status"]], "people")
    sexes = {"female": ["A92", "A95"], "male": ["A91", "A93", "A94"]}
    project.configure(
        decision={"column": "credit", "favorable": [1], "unfavorable": [2]},
        outcome={"column": "credit", "favorable": [1]},
        attributes=project.at("people") | {"join": {"id": "id"}},
        facets={"sex": {"column": "status", "groups": sexes, "reference": "male"}},
        strata="housing",
    )
    project.scan(1)
    found = [project.result(code)["value"] for code in ("DPPL", "DD", "CDDPL")]
    assert found == pytest.approx([0.074801, 0.076190, 0.062079], abs=5e-7)
    found = [project.result(code)["value"] for code in ("CI", "DPL", "CDDL")]
    assert found == pytest.approx([0.38, 0.074801, 0.062079], abs=5e-7)
    by_housing = [stratum["DD"] for stratum in project.result("CDDPL")["detail"]["strata"]]
    assert by_housing == pytest.approx([0.043381, 0.057242, 0.125], abs=5e-7)
