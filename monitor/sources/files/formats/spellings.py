"""The ways that people, databases and spreadsheets spell a date and a time."""

import re
from datetime import date
from decimal import Decimal
from enum import IntEnum
from functools import lru_cache

DAY_FIRST = "day-first"
MONTH_FIRST = "month-first"


class Kind(IntEnum):
    """What a spelling leaves to the reader's time zone."""

    INSTANT = 0
    LOCAL_TIME = 1
    DATE = 2


_SECOND = 1_000_000
_DAY = 86_400 * _SECOND
_EPOCH = date(1970, 1, 1)
_SERIAL_EPOCH = (_EPOCH - date(1899, 12, 30)).days
_MONTH_NAMES = (
    *("january", "february", "march", "april", "may", "june", "july"),
    *("august", "september", "october", "november", "december"),
)
_MONTHS = {
    name[:length]: number
    for number, name in enumerate(_MONTH_NAMES, start=1)
    for length in (3, 4, len(name))
}

# Narrow ranges, so that few other numbers pass: 1982 to 2091, and 2001 to 2033.
_SERIAL = re.compile(r"[3-6]\d{4}(?:[.,]\d+)?")
_UNIX = re.compile(r"1\d{9}(?:\.\d+|(?:\d{3}){0,3})")

_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ")
_YEAR = r"(?P<year>\d{4}|\d\d)"
_DAY_OF_MONTH = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_DATES = tuple(
    re.compile(pattern)
    for pattern in (
        r"(?P<year>\d{4})[-/.](?P<month>\d\d?|[a-z]+)[-/.](?P<day>\d\d?)",
        r"(?P<year>(?:19|2\d)\d\d)(?P<month>\d\d)(?P<day>\d\d)",
        rf"(?P<first>\d\d?)[-/.] ?(?P<second>\d\d?)[-/.] ?{_YEAR}",
        rf"{_DAY_OF_MONTH}[-/ ]?(?P<month>[a-z]+)\.?,?[-/ ]?{_YEAR}",
        rf"(?P<month>[a-z]+)\.?[-/ ]{_DAY_OF_MONTH}(?:, ?|[-/ ]){_YEAR}",
    )
)
_DATE_AND_CLOCK = re.compile(r"(.*?\d)(?:(?:t|,? (?:at )?)(?=\d\d?(?::| ?[ap]m))|t(?=\d\d))(.+)")
_CLOCK = re.compile(
    r"(?P<hour>\d\d?)(?::?(?P<minute>\d\d)(?::?(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)?)?"
    r" ?(?:(?P<half>[ap])\.?m\.?)? ?(?P<utc>z|utc|gmt)?"
    r"(?:(?P<sign>[+-])(?P<hours>[01]?\d)(?::?(?P<minutes>[0-5]\d)(?::(?P<seconds>\d\d))?)?"
    r"(?: [a-z]{3,4})?)?"
)


def parse_time(text: str, date_order: str | None) -> tuple[int, Kind]:
    """Microseconds since 1970, in UTC for an instant and on the local clock otherwise.

    Raises ValueError, whose message may quote the text, if it is no date.
    """
    text = " ".join(text.lower().split())
    if _UNIX.fullmatch(text):
        return int(text.replace(".", "").ljust(16, "0")[:16]), Kind.INSTANT
    if _SERIAL.fullmatch(text):
        seconds = round((Decimal(text.replace(",", ".")) - _SERIAL_EPOCH) * 86_400)
        return seconds * _SECOND, Kind.LOCAL_TIME if seconds % 86_400 else Kind.DATE
    if parts := _DATE_AND_CLOCK.fullmatch(text):
        elapsed, kind = _parse_clock(parts[2])
        return _parse_date(parts[1], date_order) + elapsed, kind
    return _parse_date(text, date_order), Kind.DATE


@lru_cache(maxsize=4096)
def _parse_date(text: str, date_order: str | None) -> int:
    text = _WEEKDAY.sub("", text)
    found = next(filter(None, (pattern.fullmatch(text) for pattern in _DATES)), None)
    if found is None:
        raise ValueError("not a date")
    if "first" in found.re.groupindex:
        day, month = found.group("first", "second")
        if date_order != DAY_FIRST:
            day, month = month, day
    else:
        day, month = found.group("day", "month")
    year = int(found["year"])
    if len(found["year"]) == 2:
        year += 1900 if year >= 69 else 2000  # as strptime does
    return (date(year, _MONTHS.get(month) or int(month), int(day)) - _EPOCH).days * _DAY


def _parse_clock(text: str) -> tuple[int, Kind]:
    found = _CLOCK.fullmatch(text)
    if found is None:
        raise ValueError("not a time of day")
    hour, minute, second = int(found["hour"]), int(found["minute"] or 0), int(found["second"] or 0)
    if hour > (12 if found["half"] else 23) or minute > 59 or second > 59:
        raise ValueError("not a time of day")
    if found["half"]:
        hour = hour % 12 + (12 if found["half"] == "p" else 0)
    seconds = hour * 3600 + minute * 60 + second
    if found["sign"]:
        offset = int(found["hours"]) * 3600 + int(found["minutes"] or 0) * 60
        offset += int(found["seconds"] or 0)
        seconds += -offset if found["sign"] == "+" else offset
    elapsed = seconds * _SECOND + int((found["fraction"] or "").ljust(6, "0")[:6])
    return elapsed, Kind.INSTANT if found["utc"] or found["sign"] else Kind.LOCAL_TIME
