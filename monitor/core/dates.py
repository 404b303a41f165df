"""Durations and moments, as people write them and read them."""

import re
from datetime import datetime, time, timedelta
from typing import Any

_UNITS = {
    "seconds": ("s", "sec", "second"),
    "minutes": ("m", "min", "minute"),
    "hours": ("h", "hour"),
    "days": ("d", "day"),
    "weeks": ("w", "week"),
    "months": ("mo", "month"),
}
_LONGEST = timedelta(days=36_500)


def split_period(raw: Any) -> tuple[int, str] | None:
    """ "90d" as (90, "days"); None if it is no number and unit."""
    # A capital M means months to some and minutes to others, so it means neither here.
    match = re.fullmatch(r"(\d{1,8}) ?(?!M$)([A-Za-z]+)", str(raw).strip())
    for unit, spellings in _UNITS.items():
        if match and match[2].lower() in (unit, *spellings):
            return int(match[1]), unit
    return None


def parse_duration(raw: Any) -> timedelta:
    count, unit = split_period("0s" if raw == "0" else raw) or (0, "months")
    if unit == "months" or timedelta(**{unit: count}) > _LONGEST:
        raise ValueError("Write a duration such as 30s, 5m, 12h, 90d or 2w, under 100 years.")
    return timedelta(**{unit: count})


def parse_moment(raw: Any) -> datetime:
    """An ISO 8601 date or time. With no offset, it is read in the monitor's zone."""
    try:
        moment = datetime.fromisoformat(str(raw).strip())
    except ValueError:
        raise ValueError("Write it as 2026-01-31 or 2026-01-31T08:00:00.") from None
    if not 1900 <= moment.year <= 2200:
        raise ValueError("Use a year from 1900 to 2200.")
    return moment


def name_moment(at: datetime) -> str:
    return f"{at:%Y-%m-%d}" if at.time() == time() else f"{at:%Y-%m-%d %H:%M}"


def is_whole_days(start: datetime, end: datetime) -> bool:
    return start.time() == end.time() == time() and start < end


def name_span(start: datetime, end: datetime) -> str:
    """Whole days are named by the first and the last that are in it."""
    if is_whole_days(start, end):
        end -= timedelta(days=1)
    return name_moment(start) if start == end else f"{name_moment(start)} to {name_moment(end)}"
