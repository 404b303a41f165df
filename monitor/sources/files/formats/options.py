"""What a user may say about a file, where the file can't say it itself."""

from dataclasses import dataclass
from zoneinfo import ZoneInfo

from monitor.core.errors import InputError
from monitor.core.wording import quoted

DAY_FIRST = "day-first"
MONTH_FIRST = "month-first"


@dataclass(frozen=True)
class ReadOptions:
    """How to read a file. An encoding, delimiter, decimal mark or date order of None is detected.

    `place` goes before an option's name in errors. `timezone` is the zone of times that have no
    offset, and `date_timezone` is the zone of plain dates when `timezone` is None. `sheet` names
    a workbook's sheet; None is the first that has the expected columns.
    """

    place: str = ""
    encoding: str | None = None
    delimiter: str | None = None
    decimal: str | None = None
    date_order: str | None = None
    timezone: str | None = None
    date_timezone: str = "UTC"
    sheet: str | None = None

    def setting(self, name: str) -> str:
        """An option's name as the user writes it: a key in a file, or a flag."""
        return self.place + (name.replace("_", "-") if self.place == "--" else name)


def check_options(options: ReadOptions) -> None:
    """Refuse an option that no file could satisfy."""
    zone = "an IANA time zone, such as UTC or America/New_York"
    rules = (
        ("encoding", _is_encoding, "an encoding such as utf-8, utf-16 or windows-1252"),
        ("delimiter", _is_delimiter, 'one character, such as "," or ";" or "\\t"'),
        ("decimal", (".", ",").__contains__, '"." or ","'),
        ("date_order", (DAY_FIRST, MONTH_FIRST).__contains__, f"{DAY_FIRST} or {MONTH_FIRST}"),
        ("timezone", _is_zone, zone),
        ("date_timezone", _is_zone, zone),
    )
    for name, accepts, accepted in rules:
        value = getattr(options, name)
        if value is not None and not accepts(value):
            raise InputError(f"{options.setting(name)} is {quoted(value)}. Use {accepted}.")


def _is_encoding(name: str) -> bool:
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        return False
    return True


def _is_delimiter(text: str) -> bool:
    return len(text) == 1 and text.isascii() and text not in '"\r\n\0'


def _is_zone(name: str) -> bool:
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        return False
    return True
