"""From rows in Postgres to the owner's webhook, through the shipped rules and routing.

`biasmon run` scans, and its own exporter is a second replica beside `biasmon serve`. The servers
are shared, so each test configures monitors with names of its own.
"""

from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from urllib.error import HTTPError

import pandas as pd
import pytest

from monitor.store.schema import VERSION_TABLE
from tests.project import BIASMON, Project, decisions
from tests.scenarios.paging.shipped import quick_routing, quick_rules
from tests.servers.alertmanager import Alertmanager, Inbox, alertmanager, inbox
from tests.servers.postgres import Postgres
from tests.servers.process import free_port, running, wait_for
from tests.servers.prometheus import Prometheus, open_url, prometheus

GROUP = 'o\'neil "女" \\ <b>'
QUOTED = r'''"o'neil \"女\" \\ <b>"'''
FAIR = {"a": (300, 500), GROUP: (300, 500)}
BIASED = {"a": (300, 500), GROUP: (120, 500)}  # DI 0.24 / 0.6 = 0.4, DPPL 0.36
ALL_DENIED = {"a": (0, 500), GROUP: (0, 500)}
LOW_DI = (
    f"DI for g = {GROUP} against a is 0.400; the evidence so far puts it below the limit of 0.8."
)
PAGES, TICKETS = "/credit-risk/pages", "/credit-risk/tickets"


@dataclass(frozen=True)
class Stack:
    folder: Path
    postgres: Postgres
    project: Project
    exporter_port: int
    scanner_port: int
    prometheus: Prometheus
    alertmanager: Alertmanager
    inbox: Inbox

    def decide(self, name, *windows):
        """Appends a count window of 1,000 rows for each set of counts."""
        database, frames = self.project.database, []
        exists = database.execute("SELECT to_regclass(%s)", [name])[0][0]
        done = database.execute(f"SELECT count(*) / 1000 FROM {name}")[0][0] if exists else 0
        for number, counts in enumerate(windows, done):
            frame = decisions(counts, on=number, version="v2" if counts is BIASED else "v1")
            # The first window spans days, so the next is never overdue while a test runs.
            age = timedelta(hours=100 - number) if number else timedelta(days=30)
            frame["at"] = datetime.now(UTC) - age
            frames.append(frame)
        self.project.load(pd.concat(frames), name)

    def monitor(self, name, owner="credit-risk", **keys):
        keys = {"window": {"rows": 1000}, "schedule": "1s"} | keys
        return self.project.monitor(name=name, owner=owner, source={"table": name}, **keys)

    @contextmanager
    def scanning(self, *monitors):
        self.project.write(*monitors)
        argv = [BIASMON, "run", "--port", str(self.scanner_port), "-c", self.project.config]
        with running(argv, self.folder / "scanner.log"):
            for name in (monitor["name"] for monitor in monitors):
                self.wait_until(
                    f'count(biasmon_last_success_timestamp_seconds{{monitor="{name}"}} > 0) == 2'
                )
            yield

    def start_of(self, name, number):
        """Of a window counted from 0, which is the end of the one before."""
        ends = sorted({own["window_end"] for own in self.project.results("-m", name)})
        return f"{datetime.fromisoformat(ends[number - 1]).astimezone(UTC):%Y-%m-%d %H:%M} UTC"

    def wait_until(self, promql):
        wait_for(lambda: self.prometheus.query(promql), promql)

    def notifications(self, name, topic):
        """As (webhook, body), oldest first."""
        return [
            (path, body)
            for path, body in self.inbox.received
            if (body["groupLabels"].get("monitor"), body["groupLabels"]["topic"]) == (name, topic)
        ]

    def notified(self, name, topic, status):
        """Waits until the latest notification has this status, and returns it."""

        def latest():
            return [n for n in self.notifications(name, topic)[-1:] if n[1]["status"] == status]

        return wait_for(latest, f"a {status} notification on {topic} for {name}")[0]


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    folder, exporter_port, scanner_port = tmp_path_factory.mktemp("stack"), free_port(), free_port()
    with Postgres() as postgres:
        database = postgres.create_database()
        project = Project(folder, database, database.url)
        project.configure()
        serve = [BIASMON, "serve", "--port", str(exporter_port), "-c", project.config]
        with (
            running(serve, folder / "exporter.log"),
            inbox() as box,
            alertmanager(folder, quick_routing(folder, box)) as router,
            prometheus(
                folder,
                exporter_port,
                replica_ports=[scanner_port],
                rule_files=[quick_rules(folder)],
                alertmanager_port=router.port,
            ) as server,
        ):
            yield Stack(folder, postgres, project, exporter_port, scanner_port, server, router, box)


def summaries(body):
    return sorted(alert["annotations"]["summary"] for alert in body["alerts"])


def test_biased_rows_call_the_owners_webhook_once_and_fair_rows_resolve_it(stack):
    policy = {"limits": {"DI": {"min": 0.8}}, "drift": {"baseline": {"windows": 2}}}
    for name in ("cards", "hiring"):
        stack.decide(name, FAIR, FAIR)
    cards = stack.monitor("cards", alerts=policy, segments=["version"])
    cause = (
        'Leading cause: version = "v2", which is new. How people were treated there accounts for'
    )
    with stack.scanning(cards, stack.monitor("hiring", "people")):
        assert stack.notifications("cards", "fairness") == []

        stack.decide("cards", BIASED)
        _, page = stack.notified("cards", "fairness", "firing")
        drift, limit = summaries(page)
        since = stack.start_of("cards", 2)
        assert limit == (
            f"cards is outside its DI limit for g = {QUOTED}, since {since}. {LOW_DI} {cause} "
            "-0.600 of the -0.600 change in DI. Owner: credit-risk."
        )
        # 0.02 + 2 * sqrt(2 * 0.6 * 0.4 / 1000) = 0.064
        assert drift == (
            f"cards has drifted on DPPL for g = {QUOTED}, since {since}. DPPL for g = {GROUP} "
            "against a is 0.360; the evidence so far puts it above 0.064, the edge of the range "
            f"around its baseline of 0.000. {cause} +0.360 of the +0.360 change in DPPL. "
            "Owner: credit-risk."
        )
        assert page["commonLabels"] == {
            "monitor": "cards",
            "owner": "credit-risk",
            "facet": "g",
            "group": GROUP,
            "severity": "page",
            "topic": "fairness",
        }
        assert page["commonAnnotations"]["dashboard_url"] == (
            "http://localhost:3000/d/biasmon-monitor?var-monitor=cards"
        )
        assert {alert["annotations"]["runbook_url"] for alert in page["alerts"]} == {
            "http://localhost:9712/runbook#biasmondrift",
            "http://localhost:9712/runbook#biasmonlimitbreached",
        }
        assert stack.notifications("hiring", "fairness") == []

        stack.decide("hiring", BIASED)
        stack.notified("hiring", "fairness", "firing")
        assert stack.notifications("cards", "fairness") == [(PAGES, page)]

        stack.decide("cards", *[FAIR] * 20)
        stack.notified("cards", "fairness", "resolved")
    assert {webhook for webhook, _ in stack.notifications("cards", "fairness")} == {PAGES}
    ((webhook, other),) = stack.notifications("hiring", "fairness")
    assert (webhook, other["status"]) == ("/fallback/pages", "firing")


@pytest.mark.slow
def test_an_alert_outlasts_an_undefined_value_and_ends_when_its_monitor_is_removed(stack):
    stack.decide("leases", FAIR, BIASED, ALL_DENIED)
    stack.decide("kept", FAIR)
    with stack.scanning(stack.monitor("leases"), stack.monitor("kept")):
        _, page = stack.notified("leases", "fairness", "firing")
        assert summaries(page) == [
            f"leases is outside its DI limit for g = {QUOTED}, since "
            f"{stack.start_of('leases', 1)}. {LOW_DI} Owner: credit-risk."
        ]
        latest = "The latest value is undefined; the lower limit is 0.8."
        assert latest in page["commonAnnotations"]["description"]
        stack.project.write(stack.monitor("kept"))
        assert stack.notified("leases", "fairness", "resolved")[0] == PAGES


@pytest.mark.slow
def test_bad_data_and_an_incident_that_is_over_are_tickets_and_ack_closes_the_second(stack):
    stack.decide("mortgages", FAIR, FAIR)
    with stack.scanning(stack.monitor("mortgages")):
        half_unknown = {"a": (150, 250), GROUP: (150, 250), None: (300, 500)}
        stack.decide("mortgages", BIASED, *[FAIR] * 20, half_unknown)

        webhook, ticket = stack.notified("mortgages", "data", "firing")
        assert webhook == TICKETS
        assert summaries(ticket) == [
            "mortgages fails the ATTRIBUTE_COVERAGE check for g, since "
            f"{stack.start_of('mortgages', 23)}. 50.0% of rows have a known g; 100.0% is usual. "
            "The limit is 95.0%. Owner: credit-risk."
        ]
        webhook, ticket = stack.notified("mortgages", "review", "firing")
        assert webhook == TICKETS
        (summary,) = summaries(ticket)
        assert summary.startswith(
            f"mortgages had a limit incident on DI for g = {QUOTED} that was over before it was "
            f"found. In the window of {stack.start_of('mortgages', 2)[:10]}"
        )
        assert summary.endswith(f"{LOW_DI} Owner: credit-risk.")

        stack.project.ok("ack", "mortgages", "--note", "Reviewed.")
        stack.notified("mortgages", "review", "resolved")
    assert [body["status"] for _, body in stack.notifications("mortgages", "data")] == ["firing"]
    assert stack.notifications("mortgages", "fairness") == []


@pytest.mark.slow
def test_stopping_the_scanner_pages_the_owner_and_starting_it_resolves_that(stack):
    stack.decide("payday", FAIR, FAIR)
    with stack.scanning(stack.monitor("payday")):
        stack.wait_until('absent(ALERTS{monitor="payday"})')

    def missed_scans():
        sent = stack.notifications("payday", "freshness")
        return [(path, body) for path, body in sent if "missed" in summaries(body)[0]]

    (webhook, page), *_ = wait_for(missed_scans, "the page for a stale scan")
    assert (webhook, page["status"]) == (PAGES, "firing")
    assert page["commonLabels"]["alertname"] == "BiasmonScanStale"
    assert summaries(page)[0].startswith("payday has missed three scans: one had to succeed by 2")

    with stack.scanning(stack.monitor("payday")):
        stack.notified("payday", "freshness", "resolved")


@pytest.mark.slow
def test_a_store_outage_resolves_nothing_and_a_fix_after_it_does(stack):
    stack.decide("autos", FAIR, BIASED)
    with stack.scanning(stack.monitor("autos")):
        _, page = stack.notified("autos", "fairness", "firing")

        stack.postgres.stop("immediate")
        try:
            with pytest.raises(HTTPError, match="503"):
                open_url(f"http://127.0.0.1:{stack.exporter_port}/metrics", timeout=30)
            stack.wait_until("absent(biasmon_alert_firing)")
            # This page takes several evaluations with no gauges, and then Alertmanager's wait.
            webhook, down = stack.notified(None, "exporter", "firing")
            # Prometheus repeats resolved alerts for 15 minutes, so one from its start may be here.
            firing = [a["labels"]["alertname"] for a in down["alerts"] if a["status"] == "firing"]
            assert (webhook, firing) == ("/fallback/pages", ["BiasmonExporterDown"])
            held = [a for a in stack.alertmanager.alerts() if a["labels"]["topic"] == "fairness"]
            assert summaries({"alerts": held}) == summaries(page)
        finally:
            stack.postgres.start()

        stack.notified(None, "exporter", "resolved")
        assert [body for _, body in stack.notifications("autos", "fairness")] == [page]
        stack.decide("autos", *[FAIR] * 20)
        stack.notified("autos", "fairness", "resolved")


@pytest.mark.slow
def test_a_locked_store_pages_once_for_stale_values_and_resolves_nothing(stack):
    stack.decide("boats", FAIR, BIASED)
    with stack.scanning(stack.monitor("boats")):
        _, page = stack.notified("boats", "fairness", "firing")
        with closing(stack.project.database.connect()) as holder:
            holder.cursor().execute(f"LOCK TABLE {VERSION_TABLE}")
            _, stale = stack.notified(None, "exporter", "firing")
            assert any(own.startswith("biasmon's gauges are stale") for own in summaries(stale))
            # Three scans were due long since, but the clock has stopped.
            stack.wait_until('time() - max(biasmon:last_known{gauge="read_at"}) > 20')
            assert stack.prometheus.query('ALERTS{monitor="boats", topic="freshness"}') == []
        stack.notified(None, "exporter", "resolved")
    assert [body for _, body in stack.notifications("boats", "fairness")] == [page]


@pytest.mark.slow
def test_scans_that_keep_failing_page_with_their_error(stack):
    stack.decide("tractors", FAIR, FAIR)
    with stack.scanning(stack.monitor("tractors")):
        stack.wait_until('absent(ALERTS{monitor="tractors"})')
        stack.project.database.execute("ALTER TABLE tractors RENAME TO moved")

        def quoting():
            sent = stack.notifications("tractors", "freshness")
            return [own for _, body in sent for own in summaries(body) if "Failed scans" in own]

        summary = wait_for(quoting, "the page for failing scans")[0]
        (status,) = stack.project.json("status", "-m", "tractors")
        assert summary.endswith(f" UTC. {status['last_error']} Owner: credit-risk.")


@pytest.mark.slow
def test_mute_holds_a_page_and_unmute_sends_it_again(stack):
    stack.decide("vans", FAIR, BIASED)
    with stack.scanning(stack.monitor("vans")):
        stack.notified("vans", "fairness", "firing")
        stack.project.ok("mute", "vans", "--group", GROUP, "--for", "7d", "--reason", "Known.")
        wait_for(
            lambda: [a for a in stack.alertmanager.alerts() if a["status"]["inhibitedBy"]],
            "Alertmanager to hold the page",
        )
        stack.project.ok("unmute", "vans")
        _, again = wait_for(lambda: stack.notifications("vans", "fairness")[1:], "a second page")[0]
    assert sorted((a["labels"]["alertname"], a["status"]) for a in again["alerts"]) == [
        ("BiasmonLimitBreached", "firing"),
        ("BiasmonUnmuted", "firing"),
    ]
