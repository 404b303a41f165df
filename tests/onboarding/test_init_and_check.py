import numpy as np
import pandas as pd
import pytest
import yaml

from tests.cases import in_turn
from tests.project import day, days, decisions


@pytest.fixture
def lending(project):
    ids = np.arange(40)
    log = {"id": ids, "created": day(-9), "decided_at": day(0), "applicant_id": ids + 100}
    project.load(pd.DataFrame(log | {"decision": ["Approved", "denied"] * 20}), "predictions")
    people = {"id": ids + 100, "name": [f"Person {i}" for i in ids], "age": ids + 30}
    project.load(pd.DataFrame(people | {"Sex": ["M"] * 30 + ["F"] * 10}), "applicants")
    project.load(
        pd.DataFrame({"id": ids + 7, "prediction_id": ids, "repaid": ids % 3 > 0}), "outcomes"
    )
    return project


def test_a_draft_passes_check_and_scans_as_it_is(lending, monkeypatch, postgres):
    if lending.database:
        monkeypatch.setenv("BIASMON_SOURCE_URL", lending.database.url)
        log, name = ["--url", lending.database.url, "--table", "predictions"], str
    else:
        log, name = [lending.folder / "predictions.csv"], lambda t: lending.folder / f"{t}.csv"
    lending.ok("init", *log, "--attributes", name("applicants"), "--outcomes", name("outcomes"))
    text = lending.config.read_text()
    assert postgres.password not in text
    assert "Person" not in text
    (drafted,) = yaml.safe_load(text)["monitors"]
    assert drafted["source"]["time"] == "decided_at"
    assert drafted["attributes"]["join"] == {"applicant_id": "id"}
    assert drafted["outcome"]["join"] == {"id": "prediction_id"}
    lending.ok("check")
    lending.scan(1)
    assert {(r["group"], r["reference"], r["value"]) for r in lending.results(metric="DI")} == {
        ("f", "m", 1),
        ("62+", "under 62", 1),
    }


def test_what_cannot_be_guessed_is_marked_and_check_names_it(files):
    files.load(pd.DataFrame({"when": ["2024-01-01 09:00"] * 2, "result": ["p", "q"], "k": [5, 6]}))
    files.ok("init", files.folder / "log.csv")
    text = files.config.read_text()
    assert "favorable: [CHANGE_ME]" in text
    assert "timezone: UTC" in text
    ran = files.run("check")
    assert (ran.status, "CHANGE_ME" in ran.err) == (2, True)


def test_init_replaces_a_file_only_when_forced(files):
    files.load(decisions({"a": (1, 2)}))
    files.config.write_text("mine")
    assert files.run("init", files.folder / "log.csv").status == 2
    assert files.config.read_text() == "mine"
    files.ok("init", files.folder / "log.csv", "--force")
    assert "monitors:" in files.config.read_text()


def warnings(project):
    return [note["message"] for note in project.json("check") if note["level"] == "warning"]


def test_check_suggests_the_missing_indexes_and_is_content_once_they_exist(production):
    log = decisions({"a": (1, 2), "d": (1, 2)})
    production.load(log.drop(columns="g"))
    production.load(log[["id", "g"]], "people")
    production.configure(attributes={"table": "people", "join": {"id": "id"}})
    statements = [message.partition("Run: ")[2] for message in warnings(production)]
    assert len(statements) == 2
    for statement in statements:
        production.database.execute(statement)
    assert warnings(production) == []


def test_check_refuses_a_join_that_matches_nothing(project):
    log = decisions({"a": (1, 2), "d": (1, 2)})
    project.load(log.drop(columns="g"))
    project.load(log[["id", "g"]].assign(id=log["id"] + 100), "people")
    project.configure(attributes=project.at("people") | {"join": {"id": "id"}})
    ran = project.run("check")
    assert (ran.status, "attributes.join: no row of the log gets a value" in ran.err) == (2, True)


def test_check_warns_of_repeated_ids_missing_times_and_unlisted_values(project):
    log = decisions({"a": (2, 4), "d": (2, 4)}).assign(id=[1, 1, 2, 3, 4, 5, 6, 7])
    log.loc[7, "at"], log.loc[6, "decision"] = None, 9
    project.load(log)
    project.configure(decision={"column": "decision", "favorable": [1, 2], "unfavorable": [0]})
    found = " ".join(warnings(project))
    for expected in ("repeat an earlier id", "have no at", 'never holds "2"', 'Not listed: "9"'):
        assert expected in found
    assert not (project.folder / "biasmon.sqlite").exists()


HALF = {"a": (2, 4), "d": (2, 4)}


def test_a_table_of_bad_outcomes_only_is_fine_when_the_rest_are_assumed_good(project):
    project.load(decisions(HALF))
    project.load(pd.DataFrame({"id": [1, 5], "y": ["default", "fraud"]}), "bad")
    outcome = project.at("bad") | {"join": {"id": "id"}, "column": "y", "favorable": ["repaid"]}
    project.configure(outcome=outcome)
    assert 'favorable is "repaid"' in project.run("check").err
    outcome["missing"] = "favorable"
    project.configure(outcome=outcome | {"unfavorable": ["default"]})
    assert 'favorable is "repaid"' in project.run("check").err  # "fraud" may be its real spelling
    project.configure(outcome=outcome)
    assert 'Not listed: "default" and "fraud". Taken as unfavorable.' in warnings(project)
    assert project.scan(1)["new_windows"] == 1


@pytest.mark.parametrize(("size", "naive"), [({"every": "1d"}, False), ({"rows": 8}, True)])
def test_placeholder_times_are_reported_and_fall_in_no_window(project, size, naive):
    times = ["2024-01-01 12:00:00"] * 8 + ["9999-12-31 23:59:59", "0001-01-01 00:00:00"]
    log = decisions({"a": (2, 4), "d": (2, 6)})
    project.load(log.assign(at=[time + ("" if naive else "Z") for time in times]))
    if project.database:
        kind = "timestamp" if naive else "timestamptz"
        project.database.execute(f"ALTER TABLE log ALTER at TYPE {kind} USING at::{kind}")
    zone = {"timezone": "America/New_York"}
    project.configure(source=zone, window=size | zone)
    assert any("2 rows" in w and "outside the years 1900 to 2200" in w for w in warnings(project))
    project.scan(day(1, 12))
    assert project.result("DI")["rows"] == 8


def test_count_windows_on_a_pattern_of_files_need_an_id(files):
    files.load(decisions(HALF))
    files.configure(source={"path": "l*.csv", "id": None}, window={"rows": 8})
    for command in ("check", "scan"):
        ran = files.run(command)
        assert (ran.status, "window.rows needs source.id" in ran.err) == (2, True)
    for source in ({"path": "l*.csv"}, {"path": "log.csv", "id": None}):
        files.configure(source=source, window={"rows": 8})
        files.ok("check")


@in_turn(("small", "large"), [({"every": "1d"}, {"every": "1w"}), ({"rows": 400}, {"rows": 1200})])
def test_check_applies_the_caps_to_each_window(project, small, large):
    log = days(range(3), {"a": (100, 200), "d": (100, 200)})
    project.load(log.assign(batch=log["id"]))
    project.configure(segments=["batch"], window=small)
    assert "Checked 1,200 rows" in project.ok("check")
    project.configure(segments=["batch"], window=large)
    assert "values in one window" in project.run("check").err


def test_check_leaves_out_rows_before_the_start(project):
    project.load(days(range(3), HALF))
    project.configure(window={"every": "1d", "start": "2024-01-03"})
    assert "Checked 8 rows" in project.ok("check")
    project.configure(window={"every": "1d", "start": "2025-01-01"})
    assert "no rows from window.start on" in " ".join(warnings(project))


@pytest.mark.parametrize(("end", "warned"), [("2024-01-01", True), ("2024-01-02", False)])
def test_check_warns_of_a_baseline_that_ends_before_the_log_starts(files, end, warned):
    files.load(decisions(HALF))
    files.configure(alerts={"drift": {"baseline": {"from": "2023-01-01", "to": end}}})
    assert ("ends before the first row" in " ".join(warnings(files))) == warned


def test_the_index_suggested_for_a_partitioned_table_can_be_created(production):
    production.load(decisions(HALF), "part")
    production.database.execute(
        "CREATE TABLE log (LIKE part) PARTITION BY RANGE (at);"
        "ALTER TABLE log ATTACH PARTITION part DEFAULT"
    )
    production.configure()
    (warning,) = warnings(production)
    production.database.execute(warning.partition("Run: ")[2])
    assert warnings(production) == []


def test_init_drafts_the_protected_columns_that_it_may_read_even_if_empty(production, postgres):
    role = f"drafter_{production.database.name}"
    production.database.execute(
        "CREATE TABLE log (id int, at timestamptz, approved bool, sex text, race text);"
        f"CREATE ROLE {role} LOGIN PASSWORD 'hunter2';"
        f"GRANT SELECT (id, at, approved, sex) ON log TO {role}"
    )
    url = postgres.url(production.database.name, user=role, password="hunter2")
    production.ok("init", "--url", url, "--table", "log")
    (drafted,) = yaml.safe_load(production.config.read_text())["monitors"]
    assert drafted["facets"] == {"sex": {}}


def customers(each, *, returning=False):
    """Three days, each with 100 people who have so many rows."""
    log = days(range(3), {"a": (25 * each, 50 * each), "d": (25 * each, 50 * each)})
    who = log.index // each
    return log.assign(customer_id=987_000 + (who % 100 if returning else who), model_id=who % 30)


def on_people(project):
    notes = project.json("check")
    assert "987" not in str([note for note in notes if note["topic"] == "person"])
    return [(note["level"], note["message"]) for note in notes if note["topic"] == "person"]


@pytest.mark.parametrize("each", [1, 4])
def test_init_sets_the_person_only_if_people_repeat(project, each, monkeypatch):
    log = customers(each)
    if each == 1:  # a placeholder is no person who repeats
        log.loc[:99, "customer_id"] = 0
    project.load(log.rename(columns={"g": "sex"}))
    if project.database:
        monkeypatch.setenv("BIASMON_SOURCE_URL", project.database.url)
    project.ok("init", *(["--table", "log"] if project.database else [project.folder / "log.csv"]))
    text = project.config.read_text()
    (drafted,) = yaml.safe_load(text)["monitors"]
    assert drafted.get("person") == ("customer_id" if each > 1 else None)
    assert ("4.00 rows for each value" if each > 1 else "# person: customer_id") in text
    assert [level for level, _ in on_people(project)] == ["ok"] * (each > 1)


@in_turn(
    ("each", "returning", "figures"),
    [
        (4, False, "4.00 rows a window, and two nearby windows share 0.0% of people"),
        (1, True, "1.00 rows a window, and two nearby windows share 100.0% of people"),
    ],
)
def test_check_proposes_a_key_that_repeats_and_then_reports_on_it(
    project, each, returning, figures
):
    project.load(customers(each, returning=returning))
    for size in ({"every": "1d"}, {"rows": 100 * each}):
        project.configure(window=size)
        ((level, message),) = on_people(project)
        assert (level, figures in message, "`person: customer_id`" in message) == (
            "warning",
            True,
            True,
        )
        project.configure(window=size, person="customer_id")
        ((level, message),) = on_people(project)
        assert (level, figures in message) == ("ok", True)


def test_check_warns_of_a_placeholder_key_without_showing_it(project):
    log = customers(4)
    log.loc[:199, "customer_id"] = -987
    project.load(log)
    project.configure(person="customer_id")
    assert "has 200 of 400 rows in one window" in dict(on_people(project))["warning"]


def test_check_does_not_try_a_key_that_it_may_not_read(production, postgres):
    role = f"checker_{production.database.name}"
    production.load(customers(4))
    production.database.execute(
        f"CREATE ROLE {role} LOGIN PASSWORD 'hunter2';"
        f"GRANT SELECT (id, at, decision, g) ON log TO {role}"
    )
    url = postgres.url(production.database.name, user=role, password="hunter2")
    production.configure(source={"url": url})
    assert on_people(production) == []
