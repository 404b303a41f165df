"""All the features at once, on synthetic data."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import monitor


def together(frame, **options):
    features = [name for name in frame if name not in ("g", "who")]
    return monitor.proxies(frame, facets="g", features=features, **options)


def test_two_shifted_numbers_reach_the_best_possible_auc(applicants):
    found = monitor.proxies(applicants, facets="sex", features=["hours", "height", "income"])
    best = stats.norm.cdf(np.hypot(1.5, 2) / np.sqrt(2))
    assert all((found.together["low"] < best) & (best < found.together["high"]))


def test_features_that_tell_only_together_are_found():
    x, y = np.random.default_rng(0).integers(0, 2, (2, 600))
    found = together(pd.DataFrame({"g": x ^ y, "x": x, "y": y}))
    assert not found.frame["proxy"].any()
    assert found.together["auc"].min() > 0.99


def test_noise_with_many_values_predicts_nothing_and_the_facet_is_the_mean_of_its_groups():
    random, n = np.random.default_rng(0), 1_500
    groups = random.choice(list("abc"), n, p=[0.6, 0.3, 0.1])
    frame = pd.DataFrame({"g": groups, "zip": random.integers(0, 300, n), "x": random.random(n)})
    found = together(frame).together
    assert all((found["low"] < 0.5) & (found["high"] > 0.5))
    assert found["auc"].iloc[-1] == pytest.approx(found["auc"].iloc[:2].mean())


@pytest.mark.parametrize("person", ["who", None])
def test_someone_who_applies_five_times_is_not_a_prediction(person):
    random, n = np.random.default_rng(0), 200
    people = pd.DataFrame({"g": random.random(n) < 0.4, "x": random.random(n), "who": range(n)})
    frame = pd.concat([people.assign(y=random.random(n))] * 5)
    if person:  # the rows differ, so only the column can tell
        frame["y"] = random.random(len(frame))
    with pytest.warns(UserWarning, match="800 rows .* counts once"):
        found = together(frame, person=person)
    assert not found.frame["proxy"].any()
    first = found.together.iloc[0]
    assert first["low"] < 0.5
    assert first["n_group"] + first["n_reference"] == n


def test_neighbours_are_not_taken_for_one_person(base_install):
    random = np.random.default_rng(0)
    zips = random.integers(0, 400, 3_000)
    group = random.random(len(zips)) < np.where(zips % 2, 0.9, 0.1)
    first = together(pd.DataFrame({"g": group, "zip": zips, "median": zips * 7.5})).frame.iloc[0]
    assert first["n_group"] + first["n_reference"] == len(zips)


def test_a_facet_among_the_features_does_not_predict_itself(applicants):
    found = monitor.proxies(applicants, facets="sex", features=["sex", "income"])
    assert found.frame.set_index("feature").loc["sex", "reason"] == "it is the facet itself"
    assert found.together["high"].max() < 0.6


def test_without_scikit_learn_the_ranking_stands_and_the_reason_names_the_extra(
    applicants, base_install
):
    found = monitor.proxies(applicants, facets="sex", features="hours")
    assert found.frame["proxy"].all()
    assert found.together["auc"].isna().all()
    assert all('pip install ".[analysis]"' in reason for reason in found.together["reason"])
