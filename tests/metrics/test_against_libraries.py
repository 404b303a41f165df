"""The same numbers as Fairlearn, statsmodels and SciPy, on seeded random data."""

import itertools

import numpy as np
import pandas as pd
import pytest
from fairlearn import metrics as fairlearn
from scipy import stats
from statsmodels.stats import contingency_tables, proportion

from monitor.core.results import Pairs
from monitor.metrics import statistics
from monitor.metrics.comparison import Comparison, Confusion, Stratum
from monitor.metrics.families.individual import mcnemar
from monitor.metrics.measure import estimate
from monitor.metrics.statistics import Rate
from tests.project import day


def test_a_scan_agrees_with_fairlearn(project):
    random, n = np.random.default_rng(11), 6000
    group = random.choice(["a", "b", "c", "d"], n, p=[0.5, 0.3, 0.15, 0.05])
    repaid = random.random(n) < 0.6
    approved = random.random(n) < 0.3 + 0.4 * repaid - 0.15 * (group == "c")
    log = pd.DataFrame({"id": range(n), "g": group, "decision": approved, "repaid": repaid})
    log["at"] = [day(number, 12) for number in random.integers(0, 3, n).tolist()]
    project.load(log)
    project.configure(outcome={"column": "repaid", "favorable": [True]})
    project.scan(3)
    ours = {
        (r["window_start"][:10], r["group"], r["metric"]): r["value"] for r in project.results()
    }
    rates = {
        "rate": fairlearn.selection_rate,
        "TPR": fairlearn.true_positive_rate,
        "FPR": fairlearn.false_positive_rate,
    }
    for moment, rows in log.groupby("at"):
        for other in "bcd":
            pair = rows[rows["g"].isin(["a", other])]
            data = {
                "y_true": pair["repaid"],
                "y_pred": pair["decision"],
                "sensitive_features": pair["g"],
            }
            by_group = fairlearn.MetricFrame(metrics=rates, **data).by_group
            a, d = by_group.loc["a"], by_group.loc[other]
            theirs = {
                "DPPL": a["rate"] - d["rate"],
                "DI": d["rate"] / a["rate"],
                "TPR_GAP": a["TPR"] - d["TPR"],
                "FPR_GAP": a["FPR"] - d["FPR"],
                "EO": fairlearn.equalized_odds_difference(**data),
            }
            found = {code: ours[f"{moment:%Y-%m-%d}", other, code] for code in theirs}
            assert found == pytest.approx(theirs, abs=1e-12)


def random_rates(seed, count=150):
    random = np.random.default_rng(seed)
    for _ in range(count):
        sizes = (10 ** random.uniform(0.3, 5, 2)).astype(int).tolist()
        yield tuple(Rate(int(random.binomial(n, random.beta(1, 1))), n) for n in sizes)


def test_difference_intervals_are_newcombes():
    for first, second in random_rates(1):
        theirs = proportion.confint_proportions_2indep(*first, *second, method="newcomb")
        assert statistics.difference_interval(first, second) == pytest.approx(theirs, abs=1e-9)


def test_ratio_intervals_end_where_the_score_test_gives_five_percent():
    inner = [rates for rates in random_rates(2) if all(0 < r.hits < r.n for r in rates)]
    assert len(inner) > 100
    for first, second in inner:
        for end in statistics.ratio_interval(first, second):
            test = proportion.score_test_proportions_2indep(*first, *second, end, compare="ratio")
            assert test.pvalue == pytest.approx(0.05, abs=1e-6)


@pytest.mark.parametrize(("n1", "n2"), [(1, 1), (10, 20), (3, 100_000), (1_000_000, 50)])
def test_a_ratio_of_two_perfect_rates_still_has_an_interval(n1, n2):
    # With no misses the score equation is linear in the ratio, and solves by hand.
    k = stats.norm.ppf(0.975) ** 2 * (n1 + n2) / (n1 + n2 - 1)
    found = statistics.ratio_interval(Rate(n1, n1), Rate(n2, n2))
    assert found == pytest.approx((1 / (1 + k / n1), 1 + k / n2), rel=1e-9)


def test_every_small_table_has_a_ratio_interval_around_its_value():
    rates = [Rate(hits, n) for n in range(1, 9) for hits in range(n + 1)]
    for first, second in itertools.product(rates, [rate for rate in rates if rate.hits]):
        low, high = statistics.ratio_interval(first, second)
        value = statistics.ratio(first, second)
        assert low < value < high or low == value == 0 < high


def test_p_values_are_the_z_test_or_fishers_when_an_expected_cell_is_small():
    used = set()
    for first, second in random_rates(3):
        table = [[rate.hits, rate.n - rate.hits] for rate in (first, second)]
        small = bool(stats.contingency.expected_freq(table).min() < 5)
        if small:
            theirs = stats.fisher_exact(table).pvalue
        else:
            theirs = proportion.proportions_ztest([first.hits, second.hits], [first.n, second.n])[1]
        used.add(small)
        assert statistics.equal_rates_p_value(first, second) == pytest.approx(theirs, abs=1e-12)
    assert used == {True, False}


@pytest.mark.parametrize(("b", "c"), [(1, 0), (3, 3), (20, 4), (20, 5), (300, 340)])
def test_mcnemar_is_exact_under_25_discordant_pairs(b, c):
    table = [[7, b], [c, 9]]
    found = mcnemar(Pairs(pairs=16 + b + c, b=b, c=c))
    chi_squared = contingency_tables.mcnemar(table, exact=False, correction=False)
    theirs = contingency_tables.mcnemar(table, exact=True) if b + c < 25 else chi_squared
    assert (found.value, found.p_value) == pytest.approx((chi_squared.statistic, theirs.pvalue))


@pytest.mark.parametrize("rows", [60, 400, 4000])
def test_the_cddpl_interval_covers_the_true_value_about_95_times_in_100(rows):
    # Cells are (stratum, decision, group): rejections first, and the monitored group first.
    shares = np.array([[[0.10, 0.10], [0.05, 0.25]], [[0.06, 0.24], [0.04, 0.16]]])
    truth = 0.5 * (0.10 / 0.20 - 0.05 / 0.30) + 0.5 * (0.06 / 0.30 - 0.04 / 0.20)
    covered = 0
    for cells in (
        np.random.default_rng(4).multinomial(rows, shares.ravel(), 300).reshape(-1, 2, 2, 2)
    ):
        strata = tuple(
            Stratum(str(i), Rate(yes[0], sum(yes)), Rate(no[0], sum(no)))
            for i, (no, yes) in enumerate(cells.tolist())
        )
        found = estimate(
            "CDDPL", Comparison("g", "d", "a", Confusion(1), Confusion(1), strata=strata)
        )
        covered += found.low <= truth <= found.high
    assert 0.92 <= covered / 300 <= 0.98


@pytest.mark.parametrize("gap", [0, 0.1])
def test_the_eo_interval_covers_the_true_value_even_at_parity(gap):
    random, covered = np.random.default_rng(5), 0
    for _ in range(600):
        tp_a, tp_d, fp_a, fp_d = random.binomial(200, [0.8, 0.8 - gap, 0.3, 0.3 - gap]).tolist()
        a, d = (
            Confusion(1, 1, tp, 200 - tp, fp, 200 - fp) for tp, fp in ((tp_a, fp_a), (tp_d, fp_d))
        )
        found = estimate("EO", Comparison("g", "d", "a", d, a))
        assert found.low <= found.value <= found.high
        covered += found.low <= gap <= found.high
    assert covered / 600 >= 0.93
