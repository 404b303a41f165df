"""The Census Bureau's surname lists of 2000, 2010 and 2020."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from monitor.core.errors import InputError
from monitor.core.wording import listed
from monitor.metrics.facet import RACES
from monitor.sources.files.formats import ReadOptions, open_table
from monitor.sources.inferred.census.columns import (
    first_column,
    has_columns,
    read_columns,
    refuse_rows,
    repeats,
)
from monitor.sources.inferred.census.names import letters
from monitor.sources.inferred.census.tables import (
    ALL_OTHER_NAMES,
    Surnames,
    row_sums,
    surname_table,
)

_KEYS = ("name", "surname", "last name")
_PERCENTS = ("pctwhite", "pctblack", "pctapi", "pctaian", "pct2prace", "pcthispanic")
_COUNTS = (
    "NON-HISPANIC OR LATINO WHITE ALONE",
    "NON-HISPANIC OR LATINO BLACK OR AFRICAN AMERICAN ALONE",
    "NON-HISPANIC OR LATINO ASIAN AND NATIVE HAWAIIAN AND OTHER PACIFIC ISLANDER ALONE",
    "NON-HISPANIC OR LATINO AMERICAN INDIAN AND ALASKA NATIVE ALONE",
    "NON-HISPANIC OR LATINO TWO OR MORE RACES",
    "HISPANIC OR LATINO ORIGIN",
)
_LAYOUTS = (_PERCENTS, _COUNTS, RACES)


def read_surnames(path: Path) -> Surnames:
    table = open_table(path, ReadOptions(), expected=[*_KEYS, *_PERCENTS, *_COUNTS, *RACES])
    key = first_column(table, _KEYS)
    layout = next((names for names in _LAYOUTS if has_columns(table, names)), None)
    if key is None or layout is None:
        raise InputError(
            f"{table.name} is not a Census surname list. Use Names_2010Census.csv, app_c.csv, "
            f"Names2020_LastNames_RaceHispanic.xlsx, or a file with {listed(('name', *RACES))}."
        )
    read = read_columns(table, key, layout)
    names = np.array([letters(name or "") for name in read.keys.to_pylist()], dtype=object)
    amounts = read.numbers
    if layout is _PERCENTS:
        # A spreadsheet's percent format turns 70.9 into 0.709.
        whole = 1 if np.nansum(amounts, axis=1).max() < 1.01 else 100
        # The CFPB gives each suppressed cell an equal part of what the others leave.
        left = np.maximum(whole - np.nansum(amounts, axis=1), 0)
        parts = left / np.maximum(read.suppressed.sum(axis=1), 1)
        amounts = np.where(read.suppressed, parts[:, None], amounts) / whole
    # A row with no figures at all is a footnote.
    used = (names != "") & ~np.isnan(amounts).all(axis=1)
    refuse_rows(
        table,
        used & ~(amounts >= 0).all(axis=1),
        "with a figure that is blank, negative or not a number. Use the list as it is published, "
        'and not the one "WithNegatives".',
    )
    if layout is _PERCENTS:
        refuse_rows(
            table,
            used & (np.abs(row_sums(amounts) - 1) > 0.01),
            "whose percentages don't add up to 100. Download the list again.",
        )
    used &= row_sums(amounts) > 0
    cleaned = pa.array(names, pa.large_string())
    keys = np.where(used, cleaned.dictionary_encode().indices.to_numpy(), -1)
    used &= ~repeats(table, keys, amounts, "name")
    if not (used & (names != ALL_OTHER_NAMES)).any():
        raise InputError(f"{table.name} lists no surname with figures. Download it again.")
    return surname_table(cleaned.filter(used), amounts[used])
