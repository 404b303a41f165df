"""How often the bootstrapped 95% intervals hold the true value, as JSON.

It imports nothing from `benchmarks`, so that it can run on the package of an older checkout.
"""

import json
import sys
from collections import defaultdict

import numpy as np

from monitor.core.arrays import Floats
from monitor.metrics.comparison import Comparison, Confusion, Counterfactuals, Stratum
from monitor.metrics.measure import estimate
from monitor.metrics.statistics import Rate

GROUP_ROWS, REFERENCE_ROWS, STRATA = (15, 40, 150, 600), 1_200, 5


def population(random: np.random.Generator, like: Floats | None = None) -> Floats:
    """Shares by stratum and by tp, fn, fp and tn. Half of the groups are `like` their reference."""
    if like is not None and random.random() < 0.5:
        return like
    return np.outer(random.dirichlet([20] * STRATA), random.dirichlet([16, 8, 6, 10]))


def truths(d: Floats, a: Floats, share: float) -> dict[str, float]:
    """From the definitions. `share` is the group's, of both groups' rows."""
    (tp, fn, fp, tn), (tp_a, fn_a, fp_a, tn_a) = d.sum(axis=0), a.sum(axis=0)
    p, q = np.array([tp_a + fn_a, fp_a + tn_a]), np.array([tp + fn, fp + tn])
    pooled, benefit = share * d + (1 - share) * a, np.array([1, 0, 2, 1])
    mean = pooled.sum(axis=0) @ benefit
    denied, approved = (
        share * d[:, cells].sum(axis=1) / pooled[:, cells].sum(axis=1) for cells in ([1, 3], [0, 2])
    )
    return {
        "DCA": (tp_a + fn_a) / (tp_a + fp_a) - (tp + fn) / (tp + fp),
        "DCR": (tn + fp) / (tn + fn) - (tn_a + fp_a) / (tn_a + fn_a),
        "TE": fn / fp - fn_a / fp_a,
        "GE": pooled.sum(axis=0) @ (benefit - mean) ** 2 / (2 * mean**2),
        "CD3": (fn - fn_a) / (fn + fn_a),
        "KL": p @ np.log(p / q),
        "JS": (p @ np.log(2 * p / (p + q)) + q @ np.log(2 * q / (p + q))) / 2,
        "TVD": abs(p[0] - q[0]),
        "CDDPL": pooled.sum(axis=1) @ (denied - approved),
    }


def comparison(d: list[list[int]], a: list[list[int]]) -> Comparison:
    """The false negatives stand in for the decisions that a counterfactual changes."""
    own, other = (Confusion.of_matrix(*map(sum, zip(*side, strict=True))) for side in (d, a))
    outcomes = (Confusion(c.tp + c.fn, c.fp + c.tn) for c in (own, other))
    strata = tuple(
        Stratum(
            str(at), *(Rate(x[i] + x[i + 2], x[i] + x[i + 2] + y[i] + y[i + 2]) for i in (0, 1))
        )
        for at, (x, y) in enumerate(zip(d, a, strict=True))
    )
    flips = [Counterfactuals(round(c.n), round(c.fn), 0) for c in (own, other)]
    return Comparison(
        *("g", "d", "a"),
        own,
        other,
        strata=strata,
        observed=Comparison("g", "d", "a", next(outcomes), next(outcomes)),
        counterfactuals=(flips[0], flips[1]),
    )


def simulate(runs: int, sizes: tuple[int, ...] = GROUP_ROWS) -> dict[str, dict[str, float]]:
    """By metric and group size: the share of runs with an interval, and of those that it covers."""
    random, results = np.random.default_rng(1), defaultdict(list)
    for rows in sizes:
        for _ in range(runs):
            a = population(random)
            d = population(random, like=a)
            counts = (
                random.multinomial(n, shares.ravel()).reshape(-1, 4).tolist()
                for n, shares in ((rows, d), (REFERENCE_ROWS, a))
            )
            sample = comparison(*counts)
            for code, truth in truths(d, a, rows / (rows + REFERENCE_ROWS)).items():
                found = estimate(code, sample)
                if found.low is not None and found.high is not None:
                    covers = found.low <= truth <= found.high
                    results[f"{code} {rows}"].append((covers, found.high - found.low))
    return {
        name: {
            "given": len(own) / runs,
            "covered": float(np.mean([covers for covers, _ in own])),
            "width": float(np.median([width for _, width in own])),
        }
        for name, own in results.items()
    }


if __name__ == "__main__":
    print(json.dumps(simulate(int(sys.argv[1]))))
