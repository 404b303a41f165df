"""The detector's recursion, worked by hand. Its sums are for shifts of 0.25, 0.5, 1, 2 and 4."""

from math import exp

import numpy as np
import pytest

from monitor.alerting.detector import Detector, threshold_for
from monitor.metrics.score import Score

THRESHOLD = 100


def after(*scores, start=None, information=1000, rows=1000):
    detector = start or Detector()
    for z in scores:
        detector = detector.after(Score(z, 0.01, information, rows), THRESHOLD)
    return detector


def logs(detector):
    return np.log(detector.sums).tolist()


def test_one_window_adds_t_z_less_half_t_squared():
    assert logs(after(2)) == pytest.approx([0.46875, 0.875, 1.5, 2, 0])


def test_evidence_adds_up_and_restarts_from_nothing_after_a_deficit():
    # z = 1 gives 0.21875, 0.375, 0.5, 0 and -4, and that last deficit is forgotten.
    assert logs(after(1, 2)) == pytest.approx([0.6875, 1.25, 2, 2, 0])
    assert after(-5, -5, 2).sums == after(2).sums


def test_it_fires_when_the_mean_of_the_sums_passes_the_threshold():
    # The mean is (2.29 + 4.95 + 19.1 + 134.3 + 330.3) / 5 = 98.2 at 3.45, and 101.4 at 3.46.
    assert not after(3.45).firing
    assert after(3.46).firing


def test_on_firing_the_sums_for_shifts_of_one_and_more_rise_to_the_threshold():
    assert after(4).sums == pytest.approx((exp(0.96875), exp(1.875), 100, exp(6), 1000))


def test_two_unremarkable_windows_after_a_sharp_start_do_not_resolve_it():
    # The middle sum is 100 / e = 36.8. From its own 33.1 it would be 12.2, and the mean 5.4.
    assert after(4, 0, 0).sums[2] == pytest.approx(100 / exp(1))
    assert after(4, 0, 0).firing


def test_the_sums_stop_at_ten_times_the_threshold():
    assert after(1e6).sums == (1000,) * 5


def test_it_keeps_firing_below_the_threshold_and_resolves_under_its_root():
    # At z = -4 the first sum loses 1.03125 a window: 1000, 357, 127, 45.3. The second loses 2.125.
    calmer, resolved = after(1e6, -4, -4), after(1e6, -4, -4, -4)
    assert calmer.sums[:2] == pytest.approx((1000 * exp(-2.0625), 1000 * exp(-4.25)))
    assert calmer.firing  # a mean of 28.3
    assert not resolved.firing  # a mean of 9.4


def test_while_firing_a_quarter_of_the_information_halves_the_shifts():
    thinner = after(-2, start=after(1e6), information=250)
    losses = [0.2578125, 0.53125, 1.125, 2.5, 6]
    assert thinner.sums == pytest.approx([1000 * exp(-loss) for loss in losses])
    assert thinner.information == 1000


def test_while_firing_more_information_than_before_changes_no_shift():
    assert after(-2, start=after(1e6), information=4000) == after(1e6, -2)


def test_while_firing_a_thin_window_with_under_ten_rows_is_passed_over():
    firing = after(1e6)
    assert after(-50, start=firing, information=499, rows=9) == firing
    assert not after(-50, start=firing, information=499, rows=10).firing
    assert not after(-50, start=firing, information=500, rows=9).firing


def test_the_threshold_shares_the_years_false_alarms_over_every_test():
    assert threshold_for(365, 5, 0.05) == pytest.approx(36_500)
    assert threshold_for(12, 1, 12) == 20
