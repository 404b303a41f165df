"""The synthetic history in the frozen stores.

To freeze a new format, give it a folder with a monitors.yml that uses its new features, and run
`python -m tests.store.formats.story`. A released one is never written again, since it stands for
the stores that users have.
"""

import os
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

import pandas as pd

from monitor.store.schema import VERSIONS
from tests.project import Project, day, decisions
from tests.servers.postgres import Postgres
from tests.servers.programs import postgres_program

HERE = Path(__file__).parent
FAIR, BIASED = {"a": (300, 500), "d": (300, 500)}, {"a": (300, 500), "d": (100, 500)}


def rows(on, counts, first_id=None):
    log = decisions(counts, on=on, first_id=first_id, version="v1" if on < 2 else "v2")
    in_d = log["g"] == "d"
    return log.assign(
        repaid=(log["id"] % 3 > 0) * 1,
        p_a=0.875 - 0.75 * in_d,
        product=log["id"] % 2,
        area=in_d.map({True: "south", False: "north"}),
        score=1 + log["decision"] + log["id"] % 2,
    )


def set_up(folder, version, *, late):
    """Two fair days and two biased ones. The first day's `late` rows are 100 approvals of d."""
    project = Project(folder)
    shutil.copy(HERE / version / "monitors.yml", project.config)
    project.load(pd.concat(rows(on, FAIR if on < 2 else BIASED) for on in range(4)))
    if late:
        project.load(late_rows())
    return project


def late_rows():
    return rows(0, {"d": (100, 100)}, first_id=900_000)


def tell(folder):
    project = set_up(folder, VERSIONS[-1], late=False)
    project.ok("migrate")
    project.ok("scan", "--now", day(4).isoformat())
    project.ok("ack", "loans", "--facet", "g", "--metric", "DI", "--by", "risk", "--note", "Seen.")
    project.load(late_rows())
    project.ok("restate", "loans", "--now", day(4, 2).isoformat())
    period = ("--from", "2024-01-02", "--to", "2024-01-03")
    project.ok("baseline", "loans", *period, "--by", "risk", "--reason", "The typical day.")
    project.ok("mute", "counted", "--for", "1d", "--by", "risk", "--reason", "Known.")
    project.ok("unmute", "counted", "--by", "risk")
    project.ok("rename", "counted", "other", "--by", "risk")
    project.ok("rename", "other", "counted", "--by", "risk")


def freeze():
    target = HERE / VERSIONS[-1]
    with tempfile.TemporaryDirectory() as name:
        os.environ["BIASMON_STORE_URL"] = f"sqlite:///{name}/store.sqlite"
        tell(Path(name))
        with closing(sqlite3.connect(f"{name}/store.sqlite")) as connection:
            (target / "sqlite.sql").write_text(
                "\n".join(connection.iterdump()).replace(f"{name}/", "") + "\n"
            )
    with tempfile.TemporaryDirectory() as name, Postgres() as server:
        url = os.environ["BIASMON_STORE_URL"] = server.create_database().url
        tell(Path(name))
        options = ["--no-owner", "--no-privileges", "--inserts", url]
        dump = subprocess.check_output([postgres_program("pg_dump"), *options], text=True)
        kept = [line for line in dump.splitlines() if line and not line.startswith(("--", "\\"))]
        (target / "postgres.sql").write_text("\n".join(kept).replace(f"{name}/", "") + "\n")


if __name__ == "__main__":
    freeze()
