"""Which rows of a table are in the population, and how many decisions each stands for."""

from typing import Annotated, Any, Self

from pydantic import Field, PlainValidator, model_validator

from monitor.core.settings import KeyProblemError, Name, Section, Selector
from monitor.core.values import Range, Values, fold, is_rule, parse_selector, parse_values
from monitor.core.wording import listed

MISSING = ""  # listed in a condition, it stands for every spelling of a missing value
DUPLICATES = "=duplicates"  # in place of a column, for the rows that `dedupe` leaves out


def _parse(raw: Any) -> Values | Range:
    if is_rule(raw):
        return parse_selector(raw)
    items = raw if isinstance(raw, list) else [raw]
    given = [item for item in items if item is not None and fold(str(item))]
    if len(given) == len(items):
        return parse_values(items)
    return Values((MISSING, *(parse_values(given).members if given else ())))


_Match = Annotated[Selector | None, PlainValidator(_parse)]


class Condition(Section):
    wanted: _Match = Field(default=None, alias="is")
    unwanted: _Match = Field(default=None, alias="not")

    @model_validator(mode="before")
    @classmethod
    def _may_be_bare(cls, raw: Any) -> Any:
        return raw if isinstance(raw, dict | Condition) else {"is": raw}

    @model_validator(mode="after")
    def _not_empty(self) -> Self:
        if not self.tests:
            raise KeyProblemError((), "is empty. Give a value, a list, a rule, or {not: ...}.")
        return self

    @property
    def tests(self) -> list[tuple[Values | Range, bool]]:
        """Each selector, and whether a row must match it or must not."""
        return [(own, keep) for own, keep in ((self.wanted, True), (self.unwanted, False)) if own]

    def __str__(self) -> str:
        return " and ".join(
            ("is " if keep else "is not ")
            + (str(own) if isinstance(own, Range) else listed(own.members, last="or"))
            for own, keep in self.tests
        )


class Rows(Section):
    where: dict[Name, Condition] = Field(default={}, max_length=32)
    count: Name | None = None
