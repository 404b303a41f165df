"""Dealing rows into those that fit a model, those that tune it, and those that judge it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from monitor.analysis.mitigation.training.inputs import Inputs
from monitor.analysis.mitigation.training.labelled import Labelled, named_columns, read_columns
from monitor.analysis.mitigation.training.settings import Settings
from monitor.analysis.people import copies
from monitor.core.arrays import Indexes
from monitor.core.errors import InputError
from monitor.core.sample import Feature
from monitor.core.wording import quoted
from monitor.sources.files.formats import Table


@dataclass(frozen=True, eq=False)
class Splits:
    train: Indexes
    tune: Indexes
    test: Indexes


def split(cells: Indexes, people: Indexes, test_size: float, seed: int) -> Splits:
    """Each cell is shared out in proportion, and each person's rows stay together."""
    random = np.random.default_rng(seed)
    _, first, person = np.unique(people, return_index=True, return_inverse=True)
    order = np.lexsort([random.random(len(first)), cells[first]])
    _, starts, sizes = np.unique(cells[first][order], return_index=True, return_counts=True)
    # The random offset gives a cell of one or two people its fair chance of each split.
    place = np.arange(len(first)) - starts.repeat(sizes) + random.random(len(sizes)).repeat(sizes)
    part = np.empty(len(first), np.intp)
    part[order] = np.digitize(place / sizes.repeat(sizes), [1 - 2 * test_size, 1 - test_size])
    return Splits(*(np.flatnonzero(part[person] == index) for index in range(3)))


def by_key(keys: "pd.Series[str]") -> Indexes:
    """A code for each person. A row with no key stands alone."""
    codes = pd.factorize(keys)[0]
    return np.where(codes < 0, len(codes) + np.arange(len(codes)), codes)


def by_likeness(inputs: pd.DataFrame, cells: Indexes) -> Indexes:
    """Rows that match on every input beyond chance are one person, as in the search for proxies."""
    codes = [_codes(column) for _, column in inputs.items()]
    nothing = np.full(len(inputs), np.nan)
    repeated = copies([Feature(nothing, own + 1) for own in codes], [cells])
    if not repeated.any():
        return np.arange(len(inputs))
    alike = np.unique(np.column_stack([*codes, cells]), axis=0, return_inverse=True)[1]
    return np.where(np.isin(alike, alike[repeated]), alike, len(alike) + np.arange(len(alike)))


def _codes(column: "pd.Series[str]") -> Indexes:
    # As text, since a cell of a frame may hold a list, which has no hash.
    plain = column.astype(str) if column.dtype == object else column
    return pd.factorize(plain, use_na_sentinel=False)[0]


@dataclass(frozen=True, eq=False)
class Dataset:
    labelled: Labelled
    inputs: Inputs
    values: pd.DataFrame  # the inputs of the labelled rows
    splits: Splits

    @cached_property
    def names(self) -> dict[str, list[str]]:
        """Each facet's groups, the reference first."""
        return {
            facet: [first, *sorted(set(self.labelled.groups[facet].dropna().unique()) - {first})]
            for facet, first in self.labelled.references.items()
        }

    @cached_property
    def codes(self) -> Indexes:
        """By row and facet, the group's place in `names`; -1 if it is unknown."""
        groups = self.labelled.groups
        own = [pd.Index(names).get_indexer(pd.Index(groups[f])) for f, names in self.names.items()]
        return np.column_stack(own)


def deal(
    labelled: Labelled, values: pd.DataFrame, table: Table, settings: Settings
) -> tuple[Splits, list[str]]:
    """A person in two splits would let a model be tested on what it had memorised."""
    option, size = labelled.request.option, len(labelled.good)
    cells = 2 * labelled.cells(np.arange(size)) + labelled.good
    if settings.person:
        (column,) = named_columns([settings.person], table, option("person"))
        people, why = by_key(read_columns(table, [column], ())[column].iloc[labelled.positions]), ""
    else:
        people, why = by_likeness(values, cells), " on every input"
    splits = split(cells, people, settings.test_size, settings.seed)
    for name, rows in (("training", splits.train), ("tuning", splits.tune), ("test", splits.test)):
        _check(labelled, name, rows)
    repeats = size - len(np.unique(people))
    note = (
        f"{repeats:,} rows match another{why or f' on {settings.person}'}, and are kept in its "
        "split. Intervals assume independent rows, so they are too narrow."
    )
    return splits, [note] * (repeats > 0)


def _check(labelled: Labelled, name: str, rows: Indexes) -> None:
    mend = f"Add rows, or change {labelled.request.option('test_size')}."
    if len(np.unique(labelled.good[rows])) < 2:
        raise InputError(f"The {name} split doesn't have both kinds of outcome. {mend}")
    for facet, reference in labelled.references.items():
        present = set(labelled.groups[facet].iloc[rows].dropna().unique())
        if reference not in present or len(present) < 2:
            raise InputError(
                f"The {name} split doesn't have both {quoted(reference)} and another group of "
                f"{facet}, among the rows with an outcome. {mend}"
            )
