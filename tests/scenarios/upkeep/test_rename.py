"""A monitor's name changes, and its history, its alerts and what its owner knows do not."""

import pytest
import yaml

from monitor.config import load_config
from monitor.core.errors import InputError
from monitor.scan.failures import note_failure
from monitor.scan.run import scan_monitor
from monitor.store.connection import Store
from tests.cases import quick_on
from tests.project import day, days

UNFAIR = {"a": (300, 500), "d": (100, 500)}


def name(project, *names):
    """With a route, which nothing here sends to: `scan` only fills the outbox."""
    project.write(*(project.monitor(name=own, metrics=["DI"]) for own in names))
    routes = {"notify": {"risk": ["json://127.0.0.1/"]}}
    project.config.write_text(project.config.read_text() + yaml.safe_dump(routes))


def scan(project, monitor, on):
    config = load_config(project.config)
    return scan_monitor(config.monitor(monitor), Store(config), now=day(on))


def firing(project):
    project.load(days(range(4), UNFAIR))
    name(project, "loans")
    project.ok("migrate")
    assert len(scan(project, "loans", 3).events) == 1


def without_name(records):
    return [record | {"monitor": None} for record in records]


@quick_on("production")
def test_renamed_first_it_keeps_everything_and_the_old_name_waits_for_the_config(project):
    firing(project)
    project.ok("ack", "--note", "Seen.")
    project.ok("mute", "--for", "1d", "--metric", "SOURCE_SHRANK", "--reason", "Purging.")
    alerts, results = project.alerts(), project.results()
    assert "Now change its name" in project.run("rename", "loans", "credit", "--by", "Ada").err

    before, config = project.dump(), load_config(project.config)
    with pytest.raises(InputError, match="renamed to credit") as refusal:
        scan(project, "loans", 4)
    note_failure(config, Store(config), config.monitor("loans"), refusal.value)
    assert project.dump() == before
    assert [table for table, rows in before.items() if "loans" in str(rows)] == [
        "upkeep",
        "monitor",  # as its former name
    ]
    assert "'Ada', False" in before["upkeep"][0]

    name(project, "credit", "loans")
    assert without_name(project.alerts()) == without_name(alerts)
    assert without_name(project.results()) == without_name(results)
    assert project.gauge("monitor_renamed_info", monitor="loans", to="credit") == [1]
    summary = scan(project, "credit", 4)
    assert (summary.new_windows, summary.events) == (1, [])
    assert len(project.dump()["outbox"]) == len(project.json("status")[0]["mutes"]) == 1
    assert scan(project, "loans", 4).new_windows == 4
    for monitor, incident_key in (("credit", "loans"), ("loans", "loans+")):
        with Store(config).sending(monitor) as outbox:
            assert outbox.paged_as() == incident_key


@quick_on("files")
def test_a_new_name_with_a_history_needs_replace(project):
    firing(project)
    project.ok("ack", "--note", "Seen.")
    name(project, "credit")
    scan(project, "credit", 4)
    before = project.dump()
    for arguments, problem in (
        (("loans", "credit"), "add --replace"),
        (("loans", "a b"), "Use letters"),
        (("loans", "loans"), "Give another"),
        (("lons", "other"), "no monitor"),
    ):
        assert problem in project.run("rename", *arguments).err
    assert project.dump() == before
    project.ok("rename", "loans", "credit", "--replace")
    (alert,) = project.alerts()
    assert (alert["monitor"], alert["acknowledgements"][0]["note"]) == ("credit", "Seen.")
    assert scan(project, "credit", 4).events == []
    assert len(project.dump()["outbox"]) == 1


def test_every_former_name_waits_and_a_rename_can_be_undone(files):
    firing(files)
    files.ok("rename", "loans", "typo")
    files.ok("rename", "typo", "credit")
    assert "renamed to credit" in files.run("scan").err
    assert "as loans" in files.run("prune", "credit", "--removed").err
    files.ok("rename", "credit", "loans")
    assert scan(files, "loans", 4).new_windows == 1
