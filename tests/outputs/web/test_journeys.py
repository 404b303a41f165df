"""Whole journeys in a real browser, each page with an accessibility check."""

import re
from contextlib import contextmanager

import pandas as pd
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.cases import slow
from tests.outputs.web.site import TOKENS, USERS, served
from tests.servers.browser import chromium
from tests.servers.process import free_port, wait_for
from tests.servers.receivers import webhook

PHONE, DESKTOP = {"width": 375, "height": 667}, {"width": 1280, "height": 800}


@pytest.fixture(scope="module")
def browser():
    with chromium() as own:
        yield own


@contextmanager
def visit(browser, url, viewport, scheme):
    """Every use also checks that nothing is loaded from elsewhere, is blocked, or fails."""
    context, faults = browser.new_context(viewport=viewport, color_scheme=scheme), []
    page, origin = context.new_page(), re.match(r"http://[^/]+/", url)[0]
    page.on("request", lambda own: own.url.startswith(origin) or faults.append(own.url))
    page.on("console", lambda own: "status of 401" in own.text or faults.append(own.text))
    page.on("pageerror", faults.append)
    page.on("dialog", faults.append)
    page.goto(url)
    yield page
    context.close()
    assert faults == []


def look(page, folder, name):
    expect(page.locator(".placeholder")).to_have_count(0, timeout=30_000)
    page.screenshot(path=folder / f"{name}.png", full_page=True)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert [own["id"] for own in Axe().run(page).response["violations"]] == []


@pytest.mark.parametrize(("viewport", "scheme"), [(PHONE, "dark"), slow(DESKTOP, "light")])
def test_from_a_notification_to_its_cause_a_note_and_a_mute(story, browser, viewport, scheme):
    with served(story) as client, webhook() as hook:
        story.set_web(users=USERS, url=str(client.base_url))
        story.config.write_text(f"notify: {{risk: '{hook.url}'}}\n{story.config.read_text()}")
        story.scan(7, "-m", "loans")
        (link,) = re.findall(r"http://\S+/alerts/\d+", hook.taken[0]["message"])
        with visit(browser, link, viewport, scheme) as page:
            page.get_by_label("Your token").fill(TOKENS["oncall"])
            page.keyboard.press("Enter")
            expect(page).to_have_url(link)
            for said in (
                "crossed its limit for g = d",
                "2024-01-05",
                "0.333 (95% interval",
                "once in 20 years",
                'under version = "<b>v2</b>", which is new',
                "from 60.0% to 20.0%",
            ):
                expect(page.locator(".lead").get_by_text(said)).to_be_in_viewport(ratio=1)
            look(page, story.folder, "alert")
            page.get_by_role("link", name="Acknowledge").press("Enter")
            page.keyboard.press("Tab")
            page.keyboard.type("<i>Rolled</i> back.")
            page.keyboard.press("Tab")
            page.keyboard.press("Enter")
            expect(page.locator(".timeline")).to_contain_text("<i>Rolled</i> back.")
            page.get_by_label("Reason").fill("Until Friday.")
            page.get_by_role("button", name="Mute", exact=True).click()
            expect(page.locator(".timeline")).to_contain_text("Muted by oncall")
            (alert,) = story.alerts(group="d")
            assert (alert["muted"], alert["acknowledgements"][0]["by"]) == (True, "oncall")
            page.get_by_role("button", name="Lift the mute").click()
            expect(page.locator(".timeline")).to_contain_text("Mute lifted by oncall")
            page.get_by_role("button", name="Sign out").click()
            look(page, story.folder, "sign-in")


@pytest.mark.slow
@pytest.mark.parametrize(("viewport", "scheme"), [(DESKTOP, "light"), (PHONE, "dark")])
def test_from_the_fleet_to_a_monitors_past_and_its_csv(story, browser, viewport, scheme):
    with served(story) as client, visit(browser, f"{client.base_url}/", viewport, scheme) as page:
        page.get_by_label("Search").fill("loan")
        page.keyboard.press("Enter")
        expect(page.locator("tbody tr")).to_have_count(1)
        look(page, story.folder, "fleet")
        page.get_by_role("link", name="loans").click()
        page.get_by_label("Metric").select_option("DPPL")
        page.get_by_label("As known on").fill("2024-01-05")
        page.get_by_role("button", name="Show").click()
        expect(page).to_have_url(re.compile("metric=DPPL.*as_of=2024-01-05"))
        look(page, story.folder, "monitor")
        assert page.evaluate("document.querySelector('.chart').data[1].y") == [0] * 4
        with page.expect_download() as download:
            page.get_by_role("link", name="Download CSV").click()
        rows = pd.read_csv(download.value.path()).query("group == 'd' and metric == 'DI'")
        assert rows["value"].tolist() == [1] * 4


@pytest.mark.slow
def test_the_demos_fleet_shows_each_state(files, browser):
    url = f"http://127.0.0.1:{(port := free_port())}/"
    with files.spawn("demo", "--serve", "--port", port) as process:
        try:
            wait_for(lambda: url in process.stdout.readline(), "the demo")
            for viewport, scheme in ((PHONE, "light"), (DESKTOP, "dark")):
                with visit(browser, url, viewport, scheme) as page:
                    states = [
                        "Firing",
                        "Failing",
                        "Stale",
                        "On watch",
                        "Muted",
                        "Warming up",
                        "Fine",
                    ]
                    expect(page.locator("td.state")).to_have_text(states)
                    links = page.locator("tbody a").evaluate_all("all => all.map(a => a.href)")
                    links += [f"{url}alerts/{n}" for n in range(1, 5)] + [f"{url}runbook", url]
                    for number, link in enumerate(links):
                        page.goto(link)
                        look(page, files.folder, f"{scheme}-{number}")
        finally:
            process.terminate()
    assert process.returncode == 0
