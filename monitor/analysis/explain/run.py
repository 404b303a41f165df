"""What `biasmon explain` is asked, settled against the store. Read-only."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from monitor.alerting.rules import Rules
from monitor.analysis.explain import causes
from monitor.analysis.explain.explanation import Explanation, explain_periods
from monitor.analysis.explain.periods import GapOf, Period, pooled
from monitor.analysis.explain.sentences import explanation_record
from monitor.config import Monitor
from monitor.core.cube import Cube
from monitor.core.errors import InputError
from monitor.core.results import AlertEvent, AlertKey, Record
from monitor.core.values import fold
from monitor.core.wording import listed, quoted, suggestion
from monitor.metrics.catalogue import needs_outcomes
from monitor.metrics.compare import Roster, compare, with_references
from monitor.metrics.measure import applies_to
from monitor.store.windows import StoredWindow, Windows

_Span = tuple[datetime | None, datetime | None]


@dataclass(frozen=True)
class ExplainOptions:
    facet: str | None = None
    group: str | None = None
    metric: str | None = None
    periods: tuple[_Span, _Span] | None = None  # before, and after


@dataclass(frozen=True)
class Scanned:
    """What a monitor's scans have left in the store."""

    windows: Windows
    rules: Rules
    references: Mapping[str, str]
    events: Sequence[AlertEvent]
    roster: Roster  # the groups of the latest window


def explain(monitor: Monitor, scanned: Scanned, options: ExplainOptions) -> Record:
    windows, record = scanned.windows, scanned.events
    groups = _matching_groups(scanned, monitor, options)
    firing = _firing(monitor, record, groups, options.metric)
    if not firing:
        groups = _matching_groups(
            scanned, monitor, replace(options, metric=options.metric or "DPPL")
        )
    key = firing[0].transition.key if firing else _only(monitor, groups, options)
    if options.periods:
        key = key._replace(metric=options.metric or "DPPL")
        found = _between(scanned, monitor, key, *options.periods)
    else:
        last = windows.last()
        question = causes.AlertToExplain(key, last.window.position if last else 0, None)
        pruned = firing and windows.base and firing[0].transition.position <= windows.base.position
        if firing and not pruned:
            question = replace(causes.question_for(firing[0], record), through=None)
        _check_identifiable(scanned, monitor, key, windows.between(question.position - 28))
        found = causes.answer([question], windows, scanned.rules, scanned.references)[0]
    if found is None:
        kind = "mature windows" if needs_outcomes(key.metric) else "windows"
        raise InputError(
            f"{monitor.name} has fewer than two {kind} that give {key.metric} for {key.facet} = "
            f"{quoted(key.group)}, so there is no change to explain yet. Try after more scans."
        )
    keys = [] if options.periods else [item.transition.key for item in firing]
    alerts = [key._asdict() | {"inferred": key.facet in monitor.estimators} for key in keys]
    return {"monitor": monitor.name, "alert": alerts[0] if alerts else None} | (
        explanation_record(found) | {"other_alerts": alerts[1:]}
    )


def check_explainable(monitor: Monitor, code: str) -> None:
    if not monitor.facets:
        raise InputError(
            f"{monitor.name} has no facets, and so no gap to explain. `biasmon discover --stored "
            f"--monitor {monitor.name}` lists what its scans found."
        )
    if monitor.decision.type != "binary":
        raise InputError(
            f"{monitor.place('decision', 'type')} is {monitor.decision.type}, but explain splits "
            "rates of favorable decisions. Add a monitor with a favorable rule on the same column."
        )
    if not causes.gaps_behind(monitor, code):
        raise InputError(
            f"{code} doesn't rest on rates of favorable decisions, so it can't be split. Use "
            "--metric DPPL, TPR_GAP, FPR_GAP or EO."
        )
    if needs_outcomes(code) and not monitor.outcome:
        raise InputError(f"{code} needs outcomes. Add outcome to {monitor.place()}, or use DPPL.")


def _matching_groups(
    scanned: Scanned, monitor: Monitor, options: ExplainOptions
) -> list[tuple[str, str]]:
    """Facets and groups that are compared with a reference, narrowed by the request."""
    compared = compare(monitor, Cube(), scanned.roster, scanned.references, mature=False)
    # A reference can have an alert too, against the highest rate.
    code = options.metric or ("DPPL" if options.periods else "AIR")
    groups = [
        (one.facet, one.group_name) for one in with_references(compared) if applies_to(code, one)
    ]
    if not groups:
        raise InputError(
            f"{monitor.name} has no group to compare with a reference yet. `biasmon check` lists "
            "the groups."
        )
    for index, (option, asked) in enumerate(
        (("--facet", options.facet), ("--group", options.group))
    ):
        known = list(dict.fromkeys(pair[index] for pair in groups))
        groups = [pair for pair in groups if asked is None or fold(pair[index]) == fold(asked)]
        if not groups:
            raise InputError(
                f"{option} is {quoted(asked)}. {suggestion(asked or '', known)}Name one that "
                f"{monitor.name} compares with a reference: {listed(known, last='or')}."
            )
    return groups


def _firing(
    monitor: Monitor,
    record: Sequence[AlertEvent],
    groups: Sequence[tuple[str, str]],
    metric: str | None,
) -> list[AlertEvent]:
    """Alerts that can be explained: those on decisions alone first, and then the oldest."""
    current = {item.transition.key: item for item in record}
    matching = [
        item
        for key, item in current.items()
        if item.transition.firing
        and key.kind != "data"
        and (key.facet, key.group) in groups
        and (gaps := causes.gaps_behind(monitor, key.metric))
        and (metric is None or gaps == causes.gaps_behind(monitor, metric))
    ]

    def precedence(item: AlertEvent) -> tuple[object, ...]:
        code = item.transition.key.metric
        return code != metric, needs_outcomes(code), item.order

    return sorted(matching, key=precedence)


def _only(monitor: Monitor, groups: Sequence[tuple[str, str]], options: ExplainOptions) -> AlertKey:
    if len(groups) > 1:
        raise InputError(
            f"{monitor.name} has no firing alert on a rate of decisions to explain. Name a group "
            f"with --facet and --group: {listed((f'{f}: {g}' for f, g in groups), last='or')}."
        )
    return AlertKey("", *groups[0], options.metric or "DPPL")


def _between(
    scanned: Scanned, monitor: Monitor, key: AlertKey, before: _Span, after: _Span
) -> Explanation | None:
    windows = scanned.windows
    earlier = _starting_in(monitor, windows, key, before, "--before")
    later = _starting_in(monitor, windows, key, after, "--after")
    if earlier[-1].window.position >= later[0].window.position:
        raise InputError("--before doesn't end before --after starts. Give two periods in order.")
    for members in (earlier, later):
        _check_identifiable(scanned, monitor, key, members)
    whole = windows.between(earlier[0].window.position, later[-1].window.position)
    whole = causes.eligible(monitor, scanned.windows, whole, key.metric)
    subjects = causes.subjects_of(monitor, key, scanned.references, windows, later)
    periods = causes.read_periods(monitor, windows, [(subject, whole) for subject in subjects])
    found = []
    for subject in subjects:
        then, now, series = (
            [periods[subject, member.window.position] for member in members]
            for members in (earlier, later, whole)
        )
        pools = _compared(subject, then, "--before"), _compared(subject, now, "--after")
        found.append(explain_periods(subject, *pools, series, causes.swings_in(monitor, series)))
    return causes.most_adverse(found, by_level=False)


def _starting_in(
    monitor: Monitor, windows: Windows, key: AlertKey, span: _Span, option: str
) -> list[StoredWindow]:
    """By their starts, so that a window that a date cuts through is in one period only."""
    members = [m for m in windows.overlapping(*span) if not span[0] or m.window.start >= span[0]]
    if not (members := causes.eligible(monitor, windows, members, key.metric)):
        kind = "window with mature outcomes" if needs_outcomes(key.metric) else "stored window"
        raise InputError(
            f"No {kind} of {monitor.name} starts in the period of {option}. `biasmon results "
            f"--metric {key.metric}` lists the windows."
        )
    return members


def _compared(subject: GapOf, periods: Sequence[Period], option: str) -> Period:
    if not (period := pooled(periods)).total.comparable:
        absent = subject.reference if period.total.group.n else subject.group
        raise InputError(
            f"{subject.metric} is undefined in the period of {option}, where no row of "
            f"{subject.facet} = {quoted(absent)} counts toward it. Give a longer period."
        )
    return period


def _check_identifiable(
    scanned: Scanned, monitor: Monitor, key: AlertKey, members: Sequence[StoredWindow]
) -> None:
    if not needs_outcomes(key.metric):
        return
    contents = scanned.windows.contents(
        causes.eligible(monitor, scanned.windows, members, key.metric)
    )
    cube = sum((cube for _, cube, _ in contents), Cube())
    (found,) = compare(monitor, cube, {key.facet: [key.group]}, scanned.references, mature=True)
    if found.no_outcomes:
        raise InputError(f"{key.metric} is {found.no_outcomes}. Use --metric DPPL.")
