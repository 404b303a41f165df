"""A real server on loopback, and a synthetic story for it to show."""

import re
from contextlib import contextmanager
from ipaddress import ip_address
from unittest.mock import patch

import httpx
import pandas as pd

from monitor.config.load import WatchedConfig
from monitor.outputs.web.server import listen, serving
from monitor.store.connection import Store
from tests.project import days

TOKENS = {"oncall": "responder-token-0123456789", "auditor": "viewer-token-0123456789"}
USERS = {
    "oncall": {"token": TOKENS["oncall"], "role": "responder"},
    "auditor": {"token": TOKENS["auditor"]},
}
AWKWARD = 'e <img src=x onerror=alert(1)> "o\'neil"'
FAIR = {"a": (300, 500), "d": (300, 500), AWKWARD: (300, 500)}


def tell_story(project):
    """Under v2, d's rate falls to a third of a's, and so does that of a group with an awkward name.

    The group "tiny" has 3 people, and "rare" has 2 a day.
    """
    biased = FAIR | {"d": (100, 500), AWKWARD: (100, 500)}
    rare = {"rare": (1, 2)}
    project.load(
        pd.concat(
            [
                days(range(4), FAIR | rare, version="v1"),
                days([4], biased | rare | {"tiny": (0, 3)}, version="<b>v2</b>"),
                days(range(5, 7), biased | rare, version="<b>v2</b>"),
            ]
        )
    )
    loans = project.monitor(segments=["version"], metrics=["DI", "DPPL"])
    project.write(loans, project.monitor(name="cards", owner="fraud", metrics=["DI"]))
    project.ok("migrate")
    for now in (4, 7):
        project.scan(now, "-m", "loans")


@contextmanager
def served(project, *, on_loopback=True, **options):
    """It always is on loopback, but can be made to think that it isn't."""
    config, listener = WatchedConfig(project.config), listen("127.0.0.1", 0)
    address = ip_address("127.0.0.1" if on_loopback else "192.0.2.1")
    url = f"http://127.0.0.1:{listener.getsockname()[1]}"
    with (
        patch("monitor.outputs.web.server.ip_address", return_value=address),
        serving(config, Store(config.current()).prepare(), listener),
        httpx.Client(base_url=url, trust_env=False, timeout=60, **options) as client,
    ):
        yield client


def bearer(name):
    return {"Authorization": f"Bearer {TOKENS[name]}"}


def submit(client, page, action, **fields):
    """As a browser would send one of the page's forms."""
    token = re.search(r'name="csrf_token" value="(.*?)"', client.get(page).text)[1]
    return client.post(action, data={"csrf_token": token} | fields)
