"""McNemar's test on matched pairs."""

from dataclasses import asdict, replace
from math import comb, erfc, sqrt

from monitor.core.results import Estimate, Pairs
from monitor.metrics.comparison import Comparison
from monitor.metrics.rates import require_rows

_EXACT_BELOW = 25


def mcnemar(pairs: Pairs) -> Estimate:
    """(b - c)^2 / (b + c), over the pairs whose two decisions differ. 0 is parity."""
    b, c, detail = pairs.b, pairs.c, asdict(pairs)
    del detail["divergences"]
    if not pairs.pairs:
        return Estimate(reason="no member could be paired with the reference", detail=detail)
    if not b + c:
        return Estimate(reason="no pair has two different decisions", detail=detail)
    statistic = (b - c) ** 2 / (b + c)
    if b + c < _EXACT_BELOW:
        p_value = min(1.0, 2 * sum(comb(b + c, k) for k in range(min(b, c) + 1)) / 2 ** (b + c))
    else:
        p_value = erfc(sqrt(statistic / 2))  # chi-squared with one degree of freedom
    return Estimate(statistic, p_value=p_value, detail=detail)


def mcnemar_on_table(comparison: Comparison) -> Estimate:
    """The same formula on the table of group by decision, where nothing is paired.

    It tests whether the group's share of the rows equals the denial rate. That is not fairness.
    """
    require_rows(comparison)
    b, c = round(comparison.reference.unfavorable), round(comparison.group.favorable)
    found = mcnemar(Pairs(sum(comparison.people), b, c))
    detail = {"b": b, "c": c, "note": "Unpaired: this is no test of fairness."}
    return replace(found, detail=detail, reason=found.reason and "both cells are empty")
