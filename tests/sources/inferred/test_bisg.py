"""Race from names and places, on a schedule and in an audit."""

import json

import numpy as np
import pandas as pd
import pytest

from benchmarks.bisg import People, accuracy
from tests.project import day
from tests.sources.inferred.census.people import surgeo_table, synthetic_people

RACE = {"race": {"bisg": {"surname": "surname", "zip": "zip"}, "reference": "white"}}


@pytest.fixture(scope="module")
def people():
    frame = synthetic_people(3_000, seed=2)
    approved = np.random.default_rng(2).random(len(frame)) < 0.4 + 0.3 * (frame["race"] == "white")
    return frame.drop(columns="race").assign(id=range(len(frame)), decision=approved * 1)


@pytest.fixture(scope="module")
def expected_di(people):
    """Bayes' rule, on surgeo's two tables."""
    names = surgeo_table("race_given_surname").set_index("name").loc[people["surname"]]
    places = surgeo_table("zcta_given_race").set_index("zcta5").loc[people["zip"]]
    joint = pd.DataFrame(names.to_numpy() * places.to_numpy(), columns=names.columns)
    shares = joint.div(joint.sum(axis=1), axis=0)
    rates = shares.mul(people["decision"], axis=0).sum() / shares.sum()
    return rates["black"] / rates["white"]


def test_a_scan_weights_each_row_and_keeps_no_name_or_place(project, people, expected_di):
    # As a database may hold them: names in any case, and ZIPs as integers.
    held = people.assign(surname=people["surname"].str.title(), zip=people["zip"].astype(int))
    project.load(held[["id", "surname", "zip"]], "people")
    project.load(held[["id", "decision"]].assign(at=day(0, 12)))
    project.load(pd.DataFrame({"id": [-1], "decision": [1], "at": [day(0, 12)]}))
    project.configure(attributes=project.at("people") | {"join": {"id": "id"}}, facets=RACE)
    told = project.ok("check")
    project.scan(1)
    found = project.result("DI", group="black")
    assert found["value"] == pytest.approx(expected_di, abs=1e-6)
    assert (found["n_unknown"], found["detail"]["vintage"]) == (1, "2010")
    assert found["detail"]["matched"] == {"surname and zip": 3000 / 3001}
    kept = (told + json.dumps(project.dump())).upper()
    assert [name for name in people["surname"] if len(name) > 7 and name in kept] == []
    assert project.scan(day(2, 12))["revised_windows"] == 0


def test_an_audit_infers_race_from_flags(files, people, expected_di):
    files.load(people)
    line = ["audit", files.folder / "log.csv", "--decision", "decision", "--favorable", "1"]
    found = files.json(*line, "--surname", "surname", "--zip", "zip", "--metric", "DI")
    (black,) = (record for record in found if record["group"] == "black")
    assert black["value"] == pytest.approx(expected_di, abs=1e-6)
    assert "race (inferred): black" in files.ok(*line, "--surname", "surname")
    for flags, said in (
        (["--zip", "zip"], "--surname"),
        (["--surname", "name"], '--surname names the column "name"'),
        (["--surname", "surname", "--estimator", "best"], "--estimator"),
        (["--surname", "surname", "--census", "zip=z.csv"], "--census"),
        (["--surname", "surname", "--zip", "zip", "--strata", "zip"], "coarser column"),
    ):
        ran = files.run(*line, *flags)
        assert (ran.status, said in ran.err) == (2, True), ran.err


def test_each_estimator_is_right_under_its_own_assumption_and_wrong_under_the_others():
    people = People.draw(200_000)
    found = {
        (cause, estimator): accuracy(people, cause, estimator, 3_000, runs=100)["black"]
        for cause in ("race", "place")
        for estimator in ("weighted", "corrected")
    }
    for right in (("race", "corrected"), ("place", "weighted")):
        truth, mean, _, covered = found[right]
        assert mean == pytest.approx(truth, abs=0.015)
        assert covered >= 0.88
    white, black = (
        np.average(people.chances["race"], weights=p) for p in people.probabilities.T[:2]
    )
    assert found["race", "weighted"][1] == pytest.approx(white - black, abs=0.01)
    assert white - black < 0.2 - 0.04
    white, black = np.linalg.lstsq(people.probabilities, people.chances["place"])[0][:2]
    assert found["place", "corrected"][1] == pytest.approx(white - black, abs=0.015)
    assert white - black > found["place", "corrected"][0] + 0.03
