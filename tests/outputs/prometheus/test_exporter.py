import re
import signal
import socket
import subprocess
from contextlib import contextmanager
from urllib.error import HTTPError
from urllib.request import urlopen

import pytest
import yaml
from prometheus_client import generate_latest
from prometheus_client.parser import text_string_to_metric_families

from monitor.config.load import WatchedConfig
from monitor.outputs.prometheus.collector import StoreCollector
from monitor.store.connection import Store
from tests.paths import ROOT
from tests.project import day, days, decisions
from tests.servers.process import free_port, wait_for
from tests.servers.programs import program

BIASED = {"a": (600, 1000), "d": (300, 1000), None: (0, 500)}
OUTCOME = {"column": "repaid", "favorable": [1], "matures_after": "3d"}


@contextmanager
def served(project):
    """Yields a function that fetches a path from a real `biasmon serve`."""
    port = free_port()

    def fetch(path="/metrics"):
        with urlopen(f"http://127.0.0.1:{port}{path}") as response:
            return response.read().decode()

    with project.spawn("serve", "--port", port) as process:
        try:
            wait_for(lambda: fetch("/healthz"), "the exporter")
            yield fetch
        finally:
            process.send_signal(signal.SIGTERM)
    assert process.returncode == 0


def test_promtool_accepts_the_page_and_awkward_labels_survive(project):
    facet, group = 'a "b"\\\n%s', 'o\'neil "日本" \\n 5%'
    log = decisions({"a": (600, 1000), group: (300, 1000)}, repaid=[1, 0] * 1000)
    project.load(log)
    facets = {facet: {"column": "g", "reference": "a"}}
    project.configure(facets=facets, outcome=OUTCOME, window={"rows": 1999}, alerts={"drift": {}})
    project.scan(9)
    with served(project) as fetch:
        page = fetch()
    checked = subprocess.run(
        [program("promtool"), "check", "metrics"], input=page.encode(), capture_output=True
    )
    assert (checked.returncode, checked.stderr) == (0, b"")
    samples = [s for family in text_string_to_metric_families(page) for s in family.samples]
    assert len({(s.name, *sorted(s.labels.items())) for s in samples}) == len(samples)
    config = WatchedConfig(project.config)
    by_library = generate_latest(StoreCollector(config, Store(config.current()))).decode()
    assert samples == [s for f in text_string_to_metric_families(by_library) for s in f.samples]
    assert not any(s.timestamp for s in samples)
    firing = [s.labels for s in samples if s.name == "biasmon_alert_firing" and s.value]
    names = {"monitor": "loans", "owner": "risk", "facet": facet, "group": group}
    assert firing == [names | {"metric": "DI", "kind": "limit"}]


def test_each_metric_comes_from_its_latest_eligible_window(project):
    project.load(days([0], {"a": (2, 2), "d": (1, 2)}, repaid=1))
    project.load(days([3], BIASED, repaid=0))
    project.configure(outcome=OUTCOME)
    project.scan(6)
    assert project.gauge("metric_value", metric="DI") == [0.5]
    (low,), (high,) = (project.gauge(f"metric_value_{end}", metric="DI") for end in ("low", "high"))
    assert (low, high) == pytest.approx((0.449, 0.557), abs=0.002)  # by Katz's log method
    assert project.gauge("window_end_timestamp_seconds") == [day(4, 0).timestamp()]
    assert project.gauge("metric_value", metric="TPR_GAP") == [0.5]
    assert project.gauge("mature_window_end_timestamp_seconds") == [day(1, 0).timestamp()]
    assert project.gauge("metric_value", metric="FPR_GAP") == []
    assert project.gauge("attribute_coverage_ratio") == [0.8]
    assert project.gauge("group_rows", group="d") == [1000]


def test_a_removed_monitor_leaves_the_page_and_keeps_its_history(project):
    project.load(decisions(BIASED))
    project.configure()
    project.scan(1)
    project.write(project.monitor(name="cards"))
    gauges = project.gauges()
    assert {labels["monitor"] for samples in gauges.values() for labels, _ in samples} == {"cards"}
    assert project.gauge("last_success_timestamp_seconds") == [0]
    assert project.result("DI", monitor="loans")["value"] == 0.5


def test_neither_a_typo_nor_a_lost_store_looks_like_a_resolved_alert(files):
    files.load(decisions(BIASED))
    files.configure()
    files.scan(1)
    firing = 'kind="limit",metric="DI",monitor="loans",owner="risk"} 1.0'
    with served(files) as fetch:
        assert firing in fetch()
        for broken in (files.config.read_text().replace("window", "windw"), "not: [yaml"):
            files.config.write_text(broken)
            assert firing in fetch()
            assert 'biasmon_config_valid{monitor="loans"} 0.0' in fetch()
        (files.folder / "biasmon.sqlite").unlink()
        with pytest.raises(HTTPError, match="503"):
            fetch()


def test_a_port_in_use_is_explained(files):
    files.configure()
    with socket.create_server(("127.0.0.1", 0)) as taken:
        process = files.spawn("serve", "--port", taken.getsockname()[1])
        _, err = process.communicate()
    assert (process.returncode, "Can't listen on 127.0.0.1" in err) == (1, True)


def test_every_section_that_a_rule_links_to_is_on_the_served_runbook(files):
    rules = yaml.safe_load((ROOT / "deploy/prometheus/rules.yml").read_text())
    alerts = {r["alert"] for group in rules["groups"] for r in group["rules"] if "alert" in r}
    files.configure()
    with served(files) as fetch:
        page = fetch("/runbook")
    assert len(alerts) >= 6
    assert all(f'<h2 id="{alert.lower()}">' in page for alert in alerts)
    assert set(re.findall(r'href="#([^"]+)"', page)) <= set(re.findall(r' id="([^"]+)"', page))
