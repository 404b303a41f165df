"""Judging stored windows: their measurements, the events they raise, and each check's state."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from monitor.alerting.base import decode_base
from monitor.alerting.checks import RECENT_WINDOWS, Recent, current_checks
from monitor.alerting.data import BASELINE_MISSING, SOURCE_SHRANK, missing_baseline
from monitor.alerting.events import Replay, announce, correction_message
from monitor.alerting.fold import Scored, advance
from monitor.alerting.rules import Rules
from monitor.alerting.state import FoldState
from monitor.config import Monitor
from monitor.config.fingerprints import extraction_definition, policy_definition
from monitor.core.cube import Cube
from monitor.core.results import AlertEvent, Cause, Reason, Transition, decode_pairs
from monitor.core.values import digest
from monitor.metrics.compare import compare, extend_roster
from monitor.metrics.comparison import Comparison
from monitor.metrics.measure import measure, wanted
from monitor.scan.backlog import Backlog, LastJudged
from monitor.scan.due import has_ended
from monitor.scan.observe import Progress, shrinkage_detail
from monitor.store.transaction import Transaction
from monitor.store.windows import Judged, StoredWindow, Windows, group_sizes

_CHECKPOINT_EVERY = 8  # windows; a checkpoint holds a year of each series
_GROUPS_A_WRITE = 100  # summed over windows


@dataclass(frozen=True)
class Step:
    stored: StoredWindow
    cube: Cube
    pairs: str
    mature: bool
    comparisons: list[Comparison]
    transitions: list[Transition]


def replay(
    windows: Windows,
    members: list[StoredWindow],
    state: FoldState,
    rules: Rules,
    references: Mapping[str, str],
    scored: list[Scored] | None = None,
) -> Iterator[Step]:
    """Fold `members` into `state`, leaving out any that were counted under another definition.

    It needs no source, and writes nothing.
    """
    monitor = rules.monitor
    extraction = extraction_definition(monitor).fingerprint
    usable = [stored for stored in members if stored.extraction_fingerprint == extraction]
    for stored, cube, pairs in windows.contents(usable):
        mature = windows.is_mature(stored)
        state.roster = extend_roster(monitor, state.roster, cube)
        comparisons = compare(monitor, cube, state.roster, references, mature=mature)
        transitions = advance(
            state, rules, stored.window, cube, comparisons, mature=mature, scored=scored
        )
        yield Step(stored, cube, pairs, mature, comparisons, transitions)


def starting_point(windows: Windows, rules: Rules) -> tuple[FoldState, list[StoredWindow]]:
    """For a replay of all that is left: nothing, or the state in which a prune left the fold."""
    if base := windows.base:
        return decode_base(base.state, rules), windows.between(base.position + 1)
    return FoldState(), windows.between(None)


def judge(
    windows: Windows,
    rules: Rules,
    references: Mapping[str, str],
    backlog: Backlog,
    *,
    from_position: int | None,
    cause: Cause,
    progress: Progress,
) -> FoldState:
    """Replay from a window's position, or from the start, and store the measurements.

    The alerts that start or stop go in `backlog`, in place of any that it had for those windows.
    """
    latest = windows.last()
    assert latest is not None
    # Drift has learned its noise against the baseline, so a change to that goes back to the start.
    if (
        rules.baseline
        and rules.baseline.span[1]
        and (from_position or 0) <= rules.baseline.after[1]
    ):
        from_position = None
    checkpoint = windows.rewind(from_position)
    if checkpoint:
        state, members = FoldState.decode(checkpoint[1]), windows.between(checkpoint[0] + 1)
    else:
        state, members = starting_point(windows, rules)
    # A replay starts just before an open window, unless it starts from nothing.
    extraction = extraction_definition(rules.monitor).fingerprint
    first, last = [*windows.open(extraction), latest][0].window.position - 1, latest.window.position
    kept = {*range(first - first % _CHECKPOINT_EVERY, last, _CHECKPOINT_EVERY), last - 1, last}
    backlog.transitions = [
        t for t in backlog.transitions if checkpoint and t.position <= checkpoint[0]
    ]
    policy = policy_definition(rules.monitor).document
    codes, unwritten = wanted(rules.monitor), list[Judged]()
    aside = FoldState()  # these are measured, but the base already has their evidence
    for step in replay(windows, windows.revised_behind_base(), aside, rules, references):
        unwritten += _measure(rules.monitor, codes, policy, aside, step)
    for done, step in enumerate(replay(windows, members, state, rules, references), start=1):
        if cause != "upgrade" or step.mature != step.stored.judged_mature:
            unwritten += _measure(rules.monitor, codes, policy, state, step)
        if len(unwritten) * max(len(step.comparisons), 1) >= _GROUPS_A_WRITE:
            windows.add_judgements(unwritten)
            unwritten.clear()
        backlog.transitions += step.transitions
        if (position := step.stored.window.position) in kept:
            windows.add_checkpoint(position, state.encode())
        progress("Measuring", done, len(members))
    windows.add_judgements(unwritten)
    windows.prune_checkpoints(kept)
    return state


def record_alerts(
    transaction: Transaction,
    windows: Windows,
    rules: Rules,
    references: Mapping[str, str],
    backlog: Backlog,
    state: FoldState,
    now: datetime,
) -> list[AlertEvent]:
    """Add the events that the backlog calls for, and bring each check up to date."""
    from monitor.analysis.explain.causes import with_explanations  # which loads NumPy

    latest = windows.last()
    assert latest is not None
    if shrinkage := shrinkage_detail(windows, rules.monitor, now):
        state.firing[SOURCE_SHRANK] = shrinkage
    if missing := missing_baseline(rules, latest.window):
        state.firing[BASELINE_MISSING] = missing
    if ended := has_ended(rules.monitor, latest.window, now):
        state.firing = {key: own for key, own in state.firing.items() if key.kind != "data"}
    after = LastJudged.so_far(windows)
    result = Replay(
        backlog.transitions,
        state.firing,
        lambda key: (after.last_for(key) or latest).window,
        backlog.cause,
        backlog.before.is_news,
        ended,
    )
    record = transaction.events()
    closed = end_alerts(transaction) if backlog.new_series else []
    record += closed
    news = with_explanations(announce(result, record), record, windows, rules, references)
    positions = [item.transition.position for item in news]
    cited = windows.between(min(positions), max(positions)) if news else []
    transaction.add_events(
        news, {s.window.position: s.revision_id for s in cited}, rules.monitor.estimators
    )
    _update_checks(transaction, windows, rules, references, state)
    return closed + news


def end_alerts(transaction: Transaction) -> list[AlertEvent]:
    """Those of another window definition, which no later window can ever resolve."""
    ended = transaction.end_alerts(correction_message("backfill"))
    transaction.replace_checks([])
    return ended


def _measure(
    monitor: Monitor,
    codes: Mapping[str, Reason | None],
    policy: Mapping[str, Any],
    state: FoldState,
    step: Step,
) -> Iterator[Judged]:
    """The window's measurements, unless all that they depend on is as it was."""
    meaning = [policy["missing"] if step.mature else None, policy.get("adverse")]
    meaning += [*policy.get("corrected", ()), *sorted(policy.get("units", {}).items())]
    compared = sorted((c.facet, c.group_name, c.reference_name) for c in step.comparisons)
    basis = digest([step.stored.revision_id, step.mature, meaning, compared, list(codes)])
    if basis != step.stored.basis:
        measurements = measure(
            monitor, step.comparisons, decode_pairs(step.pairs), mature=step.mature, codes=codes
        )
        sizes = group_sizes(step.cube, state.roster, monitor.estimators)
        yield Judged(step.stored, basis, step.mature, measurements, list(sizes))


def _update_checks(
    transaction: Transaction,
    windows: Windows,
    rules: Rules,
    references: Mapping[str, str],
    state: FoldState,
) -> None:
    monitor = rules.monitor
    extraction = extraction_definition(monitor).fingerprint
    members = {
        stored.window.position: stored
        for mature in (True, False)
        for stored in windows.with_rows(extraction, RECENT_WINDOWS, newest=True, mature=mature)
    }
    recent = [
        Recent(stored.window, cube, windows.is_mature(stored))
        for stored, cube, _ in windows.contents([members[at] for at in sorted(members)])
    ]
    found = current_checks(
        state,
        rules,
        recent,
        lambda cube, mature: compare(monitor, cube, state.roster, references, mature=mature),
    )
    transaction.replace_checks(found)
