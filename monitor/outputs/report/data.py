"""What a page is made from, before anything is suppressed."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, Literal, get_args

from monitor.analysis.discovery.results import DiscoveryResult, of_window
from monitor.analysis.population import Exclusions
from monitor.config.monitor import Reporting
from monitor.config.policy import Limit, Policy
from monitor.core import wording
from monitor.core.cube import STORED_DIGITS, UNDIVIDED, Cube
from monitor.core.dates import name_moment
from monitor.core.errors import InputError
from monitor.core.results import Check, Estimate, Pairings, pooled_pairs
from monitor.metrics.spec import Spec
from monitor.outputs.report.suppression import sizes_of
from monitor.store.history import History, PastEvent, Selection
from monitor.store.mutes import Mute

Reader = Literal["board", "examiner", "ll144"]
READERS: tuple[Reader, ...] = get_args(Reader)


@dataclass(frozen=True)
class Span:
    """One window of the period."""

    position: int
    start: datetime
    end: datetime
    mature: bool
    revised: bool
    sizes: Cube  # as `suppression.sizes_of` leaves it
    segments: frozenset[tuple[str, str]] = frozenset()  # with enough rows to name, and their values


@dataclass(frozen=True)
class Event(PastEvent):
    sizes: Cube  # of the revision that it cites


@dataclass(frozen=True)
class ReportPeriod:
    """The part of a monitor's history that a page is about."""

    as_of: datetime
    asked: tuple[datetime | None, datetime | None]
    stored: History
    baseline: str | None
    spans: Sequence[Span]
    left_out: Sequence[Span]  # counted under another extraction definition
    events: Sequence[Event]  # of the period, and those that left an alert firing at its start
    on_watch: Sequence[Check]  # none, unless the period reaches the latest window
    mutes: Sequence[Mute]  # that were in force at some time of the period
    pruned: Sequence[str]  # sentences on what a prune has taken from the period

    def points(self, groups: Sequence[str], codes: Sequence[str]) -> Iterable[Any]:
        """These groups' stored measurements."""
        return self.stored.points(Selection(None, groups, codes, *self.asked))


@dataclass(frozen=True)
class ReportData:
    name: str
    spec: Spec
    policy: Policy
    settings: Reporting
    references: Mapping[str, str]
    cube: Cube
    mature: Cube  # the part of it whose outcomes are due
    digits: int  # of a histogram's bins
    # By facet, group and metric: what can't be worked out from the cube, or already has been.
    given: Mapping[tuple[str, str, str], Estimate] = field(default_factory=dict)
    history: ReportPeriod | None = None  # None: an audited file
    warnings: Sequence[str] = ()
    has_decisions: bool = True  # else outcomes stand in for them
    proxies: Sequence[dict[str, Any]] = ()
    discoveries: Sequence[DiscoveryResult] | None = None  # None: none was asked for
    pairings: Pairings = field(default_factory=dict)  # of a monitor's windows together
    reader: Reader | None = None
    stated: Mapping[str, str] = field(default_factory=dict)  # facts in the user's words, by name
    # Of an audited file.
    command: Sequence[str] = ()
    checksum: str | None = None
    exclusions: Exclusions = field(default_factory=dict)
    crossed: tuple[Spec, Cube] | None = None  # counted again, with Local Law 144's intersections

    @property
    def limits(self) -> dict[str, Limit]:
        return self.policy.limits_for(self.spec)


def read_report_data(
    history: History, settings: Reporting, wanted: Selection, *, brief: bool = False
) -> ReportData:
    """`brief` leaves out strata, pairs and discoveries, which take most of the time."""
    scan, (spec, policy, zone) = history.scan, history.settings
    if history.as_of and (named := history.report_facets) is not None:
        settings = Reporting(min_cell=settings.min_cell, **named)
    spans: list[Span] = []
    left_out: list[Span] = []
    searches: list[DiscoveryResult] = []
    pools = {False: Cube(), True: Cube()}
    pairings: list[Pairings] = []
    unused = {*spec.segments, spec.strata} - {UNDIVIDED, None if brief else spec.strata}
    for window in history.windows(wanted):
        span = Span(
            window.position, window.start, window.end, window.mature, window.revision > 1, Cube()
        )
        if not window.comparable:
            left_out.append(span)
            continue
        cube = _without(unused, whole := window.cube)
        pools[window.mature] += cube
        sizes, segments = (
            sizes_of(spec, cube, mature=window.mature),
            _segments(spec, whole, settings),
        )
        spans.append(replace(span, sizes=sizes, segments=segments))
        if not brief:
            searches += of_window(window, zone)
            pairings.append(window.pairings)
    if not spans:
        raise _no_windows(scan.monitor, left_out)
    events, whole = history.events(), pools[False] + pools[True]
    mutes = history.mutes()
    noted = [at for event in events for at, _, _ in event.notes]
    noted += [own.lifted_at or own.at for own in mutes]
    past = ReportPeriod(
        as_of=history.as_of or max(scan.clock, scan.written_at, *noted),
        asked=(wanted.start, wanted.end),
        stored=history,
        baseline=_baseline(history),
        spans=spans,
        left_out=left_out,
        events=_events(history, events, wanted, [*spans, *left_out]),
        pruned=history.pruned(wanted),
        on_watch=history.on_watch if spans[-1].position >= _last_position(history) else (),
        mutes=[
            own
            for own in mutes
            if (wanted.start or own.at) < own.end and own.at < (wanted.end or own.end)
        ],
    )
    return ReportData(
        scan.monitor,
        spec,
        policy,
        settings,
        history.references,
        cube=whole,
        mature=pools[True],
        digits=STORED_DIGITS,
        pairings=pooled_pairs(pairings),
        history=past,
        discoveries=searches if "discover" in history.definitions["extraction"].document else None,
    )


def _last_position(history: History) -> int:
    return next((w.position for w in history.windows(Selection(), newest_first=True) if w.rows), 0)


def _segments(spec: Spec, cube: Cube, settings: Reporting) -> frozenset[tuple[str, str]]:
    rows, facet = Counter[tuple[str, str]](), next(iter(spec.facets), "")
    for name in spec.segments:
        for (_, value), counts in cube.margins.get((facet, name), {}).items():
            rows[name, value or ""] += round(sum(counts))
    return frozenset(own for own, n in rows.items() if own[1] and n >= settings.min_cell)


def _without(unused: Collection[str | None], cube: Cube) -> Cube:
    return replace(cube, margins={k: own for k, own in cube.margins.items() if k[1] not in unused})


def _no_windows(name: str, left_out: Sequence[Span]) -> InputError:
    if left_out:
        return InputError(
            f"Every window of {name} in that period was counted under an earlier configuration. "
            "Give an --as-of from before it changed."
        )
    return InputError(
        f"{name} has no stored window in that period. `biasmon results --metric DI` lists them."
    )


def _events(
    history: History, events: Sequence[PastEvent], wanted: Selection, spans: Sequence[Span]
) -> list[Event]:
    first, last = min(span.end for span in spans), max(span.end for span in spans)
    earlier, within = {}, []
    for event in events:
        if wanted.start and event.order < first:
            earlier[event.key] = event
        elif not wanted.end or event.order <= last:
            within.append(event)
    return with_sizes(history, [event for event in earlier.values() if event.firing] + within)


def with_sizes(history: History, chosen: Sequence[PastEvent]) -> list[Event]:
    cited = {event.revision_id for event in chosen}
    sizes = {own: sizes_of(history.settings.spec, history.cube(own), mature=True) for own in cited}
    return [Event(**vars(event), sizes=sizes[event.revision_id]) for event in chosen]


def _baseline(history: History) -> str | None:
    if stored := history.baseline:
        edges = [e.astimezone(history.zone) for e in (stored.period_start, stored.period_end) if e]
        what = f"the file {stored.path}" if stored.path else wording.period(*edges)
        if not stored.accepted_by:
            return what
        when = name_moment(stored.accepted_at.astimezone(history.zone))
        return f"{what}, accepted by {stored.accepted_by} on {when}: {stored.reason}"
    configured: dict[str, Any] | None = history.definitions["policy"].document["baseline"]
    if not configured:
        return None
    if "windows" in configured:
        return f"the first {wording.counted(configured['windows'], 'window')} with rows"
    return configured.get("path") or f"from {configured['start']} up to {configured['end']}"
