"""What every row of the catalogue must be, and the methods that a new row can use."""

import re
from math import log

import numpy as np
import pytest

from monitor.core.results import Why
from monitor.metrics.catalogue import FAMILIES, METRICS
from monitor.metrics.comparison import Comparison, Confusion, UndefinedError
from monitor.metrics.metric import Bootstrapped

NEEDS = {"facets", "decision", "outcome", "strata", "score", "number", "features", "counterfactual"}
NEEDS |= {"controls", "unit", "final", "reasons"}


def test_each_code_is_in_capitals_and_stands_once():
    codes = [c for family in FAMILIES for row in family.ROWS for c in (row.code, *row.aliases)]
    assert [c for c in codes if codes.count(c) > 1 or not re.fullmatch("[A-Z][A-Z0-9_]+", c)] == []


@pytest.mark.parametrize("metric", METRICS.values(), ids=METRICS)
def test_a_row_needs_known_inputs_and_has_parity_within_its_bounds(metric):
    assert set(metric.inputs) <= NEEDS
    assert metric.bounds[0] <= metric.parity <= metric.bounds[1]


def test_any_function_of_two_matrices_gets_an_interval_or_a_reason():
    method = Bootstrapped(lambda d, a: np.log(d.tp * a.fn / (d.fn * a.tp)))

    def of(tp, fn, **more):
        d, a = Confusion.of_matrix(tp, fn, 50, 50), Confusion.of_matrix(400, 100, 50, 50)
        return method.estimate(Comparison("g", "d", "a", d, a, **more))

    found = of(250, 250)
    assert found.value == pytest.approx(log(1 / 4))
    assert found.error == pytest.approx((2 / 250 + 1 / 400 + 1 / 100) ** 0.5, rel=0.1)  # Woolf's
    with pytest.raises(UndefinedError, match="is empty"):
        of(250, 0)
    with pytest.raises(UndefinedError, match="not identifiable"):
        of(250, 250, no_outcomes=Why.NOT_IDENTIFIABLE.because("only approvals have outcomes"))
