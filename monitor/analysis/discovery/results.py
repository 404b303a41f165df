"""What a search gives, as it is stored and printed: rules and counts, and nothing of one row."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from datetime import datetime, tzinfo
from typing import Any, Literal, NamedTuple

from monitor.analysis.discovery.rules import Condition, rule_text
from monitor.config import Monitor
from monitor.core.errors import InputError
from monitor.core.results import Record
from monitor.metrics.statistics import Rate
from monitor.store.connection import Store
from monitor.store.history import PastWindow, Selection

ALPHA = 0.05

Measure = Literal["error", "decision"]  # the share of decisions that are wrong, or favorable
FoundBy = Literal["rules", "clusters", "both"]

RATE_NAMES: dict[Measure, str] = {"error": "error rate", "decision": "favorable rate"}

FINDING_FIELDS = (
    *("rule", "rows", "rate", "rest_rate", "p_value", "measure", "adverse"),
    *("counted_rows", "rest_counted_rows", "held_out_rows", "held_out_rate", "held_out_rest_rate"),
    *("found_by", "conditions"),
)
STORED_FIELDS = (*FINDING_FIELDS, "window_start", "window_end", "revision")


class Split(NamedTuple):
    group: Rate
    rest: Rate


@dataclass(frozen=True)
class Lead:
    conditions: tuple[Condition, ...]
    rows: int  # that meet the rule, whether or not the rate can count them
    counts: Split
    held_out: Split
    p_value: float  # on the held-out rows, corrected for the number of candidates
    adverse: bool  # more errors, or fewer favorable decisions
    found_by: FoundBy
    rarest: int  # the fewest rows behind the rule's figures, or behind a value that it quotes

    @property
    def rule(self) -> str:
        return rule_text(self.conditions)


@dataclass(frozen=True)
class Discovery:
    measure: Measure
    leads: tuple[Lead, ...] = ()
    searched: int = 0
    held_out: int = 0
    candidates: int = 0
    reason: str | None = None  # why there was no search
    no_outcomes: bool = False  # that reason is a lack of usable outcomes
    weak: bool = False  # too few rows for an empty result to mean much


def encode_discoveries(found: Sequence[Discovery]) -> str:
    return json.dumps([asdict(own) for own in found], sort_keys=True, separators=(",", ":"))


def decode_discoveries(text: str) -> list[Discovery]:
    return [
        Discovery(**own | {"leads": tuple(map(_lead, own["leads"]))}) for own in json.loads(text)
    ]


def _lead(own: dict[str, Any]) -> Lead:
    conditions = tuple(Condition(**c | {"values": tuple(c["values"])}) for c in own["conditions"])
    splits = {key: Split(*(Rate(*rate) for rate in own[key])) for key in ("counts", "held_out")}
    fields: dict[str, Any] = own | splits | {"conditions": conditions}
    return Lead(**fields)


@dataclass(frozen=True)
class DiscoveryResult:
    discovery: Discovery
    rows: int  # in the table, the period or the window
    period: tuple[datetime, datetime] | None = None
    notes: Sequence[str] = ()
    features: Sequence[str] = ()
    left_out: Mapping[str, str] = field(default_factory=dict)  # columns, each with why
    revision: int | None = None  # of a stored window


def instead_of_errors(reason: str | None) -> str:
    return f"Error rates are {reason}, so the favorable rate was searched instead."


def discovery_record(searched: DiscoveryResult) -> Record:
    start, end = searched.period or (None, None)
    return {
        "findings": [_finding(searched.discovery, lead) for lead in searched.discovery.leads],
        **_summary(searched),
        "period_start": start,
        "period_end": end,
        "features": list(searched.features),
        "left_out": dict(searched.left_out),
    }


def as_stored_record(windows: Sequence[DiscoveryResult]) -> Record:
    findings = [
        _finding(own.discovery, lead) | _window(own)
        for own in reversed(windows)
        for lead in own.discovery.leads
    ]
    return {
        "findings": sorted(findings, key=lambda finding: finding["p_value"]),
        "windows": [_window(own) | _summary(own) for own in windows],
    }


def _window(searched: DiscoveryResult) -> Record:
    start, end = searched.period or (None, None)
    return {"window_start": start, "window_end": end, "revision": searched.revision}


def _summary(searched: DiscoveryResult) -> Record:
    found = searched.discovery
    return {
        "measure": found.measure,
        "rows": searched.rows,
        "searched_rows": found.searched,
        "held_out_rows": found.held_out,
        "candidates": found.candidates,
        "reason": found.reason,
        "low_power": found.weak,
        "notes": list(searched.notes),
    }


def _finding(found: Discovery, lead: Lead) -> Record:
    (group, rest), (held, held_rest) = lead.counts, lead.held_out
    values = (
        *(lead.rule, lead.rows, _share(group), _share(rest), lead.p_value, found.measure),
        *(lead.adverse, group.n, rest.n, held.n, _share(held), _share(held_rest), lead.found_by),
        [asdict(condition) for condition in lead.conditions],
    )
    return dict(zip(FINDING_FIELDS, values, strict=True))


def _share(rate: Rate) -> float | None:
    return rate.value if rate.n else None


NOT_DUE = Discovery("error", reason="not known: outcomes are not yet due", no_outcomes=True)


def stored_discoveries(
    monitor: Monitor, store: Store, wanted: Selection, measure: Measure | None
) -> list[DiscoveryResult]:
    """Each window's current revision, oldest first."""
    with store.reading() as view:
        history = view.history(monitor.name)
        rows = history.windows(wanted) if history else ()
        found = [own for row in rows for own in of_window(row, monitor.zone, measure)]
    if not found:
        fix = "Run `biasmon scan`, or name another period."
        if not monitor.discover:
            fix = f"Set {monitor.place('discover')} to true and scan, or drop --stored."
        raise InputError(f"The store has no window of {monitor.name} that was searched. {fix}")
    return found


def of_window(
    row: PastWindow, zone: tzinfo, measure: Measure | None = None
) -> list[DiscoveryResult]:
    """By default, of the error rate once that can be known. Nothing if there was no such search."""
    searches = {own.measure: own for own in decode_discoveries(row.discoveries or "[]")}
    if "error" in searches and not row.mature:
        searches["error"] = NOT_DUE
    chosen, notes = searches.get(measure or ("error" if "error" in searches else "decision")), []
    if chosen and chosen.no_outcomes and not measure:
        chosen, notes = searches["decision"], [instead_of_errors(chosen.reason)]
    period = row.start.astimezone(zone), row.end.astimezone(zone)
    return (
        [DiscoveryResult(chosen, row.rows, period, notes, revision=row.revision)] if chosen else []
    )
