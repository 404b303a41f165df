"""Facets read from probability columns, which is all of BISG but its tables."""

import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

import monitor
from monitor.config import load_config
from monitor.core.windows import Window
from monitor.sources import open_snapshot
from monitor.sources.counting import CubeReader
from tests.cases import slow
from tests.project import Project, day, decisions

COLUMNS = {"a": "p_a", "d": "p_d"}


def log(days=1, likely=(40, 100), unlikely=(150, 200), **columns):
    """Rows that are 80% or 10% likely to be d's. These counts fit rates of 0.3 for d, 0.8 for a."""
    frame = pd.concat(decisions({0.8: likely, 0.1: unlikely}, on=n, **columns) for n in range(days))
    return frame.assign(p_d=frame["g"], p_a=(1 - frame["g"]).round(2)).drop(columns="g")


def facet(**keys):
    return {"race": {"probabilities": COLUMNS, "reference": "a"} | keys}


def audited(frame, **keys):
    found = monitor.audit(
        frame,
        facets={"race": "a"},
        probabilities={"race": COLUMNS},
        decision="decision",
        favorable=1,
        **keys,
    )
    return found.frame.query("group != 'a'").set_index("metric")


def test_rows_are_shared_among_groups_and_the_corrected_estimator_replays_offline(project):
    project.load(log())
    project.configure(facets=facet())
    project.scan(1)
    found = project.result("DI")
    # d: (0.8 * 40 + 0.1 * 150) / 100. a: (0.2 * 40 + 0.9 * 150) / 200.
    assert found["value"] == pytest.approx(0.47 / 0.715, abs=1e-6)
    assert (found["n_group"], found["n_reference"], found["rows"]) == (100, 200, 300)
    assert found["inferred"] is True
    # The true gap is 0.5, of which 0.245 shows.
    assert found["detail"]["share_of_gap"] == pytest.approx(0.49, abs=1e-6)
    assert found["detail"]["matched"] == {"probabilities": 1}
    assert "inferred" in project.result("MCNEMAR")["reason"]
    assert project.scan(day(1, 5))["revised_windows"] == 0

    project.configure(facets=facet(estimator="corrected"))
    assert project.scan(day(1, 5))["windows_read"] == 0
    assert project.result("DI")["value"] == pytest.approx(0.3 / 0.8, abs=1e-5)


def test_certain_probabilities_give_what_a_recorded_facet_gives():
    random = np.random.default_rng(1)
    frame = decisions({"a": (300, 500), "d": (110, 250)})
    frame = frame.assign(
        p_a=1.0 * (frame["g"] == "a"),
        p_d=1.0 * (frame["g"] == "d"),
        y=random.integers(0, 2, 750),
        s=random.integers(0, 3, 750),
        rate=random.normal(5, 1, 750).round(2),
    )
    keys = {"outcome": "y", "strata": "s", "prices": ["rate"]}
    known = monitor.audit(frame, facets={"g": "a"}, decision="decision", favorable=1, **keys).frame
    known = known.query("group == 'd'").set_index("metric").drop(index=["MCNEMAR", "GE"])
    for estimator in ("weighted", "corrected"):
        found = audited(frame, estimator=estimator, **keys).loc[known.index]
        kept = found.index.drop(["KS:rate", "SMD:rate"] * (estimator == "corrected"))
        for column, within in (("value", 1e-9), ("low", 0.02), ("high", 0.02)):
            expected = pytest.approx(known.loc[kept, column], rel=within, abs=within)
            assert found.loc[kept, column].to_numpy() == expected


@pytest.fixture(scope="module")
def mixed():
    random = np.random.default_rng(7)
    p = random.beta(0.4, 1.2, 20_000)
    in_d = random.random(len(p)) < p
    approved = random.random(len(p)) < np.where(in_d, 0.45, 0.6)
    price = random.normal(5 + in_d, 1)
    return pd.DataFrame({"p_a": 1 - p, "p_d": p, "decision": approved * 1, "price": price})


def test_the_corrected_gap_and_its_interval_are_those_of_a_regression(mixed):
    found = audited(mixed, estimator="corrected", prices=["price"])
    for column, code in (("decision", "DPPL"), ("price", "DPPL:price")):
        fit = sm.OLS(mixed[column], mixed[["p_a", "p_d"]]).fit(cov_type="HC0").t_test([1, -1])
        assert found.loc[code, "value"] == pytest.approx(fit.effect[0], abs=1e-5)
        width = found.loc[code, "high"] - found.loc[code, "low"]
        assert width == pytest.approx(np.ptp(fit.conf_int()), rel=0.08)


@pytest.fixture(scope="module")
def three():
    """Groups a and d are alike in price. A third, mixed up with both, is far from them."""
    random = np.random.default_rng(5)
    p = random.dirichlet([0.8, 0.4, 0.4], 20_000)
    race = (random.random(len(p))[:, None] > p.cumsum(axis=1)).sum(axis=1)
    frame = pd.DataFrame(p, columns=["p_a", "p_d", "p_x"])
    return frame.assign(
        decision=(random.random(len(p)) < np.array([0.6, 0.4, 0.6])[race]) * 1,
        price=np.where(race == 2, random.normal(20, 4, len(p)), random.normal(10, 1, len(p))),
        score=random.normal(race == 0, 1),
        thin=random.integers(0, 150, len(p)),
    )


def test_a_third_groups_spread_widens_the_interval_and_thin_strata_are_not_corrected(three):
    keys = {"decision": "decision", "favorable": 1, "prices": ["price"], "strata": "thin"}
    columns = {"race": COLUMNS | {"x": "p_x"}}
    found = monitor.audit(
        three, facets={"race": "a"}, probabilities=columns, estimator="corrected", **keys
    )
    found = found.frame.query("group == 'd'").set_index("metric")
    fit = sm.OLS(three["price"], three[["p_a", "p_d", "p_x"]]).fit(cov_type="HC0")
    width = found.loc["DPPL:price", "high"] - found.loc["DPPL:price", "low"]
    assert 1 <= width / np.ptp(fit.t_test([1, -1, 0]).conf_int()) < 1.25
    assert found.loc["CDDPL", "reason"].startswith("too few rows in each stratum")


@pytest.mark.slow
def test_a_corrected_scoring_rate_is_that_of_a_regression(files, three):
    files.load(three)
    page, groups = files.folder / "page.html", [f"--probability={g}=p_{g}" for g in "adx"]
    flags = ["--decision", "decision", "--favorable", 1, "--score", "score", "--report", page]
    files.ok("audit", files.folder / "log.csv", *flags, *groups, "--estimator", "corrected")
    above = three["score"] > three["score"].median()
    rates = sm.OLS(above * 1, three[["p_a", "p_d", "p_x"]]).fit().params
    assert all(f"<span>{rate:.1%}</span>" in page.read_text(encoding="utf-8") for rate in rates)


def test_a_thin_segment_does_not_cost_a_corrected_explanation_its_dimension(files):
    fair = {"likely": (700, 1000), "unlikely": (1400, 2000)}
    frame = pd.concat(
        [
            log(6, **fair, s="branch"),
            log(6, likely=(0, 3), unlikely=(9, 9), s="rare"),
            log(3, **fair, s="web"),
            log(6, likely=(400, 1000), unlikely=(1500, 2000), s="web").loc[
                lambda own: own["at"] > day(3)
            ],
        ]
    )
    files.load(frame.assign(id=range(len(frame))))
    files.configure(facets=facet(estimator="corrected"), segments=["s"])
    files.scan(6)
    found = files.json("explain")
    assert found["parts"][0]["segment"] == "web"
    assert sum(p["mix"] + p["rate"] for p in found["parts"]) == pytest.approx(found["change"])


def test_the_weighted_interval_is_as_wide_as_resampling_the_rows_makes_it(mixed):
    random, (a, d, y) = np.random.default_rng(0), mixed[["p_a", "p_d", "decision"]].to_numpy().T
    draws = random.poisson(1, (600, len(y)))
    gaps = draws @ (a * y) / (draws @ a) - draws @ (d * y) / (draws @ d)
    found = audited(mixed).loc["DPPL"]
    assert found["high"] - found["low"] == pytest.approx(2 * 1.96 * gaps.std(), rel=0.1)


@pytest.mark.parametrize("estimator", ["weighted", "corrected"])
def test_probabilities_that_are_the_same_for_everyone_show_nothing(estimator):
    found = audited(log().assign(p_a=0.7, p_d=0.3), estimator=estimator)
    assert found["value"].isna().all()
    assert found.loc["DI", "reason"].startswith("not identifiable")


def test_too_few_rows_are_not_corrected():
    found = audited(log(likely=(4, 10), unlikely=(15, 20)), estimator="corrected")
    assert found.loc["DI", "reason"].startswith("too few rows")


def test_rows_with_bad_probabilities_are_unknown_and_percentages_are_refused(project):
    frame = log().reset_index(drop=True)
    frame.loc[:3, "p_d"] = [np.nan, -0.2, 0.1, 7]
    frame.loc[4, ["p_a", "p_d"]] = None
    project.load(frame)
    project.configure(facets=facet())
    project.scan(1)
    found = project.result("DI")
    assert (found["n_unknown"], found["rows"]) == (5, 300)
    assert found["detail"]["matched"]["invalid probabilities"] == pytest.approx(4 / 300)
    with pytest.raises(monitor.InputError, match="not percentages"):
        audited(log().assign(p_a=20, p_d=80))


def test_categories_pool_and_one_may_take_the_rest(files):
    frame = log()
    files.load(frame.assign(p_x=frame["p_d"] / 4, p_y=frame["p_d"] * 3 / 4))
    keys = {"probabilities": {"x": "p_x", "y": "p_y", "z": "others"}}
    files.configure(facets=facet(**keys, groups={"d": ["x", "y"], "a": "others"}))
    files.scan(1)
    assert files.result("DPPL")["value"] == pytest.approx(0.245, abs=1e-6)


def test_postgres_and_files_give_the_same_cube_in_any_order(tmp_path, database):
    random, n = np.random.default_rng(3), 60_000  # more than one chunk
    people = pd.DataFrame(random.dirichlet([1, 0.3], 900).round(4), columns=["p_a", "p_d"])
    people = people.assign(person=range(900), sex=random.choice(["f", "m", None], 900))
    frame = pd.DataFrame(
        {
            "id": range(n),
            "at": day(0, 0) + pd.to_timedelta(random.integers(0, 72, n), unit="h"),
            "person": random.integers(0, 1000, n),
            "decision": random.integers(0, 2, n),
            "score": random.random(n).round(3),
        }
    )
    cubes = []
    for name, store in (("files", None), ("postgres", database)):
        (tmp_path / name).mkdir()
        project = Project(tmp_path / name, store)
        project.load(frame.sample(frac=1, random_state=len(name)))
        project.load(pd.concat([people, people[:50]]), "people")
        project.configure(
            attributes=project.at("people") | {"join": {"person": "person"}},
            facets=facet() | {"sex": {"reference": "m"}},
            intersections=[["sex", "race"]],
            score="score",
        )
        with open_snapshot(load_config(project.config).monitor("loans")) as snapshot:
            windows = [Window(n, day(n, 0), day(n + 1, 0)) for n in range(-1, 3)]
            cubes.append([c.encode() for c in CubeReader(snapshot.plan).read(snapshot, windows)])
    assert cubes[0] == cubes[1]
    assert [sum(json.loads(cube)["total"]) for cube in cubes[0]] == [
        (frame["at"].dt.day == number).sum() for number in range(4)
    ]


@pytest.mark.slow
@pytest.mark.parametrize("estimator", ["weighted", slow("corrected")])
def test_every_output_says_that_the_facet_is_inferred(production, estimator):
    fair = log(4, likely=(700, 1000), unlikely=(1400, 2000), version="v1")
    biased = log(7, likely=(400, 1000), unlikely=(1500, 2000), version="v2")
    frame = pd.concat([fair, biased[biased["at"] > day(4)]])
    mixed = frame["id"] * 7919 % 1000
    frame = frame.assign(sex=mixed % 2, product=mixed % 3, y=(mixed % 5 > 1) * 1, score=mixed / 10)
    production.load(frame)
    production.configure(
        facets=facet(estimator=estimator) | {"sex": {"reference": 0}},
        intersections=[["sex", "race"]],
        outcome={"column": "y", "favorable": [1]},
        strata="product",
        segments=["version"],
        score="score",
        features=["product"],
    )
    assert "Inferred." in production.ok("check")
    production.scan(7)
    assert {(r["facet"], r["inferred"]) for r in production.results()} == {
        ("race", True),
        ("sex & race", True),
        ("sex", False),
    }
    (alert,) = production.alerts(facet="race", metric="DI")
    assert alert["inferred"]
    assert alert["message"].startswith("DI for race (inferred) = d")
    assert alert["leading_cause"].startswith('Leading cause: version = "v2"')
    for command in (
        ["results"],
        ["results", "--metric", "DI"],
        ["alerts"],
        ["status"],
        ["explain"],
        ["backtest"],
    ):
        assert "race (inferred)" in " ".join(production.ok(*command).split()), command
    assert production.gauge("facet_inferred", facet="race") == [1]
    assert production.gauge("facet_inferred", facet="sex") == []
    page = production.folder / "report.html"
    production.ok("report", "-o", page, "--from", "2024-01-05")
    text = page.read_text(encoding="utf-8")
    assert "race is inferred, not recorded." in text
    rates = {"weighted": "47.0%, against 71.5%", "corrected": "30.0%, against 80.0%"}[estimator]
    assert "For race (inferred) = d, the rate of favorable decisions is below" in text
    assert f"It is {rates} for a" in text
    assert "is inferred, so it is left out" in production.run("proxies", "-m", "loans").err


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"facets": facet(column="g")}, "Keep only one"),
        ({"facets": facet(reference="white")}, 'the groups are "a" and "d"'),
        ({"facets": facet(probabilities={"a": "p_a"})}, "two or more groups"),
        ({"facets": facet(probabilities={"a": "p_a", "d": "p_e"})}, 'the column "p_e"'),
        ({"facets": facet(groups={"a": ["a"], "d": ["e"]})}, "must list some of"),
        ({"facets": {"g": {"estimator": "corrected"}}}, "is for bisg or probabilities"),
        ({"facets": facet(), "segments": ["p_d"]}, "in the store"),
        ({"facets": facet(), "features": ["p_d"], "discover": True}, "in the store"),
        (
            {"facets": facet() | {"sex": facet()["race"]}, "intersections": [["sex", "race"]]},
            "two inferred facets",
        ),
    ],
)
def test_a_wrong_configuration_is_refused(files, keys, said):
    files.load(log())
    files.configure(**keys)
    ran = files.run("scan")
    assert (ran.status, said in ran.err) == (2, True), ran.err
