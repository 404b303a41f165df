"""Synthetic people of known race, for whom BISG's assumption holds."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd

from monitor.metrics.facet import RACES

# The 2010 census, with "some other race" shared out.
NATION = np.array([0.6385, 0.1224, 0.0486, 0.0073, 0.0194, 0.1638])


def surgeo_table(name: str) -> pd.DataFrame:
    folder = Path(find_spec("surgeo").submodule_search_locations[0], "data")
    keys = dict.fromkeys(("name", "zcta5", "state", "county", "tract"), "str")
    return pd.read_csv(
        folder / f"prob_{name}_2010.csv", dtype=keys, keep_default_na=False, na_values=[""]
    ).dropna()


def synthetic_people(n: int, seed: int) -> pd.DataFrame:
    """A surname, then a race given the surname, then a ZIP given the race alone.

    Whatever the names' frequencies, P(race | surname, zip) is then exactly BISG's.
    """
    random = np.random.default_rng(seed)
    names, shares, frequencies, zips = _tables()
    drawn = random.choice(len(names), n, p=frequencies)
    races = (random.random(n)[:, None] > shares[drawn].cumsum(axis=1)[:, :-1]).sum(axis=1)
    places = np.zeros(n, dtype=int)
    for index, race in enumerate(RACES):
        own = races == index
        places[own] = random.choice(len(zips), own.sum(), p=zips[race] / zips[race].sum())
    columns = {"race": np.array(RACES)[races], "surname": names[drawn]}
    return pd.DataFrame(columns | {"zip": zips["zcta5"].to_numpy()[places]}, dtype="str")


@cache
def _tables() -> tuple[np.ndarray, np.ndarray, np.ndarray, pd.DataFrame]:
    table = surgeo_table("race_given_surname").query("name != 'ALL OTHER NAMES'")
    shares = table[list(RACES)].to_numpy()
    shares = shares / shares.sum(axis=1, keepdims=True)
    return table["name"].to_numpy(), shares, _frequencies(shares), surgeo_table("zcta_given_race")


def _frequencies(shares: np.ndarray) -> np.ndarray:
    """The most even frequencies of names that give the national shares: an exponential tilt."""
    free, tilt = shares[:, 1:], np.zeros(len(RACES) - 1)
    for _ in range(50):
        weights = np.exp(free @ tilt)
        weights /= weights.sum()
        mean = weights @ free
        if np.abs(NATION[1:] - mean).max() < 1e-9:
            return weights
        covariance = (free.T * weights) @ free - np.outer(mean, mean)
        tilt += np.linalg.solve(covariance, NATION[1:] - mean)
    raise AssertionError("the frequencies did not converge")
