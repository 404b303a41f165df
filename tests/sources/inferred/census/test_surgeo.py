"""The packaged tables, against surgeo's own models and against synthetic people of known race."""

from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

import monitor
from monitor.metrics.facet import RACES
from tests.sources.inferred.census.people import NATION, surgeo_table, synthetic_people

surgeo = pytest.importorskip("surgeo")
SIX = list(RACES)


@pytest.fixture(scope="module")
def people():
    everyone = synthetic_people(200_000, seed=1)
    # surgeo takes the end of NASR and YANIV for a suffix.
    return everyone[~everyone["surname"].str.contains("(?:SR|IV)$")].reset_index(drop=True)


def test_zip_results_are_surgeos(people):
    some = people[:20_000]
    theirs = surgeo.SurgeoModel().get_probabilities(some["surname"], some["zip"])
    ours = monitor.bisg(some, surname="surname", zip="zip")
    assert set(ours["match"]) == {"surname and zip"}
    np.testing.assert_allclose(ours[SIX], theirs[SIX], atol=1e-12, rtol=0)


def test_tract_results_are_surgeos_once_it_is_given_the_right_table(people):
    """Its tract model loads P(race | tract) for P(tract | race), which counts the prior twice."""
    table = surgeo_table("tract_given_race")
    keys = ["state", "county", "tract"]
    tracts = table[keys].sample(5_000, random_state=1).reset_index(drop=True)
    names = people["surname"][:5_000]
    geoids = tracts["state"] + tracts["county"] + tracts["tract"]
    ours = monitor.bisg(pd.DataFrame({"s": names, "t": geoids}), surname="s", tract="t")
    matched = ours["match"] == "surname and tract"
    model = surgeo.SurgeoModel("TRACT")

    shipped = model.get_probabilities(names, tracts)[SIX].astype(float)
    assert matched.equals(shipped["white"].notna())
    twice = ours[SIX] * NATION
    np.testing.assert_allclose(
        twice.div(twice.sum(axis=1), axis=0)[matched], shipped[matched], atol=0.03
    )

    model._PROB_GEO_GIVEN_RACE = table.set_index(keys)
    theirs = model.get_probabilities(names, tracts)[SIX].astype(float)
    np.testing.assert_allclose(ours[SIX][matched], theirs[matched], atol=1e-12, rtol=0)


def test_a_place_alone_gives_its_own_mix_of_races():
    mixes = surgeo_table("race_given_zcta")
    ours = monitor.bisg(mixes.assign(name=None), surname="name", zip="zcta5")
    assert set(ours["match"]) == {"zip only"}
    np.testing.assert_allclose(ours[SIX], mixes[SIX], atol=1e-9, rtol=0)


def test_the_probabilities_are_calibrated_on_synthetic_people(people):
    found = monitor.bisg(people, surname="surname", zip="zip")
    for race, share in zip(RACES, NATION, strict=True):
        chance, truth = found[race], people["race"] == race
        assert truth.mean() == pytest.approx(share, abs=0.004)
        tenth = (chance * 10).astype(int).clip(upper=9)
        excess = (truth - chance).groupby(tenth).sum()
        assert (excess.abs() <= 4 * np.sqrt((chance * (1 - chance)).groupby(tenth).sum())).all()


def test_a_rows_result_does_not_depend_on_its_chunk(people):
    rows = people[:600].copy()
    rows.loc[::3, "surname"] += "-Qzx Jr"
    rows.loc[::5, "zip"] = None
    rows.loc[::7, "surname"] = None
    whole = monitor.bisg(rows, surname="surname", zip="zip")
    cuts = [0, 1, 2, 3, 10, 11, 333, 600]
    parts = [rows[start:end][::-1] for start, end in pairwise(cuts)]
    pieces = pd.concat(monitor.bisg(part, surname="surname", zip="zip") for part in parts)
    pd.testing.assert_frame_equal(pieces.sort_index(), whole, check_exact=True)
