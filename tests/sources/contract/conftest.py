"""Each test here runs on every engine. Only one large server is up at a time."""

from contextlib import nullcontext

import pytest

from tests.servers.embedded import duckdb_file, sqlite_file
from tests.servers.mysql import mysql
from tests.servers.spark import spark
from tests.servers.trino import trino
from tests.sources.contract.engines import ENGINES, QUICK, Source


def pytest_generate_tests(metafunc):
    if "engine" in metafunc.fixturenames:
        quick = getattr(metafunc.module, "QUICK", QUICK)
        every = [pytest.param(e, marks=[] if e in quick else pytest.mark.slow) for e in ENGINES]
        metafunc.parametrize("engine", every, scope="module")


def pytest_collection_modifyitems(items):
    """Drops a test for the engines that `only` leaves out."""
    items[:] = [
        item
        for item in items
        if all(item.callspec.params["engine"] in own.args for own in item.iter_markers("only"))
    ]


@pytest.fixture(scope="session")
def mariadb():
    with mysql("mariadb") as create:
        yield create


@pytest.fixture(scope="module")
def new_database(request, engine, tmp_path_factory):
    """None for Postgres, whose server the whole suite shares."""
    servers = {
        "postgres": nullcontext,
        "portable": nullcontext,
        "duckdb": lambda: nullcontext(
            lambda: duckdb_file(tmp_path_factory.mktemp("db") / "log.db")
        ),
        "sqlite": lambda: nullcontext(
            lambda: sqlite_file(tmp_path_factory.mktemp("db") / "log.db")
        ),
        "mariadb": lambda: nullcontext(request.getfixturevalue("mariadb")),
        "mysql": lambda: mysql("mysql"),
        "trino": trino,
        "spark": spark,
    }
    with servers[engine]() as create:
        yield create


@pytest.fixture
def source(request, engine, new_database, tmp_path):
    """A project whose tables go in a new database."""
    (tmp_path / engine).mkdir()
    database = new_database() if new_database else request.getfixturevalue("database")
    return Source(tmp_path / engine, database, engine)
