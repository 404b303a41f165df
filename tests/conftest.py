"""Fixtures shared by the whole suite."""

import gc
import os
from collections import Counter
from collections.abc import Iterator

import pytest

from tests.project import Project
from tests.servers.postgres import Database, Postgres

# Files with few tests that take long. Left to the end, they would keep one worker busy alone.
LONGEST = (
    "tests/scenarios/manual/test_examples.py",
    "tests/scenarios/airflow/",
    "tests/scenarios/paging/test_end_to_end.py",
    "tests/scenarios/faults/test_interruptions.py",
    "tests/scan/test_daemon.py",
    "tests/onboarding/test_demo.py",
    "tests/analysis/audit/test_person.py",
    "tests/scenarios/test_packaging.py",
    "tests/scenarios/test_compose.py",
)


def pytest_configure() -> None:
    gc.set_threshold(200_000)  # as the command does, so that it doesn't matter which test is first


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    """For workers that take a file at a time: the longest, then those with the most tests."""
    if hasattr(config, "workerinput"):
        sizes = Counter(item.path for item in items)
        items.sort(key=lambda i: (not i.nodeid.startswith(LONGEST), -sizes[i.path], i.path))


def pytest_collection_finish() -> None:
    """Spares each later collection of garbage a walk through every imported library."""
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def clean_environment() -> Iterator[None]:
    """Keeps a developer's own settings, databases and terminal width out of the tests.

    It has the widest scope so that it runs before any fixture that opens a connection.
    """
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(("BIASMON_", "PG", "COLUMNS")):
                patch.delenv(name)
        yield


@pytest.fixture(scope="session")
def postgres() -> Iterator[Postgres]:
    """The shared server. A test that stops or reconfigures one starts its own `Postgres`."""
    with Postgres() as server:
        yield server


@pytest.fixture
def database(postgres: Postgres) -> Iterator[Database]:
    """A new, empty database."""
    created = postgres.create_database()
    yield created
    postgres.drop_database(created)


@pytest.fixture
def files(tmp_path) -> Project:
    """CSV files and a SQLite store."""
    return Project(tmp_path)


@pytest.fixture
def production(tmp_path, database) -> Project:
    """Postgres as the source and as the store."""
    return Project(tmp_path, database, database.url)


@pytest.fixture(params=["files", "production"])
def project(request) -> Project:
    """Each of the two in turn."""
    return request.getfixturevalue(request.param)
