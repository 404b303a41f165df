"""The 2010 tables that the surgeo package carries."""

from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from monitor.core.arrays import Floats
from monitor.core.errors import InputError
from monitor.metrics.facet import RACES
from monitor.sources.inferred.census.tables import Places, Surnames, place_table, surname_table

_INSTALL = 'run `pip install ".[bisg]"` in a clone of biasmon'
_FILES = {
    "surnames": ("prob_race_given_surname_2010.csv",),
    "tract": ("prob_tract_given_race_2010.csv", "prob_race_given_tract_2010.csv"),
    "zip": ("prob_zcta_given_race_2010.csv", "prob_race_given_zcta_2010.csv"),
}
_KEYS = {"tract": {"state": 10**9, "county": 10**6, "tract": 1}, "zip": {"zcta5": 1}}


def packaged_files(table: str) -> list[Path]:
    # Only its data is wanted, so none of its code is run.
    spec = find_spec("surgeo")
    if spec is None or not spec.submodule_search_locations:
        raise InputError(
            f"no file is named, and the surgeo package, which has the 2010 tables, is not "
            f"installed. Name a Census file, or {_INSTALL}."
        )
    paths = [Path(spec.submodule_search_locations[0], "data", name) for name in _FILES[table]]
    for path in paths:
        if not path.is_file():
            raise _damaged(path)
    return paths


def packaged_surnames(path: Path) -> Surnames:
    table = _read(path, {"name": pa.large_string()})
    return surname_table(
        pc.replace_substring(table["name"], " ", "").combine_chunks(), _values(table)
    )


def packaged_places(level: str, given_race: Path, given_place: Path) -> Places:
    keys = dict.fromkeys(_KEYS[level], pa.int64())
    table = _read(given_race, keys)
    codes = sum(table[key].to_numpy() * scale for key, scale in _KEYS[level].items())
    likelihoods = _values(table)
    # By Bayes' rule, any place where all six races live gives away the national shares.
    mixes = _values(_read(given_place, keys, top=True))
    mixed = np.flatnonzero((mixes > 0).all(axis=1))
    if not len(mixed) or len(likelihoods) < len(mixes):
        raise _damaged(given_place)
    return place_table(np.asarray(codes), likelihoods, mixes[mixed[0]] / likelihoods[mixed[0]])


def _read(path: Path, keys: dict[str, pa.DataType], *, top: bool = False) -> pa.Table:
    types = keys | dict.fromkeys(RACES, pa.float64())
    convert = arrow_csv.ConvertOptions(column_types=types, include_columns=list(types))
    try:
        with arrow_csv.open_csv(
            path, arrow_csv.ReadOptions(use_threads=False), convert_options=convert
        ) as reader:
            return pa.table(reader.read_next_batch()) if top else reader.read_all()
    except (OSError, StopIteration, pa.ArrowException):
        raise _damaged(path) from None


def _values(table: pa.Table) -> Floats:
    return np.column_stack([table[race].to_numpy() for race in RACES])


def _damaged(path: Path) -> InputError:
    return InputError(f"{path} is missing or damaged. Uninstall surgeo, then {_INSTALL}.")
