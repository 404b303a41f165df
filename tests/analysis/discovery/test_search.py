"""The search and its test, on synthetic columns."""

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from benchmarks import discovery as benchmark
from monitor.analysis.discovery.clusters import unusual_clusters
from monitor.analysis.discovery.results import decode_discoveries, encode_discoveries
from monitor.analysis.discovery.rules import Condition, read_variable
from monitor.analysis.discovery.search import discover, held_out

N = 6_000


def search(chances, cluster=None, **columns):
    errors = np.random.default_rng(9).random(len(chances)) < chances
    read = {name: read_variable([str(v) for v in values]) for name, values in columns.items()}
    return discover(read, errors, np.arange(len(errors)), "error", cluster), errors


def rules(chances, **columns):
    return [lead.rule for lead in search(chances, **columns)[0].leads]


@pytest.fixture
def random():
    return np.random.default_rng(1)


def test_p_values_are_fishers_on_the_held_out_rows_with_holms_correction(random):
    a, b = random.choice(list("pqrstuvwxy"), (2, N))
    found, errors = search(0.1 + 0.2 * (a == "p") + 0.15 * (b == "q"), a=a, b=b)
    assert [lead.rule for lead in found.leads] == ["a = p", "b = q"]
    held = held_out(np.arange(N))
    tables = [
        [[(side & errors)[held].sum(), (side & ~errors)[held].sum()] for side in (met, ~met)]
        for met in (a == "p", b == "q")
    ]
    raw = [stats.fisher_exact(table, alternative="greater").pvalue for table in tables]
    expected = multipletests(raw + [1] * (found.candidates - 2), method="holm")[1][:2]
    assert [lead.p_value for lead in found.leads] == pytest.approx(expected, rel=1e-3, abs=0)
    assert decode_discoveries(encode_discoveries([found])) == [found]


def test_a_pocket_only_in_the_search_rows_is_not_reported(random):
    a = random.choice(list("pqrst"), N)
    found, _ = search(np.where(a == "p", np.where(held_out(np.arange(N)), 0.08, 0.6), 0.1), a=a)
    assert (found.candidates > 0, found.leads) == (True, ())


@pytest.mark.parametrize(
    ("values", "pocket", "rule"),
    [
        (np.arange(N) * 17.0 + 0.25, lambda x: x < 20_000, "x < 20000"),
        (np.arange(N) / N - 0.7, lambda x: (x >= -0.3) & (x < -0.2), "x >= -0.3 and x < -0.2"),
        (["", "1.5", "2.5", "7"] * (N // 4), lambda x: x == "", "x is missing"),
        (["refused", "1.5", "2.5", "7"] * (N // 4), lambda x: x == "refused", "x = refused"),
        (["02134", "2134", "10001"] * (N // 3), lambda x: x == "02134", "x = 02134"),
        (["True", "False", "False"] * (N // 3), lambda x: x == "True", "x = true"),
        (np.arange(N) % 100 + 500, lambda x: np.isin(x, [507, 561]), "x in (507, 561)"),
        (
            ["New York", "New York", " new  york", "a", "b", "c", "d", "e"] * (N // 8),
            lambda x: np.char.str_len(x) > 1,
            'x = "New York"',
        ),
    ],
)
def test_each_kind_of_column_gets_a_plain_rule(values, pocket, rule, random):
    chances = np.where(pocket(np.array(values)), 0.7, 0.05)
    assert rules(chances, x=values, noise=random.normal(size=N)) == [rule]


def test_a_near_copy_of_a_feature_gives_no_second_finding(random):
    x = random.integers(0, 50, N)
    assert rules(0.05 + 0.5 * (x < 5), x=x, copy=x + random.normal(size=N)) == ["x < 5"]


def test_a_rare_value_is_never_quoted():
    names = np.where(np.arange(N) < 19, "ada", np.where(np.arange(N) % 2, "a", "b"))
    assert rules(np.where(names == "ada", 1, 0.02), name=names) == []


def test_a_cluster_is_found_and_described_by_a_rule(random):
    member = np.arange(N) % 10 == 0
    columns = {name: random.normal(size=N) + 5 * member for name in "abc"}
    found, errors = search(0.05 + 0.3 * member, unusual_clusters, **columns)
    first = unusual_clusters([read_variable([*map(str, c)]) for c in columns.values()], errors)[0]
    assert (first == member).mean() > 0.99
    assert found.leads[0].found_by in ("clusters", "both")
    assert found.leads[0].rows == pytest.approx(member.sum(), rel=0.05)


@pytest.mark.parametrize(
    ("chances", "x", "reason"),
    [
        (np.full(149, 0.5), range(149), "too few rows: 149"),
        (np.zeros(500), range(500), "fewer than 10 decisions are wrong"),
        (np.full(500, 0.5), ["same"] * 500, "no feature"),
        (np.full(500, 0.5), [""] * 500, "no feature"),
    ],
)
def test_it_says_when_it_cannot_search(chances, x, reason):
    assert search(chances, unusual_clusters, x=x)[0].reason.startswith(reason)


def test_extreme_numbers_do_no_harm(random):
    x = random.choice([-1e300, -1e-300, 0, 1e-300, 1e300, np.inf], N)
    assert search(np.full(N, 0.2), unusual_clusters, x=x)[0].leads == ()


def test_awkward_text_is_quoted():
    assert str(Condition("a b", "in", ("and", 'x, "y"'))) == r'"a b" in ("and", "x, \"y\"")'


@pytest.mark.slow
def test_a_slice_of_the_benchmark_meets_the_targets():
    assert sum(benchmark.run(benchmark.ours, None, seed).score for seed in range(20)) <= 1
    runs = [benchmark.run(benchmark.ours, p, seed) for seed, p in enumerate(benchmark.POCKETS)]
    found, overlap = benchmark.summary(runs)
    assert (found, overlap >= 0.7) == (len(runs), True)
