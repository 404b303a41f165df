"""What is particular to one engine."""

import json
import re
import sys

import pandas as pd
import pytest
import sqlalchemy as sa

from monitor.core.errors import BiasmonError, InputError
from monitor.sources.counting import CubeReader
from monitor.sources.snapshot import HASH_RANGE
from tests.project import day, days
from tests.servers.postgres import PASSWORD
from tests.sources.contract.engines import FIRST, disguised, log, sizes, verdicts

PEOPLE = {"table": "people", "join": {"who": "who"}}
mysql = pytest.mark.only("mariadb", "mysql")
sqlite = pytest.mark.only("sqlite")


def queries_of(snapshot):
    """A list that gets each one, as PyMySQL sends it."""
    sent = []

    def note(connection, cursor, *_):
        sent.append(cursor._executed)

    sa.event.listen(snapshot.connection, "after_cursor_execute", note)
    return sent


@pytest.mark.only("mariadb")
@pytest.mark.parametrize(
    "keys",
    [
        {"where": {"model": "loans"}, "dedupe": "first"},
        {"time": "ms", "time_unit": "ms"},
        {"time": "local", "timezone": "Asia/Tokyo"},
    ],
)
def test_every_query_reads_a_range_of_the_time_index_and_looks_people_up_by_key(source, keys):
    source.database.execute("""
        CREATE TABLE log (at timestamp(6) NULL, KEY (at), KEY (ms), KEY (local)) AS
        SELECT seq AS id, from_unixtime(t) AS at, t * 1000 AS ms, from_unixtime(t + 32400) AS local,
            'loans' AS model, concat('p', seq) AS who, 1 AS decision
        FROM (SELECT seq, 1704067200 + (seq - 2500.0) * 3600 AS t FROM seq_1_to_5000) rows_""")
    source.database.execute("CREATE TABLE people (PRIMARY KEY (who)) SELECT who, 'a' g FROM log")
    source.database.execute("ANALYZE TABLE log, people")
    with source.snapshot(source=keys, attributes=PEOPLE) as snapshot:
        sent = queries_of(snapshot)
        (cube,) = CubeReader(snapshot.plan).read(snapshot, [FIRST])
        list(snapshot.samples([FIRST], [HASH_RANGE]))
    assert sizes(cube) == {"a": 24}
    for query in sent:
        steps = {step[2]: step for step in source.database.execute(f"EXPLAIN {query}") if step[2]}
        read = {name.partition("_")[0]: (own[3], own[5]) for name, own in steps.items()}
        assert read["log"] == ("range", keys.get("time", "at"))
        assert read.get("people") in (None, ("eq_ref", "PRIMARY"))


@mysql
@pytest.mark.parametrize("key", ["who", "id"])
def test_keys_that_no_index_serves_are_not_tried_each_against_each(source, key):
    rows = log(who=[str(n) for n in range(1, 301)])
    source.load(rows.drop(columns="g"))
    source.load(rows[["who", "g"]], "people")
    source.database.execute("ALTER TABLE people MODIFY who text")
    with source.snapshot(attributes=PEOPLE | {"join": {key: "who"}}) as snapshot:
        sent = queries_of(snapshot)
        (cube,) = CubeReader(snapshot.plan).read(snapshot, [FIRST])
    steps = [str(step) for step in source.database.execute(f"EXPLAIN {sent[-1]}")]
    assert (sizes(cube), any("BNL join" in step for step in steps)) == ({"a": 300}, False)


@mysql
def test_check_gives_the_statement_that_adds_an_index(source):
    source.load(log(g=["a", "d"], decision=[1, 0]))
    source.configure()
    (advice,) = [own["message"] for own in source.json("check") if own["topic"] == "keys"]
    source.database.execute(advice.partition("Run: ")[2])
    assert "has no index" not in source.ok("check")


@mysql
def test_the_source_is_opened_read_only(source):
    source.load(log(g=["a"]))
    source.database.execute(
        "CREATE FUNCTION wipe() RETURNS int BEGIN DELETE FROM other; RETURN 1; END"
    )
    source.load(log(g=["a"]), "other")
    with pytest.raises(InputError, match="READ ONLY"):
        source.cube(source={"query": "SELECT id, log.at, g, wipe() AS decision FROM log"})
    assert source.database.execute("SELECT count(*) FROM other") == [(1,)]


@mysql
def test_a_user_with_select_on_some_columns_is_enough_and_a_wrong_password_is_not_shown(source):
    source.load(log(ssn=["secret"]))
    user = f"reader_{source.database.url.rpartition('_')[2]}"
    source.database.execute(f"CREATE USER {user}@'127.0.0.1' IDENTIFIED BY 'pa%ss@w:rd'")
    source.database.execute(f"GRANT SELECT (id, at, g, decision) ON log TO {user}@'127.0.0.1'")
    url = source.database.url.replace("//tests:", f"//{user}:")
    assert source.cube(source={"url": url.replace(PASSWORD, "pa%25ss%40w%3Ard")}).rows == 1
    for password, said in ((PASSWORD, "Access denied"), (f"a@{PASSWORD}", "percent-encoded")):
        with pytest.raises(BiasmonError, match=said) as failure:
            source.cube(source={"url": url.replace(PASSWORD, password)})
        assert PASSWORD not in str(failure.value)


@mysql
def test_its_own_types_are_read_by_their_meaning(source):
    source.database.execute("""
        CREATE TABLE log (id binary(2), at datetime, g enum('d', 'a'), live bit(1), score float,
            who varchar(9) CHARACTER SET latin1, note varbinary(9))""")
    source.database.execute("""
        INSERT INTO log VALUES (0xFF01, '2024-01-01', 'a', 1, 0.7, 'é', 'x'),
            (0xFF02, '2024-01-01', 'd', 1, 0.69, 'É', 'X'),
            (0xFF03, '2024-01-01', 'd', 0, 1, '', '')
    """)
    source.load(pd.DataFrame({"who": ["é"], "race": "w"}), "people")
    with source.snapshot(
        source={"timezone": "UTC", "where": {"live": True}, "dedupe": "first"},
        decision={"column": "score", "favorable": ">= 0.7"},
        attributes=PEOPLE,
        facets=dict.fromkeys(["g", "race", "note"]),
    ) as snapshot:
        (cube,) = CubeReader(snapshot.plan).read(snapshot, [FIRST])
        assert [own.id for _, own in snapshot.cut(None, day(1), 1, 9).ends] == ["FF01", "FF02"]
    assert (verdicts(cube), sizes(cube)) == ((1, 1, 0), {"a": 1, "d": 1})
    assert (sizes(cube, "race"), sizes(cube, "note")) == ({"w": 1, None: 1}, {"x": 2})


@mysql
def test_a_table_with_no_snapshots_may_grow_during_a_scan(source):
    source.load(log(g=["a"]))
    source.database.execute("ALTER TABLE log ENGINE = MyISAM")
    with source.snapshot() as snapshot:
        sa.event.listen(
            snapshot.connection, "before_cursor_execute", lambda *_: source.load(log(g=["a"]))
        )
        (cube,) = CubeReader(snapshot.plan).read(snapshot, [FIRST])
    assert [(cube.rows,)] == source.database.execute("SELECT count(*) FROM log")


@pytest.mark.only("mysql")
def test_without_md5_text_ids_are_still_sampled_and_check_says_how(source):
    source.load(log(id=["x", "y"], g=["a", "d"], decision=[1, 0]))
    source.configure()
    component = "COMPONENT 'file://component_classic_hashing'"
    source.database.execute(f"UNINSTALL {component}")
    try:
        assert "has no MD5" in source.ok("check")
        assert source.scan(1)["new_windows"] == 1
    finally:
        source.database.execute(f"INSTALL {component}")


@pytest.mark.only("trino", "spark", "mariadb")
def test_a_table_may_be_named_with_its_schema(source):
    source.load(log(g=["a"]))
    schema = source.database.url.split("/", 3)[3:] or ["spark_catalog/default"]
    assert source.cube(source={"table": schema[0].replace("/", ".") + ".`log`"}).rows == 1


@pytest.mark.only("trino", "spark")
def test_a_sum_may_pass_64_bits_and_nan_is_no_number(source):
    source.load(log(n=[8e12, 8e12, -1.0]))
    query = "SELECT *, CASE WHEN n > 0 THEN n ELSE CAST('NaN' AS double) END AS score FROM log"
    decision = {"column": "score", "favorable": ">= 1"}
    cube = source.cube(source={"query": query}, score="score", decision=decision)
    assert verdicts(cube) == (2, 0, 1)
    assert [*cube.sums.values()] == [(2, 16 * 10**18, 128 * 10**36)]


@pytest.mark.only("trino")
def test_rows_maps_uuids_and_padded_text_are_read(source):
    source.load(log(g=["a"]), "plain")
    source.database.execute("""
        CREATE TABLE log AS SELECT uuid() AS id, "at", decision, CAST('x' AS char(3)) AS who,
            CAST(ROW('d', MAP(ARRAY['k'], ARRAY[7])) AS ROW(g varchar, m map(varchar, int))) AS body
        FROM plain""")
    source.load(pd.DataFrame({"who": ["x"], "g": "a"}), "people")
    facets = dict.fromkeys(["g", "body.g", "body.m.k"])
    cube = source.cube(attributes=PEOPLE, facets=facets, source={"dedupe": "last"})
    assert [sizes(cube, own) for own in facets] == [{"a": 1}, {"d": 1}, {"7": 1}]


@pytest.mark.parametrize(
    ("url", "module", "advice"),
    [
        ("mariadb://127.0.0.1:1/db", "pymysql", r'pip install "\.\[mysql\]"'),
        ("trino://jo@127.0.0.1:1/db", "trino", r'pip install "\.\[trino\]"'),
        ("sc://127.0.0.1:1", "pyspark", r'pip install "\.\[spark\]"'),
        ("snowflake://jo:hunter2@127.0.0.1:1/db", "snowflake", "SQLAlchemy package"),
        ("sqlite:///absent.db", "absent", "names no file"),
    ],
)
def test_a_missing_driver_gives_the_way_to_install_it(files, monkeypatch, url, module, advice):
    monkeypatch.setitem(sys.modules, module, None)
    files.configure(source={"url": url, "table": "log", "path": None})
    ran = files.run("scan")
    assert (ran.status, bool(re.search(advice, ran.err)), "hunter2" in ran.err) == (2, True, False)


# The portable dialect


@sqlite
def test_sqlite_may_hold_times_in_any_iso_form_and_text_among_numbers(source):
    source.load(log(score=[0.9] * 1000, at="2024-01-01 00:00:00"))
    source.load(log(score=["", "0.1"], at=["2024-01-01T23:59", "2024-01-01"]))
    decision = {"column": "score", "favorable": ">= 0.5"}
    assert verdicts(source.cube(decision=decision, source={"timezone": "UTC"})) == (1000, 1, 1)


def recounted(source, /, **keys):
    source.configure(attributes=PEOPLE, **keys)
    ran = source.run("check", "--format", "json")
    return ran.status, [own for own in json.loads(ran.out) if own["topic"] == "engine"]


@sqlite
@pytest.mark.parametrize("window", [{"every": "1d"}, {"rows": 20}])
def test_check_counts_a_window_again_from_its_rows(source, window):
    rows = days(range(3), {"a": (8, 10), "d": (5, 10)}, model=["loans", "cards"] * 10, score=0.3)
    rows = rows.assign(who=rows["id"].map("p{}".format))
    source.load(pd.concat([rows, rows[::3]]).drop(columns="g"))
    source.load(rows[["who", "g"]][::4], "people")
    keys = {"where": {"model": "loans", "score": "> 0"}, "dedupe": "last"}
    _, (note,) = recounted(source, source=keys, window=window, score="score", person="who")
    assert (note["level"], "equal those of its rows" in note["message"]) == ("ok", True)


@pytest.mark.only("mariadb")
def test_check_finds_an_engine_that_counts_wrongly_in_silence(source):
    """With no dialect to stop it, MariaDB joins "P" to "p"."""
    local = day(0, 12).replace(tzinfo=None)
    source.load(log(who=["p", "q"], at=local).drop(columns="g"))
    source.load(pd.DataFrame({"who": ["p", "q"], "g": ["a", "d"]}), "people")
    keys = {"url": disguised(source.url), "timezone": "UTC"}
    status, (note,) = recounted(source, source=keys)
    assert (status, note["level"]) == (0, "ok")
    source.load(log(who=["P"], at=local).drop(columns="g"))
    status, (note,) = recounted(source, source=keys)
    assert (status, "for 2024-01-01 differ from those made from its" in note["message"]) == (
        2,
        True,
    )
    assert recounted(source, source={"timezone": "UTC"}) == (0, [])
