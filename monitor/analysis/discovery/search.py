"""Searching two thirds of the rows for groups, and testing those on the other third."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import inf, log
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln, xlogy
from scipy.stats import hypergeom

from monitor.analysis.discovery.grid import Clause, Grid, Rule, make_grid
from monitor.analysis.discovery.results import ALPHA, Discovery, FoundBy, Lead, Measure, Split
from monitor.analysis.discovery.rules import FIRST_NAME, LEAST_ROWS, Condition, Variable, rule_mask
from monitor.core.arrays import Floats, Indexes, Mask
from monitor.metrics.statistics import Rate, holm

LEAST_TO_SEARCH, LEAST_OF_A_KIND = 150, 10

_ENOUGH_OF_A_KIND = 400  # with fewer, a subgroup of 5% with three times the rate is often missed
_KINDS = {"error": ("right", "wrong"), "decision": ("unfavorable", "favorable")}

MOST_CANDIDATES = 8

Clusterer = Callable[[Sequence[Variable], Mask], list[Mask]]

_LEAST_SCORE = 1.0  # noise often passes 0, and each candidate makes the others harder to confirm

MOST_FEATURES = 4  # in a rule; the beam goes one short of it, and polishing may add the last
MOST_VALUES = 20
LARGEST_SHARE = 0.6  # past this, the rest is the group

_WIDTH = 8
_COST_OF_SETS = 0.7  # in full, it would hide a subgroup that is spread over many small levels


def discover(
    columns: Mapping[str, Variable],
    hits: Mask,
    hashes: NDArray[np.int64],
    measure: Measure,
    cluster: Clusterer | None = None,
) -> Discovery:
    """`hits` are the errors, or the favorable decisions. `hashes` say which rows are held out."""
    if len(hits) < LEAST_TO_SEARCH:
        reason = f"too few rows: {len(hits):,} can be counted, and a search needs {LEAST_TO_SEARCH}"
        return Discovery(measure, reason=reason)
    scarce, kind = min(zip((int((~hits).sum()), int(hits.sum())), _KINDS[measure], strict=True))
    if scarce < LEAST_OF_A_KIND:
        reason = f"fewer than {LEAST_OF_A_KIND} decisions are {kind}, so no group can stand out"
        return Discovery(measure, reason=reason)
    grid = make_grid(columns, len(hits))
    if not grid.views:
        return Discovery(measure, reason="no feature has values that divide the rows")
    held, adverse = held_out(hashes), hits if measure == "error" else ~hits
    searched = [columns[name][~held] for name in sorted(columns)]
    clusters = cluster(searched, adverse[~held]) if cluster else []
    candidates = list(nominate(grid[~held], adverse[~held], clusters))
    masks = [grid.mask(candidate.rule) for candidate in candidates]
    p_values = holm(
        [
            p_of_excess(split(met[held], adverse[held] == candidate.adverse))
            for candidate, met in zip(candidates, masks, strict=True)
        ]
    )
    leads = [
        Lead(
            conditions := grid.conditions(candidate.rule),
            int(met.sum()),
            split(met, hits),
            split(met[held], hits[held]),
            float(f"{p_value:.4g}"),  # so that a library's last digits can't make a revision
            candidate.adverse,
            candidate.found_by,
            _rarest(conditions, columns, met),
        )
        for candidate, met, p_value in zip(candidates, masks, p_values, strict=True)
        if p_value < ALPHA
    ]
    tested = {name: column[held] for name, column in columns.items()}
    return Discovery(
        measure,
        tuple(sorted(_distinct(leads, tested, adverse[held]), key=lambda lead: lead.p_value)),
        searched=int((~held).sum()),
        held_out=int(held.sum()),
        candidates=len(candidates),
        weak=scarce < _ENOUGH_OF_A_KIND,
    )


def held_out(hashes: NDArray[np.int64]) -> Mask:
    """A third of the rows. Hashes are mixed again, as those of serial ids follow a pattern."""
    mixed = hashes.astype(np.uint64)
    for multiplier in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
        mixed = (mixed ^ (mixed >> np.uint64(29))) * np.uint64(multiplier)
    return np.asarray((mixed >> np.uint64(32)) % np.uint64(3) == 0)


def split(met: Mask, hits: Mask) -> Split:
    return Split(*(Rate(int(hits[side].sum()), int(side.sum())) for side in (met, ~met)))


def p_of_excess(counts: Split) -> float:
    """Fisher's exact test that the group's rate is the higher."""
    group, rest = counts
    if not (group.hits and rest.n):
        return 1.0
    return float(hypergeom.sf(group.hits - 1, group.n + rest.n, group.hits + rest.hits, group.n))


def _distinct(
    leads: Sequence[Lead], columns: Mapping[str, Variable], adverse: Mask
) -> Iterator[Lead]:
    """Those that lie mostly outside the earlier ones, and still stand out there."""
    left = np.ones(len(adverse), bool)
    for lead in leads:
        met = rule_mask(lead.conditions, columns)
        outside = split(met[left], adverse[left] == lead.adverse)
        if 2 * outside.group.n > met.sum() and p_of_excess(outside) < ALPHA:
            left &= ~met
            yield lead


def _rarest(conditions: Sequence[Condition], columns: Mapping[str, Variable], met: Mask) -> int:
    quoted = [
        Condition(own.feature, "in", (value,)).mask(columns[own.feature])
        for own in conditions
        if own.sign == "in"
        for value in own.values
    ]
    return min(int(rows.sum()) for rows in (met, ~met, *quoted))


@dataclass(frozen=True)
class Candidate:
    rule: Rule
    adverse: bool
    found_by: FoundBy


def nominate(grid: Grid, adverse: Mask, clusters: Sequence[Mask]) -> Iterator[Candidate]:
    """Each is the best among the rows that no earlier one took, so none is another's echo."""
    described = [
        (
            bool(adverse[members].mean() > adverse.mean()),
            BeamSearch(grid, members).best(width=2).rule,
        )
        for members in clusters
    ]
    left = np.ones(len(adverse), bool)
    for _ in range(MOST_CANDIDATES):
        if left.sum() < 2 * LEAST_ROWS:
            return
        remaining = grid[left]
        best, winner = NOTHING, None
        for side in (True, False):
            search = BeamSearch(remaining, adverse[left] == side)
            seeds = [rule for own, rule in described if own == side and rule]
            by_rules = search.best()
            by_clusters = max(map(search.polished, seeds), default=NOTHING)
            # Of a split in two, whose halves score alike, the worse-off half is named.
            if (own := max(by_rules, by_clusters)).score > max(best.score + 1e-6, _LEAST_SCORE):
                alone: FoundBy = "rules" if own is by_rules else "clusters"
                method = "both" if by_rules.rule == by_clusters.rule else alone
                best, winner = own, Candidate(own.rule, side, method)
        if winner is None:
            return
        yield winner
        left &= ~grid.mask(winner.rule)


class Scored(NamedTuple):
    score: float
    rule: Rule
    rows: int


NOTHING = Scored(-inf, (), 0)


class BeamSearch:
    """For a rate above the rest's. A rule scores its log likelihood ratio less its terms' costs."""

    def __init__(self, grid: Grid, hits: Mask) -> None:
        self._grid, self._hits = grid, hits
        self._rows, self._total = len(hits), int(hits.sum())
        counts = np.arange(self._rows + 1)
        self._xlogx: Floats = xlogy(counts, counts)
        self._cost_of_a_feature = log(len({view.feature for view in grid.views}) + 1)

    def best(self, width: int = _WIDTH) -> Scored:
        beam: list[Rule] = [()]
        leaders = []
        for _ in range(MOST_FEATURES - 1):
            found = {s.rule: s for rule in beam for s in self._extended(rule, self._unused(rule))}
            ranked = sorted(found.values(), reverse=True)
            leaders += [s for s in ranked if s.rows <= LARGEST_SHARE * self._rows][:1]
            beam = [scored.rule for scored in ranked[:width]]
        return max((self.polished(leader.rule) for leader in leaders), default=NOTHING)

    def polished(self, rule: Rule) -> Scored:
        """Move, drop or add one term at a time, for as long as that helps."""
        best = self._scored(rule)
        while True:
            rule, options = best.rule, [best]
            if len(rule) < MOST_FEATURES:
                options += self._extended(rule, self._unused(rule), final=True)
            for term in rule:
                others = tuple(other for other in rule if other != term)
                own = [view for view in self._unused(others) if view not in self._unused(rule)]
                options += [self._scored(others), *self._extended(others, own, final=True)]
            if not (better := max(options)).score > best.score + 1e-9:
                return best
            best = better

    def _unused(self, rule: Rule) -> list[int]:
        views = self._grid.views
        used = {views[term.view].feature for term in rule}
        return [index for index, view in enumerate(views) if view.feature not in used]

    def _scored(self, rule: Rule) -> Scored:
        met = self._grid.mask(rule)
        rows, hits = np.array([met.sum()]), np.array([self._hits[met].sum()])
        gain = self._gains(rows, hits, final=True)[0]
        return Scored(gain - sum(term.cost for term in rule), rule, int(rows[0]))

    def _extended(self, rule: Rule, views: Sequence[int], final: bool = False) -> Iterator[Scored]:
        """The rule with the best further term of each view."""
        met = self._grid.mask(rule)
        inside, struck = np.flatnonzero(met), np.flatnonzero(met & self._hits)
        spent = sum(term.cost for term in rule)
        for index in views:
            view, bins = self._grid.views[index], self._grid.bins[index]
            rows, hits = (np.bincount(bins[own], minlength=view.size) for own in (inside, struck))
            if ranges := view.fine if final else view.coarse:
                order, (low, high, costs) = np.arange(view.size), ranges
            else:
                order, low, high, costs = _sets(rows, hits)
            rows, hits = (np.concatenate([[0], own[order].cumsum()]) for own in (rows, hits))
            rows, hits = rows[high] - rows[low], hits[high] - hits[low]
            scores = np.where(rows < len(inside), self._gains(rows, hits, final) - costs, -inf)
            if len(scores) and scores[at := scores.argmax()] > -inf:
                chosen = tuple(sorted(order[low[at] : high[at]].tolist()))
                term = Clause(index, chosen, costs[at] + self._cost_of_a_feature)
                score = scores[at] - self._cost_of_a_feature - spent
                yield Scored(score, tuple(sorted((*rule, term))), int(rows[at]))

    def _gains(self, rows: Indexes, hits: Indexes, final: bool) -> Floats:
        """Of two rates over one. On its way to a final rule, a group may be of any size."""
        table, everyone, total = self._xlogx, self._rows, self._total
        rest, rest_hits = everyone - rows, total - hits
        gains = table[hits] + table[rows - hits] - table[rows]
        gains += table[rest_hits] + table[rest - rest_hits] - table[rest]
        gains -= table[total] + table[everyone - total] - table[everyone]
        most = min(everyone - LEAST_ROWS, LARGEST_SHARE * everyone if final else everyone)
        allowed = (rows >= LEAST_ROWS) & (rows <= most) & (hits * everyone > total * rows)
        return np.where(allowed, gains, -inf)


def _sets(rows: Indexes, hits: Indexes) -> tuple[Indexes, Indexes, Indexes, Floats]:
    """The levels, highest rate first, and the runs of them that begin with the first."""
    levels = FIRST_NAME + np.flatnonzero(rows[FIRST_NAME:])
    excess = hits[levels] - rows[levels] * hits.sum() / max(rows.sum(), 1)
    # Rates are shrunk, or a small level's luck would put it first.
    order = levels[np.argsort(-excess / (rows[levels] + LEAST_ROWS), kind="stable")][:MOST_VALUES]
    sizes = np.arange(1, len(order) + 1)
    ways = gammaln(len(levels) + 1) - gammaln(sizes + 1) - gammaln(len(levels) - sizes + 1)
    # The number of sets falls again past half of the levels, but a longer list is no simpler.
    costs = np.maximum.accumulate(ways) * _COST_OF_SETS + np.log(2 * sizes)
    return order, np.zeros_like(sizes), sizes, costs
