"""The base of every section of settings, and the types of value that sections share."""

from datetime import datetime, timedelta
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
from monitor.core.values import Range, Values, parse_selector
from monitor.core.wording import suggestion

Duration = Annotated[timedelta, PlainValidator(parse_duration)]
Moment = Annotated[datetime, PlainValidator(parse_moment)]

Location = tuple[str | int, ...]


def _as_written(selector: Values | Range) -> list[str] | str:
    return list(selector.members) if isinstance(selector, Values) else str(selector)


Selector = Annotated[Values | Range, PlainValidator(parse_selector), PlainSerializer(_as_written)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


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
