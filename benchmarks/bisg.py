"""Both estimators of an inferred facet, on synthetic people of known race."""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import NDArray

import monitor
from benchmarks.calibration.pagers import WINDOWS_A_YEAR, Sequential
from monitor.alerting.rules import Rules
from monitor.config import Monitor
from monitor.core.cube import NO_ROWS, OVERLAP, UNDIVIDED, Counts, Cube, Margin, State, slot
from monitor.metrics.compare import compare
from monitor.metrics.comparison import Comparison
from monitor.metrics.facet import RACES
from monitor.metrics.measure import estimate
from tests.sources.inferred.census.people import surgeo_table, synthetic_people

Floats = NDArray[np.float64]

ESTIMATORS = ("weighted", "corrected")
_SHOWN = ("black", "hispanic", "api")
_RATES = dict(zip(RACES, (0.7, 0.5, 0.6, 0.55, 0.65, 0.55), strict=True))


@dataclass(frozen=True)
class People:
    probabilities: Floats
    races: NDArray[np.str_]
    chances: dict[str, Floats]  # of approval, by what it depends on

    @classmethod
    def draw(cls, n: int) -> "People":
        frame = synthetic_people(n, seed=1)
        found = monitor.bisg(frame, surname="surname", zip="zip")[list(RACES)].to_numpy()
        white = surgeo_table("race_given_zcta").set_index("zcta5")["white"]
        chances = {
            "race": frame["race"].map(_RATES).to_numpy(float),
            "place": 0.4 + 0.4 * frame["zip"].map(white).fillna(0).to_numpy(float),
        }
        return cls(found, frame["race"].to_numpy(str), chances)


def _monitor(estimator: str) -> Monitor:
    race = {"bisg": {"surname": "surname"}, "reference": "white", "estimator": estimator}
    return Monitor.model_validate(
        {
            "name": "bisg",
            "source": {"path": "never-read.csv", "time": "at"},
            "decision": {"column": "decision", "favorable": ["yes"]},
            "facets": {"race": race},
            "window": {"every": "1d"},
            "alerts": {"limits": {"DI": {"min": 0.8}}},
        }
    )


def _counts(favorable: float, unfavorable: float) -> Counts:
    counts = list(NO_ROWS)
    counts[slot(State.FAVORABLE, State.MISSING)] = float(favorable)
    counts[slot(State.UNFAVORABLE, State.MISSING)] = float(unfavorable)
    return tuple(counts)


def _windows(
    people: People, chances: Floats, rows: int, watching: Monitor
) -> Iterator[list[Comparison]]:
    random = np.random.default_rng(rows)
    while True:
        drawn = random.integers(len(chances), size=rows)
        approved = random.random(rows) < chances[drawn]
        sides = [people.probabilities[drawn[own]] for own in (approved, ~approved)]
        sums, grams = [p.sum(axis=0) for p in sides], [p.T @ p for p in sides]
        plain: Margin = {(g, None): _counts(sums[0][i], sums[1][i]) for i, g in enumerate(RACES)}
        overlap: Margin = {
            (g, h): _counts(grams[0][i, j], grams[1][i, j])
            for (i, g), (j, h) in product(enumerate(RACES), repeat=2)
        }
        total = _counts(len(sides[0]), len(sides[1]))
        cube = Cube(total, {("race", UNDIVIDED): plain, ("race", OVERLAP): overlap})
        yield compare(watching, cube, {"race": list(RACES)}, {"race": "white"}, mature=True)


def accuracy(
    people: People, cause: str, estimator: str, rows: int, runs: int
) -> dict[str, tuple[float, float, float, float]]:
    """For each group: the true DPPL, the mean estimate, its spread, and the interval's coverage."""
    chances, found = people.chances[cause], {}
    windows = _windows(people, chances, rows, _monitor(estimator))
    drawn = [{c.group_name: estimate("DPPL", c) for c in next(windows)} for _ in range(runs)]
    for group in _SHOWN:
        truth = chances[people.races == "white"].mean() - chances[people.races == group].mean()
        values, low, high = np.array(
            [(e.value, e.low, e.high) for e in (d[group] for d in drawn)]
        ).T
        found[group] = truth, values.mean(), values.std(), np.mean((low <= truth) & (truth <= high))
    return found


def false_pages(people: People, estimator: str, rows: int, years: int) -> int:
    """With the DI that the estimator tends to exactly at the limit, in three groups."""
    p, at_limit = people.probabilities, [RACES.index(group) for group in _SHOWN]
    shown = p.T @ p / p.sum(axis=0)[:, None] if estimator == "weighted" else np.eye(len(RACES))
    equations, rates = shown[at_limit] - 0.8 * shown[0], np.full(len(RACES), 0.7)
    rates[at_limit] -= np.linalg.solve(equations[:, at_limit], equations @ rates)
    watching = _monitor(estimator)
    windows, pager = _windows(people, p @ rates, rows, watching), Sequential(Rules(watching))
    return sum(on for _ in range(years * WINDOWS_A_YEAR) for _, on in pager(next(windows)))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.bisg", description=__doc__)
    parser.add_argument("--runs", type=int, default=1_000)
    parser.add_argument("--years", type=int, default=30)
    options, people = parser.parse_args(), People.draw(2_000_000)
    print("depends on  estimator  group       true    mean      sd  covered")
    for cause, estimator in product(people.chances, ESTIMATORS):
        for group, own in accuracy(people, cause, estimator, 10_000, options.runs).items():
            figures = "".join(f"{figure:>8.3f}" for figure in own)
            print(f"{cause:<12}{estimator:<11}{group:<8}{figures}", flush=True)
    for estimator, rows in product(ESTIMATORS, (1_500, 10_000)):
        pages = false_pages(people, estimator, rows, options.years)
        print(
            f"{estimator}, {rows:,} rows a day: {pages} pages in {options.years} years", flush=True
        )


if __name__ == "__main__":
    main()
