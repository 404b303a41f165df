"""Cells as instants in UTC."""

import re
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from monitor.core.wording import quoted
from monitor.sources.files.formats.cells import ColumnChunk, as_text, matches
from monitor.sources.files.formats.spellings import DAY_FIRST, MONTH_FIRST, Kind, parse_time

_SMALL = r"(?:0?[1-9]|1[0-2])"
_LARGE = r"(?:1[3-9]|2\d|3[01])"
_SHOWS = {
    # With a two-digit year, 24/03/15 could as well start with the year, so it shows nothing.
    DAY_FIRST: (_LARGE, _SMALL, r"\d{4}"),
    MONTH_FIRST: (_SMALL, _LARGE, r"\d\d"),
}


def read_times(cells: ColumnChunk) -> np.ndarray:
    """The cells as datetime64[us] in UTC, with NaT for blanks."""
    options = cells.column.options
    times, kinds = _as_written(cells)
    local = (kinds == Kind.LOCAL_TIME) & ~np.isnat(times)
    if local.any() and options.timezone is None:
        raise cells.error(
            int(local.argmax()),
            f"the time has no UTC offset. Set {options.place}timezone to the zone that it was "
            "written in, such as UTC or America/New_York.",
        )
    zone = options.timezone or options.date_timezone
    for chosen, day_starts in ((local, False), (kinds == Kind.DATE, True)):
        if chosen.any() and zone != "UTC":
            times[chosen] = _in_utc(times[chosen], zone, day_starts=day_starts)
    return times


def _as_written(cells: ColumnChunk) -> tuple[np.ndarray, np.ndarray]:
    """Each cell's time, before any zone is assumed, and its `Kind`."""
    values = cells.values
    if pa.types.is_timestamp(values.type):
        kind = Kind.INSTANT if values.type.tz else Kind.LOCAL_TIME
        return _microseconds(values), np.full(len(values), kind)
    if pa.types.is_date(values.type):
        return _microseconds(values), np.full(len(values), Kind.DATE)
    text = as_text(values)
    for iso, kind in (
        (pa.timestamp("us", "UTC"), Kind.INSTANT),
        (pa.timestamp("ns", "UTC"), Kind.INSTANT),
        (pa.timestamp("us"), Kind.LOCAL_TIME),
    ):
        with suppress(pa.ArrowInvalid):
            text[:100].cast(iso)  # Arrow is slow to fail on a long array
            times = _microseconds(text.cast(iso))
            is_date = np.asarray(pc.binary_length(text).fill_null(0)) == len("2024-03-01")
            return times, np.where(is_date, Kind.DATE, kind)
    return _parse_spellings(cells, text)


def _parse_spellings(cells: ColumnChunk, text: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    order = _date_order(cells, text)
    encoded = text.dictionary_encode()
    codes = np.asarray(encoded.indices.fill_null(len(encoded.dictionary)))
    parsed: list[tuple[int, Kind]] = []
    for code, spelling in enumerate(encoded.dictionary.to_pylist()):
        try:
            parsed.append(parse_time(spelling, order))
        except ValueError:
            reading = f" when read {order}" if order else ""
            raise cells.error(
                int((codes == code).argmax()),
                f"a value shaped like {quoted(_shape(spelling))} is not a date or time{reading}. "
                "Write it like 2024-03-01 or 2024-03-01T09:30:00Z, or leave the cell empty.",
            ) from None
    blank = (np.iinfo(np.int64).min, Kind.INSTANT)
    times, kinds = np.array([*parsed, blank], dtype=np.int64).T
    return times[codes].view("datetime64[us]"), kinds[codes]


def _date_order(cells: ColumnChunk, text: pa.Array) -> str | None:
    """The whole column's order of day and month; None if these cells don't need one."""
    needing = matches(text, _numeric_date(r"\d\d?", r"\d\d?", r"\d\d"))
    if not needing.any():
        return None
    options = cells.column.options
    if options.date_order:
        return options.date_order
    orders = cells.column.survey(_orders_shown)
    if len(orders) == 1:
        return next(iter(orders))
    index = int(needing.argmax())
    shape = quoted(_shape(text[index].as_py()))
    if orders:
        fault = f"some dates like {shape} have the day first and others the month. Mend them, and"
    else:
        fault = f"nothing shows whether dates like {shape} have the day or the month first, so"
    raise cells.error(
        index, f"{fault} set {options.setting('date_order')} to {DAY_FIRST} or {MONTH_FIRST}."
    )


def _orders_shown(text: pa.Array) -> set[str]:
    return {order for order, parts in _SHOWS.items() if matches(text, _numeric_date(*parts)).any()}


def _numeric_date(*parts: str) -> str:
    return r"(?s)(?:[A-Za-z]+\.?,?[\s\pZ]+)?" + r"[-/.][\s\pZ]*".join(parts) + ".*"


def _shape(spelling: str) -> str:
    """A cell's outline, with 9 for each digit and x for each word."""
    return re.sub(r"[^9 /.,:+-]+", "x", re.sub(r"\d", "9", spelling))[:40]


def _microseconds(values: pa.Array) -> np.ndarray:
    times = values.cast(pa.timestamp("us"), safe=False)
    return np.array(times.to_numpy(zero_copy_only=False), dtype="datetime64[us]")


def _in_utc(times: np.ndarray, zone: str, *, day_starts: bool) -> np.ndarray:
    """Local times in UTC: the later of a repeated time, and the last before a skipped one.

    A day instead starts at its first instant, so that a date stays within its own day.
    """
    # A placeholder such as 9999-12-31 would leave the calendar once its offset is added.
    times = times.clip(np.datetime64("0001-01-03", "us"), np.datetime64("9999-12-29", "us"))
    zoned = pd.DatetimeIndex(times).tz_localize(
        zone,
        ambiguous=np.full(len(times), day_starts),
        nonexistent="shift_forward" if day_starts else "shift_backward",
    )
    return zoned.tz_convert(None).to_numpy()
