"""A private Airflow with biasmon's DAG file: its commands, and its servers on loopback."""

import os
import secrets
import shutil
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, build_opener

import psutil

from monitor.core.installation import shipped
from tests.servers.database import Database
from tests.servers.process import free_port, running, wait_for

_PROGRAMS = Path(sys.executable).parent
_SECONDS_TO_START = 240


@dataclass(frozen=True)
class Airflow:
    home: Path
    environment: Mapping[str, str]

    def configured(self, **settings: object) -> Self:
        """The same installation with more settings, each named `section__key`."""
        named = {f"AIRFLOW__{name.upper()}": str(value) for name, value in settings.items()}
        return replace(self, environment={**self.environment, **named})

    def run(self, *arguments: str, program: str = "airflow") -> subprocess.CompletedProcess[str]:
        """Runs a command to its end, with stderr merged into stdout."""
        return subprocess.run(
            [_PROGRAMS / program, *arguments],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            env=self.environment,
            cwd=self.home,
            timeout=300,
        )

    def ok(self, *arguments: str, program: str = "airflow") -> str:
        ran = self.run(*arguments, program=program)
        assert ran.returncode == 0, ran.stdout
        return ran.stdout

    @contextmanager
    def service(self, name: str, *arguments: str) -> Iterator[psutil.Process]:
        """A command that keeps running, with its output in NAME.log."""
        argv = [_PROGRAMS / "airflow", *arguments]
        with running(argv, self.home / f"{name}.log", self.environment, self.home) as started:
            process = psutil.Process(started.pid)
            try:
                yield process
            finally:
                kill_tree(process)

    @contextmanager
    def api_server(self) -> Iterator[psutil.Process]:
        health = f"{self.environment['AIRFLOW__API__BASE_URL']}/api/v2/monitor/health"
        with self.service("api-server", "api-server") as process:

            def answers() -> bool:
                if process.status() == psutil.STATUS_ZOMBIE:
                    log = (self.home / "api-server.log").read_text()
                    raise RuntimeError(f"Airflow's API server exited:\n{log}")
                with build_opener(ProxyHandler({})).open(health, timeout=30):
                    return True

            wait_for(answers, "Airflow's API server", _SECONDS_TO_START)
            yield process


def install_airflow(home: Path, config: Path | None) -> Airflow:
    """An Airflow home with the DAG file in it. It has no metadata database yet."""
    (home / "dags").mkdir(parents=True)
    shutil.copy(shipped("dags") / "biasmon_dags.py", home / "dags")
    environment = {
        name: value for name, value in os.environ.items() if not name.startswith("AIRFLOW")
    }
    environment |= {
        "AIRFLOW_HOME": str(home),
        "PATH": os.pathsep.join([str(_PROGRAMS), *os.get_exec_path()]),
        "no_proxy": "127.0.0.1",
    }
    environment |= {"BIASMON_CONFIG": str(config)} if config else {}
    port = free_port()
    return Airflow(home, environment).configured(
        core__load_examples=False,
        core__hostname_callable="socket.gethostname",  # the default asks DNS
        core__execution_api_server_url=f"http://127.0.0.1:{port}/execution/",
        api__base_url=f"http://127.0.0.1:{port}",
        api__host="127.0.0.1",
        api__port=port,
        api__workers=1,
        api_auth__jwt_secret=secrets.token_hex(64),
        logging__colored_console_log=False,
    )


def with_metadata_in(database: Database, airflow: Airflow) -> Airflow:
    """Creates Airflow's tables in the database.

    Airflow gets a role of its own. It masks its own password in logs, and so would hide a leak of
    biasmon's if the two were the same.
    """
    role, password = f"airflow_{database.name}", secrets.token_hex(8)
    database.execute(f"CREATE ROLE {role} LOGIN PASSWORD '{password}'")
    database.execute(f"GRANT ALL ON SCHEMA public TO {role}")
    address = f"127.0.0.1:{urlsplit(database.url).port}/{database.name}"
    url = f"postgresql+psycopg2://{role}:{password}@{address}"
    airflow = airflow.configured(database__sql_alchemy_conn=url)
    airflow.ok("db", "migrate")
    return airflow


def kill_tree(root: psutil.Process) -> None:
    """SIGKILL for a process and its descendants, which Airflow puts in groups of their own."""
    with suppress(psutil.NoSuchProcess):
        root.suspend()  # so that it neither replaces a child nor reports one's death
        tree = [root, *root.children(recursive=True)]
        for process in tree:
            with suppress(psutil.NoSuchProcess):
                process.kill()
