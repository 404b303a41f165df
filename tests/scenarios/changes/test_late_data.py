"""Rows, outcomes and corrections that arrive after their window was first read."""

from contextlib import closing
from datetime import UTC, datetime, timedelta

import numpy as np
import pandas as pd
import pytest

from tests.cases import slow
from tests.project import Project, day, days, decisions

HALF = {"a": (2, 2), "d": (1, 2)}
OUTCOME = {"table": "outcomes", "join": {"id": "row"}, "column": "repaid", "favorable": [1]}


def series(project, field, *arguments):
    return [r[field] for r in project.results(*arguments, metric="DI")]


def test_a_late_row_revises_its_own_window_only(production):
    production.load(days(range(3), HALF))
    production.configure()
    production.scan(3)
    production.load(decisions({"d": (2, 2)}, on=1, first_id=77))
    production.scan(6)
    assert series(production, "revision")[:3] == [1, 2, 1]
    assert series(production, "value")[:3] == [0.5, 0.75, 0.5]


def test_a_row_backdated_to_before_the_first_window_extends_the_series(production):
    production.load(decisions(HALF, on=2))
    production.configure()
    production.scan(3)
    production.load(decisions(HALF, on=0))
    production.scan(4)
    assert series(production, "rows") == [4, 0, 4, 0]


def test_rereading_backs_off_with_age_and_stops_at_sealing(production):
    production.load(decisions(HALF))
    production.configure(window={"every": "1000d", "revise_for": "5d"})
    reads = [hour for hour in range(1, 24 * 7, 6) if production.scan(day(1000, hour))["rows_read"]]
    # The first six-hourly scan after half its age (a day at most, for the newest), then sealing.
    assert reads == [1, 7, 13, 25, 43, 67, 91, 115, 121]


def test_an_id_that_commits_out_of_order_enlarges_its_count_window_and_shifts_no_other(production):
    rows = decisions({"a": (3, 4), "d": (3, 6)}).sample(frac=1, random_state=1)
    rows = rows.assign(id=range(1, 11), at=[day(0, hour) for hour in range(10)])
    production.load(rows[rows["id"] != 2])
    production.configure(window={"rows": 3}, facets={"g": {"groups": {"a": "a", "d": "d"}}})
    with closing(production.database.connect()) as slow:
        slow.cursor().execute("INSERT INTO log VALUES ('d', 1, 2, %s)", [day(0, 1)])
        production.scan(1)
        ends = series(production, "window_end")
        slow.commit()
    production.scan(3)
    assert (series(production, "rows"), series(production, "window_end")) == ([4, 3, 3], ends)


def test_repeated_and_missing_ids_in_the_log_are_each_counted_in_one_count_window(project):
    log = decisions({"a": (2, 4), "d": (2, 4)})
    project.load(log.assign(id=pd.array([1, 2, 2, 2, 3, None, None, 4], "Int64")))
    project.load(decisions({"d": (1, 1)}, on=1))
    project.configure(window={"rows": 1}, facets={"g": {"groups": {"a": "a", "d": "d"}}})
    project.scan(2)
    assert series(project, "rows") == [1, 3, 1, 1, 2, 1]


def test_outcomes_that_arrive_months_later_are_read_at_maturity(production):
    production.load(decisions({"a": (1, 2), "d": (1, 2)}))
    production.database.execute('CREATE TABLE outcomes ("row" bigint, repaid bigint)')
    production.configure(outcome=OUTCOME | {"matures_after": "180d"}, window={"every": "1mo"})
    production.scan(31 + 179)
    production.load(pd.DataFrame({"row": [1, 2, 3, 4], "repaid": [1, 0, 0, 1]}), "outcomes")
    production.scan(31 + 180)
    january = production.results(metric="EO")[0]
    assert (january["value"], january["provisional"], january["revision"]) == (1, False, 2)


@pytest.mark.parametrize(
    ("missing", "tpr_gap"), [("unknown", 0.5), ("favorable", 1 / 3), ("unfavorable", 0.5)]
)
def test_a_missing_outcome_takes_the_configured_meaning_once_mature(production, missing, tpr_gap):
    production.load(decisions({"a": (2, 3), "d": (1, 3)}))
    production.load(pd.DataFrame({"row": [1, 4, 5], "repaid": 1}), "outcomes")
    production.configure(outcome=OUTCOME | {"matures_after": "2d", "missing": missing})
    production.scan(1)
    assert production.results(metric="TPR_GAP")[0]["value"] == 0.5
    assert production.results(metric="FPR_GAP")[0]["value"] is None
    production.scan(3)
    assert production.results(metric="TPR_GAP")[0]["value"] == tpr_gap
    assert production.results(metric="FPR_GAP")[0]["value"] == {"unfavorable": 0.5}.get(missing)


def test_duplicate_outcomes_count_once_and_conflicting_ones_are_reported(production):
    production.load(decisions({"a": (1, 2), "d": (1, 2)}))
    production.load(
        pd.DataFrame({"row": [1, 1, 2, 3, 3, 4], "repaid": [1, 1, 0, 0, 1, 1]}), "outcomes"
    )
    production.configure(outcome=OUTCOME)
    production.scan(1)
    found = production.result("TPR_GAP")
    assert (found["rows"], found["outcome_coverage"], found["value"]) == (4, 0.75, 1)
    assert production.json("status")[0]["outcome_conflicts"] == 1


def test_a_corrected_attribute_applies_from_its_valid_from_on(project):
    log = days(range(2), {"x": (3, 4)}, person=[1, 2, 3, 4]).drop(columns="g")
    project.load(log)
    project.load(
        pd.DataFrame({"person": [1, 2, 3, 4], "g": list("aadd"), "since": day(-5)}), "people"
    )
    attributes = project.at("people") | {"join": {"person": "person"}, "valid_from": "since"}
    project.configure(attributes=attributes)
    project.scan(2)
    project.load(pd.DataFrame({"person": [3], "g": ["a"], "since": day(1, 12)}), "people")
    project.scan(4)
    assert series(project, "value")[:2] == [0.5, 0]
    assert series(project, "revision")[:2] == [1, 2]


def test_as_of_gives_what_was_known_then_by_the_scans_clock(production):
    production.load(days(range(2), HALF, repaid=1))
    production.configure(outcome={"column": "repaid", "favorable": [1], "matures_after": "3d"})
    known = {}
    for number in (2, 3, 5, 9):
        production.scan(number)
        known[number] = production.results()
        production.load(
            decisions({"d": (1, 1), f"new {number}": (1, 1)}, first_id=number * 10, repaid=0)
        )
    production.configure(window={"every": "2d"})
    production.scan(10)
    for number, results in known.items():
        assert production.results("--as-of", day(number, 2).isoformat()) == results
    assert production.results("--as-of", day(1).isoformat()) == []


def test_a_backdated_scan_cannot_alter_what_was_known_at_a_real_time(production):
    production.load(decisions(HALF))
    production.configure()
    production.scan(1)
    then, known = datetime.now(UTC), production.results()
    production.load(decisions({"d": (2, 2)}, first_id=50))
    production.scan(2)
    assert production.results() != known
    assert production.results("--as-of", then.isoformat()) == known


def test_a_sealed_window_changes_only_when_it_is_restated(production):
    production.load(days(range(2), HALF))
    production.configure(window={"every": "1d", "revise_for": "1d"})
    production.scan(4)
    production.load(days(range(2), {"d": (2, 2)}, first_id=50))
    production.scan(5)
    assert series(production, "value")[:2] == [0.5, 0.5]
    production.ok("restate", "loans", "--from", "2024-01-02", "--to", "2024-01-03", "--now", day(5))
    assert series(production, "value", "--all-revisions")[:3] == [0.5, 0.5, 0.75]
    assert series(production, "revision")[:2] == [1, 2]


def random_history(random, n=6000, span=12):
    """A log with a spell of bias, a late-blooming group and a gap in its attributes."""
    on = random.integers(0, span, n)
    group = random.choice(["a", "d", "e"], n, p=[0.55, 0.4, 0.05])
    group = np.where((group == "e") & (on < 4), "a", group)
    spell = (group == "d") & (on >= random.integers(1, 5)) & (on < random.integers(5, span + 4))
    log = pd.DataFrame(
        {
            "id": range(n),
            "at": [day(d, 6) for d in on.tolist()],
            "s": on % 2 + random.integers(0, 2, n),
        }
    )
    log["decision"] = (random.random(n) < np.where(spell, 0.25, 0.65)).astype(int)
    people = pd.DataFrame({"id": range(n), "g": group})[(on != 9) | (random.random(n) < 0.5)]
    outcomes = pd.DataFrame({"row": range(n), "repaid": random.integers(0, 2, n)})
    return {"log": log, "people": people, "outcomes": outcomes}


@pytest.mark.parametrize("seed", [0, *map(slow, (1, 2, 3))])
def test_any_order_of_arrival_and_any_scan_times_end_in_the_same_state(
    production, tmp_path_factory, seed
):
    random = np.random.default_rng(seed)
    tables = random_history(random)
    keys = {
        "attributes": {"table": "people", "join": {"id": "id"}},
        "outcome": OUTCOME | {"matures_after": "2d"},
        "strata": "s",
        "window": {"every": "1d", "revise_for": "20d"},
        "alerts": {"drift": {"baseline": {"windows": 2}}},
    }
    production.configure(**keys)
    scans = sorted(day(0) + timedelta(days=d) for d in random.uniform(1, 20, 7))
    # Whole days tend to arrive together, in any order, and a few of their rows straggle.
    day_of_row = (tables["log"]["at"] - day(0)).dt.days.to_numpy()
    for name, frame in tables.items():
        turns = random.integers(0, len(scans) + 1, 12)[day_of_row[frame.index]]
        late = random.random(len(frame)) < 0.2
        frame["turn"] = np.where(late, random.integers(0, len(scans) + 1, len(frame)), turns)
        production.load(frame.head(0), name)
    for turn, now in enumerate([*scans, day(40)]):
        for name, frame in tables.items():
            production.load(frame[frame["turn"] == turn], name)
        production.scan(now)
    at_once = Project(tmp_path_factory.mktemp("at_once"), production.database)
    at_once.configure(**keys)
    at_once.scan(40)

    def ending(project):
        results = [r | {"revision": None, "recorded_at": None} for r in project.results()]
        active = {(a["kind"], a["group"], a["metric"]) for a in project.alerts(active=True)}
        checks = project.json("status")[0]["checks"]
        assert active == {
            (c["kind"], c["group"], c["metric"]) for c in checks if c["state"] == "firing"
        }
        return results, checks

    assert ending(production) == ending(at_once)
    assert at_once.alerts()
    assert max(series(production, "revision")) > 1


def test_a_table_of_bad_outcomes_alone_gives_error_rates_even_for_a_good_model(production):
    production.load(decisions({"a": (900, 1000), "d": (500, 1000)}))
    frauds = [*range(1, 6), *range(901, 991), *range(1001, 1006), *range(1501, 1591)]
    production.load(pd.DataFrame({"row": frauds, "repaid": 0}), "outcomes")
    production.configure(outcome=OUTCOME | {"missing": "favorable"})
    production.scan(1)
    assert production.result("TPR_GAP")["value"] == pytest.approx((895 - 495) / 905)


def test_a_log_that_is_loaded_after_the_first_scan_loses_none_of_its_past(production):
    production.load(decisions(HALF).head(0).astype({"g": "str"}))
    production.configure(window={"every": "1d", "start": "2024-01-01", "revise_for": "1d"})
    assert production.scan(5)["new_windows"] == 0
    production.load(days(range(5), HALF))
    assert production.scan(5)["rows_read"] == 20
