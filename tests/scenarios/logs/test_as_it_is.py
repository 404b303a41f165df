"""Unix times, retries and birth dates, from files and from Postgres."""

import json
from datetime import UTC, date, datetime, timedelta

import pandas as pd
import pytest
import sqlalchemy as sa

from tests.project import day, decisions

COUNTS = {"a": (8, 10), "d": (5, 10)}
AGES = {"age": {"born": "dob", "groups": {"62+": ">= 62", "young": "< 62"}, "reference": "young"}}
MIDNIGHT = int(day(1, 0).timestamp())


def rows_by_window(project):
    return [own["rows"] for own in project.results(metric="DI")]


@pytest.mark.parametrize(("unit", "per_second"), [("s", 1), ("ms", 10**3), ("ns", 10**9)])
def test_the_last_unit_before_midnight_is_in_the_day_before(project, unit, per_second):
    first, second = decisions(COUNTS), decisions({"a": (1, 1), "d": (1, 2)}, on=1)
    project.load(first.assign(at=MIDNIGHT * per_second - 1))
    project.load(second.assign(at=MIDNIGHT * per_second))
    project.load(decisions({"a": (1, 1)}, on=2).assign(at=0))
    project.configure(source={"time_unit": unit})
    assert project.scan(2)["new_windows"] == 2
    assert rows_by_window(project) == [20, 3]
    assert "1 rows of log" in project.ok("check").replace(".csv", "")


@pytest.mark.parametrize(("unit", "step"), [("ns", 1), ("s", 1e-7)])
def test_count_windows_part_rows_less_than_a_microsecond_apart(project, unit, step):
    log = decisions(COUNTS).sample(frac=1, random_state=0)
    start = MIDNIGHT * (10**9 if unit == "ns" else 1)
    project.load(log.assign(at=[start + n * 300 * step for n in range(20)]))
    project.configure(source={"time_unit": unit}, window={"rows": 7})
    summary = project.scan(3)
    assert (summary["new_windows"], summary["rows_read"], summary["pending_rows"]) == (2, 14, 6)


def test_a_time_in_the_wrong_unit_is_named(project):
    project.load(decisions(COUNTS).assign(at=MIDNIGHT * 1000))
    project.configure(source={"time_unit": "s"})
    ran = project.run("scan")
    assert (ran.status, "time_unit" in ran.err, "ms" in ran.err) == (2, True, True)


@pytest.fixture
def retried(project):
    """Five denials in d are asked again just after midnight, and approved."""
    log = decisions(COUNTS, shadow=False).assign(at=day(1, 0) - timedelta(seconds=1))
    again = log[(log.g == "d") & (log.decision == 0)].assign(at=day(1, 0), decision=1)
    shadow = log.assign(shadow=True, decision=0, at=day(0))
    project.load(pd.concat([shadow, log, log[:3], again, decisions(COUNTS, on=1, shadow=False)]))
    return project


@pytest.mark.parametrize(
    ("keep", "impacts", "duplicates"),
    [("first", [0.625, 0.625], [3, 5]), ("last", [1.25, (10 / 15) / 0.8], [8, 0])],
)
def test_a_retry_counts_once_even_across_midnight(retried, keep, impacts, duplicates):
    retried.configure(source={"dedupe": keep, "where": {"shadow": False}})
    retried.scan(1)
    retried.scan(2)
    found = retried.results(metric="DI")
    assert [own["value"] for own in found] == pytest.approx(impacts)
    left_out = [own["accounts"]["left_out"] for own in found]
    assert [own.get("duplicates", 0) for own in left_out] == duplicates
    assert left_out[0]["where"] == 20


def test_rows_with_no_id_are_no_duplicates_and_distant_ones_are_named(project):
    log = decisions(COUNTS).astype({"id": "str"})
    log.loc[:3, "id"] = [None, None, "NULL", "NULL"]
    project.load(pd.concat([log, log[10:].assign(at=day(5))]))
    project.configure(source={"dedupe": "first"}, window={"every": "1w"})
    assert project.scan(7)["rows_read"] == 30
    assert project.result("DI")["rows"] == 30
    assert "dedupe_within" in project.ok("check")
    project.configure(source={"dedupe": "first", "dedupe_within": "7d"}, window={"every": "1w"})
    project.scan(7)
    assert project.result("DI")["rows"] == 20


def test_age_is_that_on_the_day_of_the_decision_in_the_monitors_zone(project):
    # 03:00 UTC on 1 March is still 28 February in New York.
    eve, birthday = (datetime(2022, 3, 1, hour, tzinfo=UTC) for hour in (3, 12))
    people = {1: "1960-03-01", 2: "1960-02-29", 3: "1960-02-28", 4: "1990-01-01", 5: "1900-01-01"}
    people |= {6: "2030-01-01", 7: None}
    project.load(pd.DataFrame({"id": people.keys(), "dob": people.values()}), "people")
    log = [(who, at, 1) for at in (eve, birthday) for who in people]
    project.load(pd.DataFrame(log, columns=["who", "at", "decision"]).assign(id=range(14)))
    project.configure(
        attributes=project.at("people") | {"join": {"who": "id"}},
        facets=AGES,
        window={"every": "1d", "timezone": "America/New_York"},
    )
    project.scan(datetime(2022, 3, 3, tzinfo=UTC))
    found = project.results(metric="DPPL")
    assert [(own["n_group"], own["n_reference"]) for own in found] == [(1, 3), (3, 1)]
    assert "1960" not in str(project.dump())


def test_born_needs_ages(files):
    files.configure(facets={"age": {"born": "dob"}})
    assert "needs groups of ages" in files.run("check").err


def test_a_day_of_a_shared_log_reads_only_its_partition_through_the_index(production):
    production.database.execute(
        """
        CREATE TABLE log (id bigint, ts bigint, model text, shadow bool, payload jsonb, dob date)
            PARTITION BY RANGE (ts);
        CREATE TABLE january PARTITION OF log FOR VALUES FROM (MINVALUE) TO (1706745600000);
        CREATE TABLE february PARTITION OF log FOR VALUES FROM (1706745600000) TO (MAXVALUE);
        INSERT INTO log
        SELECT n / 2, 1704067200000 + n * 86400::bigint, 'm' || n / 2 % 5, false,
               jsonb_build_object('out', jsonb_build_object('ok', n % 3 > 0)),
               '1950-01-01'::date + n / 2 % 9999
        FROM generate_series(0, 59999) n;
        CREATE INDEX ON log (ts);
        ANALYZE log
        """
    )
    source = {"time": "ts", "time_unit": "ms", "dedupe": "first", "dedupe_within": "1h"}
    production.configure(
        source=source | {"where": {"model": "m1", "shadow": False}},
        decision={"column": "payload.out.ok", "favorable": [True]},
        facets=AGES,
        window={"every": "1d", "start": str(date(2024, 2, 10))},
    )
    plans = []

    def explain(connection, cursor, statement, parameters, *_):
        if '"log"' in statement and "GROUP BY" in statement:
            cursor.execute(f"EXPLAIN (ANALYZE, FORMAT JSON) {statement}", parameters)
            plans.append(cursor.fetchone()[0][0]["Plan"])

    sa.event.listen(sa.Engine, "before_cursor_execute", explain)
    try:
        production.scan(41)
    finally:
        sa.event.remove(sa.Engine, "before_cursor_execute", explain)
    assert production.result("DI")["rows"] == 100  # of the day's 1,000: a fifth, twice each

    def scans(node):
        yield from [node] * ("Relation Name" in node)
        for child in node.get("Plans", ()):
            yield from scans(child)

    found = [scan for plan in plans for scan in scans(plan)]
    assert len(found) >= 3, json.dumps(plans)
    assert {scan["Relation Name"] for scan in found} == {"february"}
    assert max(s["Actual Rows"] + s.get("Rows Removed by Filter", 0) for s in found) < 1300


@pytest.mark.parametrize("order", [1, -1])
def test_of_two_rows_with_one_id_and_one_time_the_values_decide(project, order):
    log = decisions(COUNTS).assign(decision=lambda rows: 0.2 + 0.6 * rows.decision)
    project.load(pd.concat([log, log[log.g == "d"].assign(decision=0.9)][::order]))
    decision = {"column": "decision", "favorable": ">= 0.5"}
    project.configure(source={"dedupe": "first"}, decision=decision)
    project.scan(1)
    assert project.result("DI")["value"] == 0.625


def test_where_takes_a_number_of_nineteen_digits(production):
    production.load(decisions(COUNTS, model=1))
    production.load(decisions({"d": (0, 9)}, model=1234567890123456789, first_id=99))
    production.configure(source={"where": {"model": {"not": [1234567890123456789]}}})
    production.scan(1)
    assert production.result("DI")["value"] == 0.625


def test_check_names_a_nested_field_that_no_row_has(project):
    project.load(decisions(COUNTS, request='{"amount": 5}'))
    project.configure(
        source={"where": {"request.is_tset": {"not": True}}},
        features=["request.amont"],
        score="request.amount",
    )
    (note,) = (own["message"] for own in project.json("check") if "No recent" in own["message"])
    assert '"request.amont" or "request.is_tset".' in note
    assert "amount" not in note


def test_a_birth_date_is_not_moved_by_an_offset_and_zeros_are_none(project):
    born = ["1962-01-02T00:00:00+01:00", "1962-01-01T23:00:00-05:00", "0000-00-00"]
    project.load(decisions({"a": (3, 3)}, dob=born))
    project.configure(facets=AGES)
    project.scan(1)
    found = project.result("DPPL")
    assert (found["n_group"], found["n_reference"], found["n_unknown"]) == (1, 1, 1)
