"""The bootstrap's draws have the distribution that they stand for."""

import numpy as np
import pytest
from scipy import stats

from benchmarks.performance.intervals import simulate
from monitor.metrics.bootstrap import RESAMPLES, draws, poisson_draws
from monitor.metrics.statistics import fisher_p_value


@pytest.mark.parametrize("mean", [0.001, 0.5, 3.1, 29.9, 30, 450.5, 1e9])
def test_a_cell_is_a_poisson_count(mean):
    values, counts = np.unique(poisson_draws([mean]), return_counts=True)
    assert counts.cumsum() / RESAMPLES == pytest.approx(stats.poisson.cdf(values, mean), abs=0.002)


@pytest.mark.parametrize("counts", [(20, 20), (30, 10, 5, 15), (4000, 500, 70, 900)])
def test_a_table_has_the_moments_of_a_multinomial(counts):
    rows = sum(counts)
    table = stats.multinomial(rows, (np.array(counts) + 2 / len(counts)) / (rows + 2))
    assert draws(counts, 1).mean(axis=1) == pytest.approx(table.mean(), rel=0.005)
    assert draws(counts, 1).std(axis=1) == pytest.approx(np.sqrt(table.cov().diagonal()), rel=0.02)


@pytest.mark.parametrize("cells", [4, 20, 200, 4000])
def test_a_sum_of_cells_has_the_spread_of_independent_ones(cells):
    drawn = poisson_draws([100] * cells)
    for signs in ([1, 1, 1, 1], [1, -1, -1, 1]):
        spread = (np.tile(signs, cells // 4) @ drawn).std()
        assert spread == pytest.approx(np.sqrt(100 * cells), rel=0.06)


@pytest.mark.slow
def test_intervals_cover_the_true_value():
    for name, found in simulate(2_000).items():
        error = np.sqrt(0.95 * 0.05 / (2_000 * found["given"]))
        assert found["covered"] >= 0.95 - 3 * error, name


def test_fishers_test_agrees_with_scipy():
    small = np.random.default_rng(0).integers(0, 9, (150, 2, 2)).tolist()
    large = [[[1, 40], [90, 1100]], [[300, 0], [0, 10**6]], [[10**6, 3], [10**7, 9]]]
    for table in [*small, *large, [[0, 0], [3, 4]], [[5, 0], [7, 0]]]:
        assert fisher_p_value(*table) == pytest.approx(stats.fisher_exact(table).pvalue, rel=1e-6)
