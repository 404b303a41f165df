"""Forty synthetic days that give every view and panel something to show."""

import pandas as pd

from tests.project import day, days, decisions

DAYS = 40
SCHEMA = "Bias Store"
AWKWARD = 'o\'neil "b" \\ & 100%'  # fires on day 12, recovers, and fires again on day 37
FAIR = {"a": (240, 400), AWKWARD: (240, 400), "small": (4, 10), None: (5, 10)}
BIASED = FAIR | {AWKWARD: (40, 400)}


def _detailed(log):
    """With strata, an unknown one among them, and outcomes for nine rows in ten."""
    return log.assign(
        product=(log["id"] % 3).map({0: "card", 1: "auto"}),
        repaid=(log["id"] % 2).astype("Int64").where(log["id"] % 10 > 0),
        channel="web",
    )


def tell(project):
    """Backfills 30 days, scans 10 more, acknowledges an alert, and revises days 20 and 24.

    Day 20's late rows make an incident that is over when found: a ticket. Day 24's make alerts
    that the small group's later windows are too thin to resolve. Day 3 has no rows.
    """
    fair = [n for n in range(37) if n not in (3, 12, 35, 36)]
    newcomers = days([35, 36], FAIR | {"new": (60, 100)})
    biased = days([12, 37, 38, 39], BIASED)
    project.load(_detailed(pd.concat([days(fair, FAIR), newcomers, biased], ignore_index=True)))
    loans = project.monitor(
        strata="product",
        outcome={"column": "repaid", "favorable": [1], "matures_after": "2d"},
        alerts={
            "limits": {"DI": {"min": 0.8}, "EO": {"max": 0.1}},
            "drift": {"baseline": {"windows": 7}, "tolerance": {"DPPL": 0.02}},
        },
    )
    plain = project.monitor(name="plain", owner="growth", window={"every": "7d"})
    project.write(loans, plain)
    project.config.write_text(f"store_schema: {SCHEMA}\n{project.config.read_text()}")
    project.ok("migrate")
    for now in (30, DAYS):
        project.ok("scan", "--now", day(now).isoformat())
    for by in ("ana", "ben"):
        project.ok("ack", "loans", "--group", AWKWARD, "--by", by, "--note", "Seen.")
    project.load(_detailed(decisions({AWKWARD: (600, 600)}, on=20, first_id=20_500_000)))
    project.load(_detailed(decisions({"small": (0, 300)}, on=24, first_id=24_500_000)))
    project.ok("restate", "loans", "--now", day(DAYS, 2).isoformat())
