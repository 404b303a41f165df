"""The four-fifths and scoring-rate arithmetic."""

from collections import Counter

import numpy as np
import pytest
from scipy.stats import fisher_exact
from statsmodels.stats.proportion import proportions_ztest

from monitor.metrics.impact import highest, impact, is_minor, median_cut
from monitor.metrics.statistics import Rate


def test_the_example_in_the_eeoc_questions_and_answers():
    """Rates of 60, 45, 48 and 51%: adverse impact is indicated at 45% only."""
    rates = {name: Rate(hits, 100) for name, hits in zip("wahb", (60, 45, 48, 51), strict=True)}
    assert highest(rates) == "w"
    found = [impact(rates[name], rates["w"]) for name in "ahb"]
    assert [own.ratio for own in found] == [0.75, 0.8, 0.85]
    assert [own.below for own in found] == [True, False, False]
    assert [(own.to_four_fifths, own.to_parity) for own in found] == [(3, 15), (0, 12), (0, 9)]


def test_exactly_four_fifths_is_not_below_it_and_a_shortfall_is_in_whole_people():
    assert not impact(Rate(12, 20), Rate(15, 20)).below
    found = impact(Rate(12, 40), Rate(48, 80))  # 19.2 would be four-fifths, and 24 parity
    assert (found.to_four_fifths, found.to_parity) == (8, 12)


def test_the_test_is_z_unless_an_expected_count_is_under_five():
    z, p = proportions_ztest([12, 48], [40, 80])
    found = impact(Rate(12, 40), Rate(48, 80))
    assert (found.z, found.p_value) == pytest.approx((z, p))
    few = impact(Rate(1, 10), Rate(6, 10))
    assert few.z is None
    assert few.p_value == pytest.approx(fisher_exact([[1, 9], [6, 4]]).pvalue)


def test_the_highest_rate_is_the_larger_group_in_a_tie_and_none_if_nobody_is_selected():
    assert highest({"a": Rate(1, 2), "b": Rate(50, 100)}) == "b"
    assert highest({"a": Rate(2, 2), "b": Rate(50, 100)}, barred=["a"]) == "b"
    assert highest({"a": Rate(0, 2), "b": Rate(0, 0)}) is None


def test_exactly_two_percent_is_not_under_it():
    assert (is_minor(19, 1000), is_minor(20, 1000)) == (True, False)


@pytest.mark.parametrize("seed", range(20))
def test_a_scoring_rate_is_exact_on_exact_scores_and_in_its_range_on_rounded_ones(seed):
    generator = np.random.default_rng(seed)
    scores = generator.normal(650, 30, 100 + seed).round()
    group, median = scores[:40], np.median(scores)
    cut = median_cut(Counter(scores), rounded=False)
    assert cut.median == median
    assert cut.rate(Counter(group)) == ((group > median).sum(), 40)
    low, high = median_cut(Counter(scores.round(-1)), rounded=True).bounds(Counter(group.round(-1)))
    assert low <= (group > median).mean() <= high
