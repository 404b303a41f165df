"""The search, against brute force over rows."""

from itertools import product

import numpy as np
import pytest
from fairlearn.metrics import demographic_parity_difference, equalized_odds_difference

from monitor.analysis.mitigation.cutoffs.histogram import histogram
from monitor.analysis.mitigation.cutoffs.search import search_cutoffs
from monitor.analysis.mitigation.objective import FORMULAS, parse_objective, tallies
from monitor.core.errors import InputError
from monitor.metrics.comparison import Comparison, Confusion
from monitor.metrics.measure import estimate

# The first row of the paper's Table 3.
A, D = Confusion(75, 25, 65, 5, 10, 20), Confusion(25, 25, 20, 7, 5, 18)


def people(seed, n, groups=2, decimals=12):
    random = np.random.default_rng(seed)
    group = random.integers(0, groups, n)
    score = 1 / (1 + np.exp(-random.normal(0.8 - group / (groups - 1), 1.5)))
    return score.round(decimals), random.random(n) < score, group


def disparity(objective, decided, outcome, group):
    def gap(rows, g):
        return abs(decided[rows & (group == 0)].mean() - decided[rows & (group == g)].mean())

    worst = 0
    for g in range(1, group.max() + 1):
        of = {"DPPL": gap(outcome | True, g), "EO": max(gap(outcome, g), gap(~outcome, g))}
        parts = [weight * of[code] for code, weight in objective.terms]
        worst = max(worst, sum(parts) if objective.combine == "sum" else max(parts))
    return worst


@pytest.mark.parametrize(
    ("text", "combine", "expected"),
    [
        ("dppl", "sum", 0.25),
        ("DI", "sum", np.log(1.5)),
        ("2*DPPL, AD", "sum", 0.59),
        ("DPPL,4*AD", "max", 0.36),
        ("RD", "sum", 65 / 70 - 20 / 27),
    ],
)
def test_an_objective_weighs_distances_from_parity(text, combine, expected):
    found = parse_objective(text, combine).of_group(tallies([D]), tallies([A]))
    assert found == pytest.approx([expected])


@pytest.mark.parametrize("code", FORMULAS)
def test_the_search_and_the_metrics_share_each_formula(code):
    expected = estimate(code, Comparison("f", "d", "a", D, A)).value
    assert FORMULAS[code].of_counts(
        *(Confusion(*tallies([own])) for own in (D, A))
    ) == pytest.approx([expected])


@pytest.mark.parametrize("text", ["", "DPL", "DPLL", "0*DI", "x*DI", "nan*DI", "DI,di", "DI:apr"])
def test_a_bad_objective_is_refused(text):
    with pytest.raises(InputError, match="minimize has"):
        parse_objective(text)


@pytest.mark.parametrize("low", [False, True])
@pytest.mark.parametrize(
    ("text", "combine", "groups"),
    [("DPPL", "sum", 2), ("EO", "sum", 2), ("2*DPPL,EO", "sum", 3), ("DPPL,EO", "max", 3)],
)
def test_both_frontiers_are_those_of_brute_force_on_tied_scores(text, combine, groups, low):
    score, outcome, group = people(1, 240, groups, decimals=1)
    score, objective = -score if low else score, parse_objective(text, combine)
    found = search_cutoffs(score, outcome, group, objective, low_is_favorable=low)
    cuts = [*np.unique(score), np.inf]
    for frontier, choices in (
        (found.single, [(cut,) * groups for cut in cuts]),
        (found.by_group, product(cuts, repeat=groups)),
    ):
        reached = set()
        for choice in choices:
            decided = (score >= np.array(choice)[group]) != low
            far = round(disparity(objective, decided, outcome, group), 10)
            reached.add((far, -(decided == outcome).mean()))
        expected = []
        for far, loss in sorted(reached):
            expected += [(far, -loss)] if not expected or -loss > expected[-1][1] else []
        np.testing.assert_allclose(
            [(p.disparity, p.accuracy) for p in frontier.points], expected, atol=1e-9
        )


@pytest.mark.parametrize(
    ("code", "measure"),
    [("DPPL", demographic_parity_difference), ("EO", equalized_odds_difference)],
)
def test_a_choice_does_to_the_rows_what_it_claims(code, measure):
    score, outcome, group = people(2, 6000)
    best = search_cutoffs(score, outcome, group, parse_objective(code)).best
    decided = best.decide(score, group)
    assert best.accuracy == pytest.approx((decided == outcome).mean())
    assert best.disparity == pytest.approx(measure(outcome, decided, sensitive_features=group))
    assert best.disparity < 0.02
    assert best.accuracy > 0.68
    assert not best.nearly_constant


def test_a_floor_is_met_or_said_to_be_missed():
    rows = people(3, 2000)
    met = search_cutoffs(*rows, parse_objective("DPPL", min_accuracy=0.7)).single
    missed = search_cutoffs(*rows, parse_objective("DPPL", min_accuracy=0.99)).single
    assert met.meets_floor
    assert met.best.accuracy >= 0.7
    assert not missed.meets_floor
    assert missed.best is missed.points[-1]


def test_a_constant_model_is_chosen_only_under_a_floor_that_allows_it():
    rows = people(3, 20_000)
    assert search_cutoffs(
        *rows, parse_objective("DPPL", min_accuracy=0)
    ).single.best.nearly_constant
    free = search_cutoffs(*rows, parse_objective("DPPL")).single
    assert free.best.accuracy >= free.implied_floor > rows[1].mean() + 0.05


def test_small_and_unknown_groups_take_the_cutoff_of_the_reference():
    score, outcome, group = people(4, 2000)
    group[:12], group[12:100], score[:12] = 2, -1, 0.01
    found = search_cutoffs(score, outcome, group, parse_objective("DPPL"))
    cutoffs = found.best.cutoffs
    assert found.judged == ((0, 1),)
    assert cutoffs[2,] == cutoffs[-1,] == cutoffs[0,] > cutoffs[1,]


def test_two_facets_are_brought_to_parity_together():
    random = np.random.default_rng(5)
    groups = random.integers(0, 2, (8000, 2))
    score = 1 / (1 + np.exp(-random.normal(1 - groups.sum(axis=1), 1.5)))
    outcome = random.random(8000) < score
    decided = search_cutoffs(score, outcome, groups, parse_objective("DPPL")).best.decide(
        score, groups
    )
    assert all(abs(decided[g == 0].mean() - decided[g == 1].mean()) < 0.01 for g in groups.T)
    assert (decided == outcome).mean() > 0.7


def test_rows_with_no_outcome_count_as_decisions_and_rows_with_no_score_do_not():
    counted = histogram([0.2, 0.7, 0.7, np.nan, 0.9], [0, 1, np.nan, 1, 0], [0] * 5, keep=[0.5])
    assert counted.tallies(np.flatnonzero(counted.edges == 0.5)).ravel().tolist() == [
        3,
        1,
        1,
        0,
        1,
        1,
    ]


def test_a_split_parts_the_rows_whatever_their_order():
    rows = people(6, 1000)
    tuning, held = histogram(*rows).split(0.3, 0)
    assert (tuning.counts + held.counts == histogram(*rows).counts).all()
    assert held.counts.sum() == pytest.approx(300, abs=4)
    assert (histogram(*(own[::-1] for own in rows)).split(0.3, 0)[1].counts == held.counts).all()
