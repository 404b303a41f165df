"""With a person key, each person of a synthetic log counts once a window, in both sources."""

import numpy as np
import pandas as pd
import pytest

from monitor.config import load_config
from monitor.core import caps
from monitor.core.cube import RETURNING, WINDOWS, Cube, State, decided
from monitor.core.windows import Window
from monitor.sources import open_snapshot, people, sampling
from monitor.store import schema
from monitor.store.connection import Store
from tests.cases import in_turn, quick_on, slow
from tests.project import Project, day
from tests.sources.test_same_cube import DAYS, ROWS, beyond_yes_and_no, both, cubes, set_up

__all__ = ["both"]

DAILY = [Window(n, day(n, 0), day(n + 1, 0)) for n in range(DAYS)]


def visits(seed, rows=900, persons=150, days=DAYS):
    """A few people have most of the rows, and some rows have no key."""
    random = np.random.default_rng(seed)
    who = (persons * random.random(rows) ** 3).astype(int)
    seconds = np.sort(random.integers(0, days * 86_400, rows))
    return pd.DataFrame(
        {
            "id": np.arange(rows),
            "at": day(0, 0) + pd.to_timedelta(seconds, unit="s"),
            "who": pd.Series(who).map("secret-{}".format).where(random.random(rows) < 0.9),
            "g": np.where(who % 3, "a", "d"),
            "decision": (random.random(rows) < 0.6).astype(int),
            "score": random.random(rows).round(3),
        }
    )


def stored_cubes(project):
    """Each window's latest cube, in order."""
    revision, window = schema.revision, schema.window
    query = revision.join(window).select().order_by(window.c.position, revision.c.revision)
    with Store(load_config(project.config)).reading() as view:
        found = {row.position: row.cube for row in view.connection.execute(query)}
    return [Cube.decode(text) for text in found.values()]


def test_rates_and_means_are_those_of_each_persons_mean(project):
    log = visits(0)
    project.load(log)
    project.configure(person="who", terms={"score": {"type": "number", "adverse": "high"}})
    project.scan(DAYS)
    keyed = log.assign(who=log["who"].fillna(log["id"].astype(str)), day=log["at"].dt.day)
    each = keyed.groupby(["day", "g", "who"])[["decision", "score"]].mean()
    means, sizes = each.groupby(["day", "g"]).mean().unstack(), each.groupby(["day", "g"]).size()
    for code, column in (("DPPL", "decision"), ("DPPL:score", "score")):
        found = project.results(metric=code)
        gaps = means[column, "a"] - means[column, "d"]
        assert [r["value"] for r in found] == pytest.approx(list(gaps), abs=1e-12)
        assert [r["n_group"] for r in found] == list(sizes.unstack()["d"])
        assert [r["rows"] for r in found] == list(keyed.groupby("day").size())
    assert "secret" not in str(project.dump())


@pytest.mark.parametrize("copies", [5, 43])  # the first divides the unit of weight; the other not
def test_identical_rows_give_the_cube_of_the_deduplicated_table(project, copies):
    once = visits(1, rows=60).assign(who=range(60), p=lambda log: log["score"] / 2)
    project.load(once, "once")
    project.load(pd.concat([once] * copies).assign(id=range(60 * copies)))
    inferred = {"probabilities": {"x": "p", "y": "others"}, "reference": "y"}
    for keys in ({"score": "score"}, {"facets": {"g": None, "race": inferred}}):
        found = []
        for own in ({"source": project.at("once")}, {"person": "who"}):
            project.configure(**keys, **own)
            found.append(cubes(load_config(project.config).monitors[0], DAILY))
        for plain, counted in zip(*found, strict=True):
            assert counted.total == plain.total
            for key, margin in plain.margins.items():
                error = 0 if copies == 5 or key[0] == "g" else 1e-15  # whole counts are exact
                close = {cell: pytest.approx(own, rel=error, abs=0) for cell, own in margin.items()}
                assert counted.margins[key] == close
            assert counted.sums == {k: pytest.approx(v, rel=1e-15) for k, v in plain.sums.items()}
            assert (counted.rows, counted.people) == (plain.rows * copies, plain.rows)
            assert "unweighted" not in plain.encode()


@pytest.mark.parametrize(
    ("seed", "kind", "key"),
    [
        (0, "binary", "person"),
        slow(1, "number", "person"),
        (2, "categories", "tenure"),
        slow(4, "binary", "tenure"),
        slow(3, "binary", "grade"),
    ],
)
def test_both_sources_store_the_same_on_messy_data(both, seed, kind, key, monkeypatch):
    """`tenure` is a key in attributes that have duplicates, and `grade` one of messy text."""
    monkeypatch.setattr(sampling, "SAMPLE_ROWS", 100)
    window = {"rows": 400} if seed % 2 else {"every": "1d"}
    found = []
    for project in both:
        set_up(project, seed, person=key, window=window, **beyond_yes_and_no(project, kind))
        project.scan(DAYS)
        results = [{k: v for k, v in r.items() if "print" not in k} for r in project.results()]
        found.append((stored_cubes(project), results))
    assert found[0][0] == found[1][0]
    assert found[0][1] == found[1][1]
    pooled = sum(found[0][0], Cube())
    assert pooled.people < pooled.rows == (1205 if seed % 2 else ROWS + 5)


def test_blank_keys_stand_alone_and_others_are_compared_exactly(project):
    keys = [None, None, "", " ", "NA", "NA", "ann", " ann", "Ann", "7", str(7 + 2**31 - 1)]
    project.load(visits(0, rows=len(keys), days=1).assign(who=keys, g="a", decision=1))
    project.configure(person="who")
    (cube,) = cubes(load_config(project.config).monitors[0], DAILY[:1])
    assert (decided(cube.total, State.FAVORABLE), cube.rows) == (10, 11)


def test_many_different_numbers_of_rows_use_no_more_cells(production, monkeypatch):
    monkeypatch.setattr(caps, "CELLS_PER_WINDOW", 10)
    who = np.repeat(np.arange(60), np.arange(1, 61))
    production.load(visits(0, rows=len(who), days=1).assign(who=who))
    production.configure(person="who")
    assert cubes(load_config(production.config).monitors[0], DAILY[:1])[0].people == 60


def test_a_sample_has_one_row_of_each_person(project):
    log = visits(2, days=1)
    project.load(log)
    project.configure(person="who")
    with open_snapshot(load_config(project.config).monitors[0]) as snapshot:
        ((_, sample),) = sampling.read_samples(snapshot, DAILY[:1], [1])
    assert len(set(sample.hashes)) == len(sample.hashes)
    assert len(sample.hashes) == log["who"].nunique() + log["who"].isna().sum()


@in_turn(("window", "back"), [({"every": "1d"}, 7), ({"every": "3d"}, 2), ({"rows": 70}, 7)])
def test_returning_people_are_the_same_one_by_one_and_in_a_backfill(
    project, window, back, tmp_path, monkeypatch
):
    monkeypatch.setattr(people, "_WINDOWS_AT_ONCE", 3)
    log = visits(3, days=12)
    log = log[log["at"].dt.day != 3].reset_index(drop=True)
    project.load(log)
    days = int(window.get("every", "0d")[:-1])
    positions = (log["at"].dt.day - 1) // days if days else log.index // 70
    seen = log.groupby(positions)["who"].agg(lambda keys: set(keys.dropna())).to_dict()
    expected = {}
    for position, own in seen.items():
        shared = [len(own & seen[p]) for p in range(position - back, position) if p in seen]
        expected[position] = round(np.mean(shared)) if shared else 0
    stored = []
    for name, scans in (("backfill", [12]), ("daily", [1, 2, 4, 9, 10, 12])):
        own = Project(project.folder, project.database, f"sqlite:///{tmp_path}/{name}.sqlite")
        own.configure(person="who", window=window | {"revise_for": "0d"}, metrics=["DI"])
        for now in scans:
            own.scan(now)
        stored.append(stored_cubes(own))
    assert stored[0] == stored[1]
    assert len(stored[0]) >= 4
    for position, cube in enumerate(stored[0]):
        assert cube.notes[WINDOWS, ""] == (position in seen)
        assert cube.notes[RETURNING, ""] == expected.get(position, 0)


def test_lost_attributes_hold_a_window_back_and_merged_people_do_not(production):
    production.load(visits(4, days=1).assign(who=lambda log: log["id"] // 10))
    production.configure(person="who")
    production.scan(1)
    production.database.execute("UPDATE log SET who = who / 2")
    assert production.scan(2)["revised_windows"] == 1
    production.database.execute("UPDATE log SET g = NULL WHERE who % 3 = 0")
    assert production.scan(4)["held_windows"] == 1


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"person": "whom"}, 'person names the column "whom", which is not in'),
        ({"person": "who", "segments": ["who"]}, "says that they identify people"),
    ],
)
def test_a_key_that_is_missing_or_would_be_stored_is_refused(project, keys, message):
    project.load(visits(0))
    project.configure(**keys)
    ran = project.run("scan", "--now", day(DAYS).isoformat())
    assert (ran.status, message in " ".join(ran.err.split())) == (2, True)
    assert "secret" not in ran.err


@quick_on("production")
def test_analyses_of_a_monitor_use_its_key_and_never_show_one(project):
    log = visits(5, rows=3000, persons=900)
    log["repaid"] = (np.random.default_rng(0).random(len(log)) < log["score"]).astype(int)
    project.load(log.assign(income=log["id"] % 17))
    outcome = {"column": "repaid", "favorable": [1]}
    project.configure(person="who", score="score", outcome=outcome, features=["income", "who"])
    project.scan(DAYS)
    repeats = log["who"].count() - log["who"].nunique()
    runs = [project.run(command, "-m", "loans") for command in ("proxies", "discover", "mitigate")]
    assert [ran.status for ran in runs] == [0, 0, 0]
    assert all(f"{repeats:,} rows" in ran.err for ran in runs[:2])
    assert "Searched income on" in runs[1].out
    each_day = log.groupby(log["at"].dt.day)["who"].nunique().sum() + log["who"].isna().sum()
    split = project.json("mitigate", "-m", "loans")["split"]
    assert split["tuning_rows"] + split["held_out_rows"] == pytest.approx(each_day, abs=4)
    assert split["held_out_rows"] == pytest.approx(each_day / 2, abs=4)
    page = project.folder / "report.html"
    project.ok("report", "loans", "-o", page)
    assert f"{each_day:,} in 3,000 rows, summed over the windows" in page.read_text()
    assert "secret" not in str(runs) + page.read_text()
