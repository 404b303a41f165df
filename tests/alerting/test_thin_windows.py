"""Too little data never resolves an alert, and less data than before still can."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.calibration import settings
from benchmarks.calibration.pagers import Sequential, rules_for
from benchmarks.calibration.population import approving, draw, stratified
from tests.cases import slow

FAIR, BIASED = (approving(0.6, 0.6, separation=0.5).with_rate("20%", rate) for rate in (0.6, 0.36))
MANY_STRATA = np.ones(100), np.linspace(0.8, 0.4, 100)
FAIR_STRATA, BIASED_STRATA = (stratified(*MANY_STRATA, impact=impact) for impact in (1, 0.6))
MONITORS = {
    "DI": (settings.FOUR_FIFTHS, FAIR, BIASED),
    "DPPL": (settings.limit("DPPL", max=0.1), FAIR, BIASED),
    "EO": (settings.limit("EO", max=0.1), FAIR, BIASED),
    "DD": (settings.limit("DD", max=0.1), FAIR, BIASED),
    "CDDPL": (settings.limit("CDDPL", max=0.1), FAIR_STRATA, BIASED_STRATA),
}


@pytest.fixture(params=["learned", "sampling"])
def noise(request):
    return request.param


class Alert:
    """The 20% group's alert, after ten windows of 5,000 rows have made it fire."""

    def __init__(self, metric, noise):
        policy, self.fair, self.biased = MONITORS[metric]
        self.pager = Sequential(rules_for({**policy, "noise": noise}))
        self.generator = np.random.default_rng(0)
        if noise == "learned":
            assert self.changes(self.fair, 5_000, 56) == []
        assert [firing for _, firing in self.changes(self.biased, 5_000, 10)] == [True]

    def changes(self, population, rows, windows):
        """Each change as (the window's number from 1, whether it now fires)."""
        drawn = draw(population, rows, windows, self.generator)
        return [
            (number, firing)
            for number, comparisons in enumerate(drawn, start=1)
            for key, firing in self.pager(comparisons)
            if key.group == "20%"
        ]


@pytest.mark.parametrize("metric", MONITORS)
@pytest.mark.parametrize("model", ["fair", slow("biased")])
def test_a_year_of_tiny_windows_leaves_an_alert_firing(metric, model, noise):
    alert = Alert(metric, noise)
    assert alert.changes(getattr(alert, model), 12, 365) == []


@pytest.mark.parametrize("metric", MONITORS)
def test_a_group_that_all_but_vanishes_from_full_windows_leaves_its_alert_firing(metric, noise):
    alert = Alert(metric, noise)
    shares = alert.fair.shares.copy()
    shares[1] /= 500  # about 2 rows a window
    assert alert.changes(replace(alert.fair, shares=shares / shares.sum()), 5_000, 60) == []


def test_strata_too_thin_to_show_a_disparity_do_not_pass_for_a_fix(noise):
    alert = Alert("CDDPL", noise)
    assert alert.changes(alert.biased, 60, 365) == []


@pytest.mark.parametrize("metric", ["DI", "DPPL", "EO", "DD"])
def test_a_breach_that_goes_on_at_a_fiftieth_of_the_volume_keeps_firing(metric, noise):
    alert = Alert(metric, noise)
    assert alert.changes(alert.biased, 100, 365) == []


@pytest.mark.parametrize("metric", MONITORS)
def test_a_fixed_model_on_a_tenth_of_the_volume_resolves_later_than_on_all_of_it(metric, noise):
    full, thin = Alert(metric, noise), Alert(metric, noise)
    [(soon, firing)] = full.changes(full.fair, 5_000, 20)
    [(later, still_firing)] = thin.changes(thin.fair, 500, 150)
    assert not firing
    assert not still_firing
    assert later > 3 * soon


def test_a_fix_resolves_promptly_once_the_volume_is_back(noise):
    alert = Alert("DI", noise)
    assert alert.changes(alert.fair, 12, 100) == []
    [(windows, firing)] = alert.changes(alert.fair, 5_000, 20)
    assert not firing
    assert windows <= 7
