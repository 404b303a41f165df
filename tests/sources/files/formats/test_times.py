from datetime import datetime

import pytest

from monitor.core.errors import InputError


@pytest.fixture
def times(read):
    def times(*cells, **options):
        content = "id,x\n" + "".join(f'1,"{cell}"\n' for cell in cells)
        return read(content, "x", kind="times", **options)["x"]

    return times


def test_instants_may_mix_their_offsets_and_spellings(times):
    cells = [
        "2024-03-15T14:30:00Z",
        "2024-03-15 14:30:00+00",
        "2024-03-15T20:00+05:30",
        "2024-03-15T10:30:00.000000000-0400",
        "2024-03-15 14:30:00 UTC",
        "2024-03-15 14:30:00 +0000 UTC",
        "20240315T143000Z",
        "Fri, 15 Mar 2024 14:30:00 GMT",
        "2024-03-15 16:30 GMT+2",
        "2024-03-15 19:51:10+05:21:10",
        "1710513000",
        "1710513000000",
    ]
    assert times(*cells, "") == [datetime(2024, 3, 15, 14, 30)] * len(cells) + [None]


def test_fractions_are_cut_to_microseconds(times):
    cells = ["2024-03-15T00:00:00.5Z", "2024-03-15T00:00:00.1234567Z"]
    assert [time.microsecond for time in times(*cells)] == [500_000, 123_456]


def test_plain_dates_are_midnight_however_they_are_spelled(times):
    cells = ["2024-03-15", "2024/3/15", "20240315", "15.03.2024", "15-Mar-24", "15MAR2024"]
    cells += ["March 15th, 2024", "Friday, 15 March 2024", "45366"]
    assert set(times(*cells)) == {datetime(2024, 3, 15)}
    assert set(times(*cells, date_timezone="America/New_York")) == {datetime(2024, 3, 15, 4)}
    assert set(times(*cells, timezone="Asia/Tokyo")) == {datetime(2024, 3, 14, 15)}


@pytest.mark.parametrize(
    "cell", ["2024-03-15 18:00", "3/15/24 6:00 PM", "Mar 15, 2024, 6 pm", "45366.75"]
)
def test_a_time_with_no_offset_needs_a_zone(times, cell):
    assert times(cell, timezone="America/New_York") == [datetime(2024, 3, 15, 22)]
    with pytest.raises(InputError, match=r'row 3, column "x".*Set source\.timezone'):
        times("2024-03-15T00:00Z", cell)


def test_twelve_am_is_midnight_and_twelve_pm_is_noon(times):
    cells = ["3/15/2024 12:05 AM", "3/15/2024 12:05 PM"]
    assert [time.hour for time in times(*cells, timezone="UTC")] == [0, 12]


def test_a_repeated_hour_is_the_later_and_a_skipped_hour_shifts_back(times):
    assert times("2024-11-03 01:30", "2024-03-10 02:30", timezone="America/New_York") == [
        datetime(2024, 11, 3, 6, 30),
        datetime(2024, 3, 10, 6, 59, 59, 999_999),
    ]


def test_a_date_whose_midnight_was_skipped_stays_in_its_day(times):
    assert times("2024-09-08", date_timezone="America/Santiago") == [datetime(2024, 9, 8, 4)]


def test_placeholder_dates_at_the_ends_of_the_calendar_are_read(times):
    years = [time.year for time in times("0001-01-02", "9999-12-31", timezone="America/New_York")]
    assert years == [1, 9999]


def test_a_later_row_settles_the_order_for_the_whole_column(times):
    assert times("01/02/2024", "13/02/2024")[0] == datetime(2024, 2, 1)
    assert times("01/02/2024", "02/13/2024")[0] == datetime(2024, 1, 2)


@pytest.mark.parametrize("cells", [["01/02/2024"], ["24/03/15"], ["13/02/2024", "02/13/2024"]])
def test_an_unsettled_order_is_asked_for(times, cells):
    with pytest.raises(InputError, match=r"set source\.date_order to day-first or month-first"):
        times(*cells)


def test_the_order_leaves_dates_that_start_with_the_year_alone(times):
    assert times("2024/03/04", "04/03/2024", date_order="day-first") == [datetime(2024, 3, 4)] * 2


def test_a_year_does_not_depend_on_today(times):
    cells = ["1-Jan-68", "1-Jan-69", "1-Jan-0001", "Sept 4,1999"]
    assert [time.year for time in times(*cells)] == [2068, 1969, 1, 1999]


def test_the_option_settles_the_order(times):
    assert times("01/02/2024", date_order="day-first") == [datetime(2024, 2, 1)]
    with pytest.raises(InputError, match="when read month-first"):
        times("13/02/2024", date_order="month-first")


@pytest.mark.parametrize(
    ("cell", "shape"),
    [
        ("2024-02-30", "9999-99-99"),
        ("Ann Lee", "x x"),
        ("2024-03-15 25:00", "9999-99-99 99:99"),
        ("2024-03-15 10:00 EST", "9999-99-99 99:99 x"),
        ("17", "99"),
        ("2024-03", "9999-99"),
        ("March 15", "x 99"),
        ("March 2024", "x 9999"),
        ("10:30", "99:99"),
        ("today", "x"),
        ("2024-13-02", "9999-99-99"),
        ("2024-03-15 13:00 pm", "9999-99-99 99:99 x"),
        ("2024-03-15T10.30", "9999-99-99x99.99"),
    ],
)
def test_what_is_no_time_is_refused_by_its_shape_alone(times, cell, shape):
    with pytest.raises(InputError, match=f'log, row 3, column "x": a value shaped like "{shape}"'):
        times("2024-03-15", cell)
