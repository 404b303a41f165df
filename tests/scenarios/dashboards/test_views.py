"""The SQL views, against the commands that print the same history and against hand counts."""

import re
import sqlite3
from contextlib import closing
from datetime import datetime

import psycopg2
import pytest

from monitor.config import load_config
from monitor.store import schema
from monitor.store.connection import Store
from tests.paths import ROOT
from tests.project import day, days, decisions
from tests.scenarios.dashboards.grafana import rows
from tests.scenarios.dashboards.story import AWKWARD, DAYS, SCHEMA

MANUAL = ROOT / "docs" / "reference" / "gauges-and-views.md"
PRINTED_AS = {"group_name": "group", "limit_value": "limit"}
TIMES = ("window_start", "window_end", "recorded_at", "at", "last_success", "latest_window_end")


def comparable(record, columns):
    """The record's values under the view's column names, with times parsed."""

    def parsed(name, value):
        if name == "acknowledgements":
            return [comparable(note, note) for note in value]
        return datetime.fromisoformat(value) if name in TIMES and isinstance(value, str) else value

    return {c: parsed(c, record[c if c in record else PRINTED_AS[c]]) for c in columns}


def assert_same(viewed, printed, *, only_in_view=()):
    columns = [column for column in viewed[0] if column not in only_in_view]

    def ordered(records):
        key = [c for c in ("monitor", "id", "window_end", "kind", "facet") if c in columns]
        key += [c for c in ("group_name", "metric") if c in columns]
        found = (comparable(record, columns) for record in records)
        return sorted(found, key=lambda r: [(r[c] is None, r[c]) for c in key])

    assert ordered(viewed) == ordered(printed)


def assert_results_match(database, project):
    extra = ("window_position", "limit_low", "limit_high", "drift_low", "drift_high")
    viewed = rows(database, "SELECT * FROM biasmon_results")
    assert_same(viewed, project.results(), only_in_view=extra)


def test_results_are_those_that_the_command_prints(story, reader):
    assert_results_match(reader, story)


def test_backfilled_and_revised_windows_stand_once_at_their_own_dates(reader):
    found = reader.execute(
        "SELECT window_end, revision, value FROM biasmon_results "
        "WHERE monitor = 'loans' AND group_name = 'small' AND metric = 'DI' ORDER BY window_end"
    )
    expected = [(day(n + 1, 0), 1, pytest.approx(0.4 / 0.6)) for n in range(DAYS)]
    expected[3] = (day(4, 0), 1, None)
    expected[20] = (day(21, 0), 2, pytest.approx(0.4 / 0.6))
    expected[24] = (day(25, 0), 2, pytest.approx(4 / 310 / 0.6))
    assert found == expected


def test_results_carry_the_limits_and_drift_range_of_their_own_monitor_and_metric(reader):
    found = reader.execute(
        "SELECT DISTINCT monitor, metric, limit_low, limit_high, drift_low, drift_high "
        "FROM biasmon_results WHERE group_name = %s "
        "AND num_nonnulls(limit_low, limit_high, drift_low, drift_high) > 0 ORDER BY 1, 2",
        [AWKWARD],
    )
    edge = 0.02 + 2 * (2 * 0.6 * 0.4 / 2800) ** 0.5  # two standard errors of seven windows
    low, high = (pytest.approx(sign * edge, abs=1e-3) for sign in (-1, 1))
    assert found == [
        ("loans", "DI", 0.8, None, None, None),
        ("loans", "DPPL", None, None, low, high),
        ("loans", "EO", None, 0.1, None, None),
        ("plain", "DI", 0.8, None, None, None),
    ]


def test_alerts_are_those_that_the_command_prints(story, reader):
    viewed = rows(reader, "SELECT * FROM biasmon_alerts")
    assert_same(viewed, story.alerts())
    assert {event["cause"] for event in viewed} == {"backfill", "window", "revision"}
    assert [event["window_end"] for event in viewed if event["ticket"]] == [day(21, 0)]
    signed = {tuple(note["by"] for note in event["acknowledgements"]) for event in viewed}
    assert signed == {(), ("ana", "ben")}


def test_checks_and_status_are_those_that_the_command_prints(story, reader):
    printed = story.json("status")
    checks = [check | {"monitor": row["monitor"]} for row in printed for check in row["checks"]]
    assert_same(rows(reader, "SELECT * FROM biasmon_checks"), checks)
    assert {check["state"] for check in checks} == {"ok", "watch", "firing", "blind"}
    viewed = rows(reader, "SELECT * FROM biasmon_status ORDER BY monitor")
    extra = ("timezone", "scan_deadline", "data_deadline", "mature_window_end")
    assert_same(viewed, printed, only_in_view=extra)
    assert [row["mature_window_end"] for row in viewed] == [day(DAYS - 2, 0), None]


def test_groups_count_the_late_rows_and_the_unknown_ones(reader):
    found = reader.execute(
        "SELECT group_name, n_rows, n_favorable, n_unfavorable FROM biasmon_groups "
        "WHERE monitor = 'loans' AND window_position = 24 AND n_rows > 0 ORDER BY group_name"
    )
    assert found == [
        ("a", 400, 240, 160),
        (AWKWARD, 400, 240, 160),
        ("small", 310, 4, 306),
        (None, 10, 5, 5),
    ]


def test_coverage_is_a_share_of_rows_and_undefined_in_an_empty_window(reader):
    found = reader.execute(
        "SELECT n_rows, n_unknown, attribute_coverage, n_outcomes, outcome_coverage, mature "
        "FROM biasmon_coverage WHERE monitor = 'loans' AND window_position IN (0, 3, 39) "
        "ORDER BY window_position"
    )
    usual = (820, 10, pytest.approx(810 / 820), 738, 0.9)
    assert found == [(*usual, True), (0, 0, None, 0, None, True), (*usual, False)]


def test_strata_hold_each_disparity_and_mark_those_with_one_decision(production):
    mixed = decisions({"a": (3, 4), "d": (1, 4)}, product='Card "é"')
    approved = decisions({"a": (1, 1), "d": (2, 2)}, first_id=100, product="auto")
    denied = decisions({"a": (0, 1), "d": (0, 1)}, first_id=200, product=None)
    for log in (mixed, approved, denied):
        production.load(log)
    production.configure(strata="product")
    production.scan(1)
    assert production.database.execute(
        "SELECT stratum, n_rows, disparity, one_decision FROM biasmon_strata ORDER BY stratum"
    ) == [("auto", 3, 0, True), ('card "é"', 8, 3 / 4 - 1 / 4, False), (None, 2, 0, True)]


def test_after_a_change_of_window_or_policy_only_the_new_history_shows(production):
    production.load(days(range(4), {"a": (300, 400), "d": (100, 400)}))
    production.configure()
    production.scan(4)
    production.configure(window={"every": "2d"}, alerts={"limits": {"DI": {"min": 0.2}}})
    production.scan(day(4, 2))
    database = production.database
    assert_results_match(database, production)
    assert database.execute(
        "SELECT window_end, limit_low FROM biasmon_results WHERE metric = 'DI' ORDER BY 1"
    ) == [(day(2, 0), 0.2), (day(4, 0), 0.2)]
    assert_same(rows(database, "SELECT * FROM biasmon_alerts"), production.alerts())


def test_the_reader_can_read_no_table(reader):
    for table in schema.metadata.tables:
        with pytest.raises(psycopg2.errors.InsufficientPrivilege):
            reader.execute(f"SELECT * FROM {table}")


def test_the_manual_lists_every_column_of_every_view_in_order_and_the_reader_has_them(
    story, reader
):
    query = f"""
        SELECT table_name, array_agg(column_name::text ORDER BY ordinal_position)
        FROM information_schema.columns
        JOIN information_schema.views USING (table_schema, table_name)
        WHERE table_schema = '{SCHEMA}' GROUP BY table_name"""
    sections = dict(re.findall(r"^### (.+)\n((?:(?!#).*\n)*)", MANUAL.read_text(), re.MULTILINE))

    def columns(heading):
        cells = re.findall(r"^\| (`.+?) \|", sections[heading], re.MULTILINE)
        shared = columns("Window columns") if "[window columns]" in sections[heading] else []
        return shared + re.findall(r"`(\w+)`", " ".join(cells))

    documented = {name: columns(name) for name in sections if name.startswith("biasmon_")}
    assert len(documented) == 7
    assert dict(story.database.execute(query)) == dict(reader.execute(query)) == documented


def test_a_store_of_the_first_format_gains_views_on_postgres_only(project):
    project.write(project.monitor())
    Store(load_config(project.config)).migrate("0001")
    assert "was upgraded" in project.ok("migrate")
    if project.database:
        assert project.database.execute("SELECT count(*) FROM biasmon_results") == [(0,)]
    else:
        with closing(sqlite3.connect(project.folder / "biasmon.sqlite")) as file:
            assert file.execute("SELECT * FROM sqlite_master WHERE type = 'view'").fetchall() == []
