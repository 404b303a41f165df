"""A bounded sample of rows, as arrays. It holds no ids, and no text but the groups' names."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from monitor.core.arrays import Floats, Indexes, Integers, np
from monitor.core.cube import crossed


@dataclass(frozen=True)
class Feature:
    numbers: Floats  # NaN where the value is no number
    labels: Indexes  # 0 where it is one; a missing value has a label like any other

    def __getitem__(self, rows: Indexes) -> "Feature":
        return Feature(self.numbers[rows], self.labels[rows])


@dataclass(frozen=True)
class Sample:
    """In order of id hash."""

    hashes: Integers
    decisions: dict[str, Integers]  # by label; under "" if binary or a number
    facets: dict[str, tuple[Indexes, list[Hashable]]]
    block: Indexes
    features: dict[str, Feature]
    carried: dict[str, Floats]

    def members(self, parts: Sequence[str]) -> dict[str, Indexes]:
        """The rows of each group of a facet, or of an intersection of several."""
        return _members([self.facets[part] for part in parts])


def combine_codes(columns: Sequence[Indexes]) -> Indexes:
    """One code for each combination of codes."""
    combined = columns[0]
    for codes in columns[1:]:
        if codes.any():
            combined = np.unique(combined * (codes.max() + 1) + codes, return_inverse=True)[1]
    return combined


def _members(parts: Sequence[tuple[Indexes, list[Hashable]]]) -> dict[str, Indexes]:
    combined = combine_codes([codes for codes, _ in parts])
    members = {}
    for code in np.unique(combined):
        rows = np.flatnonzero(combined == code)
        names = [groups[codes[rows[0]]] for codes, groups in parts]
        if None not in names:
            members[str(names[0]) if len(names) == 1 else crossed(map(str, names))] = rows
    return members
