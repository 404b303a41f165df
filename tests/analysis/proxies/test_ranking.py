"""One feature at a time, on synthetic data and on German credit."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

import monitor
from monitor.analysis.proxies.alone import cross_validated, independence
from tests.paths import GERMAN_CREDIT

pytestmark = pytest.mark.usefixtures("base_install")


def ranking(groups, **features):
    frame = pd.DataFrame({"g": groups, **features})
    return monitor.proxies(frame, facets="g", features=features).frame.set_index("feature")


def noise(random, n):
    return {
        "number": random.normal(size=n),
        "skewed": random.lognormal(size=n) * (random.random(n) < 0.1),
        "zip": random.integers(10_000, 10_300, n),
        "word": random.choice(list("abcde"), n),
        "gaps": np.where(random.random(n) < 0.3, np.nan, random.normal(size=n)),
        "serial": random.permutation(n),
    }


def test_auc_is_the_mann_whitney_statistic():
    random = np.random.default_rng(0)
    scores, group = random.integers(0, 9, 300).astype(float), random.random(300) < 0.3
    u = stats.mannwhitneyu(scores[group], scores[~group]).statistic
    found = cross_validated([(scores, group, ~group)])
    assert found.value == pytest.approx(u / group.sum() / (~group).sum())


def test_two_flags_have_the_auc_and_the_corrected_p_values_of_their_tables():
    tables = {"strong": [[140, 60], [90, 210]], "weak": [[110, 90], [140, 160]]}
    flags = {name: np.repeat([1, 0, 1, 0], np.ravel(table)) for name, table in tables.items()}
    found = ranking(["d"] * 200 + ["a"] * 300, **flags)
    assert found.loc["strong", "auc"] == pytest.approx(0.5 + (140 / 200 - 90 / 300) / 2)
    raw = [stats.chi2_contingency(table, correction=False).pvalue for table in tables.values()]
    assert list(found["p_value"]) == pytest.approx(multipletests(raw, method="holm")[1], 1e-6, 0)
    assert list(found["proxy"]) == [True, False]


def test_thin_cells_get_about_the_exact_p_value():
    table = np.array([[3, 17], [17, 483]])
    exact = stats.fisher_exact(table).pvalue
    assert independence(table) == pytest.approx(exact, rel=0.6)
    assert stats.chi2_contingency(table, correction=False).pvalue < exact / 3


def test_a_shifted_number_has_the_binormal_auc():
    group = np.arange(20_000) % 4 == 0
    found = ranking(group, x=np.random.default_rng(0).normal(size=len(group)) + group).loc["x"]
    assert found["low"] < stats.norm.cdf(1 / np.sqrt(2)) < found["high"] < found["low"] + 0.03


@pytest.mark.parametrize("kind", ["u_shaped", "missing", "zip_number", "zip_text", "mixed"])
def test_a_planted_proxy_of_any_kind_ranks_first(kind):
    random, n = np.random.default_rng(2), 4_000
    group, x = random.random(n) < 0.3, random.normal(size=n)
    zips = 10_000 + 2 * random.integers(0, 150, n) + (random.random(n) < 0.2 + 0.6 * group)
    planted = {
        "u_shaped": x * (1 + 2 * group),
        "missing": np.where(random.random(n) < 0.1 + 0.4 * group, np.nan, x),
        "zip_number": zips,
        "zip_text": [f"z{code}" for code in zips],
        "mixed": np.where(random.random(n) < 0.4 * group, "refused", x.astype(str)),
    }
    found = ranking(group, planted=planted[kind], **noise(random, n))
    assert found.loc["planted", "rank"] == 1
    assert list(found.index[found["proxy"]]) == ["planted"]


def test_noise_is_flagged_no_more_often_than_the_level_allows():
    flagged = 0
    for seed in range(20):
        random = np.random.default_rng(seed)
        groups = random.choice(list("abc"), 1_000, p=[0.76, 0.2, 0.04])
        flagged += ranking(groups, **noise(random, 1_000))["proxy"].any()
    assert flagged <= stats.binom.ppf(0.95, 20, 0.05)


def test_the_proxy_of_a_small_group_is_not_drowned():
    random = np.random.default_rng(3)
    groups = np.repeat(["a", "large", "small"], [6_000, 3_900, 60])
    broad = random.normal(size=len(groups)) + 0.5 * (groups == "large")
    narrow = random.random(len(groups)) < np.where(groups == "small", 0.8, 0.02)
    found = ranking(groups, broad=broad, narrow=narrow).query("strongest")
    assert list(found["group"].items()) == [("narrow", "small"), ("broad", "large")]


def test_what_cannot_be_measured_is_null_with_a_reason():
    groups = np.repeat(["a", "d", "few"], [100, 50, 19])
    found = ranking(groups, same=1, blank=None, key=[f"k{i}" for i in range(len(groups))])
    assert found[["auc", "p_value", "proxy", "rank"]].isna().all(axis=None)
    assert found.query("group == 'd'")["reason"].to_dict() == {
        "same": "it is constant",
        "blank": "it is constant",
        "key": "its values hardly ever repeat, like an id",
    }
    assert set(found.query("group == 'few'")["reason"]) == {"fewer than 20 rows in the group"}


def test_one_group_leaves_nothing_to_tell_apart():
    found = monitor.proxies(pd.DataFrame({"g": "a", "x": range(50)}), facets="g", features="x")
    assert found.frame.empty
    assert list(found.together["reason"]) == ["fewer than two groups"]


@pytest.mark.skipif(not GERMAN_CREDIT.exists(), reason="needs the German credit data")
def test_age_is_a_proxy_for_sex_in_german_credit_and_the_checking_account_is_not():
    """Das et al., "Fairness Measures for Machine Learning in Finance", section 7.5."""
    data = pd.read_csv(GERMAN_CREDIT, sep=" ", header=None)
    columns = {"checking": data[0], "months": data[1], "amount": data[4], "age": data[12]}
    found = ranking(data[8].isin(["A92", "A95"]), **columns)
    assert (found.index[0], found.loc["age", "proxy"]) == ("age", True)
    assert not found.loc["checking", "proxy"]
