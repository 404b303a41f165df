"""The score, against statsmodels and against a general-purpose optimiser."""

from math import log, sqrt

import numpy as np
import pytest
from scipy.optimize import LinearConstraint, minimize
from scipy.special import xlogy
from statsmodels.stats.proportion import score_test_proportions_2indep

from monitor.metrics.score import WeightedRate, score

COUNTS = [
    (480, 1000, 1650, 2750),
    (3, 20, 33, 55),
    (1, 7, 40, 41),
    (19_000, 20_000, 52_000, 55_000),
]
ALL_HITS = [(12, 20, 55, 55), (700, 1000, 300, 300)]


def by_optimiser(terms, bound):
    """The score statistic and the root of the likelihood ratio, with no Lagrange multiplier."""
    weights, hits, n = np.array(terms, dtype=float).T

    def log_likelihood(p):
        return np.sum(xlogy(hits, p) + xlogy(n - hits, 1 - p))

    fit = minimize(
        lambda p: -log_likelihood(p) / n.sum(),
        np.full(len(terms), 0.5),
        jac=lambda p: ((n - hits) / (1 - p) - hits / p) / n.sum(),
        method="SLSQP",
        bounds=[(1e-9, 1 - 1e-9)] * len(terms),
        constraints=LinearConstraint(weights, bound, bound),
        options={"ftol": 1e-14, "maxiter": 1000},
    )
    assert fit.success
    error = sqrt(np.sum(weights**2 * fit.x * (1 - fit.x) / n))
    deviance = 2 * (log_likelihood(hits / n) - log_likelihood(fit.x))
    return (weights @ (hits / n) - bound) / error, sqrt(max(deviance, 0))


def on_the_quiet_side(terms, bound):
    """The statistic without its guard, which applies only when it is positive."""
    z = score(terms, bound).z
    mirrored = [WeightedRate(-weight, hits, n) for weight, hits, n in terms]
    return z if z <= 0 else -score(mirrored, -bound).z


# Away from 0, statsmodels 0.15 has the second count where Miettinen and Nurminen's cubic has the
# second size. So it is exact only where those are equal, and the optimiser checks the rest.
@pytest.mark.parametrize(
    ("counts", "bound"),
    [(counts, 0) for counts in COUNTS]
    + [(counts, bound) for counts in ALL_HITS for bound in (-0.1, -0.02, 0.02, 0.1)],
)
def test_a_difference_gets_the_farrington_manning_statistic(counts, bound):
    x1, n1, x2, n2 = counts
    expected = score_test_proportions_2indep(*counts, value=bound, compare="diff", correction=False)
    found = on_the_quiet_side([WeightedRate(1, x1, n1), WeightedRate(-1, x2, n2)], bound)
    assert found == pytest.approx(expected.statistic, rel=1e-6)


@pytest.mark.parametrize("counts", COUNTS)
@pytest.mark.parametrize("bound", [-0.3, -0.1, 0.02, 0.1])
def test_a_differences_variance_is_taken_at_the_most_likely_rates_on_the_bound(counts, bound):
    terms = [WeightedRate(1, *counts[:2]), WeightedRate(-1, *counts[2:])]
    expected, _ = by_optimiser(terms, bound)
    assert on_the_quiet_side(terms, bound) == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("counts", COUNTS)
@pytest.mark.parametrize("bound", [0.5, 0.8, 1, 1.25])
def test_a_ratio_gets_the_farrington_manning_statistic(counts, bound):
    x1, n1, x2, n2 = counts
    expected = score_test_proportions_2indep(
        *counts, value=bound, compare="ratio", correction=False
    )
    found = on_the_quiet_side([WeightedRate(1, x1, n1), WeightedRate(-bound, x2, n2)], 0)
    assert found == pytest.approx(expected.statistic, rel=1e-6, abs=1e-9)


def test_evidence_of_a_breach_is_the_smaller_of_the_score_and_the_likelihood_ratio():
    generator, guarded, unguarded = np.random.default_rng(0), 0, 0
    for _ in range(200):
        sizes = generator.choice([1, 3, 12, 80], generator.choice([2, 4, 8]))
        hits = generator.binomial(sizes, generator.choice([0.05, 0.5, 0.95], len(sizes)))
        weights = generator.uniform(0.3, 1, len(sizes)) * np.resize([1, -1], len(sizes))
        terms = list(map(WeightedRate, weights.tolist(), hits.tolist(), sizes.tolist()))
        bound = generator.uniform(-0.2, 0.2)
        statistic, root = by_optimiser(terms, bound)
        assert score(terms, bound).z == pytest.approx(min(statistic, root), rel=1e-3, abs=1e-3)
        guarded += statistic > root * 1.05
        unguarded += 0 < statistic * 1.05 < root
    assert guarded > 5
    assert unguarded > 5


def test_one_denial_among_approvals_is_not_seven_standard_errors():
    # Pooled, 1 of 50 is denied, and the score is (1 - 0) / sqrt(0.02 * 0.98 * (1 + 1/49)) = 7.07.
    found = score([WeightedRate(1, 1, 1), WeightedRate(-1, 0, 49)], 0)
    assert found.standard_error == pytest.approx(1 / sqrt(50))
    assert found.z == pytest.approx(sqrt(2 * (log(50) + 49 * log(50 / 49))))  # 3.13


def test_one_proportion_is_judged_by_its_variance_on_the_bound():
    found = score([WeightedRate(1, 5, 100)], 0.1)
    assert (found.z, found.standard_error) == pytest.approx((-0.05 / 0.03, 0.03))
    assert (found.information, found.smallest_n) == (100, 100)


def test_a_larger_variance_can_be_imposed():
    assert score([WeightedRate(1, 5, 100)], 0.1, least_variance=0.01).z == pytest.approx(-0.5)


@pytest.mark.parametrize("bound", [-1.5, -1, 1, 1.5])
def test_a_bound_that_cannot_be_crossed_gives_no_score(bound):
    assert score([WeightedRate(1, 3, 10), WeightedRate(-1, 4, 10)], bound) is None


def test_nobody_approved_says_nothing_about_a_ratio():
    assert score([WeightedRate(-1, 0, 20), WeightedRate(0.8, 0, 55)], 0) is None
