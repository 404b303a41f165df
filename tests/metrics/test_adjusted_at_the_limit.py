"""Adjusted gaps keep to the false-alarm budget when their true value is exactly on the limit."""

from collections import Counter
from dataclasses import replace
from functools import cache
from math import exp

import numpy as np
import pytest
from scipy.special import expit

from monitor.alerting.detector import Detector, threshold_for
from monitor.core.sample import Cases, Control
from monitor.metrics.adjustment import adjust
from monitor.metrics.compare import compare
from monitor.metrics.comparison import Confusion
from monitor.metrics.measure import evidence
from monitor.metrics.spec import Spec

THRESHOLD = threshold_for(365, sides=1, false_alarms_per_year=1)
LOG_ODDS, DEARER, FACTORS = 0.5, 0.2, 6
SPEC = Spec.model_validate(
    {
        "decision": {"column": "decision", "favorable": [1]},
        "facets": ["g"],
        "terms": {"rate": {"type": "number", "adverse": "high", "unit": "percent"}},
        "controls": [f"x{at}" for at in range(FACTORS)],
    }
)


def people(random, rows, base):
    member = random.random(rows) < 0.2
    factors = random.normal(size=(FACTORS, rows)) + 0.3 * member
    return member, factors, base + np.linspace(0.1, 0.8, FACTORS) @ factors


@cache
def truths(base):
    _, _, risk = people(np.random.default_rng(0), 1_000_000, base)
    effect = np.mean(expit(risk + LOG_ODDS) - expit(risk))
    return {"ADJ_OR": exp(LOG_ODDS), "ADJ_DPPL": effect, "ADJ_BPS:rate": 100 * DEARER}


def window(random, rows, base, repeats):
    """Prices have a long tail. A person's `repeats` rows are all alike."""
    member, factors, risk = people(random, rows, base)
    denied = 1.0 * (random.logistic(size=rows) < risk + LOG_ODDS * member)
    rate = 6 + risk / 4 + DEARER * member + (random.exponential(size=rows) - 1) * (0.3 + member / 4)
    at = np.arange(rows).repeat(repeats)
    cases = Cases(
        {"g": (1 * member[at], ["a", "d"])},
        {"": denied[at], "rate": rate[at]},
        {name: Control(own[at]) for name, own in zip(SPEC.controls, factors, strict=True)},
        people=at if repeats > 1 else None,
    )
    cube = adjust(SPEC, cases, {"g": "a"})
    (found,) = compare(SPEC, cube, {"g": ["a", "d"]}, {"g": "a"}, mature=True)
    return replace(found, group=Confusion(member.sum()), reference=Confusion((~member).sum()))


def false_alarms(rows, base, repeats, windows):
    """By metric and side. Each detector starts afresh after it fires."""
    random, alarms, scored, detectors = np.random.default_rng(rows), Counter(), Counter(), {}
    for _ in range(windows):
        comparison = window(random, rows, base, repeats)
        for key in ((code, side) for code in truths(base) for side in (1, -1)):
            if score := evidence(key[0], comparison, truths(base)[key[0]], key[1]):
                after = detectors.get(key, Detector()).after(score, THRESHOLD)
                detectors[key] = Detector() if after.firing else after
                alarms[key] += after.firing
                scored[key] += 1
    assert len(scored) == 6
    assert min(scored.values()) > windows / 4
    return alarms


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rows", "base", "repeats"), [(200, -1, 1), (500, -3, 1), (2000, -1, 1), (400, -1, 3)]
)
def test_five_years_on_the_limit_stay_within_the_budget(rows, base, repeats):
    assert max(false_alarms(rows, base, repeats, 5 * 365).values()) <= 5
