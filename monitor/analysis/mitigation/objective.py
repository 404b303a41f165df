"""What a mitigation minimises, and the choice among candidates, many at once."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import astuple, dataclass
from functools import reduce
from math import isfinite, nan
from typing import Literal

import numpy as np

from monitor.core.arrays import Floats, Integers
from monitor.core.errors import InputError
from monitor.core.wording import listed, quoted, suggestion
from monitor.metrics.catalogue import METRICS, canonical_code
from monitor.metrics.comparison import Confusion
from monitor.metrics.families import error_rates
from monitor.metrics.metric import OfCounts

# The first axis holds the six fields of a `Confusion`, in order. Any others range over candidates.
Tallies = Floats
Combine = Literal["sum", "max"]

YES, NO, TP, FN, FP, TN = range(6)

NEAR = 0.005  # disparities this close count as equal, for each unit of the objective's scale


def tallies(confusions: Sequence[Confusion]) -> Tallies:
    """One group's counts under each of several candidates."""
    return np.array([astuple(own) for own in confusions], dtype=float).T


def accuracy(c: Tallies) -> Floats:
    """The share of right decisions among rows with an outcome; NaN if there are none."""
    with np.errstate(invalid="ignore"):
        return np.asarray(error_rates.accuracy(Confusion(*c)).value)


# The metrics that can be minimised.
FORMULAS = {
    code: metric.method
    for code, metric in METRICS.items()
    if isinstance(metric.method, OfCounts) and not metric.on_outcomes
}


def distance_from_parity(code: str, group: Tallies, reference: Tallies) -> Floats:
    """A metric's distance from parity; infinite where it is undefined."""
    with np.errstate(divide="ignore", invalid="ignore"):
        value = FORMULAS[code].of_counts(Confusion(*group), Confusion(*reference))
        far = METRICS[code].from_parity(value)
    return np.where(np.isnan(far), np.inf, far)


@dataclass(frozen=True)
class Objective:
    """The disparity of the group that is furthest from its reference. 0 is parity.

    A group's disparity is the sum, or the largest, of its weighted distances from parity.
    """

    terms: tuple[tuple[str, float], ...] = (("DPPL", 1.0),)  # each metric's code and weight
    combine: Combine = "sum"
    min_accuracy: float | None = None

    @property
    def codes(self) -> list[str]:
        return [code for code, _ in self.terms]

    @property
    def needs_outcomes(self) -> bool:
        return any(METRICS[code].needs_outcomes for code in self.codes)

    @property
    def scale(self) -> float:
        """The disparity of a group that is at a distance of 1 on every metric."""
        weights = [weight for _, weight in self.terms]
        return sum(weights) if self.combine == "sum" else max(weights)

    def of_group(self, group: Tallies, reference: Tallies) -> Floats:
        """One group's disparity. The two arrays need as many axes, and are broadcast."""
        parts = (
            weight * distance_from_parity(code, group, reference) for code, weight in self.terms
        )
        return np.asarray(reduce(np.add if self.combine == "sum" else np.maximum, parts))

    def disparity(self, pairs: Iterable[tuple[Tallies, Tallies]]) -> Floats:
        """The worst over one or more (group, reference) pairs, for each candidate."""
        return np.asarray(reduce(np.maximum, (self.of_group(*pair) for pair in pairs)))

    def __str__(self) -> str:
        parts = [
            ("" if weight == 1 else f"{weight:g}*")
            + (f"|ln {code}|" if METRICS[code].parity else f"|{code}|")
            for code, weight in self.terms
        ]
        if self.combine == "max" and len(parts) > 1:
            return f"max({', '.join(parts)})"
        return " + ".join(parts)


def parse_objective(
    text: str,
    combine: str = "sum",
    min_accuracy: float | None = None,
    *,
    option: Callable[[str], str] = str,
) -> Objective:
    """From "DPPL", "DPPL,EO" or "2*DPPL,EO". `option` spells an argument's name in errors."""
    if combine not in ("sum", "max"):
        raise InputError(f'{option("combine")} is {quoted(combine)}. Use "sum" or "max".')
    if min_accuracy is not None and not 0 <= min_accuracy <= 1:
        raise InputError(
            f"{option('min_accuracy')} is {min_accuracy:g}. Give a share from 0 to 1, such as 0.75."
        )
    terms: dict[str, float] = {}
    for part in text.replace("+", ",").split(","):
        code, weight = _term(part.strip(), f"{option('minimize')} has {quoted(part.strip())}")
        if code in terms:
            raise InputError(f"{option('minimize')} has {code} twice. Weight it, as in 2*{code}.")
        terms[code] = weight
    return Objective(tuple(terms.items()), "sum" if combine == "sum" else "max", min_accuracy)


def _term(text: str, place: str) -> tuple[str, float]:
    factor, star, name = text.rpartition("*")
    try:
        weight = float(factor) if star else 1.0
    except ValueError:
        weight = nan
    if not (isfinite(weight) and weight > 0):
        raise InputError(f"{place}. Write a weight above 0 before the metric, as in 2*DPPL.")
    choices = f"Use {listed(FORMULAS, most=len(FORMULAS), last='or')}."
    try:
        code = canonical_code(name)
    except ValueError:
        hint = suggestion(name, FORMULAS)
        raise InputError(f"{place}, which is no metric. {hint}{choices}") from None
    if code not in FORMULAS:
        raise InputError(f"{place}, which is not a function of two confusion matrices. {choices}")
    return code, weight


def efficient(disparity: Floats, accuracy: Floats) -> Integers:
    """The candidates that no other beats on both counts, least disparity first.

    Of equals the earliest is kept, and none whose disparity is undefined.
    """
    order = np.lexsort((-accuracy, disparity.round(12)))
    order = order[np.isfinite(disparity[order])]
    record = np.maximum.accumulate(np.append(-np.inf, accuracy[order]))[:-1]
    return order[accuracy[order] > record]


def choose(disparity: Floats, accuracy: Floats, objective: Objective, near: float = NEAR) -> int:
    """Of those that meet the floor, the most accurate whose disparity is near the least.

    If none meets the floor, the most accurate of all: the caller has to say so.
    """
    allowed = np.isfinite(disparity) & (accuracy >= (objective.min_accuracy or 0))
    if allowed.any():
        allowed &= disparity <= disparity[allowed].min() + near * objective.scale
    else:
        allowed = ~allowed
    return int(np.lexsort((disparity, -accuracy, ~allowed))[0])


def constant_accuracy(everyone: Tallies) -> float:
    """The accuracy of giving everyone the decision that suits the commoner outcome."""
    good, bad = everyone[TP] + everyone[FN], everyone[FP] + everyone[TN]
    return float(max(good, bad) / (good + bad))


def nearly_constant(everyone: Tallies) -> bool:
    """Whether one decision is less than a quarter as common as the rarer outcome.

    Such a model is close to parity on most metrics only because it hardly decides anything.
    """
    rarer = min(everyone[YES], everyone[NO]) / (everyone[YES] + everyone[NO])
    return bool(rarer == 0 or rarer < (1 - constant_accuracy(everyone)) / 4)
