"""The DAGs on Airflow's Celery executor, with two workers, one of which dies."""

from contextlib import ExitStack, suppress

import psutil
import pytest

from tests.project import Project, days
from tests.scan.blocking import blocked_scans, log_locked
from tests.servers.airflow import install_airflow, kill_tree, with_metadata_in
from tests.servers.postgres import PASSWORD
from tests.servers.process import wait_for
from tests.servers.redis import redis

pytestmark = pytest.mark.slow

PATIENCE = 180
WINDOWS = {"fifties": {"rows": 50}, "hundreds": {"rows": 100}, "all": {"rows": 1000}}


@pytest.fixture
def store(postgres):
    """Shared with Airflow. The source can't be, as Airflow too has a table called log."""
    created = postgres.create_database()
    yield created
    postgres.drop_database(created)


def start_worker(servers, airflow, name):
    """With a log folder of its own, as on its own machine."""
    own = airflow.configured(logging__base_log_folder=airflow.home / name)
    options = ["--skip-serve-logs", "-c", "1", "-H", f"{name}@local"]
    pid_file = ["--pid", str(airflow.home / f"{name}.pid")]
    return servers.enter_context(own.service(name, "celery", "worker", *options, *pid_file))


def dags_taken(airflow, worker):
    return {path.name.removeprefix("dag_id=") for path in (airflow.home / worker).glob("dag_id=*")}


def listening_addresses():
    """Of every server that this process has started."""
    sockets = []
    for process in psutil.Process().children(recursive=True):
        # Some are short-lived, and some belong to another user.
        with suppress(psutil.NoSuchProcess, psutil.AccessDenied):
            sockets += process.net_connections("tcp")
    return {socket.laddr.ip for socket in sockets if socket.status == psutil.CONN_LISTEN}


def results_and_alerts(project):
    """Without what depends on when, and in what order, the monitors were scanned."""
    alerts = sorted(project.alerts(), key=lambda alert: alert["monitor"])
    return [
        {key: value for key, value in record.items() if key not in ("id", "recorded_at")}
        for record in (*project.results("--all-revisions"), *alerts)
    ]


def test_two_workers_share_the_monitors_and_killing_one_mid_scan_changes_no_result(
    database, store, tmp_path
):
    production = Project(tmp_path, database, store.url)
    production.load(days(range(10), {"a": (40, 50), "d": (10, 50)}))
    monitors = [production.monitor(name=n, window=w, schedule="1d") for n, w in WINDOWS.items()]
    production.write(*monitors)
    production.ok("migrate")

    def tries(state):
        query = "SELECT dag_id, try_number FROM task_instance WHERE state = %s"
        return dict(store.execute(query, [state]))

    with ExitStack() as servers:
        airflow = install_airflow(tmp_path / "airflow", production.config).configured(
            core__executor="CeleryExecutor",
            core__dags_are_paused_at_creation=False,
            core__default_task_retry_delay=1,
            celery__broker_url=servers.enter_context(redis()),
            celery__sync_parallelism=1,
            scheduler__task_instance_heartbeat_timeout=25,
            scheduler__task_instance_heartbeat_timeout_detection_interval=2,
        )
        airflow = with_metadata_in(store, airflow)
        servers.enter_context(airflow.api_server())
        with log_locked(database):
            doomed = start_worker(servers, airflow, "doomed")
            start_worker(servers, airflow, "survivor")
            servers.enter_context(airflow.service("dag-processor", "dag-processor"))
            servers.enter_context(airflow.service("scheduler", "scheduler", "--skip-serve-logs"))
            wait_for(lambda: len(blocked_scans(database)) == 2, "two scans at once", PATIENCE)
            (lost,) = dags_taken(airflow, "doomed")
            (kept,) = dags_taken(airflow, "survivor")
            assert lost != kept
            assert listening_addresses() == {"127.0.0.1"}
            kill_tree(doomed)
            assert production.results() == []
        wait_for(lambda: len(tries("success")) == len(WINDOWS), "every task to succeed", PATIENCE)

    assert tries("success")[lost] > 1
    assert dags_taken(airflow, "survivor") == {f"biasmon_{name}" for name in WINDOWS}
    logs = {path: path.read_text() for path in airflow.home.rglob("*.log")}
    assert any("rows_read=1000" in text for path, text in logs.items() if "attempt" in path.name)
    assert [path for path, text in logs.items() if PASSWORD in text] == []

    (tmp_path / "alone").mkdir()
    alone = Project(tmp_path / "alone", database)
    alone.write(*monitors)
    alone.ok("scan")
    assert results_and_alerts(production) == results_and_alerts(alone)
    assert [r["value"] for r in production.results(monitor="hundreds", metric="DI")] == [0.25] * 10
    assert production.alerts(monitor="hundreds", state="firing")
