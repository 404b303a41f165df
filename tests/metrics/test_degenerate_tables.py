"""Tiny and lopsided tables give a value inside its interval, or a reason."""

import json

import numpy as np
import pandas as pd
import pytest

from monitor.config import load_config
from monitor.core.windows import Window
from monitor.metrics.catalogue import METRICS
from monitor.metrics.compare import compare, extend_roster
from monitor.metrics.measure import evidence, measure
from monitor.metrics.samples import analyse_sample
from monitor.sources import open_snapshot
from monitor.sources.counting import CubeReader
from monitor.sources.sampling import read_samples
from tests.project import day

TABLES = 40
VALUES = {
    "binary": [0, 1, None],
    "categories": ["x", "y", "z", None],
    "number": [0, 1, -1, 0.5, 1e-7, 8e12, None],
}


def table(kind, seed):
    random = np.random.default_rng(seed)
    n = random.choice([1, 2, 3, 5, 8, 20, 150])

    def drawn(values):
        shares = random.dirichlet([random.choice([0.1, 1, 5])] * len(values))
        return pd.Series([values[i] for i in random.choice(len(values), n, p=shares)], dtype=object)

    columns = {name: drawn(VALUES[kind]) for name in ("decision", "y", "flipped")}
    columns |= {name: drawn(VALUES["number"]) for name in ("score", "rate", "income")}
    columns |= {name: drawn(VALUES["categories"]) for name in ("grade", "s")}
    columns |= {"g": drawn(["a", "d"]), "id": np.arange(n) + 1000 * seed, "at": day(seed)}
    return pd.DataFrame(columns)


def configured(files, kind):
    read_as = {"favorable": [1]} if kind == "binary" else {"type": kind}
    facet = {"groups": {"a": ["a"], "d": ["d"]}, "reference": "a"}
    files.configure(
        decision={"column": "decision"}
        | read_as
        | ({"adverse": "low"} if kind == "number" else {}),
        outcome={"column": "y"} | read_as,
        facets={"g": facet | ({"counterfactual": "flipped"} if kind == "binary" else {})},
        score="score",
        terms={"rate": {"type": "number", "adverse": "high"}, "grade": {"type": "categories"}},
        strata="s",
        features=["income"],
    )
    return load_config(files.config).monitors[0]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", VALUES)
def test_every_metric_has_a_finite_value_inside_its_interval_or_a_reason(files, kind):
    files.load(pd.concat(table(kind, seed) for seed in range(TABLES)))
    monitor, references = configured(files, kind), {"g": "a"}
    windows = [Window(n, day(n, 0), day(n + 1, 0)) for n in range(TABLES)]
    with open_snapshot(monitor) as snapshot:
        cubes = list(CubeReader(snapshot.plan).read(snapshot, windows))
        samples = dict(read_samples(snapshot, windows, [c.rows for c in cubes]))
    with_interval = set()
    for index, counted in enumerate(cubes):
        pairings, flips = analyse_sample(monitor, samples[index], references, monitor.codes)
        cube = counted + flips
        roster = extend_roster(monitor, {}, cube)
        (comparison,) = compare(monitor, cube, roster, references, mature=True)
        for found in measure(monitor, [comparison], pairings, mature=True):
            code, e = found.metric, found.estimate
            json.dumps(vars(e), allow_nan=False)
            assert (e.value is None) == bool(e.reason), (index, code)
            assert (e.low is None) == (e.high is None), (index, code)
            assert e.p_value is None or 0 <= e.p_value <= 1, (index, code)
            if e.low is not None:
                assert e.low <= e.value <= e.high, (index, code)
                with_interval.add(code)
            if code != "EO" and METRICS[code.partition(":")[0]].has_interval:
                scores = [evidence(code, comparison, 0.1, side) for side in (1, -1)]
                assert np.isfinite([[s.z, s.standard_error] for s in scores if s]).all(), code
    promised = {c for c in monitor.codes if METRICS[c.partition(":")[0]].has_interval}
    assert with_interval == promised
