"""`init` checks its guesses on the data."""

import json
from itertools import product

import duckdb
import pandas as pd
import pytest
import yaml

from monitor.config import load_config
from tests.scenarios.values.tables import base


def drafted(project, log, people=None):
    project.load(log)
    if people is not None:
        project.load(people, "people")
    if project.database:
        named, side = ("--url", project.database.url, "--table", "log"), "people"
    else:
        named, side = (project.folder / "log.csv",), project.folder / "people.csv"
    project.ok("init", *named, *(() if people is None else ("--attributes", side)))
    return yaml.safe_load(project.config.read_text())["monitors"][0]


def test_an_outcome_is_not_drafted_as_the_decision(project):
    log = base(risk_score=[n / 20 for n in range(20)]).rename(columns={"decision": "defaulted"})
    assert drafted(project, log)["decision"]["column"] == "risk_score"
    assert "# outcome: {column: defaulted" in project.config.read_text()


def test_but_a_column_of_approvals_is_the_decision_by_any_name(files):
    log = base("approved", "denied").rename(columns={"decision": "outcome"})
    assert drafted(files, log)["decision"]["column"] == "outcome"


def test_the_join_is_the_pair_that_shares_values(project):
    log = base(customer_id=[f"c{n}" for n in range(20)], party_key=[f"p{n}" for n in range(20)])
    people = pd.DataFrame({"customer_id": log["party_key"], "sex": log["g"]})
    assert drafted(project, log, people)["attributes"]["join"] == {"party_key": "customer_id"}


def test_keys_that_share_nothing_are_left_to_the_user(project):
    people = pd.DataFrame({"id": [1, 2], "sex": ["f", "m"]})
    found = drafted(project, base(customer_id=range(100, 120)), people)
    assert found["attributes"]["join"] == {"CHANGE_ME": "CHANGE_ME"}


def test_no_answer_is_drafted_as_unknown_and_never_as_the_reference(project):
    race = ["NULL"] * 7 + ["Not provided"] * 6 + ["white"] * 4 + ["black"] * 3
    wanted = {"reference": "white", "unknown": ["Not provided"]}
    assert drafted(project, base(race=race))["facets"] == {"race": wanted}


def test_an_unused_column_may_be_named_twice(files):
    log = base(x=1, y=2).set_axis(["sex", "decision", "id", "at", "note", "note"], axis=1)
    assert drafted(files, log)["decision"]["column"] == "decision"


def shared_log():
    """Two models, each with DI 0.625 by sex; then retries, and a shadow that denies everyone."""
    people = pd.DataFrame({"id": range(20), "sex": ["m"] * 10 + ["f"] * 10})
    people["date_of_birth"] = [f"{1950 + n % 2 * 30}-01-{n + 1:02}" for n in range(20)]
    rows = [
        (f"{model}-{n}", 1_704_103_200_000 + n, model, False, n, n % 10 < (8 if n < 10 else 5))
        for model in ("auto loans", "cards")
        for n in range(20)
    ]
    rows += [*rows[15:18], *((*row[:3], True, row[4], False) for row in rows)]
    log = pd.DataFrame(rows, columns=["request_id", "ts", "model_name", "is_shadow", "who", "ok"])
    payloads = (
        {"input": {"customer_id": who}, "output": {"decision": "approved" if ok else "denied"}}
        for who, ok in zip(log.pop("who"), log.pop("ok"), strict=True)
    )
    return log.assign(payload=[*map(json.dumps, payloads)]), people


@pytest.mark.parametrize("elsewhere", ["database", "file"])
def test_a_shared_log_is_drafted_as_it_is(project, postgres, elsewhere, monkeypatch):
    log, people = shared_log()
    project.load(log)
    named = [project.folder / "log.csv"]
    if project.database:
        project.database.execute("ALTER TABLE log ALTER payload TYPE jsonb USING payload::jsonb")
        monkeypatch.setenv("BIASMON_SOURCE_URL", project.database.url)
        named = ["--table", "log"]
    if elsewhere == "file":
        people.to_csv(side := project.folder / "people.csv", index=False)
        named += ["--attributes", side]
    else:
        (compliance := postgres.create_database()).load("people", people)
        monkeypatch.setenv("BIASMON_ATTRIBUTES_URL", compliance.url)
        named += ["--attributes", "people"]
    text = project.ok("init", *named)
    assert "1950" not in text
    project.config.write_text(text.replace("{reference: f}", "{reference: m}"))
    project.ok("scan", "--now", "2024-01-02T01:00Z")
    found = {(r["monitor"], r["facet"]): r for r in project.results(metric="DI")}
    assert {key: own["rows"] for key, own in found.items()} == dict.fromkeys(
        product(["auto_loans", "cards"], ["sex", "age"]), 20
    )
    assert found["cards", "sex"]["value"] == found["auto_loans", "sex"]["value"] == 0.625


def test_the_versions_of_one_model_are_one_monitor(files):
    assert drafted(files, base(model=["risk-v1", "risk-v2"] * 10))["name"] == "log"


def test_what_only_looks_like_retries_shadows_or_unix_times_is_left_alone(files):
    log = base(assessment_type=["test", "interview"] * 10, date=2024010112).drop(columns="at")
    source = drafted(files, log.assign(id=[n // 4 for n in range(20)]))["source"]
    assert not source.keys() & {"dedupe", "where", "time_unit"}


def test_any_names_of_models_give_a_file_that_loads(files):
    drafted(files, base(sex=["f", "m"] * 10, model=["risk-a", "risk_a", "${HOME}", "null b"] * 5))
    assert len(load_config(files.config).monitors) == 4


def test_models_are_found_in_folders_and_fields_in_structs(files):
    log = shared_log()[0].assign(dt="2024-01-01", sex="f")
    log["payload"] = log["payload"].map(json.loads)
    log.to_parquet(files.folder / "log", partition_cols=["model_name", "dt"])
    with duckdb.connect(files.folder / "log.duckdb") as database:
        database.sql(f"FROM '{files.folder}/log/**/*.parquet'").create("log")
    in_database = ("--url", f"duckdb:///{files.folder}/log.duckdb", "--table", "log")
    for named in (in_database, [files.folder / "log"]):
        draft = yaml.safe_load(files.ok("init", *named, "--force"))
        assert [own["name"] for own in draft["monitors"]] == ["auto_loans", "cards"]
        assert draft["defaults"]["source"]["time"] == "ts"
        assert draft["defaults"]["decision"]["column"] == "payload.output.decision"
