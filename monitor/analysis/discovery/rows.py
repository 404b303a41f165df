"""Discovery's use of a source: a sample to search, then every row, for exact counts and ids."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import lru_cache
from itertools import islice
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from monitor.analysis.discovery.results import (
    Discovery,
    Lead,
    Measure,
    Split,
    encode_discoveries,
)
from monitor.analysis.discovery.rules import Condition, Variable, read_variable
from monitor.analysis.discovery.search import Clusterer, discover
from monitor.analysis.people import copies, first_of_each
from monitor.core.arrays import Indexes, Mask
from monitor.core.cube import NO_ROWS, State, slot
from monitor.core.sample import Feature
from monitor.core.values import Range, find_column
from monitor.core.windows import Window
from monitor.metrics.compare import one_sided_outcomes
from monitor.metrics.comparison import Confusion
from monitor.metrics.spec import Spec
from monitor.metrics.statistics import Rate
from monitor.sources.meanings import state_reader
from monitor.sources.plan import (
    CONFLICTING,
    Field,
    Plan,
    make_plan,
    person_fields,
)
from monitor.sources.population import Population
from monitor.sources.sampling import sampled_rows
from monitor.sources.snapshot import Combination, SampledRows, Snapshot

WINDOW_ROWS = 20_000
_Spec = TypeVar("_Spec", bound=Spec)


_AT_ONCE = 10_000
_IN_THE_BAND = "0"


@dataclass(frozen=True)
class SearchRows:
    """In order of id hash."""

    hashes: NDArray[np.int64]
    columns: dict[str, Variable]
    decisions: Indexes  # as States
    outcomes: Indexes
    people: list[NDArray[np.float64]]  # hashes of the keys that say who a row is about


def for_discovery(spec: _Spec) -> _Spec:
    """With only its decision and outcome, and the features that are no facet or score."""
    barred = [spec.score, *(facet.column or name for name, facet in spec.facets.items())]
    features = tuple(f for f in spec.features if not find_column(f, filter(None, barred)))
    unread = ("facets", "intersections", "strata", "segments", "score", "terms", "metrics")
    return spec.without(*unread).with_decision_alone().model_copy(update={"features": features})


def sampling_plan(plan: Plan, features: Mapping[str, Field], person: str | None = None) -> Plan:
    carried = {own.name: own for own in person_fields(plan, person, "--person")}
    return replace(plan, features=dict(features), carried=carried, samples_outcome=True)


def read_sample(plan: Plan, rows: SampledRows) -> SearchRows:
    # A database returns the rows of a repeated id in any order, so content decides among them.
    hashes = np.asarray(rows.hashes, np.int64)
    order = np.argsort(hashes)
    if len(set(rows.hashes)) < len(order):
        content = [str(row) for row in zip(*rows.values.values(), strict=True)]
        order = np.lexsort([np.argsort(np.argsort(np.array(content, object))), hashes])
    columns = {
        field.column: read_variable(
            [None if v == CONFLICTING else v for v in rows.values[field.name]]
        )[order]
        for field in plan.features.values()
    }
    decisions, outcomes = read_states(
        plan.spec, rows.values["decision"], rows.values.get("outcome")
    )
    people = [np.array(rows.values[name], np.float64)[order] for name in plan.carried]
    return SearchRows(hashes[order], columns, decisions[order], outcomes[order], people)


def read_states(
    spec: Spec, decisions: Sequence[str | None], outcomes: Sequence[str | None] | None
) -> tuple[Indexes, Indexes]:
    decision = state_reader(spec.decision, State.INVALID)
    outcome = state_reader(spec.outcome or spec.decision, State.MISSING)
    return (
        np.fromiter(map(decision, decisions), np.intp),
        np.fromiter(map(outcome, outcomes or [None] * len(decisions)), np.intp),
    )


def counted_and_hits(
    spec: Spec, measure: Measure, decisions: Indexes, outcomes: Indexes
) -> tuple[Mask, Mask]:
    """The rows that the rate counts, and its hits."""
    decided = decisions != State.INVALID
    if measure == "decision":
        return decided, decisions == State.FAVORABLE
    if spec.outcome and spec.outcome.missing != "unknown":
        assumed = State[spec.outcome.missing.upper()]
        outcomes = np.where(outcomes == State.MISSING, assumed, outcomes)
    counted = decided & (outcomes <= State.UNFAVORABLE)
    return counted, counted & (decisions != outcomes)


def search_sample(spec: Spec, sample: SearchRows, measure: Measure) -> tuple[Discovery, int]:
    """With the number of rows that were set aside as the same person's again."""
    counted, hits = counted_and_hits(spec, measure, sample.decisions, sample.outcomes)
    if measure == "error" and (lack := _lack_of_outcomes(spec, sample, counted)):
        return Discovery(measure, reason=lack, no_outcomes=True), 0
    kept = np.flatnonzero(counted)
    kept = kept[_each_person_once(sample, kept, hits[kept])] if len(kept) else kept
    columns = {name: column[kept] for name, column in sample.columns.items()}
    found = discover(columns, hits[kept], sample.hashes[kept], measure, clusterer())
    return found, int(counted.sum()) - len(kept)


def search_windows(
    snapshot: Snapshot, windows: Sequence[Window], sizes: Sequence[int]
) -> Iterator[tuple[int, str]]:
    """What to store for each window with rows, with the window's index.

    Both rates are searched whatever the window's age, so that the clock can't make a revision.
    """
    spec = for_discovery(snapshot.plan.spec)
    plan = make_plan(spec, snapshot.plan.schemas)
    plan = sampling_plan(plan, plan.features)
    measures: list[Measure] = ["error", "decision"] if spec.outcome else ["decision"]
    for index, rows in sampled_rows(snapshot.under(plan), windows, sizes, WINDOW_ROWS):
        sample = read_sample(plan, rows)
        found = [search_sample(spec, sample, measure)[0] for measure in measures]
        yield index, encode_discoveries(found)


def clusterer() -> Clusterer | None:
    try:
        from monitor.analysis.discovery.clusters import unusual_clusters
    except ImportError:
        return None
    return unusual_clusters


def _lack_of_outcomes(spec: Spec, sample: SearchRows, counted: Mask) -> str | None:
    if not counted.any():
        return "not known: no valid decision has an outcome"
    cells = np.bincount(slot(sample.decisions, sample.outcomes), minlength=len(NO_ROWS))
    assumes = spec.outcome is not None and spec.outcome.missing != "unknown"
    return one_sided_outcomes(Confusion.of(tuple(cells.tolist())), Confusion(), assumes)


def _each_person_once(sample: SearchRows, rows: Indexes, hits: Mask) -> Mask:
    """Someone on both sides of the split would seem to confirm their own luck."""
    first = first_of_each([sample.hashes[rows]])
    if sample.people:
        return first & first_of_each([keys[rows] for keys in sample.people])
    features = [
        Feature(own.numbers, (own.labels + 1) * np.isnan(own.numbers))[rows]
        for own in sample.columns.values()
    ]
    return first & ~copies(features, [hits.astype(np.intp)]) if features else first


def recounted(population: Population, plan: Plan, found: Discovery) -> Discovery:
    """The search saw a sample, with each person once; these counts are of all the rows."""
    # By lead: its rows, then the hits and the counted rows of the group and of the rest.
    totals = np.zeros((len(found.leads), 5), np.int64)
    matches = _matches(population, plan, found.leads, by_id=False)
    while batch := list(islice(matches, _AT_ONCE)):
        sizes, met = np.array([own.n for own, _ in batch]), np.array([m for _, m in batch]).T
        decisions = [own.values[0] for own, _ in batch]
        outcomes = [own.values[1] for own, _ in batch] if plan.outcome else None
        states = read_states(plan.spec, decisions, outcomes)
        counted, hits = counted_and_hits(plan.spec, found.measure, *states)
        parts = (met, met & hits, met & counted, ~met & hits, ~met & counted)
        totals += np.column_stack([part @ sizes for part in parts])
    leads = [
        replace(lead, rows=rows, counts=Split(Rate(*counts[:2]), Rate(*counts[2:])))
        for lead, (rows, *counts) in zip(found.leads, totals.tolist(), strict=True)
    ]
    return replace(found, leads=tuple(leads))


def matching_ids(
    population: Population, plan: Plan, leads: Sequence[Lead]
) -> Iterator[tuple[str | None, int, str]]:
    """An id, a finding's number and its rule, for each row and each finding that it is in."""
    rules = [lead.rule for lead in leads]
    for combination, met in _matches(population, plan, leads, by_id=True):
        for index in (index for index, own in enumerate(met) if own):
            yield from [(combination.id, index + 1, rules[index])] * combination.n


def _matches(
    population: Population, plan: Plan, leads: Sequence[Lead], *, by_id: bool
) -> Iterator[tuple[Combination, list[bool]]]:
    if not leads:
        return
    conditions = list(dict.fromkeys(c for lead in leads for c in lead.conditions))
    fields = [_condition_field(plan, own, index) for index, own in enumerate(conditions)]
    plan = replace(plan, features={field.name: field for field in fields}, carried={})

    @lru_cache(_AT_ONCE)
    def leads_met(values: tuple[str | None, ...]) -> list[bool]:
        met = {c for c, raw in zip(conditions, values, strict=True) if _meets(c, raw)}
        return [met.issuperset(lead.conditions) for lead in leads]

    for own in population.snapshot.under(plan).combinations(population.window, by_id=by_id):
        yield own, leads_met(own.values[-len(conditions) :])


def _condition_field(plan: Plan, condition: Condition, index: int) -> Field:
    """The source applies a threshold itself, so that the numbers stay there."""
    field = replace(plan.features[condition.feature], name=f"condition_{index}")
    if not condition.is_threshold:
        return field
    return replace(field, bands=(Range(((condition.sign, Decimal(condition.values[0])),)),))


def _meets(condition: Condition, raw: str | None) -> bool:
    if condition.is_threshold:
        return raw == _IN_THE_BAND
    return condition.accepts(None if raw == CONFLICTING else raw)
