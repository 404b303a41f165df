"""The store's own promises, on SQLite and on Postgres."""

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory

from monitor.config import load_config
from monitor.core.errors import BiasmonError
from monitor.core.installation import shipped
from monitor.store import schema
from monitor.store.connection import Store
from tests.project import Project, days, decisions

BIASED = {"a": (600, 1000), "d": (200, 1000)}


def test_the_code_knows_every_migration():
    scripts = ScriptDirectory(str(shipped("migrations"))).walk_revisions()
    assert tuple(script.revision for script in scripts)[::-1] == schema.VERSIONS


def test_the_migrations_build_the_tables_that_the_code_uses(project):
    project.configure()
    with Store(load_config(project.config)).prepare().reading() as view:
        context = MigrationContext.configure(
            view.connection, opts={"version_table": schema.VERSION_TABLE}
        )
        assert compare_metadata(context, schema.metadata) == []
        assert all(
            name.startswith("biasmon_") for name in sa.inspect(view.connection).get_table_names()
        )


def test_a_repeated_scan_adds_no_row_even_when_it_reads_again(project):
    project.load(days(range(3), BIASED))
    project.configure()
    project.scan(3)
    before = project.dump()
    project.scan(3)
    assert project.json("restate", "--now", "2024-01-04T09:00")[0]["windows_read"] == 3
    after = project.dump()
    assert {name for name in before if before[name] != after[name]} == {"monitor", "window_state"}
    assert {name: len(rows) for name, rows in after.items()} == {
        n: len(r) for n, r in before.items()
    }


@pytest.mark.parametrize("table", [schema.revision, schema.measurement, schema.event])
def test_the_database_refuses_to_change_history(project, table):
    project.load(decisions(BIASED))
    project.configure()
    project.scan(1)
    before, store = project.dump(), Store(load_config(project.config))
    first = table.c.values()[1]
    for statement in (table.delete(), table.update().values({first: first})):
        with pytest.raises(BiasmonError), store.writing("loans") as transaction:
            transaction.connection.execute(statement)
    assert project.dump() == before


def test_a_postgres_store_must_be_migrated_first_and_migrating_twice_is_harmless(production):
    production.load(decisions(BIASED))
    production.write(production.monitor())
    ran = production.run("scan")
    assert (ran.status, "Run `biasmon migrate`" in ran.err) == (1, True)
    assert "was created" in production.ok("migrate")
    assert "was up to date" in production.ok("migrate")


@pytest.mark.parametrize("command", ["scan", "migrate", "results", "status"])
def test_a_store_newer_than_the_code_is_refused_and_untouched(project, command):
    project.load(decisions(BIASED))
    project.configure()
    with Store(load_config(project.config)).prepare().writing("loans") as transaction:
        transaction.connection.exec_driver_sql(
            f"UPDATE {schema.VERSION_TABLE} SET version_num = '9999'"
        )
    ran = project.run(command)
    assert (ran.status, "newer than biasmon" in ran.err, "Upgrade biasmon" in ran.err) == (
        1,
        True,
        True,
    )


def test_a_file_that_is_no_store_is_left_alone(files):
    files.load(decisions(BIASED))
    files.configure()
    (files.folder / "biasmon.sqlite").write_text("precious notes, not a database")
    ran = files.run("scan")
    assert (ran.status, "is a biasmon store" in ran.err) == (1, True)
    assert (files.folder / "biasmon.sqlite").read_text() == "precious notes, not a database"


def test_a_sqlite_url_is_relative_to_the_configuration(tmp_path):
    project = Project(tmp_path, store="sqlite:///odd %20 ?name.db")
    project.configure()
    assert (tmp_path / "odd %20 ?name.db").exists()


def test_the_store_holds_no_password_id_or_feature(production, postgres):
    log = decisions(BIASED, income=98765.4321).assign(
        id=lambda rows: rows["id"].map("person-{}".format)
    )
    production.load(log)
    production.configure(features=["income"])
    production.scan(1)
    everything = repr(production.dump())
    assert "firing" in everything
    assert not any(secret in everything for secret in (postgres.password, "person-", "98765"))


def test_a_rotated_password_is_used_without_a_restart(production, postgres):
    production.configure()
    secret = production.folder / "password"
    secret.write_text("outdated")
    production.store = production.store.replace(f":{postgres.password}@", ":${file:password}@")
    production.write(production.monitor())
    store = Store(load_config(production.config))
    with pytest.raises(BiasmonError, match="password authentication failed"):
        store.version()
    secret.write_text(postgres.password)
    assert store.version() == schema.VERSIONS[-1]
