"""McNemar's test is run on real pairs."""

import numpy as np
import pandas as pd
import pytest

from monitor.core.results import Pairs, pooled_pairs
from monitor.metrics.families.individual import mcnemar
from monitor.metrics.samples import Matchable, pair_groups
from tests.project import day, decisions


def paired(favorable, in_group, *, block=None, **features):
    in_group = np.asarray(in_group, bool)
    block = np.zeros(len(in_group), np.intp) if block is None else np.asarray(block, np.intp)
    numbers = {name: np.asarray(values, float) for name, values in features.items()}
    sample = Matchable(np.asarray(favorable, bool), block, numbers)
    return pair_groups(sample, {"d": np.flatnonzero(in_group)}, np.flatnonzero(~in_group))["d"]


def test_without_features_members_pair_in_order_within_their_stratum():
    found = paired([1, 0, 0, 1, 0, 1], [0, 0, 1, 1, 1, 0], block=[0, 1, 0, 1, 1, 2])
    assert (found.pairs, found.b, found.c, found.unmatched) == (2, 1, 1, 1)


def test_with_features_each_takes_the_nearest_free_partner_inside_the_caliper():
    found = paired([1, 0, 0, 0, 1, 0], [0, 0, 0, 1, 1, 1], x=[10, 10.5, 50, 10.1, 10.1, 100])
    assert (found.pairs, found.b, found.c, found.unmatched) == (2, 1, 1, 1)


def test_thousands_of_identical_rows_all_find_distinct_partners():
    in_group = np.arange(4000) % 2
    found = paired(1 - in_group, in_group, x=np.arange(4000) // 2000)
    assert (found.pairs, found.b, found.c, found.balance) == (2000, 2000, 0, {"x": 0})


def test_a_fair_model_is_rejected_about_one_time_in_twenty():
    random = np.random.default_rng(1)
    tests = [
        mcnemar(paired(random.random(600) < 0.7, random.random(600) < 0.5)) for _ in range(500)
    ]
    assert 0.02 <= np.mean([test.p_value < 0.05 for test in tests]) <= 0.08


def test_matching_removes_a_gap_that_the_features_explain():
    random = np.random.default_rng(2)
    in_group = random.random(6000) < 0.25
    income = random.normal(size=6000) - 0.6 * in_group
    approved = income + random.normal(size=6000) > 0
    assert mcnemar(paired(approved, in_group)).p_value < 1e-9
    matched = paired(approved, in_group, income=income * 30_000)
    assert mcnemar(matched).p_value > 0.05
    assert abs(matched.balance["income"]) < 0.02


def cutoff_runs(rule, *, rows, share, shift, penalty=0.0, runs=20):
    """Approval above a hard cutoff on three features, on which the group is `shift` SDs lower."""
    random = np.random.default_rng(3)
    for _ in range(runs):
        in_group = random.random(rows) < share
        x = random.normal(size=(3, rows)) - shift * in_group
        yield paired(rule(x) > penalty * in_group, in_group, x=x[0], y=x[1], z=x[2])


def rejects(pairs):
    p_value = mcnemar(pairs).p_value
    return p_value is not None and p_value < 0.05


def total(x):
    return x.sum(axis=0) / 3**0.5


@pytest.mark.parametrize("rule", [total, lambda x: 0.8 - abs(x[0])], ids=["sum", "band"])
def test_a_fair_cutoff_is_badly_matched_and_not_unfair_when_the_features_differ(rule):
    runs = list(cutoff_runs(rule, rows=10_000, share=0.7, shift=1))
    assert sum(rejects(Pairs(own.pairs, own.b, own.c)) for own in runs) >= 5  # the bare test
    assert sum(map(rejects, runs)) <= 1
    (pooled,) = pooled_pairs({("g", "d"): own} for own in runs).values()
    assert mcnemar(pooled).reason.startswith("badly matched")


@pytest.mark.parametrize("shift", [0, 0.5])
def test_a_higher_cutoff_for_the_group_is_still_found(shift):
    runs = cutoff_runs(total, rows=2000, share=0.3, shift=shift, penalty=0.3, runs=100)
    assert sum(map(rejects, runs)) >= 95


def test_pairs_are_badly_matched_only_if_the_features_account_for_the_result():
    assert mcnemar(Pairs(500, b=70, c=30, explained=35)).value is None
    assert mcnemar(Pairs(500, b=70, c=30, explained=5)).value == 40**2 / 100
    assert mcnemar(Pairs(500, b=70, c=30, explained=-35)).value == 40**2 / 100


def test_a_scan_pairs_within_strata_and_keeps_the_counts(project):
    approved = decisions({"a": (30, 30), "d": (0, 20)}, s="x")
    alone = decisions({"d": (0, 5)}, s="y", first_id=100)
    project.load(pd.concat([approved, alone]))
    project.configure(strata="s")
    project.scan(1)
    found = project.result("MCNEMAR")
    assert (found["value"], found["p_value"]) == (20, 2 * 0.5**20)
    assert found["detail"] == {"pairs": 20, "b": 20, "c": 0, "unmatched": 5, "balance": {}}


def test_a_large_window_is_sampled_down_and_gives_the_same_pairs_again(project):
    project.load(decisions({"a": (12_000, 20_000), "d": (9_000, 20_000)}))
    project.configure()
    project.scan(1)
    detail = project.result("MCNEMAR")["detail"]
    assert 4_900 < detail["pairs"] + detail["unmatched"] < 5_100
    (project.folder / "log.csv").touch()  # as a file that is unchanged isn't read again
    again = project.scan(day(5))
    assert (again["rows_read"], again["revised_windows"]) == (40_000, 0)
