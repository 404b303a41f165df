"""Discovery on a monitor's log, in its scans and in its report."""

import html
from datetime import UTC, datetime, timedelta

import pandas as pd
import pytest

from monitor.analysis.audit.request import AuditRequest
from monitor.analysis.audit.run import run_audit
from monitor.analysis.discovery.run import audit_discovery
from monitor.outputs.report.page import audit_page
from monitor.sources.files.formats import ReadOptions, frame_table
from tests.project import Project, day

RULE = "region = West and tenure < 6"
OUTCOME = {"column": "repaid", "favorable": [1]}
KEYS = {"facets": {}, "discover": True, "features": ["region", "tenure", "debt"]}


def pocket(frame):
    return frame[(frame.region == "West") & (frame.tenure < 6)]


def stored(project, *flags):
    return project.json("discover", "--monitor", "loans", "--stored", *flags)


def report(project, *flags):
    project.ok("report", "-o", project.folder / "page.html", *flags)
    return html.unescape((project.folder / "page.html").read_text())


def test_postgres_and_files_give_the_same_answer(production, loans, tmp_path):
    (tmp_path / "files").mkdir()
    answers = []
    for project in (production, Project(tmp_path / "files")):
        project.load(loans.drop(columns=["repaid", "region"]))
        project.load(loans[["id", "region"]], "people")
        # Only the bad outcomes are listed, and some of them twice.
        bad = loans.loc[loans.repaid == 0, ["id", "repaid"]]
        project.load(pd.concat([bad, bad.head(50)]), "defaults")
        join = {"join": {"id": "id"}}
        outcome = OUTCOME | project.at("defaults") | join | {"missing": "favorable"}
        project.configure(**KEYS, outcome=outcome, attributes=project.at("people") | join)
        ids = project.folder / "review.csv"
        result = project.json("discover", "--monitor", "loans", "--ids", ids)
        assert list(pd.read_csv(ids)["id"]) == list(pocket(loans)["id"])
        project.scan(2)
        answers.append((result, stored(project)))
    assert answers[0] == answers[1]
    (finding,) = answers[0][0]["findings"]
    assert (finding["rule"], finding["rows"]) == (RULE, len(pocket(loans)))
    assert finding["rate"] == pytest.approx(pocket(loans).eval("decision != repaid").mean())


def test_a_monitor_needs_no_facets_and_its_findings_never_page(project, loans):
    project.load(loans)
    project.configure(**KEYS, outcome=OUTCOME)
    project.ok("check")
    assert project.scan(2)["rows_read"] == len(loans)
    findings = sorted(stored(project)["findings"], key=lambda own: own["window_start"])
    sizes = list(pocket(loans).groupby("at").size())
    assert [(own["rule"], own["rows"]) for own in findings] == [(RULE, n) for n in sizes]
    assert RULE in project.ok("discover", "--monitor", "loans", "--stored")
    assert (project.results(), project.alerts()) == ([], [])
    assert project.json("status")[0]["health"] == "data overdue"  # and so not blind
    assert "has no facets" in project.run("proxies", "--monitor", "loans").err
    assert project.gauge("last_success_timestamp_seconds", monitor="loans")
    before = project.dump()["revision"]
    (project.folder / "log.csv").touch()  # as a file that is unchanged isn't read again
    summary = project.scan(day(2, 23))
    assert (summary["rows_read"] > 0, project.dump()["revision"]) == (True, before)
    assert not any(str(own) in str(before) for own in pocket(loans)["id"])
    assert f"Where {RULE}, the error rate is" in report(project)


def test_error_findings_wait_for_maturity_and_the_report_honours_as_of_and_min_cell(files, loans):
    files.load(loans.assign(g=["a", "a", "b", "b"] * 1_000))
    files.configure(**KEYS | {"facets": ["g"]}, outcome=OUTCOME | {"matures_after": "5d"})
    files.scan(2)
    early = stored(files)
    assert (early["findings"], early["windows"][0]["measure"]) == ([], "decision")
    assert "not yet due" in stored(files, "--rate", "error")["windows"][0]["reason"]
    assert files.scan(8)["revised_windows"] == 0
    assert "Found in 2 of 2 windows" in report(files)
    assert RULE not in report(files, "--as-of", day(3).isoformat())
    hidden = report(files, "--min-cell", "300")
    assert ("West" in hidden, "withholds 2 discovered groups" in hidden) == (False, True)


def test_a_search_of_errors_leaves_out_decisions_that_are_not_due(files, loans):
    now = datetime.now(UTC)
    recent = loans.assign(id=loans.id + 10**6, at=now - timedelta(days=1), repaid=0)
    files.load(pd.concat([loans.assign(at=now - timedelta(days=12)), recent]))
    files.configure(**KEYS, outcome=OUTCOME | {"matures_after": "10d"})
    result = files.json("discover", "--monitor", "loans", "--to", now.isoformat())
    assert (result["rows"], result["findings"][0]["rule"]) == (len(loans), RULE)
    files.configure(**KEYS, outcome=OUTCOME | {"matures_after": "90d"})
    result = files.json("discover", "--monitor", "loans")
    assert (result["measure"], "not yet due" in result["notes"][0]) == ("decision", True)


def test_turning_the_key_on_searches_the_stored_windows(files, loans):
    files.load(loans)
    keys = {"facets": ["region"], "features": ["region", "tenure"], "outcome": OUTCOME}
    files.configure(**keys)
    files.scan(2)
    assert "discover to true" in files.run("discover", "--monitor", "loans", "--stored").err
    files.configure(**keys, discover=True)
    files.scan(2)
    assert {own["rule"] for own in stored(files)["findings"]} == {"tenure < 6"}  # and no facet


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"discover": False}, "set discover: true"),
        ({"features": []}, "discover needs features"),
        ({"strata": "region"}, "strata is for comparing groups"),
        ({"decision": {"column": "region", "type": "categories"}}, "needs a binary decision"),
    ],
)
def test_a_configuration_that_cannot_work_is_explained(files, keys, message):
    files.configure(**KEYS | keys)
    ran = files.run("discover", "--monitor", "loans")
    assert (ran.status, message in ran.err) == (2, True)


def test_an_audits_page_shows_findings_as_text(loans):
    frame = loans.assign(sex=["f", "m"] * 2_000).rename(columns={"region": "<b>region"})
    request = AuditRequest({"sex": None}, decision="decision", favorable="1", outcome="repaid")
    audit = run_audit(request, frame_table(frame, ReadOptions()))
    found = audit_discovery(audit)
    assert found.features == ["<b>region", "debt", "tenure"]
    page = audit_page(audit, "loans", min_cell=10, discovery=found)
    assert "<b>region" not in page
    assert 'Where "<b>region" = West and tenure < 6, the error rate' in html.unescape(page)
