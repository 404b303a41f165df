"""CONTRIBUTING.md's new metric, added to a copy of the code, shows up everywhere."""

import json
import os
import re
import shutil
import subprocess
import sys
import textwrap

import pytest

from tests.paths import ROOT

# Of 500 people who repay, the reference is denied 100 times and the group 300: a gap of 0.4.
USE_IT = """
import json, pathlib, runpy
from tests.project import Project, days
runpy.run_path("scripts/write-metric-docs")
project = Project(pathlib.Path.cwd())
project.load(days(range(2), {"a": (400, 500), "d": (200, 500)}, repaid=1))
limit = {"limits": {"FNR_GAP": {"max": 0.1}}}
project.configure(outcome={"column": "repaid", "favorable": [1]}, alerts=limit)
project.scan(2)
project.ok("report", "-o", "report.html")
flags = "log.csv --facet g=a --decision decision --outcome repaid --favorable 1".split()
print(json.dumps({
    "audit": [r["value"] for r in project.json("audit", *flags) if r["metric"] == "FNR_GAP"],
    "results": [r["value"] for r in project.results(metric="FNR_GAP")],
    "gauges": project.gauge("metric_value", metric="FNR_GAP"),
    "alerts": [a["value"] for a in project.alerts(metric="FNR_GAP", active=True)],
    "metrics": project.json("metrics", "FNR_GAP")[0]["name"],
}))
"""


def test_one_function_and_one_row_are_enough(tmp_path):
    for folder in ("monitor", "migrations", "scripts", "docs/reference"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    guide = (ROOT / "CONTRIBUTING.md").read_text(encoding="utf-8").partition("## Add a metric")[2]
    function, row, *_ = map(textwrap.dedent, re.findall(r"(?s)```\w+\n(.*?) *```", guide))
    family = tmp_path / "monitor" / "metrics" / "families" / "error_rates.py"
    above, rows = family.read_text(encoding="utf-8").split("\nROWS = (")
    rows = rows.replace("\n)\n", f"\n{row})\n")
    family.write_text(f"{above}\n{function}\nROWS = ({rows}", encoding="utf-8")

    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, (tmp_path, ROOT)))}
    printed = subprocess.check_output([sys.executable, "-c", USE_IT], cwd=tmp_path, env=environment)

    gap, name = pytest.approx(0.4), "False negative rate gap"
    assert json.loads(printed) == {
        "audit": [gap],
        "results": [gap, gap],
        "gauges": [gap],
        "alerts": [gap],
        "metrics": name,
    }
    pages = {
        "report.html": f"{name} (FNR_GAP) has been beyond its limit of 0.1",
        "docs/reference/metrics.md": f"| FNR_GAP | {name} | FNR_d - FNR_a | 0 | high |",
        "docs/reference/interface.md": ", `FNR_GAP` |",
    }
    for path, words in pages.items():
        assert words in (tmp_path / path).read_text(encoding="utf-8")
