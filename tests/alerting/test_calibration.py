"""A seeded slice of the calibration benchmark, and checks on the benchmark itself."""

from dataclasses import replace
from math import inf, log

import numpy as np
import pytest

from benchmarks.calibration import settings, targets
from benchmarks.calibration.__main__ import main
from benchmarks.calibration.data_alerts import FEEDS, false_data_alerts
from benchmarks.calibration.false_pages import Tally, false_pages
from benchmarks.calibration.incidents import Response, respond
from benchmarks.calibration.pagers import Sequential, interval_rule, rules_for, value_rule
from benchmarks.calibration.population import FACET, NAMES, REFERENCE, comparisons, draw
from monitor.core.cube import UNDIVIDED, Cube
from monitor.metrics.compare import compare
from monitor.metrics.measure import evidence, point_value
from tests.cases import slow

AT_THE_LIMIT = [settings.DI, settings.DPPL, settings.EO, settings.CDDPL]


@pytest.fixture
def generator():
    return np.random.default_rng(1)


def named(setting):
    return setting.name


@pytest.mark.parametrize("setting", [*AT_THE_LIMIT, settings.NO_DRIFT], ids=named)
@pytest.mark.parametrize("rows", [100, slow(100_000)])
def test_two_years_at_the_limit_or_without_drift_bring_no_page(setting, rows, generator):
    assert false_pages(Sequential, setting, rows, 2, generator) == Tally(pages=0, years=2)


def test_the_naive_rules_page_all_year_at_the_limit(generator):
    # Each of 5 groups crosses the limit on 1 day in 4, and its interval does on 1 day in 41.
    by_value, by_interval = (
        false_pages(rule, settings.DI, 5_000, 2, generator) for rule in (value_rule, interval_rule)
    )
    assert by_value.rate == pytest.approx(5 * 365 * 0.5 * 0.5, rel=0.1)
    assert by_interval.rate == pytest.approx(5 * 365 * 0.025 * 0.975, rel=0.35)


def test_the_detector_uses_some_of_a_generous_allowance_and_no_more(generator):
    generous = replace(settings.DI, policy={**settings.FOUR_FIFTHS, "false_alarms_per_year": 20})
    assert 1 < false_pages(Sequential, generous, 5_000, 5, generator).rate < 20


@pytest.mark.parametrize(("impact", "longest_delay"), [slow(0.75, 10), (0.70, 3), slow(0.60, 1)])
def test_on_sampling_noise_an_incident_pages_soon_and_once_and_resolves_soon(
    impact, longest_delay, generator
):
    found = respond(Sequential, on_sampling_noise(settings.fall("20%", impact)), 21, generator)
    assert found.delay <= longest_delay
    assert found.pages == [1] * 21
    assert found.resolution <= 7


def on_sampling_noise(incident):
    policy = {**incident.setting.policy, "noise": "sampling"}
    return replace(incident, setting=replace(incident.setting, policy=policy))


@pytest.mark.parametrize(("impact", "longest_delay"), [slow(0.75, 12), (0.70, 4), slow(0.60, 2)])
def test_an_incident_pages_soon_and_once_and_resolves_soon(impact, longest_delay, generator):
    found = respond(Sequential, settings.fall("20%", impact), 21, generator)
    assert found.delay <= longest_delay
    assert found.pages == [1] * 21
    assert found.resolution <= 7


def test_a_drift_of_nine_points_pages_once_within_a_few_windows(generator):
    found = respond(Sequential, settings.DRIFTED, 11, generator)
    assert found.delay <= 4
    assert found.pages == [1] * 11


def test_steady_data_raises_no_data_alert_and_bad_data_does(generator):
    assert false_data_alerts(FEEDS[0], 1_000, 2, generator).pages == 0
    assert false_data_alerts(replace(FEEDS[0], invalid=0.1), 1_000, 2, generator).pages == 2


@pytest.mark.parametrize("feed", FEEDS[3:], ids=named)
def test_repeats_and_weekends_raise_data_alerts_only_on_sampling_noise(feed, generator):
    sampling, learned = (
        false_data_alerts(feed, 1_000, 1, generator, 14, noise) for noise in ("sampling", "learned")
    )
    assert (sampling.pages > 1, learned.pages) == (True, 0)


@pytest.mark.parametrize("code", ["DD", "CDDPL"])
def test_a_group_that_most_windows_lack_gathers_no_evidence_at_the_limit(code, generator):
    population = settings.CDDPL.population
    limit = point_value(code, exactly(population)[-1])
    scores = [
        evidence(code, groups[-1], limit, 1) for groups in draw(population, 30, 2000, generator)
    ]
    assert np.mean([score.z for score in scores if score]) < 0.05


def exactly(population):
    return comparisons(np.rint(population.cells() * 1e12).astype(np.int64))


@pytest.mark.parametrize(
    "setting",
    [*AT_THE_LIMIT, *settings.EXTREME_RATES, settings.TWO_SIDED, settings.SPARSE_LIMIT],
    ids=named,
)
def test_every_simulated_group_is_truly_on_its_limit(setting):
    rules = rules_for(setting.policy)
    for comparison in exactly(setting.population):
        [(key, _)] = rules.subjects([comparison])
        beyond = [
            side.direction * (point_value(side.part, comparison) - side.bound)
            for side in rules.sides(key)
        ]
        assert max(beyond) == pytest.approx(0, abs=1e-7)


def test_simulated_windows_are_what_a_scan_makes_of_the_same_counts(generator):
    cells = settings.SPARSE_DRIFT.population.cells()
    counts = generator.multinomial(300, cells.ravel()).reshape(cells.shape)

    def slots(tp, fn, fp, tn):
        return (tp, fp, 0, 0, fn, tn, 0, 0, 0, 0, 0, 0)

    whole = {(name, None): slots(*own.sum(0)) for name, own in zip(NAMES, counts, strict=True)}
    divided = {
        (name, f"{index:03}"): slots(*stratum)
        for name, own in zip(NAMES, counts, strict=True)
        for index, stratum in enumerate(own)
    }
    margins = {(FACET, UNDIVIDED): whole, (FACET, "stratum"): divided}
    cube, monitor = Cube(slots(*counts.sum((0, 1))), margins), rules_for({}).monitor
    scanned = compare(monitor, cube, {FACET: list(NAMES)}, {FACET: REFERENCE}, mature=True)
    # The benchmark judges no metric of outcomes alone, so it doesn't build that view.
    assert comparisons(counts) == [replace(c, observed=None) for c in scanned]


def test_the_upper_bound_is_the_rate_that_would_give_so_few_pages_one_time_in_twenty():
    assert Tally(0, 100).upper_bound == pytest.approx(log(20) / 100)
    expected = Tally(2, 100).upper_bound * 100
    assert np.exp(-expected) * (1 + expected + expected**2 / 2) == pytest.approx(0.05)


def test_a_noisy_size_and_too_few_years_each_miss_the_target():
    assert targets.too_noisy("DI", {100: Tally(2, 200), 1_000: Tally(3, 200)}) == []
    assert targets.too_noisy("DI", {100: Tally(11, 200), 1_000: Tally(0, 200)}) == [
        "DI, 100 rows: 0.055 false pages a year, over 0.05"
    ]
    assert targets.too_noisy("DI", {100: Tally(0, 30)}) == [
        "DI: an upper bound of 0.100 a year, over 0.05"
    ]


def test_a_late_page_a_second_page_and_a_late_resolution_each_miss_the_target():
    assert targets.badly_handled("fall", Response([3, 3, inf], [1, 1, 1], [7, 7, 9]), 3) == []
    assert targets.badly_handled("fall", Response([3, 4, 4], [1, 2, 1], [7, 8, 8]), 3) == [
        "fall: a median delay of 4, over 3",
        "fall: not exactly one page in 1 of 3 runs",
        "fall: resolved in a median of 8, over 7",
    ]


@pytest.mark.slow
def test_the_command_repeats_itself_and_fails_when_a_target_is_missed(capsys, monkeypatch):
    arguments = ["--table", "incidents", "--scale", "0.015"]
    assert main(arguments) == 0
    first = capsys.readouterr().out
    assert "| 20% group, DI falls to 0.60 | 2 | 3 of 3 | 0 |" in first
    monkeypatch.setattr(targets, "LONGEST_RESOLUTION", 1)
    assert main(arguments) == 1
    out, err = capsys.readouterr()
    assert out == first
    assert "Missed: 20% group, DI falls to 0.60: resolved in a median of" in err
