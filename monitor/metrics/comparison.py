"""One group beside its reference: everything that a metric is computed from."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from monitor.core.cube import SCALE, Counts, State, decided, slot
from monitor.core.results import Pairs, Reason, Why
from monitor.metrics.impact import highest, is_minor
from monitor.metrics.statistics import Rate

Breakdown = Mapping[str | None, Counts]  # one group's counts, by the value of a dimension

Fits = Mapping[tuple[str, ...], Counts]  # one group's sums, by the parts of their `fit_name`

_ENOUGH_FOR_A_BENCHMARK = 30


@dataclass(frozen=True)
class Confusion:
    """A group's valid decisions, and the confusion matrix of those that have an outcome.

    A bootstrap or a search for cutoffs puts arrays in place of the counts, to try many at once.
    """

    favorable: float = 0
    unfavorable: float = 0
    tp: float = 0
    fn: float = 0
    fp: float = 0
    tn: float = 0

    @classmethod
    def of(cls, counts: Counts) -> "Confusion":
        yes, no = State.FAVORABLE, State.UNFAVORABLE
        cells = ((yes, yes), (no, yes), (yes, no), (no, no))
        return cls(decided(counts, yes), decided(counts, no), *(counts[slot(*c)] for c in cells))

    @classmethod
    def of_matrix(cls, tp: Any, fn: Any, fp: Any, tn: Any) -> "Confusion":
        return cls(tp + fp, fn + tn, tp, fn, fp, tn)

    @property
    def n(self) -> float:
        return self.favorable + self.unfavorable

    @property
    def with_outcome(self) -> float:
        return self.tp + self.fn + self.fp + self.tn

    @property
    def favorable_rate(self) -> Rate:
        return Rate(self.favorable, self.n)

    @property
    def true_positive_rate(self) -> Rate:
        return Rate(self.tp, self.tp + self.fn)

    @property
    def false_positive_rate(self) -> Rate:
        return Rate(self.fp, self.fp + self.tn)


class Stratum(NamedTuple):
    """Favorable and unfavorable decisions of the two groups within one stratum."""

    name: str | None
    acceptances: Rate  # the group's share of them
    rejections: Rate

    @property
    def n(self) -> float:
        return self.acceptances.n + self.rejections.n

    @property
    def mixed(self) -> bool:
        return self.acceptances.n > 0 and self.rejections.n > 0


@dataclass(frozen=True)
class Numbers:
    """A group's values of one numeric column. Sums are integers, in units of 1 / SCALE."""

    n: float
    total: float
    squares: float
    histogram: Mapping[float, float]
    ranked: Mapping[float, tuple[float, float]]  # favorable and unfavorable outcomes in each bin
    paired: Sequence[float]  # n, x, xx, y, yy and xy over rows with a decision x and an outcome y
    noise: float | None = None  # the variance of the mean, where that isn't variance / n

    @property
    def mean_variance(self) -> float:
        return self.variance / self.n if self.noise is None else self.noise

    @property
    def mean(self) -> float:
        return self.total / (self.n * SCALE)

    @property
    def variance(self) -> float:
        spread = max(self.n * self.squares - self.total**2, 0)
        if isinstance(spread, float) and spread < 1e-12 * self.total**2:
            return 0  # all that is left is the rounding of weighted sums
        return spread / (self.n * max(self.n - 1, 1) * SCALE**2)


class FitSums(NamedTuple):
    """A group's regressions, added over windows. Cubes keep them in this order.

    After `weight`, each is times its window's weight: once, or twice for a variance, or three times
    for a third moment. Gaps have DPPL's sign.
    """

    windows: float = 0
    rows: float = 0
    reference_rows: float = 0
    scarce: float = 0  # the rows of the scarcest kind, as `Estimate.rows`
    log_scarce: float = 0
    weight: float = 0
    raw: float = 0
    gap: float = 0
    variance: float = 0
    skew: float = 0
    raw_log_odds: float = 0
    log_odds: float = 0
    log_variance: float = 0
    log_skew: float = 0
    log_bias: float = 0
    rate: float = 0  # of unfavorable decisions
    partial_f: float = 0


class Counterfactuals(NamedTuple):
    """A group's decisions when the attribute is flipped."""

    n: int
    lost: int  # favorable, and then not
    gained: int


class Changes(NamedTuple):
    """A group's decisions that were overridden."""

    lost: float
    gained: float


@dataclass(frozen=True)
class Inferred:
    """What the counts of an inferred facet stand for."""

    estimator: str
    people: tuple[int, int]  # expected valid decisions, in the group and in the reference
    scale: float  # by which the counts exceed people
    detail: dict[str, Any]
    problem: Reason | None  # why no metric is defined
    few_outcomes: Reason | None
    noise: Mapping[tuple[str, str], float]  # by group and what is summed, as in `Numbers`


@dataclass(frozen=True)
class Peers:
    """Every group of a facet, with its favorable rate."""

    rates: Mapping[str, Rate]
    # By how much to multiply two groups' counts to test them; None if they can't be.
    scale: Callable[[str, str], float | None] = lambda group, other: 1

    @cached_property
    def benchmarks(self) -> dict[str, Rate]:
        """Those that others are held to. A handful of people can top any facet by chance."""
        people = sum(rate.n for rate in self.rates.values())
        return {
            group: rate
            for group, rate in self.rates.items()
            if rate.n >= _ENOUGH_FOR_A_BENCHMARK or not is_minor(rate.n, people)
        } or dict(self.rates)

    @cached_property
    def highest(self) -> str | None:
        return highest(self.benchmarks)


@dataclass(frozen=True)
class Comparison:
    """Each pair below is (group, reference). A decision that isn't binary counts as favorable."""

    facet: str
    group_name: str
    reference_name: str
    group: Confusion
    reference: Confusion
    unknown: int = 0
    strata: tuple[Stratum, ...] | None = None  # None: not configured
    no_outcomes: Reason | None = None  # why error rates can't be known, if they can't
    observed: "Comparison | None" = None  # the same groups, with outcomes in place of decisions
    labels: Mapping[str, "Comparison"] | None = None  # of categories: each against the rest
    numbers: tuple[Numbers, Numbers] | None = None
    high_is_adverse: bool = False
    basis_points: int = 0  # in one unit of a term that is a rate
    fits: tuple[Fits, Fits] | None = None
    terms: Mapping[str, "Comparison"] = field(default_factory=dict)  # and the score
    neighbours: Sequence[float] | None = None  # as `samples.flip_sums` gives them
    pairs: Pairs = field(default_factory=Pairs)  # matched in a sample
    counterfactuals: tuple[Counterfactuals, Counterfactuals] | None = None
    overrides: tuple[Changes, Changes] | None = None
    reasons: Mapping[str, tuple[float, float]] | None = None  # unfavorable decisions that give each
    inferred: Inferred | None = None
    design_effect: float = 1  # as in `Cube`
    peers: Peers | None = field(default=None, compare=False)
    by_stratum: tuple[Breakdown, Breakdown] | None = field(default=None, compare=False)

    @property
    def is_reference(self) -> bool:
        """The reference beside itself, which only a metric against the highest rate can use."""
        return self.group_name == self.reference_name

    @property
    def people(self) -> tuple[int, int]:
        return (
            self.inferred.people
            if self.inferred
            else (round(self.group.n), round(self.reference.n))
        )


class UndefinedError(Exception):
    """The counts don't define a metric."""

    def __init__(self, detail: str, why: Why = Why.NO_DATA) -> None:
        self.reason = why.because(detail)
        super().__init__(self.reason)


def require_both(group: float, reference: float, what: str) -> None:
    for count, who in ((group, "group"), (reference, "reference")):
        if not count:
            raise UndefinedError(f"the {who} has no {what}")


def require_rows(comparison: Comparison) -> None:
    if not comparison.group.n and not comparison.reference.n:
        raise UndefinedError("no valid decisions in the group or the reference")
    require_both(comparison.group.n, comparison.reference.n, "valid decisions")


def require_some_outcomes(comparison: Comparison) -> None:
    """For a metric within one kind of decision, which needs no outcomes of the other kind."""
    require_rows(comparison)
    if not (comparison.group.with_outcome or comparison.reference.with_outcome):
        raise UndefinedError("no outcomes are known")


def require_outcomes(comparison: Comparison) -> None:
    """Outcomes of both kinds of decision."""
    if reason := comparison.no_outcomes:
        raise UndefinedError(reason.detail, reason.why)
    require_some_outcomes(comparison)


def require_numbers(comparison: Comparison) -> tuple[Numbers, Numbers]:
    assert comparison.numbers is not None
    group, reference = comparison.numbers
    require_both(group.n >= 1, reference.n >= 1, "values")
    return group, reference
