"""What to measure."""

from itertools import combinations
from typing import Literal, Self

from pydantic import model_validator

from monitor.core.settings import KeyProblemError, Name, Section, Selector
from monitor.core.values import Values
from monitor.core.wording import listed
from monitor.metrics.catalogue import DecisionType


class Term(Section):
    """A further decision that comes with the first, such as a price or a grade."""

    column: Name | None = None  # default: the term's name
    type: Literal["number", "categories"]
    adverse: Literal["high", "low"] | None = None

    @model_validator(mode="after")
    def _directed(self) -> Self:
        _check_direction(self.type, self.adverse, required=True)
        return self


class Decision(Section):
    column: Name
    type: DecisionType = "binary"
    favorable: Selector | None = None
    unfavorable: Selector | None = None
    adverse: Literal["high", "low"] | None = None

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        _check_direction(self.type, self.adverse, required=type(self) is Decision)
        if self.type != "binary" and (self.favorable or self.unfavorable):
            raise KeyProblemError(("type",), f"is {self.type}. Drop it, or drop favorable.")
        if self.type == "binary" and not self.favorable:
            raise KeyProblemError(
                ("favorable",), "is missing. Add it, or set type to categories or number."
            )
        if self.favorable and self.unfavorable:
            check_disjoint((), {"favorable": self.favorable, "unfavorable": self.unfavorable})
        return self


def _check_direction(kind: DecisionType, adverse: str | None, *, required: bool) -> None:
    if kind == "number" and required and not adverse:
        raise KeyProblemError(
            ("adverse",), "is missing. Say which is worse for the person: high, or low."
        )
    if kind != "number" and adverse:
        raise KeyProblemError(("adverse",), "is for type: number only. Drop it.")


def check_disjoint(location: tuple[str, ...], selectors: dict[str, Selector]) -> None:
    for (name, one), (other_name, other) in combinations(selectors.items(), 2):
        if isinstance(one, Values) != isinstance(other, Values):
            raise KeyProblemError(
                location,
                f"mixes a list and a rule in {listed([name, other_name])}. Use lists for all, "
                "or rules for all.",
            )
        if one.overlaps(other):
            raise KeyProblemError(
                location,
                f"lets one value be both {listed([name, other_name])}. Give it to only one.",
            )
