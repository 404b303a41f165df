"""The base of every section of settings, and the types of value that sections share."""

import json
from collections.abc import Callable
from datetime import datetime, timedelta
from itertools import combinations
from typing import Annotated, Any
from zoneinfo import ZoneInfo, available_timezones

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    PlainSerializer,
    PlainValidator,
)

from monitor.core.dates import parse_duration, parse_moment
from monitor.core.values import Range, Values, canonical, parse_selector, parse_values
from monitor.core.wording import listed, suggestion

Duration = Annotated[timedelta, PlainValidator(parse_duration)]
Moment = Annotated[datetime, PlainValidator(parse_moment)]

Location = tuple[str | int, ...]  # the keys and indexes that lead to a value
Place = Callable[[Location], str]  # how the user wrote one: as a line of a file, or as a flag


def _as_written(selector: Values | Range) -> list[str] | str:
    return list(selector.members) if isinstance(selector, Values) else str(selector)


Selector = Annotated[Values | Range, PlainValidator(parse_selector), PlainSerializer(_as_written)]
Listed = Annotated[Values, PlainValidator(parse_values), PlainSerializer(_as_written)]


class Section(BaseModel):
    # Built on first use, as most sections are only ever validated as part of another.
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


class KeyProblemError(ValueError):
    """A section's keys don't fit together. The message continues a sentence about one key."""

    def __init__(self, location: tuple[str | int, ...], message: str) -> None:
        super().__init__(message)
        self.location = location


def _known_zone(name: str) -> str:
    try:
        return ZoneInfo(name).key
    except (KeyError, ValueError, OSError):
        hint = suggestion(name, available_timezones())
        raise ValueError(f"{hint}Use an IANA zone, such as UTC or America/New_York.") from None


def _not_blank(text: str) -> str:
    if not text.strip() or "\0" in text:
        raise ValueError("Give a name.")
    return text


def as_list(raw: Any) -> Any:
    return [raw] if isinstance(raw, str) else raw


Zone = Annotated[str, AfterValidator(_known_zone)]
Name = Annotated[str, AfterValidator(_not_blank)]
Names = Annotated[tuple[Name, ...], BeforeValidator(as_list)]


def set_keys(section: BaseModel | None, *left_out: str) -> dict[str, Any] | None:
    """The keys that differ from their defaults, as plain values."""
    if section is None:
        return None
    keys = section.model_dump(exclude=set(left_out), exclude_defaults=True, warnings=False)
    plain: dict[str, Any] = json.loads(canonical(keys))
    return plain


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
