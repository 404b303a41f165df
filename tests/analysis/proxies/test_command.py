"""`biasmon proxies` on a file and on a monitor, with synthetic applicants."""

import csv
import io

import numpy as np
import pytest

from monitor.analysis.audit.request import AuditRequest
from monitor.analysis.audit.run import run_audit
from monitor.analysis.proxies import run
from monitor.sources.files.formats import ReadOptions, frame_table
from tests.project import Project, day

FEATURES = ["hours", "height", "income"]
PREFIX = ("--attribution-prefix", "shap_")


@pytest.fixture
def path(tmp_path, applicants):
    applicants.to_csv(tmp_path / "people.csv", index=False)
    return tmp_path / "people.csv"


def log_twice(project, applicants):
    """Each person is decided on day 0 and on day 40, and their sex is in another table."""
    people = applicants.assign(who=[f"p{i}" for i in range(len(applicants))])
    people["income"] = people["income"].where(people.index % 9 > 0)
    project.load(people[["who", "sex"]], "people")
    for on in (0, 40):
        ids = np.arange(len(people)) + 10_000 * on
        project.load(people.drop(columns="sex").assign(id=ids, at=day(on), decision=ids % 2))
    attributes = project.at("people") | {"join": {"who": "who"}}
    project.write(project.monitor(facets=["sex"], features=FEATURES, attributes=attributes))


def test_the_table_names_the_influential_proxy_and_fits_a_terminal(files, path, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    out = files.ok("proxies", path, "--facet", "sex", *PREFIX)
    assert 'Influential proxy: "hours". Other proxy: "height".' in out
    assert "Gap in mean attribution for female" in out
    assert max(map(len, out.splitlines())) <= 80


@pytest.mark.usefixtures("base_install")
class TestOnTheBaseInstall:
    def test_features_default_to_the_other_columns(self, files, path):
        flags = ("--facet", "sex", "--decision", "shap_income", "--favorable", ">0")
        flags += ("--attribution", "hours=shap_hours", "--score", "shap_height")
        rows = list(csv.DictReader(io.StringIO(files.ok("proxies", path, *flags, "-f", "csv"))))
        assert [row["feature"] for row in rows] == ["height", "hours", "income", "", ""]
        assert [row["influential"] for row in rows[:3]] == ["", "true", ""]

    def test_a_european_export_gives_the_same_answer(self, files, path, applicants):
        other = path.with_name("other.csv")
        applicants.to_csv(other, sep=";", decimal=",", encoding="utf-16", index=False)
        one, two = (files.json("proxies", p, "--facet", "sex", *PREFIX) for p in (path, other))
        assert one == two

    def test_rules_and_intersections_make_groups(self, files, path):
        flags = ("--facet", "sex", "--facet", "income=<0", "--intersection", "sex,income")
        found = files.json("proxies", path, *flags, "--feature", "hours")
        assert {r["group"] for r in found if r["proxy"]} == {
            "female",
            "female & < 0",
            "female & >= 0",
        }

    def test_users_text_stays_text(self, files, path, applicants):
        applicants.rename(columns={"hours": "[red]\x1b[2J"}).to_csv(path, index=False)
        out = files.ok("proxies", path, "--facet", "sex", "--feature", "[red]\x1b[2J")
        assert "[red]\\x1b[2J" in out
        assert "\x1b" not in out

    def test_an_audit_gives_the_same_records(self, files, path, applicants):
        request = AuditRequest(
            {"sex": None}, decision="income", favorable="> 0", features=["hours"]
        )
        audit = run_audit(request, frame_table(applicants, ReadOptions()))
        expected = files.json("proxies", path, "--facet", "sex", "--feature", "hours")
        assert run.audit_proxies(audit).records == expected

    def test_a_monitor_defaults_to_its_latest_days_and_stores_nothing(self, project, applicants):
        log_twice(project, applicants)
        before = set(project.folder.iterdir())
        out = project.ok("proxies", "--monitor", "loans")
        assert "loans, 2024-01-12 to 2024-02-10: 1,200 rows\n" in out
        assert set(project.folder.iterdir()) == before
        ran = project.run("proxies", "--monitor", "loans", "--from", "2024-01-01")
        assert "2,400 rows, of which 1,200 are used" in ran.out
        assert '1,200 rows repeat another\'s "who"' in ran.err
        ran = project.run("proxies", "--monitor", "loans", "--to", "2023-01-01")
        assert (ran.status, "has no rows from 2022-12-02" in ran.err) == (2, True)


def test_postgres_and_files_draw_the_same_sample(tmp_path, database, applicants, monkeypatch):
    monkeypatch.setattr(run, "SAMPLE_ROWS", 800)
    answers = []
    for project in (Project(tmp_path), Project(tmp_path, database)):
        log_twice(project, applicants)
        answers.append(project.json("proxies", "-m", "loans", "--from", "2024-01-01", *PREFIX))
    assert answers[0] == answers[1]
    first = answers[0][0]
    assert first["feature"] == "height"
    assert 400 <= first["n_group"] + first["n_reference"] <= 820


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("", "Name a protected attribute with --facet"),
        ("--facet sx", 'Did you mean "sex"'),
        ("--facet sex=m", '"female" and "male". Use one of those'),
        ("--facet hours", "more than the limit of 250 groups"),
        ("--facet sex --feature hors", '--feature names the column "hors"'),
        ("--facet sex --attribution hours", "Write it as in age=shap_age"),
        ("--facet sex --attribution hours=nope", '--attribution names the column "nope"'),
        ("--facet sex --attribution-prefix lime_", "no column is called that"),
        ("--facet sex --person who", '--person names the column "who"'),
        ("--facet sex --from 2024-01-01", "--from is for --monitor"),
        ("--facet sex --monitor loans", "and not both"),
    ],
)
def test_bad_input_is_explained(files, path, flags, words):
    ran = files.run("proxies", path, *flags.split())
    assert (ran.status, ran.out) == (2, "")
    assert words in ran.err
