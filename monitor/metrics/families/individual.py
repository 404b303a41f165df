"""Is a person treated like their match, their neighbours, or themselves in another group?"""

from dataclasses import replace
from functools import partial
from math import comb, erfc, sqrt

from monitor.core.arrays import Floats, np
from monitor.core.cube import SCALE
from monitor.core.results import Estimate, Pairs, Reason, Why
from monitor.metrics.bootstrap import bootstrap
from monitor.metrics.comparison import Comparison, UndefinedError, require_both, require_rows
from monitor.metrics.metric import (
    ALIKE,
    ANY_TYPE,
    BALANCE,
    FLIPS,
    LABELLED,
    POSITIVE,
    SHARE,
    Difference,
    Formula,
    Metric,
    Share,
)
from monitor.metrics.statistics import Z_95, Rate, normal_estimate

_EXACT_BELOW = 25
_MISFIT = 0.15  # the relative error of `Pairs.explained`, which pooling windows doesn't shrink
_BADLY_MATCHED = (
    "badly matched: the features still differ within pairs, by enough to explain the decisions"
)


def mcnemar(pairs: Pairs) -> Estimate:
    """(b - c)^2 / (b + c), over the pairs whose two decisions differ. 0 is parity."""
    b, c, detail = pairs.b, pairs.c, dict(vars(pairs))
    del detail["divergences"], detail["voted"], detail["rounding"]
    if not pairs.balance and not pairs.explained:  # no features were matched on
        del detail["explained"]
    if not pairs.pairs:
        return Estimate(
            reason=Reason("no member could be paired with the reference"), detail=detail
        )
    if not b + c:
        return Estimate(reason=Reason("no pair has two different decisions"), detail=detail)
    statistic = (b - c) ** 2 / (b + c)
    if b + c < _EXACT_BELOW:
        p_value = min(1.0, 2 * sum(comb(b + c, k) for k in range(min(b, c) + 1)) / 2 ** (b + c))
    else:
        p_value = erfc(sqrt(statistic / 2))  # chi-squared with one degree of freedom
    unexplained = abs(b - c) - (pairs.explained if b > c else -pairs.explained)
    if p_value < 0.05 and unexplained < Z_95 * sqrt(b + c + (_MISFIT * pairs.explained) ** 2):
        return Estimate(reason=Reason(_BADLY_MATCHED), detail=detail)
    return Estimate(statistic, p_value=p_value, detail=detail)


def mcnemar_on_pairs(comparison: Comparison) -> Estimate:
    require_rows(comparison)
    return mcnemar(comparison.pairs)


def mcnemar_on_table(comparison: Comparison) -> Estimate:
    """The same formula on the table of group by decision, where nothing is paired.

    It tests whether the group's share of the rows equals the denial rate. That is not fairness.
    """
    require_rows(comparison)
    b, c = round(comparison.reference.unfavorable), round(comparison.group.favorable)
    found = mcnemar(Pairs(sum(comparison.people), b, c))
    detail = {"b": b, "c": c, "note": "Unpaired: this is no test of fairness."}
    return replace(
        found, detail=detail, reason=Reason("both cells are empty") if found.reason else None
    )


def flip_test(comparison: Comparison, *, signed: bool) -> Estimate:
    """How the group's decisions differ from those of its nearest neighbours in the reference."""
    require_rows(comparison)
    if not comparison.neighbours:
        raise UndefinedError("the sample has no row of the group or of the reference")
    n, total, squares, n_a, total_a, squares_a = comparison.neighbours
    unit = SCALE if comparison.numbers else 1
    value = (total if signed else squares) / n / unit
    # Neighbours are shared, so the reference's own sampling error counts too. For labels, one
    # row is added each way, as no flip among few rows is no certainty.
    added = 0 if comparison.numbers else 2
    mean = (total if signed else squares + added / 2) / (n + added)
    own = ((squares + (added if signed else added / 2)) / (n + added) - mean**2) / n
    shared = (squares_a / n_a - (total_a / n_a) ** 2) / n_a
    found = normal_estimate(value, sqrt(max(own + shared, 0)) / unit, min(n, n_a))
    sampled = n < comparison.people[0] or n_a < comparison.people[1]
    detail = {"sampled": sampled, "rows": n, "reference_rows": n_a}
    if not comparison.numbers:
        detail |= {"F+": (squares + total) // 2, "F-": (squares - total) // 2}
        if signed and comparison.pairs.voted:  # what it would be, were both groups treated alike
            detail["parity"] = comparison.pairs.rounding / comparison.pairs.voted
        if found.low is not None and found.high is not None:
            found = replace(found, low=max(found.low, -1 if signed else 0), high=min(found.high, 1))
    return replace(found, p_value=None, detail=detail)


class FlipGap(Difference):
    """The group's share of decisions that change with the attribute, less the reference's."""

    def rates(self, comparison: Comparison) -> tuple[Rate, Rate]:
        return _flip_rates(comparison)


def _flip_rates(comparison: Comparison) -> tuple[Rate, Rate]:
    if comparison.counterfactuals is None:
        raise UndefinedError("the facet has no counterfactual", Why.NOT_CONFIGURED)
    d, a = (Rate(c.lost + c.gained, c.n) for c in comparison.counterfactuals)
    require_both(d.n, a.n, "counterfactual decisions")
    return d, a


def all_flips(comparison: Comparison) -> Rate:
    """The share of both groups' decisions that change with the attribute."""
    d, a = _flip_rates(comparison)
    return Rate(a.hits + d.hits, a.n + d.n)


def relative_sensitivity(comparison: Comparison) -> Estimate:
    """CD2 over the sum of the two groups' flip rates. 0 is parity."""
    d, a = _flip_rates(comparison)
    if not a.hits + d.hits:
        raise UndefinedError("no decision changes")

    def relative(a: Floats, d: Floats) -> Floats:
        rate_a, rate_d = a[0] / a.sum(axis=0), d[0] / d.sum(axis=0)
        return np.asarray((rate_d - rate_a) / (rate_d + rate_a))

    return bootstrap(relative, (a.hits, a.n - a.hits), (d.hits, d.n - d.hits), a.hits + d.hits)


def mcnemar_on_flips(comparison: Comparison) -> Estimate:
    """Each row paired with itself; b counts those that are favorable only as the reference."""
    _flip_rates(comparison)
    assert comparison.counterfactuals is not None
    d, a = comparison.counterfactuals
    return mcnemar(Pairs(pairs=a.n + d.n, b=a.lost + d.gained, c=a.gained + d.lost))


# fmt: off
def _test(code: str, name: str, question: str, needs: str, test: Formula) -> Metric:
    return Metric(code, name, "(b - c)^2 / (b + c)", question, needs, test, adverse="either",
                  bounds=POSITIVE, has_interval=False, is_test=True, inferable=question == FLIPS)


ROWS = (
    _test("MCNEMAR", "McNemar's test on matched pairs",
          ALIKE, "decision", Formula(mcnemar_on_pairs)),
    Metric("FT", "FlipTest", "(F+ - F-) / n_d",
           ALIKE, "decision, features", Formula(partial(flip_test, signed=True)),
           types=ANY_TYPE, inferable=False),
    Metric("FT1", "FlipTest, both ways", "(F+ + F-) / n_d",
           ALIKE, "decision, features", Formula(partial(flip_test, signed=False)),
           adverse="either", bounds=SHARE, types=LABELLED, inferable=False),
    Metric("CD1", "Counterfactual difference", "(flips_a + flips_d) / (n_a + n_d)",
           FLIPS, "counterfactual", Share(all_flips), adverse="either", bounds=SHARE),
    Metric("CD2", "Counterfactual sensitivity", "flips_d / n_d - flips_a / n_a",
           FLIPS, "counterfactual", FlipGap()),
    Metric("CD3", "Relative counterfactual sensitivity", "CD2 / (flips_d / n_d + flips_a / n_a)",
           FLIPS, "counterfactual", Formula(relative_sensitivity)),
    _test("MCNEMAR_FLIP", "McNemar's test on counterfactuals",
          FLIPS, "counterfactual", Formula(mcnemar_on_flips)),
    _test("MCNEMAR_TABLE", "McNemar's formula on an unpaired table",
          BALANCE, "decision", Formula(mcnemar_on_table)),
)
# fmt: on
