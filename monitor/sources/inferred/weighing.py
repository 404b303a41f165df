"""Tallies for a spec with an inferred facet: each row is shared among its possible groups.

The probabilities come from tables that a read-only database can't be given, so rows pass through
this process, a chunk at a time. Weights are whole numbers of `WEIGHT_UNIT`, so their sums don't
depend on the order of the rows.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from monitor.core.arrays import Indexes
from monitor.core.cube import OVERLAP, UNDIVIDED, WEIGHT_UNIT
from monitor.core.windows import Window
from monitor.metrics.facet import Facet
from monitor.sources.files import frames
from monitor.sources.plan import CONFLICTING, GIVEN, INVALID, Plan, match_of, partner_of
from monitor.sources.snapshot import PERSON_UNIT, REPEATS, Snapshot, Tally

_Units = NDArray[np.int64]  # a row for each row of the log, and a column for each share of it

_ROUNDING = 0.03  # how far from 1 a row's probabilities may add up: six columns of two decimals
_ByCategory = tuple[NDArray[np.float64], "pd.Series[str]"]

_ROWS_AT_ONCE = 50_000
_CELLS_HELD = 20_000


@dataclass(frozen=True)
class Probabilities:
    probabilities: NDArray[np.float64]  # a column for each group; NaN in a row that has none
    matches: "pd.Series[str]"  # what each row's rest on; missing if it has no input at all


Inference = Callable[[pd.DataFrame], Probabilities]


def inference_for(plan: Plan, name: str) -> Inference:
    spec, facet = plan.spec, plan.spec.facets[name]
    by_category: Callable[[pd.DataFrame], _ByCategory] = partial(_given, facet)
    if facet.bisg:
        from monitor.sources.inferred.census import infer_races, load_tables

        place = spec.place("facets", name, "bisg", "census")
        by_category = partial(infer_races, load_tables(facet.bisg, spec.file, place))
    groups = facet.inferred_groups
    pooling = np.array([[c in own for own in groups.values()] for c in facet.categories])

    def infer(rows: pd.DataFrame) -> Probabilities:
        inputs = pd.DataFrame({key: rows[r.name] for key, r in plan.inferred[name].items()})
        probabilities, matches = by_category(inputs.mask(inputs == CONFLICTING))
        # Not a matrix product, whose last digit may depend on how many rows there are.
        pooled = np.column_stack([probabilities[:, own].sum(axis=1) for own in pooling.T])
        return Probabilities(pooled, matches)

    return infer


def _given(facet: Facet, columns: pd.DataFrame) -> _ByCategory:
    numbers = columns.apply(pd.to_numeric, errors="coerce").astype("float64")
    for name in facet.probabilities.keys() - set(columns):
        numbers[name] = (1 - numbers.sum(axis=1, skipna=False)).clip(lower=0)
    values = numbers[list(facet.probabilities)].to_numpy()
    totals = values.sum(axis=1)
    valid = (values >= 0).all(axis=1) & (np.abs(totals - 1) <= _ROUNDING)
    matches = pd.Series(np.where(valid, GIVEN, INVALID), columns.index, "str")
    return values / np.where(valid, totals, np.nan)[:, None], matches.where(
        columns.notna().any(axis=1)
    )


class _Cells(NamedTuple):
    """Rows that are alike in all that is observed, added up."""

    keys: pd.DataFrame
    # By inferred field, its partner, or "" for whole rows: [cell, share, the weight and its sums].
    totals: dict[str, NDArray[Any]]

    def plus(self, other: "_Cells") -> "_Cells":
        order, starts = _runs(keys := pd.concat([self.keys, other.keys]))
        both = {
            name: np.concatenate([own, other.totals[name]]) for name, own in self.totals.items()
        }
        totals = {name: np.add.reduceat(own[order], starts) for name, own in both.items()}
        return _Cells(keys.iloc[order[starts]], totals)


def weighted_tallies(snapshot: Snapshot, windows: Sequence[Window]) -> Iterator[Tally]:
    plan = snapshot.plan
    inferences = {plan.facets[name].name: inference_for(plan, name) for name in plan.inferred}
    held: _Cells | None = None
    for chunk in snapshot.rows(windows):
        for start in range(0, len(chunk), _ROWS_AT_ONCE):
            cells = _cells(plan, inferences, chunk.iloc[start : start + _ROWS_AT_ONCE])
            if len((held := held.plus(cells) if held else cells).keys) > _CELLS_HELD:
                yield from _tallies(plan, held)
                held = None
    yield from _tallies(plan, held) if held else ()


def _cells(plan: Plan, inferences: dict[str, Inference], rows: pd.DataFrame) -> _Cells:
    found = {name: infer(rows) for name, infer in inferences.items()}
    rows = rows.assign(**{match_of(name): own.matches for name, own in found.items()})
    names = list({name: 0 for own in plan.groupings for name in _observed(plan, own)})
    order, starts = _runs(rows[names])
    shares = {"": np.full((len(rows), 1), WEIGHT_UNIT)}
    for name, own in found.items():
        shares[name] = _whole_units(own.probabilities[order])
        shares[partner_of(name)] = _products(shares[name])
    terms = [frames.product(rows, *factors)[order, None] for factors in plan.products]
    if plan.count:
        counts = rows["count"].astype("int64").to_numpy(object)[order, None]
        shares = {name: own.astype(object) * counts for name, own in shares.items()}

    def totals(weights: _Units) -> NDArray[Any]:
        parts = chain([weights], (weights.astype(object) * term for term in terms))
        return np.stack([np.add.reduceat(part, starts) for part in parts], axis=2)

    return _Cells(rows[names].iloc[order[starts]], {n: totals(own) for n, own in shares.items()})


def _runs(keys: pd.DataFrame) -> tuple[Indexes, Indexes]:
    """An order that brings equal rows together, and where in it each run of them starts."""
    codes = keys.groupby(list(keys), dropna=False, sort=False).ngroup().to_numpy()
    order = np.argsort(codes.astype(np.min_scalar_type(codes.max())), kind="stable")
    return order, np.flatnonzero(np.diff(codes[order], prepend=-1))


def _tallies(plan: Plan, cells: _Cells) -> Iterator[Tally]:
    keys, every = cells
    for grouping, margins in plan.groupings.items():
        observed, shares = _observed(plan, grouping), _shares(plan, grouping)
        totals = every[max(shares[0], key=len, default="")]
        if not any(dimension in (UNDIVIDED, OVERLAP) for _, dimension in margins):
            totals = totals[:, :, :1]  # no other margin uses sums
        order, starts = _runs(keys[observed])
        firsts = (frames.as_list(keys[name].iloc[order[starts]]) for name in observed)
        summed = np.add.reduceat(totals[order], starts).tolist()
        for *values, cell in zip(*firsts, summed, strict=True):
            known = dict(zip(observed, values, strict=True))
            window = known.pop("window")
            weight = PERSON_UNIT // int(known[REPEATS]) if plan.person else None
            for share, (n, *sums) in zip(shares, cell, strict=True):
                if n:
                    sums = [total * weight for total in sums] if weight else sums
                    yield Tally(window, grouping, n, known | share, sums, weight and n * weight)


def _observed(plan: Plan, grouping: frozenset[str]) -> list[str]:
    shared = _shares(plan, grouping)[0]
    always = [field.name for field in plan.decision_and_outcome] + [REPEATS] * bool(plan.person)
    return ["window", *always, *sorted(grouping - shared.keys())]


def _shares(plan: Plan, grouping: frozenset[str]) -> list[dict[str, str | None]]:
    """The values that each column of a grouping's weights stands for."""
    for facet in plan.inferred:
        name, groups = plan.facets[facet].name, plan.spec.facets[facet].declared
        if partner_of(name) in grouping:
            return [{name: g, partner_of(name): h} for g, h in product(groups, groups)]
        if name in grouping:
            return [{name: group} for group in (*groups, None)]
    return [{}]


def _whole_units(probabilities: NDArray[np.float64]) -> _Units:
    """Each row's add up to exactly one person. The last column is for a row that has none."""
    weights = np.rint(np.nan_to_num(probabilities) * WEIGHT_UNIT).astype(np.int64)
    weights = np.column_stack([weights, np.isnan(probabilities[:, 0]) * WEIGHT_UNIT])
    weights[np.arange(len(weights)), weights.argmax(axis=1)] += WEIGHT_UNIT - weights.sum(axis=1)
    return weights


def _products(weights: _Units) -> _Units:
    """Of each two groups' weights, from which variances follow."""
    products = weights[:, :-1, None] * weights[:, None, :-1]
    products += WEIGHT_UNIT // 2
    products >>= WEIGHT_UNIT.bit_length() - 1
    return products.reshape(len(weights), -1)
