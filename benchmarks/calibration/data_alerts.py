"""Data alerts on data that is imperfect but never changes."""

from dataclasses import dataclass

import numpy as np

from benchmarks.calibration.false_pages import Tally
from benchmarks.calibration.pagers import WINDOWS_A_YEAR, rules_for, window
from benchmarks.calibration.population import FACET, NAMES, SHARES, Floats
from monitor.alerting.fold import advance
from monitor.alerting.state import FoldState
from monitor.core.cube import UNDIVIDED, Cube, Margin
from monitor.metrics.compare import extend_roster

_GROUPS = (*NAMES, "rare", None)
_SHARES = np.array([*(SHARES * 0.899), 0.001, 0.1])


@dataclass(frozen=True)
class Feed:
    name: str
    invalid: float  # the share of decisions
    covered: tuple[float, float]  # the shares of approvals and of denials that get an outcome

    def cells(self) -> Floats:
        """The chance of each group and slot of a cube."""
        decisions = np.array([0.6 * (1 - self.invalid), 0.4 * (1 - self.invalid), self.invalid])
        outcomes = np.array([[known / 2, known / 2, 0, 1 - known] for known in (*self.covered, 0)])
        return np.outer(_SHARES, decisions[:, None] * outcomes)


FEEDS = [
    Feed("0.5% invalid, 70% with outcomes", 0.005, (0.7, 0.7)),
    Feed("0.5% invalid, outcomes for approvals only", 0.005, (0.9, 0)),
    Feed("Invalid decisions exactly at their 1% limit", 0.01, (0.7, 0.7)),
]


def false_data_alerts(feed: Feed, rows: int, years: int, generator: np.random.Generator) -> Tally:
    """Each year is a new monitor, as these checks know least in their first windows."""
    rules, cells, alerts = rules_for({"limits": {}}), feed.cells(), 0
    for _ in range(years):
        state = FoldState()
        drawn = generator.multinomial(rows, cells.ravel(), WINDOWS_A_YEAR)
        for position, counts in enumerate(drawn.reshape(-1, *cells.shape)):
            by_group = zip(_GROUPS, counts.tolist(), strict=True)
            margin: Margin = {(group, None): tuple(own) for group, own in by_group if any(own)}
            cube = Cube(tuple(counts.sum(0).tolist()), {(FACET, UNDIVIDED): margin})
            state.roster = extend_roster(rules.monitor, state.roster, cube)
            changes = advance(state, rules, window(position), cube, [], mature=True)
            alerts += sum(change.firing for change in changes)
    return Tally(alerts, years)
