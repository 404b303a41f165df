"""The engines under contract, and the shortest ways to count on one."""

from contextlib import nullcontext

import pandas as pd
import pytest
import sqlalchemy as sa

from monitor.config import load_config
from monitor.core.cube import State, decided
from monitor.core.errors import InputError
from monitor.core.windows import Window
from monitor.sources import open_snapshot
from monitor.sources.counting import CubeReader
from tests.project import Project, day

QUICK = ("postgres", "duckdb", "sqlite", "mariadb")
# "portable" is Postgres, behind a scheme that biasmon doesn't know.
ENGINES = (*QUICK, "portable", "mysql", "trino", "spark")
FIRST = Window(0, day(0, 0), day(1, 0))


def disguised(url):
    """As if it were of an engine that speaks the same protocol, and has a package of its own."""
    scheme, _, rest = url.partition(":")
    driver = "postgresql.psycopg2" if scheme == "postgresql" else "mysql.pymysql"
    sa.dialects.registry.register(f"like_{scheme}", f"sqlalchemy.dialects.{driver}", "dialect")
    return f"like_{scheme}:{rest}"


class Source(Project):
    def __init__(self, folder, database, engine):
        super().__init__(folder, database)
        self.engine = engine
        self.url = disguised(database.url) if engine == "portable" else database.url

    def monitor(self, *, source=None, **keys):
        return super().monitor(source={"url": self.url} | (source or {}), **keys)

    def refuses(self, reason):
        """Around what the portable query can't do, with the words that say so."""
        portable = self.engine in ("sqlite", "portable")
        return pytest.raises(InputError, match=reason) if portable else nullcontext()

    def exactly(self, sums):
        """SQLite has no numbers wider than a double."""
        return pytest.approx(sums, rel=1e-13) if self.engine == "sqlite" else sums

    def snapshot(self, **keys):
        self.configure(**keys)
        return open_snapshot(load_config(self.config).monitors[0])

    def cubes(self, windows, **keys):
        with self.snapshot(**keys) as snapshot:
            return list(CubeReader(snapshot.plan).read(snapshot, windows))

    def cube(self, **keys):
        """Of the first day."""
        return self.cubes([FIRST], **keys)[0]


def log(**columns):
    """A row for each value of the first column. By default they are favorable, at noon, in a."""
    size = len(next(iter(columns.values())))
    usual = {"id": range(1, size + 1), "at": day(0, 12), "decision": 1, "g": "a"}
    return pd.DataFrame(usual | columns)


def whole(*numbers):
    return pd.array(numbers, "Int64")


def sizes(cube, facet="g"):
    """By group, and under None if some are unknown."""
    known = {group: sum(counts) for group, counts in cube.groups(facet).items()}
    return known | ({None: cube.unknown(facet)} if cube.unknown(facet) else {})


def verdicts(cube):
    """The favorable, the unfavorable and the invalid."""
    states = State.FAVORABLE, State.UNFAVORABLE, State.INVALID
    return tuple(decided(cube.total, state) for state in states)
