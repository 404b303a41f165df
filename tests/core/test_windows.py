from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pytest

from monitor.core.windows import Calendar, WindowLength, natural_anchor
from tests.project import day, days, decisions

NEW_YORK = ZoneInfo("America/New_York")


def edges(calendar, count):
    starts = (calendar.window(position).start for position in range(count))
    return [f"{start.astimezone(calendar.zone):%Y-%m-%d %H:%M}" for start in starts]


@pytest.mark.parametrize(("month", "date", "hours"), [(3, 10, 23), (11, 3, 25), (7, 1, 24)])
def test_a_day_is_a_calendar_day(month, date, hours):
    calendar = Calendar(WindowLength(1, "days"), NEW_YORK, datetime(2024, 1, 1, tzinfo=NEW_YORK))
    window = calendar.window(calendar.position_at(datetime(2024, month, date, 12, tzinfo=UTC)))
    assert window.end - window.start == timedelta(hours=hours)


def test_months_from_the_31st_end_early_in_short_months_and_do_not_drift():
    calendar = Calendar(WindowLength(1, "months"), NEW_YORK, datetime(2024, 1, 31, tzinfo=NEW_YORK))
    assert edges(calendar, 3) == ["2024-01-31 00:00", "2024-02-29 00:00", "2024-03-31 00:00"]


def test_a_series_that_starts_on_a_day_with_no_midnight_returns_to_midnight():
    santiago = ZoneInfo("America/Santiago")
    anchor = natural_anchor(
        WindowLength(1, "days"), santiago, datetime(2024, 9, 8, 12, tzinfo=santiago)
    )
    calendar = Calendar(WindowLength(1, "days"), santiago, anchor)
    assert edges(calendar, 2) == ["2024-09-08 01:00", "2024-09-09 00:00"]


@pytest.mark.parametrize(
    ("unit", "start"), [("hours", 14), ("days", 14), ("weeks", 11), ("months", 1)]
)
def test_with_no_start_windows_begin_at_midnight_on_a_monday_or_on_the_first(unit, start):
    thursday_night = datetime(2024, 3, 15, 2, tzinfo=UTC)
    anchor = natural_anchor(WindowLength(2, unit), NEW_YORK, thursday_night)
    assert anchor == datetime(2024, 3, start, tzinfo=NEW_YORK)


@pytest.mark.parametrize("zone", ["America/New_York", "Australia/Lord_Howe", "Pacific/Apia"])
@pytest.mark.parametrize("unit", ["hours", "days", "weeks", "months"])
def test_every_instant_is_in_exactly_one_window(zone, unit):
    random = np.random.default_rng(3)
    anchor = datetime(2011, 6, 30, tzinfo=ZoneInfo(zone))
    for count, minutes in random.integers([1, -600_000], [6, 600_000], (200, 2)).tolist():
        calendar = Calendar(WindowLength(count, unit), ZoneInfo(zone), anchor)
        instant = anchor.astimezone(UTC) + timedelta(minutes=minutes)
        window = calendar.window(calendar.position_at(instant))
        assert window.start <= instant < window.end == calendar.window(window.position + 1).start


def test_a_window_closes_only_once_it_has_settled(project):
    project.load(decisions({"a": (1, 1), "d": (1, 1)}))
    project.configure(window={"every": "1d", "settle": "2h"})
    assert project.scan(day(1, hours=1.9))["new_windows"] == 0
    assert project.scan(day(1, hours=2))["new_windows"] == 1


@pytest.mark.parametrize(
    ("window", "rows"),
    [
        ({"every": "1w"}, [14, 14, 14, 14, 14]),
        ({"every": "1mo"}, [62]),
        ({"every": "10d", "start": "2024-01-06"}, [20, 20, 20]),
        ({"every": "360h"}, [30, 30]),
        ({"rows": 30, "start": "2024-01-10"}, [30, 30]),
    ],
)
def test_each_kind_of_window_gets_its_rows(project, window, rows):
    project.load(days(range(40), {"a": (1, 1), "d": (1, 1)}))
    project.configure(window=window)
    project.scan(40)
    assert [r["rows"] for r in project.results(metric="DI")] == rows
