"""Every mistake in monitors.yml is named with its place and its fix."""

from datetime import timedelta

import pytest

from monitor.config import load_config
from monitor.config.fingerprints import extraction_definition, policy_definition, window_definition
from monitor.core import caps
from monitor.core.errors import InputError

GOOD = """\
monitors:
  - name: loans
    owner: risk
    source: {url: "postgresql://u:hunter2@127.0.0.1/db", table: log, id: id, time: at}
    decision: {column: decision, favorable: [yes], unfavorable: [NO]}
    facets:
      sex: {reference: male}
      zip: {reference: 010}
    window: {every: 1d, timezone: America/New_York}
    schedule: "*/15 * * * *"
    alerts: {limits: {DI: {min: 0.8}}}
"""


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8"):
        (tmp_path / "monitors.yml").write_text(text, encoding=encoding)
        return load_config(tmp_path / "monitors.yml")

    return load


def test_no_and_010_stay_text(load):
    monitor = load(GOOD).monitor("loans")
    assert monitor.decision.unfavorable.members == ("no",)
    assert monitor.facets["zip"].reference_group == "010"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("reference: male", "refrence: male", ':7: monitors[0].facets.sex.refrence is not a known key. Did you mean "reference"?'),
        ("owner: risk", "onwer: risk", ':3: monitors[0].onwer is not a known key. Did you mean "owner"?'),
        ("min: 0.8", "minimum: 0.8", 'limits.DI.minimum is not a known key. The keys here are "min" and "max".'),
        ("zip:", "sex:", ":8: monitors[0].facets.sex is a duplicate of the key on line 7."),
        (", time: at", "", ":4: monitors[0].source.time is missing."),
        (", id: id", "", "source.id is missing."),
        ("table: log", "table: log, query: x", 'source has "table" and "query". Keep only one'),
        ("id: id", "id: id, decimal: nonsense", 'source.decimal is "nonsense". It should be'),
        ("id: id", "id: id, date_order: nonsense", 'source.date_order is "nonsense". It should be'),
        ("id: id", "id: id, timezone: nonsense", 'source.timezone is "nonsense". Use'),
        ("every: 1d", "every: 1m", 'window.every is "1m". Write hours, days, weeks or months'),
        ("every: 1d", "every: 1d, rows: 5", "window needs either every"),
        ("every: 1d", "rows: 0", 'window.rows is "0". It should be greater than or equal to 1.'),
        ("every: 1d", "every: 1d, start: 01/02/2026", 'window.start is "01/02/2026". Write it as 2026-01-31'),
        ("every: 1d", "every: 1d, settle: soon", 'window.settle is "soon". Write a duration'),
        ("New_York", "New York", 'is "America/New York". Did you mean "America/New_York"?'),
        ("*/15 * * * *", "61 * * * *", 'schedule is "61 * * * *". Write five cron fields'),
        ("[NO]", "[Yes]", 'decision lets one value be both "favorable" and "unfavorable".'),
        ("[yes]", '">= 1 or < 0"', 'favorable is ">= 1 or < 0". Write a rule as'),
        ("[yes]", "[]", "favorable is empty. Give values"),
        ("[yes]", '"> 1"', "decision mixes a list and a rule"),
        ("{reference: male}", '{groups: {x: ">= 62", y: "<= 62"}}', 'sex.groups lets one value be both "x" and "y"'),
        ("{reference: male}", "{groups: {x: [1], y: [2]}, reference: z}", 'reference is "z", but the groups are "x" and "y".'),
        ("facets:\n      sex: {reference: male}\n      zip: {reference: 010}", "intersections: [[sex, zip]]", "facets is missing. Name a protected attribute"),
        ("owner: risk", "onwer: risk", 'The keys here are "name", "owner", "source", "decision"'),
        ("owner: risk", "intersections: [[sex, race]]", 'intersections[0] names "race". Use facets: "sex" and "zip".'),
        ("owner: risk", "attributes: {table: people}", "attributes.join is missing."),
        ("owner: risk", "attributes: {path: p.csv, url: x, join: {a: b}}", "attributes has both url and path."),
        ("DI: {", "DJ: {", "limits.DJ is not a metric that can alert."),
        ("DI: {", "MCNEMAR: {", "limits.MCNEMAR has no interval to judge."),
        ("min: 0.8", "min: 80", "limits.DI puts parity (1) outside the limit"),
        ("min: 0.8", "min: nan", 'limits.DI.min is "nan".'),
        ("DI: {min: 0.8}", "EO: {max: 10}", "limits.EO.max is 10. Use a number between 0 and 1"),
        ("limits: {DI: {min: 0.8}}", "drift: {baseline: {from: 2026-01-01}}", "baseline needs exactly one of"),
        ("owner: risk", "owner: ${NO_SUCH_VARIABLE}", "owner uses the environment variable NO_SUCH_VARIABLE"),
        ("name: loans", "name: my loans", 'name is "my loans". Use letters, digits'),
        ("source: {url: ", "source: {url: [a], link: ", "source.link is not a known key."),
    ],
)  # fmt: skip
def test_a_mistake_breaks_its_own_monitor_only_and_is_explained(load, old, new, message):
    other = GOOD.removeprefix("monitors:\n").replace("loans", "other")
    config = load(GOOD.replace(old, new) + other)
    assert [monitor.name for monitor in config.monitors] == ["other"]
    text = str(config.broken[0].error)
    assert message in text
    assert "monitors.yml:" in text
    assert "hunter2" not in text
    assert "\n" not in text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "has no 'monitors:' list"),
        ("monitors: loans", 'monitors is "loans". Write a list'),
        (GOOD + "stor: x", 'stor is not a known key. Did you mean "store"?'),
        (GOOD + GOOD, ":12: monitors is a duplicate of the key on line 1"),
        (GOOD + "---\n" + GOOD, "several YAML documents"),
        (GOOD.replace('db", table', "db, table"), "this is not valid YAML"),
        (GOOD.replace("    owner", "\towner"), ":3: this is not valid YAML"),
        ("a: " + "[" * 100, "nest deeper than the limit"),
        ("- " * 500_000, "nest deeper than the limit"),
        ("a: &a [*a]", "no anchor &a is complete"),
        ("#" * (caps.CONFIG_BYTES + 1), "larger than the limit of 2,000,000 bytes"),
        (
            "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(9)),
            "aliases expand past the limit",
        ),
    ],
    ids=lambda text: text[-25:],
)
def test_a_broken_file_is_refused_as_a_whole(load, text, message):
    with pytest.raises(InputError) as refusal:
        load(text)
    assert message in str(refusal.value)
    assert "hunter2" not in str(refusal.value)


def test_two_monitors_with_one_name_are_both_refused(load):
    config = load(GOOD + GOOD.removeprefix("monitors:\n"))
    assert (config.monitors, config.names) == ((), ["loans"])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_saved_on_windows_reads_the_same(load, encoding):
    text = GOOD.replace("risk", "crédit").replace("\n", "\r\n")
    assert load(text, encoding).monitor("loans").owner == "crédit"


def test_monitors_can_share_keys_through_an_anchor(load):
    config = load(GOOD.replace("- name", "- &base\n    name") + "  - {<<: *base, name: cards}")
    assert config.monitor("cards").facets == config.monitor("loans").facets


def test_an_anchor_may_be_defined_again(load):
    first = GOOD.replace("owner: risk", "owner: &team risk")
    second = first.removeprefix("monitors:\n").replace("loans", "cards").replace("risk", "fraud")
    config = load(first + second.replace("reference: male", "reference: *team"))
    assert config.monitor("cards").facets["sex"].reference_group == "fraud"


def test_the_source_url_is_needed_only_when_the_source_is(load, monkeypatch):
    monitor = load(GOOD.replace("postgresql://u:hunter2@127.0.0.1/db", "${LOG_URL}")).monitor(
        "loans"
    )
    with pytest.raises(InputError, match=r"source\.url uses the environment variable LOG_URL"):
        monitor.source_url()
    monkeypatch.setenv("LOG_URL", "postgresql:///db")
    assert monitor.source_url() == "postgresql:///db"


def test_defaults(load):
    monitor = load(GOOD.replace("    alerts: {limits: {DI: {min: 0.8}}}\n", "")).monitor("loans")
    limits = monitor.alerts.limits
    assert (float(limits["DI"].min), float(limits["EO"].max)) == (0.8, 0.1)
    assert (monitor.window.settle, monitor.seals_after) == (
        timedelta(minutes=5),
        timedelta(days=30),
    )


@pytest.mark.parametrize(
    ("old", "new", "changed"),
    [
        ("risk", "fraud", []),
        ("*/15", "*/5", []),
        ("127.0.0.1", "replica", []),
        ("[yes]", "[' YES']", []),
        ("every: 1d", "every: 1 day, settle: 1h", []),
        ("every: 1d", "every: 2d", ["window"]),
        ("New_York", "Chicago", ["window"]),
        ("[yes]", "[yes, maybe]", ["extraction"]),
        ("reference: male", "reference: female", ["extraction"]),
        ("table: log", "table: log_2", ["extraction"]),
        ("min: 0.8", "min: 0.9", ["policy"]),
    ],
)
def test_each_key_belongs_to_one_fingerprint_or_none(load, old, new, changed):
    before, after = (load(text).monitor("loans") for text in (GOOD, GOOD.replace(old, new)))
    parts = {
        "window": window_definition,
        "extraction": extraction_definition,
        "policy": policy_definition,
    }
    assert [
        n for n, part in parts.items() if part(before).fingerprint != part(after).fingerprint
    ] == changed
