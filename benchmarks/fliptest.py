"""FlipTest's neighbor vote against scikit-learn's, on 100,000 synthetic rows of 10 features.

Run `python -m benchmarks.fliptest`. It exits with 1 if biasmon is slower or predicts differently.
"""

import sys
from collections.abc import Callable
from functools import partial
from statistics import median
from time import perf_counter

import numpy as np
from sklearn.neighbors import KNeighborsClassifier

from benchmarks.performance.timing import Figure
from monitor.metrics.neighbours import nearest

POINTS, QUERIES, FEATURES, K = 70_000, 30_000, 10, 5
RUNS, PATIENCE_SECONDS = 3, 20
RIVALS: dict[str, dict[str, object]] = {
    "default": {},
    "default, n_jobs=-1": {"n_jobs": -1},
    "brute": {"algorithm": "brute"},
    "brute, n_jobs=-1": {"algorithm": "brute", "n_jobs": -1},
}


def ours(points: np.ndarray, labels: np.ndarray, queries: np.ndarray) -> np.ndarray:
    return np.asarray(labels[nearest(points, queries, K)].sum(axis=1) > K / 2)


def theirs(
    settings: dict[str, object], points: np.ndarray, labels: np.ndarray, queries: np.ndarray
) -> np.ndarray:
    return np.asarray(KNeighborsClassifier(K, **settings).fit(points, labels).predict(queries))


def timed(predict: Callable[..., np.ndarray], *data: np.ndarray) -> tuple[float, np.ndarray]:
    """The median time of a few runs, or of fewer if they are slow, and the predictions."""
    seconds: list[float] = []
    while len(seconds) < RUNS and sum(seconds) < PATIENCE_SECONDS:
        started = perf_counter()
        predictions = predict(*data)
        seconds.append(perf_counter() - started)
    return median(seconds), predictions


def main() -> int:
    random = np.random.default_rng(0)
    points = random.standard_normal((POINTS, FEATURES))
    labels = points[:, 0] + random.standard_normal(POINTS) > 0
    data = points, labels, random.standard_normal((QUERIES, FEATURES))
    seconds, predictions = timed(ours, *data)
    print(Figure("biasmon", seconds, "s"), flush=True)
    passed = True
    for name, settings in RIVALS.items():
        rival_seconds, rival_predictions = timed(partial(theirs, settings), *data)
        ratio = Figure("  biasmon's time over that", seconds / rival_seconds, at_most=1)
        differing = int((predictions != rival_predictions).sum())
        print(Figure(f"scikit-learn ({name})", rival_seconds, "s"), ratio, sep="\n")
        print(f"  {differing:,} of {QUERIES:,} predictions differ", flush=True)
        passed = passed and ratio.met and not differing
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
