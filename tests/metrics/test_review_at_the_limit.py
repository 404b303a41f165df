"""CAL_GAP, OVERRIDE_GAP and REASON_GAP keep to the false-alarm budget on the limit."""

from collections import Counter

import numpy as np
import pytest

from monitor.alerting.detector import Detector, threshold_for
from monitor.core.cube import SCALE, SCORE
from monitor.metrics.comparison import Changes, Comparison, Confusion, Numbers
from monitor.metrics.measure import evidence
from monitor.metrics.score import discounted

THRESHOLD = threshold_for(365, sides=1, false_alarms_per_year=1)
TRUTHS = {"CAL_GAP": 0.05, "OVERRIDE_GAP": (0.04 - 0.01) - (0.02 - 0.02), "REASON_GAP": 0.1}


def side(random, rows, member):
    """The group has lower scores, and five of its six reasons are on the limit."""
    scores = (0.9 / (1 + np.exp(-random.normal(1 - member, 1, rows)))).round(3)
    good = random.random(rows) < scores + TRUTHS["CAL_GAP"] * member
    every, repaid = Counter(scores.tolist()), Counter(scores[good].tolist())
    ranked = {value: (repaid[value], n - repaid[value]) for value, n in every.items()}
    numbers = Numbers(rows, round(scores.sum() * SCALE), 0, every, ranked, ())
    up, down, denied, approved = random.multinomial(
        rows, (0.02, 0.02, 0.4, 0.56) if member else (0.04, 0.01, 0.3, 0.65)
    ).tolist()
    reasons = random.binomial(up + denied, [0.2 + 0.1 * member] * 5 + [0.3]).tolist()
    return Confusion(down + approved, up + denied, tp=1), numbers, Changes(down, up), reasons


def window(random, rows):
    counts, numbers, overrides, reasons = zip(
        side(random, rows, 1), side(random, 4 * rows, 0), strict=True
    )
    return Comparison(
        *"gda",
        *counts,
        terms={SCORE: Comparison(*"gda", *counts, numbers=numbers)},
        overrides=overrides,
        reasons=dict(zip("uvwxyz", zip(*reasons, strict=True), strict=True)),
    )


def false_alarms(rows, windows):
    random, alarms, detectors = np.random.default_rng(rows), Counter(), {}
    for _ in range(windows):
        comparison = window(random, rows)
        for key in ((code, way) for code in TRUTHS for way in (1, -1)):
            score = evidence(key[0], comparison, TRUTHS[key[0]], key[1])
            z = discounted(score.z, score.among)
            after = detectors.get(key, Detector()).after(score, THRESHOLD, (z, z))
            detectors[key] = Detector() if after.firing else after
            alarms[key] += after.firing
    return alarms


@pytest.mark.slow
@pytest.mark.parametrize("rows", [50, 400])
def test_five_years_on_the_limit_stay_within_the_budget(rows):
    assert max(false_alarms(rows, 5 * 365).values()) <= 5
