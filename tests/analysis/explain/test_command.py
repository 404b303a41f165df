import csv
import io

import pandas as pd
import pytest

from tests.cases import quick_on
from tests.project import day, decisions

FAIR = {"a": (300, 500), "d": (300, 500)}
BIASED = {"a": (300, 500), "d": (150, 500)}
PERIODS = ("--before", "2024-01-01..2024-01-04", "--after", "2024-01-04..2024-01-07")


def log(*spans):
    """From (days, {segment: counts}): the column `s` holds the segment."""
    frame = pd.concat(
        decisions(counts, on=on, s=segment)
        for numbers, segments in spans
        for on in numbers
        for segment, counts in segments.items()
    )
    return frame.assign(id=range(1, len(frame) + 1))


def scanned(project, frame, days, **keys):
    project.load(frame)
    project.configure(**{"segments": ["s"]} | keys)
    project.scan(days)
    return project


def test_a_firing_alert_is_explained_against_its_baseline_with_the_source_gone(project):
    frame = log((range(6), {"v1": FAIR}), (range(6, 9), {"v2": BIASED}))
    scanned(project, frame, 9, alerts={"drift": {"baseline": {"windows": 4}}})
    if project.database:
        project.database.execute("DROP TABLE log")
    else:
        (project.folder / "log.csv").unlink()
    found = project.json("explain", "loans")
    assert found["change"] == pytest.approx(0.3)
    assert found["before"] == {
        "from": "2024-01-01T00:00:00+00:00",
        "to": "2024-01-05T00:00:00+00:00",
        "value": 0,
        "n_group": 2000,
        "n_reference": 2000,
        "baseline": True,
    }
    assert found["began"]["at"] == found["after"]["from"] == "2024-01-07T00:00:00+00:00"
    first, second = found["parts"]
    assert (first["dimension"], first["segment"], first["mix"]) == ("s", "v2", 0)
    assert first["rate"] == pytest.approx(0.3)
    assert (first["stands_out"], second["stands_out"]) == (True, False)
    assert 'Leading cause: s = "v2", which is new.' in project.ok("explain")


@quick_on("production")
def test_the_cause_is_stored_with_the_alert_and_exported_until_it_resolves(project):
    worse = {"a": (300, 500), "d": (0, 500)}
    frame = log(
        (range(4), {"web": FAIR, "broker": FAIR}),
        (range(4, 7), {"web": FAIR, "broker": worse}),
        (range(7, 20), {"web": FAIR, "broker": FAIR}),
    )
    scanned(project, frame, 7)
    (alert,) = project.alerts(metric="DI")
    cause = (
        'Leading cause: how people were treated in s = "broker", which accounts for -0.500 of the '
        "-0.500 change in DI."
    )
    assert alert["leading_cause"] == alert["explanation"]["leading_cause"] == cause
    assert project.gauge("alert_cause_info", metric="DI", group="d", cause=cause) == [1]
    project.scan(20)
    fired, resolved = project.alerts(metric="DI")
    assert fired["explanation"] == alert["explanation"]
    assert resolved["leading_cause"] is None
    assert project.gauge("alert_cause_info") == []


def test_a_second_incident_is_not_mixed_up_with_the_first(files):
    worse = {"a": (300, 500), "d": (0, 500)}
    calm = {"web": FAIR, "broker": FAIR}
    frame = log(
        (range(3), calm),
        (range(3, 9), calm | {"web": worse}),
        (range(9, 22), calm),
        (range(22, 24), calm | {"broker": worse}),
    )
    first, second = scanned(files, frame, 24).alerts(metric="DI", state="firing")
    assert [a["explanation"]["parts"][0]["segment"] for a in (first, second)] == ["web", "broker"]
    assert files.json("explain")["began"]["at"] == "2024-01-23T00:00:00+00:00"


def test_bias_that_was_always_there_is_no_change(files):
    found = scanned(files, log((range(6), {"x": BIASED, "y": BIASED})), 6).json("explain")
    assert (found["change"], found["began"], found["stands_out"]) == (0, None, False)
    assert found["leading_cause"].startswith("Nothing stands out")


def test_a_change_that_is_the_same_everywhere_has_no_leading_segment(files):
    frame = log((range(3), {"x": FAIR, "y": FAIR}), (range(3, 6), {"x": BIASED, "y": BIASED}))
    found = scanned(files, frame, 6).json("explain", *PERIODS)
    assert found["change"] == pytest.approx(0.3)
    assert found["leading_cause"] == (
        'Nothing stands out: no one segment of "s" accounts for the change.'
    )


def test_a_standing_gap_is_located(files):
    frame = log((range(6), {"web": {"a": (300, 500), "d": (50, 500)}, "branch": FAIR}))
    cause = scanned(files, frame, 6).json("explain")["leading_cause"]
    assert cause.endswith('It is widest in s = "web": 0.500, against 0.000 elsewhere.')


def test_a_change_in_all_segments_but_one_names_that_one(files):
    calm = dict.fromkeys("wxyz", FAIR)
    frame = log((range(3), calm), (range(3, 6), calm | dict.fromkeys("wxy", BIASED)))
    cause = scanned(files, frame, 6).json("explain", *PERIODS)["leading_cause"]
    assert cause.endswith('It spared s = "z".')


def test_a_fall_in_di_is_explained_though_dppl_stands_still(files):
    lenient, strict = {"a": (400, 500), "d": (355, 500)}, {"a": (100, 500), "d": (55, 500)}
    frame = log((range(8), {"v1": lenient}), (range(8, 20), {"v2": strict}))
    found = scanned(files, frame, 20).json("explain")
    assert found["change"] == pytest.approx(0)
    assert found["began"]["at"] == day(8, 0).isoformat()
    # 55 / 100 - 355 / 400
    assert found["leading_cause"].startswith('Leading cause: s = "v2", which is new.')
    assert "-0.33" in found["leading_cause"]


def test_a_release_late_in_a_window_is_no_shift_in_mix_and_outlasts_later_releases(files):
    some = {"a": (30, 50), "d": (15, 50)}
    later = [(range(9 + 3 * n, 12 + 3 * n), {f"v{n + 2}": BIASED}) for n in range(5)]
    frame = log((range(9), {"v1": FAIR}), ([8], {"v2": some}), *later)
    cause = scanned(files, frame, 24).json("explain")["leading_cause"]
    assert cause.startswith('Leading cause: s = "v2", which is new.')


def test_one_unlucky_window_before_a_release_does_not_clear_it(files):
    unlucky = {"a": (60, 100), "d": (39, 100)}  # a gap of 0.21, or 3 standard errors
    frame = log((range(20), {"v1": FAIR}), ([20], {"v1": unlucky}), (range(21, 26), {"v2": BIASED}))
    found = scanned(files, frame, 26).json("explain")
    assert found["began"]["at"].startswith("2024-01-21")
    assert found["leading_cause"].startswith('Leading cause: s = "v2", which is new.')


def test_a_limit_alert_looks_past_a_baseline_that_already_holds_the_gap(files):
    frame = log((range(5), {"v1": FAIR}), (range(5, 15), {"v2": BIASED}))
    drift = {"baseline": {"from": "2024-01-07", "to": "2024-01-10"}}
    scanned(files, frame, 15, alerts={"limits": {}, "drift": drift})
    files.configure(segments=["s"], alerts={"limits": {"DI": {"min": 0.55}}, "drift": drift})
    files.scan(15)
    found = files.json("explain")
    assert found["began"]["at"] == day(5, 0).isoformat()
    assert found["leading_cause"].startswith('Leading cause: s = "v2"')


def test_a_baseline_that_was_partly_purged_before_a_segment_was_added_still_adds_up(files):
    keys = {"alerts": {"drift": {"baseline": {"windows": 4}}}}
    frame = log((range(3), {"v1": FAIR}), ([3], {"v1": {"a": (300, 500)}}), ([4, 5], {"v1": FAIR}))
    scanned(files, frame, 6, segments=[], **keys)
    (files.folder / "log.csv").unlink()
    later = log((range(6, 9), {"v2": BIASED}))
    files.load(pd.concat([frame[frame["at"] > day(3)], later.assign(id=later["id"] + 10**6)]))
    files.configure(segments=["s"], **keys)
    files.scan(9)
    found = files.alerts(metric="DI", state="firing")[0]["explanation"]
    assert found["change"] == pytest.approx(0.3)
    assert sum(part["mix"] + part["rate"] for part in found["parts"]) == pytest.approx(0.3)


def test_simpsons_paradox_is_flagged_and_put_down_to_mix(files):
    before = {
        "easy": {"a": (400, 500), "d": (400, 500)},
        "hard": {"a": (100, 500), "d": (100, 500)},
    }
    after = {"easy": {"a": (400, 500), "d": (90, 100)}, "hard": {"a": (100, 500), "d": (270, 900)}}
    frame = log((range(3), before), (range(3, 6), after))
    found = scanned(files, frame, 6, segments=[], strata="s").json("explain", *PERIODS)
    # The group gains 10 points in each stratum, yet falls from 50% to 36%.
    assert found["change"] == pytest.approx(0.14)
    assert sum(part["rate"] for part in found["parts"]) == pytest.approx(-0.1)
    assert found["simpson"] == ["s"]
    assert found["parts"][0]["segment"] == "hard"
    assert 'a shift in mix. The share of the group in s = "hard"' in found["leading_cause"]


def test_dates_are_half_open_and_in_the_monitors_zone(files):
    frame = log((range(3), {"x": FAIR}), (range(3, 6), {"x": BIASED}))
    frame["at"] -= pd.Timedelta(hours=10)  # 02:00 UTC, which is the day before in New York
    scanned(files, frame, 6, window={"every": "1d", "timezone": "America/New_York"})
    found = files.json("explain", "--before", "..2024-01-03", "--after", "2024-01-03..2024-01-05")
    assert found["before"]["to"] == found["after"]["from"] == "2024-01-03T00:00:00-05:00"
    assert (found["before"]["n_group"], found["after"]["n_group"]) == (1500, 1000)
    assert found["change"] == pytest.approx(0.3)


def test_equalized_odds_is_explained_by_the_gap_that_moved_in_mature_windows(files):
    frame = log((range(3), {"v1": FAIR}), (range(3, 8), {"v2": BIASED}))
    # Each group's first 400 rows are good: a true positive rate of 3/4, and for d later 3/8.
    frame["y"] = (frame.groupby(["at", "g"]).cumcount() < 400).astype(int)
    outcome = {"column": "y", "favorable": [1], "matures_after": "2d"}
    found = scanned(files, frame, 8, outcome=outcome).json("explain", "--metric", "eo")
    assert (found["alert"]["metric"], found["metric"]) == ("EO", "TPR_GAP")
    assert found["change"] == found["parts"][0]["rate"] == pytest.approx(0.375)
    assert found["after"]["n_group"] == 3 * 400
    assert files.json("explain", "--metric", "FPR_GAP", *PERIODS)["change"] == 0


def test_error_rates_that_are_not_identifiable_are_not_explained(files):
    frame = log((range(6), {"x": FAIR}))
    frame["y"] = (frame["id"] % 2).where(frame["decision"] == 1)
    scanned(files, frame, 6, outcome={"column": "y", "favorable": [1]})
    for periods in ((), PERIODS):
        ran = files.run("explain", "--metric", "TPR_GAP", *periods)
        assert (ran.status, "not identifiable" in ran.err) == (2, True)


def test_a_baseline_file_without_the_segment_gives_way_to_earlier_windows(files):
    decisions(FAIR).to_csv(files.folder / "validation.csv", index=False)
    frame = log((range(3), {"v1": FAIR}), (range(3, 6), {"v2": BIASED}))
    scanned(files, frame, 6, alerts={"drift": {"baseline": {"path": "validation.csv"}}})
    found = files.json("explain")
    assert (found["before"]["baseline"], found["parts"][0]["segment"]) == (False, "v2")


def test_a_baseline_file_with_the_segment_explains_the_very_first_window(files):
    decisions(FAIR, s="v1").to_csv(files.folder / "validation.csv", index=False)
    frame = log((range(3), {"v2": BIASED}))
    scanned(files, frame, 3, alerts={"drift": {"baseline": {"path": "validation.csv"}}})
    found = files.json("explain")
    assert (found["before"]["from"], found["parts"][0]["segment"]) == (None, "v2")


def test_empty_days_and_odd_segments_stay_what_they_are(files):
    name = '=cmd("[red]x")'
    frame = log((range(2), {None: FAIR}), (range(4, 6), {None: FAIR, name: BIASED}))
    scanned(files, frame, 6)
    found = files.json("explain", *PERIODS)
    assert [part["segment"] for part in found["parts"]] == [name, None]
    assert found["began"]["at"] == day(4, 0).isoformat()
    assert name in files.ok("explain", *PERIODS)
    rows = list(csv.DictReader(io.StringIO(files.ok("explain", *PERIODS, "-f", "csv"))))
    assert [row["segment"] for row in rows] == [f"'{name}", ""]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ((), "no firing alert"),
        (("--group", "a"), 'compares with a reference: "d" or "e"'),
        (("--facet", "h"), '--facet is "h"'),
        (("--metric", "KL"), "can't be split"),
        (("--metric", "EO"), "needs outcomes"),
        (PERIODS[:2], "go together"),
        (("--before", "2024-01-01", *PERIODS[2:]), "Write it as"),
        (("--before", "2024-01-01..2024-01-01", *PERIODS[2:]), "is empty"),
        (("--group", "d", "--before", "2024-01-01..2024-01-05", *PERIODS[2:]), "in order"),
        (("--group", "d", "--before", "2023-01-01..2023-02-01", *PERIODS[2:]), "No stored window"),
        (("--group", "e", *PERIODS), 'no row of g = "e"'),
    ],
)
def test_a_request_that_cannot_be_answered_says_why(files, arguments, said):
    scanned(files, log((range(6), {"x": FAIR}), ([5], {"x": {"e": (3, 5)}})), 6)
    ran = files.run("explain", *arguments)
    assert (ran.status, ran.out) == (2, "")
    assert said in ran.err
