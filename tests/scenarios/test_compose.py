"""The Compose stack, as far as it can be run with no Docker engine.

Compose itself resolves the file. The services' commands then run here, with their own environment,
once the containers' paths and addresses are exchanged for local ones.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tomllib
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from graphlib import TopologicalSorter
from pathlib import Path

import psycopg2
import pytest
import typer
import yaml

from monitor.cli import app
from tests.paths import ROOT
from tests.project import day
from tests.scenarios.dashboards.grafana import Viewer, load
from tests.servers.airflow import Airflow
from tests.servers.postgres import Database, Postgres
from tests.servers.process import free_port, running, wait_for
from tests.servers.programs import compose_command, postgres_program
from tests.servers.prometheus import open_url

DOCKERFILE = (ROOT / "Dockerfile").read_text().replace("\\\n", " ")
COMPOSE = (ROOT / "docker-compose.yml").read_text()
PASSWORDS = {name: f"{name.lower()}-7" for name in re.findall(r"\$\{(\w+):-", COMPOSE)}
DATA_SOURCES = ROOT / "deploy/grafana/provisioning/datasources/biasmon.yml"
IMAGE_PIN = r"[\w/]+:v?\d+\.\d+[\w.-]*"


def instructions(name):
    return re.findall(rf"^{name} (.+)", DOCKERFILE, re.MULTILINE)


def resolve(variables):
    environment = {name: value for name, value in os.environ.items() if name not in PASSWORDS}
    argv = [*compose_command(), "--env-file", os.devnull, "config", "--format", "json"]
    ran = subprocess.run(
        argv, cwd=ROOT, env=environment | variables, capture_output=True, text=True
    )
    assert ran.returncode == 0, ran.stderr
    assert "is not set" not in ran.stderr
    return json.loads(ran.stdout.replace("$$", "$"))["services"]


@pytest.fixture(scope="module")
def services():
    """With every password changed, so that a service that kept a default can't log in."""
    return resolve(PASSWORDS)


def on_host(service, path):
    """Where a path in a container comes from."""
    (mount,) = (m for m in service["volumes"] if Path(path).is_relative_to(m["target"]))
    return Path(mount["source"]) / Path(path).relative_to(mount["target"])


def image_environment():
    final_stage = instructions("ENV")[-1]
    return dict(pair.split("=", 1) for pair in shlex.split(final_stage) if "$" not in pair)


@dataclass
class Stack:
    services: dict
    postgres: Postgres
    folder: Path
    ports: dict  # from the container's to the local one

    def local(self, name, text):
        mounts = {"/opt/dags": ROOT / "dags"} | {
            mount["target"]: self.folder / mount["source"]
            for mount in self.services[name]["volumes"]
        }
        text = re.sub("|".join(mounts), lambda match: str(mounts[match[0]]), text)
        text = re.sub(r"\b(postgres|airflow|localhost):(?=\d{4}/)|0\.0\.0\.0", _loopback, text)
        return re.sub(r"\b\d{4}\b(?=/|$)", lambda match: self.ports.get(match[0], match[0]), text)

    def environment(self, name):
        service = self.services[name]
        own = (image_environment() if "build" in service else {}) | service["environment"]
        programs = [Path(sys.executable).parent, Path(postgres_program("psql")).parent, os.defpath]
        found = {key: self.local(name, value) for key, value in own.items()}
        found |= {"PATH": os.pathsep.join(map(str, programs)), "HOME": str(self.folder)}
        found |= {"AIRFLOW__CORE__HOSTNAME_CALLABLE": "socket.gethostname"}  # the default asks DNS
        if found.get("PGHOST") == "postgres":
            found |= {"PGHOST": "127.0.0.1", "PGPORT": self.ports["5432"]}
        return found

    def argv(self, name, words=None):
        return [self.local(name, word) for word in words or self.services[name]["command"]]

    def attempt(self, name, words=None):
        options = {"env": self.environment(name), "cwd": self.folder, "timeout": 300}
        return subprocess.run(self.argv(name, words), capture_output=True, text=True, **options)

    def run(self, name, words=None):
        ran = self.attempt(name, words)
        assert ran.returncode == 0, ran.stdout + ran.stderr
        return ran.stdout

    def await_health(self, name):
        _, *check = self.services[name]["healthcheck"]["test"]
        wait_for(lambda: self.attempt(name, check).returncode == 0, f"{name} to be healthy", 240)

    def up(self):
        """Runs the services that set biasmon up, in the order that Compose would."""
        order = TopologicalSorter({n: s.get("depends_on", ()) for n, s in self.services.items()})
        for name in order.static_order():
            if "restart" not in self.services[name] and not name.startswith("airflow"):
                self.run(name)

    def login(self, role, database):
        password = PASSWORDS[f"{role.upper()}_DB_PASSWORD"]
        return Database(database, self.postgres.url(database, role, password))


def _loopback(match):
    return "127.0.0.1:" if match[1] else "127.0.0.1"


@pytest.fixture(scope="module")
def stack(services, tmp_path_factory):
    with Postgres() as server:
        ports = {"5432": str(server.port), "8080": str(free_port()), "9712": str(free_port())}
        stack = Stack(services, server, tmp_path_factory.mktemp("volumes"), ports)
        script = "/docker-entrypoint-initdb.d/init.sql"
        stack.run("postgres", ["psql", "-X", "-v", "ON_ERROR_STOP=1", "-f", script, server.url()])
        stack.up()
        yield stack


def test_compose_accepts_the_file_with_no_variable_set():
    assert {"postgres", "migrate", "demo", "airflow", "grafana"} <= resolve({}).keys()


def test_images_are_pinned_and_nothing_runs_as_root(services):
    images = [service["image"] for service in services.values() if "build" not in service]
    images += [line.split()[0] for line in instructions("FROM")]
    assert [image for image in images if not re.fullmatch(IMAGE_PIN, image)] == []
    for name, service in services.items():
        user = instructions("USER")[-1] if "build" in service else service["user"]
        assert user not in ("root", "0"), name


def test_ports_are_published_on_loopback_only(services):
    published = {
        name: (port["host_ip"], int(port["published"]))
        for name, service in services.items()
        for port in service.get("ports", ())
    }
    ports = {"airflow": 8080, "exporter": 9712, "alertmanager": 9093, "prometheus": 9090}
    assert published == {n: ("127.0.0.1", p) for n, p in (ports | {"grafana": 3000}).items()}


def test_each_server_has_a_health_check_and_each_job_is_awaited(services):
    servers = {name for name, service in services.items() if "restart" in service}
    assert servers == {name for name, service in services.items() if "healthcheck" in service}
    waits = {
        (name, wait["condition"])
        for service in services.values()
        for name, wait in service.get("depends_on", {}).items()
    }
    jobs = {(name, "service_completed_successfully") for name in services.keys() - servers}
    assert jobs <= waits <= jobs | {(name, "service_healthy") for name in servers}


def test_every_mounted_path_and_every_file_named_within_one_exists(services):
    for service in services.values():
        for mount in service["volumes"]:
            if mount["type"] == "bind":
                assert Path(mount["source"]).exists()
                assert mount["read_only"]
        words = [*(service.get("command") or ()), *service.get("environment", {}).values()]
        words += image_environment().values() if "build" in service else ()
        for path in re.findall(r"/etc/\S+", " ".join(words)):
            assert on_host(service, path).is_file()
    grafana = services["grafana"]
    provider = on_host(grafana, "/etc/grafana/provisioning/dashboards/biasmon.yml")
    path = yaml.safe_load(provider.read_text())["providers"][0]["options"]["path"]
    assert (on_host(grafana, path) / "biasmon-monitor.json").is_file()


def test_the_build_copies_all_that_the_wheel_needs_and_the_context_lets_it_in():
    copies = [line.split() for line in instructions("COPY") if not line.startswith("--from")]
    copied = {source for words in copies for source in words[:-1]}
    assert [source for source in copied if not (ROOT / source).exists()] == []
    assert copied == set(re.findall(r"^!(.+)", (ROOT / ".dockerignore").read_text(), re.MULTILINE))
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    wheel = project["tool"]["hatch"]["build"]["targets"]["wheel"]
    assert {project["project"]["readme"], *wheel["packages"], *wheel["force-include"]} <= copied
    uv = re.search(r"UV_VERSION := (\S+)", (ROOT / "Makefile").read_text())[1]
    assert f"uv=={uv}\n" in DOCKERFILE


def test_every_biasmon_command_parses(services):
    commands = [json.loads(instructions("CMD")[-1])]
    for command in (service.get("command") or [""] for service in services.values()):
        commands += map(shlex.split, command[-1].splitlines()) if command[0] == "sh" else [command]
    ours = [words[1:] for words in commands if words[0] == "biasmon"]
    assert {name for name, *_ in ours} == {"run", "migrate", "demo", "scan", "serve"}
    for name, *arguments in ours:
        typer.main.get_command(app).commands[name].make_context(name, arguments)


def test_prometheus_and_grafana_address_services_of_the_stack(services):
    config = on_host(services["prometheus"], "/etc/prometheus/prometheus.yml").read_text()
    addresses = re.findall(r"\b([a-z]+):(\d{4})\b", config + DATA_SOURCES.read_text())
    listening = {(n, str(p["target"])) for n, s in services.items() for p in s.get("ports", ())}
    published = {
        ("localhost", p["published"]) for s in services.values() for p in s.get("ports", ())
    }
    assert {"exporter", "alertmanager", "prometheus", "postgres"} <= dict(addresses).keys()
    assert set(addresses) <= listening | published | {("postgres", "5432")}


@pytest.mark.slow
def test_the_exporter_is_healthy_and_reports_the_demos_alert(stack):
    argv, environment = stack.argv("exporter"), stack.environment("exporter")
    with running(argv, stack.folder / "exporter.log", environment, stack.folder):
        stack.await_health("exporter")
        with open_url(f"http://127.0.0.1:{stack.ports['9712']}/metrics", timeout=60) as answer:
            firing = re.findall(r"^biasmon_alert_firing(.+) 1\.0$", answer.read().decode(), re.M)
    assert any('metric="DI"' in labels for labels in firing)
    assert all('group="black"' in labels for labels in firing)


@pytest.mark.slow
def test_grafana_logs_in_as_provisioned_and_opens_on_the_demos_alert(stack):
    source = yaml.safe_load(DATA_SOURCES.read_text())["datasources"][0]
    variable = source["secureJsonData"]["password"].removeprefix("$")
    name, password = source["jsonData"]["database"], stack.environment("grafana")[variable]
    database = Database(name, stack.postgres.url(name, source["user"], password))
    viewer = Viewer(database, load("biasmon-monitor"), day(0), day(100_000), {})
    assert viewer.chosen == {
        "monitor": "loan_approval",
        "facet": "race",
        "group": "black",
        "show": "key metrics",
    }
    empty = {title for title, found in viewer.everything().items() if not found}
    assert empty == {"Resolved", "Data alerts"}


def test_grafana_reads_only_the_views_and_biasmon_only_reads_the_log(stack):
    for role, database, statement in (
        ("grafana", "biasmon", "SELECT cube FROM biasmon_revision"),
        ("grafana", "biasmon", "BEGIN READ WRITE; DELETE FROM biasmon_checks"),
        ("grafana", "biasmon", "BEGIN READ WRITE; CREATE TEMPORARY TABLE notes (id int)"),
        ("grafana", "lending", "SELECT 1"),
        ("grafana", "airflow", "SELECT 1"),
        ("biasmon", "lending", "DELETE FROM biasmon_demo.predictions"),
    ):
        with pytest.raises(psycopg2.Error, match="permission denied"):
            stack.login(role, database).execute(statement)


def test_a_second_up_leaves_the_log_and_the_store_as_they_were(stack):
    def state():
        return (
            stack.login("biasmon", "lending").execute(
                "SELECT 'biasmon_demo.predictions'::regclass::oid"  # a reload makes a new table
            ),
            stack.login("grafana", "biasmon").execute(
                "SELECT count(DISTINCT window_end), max(revision) FROM biasmon_results"
            ),
        )

    before = state()
    stack.up()
    assert state() == before
    assert before[1][0][0] >= 100


@pytest.mark.slow
def test_airflow_is_healthy_and_scans_with_no_one_unpausing_the_dag(stack):
    @contextmanager
    def started(name):
        environment = stack.environment(name)
        airflow = Airflow(Path(environment["AIRFLOW_HOME"]), environment)
        with airflow.service(name, *stack.argv(name)[1:]):
            stack.await_health(name)
            yield

    store, metadata = stack.login("grafana", "biasmon"), stack.login("airflow", "airflow")
    last_scan = "SELECT last_success FROM biasmon_status"
    before = store.execute(last_scan)
    stack.run("airflow-migrate")
    with ExitStack() as servers:
        for name in ("airflow", "airflow-dag-processor", "airflow-scheduler"):
            servers.enter_context(started(name))
        ended = "SELECT DISTINCT dag_id, state, run_type FROM dag_run WHERE end_date IS NOT NULL"
        runs = wait_for(lambda: metadata.execute(ended), "a scheduled run", 420)
    assert runs == [("biasmon_loan_approval", "success", "scheduled")]
    assert store.execute(last_scan) > before
