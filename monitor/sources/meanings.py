"""From a raw value to its meaning. Both sources share this, so they can't disagree."""

import re
from collections.abc import Callable, Collection, Set
from functools import cache

from monitor.core.cube import CONFLICT, NOT_KNOWN, UNGROUPED, State, crossed
from monitor.core.values import NO_VALUE, OTHERS, Range, Values, fold, shortest
from monitor.metrics.facet import Facet
from monitor.metrics.spec import Decision
from monitor.sources.plan import CONFLICTING, NO_BAND, PARTS

_ITEM = re.compile(r""""[^"]*"|'[^']*'|[^,\s][^,]*""")


def state_reader(
    section: Decision, blank: State, no_value: Set[str] = NO_VALUE
) -> Callable[[str | None], State]:
    """What a decision or an outcome is; `blank` is the state of a row that has none.

    A number or a category is "favorable" whenever it is valid.
    """
    favorable, unfavorable = section.favorable, section.unfavorable
    otherwise = State.INVALID if unfavorable else State.UNFAVORABLE
    if section.type == "number":
        known, otherwise = {"0": State.FAVORABLE}, State.INVALID
    elif favorable is None:  # categories
        known, otherwise = dict.fromkeys(no_value, blank), State.FAVORABLE
    elif isinstance(favorable, Range):
        known = {"0": State.FAVORABLE, "1": State.UNFAVORABLE, str(NO_BAND): otherwise}
        otherwise = State.INVALID
    else:
        refusals = unfavorable.members if isinstance(unfavorable, Values) else ()
        known = dict.fromkeys(no_value, blank) | dict.fromkeys(refusals, State.UNFAVORABLE)
        known |= dict.fromkeys(favorable.members, State.FAVORABLE)

    @cache
    def read(raw: str | None) -> State:
        if raw is None:
            return blank
        return State.INVALID if raw == CONFLICTING else known.get(shortest(fold(raw)), otherwise)

    return read


def group_reader(
    facet: Facet, no_value: Set[str]
) -> Callable[[str | None], tuple[str | None, str | None]]:
    """A value's group and, where a value is there but gives no group, the note that says why."""
    if facet.inferred:
        return lambda group: (group, None)
    declared: dict[str, str] = {}
    for index, (name, selector) in enumerate(facet.groups.items()):
        members = selector.members if isinstance(selector, Values) else (str(index),)
        declared |= dict.fromkeys(members, name)
    by_number = {shortest(value): name for value, name in declared.items()}

    @cache
    def read(raw: str | None) -> tuple[str | None, str | None]:
        if raw == CONFLICTING:
            return None, CONFLICT
        if not (value := raw and fold(raw)):
            return None, None
        if value in no_value and not facet.banded:
            return None, NOT_KNOWN
        if not declared:
            return value, None
        group = declared.get(value) or declared.get(OTHERS) or by_number.get(shortest(value))
        return group, None if group else UNGROUPED

    return read


def read_label(raw: str | None, no_value: Collection[str] = NO_VALUE) -> str | None:
    """A stratum, a category or any other plain value; None when it is missing."""
    if raw is None or raw == CONFLICTING:
        return None
    parts = ["" if part in no_value else part for part in map(fold, raw.split(PARTS))]
    return (crossed(parts) if len(parts) > 1 else parts[0]) if any(parts) else None


def read_reasons(raw: str | None, no_value: Collection[str]) -> set[str]:
    """Those in a row's cells. A comma parts codes, or the items of an array, but not a sentence."""
    found = set()
    for cell in (raw or "").split(PARTS):
        array = re.fullmatch(r"\s*[\[{](.*)[\]}]\s*", cell, re.DOTALL)
        parts = re.split("[;|]", cell)
        if array:
            parts = [re.sub(r"^([\"'])(.*)\1$", r"\2", own) for own in _ITEM.findall(array[1])]
        elif len(parts) == 1 and not any(" " in own.strip() for own in cell.split(",")):
            parts = cell.split(",")
        found |= {fold(part) for part in parts}
    return {own for own in found if own and own not in no_value}


def read_bin(raw: str | None, digits: int) -> str | None:
    """A rounded number, without the noise that each source's arithmetic leaves in it."""
    return None if raw is None or raw == CONFLICTING else f"{float(raw) + 0.0:.{digits}g}"
