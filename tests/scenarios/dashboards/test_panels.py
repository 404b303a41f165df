"""Every query of the committed dashboards, run on real Postgres and real Prometheus."""

import re
from itertools import combinations

import pytest
import yaml

from deploy.grafana.build import dashboards
from monitor.config.load import WatchedConfig
from monitor.outputs.web.server import listen, serving
from monitor.store.connection import Store
from tests.project import day, days
from tests.scenarios.dashboards.grafana import FOLDER, Viewer, load, panels
from tests.scenarios.dashboards.story import AWKWARD, DAYS
from tests.servers.process import free_port, wait_for
from tests.servers.prometheus import prometheus

FLEET, MONITOR = load("biasmon-fleet"), load("biasmon-monitor")
each_page = pytest.mark.parametrize("page", [FLEET, MONITOR], ids=lambda page: page["uid"])


@pytest.fixture(scope="module")
def gauges(story, tmp_path_factory):
    config, port = WatchedConfig(story.config), free_port()
    with (
        serving(config, Store(config.current()), listen("127.0.0.1", port)),
        prometheus(tmp_path_factory.mktemp("prometheus"), port) as server,
    ):
        wait_for(lambda: server.query("biasmon_monitor_info"), "a scrape to succeed")
        yield server


@pytest.fixture
def view(reader):
    def opened(page=MONITOR, start=0, end=DAYS, **chosen):
        return Viewer(reader, page, day(start), day(end), chosen)

    return opened


def overridden(panel):
    return {override["matcher"]["options"] for override in panel["fieldConfig"]["overrides"]}


def titled(page, title):
    return next(panel for panel in panels(page) if panel["title"] == title)


def merged(gauges, title):
    """A Prometheus table's rows, after Grafana's merge and organize steps."""
    panel, found = titled(FLEET, title), []
    headings = panel["transformations"][-1]["options"]["renameByName"]
    for target in panel["targets"]:
        for sample in gauges.query(target["expr"]):
            labels = sample["metric"]
            same = [row for row in found if labels.items() <= row.items()]
            assert len(same) == (target["refId"] != "A")
            row = same[0] if same else dict(labels)
            row[headings[f"Value #{target['refId']}"]] = float(sample["value"][1])
            found += [] if same else [row]
    return found


def test_the_committed_json_is_what_the_script_builds():
    committed = {path.name: path.read_text() for path in (FOLDER / "dashboards").iterdir()}
    assert committed == dashboards(), "Run: .venv/bin/python -m deploy.grafana.build"


@each_page
def test_every_query_goes_to_a_provisioned_data_source(page):
    provisioned = yaml.safe_load((FOLDER / "provisioning/datasources/biasmon.yml").read_text())
    sources = [{"type": s["type"], "uid": s["uid"]} for s in provisioned["datasources"]]
    others = [*page["templating"].get("list", ()), *page["annotations"].get("list", ())]
    assert all(asker["datasource"] in sources for asker in [*panels(page), *others])
    for panel in panels(page):
        assert panel["targets"]
        assert all(target["datasource"] == panel["datasource"] for target in panel["targets"])


@each_page
def test_panels_have_their_own_ids_and_fill_the_grid_without_overlap(page):
    def cells(x, y, w, h):
        return {(x + across, y + down) for across in range(w) for down in range(h)}

    areas = [cells(**panel["gridPos"]) for panel in page["panels"]]
    assert not any(one & other for one, other in combinations(areas, 2))
    assert set().union(*areas) == cells(0, 0, 24, sum(map(len, areas)) // 24)
    assert len({panel["id"] for panel in page["panels"]}) == len(areas)


@each_page
def test_every_sql_panel_variable_and_annotation_returns_rows(view, page):
    viewer = view(page, monitor="loans")
    shown = viewer.everything()
    assert shown
    assert [name for name, found in (shown | viewer.options).items() if not found] == []


def test_every_prometheus_query_returns_samples(gauges):
    targets = [t for page in (FLEET, MONITOR) for p in panels(page) for t in p["targets"]]
    expressions = [target["expr"] for target in targets if "rawSql" not in target]
    assert expressions
    assert [expression for expression in expressions if not gauges.query(expression)] == []


def test_overrides_and_links_name_columns_and_variables_that_exist(view, gauges):
    variables = {variable["name"] for variable in MONITOR["templating"]["list"]}
    for page in (FLEET, MONITOR):
        viewer = view(page, monitor="loans")
        for panel in (panel for panel in panels(page) if panel["type"] == "table"):
            title = panel["title"]
            found = merged(gauges, title) if "transformations" in panel else viewer.panel(title)
            links = re.findall(r"var-(\w+)=\$\{__data\.fields\.(\w+):percentencode\}", str(panel))
            assert overridden(panel) | {column for _, column in links} <= set().union(*found)
            assert {variable for variable, _ in links} <= variables
    shown = viewer.everything()
    lines = {line for metric in viewer.options["metric"] for line in shown[metric]}
    assert lines == overridden(titled(MONITOR, "${metric}"))
    assert overridden(titled(MONITOR, "Coverage")) <= set(shown["Coverage"])


def test_a_link_with_only_the_monitor_opens_on_a_firing_group_and_metric(view):
    options = view(monitor="loans").options
    assert options["monitor"] == ["loans", "plain"]
    assert options["group"] == [AWKWARD, "small", "new", "a"]  # the reference has AIR
    assert options["metric"][:3] == ["DI", "DPPL", "EO"]
    assert view(monitor="plain").chosen["group"] == "small"  # on watch


def test_the_page_opens_on_a_few_metrics_and_can_draw_every_one(view):
    assert view(monitor="loans").options["metric"] == ["DI", "DPPL", "EO", "AIR", "CDDPL"]
    viewer = view(monitor="loans", show="every metric")
    shown = viewer.everything()
    assert len(viewer.options["metric"]) > 20
    assert all(shown[metric] for metric in viewer.options["metric"])


def test_a_price_with_a_limit_is_a_key_metric_and_a_blind_check_ranks_above_ok(production):
    log = days(range(2), {"a": (30, 40), "d": (30, 40)})
    production.load(log.assign(rate=log["id"] % 2))
    production.configure(
        terms={"rate": {"type": "number", "adverse": "high"}},
        alerts={
            "limits": {"DI": {"min": 0.8}, "SMD:rate": {"max": 0.5}},
            "drift": {"baseline": {"windows": 7}, "tolerance": {"DPPL": 0.02}},  # not complete
        },
    )
    production.scan(2)
    viewer = Viewer(production.database, MONITOR, day(0), day(2), {})
    shown = viewer.everything()
    assert viewer.options["metric"] == ["DPPL", "AIR", "DI", "SMD:rate"]
    assert list(shown["SMD:rate"]["value"].values()) == [0, 0]
    assert set(shown["SMD:rate"]["upper limit"].values()) == {0.5}
    assert (shown["Checks"][0]["state"], shown["Blind"]) == ("blind", [{"Blind": 1}])


def test_a_metric_shows_its_value_interval_limit_and_alert_marks(view):
    lines = view(monitor="loans", group=AWKWARD).panel("${metric}", metric="DI")
    expected = {day(n + 1, 0): 1 / 6 if n in (12, 37, 38, 39) else 1 for n in range(DAYS)}
    assert lines["value"] == pytest.approx(expected | {day(4, 0): None, day(21, 0): 0.84 / 0.6})
    assert all(
        low < lines["value"][t] < lines["95% high"][t] for t, low in lines["95% low"].items()
    )
    assert len(lines["95% low"]) == DAYS - 1
    assert lines["lower limit"] == dict.fromkeys(expected, 0.8)
    assert lines["firing"] == pytest.approx({day(13, 0): 1 / 6, day(38, 0): 1 / 6})
    assert lines["resolved"] == {day(15, 0): 1}


def test_air_is_drawn_with_the_limit_that_it_is_watched_at(view):
    lines = view(monitor="loans", group=AWKWARD).panel("${metric}", metric="AIR")
    assert lines["value"][day(DAYS, 0)] == pytest.approx(1 / 6)
    assert set(lines["lower limit"].values()) == {0.8}


@pytest.mark.slow
def test_an_ended_monitor_misses_no_deadline_on_either_page(production, tmp_path):
    production.load(days(range(3), {"a": (30, 40), "d": (30, 40)}))
    production.configure(metrics=["DI"], window={"every": "1d", "end": "2024-01-04"})
    production.scan(40)
    viewer = Viewer(production.database, MONITOR, day(0), day(3), {})
    assert viewer.panel("Deadlines missed") == [{"Deadlines missed": 0}]
    config, port = WatchedConfig(production.config), free_port()
    with (
        serving(config, Store(config.current()), listen("127.0.0.1", port)),
        prometheus(tmp_path, port) as server,
    ):
        wait_for(lambda: server.query("biasmon_monitor_info"), "a scrape to succeed")
        (row,) = merged(server, "Each monitor")
        for title in ("Scans overdue", "Data overdue"):
            (total,) = server.query(titled(FLEET, title)["targets"][0]["expr"])
            assert total["value"][1] == "0"
    assert (row["scans"], row["data"]) == (2, 2)
    assert "'2': {'color': 'text', 'text': 'ended'" in str(titled(FLEET, "Each monitor"))


def test_what_is_firing_is_shown_with_its_cause_and_start(view):
    causes = view(monitor="loans").panel("Causes of what is firing")
    (cause,) = (row for row in causes if (row["group"], row["metric"]) == (AWKWARD, "DI"))
    assert cause["began"] == day(37, 0)
    assert cause["leading cause"].startswith('Nothing stands out: no one segment of "product"')


def test_values_that_await_outcomes_are_a_line_of_their_own(view):
    lines = view(monitor="loans").panel("${metric}", metric="EO")
    assert list(lines["provisional"]) == [day(DAYS - 1, 0), day(DAYS, 0)]
    assert [lines["value"][time] for time in lines["provisional"]] == [None, None]


def test_the_time_range_bounds_graphs_and_marks_but_hides_no_open_alert(view):
    viewer = view(start=10, end=14, monitor="loans")
    shown = viewer.everything()
    for title in (*viewer.options["metric"], "Disparity by stratum", "Group sizes", "Coverage"):
        times = {time for line in shown[title].values() for time in line}
        assert times == {day(n, 0) for n in range(11, 15)}, title
    assert {mark["time"] for mark in shown["Fired"]} == {day(13, 0)}
    assert all(list(mark) == ["time", "text", "tags"] for mark in shown["Fired"])
    assert shown["Resolved"] == shown["Data alerts"] == []
    events = shown["Alert events"]
    assert "revision, open ticket" in {event["found by"] for event in events}
    assert "ana: Seen.; ben: Seen." in {event["acknowledgements"] for event in events}


def test_sizes_rates_coverage_and_strata_match_the_log(view):
    shown, last = view(monitor="loans").everything(), day(DAYS, 0)

    def latest(title):
        return {line: values[last] for line, values in shown[title].items() if last in values}

    assert latest("Group sizes") == {"a": 400, AWKWARD: 400, "small": 10, "new": 0, "(unknown)": 10}
    rates = {"a": 0.6, AWKWARD: 0.1, "small": 0.4, "new": None, "(unknown)": 0.5}
    assert latest("Favorable rate") == rates
    coverage = {"known g": 810 / 820, "valid decision": 1, "outcome, provisional": 0.9}
    assert latest("Coverage") == pytest.approx(coverage)
    strata = shown["Strata in the latest window"]
    assert {s["stratum"]: s["disparity"] for s in strata} == latest("Disparity by stratum")
    assert {s["stratum"] for s in strata} == {"auto", "card", "(unknown)"}
    cddpl = shown["CDDPL"]["value"][last]
    assert sum(s["part of CDDPL"] for s in strata) == pytest.approx(cddpl)


def test_a_monitor_with_no_outcomes_or_strata_shows_no_panels_or_lines_for_them(view):
    viewer = view(monitor="plain", show="every metric")
    shown = viewer.everything()
    assert not {"EO", "TPR_GAP", "FPR_GAP", "CDDPL"} & set(viewer.options["metric"])
    assert set(shown["Coverage"]) == {"known g", "valid decision"}
    worst = shown["Checks"][0]
    assert (worst["state"], worst["group"], worst["lower limit"]) == ("watch", "small", 0.8)
    assert worst["detectable gap"] > 0


def test_a_name_that_matches_nothing_gives_empty_panels_and_no_error(view):
    shown = view(monitor="nobody's").everything()
    assert {title for title, found in shown.items() if found} == {
        "Firing",
        "On watch",
        "Blind",
        "Open tickets",
    }


def test_both_pages_count_the_alerts_that_the_commands_print(story, view, gauges):
    status = {row["monitor"]: row for row in story.json("status")}
    table = {row["monitor"]: row for row in merged(gauges, "Each monitor")}
    for name, tickets in (("loans", 1), ("plain", 0)):
        expected = [status[name]["firing"], status[name]["watch"], tickets]
        assert [table[name][column] for column in ("firing", "on watch", "tickets")] == expected
        assert table[name]["owner"] == status[name]["owner"]
        assert (table[name]["scans"], table[name]["data"]) == (0, 1)  # the log ends in 2024
        viewer = view(monitor=name)
        titles = ("Firing", "On watch", "Open tickets", "Deadlines missed")
        assert [viewer.panel(title)[0][title] for title in titles] == [*expected, 1]
    totals = {
        panel["title"]: float(gauges.query(panel["targets"][0]["expr"])[0]["value"][1])
        for panel in panels(FLEET)
        if panel["type"] == "stat"
    }
    assert totals == {
        "Monitors": 2,
        "Firing": sum(row["firing"] for row in status.values()),
        "On watch": sum(row["watch"] for row in status.values()),
        "Open tickets": 1,
        "Scans overdue": 0,
        "Data overdue": 2,
    }
    attention = merged(gauges, "Needs attention")
    assert sum(row["state"] == 2 for row in attention) == 0  # the ticket's alert fires again
    assert sum(row["state"] == 3 for row in attention) == totals["Firing"]
    assert [(row["group"], row["kind"]) for row in attention if row["state"] == 0.5] == [
        ("new", "drift")  # it has no baseline
    ]


def test_with_no_gauges_the_totals_are_unknown_and_not_zero(gauges):
    for panel in (panel for panel in panels(FLEET) if panel["type"] == "stat"):
        before_the_first_scrape = re.sub(
            r"(biasmon_\w+)", r"\1 offset 1d", panel["targets"][0]["expr"]
        )
        assert gauges.query(before_the_first_scrape) == []
