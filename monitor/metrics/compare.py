"""Cutting a cube into comparisons: which groups there are, and each beside its reference."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import groupby
from operator import attrgetter

from monitor.core import caps
from monitor.core.cube import (
    DECISIONS,
    FINAL,
    FIT,
    NEIGHBOURS,
    NO_ROWS,
    OUTCOMES,
    PAIRED,
    REASONS,
    SCORE,
    UNDIVIDED,
    Counts,
    Cube,
    State,
    counterfactual_dimension,
    decided,
    slot,
    term_dimension,
    with_outcome,
)
from monitor.core.errors import InputError
from monitor.core.results import Reason, Why
from monitor.metrics.comparison import (
    Breakdown,
    Changes,
    Comparison,
    Confusion,
    Counterfactuals,
    Fits,
    Inferred,
    Numbers,
    Peers,
    Stratum,
)
from monitor.metrics.inferred import Weights, not_negative, scale_for, scaled_pair
from monitor.metrics.references import reference_of
from monitor.metrics.spec import Spec
from monitor.metrics.statistics import Rate

YES, NO = State.FAVORABLE, State.UNFAVORABLE

# Outcomes that one kind of decision gets this much less often are leaks, not a sample.
_LEAK_RATIO = 20

Labelled = dict[tuple[str | None, ...], float]  # rows by decision label, outcome label and stratum

Roster = dict[str, list[str]]  # for each facet, the groups declared or seen so far


def compare(
    spec: Spec, cube: Cube, roster: Roster, references: Mapping[str, str], *, mature: bool
) -> list[Comparison]:
    """Every group on the roster beside its facet's reference."""
    assumed = with_assumed_outcomes(spec, cube) if mature else cube
    comparisons = []
    for facet, parts in spec.all_facets.items():
        if (reference := reference_of(parts, references)) is None:
            continue
        source, recorded = _Facet(spec, assumed, facet, reference), cube.groups(facet)
        weights = Weights(spec, assumed, facet) if facet in spec.estimators else None
        peers = _peers([reference, *roster.get(facet, ())], recorded, weights)
        for group in (group for group in roster.get(facet, ()) if group != reference):
            d, a = (Confusion.of(recorded.get(g, NO_ROWS)) for g in (group, reference))
            no_outcomes, inferred = one_sided_outcomes(d, a, assumed is not cube), None
            if weights:
                scaled, inferred = scaled_pair(weights, group, reference)
                source = _Facet(spec, scaled, facet, reference, inferred)
                no_outcomes = no_outcomes or inferred.few_outcomes
            comparisons.append(source.comparison(group, no_outcomes, peers, cube.design_effect))
    return comparisons


def _peers(groups: list[str], counts: Mapping[str, Counts], weights: Weights | None) -> Peers:
    if weights:
        counts = weights.estimated(list(filter(weights.is_estimable, groups))).groups(weights.facet)
    rates = {g: Confusion.of(counts[g]).favorable_rate for g in groups if g in counts}
    rates = {group: rate for group, rate in rates.items() if rate.n}
    return Peers(rates, partial(scale_for, weights)) if weights else Peers(rates)


def with_references(comparisons: Iterable[Comparison]) -> list[Comparison]:
    """After each facet's groups, its reference as a group of its own."""
    every: list[Comparison] = []
    for _, members in groupby(comparisons, attrgetter("facet")):
        every += members
        last, inferred = every[-1], every[-1].inferred
        if inferred:
            inferred = replace(inferred, people=(inferred.people[1],) * 2)
        every.append(
            replace(last, group_name=last.reference_name, group=last.reference, inferred=inferred)
        )
    return every


def on_mix_of(baseline: Comparison, comparison: Comparison) -> Comparison:
    """With each group's strata weighted as they were in the baseline."""
    if not (baseline.by_stratum and comparison.by_stratum):
        return comparison
    group, reference = map(_standardised, baseline.by_stratum, comparison.by_stratum)
    return replace(comparison, group=group, reference=reference)


def _standardised(then: Breakdown, now: Breakdown) -> Confusion:
    """A new stratum keeps its present share, and one with no rows now keeps its old rates.

    The counts are scaled to as many people as would give that precision (Kish's effective size).
    """
    before, after = (
        {stratum: n for stratum, counts in own.items() if (n := Confusion.of(counts).n)}
        for own in (then, now)
    )
    rows_before, rows = sum(before.values()), sum(after.values())
    if not rows:
        return Confusion()
    shares = {stratum: n / rows for stratum, n in after.items() if stratum not in before}
    left = 1 - sum(shares.values())
    shares |= {stratum: left * n / rows_before for stratum, n in before.items()}
    size = min(1 / sum(shares[stratum] ** 2 / n for stratum, n in after.items()), rows)
    cells = list(NO_ROWS)
    for stratum, share in shares.items():
        counts, sizes = (now, after) if stratum in after else (then, before)
        weight = size * share / sizes[stratum]
        cells = [cell + weight * own for cell, own in zip(cells, counts[stratum], strict=True)]
    return Confusion.of(tuple(cells))


def compare_all(
    spec: Spec, cube: Cube, references: Mapping[str, str], *, mature: bool
) -> list[Comparison]:
    """Every group that is declared, or that this cube has."""
    return compare(spec, cube, extend_roster(spec, {}, cube), references, mature=mature)


def with_assumed_outcomes(spec: Spec, cube: Cube) -> Cube:
    """A mature cube, with missing outcomes counted as the configuration says."""
    if spec.outcome and spec.outcome.missing != "unknown":
        return cube.assuming_missing(State[spec.outcome.missing.upper()])
    return cube


@dataclass
class _Facet:
    spec: Spec
    cube: Cube
    name: str
    reference: str
    inferred: Inferred | None = None

    @cached_property
    def _margins(self) -> dict[tuple[str, str | None], dict[str | None, Counts]]:
        nested: dict[tuple[str, str | None], dict[str | None, Counts]] = defaultdict(dict)
        for (facet, dimension), margin in self.cube.margins.items():
            if facet == self.name:
                for (group, value), counts in margin.items():
                    nested[dimension, group][value] = counts
        return nested

    @cached_property
    def _fit_sums(self) -> dict[tuple[str, str], dict[tuple[str, ...], Counts]]:
        nested: dict[tuple[str, str], dict[tuple[str, ...], Counts]] = defaultdict(dict)
        for (facet, group, name), sums in sorted(self.cube.sums.items()):
            if facet == self.name and name.startswith(FIT):
                term, *parts = json.loads(name.removeprefix(FIT))
                nested[term, group][tuple(parts)] = sums
        return nested

    def _fits(self, group: str, term: str = "") -> tuple[Fits, Fits] | None:
        if not self.spec.controls:
            return None
        return self._fit_sums[term, group], self._fit_sums[term, self.reference]

    def _pair(self, group: str, dimension: str) -> tuple[Breakdown, Breakdown]:
        return self._margins[dimension, group], self._margins[dimension, self.reference]

    def comparison(
        self, group: str, no_outcomes: Reason | None, peers: Peers, design_effect: float
    ) -> Comparison:
        spec = self.spec
        d, a = (own.get(None, NO_ROWS) for own in self._pair(group, UNDIVIDED))
        bare = Comparison(
            self.name, group, self.reference, Confusion(), Confusion(), inferred=self.inferred
        )
        observed = None
        if spec.outcome:
            d_seen, a_seen = (Confusion(with_outcome(c, YES), with_outcome(c, NO)) for c in (d, a))
            observed = replace(
                bare, group=d_seen, reference=a_seen, strata=self._strata(group, with_outcome)
            )
        plain = replace(
            bare,
            group=Confusion.of(d),
            reference=Confusion.of(a),
            unknown=self.cube.unknown(self.name),
            strata=self._strata(group, decided),
            no_outcomes=no_outcomes,
            observed=observed,
            neighbours=self.cube.sums.get((self.name, group, NEIGHBOURS)),
            terms=self._terms(bare),
            fits=self._fits(group),
            design_effect=design_effect,
            peers=peers,
            by_stratum=self._pair(group, spec.strata) if spec.strata else None,
        )
        if spec.decision.type == "number":
            seen = observed and replace(observed, numbers=self._numbers(group, OUTCOMES))
            numbers, high = (
                self._numbers(group, DECISIONS),
                spec.decision.adverse == "high",
            )
            return replace(plain, numbers=numbers, high_is_adverse=high, observed=seen)
        if spec.decision.type == "categories":
            rows = self._labelled(group, DECISIONS)
            outcomes = [_projected(own, lambda key: (key[1], None, key[2])) for own in rows]
            seen = observed and replace(observed, labels=self._labels(bare, outcomes))
            return replace(plain, labels=self._labels(bare, rows), observed=seen)
        if (self.name, FINAL) in self.cube.margins:
            of_d, of_a = map(_overrides, self._pair(group, FINAL))
            plain = replace(plain, overrides=(of_d, of_a))
        if spec.reasons:
            plain = replace(plain, reasons=_reasons(*self._pair(group, REASONS)))
        if (self.name, counterfactual_dimension(self.name)) in self.cube.margins:
            changed = map(_counterfactuals, self._pair(group, counterfactual_dimension(self.name)))
            return replace(plain, counterfactuals=(next(changed), next(changed)))
        return plain

    def _strata(
        self, group: str, count: Callable[[Counts, State], float]
    ) -> tuple[Stratum, ...] | None:
        if not self.spec.strata:
            return None
        d, a = (
            {name: (count(counts, YES), count(counts, NO)) for name, counts in own.items()}
            for own in self._pair(group, self.spec.strata)
        )
        return _strata(d, a)

    def _terms(self, bare: Comparison) -> dict[str, Comparison]:
        group, terms = bare.group_name, {}
        if self.spec.scoring:
            high = self.spec.scoring.adverse == "high"
            terms[SCORE] = replace(bare, numbers=self._numbers(group, SCORE), high_is_adverse=high)
        for name, term in self.spec.terms.items():
            if term.type == "number":
                terms[name] = replace(
                    bare,
                    numbers=self._numbers(group, term_dimension(name)),
                    high_is_adverse=term.adverse == "high",
                    basis_points=term.basis_points,
                    fits=self._fits(group, name),
                )
            else:
                labels = self._labels(bare, self._labelled(group, term_dimension(name)))
                terms[name] = replace(bare, labels=labels, strata=())
        return terms

    def _numbers(self, group: str, dimension: str) -> tuple[Numbers, Numbers]:
        def of(name: str) -> Numbers:
            bins = {float(v): counts for v, counts in self._margins[dimension, name].items() if v}
            n, total, squares = self.cube.sums.get((self.name, name, dimension), (0, 0, 0))
            return Numbers(
                n,
                total,
                squares,
                histogram={value: sum(counts) for value, counts in bins.items()},
                ranked={v: (with_outcome(c, YES), with_outcome(c, NO)) for v, c in bins.items()},
                paired=self.cube.sums.get((self.name, name, PAIRED), (0,) * 6),
                noise=self.inferred.noise.get((name, dimension)) if self.inferred else None,
            )

        return of(group), of(self.reference)

    def _labelled(self, group: str, dimension: str) -> list[Labelled]:
        return [
            {tuple(json.loads(key or "")): sum(counts) for key, counts in own.items()}
            for own in self._pair(group, dimension)
        ]

    def _labels(self, bare: Comparison, rows: list[Labelled]) -> dict[str, Comparison]:
        """For each label, the binary comparison in which it alone is favorable."""
        labels = {}
        for label in sorted({key[0] for own in rows for key in own if key[0] is not None}):
            cells, strata = [], []
            for own in rows:
                counts = list(NO_ROWS)
                within: dict[str | None, list[float]] = defaultdict(lambda: [0, 0])
                for (decision, outcome, stratum), n in own.items():
                    if decision is not None:
                        state = State.MISSING if outcome is None else int(outcome != label)
                        counts[slot(int(decision != label), state)] += n
                        within[stratum][decision != label] += n
                cells.append(Confusion.of(not_negative(counts) if self.inferred else tuple(counts)))
                strata.append({name: [max(n, 0) for n in both] for name, both in within.items()})
            flips = self.cube.sums.get((self.name, bare.group_name, NEIGHBOURS + label))
            within_strata = _strata(*strata) if self.spec.strata else None
            labels[label] = replace(
                bare, group=cells[0], reference=cells[1], strata=within_strata, neighbours=flips
            )
        return labels


def _projected(
    rows: Labelled, project: Callable[[tuple[str | None, ...]], tuple[str | None, ...]]
) -> Labelled:
    projected: Labelled = defaultdict(int)
    for key, n in rows.items():
        projected[project(key)] += n
    return projected


def _strata(
    group: Mapping[str | None, Iterable[float]], reference: Mapping[str | None, Iterable[float]]
) -> tuple[Stratum, ...]:
    """From each group's favorable and unfavorable counts in each stratum."""
    strata = []
    for name in sorted({*group, *reference}, key=lambda name: (name is None, name)):
        (d_yes, d_no), (a_yes, a_no) = group.get(name, (0, 0)), reference.get(name, (0, 0))
        strata.append(Stratum(name, Rate(d_yes, d_yes + a_yes), Rate(d_no, d_no + a_no)))
    return tuple(stratum for stratum in strata if stratum.n)


def _counterfactuals(by_state: Breakdown) -> Counterfactuals:
    yes, no = (by_state.get(state.name.lower(), NO_ROWS) for state in (YES, NO))
    rows = sum(decided(counts, state) for counts in (yes, no) for state in (YES, NO))
    return Counterfactuals(round(rows), round(decided(no, YES)), gained=round(decided(yes, NO)))


def _overrides(by_state: Breakdown) -> Changes:
    """Where the final decision is blank or invalid, the model's stands."""
    yes, no = (by_state.get(state.name.lower(), NO_ROWS) for state in (YES, NO))
    return Changes(lost=decided(no, YES), gained=decided(yes, NO))


def _reasons(d: Breakdown, a: Breakdown) -> dict[str, tuple[float, float]]:
    given = {
        reason: (decided(d.get(reason, NO_ROWS), NO), decided(a.get(reason, NO_ROWS), NO))
        for reason in sorted(filter(None, {*d, *a}))
    }
    return {reason: both for reason, both in given.items() if any(both)}


def one_sided_outcomes(d: Confusion, a: Confusion, assumed: bool) -> Reason | None:
    """When only one kind of decision gets outcomes, error rates are equal by construction.

    Where the missing ones are `assumed`, a good model leaves few recorded on one side, rightly.
    """
    if found := _lone_side([d, a], assumed, least=0):
        return Why.NOT_IDENTIFIABLE.because(f"{found} decisions have outcomes")
    # One group alone can be so, which would look like a gap. A small one may be so by chance.
    for own, who in ((d, "group"), (a, "reference")) if not assumed else ():
        if found := _lone_side([own], assumed, least=_LEAK_RATIO):
            return Why.NOT_IDENTIFIABLE.because(f"in the {who}, {found} decisions have outcomes")
    return None


def _lone_side(groups: Sequence[Confusion], assumed: bool, least: int) -> str | None:
    """`least`: how many outcomes the other side must have been due."""
    coverage = {
        "favorable": Rate(sum(c.tp + c.fp for c in groups), sum(c.favorable for c in groups)),
        "unfavorable": Rate(sum(c.fn + c.tn for c in groups), sum(c.unfavorable for c in groups)),
    }
    for (kind, seen), unseen in zip(coverage.items(), reversed(coverage.values()), strict=True):
        leaks = max(unseen.hits * _LEAK_RATIO, least) * seen.n < seen.hits * unseen.n
        if leaks and not (assumed and unseen.hits):
            return f"{'almost only' if unseen.hits else 'only'} {kind}"
    return None


def extend_roster(spec: Spec, roster: Roster, cube: Cube) -> Roster:
    """The roster with this cube's groups in it, so a group that vanishes is listed with n 0."""
    extended = {}
    for facet, parts in spec.all_facets.items():
        declared = spec.facets[facet].declared if len(parts) == 1 else []
        extended[facet] = sorted(declared or {*roster.get(facet, ()), *cube.groups(facet)})
        most = caps.GROUPS_PER_FACET if len(parts) == 1 else caps.GROUPS_PER_INTERSECTION
        if len(extended[facet]) > most:
            place = spec.place(*(("facets", facet) if len(parts) == 1 else ("intersections",)))
            raise InputError(
                f"{place}: {facet} has had more than the limit of {most:,} groups. Pool its "
                "values under groups:."
            )
    return extended
