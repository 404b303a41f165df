"""P(race | surname, place), in proportion to P(race | surname) x P(place | race)."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from monitor.core.arrays import Floats, Integers
from monitor.metrics.facet import PLACES
from monitor.sources.files.formats.cells import trimmed
from monitor.sources.inferred.census.matching import (
    NO_NAME,
    UNLISTED,
    enclosing_tracts,
    find_names,
    place_codes,
)
from monitor.sources.inferred.census.tables import Tables, normalized, row_sums

# A line for each of PLACES and for none; in each, a listed name, an unlisted one and none.
MATCHES = (
    *("surname and block group", "unlisted surname and block group", "block group only"),
    *("surname and tract", "unlisted surname and tract", "tract only"),
    *("surname and zip", "unlisted surname and zip", "zip only"),
    *("surname only", "unlisted surname only", "national shares"),
)


def infer_races(tables: Tables, rows: pd.DataFrame) -> "tuple[Floats, pd.Series[str]]":
    """Each row's probabilities in the order of `RACES`, and which of `MATCHES` they rest on.

    `rows` has text columns: surname, and any of `PLACES`. A row with no text gets NaN for both.
    """
    text = {key: _text(rows[key]) for key in ("surname", *PLACES) if key in rows}
    names = find_names(tables.surnames.positions, text["surname"])
    priors = tables.surnames.shares[np.maximum(names, 0)]
    uninformed = names == NO_NAME
    if tables.surnames.others is None:
        uninformed |= names == UNLISTED
    else:
        priors[names == UNLISTED] = tables.surnames.others
    priors[uninformed] = tables.nation

    weights = priors.copy()
    levels = np.full(len(rows), len(PLACES))
    for level, codes in _places(tables, text):
        places = tables.places[level]
        at = np.minimum(np.searchsorted(places.codes, codes), len(places.codes) - 1)
        found = np.flatnonzero((places.codes[at] == codes) & (levels == len(PLACES)))
        # With the table's own national shares, the product is the place's own mix of races.
        prior = np.where(uninformed[found, None], places.nation, priors[found])
        products = prior * places.likelihoods[at[found]]
        possible = row_sums(products) > 0
        weights[found[possible]] = products[possible]
        levels[found[possible]] = PLACES.index(level)

    blank = np.logical_and.reduce([np.asarray(pc.is_null(cells)) for cells in text.values()])
    weights[blank] = np.nan
    kinds = np.select([names == UNLISTED, names == NO_NAME], [1, 2])
    labels = pa.array(MATCHES).take(pa.array(3 * levels + kinds, mask=blank))
    return normalized(weights), pd.Series(pd.array(labels, dtype="str"), index=rows.index)


def _text(column: "pd.Series[str]") -> pa.Array:
    cells = pa.array(column.astype("str"), pa.large_string(), from_pandas=True)
    return trimmed(cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells)


def _places(tables: Tables, text: dict[str, pa.Array]) -> Iterator[tuple[str, Integers]]:
    """The codes to try, the finest first."""
    codes = {level: place_codes(level, text[level]) for level in PLACES if level in text}
    for level in tables.places:
        if level in codes:
            yield level, codes[level]
        if level == "tract" and "block_group" in codes:
            yield level, enclosing_tracts(codes["block_group"])
