"""Data alerts: signs that the numbers can no longer be trusted."""

from collections.abc import Iterator
from math import log

from monitor.alerting.rules import Rules
from monitor.alerting.state import FoldState
from monitor.config import Monitor
from monitor.core.cube import NO_ROWS, UNDIVIDED, Cube, State, decided, slot
from monitor.core.results import AlertDetail, AlertKey
from monitor.core.windows import Window
from monitor.core.wording import quoted
from monitor.metrics.score import WeightedRate, score
from monitor.metrics.statistics import Rate

_Change = tuple[AlertKey, bool, AlertDetail]

OUTCOME_COVERAGE = AlertKey("data", "", "", "OUTCOME_COVERAGE")
INVALID_DECISIONS = AlertKey("data", "", "", "INVALID_DECISIONS")
SOURCE_SHRANK = AlertKey("data", "", "", "SOURCE_SHRANK")
BASELINE_MISSING = AlertKey("data", "", "", "BASELINE_MISSING")
VANISHED_DECISION = AlertKey("data", "", "", "VANISHED_DECISION")

_Z_TO_FIRE = 3.5  # beyond the tolerance, in one window
_ENOUGH_ROWS = 30
_NEW_IF_CHANCE_UNDER = 1e-3
_NEW_FOR_WINDOWS = 7
_VANISHED_AFTER_EXPECTED = 15  # rows; a steady group misses that many once in three million
_DECISIONS = (State.FAVORABLE, State.UNFAVORABLE, State.INVALID)


def _attribute_coverage(facet: str) -> AlertKey:
    return AlertKey("data", facet, "", "ATTRIBUTE_COVERAGE")


def data_checks(monitor: Monitor) -> list[AlertKey]:
    """The data alerts that exist whether or not they have ever fired."""
    outcomes = [OUTCOME_COVERAGE] if monitor.outcome else []
    return [INVALID_DECISIONS, SOURCE_SHRANK, *outcomes, *map(_attribute_coverage, monitor.facets)]


def check_data(
    state: FoldState, monitor: Monitor, cube: Cube, *, mature: bool
) -> Iterator[_Change]:
    if not cube.rows:
        return
    tolerance = monitor.alerts.data
    rows = [decided(cube.total, decision) for decision in _DECISIONS]
    yield from _invalid_decisions(state, cube, tolerance.invalid_decisions)
    yield from _vanished_decision(state, *rows[:2])
    for facet, definition in monitor.facets.items():
        unknown = cube.margins[facet, UNDIVIDED].get((None, None), NO_ROWS)
        known = [Rate(n - decided(unknown, d), n) for d, n in zip(_DECISIONS, rows, strict=True)]
        key = _attribute_coverage(facet)
        yield from _coverage(state, key, known, tolerance.coverage_drop, f"a known {facet}")
        yield from _groups(state, facet, cube, declared=bool(definition.declared))
    if mature and monitor.outcome:
        known = [
            Rate(sum(cube.total[slot(d, o)] for o in (State.FAVORABLE, State.UNFAVORABLE)), n)
            for d, n in zip(_DECISIONS, rows, strict=True)
        ]
        yield from _coverage(state, OUTCOME_COVERAGE, known, tolerance.coverage_drop, "an outcome")


def _invalid_decisions(state: FoldState, cube: Cube, most: float) -> Iterator[_Change]:
    share = cube.invalid_decisions / cube.rows
    message = f"{share:.1%} of decisions are invalid; the limit is {most:.1%}."
    found = score([WeightedRate(1, cube.invalid_decisions, cube.rows)], most)
    if INVALID_DECISIONS not in state.firing:
        if found and found.z > _Z_TO_FIRE:
            yield INVALID_DECISIONS, True, AlertDetail(share, most, message)
    elif share <= most and cube.rows >= _ENOUGH_ROWS:
        yield INVALID_DECISIONS, False, AlertDetail(share, most, message)


def _vanished_decision(state: FoldState, favorable: float, unfavorable: float) -> Iterator[_Change]:
    """When a model renames "approved", everyone looks denied, and so perfectly alike."""
    if not favorable + unfavorable:
        return
    *seen, missed = state.memory.get(VANISHED_DECISION, [0, 0, 0])
    absent = next((i for i, n in enumerate((favorable, unfavorable)) if seen[i] and not n), None)
    missed = 0 if absent is None else missed + (favorable + unfavorable) * seen[absent] / sum(seen)
    state.memory[VANISHED_DECISION] = [seen[0] + favorable, seen[1] + unfavorable, missed]
    if (gone := missed > _VANISHED_AFTER_EXPECTED) != (VANISHED_DECISION in state.firing):
        kind = "unfavorable" if absent else "favorable"
        message = f"No decision is {kind}, where {missed:,.0f} were expected."
        yield (
            VANISHED_DECISION,
            gone,
            AlertDetail(None, None, message if gone else "Decisions are as expected."),
        )


def missing_baseline(rules: Rules, latest: Window) -> AlertDetail | None:
    """Drift is configured, the baseline is in the past, and it holds nothing to compare with."""
    baseline = rules.baseline
    if not baseline or baseline.comparisons or (latest.end, latest.position) <= baseline.after:
        return None
    return AlertDetail(
        None,
        None,
        "Drift is not being judged: its baseline has no rows, or none that can be counted under "
        "the present configuration. Accept another with `biasmon baseline`.",
    )


def _coverage(
    state: FoldState, key: AlertKey, by_decision: list[Rate], drop: float, what: str
) -> Iterator[_Change]:
    """Coverage against earlier healthy windows, at this window's mix of decisions.

    Often only approved rows are covered, and then fewer approvals are no loss of coverage.
    """
    memory = state.memory.setdefault(key, [0.0] * 2 * len(by_decision))
    known, rows = sum(rate.hits for rate in by_decision), sum(rate.n for rate in by_decision)
    usual = [
        WeightedRate(now.n / rows, *(Rate(int(hits), int(n)) if n else now))
        for now, hits, n in zip(by_decision, memory[::2], memory[1::2], strict=True)
        if now.n
    ]
    expected = sum(weight * hits / n for weight, hits, n in usual)
    floor = max(expected - drop, 0)
    message = f"{known / rows:.1%} of rows have {what}"
    message += f"; {expected:.1%} is usual." if any(memory[::2]) else "."
    detail = AlertDetail(known / rows, floor, message)
    if key in state.firing:
        healthy = known > 0 and known / rows >= floor and rows >= _ENOUGH_ROWS
        if healthy:
            yield key, False, detail
    else:
        fall = score([*usual, WeightedRate(-1, known, rows)], drop)
        never_any = not known and not any(memory[::2]) and rows >= _ENOUGH_ROWS
        # Rare outcomes can stop altogether without falling by the whole tolerance.
        stopped = not known and expected * rows > _VANISHED_AFTER_EXPECTED
        healthy = not never_any and not stopped and not (fall and fall.z > _Z_TO_FIRE)
        if not healthy:
            yield key, True, detail
    if healthy:
        counts = [count for rate in by_decision for count in rate]
        state.memory[key] = [before + count for before, count in zip(memory, counts, strict=True)]


def _groups(state: FoldState, facet: str, cube: Cube, *, declared: bool) -> Iterator[_Change]:
    """Groups that appear or vanish more abruptly than a rare group does by chance."""
    sizes = {group: sum(counts) for group, counts in cube.groups(facet).items()}
    if not (rows := sum(sizes.values())):
        return
    history = {
        group: state.memory.setdefault(AlertKey("data", facet, group, "VANISHED_GROUP"), [0, 0])
        for group in state.roster[facet]
    }
    earlier = sum(seen for seen, _ in history.values())
    for group, memory in history.items():
        size, seen = sizes.get(group, 0), memory[0]
        missed = 0 if size or not seen else memory[1] + rows * seen / earlier
        memory[:] = seen + size, missed
        subject = f"{facet} = {quoted(group)}"
        key = AlertKey("data", facet, group, "VANISHED_GROUP")
        if (gone := missed > _VANISHED_AFTER_EXPECTED) != (key in state.firing):
            news = f"has no rows, where {missed:,.0f} were expected" if gone else "is as expected"
            yield key, gone, AlertDetail(size, None, f"{subject} {news}.")
        sudden = not seen and size * log(rows / (rows + earlier)) < log(_NEW_IF_CHANCE_UNDER)
        key = AlertKey("data", facet, group, "NEW_GROUP")
        if key in state.firing:
            windows_left = state.memory.pop(key, [1])[0] - 1
            if windows_left:
                state.memory[key] = [windows_left]
            else:
                yield key, False, AlertDetail(size, None, f"{subject} is no longer new.")
        elif sudden and not declared:
            state.memory[key] = [_NEW_FOR_WINDOWS]
            yield key, True, AlertDetail(size, None, f"{subject} is a new value, on {size:,} rows.")
