"""biasmon installed outside the checkout, with its runtime dependencies and nothing else."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from urllib.request import urlopen

import pytest

from monitor.core.installation import VERSION
from tests.cases import slow
from tests.paths import ROOT
from tests.project import Project, day, decisions
from tests.servers.process import free_port, running, wait_for
from tests.servers.programs import program

# These would let the checkout, or its repository, into the new environment.
NOT_INHERITED = ("PYTHON", "GIT_", "VIRTUAL_ENV")


def run(*argv, cwd, **variables):
    kept = {name: value for name, value in os.environ.items() if not name.startswith(NOT_INHERITED)}
    ran = subprocess.run(
        argv, cwd=cwd, env=kept | variables, capture_output=True, text=True, timeout=600
    )
    assert ran.returncode == 0, ran.stderr
    return ran


def uv(*arguments, cwd):
    """The one that `make install` fetched, if there is one."""
    fetched = sorted(ROOT.glob(".tools/uv-*/bin/uv"))
    return run(fetched[-1] if fetched else program("uv"), *arguments, cwd=cwd)


@dataclass(frozen=True)
class Installation:
    root: Path

    def biasmon(self, *arguments, cwd, **variables):
        return run(self.root / "bin" / "biasmon", *arguments, cwd=cwd, **variables)


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree, committed or not, as a git repository of its own."""
    folder = tmp_path_factory.mktemp("source") / "biasmon"
    hidden = shutil.ignore_patterns(".*", "__pycache__")
    shutil.copytree(ROOT, folder, ignore=hidden)
    shutil.copy(ROOT / ".gitignore", folder)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for arguments in (["init"], ["add", "."], [*identity, "commit", "-m", "The working tree"]):
        run("git", *arguments, cwd=folder, GIT_CONFIG_GLOBAL=os.devnull)
    return folder


@pytest.fixture(scope="module", params=["wheel", slow("git")])
def installed(request, repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    if request.param == "wheel":
        uv("build", "--python", sys.executable, "--out-dir", folder, cwd=repository)
        (requirement,) = folder.glob("*.whl")
    else:
        requirement = f"git+{repository.as_uri()}"
    # Constraints add no package. They only choose the locked versions, which are in uv's cache.
    locked = uv("export", "--frozen", "--no-hashes", "--no-emit-project", cwd=repository)
    (folder / "locked.txt").write_text(locked.stdout)
    uv("venv", "--python", sys.executable, "venv", cwd=folder)
    uv("pip", "install", "--python", "venv", "-c", "locked.txt", requirement, cwd=folder)
    yield Installation(folder / "venv")
    shutil.rmtree(folder)


def test_it_brings_neither_airflow_nor_psycopg_3(installed, tmp_path):
    listing = uv("pip", "list", "--python", installed.root, "--format", "json", cwd=tmp_path)
    versions = {package["name"]: package["version"] for package in json.loads(listing.stdout)}
    assert versions["biasmon"] == VERSION
    assert versions.keys() & {"psycopg", "apache-airflow", "pytest"} == set()


@pytest.mark.parametrize("scheme", [slow("postgresql"), "postgres"])
def test_it_migrates_and_scans_postgres_by_either_scheme(installed, database, tmp_path, scheme):
    url = database.url.replace("postgresql://", f"{scheme}://")
    project = Project(tmp_path, database, url)
    project.load(decisions({"a": (4, 5), "d": (2, 5)}))
    project.write(project.monitor(source={"url": url}))
    assert "was created" in installed.biasmon("migrate", cwd=tmp_path).stdout
    installed.biasmon("scan", "--now", day(1).isoformat(), cwd=tmp_path)
    printed = installed.biasmon("results", "--metric", "DI", "--format", "json", cwd=tmp_path)
    assert [result["value"] for result in json.loads(printed.stdout)] == [0.5]


def test_it_scans_a_file_into_a_new_sqlite_store(installed, files):
    files.load(decisions({"a": (4, 5), "d": (1, 5)}))
    files.configure()
    installed.biasmon("scan", "--now", day(1).isoformat(), cwd=files.folder)
    assert files.result("DI")["value"] == 0.25


def test_it_serves_the_console_with_all_its_files(installed, files):
    files.load(decisions({"a": (300, 500), "d": (100, 500)}))
    files.configure(metrics=["DI"])
    files.scan(1)
    argv = [installed.root / "bin" / "biasmon", "serve", "--port", str(port := free_port())]
    with running(argv, files.folder / "log", {}, files.folder):
        for path in ("alerts/1", "static/console.css", "static/console.js", "static/plotly.js"):
            assert wait_for(partial(urlopen, f"http://127.0.0.1:{port}/{path}"), path).read()


def test_it_supplies_its_dag_file(installed, tmp_path):
    path = Path(installed.biasmon("dags", cwd=tmp_path).stdout.removesuffix("\n"))
    assert path.is_relative_to(installed.root.resolve())
    assert path.read_text() == (ROOT / "dags" / "biasmon_dags.py").read_text()


def test_help_imports_neither_pandas_nor_scipy(installed, tmp_path):
    ran = installed.biasmon("--help", cwd=tmp_path, PYTHONPROFILEIMPORTTIME="1")
    imported = {line.rpartition("|")[2].strip() for line in ran.stderr.splitlines()}
    assert "migrate" in ran.stdout
    assert "monitor.cli" in imported
    assert imported & {"pandas", "scipy"} == set()
