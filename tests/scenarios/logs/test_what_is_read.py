"""A scan of files reads only those that can have changed a window."""

import os
from collections import Counter

import pandas as pd
import pytest

from monitor.sources.files.formats import stamps
from tests.project import day, decisions

COUNTS = {"a": (8, 10), "d": (5, 10)}


@pytest.fixture
def read(monkeypatch):
    """The bytes read of each file, since it was last cleared."""
    counted, readinto = Counter(), stamps._Start.readinto

    def counting(stream, buffer):
        counted[stream._stamp.path.stem] += (size := readinto(stream, buffer))
        return size

    monkeypatch.setattr(stamps._Start, "readinto", counting)
    return counted


@pytest.fixture
def daily(files):
    for number in range(3):
        files.load(decisions(COUNTS, on=number), f"day{number}")
    files.configure(source={"path": "day*.csv"})
    files.scan(3)
    return files


def impacts(project):
    return [own["value"] for own in project.results(metric="DI") if own["rows"]]


def test_only_a_new_file_is_read_and_about_once(daily, read):
    daily.load(decisions({"a": (8000, 10_000), "d": (5000, 10_000)}, on=3), "day3")
    assert daily.scan(4)["windows_read"] == 1
    assert set(read) == {"day3"}
    assert read["day3"] < 1.2 * (daily.folder / "day3.csv").stat().st_size
    read.clear()
    assert (daily.scan(day(4, 9))["windows_read"], read) == (0, {})
    assert impacts(daily) == [0.625] * 4


def test_a_late_row_in_a_new_file_is_counted_with_the_old_file_of_its_day(daily, read):
    late = decisions({"d": (10, 10)}, on=1, first_id=900)
    daily.load(pd.concat([late, decisions(COUNTS, on=3)]), "day3")
    daily.scan(6)
    assert impacts(daily) == pytest.approx([0.625, 0.75 / 0.8, 0.625, 0.625])
    assert "day0" not in read


def test_an_edit_that_keeps_the_size_and_the_time_is_seen(daily):
    path = daily.folder / "day1.csv"
    before = path.stat()
    path.write_text(path.read_text().replace("d,0", "d,1"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert daily.scan(6)["revised_windows"] == 1
    assert impacts(daily) == [0.625, 1.25, 0.625]


def test_a_removed_file_is_a_loss_for_as_long_as_it_is_gone(daily):
    (daily.folder / "day1.csv").unlink()
    assert [daily.scan(number)["held_windows"] for number in (6, 12)] == [1, 1]


def test_restate_reads_all_the_same(daily, read):
    daily.ok("restate", "loans", "--now", day(3).isoformat())
    assert set(read) == {"day0", "day1", "day2"}


def test_rows_with_no_id_are_numbered_as_in_a_scan_of_all_the_files(files):
    def pairs(name):
        return [own["detail"] for own in files.results("-m", name, metric="MCNEMAR")]

    source = {"path": "day*.csv", "id": None}
    files.write(*(files.monitor(name=name, source=source) for name in ("stepwise", "whole")))
    for number in range(3):
        rows = decisions({"a": (40, 60), "d": (20, 60)}, on=number)
        files.load(rows.sample(frac=1, random_state=number), f"day{number}")
        files.scan(number + 1, "-m", "stepwise")
    files.scan(3, "-m", "whole")
    assert pairs("stepwise") == pairs("whole")


def test_the_first_count_window_takes_in_rows_from_before_its_start(project):
    name = "log" if project.database else "log1"
    source = {"dedupe": "first"} | ({} if project.database else {"path": "log*.csv"})
    project.load(decisions(COUNTS, on=9), name)
    project.configure(source=source, window={"rows": 20})
    project.scan(10)
    project.load(decisions({"d": (10, 10)}, on=0), name.replace("1", "2"))
    project.scan(12)
    assert impacts(project) == pytest.approx([0.75 / 0.8])


def test_counts_from_another_source_are_not_taken_for_those_of_the_files(daily, database):
    database.load("log", pd.concat(decisions({"a": (5, 10), "d": (5, 10)}, on=n) for n in range(3)))
    daily.configure(source={"url": database.url, "query": "SELECT * FROM log"})
    daily.scan(3)
    daily.configure(source={"path": "day*.csv"})
    daily.scan(3)
    assert impacts(daily) == [0.625] * 3


def test_a_column_that_leaves_the_attributes_is_found_in_the_log(files):
    files.load(log := decisions(COUNTS))
    files.load(log[["id", "g"]], "people")
    files.configure(attributes={"path": "people.csv", "join": {"id": "id"}})
    files.scan(1)
    log[["id"]].to_csv(files.folder / "people.csv")
    files.scan(2)
    assert impacts(files) == [0.625]
