"""Attributes and outcomes that are not where the log is."""

from uuid import UUID

import duckdb
import pandas as pd
import pytest

from monitor.sources.embedded import snapshot
from tests.cases import in_turn
from tests.project import day, days

COUNTS = {"a": (8, 10), "d": (5, 10)}
LOG = days(range(3), COUNTS, score=0.25).assign(who=lambda log: log.id % 1_000_000)
PEOPLE = LOG[["who", "g"]].drop_duplicates().rename(columns={"who": "id"})


@pytest.fixture
def compliance(postgres):
    database = postgres.create_database()
    yield database
    postgres.drop_database(database)


def impacts(project, **keys):
    project.configure(**keys)
    project.scan(3)
    return [own["value"] for own in project.results(metric="DI")]


@in_turn("kind", ["postgres", "duckdb", "file"])
def test_attributes_are_joined_from_wherever_they_are(project, compliance, kind, monkeypatch):
    monkeypatch.setattr(snapshot, "ROWS_A_COPY", 45)
    project.load(LOG.drop(columns="g"))
    project.load(LOG[["id", "decision"]].rename(columns={"decision": "repaid"}), "paid")
    compliance.load("people", PEOPLE)
    PEOPLE.to_csv(project.folder / "people.csv", index=False)
    with duckdb.connect(project.folder / "people.duckdb") as database:
        database.from_df(PEOPLE).create("people")
    attributes = {
        "postgres": {"url": compliance.url, "table": "people"},
        "duckdb": {"url": "duckdb:///people.duckdb", "table": "people"},
        "file": {"path": "people.csv"},
    }[kind] | {"join": {"who": "id"}}
    outcome = project.at("paid") | {"join": {"id": "id"}, "column": "repaid", "favorable": [1]}
    found = impacts(project, attributes=attributes, outcome=outcome, person="who", score="score")
    assert found == [0.625] * 3
    assert [own["detail"]["pairs"] for own in project.results(metric="MCNEMAR")] == [10] * 3
    assert [own["value"] for own in project.results(metric="AD")] == [0] * 3
    assert "error" not in project.ok("check")


def test_neither_database_is_written_to_and_only_known_keys_are_asked_for(production, compliance):
    production.load(LOG.drop(columns="g"))
    compliance.load("people", pd.concat([PEOPLE, pd.DataFrame({"id": [999], "g": ["a"]})]))
    compliance.execute(
        "CREATE VIEW careful AS SELECT id, g || left((1 / (999 - id))::text, 0) AS g FROM people"
    )
    attributes = {"url": compliance.url, "table": "careful", "join": {"who": "id"}}
    assert impacts(production, attributes=attributes) == [0.625] * 3
    tables = "SELECT relname FROM pg_stat_all_tables WHERE relname !~ '^(pg_|sql_|biasmon)'"
    assert production.database.execute(tables) == [("log",)]
    assert compliance.execute(tables) == [("people",)]


def test_a_new_password_is_no_new_definition(production, compliance, monkeypatch):
    production.load(LOG.drop(columns="g"))
    compliance.load("people", PEOPLE)
    attributes = {"table": "people", "join": {"who": "id"}}
    secret = f"{compliance.url}{'&' if '?' in compliance.url else '?'}sslpassword=hunter2"
    impacts(production, attributes=attributes | {"url": secret})
    assert "hunter2" not in str(production.dump())
    monkeypatch.setenv("COMPLIANCE_URL", compliance.url)
    production.configure(attributes=attributes | {"url": "${COMPLIANCE_URL}"})
    assert production.scan(3)["windows_read"] == 0


def test_a_failure_names_the_database_that_failed(production, compliance):
    production.load(LOG.drop(columns="g"))
    attributes = {"url": compliance.url + "_gone", "table": "people", "join": {"who": "id"}}
    production.configure(attributes=attributes)
    ran = production.run("scan")
    assert (ran.status, "attributes.url" in ran.err, "source.url" in ran.err) == (1, True, False)


def test_dated_attributes_and_keys_of_other_types(project, compliance):
    project.load(LOG.assign(who=[str(UUID(int=n << 100)).upper() for n in LOG.who], g=None))
    people = PEOPLE.assign(id=[str(UUID(int=n << 100)) for n in PEOPLE.id], since="-infinity")
    swapped = people.assign(g=people.g.map({"a": "d", "d": "a"}), since=day(2).isoformat())
    compliance.load("people", pd.concat([people, swapped, swapped.assign(since="infinity")]))
    compliance.execute(
        "ALTER TABLE people ALTER id TYPE uuid USING id::uuid, "
        "ALTER since TYPE timestamptz USING since::timestamptz"
    )
    attributes = {"url": compliance.url, "table": "people", "join": {"who": "id"}}
    found = impacts(project, attributes=attributes | {"valid_from": "since"})
    assert found == [0.625, 0.625, 1.6]


@pytest.mark.parametrize("elsewhere", [False, True])
def test_a_huge_cell_in_a_database_is_refused(production, elsewhere):
    production.load(LOG)
    production.database.execute("UPDATE log SET g = repeat('x', 5000000) WHERE id = 1")
    PEOPLE[["id"]].to_csv(production.folder / "people.csv", index=False)
    attributes = {"path": "people.csv", "join": {"who": "id"}} if elsewhere else None
    production.configure(attributes=attributes)
    ran = production.run("scan", "--now", day(3).isoformat())
    assert (ran.status, "longer than the limit" in ran.err, len(ran.err) < 400) == (2, True, True)


def test_the_first_duplicate_of_a_key_is_no_loss_of_those_whose_group_is_a_missing_word(project):
    project.load(LOG.drop(columns="g"))
    project.load(PEOPLE.assign(g=PEOPLE.g.mask(PEOPLE.id % 3 == 0, "NULL")), "people")
    impacts(project, attributes=project.at("people") | {"join": {"who": "id"}})
    project.load(PEOPLE[:1], "people")
    summary = project.scan(6)
    assert (summary["held_windows"], summary["revised_windows"]) == (0, 0)


def test_keys_that_are_padded_alike_meet(production, compliance):
    production.load(LOG.drop(columns="g").assign(who=LOG.who.astype(str) + " "))
    compliance.load("people", PEOPLE.assign(id=PEOPLE.id.astype(str) + " "))
    attributes = {"url": compliance.url, "table": "people", "join": {"who": "id"}}
    assert impacts(production, attributes=attributes) == [0.625] * 3


@pytest.mark.parametrize("kind", ["text", "numeric"])
def test_a_key_meets_its_float_and_an_odd_one_meets_nobody(files, compliance, kind):
    log = LOG.drop(columns="g").astype({"who": str})
    files.load(pd.concat([log, log[:2].assign(who=["a\0b", "1e-999999"], id=[-1, -2])]))
    compliance.load("people", PEOPLE.assign(id=PEOPLE.id.astype(str) + ".0"))
    compliance.execute(f"ALTER TABLE people ALTER id TYPE {kind} USING id::{kind}")
    attributes = {"url": compliance.url, "table": "people", "join": {"who": "id"}}
    assert impacts(files, attributes=attributes) == [0.625] * 3


def test_each_of_many_windows_keeps_its_own_rows_past_empty_ones(production):
    """More than are sampled by one query. On day n, n % 5 + 1 of the ten in d are approved."""
    busy = [n for n in range(2, 42) if n % 7 != 5]
    log = pd.concat(days([n], {"a": (10, 10), "d": (n % 5 + 1, 10)}) for n in busy)
    production.load(log.assign(who=log.id % 1_000_000).drop(columns="g"))
    PEOPLE.to_csv(production.folder / "people.csv", index=False)
    attributes = {"path": "people.csv", "join": {"who": "id"}}
    production.configure(attributes=attributes, window={"every": "1d", "start": "2024-01-01"})
    production.scan(42)
    found = [own for own in production.results() if own["rows"]]
    assert [own["value"] for own in found if own["metric"] == "DI"] == [
        (n % 5 + 1) / 10 for n in busy
    ]
    pairs = [own["detail"]["b"] for own in found if own["metric"] == "MCNEMAR"]
    assert pairs == [9 - n % 5 for n in busy]
