"""A group's effect on a decision or a number, given controls: a logit, or least squares.

Categories are expanded a block of rows at a time, so memory doesn't grow with their number.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from math import sqrt
from typing import NamedTuple

from monitor.core.arrays import Floats, Indexes, np
from monitor.core.results import Unfit
from monitor.core.sample import Cases, Control

_BLOCK = 8192  # rows
_LEAST_PEOPLE = 10  # in each group
_A_COEFFICIENT = 5  # rows, or for a logit, decisions of the rarer kind
_MOST_STEPS = 40
_SINGULAR = 1e-11


class UnfitError(Exception):
    """These rows give no estimate. It names the control that is to blame, if one is."""

    def __init__(self, why: Unfit, control: str = "") -> None:
        super().__init__(why)
        self.why, self.control = why, control


class Effect(NamedTuple):
    value: float = 0
    variance: float = 0
    skew: float = 0  # its third central moment


@dataclass(frozen=True)
class Fit:
    """Each gap is the group's less the reference's."""

    raw: float
    gap: Effect
    explained: dict[str, float]  # by control; these add up to the raw gap less the adjusted one
    log_odds: Effect = Effect()  # noqa: RUF009
    bias: float = 0  # of the log odds, to first order (Cox and Snell)
    partial_f: float = 0  # of least squares: the classical t over the root of its freedom


class Design:
    """The regressors: 1, the group, standardised numbers, and each category but the commonest."""

    def __init__(self, cases: Cases, group: Indexes, reference: Indexes) -> None:
        self.rows, self.split = np.concatenate([group, reference]), len(group)
        self.weights = np.ones(len(self.rows))
        if cases.counts is not None:
            self.weights = cases.counts[self.rows]
        self.n = float(self.weights.sum())
        self.sizes = [float(own.sum()) for own in np.split(self.weights, [self.split])]
        self._people = None if cases.people is None else cases.people[self.rows]
        self.constant: list[str] = []
        numeric = {name: own for name, own in cases.controls.items() if own.levels is None}
        self._dense = np.zeros((2 + len(numeric), len(self.rows)))
        self._dense[0], self._dense[1, : self.split] = 1, 1
        for column, (name, own) in zip(self._dense[2:], numeric.items(), strict=True):
            column[:] = own.values[self.rows]
            if column.min() == column.max():
                self.constant.append(name)
                column[:] = 0
                continue
            column /= np.abs(column).max()  # so that no square overflows
            column -= column.mean()
            column /= column.std()
        self.owners = ["", "", *numeric]  # the control behind each regressor
        self.categories: dict[str, tuple[Indexes, Indexes]] = {}  # codes, and those with a column
        self._add_categories(cases.controls)

    def _add_categories(self, controls: Mapping[str, Control]) -> None:
        for name, own in controls.items():
            if own.levels is not None:
                codes = own.values[self.rows].astype(np.int32)
                sizes = np.bincount(codes)
                sizes[sizes.argmax()] = 0
                self.categories[name] = codes, np.flatnonzero(sizes)
                self.owners += [name] * np.count_nonzero(sizes)
                self.constant += [name] * (not sizes.any())

    @property
    def numbers(self) -> Floats:
        return self._dense[2:]

    def _blocks(self) -> Iterator[tuple[slice, Floats]]:
        for start in range(0, len(self.rows), _BLOCK):
            at = slice(start, start + _BLOCK)
            dummies = [codes[at] == kept[:, None] for codes, kept in self.categories.values()]
            yield at, np.vstack([self._dense[:, at], *dummies]) if dummies else self._dense[:, at]

    def times(self, coefficients: Floats) -> Floats:
        return np.concatenate([coefficients @ block for _, block in self._blocks()])

    def sums(self, values: Floats) -> Floats:
        """X'v, with each row as many times as it counts."""
        values = values * self.weights
        return np.asarray(sum(block @ values[at] for at, block in self._blocks()))

    def gram(self, values: Floats | float = 1) -> Floats:
        """X' diag(v) X, in the same way."""
        weights = values * self.weights
        return np.asarray(sum(block * weights[at] @ block.T for at, block in self._blocks()))

    def leverages(self, inverse: Floats) -> Floats:
        return np.concatenate([(inverse @ own * own).sum(axis=0) for _, own in self._blocks()])

    def mean(self, values: Floats) -> float:
        return float(self.weights @ values) / self.n

    @property
    def contrast(self) -> Floats:
        """Weights whose sum with any values is the group's mean less the reference's."""
        return np.where(self._dense[1], 1 / self.sizes[0], -1 / self.sizes[1])

    def people(self, at: slice = slice(None)) -> float:
        if self._people is None:
            return float(self.weights[at].sum())
        keys = self._people[at]
        alone = self.weights[at][keys < 0].sum()
        return float(np.count_nonzero(np.bincount(keys[keys >= 0])) + alone)

    def effect(self, value: float, influence: Floats, variance: float | None = None) -> Effect:
        """With the given variance, or else HC1's. People who repeat are clusters in either case."""
        weights, freedom = self.weights, self.n - len(self.owners)
        scale = self.n / freedom
        if self._people is not None:
            keyed, people, variance = self._people >= 0, self.people(), None
            sums = np.bincount(self._people[keyed], (weights * influence)[keyed])
            influence = np.concatenate([sums, influence[~keyed]])
            weights = np.concatenate([np.ones(len(sums)), weights[~keyed]])
            scale = people / (people - 1) * (self.n - 1) / freedom
        squares = weights * influence * influence
        variance = scale * float(squares.sum()) if variance is None else variance
        return Effect(value, variance, float(squares @ influence))

    def require_rows(self, informative: float, too_few: Unfit) -> Floats:
        """X'X, if there are enough rows and each control tells something of its own."""
        if (
            min(self.people(slice(self.split)), self.people(slice(self.split, None)))
            < _LEAST_PEOPLE
        ):
            raise UnfitError(Unfit.FEW_PEOPLE)
        if informative < _A_COEFFICIENT * (len(self.owners) - 1):
            raise UnfitError(too_few)
        if self.constant:
            raise UnfitError(Unfit.CONSTANT, self.constant[0])
        gram = self.gram()
        left = _correlations(gram)
        for at, owner in enumerate(self.owners):  # what each has that those before it lack
            if left[at, at] < 100 * _SINGULAR:
                raise UnfitError(Unfit.COLLINEAR, owner)
            left = left - np.outer(left[at], left[at]) / left[at, at]
        return gram

    def explained(self, coefficients: Floats, slopes: Floats | float = 1) -> dict[str, float]:
        """Each control's part of the gap. `slopes` turn a row's distance from the mean into it."""
        weights = self.contrast * slopes
        means = self.sums(np.ones(len(self.rows))) / self.n
        parts = coefficients * (self.sums(weights) - means * (self.weights @ weights))
        owners = np.array(self.owners)
        return {name: float(parts[owners == name].sum()) for name in sorted({*self.owners[2:]})}


def _correlations(gram: Floats) -> Floats:
    roots = np.sqrt(np.diag(gram))
    return np.asarray(gram / np.outer(roots, roots))


def least_squares(design: Design, values: Floats) -> Fit:
    """The parts of the gap are Gelbach's: a control's coefficient times the gap in its mean."""
    inverse = np.linalg.inv(design.require_rows(design.n, Unfit.FEW_ROWS))
    if values.min() == values.max():
        raise UnfitError(Unfit.ALL_ALIKE)
    values = values - design.mean(values)
    coefficients = inverse @ design.sums(values)
    residuals = values - design.times(coefficients)
    raw, gap = float(design.weights * design.contrast @ values), float(coefficients[1])
    spread, unexplained = design.mean(values**2), design.mean(residuals**2)
    if unexplained < 1e-18 * spread:  # a price list, followed to the letter: the rest is rounding
        return Fit(raw, Effect(gap * (gap**2 > 1e-18 * spread)), design.explained(coefficients))
    return Fit(
        raw,
        design.effect(gap, residuals * design.times(inverse[1])),
        design.explained(coefficients),
        partial_f=gap / sqrt(inverse[1, 1] * unexplained * design.n),
    )


def logit(design: Design, events: Floats) -> Fit:
    """The gap is the mean, over both groups' rows, of what the group adds to the chance."""
    coefficients, inverse = logit_coefficients(design, events)
    index, log_odds = design.times(coefficients), float(coefficients[1])
    chances = _expit(index)
    residuals = events - chances
    pull = design.leverages(inverse) * chances * (1 - chances) * (chances - 0.5)
    index[: design.split] -= log_odds
    inside, outside = _expit(index + log_odds), _expit(index)
    steepness = inside * (1 - inside)
    gradient = design.sums(steepness - outside * (1 - outside)) / design.n
    gradient[1] = design.mean(steepness)

    def effect(value: float, by_coefficient: Floats) -> Effect:
        reach = inverse @ by_coefficient
        return design.effect(value, residuals * design.times(reach), float(by_coefficient @ reach))

    # The raw gap less the adjusted one is exactly the gap in `blend`, which sees only the controls.
    # Each row's distance from the mean row is shared among them (Aumann and Shapley).
    share, centre = design.sizes[0] / design.n, design.mean(index)
    blend = (1 - share) * inside + share * outside
    blend -= np.array([1 - share, share]) @ _expit(np.array([centre + log_odds, centre]))
    index -= centre
    level = np.abs(index) < 1e-9
    slopes = np.divide(blend, index, out=steepness, where=~level)
    return Fit(
        float(design.weights * design.contrast @ events),
        effect(design.mean(inside - outside), gradient),
        design.explained(coefficients, slopes),
        effect(log_odds, np.eye(len(inverse))[1]),
        bias=float(inverse[1] @ design.sums(pull)),
    )


def logit_coefficients(design: Design, events: Floats) -> tuple[Floats, Floats]:
    """By Newton's method, with their covariance. Under separation its steps never shrink."""
    rate = design.mean(events)
    if events.min() == events.max():
        raise UnfitError(Unfit.ALL_ALIKE)
    design.require_rows(round(design.n * min(rate, 1 - rate)), Unfit.FEW_EVENTS)
    if any(own.min() == own.max() for own in np.split(events, [design.split])):
        raise UnfitError(Unfit.ONE_SIDED)
    for name, (codes, _) in design.categories.items():
        sizes, hits = np.bincount(codes), np.bincount(codes, events)
        if ((sizes > 0) & ((hits == 0) | (hits == sizes))).any():
            raise UnfitError(Unfit.PURE_CATEGORY, name)
    signs, coefficients = 2 * events - 1, np.zeros(len(design.owners))
    coefficients[0] = np.log(rate / (1 - rate))
    step, loss = np.zeros(len(coefficients)), np.inf
    for _ in range(_MOST_STEPS):
        wrong = -signs * design.times(coefficients)
        misses = _expit(wrong)  # which keeps its digits near 0
        found = design.mean(np.maximum(wrong, 0) - np.log(np.maximum(misses, 1 - misses)))
        if found > loss + 1e-9:  # it overshot
            step /= 2
            coefficients -= step
            continue
        loss, curvature = found, design.gram(misses * (1 - misses))
        if not np.diag(curvature).all() or np.linalg.cond(_correlations(curvature)) > 1 / _SINGULAR:
            break
        inverse = np.linalg.inv(curvature)
        step = inverse @ design.sums(signs * misses)
        coefficients += step
        if np.abs(step).max() < 1e-9 * max(np.abs(coefficients).max(), 1):
            return coefficients, np.asarray(inverse, float)
    raise UnfitError(Unfit.SEPARATED, design.owners[2 + int(np.abs(coefficients[2:]).argmax())])


def _expit(index: Floats) -> Floats:
    with np.errstate(over="ignore"):
        return np.asarray(1 / (1 + np.exp(-index)))
