"""Which of the latest windows are still waiting for outcomes, where no setting says."""

from collections.abc import Sequence
from math import sqrt

from monitor.core.arrays import np
from monitor.core.cube import Counts, State

LOOKBACK = 400  # windows
_COMPLETE = 0.97  # of the coverage that older windows have reached
_CLEARLY = 4  # standard errors
_NEWEST, _FEW = 3, 7  # windows
_MEDIAN_SQUARED_BEND = 2.73  # of the second difference of standard normals


def still_climbing(totals: Sequence[Counts], drop: float) -> int:
    """How many of these windows, from the newest back, have yet to get their outcomes.

    The newest must fall short of the older ones by `drop`, or by half. Outcomes that come first
    are seldom a fair sample, so error rates on them would be wrong.
    """
    counts = np.array(totals, float).reshape(-1, 3, len(State))
    rows, known = counts.sum(axis=2), counts[..., : State.INVALID].sum(axis=2)
    settled = len(counts)
    # Each round holds the later windows to the older half of those that were left.
    while settled > 1:
        older = slice(max(settled // 2, 1))
        # Often only approvals get outcomes, and then fewer approvals are no sign of delay.
        expected = rows @ (known[older].sum(axis=0) / np.maximum(rows[older].sum(axis=0), 1))
        short = _COMPLETE * expected - known.sum(axis=1)
        shortfalls = np.cumsum(short[settled - 1 :: -1])
        run = min(int(shortfalls.argmax()) + 1, settled - 1)
        # Second differences, as in a young log the climb itself would pass for noise.
        bends = np.diff(short, 2) ** 2 if len(short) > _NEWEST else [0]
        seen_noise = run * np.median(bends) / _MEDIAN_SQUARED_BEND
        sampling = expected[settled - run : settled].sum() * (1 - expected.sum() / rows.sum())
        if shortfalls[run - 1] <= _CLEARLY * sqrt(max(seen_noise, sampling, 1)):
            break
        if settled == len(counts):
            newest = slice(-min(run, _NEWEST), None)
            lacking = expected[newest].sum() - known[newest].sum()
            if lacking <= min(drop * rows[newest].sum(), expected[newest].sum() / 2):
                break
        settled -= run
    waiting = len(counts) - settled
    # A few old windows at the top of a long climb may be still climbing themselves.
    return len(counts) if settled < min(waiting, _FEW) else waiting
