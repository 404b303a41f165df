"""The DAG file in real Airflow, whose own tables share one Postgres database with the store."""

import json
from dataclasses import dataclass

import pytest

from tests.cases import slow
from tests.project import Project, decisions
from tests.servers.airflow import Airflow, install_airflow, with_metadata_in
from tests.servers.postgres import PASSWORD, Database
from tests.servers.receivers import webhook

# Airflow's imports come first, so that what is left over is the DAG file's doing.
IMPORT_DAG_FILE = """
import runpy, sys
from airflow.sdk import DAG, task
task(lambda: None)
before = set(sys.modules)
runpy.run_path("dags/biasmon_dags.py")
print("loaded:", *{name.partition(".")[0] for name in set(sys.modules) - before})
"""
# What `airflow dags test` does, for several DAGs in one process, as each start takes seconds.
RUN_DAGS = """
import sys
from airflow.dag_processing.dagbag import DagBag
dags = DagBag().dags
for name in sys.argv[1:]:
    print("NEXT DAG", flush=True)
    dags[f"biasmon_{name}"].test()
"""


@dataclass(frozen=True)
class Site:
    project: Project
    airflow: Airflow
    metadata: Database

    def dag(self, name):
        query = "SELECT data::text FROM serialized_dag WHERE dag_id = %s ORDER BY created_at DESC"
        return json.loads(self.metadata.execute(query, [f"biasmon_{name}"])[0][0])["dag"]

    def tags(self, name):
        query = "SELECT name FROM dag_tag WHERE dag_id = %s"
        return {tag for (tag,) in self.metadata.execute(query, [f"biasmon_{name}"])}

    def last_run(self, name, log):
        rows = self.metadata.execute(
            "SELECT state, try_number, value FROM task_instance "
            "LEFT JOIN xcom USING (dag_id, run_id, task_id) "
            "WHERE dag_id = %s ORDER BY start_date DESC",
            [f"biasmon_{name}"],
        )
        assert rows, log
        return Run(*rows[0], log)


@dataclass(frozen=True)
class Run:
    state: str
    tries: int
    xcom: dict | None
    log: str


@pytest.fixture(scope="module")
def hook():
    with webhook() as own:
        yield own


@pytest.fixture(scope="module")
def site(postgres, tmp_path_factory, hook):
    source, store, closed = (postgres.create_database() for _ in range(3))
    postgres.database().execute(f"ALTER DATABASE {closed.name} ALLOW_CONNECTIONS false")
    project = Project(tmp_path_factory.mktemp("airflow"), source, store.url)
    project.load(decisions({"a": (4, 5), "d": (2, 5)}))
    project.top = {"notify": {"risk": hook.url}}
    window = {"rows": 10, "timezone": "America/New_York"}
    project.write(
        project.monitor(name="loans", window=window, schedule="30 6 * * *"),
        project.monitor(name="no_column", owner="fraud", schedule="90m", facets=["sex"]),
        project.monitor(name="no_source", source={"url": closed.url}),
        project.monitor(name="typo", facet="g"),
        project.monitor(name="no source"),
        project.monitor(name="odd_cron", schedule="0 0 LW * *"),
        project.monitor(name="twice"),
        project.monitor(name="twice"),
        # Odd days that are Mondays, to the daemon; odd days and also Mondays, to Airflow.
        project.monitor(name="two_ways", schedule="0 0 */2 * 1"),
    )
    airflow = install_airflow(project.folder / "airflow", project.config)
    airflow = with_metadata_in(store, airflow.configured(core__default_task_retry_delay=0))
    project.ok("migrate")
    airflow.ok("dags", "reserialize")
    yield Site(project, airflow, store)
    for database in (source, store, closed):
        postgres.drop_database(database)


@pytest.fixture(scope="module")
def first_run(site):
    """The good monitor's first run, and the results that it left."""
    log = site.airflow.ok("dags", "test", "biasmon_loans")
    return site.last_run("loans", log), site.project.results("--all-revisions")


@pytest.fixture(scope="module")
def later_runs(site, first_run):
    names = ["loans", "typo", "no_column", "no_source"]
    _, *logs = site.airflow.ok("-c", RUN_DAGS, *names, program="python").split("NEXT DAG")
    return {name: site.last_run(name, log) for name, log in zip(names, logs, strict=True)}


def test_every_monitor_has_a_paused_dag_and_the_bad_ones_remove_no_other(site):
    active = dict(site.metadata.execute("SELECT dag_id, is_paused FROM dag WHERE NOT is_stale"))
    names = ["loans", "no_column", "no_source", "typo", "odd_cron", "twice", "two_ways"]
    (bad_name,) = active.keys() - {f"biasmon_{name}" for name in names}
    assert (len(active), all(active.values())) == (8, True)
    assert site.metadata.execute("SELECT stacktrace FROM import_error") == []
    assert site.tags(bad_name.removeprefix("biasmon_")) == {"biasmon", "invalid-config"}
    assert site.tags("no_source") == {"biasmon", "risk"}


@pytest.mark.parametrize(("name", "owner"), [("loans", "risk"), ("no_column", "fraud")])
def test_a_dag_is_one_task_with_retries_and_the_monitors_owner(site, name, owner):
    dag = site.dag(name)
    (task,) = (task["__var"] for task in dag["tasks"])
    assert (task["task_id"], task["retries"], task["owner"]) == ("scan", 3, owner)
    assert site.tags(name) == {"biasmon", owner}
    assert (dag["max_active_runs"], dag["catchup"]) == (1, False)


def test_the_schedule_is_a_cron_in_the_monitors_zone_or_an_interval(site):
    query = (
        "SELECT (next_dagrun AT TIME ZONE 'America/New_York')::time::text FROM dag "
        "WHERE dag_id = 'biasmon_loans'"
    )
    assert site.metadata.execute(query) == [("06:30:00",)]
    assert site.dag("no_column")["timetable"]["__var"]["delta"] == 90 * 60


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("typo", "monitors[3].facet is not a known key"),
        ("odd_cron", "monitors[5].schedule is \"0 0 LW * *\", which Airflow's cron doesn't accept"),
        ("two_ways", "or reads in another way"),
        ("twice", "monitors[6].name. Rename one of them"),
    ],
)
def test_a_bad_monitors_dag_is_tagged_and_described_by_the_reason(site, name, reason):
    assert reason in site.dag(name)["description"]
    assert site.tags(name) == {"biasmon", "invalid-config"}


def test_a_run_stores_the_result_and_returns_its_counts(first_run):
    run, stored = first_run
    assert (run.state, run.tries) == ("success", 1)
    assert (run.xcom["new_windows"], run.xcom["rows_read"]) == (1, 10)
    values = {result["metric"]: result["value"] for result in stored}
    assert values["DI"] == pytest.approx((2 / 5) / (4 / 5))
    assert values["DPPL"] == pytest.approx(4 / 5 - 2 / 5)


@pytest.mark.slow
def test_a_second_run_adds_nothing(site, first_run, later_runs):
    run, (_, stored) = later_runs["loans"], first_run
    assert (run.state, run.xcom["new_windows"], run.xcom["revised_windows"]) == ("success", 0, 0)
    assert site.project.results("--all-revisions") == stored


@pytest.mark.slow
def test_a_task_stores_its_failures_and_notifies_the_owner(site, later_runs, hook):
    assert site.project.gauge("scan_failures", monitor="no_source") == [4]  # a try and 3 retries
    assert hook.titles == ["no_source: scans keep failing"]
    assert "s3cret" not in later_runs["no_source"].log


def test_airflow_and_the_store_keep_their_own_versions_in_one_database(site):
    tables = site.metadata.execute(
        "SELECT tablename, tableowner FROM pg_tables WHERE schemaname = 'public'"
    )
    owned_by_us = {name for name, owner in tables if owner == "postgres"}
    assert owned_by_us == {name for name, _ in tables if name.startswith("biasmon_")}
    versions = "SELECT * FROM alembic_version UNION SELECT * FROM biasmon_alembic_version"
    assert len(site.metadata.execute(versions)) == 2


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "reason"),
    [("typo", "monitors[3].facet is not a known key"), ("no_column", "monitors[1].facets.sex")],
)
def test_bad_input_fails_with_the_reason_and_is_not_retried(later_runs, name, reason):
    run = later_runs[name]
    assert (run.state, run.tries) == ("failed", 1)
    assert reason in run.log


@pytest.mark.slow
def test_an_unreachable_source_is_retried_three_times(later_runs):
    run = later_runs["no_source"]
    assert (run.state, run.tries) == ("failed", 4)
    assert "Can't connect to the source at 127.0.0.1" in run.log


@pytest.mark.slow
def test_no_password_reaches_a_log_or_any_table(site, first_run, later_runs):
    assert PASSWORD in site.project.config.read_text()
    for run in (first_run[0], *later_runs.values()):
        assert PASSWORD not in run.log
    tables = site.metadata.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
    contents = {
        name: str(site.metadata.execute(f'SELECT t::text FROM "{name}" t')) for (name,) in tables
    }
    assert "rows_read" in contents["xcom"]
    assert "biasmon_loans" in contents["serialized_dag"]
    assert [name for name, text in contents.items() if PASSWORD in text] == []


def test_importing_the_dag_file_loads_neither_pandas_nor_scipy(site):
    output = site.airflow.ok("-c", IMPORT_DAG_FILE, program="python")
    loaded = set(output.partition("loaded:")[2].split())
    assert "monitor" in loaded
    assert loaded & {"pandas", "scipy"} == set()


@pytest.mark.parametrize(
    ("config", "problem"),
    [(None, "is not set"), slow("gone.yml", 'is "gone.yml", which is not a file')],
)
def test_without_a_configuration_the_import_error_names_the_variable(tmp_path, config, problem):
    airflow = install_airflow(tmp_path, config)
    ran = airflow.run("dags/biasmon_dags.py", program="python")
    assert ran.returncode == 1
    assert f"BIASMON_CONFIG {problem}. Set it to the absolute path" in ran.stdout.splitlines()[-1]
