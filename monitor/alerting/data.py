"""Data alerts: signs that the numbers can no longer be trusted."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from math import log

from monitor.alerting.habits import Habits
from monitor.alerting.rules import Rules
from monitor.alerting.state import FoldState
from monitor.config import Monitor
from monitor.core.cube import NO_ROWS, UNDIVIDED, Cube, State, decided, slot, with_outcome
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
VANISHED_OUTCOME = AlertKey("data", "", "", "VANISHED_OUTCOME")
DATA_ALERTS = (
    *("ATTRIBUTE_COVERAGE", "OUTCOME_COVERAGE", "INVALID_DECISIONS", "SOURCE_SHRANK", "NEW_GROUP"),
    *("BASELINE_MISSING", "VANISHED_DECISION", "VANISHED_OUTCOME", "VANISHED_GROUP"),
)

_Z_TO_FIRE = 3.5  # beyond the tolerance, in one window
_ENOUGH_ROWS = 30
_NEW_IF_CHANCE_UNDER = 1e-3
_NEW_FOR_WINDOWS = 7
_VANISHED_AFTER_EXPECTED = 15  # rows; a steady group misses that many once in three million
_IF_LATE = " If they are only late, set outcome.matures_after: `biasmon check` proposes a value."
_SIDES = (State.FAVORABLE, State.UNFAVORABLE)
_DECISIONS = (*_SIDES, State.INVALID)


def with_limit(metric: str, message: str, limit: float | None) -> str:
    """An alert's message, for a reader who sees no table. Only coverage's leaves out its limit."""
    if metric.endswith("_COVERAGE") and limit:
        return f"{message} The limit is {limit:.1%}."
    return message


def _attribute_coverage(facet: str) -> AlertKey:
    return AlertKey("data", facet, "", "ATTRIBUTE_COVERAGE")


def data_checks(monitor: Monitor) -> list[AlertKey]:
    """The data alerts that exist whether or not they have ever fired."""
    outcomes = [OUTCOME_COVERAGE] if monitor.outcome else []
    return [INVALID_DECISIONS, SOURCE_SHRANK, *outcomes, *map(_attribute_coverage, monitor.facets)]


@dataclass
class _Look:
    """One window, beside the log's habits. It notes the shares that later windows will ask for."""

    state: FoldState
    window: Window
    habits: Habits
    repeats: float  # how many rows it takes to say as much as one independent row
    shares: dict[str, Rate] = field(default_factory=dict)

    def exceeds(self, terms: Sequence[WeightedRate], bound: float, name: str) -> bool:
        found = score(terms, bound)
        if found is None or found.z <= _Z_TO_FIRE:
            return False
        return found.z**2 > _Z_TO_FIRE**2 * max(self.repeats, self.habits.swing(name))

    def is_weekly_dip(self, name: str, drop: float) -> bool:
        """Whether the share is about as low at this time of every week, and recovers in between."""
        if not (earlier := self.habits.on_earlier_weeks(self.window, name)):
            return False
        now, usual = self.shares[name], max(earlier, key=lambda rate: rate.value)
        if not now.hits and usual.value * now.n > _VANISHED_AFTER_EXPECTED * self.repeats:
            return False
        week = self.habits.this_week(self.window, name)
        recovers = any(rate.value > now.value + drop for rate in week)
        terms = [WeightedRate(1, *usual), WeightedRate(-1, *now)]
        return recovers and not self.exceeds(terms, drop, name)

    def missed(self, name: str, now: Rate, before: float, usual_share: float) -> float:
        """The rows of some kind that were expected since the last one, with this window's."""
        self.shares[name] = now
        if now.hits or not usual_share:
            return 0
        earlier = self.habits.on_earlier_weeks(self.window, name)
        day_off = bool(earlier) and not any(rate.hits for rate in earlier)
        if day_off and any(rate.hits for rate in self.habits.this_week(self.window, name)):
            return before
        return before + now.n * usual_share

    def has_vanished(self, key: AlertKey, missed: float) -> bool:
        least = 0 if key in self.state.firing else _VANISHED_AFTER_EXPECTED * self.repeats
        return missed > least


def check_data(
    state: FoldState, rules: Rules, window: Window, cube: Cube, *, mature: bool
) -> Iterator[_Change]:
    if not cube.rows:
        return
    monitor, tolerance = rules.monitor, rules.monitor.alerts.data
    habits = state.habits if rules.learns(window) else Habits()
    # People who repeat show in how the decisions swing, or else in how the groups do.
    repeats = max(map(habits.swing, ("decision 0", *(f"largest {f}" for f in monitor.facets))))
    look = _Look(state, window, habits, repeats)
    rows = [decided(cube.total, decision) for decision in _DECISIONS]
    yield from _invalid_decisions(look, Rate(rows[2], sum(rows)), tolerance.invalid_decisions)
    yield from _vanished_side(look, VANISHED_DECISION, "decision", rows[:2])
    for facet, definition in monitor.facets.items():
        unknown = cube.margins[facet, UNDIVIDED].get((None, None), NO_ROWS)
        known = [Rate(n - decided(unknown, d), n) for d, n in zip(_DECISIONS, rows, strict=True)]
        key = _attribute_coverage(facet)
        yield from _coverage(look, key, known, tolerance.coverage_drop, f"a known {facet}")
        yield from _groups(look, facet, cube, declared=bool(definition.declared))
    # Late outcomes and lost ones look alike at first, so waiting for them must not silence this.
    # Waiting windows were last read on different days, so one that looks whole is no recovery.
    if monitor.outcome and (
        mature or (monitor.finds_maturity and OUTCOME_COVERAGE not in state.firing)
    ):
        known = [
            Rate(sum(cube.total[slot(d, o)] for o in _SIDES), n)
            for d, n in zip(_DECISIONS, rows, strict=True)
        ]
        drop, hint = tolerance.coverage_drop, "" if mature else _IF_LATE
        for key, on, detail in _coverage(look, OUTCOME_COVERAGE, known, drop, "an outcome"):
            yield key, on, replace(detail, message=detail.message + hint)
    if monitor.outcome and mature:
        outcomes = [with_outcome(cube.total, side) for side in _SIDES]
        yield from _vanished_side(look, VANISHED_OUTCOME, "outcome", outcomes)
    if monitor.alerts.noise == "learned":
        state.habits.add(window, look.shares)


def _invalid_decisions(look: _Look, invalid: Rate, most: float) -> Iterator[_Change]:
    message = f"{invalid.value:.1%} of decisions are invalid; the limit is {most:.1%}."
    detail = AlertDetail(invalid.value, most, message)
    look.shares["valid"] = Rate(invalid.n - invalid.hits, invalid.n)
    if INVALID_DECISIONS not in look.state.firing:
        if look.exceeds([WeightedRate(1, *invalid)], most, "valid"):
            yield INVALID_DECISIONS, True, detail
    elif invalid.value <= most and invalid.n >= _ENOUGH_ROWS:
        yield INVALID_DECISIONS, False, detail


def _vanished_side(
    look: _Look, key: AlertKey, what: str, counts: Sequence[float]
) -> Iterator[_Change]:
    """When a model renames "approved", everyone looks denied, and so perfectly alike."""
    if not (rows := sum(counts)):
        return
    memory = look.state.memory.setdefault(key, [0.0] * 4)  # each side's rows, then those missed
    missed = [
        look.missed(
            f"{what} {at}", Rate(n, rows), memory[2 + at], memory[at] / (sum(memory[:2]) or 1)
        )
        for at, n in enumerate(counts)
    ]
    memory[:] = memory[0] + counts[0], memory[1] + counts[1], *missed
    if (gone := look.has_vanished(key, max(missed))) != (key in look.state.firing):
        kind = "favorable" if missed[0] else "unfavorable"
        message = f"No {what} is {kind}, where {max(missed):,.0f} were expected."
        fine = f"{what.capitalize()}s are as expected."
        yield key, gone, AlertDetail(None, None, message if gone else fine)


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
    look: _Look, key: AlertKey, by_decision: list[Rate], drop: float, what: str
) -> Iterator[_Change]:
    """Coverage against earlier healthy windows, at this window's mix of decisions.

    Often only approved rows are covered, and then fewer approvals are no loss of coverage.
    """
    memory = look.state.memory.setdefault(key, [0.0] * 2 * len(by_decision))
    known, rows = sum(rate.hits for rate in by_decision), sum(rate.n for rate in by_decision)
    look.shares[what] = Rate(known, rows)
    usual = [
        WeightedRate(now.n / rows, *(Rate(hits, n) if n else now))
        for now, hits, n in zip(by_decision, memory[::2], memory[1::2], strict=True)
        if now.n
    ]
    expected = sum(weight * hits / n for weight, hits, n in usual)
    floor = max(expected - drop, 0)
    message = f"{known / rows:.1%} of rows have {what}"
    message += f"; {expected:.1%} is usual." if any(memory[::2]) else "."
    detail = AlertDetail(known / rows, floor, message)
    if key in look.state.firing:
        healthy = known > 0 and known / rows >= floor and rows >= _ENOUGH_ROWS
        if healthy:
            yield key, False, detail
    else:
        fell = look.exceeds([*usual, WeightedRate(-1, known, rows)], drop, what)
        never_any = not known and not any(memory[::2]) and rows >= _ENOUGH_ROWS
        # Rare outcomes can stop altogether without falling by the whole tolerance.
        stopped = not known and expected * rows > _VANISHED_AFTER_EXPECTED * look.repeats
        healthy = not (never_any or stopped or fell)
        if not healthy and not look.is_weekly_dip(what, min(drop, expected / 2)):
            yield key, True, detail
    if healthy:
        counts = [count for rate in by_decision for count in rate]
        memory[:] = [before + count for before, count in zip(memory, counts, strict=True)]


def _groups(look: _Look, facet: str, cube: Cube, *, declared: bool) -> Iterator[_Change]:
    """Groups that appear or vanish more abruptly than a rare group does by chance."""
    state, sizes = look.state, {group: sum(own) for group, own in cube.groups(facet).items()}
    if not (rows := sum(sizes.values())):
        return
    history = {
        group: state.memory.setdefault(AlertKey("data", facet, group, "VANISHED_GROUP"), [0, 0])
        for group in state.roster[facet]
    }
    earlier = sum(seen for seen, _ in history.values())
    largest = max(history, key=lambda group: history[group][0] + sizes.get(group, 0))
    look.shares[f"largest {facet}"] = Rate(sizes.get(largest, 0), rows)
    for group, memory in history.items():
        size, seen = sizes.get(group, 0), memory[0]
        subject = f"{facet} = {quoted(group)}"
        missed = look.missed(subject, Rate(size, rows), memory[1], seen and seen / earlier)
        memory[:] = seen + size, missed
        key = AlertKey("data", facet, group, "VANISHED_GROUP")
        if (gone := look.has_vanished(key, missed)) != (key in state.firing):
            news = f"has no rows, where {missed:,.0f} were expected" if gone else "is as expected"
            yield key, gone, AlertDetail(round(size), None, f"{subject} {news}.")
        chance = size / look.repeats * log(rows / (rows + earlier))
        key = AlertKey("data", facet, group, "NEW_GROUP")
        if key in state.firing:
            windows_left = state.memory.pop(key, [1])[0] - 1
            if windows_left:
                state.memory[key] = [windows_left]
            else:
                yield key, False, AlertDetail(round(size), None, f"{subject} is no longer new.")
        elif not seen and chance < log(_NEW_IF_CHANCE_UNDER) and not declared:
            state.memory[key] = [_NEW_FOR_WINDOWS]
            message = f"{subject} is a new value, on {size:,.0f} rows."
            yield key, True, AlertDetail(round(size), None, message)
