"""An inferred facet's weighted counts, as each estimator reads them.

With P the rows' probabilities and y any column of theirs, the groups' means of y are T P'y. For
plain weighting T is one over each group's weight, and for the corrected estimator it is the inverse
of P'P: a regression of y on the probabilities.

Two groups' counts are then scaled, so that their gap has the variance that it would have between so
many people of known group. Every metric can take them at face value.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import sqrt
from typing import Any

from monitor.core.arrays import Floats, np
from monitor.core.cube import (
    MATCHED,
    NO_ROWS,
    OVERLAP,
    PAIRED,
    SCALE,
    UNDIVIDED,
    VINTAGE,
    Counts,
    Cube,
    Margin,
    State,
    Sums,
    overlapping,
    slot,
)
from monitor.core.results import Reason, Why
from monitor.metrics.comparison import Confusion, Inferred
from monitor.metrics.spec import Spec

LEAST_ROWS = {"weighted": 1, "corrected": 30}  # under it, a corrected rate strays outside 0 to 1
NONE = 1e-6  # of a person: what rounding leaves of a count of 0
_SINGULAR = 1e-5

_LEAST_SHOWN = 0.01  # of a true gap
_LEAST_OUTCOMES = 10
_RATIOS = (0.8, 1, 1.25)  # one scale has to serve a difference and the usual limits on a ratio


@dataclass
class Weights:
    spec: Spec
    cube: Cube
    facet: str

    @property
    def estimator(self) -> str:
        return self.spec.estimators[self.facet]

    @cached_property
    def groups(self) -> list[str]:
        return sorted(self.cube.groups(self.facet))

    @cached_property
    def counts(self) -> Floats:
        """By group and cell."""
        counts = self.cube.groups(self.facet)
        return np.array([counts[group] for group in self.groups], float).reshape(-1, len(NO_ROWS))

    @cached_property
    def overlap(self) -> Floats:
        """P'P, by cell."""
        margin, groups = self.cube.margins.get((self.facet, OVERLAP), {}), self.groups
        return np.array([[margin.get((g, h), NO_ROWS) for h in groups] for g in groups], float)

    @cached_property
    def transform(self) -> Floats:
        """T, with zeros for a group whose probabilities can't be told from the others'."""
        if self.estimator == "weighted":
            return np.diag(1 / self.counts.sum(axis=1))
        gram = self.overlap.sum(axis=2)
        norms = np.sqrt(np.maximum(gram.diagonal(), 1e-12))
        unit = gram / np.outer(norms, norms)
        inverse = np.linalg.pinv(unit, _SINGULAR, hermitian=True)
        estimable = np.abs((inverse @ unit).diagonal() - 1) < 1e-3
        transform: Floats = inverse / np.outer(norms, norms) * estimable[:, None]
        return transform

    def is_estimable(self, group: str) -> bool:
        """Whether its rate is as precise as that of the fewest people that the estimator needs."""
        if group not in self.groups:
            return False
        own = self.transform[self.groups.index(group)]
        return bool(0 < own @ self.overlap.sum(axis=2) @ own <= 1 / LEAST_ROWS[self.estimator])

    def estimated(self, groups: list[str], scale: float = 1) -> Cube:
        """The facet with these groups' counts as the estimator has them, times `scale`.

        A bin or a label may come out below 0. It is left so, to cancel in any sum that it is in.
        """
        mixes = {group: self.mix(group, scale) for group in groups if group in self.groups}
        margins: dict[tuple[str, str], Margin] = {}
        for (facet, dimension), margin in self.cube.margins.items():
            if facet == self.facet and dimension != OVERLAP:
                own = margins[facet, dimension] = {k: c for k, c in margin.items() if k[0] is None}
                values = list(dict.fromkeys(value for group, value in margin if group is not None))
                cells = np.array(
                    [[margin.get((g, v), NO_ROWS) for g in self.groups] for v in values]
                )
                for group, mix in mixes.items() if values else ():
                    found = mix @ cells
                    if dimension in (UNDIVIDED, *self.spec.dimensions):
                        found = _within(found, not_negative(found.sum(axis=0)))
                    own |= {
                        (group, v): tuple(c) for v, c in zip(values, found.tolist(), strict=True)
                    }
        sums: Sums = {}
        for name in self.summed:
            found = [self.cube.sums.get((self.facet, group, name)) for group in self.groups]
            width = max(len(own or ()) for own in found)
            cells = np.array([own or (0,) * width for own in found], float)
            sums |= {(self.facet, g, name): tuple((m @ cells).tolist()) for g, m in mixes.items()}
        return Cube(self.cube.total, margins, self.cube.notes, sums)

    @cached_property
    def summed(self) -> set[str]:
        names = {name for facet, _, name in self.cube.sums if facet == self.facet}
        return {name for name in names if not name.startswith(OVERLAP)}

    def mix(self, group: str, scale: float) -> Floats:
        index = self.groups.index(group)
        mix: Floats = self.transform[index] * self.counts[index].sum() * scale
        return mix


def not_negative(counts: Sequence[float] | Floats) -> Counts:
    """The same rows, cut off at 0. Decisions go first, so that a thin outcome can't bend a rate."""
    cells = np.reshape(counts, (3, -1))
    decisions = _within(cells.sum(axis=1), max(cells.sum(), 0))
    return tuple(_within(cells.T, decisions).T.ravel().tolist())


def _within(parts: Floats, totals: float | Sequence[float] | Floats) -> Floats:
    """Parts cut off at 0, and scaled so that they add up to `totals` along their first axis."""
    kept = np.where(parts > NONE, parts, 0)
    scaled: Floats = kept * (np.asarray(totals) / np.maximum(kept.sum(axis=0), NONE))
    return scaled


def scaled_pair(weights: Weights, group: str, reference: str) -> tuple[Cube, Inferred]:
    """The two groups' scaled counts, and what they stand for."""
    counts = weights.cube.groups(weights.facet)
    d, a = (round(Confusion.of(counts.get(name, NO_ROWS)).n) for name in (group, reference))
    scale, shown, problem = _design(weights, group, reference)
    cube = weights.estimated([] if problem else [group, reference], scale)
    sides = [Confusion.of(own) for own in cube.groups(weights.facet).values()]
    outcomes = [n for c in sides for n in (c.tp + c.fn, c.fp + c.tn)]
    few = weights.estimator == "corrected" and any(outcomes) and min(outcomes) < _LEAST_OUTCOMES
    detail = {"design_effect": 1 / scale, "share_of_gap": shown} if not problem else {}
    numbers = weights.summed - {PAIRED} if not problem else ()
    if not problem and any(_strays(weights, name) for name in (group, reference)):
        detail["cut_off"] = True
    return cube, Inferred(
        weights.estimator,
        (d, a),
        scale,
        provenance(weights.spec, weights.cube, weights.facet) | detail,
        problem,
        Reason("too few outcomes to correct: use longer windows") if few else None,
        {k: v for name in numbers for k, v in _noise(weights, (group, reference), name).items()},
    )


def _strays(weights: Weights, group: str) -> bool:
    """Whether the group's rate came out beyond 0 or 1."""
    counts = Confusion.of(tuple(weights.mix(group, 1) @ weights.counts))
    return min(counts.favorable, counts.unfavorable) < -NONE


def scale_for(weights: Weights, group: str, other: str) -> float | None:
    """By how much to multiply two groups' counts to test them; None if they can't be."""
    scale, _, problem = _design(weights, group, other)
    return 1 if group == other else None if problem else scale


def _design(weights: Weights, group: str, reference: str) -> tuple[float, float, Reason | None]:
    """The scale, the share of a true gap that shows, and why nothing does if so."""
    for name, who in ((group, "group"), (reference, "reference")):
        if name not in weights.groups:
            return 1, 0, Reason(f"the {who} has no valid decisions")
    at = [weights.groups.index(name) for name in (group, reference)]
    (d, a), sizes = weights.transform[at], weights.counts[at].sum(axis=1)
    gram = weights.overlap.sum(axis=2)
    shown = float((d - a) @ gram[at[0]])
    if shown < _LEAST_SHOWN or not (d.any() and a.any()):
        why = "the probabilities don't tell the group from its reference"
        return 1, 0, Why.NOT_IDENTIFIABLE.because(why)
    scales = [
        (1 / sizes[0] + r * r / sizes[1]) / ((d - r * a) @ gram @ (d - r * a)) for r in _RATIOS
    ]
    if min(scales) * sizes.min() < LEAST_ROWS[weights.estimator]:
        why = f"too few rows for the {weights.estimator} estimator: use longer windows"
        return 1, 0, Reason(why)
    return float(min(*scales, _scale_at_these_rates(weights, at))), shown, None


def _scale_at_these_rates(weights: Weights, at: list[int]) -> float:
    """A group whose own rate is near 0 or 1 still takes on the noise of the others' rows."""
    yes, no = (slice(slot(s, 0), slot(s + 1, 0)) for s in (State.FAVORABLE, State.UNFAVORABLE))
    transform, decided = weights.transform[at], weights.counts[:, : no.stop].sum(axis=1)
    valid = transform @ decided
    if (valid <= 0).any():
        return np.inf
    rates = transform @ weights.counts[:, yes].sum(axis=1) / valid
    variance = 0.0
    for cells, y in ((yes, 1), (no, 0)):
        pull = np.array([1, -1]) * (y - rates) / valid @ transform
        variance += float(pull @ weights.overlap[:, :, cells].sum(axis=2) @ pull)
    edge = min(2 * sqrt(max(variance, 0)), 0.5)
    rates = rates.clip(edge, 1 - edge)
    plain = float((rates * (1 - rates) / (valid * weights.counts[at].sum(axis=1))).sum())
    return plain / variance if variance > 1e-15 else np.inf


def _noise(weights: Weights, pair: tuple[str, str], name: str) -> dict[tuple[str, str], float]:
    """The variance of the gap between two means, shared out. Others' rows add to it."""

    def summed(group: str, what: str) -> Counts:
        return weights.cube.sums.get((weights.facet, group, what), (0, 0, 0))

    groups = weights.groups
    transform = weights.transform[[groups.index(group) for group in pair]]
    n, total, _ = (transform @ np.array([summed(g, name) for g in groups], float)).T
    moments = np.array([[summed(g, overlapping(name, h)) for h in groups] for g in groups], float)
    if (n <= 0).any() or not moments.any():
        return {}
    ones, values, squares = (transform @ moments[..., k] @ transform.T for k in range(3))
    mean = total / n
    spread = squares - values * np.add.outer(mean, mean) + ones * np.outer(mean, mean)
    covariance = spread / np.outer(n, n) / SCALE**2
    own = np.maximum(covariance.diagonal(), 1e-300)
    shares = own / own.sum() * max(own.sum() - 2 * covariance[0, 1], 0)
    return {(group, name): float(share) for group, share in zip(pair, shares, strict=True)}


def provenance(spec: Spec, cube: Cube, facet: str) -> dict[str, Any]:
    """The estimator, the Census vintage, and the share of rows by what their weights rest on."""
    part = next(part for part in spec.all_facets[facet] if spec.facets[part].inferred)
    matched = sorted(cube.noted(MATCHED, part).items(), key=lambda item: (-item[1], item[0]))
    return {
        "estimator": spec.estimators[facet],
        "vintage": ", ".join(sorted(cube.noted(VINTAGE, part))) or None,
        "matched": {level: n / cube.rows for level, n in matched},
    }


def describe_inference(detail: Mapping[str, Any]) -> str:
    """From the `detail` of an inferred facet's measurement."""
    how = {
        "weighted": "People are weighted by their probabilities, which understates a gap.",
        "corrected": "Gaps are corrected, assuming that its predictors matter only through it.",
    }[detail["estimator"]]
    shares = ", ".join(f"{level} {share:.1%}" for level, share in detail["matched"].items())
    vintage = f" Census tables: {detail['vintage']}." if detail["vintage"] else ""
    if detail.get("cut_off"):
        how += " A rate came out beyond 0 or 1 and was cut off, which puts that in doubt."
    return f"{how} Rows by what was known: {shares or 'nothing'}.{vintage}"
