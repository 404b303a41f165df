"""Reducing a metric to the plain case: one binary decision, or one number.

A metric of outcomes is its twin on decisions, with outcomes put in their place. A metric of
categories is the binary one for each label against the rest, and reports the furthest from parity.
"""

from typing import NamedTuple

from monitor.core.cube import SCORE
from monitor.metrics.catalogue import FROM_FEATURES, split_code
from monitor.metrics.comparison import Comparison
from monitor.metrics.divergences import DISTANCES
from monitor.metrics.rates import UndefinedError

_ON_OUTCOMES = {"DPL": "DPPL", "CDDL": "CDDPL"} | {code: code for code in DISTANCES}
_OF_ALL_LABELS = {"CI", "AD", "SMD", "FEATURES", *DISTANCES}
_OF_PEOPLE = {"MCNEMAR", "MCNEMAR_TABLE", "GE", *FROM_FEATURES}
_ROWS_A_STRATUM, _THIN_SHARE = 30, 0.1


class View(NamedTuple):
    label: str | None
    code: str
    comparison: Comparison


def require_inferable(code: str, comparison: Comparison) -> None:
    if comparison.inferred and code in _OF_PEOPLE:
        raise UndefinedError("not defined: it needs each person's group, and this one is inferred")
    if comparison.inferred and comparison.inferred.problem:
        raise UndefinedError(comparison.inferred.problem)


def _require_correctable(code: str, comparison: Comparison) -> None:
    if code == "AUC_GAP" or (comparison.numbers and code not in ("DPPL", "DI", "CI")):
        raise UndefinedError("not defined: of a number, only the mean can be corrected")
    plain = next(iter((comparison.labels or {}).values()), comparison)
    if code == "CDDPL" and plain.strata:
        rows = sum(stratum.n for stratum in plain.strata)
        share = min(plain.group.n, plain.reference.n) / rows
        if sum(s.n for s in plain.strata if s.n * share < _ROWS_A_STRATUM) > _THIN_SHARE * rows:
            raise UndefinedError("too few rows in each stratum to correct: use longer windows")


def views(code: str, comparison: Comparison) -> list[View]:
    metric, term = split_code(code)
    code = metric.code
    require_inferable(code, comparison)
    if term or (code == "SMD" and not comparison.numbers):
        if (term or SCORE) not in comparison.terms:
            raise UndefinedError("no values")
        comparison = comparison.terms[term or SCORE]
    elif code in _ON_OUTCOMES:
        if (
            comparison.observed is None
            or not comparison.observed.group.n + comparison.observed.reference.n
        ):
            raise UndefinedError("no outcomes are known")
        code, comparison = _ON_OUTCOMES[code], comparison.observed
    if comparison.inferred and comparison.inferred.estimator == "corrected":
        _require_correctable(code, comparison)
    if not comparison.labels or code in _OF_ALL_LABELS:
        return [View(None, code, comparison)]
    return [View(label, code, own) for label, own in comparison.labels.items()]
