"""Rows as arrays, held in memory only. They have no ids, and no text but names of categories."""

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


@dataclass(frozen=True)
class Control:
    values: Floats  # numbers, or indexes into `levels`; NaN where it is missing
    levels: list[str] | None = None  # of categories


@dataclass(frozen=True)
class Cases:
    """What a regression needs of each row."""

    facets: dict[str, tuple[Indexes, list[Hashable]]]
    responses: dict[str, Floats]  # by term, or under "" the decision, where 1 is unfavorable
    controls: dict[str, Control]
    people: Indexes | None = None  # a code for each person, or -1 for a row with no key
    counts: Floats | None = None  # the decisions that each row stands for
    positions: Indexes | None = None  # among a table's rows
    share: float = 1  # of the window's rows

    def members(self, parts: Sequence[str]) -> dict[str, Indexes]:
        return _members([self.facets[part] for part in parts])

    def size(self, rows: Indexes) -> int:
        return len(rows) if self.counts is None else int(self.counts[rows].sum())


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
