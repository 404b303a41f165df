"""One store that the tests here only read, and Grafana's role in it."""

import pytest

from tests.paths import ROOT
from tests.project import Project
from tests.scenarios.dashboards.story import SCHEMA, tell
from tests.servers.postgres import Database

GRANTS = ROOT / "deploy" / "grafana" / "grants.sql"


@pytest.fixture(scope="session")
def story(postgres, tmp_path_factory):
    database = postgres.create_database()
    project = Project(tmp_path_factory.mktemp("story"), database, database.url)
    tell(project)
    return project


@pytest.fixture(scope="session")
def reader(postgres, story):
    """The role that docs/guides/set-up-dashboards.md sets up for a store in a schema of its own."""
    story.database.execute(f"""
        CREATE ROLE grafana LOGIN PASSWORD 'reader';
        GRANT USAGE ON SCHEMA "{SCHEMA}" TO grafana;
        ALTER ROLE grafana SET search_path = "{SCHEMA}";
        ALTER ROLE grafana SET jit = off;
        SET search_path = "{SCHEMA}";
        {GRANTS.read_text()}""")
    return Database(story.database.name, postgres.url(story.database.name, "grafana", "reader"))
