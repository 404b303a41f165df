"""A store of each released format opens whole, and carries on."""

import sqlite3
from contextlib import closing
from itertools import product

import pytest
import sqlalchemy as sa

from monitor.store import schema
from tests.cases import slow
from tests.project import day
from tests.store.formats import story

FORMATS = sorted(path.parent.name for path in story.HERE.glob("*/sqlite.sql"))


def contents(url, like=None):
    """Each table's rows; with `like`, only the tables and columns that it has."""
    engine = sa.create_engine(url.replace("postgresql:", "postgresql+psycopg2:"))
    with engine.connect() as connection:
        inspector = sa.inspect(connection)
        shape = like or {
            table: ([column["name"] for column in inspector.get_columns(table)], None)
            for table in inspector.get_table_names()
            if table != schema.VERSION_TABLE
        }
        found = {}
        for table, (columns, _) in shape.items():
            rows = connection.execute(sa.table(table, *map(sa.column, columns)).select())
            found[table] = columns, sorted(map(repr, rows))
    engine.dispose()
    return found


@pytest.fixture(
    params=[
        own if own[0] in (FORMATS[0], FORMATS[-1]) else slow(own)
        for own in product(FORMATS, ("sqlite", "postgres"))
    ],
    ids="-".join,
)
def opened(request, tmp_path, monkeypatch):
    version, kind = request.param
    dump = (story.HERE / version / f"{kind}.sql").read_text(encoding="utf-8")
    if kind == "postgres":
        database = request.getfixturevalue("database")
        database.execute(dump)
        url = database.url
    else:
        with closing(sqlite3.connect(tmp_path / "store.sqlite")) as connection:
            connection.executescript(dump)
        url = f"sqlite:///{tmp_path}/store.sqlite"
    monkeypatch.setenv("BIASMON_STORE_URL", url)
    before, project = contents(url), story.set_up(tmp_path, version, late=True)
    assert [table for table, (_, rows) in before.items() if not rows] in ([], ["biasmon_base"])
    project.ok("migrate")
    assert contents(url, like=before) == before
    return project


def test_the_current_format_is_among_the_frozen():
    assert FORMATS[-1] == schema.VERSIONS[-1]


def test_its_history_reads_as_it_was_written(opened):
    def series(*arguments, **wanted):
        return [r["value"] for r in opened.results(*arguments, metric="DI", **wanted)]

    loans = {"monitor": "loans", "facet": "g"}
    assert series(**loans) == pytest.approx([(400 / 600) / 0.6, 1, 1 / 3, 1 / 3])
    assert series("--as-of", day(4).isoformat(), **loans) == pytest.approx([1, 1, 1 / 3, 1 / 3])
    assert series(monitor="counted") == pytest.approx([1, 1 / 3])
    # 7/8 a + 1/8 d = 0.6 and 1/8 a + 7/8 d = 0.2, so a = 2/3 and d = 2/15.
    assert series(facet="guessed")[-1] == pytest.approx(0.2)
    (alert,) = opened.alerts(metric="DI", **loans)
    assert (alert["active"], alert["acknowledgements"][0]["note"]) == (True, "Seen.")
    assert alert["explanation"]["parts"][0]["segment"] == "v2"
    assert opened.json("explain", "loans", "--facet", "g")["change"] == pytest.approx(0.4)
    assert opened.json("baseline", "loans")[0]["in_force"]
    assert opened.json("discover", "-m", "loans", "--stored")["findings"]
    assert opened.gauge("alert_firing", metric="DI", kind="limit", **loans) == [1]
    opened.ok("report", "loans", "-o", opened.folder / "page.html")
    assert "Seen." in (opened.folder / "page.html").read_text(encoding="utf-8")


def test_the_next_scan_adds_its_window_and_takes_nothing_for_a_change(opened):
    before = opened.alerts()
    opened.load(story.rows(4, story.BIASED))
    summary = opened.scan(5, "-m", "loans")
    assert (summary["new_windows"], summary["revised_windows"]) == (1, 0)
    results = opened.results(monitor="loans")
    for part in ("window", "extraction", "policy"):
        assert len({record[f"{part}_fingerprint"] for record in results}) == 1
    assert [alert for alert in opened.alerts() if alert["cause"] == "config"] == []
    assert {alert["id"] for alert in before} <= {alert["id"] for alert in opened.alerts()}
