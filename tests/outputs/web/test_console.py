"""What the console's pages say, and what they hold back."""

import csv
import html
import json
import re

from monitor.outputs.web import trends
from tests.outputs.web.site import AWKWARD, served
from tests.project import day


def words(answer):
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", answer.text)).split())


def charted(answer):
    return [json.loads(own) for own in re.findall(r"data-chart='(.*?)'", answer.text)]


def test_the_fleet_is_worst_first_and_can_be_searched(story):
    with served(story) as client:

        def names(**params):
            return re.findall(r'href="monitors/(\w+)"', client.get("/", params=params).text)

        assert (names(), names(q="CAR"), names(owner="risk")) == (
            ["loans", "cards"],
            ["cards"],
            ["loans"],
        )
        assert names(state="stale") == ["cards"]
        assert "No monitor matches" in client.get("/?q=nothing").text
        assert "There are no results yet" in client.get("/monitors/cards").text


def test_a_monitor_charts_each_group_now_and_as_it_was_known(story):
    with served(story) as client:
        page = client.get("/monitors/loans")
        first = charted(page)[0]
        assert first["value"] == [1] * 4 + [0.333] * 3
        assert (first["limits"], first["releases"]) == ([0.8], ["2024-01-05 00:00:00"])
        assert first["incidents"] == [["2024-01-05 00:00:00", "2024-01-08 00:00:00"]]
        assert "version = <b>v2</b>, from 2024-01-05" in words(page)
        gaps = client.get("/monitors/loans?metric=DPPL&from=2024-01-04&to=2024-01-06")
        assert charted(gaps)[0]["value"] == [0, 0.4]
        then = client.get("/monitors/loans", params={"as_of": f"{day(4):%Y-%m-%d}"})
        assert (charted(then)[0]["value"], "Firing" in words(then)) == ([1] * 4, False)


def test_small_groups_are_suppressed_on_pages_and_in_downloads(story):
    story.ok("mute", "loans", "--group", "tiny", "--for", "1d", "--reason", "0 of 3 approved")
    ids = [own["id"] for own in story.alerts()]
    with served(story) as client:
        pages = [
            client.get(path) for path in ("/", "/monitors/loans", "/monitors/loans/report.html")
        ]
        pages += [client.get(f"/alerts/{own}") for own in ids]
        rows = list(csv.DictReader(client.get("/monitors/loans/results.csv").text.splitlines()))
    assert [own.url for own in pages if own.is_error or "0 of 3" in own.text] == []
    assert [own.url for own in pages if "tiny" in own.text] == [pages[2].url]  # with no figures
    assert "g: 1 group not shown" in words(pages[1])
    assert {row["group"] for row in rows} == {"d", "rare", AWKWARD}
    assert {row["value"] + row["n_group"] for row in rows if row["group"] == "rare"} == {""}
    assert {row["n_group"] + row["n_reference"] for row in rows} == {""}  # which would add up
    assert len(charted(pages[1])) == 2


def test_a_monitor_that_is_no_longer_configured_shows_no_figures(story):
    story.write(story.monitor(name="cards"))
    with served(story) as client:
        for path in ("/monitors/loans", "/monitors/loans/results.csv", "/alerts/1"):
            answer = client.get(path)
            assert ("--min-cell" in answer.text, "0.333" in answer.text) == (True, False)


def test_an_alert_that_ended_with_its_windows_is_not_called_resolved(story):
    story.write(story.monitor(window={"every": "1mo"}))
    story.scan(7)
    with served(story) as client:
        said = words(client.get("/alerts/1"))
    assert "Ended loans" in said
    assert "since the window definition changed" in said.partition("How sure")[0]


def test_an_alert_is_found_by_its_labels_and_has_its_own_names_in_the_steps(story):
    labels = {"kind": "limit", "facet": "g", "group": AWKWARD, "metric": "DI"}
    with served(story, follow_redirects=True) as client:
        page = client.get("/monitors/loans/alert", params=labels)
    assert page.url.path == f"/alerts/{story.alerts(group=AWKWARD)[0]['id']}"
    assert "biasmon explain loans --facet g --group 'e <img src=x" in words(page)
    assert "loan_approval" not in page.text
    assert ("<img src=x" in page.text, "<b>v2" in page.text) == (False, False)


def test_a_wrong_request_says_what_to_do(story, monkeypatch):
    monkeypatch.setattr(trends, "MOST_WINDOWS", 3)
    with served(story) as client:
        for path, status, said in (
            ("/monitors/loans?from=2024-01-01", 400, "more than 3 windows"),
            ("/monitors/loans?from=2030-01-01", 400, "no stored window"),
            ("/monitors/loans?as_of=2020-01-01", 400, "had not been scanned"),
            ("/monitors/loans?facet=x", 400, 'It has "g"'),
            ("/monitors/lons", 404, "Go to the fleet"),
            ("/alerts/999", 404, "There is no alert 999"),
        ):
            answer = client.get(path)
            assert (answer.status_code, said in words(answer)) == (status, True), path


def test_no_page_needs_the_source(story):
    (story.folder / "log.csv").unlink()
    with served(story) as client:
        paths = ("/", "/monitors/loans", "/alerts/1", "/monitors/loans/results.csv")
        assert {client.get(path).status_code for path in paths} == {200}
