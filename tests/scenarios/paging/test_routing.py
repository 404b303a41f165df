"""The Alertmanager files: where an alert goes, and what Slack and PagerDuty would be sent."""

import subprocess
from datetime import UTC, datetime
from urllib.parse import urlsplit

import pytest

from tests.scenarios.paging.shipped import ALERTMANAGER, quick_example, read_yaml
from tests.servers.alertmanager import alertmanager, inbox
from tests.servers.process import wait_for
from tests.servers.programs import program

SHIPPED = ALERTMANAGER / "alertmanager.yml"
DASHBOARD = "http://localhost:3000/d/biasmon-monitor?var-monitor=loans"
RUNBOOK = "http://localhost:9712/runbook"


def amtool(*arguments):
    ran = subprocess.run([program("amtool"), *arguments], capture_output=True, text=True)
    assert ran.returncode == 0, ran.stdout + ran.stderr
    return ran.stdout.strip()


@pytest.mark.parametrize("name", ["alertmanager.yml", "slack-pagerduty.example.yml"])
def test_the_configuration_and_its_templates_are_valid(name):
    assert "1 templates" in amtool("check-config", ALERTMANAGER / name)


def test_as_shipped_it_starts_with_no_secrets_and_can_send_only_to_its_own_host(tmp_path):
    nobody, *receivers = read_yaml(SHIPPED)["receivers"]
    assert nobody == {"name": "nobody"}
    for receiver in receivers:
        assert receiver.keys() == {"name", "webhook_configs"}
        assert {urlsplit(w["url"]).hostname for w in receiver["webhook_configs"]} == {"127.0.0.1"}
    with alertmanager(tmp_path, SHIPPED) as server:
        assert server.alerts() == []


@pytest.mark.parametrize(
    ("labels", "receiver"),
    [
        ("owner=credit-risk severity=page", "credit-risk-pages"),
        ("owner=credit-risk severity=ticket", "credit-risk-tickets"),
        ("owner=credit-risk-eu severity=page", "fallback-pages"),
        ("owner=unassigned severity=ticket", "fallback-tickets"),
        ("job=biasmon severity=page", "fallback-pages"),
        ("owner=credit-risk severity=none", "nobody"),
    ],
)
def test_an_alert_goes_to_one_receiver_by_its_owner_and_severity(labels, receiver):
    route = ("config", "routes", "test", f"--config.file={SHIPPED}")
    assert amtool(*route, *labels.split()) == receiver


def test_the_example_holds_back_what_the_shipped_file_does():
    shipped, example = map(read_yaml, (SHIPPED, ALERTMANAGER / "slack-pagerduty.example.yml"))
    assert example["inhibit_rules"] == shipped["inhibit_rules"]
    assert example["route"]["routes"][0] == shipped["route"]["routes"][0]


@pytest.fixture
def example(tmp_path):
    with inbox() as box, alertmanager(tmp_path, quick_example(tmp_path, box)) as server:
        yield server, box


def alert(name, summary, **labels):
    return {
        "labels": {"alertname": name, "monitor": "loans", "owner": "credit-risk"} | labels,
        "annotations": {
            "summary": summary,
            "description": "More.",
            "dashboard_url": DASHBOARD,
            "runbook_url": f"{RUNBOOK}#{name.lower()}",
        },
        # An alert older than group_wait is sent at once, without those posted beside it.
        "startsAt": datetime.now(UTC).isoformat(),
    }


def ended(firing):
    return firing | {"endsAt": datetime.now(UTC).isoformat()}


def sent(example, path, *alerts):
    """What Alertmanager sends next, once it has these alerts."""
    server, box = example
    before = len(box.at(path))
    server.post(alerts)
    return wait_for(lambda: box.at(path)[before:], f"a message at {path}")[0]


def test_pagerduty_gets_one_incident_that_stays_open_until_its_last_alert_ends(example):
    page = {"severity": "page", "topic": "fairness"}
    drift = alert("BiasmonDrift", 'DPPL drifted for "a & b".', **page)
    limit = alert("BiasmonLimitBreached", "DI is low.", **page)

    opened = sent(example, "/pagerduty", drift, limit)
    assert opened["event_action"] == "trigger"
    assert opened["payload"]["summary"] == 'DPPL drifted for "a & b". (2 alerts in all)'
    assert (opened["payload"]["severity"], opened["payload"]["source"]) == ("critical", "loans")
    assert opened["payload"]["custom_details"]["firing"] == (
        'DPPL drifted for "a & b". More.\nDI is low. More.\n'
    )
    assert opened["links"] == [
        {"text": "Dashboard", "href": DASHBOARD},
        {"text": "Runbook", "href": f"{RUNBOOK}#biasmondrift"},
    ]

    updated = sent(example, "/pagerduty", ended(drift))
    assert (updated["event_action"], updated["payload"]["summary"]) == ("trigger", "DI is low.")
    assert updated["links"][1]["href"] == f"{RUNBOOK}#biasmonlimitbreached"

    closed = sent(example, "/pagerduty", ended(limit))
    assert closed["event_action"] == "resolve"
    assert closed["payload"]["summary"] == "Resolved: DI is low."
    assert opened["dedup_key"] == updated["dedup_key"] == closed["dedup_key"]


def test_slack_gets_a_group_as_plain_text_whatever_it_is_called(example):
    ticket = {"severity": "ticket", "topic": "data"}
    odd = alert("BiasmonDataCheck", '"<!channel> & *女* `_x_`" is new.', group="1", **ticket)
    plain = alert("BiasmonDataCheck", '"b" is new.', group="2", **ticket)
    escaped = '"&lt;!channel&gt; &amp; *女* `_x_`" is new.'

    (message,) = sent(example, "/slack", odd, plain)["attachments"]
    assert (message["title"], message["title_link"]) == ("loans, data: 2 firing", DASHBOARD)
    assert (message["text"], message["fallback"]) == (f'{escaped}\n"b" is new.\n', escaped)
    assert message["mrkdwn_in"] == ["fields"]
    assert [field["value"] for field in message["fields"]] == [
        f"<{DASHBOARD}|Dashboard> <{RUNBOOK}#biasmondatacheck|Runbook>"
    ]

    (message,) = sent(example, "/slack", ended(odd))["attachments"]
    assert message["text"] == f'"b" is new.\nResolved: {escaped}\n'

    (message,) = sent(example, "/slack", ended(plain))["attachments"]
    assert (message["title"], message["color"]) == ("loans, data: resolved", "good")
