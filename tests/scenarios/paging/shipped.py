"""The files in deploy/, and copies of them that differ only in durations and addresses."""

import re
import shutil

import yaml

from tests.paths import ROOT

PROMETHEUS = ROOT / "deploy" / "prometheus"
ALERTMANAGER = ROOT / "deploy" / "alertmanager"


def read_yaml(path):
    return yaml.safe_load(path.read_text(encoding="utf-8"))


def alert_rules():
    (group,) = read_yaml(PROMETHEUS / "rules.yml")["groups"]
    return [rule for rule in group["rules"] if "alert" in rule]


def quick_rules(folder):
    """Evaluated every second, with each `for` in seconds instead of minutes."""
    text = (PROMETHEUS / "rules.yml").read_text(encoding="utf-8")
    text = re.sub(r"(?m)^( +for: \d+)m$", r"\1s", text)
    text = re.sub(r"(?m)^( +interval:) .+$", r"\1 1s", text)
    (folder / "rules.yml").write_text(text, encoding="utf-8")
    return folder / "rules.yml"


def quick_routing(folder, inbox):
    """alertmanager.yml, with its webhooks in the inbox."""
    config = read_yaml(ALERTMANAGER / "alertmanager.yml")
    for receiver in config["receivers"]:
        for webhook in receiver.get("webhook_configs", ()):
            webhook["url"] = re.sub(r"^\w+://[^/]+", inbox.url, webhook["url"])
    return _write_quick(folder, config)


def quick_example(folder, inbox):
    """The example, with the inbox's /pagerduty and /slack in place of the two services."""
    config = read_yaml(ALERTMANAGER / "slack-pagerduty.example.yml")
    (folder / "key").write_text("not-a-key")
    (folder / "url").write_text(f"{inbox.url}/slack")
    for receiver in config["receivers"]:
        for pagerduty in receiver.get("pagerduty_configs", ()):
            pagerduty |= {"routing_key_file": str(folder / "key"), "url": f"{inbox.url}/pagerduty"}
        for slack in receiver.get("slack_configs", ()):
            slack["api_url_file"] = str(folder / "url")
    return _write_quick(folder, config)


def _write_quick(folder, config):
    config["route"] |= {"group_wait": "2s", "group_interval": "1s"}
    shutil.copytree(ALERTMANAGER / "templates", folder / "templates")
    (folder / "alertmanager.yml").write_text(yaml.safe_dump(config), encoding="utf-8")
    return folder / "alertmanager.yml"
