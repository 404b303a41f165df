"""Every engine gives the counts that were worked out by hand, or by plain Python."""

import hashlib
from collections import Counter
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from fractions import Fraction

import pandas as pd
import pytest
import yaml

from monitor.core.cube import CONFLICT, OUTCOME, SCORE, State, with_outcome
from monitor.core.errors import InputError
from monitor.core.windows import Window
from monitor.sources.counting import CubeReader
from monitor.sources.snapshot import HASH_RANGE, Headcount
from tests.project import Project, day, decisions
from tests.sources.contract.engines import FIRST, log, sizes, verdicts, whole

QUICK = ("postgres", "duckdb", "mariadb")  # the other engines are left to `make test-full`
PEOPLE = {"table": "people", "join": {"who": "who"}}
PASSES = {"column": "score", "favorable": ">= 0.7"}
HOSTILE = ["o'x", 'say "x"', "a\\b", "c\\", "50%", "%s", "%(x)s", ":x", "?", "`x`", "${x}", "{x}"]
HOSTILE += ["x; --", "/* x", "_", "日本", "é", "😀"]


def utc(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC)


def in_yaml(text):
    return text.replace("${", "$${")


def daily(days):
    return [Window(n, day(n, 0), day(n + 1, 0)) for n in days]


# Values


def test_nulls_and_words_for_them_are_missing(source):
    g = ["a", "a", "a", None, "", " ", "NULL", "n/a", "d"]
    decision = ["1", None, "", "1", "0", "0", "NaN", "1", "0"]
    source.load(log(g=g, decision=decision, at=[day(0, 12)] * 8 + [None]))
    cube = source.cube()
    assert (sizes(cube), verdicts(cube)) == ({"a": 3, None: 5}, (3, 2, 3))


def test_case_and_spaces_are_ignored_in_values_but_accents_are_not(source):
    source.load(log(g=["a", "A", "a ", " a", "á", "Á", "ä", "ss", "ß", "ａ", "1", "1.0", "01"]))
    assert sizes(source.cube()) == {"a": 5, "á": 2, "ä": 1, "ss": 2, "1": 2, "01": 1}


def test_values_of_every_type_are_spelled_alike(source):
    columns = {
        "truth": [True, False, None, True],
        "double": [1.0, 0.5, 12345678.5, 1e15],
        "exact": [Decimal(own) for own in ("1", "0.5", "100", "0")],
        "date": [date(2020, 2, 29)] * 3 + [None],
    }
    source.load(log(**columns))
    cube = source.cube(facets=dict.fromkeys(columns))
    assert sizes(cube, "truth") == {"1": 2, "0": 1, None: 1}
    assert sizes(cube, "double") == dict.fromkeys(["1", "0.5", "12345678.5", "1" + "0" * 15], 1)
    assert sizes(cube, "exact") == dict.fromkeys(["1", "0.5", "100", "0"], 1)
    assert sizes(cube, "date") == {"2020-02-29": 3, None: 1}


@pytest.mark.parametrize("spell", [float, Decimal, str])
def test_a_score_exactly_on_the_cutoff_passes(source, spell):
    source.load(log(score=[*map(spell, ["0.7", "0.9", "0.6999", "0", "1"]), None]))
    assert verdicts(source.cube(decision=PASSES)) == (3, 2, 1)


def test_text_is_a_number_as_people_write_them(source):
    large = ["1250", "1,250", "1 250", "1\u00a0250", "1'250", "1.25e3", "$1,250.00", "１２５０"]
    large += ["1250\n", "125000%"]
    small, neither = ["(5)", "5-", "−5"], ["12,50", "6.5 APR", "Infinity", "0x10", "١٢"]
    source.load(log(g=large + small + neither))
    groups = {"large": ">= 1250 and <= 1250", "small": ">= -5 and <= -5", "zero": "> -5 and < 13"}
    cube = source.cube(facets={"g": {"groups": groups}})
    assert sizes(cube) == {"large": 10, "small": 3, None: 5}


def test_sums_are_exact_and_histograms_round_to_two_digits(source):
    scores = ["0.1", "0.25", "-3.5", "1234567.891", "0.125", "995", "4000000000"]
    source.load(log(score=[*map(float, scores), None, 1e13]))
    cube = source.cube(score="score")
    bins = {value: sum(counts) for (_, value), counts in cube.margins["g", SCORE].items()}
    rounded = ["0.1", "0.25", "-3.5", "1.2e+06", "0.13", "1e+03", "4e+09"]
    assert bins == dict.fromkeys(rounded, 1) | {None: 2}
    millionths = [int(Decimal(own) * 10**6) for own in scores]
    exact = (7, sum(millionths), sum(own**2 for own in millionths))
    assert cube.sums["g", "a", SCORE] == source.exactly(exact)


def test_half_a_millionth_rounds_to_even(source):
    # In millionths, these are 7812.5, 23437.5, -7812.5 and 39062.5 exactly.
    source.load(log(score=[1 / 128, 3 / 128, -1 / 128, 5 / 128, 0.0000017]))
    assert source.cube(score="score").sums["g", "a", SCORE][1] == 23438 + 39062 + 2


def test_hostile_values_are_groups_and_conditions(source):
    source.load(log(g=[*HOSTILE, "ab", "e", "😁", "x"]))
    cube = source.cube(source={"where": {"g": list(map(in_yaml, HOSTILE))}})
    assert (sizes(cube), cube.left_out) == (dict.fromkeys(HOSTILE, 1), {"g": 4})


def test_hostile_names_are_columns_and_tables(source):
    names = ["o'x", 'a"b', "a\\b", "50%", "%s", ":x", "a`b", "${x}", "é 日本?", "select"]
    # Spark allows only letters, digits and underscores in a table's name.
    table = "order" if source.engine == "spark" else "a'b `c` %s :d"
    source.load(log(**{name: [name, "z"] for name in names}), table)
    facets = {f"f{at}": {"column": in_yaml(name)} for at, name in enumerate(names)}
    cube = source.cube(source={"table": table}, facets=facets)
    assert [sizes(cube, facet) for facet in facets] == [{name: 1, "z": 1} for name in names]


def test_a_query_may_hold_percent_signs_colons_and_a_last_comment(source):
    source.load(log(note=["50%: x", ":x", "?", "other"]))
    query = "SELECT * FROM log WHERE note LIKE '50%: %' OR note IN (':x', '?'); -- it's all;"
    assert source.cube(source={"query": query}).rows == 3


def test_dots_reach_into_nested_columns_and_json_text(source):
    nested = [
        {"who": {"g": g}, "scores": [0.0, score], 'o\'x "y"': "q", "7": "seven"}
        for g, score in (("a", 0.7), ("A ", 0.25), ("é", 0.9), (None, None))
    ]
    texts = ['{"g": ["x", "A"], "on": true}', ' {"g": [], "on": true}', "no JSON", None]
    source.load(log(body=nested, text=texts))
    columns = {"g": "body.who.g", "odd": 'body.o\'x "y"', "digit": "body.7", "in_text": "text.g.1"}
    with source.refuses("can't reach into the nested columns"):
        cube = source.cube(
            decision=PASSES | {"column": "body.scores.1"},
            facets={name: {"column": own} for name, own in (columns | {"on": "text.on"}).items()},
        )
        assert (verdicts(cube), sizes(cube)) == ((2, 1, 1), {"a": 2, "é": 1, None: 1})
        assert (sizes(cube, "odd"), sizes(cube, "digit")) == ({"q": 4}, {"seven": 4})
        assert (sizes(cube, "in_text"), sizes(cube, "on")) == ({"a": 1, None: 3}, {"1": 2, None: 2})


# Which rows count


def test_where_leaves_rows_out_by_the_first_condition_that_they_fail(source):
    rows = [
        *(
            ("loans", False, 1, 30.0),
            (" LOANS\t", False, None, 18.0),
            ("ｌｏａｎｓ", False, 1, 30.0),
        ),
        *(("loáns", False, 1, 30.0), (None, True, 4, 1.0)),
        *(("loans", True, 1, 30.0), ("loans", None, 1, 30.0)),
        ("loans", False, 5, 30.0),
        *(("loans", False, 1, 17.5), ("loans", False, 1, None)),
    ]
    model, shadow, step, age = map(list, zip(*rows, strict=True))
    source.load(log(a_model=model, b_shadow=shadow, c_step=whole(*step), d_age=age))
    where = {"a_model": "loans", "b_shadow": False, "c_step": {"not": [4, 5]}, "d_age": ">= 18"}
    cube = source.cube(source={"where": where})
    assert (cube.rows, cube.left_out) == (3, {"a_model": 2, "b_shadow": 2, "c_step": 1, "d_age": 2})


def test_where_takes_every_spelling_of_a_value_and_no_other(source):
    same = ["1", "1.0", "+1", "TRUE", "1e+0", "0", "-0.0", "1.50", "+1.50", "100", "1e+2"]
    same += ["Große  Straße", "e\u0301te\u0301", "ÉTÉ", "o’x", "ΟΔΟΣ", "ﬁn"]
    source.load(log(g=[*same, "01", "1.5", "10", "ete", "1e0"]))
    wanted = ["1", "0", "1.50", "100", "grosse strasse", "été", "o'x", "οδος", "fin"]
    cube = source.cube(source={"where": {"g": wanted}})
    assert (cube.rows, cube.left_out) == (len(same), {"g": 5})


def test_a_row_stands_for_its_count(source):
    source.load(log(n=[3, 0, 10**12, 2], g=list("aadd"), score=[0.5, 9.0, 2.0, 1.0]))
    cube = source.cube(source={"count": "n"}, score="score")
    assert sizes(cube) == {"a": 3, "d": 10**12 + 2}
    exact = (10**12 + 2, 2 * 10**18 + 2 * 10**6, (4 * 10**12 + 2) * 10**12)
    assert cube.sums["g", "d", SCORE] == source.exactly(exact)
    source.load(log(n=[-1], id=[77], score=[1.0]))
    with pytest.raises(InputError, match='where id is "77": the count is not a whole number'):
        source.cube(source={"count": "n"})


@pytest.mark.parametrize(
    ("keep", "kept"), [("first", {"a": 2, "d": 0}), ("last", {"a": 0, "d": 2})]
)
def test_dedupe_keeps_one_row_of_an_id_even_across_windows(source, keep, kept):
    ids = ["x", "x", "y", "y", "y", "X", None, None]
    times = [day(0, hour) for hour in (1, 2, 22, 23, 25, 3, 4, 4)]
    source.load(log(id=ids, at=times, g=["a", "d", "a", "b", "d", "c", "c", "c"]))
    one, two = source.cubes(daily([0, 1]), source={"dedupe": keep})
    assert Counter(sizes(one + two)) == Counter(kept | {"c": 3})
    assert (two.rows, (one + two).rows_read) == (keep == "last", 8)


def test_each_person_counts_once_and_their_keys_match_exactly(source):
    who = ["p", "p", "p ", "P", None, "", "7", "7.0"]
    scores = [1e6, 2e6, 3e6, 5.0, 1.0, 1.0, 1.0, 3.0]
    source.load(log(who=who, decision=[1, 0, 0, 1, 1, 0, 1, 0], score=scores))
    source.load(log(who=["p", "q"], at=day(1, 12), score=1.0))
    with source.snapshot(person="who", score="score") as snapshot:
        (cube,) = CubeReader(snapshot.plan).read(snapshot, [FIRST])
        heads = snapshot.headcounts(daily([0, 1]), 7)
    assert (cube.rows, cube.people) == (8, 5)
    assert verdicts(cube) == pytest.approx((1 / 3 + 2 + 1 / 2, 2 / 3 + 1 + 1 / 2, 0))
    squares = Fraction(14 * 10**12, 3) + 25 + 1 + 1 + 5
    expected = (5, (2e6 + 5 + 1 + 1 + 2) * 1e6, float(squares * 10**12))
    assert cube.sums["g", "a", SCORE] == pytest.approx(expected, rel=1e-14)
    assert heads == {0: Headcount(8, 5, 2, 3, 0), 1: Headcount(2, 2, 0, 1, 1)}


# Side tables


def test_duplicates_in_side_tables_count_once_or_conflict(source):
    source.load(log(who=whole(1, 2, 3, 4, 5, 6, None)).drop(columns="g"))
    who = whole(1, 1, 2, 2, 3, 3, 4, 4, 5, None)
    g = ["a", "A ", "d", None, "a", "d", "e", "é", "d", "a"]
    source.load(pd.DataFrame({"who": who, "g": g}), "people")
    repaid = pd.DataFrame({"id": [1, 1, 2, 2, 3], "y": ["1.0", "TRUE", "1", "0", "0"]})
    source.load(repaid, "outcomes")
    outcome = {"table": "outcomes", "join": {"id": "id"}, "column": "y", "favorable": [1]}
    cube = source.cube(attributes=PEOPLE, outcome=outcome)
    assert sizes(cube) == {"a": 1, "d": 2, None: 4}
    assert (cube.notes[CONFLICT, "g"], cube.notes[CONFLICT, OUTCOME]) == (2, 1)
    states = State.FAVORABLE, State.UNFAVORABLE, State.MISSING
    assert [with_outcome(cube.total, state) for state in states] == [1, 1, 4]


@pytest.mark.parametrize("copies", [1, 2])
def test_text_keys_match_only_in_their_own_spelling(source, copies):
    source.load(log(who=["p", "P", "é", "q ", "R", "", "null"]).drop(columns="g"))
    people = pd.DataFrame({"who": ["p", "P", "e", "q", "r", "", "null"], "g": list("adbbbbb")})
    source.load(pd.concat([people] * copies), "people")
    assert sizes(source.cube(attributes=PEOPLE)) == {"a": 1, "d": 1, None: 5}


def test_keys_of_different_types_and_of_two_columns_join(source):
    big = 2**53
    source.load(log(who=[1, 1, big, big + 1, 0], shop=list("xyxxx")).drop(columns="g"))
    who = ["1", " 1.0", str(big + 1), "none of them"]
    source.load(pd.DataFrame({"who": who, "shop": list("xyxx"), "g": list("adbc")}), "people")
    cube = source.cube(attributes=PEOPLE | {"join": {"who": "who", "shop": "shop"}})
    assert sizes(cube) == {"a": 1, "d": 1, "b": 1, None: 2}


def test_valid_from_gives_the_row_that_held_at_the_time(source):
    times = [day(0, hour) for hour in (1, 6, 7, 1, 6)]
    source.load(log(who=[1, 1, 1, 2, 2], at=times).drop(columns="g"))
    since = [None, day(0, 6), day(0, 6), day(3), day(0, 5)]
    people = pd.DataFrame({"who": [1, 1, 1, 1, 2], "since": since, "g": list("adDbc")})
    source.load(people, "people")
    cube = source.cube(attributes=PEOPLE | {"valid_from": "since"})
    assert sizes(cube) == {"a": 1, "d": 2, "c": 1, None: 1}


@pytest.mark.parametrize("naive", ["at", "since"])
def test_valid_from_is_compared_in_the_sources_zone_in_winter_and_summer(source, naive):
    changes = [day(0, 12), day(182, 12)]
    times = [own + timedelta(minutes=apart) for own in changes for apart in (-1, 0)]
    rows = log(who=[1, 1, 2, 2], at=times).drop(columns="g")
    people = pd.DataFrame({"who": [1, 2], "since": changes, "g": ["a", "d"]})
    local = rows if naive == "at" else people
    local[naive] = local[naive].dt.tz_convert("Europe/Berlin").dt.tz_localize(None)
    source.load(rows)
    source.load(people, "people")
    keys = {"attributes": PEOPLE | {"valid_from": "since"}, "source": {"timezone": "Europe/Berlin"}}
    with source.refuses("need times in Europe/Berlin"):
        cubes = source.cubes(daily([0, 182]), **keys)
        assert list(map(sizes, cubes)) == [{"a": 1, None: 1}, {"d": 1, None: 1}]


@pytest.mark.parametrize("spell", [date.fromisoformat, str])
def test_born_gives_the_age_on_the_day_of_the_decision(source, spell):
    born = ["1962-01-01", "1962-01-02", "1950-06-30", "2030-01-01"]
    source.load(log(born=[*map(spell, born), None]))
    age = {"born": "born", "groups": {"old": ">= 62", "young": "< 62"}}
    assert sizes(source.cube(facets={"age": age}), "age") == {"old": 2, "young": 1, None: 2}


def test_born_in_a_side_table_goes_by_the_monitors_own_day(source):
    # In Tokyo, the second of these is on 2 January.
    source.load(log(who=[1, 1], at=[day(0, 14), day(0, 15)]))
    source.load(pd.DataFrame({"who": [1, 1], "born": date(1962, 1, 2)}), "people")
    with source.refuses("need times in Asia/Tokyo"):
        cube = source.cube(
            attributes=PEOPLE,
            facets={"age": {"born": "born", "groups": {"old": ">= 62", "young": "< 62"}}},
            window={"every": "1d", "timezone": "Asia/Tokyo"},
        )
        assert sizes(cube, "age") == {"old": 1, "young": 1}


@pytest.mark.parametrize("elsewhere", ["log", "people"])
def test_the_log_or_its_attributes_may_be_in_a_file(source, elsewhere):
    rows = log(who=["p", "P", "é", "o'x\\", "q", "p"], score=[0.7, 0.5, 1e-7, 2.0, 3.0, 4.0])
    rows = rows.drop(columns="g").assign(at=[day(0, hour) for hour in (1, 1, 1, 1, 1, 9)])
    people = pd.DataFrame({"who": ["p", "p", "P", "e", "o'x\\"], "g": list("abdee")})
    people["since"] = [None, day(0, 9), None, None, day(0, 1)]
    for name, frame in (("log", rows), ("people", people)):
        (Project(source.folder) if name == elsewhere else source).load(frame, name)
    here = {"url": source.url, "table": "people"}
    attributes = {"join": {"who": "who"}, "valid_from": "since"}
    cube = source.cube(
        source={"url": None, "path": "log.csv"} if elsewhere == "log" else {},
        attributes=attributes | (here if elsewhere == "log" else {"path": "people.csv"}),
        decision=PASSES,
    )
    assert (sizes(cube), verdicts(cube)) == (dict.fromkeys("abde", 1) | {None: 2}, (4, 2, 0))


# Time


def test_a_window_holds_its_start_but_not_its_end(source):
    tick = timedelta(microseconds=1)
    source.load(log(at=[day(0, 0) - tick, day(0, 0), day(1, 0) - tick, day(1, 0), day(2, 0)]))
    assert [cube.rows for cube in source.cubes(daily([0, 1]))] == [2, 1]


@pytest.mark.parametrize("naive", [False, True])
def test_the_days_on_which_clocks_change_have_23_and_25_hours(source, naive):
    starts = ["2024-03-10 05:00", "2024-03-11 04:00", "2024-11-03 04:00", "2024-11-04 05:00"]
    spring, autumn = (Window(at, *map(utc, starts[at : at + 2])) for at in (0, 2))
    hours = pd.Series(
        [w.start + timedelta(hours=n) for w in (spring, autumn) for n in range(-2, 28)]
    )
    local = hours.dt.tz_convert("America/New_York").dt.tz_localize(None)
    source.load(log(at=local if naive else hours))
    keys = {"source": {"timezone": "America/New_York"}} if naive else {}
    with source.snapshot(**keys) as snapshot:
        cubes = CubeReader(snapshot.plan).read(snapshot, [spring, autumn])
        assert [cube.rows for cube in cubes] == [23, 25]
        assert (snapshot.first_time(), snapshot.last_time()) == (hours.min(), hours.max())
        assert snapshot.earliest(5, hours[2]) == [(hours[0], 1), (hours[1], 1)]
        assert (snapshot.time_of_row(1), snapshot.time_of_row(60)) == (hours[1], None)


def test_a_date_is_a_time(source):
    source.load(log(at=[date(2024, 1, n) for n in (1, 2, 2, 3)]))
    assert [cube.rows for cube in source.cubes(daily([0, 1]))] == [1, 2]


@pytest.mark.parametrize(("unit", "each"), [("s", 1), ("ms", 10**3), ("ns", 10**9), ("s", 1.0)])
def test_a_time_may_be_a_number_since_1970(source, unit, each):
    start, end = 1_704_067_200 * each, 1_704_153_600 * each
    source.load(log(at=[start - 1, start, end - 1, end], born=date(1962, 1, 2)))
    age = {"born": "born", "groups": {"old": ">= 62", "young": "< 62"}}
    with source.snapshot(source={"time_unit": unit}, facets={"g": age}) as snapshot:
        cubes = CubeReader(snapshot.plan).read(snapshot, daily([0, 1]))
        assert list(map(sizes, cubes)) == [{"young": 2}, {"old": 1}]
        assert snapshot.last_time() == day(1, 0)


@pytest.mark.parametrize(
    "ids",
    [whole(-1, 9, 10, 2**53, 2**53 + 1, 2**53 + 2, None), ["B", "Z", "a", "a ", "b", "é", None]],
    ids=["numbers", "text"],
)
def test_count_windows_are_cut_in_the_order_of_time_and_id(source, ids):
    source.load(log(id=ids, g=list("abcdefh")).iloc[::-1])
    source.load(log(id=ids[:2], g=["i", "j"], at=day(0, 13) + timedelta(microseconds=1)))
    with source.snapshot(window={"rows": 2}) as snapshot:
        cuts = snapshot.cut(None, day(1), 2, 10)
        ends = [cursor for _, cursor in cuts.ends]
        windows = [
            Window(at, day(0, 12), day(0, 14), after, through)
            for at, (after, through) in enumerate(zip([None, *ends], ends, strict=False))
        ]
        cubes = CubeReader(snapshot.plan).read(snapshot, windows)
        assert ["".join(sorted(sizes(cube))) for cube in cubes] == ["ab", "cd", "ef", "hi"]
        assert (cuts.first, cuts.pending) == (day(0, 12), 1)
        assert snapshot.cut(ends[1], day(1), 2, 10).ends == cuts.ends[2:]


# Samples


@pytest.mark.parametrize("spell", [int, str, "é{}".format], ids=["numbers", "digits", "text"])
def test_a_sample_holds_the_rows_whose_id_has_a_low_hash(source, spell):
    def hashed(key):
        if str(key).startswith("é"):
            return int(hashlib.md5(key.encode()).hexdigest()[:8], 16) % (2**31 - 1)
        return int(key) * 1_327_217_885 % (2**31 - 1)

    ids = [spell(n * 10**15 + n) for n in range(-20, 20)]
    source.load(log(id=ids, x=[n / 4 for n in range(40)]))
    with source.snapshot(features=["x"]) as snapshot:
        (sample,) = snapshot.samples([FIRST], [HASH_RANGE // 2])
        found = zip(sample.hashes, map(float, sample.values["feature_0"]), strict=True)
    every = [(hashed(key), n / 4) for n, key in enumerate(ids)]
    assert sorted(found) == sorted(own for own in every if own[0] < HASH_RANGE // 2)


def test_inferred_groups_are_weighed_from_streamed_rows(source):
    source.load(log(p=[1.0, 0.25, 0.5]))
    facet = {"probabilities": {"d": "p", "a": "others"}, "reference": "a"}
    assert sizes(source.cube(facets={"g": facet})) == {"d": 1.75, "a": 1.25}


# Whole commands


def test_a_scan_stores_results_and_a_late_row_revises_them(source):
    source.load(decisions({"a": (8, 10), "d": (5, 10)}))
    source.configure()
    assert "Checked 20 rows" in source.ok("check")
    source.scan(1)
    assert source.result("DI")["value"] == (5 / 10) / (8 / 10)
    source.load(decisions({"d": (0, 10)}, first_id=100))
    assert source.scan(day(1, 9))["revised_windows"] == 1
    assert source.result("DI")["value"] == (5 / 20) / (8 / 10)


@pytest.mark.only("postgres", "duckdb", "mariadb", "mysql", "trino", "spark")
def test_init_drafts_a_monitor_from_a_table(source):
    rows = decisions({"f": (8, 10), "m": (5, 10)}).rename(columns={"g": "sex", "at": "decided_at"})
    source.load(rows.assign(body=[{"n": 1}] * 20))
    source.ok("init", "--url", source.url, "--table", "log")
    (drafted,) = yaml.safe_load(source.config.read_text())["monitors"]
    assert (drafted["source"]["time"], list(drafted["facets"])) == ("decided_at", ["sex"])


def test_a_missing_table_or_column_is_named(source):
    source.load(log(g=["a"]))
    for keys, named in (({"table": "logs"}, "logs"), ({"query": "SELECT nope FROM log"}, "nope")):
        with pytest.raises(InputError, match=f"source.{next(iter(keys))}.*{named}"):
            source.cube(source=keys)
