"""The tables in memory, whichever files they came from. Columns are in the order of `RACES`."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, reduce
from itertools import count

import numpy as np
import pyarrow as pa

from monitor.core.arrays import Floats, Integers

ALL_OTHER_NAMES = "ALLOTHERNAMES"


@dataclass(frozen=True, eq=False)
class Surnames:
    """P(race | surname). `others` is that of the unlisted names together, if the list gives it."""

    names: pa.Array = field(repr=False)
    shares: Floats = field(repr=False)
    others: Floats | None

    @cached_property
    def positions(self) -> dict[str, int]:
        return dict(zip(self.names.to_pylist(), count()))


@dataclass(frozen=True, eq=False)
class Places:
    """P(place | race) for inhabited places, by ascending code, and P(race) in the nation."""

    codes: Integers = field(repr=False)
    likelihoods: Floats = field(repr=False)
    nation: Floats


@dataclass(frozen=True, eq=False)
class Tables:
    """`places` is keyed by level, the finest first."""

    surnames: Surnames
    places: Mapping[str, Places]
    nation: Floats
    vintage: str


def surname_table(names: pa.Array, amounts: Floats) -> Surnames:
    """From cleaned names, and their counts or shares by race."""
    shares = normalized(amounts)
    at = names.index(ALL_OTHER_NAMES).as_py()
    if at < 0:
        return Surnames(names, shares, None)
    listed = np.arange(len(names)) != at
    return Surnames(names.filter(listed), shares[listed], shares[at].copy())


def place_table(codes: Integers, likelihoods: Floats, nation: Floats) -> Places:
    inhabited = np.flatnonzero(row_sums(likelihoods) > 0)
    order = inhabited[np.argsort(codes[inhabited])]
    return Places(codes[order], likelihoods[order], nation / nation.sum())


def row_sums(values: Floats) -> Floats:
    """Column by column, since the order in which NumPy adds can depend on an array's shape."""
    return np.asarray(reduce(np.add, values.T))


def normalized(values: Floats) -> Floats:
    return values / row_sums(values)[:, None]
