"""What a person does about alerts: ask why, try a policy, accept a baseline, acknowledge."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from monitor.alerting.fold import Scored
from monitor.alerting.planting import planted_breaches
from monitor.analysis.explain.run import ExplainOptions, Scanned, check_explainable, explain
from monitor.config import Monitor
from monitor.config.fingerprints import baseline_digest, extraction_definition
from monitor.core.errors import InputError
from monitor.core.results import AlertEvent, Record
from monitor.scan.baseline import with_file_counts
from monitor.scan.judge import replay, starting_point
from monitor.scan.run import Scan
from monitor.store.connection import Store
from monitor.store.history import StoredBaseline

BACKTEST_FIELDS = (
    *("monitor", "facet", "group", "metric", "kind", "state", "window_start", "window_end"),
    *("value", "limit", "message", "inferred"),
)
PLANTED_FIELDS = (
    "monitor",
    "facet",
    "group",
    "metric",
    "kind",
    "limit",
    "value",
    "delay",
    "inferred",
)


def explain_change(
    monitor: Monitor, store: Store, options: ExplainOptions, now: datetime
) -> Record:
    with store.rehearsing(monitor.name) as transaction:
        check_explainable(monitor, options.metric or "DPPL")
        scan, sizes = Scan(transaction, monitor, now), transaction.view.latest_sizes([monitor.name])
        roster = {
            facet: [row.group_name for row in sizes if row.facet == facet and row.group_name]
            for facet in monitor.all_facets
        }
        windows, events = scan.counted_windows(), transaction.events()
        scanned = Scanned(windows, scan.rules(), scan.references, events, roster)
        return explain(monitor, scanned, options)


class Backtest(NamedTuple):
    events: list[Record]
    planted: Iterator[Record]  # worked out as they are asked for


def backtest(monitor: Monitor, store: Store, now: datetime) -> Backtest:
    """What the policy would have announced over the stored history, and how soon. Read-only."""
    with store.rehearsing(monitor.name) as transaction:
        scan = Scan(transaction, monitor, now)
        windows, rules = scan.counted_windows(), replace(scan.rules(), inherited=(None, None))
        (state, members), scored = starting_point(windows, rules), list[Scored]()
        steps = replay(windows, members, state, rules, scan.references, scored)
        events = [
            {"monitor": monitor.name}
            | {name: part or None for name, part in transition.key._asdict().items()}
            | {
                "inferred": transition.key.facet in monitor.estimators,
                "state": "firing" if transition.firing else "resolved",
                "window_start": step.stored.window.start.astimezone(monitor.zone),
                "window_end": step.stored.window.end.astimezone(monitor.zone),
            }
            | vars(transition.detail)
            for step in steps
            for transition in step.transitions
        ]
    planted = (
        {"monitor": monitor.name, **own.key._asdict()}
        | {"limit": own.side.bound, "value": own.value, "delay": own.delay}
        | {"inferred": own.key.facet in monitor.estimators}
        for own in planted_breaches(rules, state, scored)
    )
    return Backtest(events, planted)


def accept_baseline(
    monitor: Monitor,
    store: Store,
    choice: int | tuple[datetime, datetime] | str,
    *,
    by: str,
    reason: str,
    now: datetime,
) -> list[AlertEvent]:
    """Make the last N windows, a period or a file the baseline, and judge again under it."""
    with store.writing(monitor.name) as transaction:
        scan = Scan(transaction, monitor, now)
        windows, extraction = scan.counted_windows(), extraction_definition(monitor).fingerprint
        baseline = StoredBaseline(now, by, reason, baseline_digest(monitor))
        if isinstance(choice, str):
            last = windows.last()
            baseline = replace(baseline, path=choice, period_end=last.window.end if last else None)
            baseline = with_file_counts(monitor, baseline, scan.references)
        else:
            if isinstance(choice, int):
                members = windows.with_rows(extraction, choice, newest=True)
            else:
                members = windows.overlapping(*choice)
            usable = [
                m.window for m in members if m.rows and m.extraction_fingerprint == extraction
            ]
            if not usable:
                raise InputError(
                    f"{monitor.name} has no stored window with rows in that period. "
                    "`biasmon results --metric DI` lists the windows."
                )
            baseline = replace(
                baseline,
                period_start=usable[0].start,
                period_end=usable[-1].end,
                series_id=windows.series_id,
                first_position=usable[0].position,
                last_position=usable[-1].position,
            )
        return scan.apply_policy(baseline) or []


def acknowledge(
    monitor: str,
    store: Store,
    ids: Sequence[int],
    filters: dict[str, str],
    *,
    by: str,
    note: str,
    now: datetime,
) -> list[Record]:
    """Add a note to these events or, given none, to what is firing or has an open ticket."""
    with store.noting(monitor) as transaction:
        records = transaction.view.alerts([monitor])
        if unknown := set(ids) - {record["id"] for record in records}:
            raise InputError(
                f"{monitor} has no alert event {min(unknown)}. `biasmon alerts` lists the ids."
            )
        chosen = [
            record
            for record in records
            if (record["id"] in ids if ids else record["active"] or record["ticket"])
            and all((record[k] or "").casefold() == v.casefold() for k, v in filters.items())
        ]
        if not chosen:
            raise InputError(
                f"No firing alert or open ticket of {monitor} matches. To note a past event, give "
                "its id from `biasmon alerts` with --id."
            )
        for record in chosen:
            transaction.add_note(record["id"], by, note, now)
        return chosen
