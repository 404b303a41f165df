"""The smallest gap that a group's volume could reveal is one that it does reveal."""

from itertools import accumulate

import numpy as np
import pytest

from benchmarks.calibration import settings
from benchmarks.calibration.pagers import Sequential, rules_for, window
from benchmarks.calibration.population import GROUPS, Population, comparisons, draw
from monitor.alerting.checks import RECENT_WINDOWS, Recent, current_checks
from monitor.alerting.detector import Detector, detectable_shift
from monitor.alerting.state import FoldState
from monitor.core.cube import Cube
from monitor.metrics.score import Score
from tests.cases import slow

RUNS = 300  # so a share near a half has a standard error of 0.03


@pytest.mark.parametrize("threshold", [20, 240, 36_500, 1e8])
def test_the_detectable_shift_fires_within_28_windows_in_half_of_the_runs(threshold):
    def fires(scores):
        states = accumulate(
            scores, lambda d, z: d.after(Score(z, 1, 1, 100), threshold), initial=Detector()
        )
        return any(state.firing for state in states)

    runs = np.random.default_rng(0).normal(detectable_shift(threshold, 28), 1, (1000, 28))
    assert np.mean([fires(run) for run in runs.tolist()]) == pytest.approx(0.5, abs=0.07)


def reported_gaps(rules, population, rows, state=None):
    """From 28 windows whose pooled counts are just what the population leads one to expect."""
    pooled = comparisons(np.rint(population.cells() * rows * RECENT_WINDOWS).astype(int))
    recent = [Recent(window(n), Cube(), mature=True) for n in range(RECENT_WINDOWS)]
    found = current_checks(state or FoldState(), rules, recent, lambda cube, mature: pooled)
    return {s.key.group: s.detectable_gap for s in found if s.key.kind == "limit"}


@pytest.mark.parametrize(
    ("setting", "approval_at"),
    [
        (settings.DI, lambda gap: 0.6 * (0.8 - gap)),
        slow(settings.DPPL, lambda gap: 0.6 - (0.1 + gap)),
    ],
    ids=["DI", "DPPL"],
)
def test_a_breach_of_the_reported_gap_fires_within_28_windows_in_about_half_of_the_runs(
    setting, approval_at
):
    rules, breached = rules_for({**setting.policy, "noise": "sampling"}), setting.population
    for group, gap in reported_gaps(rules, settings.HEALTHY, 1_000).items():
        breached = breached.with_rate(group, approval_at(gap))
    generator, fired = np.random.default_rng(0), dict.fromkeys(GROUPS, 0)
    for _ in range(RUNS):
        changes = map(Sequential(rules), draw(breached, 1_000, RECENT_WINDOWS, generator))
        for group in {key.group for some in changes for key, _ in some}:
            fired[group] += 1 / RUNS
    assert fired == pytest.approx(dict.fromkeys(GROUPS, 0.5), abs=0.12)


def test_the_reported_gap_includes_the_learned_noise():
    def days(rates, count):
        swung = rates + generator.normal(0, 0.02, (count, *rates.shape))
        return [next(draw(Population(own), 100_000, 1, generator)) for own in swung]

    rules, generator, fired = rules_for(settings.FOUR_FIFTHS), np.random.default_rng(0), []
    on_sampling = rules_for({**settings.FOUR_FIFTHS, "noise": "sampling"})
    for _ in range(24):
        pager, breached = Sequential(rules), settings.HEALTHY
        assert not any(map(pager, days(settings.HEALTHY.approval, 84)))
        gaps = reported_gaps(rules, settings.HEALTHY, 100_000, pager.state)
        assert gaps["20%"] > 5 * reported_gaps(on_sampling, settings.HEALTHY, 100_000)["20%"]
        for group, gap in gaps.items():
            breached = breached.with_rate(group, 0.6 * (0.8 - gap))
        changes = map(pager, days(breached.approval, RECENT_WINDOWS))
        fired.append(len({key.group for some in changes for key, _ in some}) / len(GROUPS))
    assert np.mean(fired) == pytest.approx(0.5, abs=0.2)
