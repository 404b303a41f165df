import numpy as np
import pytest

from benchmarks.causes import SCENARIOS, measure
from monitor.analysis.explain.decomposition import decompose
from monitor.analysis.explain.periods import RatePair, together
from monitor.metrics.statistics import Rate
from tests.cases import slow


def pairs(**segments):
    return {name: RatePair(Rate(*d), Rate(*a)) for name, (d, a) in segments.items()}


def parts(before, after):
    return {p.segment: (p.mix.value, p.rate.value) for p in decompose("x", before, after)}


BEFORE = pairs(web=((60, 80), (60, 80)), broker=((5, 20), (5, 20)))  # 75% and 25%; 65% overall


def test_a_shift_in_who_applies_is_all_mix():
    after = pairs(web=((30, 40), (60, 80)), broker=((15, 60), (5, 20)))
    # The group: (0.4 - 0.8) * (0.75 - 0.65) and (0.6 - 0.2) * (0.25 - 0.65), with the sign turned.
    assert parts(BEFORE, after) == {
        "web": pytest.approx((0.04, 0)),
        "broker": pytest.approx((0.16, 0)),
    }


def test_a_change_in_treatment_is_all_rate():
    after = pairs(web=((40, 80), (60, 80)), broker=((5, 20), (5, 20)))
    assert parts(BEFORE, after) == {"web": pytest.approx((0, 0.8 * 0.25)), "broker": (0, 0)}


def test_a_new_segment_is_held_to_the_earlier_overall_rate():
    before, after = pairs(v1=((60, 100), (70, 100))), pairs(v2=((40, 100), (75, 100)))
    assert parts(before, after) == {"v1": (0, 0), "v2": pytest.approx((0, 0.05 + 0.2))}


def test_the_few_rows_of_a_canary_do_not_turn_a_release_into_mix():
    before = pairs(v1=((600, 999), (600, 999)), v2=((0, 1), (1, 1)))
    after = pairs(v2=((400, 1000), (601, 1000)))
    assert parts(before, after)["v2"] == pytest.approx((0, 0.2), abs=0.002)


@pytest.mark.parametrize("seed", range(200))
def test_parts_add_up_to_the_change_whatever_cells_are_empty(seed):
    random = np.random.default_rng(seed)

    def rate():
        n = int(random.choice([0, 0, 1, 3, 50, 10**6]))
        return Rate(int(random.integers(0, n + 1)), n)

    before, after = (
        {name: RatePair(rate(), rate()) for name in ("a", "b", "c", None) if random.random() < 0.7}
        | {"z": RatePair(Rate(1, 2), Rate(0, 1))}
        for _ in range(2)
    )
    gaps = [
        total.reference.hits / total.reference.n - total.group.hits / total.group.n
        for total in (together(before.values()), together(after.values()))
    ]
    found = sum(mix + rate for mix, rate in parts(before, after).values())
    assert found == pytest.approx(gaps[1] - gaps[0], abs=1e-12)


QUICK = (
    "A release",
    "A release at noon, with no baseline",
    "A channel, on the day of a harmless release",
    "A shift in mix",
    "The same change everywhere",
    "No change, 5 rows a person",
)


@pytest.mark.parametrize("name", [*QUICK, *(slow(name) for name in SCENARIOS if name not in QUICK)])
def test_a_planted_cause_comes_first_and_no_other_is_invented(name):
    scenario = SCENARIOS[name]
    found = measure(scenario, rows=2_000, runs=40)
    if scenario.cause:
        assert found.first >= 0.9
        assert found.stands_out >= 0.9
    else:
        assert found.stands_out <= 0.05
