"""The runbook and the paging page keep in step with the rules and the command."""

import re
import shlex

import pytest
import typer.main

from monitor.cli import app
from monitor.outputs.web import runbook
from tests.paths import ROOT
from tests.scenarios.manual.pages import DOCS, anchors, links
from tests.scenarios.paging.shipped import PROMETHEUS, alert_rules

RUNBOOK, PAGING = DOCS / "runbook.md", DOCS / "guides" / "set-up-paging.md"

# Notifications that were already sent link to these. Add to the list, and never change an entry.
RELEASED_ANCHORS = (
    "biasmonlimitbreached",
    "biasmondrift",
    "biasmondatacheck",
    "biasmonpastincident",
    "biasmonscanstale",
    "biasmondatastale",
    "biasmonconfiginvalid",
    "biasmonexporterdown",
    "biasmonexporterabsent",
    "biasmonnotificationsstuck",
    "biasmonunmuted",
)
OPENINGS = {
    "page": "Page",
    "ticket": "Ticket",
    "none": "Sent to nobody",
    None: "Sent with its alert",
}


def sections(level):
    text = RUNBOOK.read_text(encoding="utf-8")
    return dict(re.findall(rf"(?ms)^{level} (\w+)\n(.*?)(?=^##|\Z)", text))


def test_each_rule_links_to_a_section_of_its_own_name():
    rules = alert_rules()
    assert sorted(sections("##")) == sorted(rule["alert"] for rule in rules)
    for rule in rules:
        assert rule["annotations"]["runbook_url"].endswith(f"#{rule['alert'].lower()}")
        opening = OPENINGS[rule["labels"].get("severity")]
        assert sections("##")[rule["alert"]].lstrip().startswith(f"**{opening}.**")


@pytest.mark.parametrize("anchor", RELEASED_ANCHORS)
def test_links_that_were_already_sent_work_in_the_file_and_on_the_served_page(anchor):
    assert anchor in anchors(RUNBOOK)
    assert f'<h2 id="{anchor}">' in str(runbook.whole())


def test_the_served_page_gives_other_pages_by_their_paths():
    served = str(runbook.whole())
    others = {file.relative_to(ROOT).as_posix() for file, _ in links(RUNBOOK) if file != RUNBOOK}
    assert others
    assert set(re.findall(r"\(<code>(docs/.+?)</code>\)", served)) == others
    assert re.findall(r'href="(?!#|https?:)', served) == []


def test_each_data_check_has_a_section():
    source = (ROOT / "monitor" / "alerting" / "data.py").read_text(encoding="utf-8")
    checks = set(re.findall(r'AlertKey\("data", [^)]*"([A-Z_]+)"\)', source))
    assert set(sections("###")) == checks


def test_the_table_of_alerts_gives_each_rules_wait_and_labels():
    row = r"(?m)^\| \[(\w+)\]\(\.\./runbook.md#(\w+)\) \|[^|]+\| ?(\w*) \| (\w+) \| (\w+) \|$"
    assert re.findall(row, PAGING.read_text(encoding="utf-8")) == [
        (rule["alert"], rule["alert"].lower(), rule.get("for", ""), *rule["labels"].values())
        for rule in alert_rules()
        if "topic" in rule["labels"]
    ]


@pytest.mark.parametrize(
    "path", [RUNBOOK, PAGING, PROMETHEUS / "rules_test.yml"], ids=lambda path: path.name
)
def test_every_biasmon_command_that_a_reader_is_given_parses(path):
    text = path.read_text(encoding="utf-8")
    blocks = "".join(re.findall(r"(?s)```sh\n(.*?)```", text))
    lines = re.findall(r"(?m)^biasmon .+", blocks) + re.findall(r"`(biasmon [^`]+)`", text)
    assert lines
    commands = typer.main.get_command(app).commands
    for line in lines:
        _, name, *arguments = shlex.split(line)
        commands[name].make_context(line, arguments)  # raises on a usage error
