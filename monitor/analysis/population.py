"""The population table: from the rows that were read to those analysed, with each exclusion."""

from collections.abc import Mapping
from typing import NamedTuple

from monitor.core.cube import Cube
from monitor.metrics.accounts import WHY_LEFT_OUT, accounts
from monitor.metrics.rows import DUPLICATES
from monitor.metrics.spec import Spec

Exclusions = Mapping[str, Mapping[str, int]]  # by column: the rows that it leaves out, by why

_BY_FACET = {
    "unknown_group": "Unknown group",
    "repeats": "Repeats a person",
    "invalid_decision": "No valid decision",
}


class Counted(NamedTuple):
    """A table of counts. Each row has a name, and a count under each further header."""

    headers: tuple[str, ...]
    rows: list[tuple[str, list[int]]]


def population(spec: Spec, cube: Cube, told: Exclusions) -> tuple[Counted, Counted]:
    """What holds for every facet, and then what each facet loses on its own."""
    steps = [("Rows read", [cube.rows_read])]
    conditions = {name.casefold(): own for name, own in spec.rows.where.items()}
    for column, rows in cube.left_out.items():
        rule = conditions.get(column.casefold())
        why = f"by the condition that {column} {rule}" if rule else f"by {column}"
        why = WHY_LEFT_OUT["duplicates"] if column == DUPLICATES else why
        own = told.get(column) or {why: rows}
        steps += [(f"Less those {words}", [n]) for words, n in own.items()]
    steps.append(("In the population", [cube.rows]))
    lost = {name: accounts(spec, cube, name, "DPPL", mature=True) for name in spec.all_facets}
    used = [why for why in _BY_FACET if why != "repeats" or spec.person]
    facets = [
        (spec.title(name), [*(own["left_out"].get(why, 0) for why in used), own["analysed"]])
        for name, own in lost.items()
    ]
    headers = ("Facet", *map(_BY_FACET.__getitem__, used), "Analysed")
    return Counted(("Step", "Rows"), steps), Counted(headers, facets)
