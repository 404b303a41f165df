"""Postgres and DataFrames give the same cube, and cubes add, on seeded messy data."""

from datetime import timedelta
from functools import partial

import numpy as np
import pandas as pd
import pytest

from monitor.config import load_config
from monitor.core.cube import Cube
from monitor.core.windows import Window
from monitor.sources import open_snapshot, sampling
from monitor.sources.counting import CubeReader
from monitor.sources.sql.dialect import Dialect
from monitor.sources.sql.dialects.postgres import Postgres
from tests.cases import slow
from tests.project import FIRST_DAY, Project, day

ROWS, PEOPLE, DAYS = 1500, 400, 4


def messy_tables(seed):
    random = np.random.default_rng(seed)

    def drawn(values, n):
        return pd.Series([values[i] for i in random.integers(len(values), size=n)])

    def times(n):
        return FIRST_DAY + pd.to_timedelta(random.integers(0, DAYS * 24, n), unit="h")

    ids = pd.Series(random.permutation(ROWS * 3)[:ROWS] - 50)
    ids = ids.map("r{}".format) if seed % 3 == 1 else ids
    log = pd.DataFrame(
        {
            "id": ids,
            "at": times(ROWS),
            "person": drawn([*range(PEOPLE + 20), None], ROWS).astype("Int64"),
            "decision": drawn(["yes", "Yes ", "no", "NO", "no", "later", None, ""], ROWS),
            "score": drawn([0.1, 0.3, 0.5, 0.7, 0.9, np.nan], ROWS),
            "product": drawn(["card", "Card", "auto", "1", "1.0", None], ROWS),
            "online": drawn([True, False, None], ROWS),
            "income": np.where(
                random.random(ROWS) < 0.9, random.normal(50, 9, ROWS).round(1), np.nan
            ),
        }
    )
    n = PEOPLE + 150
    people = pd.DataFrame(
        {
            "person": random.integers(0, PEOPLE, n),
            "since": pd.Series(times(n) - timedelta(days=2)).where(random.random(n) < 0.8),
            "sex": drawn(["f", "F", "m", "m ", None], n),
            "race": drawn(["white", "white", "Black", "asian", "o'ther", "日本", ""], n),
            "age": drawn([20, 45, 61, 62, 80, None], n).astype("Int64"),
            "tenure": drawn([1, 2, 3], n),
        }
    )
    outcomes = pd.DataFrame(
        {"row": drawn(list(ids), ROWS), "repaid": drawn([True, True, False, None], ROWS)}
    )
    log = log.assign(
        flipped=drawn(["yes", "No", "no", None], ROWS),
        rate=np.where(random.random(ROWS) < 0.9, random.lognormal(1, 2, ROWS).round(3), np.nan),
        fee=drawn(["0", "-0.0", " 1.25 ", "-1.25", "1e3", "995", "1e-9", "1e30", "?", None], ROWS),
        months=drawn([0, 10, 100, 125, 1000, -35, 999_999, None], ROWS).astype("Int64"),
        grade=drawn(["A", "a ", "B", "1", "1.0", "", None], ROWS),
    )
    outcomes = outcomes.assign(
        cost=drawn([0.1, 2.5, 2.51, 1e6, -3, np.nan], ROWS),
        earned=drawn(["A", "a", "B", "C", None], ROWS),
    )
    if seed % 2:  # each key once, which takes the plain join
        people, outcomes = people.drop_duplicates("person"), outcomes.drop_duplicates("row")
    return {"log": pd.concat([log, log.head(5)]), "people": people, "outcomes": outcomes}


def set_up(project, seed, **keys):
    for name, frame in messy_tables(seed).items():
        project.load(frame, name)
    by_value = {"column": "decision", "favorable": ["yes"], "unfavorable": ["no"]}
    dated = {"valid_from": "since"} if seed % 4 == 2 else {}
    configure = partial(
        project.configure,
        decision=by_value if seed % 5 else {"column": "score", "favorable": ">= 0.5"},
        attributes=project.at("people") | {"join": {"person": "person"}} | dated,
        outcome=project.at("outcomes")
        | {"join": {"id": "row"}, "column": "repaid", "favorable": [1]},
        facets={
            "sex": {"reference": "m"},
            "race": {"reference": "white"},
            "age": {"groups": {"old": ">= 62", "young": "< 50"}, "reference": "young"},
        },
        intersections=[["sex", "race"], ["race", "sex"]],
        strata="product",
        segments=["online"],
        features=["income", "tenure", "online"] if seed % 4 else [],
    )
    configure(**keys)
    return load_config(project.config).monitors[0]


def beyond_yes_and_no(project, kind):
    keys = {
        "score": "score",
        "terms": {
            **{name: {"type": "number", "adverse": "high"} for name in ("rate", "fee", "months")},
            "product": {"type": "categories"},
        },
        "intersections": [],
    }
    if kind == "binary":
        return keys | {
            "decision": {"column": "decision", "favorable": ["yes"], "unfavorable": ["no"]},
            "facets": {"sex": {"reference": "m", "counterfactual": "flipped"}, "race": None},
        }
    decision, outcome = ("rate", "cost") if kind == "number" else ("grade", "earned")
    adverse = {"adverse": "high"} if kind == "number" else {}
    side = project.at("outcomes") | {"join": {"id": "row"}}
    return keys | {
        "decision": {"column": decision, "type": kind} | adverse,
        "outcome": side | {"column": outcome, "type": kind},
        "facets": {"sex": {"reference": "m"}},
    }


def cubes(monitor, windows):
    with open_snapshot(monitor) as snapshot:
        return list(CubeReader(snapshot.plan).read(snapshot, windows))


@pytest.fixture
def both(tmp_path, database):
    (tmp_path / "postgres").mkdir()
    return Project(tmp_path), Project(tmp_path / "postgres", database)


def some_slow(seeds, *, quick):
    return [pytest.param(n, marks=[pytest.mark.slow] * (n >= quick)) for n in range(seeds)]


@pytest.mark.parametrize("seed", some_slow(12, quick=3))
def test_both_sources_give_the_same_cubes_and_those_add_up(both, seed):
    daily = [Window(n, day(n, 0), day(n + 1, 0)) for n in range(DAYS)]
    from_files, from_postgres = (set_up(project, seed) for project in both)
    parts = cubes(from_postgres, daily)
    assert parts == cubes(from_files, daily)
    assert [Cube.decode(part.encode()) for part in parts] == parts
    for monitor in (from_files, from_postgres):
        (whole,) = cubes(monitor, [Window(0, day(0, 0), day(DAYS, 0))])
        assert whole == sum(parts, Cube())
        assert cubes(monitor, daily[::2]) == parts[::2]
    assert whole.rows == ROWS + 5
    assert {sum(map(sum, margin.values())) for margin in whole.margins.values()} == {ROWS + 5}


@pytest.mark.parametrize("seed", [slow(0), 1, *map(slow, range(2, 6))])
def test_both_sources_give_the_same_results_with_sampled_pairs(both, seed, monkeypatch):
    monkeypatch.setattr(sampling, "SAMPLE_ROWS", 300)
    found = []
    for project in both:
        set_up(project, seed, window={"rows": 400} if seed < 3 else {"every": "2d"})
        project.scan(DAYS)
        results = project.results()
        found.append([{k: v for k, v in r.items() if "fingerprint" not in k} for r in results])
    assert len(found[0]) == len(found[1])
    for from_files, from_postgres in zip(*found, strict=True):
        assert from_files == from_postgres
    assert any(r["metric"] == "MCNEMAR" and r["value"] is not None for r in found[0])


@pytest.mark.parametrize("seed", [pytest.param(1, marks=pytest.mark.slow), 2])
@pytest.mark.parametrize("kind", ["binary", slow("categories"), slow("number")])
def test_histograms_labels_and_sums_are_the_same_on_both_sources_and_add_up(both, kind, seed):
    daily = [Window(n, day(n, 0), day(n + 1, 0)) for n in range(DAYS)]
    from_files, from_postgres = (set_up(p, seed, **beyond_yes_and_no(p, kind)) for p in both)
    parts = cubes(from_postgres, daily)
    for ours, theirs in zip(parts, cubes(from_files, daily), strict=True):
        assert ours.sums == theirs.sums
        assert ours.margins == theirs.margins
        assert Cube.decode(ours.encode()) == ours
    (whole,) = cubes(from_postgres, [Window(0, day(0, 0), day(DAYS, 0))])
    assert whole == sum(parts, Cube())
    assert whole.sums
    assert {sum(map(sum, margin.values())) for margin in whole.margins.values()} == {ROWS + 5}


@pytest.mark.parametrize(
    "kind", ["number", *(pytest.param(k, marks=pytest.mark.slow) for k in ("binary", "categories"))]
)
def test_the_whole_catalogue_agrees_on_both_sources_and_a_second_read_revises_nothing(both, kind):
    found = []
    for project in both:
        set_up(project, 2, window={"every": "4d"}, **beyond_yes_and_no(project, kind))
        project.scan(DAYS + 4)
        assert project.scan(day(DAYS + 4, hours=5))["revised_windows"] == 0
        results = project.results("--all-revisions")
        found.append([{k: v for k, v in r.items() if "fingerprint" not in k} for r in results])
    for from_files, from_postgres in zip(*found, strict=True):
        assert from_files == from_postgres
    assert {r["revision"] for r in found[0]} == {1}
    defined = {r["metric"] for r in found[0] if r["value"] is not None}
    assert defined >= {"DPPL", "DCA", "JS", "SMD", "FT", "SMD:fee", "KS:months", "DI:product"}


@pytest.mark.parametrize(
    ("kind", "person"), [("binary", None), slow("number", None), ("number", "person")]
)
def test_an_engine_that_supports_nothing_optional_gives_the_same_cubes_and_samples(
    both, kind, person, monkeypatch
):
    for flag in (name for name in vars(Dialect) if name.startswith("supports_")):
        monkeypatch.setattr(Postgres, flag, False)
    for method in ("bucket", "element", "by_window", "fenced", "streaming"):
        monkeypatch.delattr(Postgres, method)
    daily = [Window(n, day(n, 0), day(n + 1, 0)) for n in range(0, DAYS, 2)]
    found = []
    for project in both:
        monitor = set_up(project, 3, person=person, **beyond_yes_and_no(project, kind))
        counted = cubes(monitor, daily)
        with open_snapshot(monitor) as snapshot:
            samples = sampling.read_samples(snapshot, daily, [c.rows for c in counted], most=100)
            found.append((counted, {index: own.hashes.tolist() for index, own in samples}))
    assert found[0] == found[1]
    assert len(found[0][1]) == len(daily)
    assert all(cube.sums for cube in found[0][0])
