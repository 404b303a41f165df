"""The pages for a board and for an examiner, and their findings. All the data is synthetic."""

import json
import re
import shlex

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from tests.analysis.audit.mortgages import mortgages
from tests.analysis.audit.test_by_group import mixed_places
from tests.outputs.report.pages import Page, audited, entries, page_of, people, report
from tests.project import Project, day, days
from tests.servers.browser import chromium

FAIR, BIASED = {"a": (300, 500), "d": (300, 500)}, {"a": (300, 500), "d": (100, 500)}
HIRING = {
    ("male", "white"): (240, 400),
    ("female", "white"): (236, 400),
    ("male", "black"): (60, 200),
    ("female", "black"): (60, 200),
    ("male", "asian"): (45, 100),
    ("female", "asian"): (45, 100),
}


def test_each_gap_is_one_finding_and_the_widest_comes_first(tmp_path):
    frame = people(HIRING, "sex", "race")
    frame["points"] = 10 * frame["decision"] + np.arange(len(frame)) % 7
    options = {"intersections": [["sex", "race"]], "score": "points", "metrics": ["DI"]}
    examined = entries(audited(tmp_path, frame, "sex", "race", reader="examiner", **options))
    about_gaps = [own for own in examined if "race =" in own]
    assert len(about_gaps) == 2
    assert "For race = black, favorable decisions are 29.5 points less common" in examined[0]
    assert "The gap also shows in" in examined[0]
    assert "For race = asian, favorable decisions are 14.5 points less common" in examined[1]
    plain = entries(audited(tmp_path, frame, "sex", "race", **options))
    assert len([own for own in plain if "black" in own]) == 1


@pytest.fixture(scope="module")
def examined(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hmda")
    flags = ("--preset", "hmda", "--control", "income", "--control", "loan_purpose")
    return folder, page_of(folder, mortgages(), *flags, "--for", "examiner")


def test_an_examiner_gets_the_population_and_raw_and_adjusted_gaps(examined):
    page, every = examined[1], mortgages()
    rows = every.query(
        "action_taken <= 3 and derived_race in ('White', 'Black or African American')"
    )
    rows = rows.assign(denied=(rows.action_taken == 3) * 1, black=rows.derived_race != "White")
    fit = smf.logit("denied ~ black + income + C(loan_purpose)", rows).fit(disp=0)
    effect = fit.predict(rows.assign(black=True)) - fit.predict(rows.assign(black=False))
    white, black = rows.groupby("black")["denied"].mean()
    row = page.table("gaps", "derived_race")["black or african american"]
    assert [cell.split()[0] for cell in row[4:]] == [
        f"{100 * (black - white):.1f}",
        f"{100 * effect.mean():.1f}",
        f"{np.exp(fit.params['black[T.True]']):.3f}",
    ]
    assert "black or african american" in entries(page)[0]
    assert "basis points" in entries(page)[0]
    steps = page.table("population", "From rows read to the population")
    withdrawn = steps["Less those withdrawn by the applicant (action_taken 4)"]
    assert withdrawn[1] == str((every["action_taken"] == 4).sum())
    assert "debt-to-income ratio" in page.section("breakdowns").text
    assert "2 or more minority races" not in page.section("gaps").text  # under 10 people
    assert not re.search("complian|illegal", page.text.lower())


@pytest.mark.slow
def test_its_command_makes_the_same_page_again(examined, monkeypatch):
    folder, page = examined
    (command,) = re.findall(r"<pre>(.*?)</pre>", page.section("reproduce").markup)
    monkeypatch.chdir(folder)
    Project(folder).ok(*shlex.split(Page(command).text)[1:])
    assert (folder / "report.html").read_text(encoding="utf-8") == page.markup


@pytest.fixture(scope="module")
def fleet(tmp_path_factory):
    """One monitor has a past incident and a firing one, one is fair, and one is broken."""
    project = Project(tmp_path_factory.mktemp("fleet"))
    story = [FAIR, BIASED, BIASED, FAIR, FAIR, FAIR, FAIR, FAIR, BIASED, BIASED]
    project.load(pd.concat(days([n], own, model="v1") for n, own in enumerate(story)))
    project.load(days(range(10), FAIR), "cards")
    loans = project.monitor(metrics=["DI", "DPPL"], segments=["model"])
    cards = project.monitor(name="cards", source={"path": "cards.csv"}, metrics=["DI"])
    project.write(loans, cards)
    project.ok("scan", "--now", day(10).isoformat())
    project.write(loans, cards, project.monitor(name="pricing", facets=7))
    project.ok("ack", "loans", "--by", "Dana", "--note", "Rolling back <b>v2</b>.")
    project.ok("mute", "loans", "--for", "1d", "--by", "Dana", "--reason", "Rollback under way.")
    return project


def test_an_examiner_gets_incidents_with_what_was_done_and_mutes(fleet):
    page = report(fleet, "loans", "--for", "examiner", "--fact", "Prepared by=Model risk")
    said = page.section("incidents").text
    assert said.index("From 2024-01-09 still firing") < said.index("From 2024-01-02 resolved")
    assert "Rolling back <b>v2</b>. Dana" in said
    assert "Rollback under way. by Dana" in said
    assert "Prepared by Model risk" in page.text
    assert "An alert is firing for g = d" in entries(page)[0]
    assert "Nothing stands out" not in page.text + report(fleet, "loans").text
    again, figures = (
        shlex.split(Page(own).text)[1:]
        for own in re.findall(r"<pre>(.*?)</pre>", page.section("reproduce").markup)
    )
    assert report(fleet, *again[1:-2]).markup == page.markup
    (ratio,) = [own["value"] for own in json.loads(fleet.ok(*figures)) if own["metric"] == "DI"]
    assert ratio == pytest.approx(2200 / 3000)
    assert page.table("gaps", "g")["d"][3].startswith("0.733")


def test_a_board_gets_the_whole_fleet_in_plain_words(fleet):
    page = report(fleet, "--for", "board", "--to", "2024-02-01")
    loans, pricing, cards = entries(page)
    assert loans.startswith("Act loans (10,000 decisions) Where g is d, 20 in 100 had a favorable")
    assert "since 2024-01-09, against 60 in 100 for a" in loans
    assert "Dana wrote: “Rolling back <b>v2</b>.”" in loans
    assert pricing.startswith("Not known pricing It is not being watched")
    assert cards.startswith("No flag cards")
    assert not re.search(r"\b(DI|DPPL|EO|p [<=]|interval)\b", page.text)
    assert "decisions have not arrived" in entries(report(fleet, "cards", "--for", "board"))[0]


@pytest.mark.parametrize("reader", ["board", "examiner"])
def test_a_small_group_has_no_figures(tmp_path, reader):
    frame = people({"a": (600, 1000), "b": (200, 500), "tiny": (1, 7)}, "g")
    page = audited(tmp_path, frame, "g", reader=reader)
    assert not re.search(
        r"14\.3%|14 in 100|40\.0%|\b500\b", page.text
    )  # b alone would give it away
    assert "b (with suppressed)" in entries(page)[0]


def test_both_estimates_are_shown_and_their_disagreement_is_a_finding(tmp_path):
    flags = ["--decision", "decision", "--favorable", "1", "--facet", "race=white"]
    flags += ["--probability", "black=p_black", "--probability", "white=others", "--metric", "DI"]
    page = page_of(tmp_path, mixed_places(), *flags)
    assert "disagree about the limit on DI" in page.findings
    assert "weighted estimate is 0.891, and the corrected one 0.625" in page.findings


def test_a_gap_that_only_vanishes_within_strata_is_no_paradox(tmp_path):
    counts = {("a", "x"): (640, 800), ("d", "x"): (161, 200), ("a", "y"): (40, 200)}
    frame = people(counts | {("d", "y"): (160, 800)}, "g", "s")
    page = audited(tmp_path, frame, "g", strata="s")
    assert page.table("metrics", "g: d, against a")
    assert "-0.00" in page.section("metrics").text
    assert "Simpson" not in page.text


def test_fliptest_is_beside_its_value_at_parity(tmp_path):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"g": ["a", "a", "d"] * 3_000, "x": random.random(9_000)})
    frame["decision"] = (frame.index % 10 < 7) * 1
    page = audited(tmp_path, frame, "g", features=["x"], metrics=["FT"])
    (row,) = page.table("metrics", "g: d, against a").values()
    value, parity = map(float, row[1].split()[:2])
    assert "if groups were treated alike" in row[1]
    # Three or more of five say yes with probability 0.837.
    assert (value, parity) == pytest.approx((0.137, 0.137), abs=0.025)


def test_scores_overrides_and_reasons_have_tables_that_withhold_small_cells(tmp_path):
    """Of c's 100, only 4 are denied. So b's denials are withheld too, as their cover."""
    counts = {"a": (100, 200), "d": (50, 150), "b": (60, 100), "c": (96, 100)}
    frame = people(counts, "g")
    of_d, denied, place = frame["g"] == "d", frame["decision"] == 0, frame.groupby("g").cumcount()
    frame["final"] = frame["decision"].mask((frame["g"] == "a") & (place >= 180), 1)
    frame["why"] = np.where(denied, np.where(of_d & (place < 110), "debt", "history"), "")
    frame["points"], frame["repaid"] = frame["decision"] + 1, (place % 5 > of_d * 1) * 1
    options = {"final": "final", "reasons": ["why"], "score": "points", "outcome": "repaid"}
    options["metrics"] = ["DI", "CAL_GAP", "OVERRIDE_GAP", "REASON_GAP"]
    page = audited(tmp_path, frame, "g", reader="examiner", **options)
    overrides = page.table("breakdowns", "Overrides")
    assert overrides["g: a"][1] == "20.0% of 100"
    assert overrides["g: d"][3:] == ["0.667", "0.556"]  # a third, over 50% and then 60%
    assert [overrides[f"g: {name}"][1] for name in "bc"] == ["suppressed"] * 2
    reasons = page.table("breakdowns", "Reasons that differ most")
    assert reasons["g: d"][1:4] == ["debt", "60.0% of 100", "0.0% of 100"]
    assert (reasons["g: b"][1:], "g: c" in reasons) == (["suppressed"], False)
    bands = page.table("breakdowns", "Favorable outcomes by score, for g: d")
    assert (bands["d"][1:], bands["a"][1:]) == (["60%", "60%"], ["80%", "80%"])
    assert "(CAL_GAP)" not in entries(page)[0]  # at one score, d does worse: it is not underrated
    assert "override gap (OVERRIDE_GAP) is 0.100" in entries(page)[0]


def test_reader_flags_need_a_report(tmp_path):
    ran = Project(tmp_path).run("audit", "loans.csv", "--for", "board")
    assert (ran.status, "Add --report FILE.html" in ran.err) == (2, True)


def printed_pages(browser, markup):
    """On both papers, and without the appendix."""
    page = browser.new_page()
    page.set_content(markup)
    page.evaluate("document.querySelector('#appendix')?.remove()")
    return max(page.pdf(format=paper).count(b"/Type /Page\n") for paper in ("A4", "Letter"))


@pytest.mark.slow
def test_the_body_prints_on_eight_pages_and_the_board_on_one(tmp_path):
    random, rows = np.random.default_rng(0), 9_000
    facets = {name: random.integers(0, 12, rows) for name in ("race", "age", "region")}
    inputs = {f"factor_{n}": random.normal(size=rows) for n in range(9)}
    worse = sum(facets.values()) / 33
    frame = pd.DataFrame(inputs).assign(
        **{name: [f"a long name for the group {n}" for n in own] for name, own in facets.items()},
        decision=(random.random(rows) > worse**0.7) * 1,
        repaid=(random.random(rows) > worse / 2) * 1,
        rate=(5 + worse + random.normal(size=rows) / 4).round(1),
        fees=(900 + 400 * worse + random.normal(size=rows) * 50).round(-1),
    )
    flags = ["--decision", "decision", "--favorable", "1", "--outcome", "repaid"]
    flags += [
        word for name in facets for word in ("--facet", f"{name}=a long name for the group 0")
    ]
    flags += [word for name in inputs for word in ("--control", name)]
    flags += ["--price", "rate", "--price", "fees"]
    project = Project(tmp_path)
    project.load(days(range(2), {"a": (300, 500), "w" * 90: (100, 500), "e": (90, 500)}))
    names = [f"{'a_long_name_' * 4}{n}" for n in range(14)]
    project.write(*(project.monitor(name=name, metrics=["DI"]) for name in names))
    project.ok("scan", "--now", day(2).isoformat())
    for name in names[:6]:
        project.ok("ack", name, "--by", "Dana " * 30, "--note", "WORDS AND MORE WORDS " * 40)
    with chromium() as browser:
        body = printed_pages(browser, page_of(tmp_path, frame, *flags, "--for", "examiner").markup)
        boards = (
            page_of(tmp_path, frame, *flags, "--for", "board"),
            report(project, "--for", "board"),
        )
        assert body <= 8
        assert [printed_pages(browser, own.markup) for own in boards] == [1, 1]


def test_a_board_is_told_when_a_limit_on_an_adjusted_gap_could_not_be_checked(tmp_path):
    flags = ["--decision", "decision", "--favorable", "1", "--facet", "g=a", "--control", "x"]
    flags += ["--limit", "ADJ_OR<=1.2", "--for", "board"]
    (entry,) = entries(page_of(tmp_path, people(FAIR, "g").assign(x=1), *flags))
    assert entry.startswith("Not known")
    assert "the gap is not known for any group" in entry


@pytest.mark.parametrize(("cited", "chance"), [(13, True), (20, False)])
def test_a_board_is_told_when_a_value_past_its_limit_could_be_chance(tmp_path, cited, chance):
    """Of 20 denials, against 100 of 200: Fisher's p is 0.24 for 13, and under 0.001 for 20."""
    frame = people({"a": (300, 500), "d": (30, 50)}, "g").assign(why="debt")
    frame.loc[[*range(300, 400), *range(530, 530 + cited)], "why"] = "income"
    flags = ["--decision", "decision", "--favorable", "1", "--facet", "g=a", "--reasons", "why"]
    flags += ["--limit", "REASON_GAP<=0.1", "--for", "board"]
    (entry,) = entries(page_of(tmp_path, frame, *flags))
    assert "turned down for different reasons" in entry
    assert ("That could be chance." in entry) == chance
