"""A failure is one paragraph and the right exit status. It spares the store and other monitors."""

import json

import pytest

from tests.project import day, days
from tests.servers.process import free_port

ROWS = {"a": (3, 4), "d": (1, 4), "e": (1, 1)}


def faults(project):
    unreachable = f"postgresql://someone:hunter2@127.0.0.1:{free_port()}/db"
    return {
        "unreachable": (1, "Can't connect to the source at 127.0.0.1", {"source": {"url": unreachable}}),
        "password": (
            1,
            "password authentication failed",
            {"source": {"url": project.database.url.replace("@", "hunter2@")}},
        ),
        "url": (2, "is not a Postgres URL", {"source": {"url": "postgresql://u:a@hunter2@127.0.0.1/db"}}),
        "table": (2, 'table "logs", which does not exist. Did you mean "log"?', {"source": {"table": "logs"}}),
        "file": (2, "nowhere.csv", {"source": {"url": None, "path": "nowhere.csv"}}),
        "column": (2, 'strata names the column "product", which is not in log.', {"strata": "product"}),
        "time": (2, "log.g is not a timestamp or a date", {"source": {"time": "g"}}),
        "reference": (
            2,
            'facets.g.reference is "M", but log.g holds "a", "d" and "e". Use one of those.',
            {"facets": {"g": {"reference": "M"}}},
        ),
        "rule": (2, "log.g holds no numbers", {"decision": {"column": "g", "favorable": "> 1"}}),
        "unfavorable": (
            2,
            'unfavorable is "denied", but log.decision holds "0" and "1"',
            {"decision": {"column": "decision", "favorable": [1], "unfavorable": ["denied"]}},
        ),
        "key": (2, "windows is not a known key", {"windows": 3}),
    }  # fmt: skip


@pytest.mark.parametrize(
    "fault",
    ["unreachable", "password", "url", "table", "file", "column", "time", "reference", "rule", "unfavorable", "key"],
)  # fmt: skip
def test_a_fault_is_explained_and_spares_the_store_and_the_other_monitor(
    production, postgres, fault
):
    production.load(days(range(3), ROWS))
    production.configure()
    production.scan(1)
    before = all_but_the_error(production)
    status, message, keys = faults(production)[fault]
    production.write(production.monitor(**keys))
    for command in (["check"], ["scan", "--now", day(2)]):
        ran = production.run(*command)
        assert (ran.status, ran.err.count("\n")) == (status, 1)
        assert message in ran.err
        assert not any(secret in ran.err + ran.out for secret in ("hunter2", postgres.password))
    assert all_but_the_error(production) == before
    assert not any(secret in repr(production.dump()) for secret in ("hunter2", postgres.password))
    production.write(production.monitor(**keys), production.monitor(name="cards"))
    assert production.run("scan", "--now", day(3)).status == status
    assert len(production.results(monitor="cards", metric="DI", group="d")) == 3


def all_but_the_error(project):
    columns = "{last_error, last_error_at, failing_since, failures}"
    row = "SELECT to_jsonb(own) - %s::text[] FROM biasmon_monitor own"
    return project.dump() | {"monitor": project.database.execute(row, [columns])}


def test_an_unreachable_store_is_a_failure(files):
    files.store = f"postgresql://someone:hunter2@127.0.0.1:{free_port()}/db"
    files.write(files.monitor())
    for command in ("scan", "results", "migrate"):
        ran = files.run(command)
        assert (ran.status, "Can't connect to the store" in ran.err) == (1, True)
        assert "hunter2" not in ran.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["scan", "--now", "yesterday"], '--now is "yesterday". Write it as 2026-01-31'),
        (["scan", "-m", "loan"], 'has no monitor "loan". Did you mean "loans"?'),
        (["results", "--metric", "XX"], '--metric is "XX". Use "DPPL"'),
        (["results", "--format", "xml"], "xml"),
        (["restate", "--from", "2024-02-01", "--to", "2024-01-01"], "--to is not after --from"),
        (["backtest"], "Run `biasmon scan` first"),
    ],
)
def test_bad_usage_exits_with_2(files, arguments, message):
    files.configure()
    ran = files.run(*arguments)
    assert (ran.status, message in ran.err) == (2, True)


def test_a_missing_configuration_points_to_init(files):
    process = files.spawn("scan")
    _, err = process.communicate()
    assert (process.returncode, "`biasmon init`" in err, "Traceback" in err) == (2, True, False)


def test_an_unforeseen_exception_is_reported_without_its_text(files, monkeypatch):
    def broken(*arguments, **keywords):
        raise KeyError("Jo Private")

    monkeypatch.setattr("monitor.scan.run.open_snapshot", broken)
    files.configure()
    ran = files.run("scan")
    assert (ran.status, "Unexpected KeyError" in ran.err, "Private" in ran.err) == (1, True, False)


def test_with_structured_logs_every_line_of_stderr_is_json(files):
    files.load(days(range(10), {"a": (600, 1000), "d": (200, 1000)}))
    files.write(files.monitor(), files.monitor(name="broken", strata="nothing"))
    _, err = files.spawn("scan", "--now", day(10), env={"BIASMON_LOG_FORMAT": "json"}).communicate()
    lines = [json.loads(line) for line in err.splitlines()]
    assert [(line["event"], line["level"], line["monitor"]) for line in lines] == [
        ("scan", "info", "loans"),
        ("alert", "info", "loans"),
        ("failed", "error", "broken"),
    ]
    assert lines[0]["rows_read"] == 20_000
