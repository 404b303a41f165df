"""Start-up is mostly imports, so each command loads only what it needs."""

import subprocess
import sys

from tests.project import Project, day, days

COMPUTING = {"numpy", "scipy", "pandas", "pyarrow", "duckdb", "sklearn", "matplotlib"}
PROGRAM = """
import sys
from monitor.cli import main
try:
    main()
finally:
    print(*sys.modules, file=sys.stderr)
"""


def loaded_by(*arguments):
    argv = [sys.executable, "-c", PROGRAM, *map(str, arguments)]
    return set(subprocess.run(argv, capture_output=True, text=True, check=True).stderr.split())


def test_help_loads_no_configuration_store_or_arithmetic():
    loaded = loaded_by("--help")
    assert "monitor.cli.audit" in loaded
    assert not loaded & {*COMPUTING, "pydantic", "yaml", "sqlalchemy", "monitor.config"}


def test_a_scan_loads_arithmetic_only_when_a_window_is_due(tmp_path, database):
    project = Project(tmp_path, database)
    project.load(days(range(2), {"a": (30, 50), "d": (1, 4)}))
    project.configure()
    project.scan(1)
    scan = "scan", "-c", project.config, "--now", day(2).isoformat()
    busy, idle = loaded_by(*scan), loaded_by(*scan)
    assert "numpy" in busy
    assert not busy & {"pandas", "scipy.stats", "scipy.optimize", "scipy.spatial", "alembic"}
    assert not idle & {*COMPUTING, "alembic", "rich.progress", "monitor.cli.audit"}
