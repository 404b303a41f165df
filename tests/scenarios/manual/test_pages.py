"""The manual says what the code does."""

import re

import pytest

from monitor.cli import app
from monitor.metrics.catalogue import METRICS
from monitor.outputs.prometheus.gauges import GAUGES
from monitor.store.reading import ALERT_FIELDS, RESULT_FIELDS, STATUS_FIELDS
from tests.paths import ROOT
from tests.scenarios.manual.inventory import configuration_keys
from tests.scenarios.manual.pages import DOCS, MANUAL, PAGES, anchors, links, page


def test_every_configuration_key_is_documented():
    keys = {key for path, own in configuration_keys().items() for key in own}
    quoted = re.findall(r"`([^`\n]+)`", page("reference/configuration"))
    written = set(re.findall(r"\w+", " ".join(quoted)))
    assert keys - written == set()


def test_every_command_field_and_gauge_is_in_the_reference():
    commands = [c.name or c.callback.__name__.replace("_", "-") for c in app.registered_commands]
    fields = [*RESULT_FIELDS, *ALERT_FIELDS, *STATUS_FIELDS]
    assert [n for n in (*commands, *fields) if f"`{n}`" not in page("reference/commands")] == []
    assert [n for n in GAUGES if f"`biasmon_{n}`" not in page("reference/gauges-and-views")] == []


def test_the_table_of_metrics_is_the_catalogue():
    text = page("reference/metrics")
    rows = re.findall(r"^\| ([A-Z][A-Z_0-9]+) \|(?:.*?\|){5}$", text, re.M)
    assert rows == list(METRICS)
    for m in METRICS.values():
        assert f"| {m.code} | {m.name} | {m.formula} | {m.parity} | {m.adverse} |" in text


@pytest.mark.parametrize("path", PAGES, ids=lambda path: str(path.relative_to(ROOT)))
def test_links_lead_to_files_and_headings_that_exist(path):
    assert [file for file, _ in links(path) if not file.exists()] == []
    assert [(file, name) for file, name in links(path) if name and name not in anchors(file)] == []


def test_the_index_leads_to_every_page():
    index = DOCS / "README.md"
    assert set(MANUAL) - {index, *(file for file, _ in links(index))} == set()
