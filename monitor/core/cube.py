"""A window reduced to counts: the only thing that leaves the source.

A cube holds margins, never the cross product of facets, which would be close to a copy of the
protected rows. Cubes add, so any period can be pooled without another read.
"""

import json
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import IntEnum
from operator import add
from typing import Any, Self, TypeVar

Key = TypeVar("Key")


class State(IntEnum):
    """What a decision or an outcome is. Only an outcome can be missing."""

    FAVORABLE = 0
    UNFAVORABLE = 1
    INVALID = 2
    MISSING = 3


# Twelve counts: three decision states by four outcome states, indexed by `slot`. They are whole
# numbers, except in the groups of an inferred facet, or where a person's rows differ.
Counts = tuple[float, ...]
NO_ROWS: Counts = (0,) * 12

# (group, value of the dimension); None is "unknown".
Margin = dict[tuple[str | None, str | None], Counts]
Sums = dict[tuple[str, str, str], Counts]  # by (facet, group, what is summed)
UNDIVIDED = ""  # the dimension of a facet's own margin

# Kinds of `Cube.notes`.
CONFLICT = "conflict"  # rows whose side table gives several values
UNGROUPED = "ungrouped"  # rows whose value is in no declared group
NOT_KNOWN = "not known"  # rows whose value is a word for that
LEFT_OUT = "=left out"  # and as its subject, the column of the first condition that they fail
UNKNOWN = "=unknown"  # rows with no group, noted only where the margins count people
MATCHED = "=matched"  # and a level: rows by what an inferred facet's probabilities rest on
VINTAGE = "=vintage"  # and a year: rows by the Census tables that gave them
# These two have no subject, and are noted only where there is a person key.
WINDOWS = "=windows"  # 1 for each window with rows
RETURNING = "=returning"  # how many of a window's people a typical recent window had too
OUTCOME = ""  # the subject of a note on outcomes; others name a facet

# Dimensions and sums that aren't named after a column.
DECISIONS, OUTCOMES, PAIRED, SCORE = "=decision", "=outcome", "=paired", "=score"
FINAL, REASONS = "=final", "=reasons"  # a row is under each of its reasons
NEIGHBOURS = "=neighbours:"  # and then a label, for categories
OVERLAP = "=overlap"  # of an inferred facet: the product of two groups' probabilities, summed
FIT = "=fit"  # and then which sum of a regression it is
WEIGHT_UNIT = 2**24  # parts of a person; a power of two, so that floats add them exactly
SCALE = 10**6  # numbers are summed as integers, since a float sum varies with the order of rows
STORED_DIGITS = 2  # of a histogram's bins: at most 90 for each power of ten

CROSS = " & "

_FORMAT = 1


def term_dimension(name: str) -> str:
    return f"=term:{name}"


def fit_name(term: str, *parts: str) -> str:
    """The name of one of a regression's sums. The term is "" for the decision itself."""
    return FIT + json.dumps([term, *parts])


def overlapping(summed: str, partner: str) -> str:
    """The name of a sum in which rows are weighted by a second group's probability too."""
    return f"{OVERLAP}\x1f{summed}\x1f{partner}"


def with_partner(name: str, renamed: Mapping[str, str]) -> str:
    """The name of a sum, with its second group renamed if it has one."""
    if not name.startswith(OVERLAP):
        return name
    _, summed, partner = name.split("\x1f", 2)
    return overlapping(summed, renamed[partner])


def counterfactual_dimension(facet: str) -> str:
    return f"=counterfactual:{facet}"


def slot(decision: Any, outcome: Any) -> Any:
    return decision * 4 + outcome


def decided(counts: Counts, decision: State) -> float:
    return sum(counts[decision * 4 : decision * 4 + 4])


def with_outcome(counts: Counts, outcome: State) -> float:
    return sum(counts[outcome::4])


def crossed(parts: Iterable[str]) -> str:
    """The name of an intersection, or of one of its groups."""
    return CROSS.join(json.dumps(p, ensure_ascii=False) if "&" in p else p for p in parts)


def crossing(columns: Iterable[str]) -> str | None:
    """The name that stands for several columns, crossed."""
    return CROSS.join(dict.fromkeys(columns)) or None


def facet_title(facet: str, *, inferred: bool) -> str:
    """A facet's name wherever people read it."""
    return f"{facet} (inferred)" if inferred else facet


def added(first: dict[Key, Counts], second: dict[Key, Counts]) -> dict[Key, Counts]:
    return first | {
        key: tuple(map(add, first[key], counts)) if key in first else counts
        for key, counts in second.items()
    }


@dataclass(frozen=True)
class Cube:
    total: Counts = NO_ROWS
    margins: dict[tuple[str, str], Margin] = field(default_factory=dict)  # by (facet, dimension)
    notes: Counter[tuple[str, str]] = field(default_factory=Counter)  # by (kind, subject)
    sums: Sums = field(default_factory=dict)
    # With a person key, the total, margins and sums count people, and this is the total in rows.
    unweighted: Counts | None = None

    @property
    def logged(self) -> Counts:
        """The total in rows, whether or not there is a person key."""
        return self.unweighted or self.total

    @property
    def rows(self) -> int:
        return round(sum(self.logged))

    @property
    def left_out(self) -> dict[str, int]:
        """Rows that are outside the population, and so in no other count, by column."""
        return {column: n for (kind, column), n in self.notes.items() if kind == LEFT_OUT}

    @property
    def rows_read(self) -> int:
        return self.rows + sum(self.left_out.values())

    @property
    def people(self) -> int:
        """Each once for every window that they are in. With no key, each row is a person."""
        return round(sum(self.total))

    @property
    def invalid_decisions(self) -> int:
        return round(decided(self.logged, State.INVALID))

    @property
    def known_outcomes(self) -> int:
        known = (State.FAVORABLE, State.UNFAVORABLE)
        return round(sum(with_outcome(self.logged, outcome) for outcome in known))

    @property
    def returning(self) -> float:
        """The share of people that two nearby windows have in common."""
        return min(self.notes[RETURNING, ""] / max(sum(self.total), 1), 1)

    @property
    def design_effect(self) -> float:
        """By how much people who return multiply the variance of windows taken together."""
        return 1 + max(self.notes[WINDOWS, ""] - 1, 0) * self.returning

    def groups(self, facet: str) -> dict[str, Counts]:
        margin = self.margins.get((facet, UNDIVIDED), {})
        return {group: counts for (group, _), counts in margin.items() if group is not None}

    def unknown(self, facet: str) -> int:
        return round(sum(self.margins.get((facet, UNDIVIDED), {}).get((None, None), NO_ROWS)))

    def unknown_rows(self, facet: str) -> int:
        return self.notes[UNKNOWN, facet] if self.unweighted else self.unknown(facet)

    def noted(self, kind: str, facet: str) -> dict[str, int]:
        """Rows by the level of a MATCHED note, or the year of a VINTAGE one."""
        return {
            own.removeprefix(f"{kind} "): n
            for (own, subject), n in self.notes.items()
            if subject == facet and own.startswith(kind)
        }

    def __add__(self, other: "Cube") -> "Cube":
        margins = self.margins | {
            key: added(self.margins.get(key, {}), margin) for key, margin in other.margins.items()
        }
        total = tuple(map(add, self.total, other.total))
        keyed = self.unweighted or other.unweighted
        logged = tuple(map(add, self.logged, other.logged)) if keyed else None
        return Cube(total, margins, self.notes + other.notes, added(self.sums, other.sums), logged)

    def of_decisions(self, facets: Collection[str]) -> "Cube":
        """These facets only, and nothing that rests on a score, a term or a feature."""

        def kept(facet: str, name: str) -> bool:
            return facet in facets and (
                name in (DECISIONS, OUTCOMES, PAIRED, OVERLAP) or name[:1] != "="
            )

        margins = {key: margin for key, margin in self.margins.items() if kept(*key)}
        sums = {key: own for key, own in self.sums.items() if kept(key[0], key[2])}
        return replace(self, margins=margins, notes=Counter(), sums=sums)

    def assuming_missing(self, outcome: State) -> "Cube":
        """The cube with every missing outcome counted as `outcome`."""

        def filled(counts: Counts) -> Counts:
            result = list(counts)
            for decision in range(3):
                result[slot(decision, outcome)] += result[slot(decision, State.MISSING)]
                result[slot(decision, State.MISSING)] = 0
            return tuple(result)

        margins = {
            key: {cell: filled(counts) for cell, counts in margin.items()}
            for key, margin in self.margins.items()
        }
        logged = filled(self.unweighted) if self.unweighted else None
        return Cube(filled(self.total), margins, self.notes, self.sums, logged)

    def encode(self) -> str:
        """JSON that is the same text for equal cubes."""
        margins = [
            [*key, [[*cell, margin[cell]] for cell in sorted(margin, key=repr)]]
            for key, margin in sorted(self.margins.items())
        ]
        notes = [[*key, count] for key, count in sorted(self.notes.items()) if count]
        document = {"format": _FORMAT, "total": self.total, "margins": margins, "notes": notes}
        if self.sums:
            document["sums"] = [[*key, sums] for key, sums in sorted(self.sums.items())]
        if self.unweighted:
            document["unweighted"] = self.unweighted
        return json.dumps(document, separators=(",", ":"))

    @classmethod
    def decode(cls, text: str) -> Self:
        document = json.loads(text)
        margins = {
            (facet, dimension): {(group, value): tuple(counts) for group, value, counts in cells}
            for facet, dimension, cells in document["margins"]
        }
        notes = Counter({(kind, subject): count for kind, subject, count in document["notes"]})
        sums = {(f, group, name): tuple(own) for f, group, name, own in document.get("sums", ())}
        logged = tuple(document.get("unweighted", ())) or None
        return cls(tuple(document["total"]), margins, notes, sums, logged)
