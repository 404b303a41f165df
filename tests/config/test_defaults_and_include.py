"""Monitors that share `defaults`, and that are spread over files with `include`."""
# ruff: noqa: E501

import re

import pytest
import yaml

from monitor.config import load_config
from monitor.config.fingerprints import extraction_definition, policy_definition, window_definition
from monitor.config.load import WatchedConfig
from monitor.core import caps
from monitor.core.errors import InputError
from tests.project import Project

DEFAULTS = """\
defaults:
  owner: risk
  source: {url: "${LOG_URL}", table: log, id: id, time: at, where: {shadow: {not: true}}}
  decision: {column: decision, favorable: [approved]}
  attributes: {table: people, join: {applicant: id}}
  facets:
    sex: {reference: male}
    age: {groups: {old: ">= 62", young: "< 62"}}
  window: {every: 1d, timezone: Europe/Paris}
  alerts:
    limits: {DI: {min: 0.8}}
    drift: {baseline: {windows: 7}}
"""
MAIN = DEFAULTS + "include: [teams/*.yml]\n"


def team(*names):
    return "monitors:\n" + "".join(f"  - name: {name}\n" for name in names)


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(main=None, **teams):
        (tmp_path / "teams").mkdir(exist_ok=True)
        for name, text in teams.items():
            (tmp_path / "teams" / f"{name}.yml").write_text(text)
        if main:
            (tmp_path / "monitors.yml").write_text(main)
        return (tmp_path / "monitors.yml").relative_to(tmp_path)

    return write


@pytest.fixture
def load(write):
    return lambda *main, **teams: load_config(write(*main, **teams))


def errors(config):
    return {entry.name: str(entry.error) for entry in config.broken}


def test_thirty_like_monitors_take_under_a_hundred_lines(load):
    entry = "  - name: m{0}\n    source: {{where: {{model: m{0}}}}}\n"
    text = DEFAULTS + "monitors:\n" + "".join(map(entry.format, range(30)))
    assert len(text.splitlines()) < 100
    monitors = load(text).monitors
    assert [str(m.source.where["model"]) for m in monitors] == [f'is "m{n}"' for n in range(30)]
    assert {(m.source.table, *m.source.where) for m in monitors} == {("log", "shadow", "model")}


@pytest.mark.parametrize(
    ("own", "read", "expected"),
    [
        ("window: {rows: 50}", lambda m: (m.window.every, m.window.rows, m.zone.key), (None, 50, "Europe/Paris")),
        ("source: {query: SELECT 1}", lambda m: (m.source.given, m.source.url), (["query"], "${LOG_URL}")),
        ("source: {path: a.csv}, attributes: {path: p.csv}", lambda m: (m.source.given, m.source.url), (["path"], None)),
        ("attributes: {join: {customer: id}}", lambda m: m.attributes.join, {"customer": "id"}),
        ("source: {where: {shadow: {is: no}}}", lambda m: str(m.source.where["shadow"]), 'is "no"'),
        ("facets: {age: {groups: {x: [1], y: [2]}}}", lambda m: list(m.facets["age"].groups), ["x", "y"]),
        ("decision: {favorable: [ok]}", lambda m: m.decision.favorable.members, ("ok",)),
        ("alerts: {drift: {baseline: {from: 2026-01-01, to: 2026-02-01}}}", lambda m: m.alerts.drift.baseline.windows, None),
        ("alerts: {limits: {EO: {max: 0.2}}}", lambda m: list(m.limits), ["DI", "EO"]),
        ("alerts: {limits: {DI: null}, drift: ~}", lambda m: (m.limits, m.alerts.drift), ({}, None)),
        ("owner: null, attributes: null", lambda m: (m.owner, m.attributes), ("unassigned", None)),
        ("facets: {sex: null, race: null}", lambda m: list(m.facets), ["age", "race"]),
        ("facets: {sex: , race: }", lambda m: m.facets["sex"].reference, "male"),
    ],
)  # fmt: skip
def test_a_monitor_over_its_defaults(load, own, read, expected):
    config = load(f"{DEFAULTS}monitors: [{{name: a, {own}}}, {{name: b}}]")
    assert read(config.monitor("a")) == expected
    assert dict(config.monitor("b")) == dict(load(DEFAULTS + team("b")).monitor("b"))


def test_a_list_of_facets_can_be_added_to(load):
    config = load(MAIN, a="defaults: {facets: [race]}\nmonitors: [{name: a, facets: {zip: {}}}]")
    assert list(config.monitor("a").facets) == ["race", "zip"]


def test_an_included_files_defaults_are_its_own(load):
    config = load(MAIN + team("m"), a="defaults: {owner: fraud}\n" + team("a"), b=team("b"))
    assert {m.name: m.owner for m in config.monitors} == {"m": "risk", "a": "fraud", "b": "risk"}


@pytest.mark.parametrize(
    ("old", "new", "own", "message"),
    [
        ("every: 1d", "every: 1x", "window: {settle: 1h}", 'monitors.yml:9: defaults.window.every is "1x"'),
        ("reference", "refrence", "facets: {sex: {column: s}}", "monitors.yml:7: defaults.facets.sex.refrence is not a known key"),
        ("min: 0.8", "min: 0.8, min: 0.7", "", "monitors.yml:11: defaults.alerts.limits.DI.min is a duplicate"),
        ("", "", "window: {every: 1x}", 'teams/a.yml:3: monitors[0].window.every is "1x"'),
        ("", "", "window: {every: 1d, rows: 5}", "teams/a.yml:3: monitors[0].window needs either"),
        ("", "", "source: {time: null}", "teams/a.yml:3: monitors[0].source.time is missing"),
        ("", "", "attributes: host=db hunter2", "teams/a.yml:3: monitors[0].attributes is text."),
    ],
)  # fmt: skip
def test_an_error_names_the_file_and_line_of_the_value(load, old, new, own, message):
    config = load(MAIN.replace(old, new), a=f"{team('a')}    {own}")
    assert errors(config)["a"].startswith(message)


def test_a_later_error_names_them_too(load):
    monitor = load(MAIN, a=team("a") + "    source: {table: t}").monitor("a")
    assert monitor.place("source", "table") == "teams/a.yml:3: monitors[0].source.table"
    with pytest.raises(InputError, match=r"^monitors.yml:3: defaults.source.url uses .* LOG_URL"):
        monitor.source_url()


def test_each_url_is_filled_in_on_use_and_leads_from_its_own_file(load, monkeypatch):
    outcome = "outcome: {url: '${C}', table: o, join: {a: b}, column: y, favorable: [1]}"
    monitor = load(
        MAIN, a=f"monitors: [{{name: a, attributes: {{url: '${{B}}'}}, {outcome}}}]"
    ).monitor("a")
    for name in ("LOG_URL", "B", "C"):
        monkeypatch.setenv(name, "duckdb:///x.db")
    assert monitor.url_of("source") == "duckdb:///x.db"
    assert monitor.url_of("attributes") == monitor.url_of("outcome") == "duckdb:///teams/x.db"


def test_a_name_in_two_files(load):
    config = load(MAIN, a=team("x", "y"), b=team("x"))
    assert [monitor.name for monitor in config.monitors] == ["y"]
    assert "a duplicate of teams/a.yml:2: monitors[0].name" in errors(config)["x"]


def test_paths_lead_from_their_own_file_and_a_moved_monitor_keeps_its_fingerprints(load):
    shared = {
        "decision": {"column": "d", "favorable": [1]},
        "attributes": {"path": "people.csv", "join": {"id": "id"}},
        "facets": {"race": {"bisg": {"surname": "s", "zip": "z", "census": {"vintage": 2020, "zip": "z.csv"}}}},
        "window": {"every": "1d"},
    }  # fmt: skip

    def own(log, baseline):
        drift = {"drift": {"baseline": {"path": baseline}}}
        return {"name": "a", "source": {"path": log, "time": "at"}, "alerts": drift}

    before = load(yaml.dump({"monitors": [shared | own("teams/log.csv", "old.csv")]})).monitor("a")
    after = load(
        yaml.dump({"defaults": shared, "include": "teams/a.yml"}),
        a=yaml.dump({"monitors": [own("log.csv", "../old.csv")]}),
    ).monitor("a")
    paths = after.source.path, after.attributes.path
    assert [after.file(path).as_posix() for path in paths] == ["teams/log.csv", "people.csv"]
    for definition in (window_definition, extraction_definition, policy_definition):
        assert definition(after) == definition(before)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("monitors: [", "this is not valid YAML"),
        ("", "teams/b.yml has no 'monitors:' list"),
        ("defaults: {owner: x}", "Defaults reach only the monitors of their file"),
        ("store: x.sqlite\n" + team("b"), "teams/b.yml:1: store is in an included file"),
        ("defaults: {name: x}\n" + team("b"), "teams/b.yml:1: defaults.name can't be shared"),
        ("monitor: []", 'teams/b.yml:1: monitor is not a known key. Did you mean "monitors"?'),
        ("include: [b.yml]", "in a cycle"),
        ("include: [../monitors.yml]", "teams/b.yml:1: include[0] names monitors.yml, so the files"),
        ("include: [a.yml]", "names teams/a.yml, and so does monitors.yml:13: include[0]"),
        ("include: [more/*.yml]", 'teams/b.yml:1: include[0] is "more/*.yml", which matches no file'),
        ("include: [../teams]", "write ../teams/*.yml"),
        ("#" * (caps.CONFIG_BYTES + 1), "teams/b.yml is larger than the limit"),
    ],
    ids=lambda text: text[-25:],
)  # fmt: skip
def test_a_fault_in_an_included_file_stops_no_other(load, text, message):
    config = load(MAIN, a=team("a"), b=text)
    assert [monitor.name for monitor in config.monitors] == ["a"]
    (error,) = errors(config).values()
    assert message in error
    with pytest.raises(InputError, match=re.escape(message)):
        config.monitor("b")


def test_patterns_may_overlap_and_match_their_own_file(load):
    config = load(DEFAULTS + "include: [teams/a.yml, '**/*.yml']", a=team("a"), b=team("b"))
    assert (config.names, config.broken) == (["a", "b"], ())


def test_the_limits_hold_for_all_files_together(load, monkeypatch):
    monkeypatch.setattr(caps, "CONFIG_VALUES", 500)
    with pytest.raises(InputError, match="past the limit of 500 values, counting defaults"):
        load(MAIN, a=team(*range(20)))
    monkeypatch.setattr(caps, "CONFIG_BYTES", 1000)
    with pytest.raises(InputError, match=r"teams/b.yml takes .* the limit of 1,000 bytes"):
        load(MAIN, a=team("a") + "#" * 400, b=team("b") + "#" * 400)


def test_a_running_process_notices_changed_new_and_removed_files(write, tmp_path):
    watched = WatchedConfig(write(MAIN, a=team("a")))
    assert watched.current() is watched.current()
    write(a=team("a", "a2"))
    assert watched.current().names == ["a", "a2"]
    write(b=team("b"))
    assert watched.current().names == ["a", "a2", "b"]
    write(a="monitors: [", b=team("b", "b2"))
    assert [monitor.name for monitor in watched.current().monitors] == ["a", "a2", "b", "b2"]
    assert list(errors(watched.current())) == ["teams/a.yml"]
    (tmp_path / "teams" / "a.yml").unlink()
    assert watched.current().names == ["b", "b2"]


@pytest.mark.parametrize(
    ("own", "status", "message"),
    [
        ("owner: x", 0, "It is valid."),
        ("owner: '${A}', window: {every: '${B}'}", 0, "uses the environment variable A"),
        ("decision: {favorable: '${A}', unfavorable: '< 1'}", 0, "Checked only in part"),
        ("facets: {age: {reference: '${A}'}}", 0, "Checked only in part"),
        ("alerts: {limits: {di: {min: '${A}'}, DI: null}}", 0, "Checked only in part"),
        ("alerts: {limits: {EO: {max: 0.1}}}", 0, "EO can't alert"),
        ("owner: '${A}', intersections: [[sex, race]]", 2, 'intersections[0] names "race"'),
        ("window: {every: '${A}', setle: '${B}'}", 2, "window.setle is not a known key"),
        ("source: {table: '${A}', query: x}", 2, 'source has "table" and "query"'),
    ],
)
def test_an_offline_check_needs_no_variable(write, tmp_path, own, status, message):
    top = "store: ${NO_STORE}\nstore_schema: ${NO_SCHEMA}\n"
    write(top + MAIN, a=f"monitors: [{{name: a, {own}}}]", b="include: ['${A}/*.yml']")
    ran = Project(tmp_path).run("check", "--offline", "--format", "json")
    assert ran.status == status, ran.err
    assert message in ran.out.replace('\\"', '"')


def test_an_offline_check_opens_nothing(write, tmp_path):
    own = "source: {path: gone.csv}, attributes: null, alerts: {drift: {baseline: {path: no.csv}}}"
    write(f"{DEFAULTS}monitors: [{{name: a, {own}}}]")
    (tmp_path / "biasmon.sqlite").write_text("not a database")
    assert {note["level"] for note in Project(tmp_path).json("check", "--offline")} == {"ok"}
