"""Every metric with an interval has a gauge, and can raise both kinds of alert."""

import numpy as np
import pandas as pd

from monitor.metrics.catalogue import METRICS
from tests.project import day

ROWS, BEFORE, DAYS = 2400, 2, 4
PRICE = {"rate": {"type": "number", "adverse": "high"}}


def synthetic_log(make_day):
    """The same seeded day over and over, with a change after the first `BEFORE`."""
    return pd.concat(
        make_day(np.random.default_rng(1), n >= BEFORE).assign(
            id=np.arange(ROWS) + n * ROWS, at=day(n)
        )
        for n in range(DAYS)
    )


def fired(project, log, limits, **keys):
    """The metrics whose limit alerts, and whose drift alerts, are firing after the change."""
    drift = {"baseline": {"windows": BEFORE}, "tolerance": dict.fromkeys(limits, 0.005)}
    project.load(log)
    project.configure(alerts={"limits": limits, "drift": drift}, **keys)
    project.scan(DAYS)
    alerts = project.alerts()
    assert all(a["window_start"][:10] >= f"{day(BEFORE):%Y-%m-%d}" for a in alerts)
    return [
        {a["metric"] for a in alerts if a["active"] and a["kind"] == kind}
        for kind in ("limit", "drift")
    ]


def everything_goes_wrong(random, changed):
    def chance(usually, for_the_harmed):
        return random.random(ROWS) < np.where(harmed, for_the_harmed, usually)

    d = np.arange(ROWS) < ROWS * (0.33 if changed else 0.5)
    harmed = d & changed
    repaid = chance(0.75, 0.45)
    approved = np.where(repaid, chance(0.97, 0.1), chance(0.6, 0.3))
    return pd.DataFrame(
        {
            "g": np.where(d, "d", "a"),
            "repaid": repaid,
            "decision": approved,
            "flipped": approved ^ chance(0.05, 0.5),
            "score": random.normal(np.where(harmed, -1, 2 * repaid)).round(1),
            "income": random.normal(size=ROWS),
            "s": random.integers(0, 2, ROWS),
            "last": approved | chance(0.8, 0),
            "why": np.where(chance(0.3, 0.9), "history", "income"),
            "rate": random.normal(6 + harmed, 0.5).round(2),
        }
    )


def test_every_metric_with_an_interval_has_gauges_and_fires_both_kinds_of_alert(files):
    codes = [code for code, metric in METRICS.items() if metric.has_interval]
    limits = {code: {"min": -0.1, "max": 0.1} for code in codes}
    limits |= {code: {"max": 0.1} for code in codes if METRICS[code].bounds[0] == 0}
    limits |= {"DI": {"min": 0.8}, "KL": {"max": 0.02}, "JS": {"max": 0.01}, "FT1": {"max": 0.3}}
    limits |= {"AIR": limits["DI"], "ADJ_OR": {"max": 1.5}}
    limits |= {"CAL_GAP": {"max": 0.02}, "OVERRIDE_GAP": {"max": 0.02}}
    for code in ("BPS", "ADJ_BPS"):
        del limits[code]
        limits[f"{code}:rate"], codes[codes.index(code)] = {"max": 25}, f"{code}:rate"
    found = fired(
        files,
        synthetic_log(everything_goes_wrong),
        limits,
        outcome={"column": "repaid", "favorable": [1]},
        facets={"g": {"reference": "a", "counterfactual": "flipped"}},
        score="score",
        strata="s",
        features=["income"],
        decision={"column": "decision", "favorable": [1], "final": "last"},
        controls=["income"],
        reasons="why",
        terms={"rate": PRICE["rate"] | {"unit": "percent"}},
    )
    assert found == [set(codes)] * 2
    gauges = files.gauges()
    for name in ("metric_value", "metric_value_low", "metric_value_high", "alert_firing"):
        assert {labels["metric"] for labels, _ in gauges[name]} >= set(codes), name


def test_a_group_approved_as_often_at_worse_rates_raises_alerts_on_the_rate_alone(project):
    def priced(random, changed):
        d, approved = np.arange(ROWS) % 2 == 1, np.arange(ROWS) % 10 < 6
        rate = random.lognormal(2, 0.3, ROWS) + 2 * (d & changed)
        columns = {"decision": approved, "rate": np.where(approved, rate, np.nan)}
        return pd.DataFrame({"g": np.where(d, "d", "a")} | columns)

    limits = {"DI": {"min": 0.8}, "SMD:rate": {"max": 0.2}, "KS:rate": {"max": 0.1}}
    found = fired(project, synthetic_log(priced), limits, terms=PRICE)
    assert found == [{"SMD:rate", "KS:rate"}] * 2
    assert project.gauge("metric_value", metric="DI") == [1]
    assert project.gauge("metric_value", metric="SMD:rate")[0] > 0.6


def test_one_category_that_the_group_stops_getting_raises_both_alerts(files):
    def graded(random, changed):
        d, grade = np.arange(ROWS) % 2 == 1, random.choice(list("ABC"), ROWS)
        lowered = d & changed & (grade == "A") & (random.random(ROWS) < 0.7)
        return pd.DataFrame({"g": np.where(d, "d", "a"), "decision": np.where(lowered, "B", grade)})

    decision = {"column": "decision", "type": "categories"}
    found = fired(files, synthetic_log(graded), {"DI": {"min": 0.8}}, decision=decision)
    assert found == [{"DI"}] * 2
