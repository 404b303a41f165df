"""Population by race for block groups, tracts or ZCTAs, as data.census.gov exports it."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from monitor.core.arrays import Floats, Integers
from monitor.core.errors import InputError
from monitor.core.wording import listed
from monitor.metrics.facet import RACES
from monitor.sources.files.formats import ReadOptions, Table, open_table
from monitor.sources.files.formats.text import matches
from monitor.sources.inferred.census.codes import NO_CODE, extract_codes
from monitor.sources.inferred.census.columns import (
    first_column,
    has_columns,
    read_columns,
    refuse_rows,
    repeats,
)
from monitor.sources.inferred.census.nation import (
    covers_nation,
    in_states,
    published_counts,
    with_others,
)
from monitor.sources.inferred.census.population_layouts import CATEGORIES, LAYOUTS, Layout
from monitor.sources.inferred.census.tables import Places, place_table, row_sums

_KEYS = ("geo_id", "geoid", "geoid20", "geoid10", "zcta5", "zcta", "zip", "block_group", "tract")
_CODES = {
    "block_group": r"(?:150\w{4}US)?(?P<code>\d{12}|[1-9]\d{10})",
    "tract": r"(?:140\w{4}US)?(?P<code>\d{11}|[1-9]\d{9})",
    "zip": r"(?:860\w{4}US|ZCTA5 )?(?P<code>\d{3,5})",
}
_NATION = r"(?i)(?:010(?:00|XX)00)?US"
_OTHER_AREA = r"\d{3}\w{4}US\w*"
_LABELS = r"(?i)id|geography"


@dataclass(frozen=True, eq=False)
class _Rows:
    """A file's rows. `recoded` is `counts` after the moves that `Layout.recoded` describes."""

    codes: Integers
    nation: NDArray[np.bool_]
    counts: Floats
    recoded: Floats


def read_places(path: Path, level: str, census: int | None) -> Places:
    """`census` is the year of the census whose geography the file is said to have."""
    expected = [*_KEYS, *(name for layout in LAYOUTS for name in layout.counts)]
    table = open_table(path, ReadOptions(), expected=expected)
    rows = _read(table, level, census)
    places = rows.codes != NO_CODE
    codes, counts = rows.codes[places], with_others(rows.recoded[places])
    if not counts.any():
        raise InputError(
            f"{table.name} has no inhabited {_noun(level)}. Download the table for that geography."
        )
    # P(place | race) is a share of the nation. A few states' own totals would cancel what sets
    # those states apart: a Smith would be no likelier to be black in Mississippi than in Maine.
    if rows.nation.any():
        nation = with_others(rows.recoded[rows.nation])[0]
    elif covers_nation(level, codes, counts):
        nation = counts[in_states(level, codes)].sum(axis=0)
    elif (published := published_counts(census)) is not None:
        # The published totals are not recoded, and both sides of a share must count alike.
        counts, nation = with_others(rows.counts[places]), published
    else:
        raise InputError(
            f"{table.name} covers only part of the country, and national totals are built in only "
            'for 2010 and 2020. Add a row for the United States, with "US" as its geoid.'
        )
    if not (nation > 0).all() or (counts > nation).any():
        raise InputError(
            f"{table.name} gives the nation nobody of one race, or fewer than a single "
            f"{_noun(level)} has. Check the counts."
        )
    return place_table(codes, counts / nation, nation)


def _read(table: Table, level: str, census: int | None) -> _Rows:
    key, layout = _recognize(table, census)
    moved = layout.recoded if has_columns(table, list(layout.recoded)) else {}
    total = [layout.total] if layout.total and has_columns(table, [layout.total]) else []
    read = read_columns(table, key, [*layout.counts, *moved, *total])
    cells, parts, totals = np.split(read.numbers, np.cumsum([len(layout.counts), len(moved)]), 1)
    nation = matches(read.keys, _NATION)
    codes = _codes(table, read.keys, level, nation | np.isnan(cells).all(axis=1))
    used = nation | (codes != NO_CODE)
    figures = np.hstack([cells, parts])
    refuse_rows(
        table,
        used & ~(figures >= 0).all(axis=1),
        "with a count that is blank, negative or not a number. Write 0 where nobody lives.",
    )
    counts = cells @ _sorter(layout.counts)
    recoded = counts + parts @ _sorter(moved)
    recoded[:, RACES.index("multiple")] -= parts.sum(axis=1)
    # A revised total, as in 1234(r567), is NaN and passes.
    unequal = (np.abs(totals - row_sums(counts)[:, None]) > 0.5).any(axis=1)
    refuse_rows(
        table,
        used & (unequal | (recoded < 0).any(axis=1)),
        "whose counts don't add up to the total. Use a table of Hispanic or Latino origin by race.",
    )
    _refuse_shares(table, row_sums(counts[used]), whole=not (counts[used] % 1).any())
    again = repeats(table, np.where(nation, codes.max() + 1, codes), counts, "place")
    return _Rows(np.where(again, NO_CODE, codes), nation, counts, recoded)


def _recognize(table: Table, census: int | None) -> tuple[str, Layout]:
    key = first_column(table, _KEYS)
    layout = next((one for one in LAYOUTS if has_columns(table, list(one.counts))), None)
    if key is None or layout is None:
        raise InputError(
            f"{table.name} is not a table of Hispanic or Latino origin by race. Use the Data.csv "
            "file of a data.census.gov download (P5, P9 or P11; P2 or P4 of the redistricting "
            f"data), or a file with {listed(('geoid', *RACES))}."
        )
    if layout.census not in (None, census):
        raise InputError(
            f"{table.name} has the columns of the {layout.census} census, but vintage gives "
            "another. Correct vintage, and take every geography from one census."
        )
    return key, layout


def _codes(table: Table, keys: pa.Array, level: str, exempt: NDArray[np.bool_]) -> Integers:
    codes = extract_codes(pc.replace_substring_regex(keys, r"\.0+$", ""), _CODES[level])
    # A download can hold the states and counties around its places too.
    skipped = exempt | matches(keys, _OTHER_AREA) | matches(keys, _LABELS)
    refuse_rows(
        table,
        (codes == NO_CODE) & ~skipped,
        f"whose code is not that of a {_noun(level)}. Give full GEOIDs, saved as text.",
    )
    # A tract's 11 digits pass for a block group that lost its zero, but not for its state.
    if level == "block_group":
        states, counties = codes // 10**10, codes // 10**7 % 1000
        refuse_rows(
            table,
            (codes != NO_CODE) & (np.isin(states, (3, 7)) | (counties == 0) | (counties > 840)),
            "whose code is not that of a block group. If these are tracts, name the file as tract.",
        )
    return codes


def _refuse_shares(table: Table, sums: Floats, *, whole: bool) -> None:
    """Fractions or percentages, taken for counts, would make every place the same size."""
    if not whole and (sums.max() < 1.01 or np.allclose(sums[sums > 0], 100, atol=0.5)):
        raise InputError(f"{table.name} holds shares. Give counts of people.")


def _sorter(columns: dict[str, str]) -> Floats:
    """The matrix that adds each column to its category."""
    return np.eye(len(CATEGORIES))[[CATEGORIES.index(race) for race in columns.values()]]


def _noun(level: str) -> str:
    return "ZCTA" if level == "zip" else level.replace("_", " ")
