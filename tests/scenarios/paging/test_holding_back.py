"""Mutes and renames, from a page of gauges through the shipped rules and routing to a webhook."""

import time
from dataclasses import dataclass

import pytest
from prometheus_client import CollectorRegistry, start_http_server

from monitor.outputs.prometheus.gauges import GAUGES, empty_families
from tests.scenarios.paging.shipped import quick_routing, quick_rules
from tests.servers.alertmanager import Inbox, alertmanager, inbox
from tests.servers.process import free_port, wait_for
from tests.servers.prometheus import Prometheus, prometheus

pytestmark = pytest.mark.slow

LABELS = {
    "owner": "credit-risk",
    "facet": "race",
    "group": "black",
    "metric": "DI",
    "kind": "limit",
}
BREACH, UNMUTED = "BiasmonLimitBreached", "BiasmonUnmuted"
QUIET_SECONDS = 5  # longer than group_wait and group_interval together


class Page:
    def __init__(self):
        self.samples = []

    def collect(self):
        families = empty_families()
        for gauge, own in self.samples:
            families[gauge].add_metric([(LABELS | own)[key] for key in GAUGES[gauge].labels], 1)
        return families.values()


@dataclass(frozen=True)
class Route:
    page: Page
    prometheus: Prometheus
    inbox: Inbox

    def show(self, monitor, *gauges, more=()):
        """Replaces the whole page at once, as a scan's commit does."""
        own = [(gauge, {"monitor": monitor}) for gauge in ("monitor_info", *gauges)]
        self.page.samples = own + [(gauge, {"monitor": monitor} | of) for gauge, of in more]

    def sent(self, monitor):
        """Each notification's alerts, as (name, group, status)."""
        return [
            sorted((a["labels"]["alertname"], a["labels"]["group"], a["status"]) for a in alerts)
            for _, body in self.inbox.received
            if body["groupLabels"].get("monitor") == monitor and (alerts := body["alerts"])
        ]

    def nth(self, monitor, count):
        return wait_for(lambda: self.sent(monitor)[count - 1 :], f"notification {count}")[0]

    def settle(self, promql):
        wait_for(lambda: self.prometheus.query(promql), promql)
        time.sleep(QUIET_SECONDS)


@pytest.fixture(scope="module")
def route(tmp_path_factory):
    folder, port, page = tmp_path_factory.mktemp("route"), free_port(), Page()
    registry = CollectorRegistry()
    registry.register(page)
    exporter, _ = start_http_server(port, "127.0.0.1", registry)
    with (
        exporter,
        inbox() as box,
        alertmanager(folder, quick_routing(folder, box)) as router,
        prometheus(
            folder, port, rule_files=[quick_rules(folder)], alertmanager_port=router.port
        ) as server,
    ):
        yield Route(page, server, box)
        exporter.shutdown()


def test_an_alert_that_starts_under_a_mute_is_sent_only_when_that_ends(route):
    route.show("cards", "alert_firing", "alert_muted")
    route.settle('biasmon:last_known{monitor="cards", gauge="alert_firing"}')
    assert (route.prometheus.query('ALERTS{monitor="cards"}'), route.sent("cards")) == ([], [])
    route.show("cards", "alert_firing")
    assert route.nth("cards", 1) == [(BREACH, "black", "firing")]


def test_each_mute_of_a_firing_alert_sends_nothing_and_its_end_sends_the_alert_again(route):
    route.show("loans", "alert_firing")
    assert route.nth("loans", 1) == [(BREACH, "black", "firing")]
    for count in (1, 2):
        route.show("loans", "alert_firing", "alert_muted")
        route.settle('ALERTS{alertname="BiasmonMuted", monitor="loans"}')
        assert len(route.sent("loans")) == count
        route.show("loans", "alert_firing")
        again = route.nth("loans", count + 1)
        assert again == [(BREACH, "black", "firing"), (UNMUTED, "black", "firing")]
    route.show("loans")
    assert route.nth("loans", 4) == [(BREACH, "black", "resolved"), (UNMUTED, "black", "resolved")]


def test_a_mute_hides_neither_another_group_nor_a_real_end(route):
    route.show("autos", "alert_firing")
    route.nth("autos", 1)
    route.show("autos", "alert_firing", "alert_muted")
    route.settle('ALERTS{alertname="BiasmonMuted", monitor="autos"}')
    other = [("alert_firing", {"group": "asian"})]
    route.show("autos", "alert_firing", "alert_muted", more=other)
    assert route.nth("autos", 2) == [(BREACH, "asian", "firing")]

    route.show("boats", "alert_firing")
    route.nth("boats", 1)
    route.show("boats", "alert_firing", "alert_muted")
    route.settle('ALERTS{alertname="BiasmonMuted", monitor="boats"}')
    route.show("boats", "alert_muted")
    assert route.nth("boats", 2) == [(BREACH, "black", "resolved")]


def test_a_rename_sends_the_alert_under_its_new_name_and_resolves_nothing(route):
    route.show("old", "alert_firing")
    route.nth("old", 1)
    route.show(
        "new", "alert_firing", more=[("monitor_renamed_info", {"monitor": "old", "to": "new"})]
    )
    assert route.nth("new", 1) == [(BREACH, "black", "firing")]
    route.settle(f'absent(ALERTS{{alertname="{BREACH}", monitor="old"}})')
    assert route.sent("old") == [[(BREACH, "black", "firing")]]
