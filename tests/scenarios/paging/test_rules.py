"""The Prometheus files, under promtool and against the exporter's own list of gauges."""

import re
import subprocess

from monitor.outputs.prometheus.gauges import GAUGES
from tests.scenarios.paging.shipped import PROMETHEUS, alert_rules, read_yaml
from tests.servers.programs import program


def promtool(*arguments):
    ran = subprocess.run([program("promtool"), *arguments], capture_output=True, text=True)
    assert ran.returncode == 0, ran.stdout + ran.stderr
    return ran.stdout


def test_the_configuration_is_valid_and_loads_the_rules():
    assert "rules found" in promtool("check", "config", PROMETHEUS / "prometheus.yml")


def test_the_rules_pass_their_promtool_tests():
    assert "SUCCESS" in promtool("test", "rules", PROMETHEUS / "rules_test.yml")


def test_every_rule_has_a_promtool_test_of_its_sentence():
    cases = read_yaml(PROMETHEUS / "rules_test.yml")["tests"]
    checks = [check for case in cases for check in case.get("alert_rule_test", ())]
    tested = {check["alertname"] for check in checks if check["exp_alerts"]}
    assert tested == {rule["alert"] for rule in alert_rules()}


def test_the_promtool_tests_feed_in_only_gauges_and_labels_that_the_exporter_has():
    cases = read_yaml(PROMETHEUS / "rules_test.yml")["tests"]
    for series in {given["series"] for case in cases for given in case["input_series"]}:
        name, _, labels = series.partition("{")
        exported = GAUGES[name.removeprefix("biasmon_")].labels if name != "up" else ()
        assert set(re.findall(r'(\w+)="', labels)) <= {"job", "instance", *exported}, series
