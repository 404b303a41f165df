"""Finds server programs wherever the system or scripts/install-servers put them.

Standard library only: the installer imports this, so both agree on what is missing.
"""

import os
import shutil
import subprocess
from pathlib import Path

from tests.paths import ROOT

CONDA_PREFIX = ROOT / ".tools" / "servers"
TRINO_HOME = CONDA_PREFIX / "opt" / "trino-server"
# Apart from .venv, where it would overwrite pyspark-client, which is all that a user needs.
SPARK_HOME = ROOT / ".tools" / "spark" / "pyspark"

_DEBIAN_NAMES = {"alertmanager": "prometheus-alertmanager"}


def program(name: str) -> str:
    """The program's absolute path. A missing program fails the test; it never skips it."""
    path = find_program(name)
    if path is None:
        raise FileNotFoundError(
            f"{name} is not installed. Run `make test` or, for a slow test, `make test-full`."
        )
    return path


def find_program(name: str) -> str | None:
    """The program's absolute path, or None."""
    newest_postgres_first = sorted(
        Path("/usr/lib/postgresql").glob("[0-9]*/bin"),
        key=lambda directory: int(directory.parent.name.partition(".")[0]),
        reverse=True,
    )
    # The installer's own copies come first: they stand in for ones on PATH that are too old.
    directories = [CONDA_PREFIX / "bin", *os.get_exec_path(), *newest_postgres_first, "/usr/sbin"]
    search_path = os.pathsep.join(map(str, directories))
    path = shutil.which(name, path=search_path)
    if path is None and name in _DEBIAN_NAMES:
        path = shutil.which(_DEBIAN_NAMES[name], path=search_path)
    return str(Path(path).absolute()) if path else None


def postgres_program(name: str) -> str:
    """A program from the server's own installation, since PATH may mix major versions."""
    return str(Path(program("postgres")).resolve().with_name(name))


def compose_command() -> list[str]:
    """The command that runs Compose: Docker's plugin if there is one, or else docker-compose."""
    if docker := find_program("docker"):
        plugin = [docker, "compose"]
        if subprocess.run([*plugin, "version"], capture_output=True).returncode == 0:
            return plugin
    return [program("docker-compose")]
