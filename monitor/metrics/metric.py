"""What a row of the catalogue says about a metric, and the usual ways to work one out."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from functools import cached_property, lru_cache
from math import inf, isfinite
from typing import Any, ClassVar, Literal, Protocol, runtime_checkable

from monitor.core.arrays import np
from monitor.core.results import Estimate
from monitor.metrics.bootstrap import draws, summarised
from monitor.metrics.comparison import (
    Comparison,
    Confusion,
    UndefinedError,
    require_both,
    require_outcomes,
)
from monitor.metrics.score import (
    Score,
    WeightedRate,
    normal_score,
    quotient_score,
    resting_on,
    score,
)
from monitor.metrics.statistics import (
    Rate,
    difference,
    difference_interval,
    equal_rates_p_value,
    wilson,
)

DecisionType = Literal["binary", "categories", "number"]
ANY_TYPE: tuple[DecisionType, ...] = ("binary", "categories", "number")
LABELLED: tuple[DecisionType, ...] = ("binary", "categories")
SIGNED, POSITIVE, SHARE = (-inf, inf), (0, inf), (0, 1)

# The questions that the metrics answer.
BALANCE = "Is the group represented in the data?"
LABELS = "Do the recorded outcomes already differ between groups?"
RATES = "Does the group get favorable decisions, or good terms, as often?"
STRATA = "Is a disparity still there within products, departments or other strata?"
CONTROLS = "Is a disparity still there, given the legitimate factors?"
MERIT = "Do people with the same outcome get the same decisions?"
TRUST = "Does a decision mean the same, and err the same way, in each group?"
REVIEW = "Are decisions overridden, and explained, alike in each group?"
ALIKE = "Are similar people in different groups treated alike?"
FLIPS = "Would the decision change if only the protected attribute did?"
INPUTS = "Which features differ most between the groups?"


class Method(ABC):
    """How a metric comes from a comparison. Where it has no value, it raises UndefinedError."""

    # It rests on each group's rates alone, so drift can hold the mix of strata still.
    of_rates: ClassVar[bool] = False

    @abstractmethod
    def estimate(self, comparison: Comparison) -> Estimate:
        """The value, with its interval and its p-value against parity."""

    def value(self, comparison: Comparison) -> float | None:
        """The value alone, which may cost far less."""
        return self.estimate(comparison).value

    def score(
        self, comparison: Comparison, bound: float, direction: int, baseline: Comparison | None
    ) -> Score | None:
        """The evidence that it is above (direction 1) or below (-1) a bound, for alerts."""
        return normal_score(self.estimate(comparison), bound, direction)

    def divisors(self, counts: Confusion) -> tuple[float, ...]:
        """Counts of a group's matrix that it may divide by. A report hides it if one is small."""
        tp, fn, fp, tn = counts.tp, counts.fn, counts.fp, counts.tn
        return (tp + fn, fp + tn, tp + fp, fn + tn)


@runtime_checkable
class OfCounts(Protocol):
    """A method whose formula needs only two confusion matrices, so a mitigation can minimise it."""

    def of_counts(self, group: Confusion, reference: Confusion) -> Any: ...


@dataclass(frozen=True)
class Formula(Method):
    """Any function from a comparison to an estimate. To alert, that needs `error` and `rows`."""

    function: Callable[[Comparison], Estimate]

    def estimate(self, comparison: Comparison) -> Estimate:
        return self.function(comparison)


class Difference(Method):
    """One proportion less another, with Newcombe's interval and a score test."""

    @abstractmethod
    def rates(self, comparison: Comparison) -> tuple[Rate, Rate]: ...

    def estimate(self, comparison: Comparison) -> Estimate:
        rates = self.rates(comparison)
        return Estimate(
            difference(*rates), *difference_interval(*rates), equal_rates_p_value(*rates)
        )

    def value(self, comparison: Comparison) -> float:
        return difference(*self.rates(comparison))

    def score(
        self, comparison: Comparison, bound: float, direction: int, baseline: Comparison | None
    ) -> Score | None:
        first, second = self.rates(comparison)
        terms = [WeightedRate(direction, *first), WeightedRate(-direction, *second)]
        return score(terms, direction * bound)


@dataclass(frozen=True)
class Gap(Difference):
    """The reference's rate less the group's, or with `group_first`, the reverse."""

    rate: Callable[[Confusion], Rate]
    among: str  # what the rate divides by, as in "the group has no favorable outcomes"
    _: KW_ONLY
    require: Callable[[Comparison], None] = require_outcomes
    group_first: bool = False

    of_rates = True

    def rates(self, comparison: Comparison) -> tuple[Rate, Rate]:
        self.require(comparison)
        d, a = self.rate(comparison.group), self.rate(comparison.reference)
        require_both(d.n, a.n, self.among)
        return (d, a) if self.group_first else (a, d)

    def of_counts(self, group: Confusion, reference: Confusion) -> Any:
        d, a = self.rate(group).value, self.rate(reference).value
        return d - a if self.group_first else a - d

    def divisors(self, counts: Confusion) -> tuple[float, ...]:
        return (self.rate(counts).n,)


@dataclass(frozen=True)
class QuotientGap(Gap):
    """A gap in a rate that can exceed 1, and so is no proportion. Its interval is bootstrapped."""

    # Those in the dividend or the divisor. Alerts weigh a window by them, and counting the divisor
    # alone would favor the windows in which it came out high, and so the quotient low.
    rows: Callable[[Confusion], float]

    def value(self, comparison: Comparison) -> float:
        first, second = self.rates(comparison)
        return first.value - second.value

    def estimate(self, comparison: Comparison) -> Estimate:
        self.rates(comparison)
        rows = min(self.rows(comparison.group), self.rows(comparison.reference))
        return _bootstrap_matrices(self, comparison, rows)

    def score(
        self, comparison: Comparison, bound: float, direction: int, baseline: Comparison | None
    ) -> Score | None:
        self.require(comparison)
        sides = (comparison.group, comparison.reference)[:: 1 if self.group_first else -1]
        if (rows := min(map(self.rows, sides))) < 1:
            return None
        one_row = [self.rate(Confusion.of_matrix(*cell)) for cell in np.eye(4).tolist()]
        first, second = (list(zip((c.tp, c.fn, c.fp, c.tn), one_row, strict=True)) for c in sides)
        found = quotient_score(first, second, bound, direction)
        return found and resting_on(found, rows)


@dataclass(frozen=True)
class Bootstrapped(Method):
    """Any function of the group's and the reference's confusion matrices, in NumPy's terms."""

    function: Callable[[Confusion, Confusion], Any]
    undefined: str = "a cell that it divides by is empty"  # the reason, where it isn't finite
    by_cell: bool = True  # it may divide by any one cell, so a report hides it where one is small

    def of_counts(self, group: Confusion, reference: Confusion) -> Any:
        return self.function(group, reference)

    def estimate(self, comparison: Comparison) -> Estimate:
        require_outcomes(comparison)
        rows = comparison.group.with_outcome, comparison.reference.with_outcome
        require_both(*rows, "outcomes")
        found = _bootstrap_matrices(self, comparison, min(rows))
        if found.value is None or not isfinite(found.value):
            raise UndefinedError(self.undefined)
        return found

    def divisors(self, counts: Confusion) -> tuple[float, ...]:
        return (counts.tp, counts.fn, counts.fp, counts.tn) if self.by_cell else ()


def _bootstrap_matrices(method: OfCounts, comparison: Comparison, rows: float) -> Estimate:
    (d, d_drawn), (a, a_drawn) = _matrices(comparison.group, 1), _matrices(comparison.reference, 0)
    with np.errstate(divide="ignore", invalid="ignore"):
        value, drawn = method.of_counts(d, a), method.of_counts(d_drawn, a_drawn)
    return summarised(float(value), drawn, rows)


@lru_cache(maxsize=4)
def _matrices(counts: Confusion, stream: int) -> tuple[Confusion, Confusion]:
    """The matrix in NumPy's numbers, which can divide by 0, and its draws. Metrics share them."""
    cells = counts.tp, counts.fn, counts.fp, counts.tn
    return Confusion.of_matrix(*np.array(cells, float)), Confusion.of_matrix(*draws(cells, stream))


@dataclass(frozen=True)
class Share(Method):
    """One proportion, times a scale, plus an offset, with Wilson's interval and a score test."""

    rate: Callable[[Comparison], Rate]
    scale: int = 1
    offset: int = 0

    def estimate(self, comparison: Comparison) -> Estimate:
        rate = self.rate(comparison)
        low, high = (self.scale * end + self.offset for end in wilson(rate))
        value = (self.scale * rate.hits + self.offset * rate.n) / rate.n
        return Estimate(value, min(low, value), max(high, value))

    def score(
        self, comparison: Comparison, bound: float, direction: int, baseline: Comparison | None
    ) -> Score | None:
        term = WeightedRate(direction * self.scale, *self.rate(comparison))
        return score([term], direction * (bound - self.offset))


@dataclass(frozen=True)
class Metric:
    """One row of the catalogue. In a formula, `a` is the reference and `d` the monitored group."""

    code: str  # in capitals
    name: str
    formula: str
    question: str  # one of those above; `biasmon metrics` lists it under that
    needs: str  # of "facets", "decision", and the inputs in `Spec.missing_input`
    method: Method
    _: KW_ONLY
    adverse: Literal["low", "high", "either"] = "high"  # the side on which `d` is worse off
    parity: int = 0  # 1 for a ratio
    bounds: tuple[float, float] = (-1, 1)  # for binary and categorical decisions
    types: tuple[DecisionType, ...] = ("binary",)  # of decision that it is defined for
    aliases: tuple[str, ...] = ()  # other codes that users may write
    has_interval: bool = True  # without one, it can't alert
    is_test: bool = False  # its p-value is what people read
    parts: tuple[str, ...] = ()  # it is the largest of these in size, and alerts judge each
    for_numbers: Method | None = None  # in place of `method`
    of_means: bool = False  # of numbers it needs only means, which an inferred facet can correct
    by_label: bool = True  # of categories, each label is taken against the rest
    inferable: bool = True  # it doesn't need each person's own group
    against_highest: bool = False  # and not the reference, which then has a value too

    @cached_property
    def inputs(self) -> list[str]:
        return self.needs.split(", ")

    @property
    def needs_outcomes(self) -> bool:
        return "outcome" in self.inputs

    @property
    def on_outcomes(self) -> bool:
        """Whether its method is given outcomes in place of decisions."""
        return self.needs_outcomes and "decision" not in self.inputs and "score" not in self.inputs

    @property
    def pre_training(self) -> bool:
        return self.on_outcomes or self.question in (BALANCE, INPUTS)

    def method_for(self, comparison: Comparison) -> Method:
        return self.for_numbers if self.for_numbers and comparison.numbers else self.method

    def from_parity(self, value: Any) -> Any:
        """How far one value or many are from parity. A ratio of 2 is as far as one of a half."""
        with np.errstate(divide="ignore"):
            return np.abs(np.log(value) if self.parity else value)
