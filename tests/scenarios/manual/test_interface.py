"""The interface page is a promise: what it lists keeps working, and it lists all that is public."""

import re

from tests.scenarios.manual.inventory import inventory
from tests.scenarios.manual.pages import page


def listed():
    sections = re.findall(r"(?ms)^## (.+?)\n(.*?)(?=^## |\Z)", page("reference/interface"))
    return {
        (heading, owner, name)
        for heading, text in sections
        for owners, names in re.findall(r"(?m)^\| (`.+?`) \|(.*)\|$", text)
        for owner in re.findall(r"`(.+?)`", owners)
        for name in ("", *re.findall(r"`(.+?)`", names))
    }


def test_no_listed_name_has_gone_and_no_name_is_unlisted(production):
    present = {
        (heading, owner, name)
        for heading, owners in inventory(production).items()
        for owner, names in owners.items()
        for name in ("", *names)
    }
    assert sorted(listed() - present) == [], "These were promised. Bring them back."
    assert sorted(present - listed()) == [], "Add these to the page, or make them private."
