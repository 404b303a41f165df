"""Explaining alerts from stored windows."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from monitor.alerting.rules import Baseline, Rules
from monitor.analysis.explain.explanation import Explanation, explain_series
from monitor.analysis.explain.periods import RATES, GapOf, Period, period_of, pooled
from monitor.analysis.explain.sentences import explanation_record
from monitor.analysis.explain.swings import Swings
from monitor.config import Monitor
from monitor.config.fingerprints import extraction_definition
from monitor.core.cube import Cube
from monitor.core.errors import describe_crash
from monitor.core.logs import log
from monitor.core.results import AlertEvent, AlertKey
from monitor.metrics.catalogue import needs_outcomes, parts_of, split_code
from monitor.metrics.compare import compare_all, with_assumed_outcomes
from monitor.metrics.impact import highest
from monitor.metrics.inferred import Weights, scaled_pair
from monitor.metrics.references import reference_of
from monitor.metrics.spec import Spec
from monitor.store.windows import StoredWindow, Windows

LOOKBACK = 200  # windows before an alert in which its start is looked for
_WINDOWS_FOR_HIGHEST = 7


@dataclass(frozen=True)
class AlertToExplain:
    """Why `key` fired at the window in `position`, going by the windows up to `through`."""

    key: AlertKey
    position: int
    through: int | None
    since: datetime | None = None  # when it last resolved


def gaps_behind(spec: Spec, code: str) -> tuple[str, ...]:
    """The gaps that can be split and that move with a metric; none if it isn't about decisions."""
    metric, term = split_code(code)
    if term or "decision" not in metric.inputs or spec.decision.type != "binary":
        return ()
    if code in RATES:
        return (code,)
    return parts_of("EO") if metric.needs_outcomes else ("DPPL",)


def question_for(firing: AlertEvent, record: Iterable[AlertEvent]) -> AlertToExplain:
    """An earlier incident is left out, unless it was only closed by a change of policy."""
    key, position = firing.transition.key, firing.transition.position
    ends = [
        earlier.transition.window_end
        for earlier in record
        if earlier.transition.key == key
        and not earlier.transition.firing
        and earlier.transition.detail.limit is not None
        and earlier.order < firing.order
    ]
    return AlertToExplain(key, position, position, max(ends, default=None))


def with_explanations(
    news: Sequence[AlertEvent],
    record: Sequence[AlertEvent],
    windows: Windows,
    rules: Rules,
    references: Mapping[str, str],
) -> list[AlertEvent]:
    """Each alert that starts, with what the windows up to its own say about its cause."""
    every = [*record, *news]
    questions = {
        index: question_for(item, every)
        for index, item in enumerate(news)
        if item.transition.firing and item.transition.key.kind != "data"
    }
    try:
        answers = answer(questions.values(), windows, rules, references)
        found = {
            i: explanation_record(own) for i, own in zip(questions, answers, strict=True) if own
        }
    except (ArithmeticError, LookupError, ValueError) as error:
        # The page matters more than its cause.
        log("not explained", level=logging.WARNING, error=describe_crash(error))
        found = {}
    return [replace(item, explanation=found.get(index)) for index, item in enumerate(news)]


def answer(
    questions: Iterable[AlertToExplain],
    windows: Windows,
    rules: Rules,
    references: Mapping[str, str],
) -> list[Explanation | None]:
    monitor = rules.monitor
    asked = []
    for question in questions:
        members = _looked_at(question, windows, monitor)
        until_then = [member for member in members if member.window.position <= question.position]
        subjects = subjects_of(monitor, question.key, references, windows, until_then)
        asked.append((question, subjects, members))
    wanted = [(subject, members) for _, subjects, members in asked for subject in subjects]
    periods = read_periods(monitor, windows, wanted)
    answers = []
    for question, subjects, members in asked:
        found = [_explain(question, subject, members, periods, rules) for subject in subjects]
        answers.append(most_adverse(filter(None, found), by_level=question.key.kind == "limit"))
    return answers


def _explain(
    question: AlertToExplain,
    subject: GapOf,
    members: Sequence[StoredWindow],
    periods: Mapping[tuple[GapOf, int], Period],
    rules: Rules,
) -> Explanation | None:
    swings = swings_in(rules.monitor, [periods[subject, m.window.position] for m in members])

    def against(baseline: Period | None, members: Sequence[StoredWindow]) -> Explanation | None:
        positions = [member.window.position for member in members]
        latest = sum(position <= question.position for position in positions) - 1
        return explain_series(
            subject, baseline, [periods[subject, p] for p in positions], swings, latest
        )

    baseline = rules.baseline
    later = [m for m in members if baseline and (m.window.end, m.window.position) > baseline.after]
    if not baseline or not later or later[0].window.position > question.position:
        return against(None, members)
    found = against(_baseline_period(rules.monitor, baseline, subject), later)
    if found and (question.key.kind == "drift" or found.judged.proven):
        return found
    # A baseline that was accepted after a change already holds the gap that breaks a limit.
    earlier = against(None, members)
    return earlier if not found or (earlier and earlier.judged.proven) else found


def swings_in(monitor: Monitor, windows: Sequence[Period]) -> Swings:
    return Swings(windows if monitor.alerts.noise == "learned" else ())


def most_adverse(found: Iterable[Explanation], *, by_level: bool) -> Explanation | None:
    """Of EO's two gaps, the one that is wider, or else the one that changed more."""
    return max(
        found,
        key=lambda one: abs(one.after.total.gap if by_level else one.change.amount.value),
        default=None,
    )


def subjects_of(
    monitor: Monitor,
    key: AlertKey,
    references: Mapping[str, str],
    windows: Windows,
    members: list[StoredWindow],
) -> list[GapOf]:
    """A metric against the highest rate is split against the highest in the last of `members`."""
    metric, reference = (
        split_code(key.metric)[0],
        reference_of(monitor.all_facets[key.facet], references),
    )
    if metric.against_highest:
        cube = sum((own for _, own, _ in windows.contents(members[-_WINDOWS_FOR_HIGHEST:])), Cube())
        groups = compare_all(monitor, cube, references, mature=False)
        peers = next((own.peers for own in groups if own.facet == key.facet), None)
        reference = (peers and highest(peers.benchmarks, barred=[key.group])) or reference
    as_ratio, inferred = key.metric in ("DI", "AIR"), key.facet in monitor.estimators
    gaps = gaps_behind(monitor, key.metric)
    return [GapOf(key.facet, key.group, reference or "", gap, as_ratio, inferred) for gap in gaps]


def eligible(
    monitor: Monitor, windows: Windows, members: Iterable[StoredWindow], code: str
) -> list[StoredWindow]:
    """Those counted under today's definitions, and mature if the metric needs outcomes."""
    extraction = extraction_definition(monitor).fingerprint
    return [
        member
        for member in members
        if member.extraction_fingerprint == extraction
        and (windows.is_mature(member) or not needs_outcomes(code))
    ]


def read_periods(
    monitor: Monitor, windows: Windows, wanted: Iterable[tuple[GapOf, Sequence[StoredWindow]]]
) -> dict[tuple[GapOf, int], Period]:
    """By subject and position. Each cube is read once, and not kept."""
    subjects: dict[int, set[GapOf]] = defaultdict(set)
    needed = {}
    for subject, members in wanted:
        for member in members:
            subjects[member.id].add(subject)
            needed[member.id] = member
    return {
        (subject, member.window.position): _period(
            monitor, cube, subject, member.window.start, member.window.end
        )
        for member, cube, _ in windows.contents(list(needed.values()))
        for subject in subjects[member.id]
    }


def _looked_at(question: AlertToExplain, windows: Windows, monitor: Monitor) -> list[StoredWindow]:
    members = windows.between(question.position - LOOKBACK, question.through)
    since = [m for m in members if question.since is None or m.window.end > question.since]
    return eligible(monitor, windows, since, question.key.metric)


def _baseline_period(monitor: Monitor, baseline: Baseline, subject: GapOf) -> Period:
    cube = baseline.mature_cube if needs_outcomes(subject.metric) else baseline.cube
    return pooled([_period(monitor, cube, subject, *baseline.span)])


def _period(
    monitor: Monitor, cube: Cube, subject: GapOf, start: datetime | None, end: datetime | None
) -> Period:
    if needs_outcomes(subject.metric):
        cube = with_assumed_outcomes(monitor, cube)
    if subject.inferred:
        cube, _ = scaled_pair(
            Weights(monitor, cube, subject.facet), subject.group, subject.reference
        )
    times = (moment and moment.astimezone(monitor.zone) for moment in (start, end))
    return period_of(cube, subject, monitor.dimensions, *times)
